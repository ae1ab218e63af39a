//! Continuous collision detection (CCD), for the fast bodies that speculative contacts miss.
//!
//! Speculative contacts look ahead along a straight line, at the velocity that a body has before
//! the step. A body that is hit during the step, or spins fast, leaves that line. So its real path
//! is swept by conservative advancement, and it is put back to its first time of impact. It keeps
//! its velocity, and the next step's contacts resolve the impact.

use glam::Vec3;
use physics_core::fallback::ccd::{BodySweep, time_of_impact, undo_fall};
use physics_core::{Aabb, BodyIndex, ColliderIndex, DenseIndex, Pose, math};
use smallvec::SmallVec;

use crate::parallel::{Queue, Workers};

use crate::world::World;
use crate::world::bodies::{Activity, Body};
use crate::world::colliders::Collider;

type Obstacles = SmallVec<[ColliderIndex; 32]>;

#[derive(Clone, Default)]
pub struct Ccd {
    /// The bodies that the solver took far from their predicted motion.
    pub fast_bodies: Queue<(BodyIndex, BodySweep)>,
    impacts: Vec<Impact>,
}

/// Where on its sweep a body is stopped.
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
        let sweeps = self.fast_bodies.drain_sorted(|&(body, _)| body);
        let sorted = sweeps.as_slice();
        workers.fill(&mut self.impacts, sorted.len(), 1, |at| first_impact(world, &sorted[at]));
        for ((body, sweep), impact) in sweeps.zip(&self.impacts).filter(|it| it.1.fraction < 1.0) {
            let body = &mut world.bodies.all[body];
            let Pose { position, rotation } =
                sweep.advance(&Pose::new(sweep.center, sweep.rotation), impact.fraction);
            let setback = body.center - (position + impact.carry);
            body.center = position + impact.carry;
            body.state.velocity.linear =
                undo_fall(body.state.velocity.linear, body.acceleration(gravity), setback);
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

fn first_impact(world: &World, (index, sweep): &(BodyIndex, BodySweep)) -> Impact {
    let (body, predicted) = (&world.bodies.all[*index], world.bodies.motions[index.slot()].next);
    let deviation = sweep.translation.distance(predicted.translation);
    let mut impact = Impact { fraction: 1.0, carry: Vec3::ZERO };
    for own in body.colliders.iter().map(|&own| &world.colliders[own]) {
        let arc = sweep.angular_bound(&own.placed());
        if deviation + arc < own.spec.shape.geometry().half_thickness() {
            continue;
        }
        let ball = Aabb::around(sweep.center, Vec3::splat(body.spec.bounding_radius));
        let rotated = own.placed().bounds().grown(arc);
        let bounds = Aabb::new(ball.min.max(rotated.min), ball.max.min(rotated.max));
        for other in obstacles(world, body, own, &bounds.swept(sweep.translation)) {
            let pair = [&world.colliders[other], own];
            let (placed, sides) = (pair.map(Collider::placed), pair.map(Collider::one_way_side));
            let moved = translation_of(world, pair[0].spec.body);
            if let Some(fraction) = time_of_impact(sweep, placed, sides, moved, impact.fraction) {
                impact = Impact { fraction, carry: moved * (1.0 - fraction) };
            }
        }
    }
    impact
}

/// The colliders in `bounds` that `own`, a collider of `body`, must not tunnel through, sorted.
fn obstacles(world: &World, body: &Body, own: &Collider, bounds: &Aabb) -> Obstacles {
    let mut found = Obstacles::new();
    world.proxies.trees.overlapping(bounds, |index| {
        let other = &world.colliders[index].spec;
        let owner = &world.bodies.all[other.body];
        let is_swept = !owner.is_dynamic() || body.spec.bullet || owner.spec.bullet;
        if is_swept && world.joints.filter.may_collide(&own.spec, other) {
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
        Activity::Awake => motion.last.translation,
        Activity::Kinematic => motion.next.translation,
        Activity::Stationary | Activity::Asleep => Vec3::ZERO,
    }
}
