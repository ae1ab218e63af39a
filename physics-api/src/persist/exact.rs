//! The exact part of a save: all that the front end and one engine keep from step to step.

use std::sync::Arc;

use physics_core::Ability;

#[cfg(feature = "save")]
use super::{files::state, format};
use crate::WorldDef;
use crate::systems::Systems;
use crate::world::{FrontEnd, Store};

#[derive(Clone)]
pub(crate) enum Exact {
    /// A copy of the world, which is encoded only if the save is written.
    Live(Arc<(FrontEnd, Systems)>),
    /// As it was read from a file.
    #[cfg(feature = "save")]
    Stored(Arc<format::ExactState>),
}

impl Exact {
    /// `None` if the engine has failed, or lacks the ability.
    pub fn of(front: &FrontEnd, systems: &Systems) -> Option<Self> {
        front.store.backend.check_working().ok()?;
        front.store.backend.require(true, Ability::ExactSaves).ok()?;
        copy(front, (front, systems), 1).map(|copy| Self::Live(copy.into()))
    }

    /// The engine on which it can be resumed.
    pub fn backend(&self) -> Option<&str> {
        match self {
            Self::Live(world) => Some(world.0.store.backend.name()),
            #[cfg(feature = "save")]
            Self::Stored(stored) => state::is_current(stored).then_some(&*stored.backend),
        }
    }

    /// The saved world on the engine and with the threads of `host`, if that engine can have it.
    pub fn resume(&self, host: &FrontEnd) -> Option<(FrontEnd, Systems)> {
        self.backend().filter(|&name| name == host.store.backend.name())?;
        let (mut front, systems) = match self {
            Self::Live(world) => {
                copy(host, (&world.0, &world.1), host.store.backend.settings.threads)?
            }
            #[cfg(feature = "save")]
            Self::Stored(stored) => state::decode(stored, &host.store.backend)?,
        };
        front.store.events.published.clear();
        Some((front, systems))
    }

    /// `None` if the engine cannot export its state.
    #[cfg(feature = "save")]
    pub fn stored(&self) -> Option<Arc<format::ExactState>> {
        match self {
            Self::Live(world) => state::encode(&world.0, &world.1).map(Arc::new),
            Self::Stored(stored) => Some(Arc::clone(stored)),
        }
    }
}

/// Copies a world to a new engine of the kind that `host` has. Unlike a snapshot, the copy shares no
/// table with the original, which so keeps no memory for it.
fn copy(
    host: &FrontEnd,
    (front, systems): (&FrontEnd, &Systems),
    threads: usize,
) -> Option<(FrontEnd, Systems)> {
    let Store { backend, tag, .. } = &front.store;
    let mut own = host.store.backend.sibling(backend.settings.with_threads(threads)).ok()?;
    own.copy_from(&**backend).then_some(())?;
    let mut copy =
        (FrontEnd::new(Store::new(&WorldDef::default(), *tag, own).ok()?), Systems::new(*tag));
    copy.0.clone_from(front);
    copy.1.clone_from(systems);
    Some(copy)
}
