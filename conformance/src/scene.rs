//! A world under observation.

use std::fmt::{self, Display};
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use physics_api::{
    AnyWorld, BodyEvent, BodyEventKind, ContactEvent, Error, JointEvent, SensorEvent, World,
};

use crate::curve::Plotter;
use crate::trial::SharedFindings;
use crate::{Curve, Fallible, Watcher};

/// The usual length of a step, in s.
pub const DT: f32 = 1.0 / 60.0;

/// A [`World`] that a scenario got from its [`Trial`](crate::Trial). It keeps the events of all
/// its steps, and a body that diverges in it fails the scenario.
///
/// That applies to the steps that its own methods take. A step through the `dyn World` that it
/// derefs to is not logged, plotted or watched.
pub struct Scene {
    world: AnyWorld,
    log: Log,
    findings: SharedFindings,
    may_diverge: bool,
    plotters: Vec<Plotter>,
    watcher: Option<Arc<dyn Watcher>>,
    /// Its index among its trial's scenes.
    number: usize,
}

/// The events of many steps, in order.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Log {
    /// The contact events.
    pub contacts: Vec<ContactEvent>,
    /// The sensor events.
    pub sensors: Vec<SensorEvent>,
    /// The body events.
    pub bodies: Vec<BodyEvent>,
    /// The joint events.
    pub joints: Vec<JointEvent>,
}

impl Scene {
    pub(crate) fn new(
        world: AnyWorld,
        findings: SharedFindings,
        watcher: Option<Arc<dyn Watcher>>,
    ) -> Self {
        let number = {
            let mut findings = findings.lock();
            findings.scenes += 1;
            findings.scenes - 1
        };
        let (log, plotters) = Default::default();
        Self { world, log, findings, may_diverge: false, plotters, watcher, number }
    }

    /// Takes one step of `dt` seconds.
    ///
    /// # Errors
    ///
    /// As [`World::step`].
    pub fn step(&mut self, dt: f32) -> Result<(), Error> {
        if let Some(watcher) = &self.watcher {
            watcher.before_step(self.number, &mut self.world, dt);
        }
        self.world.step(dt)?;
        self.watcher.iter().for_each(|watcher| watcher.after_step(self.number, &self.world, dt));
        self.plotters.iter_mut().for_each(|plotter| plotter.sample(&self.world, dt));
        self.log.contacts.extend(self.world.contact_events());
        self.log.sensors.extend(self.world.sensor_events());
        self.log.joints.extend(self.world.joint_events());
        for event in self.world.body_events() {
            self.log.bodies.push(*event);
            if event.kind == BodyEventKind::Diverged && !self.may_diverge {
                let fault = format!("{} went NaN or past the speed limit", event.body);
                self.findings.lock().fault.get_or_insert(fault);
            }
        }
        Ok(())
    }

    /// Takes steps of [`DT`] for this many `seconds`.
    ///
    /// # Errors
    ///
    /// If a step fails.
    pub fn run(&mut self, seconds: f32) -> Fallible {
        self.trace(seconds, |_| Ok(())).map(drop)
    }

    /// Takes steps of [`DT`] for this many `seconds`, and returns what `sample` finds after each.
    ///
    /// # Errors
    ///
    /// If a step or `sample` fails.
    pub fn trace<T>(
        &mut self,
        seconds: f32,
        mut sample: impl FnMut(&mut Self) -> Fallible<T>,
    ) -> Fallible<Vec<T>> {
        let step = |_| {
            self.step(DT)?;
            sample(self)
        };
        (0..(seconds / DT).round() as usize).map(step).collect()
    }

    /// Takes steps of [`DT`] until it is `done`, and returns the time that took.
    ///
    /// # Errors
    ///
    /// If `limit` seconds pass first: the error says that `what` did not happen.
    pub fn run_until(
        &mut self,
        what: &str,
        limit: f32,
        mut done: impl FnMut(&mut Self) -> Fallible<bool>,
    ) -> Fallible<f32> {
        for steps in 1..=(limit / DT).round() as usize {
            self.step(DT)?;
            if done(self)? {
                return Ok(steps as f32 * DT);
            }
        }
        Err(format!("waited {limit} s in vain until {what}").into())
    }

    /// From now on, records what `measure` finds after each step, beside the `closed_form` at the
    /// time since this call. The result has it as a [`Curve`].
    pub fn plot(
        &mut self,
        name: impl Display,
        unit: &'static str,
        measure: impl Fn(&dyn World) -> Result<f32, Error> + Send + Sync + 'static,
        closed_form: impl Fn(f32) -> f32 + Send + Sync + 'static,
    ) {
        let curve = Curve { name: name.to_string(), unit, samples: Vec::new() };
        let (measure, closed_form) = (Box::new(measure), Box::new(closed_form));
        let mut plotter = Plotter { curve, measure, closed_form, time: 0.0 };
        plotter.sample(&self.world, 0.0);
        self.plotters.push(plotter);
    }

    /// The events since it was made, or since [`take_log`](Self::take_log).
    pub fn log(&self) -> &Log {
        &self.log
    }

    /// Returns the events so far, and starts afresh.
    pub fn take_log(&mut self) -> Log {
        std::mem::take(&mut self.log)
    }

    /// Lets bodies diverge without failing the scenario.
    pub fn allow_divergence(&mut self) {
        self.may_diverge = true;
    }
}

impl fmt::Debug for Scene {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Scene")
            .field("number", &self.number)
            .field("world", &self.world)
            .finish_non_exhaustive()
    }
}

impl Drop for Scene {
    fn drop(&mut self) {
        self.findings.lock().curves.extend(self.plotters.drain(..).map(|plotter| plotter.curve));
        self.watcher.iter().for_each(|watcher| watcher.end(self.number, &self.world));
    }
}

impl Deref for Scene {
    type Target = dyn World;

    fn deref(&self) -> &Self::Target {
        &self.world
    }
}

impl DerefMut for Scene {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.world
    }
}
