//! Continuous collision detection (CCD), for the fast bodies that speculative contacts miss.
//!
//! Speculative contacts look ahead along a straight line, at the velocity that a body has before
//! the step. A body that is hit during the step, or spins fast, leaves that line. So its real path
//! is swept by conservative advancement, and it is put back to its first time of impact. It keeps
//! its velocity, and the next step's contacts resolve the impact. After a bounce the real path is
//! a V, whose second leg is swept.

use glam::{DVec3, Vec3};
use physics_core::collide::{Floor, Placed};
use physics_core::fallback::ccd::{BodySweep, time_of_impact, time_of_impact_on_floor, undo_fall};
use physics_core::{Aabb, BodyIndex, BodyKind, ColliderIndex, DPose, DenseIndex, Pose, Step, math};
use smallvec::SmallVec;

use crate::containment;
use crate::parallel::{Queue, Workers};
use crate::world::World;
use crate::world::bodies::{Activity, Body};
use crate::world::colliders::Collider;

#[derive(Default)]
pub struct Ccd {
    /// The bodies that the solver took far from their predicted motion.
    pub fast_bodies: Queue<FastBody>,
    legs: Vec<Leg>,
}

#[derive(Clone, Copy)]
pub struct FastBody {
    pub index: BodyIndex,
    /// Its centre of mass at the start of the step. All geometry is seen from there.
    pub origin: DVec3,
    pub sweep: BodySweep,
}

/// The part of a body's step that is swept.
struct Leg {
    sweep: BodySweep,
    /// The fraction of the step before it, and how far the body moved in that.
    elapsed: f32,
    lead: Vec3,
    /// The time of impact, as a fraction of the leg. It is one if the body hits nothing.
    fraction: f32,
    /// How far the obstacle carries the body in the rest of the step, and in a whole one.
    carry: Vec3,
    obstacle_translation: Vec3,
}

impl Ccd {
    /// Runs after the solver, while the colliders are still where the step began.
    pub fn solve(&mut self, world: &mut World, step: &Step<'_>, workers: Workers) {
        let sweeps = self.fast_bodies.drain_sorted(|fast| fast.index);
        let sorted = sweeps.as_slice();
        workers.fill(&mut self.legs, sorted.len(), 1, |at| {
            let FastBody { index, origin, sweep } = sorted[at];
            first_impact(world, index, origin, last_leg(world, index, sweep, step.dt))
        });
        for (FastBody { index, origin, .. }, leg) in sweeps.zip(&self.legs) {
            let (local_center, sweep) = (world.bodies.all[index].spec.mass.center, &leg.sweep);
            let pose_at = |center: Vec3, rotation| {
                DPose::new(origin, rotation).moved(center - math::rotate(rotation, local_center))
            };
            if leg.elapsed > 0.0 {
                containment::pass_through(world, index, pose_at(sweep.center, sweep.rotation));
            }
            if leg.fraction == 1.0 && leg.elapsed == 0.0 || !is_swept(world, index) {
                let bounds = path_bounds(world, index, origin, sweep);
                containment::keep_from_kinematic(world, index, &bounds, step);
            }
            let body = &mut world.bodies.all[index];
            if leg.fraction == 1.0 {
                continue;
            }
            let Pose { position, rotation } =
                sweep.advance(&Pose::new(sweep.center, sweep.rotation), leg.fraction);
            let center = origin + (position + leg.carry).as_dvec3();
            let setback = (std::mem::replace(&mut body.center, center) - center).as_vec3();
            let velocities = [body.state.velocity.linear, leg.obstacle_translation / step.dt];
            body.state.velocity.linear =
                undo_fall(velocities, body.acceleration(step.gravity), setback);
            // The angular velocity turns back too. Across a slender body it would gain much energy.
            if body.tumbles() {
                let back = math::multiply(rotation, body.state.pose.rotation.conjugate());
                body.state.velocity.angular = math::rotate(back, body.state.velocity.angular);
            }
            body.state.pose = pose_at(position + leg.carry, rotation);
            body.colliders.iter().for_each(|&it| world.pairs.invalidate(&world.colliders[it]));
        }
    }
}

/// An AABB of all that the body has passed through in the step, whose last leg is this `sweep`.
fn path_bounds(world: &World, index: BodyIndex, origin: DVec3, sweep: &BodySweep) -> Aabb {
    let (body, taken) = (&world.bodies.all[index], world.bodies.motions[index.slot()].last);
    let path = Aabb::of([Vec3::ZERO, sweep.center, sweep.center + sweep.translation]);
    let around = path.grown(body.spec.bounding_radius).at(origin);
    // A long body fills little of the ball around it.
    let starts = body.colliders.iter().map(|&own| world.colliders[own].fat_bounds);
    let turned = Aabb::of(starts.flat_map(|it| [it.min, it.max])).grown(taken.angular_bound);
    Aabb::new(around.min.max(turned.min + path.min), around.max.min(turned.max + path.max))
}

/// The path after the body's impact, if one impact explains where it has ended; or else all of it.
///
/// With an impact at the fraction `t` of the step, the translation is `t P + (1 − t) E`, where `P`
/// is the predicted one, and `E` a whole step's at the final velocity.
fn last_leg(world: &World, index: BodyIndex, sweep: BodySweep, dt: f32) -> Leg {
    let (body, predicted) = (&world.bodies.all[index], world.bodies.motions[index.slot()].next);
    let after = body.state.velocity.linear * dt;
    let (change, excess) = (predicted.translation - after, sweep.translation - after);
    let time = excess.dot(change) / change.length_squared();
    let error = excess.distance(change * time) + predicted.angular_bound;
    let is_explained = (0.0..1.0).contains(&time) && error < 0.25 * body.half_thickness;
    let elapsed = if is_explained { time } else { 0.0 };
    let lead = predicted.translation * elapsed;
    let sweep =
        BodySweep { center: sweep.center + lead, translation: sweep.translation - lead, ..sweep };
    Leg { sweep, elapsed, lead, fraction: 1.0, carry: Vec3::ZERO, obstacle_translation: Vec3::ZERO }
}

/// A body that is stopped step after step would be left ever farther behind by its joints. Only
/// [containment] holds such a one.
fn is_swept(world: &World, index: BodyIndex) -> bool {
    let body = &world.bodies.all[index];
    body.joint_count == 0 || body.spec.bullet || !world.bodies.substeps[index.slot()].has_drift
}

fn first_impact(world: &World, index: BodyIndex, origin: DVec3, mut leg: Leg) -> Leg {
    let (body, predicted) = (&world.bodies.all[index], world.bodies.motions[index.slot()].next);
    if !is_swept(world, index) {
        return leg;
    }
    let (sweep, dt) = (leg.sweep, world.bodies.predicted_for.1);
    let deviation = (leg.lead + sweep.translation).distance(predicted.translation);
    for own in body.colliders.iter().map(|&own| &world.colliders[own]) {
        // Speculative contacts have followed a part's own path, of which the body's turn is the most.
        let (half_thickness, foreseen) =
            (own.spec.shape.geometry().half_thickness(), own.motion(&predicted, dt));
        let taken = own.part_motion(leg.lead + sweep.translation, sweep.turn + sweep.twist);
        if taken.translation.distance(foreseen.translation) + taken.angular_bound < half_thickness {
            continue;
        }
        let start = shifted(own, origin, leg.lead);
        let arc = sweep.angular_bound(&start);
        if deviation + arc < half_thickness {
            continue;
        }
        leg.advance(world, origin, (own, start), arc);
    }
    // What only a turn has stopped slides on. A pencil that rolls askew would else be held in every step.
    if leg.fraction < 1.0 && sweep.turn != Vec3::ZERO {
        let center = sweep.center + sweep.translation * leg.fraction;
        let (translation, turn) = (sweep.translation * (1.0 - leg.fraction), Vec3::ZERO);
        let mut rest = Leg {
            sweep: BodySweep { center, translation, turn, twist: turn, ..sweep },
            elapsed: leg.elapsed + (1.0 - leg.elapsed) * leg.fraction,
            fraction: 1.0,
            ..leg
        };
        for own in body.colliders.iter().map(|&own| &world.colliders[own]) {
            let start = shifted(own, origin, leg.lead);
            let stopped = Placed { pose: sweep.advance(&start.pose, leg.fraction), ..start };
            rest.advance(world, origin, (own, stopped), 0.0);
        }
        if rest.fraction == 1.0 {
            leg.carry = translation;
        }
    }
    leg
}

impl Leg {
    /// Ends the leg where the collider `own` first hits something on its way from `start`, unless it ends
    /// sooner. The turn advances its surface by up to `arc`.
    fn advance<'a>(
        &mut self,
        world: &'a World,
        origin: DVec3,
        (own, start): (&Collider, Placed<'_>),
        arc: f32,
    ) {
        let (body, sweep) = (&world.bodies.all[own.spec.body], self.sweep);
        let ball = Aabb::around(sweep.center, Vec3::splat(body.spec.bounding_radius));
        let rotated = start.bounds().grown(arc);
        let bounds = Aabb::new(ball.min.max(rotated.min), ball.max.min(rotated.max));
        let mut near = obstacles(world, body, own, &bounds.swept(sweep.translation).at(origin));
        let elapsed = self.elapsed;
        let translation = |other: &Collider| translation_of(world, other.spec.body);
        let placed = |&other: &&'a Collider| shifted(other, origin, translation(other) * elapsed);
        let are_alike = |&one: &&Collider, &other: &&Collider| {
            translation(one) == translation(other)
                && [one, other].iter().all(|it| it.kind != BodyKind::Dynamic)
                && [one, other, own].iter().all(|it| it.spec.one_way.is_none())
        };
        Floor::group(&mut near, &start, placed, are_alike, |floor, pieces| {
            let whole = translation(pieces[0]);
            let (moved, limit) = (whole * (1.0 - elapsed), self.fraction);
            let on_floor = |floor| {
                time_of_impact_on_floor(
                    &sweep,
                    (&floor, pieces.iter().map(placed)),
                    start,
                    moved,
                    limit,
                )
            };
            let on_piece = |other: &&'a Collider| {
                let sides = [other, own].map(Collider::one_way_side);
                time_of_impact(&sweep, [placed(other), start], sides, moved, limit)
            };
            let on_pieces = || pieces.iter().filter_map(on_piece).fold(limit, f32::min);
            let fraction = floor.and_then(on_floor).unwrap_or_else(on_pieces);
            if fraction < limit {
                (self.fraction, self.carry) =
                    (fraction, body.spec.unlocked(moved) * (1.0 - fraction));
                self.obstacle_translation = whole;
            }
        });
    }
}

fn shifted(collider: &Collider, origin: DVec3, by: Vec3) -> Placed<'_> {
    collider.seen_from(origin - by.as_dvec3())
}

/// The colliders in `bounds` that `own`, a collider of `body`, must not tunnel through, sorted.
fn obstacles<'a>(
    world: &'a World,
    body: &Body,
    own: &Collider,
    bounds: &Aabb,
) -> SmallVec<[&'a Collider; 32]> {
    let mut found = SmallVec::<[ColliderIndex; 32]>::new();
    world.proxies.trees.overlapping(bounds, |index| {
        let other = &world.colliders[index].spec;
        let owner = &world.bodies.all[other.body];
        let is_swept = !owner.is_dynamic() || body.spec.bullet || owner.spec.bullet;
        let is_swept = is_swept && !body.spec.dominates(&owner.spec);
        if is_swept && world.joints.filter.may_collide(&world.rules, &own.spec, other) {
            found.push(index);
        }
    });
    found.sort_unstable();
    found.into_iter().map(|index| &world.colliders[index]).collect()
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
