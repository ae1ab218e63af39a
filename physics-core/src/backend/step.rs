//! What goes into a step, and what comes out.

use glam::Vec3;

use crate::{BodyIndex, BodyState, DBodyState, DPose, Executor, Pair, Stopwatch};

/// One step to take.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Step<'a> {
    /// The time step, in s. It may differ from step to step.
    pub dt: f32,
    /// In m/s².
    pub gravity: Vec3,
    /// The external forces for this step alone: at most one load for each dynamic body. A load
    /// neither wakes a body nor keeps it awake.
    pub loads: &'a [Load],
    /// The game's threads, to use in place of the engine's own. A job may start late or never, but
    /// never on the calling thread. An engine that ignores this is still right.
    pub executor: Option<&'a dyn Executor>,
}

impl<'a> Step<'a> {
    /// A step of `dt` under `gravity` and `loads`.
    pub fn new(dt: f32, gravity: Vec3, loads: &'a [Load]) -> Self {
        Self { dt, gravity, loads, executor: None }
    }
}

/// The sum of the game's forces on one body, in world axes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Load {
    /// The body.
    pub body: BodyIndex,
    /// At the centre of mass, in N.
    pub force: Vec3,
    /// In N·m.
    pub torque: Vec3,
}

impl Load {
    /// A force at the centre of mass of `body`, and a torque.
    #[inline]
    pub fn new(body: BodyIndex, force: Vec3, torque: Vec3) -> Self {
        Self { body, force, torque }
    }
}

/// Where a step left a dynamic body.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Motion {
    /// The body.
    pub body: BodyIndex,
    /// Its pose and velocity.
    pub state: BodyState,
    /// Whether it fell asleep. If so, it is at rest when it wakes.
    pub asleep: bool,
    /// What its position lost in being rounded to single precision.
    remainder: Vec3,
}

impl Motion {
    /// The outcome of a step for `body`.
    #[inline]
    pub fn new(body: BodyIndex, state: BodyState, asleep: bool) -> Self {
        Self { body, state, asleep, remainder: Vec3::ZERO }
    }

    /// The same in double precision.
    #[inline]
    pub fn new_f64(body: BodyIndex, exact: &DBodyState, asleep: bool) -> Self {
        let state = exact.rounded();
        let remainder = exact.pose.seen_from(state.pose.position.as_dvec3()).position;
        Self { body, state, asleep, remainder }
    }

    /// Its pose and velocity in double precision.
    #[inline]
    pub fn state_f64(&self) -> DBodyState {
        let BodyState { pose, velocity } = self.state;
        DBodyState { pose: DPose::from(pose).moved(self.remainder), velocity }
    }
}

/// What a step did. Each list may be in any order.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// Every dynamic body that was awake in the step, once.
    pub motions: Vec<Motion>,
    /// The pairs that [touch](crate::contact::touches) in this step and did not in the last.
    pub began: Vec<Pair>,
    /// The pairs that touched in the last step and do not in this. Sleep ends nothing.
    pub ended: Vec<Pair>,
    /// The backend may mark the end of each of its stages here, for profiling.
    pub stopwatch: Stopwatch,
}

impl Report {
    /// Empties its lists, keeping their memory.
    pub fn clear(&mut self) {
        self.motions.clear();
        self.began.clear();
        self.ended.clear();
    }

    /// Notes that `pair` began or ceased to touch, if `touched` and `touches` differ.
    #[inline]
    pub fn note(&mut self, pair: Pair, touched: bool, touches: bool) {
        match (touched, touches) {
            (false, true) => self.began.push(pair),
            (true, false) => self.ended.push(pair),
            _ => {}
        }
    }
}
