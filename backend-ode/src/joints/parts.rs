//! From a joint to ODE's.
//!
//! Limits, motors and springs are rows of their own. Those that are built into ODE's joints ignore
//! angles past ±π and act only once passed, make a box of a cone, and run away at a limit.

use physics_core::JointAxis::{self, AboutY, AboutZ};
use physics_core::glam::{DVec3, Vec3};
use physics_core::{EffectiveMass, Freedom, JointCoordinates, JointSpec, Limits};

use crate::convert::Frame;
use crate::engine::{Engine, EngineBody, RowAxis};
use crate::solve::{Goal, Span};
use crate::tuning::{ARRIVAL_DISTANCE, JOINT_RECOVERY, MAX_LOCK_SPEED, MAX_RETURN_SPEED};

/// A joint as one solve finds it.
pub struct Rows<'a> {
    pub spec: &'a JointSpec,
    pub in_ode: [EngineBody; 2],
    /// Its frames, relative to the bodies in ODE.
    pub frames: [Frame; 2],
    /// Its frames in the world.
    pub placed: [Frame; 2],
    pub span: Span,
    pub goal: Goal,
    /// Whether this solve leaves its error to a [split impulse](crate::workarounds::split_impulses).
    pub has_split_impulse: bool,
    /// Its effective mass and coordinates, if one of its bodies has locked axes.
    pub confined: Option<(EffectiveMass, JointCoordinates)>,
}

impl Rows<'_> {
    pub fn add_to(&self, engine: &mut Engine) {
        let held = self.add_whole_joint(engine);
        let rest = self.spec.freedoms.iter().filter(|(axis, _)| !held.contains(axis));
        let mut coordinates = None;
        for (axis, freedom) in rest.filter(|(_, freedom)| **freedom != Freedom::FREE) {
            let coordinates = coordinates.get_or_insert_with(|| {
                let frames = self.placed.map(|frame| frame.pose_from(self.placed[1].position));
                JointCoordinates::new(frames, self.spec.twist_near)
            });
            if self.goal == Goal::Motion {
                self.add_drives(engine, coordinates, axis, freedom);
            }
            let holds = |limits: &Limits| limits.spring.is_none() || self.goal == Goal::Motion;
            if let Some(limits) = freedom.limits.filter(holds)
                && self.can_move(axis)
            {
                self.add_limits(engine, coordinates, axis, limits);
            }
        }
    }

    /// A limit that the bodies' locked axes keep them from reaching would leave no solution.
    fn can_move(&self, axis: JointAxis) -> bool {
        self.confined.as_ref().is_none_or(|(mass, rows)| !mass.is_degenerate(rows.row(axis)))
    }

    /// Returns the axes that it locks.
    ///
    /// A weld is a hinge with one more row. ODE's fixed joint acts at a body's centre and not at
    /// the frame, and QuickStep lets the other body sag on that lever if it is long.
    fn add_whole_joint(&self, engine: &mut Engine) -> &'static [JointAxis] {
        use JointAxis::{X, Y, Z};
        type Add = fn(&mut Engine, [EngineBody; 2], [Frame; 2]);
        let joints: [(&'static [JointAxis], Add); 2] =
            [(&[X, Y, Z, AboutY, AboutZ], Engine::add_hinge), (&[X, Y, Z], Engine::add_ball)];
        // ODE's joints pull back at any speed, which the bodies keep. Our rows have a limit.
        let gap = self.placed[0].position.distance(self.placed[1].position);
        let is_torn = self.has_split_impulse || gap * JOINT_RECOVERY > MAX_LOCK_SPEED;
        let fitting =
            joints.into_iter().find(|(axes, _)| !is_torn && self.spec.freedoms.locks(axes));
        fitting
            .inspect(|(_, add)| add(engine, self.in_ode, self.frames))
            .map_or(&[], |(axes, _)| axes)
    }

    fn add_drives(
        &self,
        engine: &mut Engine,
        coordinates: &JointCoordinates,
        axis: JointAxis,
        freedom: &Freedom,
    ) {
        let (direction, slope) = coordinates.direction(axis).normalize_and_length();
        let (row_axis, h) = (self.row_axis(axis, direction), self.span.duration as f32);
        let mut add = |speed: f32, compliance: f32, max_force: f32| {
            let [speed, compliance, max_force] =
                [speed / slope, compliance / (slope * slope), max_force * slope].map(f64::from);
            engine.add_motor(
                (Some(self.in_ode[0]), self.in_ode[1]),
                row_axis,
                speed,
                compliance,
                max_force,
            );
        };
        if let Some(motor) = freedom.motor {
            let compliance = motor.spring.map_or(0.0, |spring| 1.0 / spring.resistance(h));
            add(freedom.motor_speed(coordinates.position(axis), h), compliance, motor.max_effort);
        }
        if freedom.friction > 0.0 {
            add(0.0, 0.0, freedom.friction);
        }
    }

    fn add_limits(
        &self,
        engine: &mut Engine,
        coordinates: &JointCoordinates,
        axis: JointAxis,
        limits: Limits,
    ) {
        let (direction, slope) = coordinates.gradient(axis).normalize_and_length();
        let (row_axis, slope) = (self.row_axis(axis, direction), f64::from(slope));
        let (position, duration) = (coordinates.position(axis), self.span.duration);
        let [back, ahead] = [position - limits.lower, limits.upper - position].map(f64::from);
        if limits.spring.is_none() && limits.lower == limits.upper {
            let speed = (ahead * JOINT_RECOVERY).clamp(-MAX_LOCK_SPEED, MAX_LOCK_SPEED);
            let speed =
                if self.span.is_instant() || self.has_split_impulse { 0.0 } else { speed / slope };
            engine.add_motor(
                (Some(self.in_ode[0]), self.in_ode[1]),
                row_axis,
                speed,
                0.0,
                f64::INFINITY,
            );
            return;
        }

        let sides = [(row_axis, ahead), (row_axis.reversed(), back)];
        let count = if axis.is_radial() && limits.lower == 0.0 { 1 } else { 2 };
        for (row_axis, room) in sides.into_iter().take(count) {
            let resistance = limits.spring.map(|spring| spring.resistance(duration as f32));
            let speed = match limits.spring.zip(resistance) {
                None if self.span.is_instant() && room < ARRIVAL_DISTANCE => 0.0,
                _ if self.span.is_instant() => continue,
                _ if room > 0.0 => room / duration,
                None if self.has_split_impulse => 0.0,
                None => (room * JOINT_RECOVERY).max(-MAX_RETURN_SPEED),
                Some((spring, resistance)) => room * f64::from(spring.stiffness / resistance),
            };
            let compliance = resistance.map_or(0.0, |resistance| 1.0 / f64::from(resistance));
            engine.add_limit(
                self.in_ode,
                row_axis,
                speed / slope,
                compliance / (slope * slope),
                duration,
            );
        }
    }

    fn row_axis(&self, axis: JointAxis, direction: Vec3) -> RowAxis {
        let direction: DVec3 = direction.as_dvec3().normalize();
        if axis.is_angular() {
            RowAxis::About(direction)
        } else {
            RowAxis::Along(direction, self.placed[1].position)
        }
    }
}
