//! Gyroscopic motion: the free rotation of bodies whose moments of inertia differ.
//!
//! With `m` the angular momentum in the principal axes, and moments `I` whose middle one is `I₂`,
//! the kinetic energy is the sum of three parts:
//!
//! ```text
//! |m|² / 2I₂        (1/I₁ − 1/I₂) m₁² / 2        (1/I₃ − 1/I₂) m₃² / 2
//! ```
//!
//! Each alone is a steady rotation: about the angular momentum, the first axis and the third.
//! Composing them (a splitting method) keeps the angular momentum exactly, and is symplectic, so
//! the energy does not drift (McLachlan, "Explicit Lie-Poisson Integration and the Euler
//! Equations", 1993). It is exact for a body with an axis of symmetry.

use glam::{Quat, Vec3, Vec3Swizzles};
use physics_core::math;

use crate::simd::{
    Float4, MAX_LANES, Mask, Real, Rotation, Simd, Symmetric, Vector, gather_vector,
};
use crate::world::bodies::Body;

/// The most that a body with no axis of symmetry rotates in one round of the three, in radians. The
/// energy then oscillates by under 0.5%.
const MAX_ROTATION: f32 = 0.2;
/// A spin beyond this gets no more rounds, in rad/s. It is over the greatest that a body may have, so
/// only an attempt that diverges has it, and that will be rejected.
const MAX_RESOLVED_SPIN: f32 = 2e5;
/// The most rounds in a substep, however long that is.
const MAX_ROUNDS: f32 = 4096.0;

pub struct Gyroscopic<S: Simd> {
    pub tumbles: Mask<S>,
    /// The greatest moment over the least, less one.
    pub anisotropy: Real<S>,
    /// The principal axes when the step began, and now.
    initial_axes: Rotation<S>,
    axes: [Vector<S>; 3],
    /// `I / I₂`, and its reciprocal.
    moments: Vector<S>,
    inverse_moments: Vector<S>,
    /// `1 / I₂`
    inverse_unit: Real<S>,
}

impl<S: Simd> Gyroscopic<S> {
    /// `None` if none of the `bodies` can tumble.
    #[inline(always)]
    pub fn new(simd: S, bodies: &[Option<&Body>; MAX_LANES]) -> Option<Self> {
        let rows = rows(bodies)?;
        let (moments, inverse_unit) = gather_vector(simd, |lane| rows[lane][0]);
        let (initial_axes, one) = (Rotation::gather(simd, |lane| rows[lane][1]), moments.y);
        let inverse_moments = Vector::new(one / moments.x, one, one / moments.z);
        Some(Self {
            tumbles: inverse_unit.positive(),
            anisotropy: (moments.x * inverse_moments.z).max(moments.z * inverse_moments.x) - one,
            initial_axes,
            axes: initial_axes.axes(),
            moments,
            inverse_moments,
            inverse_unit,
        })
    }

    /// The angular momentum at the angular velocity `spin`, over `I₂`.
    #[inline(always)]
    pub fn momentum(&self, spin: Vector<S>) -> Vector<S> {
        (spin.to_local(&self.axes) * self.moments).to_world(&self.axes)
    }

    /// The reverse of [`momentum`](Self::momentum).
    #[inline(always)]
    pub fn spin(&self, momentum: Vector<S>) -> Vector<S> {
        (momentum.to_local(&self.axes) * self.inverse_moments).to_world(&self.axes)
    }

    /// The angular acceleration of a free body: `I⁻¹ (I ω × ω)`.
    #[inline(always)]
    pub fn precession(&self, spin: Vector<S>) -> Vector<S> {
        let spin = spin.to_local(&self.axes);
        let rate = ((spin * self.moments).cross(spin) * self.inverse_moments).to_world(&self.axes);
        Vector::select(self.tumbles, rate, Vector::zero(rate.x.simd()))
    }

    /// In world axes.
    #[inline(always)]
    pub fn inverse_inertia(&self) -> Symmetric<S> {
        let (weights, [x, y, z]) = (self.inverse_moments * self.inverse_unit, self.axes);
        Symmetric::outer(x, weights.x)
            + Symmetric::outer(y, weights.y)
            + Symmetric::outer(z, weights.z)
    }

    /// Rotates freely for `h` at the angular velocity `spin`, after the `rotation` made so far in
    /// this step. Returns the new rotation and angular velocity.
    #[inline(always)]
    pub fn rotate(
        &mut self,
        rotation: Rotation<S>,
        spin: Vector<S>,
        h: f32,
    ) -> (Rotation<S>, Vector<S>) {
        let local_spin = spin.to_local(&self.axes);
        let start = local_spin * self.moments;
        let (about_x, about_z) = (self.inverse_moments.x + -1.0, self.inverse_moments.z + -1.0);
        let (zero, one) = (about_x.constant(0.0), about_x.constant(1.0));
        let is_asymmetric = about_x.abs().min(about_z.abs()).above(zero + 1e-5);
        let most = MAX_ROUNDS.min(MAX_RESOLVED_SPIN * h / MAX_ROTATION);
        let wanted = (local_spin.length() * (h / MAX_ROTATION)).min(zero + most);
        let mut rounds = is_asymmetric.select((wanted + 0.5).round().at_least(1.0), one);
        let mut time = (zero + h) / rounds;

        let (mut momentum, mut local_rotation) =
            (start, Rotation { vector: Vector::zero(zero.simd()), scalar: one });
        while rounds.positive().any() {
            let Vector { x, y, z } = momentum;
            let (first, [x, y]) = plane_rotation(about_z * z * time * 0.5, [x, y]);
            let (second, [y, z]) = plane_rotation(about_x * x * time, [y, z]);
            let (third, [x, y]) = plane_rotation(about_z * z * time * 0.5, [x, y]);
            momentum = Vector::new(x, y, z);
            local_rotation = local_rotation * about_z_x_z([first, second, third]);
            rounds = rounds + -1.0;
            time = rounds.positive().keep(time);
        }
        let local_rotation =
            Rotation { vector: local_rotation.vector.to_world(&self.axes), ..local_rotation };
        let rotation =
            (Rotation::by(start.to_world(&self.axes) * h) * local_rotation * rotation).normalized();
        self.axes = (rotation * self.initial_axes).normalized().axes();
        (rotation, (momentum * self.inverse_moments).to_world(&self.axes))
    }
}

/// Composes rotations about the body's Z, X and Z, from the sines and cosines of their half angles.
#[inline(always)]
fn about_z_x_z<S: Simd>([[s1, c1], [s2, c2], [s3, c3]]: [[Real<S>; 2]; 3]) -> Rotation<S> {
    let (sines, cosines, mixed) = (s1 * s3, c1 * c3, [s1 * c3, c1 * s3]);
    Rotation {
        vector: Vector::new(
            s2 * (cosines + sines),
            s2 * (mixed[0] - mixed[1]),
            c2 * (mixed[0] + mixed[1]),
        ),
        scalar: c2 * (cosines - sines),
    }
}

/// The sine and cosine of half of `angle`, and the coordinates of a fixed `vector` in axes that
/// have turned by it.
#[inline(always)]
fn plane_rotation<S: Simd>(angle: Real<S>, [x, y]: [Real<S>; 2]) -> ([Real<S>; 2], [Real<S>; 2]) {
    let half = angle * 0.5;
    let tangent = half * (half * half).tangent_ratio();
    let cosine = half.constant(1.0) / (tangent * tangent + 1.0).sqrt();
    let sine = tangent * cosine;
    let (versine, full_sine) = (sine * sine * 2.0, sine * cosine * 2.0);
    ([sine, cosine], [x + (y * full_sine - x * versine), y - (x * full_sine + y * versine)])
}

/// For each lane, `I / I₂` with `1 / I₂`, which is zero unless the body tumbles, and the principal
/// axes.
fn rows(bodies: &[Option<&Body>; MAX_LANES]) -> Option<[[Float4; 2]; MAX_LANES]> {
    /// Takes X to Y, Y to Z and Z to X.
    const CYCLE: Quat = Quat::from_xyzw(0.5, 0.5, 0.5, 0.5);
    let mut rows = None;
    for (lane, body) in bodies.iter().enumerate() {
        if let Some(body) = body.filter(|body| body.tumbles()) {
            let moments = body.moments();
            let middle = moments.x.clamp(moments.y.min(moments.z), moments.y.max(moments.z));
            let axes = math::multiply(body.state.pose.rotation, body.spec.mass.principal_axes);
            let (moments, axes) = if middle == moments.y {
                (moments, axes)
            } else if middle == moments.z {
                (moments.yzx(), math::multiply(axes, CYCLE))
            } else {
                (moments.zxy(), math::multiply(axes, CYCLE.conjugate()))
            };
            let steady = [Float4::new(Vec3::ONE, 0.0), Quat::IDENTITY.into()];
            rows.get_or_insert([steady; MAX_LANES])[lane] =
                [Float4::new(moments / middle, 1.0 / middle), math::normalize(axes).into()];
        }
    }
    rows
}
