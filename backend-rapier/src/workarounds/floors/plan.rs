//! What the dispatcher does with a pair on a floor, and how impulses pass from pair to pair.

use physics_core::fallback::warm_start::nearest_point;
use physics_core::glam::Vec3;
use physics_core::{Pose, Shape};
use rapier3d::prelude::{ColliderHandle, ContactData, ContactManifold};
use smallvec::SmallVec;

use super::Member;
use crate::contacts::{Point, solved_points};
use crate::scene::Scene;

#[derive(Clone)]
pub struct Plan {
    pub role: Role,
    /// The impulses that replace the pair's own, if it takes over any.
    inherited: SmallVec<[Impulses; 4]>,
}

#[derive(Clone)]
pub enum Role {
    /// The pair has left its floor, and has its own manifold again.
    Alone,
    /// It has the manifold on the floor's `slab`, which is at `pose` relative to its piece.
    Owner { slab: Shape, pose: Pose },
    /// Another pair has the manifold.
    Idle,
}

/// What a contact point bore in the last step.
#[derive(Clone, Copy)]
struct Impulses {
    /// In the local space of the dynamic collider.
    position: Vec3,
    /// As if the piece were the first of the pair. Friction is this point's part of its manifold's.
    data: ContactData,
}

impl Plan {
    pub fn new(role: Role) -> Self {
        Self { role, inherited: SmallVec::new() }
    }

    /// For a pair that was this `member` of a floor until now.
    pub fn leaving(scene: &Scene, member: &Member) -> Self {
        let mut plan = Self::new(Role::Alone);
        let is_own = |point| member.part.is_some_and(|part| part.has(point));
        plan.inherit(scene, member.collider, member.owner, is_own);
        plan
    }

    /// Takes over the impulses between `collider` and `piece` at the points that are `wanted`.
    pub fn inherit(
        &mut self,
        scene: &Scene,
        collider: ColliderHandle,
        piece: ColliderHandle,
        wanted: impl Fn(usize) -> bool,
    ) {
        let Some(pair) = scene.world.narrow_phase.contact_pair(collider, piece) else { return };
        let side = usize::from(pair.collider2 == piece);
        let total: f32 = solved_points(pair).map(|(_, point)| point.data.warmstart_impulse).sum();
        for (manifold, point) in solved_points(pair).filter(|_| total > 0.0) {
            if manifold.points.iter().position(|it| std::ptr::eq(it, point)).is_some_and(&wanted) {
                let (mut data, fraction) = (point.data, point.data.warmstart_impulse / total);
                data.warmstart_tangent_world *= fraction * sign(side);
                data.warmstart_twist_impulse *= fraction;
                self.inherited.push(Impulses { position: on_collider(point, side), data });
            }
        }
    }

    /// Gives each inherited impulse to the nearest point of `manifold`, whose piece is on this `side`.
    pub fn warm_start(&self, manifold: &mut ContactManifold, side: usize) {
        if self.inherited.is_empty() {
            return;
        }
        // Rapier keeps the whole manifold's friction in each point.
        let all = self.inherited.iter().map(|it| it.data);
        let friction = ContactData {
            warmstart_tangent_world: all
                .clone()
                .map(|it| it.warmstart_tangent_world * sign(side))
                .sum(),
            warmstart_twist_impulse: all.map(|it| it.warmstart_twist_impulse).sum(),
            ..ContactData::default()
        };
        manifold.points.iter_mut().for_each(|point| point.data = friction);
        for Impulses { position, data } in &self.inherited {
            let distance = |point: &&mut Point| on_collider(point, side).distance(*position);
            if let Some((_, nearest)) = nearest_point(&mut manifold.points, distance) {
                nearest.data.impulse += data.impulse;
                nearest.data.warmstart_impulse += data.warmstart_impulse;
            }
        }
    }
}

/// Where `point` is on the dynamic collider, if the piece is on this `side`.
fn on_collider(point: &Point, side: usize) -> Vec3 {
    [point.local_p2, point.local_p1][side]
}

/// Turns an impulse on the first of a pair into one on this `side`, and back.
fn sign(side: usize) -> f32 {
    [1.0, -1.0][side]
}
