//! One backend's run, beside its twins: copies with nudged velocities, which show how chaotic the
//! scene is.

use std::collections::{BTreeMap, BTreeSet};

use physics_api::Error;
use physics_api::prelude::*;
use physics_conformance::chaos::{self, Drift, Gap, Spread};
use physics_conformance::{DT, Engine};

use super::events::{EventKey, History};
use crate::failure::Failure;
use crate::source::{Playback, Source};

const TWINS: u64 = 3;

pub struct Runs {
    pub playback: Playback,
    pub history: History,
    twins: Vec<Twin>,
    /// How far each body's twins have been from it.
    spreads: BTreeMap<BodyId, Spread>,
    /// The pairs of dynamic bodies that have touched or been jointed, each in both orders.
    interactions: BTreeSet<[BodyId; 2]>,
}

struct Twin {
    playback: Playback,
    history: History,
    nudged: BTreeSet<BodyId>,
    drifts: BTreeMap<BodyId, Drift>,
    random: fastrand::Rng,
}

impl Twin {
    /// Each body is nudged once, when it is first seen awake.
    fn step(&mut self, step: u32) -> Result<(), Error> {
        let world = &mut self.playback.world;
        let awake = world.bodies().filter(|it| it.kind() == BodyKind::Dynamic && !it.is_sleeping());
        for id in Vec::from_iter(awake.map(|body| body.id()).filter(|&id| self.nudged.insert(id))) {
            chaos::nudge(&mut world.body_mut(id)?, &mut self.random);
        }
        self.playback.step(DT)?;
        self.history.note(step, &self.playback.world);
        Ok(())
    }
}

impl Runs {
    pub fn new(source: &Source, engine: &Engine) -> Result<Self, Failure> {
        let start = || Playback::new(source, engine.world(WorldDef::default())?);
        let twin = |seed| {
            let (history, nudged, drifts) = Default::default();
            let random = fastrand::Rng::with_seed(seed);
            Ok(Twin { playback: start()?, history, nudged, drifts, random })
        };
        let twins = (0..TWINS).map(twin).collect::<Result<_, Failure>>()?;
        let (history, spreads, interactions) = Default::default();
        Ok(Self { playback: start()?, history, twins, spreads, interactions })
    }

    /// Returns the warnings of the run that is not nudged.
    pub fn step(&mut self, step: u32) -> Result<Vec<String>, Error> {
        let before = self.playback.time;
        let warnings = self.playback.step(DT)?;
        let (time, dt) = (self.playback.time as f32, (self.playback.time - before) as f32);
        let world = &self.playback.world;
        self.history.note(step, world);
        for twin in &mut self.twins {
            twin.step(step)?;
            for body in self.playback.moving_bodies() {
                let gap = Gap::between(body.pose(), twin.playback.world.body(body.id())?.pose());
                let growth = twin.drifts.entry(body.id()).or_default().discount(gap, dt);
                let spread = self.spreads.entry(body.id()).or_default();
                *spread = spread.merge(Spread::new(growth, time));
            }
        }
        let touching = world.contact_events().iter().map(|it| [it.first.body, it.second.body]);
        let jointed = world.joints().filter_map(|joint| {
            let [one, other] = joint.attachments();
            Some([one.body()?, other.body()?])
        });
        let is_dynamic =
            |&id: &BodyId| world.body(id).is_ok_and(|it| it.kind() == BodyKind::Dynamic);
        for [one, other] in touching.chain(jointed).filter(|pair| pair.iter().all(is_dynamic)) {
            self.interactions.extend([[one, other], [other, one]]);
        }
        Ok(warnings)
    }

    /// The events that a nudge alone changes.
    pub fn chaotic_events(&self, steps: u32) -> impl Iterator<Item = EventKey> {
        let unmatched = self.twins.iter().flat_map(move |Twin { history, .. }| {
            self.history.unmatched(history, steps).chain(history.unmatched(&self.history, steps))
        });
        unmatched.map(|(_, key)| key)
    }
}

/// Each body's spread on any of `runs`. Bodies that have interacted, directly or through others,
/// share the greatest of their spreads, since chaos passes through a whole pile.
pub fn shared_spreads(runs: &[&Runs]) -> BTreeMap<BodyId, Spread> {
    let mut spreads = BTreeMap::new();
    let mut neighbours = BTreeMap::<BodyId, Vec<BodyId>>::new();
    for &[one, other] in runs.iter().flat_map(|run| &run.interactions) {
        neighbours.entry(one).or_default().push(other);
    }
    for &first in runs.iter().flat_map(|run| run.spreads.keys()) {
        let (mut group, mut open) = (Vec::new(), vec![first]);
        while let Some(body) = open.pop() {
            if let std::collections::btree_map::Entry::Vacant(entry) = spreads.entry(body) {
                entry.insert(Spread::default());
                group.push(body);
                open.extend(neighbours.get(&body).into_iter().flatten());
            }
        }
        let own = group.iter().flat_map(|body| runs.iter().filter_map(|run| run.spreads.get(body)));
        let shared = own.copied().fold(Spread::default(), Spread::merge);
        spreads.extend(group.into_iter().map(|body| (body, shared)));
    }
    spreads
}
