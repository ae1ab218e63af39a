//! What queries take and return.

use std::fmt;

use glam::Vec3;
use physics_core::{Error, Filter, Material};

use crate::{BodyId, Collider, ColliderId, ColliderRef};

const MAX_EXCLUDED: usize = 4;

/// Which colliders a query sees. By default, all that are solid and whose mask is not empty.
#[derive(Clone, Copy)]
#[non_exhaustive]
#[must_use]
pub struct QueryFilter<'a> {
    /// The query sees what a collider with this filter would meet.
    pub filter: Filter,
    /// Whether it sees sensors too.
    pub sensors: bool,
    excluded: [Option<BodyId>; MAX_EXCLUDED],
    /// It may be too many, which the query then refuses.
    excluded_count: usize,
    /// It sees only what this accepts.
    pub predicate: Option<&'a (dyn Fn(ColliderRef<'_>) -> bool + 'a)>,
}

impl Default for QueryFilter<'_> {
    fn default() -> Self {
        Self {
            filter: Filter::ALL,
            sensors: false,
            excluded: [None; MAX_EXCLUDED],
            excluded_count: 0,
            predicate: None,
        }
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

    /// Leaves out one more body, such as the one that is looking, or what that holds. A query takes
    /// up to four: for more, use a [`predicate`](Self::predicate).
    pub fn exclude(mut self, body: BodyId) -> Self {
        if let Some(place) = self.excluded.get_mut(self.excluded_count) {
            *place = Some(body);
        }
        Self { excluded_count: self.excluded_count + 1, ..self }
    }

    /// Sees only what `predicate` accepts. Which colliders it is asked about, in what order
    /// and how often, is up to the engine.
    pub fn predicate(self, predicate: &'a (dyn Fn(ColliderRef<'_>) -> bool + 'a)) -> Self {
        Self { predicate: Some(predicate), ..self }
    }

    #[inline]
    pub(crate) fn excluded(&self) -> Result<impl Iterator<Item = BodyId>, Error> {
        let Some(bodies) = self.excluded.get(..self.excluded_count) else {
            let expected = format_args!("at most {MAX_EXCLUDED}: use a predicate");
            return Err(Error::invalid("excluded count", self.excluded_count, expected));
        };
        Ok(bodies.iter().flatten().copied())
    }

    #[inline]
    pub(crate) fn accepts(&self, collider: ColliderRef<'_>) -> bool {
        self.filter.meets(collider.filter())
            && (self.excluded_count == 0 || !self.excluded.contains(&Some(collider.body())))
            && self.predicate.is_none_or(|accepts| accepts(collider))
    }
}

impl fmt::Debug for QueryFilter<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("QueryFilter")
            .field("filter", &self.filter)
            .field("sensors", &self.sensors)
            .field("excluded", &Vec::from_iter(self.excluded.iter().flatten()))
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
