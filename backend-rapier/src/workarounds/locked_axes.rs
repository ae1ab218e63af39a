//! Locked axes.
//!
//! - **Rapier** solves both directions of friction together, and gives none if a point cannot move
//!   in one of them, as in a 2D game. Its locks also leave a tilted body too easy to turn.
//! - **The contract** keeps friction and inertia along the free axes.
//! - **The adapter** gives a body that is locked to a plane *soft locks* against leaning: a great
//!   inertia in place of Rapier's lock. After the step it takes back what little the body has leant.

use physics_core::glam::{BVec3, Quat, Vec3};
use physics_core::{BodyKind, BodySpec, LockedAxes, Pose, math};
use rapier3d::prelude::{MassProperties, RigidBodyHandle, SolverContact};

use crate::contacts::Side;
use crate::convert::to_pose;
use crate::scene::Scene;
use crate::tuning::{
    SOFT_LOCK_INERTIA, SOFT_LOCK_TOLERANCE, TRAPPED_MASS_RATIO, TRAPPED_SEPARATION,
};

/// Takes back what a body has turned about its soft-locked axes.
pub fn enforce(scene: &mut Scene, handle: RigidBodyHandle) {
    let (record, body) = (&scene.bodies[handle], &scene.world.bodies[handle]);
    if !has_soft_locks(&record.spec) {
        return;
    }
    let free = free_axes(&record.spec);
    let turn = math::multiply(*body.rotation(), record.placed_rotation.conjugate());
    let allowed = math::normalize(Quat::from_vec4((turn.xyz() * free).extend(turn.w)));
    let spin = body.angvel();
    if spin * free != spin {
        scene.world.bodies[handle].set_angvel(spin * free, false);
    }
    if allowed.xyz().distance(turn.xyz()) > SOFT_LOCK_TOLERANCE {
        let rotation = math::multiply(allowed, record.placed_rotation);
        let (body, center) = (&mut scene.world.bodies[handle], record.spec.mass.center);
        // It turns about its centre of mass, which must stay in its plane.
        let offset = math::rotate(*body.rotation(), center) - math::rotate(rotation, center);
        body.set_position(to_pose(&Pose::new(body.translation() + offset, rotation)), false);
    }
}

/// An impulse beside the plane of a soft-locked body would make it lean, and friction would be spent
/// on holding it up. Applied within that plane, the impulse moves it just the same.
pub fn project_onto_plane(sides: &[Side<'_>; 2], contacts: &mut [SolverContact]) {
    let dynamic = sides.iter().filter(|side| side.record.dynamic);
    let normal = dynamic.clone().fold(BVec3::TRUE, |axes, side| axes & side.record.plane_normal);
    let centers = dynamic.map(|side| side.body.center_of_mass());
    let Some(center) = centers.reduce(Vec3::midpoint).filter(|_| normal.any()) else { return };
    for it in contacts {
        let offset = Vec3::select(normal, center - it.anchor1.midpoint(it.anchor2), Vec3::ZERO);
        (it.anchor1, it.anchor2) = (it.anchor1 + offset, it.anchor2 + offset);
    }
}

/// Where locked axes leave no way out of an overlap, Rapier pushes on whatever lever rounding gives
/// it, and spins the body away. Such a point gets a separation at which it never pushes.
pub fn disable_trapped_points(sides: &[Side<'_>; 2], normal: Vec3, contacts: &mut [SolverContact]) {
    let masses = sides.iter().filter(|it| it.record.dynamic).map(|it| it.body.mass_properties());
    let least = masses.clone().map(|it| it.local_mprops.inv_mass).sum::<f32>() / TRAPPED_MASS_RATIO;
    let linear: f32 = masses.clone().map(|it| it.effective_inv_mass.dot(normal * normal)).sum();
    for contact in contacts.iter_mut().filter(|_| linear < least) {
        let angular = masses.clone().map(|mass| {
            let lever = (contact.anchor1 - mass.world_com).cross(normal);
            lever.dot(mass.effective_world_inv_inertia * lever)
        });
        if linear + angular.sum::<f32>() < least {
            contact.dist = TRAPPED_SEPARATION;
        }
    }
}

/// The axes that Rapier locks.
pub fn hard_locks(spec: &BodySpec) -> LockedAxes {
    if !has_soft_locks(spec) {
        return spec.locked_axes;
    }
    // Turning about the plane's normal moves no point out of the plane.
    let about_normal = match spec.locked_axes & LockedAxes::TRANSLATION {
        LockedAxes::TRANSLATION_X => LockedAxes::ROTATION_X,
        LockedAxes::TRANSLATION_Y => LockedAxes::ROTATION_Y,
        _ => LockedAxes::ROTATION_Z,
    };
    spec.locked_axes & (LockedAxes::TRANSLATION | about_normal)
}

/// The world axis that a soft-locked body may neither move along nor lean towards, if it has one. It
/// makes no difference where along that axis the body is pushed.
pub fn plane_normal(spec: &BodySpec) -> BVec3 {
    let free = free_axes(spec);
    BVec3::splat(has_soft_locks(spec))
        & spec.locked_axes.translation()
        & free.cmpeq(Vec3::splat(free.element_sum()))
}

/// Whether a body's mass properties in Rapier depend on the rotation that it is put at.
pub fn has_world_inertia(spec: &BodySpec) -> bool {
    has_soft_locks(spec) || free_axes(spec).element_sum() == 1.0
}

/// Rapier locks an axis by clearing its part of the inverse inertia, which leaves a tilted body
/// too easy to turn. With one free axis only the moment about it matters, and that never changes.
pub fn mass_properties(spec: &BodySpec, rotation: Quat) -> MassProperties {
    let mass = &spec.mass;
    let (moments, axes) = if has_world_inertia(spec) {
        let axes = math::multiply(rotation, mass.principal_axes);
        let free = math::rotate(axes.conjugate(), free_axes(spec));
        let moments = Vec3::select(
            spec.locked_axes.rotation(),
            Vec3::splat(SOFT_LOCK_INERTIA * mass.principal_inertia.max_element()),
            Vec3::splat(mass.principal_inertia.dot(free * free)),
        );
        (moments, rotation.conjugate())
    } else {
        (mass.principal_inertia, mass.principal_axes)
    };
    MassProperties::with_principal_inertia_frame(mass.center, mass.mass, moments, axes)
}

/// Whether a body is locked to a plane, and may turn about one axis at most.
fn has_soft_locks(spec: &BodySpec) -> bool {
    spec.kind == BodyKind::Dynamic
        && spec.locked_axes.translation().bitmask().is_power_of_two()
        && free_axes(spec).element_sum() <= 1.0
}

/// One for each axis that a body may turn about, and zero for the others.
fn free_axes(spec: &BodySpec) -> Vec3 {
    Vec3::select(spec.locked_axes.rotation(), Vec3::ZERO, Vec3::ONE)
}
