//! `conformance compare`: one file on several backends, step by step.

mod events;
mod page;
mod runs;
#[cfg(test)]
mod tests;
mod text;
mod track;

use std::collections::{BTreeMap, BTreeSet};

use physics_api::prelude::*;
use physics_conformance::chaos::{Gap, Spread, THRESHOLD};
use physics_conformance::{DT, Engine};
use serde::Serialize;

use self::runs::Runs;
use self::track::{Moment, TRAVEL_ALLOWANCE, Track};
use crate::arguments::{self, CompareOptions};
use crate::failure::Failure;
use crate::output::{self, Destination};
use crate::report::{Camera, Film, PageFile};
use crate::source::{self, Source};

#[derive(Serialize)]
struct Comparison {
    file: String,
    backends: Vec<&'static str>,
    steps: u32,
    /// The length of a step. For a recording it is the mean.
    dt: f32,
    threshold: Gap,
    travel_allowance: f32,
    pairs: Vec<Pair>,
    #[serde(skip)]
    films: Vec<Film>,
}

/// Two of the backends, and where they differ.
#[derive(Serialize)]
struct Pair {
    backends: [&'static str; 2],
    bodies: Vec<Track>,
    /// The first of each kind between the same bodies, earliest first.
    events: Vec<Event>,
    refusals: Vec<Refusal>,
    /// At each step, the time and the greatest distance between a body on the one and on the other,
    /// less the allowance for its travel.
    #[serde(skip)]
    distances: Vec<[f32; 2]>,
}

/// The gaps between two of the runs, before they are judged.
struct Gaps {
    /// The indices of the two runs.
    places: [usize; 2],
    tracks: BTreeMap<BodyId, Track>,
    distances: Vec<[f32; 2]>,
}

/// An event that only one of a pair has.
#[derive(Serialize)]
struct Event {
    step: u32,
    backend: &'static str,
    event: &'static str,
    bodies: Vec<String>,
    beyond_spread: bool,
}

/// A recorded call that only one of a pair refuses.
#[derive(Serialize)]
struct Refusal {
    step: usize,
    backend: &'static str,
    error: String,
}

pub fn run(options: &CompareOptions) -> Result<(), Failure> {
    let json = options.json.as_deref().map(Destination::reserve).transpose()?;
    json.iter().try_for_each(|json| json.refuse_same_file(&options.input.file, "scene"))?;
    let page = PageFile::reserve(
        options.report.as_deref(),
        [(Some(&options.input.file), "scene"), (options.json.as_deref(), "JSON file")],
    )?;
    let source = source::read(&options.input)?;
    let engines = arguments::backends(&options.backends)?.into_iter().map(Engine::built_in);
    let engines = engines.collect::<Result<Vec<_>, _>>()?;
    if let [only] = &engines[..] {
        let only = only.name();
        return Err(Failure::Usage(format!("compare needs two backends, but has only {only}")));
    }

    let file = options.input.file.display().to_string();
    let comparison = compare(file, &source, &engines, source.steps(options.steps), page.is_some())?;
    let outputs = [
        output::print(&text::render(&comparison)),
        json.map_or(Ok(()), |json| json.write_json(&comparison)),
        page.map_or(Ok(()), |page| page.write(&page::Page::new(&comparison))),
    ];
    outputs.into_iter().collect::<Result<(), _>>()?;
    if options.fail_on_difference { verdict(&comparison) } else { Ok(()) }
}

fn verdict(comparison: &Comparison) -> Result<(), Failure> {
    let differing = comparison.pairs.iter().filter(|pair| pair.differs());
    let pairs = Vec::from_iter(differing.map(|pair| pair.backends.join(" and ")));
    if pairs.is_empty() { Ok(()) } else { Err(Failure::Differences { pairs }) }
}

fn compare(
    file: String,
    source: &Source,
    engines: &[Engine],
    steps: u32,
    filmed: bool,
) -> Result<Comparison, Failure> {
    let runs = engines.iter().map(|engine| Runs::new(source, engine));
    let mut runs = runs.collect::<Result<Vec<_>, _>>()?;
    let places = (0..runs.len()).flat_map(|second| (0..second).map(move |first| [first, second]));
    let mut gaps = Vec::from_iter(places.map(|places| Gaps {
        places,
        tracks: BTreeMap::new(),
        distances: Vec::new(),
    }));
    let mut cameras =
        Vec::from_iter(runs.iter().filter(|_| filmed).map(|_| Camera::new(page::POSES)));

    let progress = output::progress_bar(steps.into());
    for step in 0..=steps {
        for run in runs.iter_mut().filter(|_| step > 0) {
            for warning in run.step(step)? {
                progress.suspend(|| output::tell("warning", warning));
            }
        }
        for (camera, Runs { playback, .. }) in cameras.iter_mut().zip(&runs) {
            camera.capture(&playback.world, playback.time);
        }
        for Gaps { places, tracks, distances } in &mut gaps {
            let [one, other] = places.map(|place| &runs[place].playback);
            let mut greatest = 0.0_f32;
            for body in one.moving_bodies() {
                let id = body.id();
                let track =
                    tracks.entry(id).or_insert_with(|| Track::new(id.index(), &one.name(id)));
                let poses = [body.pose(), other.world.body(id)?.pose()];
                let excess = track.record(Moment { step, time: one.time as f32 }, poses);
                greatest = greatest.max(excess.distance);
            }
            distances.push([one.time as f32, greatest]);
        }
        progress.set_position(step.into());
    }
    let spreads = Vec::from_iter(gaps.iter().map(|pair| pair.spreads(&runs, &gaps)));
    let judge = |(gaps, spreads)| Pair::new(&runs, gaps, &spreads, steps);
    let finish =
        |(camera, run): (Camera, &Runs)| camera.finish(&run.playback.world, run.playback.time);
    Ok(Comparison {
        file,
        backends: engines.iter().map(Engine::name).collect(),
        steps,
        dt: if steps > 0 { (runs[0].playback.time / f64::from(steps)) as f32 } else { DT },
        threshold: THRESHOLD,
        travel_allowance: TRAVEL_ALLOWANCE,
        pairs: gaps.into_iter().zip(spreads).map(judge).collect(),
        films: cameras.into_iter().zip(&runs).map(finish).collect(),
    })
}

impl Gaps {
    fn parts(&self, body: &BodyId) -> bool {
        self.tracks.get(body).is_some_and(|track| track.parted.is_some())
    }

    /// The spread that may explain each body's gap. An engine's own chaos does not count if all the
    /// others are steady and agree. That takes two others, as one may be steady by chance.
    fn spreads(&self, runs: &[Runs], all: &[Self]) -> BTreeMap<BodyId, Spread> {
        let mut spreads = runs::shared_spreads(&self.places.map(|place| &runs[place]));
        if runs.len() < 3 {
            return spreads;
        }
        let own = Vec::from_iter(runs.iter().map(|run| runs::shared_spreads(&[run])));
        let [first, second] = self.places;
        for (body, spread) in spreads.iter_mut().filter(|(body, _)| self.parts(body)) {
            let on = |place: usize| own[place].get(body).copied().unwrap_or_default();
            for [odd, other] in [[first, second], [second, first]] {
                let mut others = (0..runs.len()).filter(|&place| place != odd);
                let are_steady = others.all(|place| !on(place).greatest.exceeds(THRESHOLD));
                let agree = all.iter().all(|pair| pair.places.contains(&odd) || !pair.parts(body));
                if are_steady && agree {
                    *spread = on(other);
                }
            }
        }
        spreads
    }
}

impl Pair {
    fn new(runs: &[Runs], gaps: Gaps, spreads: &BTreeMap<BodyId, Spread>, steps: u32) -> Self {
        let Gaps { places, mut tracks, distances } = gaps;
        let runs = places.map(|place| &runs[place]);
        let spread = |body: &BodyId| spreads.get(body).copied().unwrap_or_default();
        tracks.iter_mut().for_each(|(body, track)| track.judge(spread(body)));

        let chaotic_events =
            BTreeSet::from_iter(runs.iter().flat_map(|run| run.chaotic_events(steps)));
        let (mut events, mut refusals) = (Vec::new(), Vec::new());
        for [own, other] in [runs, [runs[1], runs[0]]] {
            let backend = own.playback.backend();
            for (step, key @ (event, bodies)) in own.history.unmatched(&other.history, steps) {
                let is_chaotic =
                    bodies.iter().flatten().any(|it| spread(it).greatest.exceeds(THRESHOLD));
                let beyond_spread = !is_chaotic && !chaotic_events.contains(&key);
                let bodies = bodies.into_iter().flatten().map(|it| own.playback.name(it)).collect();
                events.push(Event { step, backend, event, bodies, beyond_spread });
            }
            let alone =
                own.playback.refusals().iter().filter(|it| !other.playback.refusals().contains(it));
            refusals.extend(alone.map(|it| Refusal {
                step: it.step + 1,
                backend,
                error: it.error.to_string(),
            }));
        }
        events.sort_by_key(|event| event.step);
        refusals.sort_by_key(|refusal| refusal.step);
        let backends = runs.map(|run| run.playback.backend());
        Self { backends, bodies: tracks.into_values().collect(), events, refusals, distances }
    }

    /// Whether anything differs that chaos does not explain.
    fn differs(&self) -> bool {
        self.bodies.iter().any(|body| body.beyond_spread)
            || self.events.iter().any(|event| event.beyond_spread)
            || !self.refusals.is_empty()
    }
}
