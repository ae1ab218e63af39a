//! Floors of flush pieces.
//!
//! - **Rapier** finds friction and impacts for each pair in turn, so a landing across a seam would end
//!   otherwise than on one piece.
//! - **The contract** has flush pieces act as one, and each report its part of the force.
//! - **The adapter** gives a lively body one manifold on core's [`Floor`]. One pair owns it, the
//!   others are idle, and each has a [part](FloorPart) in it. At rest, each piece has its own manifold.

mod plan;
mod search;

use std::mem::take;

use physics_core::collide::FloorPart;
use physics_core::glam::Vec3;
use rapier3d::prelude::{ColliderHandle, RigidBodyHandle};

pub use plan::{Plan, Role};

use super::seams;
use crate::convert::address;
use crate::scene::Scene;
use search::Search;

/// The pairs that are on floors in the present or last step, sorted by their handles.
#[derive(Clone, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Floors(Vec<Member>);

/// A piece of a floor, and a dynamic collider over that.
#[derive(Clone, Copy)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Member {
    pub collider: ColliderHandle,
    pub piece: ColliderHandle,
    /// The piece whose pair has the manifold.
    pub owner: ColliderHandle,
    pub part: Option<FloorPart>,
}

impl Floors {
    pub fn members(&self) -> &[Member] {
        &self.0
    }

    /// The two may come in either order.
    pub fn contains(&self, [one, other]: [ColliderHandle; 2]) -> bool {
        self.get(one, other).or(self.get(other, one)).is_some()
    }

    #[inline]
    pub fn get(&self, collider: ColliderHandle, piece: ColliderHandle) -> Option<&Member> {
        let found = self.0.binary_search_by_key(&key(collider, piece), Member::key);
        found.ok().map(|at| &self.0[at])
    }
}

impl Member {
    fn key(&self) -> [(u32, u32); 2] {
        key(self.collider, self.piece)
    }
}

/// Finds the floors under the `lively` bodies, and tells the dispatcher what each pair is to do.
pub fn update(scene: &mut Scene, lively: &[RigidBodyHandle], gravity: Vec3, dt: f32) {
    let (last, mut members, mut plans) = (take(&mut scene.floors), Vec::new(), Vec::new());
    let are_several = scene.pieces.read().are_several();
    for &body in lively {
        let are_possible = are_several && scene.is_dynamic(body);
        let mut is_between_pieces = false;
        for &collider in scene.world.bodies[body].colliders().iter().filter(|_| are_possible) {
            let search = Search::new(scene, &last, collider, gravity, dt);
            is_between_pieces |= search.run(|member, plan| {
                members.push(member);
                plans.push((member, plan));
            });
        }
        seams::set_iterations(scene, body, is_between_pieces);
    }
    members.sort_unstable_by_key(Member::key);
    scene.floors = Floors(members);

    let exists = |it| scene.world.colliders.contains(it);
    let left = last.0.iter().filter(|it| scene.floors.get(it.collider, it.piece).is_none());
    let left = left.filter(|it| exists(it.collider) && exists(it.piece));
    plans.extend(left.map(|member| (*member, Plan::leaving(scene, member))));
    let shapes = |it: Member| [it.piece, it.collider].map(|it| scene.world.colliders[it].shape());
    let plans = plans.into_iter().map(|(member, plan)| (shapes(member).map(address), plan));
    scene.pieces.write().plans.extend(plans);
}

#[inline]
fn key(collider: ColliderHandle, piece: ColliderHandle) -> [(u32, u32); 2] {
    [collider, piece].map(ColliderHandle::into_raw_parts)
}
