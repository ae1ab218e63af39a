//! Snapshots, saves, switching engine, and recordings.

use std::io::{self, Write};
use std::sync::{Arc, Mutex};

use physics_api::prelude::*;
use physics_api::{Recorder, Recording, Save};

use super::Outcome;
use crate::game::Game;
use crate::rng::CallRng;

/// A recording in memory.
#[derive(Clone, Default)]
pub struct RecordingBuffer {
    bytes: Arc<Mutex<Vec<u8>>>,
    /// Whether another engine has taken a step, after which a replay is not exact.
    is_mixed: bool,
}

impl Write for RecordingBuffer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.bytes.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Game {
    /// Ends the recording, and checks its replay. A replay lacks the refused calls and the queries,
    /// so this also shows that those changed nothing inside the engine.
    pub fn check_recording(&mut self) {
        assert_eq!(self.world.is_recording(), self.buffer.is_some());
        self.world.stop_recording().unwrap();
        let Some(buffer) = self.buffer.take() else { return };
        let recording = Recording::from_bytes(&buffer.bytes.lock().unwrap()).unwrap();
        let mut world = AnyWorld::new(WorldDef::default().backend(recording.backend())).unwrap();
        let mut replay = recording.replay(&mut world).unwrap();
        while replay.step(&mut world).unwrap().is_some() {}
        if !buffer.is_mixed {
            assert_eq!(replay.refusals(), [], "the replay");
            assert_eq!(world.state_hash(), self.world.state_hash(), "the replay");
        }
    }

    /// What no save, load or switch may change.
    fn states(&self) -> Vec<(Pose, Vec3, Vec3, bool)> {
        let bodies = self.world.bodies();
        bodies
            .map(|it| (it.pose(), it.linear_velocity(), it.angular_velocity(), it.is_sleeping()))
            .collect()
    }
}

pub fn snapshot(game: &mut Game, _: &mut CallRng) -> Outcome {
    let (snapshot, model) = (game.world.snapshot()?, game.model.clone());
    let before = game.fingerprint();
    let [first, second] = [(); 2].map(|()| {
        game.step(0.02).unwrap();
        let outcome = (game.fingerprint(), game.world.contact_events().to_vec());
        game.world.restore(&snapshot).unwrap();
        game.model = model.clone();
        outcome
    });
    assert!(first == second, "a step after a restore differs");
    assert!(game.fingerprint() == before, "a restore leaves a trace");
    let mut kept = game.snapshot.take().map_or(snapshot, |(old, ..)| old);
    game.world.snapshot_into(&mut kept)?;
    game.snapshot = Some((kept, model, game.world.state_hash()));
    Ok(())
}

pub fn restore(game: &mut Game, rng: &mut CallRng) -> Outcome {
    let Some((snapshot, model, hash)) = game.snapshot.as_ref().filter(|_| !rng.one_in(8)) else {
        rng.faults.push(crate::rng::Fault::Foreign);
        let other = AnyWorld::new(WorldDef::default().backend(game.world.backend_name()))?;
        return game.world.restore(&other.snapshot()?);
    };
    game.world.restore(snapshot)?;
    game.model = model.clone();
    assert_eq!(game.world.state_hash(), *hash, "the restored world");
    Ok(())
}

pub fn save(game: &mut Game, rng: &mut CallRng) -> Outcome {
    let save = match rng.below(3) {
        0 => game.world.save(),
        1 => Save::from_bytes(&game.world.save().to_bytes()).unwrap(),
        _ => Save::from_bytes(game.world.save().to_json().as_bytes()).unwrap(),
    };
    if save.exact_backend().is_some() {
        check_guest(game, &save)?;
    }
    let before = game.states();
    game.world.load(&save)?;
    assert_eq!(game.states(), before, "the loaded world");
    game.save = Some((save, game.model.clone()));
    Ok(())
}

/// A new world that loads `save` takes the next steps just as the game's does.
fn check_guest(game: &mut Game, save: &Save) -> Outcome {
    let mut guest = AnyWorld::new(WorldDef::default().backend(game.world.backend_name()))?;
    guest.load(save)?;
    assert_eq!(guest.save().diff(save), [], "the guest's own save");
    let snapshot = game.world.snapshot()?;
    let [theirs, ours] = [&mut guest, &mut game.world].map(|world| {
        // A file holds no code.
        let is_custom = |&(id, _): &_| matches!(world.action(id), Ok(Action::Custom(_)));
        let custom = Vec::from_iter(world.actions().filter(is_custom));
        custom.into_iter().for_each(|(id, _)| world.remove_action(id).unwrap());
        (0..3).for_each(|_| world.step(0.02).unwrap());
        world.save()
    });
    assert_eq!(theirs.diff(&ours), [], "the guest");
    game.world.restore(&snapshot)
}

pub fn load(game: &mut Game, _: &mut CallRng) -> Outcome {
    let Some((save, model)) = &game.save else { return Ok(()) };
    game.world.load(save).map(|()| game.model = model.clone())
}

/// Takes one step on another engine and switches back, so that the calls stay on the engine under
/// test.
pub fn switch_backend(game: &mut Game, rng: &mut CallRng) -> Outcome {
    let (home, before) = (game.world.backend_name(), game.fingerprint());
    assert!(game.world.switch_backend("abacus").is_err() && game.fingerprint() == before);
    let (away, before) = (rng.choose(AnyWorld::BACKENDS), game.states());
    game.world.switch_backend(away)?;
    assert_eq!((game.world.backend_name(), game.states()), (away, before), "the switched world");
    if let Some((snapshot, ..)) = game.snapshot.as_ref().filter(|_| away != home) {
        assert!(game.world.restore(snapshot).is_err(), "another engine's snapshot is restored");
    }
    game.buffer.iter_mut().for_each(|buffer| buffer.is_mixed |= away != home);
    game.step(0.02)?;
    game.world.switch_backend(home)
}

pub fn record(game: &mut Game, _: &mut CallRng) -> Outcome {
    game.check_recording();
    let buffer = RecordingBuffer::default();
    game.world.record(Recorder::new(buffer.clone()).unwrap()).map(|()| game.buffer = Some(buffer))
}
