//! Checking properties on many scenes.

use rayon::prelude::*;

use super::{Counterexample, Property, Rate, SceneDef, check};
use crate::Engine;

/// The properties to check, and the seeds of the scenes to check them on.
#[derive(Clone, Debug)]
#[must_use]
pub struct Survey {
    seeds: Vec<u64>,
    properties: Vec<Property>,
}

impl Survey {
    /// Of every property, on the scenes of these `seeds`.
    pub fn new(seeds: impl IntoIterator<Item = u64>) -> Self {
        Self { seeds: seeds.into_iter().collect(), properties: Property::ALL.to_vec() }
    }

    /// Checks these `properties` alone.
    pub fn only(self, properties: impl IntoIterator<Item = Property>) -> Self {
        Self { properties: properties.into_iter().collect(), ..self }
    }

    /// Runs each scene on each engine, and calls `progress` after each scene. The rates are by
    /// property, and then by engine.
    ///
    /// Scenes run side by side on rayon's thread pool, which changes no result.
    pub fn run(&self, engines: &[Engine], progress: impl Fn() + Sync) -> Vec<Rate> {
        let scenes = self.seeds.par_iter().with_max_len(1).map(|&seed| {
            let scene = SceneDef::generate(seed);
            let verdicts = engines.iter().map(|engine| check(&scene, &self.properties, engine));
            let verdicts = Vec::from_iter(verdicts);
            progress();
            (seed, scene.family(), scene.body_count(), verdicts)
        });
        let scenes: Vec<_> = scenes.collect();

        let rate = |property: Property, (place, engine): (usize, &Engine)| {
            let (mut checked, mut failures) = (0, Vec::new());
            for &(seed, family, bodies, ref verdicts) in &scenes {
                if let Some(verdict) = verdicts[place].iter().find(|it| it.property == property) {
                    checked += 1;
                    let measured = verdict.measured;
                    let failure = Counterexample { seed, family, bodies, measured };
                    failures.extend((!verdict.holds()).then_some(failure));
                }
            }
            let known = engine.known_failures().iter().find(|known| known.property == property);
            Rate::new(property, engine.name(), checked, failures, known.cloned())
        };
        let rates = self.properties.iter().flat_map(|&property| {
            engines.iter().enumerate().map(move |engine| rate(property, engine))
        });
        rates.collect()
    }
}
