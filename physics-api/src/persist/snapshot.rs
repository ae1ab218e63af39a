//! Exact copies of a world, for rollback.

use std::fmt;

use physics_core::Error;

use super::Mark;
use crate::systems::Systems;
use crate::world::FrontEnd;

/// A world as it was, bit for bit, from [`World::snapshot`](crate::World::snapshot). It can be
/// restored any number of times. The game's own actions are cloned into it, with their state.
#[doc(alias = "rollback")]
pub struct Snapshot {
    copy: Box<(FrontEnd, Systems)>,
    /// Where a recording was when the snapshot was taken.
    pub(crate) mark: Mark,
}

impl Snapshot {
    pub(crate) fn new(front: &FrontEnd, systems: &Systems, mark: Mark) -> Result<Self, Error> {
        Ok(Self { copy: Box::new((front.duplicate()?, systems.clone())), mark })
    }

    /// A copy to put in the place of `current`, which must be the same world on the same engine.
    pub(crate) fn replacement(&self, current: &FrontEnd) -> Result<(FrontEnd, Systems), Error> {
        let (front, systems) = &*self.copy;
        if !current.store.tag.admits(front.store.tag) {
            return Err(Error::foreign_handle("the snapshot"));
        }
        let (own, other) = (current.store.backend.name(), front.store.backend.name());
        if own != other {
            let expected = format_args!("one from {own}: use `save` and `load` between engines");
            return Err(Error::invalid("snapshot", format_args!("from {other}"), expected));
        }
        Ok((front.duplicate()?, systems.clone()))
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let backend = self.copy.0.store.backend.name();
        formatter.debug_struct("Snapshot").field("backend", &backend).finish_non_exhaustive()
    }
}
