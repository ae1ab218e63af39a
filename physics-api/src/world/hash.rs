//! The hash of a world's state, which is the same on every platform.

use std::hash::Hasher;

use fnv::FnvHasher;
use physics_core::BodyState;

use super::FrontEnd;
use crate::types::{Handle, RawHandle};

pub(crate) struct StateHash(FnvHasher);

impl StateHash {
    /// Starts with the bodies, the joints and the pairs.
    pub fn new(FrontEnd { store, contacts, sensors, .. }: &FrontEnd) -> Self {
        let mut hash = Self(FnvHasher::default());
        for body in store.bodies.iter() {
            let BodyState { pose, velocity } = body.state;
            hash.handle(body.id);
            hash.words([body.spec.kind as u32, body.enabled.into(), body.asleep.into()]);
            for vector in [pose.position, velocity.linear, velocity.angular] {
                hash.numbers(vector.to_array());
            }
            hash.numbers(pose.rotation.to_array());
        }
        store.joints.iter().for_each(|joint| hash.handle(joint.id));
        for pair in contacts.touching.pairs().chain(sensors.overlaps.pairs()) {
            hash.words([pair.first().0, pair.second().0]);
        }
        hash
    }

    pub fn words(&mut self, words: impl IntoIterator<Item = u32>) {
        words.into_iter().for_each(|word| self.0.write(&word.to_le_bytes()));
    }

    pub fn numbers(&mut self, numbers: impl IntoIterator<Item = f32>) {
        self.words(numbers.into_iter().map(f32::to_bits));
    }

    pub fn finish(&self) -> u64 {
        self.0.finish()
    }

    fn handle(&mut self, handle: impl Handle) {
        let RawHandle { slot, generation, .. } = handle.raw();
        self.words([slot, generation]);
    }
}
