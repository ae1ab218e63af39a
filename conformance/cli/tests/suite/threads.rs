//! Worlds on different threads do not disturb each other.

use std::sync::Barrier;

use physics_api::AnyWorld;
use physics_conformance::{Engine, Scenario, Suite};

const THREADS: usize = 16;

/// The threads divide the first scenario of each topic between them, and each measurement must equal that of a run on
/// one thread.
#[test]
fn scenarios_measure_the_same_on_sixteen_threads_at_once() {
    let suite = Suite::standard();
    let mut scenarios = Vec::from_iter(suite.scenarios());
    scenarios.dedup_by_key(|scenario| scenario.name().split('/').next());
    for backend in AnyWorld::BACKENDS {
        let run = |scenario: &&Scenario| scenario.run(&Engine::built_in(backend).unwrap());
        let start = &Barrier::new(THREADS);
        let share = |first: usize| {
            start.wait();
            Vec::from_iter(scenarios.iter().skip(first).step_by(THREADS).map(run))
        };
        let shares = std::thread::scope(|scope| {
            let threads = Vec::from_iter((0..THREADS).map(|it| scope.spawn(move || share(it))));
            Vec::from_iter(threads.into_iter().map(|thread| thread.join().unwrap()))
        });
        for (place, alone) in scenarios.iter().map(run).enumerate() {
            assert_eq!(shares[place % THREADS][place / THREADS].checks, alone.checks, "{alone}");
        }
    }
}
