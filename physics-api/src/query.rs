//! What queries take and return.

use std::fmt;

use glam::Vec3;
use physics_core::{Filter, Material};

use crate::{BodyId, Collider, ColliderId, ColliderRef};

/// Which colliders a query sees. By default, all that are solid and whose mask is not empty.
#[derive(Clone, Copy)]
#[non_exhaustive]
#[must_use]
pub struct QueryFilter<'a> {
    /// The query sees what a collider with this filter would meet.
    pub filter: Filter,
    /// Whether it sees sensors too.
    pub sensors: bool,
    /// A body that it does not see.
    pub exclude: Option<BodyId>,
    /// It sees only what this accepts.
    pub predicate: Option<&'a (dyn Fn(ColliderRef<'_>) -> bool + 'a)>,
}

impl Default for QueryFilter<'_> {
    fn default() -> Self {
        Self { filter: Filter::ALL, sensors: false, exclude: None, predicate: None }
    }
}

impl<'a> QueryFilter<'a> {
    /// Sees what a collider with `filter` would meet.
    pub fn filter(self, filter: Filter) -> Self {
        Self { filter, ..self }
    }

    /// Sets whether it sees sensors too.
    pub fn sensors(self, sensors: bool) -> Self {
        Self { sensors, ..self }
    }

    /// Leaves out one body, such as the one that is looking.
    pub fn exclude(self, body: BodyId) -> Self {
        Self { exclude: Some(body), ..self }
    }

    /// Sees only what `predicate` accepts. Which colliders it is asked about, in what order
    /// and how often, is up to the engine.
    pub fn predicate(self, predicate: &'a (dyn Fn(ColliderRef<'_>) -> bool + 'a)) -> Self {
        Self { predicate: Some(predicate), ..self }
    }

    #[inline]
    pub(crate) fn accepts(&self, collider: ColliderRef<'_>) -> bool {
        self.filter.meets(collider.filter())
            && self.exclude != Some(collider.body())
            && self.predicate.is_none_or(|accepts| accepts(collider))
    }
}

impl fmt::Debug for QueryFilter<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("QueryFilter")
            .field("filter", &self.filter)
            .field("sensors", &self.sensors)
            .field("exclude", &self.exclude)
            .finish_non_exhaustive()
    }
}

/// The spot on a collider that a ray, a shape cast or a search for the closest point found.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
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
