//! A Rapier shape that remembers the shape it was made from.
//!
//! - **Rapier** shows a dispatcher only its own shapes, lacks some, and alters some hulls and meshes.
//! - **The contract** has a shape collide as it was given.
//! - **The adapter** wraps those shapes, so that the [dispatcher](super::dispatcher) finds the originals.

use std::borrow::Cow;
use std::sync::Arc;

use physics_core::Shape;
use physics_core::glam::Vec3;
use rapier3d::parry::bounding_volume::{Aabb, BoundingSphere};
use rapier3d::parry::query::{PointProjection, PointQuery, Ray, RayCast, RayIntersection};
use rapier3d::parry::shape::{FeatureId, Shape as EngineShape, ShapeType, TypedShape};
use rapier3d::prelude::{MassProperties, Pose, SharedShape};

use crate::convert::{from_pose, to_bounds};

pub struct Converted {
    pub shape: Shape,
    pub engine: SharedShape,
    /// Whether Rapier's contacts with `engine` are true to `shape`.
    pub is_exact: bool,
}

/// A hull, mesh, heightfield, cone or tapered capsule on one collider.
#[derive(Clone)]
pub struct ShapeWrapper(pub Arc<Converted>);

impl ShapeWrapper {
    /// Whether `shape` cannot be told from the shape that Rapier has for it.
    pub fn is_needed(shape: &Shape) -> bool {
        shape.id().is_some() || shape.geometry().taper().is_some()
    }

    #[inline]
    pub fn of(shape: &dyn EngineShape) -> Option<&Converted> {
        shape.as_shape::<Self>().map(|wrapper| &*wrapper.0)
    }

    /// A collider's shape as Rapier's own routines know it.
    #[inline]
    pub fn unwrap(shape: &dyn EngineShape) -> &dyn EngineShape {
        Self::of(shape).map_or(shape, |converted| &*converted.engine)
    }

    /// A collider's shape as core knows it.
    pub fn original(shape: &dyn EngineShape) -> Cow<'_, Shape> {
        if let Some(converted) = Self::of(shape) {
            return Cow::Borrowed(&converted.shape);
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
        to_bounds(&self.0.shape.bounds(&from_pose(pose)))
    }

    fn compute_local_bounding_sphere(&self) -> BoundingSphere {
        self.0.engine.compute_local_bounding_sphere()
    }

    fn clone_dyn(&self) -> Box<dyn EngineShape> {
        Box::new(self.clone())
    }

    fn scale_dyn(&self, _: Vec3, _: u32) -> Option<Box<dyn EngineShape>> {
        None
    }

    fn mass_properties(&self, density: f32) -> MassProperties {
        self.0.engine.mass_properties(density)
    }

    fn shape_type(&self) -> ShapeType {
        ShapeType::Custom
    }

    /// Rapier's CCD dispatches on this.
    fn as_typed_shape(&self) -> TypedShape<'_> {
        self.0.engine.as_typed_shape()
    }

    /// Rapier takes the thickness of the bounding box, which is too much for a slanting plate.
    fn ccd_thickness(&self) -> f32 {
        self.0.shape.geometry().half_thickness()
    }

    fn ccd_angular_thickness(&self) -> f32 {
        self.0.engine.ccd_angular_thickness()
    }
}

impl PointQuery for ShapeWrapper {
    fn project_local_point(&self, point: Vec3, solid: bool) -> PointProjection {
        self.0.engine.project_local_point(point, solid)
    }

    fn project_local_point_and_get_feature(&self, point: Vec3) -> (PointProjection, FeatureId) {
        self.0.engine.project_local_point_and_get_feature(point)
    }
}

impl RayCast for ShapeWrapper {
    fn cast_local_ray_and_get_normal(
        &self,
        ray: &Ray,
        max_distance: f32,
        solid: bool,
    ) -> Option<RayIntersection> {
        self.0.engine.cast_local_ray_and_get_normal(ray, max_distance, solid)
    }
}
