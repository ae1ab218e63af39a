//! A fixed time step for frames of any length, with interpolation.

use physics_core::limits::{MAX_DT, MIN_DT};
use physics_core::{DPose, Error, Pose, Velocity, math};

use crate::types::Events;
use crate::{Body, BodyEvent, BodyId, ContactEvent, JointEvent, SensorEvent, World, check};

/// Turns a game's uneven frames into steps of one length, and gives smooth poses to draw.
///
/// ```no_run
/// # use physics_api::prelude::*;
/// # fn play(world: &mut AnyWorld, ball: BodyId, frame_time: f32) -> Result<(), physics_api::Error> {
/// let mut clock = FixedStep::new(1.0 / 60.0)?;
/// loop {
///     clock.advance(world, frame_time)?;
///     for event in clock.contact_events() { /* those of every step in this frame */ }
///     let to_draw = clock.pose(world, ball)?;
/// }
/// # }
/// ```
#[doc(alias = "interpolation", alias = "accumulator")]
#[derive(Clone, Debug)]
pub struct FixedStep {
    dt: f32,
    max_steps: u32,
    /// The accumulator: the time that has not been stepped yet.
    accumulated: f64,
    dropped: f32,
    events: Events,
    /// The bodies that the last step moved, in order, with their poses before and after it.
    moves: Vec<(BodyId, DPose, DPose)>,
    /// The poses before the last step, of the bodies that were moving already.
    starts: Vec<(BodyId, DPose)>,
    moved: Vec<BodyId>,
}

impl FixedStep {
    /// Takes steps of `dt` seconds, and at most five in a frame.
    ///
    /// # Errors
    ///
    /// If no world would take such a step.
    pub fn new(dt: f32) -> Result<Self, Error> {
        let dt = check::range("dt", dt, MIN_DT, MAX_DT)?;
        let (events, moves, starts, moved) = Default::default();
        Ok(Self { dt, max_steps: 5, accumulated: 0.0, dropped: 0.0, events, moves, starts, moved })
    }

    /// Sets the most steps in a frame. Time beyond them is dropped: after a stall the game slows
    /// down, and does not fall ever farther behind.
    ///
    /// # Errors
    ///
    /// If that is zero.
    pub fn max_steps(self, max_steps: u32) -> Result<Self, Error> {
        if max_steps == 0 {
            return Err(Error::invalid("max_steps", 0, "at least 1"));
        }
        Ok(Self { max_steps, ..self })
    }

    /// Takes the steps that are due after a frame of `frame_time` seconds, and returns how many.
    ///
    /// # Errors
    ///
    /// If `frame_time` is negative or not finite, or a step fails. The events of earlier steps are kept.
    pub fn advance<W: World + ?Sized>(
        &mut self,
        world: &mut W,
        frame_time: f32,
    ) -> Result<u32, Error> {
        self.advance_with(world, frame_time, |_| Ok(()))
    }

    /// Likewise, and calls `before_step` before each. Apply forces there: one that is applied once
    /// in a frame acts for one step, however many or few the frame has.
    ///
    /// # Errors
    ///
    /// As [`advance`](Self::advance), or what `before_step` returns.
    pub fn advance_with<W: World + ?Sized, E: From<Error>>(
        &mut self,
        world: &mut W,
        frame_time: f32,
        mut before_step: impl FnMut(&mut W) -> Result<(), E>,
    ) -> Result<u32, E> {
        self.accumulated += f64::from(check::range("frame_time", frame_time, 0.0, f32::MAX)?);
        self.events.clear();
        self.moved.clear();
        self.moved.extend(self.moves.iter().map(|&(body, ..)| body));
        let dt = f64::from(self.dt);
        // The small addition keeps rounding from costing a frame its last step.
        let due = (self.accumulated / dt + 1e-4).floor();
        let steps = due.min(self.max_steps.into()) as u32;
        self.dropped = ((due - f64::from(steps)) * dt) as f32;
        self.accumulated = (self.accumulated - due * dt).clamp(-dt, dt);
        for step in 1..=steps {
            let origin = world.origin();
            before_step(world)?;
            self.events.shift(origin - world.origin());
            self.step(world, step == steps)?;
        }
        Ok(steps)
    }

    /// The length of a step, in s.
    pub fn dt(&self) -> f32 {
        self.dt
    }

    /// How far the frame is from the last step but one to the last, from 0 to 1.
    pub fn fraction(&self) -> f32 {
        (self.accumulated as f32 / self.dt).clamp(0.0, 1.0)
    }

    /// The time that the last frame dropped, in s.
    pub fn dropped_time(&self) -> f32 {
        self.dropped
    }

    /// Where to draw a body: between its last two poses, and so one step behind the game's time. A
    /// body that was teleported since is drawn where it is.
    ///
    /// # Errors
    ///
    /// If the handle is stale or foreign.
    #[allow(clippy::disallowed_methods, reason = "it is only drawn")]
    pub fn pose(&self, world: &(impl World + ?Sized), body: BodyId) -> Result<Pose, Error> {
        let now = exact_pose(&world.body(body)?);
        let found = self.moves.binary_search_by_key(&body, |&(body, ..)| body);
        let pose = match found.map(|at| self.moves[at]) {
            Ok((_, from, to)) if to == now => DPose::new(
                from.position.lerp(to.position, self.fraction().into()),
                from.rotation.slerp(to.rotation, self.fraction()),
            ),
            _ => now,
        };
        Ok(pose.seen_from(world.origin()))
    }

    /// The bodies whose [`pose`](Self::pose) the last frame's time may have changed, sorted. Like
    /// events, they can name one that has since been removed.
    pub fn moved_bodies(&self) -> &[BodyId] {
        &self.moved
    }

    /// The contact events of all the steps of the last frame, step by step.
    pub fn contact_events(&self) -> &[ContactEvent] {
        &self.events.contacts
    }

    /// The sensor events of all the steps of the last frame.
    pub fn sensor_events(&self) -> &[SensorEvent] {
        &self.events.sensors
    }

    /// The body events of all the steps of the last frame.
    pub fn body_events(&self) -> &[BodyEvent] {
        &self.events.bodies
    }

    /// The joint events of all the steps of the last frame.
    pub fn joint_events(&self) -> &[JointEvent] {
        &self.events.joints
    }

    /// Takes a step and gathers its events. The cost follows the bodies that move.
    fn step<W: World + ?Sized>(&mut self, world: &mut W, is_last: bool) -> Result<(), Error> {
        self.starts.clear();
        if is_last {
            self.starts.extend(world.moved_bodies().map(|body| (body.id(), exact_pose(&body))));
        }
        world.step(self.dt)?;
        self.events.contacts.extend(world.contact_events());
        self.events.sensors.extend(world.sensor_events());
        self.events.bodies.extend(world.body_events());
        self.events.joints.extend(world.joint_events());
        self.moved.extend(world.moved_bodies().map(|body| body.id()));
        // This sort is quick on two sorted runs.
        self.moved.sort();
        self.moved.dedup();
        self.moves.clear();
        if is_last {
            self.moves.extend(world.moved_bodies().map(|body| {
                let found = self.starts.binary_search_by_key(&body.id(), |&(body, _)| body);
                let start = found.map_or_else(|_| rewound(&body, self.dt), |it| self.starts[it].1);
                (body.id(), start, exact_pose(&body))
            }));
        }
        Ok(())
    }
}

fn exact_pose(body: &impl Body) -> DPose {
    DPose::new(body.exact_position(), body.rotation())
}

/// The pose one step ago, estimated from the velocity, for a body that has just begun to move.
fn rewound(body: &impl Body, dt: f32) -> DPose {
    let velocity = Velocity { linear: body.linear_velocity(), angular: body.angular_velocity() };
    let at_origin = velocity.at(-math::rotate(body.rotation(), body.mass_properties().center));
    let rotation = math::multiply(math::rotation(velocity.angular * -dt), body.rotation());
    DPose::new(body.exact_position(), rotation).moved(at_origin * -dt)
}
