//! Running the game's own actions, which may make any call on the world but a few.

use std::mem::take;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use physics_core::{Error, Wrench};

use super::WorldState;
use crate::persist::format::Call;
use crate::{Action, ActionId, BodyId};

#[derive(Default)]
pub(crate) struct Runner {
    is_running: bool,
    due: Vec<(ActionId, BodyId)>,
    /// The forces before the actions ran, to go back to if one fails.
    loads: Vec<(BodyId, Wrench)>,
}

impl Runner {
    /// Refuses `call` if a custom action is running.
    pub fn check_idle(&self, call: &str) -> Result<(), Error> {
        if self.is_running {
            return Err(Error::invalid("call", call, "made outside an action"));
        }
        Ok(())
    }
}

pub(super) fn run(world: &mut WorldState, dt: f32) -> Result<(), Error> {
    let actions = world.systems.actions.records.iter();
    let custom = actions.filter(|record| matches!(record.action, Action::Custom(_)));
    world.custom_actions.due.extend(custom.map(|record| (record.id, record.body)));
    if world.custom_actions.due.is_empty() {
        return Ok(());
    }
    // The actions borrow the whole world, so the lists are kept outside it meanwhile.
    let mut runner = take(&mut world.custom_actions);
    runner.loads.clear();
    runner.loads.extend(world.front.forces.by_handle(&world.front.store));
    world.custom_actions.is_running = true;
    let mut outcomes = runner.due.drain(..).map(|(id, body)| run_one(world, id, body, dt));
    let failure = outcomes.find(|outcome| !matches!(outcome, Ok(Ok(()))));
    drop(outcomes);
    if failure.is_some() {
        world.front.forces.restore(&mut world.front.store, &runner.loads);
        world.journal.note(|| Call::SetLoads(runner.loads.clone()));
    }
    world.custom_actions = runner;
    failure.map_or(Ok(()), |outcome| outcome.unwrap_or_else(|panic| resume_unwind(panic)))
}

/// Runs one action. A panic is caught and returned, so that the world can be put in order before
/// the game sees it.
fn run_one(
    world: &mut WorldState,
    id: ActionId,
    body: BodyId,
    dt: f32,
) -> std::thread::Result<Result<(), Error>> {
    let is_enabled = world.front.store.bodies.get(body).is_some_and(|body| body.enabled);
    let slot = world.systems.actions.custom_code(id).filter(|_| is_enabled);
    let Some(mut code) = slot.and_then(Option::take) else { return Ok(Ok(())) };
    let outcome = catch_unwind(AssertUnwindSafe(|| code.run(world, body, dt)));
    // The action may have removed or replaced itself.
    world.systems.actions.custom_code(id).map(|slot| slot.get_or_insert(code));
    outcome
}
