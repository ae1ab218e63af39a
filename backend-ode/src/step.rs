//! One step.

use physics_core::glam::DVec3;
use physics_core::{BodyIndex, Error, Load, Motion, Report, SLEEP_SPEED, Step};

use crate::OdeBackend;
use crate::bodies::Body;
use crate::convert::{Twist, Wrench};
use crate::island::Island;
use crate::tuning::{MAX_SUBSTEP, MIN_SUBSTEPS};

/// The step that is being taken, and how far it has got.
#[derive(Clone, Default)]
pub struct Clock {
    pub dt: f64,
    pub gravity: DVec3,
    /// How many substeps it has.
    pub substeps: u32,
    /// The number of its first substep, counted from one over the world's life.
    pub first_substep: u64,
    /// The number of the present substep.
    pub substep: u64,
}

impl Clock {
    fn start(&mut self, step: &Step<'_>, max_substeps: usize) {
        self.dt = step.dt.into();
        self.gravity = step.gravity.as_dvec3();
        let wanted = MIN_SUBSTEPS.max((self.dt / MAX_SUBSTEP).ceil() as u32);
        self.substeps = wanted.min(max_substeps as u32);
        self.first_substep = self.substep + 1;
    }

    pub fn substep_length(&self) -> f64 {
        self.dt / f64::from(self.substeps)
    }

    /// The share of the step that lies before the present substep.
    pub fn share_passed(&self) -> f32 {
        (self.substep - self.first_substep) as f32 / self.substeps as f32
    }

    pub fn is_last_substep(&self) -> bool {
        self.substep + 1 == self.first_substep + u64::from(self.substeps)
    }

    /// How far ODE would move `body` in `duration` if nothing were in its way.
    pub fn travel(&self, body: &Body, duration: f64) -> DVec3 {
        (body.twist.linear + body.acceleration(self.gravity) * duration) * duration
    }
}

impl OdeBackend {
    pub(crate) fn take_step(&mut self, step: &Step<'_>, report: &mut Report) -> Result<(), Error> {
        self.failure.take().map_or(Ok(()), Err)?;
        self.clock.start(step, self.settings.max_substeps);
        self.set_loads(step.loads, |load| Wrench {
            force: load.force.as_dvec3(),
            torque: load.torque.as_dvec3(),
        });
        let mut island = Island::default();
        for _ in 0..self.clock.substeps {
            self.clock.substep += 1;
            self.find_contacts()?;
            report.stopwatch.lap("contacts");
            let count = self.islands.awake().len();
            for position in 0..count {
                self.advance_island(position, &mut island)?;
            }
            self.advance_kinematic_bodies();
            report.stopwatch.lap("solver");
        }
        self.set_loads(step.loads, |_| Wrench::default());
        self.report_motions(step.dt, report);
        self.report_contacts(report);
        Ok(())
    }

    fn set_loads(&mut self, loads: &[Load], wrench: impl Fn(&Load) -> Wrench) {
        loads.iter().for_each(|load| self.bodies[load.body].load = wrench(load));
    }

    fn awake_bodies(&self) -> impl Iterator<Item = BodyIndex> {
        self.islands.awake().flat_map(|island| island.bodies()).copied()
    }

    /// Looks at the contacts of all that moves, then at those of whatever that wakes, and so on.
    fn find_contacts(&mut self) -> Result<(), Error> {
        let duration = self.clock.substep_length();
        while self.islands.pop_woken().is_some() {}
        let mut bodies: Vec<_> = self.awake_bodies().chain(self.driven.iter().copied()).collect();
        let mut contacts = Vec::new();
        while !bodies.is_empty() {
            bodies.retain(|&body| !self.bodies[body].has_run_away());
            bodies.iter().for_each(|&body| self.fit_bounds(body, duration));
            contacts.extend(bodies.drain(..).flat_map(|body| self.contacts_of(body)));
            for contact in contacts.drain(..) {
                if self.contacts[contact].substep != self.clock.substep {
                    self.look_at(contact, 0.0, duration)?;
                    self.update_link(contact);
                }
            }
            bodies.extend(std::iter::from_fn(|| self.islands.pop_woken()));
        }
        Ok(())
    }

    fn advance_kinematic_bodies(&mut self) {
        for &index in &self.driven {
            let body = &mut self.bodies[index];
            body.frame = body.frame_at(self.clock.substep_length());
        }
    }

    /// Puts rested islands to sleep, and reports every body that was awake.
    fn report_motions(&mut self, dt: f32, report: &mut Report) {
        let moved: Vec<_> = self.awake_bodies().collect();
        let at_rest = |body| {
            let Body { spec, twist, is_mending, .. } = &self.bodies[body];
            self.settings.sleeping
                && spec.can_sleep
                && !is_mending
                && spec.fastest_speed(&twist.velocity()) < SLEEP_SPEED
        };
        self.islands.settle(dt, at_rest, &mut Vec::new());
        for index in moved {
            let asleep = !self.islands.is_awake(index);
            let body = &mut self.bodies[index];
            body.is_mending = false;
            if asleep {
                body.twist = Twist::default();
            }
            report.motions.push(Motion::new(index, body.state(), asleep));
            if !body.has_run_away() {
                self.fit_bounds(index, 0.0);
            }
        }
    }
}
