//! Exact copies of a world, and its hash.

use std::fmt;
use std::hash::Hasher;

use fnv::FnvHasher;
use physics_core::{BodyState, Error};

use super::FrontEnd;
use crate::Gear;
use crate::handle::{Handle, RawHandle};
use crate::journal::Mark;

/// A world as it was, bit for bit, from [`World::snapshot`](crate::World::snapshot). It can be
/// restored any number of times. The game's own actions are cloned into it, with their state.
pub struct Snapshot {
    front: Box<FrontEnd>,
    /// Where a recording was.
    mark: Mark,
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let backend = self.front.backend.name();
        formatter.debug_struct("Snapshot").field("backend", &backend).finish_non_exhaustive()
    }
}

impl FrontEnd {
    pub fn snapshot(&self) -> Result<Snapshot, Error> {
        self.check_idle("snapshot")?;
        self.check_working()?;
        Ok(Snapshot { front: Box::new(self.duplicate()?), mark: self.journal.mark() })
    }

    /// This also brings back a world whose engine has failed.
    pub fn restore(&mut self, Snapshot { front, mark }: &Snapshot) -> Result<(), Error> {
        self.check_idle("restore")?;
        if !self.tag.admits(front.tag) {
            return Err(Error::foreign_handle("the snapshot"));
        }
        let (own, other) = (self.backend.name(), front.backend.name());
        if own != other {
            let expected = format_args!("one from {own}: use `save` and `load` between engines");
            return Err(Error::invalid("snapshot", format_args!("from {other}"), expected));
        }
        let copy = front.duplicate()?;
        if !self.journal.rewind(*mark) {
            // The recording began later, and starts over from here.
            return self.load(&copy.describe());
        }
        let (journal, report) =
            (std::mem::take(&mut self.journal), std::mem::take(&mut self.report));
        *self = Self { journal, report, ..copy };
        Ok(())
    }

    fn duplicate(&self) -> Result<Self, Error> {
        Ok(Self {
            backend: self.backend.duplicate()?,
            failure: None,
            journal: Default::default(),
            report: Default::default(),
            scratch: Default::default(),
            bodies: self.bodies.clone(),
            colliders: self.colliders.clone(),
            joints: self.joints.clone(),
            vehicles: self.vehicles.clone(),
            characters: self.characters.clone(),
            actions: self.actions.clone(),
            fittings: self.fittings.clone(),
            sensors: self.sensors.clone(),
            touching: self.touching.clone(),
            doubted: self.doubted.clone(),
            handover: self.handover.clone(),
            watched: self.watched.clone(),
            sensed: self.sensed.clone(),
            crossed: self.crossed.clone(),
            loads: self.loads.clone(),
            driven: self.driven.clone(),
            motors: self.motors.clone(),
            belts: self.belts.clone(),
            edited: self.edited.clone(),
            lightened: self.lightened.clone(),
            moved: self.moved.clone(),
            events: self.events.clone(),
            pending: self.pending.clone(),
            ..*self
        })
    }

    pub fn state_hash(&self) -> u64 {
        let mut hash = StateHash::default();
        for body in self.bodies.iter() {
            let BodyState { pose, velocity } = body.state;
            hash.handle(body.id);
            hash.words([body.spec.kind as u32, body.enabled.into(), body.asleep.into()]);
            hash.numbers(
                [pose.position, velocity.linear, velocity.angular]
                    .into_iter()
                    .flat_map(<[f32; 3]>::from),
            );
            hash.numbers(pose.rotation.to_array());
        }
        self.joints.iter().for_each(|joint| hash.handle(joint.id));
        for pair in self.touching.pairs().chain(self.sensed.pairs()) {
            hash.words([pair.first().0, pair.second().0]);
        }
        for vehicle in self.vehicles.iter() {
            let gear = match vehicle.gear {
                Gear::Reverse => -1.0,
                Gear::Neutral => 0.0,
                Gear::Forward(gear) => gear.into(),
            };
            hash.numbers([gear, vehicle.engine_speed]);
            hash.numbers(vehicle.wheels.iter().map(|wheel| wheel.state.spin));
        }
        for character in self.characters.iter() {
            hash.numbers(character.flight.to_array());
            hash.words([character.crouching, character.ground.is_some()].map(u32::from));
        }
        hash.0.finish()
    }
}

/// The same on every platform.
#[derive(Default)]
struct StateHash(FnvHasher);

impl StateHash {
    fn words(&mut self, words: impl IntoIterator<Item = u32>) {
        words.into_iter().for_each(|word| self.0.write(&word.to_le_bytes()));
    }

    fn numbers(&mut self, numbers: impl IntoIterator<Item = f32>) {
        self.words(numbers.into_iter().map(f32::to_bits));
    }

    fn handle(&mut self, handle: impl Handle) {
        let RawHandle { slot, generation, .. } = handle.raw();
        self.words([slot, generation]);
    }
}
