//! Holds a point of each body together.
//!
//! ```text
//! C = x₂ + r₂ − x₁ − r₁        Ċ = v₂ + ω₂ × r₂ − v₁ − ω₁ × r₁
//! K = Σ 1/m + [r]ᵀ I⁻¹ [r]
//! ```
//!
//! `x` is a centre of mass, `r` its arm to the point, and `[r]` the matrix of `r ×`.

use super::Setting;
use crate::lanes::{
    Factors, MAX_LANES, Real, Rotation, Row, Simd, Symmetric, Vector, gather, gather_vector,
};
use crate::solver::sides::Sides;
use crate::solver::softness::Softness;
use crate::tuning::MAX_MEND_SPEED;

/// In m.
const SHORT_ARM: f32 = 0.02;

/// The two points.
pub struct Anchors<S: Simd> {
    /// To where the joint's force acts.
    pub arms: [Vector<S>; 2],
    /// `C`
    pub offset: Vector<S>,
    first_arms: [Vector<S>; 2],
    /// `x₂ − x₁` when the step began.
    first_span: Vector<S>,
    /// What is added to the response of a row of travel, and of turning.
    pub give: [Real<S>; 2],
}

impl<S: Simd> Anchors<S> {
    #[inline(always)]
    pub(super) fn new(simd: S, settings: &[Setting<'_>; MAX_LANES]) -> Self {
        let mut arms = [Vector::zero(simd); 2];
        for (side, arm) in arms.iter_mut().enumerate() {
            let rotation =
                Rotation::gather(simd, |lane| settings[lane].centers[side].rotation.into());
            *arm = rotation * Vector::gather(simd, |lane| settings[lane].local_arms[side].into());
        }
        let (span, give) = gather_vector(simd, |lane| {
            let Setting { centers: [first, second], give, .. } = settings[lane];
            Row::new(second.position - first.position, give[0])
        });
        let give = [give, gather(simd, |lane| Row([settings[lane].give[1]; 4]))[0]];
        Self { arms, offset: span + arms[1] - arms[0], first_arms: arms, first_span: span, give }
    }

    /// Since the step began, the bodies have made `turns` and moved apart by `shift`.
    #[inline(always)]
    pub fn follow(&mut self, turns: [Rotation<S>; 2], shift: Vector<S>) {
        self.arms = [turns[0] * self.first_arms[0], turns[1] * self.first_arms[1]];
        self.offset = self.first_span + self.arms[1] - self.arms[0] + shift;
    }

    /// Where the points may part, forces act on both bodies at the second.
    #[inline(always)]
    pub fn reach_across(&mut self) {
        self.arms[0] += self.offset;
    }

    /// The sine of the greatest angle by which an arm has swung in the step, or the line between
    /// the points unless they are `pivoted`. Those of a wheel are too short to count.
    #[inline(always)]
    pub fn swing(&self, pivoted: bool) -> Real<S> {
        let [first, second] = self.first_arms;
        let other = if pivoted {
            [first, self.arms[0]]
        } else {
            [self.first_span + second - first, self.offset]
        };
        let mut swing = first.x.constant(0.0);
        for [before, after] in [other, [second, self.arms[1]]] {
            let cross = before.cross(after);
            swing = swing.max(cross.dot(cross).sqrt() / (after.dot(after) + SHORT_ARM * SHORT_ARM));
        }
        swing
    }

    /// `K`
    #[inline(always)]
    pub fn response(&self, sides: &Sides<S>) -> Symmetric<S> {
        let mut response = lever_response(sides.0[0].inverse_inertia, self.arms[0])
            + lever_response(sides.0[1].inverse_inertia, self.arms[1]);
        response.diagonal += sides.inverse_mass();
        let give = self.give[0];
        response.diagonal += Vector::new(give, give, give);
        response
    }
}

pub struct Pivot<S: Simd> {
    /// `K⁻¹`
    pub mass: Factors<S>,
    /// In this substep, in world axes.
    pub impulse: Vector<S>,
}

impl<S: Simd> Pivot<S> {
    /// What it adds while the points part at `speed`, which mends nothing.
    #[inline(always)]
    pub fn hold(&self, speed: Vector<S>) -> Vector<S> {
        Vector::zero(speed.x.simd()) - self.mass.solve(speed)
    }

    /// What it adds to close the offset as well. It gives way under what it bears of its `own`,
    /// and not under what it holds for the joint's other rows.
    #[inline(always)]
    pub fn mend(
        &self,
        speed: Vector<S>,
        anchors: &Anchors<S>,
        own: Vector<S>,
        softness: Softness,
    ) -> Vector<S> {
        let mut bias = (anchors.offset * softness.rate).at_most(speed.x.constant(MAX_MEND_SPEED));
        if anchors.give[0].positive().any() {
            // What only the give could close is left open.
            bias -= self.mass.solve(bias) * anchors.give[0];
        }
        softness.soften(own, self.hold(speed + bias))
    }
}

/// `[r]ᵀ I⁻¹ [r]`, with the zeros of `[r]` left out.
#[inline(always)]
fn lever_response<S: Simd>(inverse_inertia: Symmetric<S>, arm: Vector<S>) -> Symmetric<S> {
    let Symmetric {
        diagonal: Vector { x: xx, y: yy, z: zz },
        across: Vector { x: yz, y: zx, z: xy },
    } = inverse_inertia;
    let Vector { x, y, z } = arm;
    // I⁻¹ (r × X), I⁻¹ (r × Y) and I⁻¹ (r × Z), as far as they are needed.
    let (from_x_y, from_x_z) = (yy * z - yz * y, yz * z - zz * y);
    let (from_y_x, from_y_y, from_y_z) = (zx * x - xx * z, yz * x - xy * z, zz * x - zx * z);
    let (from_z_x, from_z_y, from_z_z) = (xx * y - xy * x, xy * y - yy * x, zx * y - yz * x);
    Symmetric {
        diagonal: Vector::new(
            z * from_x_y - y * from_x_z,
            x * from_y_z - z * from_y_x,
            y * from_z_x - x * from_z_y,
        ),
        across: Vector::new(
            x * from_z_z - z * from_z_x,
            z * from_z_y - y * from_z_z,
            z * from_y_y - y * from_y_z,
        ),
    }
}
