//! Rays, casts and overlaps, by entity.

use std::fmt;
use std::ops::Deref;

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_math::{Dir3, Quat, Vec3};
use physics_api::{
    Collider as _, ColliderRef, Error, Filter, Pose, QueryFilter, QueryHit, Ray, World as _,
};

use crate::{Collider, PhysicsWorld};

/// A system parameter for rays, casts and overlaps. It reads the [`PhysicsWorld`], which has those
/// methods. So a system that also changes the world needs only `ResMut<PhysicsWorld>`.
#[derive(SystemParam, Debug)]
pub struct SpatialQuery<'w> {
    physics: Res<'w, PhysicsWorld>,
}

impl Deref for SpatialQuery<'_> {
    type Target = PhysicsWorld;

    fn deref(&self) -> &PhysicsWorld {
        &self.physics
    }
}

/// Which colliders a query sees. By default, all that are solid.
#[derive(Clone)]
#[non_exhaustive]
#[must_use]
pub struct SpatialQueryFilter<'a> {
    /// It sees the members of these [layers](crate::CollisionLayers).
    pub mask: u32,
    /// Whether it sees sensors too.
    pub sensors: bool,
    /// It sees neither the colliders on these entities, nor those of their bodies.
    pub excluded_entities: Vec<Entity>,
    /// It sees only the colliders whose entities this accepts.
    pub predicate: Option<&'a dyn Fn(Entity) -> bool>,
}

impl Default for SpatialQueryFilter<'_> {
    fn default() -> Self {
        Self { mask: u32::MAX, sensors: false, excluded_entities: Vec::new(), predicate: None }
    }
}

impl<'a> SpatialQueryFilter<'a> {
    /// Sees the members of these layers.
    pub fn from_mask(mask: u32) -> Self {
        Self { mask, ..Self::default() }
    }

    /// Sees all but these colliders and bodies.
    pub fn from_excluded_entities(entities: impl IntoIterator<Item = Entity>) -> Self {
        Self::default().with_excluded_entities(entities)
    }

    /// Leaves out these colliders and bodies too.
    pub fn with_excluded_entities(mut self, entities: impl IntoIterator<Item = Entity>) -> Self {
        self.excluded_entities.extend(entities);
        self
    }

    /// Sees sensors too.
    pub fn with_sensors(self) -> Self {
        Self { sensors: true, ..self }
    }

    /// Sees only the colliders whose entities `predicate` accepts.
    pub fn with_predicate(self, predicate: &'a dyn Fn(Entity) -> bool) -> Self {
        Self { predicate: Some(predicate), ..self }
    }
}

impl fmt::Debug for SpatialQueryFilter<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("SpatialQueryFilter")
            .field("mask", &self.mask)
            .field("sensors", &self.sensors)
            .field("excluded_entities", &self.excluded_entities)
            .finish_non_exhaustive()
    }
}

/// What a query found. It derefs to the distance, point, normal and material.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SpatialHit {
    /// The collider's entity.
    pub entity: Entity,
    /// Its body's entity.
    pub body: Entity,
    /// The spot on it.
    pub hit: QueryHit,
}

impl Deref for SpatialHit {
    type Target = QueryHit;

    fn deref(&self) -> &QueryHit {
        &self.hit
    }
}

/// Queries. They see the world as of the last step. One with a bad value finds nothing, and each
/// cause is logged once.
impl PhysicsWorld {
    /// The nearest collider that a ray enters. It does not see one that it starts inside.
    pub fn cast_ray(
        &self,
        origin: Vec3,
        direction: Dir3,
        max_distance: f32,
        filter: &SpatialQueryFilter,
    ) -> Option<SpatialHit> {
        let ray = Ray::new(origin, *direction).max_distance(max_distance);
        self.query(filter, |filter| self.world.cast_ray(ray, filter)).map(|hit| self.spatial(hit))
    }

    /// Where a ray enters each part of a collider, nearest first.
    pub fn ray_hits(
        &self,
        origin: Vec3,
        direction: Dir3,
        max_distance: f32,
        filter: &SpatialQueryFilter,
    ) -> Vec<SpatialHit> {
        let (ray, mut hits) = (Ray::new(origin, *direction).max_distance(max_distance), Vec::new());
        self.query(filter, |filter| self.world.cast_ray_all(ray, filter, &mut hits));
        hits.into_iter().map(|hit| self.spatial(hit)).collect()
    }

    /// The first collider that a `shape` of convex parts touches as it moves from `origin`.
    pub fn cast_shape(
        &self,
        shape: &Collider,
        origin: Vec3,
        rotation: Quat,
        direction: Dir3,
        max_distance: f32,
        filter: &SpatialQueryFilter,
    ) -> Option<SpatialHit> {
        let hits = shape.parts().iter().filter_map(|part| {
            let pose = Pose::new(origin, rotation) * Pose::new(part.position, part.rotation);
            let ray = Ray::new(pose.position, *direction).max_distance(max_distance);
            self.query(filter, |it| self.world.cast_shape(&part.shape, pose.rotation, ray, it))
        });
        hits.min_by(|one, other| one.distance.total_cmp(&other.distance)).map(|it| self.spatial(it))
    }

    /// The entities of the colliders that overlap `shape`, each once.
    pub fn shape_intersections(
        &self,
        shape: &Collider,
        position: Vec3,
        rotation: Quat,
        filter: &SpatialQueryFilter,
    ) -> Vec<Entity> {
        self.distinct_entities(shape.parts().iter().flat_map(|part| {
            let pose = Pose::new(position, rotation) * Pose::new(part.position, part.rotation);
            let mut found = Vec::new();
            self.query(filter, |it| self.world.overlap_shape(&part.shape, pose, it, &mut found));
            found
        }))
    }

    /// The entities of the colliders that hold `point`, each once.
    pub fn point_intersections(&self, point: Vec3, filter: &SpatialQueryFilter) -> Vec<Entity> {
        let mut found = Vec::new();
        self.query(filter, |filter| self.world.overlap_point(point, filter, &mut found));
        self.distinct_entities(found.into_iter())
    }

    /// The nearest spot on a collider's surface, within `max_distance` of `point`.
    #[doc(alias = "closest_point")]
    pub fn project_point(
        &self,
        point: Vec3,
        max_distance: f32,
        filter: &SpatialQueryFilter,
    ) -> Option<SpatialHit> {
        self.query(filter, |filter| self.world.closest_point(point, max_distance, filter))
            .map(|hit| self.spatial(hit))
    }

    fn spatial(&self, hit: QueryHit) -> SpatialHit {
        let [entity, body] = self.links.entities(hit.collider, hit.body);
        SpatialHit { entity, body, hit }
    }

    fn query<T: Default>(
        &self,
        filter: &SpatialQueryFilter,
        run: impl FnOnce(QueryFilter) -> Result<T, Error>,
    ) -> T {
        let accepts = |collider: ColliderRef| {
            let entities = self.links.entities(collider.id(), collider.body());
            !entities.iter().any(|entity| filter.excluded_entities.contains(entity))
                && filter.predicate.is_none_or(|accepts| accepts(entities[0]))
        };
        let layers = Filter::new(u32::MAX, filter.mask);
        let all = QueryFilter::default().filter(layers).sensors(filter.sensors);
        let is_plain = filter.excluded_entities.is_empty() && filter.predicate.is_none();
        run(if is_plain { all } else { all.predicate(&accepts) }).unwrap_or_else(|error| {
            self.refuse_read("query", error);
            T::default()
        })
    }
}
