//! Times the backends beside Rapier, Box3D and Jolt. `scripts/bench` builds and runs it.

mod chart;
mod child;
mod costs;
mod engines;
mod memory;
mod quality;
mod report;
mod trial;

use std::fs::File;
use std::io::{Write, stdout};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, RangedU64ValueParser};
use clap::{Parser, ValueEnum};
use physics_bench_scenes::{BENCHMARKS, Benchmark, Scene};
use physics_core::limits::MAX_THREADS;

use crate::child::Child;
use crate::engines::Engine;
use crate::report::Row;
use crate::trial::{Case, Local, Trial};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Times the backends beside Rapier, Box3D and Jolt. Only ratios within one run mean anything.
#[derive(Parser)]
struct Options {
    /// The scenes to run [default: all]
    #[arg(value_parser = PossibleValuesParser::new(BENCHMARKS.iter().map(|scene| scene.name)))]
    scenes: Vec<String>,
    /// The engines to run [default: all]
    #[arg(long = "engine", value_name = "NAME", value_delimiter = ',')]
    engines: Vec<Engine>,
    /// The numbers of threads to run on
    #[arg(long, value_name = "N", value_delimiter = ',', default_value = "1,2")]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..=MAX_THREADS as u64))]
    threads: Vec<usize>,
    /// The steps in a run [default: each scene's own]
    #[arg(long, value_name = "N")]
    steps: Option<NonZeroUsize>,
    /// Run each scene this many times as long, to judge its quality once it has had time to go wrong
    #[arg(long, value_name = "N", default_value = "1", conflicts_with = "steps")]
    longer: NonZeroUsize,
    /// How often to run each case
    #[arg(long, value_name = "N", default_value = "3")]
    repeats: NonZeroUsize,
    /// Also write the results to this file
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Also draw native's ratios into this SVG file, for the first number of threads
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
    /// Run each case in a process of its own, and give its peak memory (on Linux)
    #[arg(long)]
    memory: bool,
    /// Also show where the time of the backends' steps goes
    #[arg(long)]
    profile: bool,
    /// In place of the scenes, time streaming and other changes to a world
    #[arg(long)]
    costs: bool,
    /// The build of this program that runs rapier-simd8
    #[arg(long, value_name = "PROGRAM")]
    simd8: Option<PathBuf>,
    /// Run one case for the build that called this one
    #[arg(long, hide = true)]
    child: bool,
}

fn main() -> ExitCode {
    match run(&Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(options: &Options) -> Result<()> {
    if options.costs {
        return Ok(costs::print(options.repeats.get())?);
    }
    let engines = choose_engines(options)?;
    let create = |path: &PathBuf| {
        File::create(path).map_err(|error| format!("cannot write {}: {error}", path.display()))
    };
    let json = options.json.as_ref().map(create).transpose()?;
    let svg = options.chart.as_ref().map(create).transpose()?;
    let is_chosen = |benchmark: &&Benchmark| {
        options.scenes.is_empty() || options.scenes.iter().any(|name| name == benchmark.name)
    };

    let mut rows: Vec<Row> = Vec::new();
    for benchmark in BENCHMARKS.iter().filter(is_chosen) {
        let scene = engines::prepare(benchmark)?;
        let steps = options.steps.map_or(benchmark.steps * options.longer.get(), NonZeroUsize::get);
        let is_skipped =
            |engine| benchmark.is_huge && options.engines.is_empty() && engine != Engine::Native;
        let mut cases = Vec::new();
        for &threads in &options.threads {
            for &engine in engines.iter().filter(|&&it| it.can_run(&scene) && !is_skipped(it)) {
                let profiled = options.profile || engine.is_for_overhead();
                cases.push(Case { benchmark, engine, threads, steps, profiled });
            }
        }
        if options.child {
            return child::serve(&cases[0], &scene);
        }
        let results = repeat(&cases, &scene, options)?;
        for results in results.chunk_by(|one, other| one.0.threads == other.0.threads) {
            let table = report::summarize(results);
            report::write_table(&mut stdout(), &table)?;
            rows.extend(table);
        }
    }
    let means = report::means(&rows);
    report::write_means(&mut stdout(), &means)?;
    if let Some(mut file) = svg {
        let threads = options.threads[0];
        chart::write(&mut file, threads, &report::ratios(&rows, threads))?;
    }
    if let Some(mut file) = json {
        writeln!(file, "{:#}", serde_json::json!({ "results": rows, "means": means }))?;
    }
    Ok(())
}

/// The engines to run, after a warning about whatever would make the run unfair.
fn choose_engines(options: &Options) -> Result<Vec<Engine>> {
    let mut engines = Vec::new();
    for &engine in Engine::value_variants() {
        let named = options.engines.contains(&engine);
        if !named && (!options.engines.is_empty() || engine.name() == "ode-backend") {
            continue;
        }
        let missing = format!("{} needs another build: use scripts/bench", engine.name());
        if engine.is_built_in() || (engine == Engine::RapierSimd8 && options.simd8.is_some()) {
            engines.push(engine);
        } else if named {
            return Err(missing.into());
        } else {
            eprintln!("warning: {missing}");
        }
    }
    if cfg!(debug_assertions) {
        eprintln!("warning: this is not a release build: use scripts/bench");
    }
    if engines.contains(&Engine::Box3d)
        && !option_env!("CFLAGS").is_some_and(|flags| flags.contains("-DNDEBUG"))
    {
        eprintln!("warning: Box3D was built with its assertions: use scripts/bench");
    }
    Ok(engines)
}

fn repeat(cases: &[Case], scene: &Scene, options: &Options) -> Result<Vec<(Case, Vec<Trial>)>> {
    let mut results: Vec<_> = cases.iter().map(|&case| (case, Vec::new())).collect();
    for _ in 0..options.repeats.get() {
        for ((_, trials), trial) in results.iter_mut().zip(alternate(cases, scene, options)?) {
            trials.push(trial);
        }
    }
    Ok(results)
}

/// Runs the cases interleaved, a turn of each at a time, so that noise affects them all alike.
fn alternate(cases: &[Case], scene: &Scene, options: &Options) -> Result<Vec<Trial>> {
    let start = |case: &Case| match &options.simd8 {
        Some(program) if !case.engine.is_built_in() => Child::start(case, program),
        _ if options.memory => Child::start(case, &std::env::current_exe()?),
        _ => Local::start(case, scene),
    };
    let mut runners = cases.iter().map(start).collect::<Result<Vec<_>>>()?;
    for _ in 0..cases.first().map_or(0, Case::turns) {
        runners.iter_mut().try_for_each(|runner| runner.take_turn())?;
    }
    runners.into_iter().map(|runner| runner.finish()).collect()
}
