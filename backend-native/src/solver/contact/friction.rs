//! Friction at the centre of a patch.
//!
//! Sliding along `t` and `b`, and twisting about `n` at the patch's radius, make one slip vector.
//! Its impulse is limited as one too, so a box that slides and spins stops doing both together.

use super::Frame;
use crate::lanes::{Real, Simd, Symmetric, Twist, Vector};
use crate::solver::sides::{Sides, moments, relative};

pub struct Friction<S: Simd> {
    coefficient: Real<S>,
    radius: Real<S>,
    /// One mass for all three rows. With one each, the limited impulse would not end up opposite
    /// to the slip, and a slab would curve as it slid.
    mass: Real<S>,
    /// In this substep.
    pub impulse: Vector<S>,
    /// Along `t` and `b`, in all substeps so far.
    pub total: [Real<S>; 2],
}

impl<S: Simd> Friction<S> {
    #[inline(always)]
    pub(super) fn new(
        frame: &Frame<S>,
        sides: &Sides<S>,
        coefficient: Real<S>,
        radius: Real<S>,
        impulse: Vector<S>,
    ) -> Self {
        let zero = Vector::zero(radius.simd());
        let (tangent, bitangent) = (frame.tangent, frame.bitangent());
        let mut response = Symmetric { diagonal: sides.inverse_mass(), across: zero }
            .between(&[tangent, bitangent, zero]);
        for side in 0..2 {
            let arm = frame.arms[side];
            response += sides.0[side].inverse_inertia.between(&[
                arm.cross(tangent),
                arm.cross(bitangent),
                frame.normal * radius,
            ]);
        }
        Self { coefficient, radius, mass: response.bound().to_mass(), impulse, total: [zero.x; 2] }
    }

    #[inline(always)]
    pub(super) fn slip(&self, frame: &Frame<S>, velocities: &[Twist<S>; 2]) -> Vector<S> {
        let Twist { linear, angular } = relative(velocities, &frame.arms);
        Vector::new(
            linear.dot(frame.tangent),
            linear.dot(frame.bitangent()),
            angular.dot(frame.normal) * self.radius,
        )
    }

    /// What the `applied` impulse becomes to oppose `slip`, as far as an impulse of `pressure`
    /// along the normal allows.
    #[inline(always)]
    pub fn oppose(&mut self, slip: Vector<S>, applied: Vector<S>, pressure: Real<S>) -> Vector<S> {
        let impulse = (applied - slip * self.mass).at_most(self.coefficient * pressure);
        self.total = [self.total[0] + impulse.x, self.total[1] + impulse.y];
        impulse
    }

    #[inline(always)]
    pub(super) fn apply(
        &self,
        frame: &Frame<S>,
        sides: &Sides<S>,
        velocities: &mut [Twist<S>; 2],
        impulse: Vector<S>,
    ) {
        let linear = frame.tangent * impulse.x + frame.bitangent() * impulse.y;
        sides.push(
            velocities,
            linear,
            moments(&frame.arms, linear, frame.normal * (impulse.z * self.radius)),
        );
    }
}
