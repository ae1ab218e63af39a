//! What needs more of the level than one collider: seams, and bodies that are pressed through it.
//!
//! ODE collides one pair at a time, and pushes a body out on whichever side its centre is.

use physics_core::collide::{Neighbour, Placed};
use physics_core::fallback::ccd::{self, Obstacle, inner_sphere, needs_containing};
use physics_core::glam::{DVec3, Vec3};
use physics_core::{Aabb, BodyIndex, BodyKind, ColliderIndex};
use smallvec::SmallVec;

use crate::colliders::Collider;
use crate::scene::Scene;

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

/// Moves a body back if the centre of a collider has come too near to passing through fixed geometry.
pub fn contain(scene: &mut Scene, index: BodyIndex) {
    let body = &scene.bodies[index];
    let colliders = || body.colliders.iter().map(|&own| &scene.colliders[own]);
    let thicknesses = colliders().map(|own| own.spec.shape.geometry().half_thickness());
    let origin = body.frame.position;
    let [start, now] = [body.checked, body.frame].map(|it| (it * body.offset).pose());
    if body.has_run_away()
        || !needs_containing(&body.spec, thicknesses.fold(f32::MAX, f32::min), &start, &now)
    {
        return;
    }
    let [start, now] = [start, now].map(|pose| pose.seen_from(origin));
    let setback = colliders().fold(Vec3::ZERO, |setback, own| {
        let (sphere, center) = inner_sphere(own.spec.shape.geometry());
        let center = own.spec.pose.transform_point(center);
        let path = [start.transform_point(center), now.transform_point(center) + setback];
        setback
            + ccd::contain(&sphere, path, |bounds, found| {
                visit(scene, own, (bounds, origin, 0.0), |index, placed| {
                    let other = &scene.colliders[index].spec;
                    let is_solid = own.spec.one_way.or(other.one_way).is_none()
                        || own.contacts.get(&index).is_some_and(|&it| scene.contacts[it].blocked);
                    if is_solid && scene.bodies[other.body].spec.kind == BodyKind::Fixed {
                        found(Obstacle { placed, bounces: scene.rules.bounces(&own.spec, other) });
                    }
                });
            })
    });
    let body = &mut scene.bodies[index];
    if setback != Vec3::ZERO {
        let acceleration = body.acceleration(scene.clock.gravity).as_vec3();
        body.twist.linear =
            ccd::undo_fall(body.twist.linear.as_vec3(), acceleration, -setback).as_dvec3();
        body.frame.position += setback.as_dvec3();
    }
    body.checked = body.frame;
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
