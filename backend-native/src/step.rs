//! The stages of a step.

use glam::Vec3;
use physics_core::{BodyIndex, DenseIndex, Report, Step, Velocity};

use crate::NativeBackend;
use crate::bodies::{Activity, Travel};
use crate::shared::{Crew, Shared, SharedSlots};
use crate::solver::Scene;
use crate::tuning::MIN_PARALLEL_BODIES;
use crate::workers::Workers;

impl NativeBackend {
    pub(crate) fn run_step(&mut self, step: &Step<'_>, report: &mut Report) {
        let busy = self.bodies.awake.len().max(self.bodies.disturbed.len()) >= MIN_PARALLEL_BODIES;
        let mut crew = self.crew.take();
        let shift = crew.as_mut().filter(|_| busy).map(Crew::muster);
        self.run_stages(step, report, Workers(shift.as_ref()));
        drop(shift);
        self.crew = crew;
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
        self.list_awake_bodies();
        self.solve(step, workers);
        self.report_touches(report);
        report.stopwatch.lap("solver");
        self.sweep_strays(step.gravity, workers);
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
        let scene = Scene {
            step,
            settings: &self.settings,
            islands: &self.islands,
            activity: &self.bodies.activity,
            rates: Shared::new(&mut self.bodies.rates),
            bodies: SharedSlots::new(&mut self.bodies.all),
            travel: Shared::new(&mut self.bodies.travel),
            is_resting: Shared::new(&mut self.bodies.is_resting),
            patches: SharedSlots::new(&mut self.patches.all),
            joints: SharedSlots::new(&mut self.joints.all),
            flipped: &self.patches.flipped,
            strays: &self.bodies.strays,
        };
        self.solver.solve(&scene, workers);
    }

    /// Splits islands that came apart, and puts to sleep those that have rested.
    fn settle(&mut self, dt: f32) {
        let bodies = &mut self.bodies;
        let at_rest = |index: BodyIndex| self.settings.sleeping && bodies.is_resting[index.slot()];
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
}
