//! One step, from the game's last call to its events.

use std::panic::{AssertUnwindSafe, catch_unwind};

use glam::Vec3;
use physics_core::limits::{MAX_DISTANCE, MAX_DT, MIN_DT};
use physics_core::prefetch::AHEAD;
use physics_core::{BodyIndex, BodyState, Error, Report, Step, Velocity};

use super::FrontEnd;
use super::motion::within_speed_limit;
use crate::handle::Handle;
use crate::{BodyEventKind, BodyId, check};

/// A body to disable, and why.
pub(super) type Lost = (BodyIndex, BodyEventKind);

impl FrontEnd {
    pub fn check_step(&self, dt: f32) -> Result<(), Error> {
        self.check_idle("step")?;
        self.check_working()?;
        check::range("dt", dt, MIN_DT, MAX_DT).map(drop)
    }

    /// Refuses a `call` that one of the game's own actions cannot make.
    pub fn check_idle(&self, call: &str) -> Result<(), Error> {
        if self.acting {
            return Err(Error::invalid("call", call, "made outside an action"));
        }
        Ok(())
    }

    pub fn step(&mut self, dt: f32) -> Result<(), Error> {
        self.dt = dt;
        self.events.clear();
        self.moved.clear();
        self.scratch.jointed.clear();

        self.aim_kinematic_bodies();
        self.run_actions();
        self.report.stopwatch.lap("actions");
        self.move_characters();
        self.report.stopwatch.lap("characters");
        self.drive_vehicles();
        self.report.stopwatch.lap("vehicles");
        self.shed_overloads();
        self.unload_lightened_bodies();
        self.keep_motors_awake();
        self.keep_belts_awake();
        let mut report =
            self.step_backend().inspect_err(|error| self.failure = Some(error.clone()))?;
        report.stopwatch.lap("adapter");
        self.clear_loads();

        let starts = self.note_starts(&report);
        let mut lost = Vec::new();
        self.accept_motions(&report, &mut lost);
        self.land_kinematic_bodies(&mut lost);
        self.moved.sort_unstable_by_key(|body| body.index());
        self.watch_joints();
        lost.sort_unstable_by_key(|&(body, _)| body);
        let sleepers = self.sleeping_count;
        lost.into_iter().for_each(|lost| self.lose(lost));
        report.stopwatch.lap("poses");

        self.report_hits(&report.ended);
        self.accept_contacts(&report);
        self.review_handover(&report);
        self.find_overlaps(&starts);
        self.end_doubted_contacts();
        self.break_joints();
        if self.sleeping_count < sleepers {
            self.report_late_wakes();
        }

        self.events.take_sorted(&mut self.pending, &mut self.scratch.places);
        self.scratch.starts = starts;
        report.stopwatch.lap("events");
        self.report = report;
        Ok(())
    }

    /// Whether the last step moved `body`.
    pub(super) fn has_moved(&self, body: BodyId) -> bool {
        self.moved.binary_search(&body).is_ok()
    }

    pub(super) fn step_backend(&mut self) -> Result<Report, Error> {
        let report = &mut self.report;
        report.clear();
        let step = Step::new(self.dt, self.gravity, &self.loads);
        // Whatever state a panic leaves the engine in, it is never used again.
        catch_unwind(AssertUnwindSafe(|| self.backend.step(&step, report))).map_err(
            |panic| {
                let message = panic
                    .downcast_ref::<String>()
                    .map(String::as_str)
                    .or(panic.downcast_ref::<&str>().copied());
                Error::engine(self.backend.name(), message.unwrap_or("it panicked"))
            },
        )??;
        Ok(std::mem::take(report))
    }

    fn accept_motions(&mut self, report: &Report, lost: &mut Vec<Lost>) {
        for (at, motion) in report.motions.iter().enumerate() {
            report.motions.get(at + AHEAD).inspect(|later| self.bodies.prefetch(later.body));
            // An engine may only now come round to a body that was loaded asleep.
            if motion.asleep && self.bodies[motion.body].asleep {
                continue;
            }
            self.accept_state(motion.body, &motion.state, lost);
            let body = &mut self.bodies[motion.body];
            if body.reported_asleep {
                self.pending.bodies.push(body.event(BodyEventKind::Woke));
            }
            if motion.asleep {
                body.state.velocity = Velocity::ZERO;
                self.pending.bodies.push(body.event(BodyEventKind::FellAsleep));
            }
            self.sleeping_count =
                self.sleeping_count + usize::from(motion.asleep) - usize::from(body.asleep);
            (body.asleep, body.reported_asleep) = (motion.asleep, motion.asleep);
        }
    }

    /// Records where a body got to. What is recorded is always within the limits, so that a lost
    /// body can be read and enabled again.
    #[inline]
    pub(super) fn accept_state(
        &mut self,
        index: BodyIndex,
        state: &BodyState,
        lost: &mut Vec<Lost>,
    ) {
        let body = &mut self.bodies[index];
        self.moved.push(body.id);
        if body.joints_watched {
            self.scratch.jointed.push(body.id);
        }
        if !(state.is_finite() && within_speed_limit(&state.velocity)) {
            lost.push((index, BodyEventKind::Diverged));
            return;
        }
        body.state = *state;
        if !self.bounds.contains_point(state.pose.position) {
            body.state.pose.position =
                state.pose.position.clamp(Vec3::splat(-MAX_DISTANCE), Vec3::splat(MAX_DISTANCE));
            lost.push((index, BodyEventKind::LeftBounds));
        }
    }

    pub(super) fn lose(&mut self, (index, cause): Lost) {
        self.set_enabled(index, false);
        let body = &mut self.bodies[index];
        if cause == BodyEventKind::Diverged {
            body.state.velocity = Velocity::ZERO;
        }
        self.pending.bodies.push(body.event(cause));
    }

    /// Whether the game has placed or reshaped `body` since the last step.
    pub fn is_edited(&self, body: &super::BodyRecord) -> bool {
        self.edited.contains(&body.id.dense())
    }

    /// The enabled bodies that the step moved or the game edited.
    pub(super) fn changed_bodies(&self) -> impl Iterator<Item = BodyIndex> {
        let edited =
            self.edited.iter().copied().filter(|&body| !self.has_moved(self.bodies[body].id));
        self.moved
            .iter()
            .map(|body| body.dense())
            .filter(|&body| self.bodies[body].enabled)
            .chain(edited)
    }
}
