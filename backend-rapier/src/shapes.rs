//! Rapier's shapes.

use physics_core::glam::Vec3;
use physics_core::{Geometry, Shape};
use rapier3d::prelude::SharedShape;

use crate::workarounds::shape_wrapper::ShapeWrapper;

/// The shape for one collider. No two have the same address.
pub fn convert(shape: &Shape) -> SharedShape {
    match *shape.geometry() {
        Geometry::Sphere { radius, .. } => SharedShape::ball(radius),
        Geometry::Cuboid { half_size: half, .. } => SharedShape::cuboid(half.x, half.y, half.z),
        Geometry::Capsule { radius, half_length, .. } => {
            SharedShape::capsule_y(half_length, radius)
        }
        Geometry::Cylinder { radius, half_length, .. } => {
            SharedShape::cylinder(half_length, radius)
        }
        Geometry::Plane => SharedShape::halfspace(Vec3::Y),
        _ => SharedShape::new(ShapeWrapper::new(shape.clone())),
    }
}
