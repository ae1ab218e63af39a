//! What a driver does.

use physics_core::Error;

use crate::check;

/// The pedals and the steering wheel. They stay as they are set.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
#[must_use]
#[cfg_attr(
    feature = "save",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
pub struct Controls {
    /// From 0 to 1.
    pub throttle: f32,
    /// From 0 to 1.
    pub brake: f32,
    /// From 0 to 1.
    pub handbrake: f32,
    /// From −1, full left, to 1, full right.
    pub steering: f32,
    /// From 0 to 1, which parts the engine from the wheels. It can be left at 0: the clutch also
    /// opens by itself to change gear, and to keep the engine from stalling.
    pub clutch: f32,
}

impl Controls {
    crate::types::builders! {
        /// Sets the throttle.
        throttle: f32,
        /// Sets the brake.
        brake: f32,
        /// Sets the handbrake.
        handbrake: f32,
        /// Sets the steering.
        steering: f32,
        /// Sets the clutch pedal.
        clutch: f32,
    }

    pub(super) fn checked(self) -> Result<Self, Error> {
        check::fraction("throttle", self.throttle)?;
        check::fraction("brake", self.brake)?;
        check::fraction("handbrake", self.handbrake)?;
        check::fraction("clutch", self.clutch)?;
        check::range("steering", self.steering, -1.0, 1.0)?;
        Ok(self)
    }
}

/// A position of the gear lever.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub enum Gear {
    /// The throttle drives it backwards.
    Reverse,
    /// The engine runs free.
    Neutral,
    /// A forward gear, counted from 1. An automatic gearbox goes on from there by itself.
    Forward(u8),
}
