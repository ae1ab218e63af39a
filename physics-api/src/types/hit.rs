//! What a query finds.

use glam::Vec3;
use physics_core::Material;

use crate::{BodyId, ColliderId};

/// The spot on a collider that a ray, a shape cast or a search for the closest point found.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(
    feature = "save",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
pub struct QueryHit {
    /// The collider's body.
    pub body: BodyId,
    /// The collider.
    pub collider: ColliderId,
    /// How far the ray or the shape got, in m. For a closest point, how far that is, and negative
    /// from inside.
    pub distance: f32,
    /// On the collider's surface, in world coordinates.
    pub point: Vec3,
    /// The unit normal, out of the collider. On a mesh or a heightfield, it is on the side that the
    /// query came from.
    pub normal: Vec3,
    /// On a mesh or a heightfield, the triangle's place among those that the shape was made from.
    pub triangle: Option<u32>,
    /// The material at the spot.
    pub material: Material,
    /// Its place in the collider's [palette](crate::ColliderDef::palette), if it came from there.
    pub material_index: Option<u8>,
}
