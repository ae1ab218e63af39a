//! The events that one run has and another lacks.

use std::collections::BTreeMap;

use physics_api::prelude::*;

/// Two engines may report the same event this many steps apart.
const TOLERANCE: u32 = 3;

/// The kind of an event, and its bodies.
pub type EventKey = (&'static str, [Option<BodyId>; 2]);

/// The steps in which each event happened. Sleep and hit events are left out, since they depend on
/// thresholds.
#[derive(Default)]
pub struct History(BTreeMap<EventKey, Vec<u32>>);

impl History {
    pub fn note(&mut self, step: u32, world: &impl World) {
        let mut add = |what, bodies| self.0.entry((what, bodies)).or_default().push(step);
        for event in world.contact_events() {
            let bodies = [event.first.body, event.second.body].map(Some);
            match event.kind {
                ContactEventKind::Began(_) => add("began to touch", bodies),
                ContactEventKind::Ended => add("ceased to touch", bodies),
                ContactEventKind::GaveWay(..) => add("gave way", bodies),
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

    /// The first occurrence of each event that `other` does not have near the same step. The end of
    /// a run of `steps` is left out, as `other` may be about to have the event.
    pub fn unmatched<'a>(
        &'a self,
        other: &'a Self,
        steps: u32,
    ) -> impl Iterator<Item = (u32, EventKey)> {
        self.0.iter().filter_map(move |(key, times)| {
            let others = other.0.get(key).map_or(&[][..], Vec::as_slice);
            let lacks = |&&step: &&u32| others.iter().all(|it| it.abs_diff(step) > TOLERANCE);
            times
                .iter()
                .find(lacks)
                .filter(|&step| step + TOLERANCE <= steps)
                .map(|&step| (step, *key))
        })
    }
}
