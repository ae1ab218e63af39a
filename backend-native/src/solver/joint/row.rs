//! One row of a joint: a force along a line through its second frame's origin, or a torque.
//!
//! ```text
//! Ċ = direction · (v₂ + ω₂ × r₂ − v₁ − ω₁ × r₁)        or        Ċ = direction · (ω₂ − ω₁)
//! ```

use glam::DVec3;
use physics_core::JointAxis;

use super::coordinates::{Coordinate, JointCoordinates};
use super::curvature::Curvature;
use super::input::Freedoms;
use super::limits::RowLimits;
use super::motor::RowMotor;
use crate::simd::{Float4, MAX_LANES, Real, Simd, Spatial, Vector, gather};
use crate::solver::correction;
use crate::solver::deflection::{Deflection, SpringState};
use crate::solver::direct::{DirectSpring, Equation, Term};
use crate::solver::softness::{Pass, Purpose, Softness, Stage, Timing};
use crate::tuning::{ANGULAR_TOLERANCE, MAX_CLOSE_SPEED};
use crate::world::joint_rows::{JointRow, RowKind};

pub struct Row<S: Simd> {
    pub axis: JointAxis,
    pub kind: RowKind,
    is_universal: bool,
    pub direction: Vector<S>,
    position: Real<S>,
    /// What a unit impulse adds to the bodies' relative motion, with the locks before this row
    /// held...
    pub unit_response: Spatial<S>,
    /// ...and the reciprocal of what it adds to this row's speed.
    pub effective_mass: Real<S>,
    /// The fraction of the inverse effective mass that is the bodies' own, and not added
    /// compliance.
    pub body_fraction: Real<S>,
    /// The accumulated impulse of this substep.
    pub impulse: Real<S>,
    /// `C̈`, and `h C̈ / 2`: see [`curvature`](super::curvature).
    pub acceleration: Real<S>,
    curvature: Real<S>,
    /// What a direct solve adds to the row's speed.
    bias: Real<S>,
    /// The part of the position error that the spring does not see.
    drift: Real<S>,
    /// The spring of the lock or the hard limits, and its state after the last step.
    pub spring: Deflection<S>,
    state: SpringState<S>,
    /// The position at which a lock holds the row.
    target: Real<S>,
    /// The greatest impulse of the row's friction.
    max_friction: Real<S>,
    motor: Option<RowMotor<S>>,
    limits: Option<RowLimits<S>>,
}

impl<S: Simd> Row<S> {
    /// The row's block must measure it before it is solved.
    #[inline(always)]
    pub fn new(
        simd: S,
        rows: &[&JointRow; MAX_LANES],
        tolerance: Real<S>,
        timing: &Timing,
    ) -> Self {
        let JointRow { axis, kind, freedom, has_limits, is_universal, .. } = *rows[0];
        let freedoms: Freedoms<'_> = rows.map(|stored| &stored.freedom);
        let [force, friction, target, _] = gather(simd, |lane| {
            let target = freedoms[lane].limits.map_or(0.0, |limits| limits.lower);
            Float4([rows[lane].force, freedoms[lane].friction, target, 0.0])
        });
        let [preload, crept, ..] = gather(simd, |lane| {
            let [preload, crept] = rows[lane].spring;
            Float4([preload, crept, 0.0, 0.0])
        });
        let state = SpringState { preload, crept };
        let (driven, zero, h) = (kind == RowKind::Drive, force.constant(0.0), timing.h);
        let has_motor = driven && freedom.motor.is_some();
        let tolerance = if axis.is_angular() { zero + ANGULAR_TOLERANCE } else { tolerance };
        Self {
            axis,
            kind,
            is_universal,
            direction: Vector::zero(simd),
            position: zero,
            unit_response: Spatial::zero(simd),
            effective_mass: zero,
            body_fraction: zero,
            impulse: force * h,
            acceleration: zero,
            curvature: zero,
            bias: zero,
            drift: zero,
            spring: Deflection::of_joint(zero, state, tolerance, timing),
            state,
            target,
            max_friction: if driven { friction * h } else { zero },
            motor: if has_motor { Some(RowMotor::new(simd, &freedoms, h)) } else { None },
            limits: if has_limits { Some(RowLimits::new(simd, axis, &freedoms, h)) } else { None },
        }
    }

    #[inline(always)]
    pub fn measure(
        &mut self,
        coordinates: &JointCoordinates<S>,
        curvature: &Curvature<S>,
        timing: &Timing,
    ) {
        if self.is_universal {
            let axes = coordinates.crossed_axes(self.axis);
            (self.position, self.direction) = (axes[0].dot(axes[1]), axes[1].cross(axes[0]));
            self.acceleration = curvature.of_product(axes);
        } else {
            let Coordinate { position, direction, gradient } = coordinates.read(self.axis);
            self.position = position;
            self.direction = if self.kind == RowKind::Drive { direction } else { gradient };
            self.acceleration = curvature.along(self.axis, self.direction, self.position);
        }
        self.curvature = self.acceleration * timing.curvature_time();
    }

    /// The direction of one `lane`, if it is a rod or a rope that is out of its range.
    pub fn taut_direction(&self, lane: usize) -> Option<DVec3> {
        let is_taut = self.kind == RowKind::Lock || self.drift.lane(lane) != 0.0;
        (self.axis == JointAxis::Distance && is_taut).then(|| self.direction.lane(lane).as_dvec3())
    }

    /// Whether the row has a motor or a spring.
    pub fn is_driven(&self) -> bool {
        self.motor.is_some() || self.limits.as_ref().is_some_and(RowLimits::are_soft)
    }

    /// Splits the position error into deflection and drift. Returns the drift, in tolerances.
    #[inline(always)]
    pub fn split_off_drift(&mut self, timing: &Timing) -> Real<S> {
        let error = self.error();
        self.spring = Deflection::of_joint(error.abs(), self.state, self.spring.tolerance, timing);
        self.drift = error - error.clamp_abs(self.spring.initial);
        self.drift.abs() / self.spring.tolerance
    }

    #[inline(always)]
    pub fn deflection(&self) -> Real<S> {
        self.error().abs()
    }

    /// How far the row is from its lock, or past a hard limit, leaving out its drift.
    #[inline(always)]
    fn error(&self) -> Real<S> {
        let position = self.position - self.drift;
        match (&self.limits, self.kind) {
            (Some(limits), _) => limits.excess(position),
            (None, RowKind::Lock) => position - self.target,
            _ => position.constant(0.0),
        }
    }

    /// The row's mean speed in the substep ahead or, when relaxing, in the one behind.
    #[inline(always)]
    pub fn chord_speed(&self, motion: &Spatial<S>, pass: Pass) -> Real<S> {
        self.speed(motion) + if pass == Pass::Biased { self.curvature } else { -self.curvature }
    }

    /// `J v`: the row's speed in a relative `motion`.
    #[inline(always)]
    pub fn speed(&self, motion: &Spatial<S>) -> Real<S> {
        self.direction.dot(if self.axis.is_angular() { motion.angular } else { motion.linear })
    }

    /// Adds `impulse` on this row to a force and a couple.
    #[inline(always)]
    pub fn add_to(&self, wrench: &mut Spatial<S>, impulse: Real<S>) {
        let part = if self.axis.is_angular() { &mut wrench.angular } else { &mut wrench.linear };
        *part += self.direction * impulse;
    }

    /// The impulse that a rigid lock adds at this `speed`, with the bias of a spring.
    #[inline(always)]
    pub fn solve_lock(&self, speed: Real<S>, softness: Softness) -> Real<S> {
        let bias =
            (self.position - self.drift - self.target) * softness.bias_rate * self.body_fraction;
        -self.effective_mass * (speed + bias)
    }

    /// The impulse that the motor, friction and limits add at this `speed`.
    #[inline(always)]
    pub fn solve_drive(&mut self, speed: Real<S>, pass: Pass, soft: Softness, h: f32) -> Real<S> {
        let (mass, to_stop) = (self.effective_mass, self.impulse - self.effective_mass * speed);
        let mut impulse = to_stop.clamp_abs(self.max_friction);
        if let Some(motor) = &mut self.motor {
            if pass == Pass::Biased {
                motor.set_bias(self.position, h);
            }
            impulse = motor.impulse(to_stop, mass, self.max_friction);
        }
        if let Some(limits) = &mut self.limits {
            limits.set_bias(self.position - self.drift, mass, self.body_fraction, pass, soft, h);
            impulse = limits.clamp(impulse, to_stop, mass);
        }
        impulse - self.impulse
    }

    /// The impulse that the lock or the hard limits add in a projection. Limits may take back what
    /// they have `applied` in it so far.
    #[inline(always)]
    pub fn project(
        &self,
        motion: &Spatial<S>,
        applied: Real<S>,
        purpose: Purpose,
        timing: &Timing,
    ) -> Real<S> {
        let (position, zero) = (self.position - self.drift, self.effective_mass.constant(0.0));
        let (speed, bias) = match purpose {
            Purpose::Impact => (self.chord_speed(motion, Pass::Relax), zero),
            Purpose::Correction => {
                (self.speed(motion), self.correction(timing) * self.body_fraction)
            }
        };
        let excess = match (&self.limits, self.kind) {
            (Some(limits), _) => {
                let max = limits.projected_speeds(position, purpose, timing);
                let free = speed + bias - applied * self.effective_mass.recip_or_zero();
                speed + bias - free.max(-max[0]).min(max[1])
            }
            (None, RowKind::Lock) => speed + bias,
            _ => zero,
        };
        -self.effective_mass * excess
    }

    /// The speed at which the position correction closes the row's drift.
    #[inline(always)]
    fn correction(&self, timing: &Timing) -> Real<S> {
        let slop = self.spring.tolerance * timing.joint_slop();
        correction::speed(self.drift, slop, MAX_CLOSE_SPEED, timing)
    }

    /// Finds the bias of each part for a direct solve.
    #[inline(always)]
    pub fn set_bias(&mut self, stage: Stage, timing: &Timing) {
        let (position, zero) = (self.position - self.drift, self.effective_mass.constant(0.0));
        match stage {
            Stage::Substep(pass) => {
                let soft = Softness::of_joint(pass, timing);
                self.bias = if pass == Pass::Biased { self.curvature } else { -self.curvature };
                if self.kind == RowKind::Lock {
                    self.bias += (position - self.target) * soft.bias_rate;
                }
                if let (Some(motor), Pass::Biased) = (&mut self.motor, pass) {
                    motor.set_bias(self.position, timing.h);
                }
                if let Some(limits) = &mut self.limits {
                    let (mass, body_fraction) = (self.effective_mass, zero + 1.0);
                    limits.set_bias(position, mass, body_fraction, pass, soft, timing.h);
                }
            }
            Stage::Projection(purpose) => {
                self.bias = match purpose {
                    Purpose::Impact => -self.curvature,
                    Purpose::Correction => self.correction(timing),
                };
                if let Some(limits) = &mut self.limits {
                    limits.set_projection_bias(position, purpose, timing);
                }
            }
        }
    }

    /// The direct solver's equation for one `lane`, in which a force acts at `arms`.
    #[inline]
    pub fn equation(
        &self,
        lane: usize,
        arms: [DVec3; 2],
        stage: Stage,
        spring: &DirectSpring,
    ) -> Equation {
        let (is_warm, is_angular) = (matches!(stage, Stage::Substep(_)), self.axis.is_angular());
        let impulse = if is_warm { f64::from(self.impulse.lane(lane)) } else { 0.0 };
        let lock = spring.lock(is_angular, -f64::from(self.bias.lane(lane)), impulse);
        let direction = self.direction.lane(lane).as_dvec3();
        let mut equation = Equation::new(direction, (!is_angular).then_some(arms), impulse);

        // The parts share one impulse. Each is guessed to bear what it can of what is left.
        let mut left = impulse;
        if self.kind == RowKind::Lock {
            equation.push(lock);
        } else if self.kind == RowKind::Drive && is_warm {
            let motor = self.motor.as_ref().map(|motor| motor.term(lane, &lock));
            let max = f64::from(self.max_friction.lane(lane));
            let friction = (left - motor.map_or(0.0, |motor| motor.guess)).clamp(-max, max);
            if max > 0.0 {
                let bounds = [-max, max];
                equation.push(Term { offset: friction, bounds, guess: friction, ..lock });
            }
            left -= friction;
            if let Some(motor) = motor {
                let (is_rigid, [min, max]) = (motor.gain == lock.gain, motor.bounds);
                let guess = if is_rigid { left.clamp(min, max) } else { motor.guess };
                let offset = if is_rigid { guess } else { 0.0 };
                equation.push(Term { offset, guess, ..motor });
                left -= guess;
            }
        }
        if let Some(limits) = &self.limits {
            let terms = limits.terms(lane, &spring.lock(is_angular, lock.target, left), is_warm);
            terms.into_iter().for_each(|term| equation.push(term));
        }
        equation
    }
}
