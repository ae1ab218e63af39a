//! Exact copies of a world, for rollback.

use std::fmt;
use std::sync::Arc;

use physics_core::Error;

use super::Mark;
use crate::systems::Systems;
use crate::world::FrontEnd;

/// A world as it was, bit for bit, from [`World::snapshot`](crate::World::snapshot). It can be
/// restored any number of times. The game's own actions are cloned into it, with their state.
///
/// Snapshots share what does not change, such as the level. A clone copies nothing.
#[doc(alias = "rollback")]
#[derive(Clone)]
pub struct Snapshot {
    copy: Arc<(FrontEnd, Systems)>,
    /// Where a recording was when the snapshot was taken.
    pub(crate) mark: Mark,
}

impl Snapshot {
    pub(crate) fn new(front: &FrontEnd, systems: &Systems, mark: Mark) -> Result<Self, Error> {
        Ok(Self { copy: Arc::new((front.duplicate()?, systems.clone())), mark })
    }

    /// As [`new`](Self::new), in the memory that it has unless a clone shares that.
    pub(crate) fn retake(
        &mut self,
        front: &FrontEnd,
        systems: &Systems,
        mark: Mark,
    ) -> Result<(), Error> {
        match Arc::get_mut(&mut self.copy) {
            Some(copy) => {
                copy.0.copy_from(front)?;
                copy.1.clone_from(systems);
                self.mark = mark;
            }
            None => *self = Self::new(front, systems, mark)?,
        }
        Ok(())
    }

    /// Puts it in the place of a world, which must be the same one on the same engine.
    pub(crate) fn restore(&self, front: &mut FrontEnd, systems: &mut Systems) -> Result<(), Error> {
        let copy = &*self.copy;
        if !front.store.tag.admits(copy.0.store.tag) {
            return Err(Error::foreign_handle("the snapshot"));
        }
        let (own, other) = (front.store.backend.name(), copy.0.store.backend.name());
        if own != other {
            let expected = format_args!("one from {own}: use `save` and `load` between engines");
            return Err(Error::invalid("snapshot", format_args!("from {other}"), expected));
        }
        front.copy_from(&copy.0).map(|()| systems.clone_from(&copy.1))
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let backend = self.copy.0.store.backend.name();
        formatter.debug_struct("Snapshot").field("backend", &backend).finish_non_exhaustive()
    }
}
