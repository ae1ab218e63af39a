//! Times the plugin beside the bare API, Bevy without physics, avian3d and bevy_rapier3d.
//!
//! The arguments name scenes of the benchmarks that have no joints or players. All run on one thread
//! with their own default settings, and take turns. The times are that thread's CPU time.

mod contenders;

use std::process::ExitCode;
use std::time::Duration;

use cpu_time::ThreadTime;
use physics_bench_scenes::{BENCHMARKS, Benchmark};

use contenders::CONTENDERS;

/// The frames in each turn. Turns spread a change in the machine's load over all contenders.
const TURN: usize = 20;

fn main() -> ExitCode {
    let mut names = Vec::from_iter(std::env::args().skip(1));
    if names.is_empty() {
        names = ["pyramid", "pile", "terrain", "idle"].map(String::from).into();
    }
    for name in names {
        let Some(benchmark) = BENCHMARKS.iter().find(|benchmark| benchmark.name == name) else {
            eprintln!("There is no scene named {name}.");
            return ExitCode::FAILURE;
        };
        compare(benchmark);
    }
    ExitCode::SUCCESS
}

fn compare(benchmark: &Benchmark) {
    let scene = (benchmark.build)();
    let mut games = CONTENDERS.map(|(_, stage)| (stage(&scene), Duration::ZERO));
    for (game, _) in &mut games {
        // The first step takes the bodies in.
        (0..scene.lead_in.max(1)).for_each(|_| game.frame());
    }
    let turns = benchmark.steps.div_ceil(TURN);
    for _ in 0..turns {
        for (game, time) in &mut games {
            let start = ThreadTime::now();
            (0..TURN).for_each(|_| game.frame());
            *time += start.elapsed();
        }
    }

    // The mean height shows whether all have simulated the same thing.
    println!("{:<16} {:>10} {:>8} {:>12}", benchmark.name, "ms/frame", "ratio", "mean height");
    let bare = games[0].1;
    for ((name, _), (game, time)) in CONTENDERS.iter().zip(&mut games) {
        let (per_frame, heights) =
            (1e3 * time.as_secs_f64() / (turns * TURN) as f64, game.heights());
        let height = heights.iter().sum::<f32>() / heights.len() as f32;
        println!(
            "  {name:<14} {per_frame:>10.3} {:>8.3} {height:>12.2}",
            time.div_duration_f64(bare)
        );
    }
}
