//! A small, complete game, played without a window by a scripted player.
//!
//! It is written against the first release of `physics-api`, and stands for the games that depend
//! on it. **Never edit it to follow a change of the API**: if it ceases to compile or to pass, then
//! so do they, and the change is what must be mended.
//!
//! To escape from a quarry, the player opens a gate, knocks out a guard, blasts some crates off the
//! road, and drives a car through a barrier to the exit.

mod game;
mod level;
mod player;
mod screen;

use std::collections::HashSet;

use physics_api::LineKind;
use physics_api::prelude::*;

use game::{Deed, Game, Input};

type Fallible<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// A display that does not keep time with the physics, in s.
const FRAME_TIMES: [f32; 4] = [0.007, 0.016, 0.04, 0.021];

/// About a minute.
const MAX_FRAMES: usize = 3000;

const ALL_DEEDS: [Deed; 7] = [
    Deed::PressedSwitch,
    Deed::Fired,
    Deed::FelledGuard,
    Deed::Blasted,
    Deed::Boarded,
    Deed::BrokeBarrier,
    Deed::Escaped,
];

fn play_frame(game: &mut Game) -> Fallible {
    let input = player::decide(game)?;
    Ok(game.frame(input, FRAME_TIMES[game.state.frames % FRAME_TIMES.len()])?)
}

fn play_until(game: &mut Game, deed: Deed) -> Fallible {
    while !game.has(deed) {
        let (backend, deeds) = (game.world.backend_name(), &game.state.deeds);
        assert!(game.state.frames < MAX_FRAMES, "{backend}: no {deed:?} after {deeds:?}");
        play_frame(game)?;
    }
    Ok(())
}

#[test]
fn the_player_wins_on_every_backend() -> Fallible {
    for &backend in AnyWorld::BACKENDS {
        let mut game = Game::new(backend)?;
        play_until(&mut game, Deed::Escaped)?;
        assert_eq!(game.state.deeds, ALL_DEEDS, "{backend}");

        let bones = game.state.fallen.as_ref().ok_or("no ragdoll")?.poses(&game.world)?;
        assert!(bones.iter().all(|bone| (0.0..0.6).contains(&bone.position.y)), "{backend}");
        assert!(game.world.joint(game.state.level.bolt).is_err(), "{backend}");
    }
    Ok(())
}

#[test]
fn the_shut_gate_stops_a_player_who_skips_the_switch() -> Fallible {
    for &backend in AnyWorld::BACKENDS {
        let mut game = Game::new(backend)?;
        for _ in 0..60 {
            game.frame(Input::Walk(Vec3::NEG_Z), 0.05)?;
        }
        let hero = game.world.character(game.state.level.hero)?;
        let gap = hero.position().z - level::GATE.z;
        assert!((0.0..0.6).contains(&gap), "{backend}: {gap} m from the gate");
        assert!(hero.ground().is_some() && game.state.deeds.is_empty(), "{backend}");
    }
    Ok(())
}

#[test]
fn a_missed_shot_is_rolled_back() -> Fallible {
    for &backend in AnyWorld::BACKENDS {
        let mut game = Game::new(backend)?;
        while !matches!(player::decide(&game)?, Input::Fire(_)) {
            assert!(game.state.frames < MAX_FRAMES, "{backend}: the player never fires");
            play_frame(&mut game)?;
        }
        let checkpoint = game.checkpoint()?;
        play_until(&mut game, Deed::FelledGuard)?;
        let hash = game.world.state_hash();

        game.roll_back(&checkpoint)?;
        game.frame(Input::Fire(Vec3::X), 0.05)?;
        (0..30).try_for_each(|_| play_frame(&mut game))?;
        assert!(!game.has(Deed::FelledGuard), "{backend}");

        game.roll_back(&checkpoint)?;
        play_until(&mut game, Deed::FelledGuard)?;
        assert_eq!(game.world.state_hash(), hash, "{backend}");
    }
    Ok(())
}

#[test]
fn a_saved_game_is_won_on_other_engines() -> Fallible {
    let backends = AnyWorld::BACKENDS;
    for (place, &first) in backends.iter().enumerate() {
        let [second, third] = [1, 2].map(|ahead| backends[(place + ahead) % backends.len()]);
        let slot = tempfile::tempdir()?;
        let mut game = Game::new(first)?;
        play_until(&mut game, Deed::FelledGuard)?;
        game.save(slot.path())?;

        let mut game = Game::load(slot.path(), second)?;
        play_until(&mut game, Deed::BrokeBarrier)?;
        game.world.switch_backend(third)?;
        play_until(&mut game, Deed::Escaped)?;
        assert_eq!(game.world.backend_name(), third);
        assert_eq!(game.state.deeds, ALL_DEEDS, "{first}, {second}, {third}");
    }
    Ok(())
}

#[test]
fn the_screen_shows_the_level_and_the_time_of_a_step() -> Fallible {
    for &backend in AnyWorld::BACKENDS {
        let mut game = Game::new(backend)?;
        play_frame(&mut game)?;
        assert!(screen::timings(&game).is_empty(), "{backend}");
        game.world.set_profiling(true);
        play_until(&mut game, Deed::PressedSwitch)?;
        assert!(screen::timings(&game).iter().any(|(_, time)| !time.is_zero()), "{backend}");

        let kinds: HashSet<_> = screen::lines(&game)?.iter().map(|line| line.kind).collect();
        for kind in [LineKind::Fixed, LineKind::Kinematic, LineKind::Sensor, LineKind::Joint] {
            assert!(kinds.contains(&kind), "{backend}: no {kind:?} line");
        }
        let boom = screen::camera(&game)?.distance(game.eye()?);
        assert!((boom - screen::BOOM).abs() < 0.2, "{backend}: a boom of {boom} m");
    }
    Ok(())
}
