//! A world, apart from any engine.

use std::fmt;
use std::sync::Arc;

use crate::front::Description;

/// A whole world in terms that belong to no engine, from [`World::save`](crate::World::save). Any
/// world can [`load`](crate::World::load) it. With the feature `save` it goes to and from files.
///
/// It lacks what only an engine knows, such as the last forces at each contact. So a loaded world
/// goes on alike, but not bit for bit. For that, take a [`Snapshot`](crate::Snapshot).
#[derive(Clone)]
pub struct Save(pub(crate) Arc<Description>);

impl fmt::Debug for Save {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Save").field("bodies", &self.0.bodies.len()).finish_non_exhaustive()
    }
}
