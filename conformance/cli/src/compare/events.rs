//! The events that one run has and another lacks.

use std::collections::BTreeMap;

use physics_api::prelude::*;

/// Engines may have one event this many steps apart.
const TOLERANCE: u32 = 3;

/// What happened, and to which bodies.
pub type Happening = (&'static str, [Option<BodyId>; 2]);

/// The steps in which each thing happened. Sleep and hits are left out: they hang on thresholds.
#[derive(Default)]
pub struct History(BTreeMap<Happening, Vec<u32>>);

impl History {
    pub fn note(&mut self, step: u32, world: &impl World) {
        let mut add = |what, bodies| self.0.entry((what, bodies)).or_default().push(step);
        for event in world.contact_events() {
            let bodies = [event.first.body, event.second.body].map(Some);
            match event.kind {
                ContactEventKind::Began(_) => add("began to touch", bodies),
                ContactEventKind::Ended => add("ceased to touch", bodies),
                _ => {}
            }
        }
        for event in world.sensor_events() {
            let what = if event.kind == SensorEventKind::Entered { "entered" } else { "left" };
            add(what, [event.visitor.body, event.sensor.body].map(Some));
        }
        for event in world.joint_events() {
            add("joint broke", event.attachments.map(Attachment::body));
        }
    }

    /// The first time of each happening that `other` does not have near the same step. The last
    /// steps of a run of `steps` are left out, as the other may be about to have it.
    pub fn unmatched<'a>(
        &'a self,
        other: &'a Self,
        steps: u32,
    ) -> impl Iterator<Item = (u32, Happening)> {
        self.0.iter().filter_map(move |(happening, times)| {
            let others = other.0.get(happening).map_or(&[][..], Vec::as_slice);
            let lacks = |&&step: &&u32| others.iter().all(|it| it.abs_diff(step) > TOLERANCE);
            times
                .iter()
                .find(lacks)
                .filter(|&step| step + TOLERANCE <= steps)
                .map(|&step| (step, *happening))
        })
    }
}
