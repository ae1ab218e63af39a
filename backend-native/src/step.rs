//! The stages of a step.

use glam::Vec3;
use physics_core::{DenseIndex, Motion, Report, SLEEP_SPEED, Step, Velocity};

use crate::NativeBackend;
use crate::bodies::{Activity, Travel};
use crate::broad_phase::new_fat_bounds;
use crate::shared::{Shared, SharedSlots};
use crate::solver::Scene;
use crate::tuning::{GRAIN, MIN_PARALLEL_BODIES};
use crate::workers::Workers;

impl NativeBackend {
    pub(crate) fn run_step(&mut self, step: &Step<'_>, report: &mut Report) {
        let busy = self.bodies.awake.len().max(self.bodies.disturbed.len()) >= MIN_PARALLEL_BODIES;
        match self.pool.clone().filter(|_| busy) {
            Some(pool) => pool.install(|| {
                self.run_stages(step, report, Workers { threads: self.settings.threads })
            }),
            None => self.run_stages(step, report, Workers::ALONE),
        }
    }

    fn run_stages(&mut self, step: &Step<'_>, report: &mut Report, workers: Workers) {
        self.admit_woken_bodies();
        self.take_loads(step);
        self.foresee_disturbed_moves(step);
        self.find_pairs(workers);
        report.stopwatch.lap("broad phase");
        self.update_contacts(workers);
        report.stopwatch.lap("narrow phase");
        self.admit_woken_bodies();
        self.solve(step, workers);
        self.contacts.report(report);
        self.bodies.steady_strained();
        report.stopwatch.lap("solver");
        self.sweep_strays(workers);
        report.stopwatch.lap("sweep");
        self.drop_loads(step);
        self.settle(step.dt);
        report.stopwatch.lap("islands");
        self.follow_bodies(step, report, workers);
        report.stopwatch.lap("following");
        self.place_outgrown_proxies();
        report.stopwatch.lap("trees");
    }

    fn admit_woken_bodies(&mut self) {
        while let Some(body) = self.islands.pop_woken() {
            self.bodies.activity[body.slot()] = Activity::Awake;
            self.rouse_contacts(body);
        }
    }

    fn take_loads(&mut self, step: &Step<'_>) {
        for load in step.loads {
            let body = &mut self.bodies.all[load.body];
            (body.force, body.torque) = (load.force, load.torque);
            self.bodies.disturbed.push(load.body);
        }
    }

    fn drop_loads(&mut self, step: &Step<'_>) {
        for load in step.loads {
            let body = &mut self.bodies.all[load.body];
            (body.force, body.torque) = (Vec3::ZERO, Vec3::ZERO);
        }
    }

    /// The last step foresaw each body's move in this one. That holds unless the game stepped in.
    fn foresee_disturbed_moves(&mut self, step: &Step<'_>) {
        let mut disturbed = std::mem::take(&mut self.bodies.disturbed);
        if std::mem::replace(&mut self.bodies.foreseen, (step.gravity, step.dt))
            != (step.gravity, step.dt)
        {
            disturbed.extend(self.islands.awake().flat_map(|island| island.bodies()));
        }
        for index in disturbed.drain(..) {
            let Some(body) = self.bodies.all.get(index) else { continue };
            if self.bodies.activity[index.slot()] != Activity::Asleep {
                self.bodies.travel[index.slot()].next = body.foresee(step.gravity, step.dt);
                body.colliders.clone().into_iter().for_each(|collider| self.fit_proxy(collider));
            }
        }
        self.bodies.disturbed = disturbed;
    }

    fn solve(&mut self, step: &Step<'_>, workers: Workers) {
        self.bodies.awake.clear();
        self.islands.awake().for_each(|island| self.bodies.awake.extend(island.bodies()));
        let scene = Scene {
            step,
            bounce_threshold: self.settings.bounce_threshold,
            islands: &self.islands,
            activity: &self.bodies.activity,
            demands: &self.bodies.demands,
            bodies: SharedSlots::new(&mut self.bodies.all),
            travel: Shared::new(&mut self.bodies.travel),
            contacts: SharedSlots::new(&mut self.contacts.all),
            joints: SharedSlots::new(&mut self.joints.all),
            flipped: &self.contacts.flipped,
            strays: &self.bodies.strays,
            strains: &self.bodies.strains,
        };
        self.solver.solve(&scene, workers);
    }

    /// Splits islands that came apart, and puts to sleep those that have rested.
    fn settle(&mut self, dt: f32) {
        let bodies = &mut self.bodies;
        let at_rest = |index| {
            self.settings.sleeping && {
                let body = &bodies.all[index];
                body.spec.can_sleep && body.spec.fastest_speed(&body.state.velocity) < SLEEP_SPEED
            }
        };
        self.islands.settle(dt, at_rest, &mut bodies.fell_asleep);
        self.still_sleepers();
    }

    pub(crate) fn still_sleepers(&mut self) {
        let bodies = &mut self.bodies;
        for body in bodies.fell_asleep.drain(..) {
            bodies.all[body].state.velocity = Velocity::ZERO;
            bodies.travel[body.slot()] = Travel::default();
            bodies.activity[body.slot()] = Activity::Asleep;
        }
    }

    /// Reports each body's motion, foresees its next, and moves its colliders along.
    fn follow_bodies(&mut self, step: &Step<'_>, report: &mut Report, workers: Workers) {
        let (colliders, travel) =
            (SharedSlots::new(&mut self.colliders), Shared::new(&mut self.bodies.travel));
        workers.fill(&mut report.motions, self.bodies.awake.len(), GRAIN, |position| {
            let index = self.bodies.awake[position];
            let body = &self.bodies.all[index];
            let asleep = self.bodies.activity[index.slot()] == Activity::Asleep;
            let next =
                if asleep { Default::default() } else { body.foresee(step.gravity, step.dt) };
            travel.update(index.slot(), |travel| travel.next = next);
            // A body that has gone astray is about to be removed, and must not spoil the tree.
            let sound = (body.center + Vec3::from(next.shift)).length_squared() < 1e20
                && body.state.is_finite();
            for &collider in body.colliders.iter().filter(|_| sound) {
                colliders.update(collider, |moved| {
                    moved.follow(&body.state.pose);
                    if let Some(fat_bounds) = new_fat_bounds(moved, &next) {
                        self.broad_phase.outgrown.push((collider, fat_bounds));
                    }
                });
            }
            Motion::new(index, body.state, asleep)
        });
    }
}
