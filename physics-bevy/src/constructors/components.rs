//! Asking for colliders from meshes.

use bevy_asset::Handle;
use bevy_ecs::prelude::*;
use bevy_mesh::Mesh;
use bevy_platform::collections::HashMap;
use bevy_reflect::prelude::*;
use bevy_transform::components::Transform;

use crate::tracked::Tracked;

/// Gives its entity a [`Collider`](crate::Collider), and a new one whenever it or the mesh changes.
///
/// The mesh is the entity's [`ColliderMesh`], or else its `Mesh3d`. Until that has loaded, a new
/// dynamic body waits outside the world. Unlike a `Collider`, this can be written in a scene file.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[component(summary_tick)]
#[reflect(Component, Clone, Default)]
#[require(Tracked, Transform)]
#[non_exhaustive]
pub enum ColliderConstructor {
    /// The mesh's triangles, for a static or kinematic body.
    #[default]
    TrimeshFromMesh,
    /// The convex hull of the mesh.
    ConvexHullFromMesh,
    /// Hulls that together stand in for the mesh. This holds up the frame, once for each mesh.
    #[cfg(feature = "decompose")]
    ConvexDecompositionFromMesh,
    /// The same, with the settings of [`Decomposition`](physics_api::Decomposition).
    #[cfg(feature = "decompose")]
    #[allow(missing_docs, reason = "they are that type's")]
    ConvexDecompositionFromMeshWithConfig { max_parts: usize, resolution: usize, concavity: f32 },
    /// [`Collider::sphere`](crate::Collider::sphere).
    #[allow(missing_docs, reason = "they are that function's")]
    Sphere { radius: f32 },
    /// [`Collider::cuboid`](crate::Collider::cuboid).
    #[allow(missing_docs, reason = "they are that function's")]
    Cuboid { x_length: f32, y_length: f32, z_length: f32 },
    /// [`Collider::capsule`](crate::Collider::capsule).
    #[allow(missing_docs, reason = "they are that function's")]
    Capsule { radius: f32, length: f32 },
    /// [`Collider::cylinder`](crate::Collider::cylinder).
    #[allow(missing_docs, reason = "they are that function's")]
    Cylinder { radius: f32, height: f32 },
}

/// The mesh for a [`ColliderConstructor`], where that is not the one that is drawn.
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq, Eq)]
#[component(summary_tick)]
#[reflect(Component, Clone, Default)]
pub struct ColliderMesh(pub Handle<Mesh>);

/// Gives a [`ColliderConstructor`] to each entity with a `Mesh3d` at or below its own, as in a glTF
/// scene. It leaves out those that have a collider of their own.
///
/// It waits for the first meshes to be spawned, and looks again when it or its entity's children
/// change. [`CollidersReady`] tells when it is done.
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[component(summary_tick)]
#[reflect(Component, Clone, Default)]
#[require(Tracked, Transform)]
pub struct ColliderConstructorHierarchy {
    /// For a mesh that no name covers.
    pub default_constructor: Option<ColliderConstructor>,
    /// For the meshes at and below an entity with this `Name`. The nearest counts.
    pub by_name: HashMap<String, Option<ColliderConstructor>>,
}

impl ColliderConstructorHierarchy {
    /// With this constructor for every mesh, or `None`.
    pub fn new(default_constructor: impl Into<Option<ColliderConstructor>>) -> Self {
        Self { default_constructor: default_constructor.into(), by_name: HashMap::new() }
    }

    /// Uses `constructor` at and below the entities with this name.
    #[must_use]
    pub fn with_constructor_for_name(
        mut self,
        name: &str,
        constructor: ColliderConstructor,
    ) -> Self {
        self.by_name.insert(name.to_owned(), Some(constructor));
        self
    }

    /// Makes no colliders at and below the entities with this name.
    #[must_use]
    pub fn without_constructor_for_name(mut self, name: &str) -> Self {
        self.by_name.insert(name.to_owned(), None);
        self
    }
}

/// Each mesh of a [`ColliderConstructorHierarchy`] has its collider, or has been refused. They are
/// in the world for the next step.
#[derive(EntityEvent, Message, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CollidersReady {
    /// The entity with the hierarchy.
    pub entity: Entity,
}
