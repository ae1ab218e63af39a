//! The hash of a world's state, which is the same on every platform.

use std::hash::Hasher;
use std::sync::{Mutex, PoisonError};

use fnv::FnvHasher;
use physics_core::{CowVec, DBodyState};

use super::pair_map::PairMap;
use super::{BodyRecord, FrontEnd};
use crate::types::{Handle, RawHandle};

#[derive(Default)]
pub(crate) struct StateHash(FnvHasher);

/// The hashes of a world's large tables, so that only what has changed is hashed again.
#[derive(Default)]
pub(crate) struct HashCache(Mutex<[TableHash; 3]>);

impl StateHash {
    /// Starts with the bodies, the joints and the pairs.
    pub fn new(FrontEnd { store, contacts, sensors, .. }: &FrontEnd, cache: &HashCache) -> Self {
        let [bodies, touching, sensed] =
            &mut *cache.0.lock().unwrap_or_else(PoisonError::into_inner);
        let sums = [
            bodies.update(store.bodies.places(), |_, body| body.as_ref().map_or(0, of_body)),
            touching.update_pairs(&contacts.touching),
            sensed.update_pairs(&sensors.overlaps),
        ];
        let mut hash = Self::default();
        sums.into_iter().for_each(|sum| hash.0.write(&sum.to_le_bytes()));
        store.joints.iter().for_each(|joint| hash.handle(joint.id));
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

fn of_body(body: &BodyRecord) -> u64 {
    let (DBodyState { pose, velocity }, mut hash) = (body.state, StateHash::default());
    pose.position.to_array().iter().for_each(|it| hash.0.write(&it.to_le_bytes()));
    for vector in [velocity.linear, velocity.angular] {
        hash.numbers(vector.to_array());
    }
    hash.numbers(pose.rotation.to_array());
    hash.words([body.spec.kind as u32, body.enabled.into(), body.asleep.into()]);
    hash.handle(body.id);
    hash.finish()
}

/// The hash of each item of a table, and their sum. An empty item counts as zero.
#[derive(Default)]
struct TableHash {
    each: Vec<u64>,
    sum: u64,
}

impl TableHash {
    fn update<T>(&mut self, table: &CowVec<T>, hash: impl Fn(usize, &T) -> u64) -> u64 {
        let Self { each, sum } = self;
        *sum = each.iter().skip(table.len()).fold(*sum, |sum, &gone| sum.wrapping_sub(gone));
        each.resize(table.len(), 0);
        table.take_changes(|index| {
            let new = hash(index, &table[index]);
            *sum = sum.wrapping_add(new).wrapping_sub(std::mem::replace(&mut each[index], new));
        });
        *sum
    }

    fn update_pairs(&mut self, pairs: &PairMap<()>) -> u64 {
        self.update(pairs.lists(), |own, partners| {
            let mut hash = StateHash::default();
            hash.words(partners.iter().flat_map(|(other, ())| [other.0, own as u32]));
            if partners.is_empty() { 0 } else { hash.finish() }
        })
    }
}
