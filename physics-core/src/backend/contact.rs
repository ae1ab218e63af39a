//! The contract's rules for touching, passing and bouncing, and how a backend describes a contact.

use glam::{Quat, Vec3};

use crate::{ColliderIndex, Geometry, math};

/// A pair that touches goes on touching until it is this far apart, in m. This hysteresis keeps a
/// resting contact from flickering, and is well inside the contract's centimetre.
pub const RELEASE_DISTANCE: f32 = 0.005;

/// Whether a pair touches in this step, given whether it `touched` in the last, its least
/// `separation`, and whether it `pushed`.
///
/// A pair that is merely close does not begin to touch, so that the beginning falls in the step
/// that has the impulse of the hit.
#[inline]
pub fn touches(touched: bool, separation: f32, pushed: bool) -> bool {
    pushed || separation < if touched { RELEASE_DISTANCE } else { 0.0 }
}

/// A one-way collider blocks contacts within 60° of its direction. This is the cosine.
const ONE_WAY_COSINE: f32 = 0.5;

/// A body that penetrates a one-way collider by more than this is still passing through, in m. It
/// is more than a resting body sinks in, so one can slide from a floor onto a level platform.
const ONE_WAY_DEPTH: f32 = 0.005;

/// Whether a contact with a one-way collider is solid, given whether the pair was `blocked` at the
/// last test (a new pair was not), the cosine from [`facing`], and its `separation`.
///
/// Test speculative contacts too, so that a pair is blocked before it hits. A pair with several
/// manifolds is blocked if any of them is.
#[inline]
pub fn blocks(blocked: bool, facing: f32, separation: f32) -> bool {
    if blocked && separation < RELEASE_DISTANCE {
        facing > 0.0
    } else {
        facing > ONE_WAY_COSINE && separation > -ONE_WAY_DEPTH
    }
}

/// The cosine between a contact's `normal` and the solid side of its one-way collider, or the
/// lesser of two. Each side gives its [direction](crate::ColliderSpec::one_way) and its rotation in
/// the world. `None` if neither is one-way.
#[inline]
pub fn facing(sides: [(Option<Vec3>, Quat); 2], normal: Vec3) -> Option<f32> {
    let cosine = |((direction, rotation), outward): ((Option<Vec3>, Quat), Vec3)| {
        Some(math::rotate(rotation, direction?).dot(outward))
    };
    sides.into_iter().zip([normal, -normal]).filter_map(cosine).reduce(f32::min)
}

/// Whether a dominant body has crushed a `lesser` shape, which is this `separation` into it. Their
/// contact then no longer acts, since nothing stops the one and the other may have nowhere to go.
#[inline]
pub fn is_crushed(lesser: &Geometry, separation: f32) -> bool {
    -separation > lesser.half_thickness().max(RELEASE_DISTANCE)
}

/// The speed at impact of a pair that now closes its `separation` at `approach_speed`, under this
/// `acceleration`: `v² = v₀² + 2 a s`. For a pair that overlaps, the impact is in the past.
/// Restitution from this speed keeps a bounce's height wherever in a step the hit falls.
#[inline]
pub fn impact_speed(approach_speed: f32, acceleration: f32, separation: f32) -> f32 {
    if approach_speed <= 0.0 {
        return 0.0;
    }
    (approach_speed * approach_speed + 2.0 * acceleration * separation).max(0.0).sqrt()
}

/// Two colliders, the lesser index first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Pair(ColliderIndex, ColliderIndex);

impl Pair {
    /// The pair of two colliders, given in either order.
    #[inline]
    pub fn new(one: ColliderIndex, other: ColliderIndex) -> Self {
        Self(one.min(other), one.max(other))
    }

    /// The lesser index.
    #[inline]
    pub fn first(self) -> ColliderIndex {
        self.0
    }

    /// The greater index.
    #[inline]
    pub fn second(self) -> ColliderIndex {
        self.1
    }
}

/// One point at which two colliders touch, in world axes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ContactPoint {
    /// The point's position.
    pub position: Vec3,
    /// The unit normal, from the first collider to the second.
    pub normal: Vec3,
    /// The distance along the normal, in m. A negative value is a penetration.
    #[doc(alias("penetration", "depth"))]
    pub separation: f32,
    /// The force on the second collider, friction included, averaged over the step, in N.
    pub force: Vec3,
    /// How fast they were closing along the normal before the step's contacts acted, in m/s.
    pub approach_speed: f32,
    /// On a mesh or a heightfield, the triangle's place among those that the shape was made from.
    /// A backend leaves this and the next field to the front end.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub triangle: Option<u32>,
    /// The place of that triangle's material in its collider's palette, if it came from there.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub material_index: Option<u8>,
}

impl ContactPoint {
    /// A point that bears no force and is not closing.
    #[inline]
    pub fn new(position: Vec3, normal: Vec3, separation: f32) -> Self {
        let (force, approach_speed, triangle, material_index) = Default::default();
        Self { position, normal, separation, force, approach_speed, triangle, material_index }
    }

    /// The same point with the first and second colliders exchanged.
    #[inline]
    #[must_use]
    pub fn flipped(self) -> Self {
        Self { normal: -self.normal, force: -self.force, ..self }
    }
}
