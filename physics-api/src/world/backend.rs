//! The backend, behind a guard against its failures.

use std::ops::{Deref, DerefMut};
use std::panic::{AssertUnwindSafe, catch_unwind};

use physics_core::{Ability, Backend, Error, Report, Settings, Step, Support};

#[derive(Default)]
pub(crate) struct GuardedBackend {
    /// A trait object, so that the front end is compiled once for all engines. It is absent only
    /// while a front end is being copied or read.
    engine: Option<Box<dyn Backend>>,
    pub settings: Settings,
    /// Once the engine has failed, nothing more is asked of it.
    failure: Option<Error>,
}

impl GuardedBackend {
    pub fn new(engine: Box<dyn Backend>, settings: Settings) -> Self {
        Self { engine: Some(engine), settings, failure: None }
    }

    /// An empty world on the same kind of engine.
    pub fn sibling(&self, settings: Settings) -> Result<Self, Error> {
        Ok(Self::new(self.blank(&settings)?, settings))
    }

    pub fn duplicate(&self) -> Result<Self, Error> {
        Ok(Self::new((**self).duplicate()?, self.settings))
    }

    pub fn become_copy_of(&mut self, other: &Self) -> Result<(), Error> {
        if !self.has_failed() && self.copy_from(&**other) {
            self.settings = other.settings.with_threads(self.settings.threads);
        } else {
            *self = other.duplicate()?;
        }
        Ok(())
    }

    #[inline]
    pub fn check_working(&self) -> Result<(), Error> {
        self.failure.as_ref().map_or(Ok(()), |failure| Err(failure.clone()))
    }

    pub fn has_failed(&self) -> bool {
        self.failure.is_some()
    }

    /// Fails if `ability` is `needed` and the engine lacks it.
    pub fn require(&self, needed: bool, ability: Ability) -> Result<(), Error> {
        if needed && self.support(ability) == Support::Missing {
            return Err(Error::unsupported(self.name(), ability));
        }
        Ok(())
    }

    pub fn require_all(&self, mut abilities: impl Iterator<Item = Ability>) -> Result<(), Error> {
        abilities.try_for_each(|ability| self.require(true, ability))
    }

    pub fn guarded_step(&mut self, step: &Step<'_>, report: &mut Report) -> Result<(), Error> {
        report.clear();
        self.guard(|engine| engine.step(step, report))
    }

    /// Does `work` on the engine, and turns a panic into an error.
    pub fn guard(
        &mut self,
        work: impl FnOnce(&mut dyn Backend) -> Result<(), Error>,
    ) -> Result<(), Error> {
        // Whatever state a panic leaves the engine in, it is never used again.
        let outcome = catch_unwind(AssertUnwindSafe(|| work(&mut **self)));
        let outcome = outcome.unwrap_or_else(|panic| {
            let owned = panic.downcast_ref::<String>().map(String::as_str);
            let message = owned.or(panic.downcast_ref::<&str>().copied());
            Err(Error::engine(self.name(), message.unwrap_or("it panicked")))
        });
        outcome.inspect_err(|error| self.failure = Some(error.clone()))
    }
}

/// Copying an engine can fail, so it is left out here. [`FrontEnd`](super::FrontEnd) copies it first.
impl Clone for GuardedBackend {
    fn clone(&self) -> Self {
        Self::default()
    }

    fn clone_from(&mut self, _: &Self) {}
}

impl Deref for GuardedBackend {
    type Target = dyn Backend;

    #[inline]
    fn deref(&self) -> &Self::Target {
        self.engine.as_deref().expect("a world has an engine")
    }
}

impl DerefMut for GuardedBackend {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.engine.as_deref_mut().expect("a world has an engine")
    }
}
