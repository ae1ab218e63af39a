//! Combining the materials of two colliders into those of their contact.

use glam::{Quat, Vec3};

use crate::{AxialFriction, ColliderSpec, Material, Spring, math};

/// A contact that slips more slowly than this has its static friction, in m/s. A body that is put on
/// a slope can gain nearly so much before its contact bears it.
const STATIC_SLIP: f32 = 0.1;
/// An axis of friction that is within this angle of the normal gives no direction, in radians.
const MIN_AXIS_ANGLE: f32 = 0.05;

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
    pub(super) fn material(&self) -> &Material {
        self.spec.palette.get(usize::from(self.material_index)).unwrap_or(&self.spec.material)
    }

    #[inline]
    fn surface_velocity(&self) -> Vec3 {
        let velocity = self.material().surface_velocity;
        if velocity == Vec3::ZERO { velocity } else { math::rotate(self.rotation, velocity) }
    }

    /// Its axial friction against `other`, with a unit axis in the world.
    fn axial_friction(&self, other: &Material) -> Option<AxialFriction> {
        let AxialFriction { axis, friction } = self.material().axial_friction?;
        let axis = math::rotate(self.rotation, axis.as_dvec3().normalize().as_vec3());
        let friction = self.material().friction(friction).friction_with(other);
        Some(AxialFriction { axis, friction })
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
    /// The coefficient while it does not slide, if either side has its own.
    pub static_friction: Option<f32>,
    /// In world axes. Of two, it is the one that slides more easily.
    pub axial_friction: Option<AxialFriction>,
    /// The softness of each side.
    pub springs: [Option<Spring>; 2],
}

impl MixedSurface {
    /// Combines the materials of a contact's two sides.
    #[inline]
    pub fn between([first, second]: [Face<'_>; 2]) -> Self {
        let (one, other) = (first.material(), second.material());
        let radius = |side: Face<'_>| side.spec.shape.geometry().rolling_radius();
        let radius = radius(first).max(radius(second));
        let plain = Self {
            friction: one.friction_with(other),
            restitution: one.restitution_with(other),
            rolling_arm: one.rolling_resistance.max(other.rolling_resistance) * radius,
            belt_velocity: first.surface_velocity() - second.surface_velocity(),
            ..Self::default()
        };
        if one.is_plain() && other.is_plain() { plain } else { plain.refined([first, second]) }
    }

    /// Adds what materials that are not [plain](Material::is_plain) have.
    #[cold]
    fn refined(self, [first, second]: [Face<'_>; 2]) -> Self {
        let (one, other) = (first.material(), second.material());
        let at_rest = |it: &Material| it.friction(it.static_friction.unwrap_or(it.friction));
        let static_friction = at_rest(one).friction_with(&at_rest(other));
        let axials = [first.axial_friction(other), second.axial_friction(one)].into_iter();
        let springs = [one.softness, other.softness];
        Self {
            restitution: if springs == [None; 2] { self.restitution } else { 0.0 },
            static_friction: (static_friction > self.friction).then_some(static_friction),
            axial_friction: axials.flatten().min_by(|a, b| a.friction.total_cmp(&b.friction)),
            springs,
            ..self
        }
    }

    /// Whether either side is soft.
    #[inline]
    pub fn is_soft(&self) -> bool {
        self.springs.iter().any(Option::is_some)
    }

    /// The coefficient at a point with this `normal`, where the second body has this `velocity`
    /// relative to the first.
    #[inline]
    pub fn friction_at(&self, velocity: Vec3, normal: Vec3) -> f32 {
        let slip = || (velocity - self.belt_velocity).reject_from_normalized(normal).length();
        self.static_friction.filter(|_| slip() < STATIC_SLIP).unwrap_or(self.friction)
    }

    /// The axial friction, with its axis laid into the plane across `normal`.
    #[inline]
    pub fn axial_friction_on(&self, normal: Vec3) -> Option<AxialFriction> {
        let axial = self.axial_friction?;
        let (axis, length) = axial.axis.reject_from_normalized(normal).normalize_and_length();
        (length > MIN_AXIS_ANGLE).then_some(AxialFriction { axis, ..axial })
    }
}
