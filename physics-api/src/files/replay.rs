//! Reading a recording, and playing it again.

use std::collections::HashMap;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use physics_core::{Error, ShapeTable};

use super::{FileError, corrupt, cut_short, frames};
use crate::front::Call;
use crate::journal::Entry;
use crate::{JointId, World};

/// All that a game did to a world. What it rolled back is left out.
#[derive(Clone)]
pub struct Recording {
    backend: String,
    calls: Arc<[Call]>,
    is_cut_short: bool,
}

impl Recording {
    /// Reads a file. One that a crash has cut short gives the steps that are whole.
    ///
    /// # Errors
    ///
    /// If it cannot be read, lacks its beginning, is corrupt, is over 1 GiB or has a newer format.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, FileError> {
        super::read(path.as_ref(), Self::from_bytes)
    }

    /// Reads one from memory.
    ///
    /// # Errors
    ///
    /// As [`read`](Self::read).
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, FileError> {
        let mut rest = frames::open(bytes, frames::RECORDING, "recording")?;
        let (mut entries, mut shapes, mut is_cut_short) =
            (Vec::new(), ShapeTable::default(), false);
        while !rest.is_empty() && !is_cut_short {
            // A power cut can leave zeros where the last writes should be.
            let is_blank = rest.iter().all(|&byte| byte == 0);
            let frame = if is_blank { None } else { frames::next(&mut rest)? };
            is_cut_short = frame.is_none();
            let mut frame = frame.unwrap_or_default();
            while !frame.is_empty() {
                entries.push(shapes.during(|| rmp_serde::from_read(&mut frame)).map_err(corrupt)?);
            }
        }
        let Some(Entry::Backend(backend)) = entries.first() else { return Err(cut_short()) };
        let (backend, calls) = (backend.clone(), last_timeline(entries)?);
        if !matches!(calls.first(), Some(Call::Load(_))) {
            return Err(corrupt("it does not begin with a world"));
        }
        Ok(Self { backend, calls: calls.into(), is_cut_short })
    }

    /// The engine on which it began.
    pub fn backend(&self) -> &str {
        &self.backend
    }

    /// How many steps it has.
    pub fn steps(&self) -> usize {
        self.calls.iter().filter(|call| matches!(call, Call::Step(_))).count()
    }

    /// Whether its file ends in the middle of a write.
    pub fn is_cut_short(&self) -> bool {
        self.is_cut_short
    }

    /// Replaces all that is in `world` with the recording's beginning.
    ///
    /// # Errors
    ///
    /// As [`World::load`].
    pub fn replay(&self, world: &mut (impl World + ?Sized)) -> Result<Replay, Error> {
        let (joints, refusals) = Default::default();
        let mut replay = Replay { calls: self.calls.clone(), next: 1, steps: 0, joints, refusals };
        replay.perform(self.calls[0].clone(), world)?;
        while self.calls.get(replay.next).is_some_and(|call| !matches!(call, Call::Step(_))) {
            replay.perform_next(world);
        }
        Ok(replay)
    }
}

impl fmt::Debug for Recording {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Recording").field("backend", &self.backend).finish_non_exhaustive()
    }
}

/// Walks back from the end, and skips what each rewind undid.
fn last_timeline(mut entries: Vec<Entry>) -> Result<Vec<Call>, FileError> {
    let mut calls = Vec::new();
    while let Some(entry) = entries.pop() {
        match entry {
            Entry::Call(call) => calls.push(call),
            Entry::Rewind(count) if count <= entries.len() as u64 => {
                entries.truncate(count as usize)
            }
            Entry::Rewind(_) => return Err(corrupt("it goes back to a point that is yet to come")),
            Entry::Backend(_) => {}
        }
    }
    calls.reverse();
    Ok(calls)
}

/// A recorded call that a replay's world refused, such as one on a joint that broke only there.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Refusal {
    /// How many steps came before it.
    pub step: usize,
    /// Why.
    pub error: Error,
}

/// A recording that is being played, from [`Recording::replay`]. On the engine and the build that
/// recorded it, it gives the same bits and events.
pub struct Replay {
    calls: Arc<[Call]>,
    next: usize,
    steps: usize,
    /// For the joints that it has added, their handles here.
    joints: HashMap<JointId, JointId>,
    refusals: Vec<Refusal>,
}

impl Replay {
    /// Makes the calls up to the next step and takes it. Returns its length, or at the end `None`.
    ///
    /// # Errors
    ///
    /// If the step fails. Any other call that fails is a [`Refusal`], and the replay goes on.
    pub fn step(&mut self, world: &mut (impl World + ?Sized)) -> Result<Option<f32>, Error> {
        while let Some(call) = self.calls.get(self.next) {
            if let Call::Step(dt) = *call {
                world.step(dt)?;
                (self.next, self.steps) = (self.next + 1, self.steps + 1);
                return Ok(Some(dt));
            }
            self.perform_next(world);
        }
        Ok(None)
    }

    /// The calls that have been refused so far.
    pub fn refusals(&self) -> &[Refusal] {
        &self.refusals
    }

    fn perform_next(&mut self, world: &mut (impl World + ?Sized)) {
        let outcome = self.perform(self.calls[self.next].clone(), world);
        self.refusals.extend(outcome.err().map(|error| Refusal { step: self.steps, error }));
        self.next += 1;
    }

    fn perform(&mut self, call: Call, world: &mut (impl World + ?Sized)) -> Result<(), Error> {
        let here = |joint| self.joints.get(&joint).copied().unwrap_or(joint);
        let front = world.inner().0;
        match call {
            Call::Load(saved) => front.load(&saved).map(|()| self.joints.clear()),
            Call::Step(dt) => world.step(dt),
            Call::SetGravity(gravity) => world.set_gravity(gravity),
            Call::SetLoads(loads) => front.working().map(|front| front.restore_loads(&loads)),
            Call::Explode(explosion) => world.explode(explosion),
            Call::AddBody(def) => world.add_body(*def).map(drop),
            Call::RemoveBody(body) => world.remove_body(body),
            Call::AddCollider(body, def) => world.add_collider(body, *def).map(drop),
            Call::RemoveCollider(collider) => world.remove_collider(collider),
            Call::AddJoint(id, def) => {
                world.add_joint(*def).map(|new| _ = self.joints.insert(id, new))
            }
            Call::RemoveJoint(joint) => world.remove_joint(here(joint)),
            Call::AddVehicle(chassis, def) => world.add_vehicle(chassis, *def).map(drop),
            Call::RemoveVehicle(vehicle) => world.remove_vehicle(vehicle),
            Call::AddCharacter(def) => world.add_character(*def).map(drop),
            Call::RemoveCharacter(character) => world.remove_character(character),
            Call::AddAction(body, action) => world.add_action(body, action).map(drop),
            Call::SetAction(id, action) => world.set_action(id, action),
            Call::RemoveAction(action) => world.remove_action(action),
            Call::Body(id, call) => front.call_body(front.bodies.resolve(id)?, call),
            Call::Collider(id, call) => front.call_collider(front.colliders.resolve(id)?, call),
            Call::Joint(id, call) => front.call_joint(front.joints.resolve(here(id))?, call),
            Call::Vehicle(id, call) => front.call_vehicle(front.vehicles.resolve(id)?, call),
            Call::Character(id, call) => front.call_character(front.characters.resolve(id)?, call),
        }
    }
}

impl fmt::Debug for Replay {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Replay").field("steps", &self.steps).finish_non_exhaustive()
    }
}
