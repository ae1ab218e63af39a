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
    Factors, MAX_LANES, Mask, Real, Rotation, Row, Simd, Symmetric, Vector, gather, gather_vector,
};
use crate::solver::deflection::Deflection;
use crate::solver::sides::Sides;
use crate::solver::softness::Softness;

/// The two points.
pub struct Anchors<S: Simd> {
    /// To where the joint's force acts.
    pub arms: [Vector<S>; 2],
    /// `C`, leaving out a pivot's drift.
    pub offset: Vector<S>,
    /// Whether it is the first body whose arm reaches across to the other's point.
    first_reaches: Mask<S>,
    /// When the step began.
    first_drift: Vector<S>,
    first_arms: [Vector<S>; 2],
    /// `x₂ − x₁` when the step began.
    first_span: Vector<S>,
    /// What is added to the response of a row of travel, and of turning.
    pub give: [Real<S>; 2],
}

impl<S: Simd> Anchors<S> {
    #[inline(always)]
    pub(super) fn new(
        simd: S,
        settings: &[Setting<'_>; MAX_LANES],
        sides: &Sides<S>,
        pivoted: bool,
    ) -> Self {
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
        // The axes along which points may part are the first body's. At a pivot, a longer arm
        // matters least to the body that is harder to turn.
        let first_reaches =
            if pivoted { sides.is_first_harder_to_turn() } else { !Mask::none(simd) };
        let (offset, first_drift) = (span + arms[1] - arms[0], Vector::zero(simd));
        Self { arms, offset, first_reaches, first_drift, first_arms: arms, first_span: span, give }
    }

    /// Lengthens an arm by all of the offset beyond `deflection`, so that the pivot holds the
    /// bodies as they are. Returns the length of that drift.
    #[inline(always)]
    pub fn set_drift_aside(&mut self, deflection: Real<S>) -> Real<S> {
        let offset = self.offset.at_most(deflection);
        (self.first_drift, self.offset) = (self.offset - offset, offset);
        self.lengthen(self.first_drift);
        self.first_arms = self.arms;
        self.first_drift.length()
    }

    /// The speed at which a pivot's spring closes its deflection.
    #[inline(always)]
    pub fn bias(&self, softness: Softness) -> Vector<S> {
        self.offset * softness.rate
    }

    /// The drift, after the bodies have made `turns`.
    #[inline(always)]
    pub fn drift(&self, turns: [Rotation<S>; 2]) -> Vector<S> {
        Rotation::select(self.first_reaches, turns[0], turns[1]) * self.first_drift
    }

    /// Since the step began, the bodies have made `turns` and moved apart by `shift`.
    #[inline(always)]
    pub fn follow(&mut self, turns: [Rotation<S>; 2], shift: Vector<S>) {
        self.arms = [turns[0] * self.first_arms[0], turns[1] * self.first_arms[1]];
        self.offset = self.first_span + self.arms[1] - self.arms[0] + shift;
    }

    /// Makes both arms end at one point, so that the joint keeps the angular momentum.
    #[inline(always)]
    pub fn join_arms(&mut self) {
        self.lengthen(self.offset);
    }

    /// The joined arms, with a long reach across taken back.
    #[inline(always)]
    pub fn own_arms(&self, pivoted: bool) -> [Vector<S>; 2] {
        if pivoted { self.arms } else { [self.arms[0] - self.offset, self.arms[1]] }
    }

    #[inline(always)]
    fn lengthen(&mut self, by: Vector<S>) {
        let [first, second] = self.arms;
        self.arms = [
            Vector::select(self.first_reaches, first + by, first),
            Vector::select(self.first_reaches, second, second - by),
        ];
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
    /// `h C̈ / 2`: see [`curvature`](super::curvature).
    pub curvature: Vector<S>,
    /// What a direct solve adds to its speed.
    pub bias: Vector<S>,
    pub deflection: Deflection<S>,
}

impl<S: Simd> Pivot<S> {
    /// It is yet to be measured.
    #[inline(always)]
    pub fn new(impulse: Vector<S>, deflection: Deflection<S>) -> Self {
        let zero = Vector::zero(impulse.x.simd());
        Self {
            mass: Factors::zero(zero.x.simd()),
            impulse,
            curvature: zero,
            bias: zero,
            deflection,
        }
    }

    /// What it adds to stop the points parting at `speed`.
    #[inline(always)]
    pub fn hold(&self, speed: Vector<S>) -> Vector<S> {
        Vector::zero(speed.x.simd()) - self.mass.solve(speed)
    }

    /// A `bias` without the part that locked axes keep the bodies from following.
    #[inline(always)]
    pub fn reachable(&self, bias: Vector<S>, anchors: &Anchors<S>) -> Vector<S> {
        if anchors.give[0].positive().any() {
            bias - self.mass.solve(bias) * anchors.give[0]
        } else {
            bias
        }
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
