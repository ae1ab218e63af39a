//! Which wheels the engine drives.

use physics_core::Error;

use crate::check;

/// The driven axles of a [car](crate::VehicleDef::car).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Drive {
    /// Front-wheel drive.
    Front,
    /// Rear-wheel drive.
    Rear,
    /// Every axle, with equal shares.
    All,
}

/// Drives two wheels, each with half of its torque.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
#[cfg_attr(feature = "save", derive(serde::Serialize))]
pub struct Differential {
    /// The indices of its two wheels. Name one twice to drive it alone.
    pub wheels: [usize; 2],
    /// Its part of the engine's torque, against that of the other differentials.
    pub share: f32,
    /// The torque that it takes to turn one wheel against the other, in N·m. At zero it is open,
    /// and one wheel in the air takes all the drive. A great one locks it.
    pub locking_torque: f32,
}

impl Differential {
    /// An open differential with a share of one.
    pub fn new(left: usize, right: usize) -> Self {
        Self { wheels: [left, right], share: 1.0, locking_torque: 0.0 }
    }

    crate::types::builders! {
        /// Sets its part of the engine's torque.
        share: f32,
        /// Limits its slip.
        locking_torque: f32,
    }

    pub(super) fn check(&self, wheels: usize) -> Result<(), Error> {
        self.wheels.iter().try_for_each(|&it| check::index("differential's wheel", it, wheels))?;
        check::range("differential.share", self.share, 1e-3, 1e3)?;
        check::force("differential.locking_torque", self.locking_torque).map(drop)
    }
}
