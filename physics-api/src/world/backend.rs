//! The backend, behind a guard against its failures.

use std::ops::{Deref, DerefMut};
use std::panic::{AssertUnwindSafe, catch_unwind};

use physics_core::{Ability, Backend, Error, Report, Settings, Step, Support};

pub(crate) struct GuardedBackend {
    /// A trait object, so that the front end is compiled once for all engines.
    engine: Box<dyn Backend>,
    pub settings: Settings,
    /// Once the engine has failed, nothing more is asked of it.
    failure: Option<Error>,
}

impl GuardedBackend {
    pub fn new(engine: Box<dyn Backend>, settings: Settings) -> Self {
        Self { engine, settings, failure: None }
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

    /// Steps the engine, and turns a panic into an error.
    pub fn guarded_step(&mut self, step: &Step<'_>, report: &mut Report) -> Result<(), Error> {
        report.clear();
        // Whatever state a panic leaves the engine in, it is never used again.
        let outcome = catch_unwind(AssertUnwindSafe(|| self.engine.step(step, report)));
        let outcome = outcome.unwrap_or_else(|panic| {
            let owned = panic.downcast_ref::<String>().map(String::as_str);
            let message = owned.or(panic.downcast_ref::<&str>().copied());
            Err(Error::engine(self.name(), message.unwrap_or("it panicked")))
        });
        outcome.inspect_err(|error| self.failure = Some(error.clone()))
    }
}

impl Deref for GuardedBackend {
    type Target = dyn Backend;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &*self.engine
    }
}

impl DerefMut for GuardedBackend {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut *self.engine
    }
}
