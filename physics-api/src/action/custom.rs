//! The game's own actions.

use std::fmt;
use std::mem::take;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use physics_core::{Backend, Error};

use super::Action;
use crate::front::Call;
use crate::handle::Handle;
use crate::{ActionId, BodyId, Simulation, World};

trait Code: Send + Sync {
    fn run(&mut self, world: &mut dyn World, body: BodyId, dt: f32) -> Result<(), Error>;
    fn copy(&self) -> Box<dyn Code>;
}

impl<F> Code for F
where
    F: FnMut(&mut dyn World, BodyId, f32) -> Result<(), Error> + Clone + Send + Sync + 'static,
{
    fn run(&mut self, world: &mut dyn World, body: BodyId, dt: f32) -> Result<(), Error> {
        self(world, body, dt)
    }

    fn copy(&self) -> Box<dyn Code> {
        Box::new(self.clone())
    }
}

/// The game's own code, from [`Action::custom`]. It equals nothing, not even itself. A file keeps
/// only its handle, for [`World::set_action`] to fill again.
pub struct CustomAction(
    /// Absent while it runs, and in what was read from a file.
    Option<Box<dyn Code>>,
);

impl Action {
    /// Calls `code` with the world, the body and `dt` before each step in which the body is enabled.
    /// It may do anything but step. These run before the ready-made actions, in the order of their
    /// handles.
    ///
    /// If one returns an error, the step returns that and is not taken. The forces that actions
    /// applied are taken back; their other changes stay.
    ///
    /// ```
    /// # use physics_api::prelude::*;
    /// let hover = Action::custom(|world, body, _dt| {
    ///     let down = Ray::new(world.body(body)?.position(), Vec3::NEG_Y).max_distance(2.0);
    ///     let ground = world.cast_ray(down, QueryFilter::default().exclude(body))?;
    ///     let lift = ground.map_or(0.0, |hit| 500.0 * (2.0 - hit.distance));
    ///     world.body_mut(body)?.apply_force(Vec3::Y * lift)
    /// });
    /// ```
    pub fn custom<F>(code: F) -> Self
    where
        F: FnMut(&mut dyn World, BodyId, f32) -> Result<(), Error> + Clone + Send + Sync + 'static,
    {
        Self::Custom(CustomAction(Some(Box::new(code))))
    }
}

#[cfg(feature = "save")]
impl CustomAction {
    pub(super) fn absent() -> Self {
        Self(None)
    }
}

impl Clone for CustomAction {
    fn clone(&self) -> Self {
        Self(self.0.as_ref().map(|code| code.copy()))
    }
}

impl PartialEq for CustomAction {
    fn eq(&self, _: &Self) -> bool {
        false
    }
}

impl fmt::Debug for CustomAction {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("CustomAction").finish_non_exhaustive()
    }
}

pub(crate) fn run_custom_actions<B: Backend + ?Sized>(
    world: &mut Simulation<B>,
    dt: f32,
) -> Result<(), Error> {
    let is_custom = |record: &&super::ActionRecord| matches!(record.action, Action::Custom(_));
    let front = &mut *world.front;
    front.scratch.due.extend(front.actions.iter().filter(is_custom).map(|it| (it.id, it.body)));
    if front.scratch.due.is_empty() {
        return Ok(());
    }
    let (mut due, mut loads) = (take(&mut front.scratch.due), take(&mut front.scratch.loads));
    loads.clear();
    loads.extend(front.pending_loads());
    world.front.acting = true;
    let outcome = due.drain(..).try_fold(Ok(()), |outcome: Result<_, Error>, (id, body)| {
        if outcome.is_err() { Ok(outcome) } else { run(world, id, body, dt) }
    });
    world.front.acting = false;
    if !matches!(outcome, Ok(Ok(()))) {
        world.front.restore_loads(&loads);
        world.front.journal.note(|| Call::SetLoads(loads.clone()));
    }
    (world.front.scratch.due, world.front.scratch.loads) = (due, loads);
    outcome.unwrap_or_else(|panic| resume_unwind(panic))
}

/// Holds back a panic, so that the world is whole for a game that catches it.
fn run<B: Backend + ?Sized>(
    world: &mut Simulation<B>,
    id: ActionId,
    body: BodyId,
    dt: f32,
) -> std::thread::Result<Result<(), Error>> {
    let is_enabled = world.front.bodies.get(body).is_some_and(|body| body.enabled);
    let Some(mut code) = home(world, id).filter(|_| is_enabled).and_then(Option::take) else {
        return Ok(Ok(()));
    };
    let outcome = catch_unwind(AssertUnwindSafe(|| code.run(world, body, dt)));
    // It may have removed or replaced itself.
    home(world, id).map(|home| home.get_or_insert(code));
    outcome
}

fn home<B: Backend + ?Sized>(
    world: &mut Simulation<B>,
    id: ActionId,
) -> Option<&mut Option<Box<dyn Code>>> {
    world.front.actions.get(id)?;
    match &mut world.front.actions[id.dense()].action {
        Action::Custom(CustomAction(code)) => Some(code),
        _ => None,
    }
}
