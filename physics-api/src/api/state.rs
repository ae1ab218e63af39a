//! All that a world holds, and the calls that span its layers.

use physics_core::limits::{MAX_DT, MIN_DT};
use physics_core::{Backend, Error, Report, Settings};

use super::custom_actions;
use crate::persist::format::Call;
use crate::persist::{Journal, load, save};
use crate::systems::Systems;
use crate::types::{WorldTag, check};
use crate::world::hash::HashCache;
use crate::world::{
    FrontEnd, GuardedBackend, GuardedExecutor, StandardFloats, Store, bodies, step,
};
use crate::{BodyId, Save, Snapshot, World, WorldDef};

/// Seals [`World`], and gives its methods the state that they work on.
pub trait Sealed {
    fn state(&self) -> &WorldState;
    fn state_mut(&mut self) -> &mut WorldState;
}

#[allow(missing_debug_implementations, reason = "no user can name it")]
pub struct WorldState {
    pub(crate) front: FrontEnd,
    pub(crate) systems: Systems,
    pub(crate) journal: Journal,
    /// The backend's report of a step. It is outside `front`, so that its buffers and its stopwatch
    /// survive restoring and loading.
    pub(crate) report: Report,
    pub(crate) custom_actions: custom_actions::Runner,
    pub(crate) hashes: HashCache,
    pub(crate) executor: Option<GuardedExecutor>,
}

impl Sealed for WorldState {
    fn state(&self) -> &Self {
        self
    }

    fn state_mut(&mut self) -> &mut Self {
        self
    }
}

/// This is the world that a custom action is given.
impl World for WorldState {}

impl WorldState {
    pub(super) fn new(
        def: &WorldDef,
        backend: Box<dyn Backend>,
        settings: Settings,
    ) -> Result<Self, Error> {
        let (tag, backend) = (WorldTag::fresh(), GuardedBackend::new(backend, settings));
        Ok(Self {
            front: FrontEnd::new(Store::new(def, tag, backend)?),
            systems: Systems::new(tag),
            journal: Journal::default(),
            report: Report::default(),
            custom_actions: custom_actions::Runner::default(),
            hashes: HashCache::default(),
            executor: None,
        })
    }

    /// The `call` for [`perform`](Self::perform) to record. It is only made during a recording, as
    /// that may take a copy of a definition.
    #[inline]
    pub(super) fn if_recording(&self, call: impl FnOnce() -> Call) -> Option<Call> {
        self.journal.is_open().then(call)
    }

    /// Changes a working world by `work`. Unless that is refused, records `call`.
    #[inline]
    pub(super) fn perform<T>(
        &mut self,
        call: Option<Call>,
        work: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.check_working()?;
        let _floats = StandardFloats::enter();
        let outcome = work(self)?;
        if let Some(call) = call {
            self.journal.note(|| call);
        }
        Ok(outcome)
    }

    pub(super) fn take_step(&mut self, dt: f32) -> Result<(), Error> {
        self.custom_actions.check_idle("step")?;
        self.check_working()?;
        check::range("dt", dt, MIN_DT, MAX_DT)?;
        let _floats = StandardFloats::enter();
        self.report.stopwatch.restart();

        custom_actions::run(self, dt)?;
        self.journal.note(|| Call::Step(dt));
        self.journal.flush();
        step::begin(&mut self.front, dt);
        self.systems.before_step(&mut self.front, &mut self.report.stopwatch);
        let executor = self.executor.as_ref().map(|executor| executor as _);
        step::solve(&mut self.front, executor, &mut self.report)?;
        self.systems.after_step(&mut self.front);
        step::finish(&mut self.front, &mut self.report);
        Ok(())
    }

    /// Removes a body, with what the systems have on it.
    pub(super) fn destroy_body(&mut self, body: BodyId) -> Result<(), Error> {
        bodies::remove(&mut self.front, body).map(|()| self.systems.remove_body(body))
    }

    /// Restores a snapshot, even in a world whose engine has failed.
    pub(super) fn roll_back(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        self.custom_actions.check_idle("restore")?;
        snapshot.restore(&mut self.front, &mut self.systems)?;
        #[cfg(feature = "save")]
        if !self.journal.rewind(snapshot.mark) {
            // The recording began after the snapshot, and starts over from here.
            let load = self.checkpoint()?;
            self.journal.note(|| load);
        }
        Ok(())
    }

    pub(super) fn load_save(&mut self, save: &Save) -> Result<(), Error> {
        self.custom_actions.check_idle("load")?;
        let _floats = StandardFloats::enter();
        let call = self.if_recording(|| save.to_call());
        // A replay must load what the game does, also on an engine whose state no file can hold.
        let exact = save.exact.as_ref().filter(|_| !matches!(call, Some(Call::Load(_))));
        (self.front, self.systems) = match exact.and_then(|exact| exact.resume(&self.front)) {
            Some(world) => world,
            None => load::world(&self.front.store.backend, &save.world)?,
        };
        call.into_iter().for_each(|call| self.journal.note(|| call));
        Ok(())
    }

    /// The call from which a replay goes on exactly as this world will. On an engine whose state no
    /// file can hold, the world is first loaded from its own neutral state.
    #[cfg(feature = "save")]
    pub(super) fn checkpoint(&mut self) -> Result<Call, Error> {
        match Save::new(&self.front, &self.systems).to_call() {
            Call::Load(_) => self.reload(None),
            exact => Ok(exact),
        }
    }

    /// Moves the running world to a new engine of the same kind as `backend`, or of its own kind.
    /// Returns the call that a recording needs. If it fails, nothing has changed.
    pub(super) fn reload(&mut self, backend: Option<&GuardedBackend>) -> Result<Call, Error> {
        let _floats = StandardFloats::enter();
        let (old, saved) = (&self.front.store, save::world(&self.front, &self.systems));
        let (mut front, systems) = load::world(backend.unwrap_or(&old.backend), &saved)?;
        // A save leaves out what the last step told the game.
        front.store.events.published = old.events.published.clone();
        front.store.moved = old.moved.clone();
        (self.front, self.systems) = (front, systems);
        Ok(Call::Load(saved.into()))
    }

    #[inline]
    pub(super) fn check_working(&self) -> Result<(), Error> {
        self.front.store.backend.check_working()
    }
}
