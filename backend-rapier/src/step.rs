//! One step.

use std::mem::take;

use physics_core::glam::Vec3;
use physics_core::prefetch::AHEAD;
use physics_core::{BodyKind, BodyState, Error, Load, Motion, Report, Step, Velocity, Wrench};

use crate::RapierBackend;
use crate::convert::from_pose;
use crate::hook::Hook;
use crate::joints::Ledger;
use crate::tuning::{MAX_SUBSTEPS, RATE_ADAPTATION, SUBSTEPS};

impl RapierBackend {
    pub(crate) fn advance(&mut self, step: &Step<'_>, report: &mut Report) -> Result<(), Error> {
        self.step_number += 1;
        self.keep_inertias()?;
        self.choose_substeps(step.dt);
        self.hide_new_overlaps();
        self.reveal_overlaps(step.dt);
        self.prepare_awake_bodies(step.dt);
        self.set_courses(step.gravity, step.dt);
        let loads = [step.loads, &self.resist_rolling(step.dt)].concat();
        self.apply_loads(&loads);
        let starts = self.note_starts();
        report.stopwatch.lap("adapter");
        self.run_rapier(step)?;
        report.stopwatch.lap("engine");
        self.end_lull();
        self.hold_back_bullets(&starts);
        self.correct_spins(step.dt);
        self.restore_spins(step.dt);
        self.report_motions(step.dt, report);
        self.lift_loads(&loads);
        self.report_sleepers(report);
        self.report_quarantined(report);
        self.report_touches(report);
        self.passages.age(&self.world);
        self.shapes.drop_unused();
        Ok(())
    }

    fn prepare_awake_bodies(&mut self, dt: f32) {
        self.awake.retain(|&body| self.world.bodies.contains(body));
        self.awake.extend(self.world.islands.active_bodies());
        self.grant_substeps(dt);
        let awake = take(&mut self.awake);
        for (at, &body) in awake.iter().enumerate() {
            awake.get(at + AHEAD).inspect(|&&later| self.bodies.prefetch(later));
            self.fit_to_step(body, dt);
            self.set_pace(body, dt);
            self.wake_ahead(body, dt);
            if self.needs_holding_back(body, dt) {
                self.bullets.push(body);
            }
            self.hide_spin(body, dt);
            self.begin_precession(body, dt);
            self.aim_joints(body);
        }
        self.awake = awake;
    }

    fn correct_spins(&mut self, dt: f32) {
        for body in Vec::from_iter(self.world.islands.active_bodies()) {
            self.end_precession(body, dt);
            self.enforce_locks(body);
        }
    }

    fn apply_loads(&mut self, loads: &[Load]) {
        for load in loads {
            let body = &mut self.world.bodies[self.body_handles[load.body]];
            body.add_force(load.force, false);
            body.add_torque(load.torque, false);
        }
    }

    /// Rapier's forces go on acting until they are taken away.
    fn lift_loads(&mut self, loads: &[Load]) {
        for load in loads {
            let handle = self.body_handles[load.body];
            let (record, body) = (&mut self.bodies[handle], &mut self.world.bodies[handle]);
            body.reset_forces(false);
            body.reset_torques(false);
            if record.last_step.0 == self.step_number {
                record.ledger.load =
                    record.ledger.load + Wrench { force: load.force, torque: load.torque };
            }
        }
    }

    /// Rapier starts each substep from the impulses of the last, whatever its length was, so a
    /// stack jumps when the step shortens. Varying their number keeps their length steady.
    fn choose_substeps(&mut self, dt: f32) {
        let usual = self.usual_dt.get_or_insert(dt);
        *usual += RATE_ADAPTATION * (dt - *usual);
        let substeps = libm::roundf(SUBSTEPS as f32 * dt / *usual) as usize;
        let most = MAX_SUBSTEPS.min(self.settings.max_substeps);
        let parameters = &mut self.world.integration_parameters;
        (parameters.dt, parameters.num_solver_iterations) = (dt, substeps.clamp(1, most));
    }

    fn run_rapier(&mut self, step: &Step<'_>) -> Result<(), Error> {
        let substeps = self.world.integration_parameters.num_solver_iterations;
        let mut world = take(&mut self.world);
        world.gravity = step.gravity;
        let hook = Hook {
            colliders: take(&mut self.colliders),
            passages: take(&mut self.passages),
            overlaps: take(&mut self.overlaps),
            dt: step.dt,
            substep: step.dt / substeps as f32,
            gravity: step.gravity,
            bounce_threshold: self.settings.bounce_threshold,
        };
        (self.world, self.colliders, self.passages, self.overlaps) =
            self.threads.run(move || {
                world.step_with_events(&hook, &());
                (world, hook.colliders, hook.passages, hook.overlaps)
            })?;
        Ok(())
    }

    fn report_motions(&mut self, dt: f32, report: &mut Report) {
        let mut ahead = self.world.islands.active_bodies().skip(AHEAD);
        for handle in self.world.islands.active_bodies() {
            ahead.next().inspect(|&later| self.bodies.prefetch(later));
            let (record, body) = (&mut self.bodies[handle], &self.world.bodies[handle]);
            let velocity = Velocity { linear: body.linvel(), angular: body.angvel() };
            record.earlier_velocity = std::mem::replace(&mut record.velocity, velocity);
            (record.rotation, record.last_step) = (*body.rotation(), (self.step_number, dt));
            if !record.joints.is_empty() {
                let velocities = [record.earlier_velocity, velocity];
                record.ledger = Ledger { velocities, load: Wrench::ZERO, is_current: true };
            }
            if record.spec.kind == BodyKind::Dynamic {
                let state = BodyState { pose: from_pose(body.position()), velocity };
                report.motions.push(Motion::new(record.index, state, false));
            }
        }
    }

    /// Reports the bodies that went into the step awake and were left out of it.
    fn report_sleepers(&mut self, report: &mut Report) {
        for handle in self.awake.drain(..) {
            let record = &mut self.bodies[handle];
            if record.last_step.0 != self.step_number && record.spec.kind == BodyKind::Dynamic {
                (record.velocity, record.earlier_velocity) = Default::default();
                let pose = from_pose(self.world.bodies[handle].position());
                let state = BodyState { pose, velocity: Velocity::ZERO };
                report.motions.push(Motion::new(record.index, state, true));
            }
        }
    }

    /// Rapier stops a body that goes non-finite at its last good pose, where it would seem to rest.
    /// It disables the body too, which is not for it to decide: a load's steps on the spot lose none.
    fn report_quarantined(&mut self, report: &mut Report) {
        let quarantined = self.world.quarantine().bodies();
        if quarantined.is_empty() {
            return;
        }
        let mut lost: Vec<_> = quarantined.iter().map(|&body| self.bodies[body].index).collect();
        lost.sort_unstable();
        lost.iter().for_each(|&body| self.world.bodies[self.body_handles[body]].set_enabled(true));
        for motion in &mut report.motions {
            if lost.binary_search(&motion.body).is_ok() {
                (motion.state.velocity.linear, motion.asleep) = (Vec3::NAN, false);
            }
        }
    }
}
