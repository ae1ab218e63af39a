//! Soft contacts: a damped spring that only pushes, with a rigid stop behind it.
//!
//! A manifold has one spring, however many points it has. They share it in proportion to their
//! depths, so the force does not jump when another corner comes down. At a depth `d`, a point that
//! parts at `v` at the end of a substep has the force
//!
//! ```text
//! F = max(0, k d − R v)
//! ```
//!
//! where `R` is the [resistance](SoftContact::resistance).

use crate::{BodyKind, BodySpec, Geometry, MixedSurface};

/// The depth of the stop, in half thicknesses. At 0.5, [containment](super::ccd::contain) would
/// take the body to be passing through.
const MAX_DEPTH: f32 = 0.4;

/// A spring that is far too stiff for a substep takes this many of them to push its depth out.
pub const MAX_RECOVERY_SUBSTEPS: f32 = 10.0;

/// The least resistance, as a fraction of implicit Euler's `k h`. Bodies fly on exact parabolas, and so
/// gain `m g h v` in each bounce off a spring. Anything over `1 / π` takes that back.
pub const MIN_IMPLICITNESS: f32 = 0.33;

/// The spring of a manifold or of one point.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct SoftContact {
    /// In N/m.
    pub stiffness: f32,
    /// In N·s/m.
    pub damping: f32,
    /// The reduced mass of the two bodies, in kg.
    pub mass: f32,
}

impl SoftContact {
    /// The spring of the softer side, if either is soft.
    pub fn new(surface: &MixedSurface, [one, other]: [&BodySpec; 2]) -> Option<Self> {
        let inverse_mass = |own: &BodySpec, other| {
            if own.kind == BodyKind::Dynamic && !own.dominates(other) {
                1.0 / own.mass.mass
            } else {
                0.0
            }
        };
        let mass = 1.0 / (inverse_mass(one, other) + inverse_mass(other, one));
        let springs = surface.springs.into_iter().flatten().map(|spring| spring.on_mass(mass));
        let softer = springs.min_by(|one, other| {
            one.stiffness.total_cmp(&other.stiffness).then(one.damping.total_cmp(&other.damping))
        })?;
        Some(Self { stiffness: softer.stiffness, damping: softer.damping, mass })
    }

    /// This `fraction` of the spring.
    #[must_use]
    pub fn part(self, fraction: f32) -> Self {
        let [stiffness, damping, mass] =
            [self.stiffness, self.damping, self.mass].map(|it| it * fraction);
        Self { stiffness, damping, mass }
    }

    /// The force per unit of speed in a substep of length `h`. It is the damping, unless the spring
    /// needs more to be stable. Implicit Euler would add `k h` to all, and drain a slow spring.
    pub fn resistance(&self, h: f32) -> f32 {
        let ratio =
            (self.stiffness * h * h / self.mass).clamp(MIN_IMPLICITNESS, MAX_RECOVERY_SUBSTEPS);
        self.damping.max(self.stiffness * h * ratio)
    }
}

/// How deep two shapes sink before the stop holds them. Each comes with whether it is dynamic.
pub fn max_depth(sides: [(&Geometry, bool); 2]) -> f32 {
    let dynamic = sides.into_iter().filter(|&(_, is_dynamic)| is_dynamic);
    MAX_DEPTH * dynamic.map(|(geometry, _)| geometry.half_thickness()).fold(0.0, f32::max)
}
