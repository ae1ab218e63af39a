use glam::Vec3;
use physics_core::limits::MAX_FORCE;
use physics_core::{Error, Wrench};

use super::Subject;
use crate::check;

/// A force that is fixed to a body and turns with it. It keeps the body awake.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
#[cfg_attr(feature = "save", derive(serde::Serialize))]
pub struct Thruster {
    /// In N and the body's axes.
    pub force: Vec3,
    /// Where it acts, from the body's origin and in its axes. The default is the centre of mass.
    pub position: Option<Vec3>,
}

impl Thruster {
    /// Pushes the centre of mass.
    pub fn new(force: Vec3) -> Self {
        Self { force, position: None }
    }

    crate::types::builders! {
        /// Sets where it acts.
        position: Vec3,
    }

    pub(super) fn checked(self) -> Result<Self, Error> {
        check::vector("force", self.force, MAX_FORCE)?;
        check::offset("position", self.position.unwrap_or_default()).map(|_| self)
    }

    pub(super) fn load(&self, subject: &Subject<'_>) -> Wrench {
        let position = self.position.unwrap_or(subject.body.spec.mass.center);
        let force = subject.pose.transform_vector(self.force);
        let arm = subject.pose.transform_point(position) - subject.center();
        Wrench::new(force, arm.cross(force))
    }
}
