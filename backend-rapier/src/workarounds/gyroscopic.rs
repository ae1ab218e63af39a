//! Gyroscopic motion.
//!
//! - **Rapier** keeps a body's inertia `I₀` fixed in the world through a step, while its gyroscopic
//!   term turns it. So an impulse meant for a slender body's light axis spins it about a heavy one.
//!   The term is also explicit, which adds energy to a tumbling plate.
//! - **The contract** has a free body tumble without gaining energy.
//! - **The adapter** turns the term off, so that no constraint adds to `ω · I₀ ω / 2`. It takes half
//!   a step of Euler's equations on either side of Rapier's, and keeps that energy as the inertia turns.

use physics_core::fallback::gyroscopic::midpoint_spin;
use physics_core::glam::{Quat, Vec3, Vec3Swizzles};
use physics_core::{BodyKind, BodySpec, LockedAxes, math};
use rapier3d::prelude::RigidBodyHandle;

use crate::scene::Scene;
use crate::tuning::*;

/// The principal moments of a body's inertia, and their axes in the world.
#[derive(Clone, Copy)]
struct Inertia {
    moments: Vec3,
    axes: Quat,
}

/// The half step before Rapier's.
pub fn before_step(scene: &mut Scene, handle: RigidBodyHandle, dt: f32) {
    let record = &scene.bodies[handle];
    if !precesses(&record.spec) {
        return;
    }
    let body = &scene.world.bodies[handle];
    let (inertia, spin) = (Inertia::of(&record.spec, record.rotation), body.angvel());
    let is_flywheel = spin.length() * dt < MAX_FLYWHEEL_TURN && inertia.is_flywheel(spin);
    if body.gyroscopic_forces_enabled() != is_flywheel {
        scene.world.bodies[handle].enable_gyroscopic_forces(is_flywheel);
    }
    if !is_flywheel && spin.length() * dt > NEGLIGIBLE_TURN {
        scene.world.bodies[handle].set_angvel(inertia.precess(spin, 0.5 * dt), false);
    }
}

/// The half step after Rapier's.
pub fn after_step(scene: &mut Scene, handle: RigidBodyHandle, dt: f32) {
    let record = &scene.bodies[handle];
    if !precesses(&record.spec) {
        return;
    }
    let body = &scene.world.bodies[handle];
    let spin = body.angvel();
    if !body.gyroscopic_forces_enabled() && spin.length() * dt > NEGLIGIBLE_TURN {
        let [before, after] =
            [record.rotation, *body.rotation()].map(|it| Inertia::of(&record.spec, it));
        let spin = spin * (before.energy(spin) / after.energy(spin)).sqrt() as f32;
        scene.world.bodies[handle].set_angvel(after.precess(spin, 0.5 * dt), false);
    }
}

/// Euler's equations know no locks, and would turn a body about a locked axis.
fn precesses(spec: &BodySpec) -> bool {
    let moments = spec.mass.principal_inertia;
    spec.kind == BodyKind::Dynamic
        && moments.min_element() < moments.max_element()
        && !spec.locked_axes.intersects(LockedAxes::ROTATION)
}

impl Inertia {
    fn of(spec: &BodySpec, rotation: Quat) -> Self {
        let axes = math::multiply(rotation, spec.mass.principal_axes);
        Self { moments: spec.mass.principal_inertia, axes }
    }

    fn local(self, spin: Vec3) -> Vec3 {
        math::rotate(self.axes.conjugate(), spin)
    }

    fn energy(self, spin: Vec3) -> f64 {
        let spin = self.local(spin).as_dvec3();
        0.5 * spin.dot(self.moments.as_dvec3() * spin)
    }

    /// Whether the body is compact, and spins about an axis of symmetry. Then its inertia hardly
    /// turns, and Rapier's own term is better: it acts in each substep, as a gyroscope's support
    /// does.
    fn is_flywheel(self, spin: Vec3) -> bool {
        let (one, other) = (self.moments.yzx(), self.moments.zxy());
        let wobble = self.local(spin) * (one - other) / one.max(other);
        self.moments.max_element() < FLYWHEEL_SLENDERNESS * self.moments.min_element()
            && wobble.length() < FLYWHEEL_WOBBLE * spin.length()
    }

    /// The `spin` after this much `time` without torque.
    fn precess(self, spin: Vec3, time: f32) -> Vec3 {
        let count =
            (spin.length() * time / MAX_GYROSCOPIC_TURN).ceil().min(MAX_GYROSCOPIC_SUBSTEPS);
        let (moments, half) = (self.moments.as_dvec3(), f64::from(0.5 * time / count));
        let start = self.local(spin).as_dvec3();
        let end =
            (0..count as u32).fold(start, |it, _| 2.0 * midpoint_spin(moments, it, half) - it);
        spin + math::rotate(self.axes, (end - start).as_vec3())
    }
}
