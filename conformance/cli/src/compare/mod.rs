//! `conformance compare`: one scene on several backends, step by step.

mod gap;
mod text;

use physics_api::import::Scene;
use physics_api::{Body, WorldDef};
use physics_conformance::DT;
use serde::Serialize;

use self::gap::{Gap, THRESHOLD, Track};
use crate::arguments::{self, CompareOptions};
use crate::failure::Failure;
use crate::output::{self, Destination};
use crate::playback::{self, Playback};

#[derive(Serialize)]
struct Comparison {
    file: String,
    backends: Vec<&'static str>,
    steps: u32,
    dt: f32,
    threshold: Gap,
    pairs: Vec<Pair>,
}

/// Two of the backends, and how far apart they have each moving body.
#[derive(Serialize)]
struct Pair {
    #[serde(skip)]
    places: [usize; 2],
    backends: [&'static str; 2],
    bodies: Vec<Track>,
}

pub fn run(options: &CompareOptions) -> Result<(), Failure> {
    let json = options.json.as_deref().map(Destination::claim).transpose()?;
    json.iter().try_for_each(|json| json.keep_off(&options.file, "scene"))?;
    let scene = playback::load(&options.file)?;
    let start = |name| Playback::new(&scene, WorldDef::default().backend(name));
    let playbacks = arguments::backends(&options.backends)?.into_iter().map(start);
    let mut playbacks = playbacks.collect::<Result<Vec<_>, _>>()?;
    if let [only] = &playbacks[..] {
        let only = only.backend();
        return Err(Failure::Usage(format!("compare needs two backends, but has only {only}")));
    }

    let comparison = compare(&scene, &mut playbacks, options.steps)?;
    output::print(&text::render(&comparison))?;
    json.map_or(Ok(()), |json| json.write_json(&comparison))
}

fn compare(scene: &Scene, playbacks: &mut [Playback], steps: u32) -> Result<Comparison, Failure> {
    let backends: Vec<_> = playbacks.iter().map(Playback::backend).collect();
    let places =
        (0..backends.len()).flat_map(|second| (0..second).map(move |first| [first, second]));
    let pair = |places: [usize; 2]| Pair {
        places,
        backends: places.map(|place| backends[place]),
        bodies: playback::moving_bodies(scene).map(|(body, name)| Track::new(body, name)).collect(),
    };
    let mut pairs: Vec<_> = places.map(pair).collect();

    let progress = output::progress_bar(steps.into());
    for step in 1..=steps {
        for playback in &mut *playbacks {
            for loss in playback.step(DT)? {
                progress.suspend(|| output::tell("warning", loss));
            }
        }
        for Pair { places, bodies, .. } in &mut pairs {
            for track in bodies {
                let [one, other] = places.map(|place| playbacks[place].body(track.body));
                track.record(step, Gap::between(one?.pose(), other?.pose()));
            }
        }
        progress.inc(1);
    }
    Ok(Comparison {
        file: scene.file.clone(),
        backends,
        steps,
        dt: DT,
        threshold: THRESHOLD,
        pairs,
    })
}
