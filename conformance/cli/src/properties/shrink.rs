//! `conformance shrink`: one generated scene in detail.

use physics_conformance::Engine;
use physics_conformance::properties::{Property, Sample, SceneDef, Trace, check, shrink};

use super::{files, select};
use crate::arguments::{self, ShrinkOptions};
use crate::failure::Failure;
use crate::output;
use crate::table::{Table, heading};

/// About how many moments of a run are shown.
const ROWS: usize = 20;

/// Judges the scene and the level on each engine, and shrinks it for the first property that each breaks.
pub fn run(options: &ShrinkOptions) -> Result<(), Failure> {
    let properties = select(&options.filters)?;
    let scenes = [SceneDef::generate(options.seed), SceneDef::level(options.seed)];
    let engines = arguments::engines(&options.backends)?;
    let (mut failed, mut judged) = (0, 0);
    for (scene, engine) in scenes.iter().flat_map(|scene| engines.iter().map(move |it| (scene, it)))
    {
        let verdicts = check(scene, &properties, engine);
        if verdicts.is_empty() {
            continue;
        }
        let (seed, family, bodies) = (scene.seed(), scene.family(), scene.body_count());
        let title = format!("Seed {seed} on {}: {family}, bodies: {bodies}", engine.name());
        let lines: String = verdicts.iter().map(|verdict| format!("  {verdict}\n")).collect();
        output::print(&(heading(&title) + &lines))?;

        let broken = Vec::from_iter(verdicts.iter().filter(|verdict| !verdict.holds()));
        (failed, judged) = (failed + broken.len(), judged + verdicts.len());
        if let Some(property) = broken.first().map(|verdict| verdict.property) {
            let scene = scene.clone();
            let scene = if options.whole { scene } else { shrink(scene, property, engine) };
            output::print(&details(&scene, property, engine))?;
            if let Some(folder) = &options.saves {
                files::write(&scene, property, engine, folder)?;
            }
        }
    }
    if failed == 0 { Ok(()) } else { Err(Failure::Properties { failed, rates: judged }) }
}

fn details(scene: &SceneDef, property: Property, engine: &Engine) -> String {
    let mut text = String::new();
    for verdict in check(scene, &[property], engine) {
        text += &heading(&verdict.to_string());
    }
    text += &format!("{scene}\n");
    if !property.needs_bots()
        && let Some(trace) = Trace::record(scene, engine)
    {
        text += &motion(&trace.samples);
        text.extend(trace.breakdown.map(|breakdown| breakdown + "\n"));
    }
    text
}

fn motion(samples: &[Sample]) -> String {
    let mut table = Table::default();
    table.gap();
    table.header("s", ["energy", "momentum", "angular", "joints", "lost", "moved", "m/s", "rad/s"]);
    for sample in samples.chunks(samples.len().div_ceil(ROWS).max(1)).filter_map(<[_]>::last) {
        let Sample { time, energy, momentum, angular_momentum, joint_error, .. } = sample;
        let Sample { lost, displacement, speed, spin, .. } = sample;
        table.row(
            &format!("{time:.3}"),
            [
                format!("{energy:+.3}"),
                format!("{momentum:.3}"),
                format!("{angular_momentum:.3}"),
                format!("{joint_error:.3}"),
                lost.to_string(),
                format!("{displacement:.3}"),
                format!("{speed:.2}"),
                format!("{spin:.1}"),
            ],
        );
    }
    table.render()
}
