//! What needs more of the level than one collider: seams, and bodies that are pressed through it.
//!
//! ODE collides one pair at a time, and pushes a body out on whichever side its centre is.

use physics_core::collide::{Neighbour, Placed};
use physics_core::fallback::ccd::{self, Obstacle, needs_containing};
use physics_core::glam::{DVec3, Vec3};
use physics_core::{Aabb, BodyIndex, ColliderIndex, Geometry, Pose, Velocity};
use smallvec::SmallVec;

use crate::colliders::{self, Collider};
use crate::convert::Frame;
use crate::scene::Scene;
use crate::solve::Span;

/// The other fixed and kinematic colliders in `bounds` that `convex` collides with, if `piece` is
/// one. They are placed at `time` into the substep, and they and `bounds` are relative to `origin`.
pub fn neighbours<'a>(
    scene: &'a Scene,
    [piece, convex]: [ColliderIndex; 2],
    bounds: &Aabb,
    origin: DVec3,
    time: f64,
) -> SmallVec<[Neighbour<'a>; 8]> {
    let mut found = SmallVec::new();
    if !scene.bodies[scene.colliders[piece].spec.body].is_dynamic() {
        visit(scene, &scene.colliders[convex], (bounds, origin, time), |index, placed| {
            let is_one_way = scene.colliders[index].spec.one_way.is_some();
            found.extend((index != piece).then_some(Neighbour { placed, is_one_way }));
        });
    }
    found
}

/// Moves a body back if the centre of a collider has come too near to passing through a fixed or
/// kinematic body. It has just been advanced through this `span` of the substep.
pub fn contain(scene: &mut Scene, index: BodyIndex, span: Span) {
    let body = &scene.bodies[index];
    if body.has_run_away() {
        return;
    }
    let (start, end, nearby) =
        (body.checked, span.start + span.duration, moving_nearby(scene, index));
    for &moving in &nearby {
        let [before, after] = [span.start, end].map(|time| scene.bodies[moving].frame_at(time));
        move_back(scene, index, after * before.inverse() * start, Some((moving, end)));
    }
    let body = &scene.bodies[index];
    let shapes = body.colliders.iter().map(|&own| scene.colliders[own].spec.shape.geometry());
    let half_thickness = shapes.map(Geometry::half_thickness).fold(f32::MAX, f32::min);
    let [checked, now] = [body.checked, body.frame].map(|it| (it * body.offset).pose());
    // Near what moves, the next path must start where this one ends.
    if !nearby.is_empty() || needs_containing(&body.spec, half_thickness, &checked, &now) {
        move_back(scene, index, start, None);
        scene.bodies[index].checked = scene.bodies[index].frame;
    }
}

/// The moving kinematic bodies that a body has a contact with, if only a speculative one.
fn moving_nearby(scene: &Scene, index: BodyIndex) -> SmallVec<[BodyIndex; 4]> {
    let sides = colliders::contacts_of(scene, index).flat_map(|it| scene.contacts[it].bodies);
    let mut found = SmallVec::from_iter(sides.filter(|&side| is_moving_kinematic(scene, side)));
    found.sort_unstable();
    found.dedup();
    found
}

fn is_moving_kinematic(scene: &Scene, index: BodyIndex) -> bool {
    let body = &scene.bodies[index];
    !body.is_dynamic() && body.twist.velocity() != Velocity::ZERO
}

/// Checks the path from `start` against one `moving` body, as it is at a time of the substep, or else
/// against all that stands still.
fn move_back(scene: &mut Scene, index: BodyIndex, start: Frame, moving: Option<(BodyIndex, f64)>) {
    let (body, (moving, time)) = (&scene.bodies[index], moving.unzip());
    let origin = body.frame.position;
    let [start, now] = [start, body.frame].map(|it| (it * body.offset).pose().seen_from(origin));
    let mut setback = Vec3::ZERO;
    for own in body.colliders.iter().map(|&own| &scene.colliders[own]) {
        let end = Pose { position: now.position + setback, ..now };
        setback += ccd::contain((&body.spec, &own.spec), [start, end], |bounds, found| {
            visit(scene, own, (bounds, origin, time.unwrap_or(0.0)), |index, placed| {
                let other = &scene.colliders[index].spec;
                let is_solid = own.spec.one_way.or(other.one_way).is_none()
                    || own.contacts.get(&index).is_some_and(|&it| scene.contacts[it].blocked);
                let owner = is_moving_kinematic(scene, other.body).then_some(other.body);
                if is_solid && owner == moving {
                    found(Obstacle { placed, bounces: scene.rules.bounces(&own.spec, other) });
                }
            });
        });
    }
    if setback != Vec3::ZERO {
        let frame = moving.map_or(DVec3::ZERO, |it| scene.bodies[it].twist.linear);
        let body = &mut scene.bodies[index];
        let velocities = [body.twist.linear, frame].map(DVec3::as_vec3);
        let acceleration = body.acceleration(scene.clock.gravity).as_vec3();
        body.twist.linear = ccd::undo_fall(velocities, acceleration, -setback).as_dvec3();
        body.frame.position += setback.as_dvec3();
    }
}

/// Visits the fixed and kinematic colliders in `bounds` that `own` may collide with.
fn visit<'a>(
    scene: &'a Scene,
    own: &Collider,
    (bounds, origin, time): (&Aabb, DVec3, f64),
    mut found: impl FnMut(ColliderIndex, Placed<'a>),
) {
    scene.trees.fixed.overlapping(&bounds.at(origin), |index| {
        let other = &scene.colliders[index];
        if scene.joint_filter.may_collide(&scene.rules, &own.spec, &other.spec) {
            let body = &scene.bodies[other.spec.body];
            let pose = other.frame(body, body.frame_at(time)).pose();
            found(index, Placed::seen_from(&other.spec.shape, &pose, origin));
        }
    });
}
