//! Choosing the colliders that a query sees.

use std::fmt;

use glam::Vec3;
use physics_core::{Error, Filter};

use super::WorldState;
use crate::world::queries::Query;
use crate::world::{ColliderRecord, StandardFloats};
use crate::{BodyId, ColliderRef};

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
    /// How many bodies were excluded. A query refuses a filter with too many.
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

    /// Checks the filter and the world, and returns what the filter sees of it from `start`.
    #[inline]
    pub(super) fn query<'w>(
        &self,
        world: &'w WorldState,
        (field, start): (&'static str, Vec3),
    ) -> Result<Query<'w, impl Fn(&'w ColliderRecord) -> bool>, Error> {
        let Some(excluded) = self.excluded.get(..self.excluded_count) else {
            let expected = format_args!("at most {MAX_EXCLUDED}: use a predicate");
            return Err(Error::invalid("excluded count", self.excluded_count, expected));
        };
        for &body in excluded.iter().flatten() {
            world.front.store.bodies.resolve(body)?;
        }
        world.check_working()?;
        let accepts = move |collider: &'w ColliderRecord| {
            self.filter.meets(collider.def.filter)
                && !excluded.contains(&Some(collider.body))
                && self.predicate.is_none_or(|accepts| accepts(ColliderRef::new(world, collider)))
        };
        Ok(Query {
            front: &world.front,
            _floats: StandardFloats::enter(),
            origin: world.front.store.locate(field, start)?,
            sensors: self.sensors,
            accepts,
        })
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
