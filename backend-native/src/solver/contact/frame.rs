//! The frame of a manifold and its points: the Jacobians of the normal impulses.

use crate::simd::{Mask, Real, Simd, Spatial, Symmetric, Vector};
use crate::solver::body_pair::{BodyPair, relative};
use crate::tuning::MAX_LOCK_RATIO;
use crate::world::manifold::ABSENT;

/// Where a manifold is, and how it lies.
#[derive(Clone, Copy)]
pub struct ContactFrame<S: Simd> {
    pub arms: [Vector<S>; 2],
    pub normal: Vector<S>,
    pub tangent: Vector<S>,
}

impl<S: Simd> ContactFrame<S> {
    #[inline(always)]
    pub fn bitangent(&self) -> Vector<S> {
        self.normal.cross(self.tangent)
    }

    /// The three components of two velocities or displacements that open the manifold.
    #[inline(always)]
    pub fn opening(&self, motions: &[Spatial<S>; 2]) -> Vector<S> {
        let Spatial { linear, angular } = relative(motions, &self.arms);
        Vector::new(
            linear.dot(self.normal),
            angular.dot(self.tangent),
            angular.dot(self.bitangent()),
        )
    }

    /// The inverse effective mass of the opening speeds. The pair's `inverse_mass` is with no axis
    /// locked.
    #[inline(always)]
    pub fn k_matrix(&self, bodies: &BodyPair<S>, inverse_mass: Real<S>) -> Symmetric<S> {
        let (normal, tangent, bitangent) = (self.normal, self.tangent, self.bitangent());
        let mut k_matrix =
            bodies.0[0].inverse_inertia.in_basis(&[self.arms[0].cross(normal), tangent, bitangent])
                + bodies.0[1].inverse_inertia.in_basis(&[
                    self.arms[1].cross(normal),
                    tangent,
                    bitangent,
                ]);
        k_matrix.diagonal.x +=
            (bodies.inverse_mass() * normal).dot(normal).max(inverse_mass * (1.0 / MAX_LOCK_RATIO));
        k_matrix
    }

    /// Applies an impulse along `n`, and angular impulses about `t` and `b`.
    #[inline(always)]
    pub fn apply_impulse(
        &self,
        bodies: &BodyPair<S>,
        velocities: &mut [Spatial<S>; 2],
        load: Vector<S>,
    ) {
        bodies.apply_wrench(velocities, &self.arms, self.wrench(load));
    }

    /// Such a `load` in world axes.
    #[inline(always)]
    pub fn wrench(&self, load: Vector<S>) -> Spatial<S> {
        let couple = self.tangent * load.y + self.bitangent() * load.z;
        Spatial { linear: self.normal * load.x, angular: couple }
    }
}

/// A point's Jacobian in the space of opening speeds is `(1, lever[0], lever[1])`.
#[derive(Clone, Copy)]
pub struct Point<S: Simd> {
    pub lever: [Real<S>; 2],
    /// Zero for an unused point.
    pub effective_mass: Real<S>,
    /// The separation when the step began, leaving out drift.
    pub separation: Real<S>,
    /// The accumulated normal impulse of this substep.
    pub impulse: Real<S>,
    /// The sum of the normal impulses of all substeps so far.
    pub total: Real<S>,
}

impl<S: Simd> Point<S> {
    /// `J v`: the point's speed or displacement along the normal, from the manifold's `opening`.
    #[inline(always)]
    pub fn normal_part(&self, opening: Vector<S>) -> Real<S> {
        opening.x + self.lever[0] * opening.y + self.lever[1] * opening.z
    }

    #[inline(always)]
    pub fn is_present(&self) -> Mask<S> {
        self.effective_mass.constant(0.5 * ABSENT).above(self.separation)
    }

    /// Finds the point's effective mass from the manifold's `k_matrix`.
    #[inline(always)]
    pub fn update_mass(&mut self, k_matrix: &Symmetric<S>) {
        let speeds = *k_matrix * self.load(self.effective_mass.constant(1.0));
        self.effective_mass = self.is_present().keep(self.normal_part(speeds).recip_or_zero());
    }

    /// `Jᵀ λ`: what a normal `impulse` on the point puts on the manifold.
    #[inline(always)]
    pub fn load(&self, impulse: Real<S>) -> Vector<S> {
        Vector::new(impulse, self.lever[0] * impulse, self.lever[1] * impulse)
    }
}
