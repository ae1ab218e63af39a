//! A wheel: its settings, and its state.

use glam::{DVec3, Vec3};
use physics_core::limits::{MAX_FORCE, MAX_SIZE, MIN_SIZE};
use physics_core::{DPose, Error, Spring};

use super::tuning::{FULL_SLIP, LEAST_GRIP};
use crate::types::Hit;
use crate::{BodyId, QueryHit, check};

/// Describes a wheel. The defaults suit a car of a tonne or two.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
#[cfg_attr(feature = "save", derive(serde::Serialize))]
pub struct WheelDef {
    /// Where its centre is at rest, from the chassis's origin and in the vehicle's axes.
    pub position: Vec3,
    /// In m.
    pub radius: f32,
    /// In m. Only a [cast of its shape](crate::WheelCast::Cylinder) uses it.
    pub width: f32,
    /// Its moment of inertia, in kg·m².
    pub inertia: f32,
    /// Whether it steers.
    pub steers: bool,
    /// The torque of its brake, in N·m.
    pub brake_torque: f32,
    /// The torque of the handbrake on it, in N·m.
    pub handbrake_torque: f32,
    /// What it hangs from.
    pub suspension: Suspension,
    /// How it grips.
    pub tyre: Tyre,
}

impl WheelDef {
    /// A wheel with a brake, which does not steer.
    pub fn new(position: Vec3, radius: f32) -> Self {
        Self {
            position,
            radius,
            width: 0.2,
            inertia: 1.0,
            steers: false,
            brake_torque: 2000.0,
            handbrake_torque: 0.0,
            suspension: Suspension::default(),
            tyre: Tyre::default(),
        }
    }

    crate::types::builders! {
        /// Sets its width.
        width: f32,
        /// Sets its moment of inertia.
        inertia: f32,
        /// Sets whether it steers.
        steers: bool,
        /// Sets the torque of its brake.
        brake_torque: f32,
        /// Sets the torque of the handbrake on it.
        handbrake_torque: f32,
        /// Sets what it hangs from.
        suspension: Suspension,
        /// Sets how it grips.
        tyre: Tyre,
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        check::offset("wheel.position", self.position)?;
        check::range("wheel.radius", self.radius, MIN_SIZE, MAX_SIZE)?;
        check::range("wheel.width", self.width, MIN_SIZE, MAX_SIZE)?;
        check::rotor("wheel.inertia", self.inertia)?;
        check::rating("wheel.brake_torque", self.brake_torque)?;
        check::rating("wheel.handbrake_torque", self.handbrake_torque)?;
        self.suspension.check().and(self.tyre.check())
    }
}

/// A spring and a damper along the vehicle's Y axis, with a hard stop at the top.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
#[cfg_attr(
    feature = "save",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
pub struct Suspension {
    /// One by [frequency](Spring::frequency) is tuned to the wheel's share of the chassis's mass.
    /// The default is 1.5 Hz with a damping ratio of 0.4.
    pub spring: Spring,
    /// The spring's force with the wheel at its position, in N. By default it is the wheel's share
    /// of the chassis's weight, so that the vehicle rests as it was described.
    pub preload: Option<f32>,
    /// How far the wheel can rise, in m. The default is 0.15.
    pub bump: f32,
    /// How far it can drop, in m. The default is 0.2.
    pub droop: f32,
}

impl Default for Suspension {
    fn default() -> Self {
        Self { spring: Spring::frequency(1.5, 0.4), preload: None, bump: 0.15, droop: 0.2 }
    }
}

impl Suspension {
    crate::types::builders! {
        /// Sets its spring and damper.
        spring: Spring,
        /// Sets the spring's force at rest.
        preload: f32,
        /// Sets how far the wheel can rise.
        bump: f32,
        /// Sets how far the wheel can drop.
        droop: f32,
    }

    fn check(&self) -> Result<(), Error> {
        check::spring(Some(self.spring))?;
        check::force("suspension.preload", self.preload.unwrap_or(0.0))?;
        check::range("suspension.bump", self.bump, 0.0, MAX_SIZE)?;
        check::range("suspension.droop", self.droop, MIN_SIZE, MAX_SIZE).map(drop)
    }
}

/// A tyre. Its force opposes its slip, whichever way that points, so what it spends on braking it
/// lacks for cornering.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
#[cfg_attr(
    feature = "save",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
pub struct Tyre {
    /// Its greatest force is this, times its load, times the road's friction. The default is 1.
    pub grip: f32,
    /// What takes the place of `grip` when it slides. The default is 0.8.
    pub sliding_grip: f32,
    /// The slip at which it grips best, on a road whose friction is 1. The default is 0.12.
    pub peak_slip: f32,
    /// The share of its grip that it loses under twice its preload. The default is 0.1.
    pub load_sensitivity: f32,
    /// Rolling takes this share of its load, or the road's own if that is more. The default is 0.012.
    pub rolling_resistance: f32,
}

impl Default for Tyre {
    fn default() -> Self {
        Self {
            grip: 1.0,
            sliding_grip: 0.8,
            peak_slip: 0.12,
            load_sensitivity: 0.1,
            rolling_resistance: 0.012,
        }
    }
}

impl Tyre {
    crate::types::builders! {
        /// Sets its best grip.
        grip: f32,
        /// Sets its grip when it slides.
        sliding_grip: f32,
        /// Sets the slip at which it grips best.
        peak_slip: f32,
        /// Sets how its grip falls with load.
        load_sensitivity: f32,
        /// Sets its rolling resistance.
        rolling_resistance: f32,
    }

    /// The slip curve, for each newton of load: the most force at this `slip`, and its slope.
    /// The force rises as the parabola `x (2 − x)` of `x = slip / peak`, and then eases off.
    pub(super) fn grip_and_slope(&self, slip: f32, road: f32, overload: f32) -> (f32, f32) {
        let peak = (self.peak_slip * road).max(1e-4);
        let fade = (1.0 - self.load_sensitivity * (overload - 1.0)).max(LEAST_GRIP);
        let sliding = ((slip - peak) / (FULL_SLIP - peak).max(peak.min(0.3))).clamp(0.0, 1.0);
        let grip = self.grip + (self.sliding_grip - self.grip) * sliding;
        let slope = self.grip * (2.0 - (slip / peak).min(1.0)) / self.peak_slip;
        (grip * road * fade, slope * fade)
    }

    fn check(&self) -> Result<(), Error> {
        check::range("tyre.grip", self.grip, 0.0, 100.0)?;
        check::range("tyre.sliding_grip", self.sliding_grip, 0.0, 100.0)?;
        check::range("tyre.peak_slip", self.peak_slip, 0.001, 1.0)?;
        check::fraction("tyre.load_sensitivity", self.load_sensitivity)?;
        check::fraction("tyre.rolling_resistance", self.rolling_resistance).map(drop)
    }
}

/// What a wheel did in the last step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
#[cfg_attr(
    feature = "save",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
pub struct WheelState {
    /// What it stood on, with the material there.
    pub ground: Option<QueryHit>,
    /// The road's whole force on it, in N and world axes.
    pub force: Vec3,
    /// The part of that along the road's normal.
    pub load: f32,
    /// How much faster its tread ran than the road, over the road's speed: −1 if it is locked.
    pub slip_ratio: f32,
    /// The angle from where it pointed to where it went, in radians; positive to the right.
    pub slip_angle: f32,
    /// How fast it turns, in rad/s; positive forwards.
    pub spin: f32,
    /// How far it has turned, within one turn, in radians.
    pub angle: f32,
    /// How far it is steered, in radians; positive to the right.
    pub steering: f32,
    /// How far it has risen from its position, in m.
    pub rise: f32,
}

#[derive(Clone, Copy, Default)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Wheel {
    pub state: WheelState,
    /// How fast it moves over the road, where it points.
    pub road_speed: f32,
    /// How far the road has dragged the tread, forwards and to the right, in m.
    pub shear: [f32; 2],
    /// The force of the last step: forwards, to the right, and up.
    pub force: Vec3,
    /// What it stands on. That of `state` is filled in only for the game to read.
    pub ground: Option<Hit>,
    /// Where it was on its road before the last step.
    pub footprint: Option<Footprint>,
    /// Its mean velocity over the road's surface in that step, in world axes.
    pub mean_velocity: Option<Vec3>,
}

#[derive(Clone, Copy)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Footprint {
    pub road: BodyId,
    pub road_pose: DPose,
    pub position: DVec3,
    /// The length of the step that followed.
    pub dt: f32,
}

impl Wheel {
    /// Its state as a game sees it from `origin`.
    pub fn state(&self, origin: DVec3) -> WheelState {
        WheelState { ground: self.ground.map(|hit| hit.seen_from(origin)), ..self.state }
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        let WheelState { force, load, spin, angle, steering, rise, .. } = self.state;
        check::force("wheel.load", load)?;
        let turning = Vec3::new(spin, angle, steering);
        let lengths = Vec3::new(rise, self.shear[0], self.shear[1]);
        for numbers in [force, self.force, turning, lengths] {
            check::vector("wheel's state", numbers, MAX_FORCE)?;
        }
        Ok(())
    }

    pub(super) fn rolling(spin: f32) -> Self {
        Self { state: WheelState { spin, ..WheelState::default() }, ..Self::default() }
    }
}
