//! Time and gravity.

use std::sync::Arc;

use physics_api::Executor;
use physics_api::limits::{MAX_DT, MAX_GRAVITY, MIN_DT};
use physics_api::prelude::*;

use super::Outcome;
use crate::game::Game;
use crate::rng::CallRng;

pub fn step(game: &mut Game, rng: &mut CallRng) -> Outcome {
    let dt = rng.number(0.004..=0.034, MIN_DT..=MAX_DT);
    // Enough for bodies to fall asleep, now and then.
    let steps = if rng.one_in(40) { 40 } else { rng.choose(&[1, 1, 1, 3]) };
    (0..steps).try_for_each(|_| game.step(dt))?;
    game.check_numbers();
    Ok(())
}

pub fn advance(game: &mut Game, rng: &mut CallRng) -> Outcome {
    let mut clock = FixedStep::new(rng.number(0.004..=0.034, MIN_DT..=MAX_DT))?.max_steps(1)?;
    if clock.advance(&mut game.world, rng.number(0.0..=0.1, 0.0..=f32::MAX))? == 1 {
        assert_eq!(clock.contact_events(), game.world.contact_events());
        game.apply_events();
    }
    for body in game.world.bodies() {
        let pose = clock.pose(&game.world, body.id()).unwrap();
        assert!(pose.position.is_finite() && pose.rotation.is_finite());
    }
    Ok(())
}

pub fn set_gravity(game: &mut Game, rng: &mut CallRng) -> Outcome {
    let gravity = if rng.one_in(2) { rng.vector(10.0, MAX_GRAVITY) } else { Vec3::Y * -9.81 };
    game.world.set_gravity(gravity)?;
    assert_eq!(game.world.gravity(), gravity);
    Ok(())
}

/// Starts a thread for each of so many helpers.
struct NewThreads(usize);

impl Executor for NewThreads {
    fn helpers(&self) -> usize {
        self.0
    }

    fn spawn(&self, job: Box<dyn FnOnce() + Send>) {
        std::thread::spawn(job);
    }
}

pub fn set_executor(game: &mut Game, rng: &mut CallRng) -> Outcome {
    let helpers = rng.choose(&[None, None, Some(0), Some(1), Some(2)]);
    game.world.set_executor(helpers.map(|count| Arc::new(NewThreads(count)) as _));
    Ok(())
}

pub fn set_profiling(game: &mut Game, rng: &mut CallRng) -> Outcome {
    let profiling = rng.one_in(2);
    game.world.set_profiling(profiling);
    game.step(0.01).map(|()| assert_eq!(game.world.profile().is_empty(), !profiling))
}
