//! Stops the bodies that did not move as foreseen from passing through things.
//!
//! Contacts look ahead along a straight line, at the velocity that a body has before the step. One
//! that is struck in the step, or turns fast, strays from that. So its path is walked again, in
//! strides that the gap is sure to allow, and it is left where it first gets deep into something.
//! It keeps its velocity, and the next step's contacts take the hit.

use std::mem::take;

use glam::{Quat, Vec3};
use physics_core::collide::{Placed, collide};
use physics_core::contact::{blocks, facing};
use physics_core::{Aabb, BodyIndex, ColliderIndex, DenseIndex, Geometry, Pose, math};
use smallvec::SmallVec;

use crate::NativeBackend;
use crate::bodies::Activity;
use crate::colliders::Collider;
use crate::tuning::{MAX_STRIDES, SWEEP_DEPTH};
use crate::workers::Workers;

/// The way that a body went in a step.
pub struct Path {
    pub body: BodyIndex,
    /// Its centre of mass and its rotation at the start.
    pub center: Vec3,
    pub rotation: Quat,
    pub shift: Vec3,
    /// As a rotation vector.
    pub turn: Vec3,
}

/// Where a body is left.
#[derive(Clone)]
pub struct Stop {
    /// Of its path.
    share: f32,
    /// How far the thing that it met carries it in the rest of the step.
    carry: Vec3,
}

impl Path {
    /// Where something on the body that began at `start` is after `share` of the path.
    fn advance(&self, start: &Pose, share: f32) -> Pose {
        let turn = math::rotation(self.turn * share);
        let position =
            self.center + self.shift * share + math::rotate(turn, start.position - self.center);
        Pose::new(position, math::normalize(math::multiply(turn, start.rotation)))
    }

    /// The most that turning advances the surface of `collider`. A wheel's spin about its own axis
    /// adds nothing.
    fn swing(&self, collider: &Collider) -> f32 {
        let geometry = collider.spec.shape.geometry();
        let center = collider.pose.inverse_transform_point(self.center);
        let turn = math::rotate(collider.pose.rotation.conjugate(), self.turn);
        let (any, reach) = (turn.length(), geometry.swing_about(center));
        match geometry {
            Geometry::Cylinder { .. } | Geometry::Capsule { .. } => (any * reach).min(
                turn.with_y(0.0).length() * reach + turn.y.abs() * center.with_y(0.0).length(),
            ),
            _ => any * reach,
        }
    }
}

impl NativeBackend {
    /// Colliders are still where the step began.
    pub(crate) fn sweep_strays(&mut self, gravity: Vec3, workers: Workers) {
        let (mut strays, mut stops) = (take(&mut self.bodies.strays), take(&mut self.bodies.stops));
        let paths = strays.drain_sorted(|path| path.body);
        let found = paths.as_slice();
        workers.fill(&mut stops, found.len(), 1, |at| self.first_stop(&found[at]));
        for (path, stop) in paths.zip(stops.drain(..)).filter(|(_, stop)| stop.share < 1.0) {
            let body = &mut self.bodies.all[path.body];
            let Pose { position, rotation } =
                path.advance(&Pose::new(path.center, path.rotation), stop.share);
            let setback = body.center - (position + stop.carry);
            body.center = position + stop.carry;
            body.state.velocity.linear =
                before_falling(body.state.velocity.linear, body.acceleration(gravity), setback);
            let origin = body.center - math::rotate(rotation, body.spec.mass.center);
            // The spin turns back with the body. Across a slender one it would have far more energy.
            if body.tumbles() {
                let back = math::multiply(rotation, body.state.pose.rotation.conjugate());
                body.state.velocity.angular = math::rotate(back, body.state.velocity.angular);
            }
            body.state.pose = Pose::new(origin, rotation);
            body.colliders.clone().into_iter().for_each(|collider| self.expire_contacts(collider));
        }
        (self.bodies.strays, self.bodies.stops) = (strays, stops);
    }

    fn first_stop(&self, path: &Path) -> Stop {
        let body = &self.bodies.all[path.body];
        let surprise = path.shift.distance(self.bodies.travel[path.body.slot()].next.shift);
        let mut stop = Stop { share: 1.0, carry: Vec3::ZERO };
        for own in body.colliders.iter().map(|&own| &self.colliders[own]) {
            let swing = path.swing(own);
            if surprise + swing < own.spec.shape.geometry().half_thickness() {
                continue;
            }
            for other in self.obstacles(own, path, swing) {
                let other = &self.colliders[other];
                let drift = self.shift_of(other.spec.body);
                if let Some(share) = walk(path, [other, own], swing, drift, stop.share) {
                    stop = Stop { share, carry: drift * (1.0 - share) };
                }
            }
        }
        stop
    }

    /// What `own` may meet on its way and must not pass, in order.
    fn obstacles(&self, own: &Collider, path: &Path, swing: f32) -> SmallVec<[ColliderIndex; 32]> {
        let body = &self.bodies.all[path.body];
        let ball = Aabb::around(path.center, Vec3::splat(body.spec.reach));
        let turned = own.placed().bounds().grown(swing);
        let bounds = Aabb::new(ball.min.max(turned.min), ball.max.min(turned.max));
        let mut found = SmallVec::new();
        for tree in self.broad_phase.trees() {
            tree.overlapping(&bounds.swept(path.shift), |index| {
                let other = &self.colliders[index];
                let holder = &self.bodies.all[other.spec.body];
                if (!holder.is_dynamic() || body.spec.bullet || holder.spec.bullet)
                    && self.may_meet(own, other)
                {
                    found.push(index);
                }
            });
        }
        found.sort_unstable();
        found
    }

    fn shift_of(&self, body: BodyIndex) -> Vec3 {
        let travel = &self.bodies.travel[body.slot()];
        match self.bodies.activity[body.slot()] {
            Activity::Awake => travel.last.shift,
            Activity::Driven => travel.next.shift,
            Activity::Still | Activity::Asleep => Vec3::ZERO,
        }
    }
}

/// A `velocity` without what an `acceleration` added to it over the last `distance`. A body that is
/// stopped step after step would otherwise fall ever faster on the spot.
fn before_falling(velocity: Vec3, acceleration: Vec3, distance: Vec3) -> Vec3 {
    let down = acceleration.normalize_or_zero();
    let (speed, work) = (velocity.dot(down).max(0.0), acceleration.dot(distance).max(0.0));
    velocity - down * (speed - (speed * speed - 2.0 * work).max(0.0).sqrt())
}

/// The share of `path`, below `limit`, at which `own` is first deep in `other`, which moves by
/// `drift`. Deep is measured from how they began, so that what slides along a floor goes on.
fn walk(
    path: &Path,
    [other, own]: [&Collider; 2],
    swing: f32,
    drift: Vec3,
    limit: f32,
) -> Option<f32> {
    let at = |share: f32| {
        let mut pose = path.advance(&own.pose, share);
        pose.position -= drift * share;
        collide(&other.placed(), &Placed { shape: &own.spec.shape, pose }, 0.0)
    };
    let travel = path.shift - drift;
    let (mut manifold, mut share) = (at(0.0), 0.0);
    let first_gap = manifold.gap;
    // One that goes a little deeper in each step must never get its middle through.
    let thickness = own.spec.shape.geometry().half_thickness();
    let left = thickness + first_gap.min(0.0);
    let depth = SWEEP_DEPTH * if left > 0.0 { left } else { thickness };
    let deep = first_gap.min(0.0) - depth;
    for _ in 0..MAX_STRIDES {
        // A plane parts two convex shapes, but the next triangle may lie in any direction.
        let closing =
            if other.is_surface() { travel.length() } else { -travel.dot(manifold.normal) };
        if (closing + swing) * (limit - share) <= manifold.gap - deep + depth {
            return None;
        }
        share += (manifold.gap - deep + depth) / (closing + swing);
        manifold = at(share);
        if manifold.gap < deep {
            break;
        }
    }
    let facing = facing([other.solid_side(), own.solid_side()], manifold.normal);
    (share < limit && facing.is_none_or(|facing| blocks(false, facing, first_gap))).then_some(share)
}
