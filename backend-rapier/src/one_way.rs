//! Which pairs a one-way collider lets pass.
//!
//! The verdict is given in Rapier's filter of pairs, because its sweep heeds nothing else.

use std::sync::{Mutex, PoisonError};

use physics_core::Pose;
use physics_core::collide::Regions;
use physics_core::contact::{blocks, facing};
use physics_core::glam::Vec3;
use rapier3d::prelude::{ColliderHandle, PhysicsWorld};
use rustc_hash::FxHashMap;

use crate::colliders::ColliderRecord;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Passage {
    /// They are not about to touch.
    Apart,
    Blocked,
    Passing,
}

impl Passage {
    /// For two colliders at `poses` that meet in `regions`.
    pub fn through(sides: [(&ColliderRecord, Pose); 2], regions: &Regions, blocked: bool) -> Self {
        let mut manifolds = regions.iter().map(|region| &region.manifold);
        if regions.is_empty() {
            Self::Apart
        } else if manifolds.any(|manifold| is_solid(sides, manifold.normal, manifold.gap, blocked))
        {
            Self::Blocked
        } else {
            Self::Passing
        }
    }
}

/// Whether a contact of two colliders pushes. It does unless one of them is one-way.
pub(crate) fn is_solid(
    sides: [(&ColliderRecord, Pose); 2],
    normal: Vec3,
    gap: f32,
    blocked: bool,
) -> bool {
    facing(sides.map(|(record, pose)| (record.spec.one_way, pose.rotation)), normal)
        .is_none_or(|facing| blocks(blocked, facing, gap))
}

/// The last verdict on each pair that has a one-way collider, and whether it is of this step.
#[derive(Default)]
pub(crate) struct Passages(Mutex<FxHashMap<[ColliderHandle; 2], (Passage, bool)>>);

impl Clone for Passages {
    fn clone(&self) -> Self {
        Self(self.0.lock().unwrap_or_else(PoisonError::into_inner).clone().into())
    }
}

impl Passages {
    pub fn get(&self, pair: [ColliderHandle; 2]) -> Passage {
        self.look_up(pair).0
    }

    /// This step's verdict. The first to ask has `judge` give it, from whether the pair was blocked.
    pub fn settle(
        &self,
        pair: [ColliderHandle; 2],
        judge: impl FnOnce(bool) -> Passage,
    ) -> Passage {
        let (last, is_fresh) = self.look_up(pair);
        if is_fresh {
            return last;
        }
        let passage = judge(last == Passage::Blocked);
        self.0.lock().unwrap_or_else(PoisonError::into_inner).insert(key(pair), (passage, true));
        passage
    }

    /// Forgets the pairs that the last step did not ask about, unless they sleep.
    pub fn age(&mut self, world: &PhysicsWorld) {
        let is_still = |&collider: &ColliderHandle| {
            let body = world.colliders.get(collider).and_then(|collider| collider.parent());
            body.is_some_and(|body| {
                world.bodies[body].is_fixed() || world.bodies[body].is_sleeping()
            })
        };
        let passages = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        passages
            .retain(|pair, (_, is_fresh)| std::mem::take(is_fresh) || pair.iter().all(is_still));
    }

    fn look_up(&self, pair: [ColliderHandle; 2]) -> (Passage, bool) {
        let passages = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        passages.get(&key(pair)).copied().unwrap_or((Passage::Apart, false))
    }
}

fn key(mut pair: [ColliderHandle; 2]) -> [ColliderHandle; 2] {
    pair.sort_unstable_by_key(|collider| collider.into_raw_parts());
    pair
}
