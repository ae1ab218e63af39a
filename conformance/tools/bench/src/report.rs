//! The results, summed up over the repeats.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;

use crate::engines::Engine;
use crate::quality::Quality;
use crate::trial::{Case, Trial};

/// One engine on one scene. Times are for a step, and medians over the repeats.
#[derive(Debug, Serialize)]
pub struct Row {
    scene: &'static str,
    engine: Engine,
    threads: usize,
    steps: usize,
    mean_ms: f64,
    /// The mean of each repeat, in the order in which they ran.
    repeats_ms: Vec<f64>,
    /// The difference between the fastest and the slowest repeat, as a fraction of the median.
    spread: f64,
    /// The mean time of the slowest 1% of steps.
    slowest_ms: f64,
    /// Its time over the fastest peer's, if any peer ran.
    ratio: Option<f64>,
    /// For the Rapier backend.
    overhead: Option<Overhead>,
    /// The quality of the first repeat. The engines are deterministic.
    quality: Quality,
    peak_mb: Option<f64>,
    /// The mean time of each stage in the first repeat.
    stages_ms: Vec<(String, f64)>,
    /// The share of the work that only one thread did, if the engine tells.
    serial: Option<f64>,
    #[serde(skip)]
    counts: bool,
}

/// What the Rapier backend costs over Rapier called directly, as fractions.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
struct Overhead {
    /// The extra time outside Rapier's step, relative to that step plus a game's own reading of
    /// poses and contacts.
    wrapper: f64,
    /// The extra time inside Rapier's step, for the hooks, soft CCD and iterations that the
    /// contract requires.
    settings: f64,
}

/// The rows for the engines that ran one scene on one number of threads.
pub fn summarize(results: &[(Case, Vec<Trial>)]) -> Vec<Row> {
    let mut rows: Vec<_> = results.iter().map(|(case, trials)| Row::new(case, trials)).collect();
    let peers = rows.iter().filter(|row| row.engine.is_peer());
    let fastest = peers.map(|row| row.mean_ms).reduce(f64::min);
    let matched = rows.iter().find(|row| row.engine == Engine::RapierMatched);
    let matched = matched.and_then(|row| row.stage("engine").zip(row.stage("reading")));
    for row in &mut rows {
        row.ratio = fastest.map(|fastest| row.mean_ms / fastest);
        if row.engine == Engine::RapierBackend {
            row.overhead =
                matched.zip(row.stage("engine")).map(|((plain, reading), engine)| Overhead {
                    wrapper: row.stages_ms.iter().map(|(_, time)| time).sum::<f64>()
                        / (engine + reading)
                        - 1.0,
                    settings: engine / plain - 1.0,
                });
        }
    }
    rows
}

impl Row {
    fn stage(&self, name: &str) -> Option<f64> {
        self.stages_ms.iter().find(|stage| stage.0 == name).map(|stage| stage.1)
    }

    fn new(case: &Case, trials: &[Trial]) -> Self {
        let repeats_ms: Vec<_> = trials.iter().map(|trial| trial.mean_ms).collect();
        let [least, mean_ms, most] = range_and_median(repeats_ms.clone());
        Self {
            scene: case.benchmark.name,
            engine: case.engine,
            threads: case.threads,
            steps: case.steps,
            mean_ms,
            repeats_ms,
            spread: (most - least) / mean_ms,
            slowest_ms: range_and_median(trials.iter().map(|trial| trial.slowest_ms).collect())[1],
            ratio: None,
            overhead: None,
            quality: trials[0].quality,
            peak_mb: trials[0].peak_mb,
            stages_ms: trials[0].stages_ms.clone(),
            serial: serial_share(&trials[0], case.threads),
            counts: case.benchmark.counts,
        }
    }
}

/// Amdahl's serial fraction: of the time that one thread would take, if the rest scaled perfectly.
fn serial_share(trial: &Trial, threads: usize) -> Option<f64> {
    let serial = trial.mean_ms - trial.parallel_ms;
    (trial.parallel_ms > 0.0).then(|| serial / (serial + threads as f64 * trial.parallel_ms))
}

/// The least, the median and the greatest.
fn range_and_median(mut values: Vec<f64>) -> [f64; 3] {
    values.sort_by(f64::total_cmp);
    let last = values.len() - 1;
    [values[0], values[last / 2].midpoint(values[last.div_ceil(2)]), values[last]]
}

/// Writes the rows from one call of [`summarize`].
pub fn write_table(out: &mut impl Write, rows: &[Row]) -> io::Result<()> {
    let Some(Row { scene, threads, steps, repeats_ms, .. }) = rows.first() else { return Ok(()) };
    writeln!(out, "{scene} (threads {threads}, steps {steps}, repeats {})", repeats_ms.len())?;
    let headings = [
        "ms/step",
        "spread",
        "worst 1%",
        "vs peer",
        "moved mm",
        "at end mm",
        "sunk mm",
        "joint mm",
        "lost",
        "peak MB",
    ];
    write_line(out, "engine", headings.map(String::from))?;
    let absent = || "-".to_owned();
    let millimetres =
        |length: Option<f32>| length.map_or_else(absent, |length| format!("{:.1}", 1e3 * length));
    for row in rows {
        let cells = [
            milliseconds(row.mean_ms),
            format!("{:.0}%", 100.0 * row.spread),
            milliseconds(row.slowest_ms),
            row.ratio.map_or_else(absent, |ratio| format!("{ratio:.2}")),
            millimetres(row.quality.displacement),
            millimetres(row.quality.last_displacement),
            millimetres(Some(row.quality.penetration)),
            millimetres(row.quality.joint_error),
            row.quality.lost.to_string(),
            row.peak_mb.map_or_else(absent, |peak| format!("{peak:.1}")),
        ];
        write_line(out, &row.engine.name(), cells)?;
        if !row.stages_ms.is_empty() {
            let stages = row.stages_ms.iter().filter(|(_, time)| *time > 0.002 * row.mean_ms);
            let stages = stages.map(|(name, time)| format!("{name} {}", milliseconds(*time)));
            let serial = row.serial.map(|share| format!("serial {:.1}%", 100.0 * share));
            writeln!(out, "    {}", Vec::from_iter(stages.chain(serial)).join(", "))?;
        }
    }
    if let Some(Overhead { wrapper, settings }) = rows.iter().find_map(|row| row.overhead) {
        let [wrapper, settings] =
            [wrapper, settings].map(|fraction| format!("{:+.1}%", 100.0 * fraction));
        writeln!(
            out,
            "  rapier-backend over rapier-matched: wrapper {wrapper}, settings {settings}"
        )?;
    }
    writeln!(out)
}

fn milliseconds(time: f64) -> String {
    format!("{time:.*}", if time < 1.0 { 4 } else { 2 })
}

/// Native's geometric mean ratio to the fastest peer, over the scenes that count and were run.
#[derive(Serialize)]
pub struct Mean {
    threads: usize,
    scenes: usize,
    ratio: f64,
}

/// Native's ratio on each scene that counts, on so many `threads`.
pub fn ratios(rows: &[Row], threads: usize) -> Vec<(&'static str, f64)> {
    let rows =
        rows.iter().filter(|it| it.counts && (it.engine, it.threads) == (Engine::Native, threads));
    rows.filter_map(|row| Some((row.scene, row.ratio?))).collect()
}

pub fn means(rows: &[Row]) -> Vec<Mean> {
    let mut logarithms = BTreeMap::<usize, Vec<f64>>::new();
    for row in rows.iter().filter(|row| row.counts && row.engine == Engine::Native) {
        if let Some(ratio) = row.ratio {
            logarithms.entry(row.threads).or_default().push(ratio.ln());
        }
    }
    let mean = |(threads, all): (usize, Vec<f64>)| Mean {
        threads,
        scenes: all.len(),
        ratio: (all.iter().sum::<f64>() / all.len() as f64).exp(),
    };
    logarithms.into_iter().map(mean).collect()
}

pub fn write_means(out: &mut impl Write, means: &[Mean]) -> io::Result<()> {
    means.iter().filter(|mean| mean.scenes > 1).try_for_each(|Mean { threads, scenes, ratio }| {
        writeln!(
            out,
            "native vs peer, geometric mean of {scenes} scenes (threads {threads}): {ratio:.2}"
        )
    })
}

fn write_line(out: &mut impl Write, engine: &str, cells: [String; 10]) -> io::Result<()> {
    write!(out, "  {engine:<14}")?;
    cells.iter().try_for_each(|cell| write!(out, " {cell:>9}"))?;
    writeln!(out)
}

#[cfg(test)]
mod tests {
    use physics_bench_scenes::BENCHMARKS;

    use super::*;

    fn result(engine: Engine, times: &[f64]) -> (Case, Vec<Trial>) {
        let trials = times.iter().map(|&mean_ms| Trial { mean_ms, ..Trial::default() });
        (
            Case { benchmark: &BENCHMARKS[0], engine, threads: 1, steps: 1, profiled: false },
            trials.collect(),
        )
    }

    fn staged(engine: Engine, stages: [(&str, f64); 2]) -> (Case, Vec<Trial>) {
        let (case, mut trials) = result(engine, &[stages[0].1 + stages[1].1]);
        trials[0].stages_ms = stages.map(|(name, time)| (name.to_owned(), time)).to_vec();
        (case, trials)
    }

    #[test]
    fn the_serial_share_is_of_the_work_of_all_threads() {
        let trial = Trial { mean_ms: 3.0, parallel_ms: 2.0, ..Trial::default() };
        assert_eq!(serial_share(&trial, 2), Some(0.2));
    }

    #[test]
    fn medians_are_held_against_the_fastest_peer() {
        let rows = summarize(&[
            result(Engine::Native, &[9.0, 1.0, 2.0]),
            staged(Engine::RapierBackend, [("engine", 3.0), ("adapter", 2.0)]),
            staged(Engine::RapierMatched, [("engine", 2.0), ("reading", 1.0)]),
            result(Engine::Rapier, &[16.0]),
            result(Engine::Box3d, &[7.0, 9.0]),
        ]);
        assert_eq!((rows[0].ratio, rows[0].spread), (Some(0.25), 4.0));
        assert_eq!(
            (rows[0].overhead, rows[1].overhead),
            (None, Some(Overhead { wrapper: 0.25, settings: 0.5 }))
        );
        let level = summarize(&[result(Engine::Native, &[3.0]), result(Engine::Box3d, &[3.0])]);
        assert_eq!(means(&Vec::from_iter(rows.into_iter().chain(level)))[0].ratio, 0.5);
    }
}
