//! A world under observation.

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, OnceLock};

use physics_api::{
    AnyWorld, BodyEvent, BodyEventKind, ContactEvent, Error, JointEvent, SensorEvent, World,
};

use crate::Fallible;

/// The usual length of a step, in s.
pub const DT: f32 = 1.0 / 60.0;

/// A [`World`] that a scenario got from its [`Trial`](crate::Trial). It keeps the events of all
/// its steps, and a body that diverges in it fails the scenario.
pub struct Scene {
    world: AnyWorld,
    log: Log,
    /// Where to tell of a body that diverges, unless that is expected.
    fault: Option<Arc<OnceLock<String>>>,
}

/// The events of many steps, in order.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Log {
    /// Of contacts.
    pub contacts: Vec<ContactEvent>,
    /// Of sensors.
    pub sensors: Vec<SensorEvent>,
    /// Of bodies.
    pub bodies: Vec<BodyEvent>,
    /// Of joints.
    pub joints: Vec<JointEvent>,
}

impl Scene {
    pub(crate) fn new(world: AnyWorld, fault: Arc<OnceLock<String>>) -> Self {
        Self { world, log: Log::default(), fault: Some(fault) }
    }

    /// Takes one step of `dt` seconds.
    ///
    /// # Errors
    ///
    /// As [`World::step`].
    pub fn step(&mut self, dt: f32) -> Result<(), Error> {
        self.world.step(dt)?;
        self.log.contacts.extend(self.world.contact_events());
        self.log.sensors.extend(self.world.sensor_events());
        self.log.joints.extend(self.world.joint_events());
        for event in self.world.body_events() {
            self.log.bodies.push(*event);
            if let (BodyEventKind::Diverged, Some(fault)) = (event.kind, &self.fault) {
                fault.get_or_init(|| format!("{} went NaN or past the speed limit", event.body));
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
        self.fault = None;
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
