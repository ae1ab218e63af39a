//! What a query finds.

use glam::{DVec3, Vec3};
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
pub struct QueryHit<Point = Vec3> {
    /// The collider's body.
    pub body: BodyId,
    /// The collider.
    pub collider: ColliderId,
    /// How far the ray or the shape got, in m. For a closest point, how far that is, and negative
    /// from inside.
    pub distance: f32,
    /// On the collider's surface, in world coordinates.
    pub point: Point,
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

/// A place where a ray enters or leaves a collider, from
/// [`cast_ray_through`](crate::World::cast_ray_through).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayCrossing {
    /// Where. Its normal points out of the solid, or out of the triangle's front.
    pub hit: QueryHit,
    /// Whether the ray leaves a solid there, or meets a triangle from behind.
    #[doc(alias = "back_face")]
    pub is_exit: bool,
}

/// A hit whose point is in double precision, and does not depend on the game's origin.
pub(crate) type Hit = QueryHit<DVec3>;

impl<Point> QueryHit<Point> {
    #[inline]
    fn with_point<New>(self, point: New) -> QueryHit<New> {
        let Self { body, collider, distance, normal, triangle, material, material_index, .. } =
            self;
        QueryHit { body, collider, distance, point, normal, triangle, material, material_index }
    }
}

impl QueryHit {
    /// This hit in the world, if it is seen from `origin`.
    #[inline]
    pub(crate) fn at(self, origin: DVec3) -> Hit {
        self.with_point(origin + self.point.as_dvec3())
    }
}

impl Hit {
    #[inline]
    pub(crate) fn seen_from(self, origin: DVec3) -> QueryHit {
        self.with_point((self.point - origin).as_vec3())
    }
}
