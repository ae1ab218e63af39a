//! Locked axes of rotation.
//!
//! Rapier solves the two directions of friction together, and gives none at all if a point cannot
//! move in one of them, as in a 2D game. So a body that is confined to a plane is not locked against
//! leaning in Rapier, but made hard to lean, and what little it yields is taken back.

use physics_core::glam::{BVec3, Quat, Vec3};
use physics_core::{BodyKind, BodySpec, LockedAxes, math};
use rapier3d::prelude::{MassProperties, RigidBodyHandle};

use crate::RapierBackend;
use crate::tuning::{LOCK_TOLERANCE, LOCKED_WEIGHT};

impl RapierBackend {
    /// Takes back what a body has yielded about its locked axes.
    pub(crate) fn enforce_locks(&mut self, handle: RigidBodyHandle) {
        let (record, body) = (&self.bodies[handle], &self.world.bodies[handle]);
        if !yields(&record.spec) {
            return;
        }
        let free = free_axes(&record.spec);
        let turn = math::multiply(*body.rotation(), record.placed_rotation.conjugate());
        let allowed = math::normalize(Quat::from_vec4((turn.xyz() * free).extend(turn.w)));
        let spin = body.angvel();
        if spin * free != spin {
            self.world.bodies[handle].set_angvel(spin * free, false);
        }
        if allowed.xyz().distance(turn.xyz()) > LOCK_TOLERANCE {
            let rotation = math::multiply(allowed, record.placed_rotation);
            self.world.bodies[handle].set_rotation(rotation, false);
        }
    }
}

/// The axes that Rapier locks.
pub(crate) fn rigid_locks(spec: &BodySpec) -> LockedAxes {
    if !yields(spec) {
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

/// The world axes along which it makes no difference where a body is pushed: those that it may
/// neither move along nor lean towards.
pub(crate) fn idle_axes(spec: &BodySpec) -> BVec3 {
    let free = free_axes(spec);
    BVec3::splat(yields(spec))
        & spec.locked_axes.translation()
        & free.cmpeq(Vec3::splat(free.element_sum()))
}

/// Whether a body's mass properties in Rapier depend on the rotation that it is put at.
pub(crate) fn has_world_inertia(spec: &BodySpec) -> bool {
    yields(spec) || free_axes(spec).element_sum() == 1.0
}

/// Rapier locks an axis by clearing its part of the inverse inertia, which leaves a tilted body
/// too easy to turn. With one free axis only the moment about it matters, and that never changes.
pub(crate) fn mass_properties(spec: &BodySpec, rotation: Quat) -> MassProperties {
    let mass = &spec.mass;
    let (moments, axes) = if has_world_inertia(spec) {
        let axes = math::multiply(rotation, mass.principal_axes);
        let free = math::rotate(axes.conjugate(), free_axes(spec));
        let moments = Vec3::select(
            spec.locked_axes.rotation(),
            Vec3::splat(LOCKED_WEIGHT * mass.principal_inertia.max_element()),
            Vec3::splat(mass.principal_inertia.dot(free * free)),
        );
        (moments, rotation.conjugate())
    } else {
        (mass.principal_inertia, mass.principal_axes)
    };
    MassProperties::with_principal_inertia_frame(mass.center, mass.mass, moments, axes)
}

/// Whether it is confined to a plane, and may turn about one axis at most.
fn yields(spec: &BodySpec) -> bool {
    spec.kind == BodyKind::Dynamic
        && spec.locked_axes.translation().bitmask().is_power_of_two()
        && free_axes(spec).element_sum() <= 1.0
}

/// One for each axis that it may turn about, and zero for the others.
fn free_axes(spec: &BodySpec) -> Vec3 {
    Vec3::select(spec.locked_axes.rotation(), Vec3::ZERO, Vec3::ONE)
}
