//! Bodies that the game puts inside several others.
//!
//! Rapier parts each pair at up to 3 m/s, and in a crowd those speeds add up. So it is shown such
//! overlaps little by little: the more of them a collider has, the more slowly.

use physics_core::collide::collide;
use rapier3d::prelude::ColliderHandle;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::RapierBackend;
use crate::tuning::{CROWD_PARTING_SPEED, LEAST_HIDDEN_DEPTH};

#[derive(Clone, Default)]
pub(crate) struct Overlaps {
    /// The dynamic colliders that were added or moved since the last step.
    pub placed: Vec<ColliderHandle>,
    hidden: FxHashMap<[ColliderHandle; 2], Overlap>,
}

#[derive(Clone, Copy)]
struct Overlap {
    /// How much of it Rapier does not see, in m.
    depth: f32,
    /// How fast that is shown, in m/s.
    speed: f32,
}

impl Overlaps {
    /// The depth that is hidden from Rapier, in m.
    pub fn hidden_depth(&self, pair: [ColliderHandle; 2]) -> f32 {
        self.hidden.get(&ordered(pair)).map_or(0.0, |overlap| overlap.depth)
    }
}

impl RapierBackend {
    pub(crate) fn hide_new_overlaps(&mut self) {
        for own in std::mem::take(&mut self.overlaps.placed) {
            let found = self.deep_overlaps(own);
            let speed = CROWD_PARTING_SPEED / found.len() as f32;
            for &(other, depth) in found.iter().filter(|_| found.len() > 1) {
                let pair = ordered([own, other]);
                let old = self.overlaps.hidden.get(&pair).copied();
                let speed = old.map_or(speed, |old| old.speed.min(speed));
                self.overlaps.hidden.insert(pair, Overlap { depth, speed });
                if old.is_none() {
                    self.count_overlap(pair, 1);
                }
            }
        }
    }

    /// Shows Rapier more of each overlap, and forgets those that are gone.
    pub(crate) fn reveal_overlaps(&mut self, dt: f32) {
        let mut hidden = std::mem::take(&mut self.overlaps.hidden);
        let mut gone = Vec::from_iter(hidden.extract_if(|&pair, overlap| {
            overlap.depth = (overlap.depth - overlap.speed * dt).min(self.depth(pair));
            overlap.depth <= 0.0
        }));
        self.overlaps.hidden = hidden;
        gone.sort_unstable_by_key(|(pair, _)| pair.map(ColliderHandle::into_raw_parts));
        gone.into_iter().for_each(|(pair, _)| self.count_overlap(pair, -1));
    }

    fn deep_overlaps(&self, own: ColliderHandle) -> SmallVec<[(ColliderHandle, f32); 4]> {
        let mut found = SmallVec::new();
        if !self.world.colliders.contains(own) {
            return found;
        }
        let (record, bounds) = (&self.colliders[own], self.placed(own).bounds());
        let core = bounds.grown(-LEAST_HIDDEN_DEPTH);
        self.search_bounds(&bounds, &mut |other| {
            let other = self.collider_handles[other];
            let neighbour = &self.colliders[other];
            if neighbour.dynamic
                && neighbour.body != record.body
                && record.spec.filter.meets(neighbour.spec.filter)
                && core.overlaps(&self.placed(other).bounds())
                && self.may_touch([own, other])
            {
                let depth = self.depth([own, other]);
                found.extend((depth > LEAST_HIDDEN_DEPTH).then_some((other, depth)));
            }
        });
        found
    }

    fn depth(&self, pair: [ColliderHandle; 2]) -> f32 {
        if !pair.iter().all(|&side| self.world.colliders.contains(side)) {
            return 0.0;
        }
        -collide(&self.placed(pair[0]), &self.placed(pair[1]), 0.0).gap
    }

    fn count_overlap(&mut self, pair: [ColliderHandle; 2], change: i32) {
        for side in pair {
            if self.world.colliders.contains(side) {
                let record = &mut self.colliders[side];
                record.hidden_overlaps = record.hidden_overlaps.wrapping_add_signed(change);
                self.renew_hooks(self.colliders[side].body);
            }
        }
    }
}

fn ordered(mut pair: [ColliderHandle; 2]) -> [ColliderHandle; 2] {
    pair.sort_unstable_by_key(|side| side.into_raw_parts());
    pair
}
