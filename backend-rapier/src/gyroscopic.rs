//! Gyroscopic motion that adds no energy.
//!
//! Rapier keeps a body's inertia fixed in the world through a step, while its gyroscopic term turns
//! that inertia with the body. The two disagree, so an impulse meant for the light axis of a slender
//! body spins it about a heavy one. And the term is explicit, which feeds a tumbling plate.
//!
//! Without the term, Rapier's step is that of a body whose inertia `I₀` is truly fixed, and no
//! constraint adds to `ω · I₀ ω / 2`. So the adapter takes half a step of Euler's equations on
//! either side of Rapier's, and carries that energy over to the inertia as it has turned.

use physics_core::glam::{DMat3, DVec3, Quat, Vec3, Vec3Swizzles};
use physics_core::{BodyKind, BodySpec, LockedAxes, math};
use rapier3d::prelude::RigidBodyHandle;

use crate::RapierBackend;
use crate::tuning::{
    FLYWHEEL_SLENDERNESS, FLYWHEEL_WOBBLE, GYROSCOPIC_ROUNDS, MAX_FLYWHEEL_TURN,
    MAX_GYROSCOPIC_PIECES, MAX_GYROSCOPIC_TURN, NEGLIGIBLE_TURN,
};

/// The principal moments of a body's inertia, and their axes in the world.
#[derive(Clone, Copy)]
struct Inertia {
    moments: Vec3,
    axes: Quat,
}

impl RapierBackend {
    /// The half step before Rapier's.
    pub(crate) fn begin_precession(&mut self, handle: RigidBodyHandle, dt: f32) {
        let record = &self.bodies[handle];
        if !precesses(&record.spec) {
            return;
        }
        let body = &self.world.bodies[handle];
        let (inertia, spin) = (Inertia::of(&record.spec, record.rotation), body.angvel());
        let is_flywheel = spin.length() * dt < MAX_FLYWHEEL_TURN && inertia.is_flywheel(spin);
        if body.gyroscopic_forces_enabled() != is_flywheel {
            self.world.bodies[handle].enable_gyroscopic_forces(is_flywheel);
        }
        if !is_flywheel && spin.length() * dt > NEGLIGIBLE_TURN {
            self.world.bodies[handle].set_angvel(inertia.precess(spin, 0.5 * dt), false);
        }
    }

    /// The half step after Rapier's.
    pub(crate) fn end_precession(&mut self, handle: RigidBodyHandle, dt: f32) {
        let record = &self.bodies[handle];
        if !precesses(&record.spec) {
            return;
        }
        let body = &self.world.bodies[handle];
        let spin = body.angvel();
        if !body.gyroscopic_forces_enabled() && spin.length() * dt > NEGLIGIBLE_TURN {
            let [before, after] =
                [record.rotation, *body.rotation()].map(|it| Inertia::of(&record.spec, it));
            let spin = spin * (before.energy(spin) / after.energy(spin)).sqrt() as f32;
            self.world.bodies[handle].set_angvel(after.precess(spin, 0.5 * dt), false);
        }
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

    /// Whether it is stout, and spins about an axis of symmetry. Then its inertia hardly turns, and
    /// Rapier's own term is the better one: it acts in each substep, as what holds a gyroscope does.
    fn is_flywheel(self, spin: Vec3) -> bool {
        let (one, other) = (self.moments.yzx(), self.moments.zxy());
        let wobble = self.local(spin) * (one - other) / one.max(other);
        self.moments.max_element() < FLYWHEEL_SLENDERNESS * self.moments.min_element()
            && wobble.length() < FLYWHEEL_WOBBLE * spin.length()
    }

    /// The `spin` after this much `time` without torque, by the midpoint rule
    /// `I (ω′ − ω) = h L × (ω + ω′) / 2`. That keeps the energy whatever `L` is taken to be.
    fn precess(self, spin: Vec3, time: f32) -> Vec3 {
        let pieces = (spin.length() * time / MAX_GYROSCOPIC_TURN).ceil().min(MAX_GYROSCOPIC_PIECES);
        let (moments, half) = (self.moments.as_dvec3(), f64::from(0.5 * time / pieces));
        let start = self.local(spin).as_dvec3();
        let end = (0..pieces as u32).fold(start, |spin, _| {
            let midway = (0..GYROSCOPIC_ROUNDS).fold(spin, |midway, _| {
                let [x, y, z] = DVec3::AXES.map(|axis| (moments * midway * half).cross(axis));
                (DMat3::from_diagonal(moments) - DMat3::from_cols(x, y, z)).inverse()
                    * (moments * spin)
            });
            2.0 * midway - spin
        });
        spin + math::rotate(self.axes, (end - start).as_vec3())
    }
}
