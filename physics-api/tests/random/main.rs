//! Model-based testing: random calls, valid and invalid, must do on each backend what a reference
//! model of the contract says.
//!
//! The calls are grouped into games, each with a world of its own. `STRESS_CALLS` sets the number
//! of calls on each backend, `STRESS_GAME_CALLS` the number in a game, `STRESS_SEED` the first
//! game's seed, and `STRESS_BACKEND` the only backend to run.

#![cfg(any(feature = "native", feature = "rapier", feature = "ode"))]

mod edge_cases;
mod game;
mod invariants;
mod model;
mod operations;
mod rng;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::Command;

use game::{Answer, Game};
use physics_api::prelude::*;

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().expect(name))
}

fn calls_in_a_game() -> u64 {
    setting("STRESS_GAME_CALLS", 100)
}

/// The calls of one game. Each call is stored as the seed of its own arguments, so that shrinking
/// can drop one without changing the others.
#[derive(Clone)]
struct Script {
    seed: u64,
    calls: Vec<u64>,
}

impl Script {
    fn new(seed: u64, calls: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        Self { seed, calls: Vec::from_iter((0..calls).map(|_| random.u64(..))) }
    }

    /// Returns the answer to each call, or the message of the panic.
    fn play(&self, backend: &str) -> Result<Vec<Answer>, String> {
        let play = || {
            let mut game = Game::new(backend, self.seed, self.seed % 3 == 2);
            let answers = Vec::from_iter(self.calls.iter().map(|&call| game.play(call)));
            game.finish();
            answers
        };
        catch_unwind(AssertUnwindSafe(play)).map_err(|panic| {
            let text = panic.downcast_ref::<&str>().map(|&text| text.to_owned());
            text.or(panic.downcast_ref::<String>().cloned()).unwrap_or_default()
        })
    }

    /// Drops calls for as long as the game still fails, and returns the names of those that remain.
    fn shrunk(mut self, backend: &str) -> Vec<&'static str> {
        let hook = std::panic::take_hook();
        std::panic::set_hook(Box::new(|_| {}));
        for length in [64, 16, 4, 1, 1] {
            for start in (0..self.calls.len()).step_by(length).rev() {
                let mut shorter = self.clone();
                shorter.calls.drain(start..self.calls.len().min(start + length));
                if shorter.play(backend).is_err() {
                    self = shorter;
                }
            }
        }
        std::panic::set_hook(hook);
        Vec::from_iter(self.calls.iter().map(|&call| operations::choose(call).0))
    }
}

/// Describes the first call that two backends answer differently, if they had to agree on it.
fn disagreement(one: &[Answer], other: &[Answer]) -> Option<String> {
    let (one, other) = one.iter().zip(other).find(|(one, other)| one.result != other.result)?;
    (one.must_agree && other.must_agree)
        .then(|| format!("{:?}, not {:?}", other.result, one.result))
}

#[test]
fn random_calls_keep_the_contract() {
    let only = std::env::var("STRESS_BACKEND").ok();
    let backends = only.as_deref().map_or(AnyWorld::BACKENDS.to_vec(), |only| vec![only]);
    let games = setting("STRESS_CALLS", 6000).div_ceil(calls_in_a_game());
    let mut failures = 0;
    for seed in (setting("STRESS_SEED", 0)..).take(games as usize) {
        let (script, mut first) = (Script::new(seed, calls_in_a_game()), None::<Vec<Answer>>);
        for backend in &backends {
            let failure = match (script.play(backend), &first) {
                (Ok(answers), Some(first)) => disagreement(first, &answers),
                (Ok(answers), None) => first.replace(answers).and(None),
                (Err(panic), _) if games > 1 => Some(panic),
                (Err(panic), _) => {
                    Some(format!("{panic}, by {:?}", script.clone().shrunk(backend)))
                }
            };
            if let Some(failure) = failure {
                println!("STRESS_SEED={seed} on {backend}: {failure}");
                failures += 1;
            }
        }
    }
    let advice = "With STRESS_CALLS=1, one game is cut down to the calls that matter.";
    assert_eq!(failures, 0, "{advice}");
}

/// Games that reach what few others do.
#[test]
fn rare_games_keep_the_contract() {
    let games: &[(&str, &[u64])] = &[
        // A round of impacts must not depend on which contacts share a bundle.
        ("native", &[310_416, 310_471, 314_227]),
        // A direction must keep its bits each time that it is checked.
        ("native", &[310_033]),
        // The step of no length that restores an inertia must not see the last step's predictions.
        ("rapier", &[361_016, 361_660]),
        // A character that is moved in a very short step must keep to the speed limit.
        ("native", &[313_127]),
        // The position correction must not spin a body that is stuck between a floor and a mound.
        ("native", &[1905]),
        // An island whose numbers overflow in QuickStep diverges, and the world carries on.
        ("ode", &[370_643]),
    ];
    for (backend, seeds) in games.iter().filter(|game| AnyWorld::BACKENDS.contains(&game.0)) {
        for &seed in *seeds {
            assert_eq!(Script::new(seed, 100).play(backend).err(), None, "seed {seed}");
        }
    }
}

/// Output from an engine's C code bypasses the test harness's capture, so this runs a child
/// process.
#[test]
fn random_calls_print_nothing() {
    let run = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", "random_calls_keep_the_contract", "--nocapture", "--quiet"])
        // With more threads, the harness remarks on a test that takes over a minute.
        .args(["--test-threads", "1"])
        .env("STRESS_CALLS", setting("STRESS_CALLS", 2000).min(20_000).to_string())
        .output()
        .unwrap();
    let text = String::from_utf8_lossy(&[run.stdout, run.stderr].concat()).into_owned();
    let is_the_harness = |line: &&str| {
        ["", ".", "running 1 test"].contains(line) || line.starts_with("test result: ok. 1 passed")
    };
    assert!(run.status.success() && text.lines().all(|line| is_the_harness(&line)), "{text}");
}
