use glam::{Quat, Vec3};
use physics_core::limits::{MAX_DENSITY, MAX_FORCE, MIN_DENSITY};
use physics_core::{Error, Filter, Material, Pose, Shape};

use crate::check;

/// Describes a collider: a shape on a body, with its surface.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct ColliderDef {
    /// Its shape.
    pub shape: Shape,
    /// Where it is, from the body's origin and in the body's axes.
    pub position: Vec3,
    /// How it is turned, relative to the body.
    pub rotation: Quat,
    /// In kg/m³. The default is 1000.
    pub density: f32,
    /// Its friction and restitution.
    pub material: Material,
    /// What it meets.
    pub filter: Filter,
    /// A sensor reports what enters and leaves it, pushes nothing, and has no mass.
    pub sensor: bool,
    /// If the impulse on a pair that already touches it rises by more than this from one step to
    /// the next, in N·s, that is a [hit](crate::ContactEventKind::Hit). The default is no hits.
    pub hit_threshold: Option<f32>,
    /// Anything that the game likes. Events carry it.
    pub user_data: u64,
}

impl ColliderDef {
    /// A solid collider at the body's origin.
    pub fn new(shape: Shape) -> Self {
        Self {
            shape,
            position: Vec3::ZERO,
            rotation: Quat::IDENTITY,
            density: 1000.0,
            material: Material::default(),
            filter: Filter::default(),
            sensor: false,
            hit_threshold: None,
            user_data: 0,
        }
    }

    /// Sets its material's friction.
    pub fn friction(mut self, friction: f32) -> Self {
        self.material.friction = friction;
        self
    }

    /// Sets its material's restitution.
    pub fn restitution(mut self, restitution: f32) -> Self {
        self.material.restitution = restitution;
        self
    }

    super::builders! {
        /// Sets where it is on the body.
        position: Vec3,
        /// Sets how it is turned on the body.
        rotation: Quat,
        /// Sets its density.
        density: f32,
        /// Sets its whole material.
        material: Material,
        /// Sets what it meets.
        filter: Filter,
        /// Sets whether it is a sensor.
        sensor: bool,
        /// Asks for hits above this impulse.
        hit_threshold: f32,
        /// Sets its user data.
        user_data: u64,
    }

    #[inline]
    pub(crate) fn pose(&self) -> Pose {
        Pose::new(self.position, self.rotation)
    }

    pub(crate) fn checked(mut self) -> Result<Self, Error> {
        check::shape(&self.shape)?;
        self.rotation =
            check::pose(["collider.position", "collider.rotation"], self.pose())?.rotation;
        check::range("density", self.density, MIN_DENSITY, MAX_DENSITY)?;
        check::material(self.material)?;
        check::range("hit_threshold", self.hit_threshold.unwrap_or(0.0), 0.0, MAX_FORCE)?;
        Ok(self)
    }
}

impl From<Shape> for ColliderDef {
    fn from(shape: Shape) -> Self {
        Self::new(shape)
    }
}
