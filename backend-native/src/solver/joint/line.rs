//! One row of a joint: a force along a line through its second frame's origin, or a torque.
//!
//! ```text
//! Ċ = direction · (v₂ + ω₂ × r₂ − v₁ − ω₁ × r₁)        or        Ċ = direction · (ω₂ − ω₁)
//! ```

use glam::DVec3;
use physics_core::JointAxis;

use super::Freedoms;
use super::curvature::Curvature;
use super::drive::Motor;
use super::equations::{Spring, Stage};
use super::projection::Purpose;
use super::stance::Stance;
use super::stops::Stops;
use crate::articulation::{Constraint, Role};
use crate::lanes::{MAX_LANES, Real, Row, Simd, Twist, Vector, gather};
use crate::solver::correction;
use crate::solver::deflection::{Deflection, Memory};
use crate::solver::direct::{Equation, Term};
use crate::solver::softness::{Pass, Softness, Timing};
use crate::tuning::{ANGULAR_TOLERANCE, MAX_MEND_SPEED};

pub struct Line<S: Simd> {
    pub axis: JointAxis,
    pub role: Role,
    is_universal: bool,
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
    /// `C̈`, and `h C̈ / 2`: see [`curvature`](super::curvature).
    pub acceleration: Real<S>,
    curvature: Real<S>,
    /// What a direct solve adds to its speed.
    bias: Real<S>,
    /// The part of its error that its spring does not see.
    drift: Real<S>,
    /// That of its lock or hard stops, and what the last step left of it.
    pub spring: Deflection<S>,
    memory: Memory<S>,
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
    pub fn new(
        simd: S,
        constraints: &[&Constraint; MAX_LANES],
        tolerance: Real<S>,
        timing: &Timing,
    ) -> Self {
        let Constraint { axis, role, freedom, stops, is_universal, .. } = *constraints[0];
        let freedoms: Freedoms<'_> = constraints.map(|constraint| &constraint.freedom);
        let [effort, friction, target, _] = gather(simd, |lane| {
            let target = freedoms[lane].limits.map_or(0.0, |limits| limits.lower);
            Row([constraints[lane].effort, freedoms[lane].friction, target, 0.0])
        });
        let [preload, crept, ..] = gather(simd, |lane| {
            let [preload, crept] = constraints[lane].memory;
            Row([preload, crept, 0.0, 0.0])
        });
        let memory = Memory { preload, crept };
        let (driven, zero, h) = (role == Role::Drive, effort.constant(0.0), timing.h);
        let tolerance = if axis.is_angular() { zero + ANGULAR_TOLERANCE } else { tolerance };
        Self {
            axis,
            role,
            is_universal,
            direction: Vector::zero(simd),
            position: zero,
            response: Twist::zero(simd),
            mass: zero,
            mobile: zero,
            impulse: effort * h,
            acceleration: zero,
            curvature: zero,
            bias: zero,
            drift: zero,
            spring: Deflection::of_joint(zero, memory, tolerance, timing),
            memory,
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
    pub fn measure(&mut self, stance: &Stance<S>, curvature: &Curvature<S>, timing: &Timing) {
        if self.is_universal {
            let axes = stance.crossed_axes(self.axis);
            (self.position, self.direction) = (axes[0].dot(axes[1]), axes[1].cross(axes[0]));
            self.acceleration = curvature.of_product(axes);
        } else {
            let reading = stance.read(self.axis);
            self.position = reading.position;
            self.direction =
                if self.role == Role::Drive { reading.direction } else { reading.gradient };
            self.acceleration = curvature.along(self.axis, self.direction, self.position);
        }
        self.curvature = self.acceleration * timing.curvature_time();
    }

    /// The direction of one `lane`, if it is a rod or a rope that is out of its range.
    pub fn taut_direction(&self, lane: usize) -> Option<DVec3> {
        let is_taut = self.role == Role::Lock || self.drift.lane(lane) != 0.0;
        (self.axis == JointAxis::Distance && is_taut).then(|| self.direction.lane(lane).as_dvec3())
    }

    /// Whether it has a motor or a spring.
    pub fn is_driven(&self) -> bool {
        self.motor.is_some() || self.stops.as_ref().is_some_and(Stops::are_soft)
    }

    /// Returns the drift, in tolerances.
    #[inline(always)]
    pub fn set_drift_aside(&mut self, timing: &Timing) -> Real<S> {
        let error = self.error();
        self.spring = Deflection::of_joint(error.abs(), self.memory, self.spring.tolerance, timing);
        self.drift = error - error.within(self.spring.first);
        self.drift.abs() / self.spring.tolerance
    }

    #[inline(always)]
    pub fn deflection(&self) -> Real<S> {
        self.error().abs()
    }

    /// How far it is from its lock, or past a hard stop, leaving out its drift.
    #[inline(always)]
    fn error(&self) -> Real<S> {
        let position = self.position - self.drift;
        match (&self.stops, self.role) {
            (Some(stops), _) => stops.excess(position),
            (None, Role::Lock) => position - self.target,
            _ => position.constant(0.0),
        }
    }

    /// Its mean speed in the substep ahead or, when relaxing, in the one behind.
    #[inline(always)]
    pub fn chord_speed(&self, motion: &Twist<S>, pass: Pass) -> Real<S> {
        self.speed(motion) + if pass == Pass::Biased { self.curvature } else { -self.curvature }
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

    /// What a rigid lock adds at this `speed`, with the bias of a spring.
    #[inline(always)]
    pub fn hold(&self, speed: Real<S>, softness: Softness) -> Real<S> {
        let bias = (self.position - self.drift - self.target) * softness.rate * self.mobile;
        -self.mass * (speed + bias)
    }

    /// What its motor, friction and stops add at this `speed`.
    #[inline(always)]
    pub fn drive(&mut self, speed: Real<S>, pass: Pass, softness: Softness, h: f32) -> Real<S> {
        let to_stop = self.impulse - self.mass * speed;
        let mut impulse = to_stop.within(self.grip);
        if let Some(motor) = &mut self.motor {
            if pass == Pass::Biased {
                motor.aim(self.position, h);
            }
            impulse = motor.impulse(to_stop, self.mass, self.grip);
        }
        if let Some(stops) = &mut self.stops {
            stops.aim(self.position - self.drift, self.mass, self.mobile, pass, softness, h);
            impulse = stops.bound(impulse, to_stop, self.mass);
        }
        impulse - self.impulse
    }

    /// What its lock or hard stops add in a rigid solve from no impulse.
    #[inline(always)]
    pub fn project(&self, motion: &Twist<S>, purpose: Purpose, timing: &Timing) -> Real<S> {
        let (position, zero) = (self.position - self.drift, self.mass.constant(0.0));
        let (speed, bias) = match purpose {
            Purpose::Impact => (self.chord_speed(motion, Pass::Relax), zero),
            Purpose::Correction => {
                let bias = correction::speed(
                    self.drift,
                    self.spring.tolerance * timing.joint_slop(),
                    MAX_MEND_SPEED,
                    timing,
                );
                (self.speed(motion), bias * self.mobile)
            }
        };
        let excess = match (&self.stops, self.role) {
            (Some(stops), _) => {
                let most = stops.projected_speeds(position, purpose, timing);
                speed + bias - (speed + bias).max(-most[0]).min(most[1])
            }
            (None, Role::Lock) => speed + bias,
            _ => zero,
        };
        -self.mass * excess
    }

    /// Finds the speeds that its parts aim at in a direct solve.
    #[inline(always)]
    pub fn aim(&mut self, stage: Stage, timing: &Timing) {
        let (position, zero) = (self.position - self.drift, self.mass.constant(0.0));
        match stage {
            Stage::Substep(pass) => {
                let softness = super::softness(pass, timing);
                self.bias = if pass == Pass::Biased { self.curvature } else { -self.curvature };
                if self.role == Role::Lock {
                    self.bias += (position - self.target) * softness.rate;
                }
                if let (Some(motor), Pass::Biased) = (&mut self.motor, pass) {
                    motor.aim(self.position, timing.h);
                }
                if let Some(stops) = &mut self.stops {
                    stops.aim(position, self.mass, zero + 1.0, pass, softness, timing.h);
                }
            }
            Stage::Projection(purpose) => {
                self.bias = match purpose {
                    Purpose::Impact => -self.curvature,
                    Purpose::Correction => correction::speed(
                        self.drift,
                        self.spring.tolerance * timing.joint_slop(),
                        MAX_MEND_SPEED,
                        timing,
                    ),
                };
                if let Some(stops) = &mut self.stops {
                    stops.aim_projection(position, purpose, timing);
                }
            }
        }
    }

    /// One `lane` of it for a direct solve, in which a force acts at `arms`.
    #[inline]
    pub fn equation(
        &self,
        lane: usize,
        arms: [DVec3; 2],
        stage: Stage,
        spring: &Spring,
    ) -> Equation {
        let (is_warm, is_angular) = (matches!(stage, Stage::Substep(_)), self.axis.is_angular());
        let impulse = if is_warm { f64::from(self.impulse.lane(lane)) } else { 0.0 };
        let lock = spring.lock(is_angular, -f64::from(self.bias.lane(lane)), impulse);
        let direction = self.direction.lane(lane).as_dvec3();
        let mut equation = Equation::new(direction, (!is_angular).then_some(arms), impulse);

        // The parts share one impulse. Each is guessed to bear what it can of what is left.
        let mut left = impulse;
        if self.role == Role::Lock {
            equation.push(lock);
        } else if self.role == Role::Drive && is_warm {
            let motor = self.motor.as_ref().map(|motor| motor.term(lane, &lock));
            let grip = f64::from(self.grip.lane(lane));
            let friction = (left - motor.map_or(0.0, |motor| motor.guess)).clamp(-grip, grip);
            if grip > 0.0 {
                equation.push(Term {
                    offset: friction,
                    bounds: [-grip, grip],
                    guess: friction,
                    ..lock
                });
            }
            left -= friction;
            if let Some(motor) = motor {
                let is_rigid = motor.gain == lock.gain;
                let guess = if is_rigid {
                    left.clamp(motor.bounds[0], motor.bounds[1])
                } else {
                    motor.guess
                };
                let offset = if is_rigid { guess } else { 0.0 };
                equation.push(Term { offset, guess, ..motor });
                left -= guess;
            }
        }
        if let Some(stops) = &self.stops {
            let terms = stops.terms(lane, &spring.lock(is_angular, lock.target, left), is_warm);
            terms.into_iter().for_each(|term| equation.push(term));
        }
        equation
    }
}
