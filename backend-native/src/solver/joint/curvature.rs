//! How a joint's coordinates accelerate while its bodies move freely.
//!
//! An anchor moves on an arc. If the solver held its velocity to the tangent, the joint would open
//! in every substep, and closing it again would change the energy. So a row with the free
//! acceleration `C̈` is held to the chords: the one ahead before the bodies move, and the one behind
//! after.
//!
//! ```text
//! Ċ ± h C̈ / 2 = 0        a = ω × (ω × r) + α × r
//! ```
//!
//! `a` is the acceleration of an anchor at the arm `r`, and `α` the body's precession. This makes
//! the step that of SHAKE (Ryckaert, Ciccotti and Berendsen, 1977), which keeps the energy.

use physics_core::JointAxis;

use crate::simd::{Real, Simd, Spatial, Vector};

/// The angular velocity of each body, and its precession.
pub type Spins<S> = [[Vector<S>; 2]; 2];

/// The free acceleration of the second anchor relative to the first, in world axes.
#[inline(always)]
pub fn of_anchors<S: Simd>(spins: &Spins<S>, arms: &[Vector<S>; 2]) -> Vector<S> {
    of_point(spins[1], arms[1]) - of_point(spins[0], arms[0])
}

#[inline(always)]
fn of_point<S: Simd>([spin, precession]: [Vector<S>; 2], arm: Vector<S>) -> Vector<S> {
    spin.cross(spin.cross(arm)) + precession.cross(arm)
}

/// What the rows of a joint need to find their `C̈`.
pub struct Curvature<S: Simd> {
    pub spins: Spins<S>,
    /// See [`of_anchors`].
    pub anchors: Vector<S>,
    /// From the first anchor to the second.
    pub offset: Vector<S>,
    /// The velocity of the second anchor, as the first body sees it.
    pub motion: Spatial<S>,
}

impl<S: Simd> Curvature<S> {
    /// `C̈` of the dot product of two `axes`, one on each body.
    #[inline(always)]
    pub fn of_product(&self, axes: [Vector<S>; 2]) -> Real<S> {
        let [first, second] = self.spins;
        of_point(first, axes[0]).dot(axes[1])
            + of_point(second, axes[1]).dot(axes[0])
            + first[0].cross(axes[0]).dot(second[0].cross(axes[1])) * 2.0
    }

    /// `C̈` of a row at `position` on `axis`, whose `direction` rotates with the first body.
    #[inline(always)]
    pub fn along(&self, axis: JointAxis, direction: Vector<S>, position: Real<S>) -> Real<S> {
        let [[first_spin, first_precession], [second_spin, second_precession]] = self.spins;
        if axis.is_angular() {
            direction.dot(second_spin.cross(first_spin) + second_precession - first_precession)
        } else if axis == JointAxis::Distance {
            let across = direction.cross(self.motion.linear + first_spin.cross(self.offset));
            let orbit = across.dot(across) * position.reciprocal_above(position.constant(1e-4));
            direction.dot(self.anchors) + orbit
        } else {
            let coriolis = first_spin.cross(self.motion.linear) * 2.0;
            direction.dot(self.anchors - of_point(self.spins[0], self.offset) - coriolis)
        }
    }
}
