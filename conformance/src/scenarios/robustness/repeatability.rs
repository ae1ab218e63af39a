//! Determinism: the same calls give the same bits.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use physics_api::{Ability, Executor, Support};

use crate::Log;
use crate::scenarios::helpers::*;

scenarios! { "repeatability" in "repeatability.rs":
    Contract same_calls "Two worlds that get the same calls have the same bits and events.",
    Contract thread_counts "The number of threads changes no bit.",
    Contract executor "A game's executor changes no bit, whichever of its helpers turn up.",
    Contract other_worlds "Other worlds, on this thread or on others, change no bit.",
    Contract moved_between_threads "A world can be stepped by a different thread each time.",
}

/// A pile, a paddle that stirs it and a motor, so that any difference grows.
fn chaotic_scene(trial: &Trial, threads: usize, bodies: usize) -> Fallible<Scene> {
    let mut scene = trial.scene(WorldDef::default().threads(threads))?;
    scene.add_body(floor().collider(cube(2.0).sensor(true)))?;
    pile(&mut scene, 16)?;
    // A wall, to give the threads enough contacts to share.
    for index in 0..bodies {
        let (column, row) = ((index % 25) as f32, (index / 25) as f32);
        scene.add_body(block(Vec3::new(1.01 * column + 0.3 * row - 12.0, row, 2.0)))?;
    }
    scene.add_body(kinematic(cuboid(4.0, 0.5, 0.2), up(0.3)).angular_velocity(up(2.0)))?;
    let fan = scene.add_body(dynamic(cuboid(2.0, 0.1, 0.3), Vec3::new(1.0, 1.2, -0.5)))?;
    let hinge = JointDef::hinge(Attachment::World, fan, Vec3::new(1.0, 1.2, -0.5), Vec3::Y);
    scene.add_joint(hinge.motor(Motor::velocity(-5.0, 500.0)))?;
    Ok(scene)
}

/// Runs for 1.5 s, taking each step through `step`, and replaces a body on the way.
fn outcome(
    mut scene: Scene,
    mut step: impl FnMut(&mut Scene) -> Fallible,
) -> Fallible<(Vec<u32>, Log)> {
    for count in 0..90 {
        if count == 45 {
            let victim = scene.bodies().nth(3).ok_or("the pile is gone")?.id();
            scene.remove_body(victim)?;
            scene.add_body(block(up(3.0)).linear_velocity(up(-8.0)))?;
        }
        step(&mut scene)?;
    }
    Ok((scene.state_bits(), scene.take_log()))
}

fn plain_step(scene: &mut Scene) -> Fallible {
    Ok(scene.step(DT)?)
}

fn compare(trial: &Trial, case: &str, one: &(Vec<u32>, Log), other: &(Vec<u32>, Log)) {
    let differing = one.0.iter().zip(&other.0).filter(|(one, other)| one != other).count();
    trial.count(format!("numbers that differ {case}"), differing, 0);
    trial.holds(format!("the events are the same {case}"), one.1 == other.1);
}

fn same_calls(trial: &Trial) -> Fallible {
    let first = outcome(chaotic_scene(trial, 1, 25)?, plain_step)?;
    trial.holds("there is turmoil", first.1.contacts.len() > 50);
    compare(trial, "the second time", &first, &outcome(chaotic_scene(trial, 1, 25)?, plain_step)?);
    Ok(())
}

fn thread_counts(trial: &Trial) -> Fallible {
    let alone = outcome(chaotic_scene(trial, 1, 200)?, plain_step)?;
    for threads in [2, 3] {
        let shared = outcome(chaotic_scene(trial, threads, 200)?, plain_step)?;
        compare(trial, &format!("on {threads} threads"), &alone, &shared);
    }
    Ok(())
}

/// Offers from none to three helpers. Of five jobs it runs one on the spot, and drops one.
#[derive(Default)]
struct Unreliable {
    offers: AtomicUsize,
    jobs: AtomicUsize,
}

impl Executor for Unreliable {
    fn helpers(&self) -> usize {
        self.offers.fetch_add(1, Relaxed) % 4
    }

    fn spawn(&self, job: Box<dyn FnOnce() + Send>) {
        match self.jobs.fetch_add(1, Relaxed) % 5 {
            0 => job(),
            1 => drop(job),
            _ => {
                // Even on a busy machine, these helpers are then in time.
                let (start, started) = std::sync::mpsc::channel();
                std::thread::spawn(move || start.send(()).map(|()| job()));
                _ = started.recv();
            }
        }
    }
}

fn executor(trial: &Trial) -> Fallible {
    let alone = outcome(chaotic_scene(trial, 1, 200)?, plain_step)?;
    let (mut scene, executor) = (chaotic_scene(trial, 1, 200)?, Arc::<Unreliable>::default());
    scene.set_executor(Some(executor.clone()));
    let has_threads = scene.support(Ability::Threads) != Support::Missing;
    compare(trial, "on the executor", &alone, &outcome(scene, plain_step)?);
    trial.holds("an engine with threads uses it", !has_threads || executor.jobs.load(Relaxed) > 0);
    Ok(())
}

fn other_worlds(trial: &Trial) -> Fallible {
    let run = || outcome(chaotic_scene(trial, 1, 0)?, plain_step);
    let alone = run()?;

    let mut other = chaotic_scene(trial, 1, 5)?;
    let interleaved = outcome(chaotic_scene(trial, 1, 0)?, |scene| {
        plain_step(&mut other).and(plain_step(scene))
    })?;
    compare(trial, "in turns with another", &alone, &interleaved);

    let results =
        std::thread::scope(|scope| [(); 3].map(|()| scope.spawn(run)).map(|thread| thread.join()));
    for (index, result) in results.into_iter().enumerate() {
        let result = result.map_err(|_| "a world's thread panicked")??;
        compare(trial, &format!("on thread {index} of three at once"), &alone, &result);
    }
    Ok(())
}

fn moved_between_threads(trial: &Trial) -> Fallible {
    let at_home = outcome(chaotic_scene(trial, 1, 0)?, plain_step)?;
    let abroad = outcome(chaotic_scene(trial, 1, 0)?, |scene| {
        std::thread::scope(|scope| scope.spawn(|| plain_step(scene)).join())
            .map_err(|_| "a step panicked")?
    })?;
    compare(trial, "on changing threads", &at_home, &abroad);
    Ok(())
}
