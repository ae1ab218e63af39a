//! One row of a joint: a force along a line through its second frame's origin, or a torque.
//!
//! ```text
//! Ċ = direction · (v₂ + ω₂ × r₂ − v₁ − ω₁ × r₁)        or        Ċ = direction · (ω₂ − ω₁)
//! ```

use physics_core::JointAxis;

use super::Freedoms;
use super::drive::Motor;
use super::stance::Stance;
use super::stops::Stops;
use crate::articulation::{Constraint, Role};
use crate::lanes::{MAX_LANES, Real, Row, Simd, Twist, Vector, gather};
use crate::solver::softness::{Pass, Softness};
use crate::tuning::MAX_MEND_SPEED;

pub struct Line<S: Simd> {
    pub axis: JointAxis,
    pub role: Role,
    pub direction: Vector<S>,
    position: Real<S>,
    /// What a unit impulse adds to the bodies' relative motion, with the locks before it held...
    pub response: Twist<S>,
    /// ...and the reciprocal of what it adds to this row's speed.
    pub mass: Real<S>,
    /// The share of its response that is the bodies' own, and not give.
    pub mobile: Real<S>,
    /// In this substep.
    pub impulse: Real<S>,
    /// Where a lock holds it.
    target: Real<S>,
    /// The most impulse of its friction.
    grip: Real<S>,
    motor: Option<Motor<S>>,
    stops: Option<Stops<S>>,
}

impl<S: Simd> Line<S> {
    /// It is yet to be measured and weighed.
    #[inline(always)]
    pub fn new(simd: S, constraints: &[&Constraint; MAX_LANES], h: f32) -> Self {
        let Constraint { axis, role, freedom, stops, .. } = *constraints[0];
        let freedoms: Freedoms<'_> = constraints.map(|constraint| &constraint.freedom);
        let [effort, friction, target, zero] = gather(simd, |lane| {
            let target = freedoms[lane].limits.map_or(0.0, |limits| limits.lower);
            Row([constraints[lane].effort, freedoms[lane].friction, target, 0.0])
        });
        let driven = role == Role::Drive;
        Self {
            axis,
            role,
            direction: Vector::zero(simd),
            position: zero,
            response: Twist::zero(simd),
            mass: zero,
            mobile: zero,
            impulse: effort * h,
            target,
            grip: if driven { friction * h } else { zero },
            motor: if driven && freedom.motor.is_some() {
                Some(Motor::new(simd, &freedoms, h))
            } else {
                None
            },
            stops: if stops { Some(Stops::new(simd, axis, &freedoms, h)) } else { None },
        }
    }

    #[inline(always)]
    pub fn measure(&mut self, stance: &Stance<S>) {
        let reading = stance.read(self.axis);
        self.position = reading.position;
        self.direction =
            if self.role == Role::Drive { reading.direction } else { reading.gradient };
    }

    /// How far it is from its lock, or past a hard stop.
    #[inline(always)]
    pub fn error(&self) -> Real<S> {
        match (&self.stops, self.role) {
            (Some(stops), _) => stops.excess(self.position),
            (None, Role::Lock) => self.position - self.target,
            _ => self.position.constant(0.0),
        }
    }

    #[inline(always)]
    pub fn take_up_slack(&mut self) {
        if let Some(stops) = &mut self.stops {
            stops.take_up_slack(self.position);
        }
    }

    /// Its speed in a relative `motion`.
    #[inline(always)]
    pub fn speed(&self, motion: &Twist<S>) -> Real<S> {
        self.direction.dot(if self.axis.is_angular() { motion.angular } else { motion.linear })
    }

    /// Adds `impulse` on this row to a force and a couple.
    #[inline(always)]
    pub fn add_to(&self, wrench: &mut Twist<S>, impulse: Real<S>) {
        let part = if self.axis.is_angular() { &mut wrench.angular } else { &mut wrench.linear };
        *part += self.direction * impulse;
    }

    /// What a lock adds at this `speed`. It gives way under what it bears of its `own`.
    #[inline(always)]
    pub fn hold(&self, speed: Real<S>, own: Real<S>, softness: Softness) -> Real<S> {
        let most = speed.constant(MAX_MEND_SPEED);
        let bias = ((self.position - self.target) * softness.rate).within(most) * self.mobile;
        -self.mass * (speed + bias) * softness.scale - own * (1.0 - softness.scale)
    }

    /// What its motor, friction and stops add at this `speed`.
    #[inline(always)]
    pub fn drive(&mut self, speed: Real<S>, pass: Pass, softness: Softness, h: f32) -> Real<S> {
        let to_stop = self.impulse - self.mass * speed;
        let mut impulse = to_stop.within(self.grip);
        if let Some(motor) = &mut self.motor {
            if pass == Pass::Mend {
                motor.aim(self.position, h);
            }
            impulse = motor.impulse(to_stop, self.mass, self.grip);
        }
        if let Some(stops) = &mut self.stops {
            stops.aim(self.position, self.mass, self.mobile, pass, softness, h);
            impulse = stops.bound(impulse, to_stop, self.mass);
        }
        impulse - self.impulse
    }
}
