//! A step, as a list of stages.

use fearless_simd::Level;
use physics_core::{Report, Settings, Step};

use crate::broad_phase::BroadPhase;
use crate::ccd::Ccd;
use crate::finalize::{self, Finalizer};
use crate::narrow_phase::NarrowPhase;
use crate::parallel::Workers;
use crate::predict;
use crate::solver::Solver;
use crate::tuning::{MIN_PARALLEL_COLLIDERS, MIN_PARALLEL_PAIRS};
use crate::world::World;

/// The stages. They keep their buffers from step to step, and nothing that changes a result.
pub struct Pipeline {
    broad_phase: BroadPhase,
    narrow_phase: NarrowPhase,
    solver: Solver,
    ccd: Ccd,
    finalizer: Finalizer,
}

impl Pipeline {
    pub fn new(level: Level) -> Self {
        let (broad_phase, narrow_phase, ccd, finalizer) = Default::default();
        Self { broad_phase, narrow_phase, solver: Solver::new(level), ccd, finalizer }
    }

    /// Whether the next step is likely to have enough work for the worker pool.
    pub fn needs_workers(&self, world: &World) -> bool {
        self.finalizer.collider_count().max(world.bodies.disturbed.len()) >= MIN_PARALLEL_COLLIDERS
            || world.pairs.active.len() >= MIN_PARALLEL_PAIRS
    }

    pub fn step(
        &mut self,
        world: &mut World,
        step: &Step<'_>,
        settings: &Settings,
        report: &mut Report,
        workers: Workers,
    ) {
        workers.lap(&mut report.stopwatch, "adapter");
        world.activate_woken_bodies();
        world.bodies.apply_loads(step.loads);
        predict::update_disturbed_bodies(world, step);
        self.broad_phase.find_new_pairs(world, workers);
        workers.lap(&mut report.stopwatch, "broad phase");

        self.narrow_phase.update_manifolds(world, workers);
        workers.lap(&mut report.stopwatch, "narrow phase");

        self.finalizer.list_awake_bodies(world);
        self.solver.solve(world, step, settings, &self.ccd.fast_bodies, workers);
        finalize::report_touches(world, report);
        workers.lap(&mut report.stopwatch, "solver");

        self.ccd.solve(world, step, workers);
        workers.lap(&mut report.stopwatch, "sweep");

        world.bodies.clear_loads(step.loads);
        world.update_sleep(step.dt, settings.sleeping);
        workers.lap(&mut report.stopwatch, "islands");

        self.finalizer.finalize_bodies(world, step, report, workers);
        workers.lap(&mut report.stopwatch, "following");

        self.finalizer.move_proxies(world);
        self.finalizer.apply_setbacks(world, step, report);
        workers.lap(&mut report.stopwatch, "trees");
    }
}
