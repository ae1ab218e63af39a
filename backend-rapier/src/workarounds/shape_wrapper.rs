//! A Rapier shape that remembers the shape it was made from.
//!
//! - **Rapier** shows a dispatcher only its own shapes, lacks some, and alters some hulls and meshes.
//! - **The contract** has a shape collide as it was given.
//! - **The adapter** wraps those shapes, so that the [dispatcher](super::dispatcher) finds the originals.

use std::borrow::Cow;

use physics_core::Shape;
use physics_core::glam::Vec3;
use physics_core::limits::MIN_SIZE;
use rapier3d::parry::bounding_volume::{Aabb, BoundingSphere};
use rapier3d::parry::query::{PointProjection, PointQuery, Ray, RayCast, RayIntersection};
use rapier3d::parry::shape::{FeatureId, Shape as EngineShape, ShapeType, TypedShape};
use rapier3d::prelude::{Ball, MassProperties, Pose};

use crate::convert::{from_pose, to_bounds};

/// A hull, mesh, heightfield, cone or tapered capsule on one collider.
#[derive(Clone)]
pub struct ShapeWrapper {
    shape: Shape,
    /// What Rapier's own routines see, and what it writes to a file. None of them makes its contacts.
    stand_in: Ball,
}

impl ShapeWrapper {
    pub fn new(shape: Shape) -> Self {
        Self { shape, stand_in: Ball::new(MIN_SIZE) }
    }

    /// A collider's shape as core knows it.
    pub fn original(shape: &dyn EngineShape) -> Cow<'_, Shape> {
        if let Some(wrapper) = shape.as_shape::<Self>() {
            return Cow::Borrowed(&wrapper.shape);
        }
        Cow::Owned(match shape.as_typed_shape() {
            TypedShape::Ball(ball) => Shape::sphere(ball.radius),
            TypedShape::Cuboid(cuboid) => Shape::cuboid(2.0 * cuboid.half_extents),
            TypedShape::Capsule(capsule) => Shape::capsule(capsule.radius, capsule.height()),
            TypedShape::Cylinder(bar) => Shape::cylinder(bar.radius, 2.0 * bar.half_height),
            TypedShape::HalfSpace(_) => Shape::plane(),
            _ => unreachable!("every other shape is wrapped"),
        })
    }
}

impl EngineShape for ShapeWrapper {
    fn compute_local_aabb(&self) -> Aabb {
        self.compute_aabb(&Pose::IDENTITY)
    }

    fn compute_aabb(&self, pose: &Pose) -> Aabb {
        to_bounds(&self.shape.bounds(&from_pose(pose)))
    }

    /// Rapier goes by this in judging whether a body is slow enough to sleep.
    fn compute_local_bounding_sphere(&self) -> BoundingSphere {
        let (geometry, center) = (self.shape.geometry(), self.compute_local_aabb().center());
        let radius = if geometry.has_volume() { geometry.reach_from(center) } else { MIN_SIZE };
        BoundingSphere::new(center, radius)
    }

    fn clone_dyn(&self) -> Box<dyn EngineShape> {
        Box::new(self.clone())
    }

    fn scale_dyn(&self, _: Vec3, _: u32) -> Option<Box<dyn EngineShape>> {
        None
    }

    fn mass_properties(&self, density: f32) -> MassProperties {
        self.stand_in.mass_properties(density)
    }

    fn shape_type(&self) -> ShapeType {
        ShapeType::Custom
    }

    fn as_typed_shape(&self) -> TypedShape<'_> {
        self.stand_in.as_typed_shape()
    }

    /// Rapier takes the thickness of the bounding box, which is too much for a slanting plate.
    fn ccd_thickness(&self) -> f32 {
        self.shape.geometry().half_thickness()
    }

    fn ccd_angular_thickness(&self) -> f32 {
        self.stand_in.ccd_angular_thickness()
    }
}

impl PointQuery for ShapeWrapper {
    fn project_local_point(&self, point: Vec3, solid: bool) -> PointProjection {
        self.stand_in.project_local_point(point, solid)
    }

    fn project_local_point_and_get_feature(&self, point: Vec3) -> (PointProjection, FeatureId) {
        self.stand_in.project_local_point_and_get_feature(point)
    }
}

impl RayCast for ShapeWrapper {
    fn cast_local_ray_and_get_normal(
        &self,
        ray: &Ray,
        max_distance: f32,
        solid: bool,
    ) -> Option<RayIntersection> {
        self.stand_in.cast_local_ray_and_get_normal(ray, max_distance, solid)
    }
}
