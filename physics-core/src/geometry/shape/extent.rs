//! How far shapes reach.

use glam::{Mat3, Vec3};

use crate::limits::{MAX_DISTANCE, MAX_SIZE};
use crate::{Aabb, Geometry, Pose, Shape, math};

/// A plane's bounds end this far from the world's origin, in m: past all that a world can hold.
const PLANE_REACH: f32 = 2.0 * MAX_DISTANCE;

impl Shape {
    /// A box that holds it at `pose`: the least one, except for a turned mesh or heightfield.
    /// That of a plane ends beyond the limits of the world.
    #[inline]
    pub fn bounds(&self, pose: &Pose) -> Aabb {
        let axes = || Mat3::from_quat(pose.rotation);
        let around = |half_size| Aabb::around(pose.position, half_size);
        let turned = |local: Aabb| {
            Aabb::around(pose.transform_point(local.center()), axes().abs() * local.half_size())
        };
        match *self.geometry() {
            Geometry::Sphere { radius } => around(Vec3::splat(radius)),
            Geometry::Cuboid { half_size } => around(axes().abs() * half_size),
            Geometry::Capsule { radius, half_length } => {
                around(math::rotate(pose.rotation, Vec3::Y * half_length).abs() + radius)
            }
            Geometry::Cylinder { radius, half_length } => {
                let Mat3 { x_axis: x, y_axis: y, z_axis: z } = axes();
                around(y.abs() * half_length + (x * x + z * z).map(f32::sqrt) * radius)
            }
            Geometry::Hull(ref hull) => {
                let rows = axes().transpose();
                let [x, y, z] = [rows.x_axis, rows.y_axis, rows.z_axis].map(|row| hull.span(row));
                let corner = |end: usize| pose.position + Vec3::new(x[end], y[end], z[end]);
                Aabb::new(corner(0), corner(1))
            }
            Geometry::Mesh(ref mesh) => turned(mesh.bounds),
            Geometry::Heightfield(ref field) => turned(field.bounds),
            Geometry::Plane => plane_bounds(pose),
        }
    }
}

/// The part of the world's box that is below the plane. Only a level or upright one cuts it.
fn plane_bounds(pose: &Pose) -> Aabb {
    let normal = math::rotate(pose.rotation, Vec3::Y);
    let axis = normal.abs().max_position();
    let mut across = normal.abs();
    across[axis] = 0.0;
    let rise = across.dot(pose.position.abs() + PLANE_REACH) / normal[axis].abs();
    let mut bounds = Aabb::around(Vec3::ZERO, Vec3::splat(PLANE_REACH));
    if normal[axis] > 0.0 {
        bounds.max[axis] = (pose.position[axis] + rise).clamp(-PLANE_REACH, PLANE_REACH);
    } else {
        bounds.min[axis] = (pose.position[axis] - rise).clamp(-PLANE_REACH, PLANE_REACH);
    }
    bounds
}

impl Geometry {
    /// The distance from `point`, in the shape's own axes, to its farthest point. For a mesh or
    /// heightfield it is to the farthest corner of its box.
    pub fn reach_from(&self, point: Vec3) -> f32 {
        let radius = self.convex().map_or(0.0, |convex| convex.radius);
        self.swing_about(point) + radius
    }

    /// How far its surface can advance for each radian that it turns about `point`. This is less
    /// than the reach for round shapes: a ball that spins about its centre sweeps nothing.
    pub fn swing_about(&self, point: Vec3) -> f32 {
        let to_corner =
            |center: Vec3, half_size: Vec3| ((point - center).abs() + half_size).length();
        match *self {
            Self::Sphere { .. } => point.length(),
            Self::Cuboid { half_size } => to_corner(Vec3::ZERO, half_size),
            Self::Capsule { half_length, .. } => to_corner(Vec3::ZERO, Vec3::Y * half_length),
            Self::Cylinder { radius, half_length } => {
                let across = point.with_y(0.0).length() + radius;
                Vec3::new(across, point.y.abs() + half_length, 0.0).length()
            }
            Self::Hull(ref hull) => {
                let squares = hull.vertices().iter().map(|vertex| vertex.distance_squared(point));
                squares.fold(0.0, f32::max).sqrt()
            }
            Self::Mesh(ref mesh) => to_corner(mesh.bounds.center(), mesh.bounds.half_size()),
            Self::Heightfield(ref field) => {
                to_corner(field.bounds.center(), field.bounds.half_size())
            }
            Self::Plane => PLANE_REACH,
        }
    }

    /// Half of its least width. A mesh or heightfield has none, and a plane the greatest size.
    #[inline]
    pub fn half_thickness(&self) -> f32 {
        match *self {
            Self::Sphere { radius } | Self::Capsule { radius, .. } => radius,
            Self::Cuboid { half_size } => half_size.min_element(),
            Self::Cylinder { radius, half_length } => radius.min(half_length),
            Self::Hull(ref hull) => hull.half_thickness,
            Self::Mesh(_) | Self::Heightfield(_) => 0.0,
            Self::Plane => MAX_SIZE,
        }
    }
}
