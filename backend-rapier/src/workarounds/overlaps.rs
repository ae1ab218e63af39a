//! Depenetration of a body that the game puts inside several others.
//!
//! - **Rapier** separates each pair at up to 3 m/s, and in a crowd those speeds add up.
//! - **The contract** has overlapping bodies separate without an explosion.
//! - **The adapter** reveals such overlaps little by little: the more a collider has, the more slowly.

use physics_core::collide::collide;
use rapier3d::prelude::{ColliderHandle, SolverContact};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::convert::ordered;
use crate::scene::Scene;
use crate::tuning::{DEPENETRATION_SPEED, MIN_HIDDEN_DEPTH};
use crate::{colliders, queries};

#[derive(Clone, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Overlaps(
    #[cfg_attr(feature = "serde", serde(serialize_with = "physics_core::stored::sorted"))]
    FxHashMap<[ColliderHandle; 2], Overlap>,
);

#[derive(Clone, Copy)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Overlap {
    /// The penetration that Rapier does not see, in m.
    depth: f32,
    /// How fast that is revealed, in m/s.
    speed: f32,
}

impl Overlaps {
    /// Takes the hidden depth out of a pair's `contacts`.
    pub fn hide_depth(&self, pair: [ColliderHandle; 2], contacts: &mut [SolverContact]) {
        let hidden = self.0.get(&ordered(pair)).map_or(0.0, |overlap| overlap.depth);
        for contact in contacts.iter_mut().filter(|contact| contact.dist < 0.0) {
            contact.dist = (contact.dist + hidden).min(0.0);
        }
    }

    pub fn hide_new(&mut self, scene: &mut Scene) {
        for own in std::mem::take(&mut scene.teleported) {
            let found = deep_overlaps(scene, own);
            let speed = DEPENETRATION_SPEED / found.len() as f32;
            for &(other, depth) in found.iter().filter(|_| found.len() > 1) {
                let pair = ordered([own, other]);
                let speed = self.0.get(&pair).map_or(speed, |old| old.speed.min(speed));
                if self.0.insert(pair, Overlap { depth, speed }).is_none() {
                    count(scene, pair, 1);
                }
            }
        }
    }

    /// Shows Rapier more of each overlap, and forgets those that are gone.
    pub fn reveal(&mut self, scene: &mut Scene, dt: f32) {
        let mut gone = Vec::from_iter(self.0.extract_if(|&pair, overlap| {
            overlap.depth = (overlap.depth - overlap.speed * dt).min(penetration(scene, pair));
            overlap.depth <= 0.0
        }));
        gone.sort_unstable_by_key(|(pair, _)| pair.map(ColliderHandle::into_raw_parts));
        gone.into_iter().for_each(|(pair, _)| count(scene, pair, -1));
    }
}

fn deep_overlaps(scene: &Scene, own: ColliderHandle) -> SmallVec<[(ColliderHandle, f32); 4]> {
    let mut found = SmallVec::new();
    if !scene.world.colliders.contains(own) {
        return found;
    }
    let bounds = scene.placed(own).bounds();
    let inner = bounds.grown(-MIN_HIDDEN_DEPTH);
    queries::overlapping(scene, &bounds, &mut |other| {
        let other = scene.collider_handles[other];
        if scene.colliders[other].dynamic
            && inner.overlaps(&scene.placed(other).bounds())
            && scene.may_collide([own, other])
        {
            let depth = penetration(scene, [own, other]);
            found.extend((depth > MIN_HIDDEN_DEPTH).then_some((other, depth)));
        }
    });
    found
}

fn penetration(scene: &Scene, pair: [ColliderHandle; 2]) -> f32 {
    if !pair.iter().all(|&side| scene.world.colliders.contains(side)) {
        return 0.0;
    }
    -collide(&scene.placed(pair[0]), &scene.placed(pair[1]), 0.0).separation
}

/// Adds `change` to how many hidden overlaps each side has.
fn count(scene: &mut Scene, pair: [ColliderHandle; 2], change: i32) {
    for side in pair {
        if scene.world.colliders.contains(side) {
            let record = &mut scene.colliders[side];
            record.hidden_overlaps = record.hidden_overlaps.wrapping_add_signed(change);
            colliders::update_hooks(scene, scene.colliders[side].body);
        }
    }
}
