//! Checking properties on many scenes.

use std::num::NonZeroUsize;
use std::panic::resume_unwind;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{iter, thread};

use super::{Counterexample, Family, Property, Rate, SceneDef, Verdict, check};
use crate::Engine;

/// The properties to check, and the seeds of the scenes to check them on.
#[derive(Clone, Debug)]
#[must_use]
pub struct Survey {
    seeds: Vec<u64>,
    properties: Vec<Property>,
    threads: NonZeroUsize,
}

/// One scene on every engine.
struct Checked {
    seed: u64,
    family: Family,
    bodies: usize,
    /// By engine.
    verdicts: Vec<Vec<Verdict>>,
}

impl Survey {
    /// The seeds from zero up to this are the quick set: some scenes of each family.
    pub const QUICK: u64 = 70;

    /// A survey of every property, on the scenes of these `seeds`, with a thread for each core.
    pub fn new(seeds: impl IntoIterator<Item = u64>) -> Self {
        Self {
            seeds: seeds.into_iter().collect(),
            properties: Property::ALL.to_vec(),
            threads: thread::available_parallelism().unwrap_or(NonZeroUsize::MIN),
        }
    }

    /// Checks these `properties` alone.
    pub fn only(self, properties: impl IntoIterator<Item = Property>) -> Self {
        Self { properties: properties.into_iter().collect(), ..self }
    }

    /// Runs this many scenes at once, which changes no result.
    pub fn threads(self, threads: NonZeroUsize) -> Self {
        Self { threads, ..self }
    }

    /// How many scenes it has.
    pub fn scene_count(&self) -> usize {
        self.seeds.len()
    }

    /// Runs each scene on each engine, and calls `progress` after each scene. The rates are by
    /// property, and then by engine.
    pub fn run(&self, engines: &[Engine], progress: impl Fn() + Sync) -> Vec<Rate> {
        let scenes = &self.map_seeds(|seed| {
            let checked = [SceneDef::generate(seed), SceneDef::level(seed)].map(|scene| {
                let verdicts = engines.iter().map(|engine| check(&scene, &self.properties, engine));
                let (family, bodies) = (scene.family(), scene.body_count());
                Checked { seed, family, bodies, verdicts: verdicts.collect() }
            });
            progress();
            checked
        });
        let rates = self.properties.iter().flat_map(|&property| {
            let engines = engines.iter().enumerate();
            engines
                .map(move |(index, engine)| tally(scenes.as_flattened(), property, index, engine))
        });
        rates.collect()
    }

    /// Runs `job` for each seed in parallel. The results are in no particular order.
    ///
    /// These are plain threads. A rayon worker that waits for a step in an engine's own pool would
    /// steal the next scene meanwhile, and the next, until its stack overflows.
    fn map_seeds<T: Send>(&self, job: impl Fn(u64) -> T + Sync) -> Vec<T> {
        let taken = AtomicUsize::new(0);
        let work = || {
            let seeds = iter::from_fn(|| self.seeds.get(taken.fetch_add(1, Ordering::Relaxed)));
            Vec::from_iter(seeds.map(|&seed| job(seed)))
        };
        thread::scope(|scope| {
            let count = self.threads.get().min(self.seeds.len());
            let workers = Vec::from_iter((0..count).map(|_| scope.spawn(work)));
            let results = workers.into_iter().map(|worker| worker.join());
            results.flat_map(|result| result.unwrap_or_else(|panic| resume_unwind(panic))).collect()
        })
    }
}

/// The rate of `engine`, which has this `index` among the engines.
fn tally(scenes: &[Checked], property: Property, index: usize, engine: &Engine) -> Rate {
    let (mut checked, mut failures) = (0, Vec::new());
    for &Checked { seed, family, bodies, ref verdicts } in scenes {
        let Some(verdict) = verdicts[index].iter().find(|it| it.property == property) else {
            continue;
        };
        checked += 1;
        if !verdict.holds() {
            let measured = verdict.measured;
            failures.push(Counterexample { seed, family, bodies, measured });
        }
    }
    let known = engine.known_failures().iter().find(|known| known.property == property);
    Rate::new(property, engine.name(), checked, failures, known.cloned())
}
