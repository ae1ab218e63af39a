//! A world on one engine.

use std::fmt;
use std::marker::PhantomData;

use physics_core::{Backend, Error, Settings};

use super::{Sealed, WorldState};
use crate::world::StandardFloats;
use crate::{World, WorldDef};

/// A world on the engine `B`.
pub struct Simulation<B: Backend + ?Sized> {
    state: Box<WorldState>,
    engine: PhantomData<B>,
}

impl<B: Backend> Simulation<B> {
    /// An empty world on the engine that `create` makes, whichever `def` names.
    ///
    /// # Errors
    ///
    /// If `def` is invalid, or `create` fails.
    pub fn new(
        def: WorldDef,
        create: impl FnOnce(&Settings) -> Result<B, Error>,
    ) -> Result<Self, Error> {
        let (settings, _floats) = (def.settings()?, StandardFloats::enter());
        let state = WorldState::new(&def, Box::new(create(&settings)?), settings)?;
        Ok(Self { state: Box::new(state), engine: PhantomData })
    }

    pub(super) fn erased(self) -> Simulation<dyn Backend> {
        Simulation { state: self.state, engine: PhantomData }
    }
}

impl<B: Backend + ?Sized> World for Simulation<B> {}

impl<B: Backend + ?Sized> Sealed for Simulation<B> {
    #[inline]
    fn state(&self) -> &WorldState {
        &self.state
    }

    #[inline]
    fn state_mut(&mut self) -> &mut WorldState {
        &mut self.state
    }
}

impl<B: Backend + ?Sized> fmt::Debug for Simulation<B> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Simulation")
            .field("backend", &self.backend_name())
            .field("bodies", &self.body_count())
            .finish_non_exhaustive()
    }
}
