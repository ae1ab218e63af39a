use glam::{DVec3, Vec3};
use physics_core::limits::{MAX_GRAVITY, MIN_SIZE};
use physics_core::{Error, Wrench};

use super::Subject;
use crate::check;

/// The pull of a uniform ball: it falls with the square of the distance outside, and to zero at the
/// centre. It adds to the world's gravity, whatever the body's gravity scale.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
#[cfg_attr(
    feature = "save",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
pub struct PointGravity {
    /// In the world. It may lie beyond the world's bounds, as that of a real moon would.
    pub center: Vec3,
    /// In m.
    pub radius: f32,
    /// At that radius, in m/s².
    pub surface_gravity: f32,
}

/// More than the Sun's radius, in m.
const MAX_RADIUS: f32 = 1e9;

impl PointGravity {
    /// Pulls towards `center` with `surface_gravity` at `radius`.
    pub fn new(center: Vec3, radius: f32, surface_gravity: f32) -> Self {
        Self { center, radius, surface_gravity }
    }

    pub(super) fn checked(self) -> Result<Self, Error> {
        check::vector("center", self.center, 2.0 * MAX_RADIUS)?;
        check::range("radius", self.radius, MIN_SIZE, MAX_RADIUS)?;
        check::range("surface_gravity", self.surface_gravity, -MAX_GRAVITY, MAX_GRAVITY)?;
        Ok(self)
    }

    pub(super) fn moved(self, offset: DVec3) -> Self {
        Self { center: (self.center.as_dvec3() + offset).as_vec3(), ..self }
    }

    pub(super) fn load(&self, subject: &Subject<'_>) -> Wrench {
        let inward = (self.center - subject.center()) / self.radius;
        let distance = inward.length().max(1.0);
        let pull = inward / distance * (self.surface_gravity / (distance * distance));
        Wrench::new(pull * subject.body.spec.mass.mass, Vec3::ZERO)
    }
}
