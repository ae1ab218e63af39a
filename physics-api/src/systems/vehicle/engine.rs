//! A vehicle's engine.

use physics_core::Error;
use physics_core::limits::{MAX_SPEED, MAX_VEHICLE_PARTS};

use crate::check;

/// An engine. Speeds are in rad/s: 1000 rpm is 104.7 rad/s.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
#[cfg_attr(
    feature = "save",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
pub struct Engine {
    /// Its torque at full throttle: points of a speed and a torque in N·m, by rising speed. The
    /// curve is straight between them and level beyond them.
    pub torque_curve: Vec<(f32, f32)>,
    /// It never runs slower, and never stalls. Zero suits an electric motor, which needs no clutch.
    pub idle_speed: f32,
    /// Where its limiter cuts in.
    pub max_speed: f32,
    /// Its moment of inertia, in kg·m².
    pub inertia: f32,
    /// The torque with which it brakes at its top speed with the throttle shut, in N·m.
    pub braking_torque: f32,
}

/// A petrol engine of 100 kW, which runs from 860 to 6200 rpm.
impl Default for Engine {
    fn default() -> Self {
        Self {
            torque_curve: vec![(90.0, 120.0), (420.0, 190.0), (650.0, 155.0)],
            idle_speed: 90.0,
            max_speed: 650.0,
            inertia: 0.2,
            braking_torque: 40.0,
        }
    }
}

impl Engine {
    /// Sets its torque curve.
    pub fn torque_curve(self, points: impl IntoIterator<Item = (f32, f32)>) -> Self {
        Self { torque_curve: points.into_iter().collect(), ..self }
    }

    crate::types::builders! {
        /// Sets its least speed.
        idle_speed: f32,
        /// Sets its top speed.
        max_speed: f32,
        /// Sets its moment of inertia.
        inertia: f32,
        /// Sets how hard it brakes.
        braking_torque: f32,
    }

    pub(super) fn torque(&self, speed: f32, throttle: f32) -> f32 {
        let curve = &self.torque_curve;
        let next = curve.partition_point(|&(at, _)| at < speed);
        let (from, to) = (curve[next.saturating_sub(1)], curve[next.min(curve.len() - 1)]);
        let share = if to.0 > from.0 { (speed - from.0) / (to.0 - from.0) } else { 0.0 };
        let full = from.1 + (to.1 - from.1) * share;
        throttle * full - (1.0 - throttle) * self.braking_torque * self.revving(speed)
    }

    /// From 0 at idle to 1 at the top speed.
    pub(super) fn revving(&self, speed: f32) -> f32 {
        ((speed - self.idle_speed) / (self.max_speed - self.idle_speed)).clamp(0.0, 1.0)
    }

    pub(super) fn peak_torque(&self) -> f32 {
        self.torque_curve.iter().fold(self.braking_torque, |most, &(_, torque)| most.max(torque))
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        let field = "engine.torque_curve";
        check::count(field, self.torque_curve.len(), 1, MAX_VEHICLE_PARTS)?;
        for &(speed, torque) in &self.torque_curve {
            check::range("engine.torque_curve's speed", speed, 0.0, MAX_SPEED)?;
            check::rating("engine.torque_curve's torque", torque)?;
        }
        if let Some([from, to]) = self.torque_curve.windows(2).find(|pair| pair[0].0 >= pair[1].0) {
            return Err(Error::invalid(field, format_args!("{from:?}, {to:?}"), "by rising speed"));
        }
        check::range("engine.idle_speed", self.idle_speed, 0.0, MAX_SPEED - 1.0)?;
        check::range("engine.max_speed", self.max_speed, self.idle_speed + 1.0, MAX_SPEED)?;
        check::rotor("engine.inertia", self.inertia)?;
        check::rating("engine.braking_torque", self.braking_torque).map(drop)
    }
}
