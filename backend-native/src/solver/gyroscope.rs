//! The free rotation of bodies whose moments of inertia differ.
//!
//! With `m` the angular momentum in the principal axes, and moments `I` whose middle one is `I₂`,
//! the kinetic energy is the sum of three parts:
//!
//! ```text
//! |m|² / 2I₂        (1/I₁ − 1/I₂) m₁² / 2        (1/I₃ − 1/I₂) m₃² / 2
//! ```
//!
//! Each alone is a steady turn: about the angular momentum, the first axis and the third. Taking
//! them in turn keeps the angular momentum exactly, and is symplectic, so the energy does not drift
//! (McLachlan, "Explicit Lie-Poisson Integration and the Euler Equations", 1993). It is exact for
//! a body with an axis of symmetry.

use glam::{Quat, Vec3, Vec3Swizzles};
use physics_core::math;

use crate::bodies::Body;
use crate::lanes::{MAX_LANES, Mask, Real, Rotation, Row, Simd, Symmetric, Vector, gather_vector};

/// Past this turn in a substep, in radians, the error in the energy would show, and is scaled away.
const LARGE_TURN: f32 = 0.3;

pub struct Gyroscope<S: Simd> {
    pub tumbles: Mask<S>,
    /// The greatest moment over the least, less one.
    pub anisotropy: Real<S>,
    /// The principal axes when the step began, and now.
    first_axes: Rotation<S>,
    axes: [Vector<S>; 3],
    /// `I / I₂`, and its reciprocal.
    moments: Vector<S>,
    inverse_moments: Vector<S>,
    /// `1 / I₂`
    inverse_unit: Real<S>,
}

impl<S: Simd> Gyroscope<S> {
    /// `None` if none of the `bodies` can tumble.
    #[inline(always)]
    pub fn new(simd: S, bodies: &[Option<&Body>; MAX_LANES]) -> Option<Self> {
        let rows = rows(bodies)?;
        let (moments, inverse_unit) = gather_vector(simd, |lane| rows[lane][0]);
        let (first_axes, one) = (Rotation::gather(simd, |lane| rows[lane][1]), moments.y);
        let inverse_moments = Vector::new(one / moments.x, one, one / moments.z);
        Some(Self {
            tumbles: inverse_unit.positive(),
            anisotropy: (moments.x * inverse_moments.z).max(moments.z * inverse_moments.x) - one,
            first_axes,
            axes: first_axes.axes(),
            moments,
            inverse_moments,
            inverse_unit,
        })
    }

    /// The angular momentum of a `spin`, over `I₂`.
    #[inline(always)]
    pub fn momentum(&self, spin: Vector<S>) -> Vector<S> {
        (spin.along(&self.axes) * self.moments).of(&self.axes)
    }

    /// The reverse of [`momentum`](Self::momentum).
    #[inline(always)]
    pub fn spin(&self, momentum: Vector<S>) -> Vector<S> {
        (momentum.along(&self.axes) * self.inverse_moments).of(&self.axes)
    }

    /// The angular acceleration of a free body: `I⁻¹ (I ω × ω)`.
    #[inline(always)]
    pub fn precession(&self, spin: Vector<S>) -> Vector<S> {
        let spin = spin.along(&self.axes);
        let rate = ((spin * self.moments).cross(spin) * self.inverse_moments).of(&self.axes);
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

    /// Lets bodies that have made `turn` in this step rotate freely for `h`, from `spin`. Returns
    /// their new turn and spin.
    #[inline(always)]
    pub fn rotate(
        &mut self,
        turn: Rotation<S>,
        spin: Vector<S>,
        h: f32,
    ) -> (Rotation<S>, Vector<S>) {
        let own_spin = spin.along(&self.axes);
        let start = own_spin * self.moments;
        let (about_x, about_z) = (self.inverse_moments.x + -1.0, self.inverse_moments.z + -1.0);
        let zero = about_x.constant(0.0);

        let (first, [x, y]) = plane_turn(about_z * start.z * (0.5 * h), [start.x, start.y]);
        let (second, [y, z]) = plane_turn(about_x * x * h, [y, start.z]);
        let (third, [x, y]) = plane_turn(about_z * z * (0.5 * h), [x, y]);
        let own_turn = Rotation { vector: Vector::new(zero, zero, first[0]), scalar: first[1] }
            * Rotation { vector: Vector::new(second[0], zero, zero), scalar: second[1] }
            * Rotation { vector: Vector::new(zero, zero, third[0]), scalar: third[1] };
        let own_turn = Rotation { vector: own_turn.vector.of(&self.axes), ..own_turn };
        let turn = Rotation::by(start.of(&self.axes) * h) * own_turn * turn;
        self.axes = (turn * self.first_axes).normalized().axes();

        let end = Vector::new(x, y, z);
        let mut spin = end * self.inverse_moments;
        let is_fast = (own_spin.dot(own_spin) * (h * h)).above(zero + LARGE_TURN * LARGE_TURN);
        if is_fast.any() {
            let scale = (own_spin.dot(start) / spin.dot(end)).sqrt();
            spin = Vector::select(is_fast, spin * scale, spin);
        }
        (turn, spin.of(&self.axes))
    }
}

/// The sine and cosine of half of `angle`, and the coordinates of a fixed `vector` in axes that
/// have turned by it.
#[inline(always)]
fn plane_turn<S: Simd>(angle: Real<S>, [x, y]: [Real<S>; 2]) -> ([Real<S>; 2], [Real<S>; 2]) {
    let half = angle * 0.5;
    let tangent = half * (half * half).tangent_ratio();
    let cosine = half.constant(1.0) / (tangent * tangent + 1.0).sqrt();
    let sine = tangent * cosine;
    let (versine, full_sine) = (sine * sine * 2.0, sine * cosine * 2.0);
    ([sine, cosine], [x + (y * full_sine - x * versine), y - (x * full_sine + y * versine)])
}

/// For each lane, `I / I₂` with `1 / I₂`, which is zero unless it tumbles, and the principal axes.
fn rows(bodies: &[Option<&Body>; MAX_LANES]) -> Option<[[Row; 2]; MAX_LANES]> {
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
            let steady = [Row::new(Vec3::ONE, 0.0), Quat::IDENTITY.into()];
            rows.get_or_insert([steady; MAX_LANES])[lane] =
                [Row::new(moments / middle, 1.0 / middle), math::normalize(axes).into()];
        }
    }
    rows
}
