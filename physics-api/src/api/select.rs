//! Choosing an engine.

use physics_core::{Backend, Error, Settings};

use super::Sealed;
use crate::{AnyWorld, Simulation, WorldDef};

/// The environment variable that names the engine when the definition does not.
const VARIABLE: &str = "PHYSICS_BACKEND";

/// Each is also the name of its cargo feature.
const KNOWN: [&str; 3] = ["native", "rapier", "ode"];

impl AnyWorld {
    /// The names of the engines that are built in, in order of preference.
    pub const BACKENDS: &[&str] = &[
        #[cfg(feature = "native")]
        "native",
        #[cfg(feature = "rapier")]
        "rapier",
        #[cfg(feature = "ode")]
        "ode",
    ];

    /// An empty world on the engine that `def` names, else the one that the environment variable
    /// `PHYSICS_BACKEND` names, else the first of [`BACKENDS`](Self::BACKENDS).
    ///
    /// # Errors
    ///
    /// If that engine is not built in, or `def` is invalid.
    pub fn new(def: WorldDef) -> Result<Self, Error> {
        let from_def = def.backend.clone().map(|name| (name, "the WorldDef"));
        let from_environment = || {
            let name = std::env::var_os(VARIABLE)?.to_string_lossy().into_owned();
            (!name.trim().is_empty()).then_some((name, VARIABLE))
        };
        let first_built_in = || Self::BACKENDS.first().map(|&name| (name.to_owned(), "default"));
        let Some((name, source)) = from_def.or_else(from_environment).or_else(first_built_in)
        else {
            return Err(Error::no_backend(
                "no backend is built in: enable the feature `native`, `rapier` or `ode` of physics-api",
            ));
        };
        match name.trim().to_lowercase().as_str() {
            #[cfg(feature = "native")]
            "native" => {
                Simulation::new(def, physics_backend_native::NativeBackend::new).map(Self::Native)
            }
            #[cfg(feature = "rapier")]
            "rapier" => {
                Simulation::new(def, physics_backend_rapier::RapierBackend::new).map(Self::Rapier)
            }
            #[cfg(feature = "ode")]
            "ode" => Simulation::new(def, physics_backend_ode::OdeBackend::new).map(Self::Ode),
            known if KNOWN.contains(&known) => Err(Error::no_backend(format_args!(
                "the backend `{known}`, named by {source}, is not built in: \
                 enable the feature `{known}` of physics-api"
            ))),
            _ => Err(Error::no_backend(format_args!(
                "the backend {name:?}, named by {source}, is unknown: choose `native`, `rapier` or \
                 `ode`, and enable the feature of physics-api with that name"
            ))),
        }
    }

    /// Moves the running world to the built-in engine with this name, as [`save`](crate::World::save)
    /// and [`load`](crate::World::load) would. A recording goes on.
    ///
    /// # Errors
    ///
    /// If that engine is not built in, or fails. The world is then as it was.
    pub fn switch_backend(&mut self, name: &str) -> Result<(), Error> {
        let world = self.state_mut();
        let threads = world.front.store.backend.settings.threads;
        let mut new = Self::new(WorldDef::default().backend(name).threads(threads))?;
        world.custom_actions.check_idle("switch_backend")?;
        let load = world.reload(Some(&new.state().front.store.backend))?;
        world.journal.note(|| load);
        std::mem::swap(world, new.state_mut());
        *self = new;
        Ok(())
    }

    /// An empty world on an engine of your own, which `create` makes. It gets the same checks,
    /// events and wake rules as the built-in ones.
    ///
    /// # Errors
    ///
    /// If `def` is invalid, or `create` fails.
    pub fn with_backend<B: Backend>(
        def: WorldDef,
        create: impl FnOnce(&Settings) -> Result<B, Error>,
    ) -> Result<Self, Error> {
        Ok(Self::Custom(Simulation::new(def, create)?.erased()))
    }
}
