//! One scalar constraint between two bodies, and its equation for the direct solver.

use arrayvec::ArrayVec;
use glam::DVec3;

use crate::fallback::direct::{Equation, Term, Vector6, dot};
use crate::{Freedom, JointAxis, Limits};

/// A joint has a row for each axis at most.
pub const MAX_ROWS: usize = 8;

/// The gain of a motor with no spring, over that of a lock. So a lock can stall any motor.
const RIGID_MOTOR: f64 = 0.1;

/// A limit that allows less speed than this may be bearing a load, in m/s or rad/s.
const NEAR: f64 = 1.0;

pub type Rows = ArrayVec<Row, MAX_ROWS>;

pub fn join(linear: DVec3, angular: DVec3) -> Vector6 {
    [linear.x, linear.y, linear.z, angular.x, angular.y, angular.z]
}

/// The linear and the angular part.
pub fn split(vector: &Vector6) -> [DVec3; 2] {
    [DVec3::from_slice(&vector[..3]), DVec3::from_slice(&vector[3..])]
}

/// A coordinate of two bodies, and what may happen along it.
#[derive(Clone, Copy, Debug)]
pub struct Row {
    /// The axis that the game reads it as, if any.
    pub axis: Option<JointAxis>,
    pub is_angular: bool,
    pub position: f64,
    /// The derivatives of the position by each body's motion about its centre of mass.
    pub jacobians: [Vector6; 2],
    pub freedom: Freedom,
}

/// How locks and hard limits behave in one solve. Pairs are for linear and for angular rows.
#[derive(Clone, Copy, Debug)]
pub struct Rigidity {
    /// The time that the solve looks ahead, in s.
    pub h: f64,
    /// The impulse for each unit of speed that is wrong.
    pub gains: [f64; 2],
    pub max_impulses: [f64; 2],
    /// The speed at which each unit of error is closed, in 1/s.
    pub bias_rate: f64,
    /// Whether they keep their impulses at zero speed, as a rigid row does and a spring does not.
    pub holds: bool,
}

/// What one solve asks of one row.
#[derive(Clone, Copy, Debug, Default)]
pub struct Aim {
    /// What is added to its speed.
    pub bias: f64,
    /// The position that its lock or hard limits see.
    pub position: f64,
    /// The position that its springs see. Without one, only its lock or hard limits act.
    pub spring_position: Option<f64>,
    /// Its impulse so far.
    pub impulse: f64,
}

impl Row {
    /// Whether it does anything.
    pub fn acts(&self) -> bool {
        self.freedom != Freedom::FREE
    }

    /// Whether a motor, friction or a soft limit acts on it. Their impulses follow from its speed.
    pub fn is_driven(&self) -> bool {
        let Freedom { motor, friction, limits, .. } = self.freedom;
        motor.is_some() || friction > 0.0 || limits != self.freedom.hard_limits()
    }

    pub fn speed(&self, velocities: &[Vector6; 2]) -> f64 {
        dot(&self.jacobians[0], &velocities[0]) + dot(&self.jacobians[1], &velocities[1])
    }

    /// How far `position` is from its lock, or past a hard limit.
    pub fn error(&self, position: f64) -> f64 {
        self.freedom.hard_limits().map_or(0.0, |limits| {
            let [lower, upper] = self.range(limits);
            position - position.max(lower).min(upper)
        })
    }

    /// The same row, with a motor that pushes with at most this `force`. A torque is left as it is.
    #[must_use]
    pub fn with_max_push(mut self, force: f32) -> Self {
        if let Some(motor) = self.freedom.motor.as_mut().filter(|_| !self.is_angular) {
            motor.max_effort = motor.max_effort.min(force);
        }
        self
    }

    /// How far a driven row is from where it can have come from `start` in this `duration`, at a mean
    /// speed between these two.
    pub fn overrun(&self, start: f64, [one, other]: [f64; 2], duration: f64) -> f64 {
        if !self.is_driven() {
            return 0.0;
        }
        let travel = self.position - start;
        let reached = start + travel.max(one.min(other) * duration).min(one.max(other) * duration);
        self.position - (reached - self.error(reached))
    }

    /// The parts share one impulse, and each is guessed to bear what it can of what is left.
    pub fn equation(&self, rigidity: &Rigidity, aim: Aim) -> Equation {
        let (kind, h) = (usize::from(self.is_angular), rigidity.h);
        let (gain, max) = (rigidity.gains[kind], rigidity.max_impulses[kind]);
        let mut equation = Equation::with_jacobians(self.jacobians, aim.impulse);
        let mut left = aim.impulse;
        let mut push = |gain: f64, speed: f64, bounds: [f64; 2], holds: bool| {
            let is_far_limit =
                bounds[0] == 0.0 && speed < -NEAR || bounds[1] == 0.0 && speed > NEAR;
            let guess = if is_far_limit { 0.0 } else { left.max(bounds[0]).min(bounds[1]) };
            let offset = if holds { guess } else { 0.0 };
            equation.push(Term { offset, gain, target: speed - aim.bias, bounds, guess });
            left -= guess;
        };
        if let Some(Limits { lower, .. }) =
            self.freedom.hard_limits().filter(|it| it.lower == it.upper)
        {
            let speed = (f64::from(lower) - aim.position) * rigidity.bias_rate;
            push(gain, speed, [-max, max], rigidity.holds);
            return equation;
        }
        let effort = |force: f32| [-1.0, 1.0].map(|sign| sign * (f64::from(force) * h).min(max));
        if let Some((motor, position)) = self.freedom.motor.zip(aim.spring_position) {
            let speed = self.freedom.motor_speed(position as f32, h as f32).into();
            let soft = motor.spring.map(|spring| h * f64::from(spring.resistance(h as f32)));
            let gain = soft.map_or(RIGID_MOTOR * gain, |soft| soft.min(gain));
            push(gain, speed, effort(motor.max_effort), soft.is_none());
        }
        if self.freedom.friction > 0.0 && aim.spring_position.is_some() {
            push(gain, 0.0, effort(self.freedom.friction), true);
        }
        let Some(limits) = self.freedom.limits else { return equation };
        let (position, gain, rate, holds) = match (limits.spring, aim.spring_position) {
            (None, _) => (aim.position, gain, rigidity.bias_rate, rigidity.holds),
            (Some(spring), Some(position)) => {
                let resistance = f64::from(spring.resistance(h as f32));
                let rate = f64::from(spring.stiffness) / resistance;
                (position, (h * resistance).min(gain), rate, false)
            }
            (Some(_), None) => return equation,
        };
        // A limit that is not reached lets the row close the room, as a speculative contact does.
        let closing = |room: f64| if room > 0.0 { room / h } else { room * rate };
        let [lower, upper] = self.range(limits);
        push(gain, -closing(position - lower), [0.0, max], holds);
        push(gain, closing(upper - position), [-max, 0.0], holds);
        equation
    }

    fn range(&self, Limits { lower, upper, .. }: Limits) -> [f64; 2] {
        let is_open = lower == 0.0 && self.axis.is_some_and(JointAxis::is_radial);
        [if is_open { f32::MIN } else { lower }, upper].map(f64::from)
    }
}
