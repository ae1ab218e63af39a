//! `conformance simulate`: a scene's motion as CSV.

use std::io::{self, IsTerminal};

use indicatif::ProgressBar;
use physics_api::prelude::*;
use physics_conformance::DT;

use crate::arguments::SimulateOptions;
use crate::failure::Failure;
use crate::output;
use crate::source::{self, Playback, Source};

const HEADER: &str = "step,body,name,x,y,z,qx,qy,qz,qw,vx,vy,vz,wx,wy,wz\n";

pub fn run(options: &SimulateOptions) -> Result<(), Failure> {
    let source = source::read(&options.input)?;
    if let (Source::Recording(_), Some(_)) = (&source, options.dt) {
        return Err(Failure::Usage("a recording has its own steps: leave out --dt".into()));
    }
    let steps = source.steps(options.steps);
    let mut def = WorldDef::default().threads(options.threads);
    def.backend.clone_from(&options.backend);
    let mut playback = Playback::new(&source, AnyWorld::new(def)?)?;

    // On a terminal the rows themselves show the progress.
    let progress = if io::stdout().is_terminal() {
        ProgressBar::hidden()
    } else {
        output::progress_bar(steps.into())
    };
    output::print(HEADER)?;
    for step in 0..=steps {
        if step > 0 {
            for loss in playback.step(options.dt.unwrap_or(DT))? {
                progress.suspend(|| output::tell("warning", loss));
            }
            progress.inc(1);
        }
        let mut rows = String::new();
        for body in playback.moving_bodies() {
            let (place, name) = (body.id().index(), cell(&playback.name(body.id())));
            rows += &format!("{step},{place},{name},{}\n", state(&body));
        }
        if !output::print_more(&rows)? {
            break;
        }
    }
    Ok(())
}

/// A body's state as CSV cells. Each number has the fewest digits that parse back to the same bits.
fn state(body: &impl Body) -> String {
    let [position, linear, angular] =
        [body.position(), body.linear_velocity(), body.angular_velocity()].map(<[f32; 3]>::from);
    let numbers = [&position[..], &body.rotation().to_array(), &linear, &angular].concat();
    Vec::from_iter(numbers.iter().map(|number| format!("{number:?}"))).join(",")
}

/// Escapes `name` so that a spreadsheet reads it as text. A spreadsheet runs a cell that starts
/// like a formula, and in many locales it splits cells at semicolons.
fn cell(name: &str) -> String {
    let is_formula =
        name.starts_with(['\t', '\r']) || name.trim_start().starts_with(['=', '+', '-', '@']);
    let text = if is_formula { format!("'{name}") } else { name.to_owned() };
    if text.contains([',', ';', '"', '\t', '\r', '\n']) {
        format!("\"{}\"", text.replace('"', "\"\""))
    } else {
        text
    }
}
