//! Colliders and their surfaces.

use std::sync::Arc;

use bevy_derive::{Deref, DerefMut};
use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3};
use bevy_reflect::prelude::*;
use bevy_transform::components::Transform;
use physics_api::{ColliderDef, Error, Filter, Material, Pose, Shape};

use super::{markers, values};
use crate::placement::rotation_between;
use crate::tracked::Tracked;

/// A shape on the nearest [`RigidBody`](crate::RigidBody) or character at or above its entity.
/// Without one it is static. It is scaled with its `Transform`, and is cheap to clone.
///
/// It can be made from any [`Shape`], from a [`ColliderDef`] with all its settings, or from an
/// iterator of either. Components such as [`Friction`] are laid over those settings. Where its own
/// entity lacks one, it takes that of the nearest ancestor, up to its body.
#[derive(Component, Reflect, Clone, Debug)]
#[component(summary_tick)]
#[reflect(opaque, Component, Clone)]
#[require(Tracked, Transform)]
pub struct Collider(Arc<[ColliderDef]>);

impl Collider {
    /// A sphere.
    pub fn sphere(radius: f32) -> Self {
        Shape::sphere(radius).into()
    }

    /// A box with these full side lengths.
    pub fn cuboid(x_length: f32, y_length: f32, z_length: f32) -> Self {
        Shape::cuboid(Vec3::new(x_length, y_length, z_length)).into()
    }

    /// A capsule along Y, whose whole height is `length + 2 · radius`.
    pub fn capsule(radius: f32, length: f32) -> Self {
        Shape::capsule(radius, length).into()
    }

    /// A cylinder along Y.
    pub fn cylinder(radius: f32, height: f32) -> Self {
        Shape::cylinder(radius, height).into()
    }

    /// All that lies behind a plane through the origin. It is for static and kinematic bodies.
    pub fn half_space(outward_normal: Vec3) -> Self {
        ColliderDef::new(Shape::plane()).rotation(rotation_between(Vec3::Y, outward_normal)).into()
    }

    /// The convex hull of `points`.
    ///
    /// # Errors
    ///
    /// As [`Shape::convex_hull`].
    pub fn convex_hull(points: impl AsRef<[Vec3]>) -> Result<Self, Error> {
        Shape::convex_hull(points).map(Self::from)
    }

    /// A surface of triangles. It is for static and kinematic bodies.
    ///
    /// # Errors
    ///
    /// As [`Shape::mesh`].
    pub fn trimesh(
        vertices: impl Into<Vec<Vec3>>,
        triangles: impl Into<Vec<[u32; 3]>>,
    ) -> Result<Self, Error> {
        Shape::mesh(vertices, triangles).map(Self::from)
    }

    /// Several colliders as one, each at a position and a rotation.
    pub fn compound(colliders: impl IntoIterator<Item = (Vec3, Quat, Self)>) -> Self {
        let mut parts = Vec::new();
        for (position, rotation, collider) in colliders {
            parts.extend(collider.parts().iter().map(|part| {
                let pose = Pose::new(position, rotation) * Pose::new(part.position, part.rotation);
                part.clone().position(pose.position).rotation(pose.rotation)
            }));
        }
        Self(parts.into())
    }

    /// What it is made of, before scaling.
    pub fn parts(&self) -> &[ColliderDef] {
        &self.0
    }

    pub(crate) fn is_clone_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl From<Shape> for Collider {
    fn from(shape: Shape) -> Self {
        ColliderDef::new(shape).into()
    }
}

impl From<ColliderDef> for Collider {
    fn from(def: ColliderDef) -> Self {
        Self(Arc::new([def]))
    }
}

impl<Part: Into<ColliderDef>> FromIterator<Part> for Collider {
    fn from_iter<Parts: IntoIterator<Item = Part>>(parts: Parts) -> Self {
        Self(parts.into_iter().map(Into::into).collect())
    }
}

values! {
    /// Coulomb's coefficient of a collider, for sticking and sliding alike.
    Friction(f32) = 0.5;
    /// The fraction of the approach speed that a hit on a collider gives back, from 0 to 1.
    Restitution(f32) = 0.0;
    /// In kg/m³.
    ColliderDensity(f32) = 1000.0;
    /// The rise in impulse, in N·s, above which a collider that already touches another reports a
    /// [`CollisionHit`](crate::CollisionHit).
    HitThreshold(f32) = 0.0;
}

markers! {
    /// Makes the collider on its entity report what enters and leaves it, and push nothing.
    #[doc(alias = "Trigger")]
    Sensor;
    /// Takes the collider on its entity out of the world, until it is removed.
    ColliderDisabled;
}

/// A collider's whole surface, with its rules for mixing, its rolling resistance and its belt.
/// [`Friction`] and [`Restitution`] are laid over it.
#[derive(Component, Reflect, Clone, Debug, Default, Deref, DerefMut)]
#[component(summary_tick)]
#[reflect(opaque, Component, Clone, Default)]
pub struct PhysicsMaterial(pub Material);

/// Two colliders meet when each one's `filters` accept one of the other's `memberships`.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Eq)]
#[component(summary_tick)]
#[reflect(Component, Clone, Default)]
pub struct CollisionLayers {
    /// The layers that it is in, a bit for each. The default is the first.
    pub memberships: u32,
    /// The layers that it meets. The default is all.
    pub filters: u32,
}

impl CollisionLayers {
    /// In the layers of `memberships`, and meeting those of `filters`.
    pub const fn new(memberships: u32, filters: u32) -> Self {
        Self { memberships, filters }
    }
}

impl Default for CollisionLayers {
    fn default() -> Self {
        let Filter { groups, mask, .. } = Filter::default();
        Self::new(groups, mask)
    }
}

impl From<CollisionLayers> for Filter {
    fn from(layers: CollisionLayers) -> Self {
        Self::new(layers.memberships, layers.filters)
    }
}
