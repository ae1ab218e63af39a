//! Continuous collision detection (CCD), for the fast bodies that speculative contacts miss.
//!
//! Speculative contacts look ahead along a straight line, at the velocity that a body has before
//! the step. A body that is hit during the step, or spins fast, leaves that line. So its real path
//! is swept by conservative advancement, and it is put back to its first time of impact. It keeps
//! its velocity, and the next step's contacts resolve the impact.

use glam::Vec3;
use physics_core::collide::{Placed, collide};
use physics_core::contact::{blocks, facing};
use physics_core::{Aabb, BodyIndex, ColliderIndex, DenseIndex, Geometry, Pose, math};
use smallvec::SmallVec;

use crate::parallel::{Queue, Workers};
use crate::tuning::{CCD_DEPTH, MAX_CCD_ITERATIONS};
use crate::world::World;
use crate::world::bodies::{Activity, BodyPath};
use crate::world::colliders::Collider;

#[derive(Clone, Default)]
pub struct Ccd {
    /// The bodies that the solver took far from their predicted motion.
    pub fast_bodies: Queue<BodyPath>,
    impacts: Vec<Impact>,
}

/// Where on its path a body is stopped.
#[derive(Clone)]
struct Impact {
    /// The time of impact, as a fraction of the step. It is one if the body hits nothing.
    fraction: f32,
    /// How far the obstacle carries the body in the rest of the step.
    carry: Vec3,
}

impl Ccd {
    /// Runs after the solver, while the colliders are still where the step began.
    pub fn solve(&mut self, world: &mut World, gravity: Vec3, workers: Workers) {
        let paths = self.fast_bodies.drain_sorted(|path| path.body);
        let sorted = paths.as_slice();
        workers.fill(&mut self.impacts, sorted.len(), 1, |at| first_impact(world, &sorted[at]));
        for (path, impact) in paths.zip(self.impacts.drain(..)).filter(|it| it.1.fraction < 1.0) {
            let body = &mut world.bodies.all[path.body];
            let Pose { position, rotation } =
                advance(&path, &Pose::new(path.center, path.start_rotation), impact.fraction);
            let setback = body.center - (position + impact.carry);
            body.center = position + impact.carry;
            body.state.velocity.linear =
                before_falling(body.state.velocity.linear, body.acceleration(gravity), setback);
            let origin = body.center - math::rotate(rotation, body.spec.mass.center);
            // The angular velocity turns back too. Across a slender body it would gain much energy.
            if body.tumbles() {
                let back = math::multiply(rotation, body.state.pose.rotation.conjugate());
                body.state.velocity.angular = math::rotate(back, body.state.velocity.angular);
            }
            body.state.pose = Pose::new(origin, rotation);
            body.colliders.iter().for_each(|&it| world.pairs.invalidate(&world.colliders[it]));
        }
    }
}

fn first_impact(world: &World, path: &BodyPath) -> Impact {
    let deviation = path.translation.distance(world.bodies.motions[path.body.slot()].next.linear);
    let mut impact = Impact { fraction: 1.0, carry: Vec3::ZERO };
    for own in world.bodies.all[path.body].colliders.iter().map(|&own| &world.colliders[own]) {
        let arc = rotation_bound(path, own);
        if deviation + arc < own.spec.shape.geometry().half_thickness() {
            continue;
        }
        for other in obstacles(world, own, path, arc) {
            let other = &world.colliders[other];
            let moved = translation_of(world, other.spec.body);
            if let Some(fraction) = time_of_impact(path, [other, own], arc, moved, impact.fraction)
            {
                impact = Impact { fraction, carry: moved * (1.0 - fraction) };
            }
        }
    }
    impact
}

/// The colliders near the path of `own` that it must not tunnel through, sorted.
fn obstacles(
    world: &World,
    own: &Collider,
    path: &BodyPath,
    arc: f32,
) -> SmallVec<[ColliderIndex; 32]> {
    let body = &world.bodies.all[path.body];
    let ball = Aabb::around(path.center, Vec3::splat(body.spec.reach));
    let rotated = own.placed().bounds().grown(arc);
    let bounds = Aabb::new(ball.min.max(rotated.min), ball.max.min(rotated.max));
    let mut found = SmallVec::new();
    world.proxies.overlapping(&bounds.swept(path.translation), |index| {
        let other = &world.colliders[index];
        let owner = &world.bodies.all[other.spec.body];
        let is_swept = !owner.is_dynamic() || body.spec.bullet || owner.spec.bullet;
        if is_swept && world.may_collide(own, other) {
            found.push(index);
        }
    });
    found.sort_unstable();
    found
}

/// How far `body` moves in this step.
fn translation_of(world: &World, body: BodyIndex) -> Vec3 {
    let motion = &world.bodies.motions[body.slot()];
    match world.bodies.activity[body.slot()] {
        Activity::Awake => motion.last.linear,
        Activity::Kinematic => motion.next.linear,
        Activity::Stationary | Activity::Asleep => Vec3::ZERO,
    }
}

/// A `velocity` without what an `acceleration` added to it over the last `distance`. A body that is
/// stopped step after step would otherwise fall ever faster on the spot.
fn before_falling(velocity: Vec3, acceleration: Vec3, distance: Vec3) -> Vec3 {
    let down = acceleration.normalize_or_zero();
    let (speed, work) = (velocity.dot(down).max(0.0), acceleration.dot(distance).max(0.0));
    velocity - down * (speed - (speed * speed - 2.0 * work).max(0.0).sqrt())
}

/// The pose, after a `fraction` of the `path`, of something on the body that began at `start`.
fn advance(path: &BodyPath, start: &Pose, fraction: f32) -> Pose {
    let rotation = math::rotation(path.rotation * fraction);
    let arm = math::rotate(rotation, start.position - path.center);
    let position = path.center + path.translation * fraction + arm;
    Pose::new(position, math::normalize(math::multiply(rotation, start.rotation)))
}

/// The most that the rotation of `path` advances the surface of `collider`. A wheel's spin about
/// its own axis adds nothing.
fn rotation_bound(path: &BodyPath, collider: &Collider) -> f32 {
    let geometry = collider.spec.shape.geometry();
    let center = collider.pose.inverse_transform_point(path.center);
    let turn = math::rotate(collider.pose.rotation.conjugate(), path.rotation);
    let (angle, radius) = (turn.length(), geometry.swing_about(center));
    match geometry {
        Geometry::Cylinder { .. } | Geometry::Capsule { .. } => (angle * radius)
            .min(turn.with_y(0.0).length() * radius + turn.y.abs() * center.with_y(0.0).length()),
        _ => angle * radius,
    }
}

/// The fraction of `path`, below `limit`, at which `own` first penetrates `other` deeply, by
/// conservative advancement. Depth counts from their starting penetration, so that a body can slide
/// along a floor. `arc` is the [`rotation_bound`] of `own`.
fn time_of_impact(
    path: &BodyPath,
    [other, own]: [&Collider; 2],
    arc: f32,
    other_translation: Vec3,
    limit: f32,
) -> Option<f32> {
    let at = |fraction: f32| {
        let mut pose = advance(path, &own.pose, fraction);
        pose.position -= other_translation * fraction;
        collide(&other.placed(), &Placed { shape: &own.spec.shape, pose }, 0.0)
    };
    let relative = path.translation - other_translation;
    let (mut manifold, mut fraction) = (at(0.0), 0.0);
    let start = manifold.gap;
    // A collider that goes a little deeper in each step must never get its middle through.
    let thickness = own.spec.shape.geometry().half_thickness();
    let left = thickness + start.min(0.0);
    let depth = CCD_DEPTH * if left > 0.0 { left } else { thickness };
    let target = start.min(0.0) - depth;
    for _ in 0..MAX_CCD_ITERATIONS {
        // A plane separates two convex shapes, but the next triangle may lie in any direction.
        let closing =
            if other.is_surface() { relative.length() } else { -relative.dot(manifold.normal) };
        if (closing + arc) * (limit - fraction) <= manifold.gap - target + depth {
            return None;
        }
        fraction += (manifold.gap - target + depth) / (closing + arc);
        manifold = at(fraction);
        if manifold.gap < target {
            break;
        }
    }
    let facing = facing([other.solid_side(), own.solid_side()], manifold.normal);
    (fraction < limit && facing.is_none_or(|it| blocks(false, it, start))).then_some(fraction)
}
