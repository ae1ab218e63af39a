//! The point constraint, which holds an anchor on each body together.
//!
//! ```text
//! C = x₂ + r₂ − x₁ − r₁        Ċ = v₂ + ω₂ × r₂ − v₁ − ω₁ × r₁
//! K = Σ 1/m + [r]ᵀ I⁻¹ [r]
//! ```
//!
//! `x` is a centre of mass, `r` its arm to the point, and `[r]` the matrix of `r ×`.

use super::input::JointInput;
use crate::simd::{
    Float4, Ldlt, MAX_LANES, Mask, Real, Rotation, Simd, Symmetric, Vector, gather, gather_vector,
};
use crate::solver::body_pair::BodyPair;
use crate::solver::deflection::Deflection;
use crate::solver::softness::Softness;

/// The joint's anchor on each body.
pub struct Anchors<S: Simd> {
    /// From each centre of mass to where the joint's force acts.
    pub arms: [Vector<S>; 2],
    /// `C`, leaving out a point constraint's drift.
    pub offset: Vector<S>,
    /// Whether it is the first body whose arm is extended to the other's anchor.
    extends_first: Mask<S>,
    /// The drift and the arms when the step began.
    initial_drift: Vector<S>,
    initial_arms: [Vector<S>; 2],
    /// `x₂ − x₁` when the step began.
    initial_span: Vector<S>,
    /// What is added to the inverse effective mass of a linear and of an angular row.
    pub compliance: [Real<S>; 2],
}

impl<S: Simd> Anchors<S> {
    #[inline(always)]
    pub fn new(
        simd: S,
        inputs: &[JointInput<'_>; MAX_LANES],
        bodies: &BodyPair<S>,
        has_point: bool,
    ) -> Self {
        let mut arms = [Vector::zero(simd); 2];
        for (side, arm) in arms.iter_mut().enumerate() {
            let rotation =
                Rotation::gather(simd, |lane| inputs[lane].centers[side].rotation.into());
            *arm = rotation * Vector::gather(simd, |lane| inputs[lane].local_arms[side].into());
        }
        let (span, compliance) = gather_vector(simd, |lane| {
            let JointInput { centers: [first, second], compliance, .. } = inputs[lane];
            Float4::new((second.position - first.position).as_vec3(), compliance[0])
        });
        let compliance =
            [compliance, gather(simd, |lane| Float4([inputs[lane].compliance[1]; 4]))[0]];
        // The axes along which anchors may part are the first body's. With a point constraint, a
        // longer arm matters least to the body that is harder to turn.
        let extends_first =
            if has_point { bodies.is_first_harder_to_turn() } else { Mask::all(simd) };
        let (offset, initial_drift) = (span + arms[1] - arms[0], Vector::zero(simd));
        Self {
            arms,
            offset,
            extends_first,
            initial_drift,
            initial_arms: arms,
            initial_span: span,
            compliance,
        }
    }

    /// Lengthens an arm by all of the offset beyond `deflection`, so that the point constraint
    /// holds the bodies as they are. Returns the length of that drift.
    #[inline(always)]
    pub fn split_off_drift(&mut self, deflection: Real<S>) -> Real<S> {
        let offset = self.offset.clamp_length(deflection);
        (self.initial_drift, self.offset) = (self.offset - offset, offset);
        self.lengthen(self.initial_drift);
        self.initial_arms = self.arms;
        self.initial_drift.length()
    }

    /// The speed at which the point constraint's spring closes its deflection.
    #[inline(always)]
    pub fn bias(&self, softness: Softness) -> Vector<S> {
        self.offset * softness.bias_rate
    }

    /// The drift, after the bodies' `rotations` in this step.
    #[inline(always)]
    pub fn drift(&self, rotations: [Rotation<S>; 2]) -> Vector<S> {
        Rotation::select(self.extends_first, rotations[0], rotations[1]) * self.initial_drift
    }

    /// Updates the anchors, from the bodies' `rotations` and relative `translation` in this step.
    #[inline(always)]
    pub fn update(&mut self, rotations: [Rotation<S>; 2], translation: Vector<S>) {
        self.arms = [rotations[0] * self.initial_arms[0], rotations[1] * self.initial_arms[1]];
        self.offset = self.initial_span + self.arms[1] - self.arms[0] + translation;
    }

    /// Makes both arms end at one point, so that the joint keeps the angular momentum.
    #[inline(always)]
    pub fn join_arms(&mut self) {
        self.lengthen(self.offset);
    }

    /// The joined arms, without the extension that spans a joint with no point constraint.
    #[inline(always)]
    pub fn own_arms(&self, has_point: bool) -> [Vector<S>; 2] {
        if has_point { self.arms } else { [self.arms[0] - self.offset, self.arms[1]] }
    }

    #[inline(always)]
    fn lengthen(&mut self, by: Vector<S>) {
        let [first, second] = self.arms;
        self.arms = [
            Vector::select(self.extends_first, first + by, first),
            Vector::select(self.extends_first, second, second - by),
        ];
    }

    /// `K`, the inverse effective mass.
    #[inline(always)]
    pub fn k_matrix(&self, bodies: &BodyPair<S>) -> Symmetric<S> {
        let mut k_matrix = arm_k_matrix(bodies.0[0].inverse_inertia, self.arms[0])
            + arm_k_matrix(bodies.0[1].inverse_inertia, self.arms[1]);
        k_matrix.diagonal += bodies.inverse_mass();
        let compliance = self.compliance[0];
        k_matrix.diagonal += Vector::new(compliance, compliance, compliance);
        k_matrix
    }
}

pub struct PointConstraint<S: Simd> {
    /// `K⁻¹`
    pub effective_mass: Ldlt<S>,
    /// The accumulated impulse of this substep, in world axes.
    pub impulse: Vector<S>,
    /// `h C̈ / 2`: see [`curvature`](super::curvature).
    pub curvature: Vector<S>,
    /// What a direct solve adds to the anchors' relative velocity.
    pub bias: Vector<S>,
    pub deflection: Deflection<S>,
}

impl<S: Simd> PointConstraint<S> {
    /// The joint must measure it before it is solved.
    #[inline(always)]
    pub fn new(impulse: Vector<S>, deflection: Deflection<S>) -> Self {
        let zero = Vector::zero(impulse.x.simd());
        Self {
            effective_mass: Ldlt::zero(zero.x.simd()),
            impulse,
            curvature: zero,
            bias: zero,
            deflection,
        }
    }

    /// The impulse that stops the anchors parting at `speed`.
    #[inline(always)]
    pub fn solve(&self, speed: Vector<S>) -> Vector<S> {
        Vector::zero(speed.x.simd()) - self.effective_mass.solve(speed)
    }

    /// A `bias` without the part that locked axes keep the bodies from following.
    #[inline(always)]
    pub fn reachable(&self, bias: Vector<S>, anchors: &Anchors<S>) -> Vector<S> {
        if anchors.compliance[0].positive().any() {
            bias - self.effective_mass.solve(bias) * anchors.compliance[0]
        } else {
            bias
        }
    }
}

/// `[r]ᵀ I⁻¹ [r]`, with the zeros of `[r]` left out.
#[inline(always)]
fn arm_k_matrix<S: Simd>(inverse_inertia: Symmetric<S>, arm: Vector<S>) -> Symmetric<S> {
    let Symmetric {
        diagonal: Vector { x: xx, y: yy, z: zz },
        off_diagonal: Vector { x: yz, y: zx, z: xy },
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
        off_diagonal: Vector::new(
            x * from_z_z - z * from_z_x,
            z * from_z_y - y * from_z_z,
            z * from_y_y - y * from_y_z,
        ),
    }
}
