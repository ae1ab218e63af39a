//! Combining the materials of two colliders into those of their contact.

use glam::{Quat, Vec3};

use crate::{ColliderSpec, Material, math};

/// One collider's side of a contact.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Face<'a> {
    /// The collider.
    pub spec: &'a ColliderSpec,
    /// The collider's rotation in the world.
    pub rotation: Quat,
    /// The material index of the triangle that is touched. Other shapes ignore it.
    pub material_index: u8,
}

impl<'a> Face<'a> {
    /// The side of the collider `spec`.
    #[inline]
    pub fn new(spec: &'a ColliderSpec, rotation: Quat, material_index: u8) -> Self {
        Self { spec, rotation, material_index }
    }

    #[inline]
    fn material(&self) -> &Material {
        self.spec.palette.get(usize::from(self.material_index)).unwrap_or(&self.spec.material)
    }

    #[inline]
    fn surface_velocity(&self) -> Vec3 {
        let velocity = self.material().surface_velocity;
        if velocity == Vec3::ZERO { velocity } else { math::rotate(self.rotation, velocity) }
    }
}

/// The combined material of a contact.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct MixedSurface {
    /// Coulomb's coefficient.
    pub friction: f32,
    /// The fraction of the approach speed that a hit gives back.
    pub restitution: f32,
    /// Rolling resistance: the greatest torque per unit of normal force, in m.
    pub rolling_arm: f32,
    /// The velocity at which the belts carry the second body over the first, in world axes.
    /// Friction acts on the difference from it. Its part along the normal is to be ignored.
    pub belt_velocity: Vec3,
}

impl MixedSurface {
    /// Combines the materials of a contact's two sides.
    #[inline]
    pub fn between([first, second]: [Face<'_>; 2]) -> Self {
        let (one, other) = (first.material(), second.material());
        let radius = |side: Face<'_>| side.spec.shape.geometry().rolling_radius();
        let radius = radius(first).max(radius(second));
        Self {
            friction: one.friction_with(other),
            restitution: one.restitution_with(other),
            rolling_arm: one.rolling_resistance.max(other.rolling_resistance) * radius,
            belt_velocity: first.surface_velocity() - second.surface_velocity(),
        }
    }
}
