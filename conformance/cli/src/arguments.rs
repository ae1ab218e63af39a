//! The command line.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::RangedU64ValueParser;
use clap::{Args, Parser, Subcommand, value_parser};
use physics_api::AnyWorld;
use physics_api::limits::{MAX_DT, MIN_DT};
use physics_conformance::Engine;
use physics_conformance::properties::Family;
use physics_conformance_input::{ModelOptions, backend};

use crate::diff::DiffOptions;
use crate::failure::Failure;

/// The most scenes in a survey. Their verdicts must fit in memory.
const MAX_SCENES: u64 = 10_000_000;

/// Runs the conformance suite on each backend, side by side; or runs your own scene.
#[derive(Parser)]
#[command(name = "conformance", version, args_conflicts_with_subcommands = true)]
#[command(after_help = "Exit status: 0 fine, 1 a check or engine failed, 2 bad usage or input.")]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub suite: SuiteOptions,
}

#[derive(Subcommand)]
pub enum Command {
    /// List the scenarios
    List,
    /// Check the properties on generated scenes, and say how often each backend breaks each
    Properties(PropertyOptions),
    /// Check one generated scene; if it fails, cut it down and describe it
    Shrink(ShrinkOptions),
    /// Name the bodies, fields and settings that differ between two save files
    Diff(DiffOptions),
    /// Run a scene, a save file or a recording on one backend, and print its motion as CSV
    Simulate(SimulateOptions),
    /// Run a scene, a save file or a recording on each backend, and say which bodies part ways
    Compare(CompareOptions),
}

#[derive(Args)]
pub struct SuiteOptions {
    /// Run only the scenarios whose names contain one of these
    #[arg(value_name = "FILTER")]
    pub filters: Vec<String>,
    /// Run on native, rapier or ode; may be repeated [default: all that are built in]
    #[arg(long = "backend", value_name = "NAME", value_parser = backend)]
    pub backends: Vec<String>,
    /// How many generated scenes to check too [default: the quick set, or none after a FILTER]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(..=MAX_SCENES))]
    pub scenes: Option<u64>,
    #[command(flatten)]
    pub survey: SurveyOptions,
    /// Also write the results as JSON
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// Also write DIR/index.html: one page with plots and 3D replays, which works offline
    #[arg(long, value_name = "DIR")]
    pub report: Option<PathBuf>,
}

#[derive(Args)]
pub struct PropertyOptions {
    /// Check only the properties whose names contain one of these
    #[arg(value_name = "FILTER")]
    pub filters: Vec<String>,
    /// Run on native, rapier or ode; may be repeated [default: all that are built in]
    #[arg(long = "backend", value_name = "NAME", value_parser = backend)]
    pub backends: Vec<String>,
    /// How many scenes to generate
    #[arg(long, value_name = "N", default_value_t = 1000)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..=MAX_SCENES))]
    pub scenes: usize,
    /// The seed of the first. The rest have the seeds that follow
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// Generate only heap, cloud, structure, demolition, tumbling, dropped or hung; may be repeated
    #[arg(long = "family", value_name = "NAME", value_parser = family)]
    pub families: Vec<Family>,
    /// Skip the scenes of more bodies, which take most of the time
    #[arg(long, value_name = "N")]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(12..))]
    pub max_bodies: Option<usize>,
    /// Also write the rates, and each failing seed, as JSON
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
    #[command(flatten)]
    pub survey: SurveyOptions,
}

#[derive(Args)]
pub struct ShrinkOptions {
    /// The scene's seed
    pub seed: u64,
    /// Check only the properties whose names contain one of these
    #[arg(value_name = "FILTER")]
    pub filters: Vec<String>,
    /// Run on native, rapier or ode; may be repeated [default: all that are built in]
    #[arg(long = "backend", value_name = "NAME", value_parser = backend)]
    pub backends: Vec<String>,
    /// Leave a failing scene as it is
    #[arg(long)]
    pub whole: bool,
    /// Save a failing scene in this folder, for `simulate`, `compare` and the playground
    #[arg(long, value_name = "DIR")]
    pub saves: Option<PathBuf>,
}

#[derive(Args)]
pub struct SurveyOptions {
    /// How many generated scenes to run at once [default: one for each core]
    #[arg(long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// For each property that fails, shrink a scene and save it in this folder
    #[arg(long, value_name = "DIR")]
    pub saves: Option<PathBuf>,
}

#[derive(Args)]
pub struct Input {
    /// A glTF, GLB, OBJ or STL scene, a save file or a recording
    pub file: PathBuf,
    #[command(flatten)]
    pub model: ModelOptions,
}

#[derive(Args)]
pub struct SimulateOptions {
    #[command(flatten)]
    pub input: Input,
    /// Run on native, rapier or ode [default: PHYSICS_BACKEND, else the first that is built in]
    #[arg(long, value_name = "NAME", value_parser = backend)]
    pub backend: Option<String>,
    /// How many steps to take [default: 300, or all of a recording]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub steps: Option<u32>,
    /// The length of a step, as a number or a fraction [default: 1/60]. A recording has its own
    #[arg(long, value_name = "SECONDS", value_parser = step_length)]
    #[arg(allow_negative_numbers = true)]
    pub dt: Option<f32>,
    /// How many threads a step may use
    #[arg(long, value_name = "N", default_value_t = 1, allow_negative_numbers = true)]
    pub threads: usize,
}

#[derive(Args)]
pub struct CompareOptions {
    #[command(flatten)]
    pub input: Input,
    /// Run on native, rapier or ode; give two or more [default: all that are built in]
    #[arg(long = "backend", value_name = "NAME", value_parser = backend)]
    pub backends: Vec<String>,
    /// How many steps to take [default: 300, or all of a recording]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub steps: Option<u32>,
    /// Exit with status 1 if the backends differ by more than chaos explains
    #[arg(long)]
    pub fail_on_difference: bool,
    /// Also write the comparison as JSON
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
    /// Also write DIR/index.html: one page with plots and 3D replays, which works offline
    #[arg(long, value_name = "DIR")]
    pub report: Option<PathBuf>,
}

/// The backends that were `named`, or else all that are built in.
pub fn backends(named: &[String]) -> Result<Vec<&str>, Failure> {
    match (named, AnyWorld::BACKENDS) {
        ([], []) => Err(Failure::Usage(
            "no backend is built in: build with the feature `native`, `rapier` or `ode`".to_owned(),
        )),
        ([], built_in) => Ok(built_in.to_vec()),
        _ => Ok(named.iter().map(String::as_str).collect()),
    }
}

/// An engine for each of the [`backends`], without duplicates.
pub fn engines(named: &[String]) -> Result<Vec<Engine>, Failure> {
    let mut engines = Vec::<Engine>::new();
    for name in backends(named)? {
        let engine = Engine::built_in(name)?;
        if engines.iter().all(|earlier| earlier.name() != engine.name()) {
            engines.push(engine);
        }
    }
    Ok(engines)
}

fn family(name: &str) -> Result<Family, String> {
    Family::ALL.iter().copied().find(|family| family.name() == name).ok_or_else(|| {
        let names = Vec::from_iter(Family::ALL.iter().map(|family| family.name()));
        format!("it must be one of {}", names.join(", "))
    })
}

fn step_length(text: &str) -> Result<f32, String> {
    let (above, below) = text.split_once('/').unwrap_or((text, "1"));
    let parse = |number: &str| number.trim().parse::<f32>().ok();
    let seconds = parse(above).zip(parse(below)).map(|(above, below)| above / below);
    seconds
        .filter(|seconds| (MIN_DT..=MAX_DT).contains(seconds))
        .ok_or_else(|| format!("it must be from {MIN_DT} to {MAX_DT}, such as 0.01 or 1/60"))
}
