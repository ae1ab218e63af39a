//! What the surfaces of two colliders make of a contact between them.

use glam::{Quat, Vec3};

use crate::{ColliderSpec, Geometry, Material, math};

/// One collider's side of a contact.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Face<'a> {
    /// The collider.
    pub spec: &'a ColliderSpec,
    /// How it is turned in the world.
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

/// The mixed surface of a contact.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MixedSurface {
    /// Coulomb's coefficient.
    pub friction: f32,
    /// The share of the approach speed that a hit gives back.
    pub restitution: f32,
    /// The greatest torque against the bodies' relative turning, per unit of normal force, in m.
    pub rolling_arm: f32,
    /// The velocity at which the belts carry the second body over the first, in world axes.
    /// Friction acts on the difference from it. Its part along the normal is to be ignored.
    pub belt_velocity: Vec3,
}

impl MixedSurface {
    /// The surface where two colliders touch.
    #[inline]
    pub fn between([first, second]: [Face<'_>; 2]) -> Self {
        let (one, other) = (first.material(), second.material());
        let radius = rolling_radius(first.spec).max(rolling_radius(second.spec));
        Self {
            friction: one.friction_with(other),
            restitution: one.restitution_with(other),
            rolling_arm: one.rolling_resistance.max(other.rolling_resistance) * radius,
            belt_velocity: first.surface_velocity() - second.surface_velocity(),
        }
    }
}

#[inline]
fn rolling_radius(spec: &ColliderSpec) -> f32 {
    match *spec.shape.geometry() {
        Geometry::Sphere { radius }
        | Geometry::Capsule { radius, .. }
        | Geometry::Cylinder { radius, .. } => radius,
        _ => 0.0,
    }
}
