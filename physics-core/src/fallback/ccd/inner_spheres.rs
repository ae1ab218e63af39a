//! Swept-sphere CCD: a few spheres inside a collider are cast along their straight paths.

use glam::Vec3;

use crate::collide::{Placed, predict};
use crate::query::cast_shape;
use crate::{Geometry, Shape};

/// The radius of an inner sphere, as a fraction of the collider's half thickness. Contacts seldom
/// let a collider sink in so far, and from there they still push it out on the right side.
const RADIUS: f32 = 0.5;

/// A sphere that clears a moving obstacle by more than this misses it, in m.
const MARGIN: f32 = 0.001;

/// A sphere, and the centres at which it lies well inside a solid. A long solid has a centre near
/// each end, or it would be left impaled.
pub fn inner_spheres(geometry: &Geometry) -> (Shape, impl Iterator<Item = Vec3> + use<>) {
    let (middle, half_size) = match *geometry {
        Geometry::Hull(ref hull) => {
            (hull.vertices().iter().sum::<Vec3>() / hull.vertices().len() as f32, Vec3::ZERO)
        }
        Geometry::Capsule { radius, half_length } => (Vec3::ZERO, Vec3::Y * (half_length + radius)),
        Geometry::Cylinder { half_length, .. } => (Vec3::ZERO, Vec3::Y * half_length),
        Geometry::Cuboid { half_size } => (Vec3::ZERO, half_size),
        Geometry::Sphere { .. }
        | Geometry::Mesh(_)
        | Geometry::Heightfield(_)
        | Geometry::Plane => (Vec3::ZERO, Vec3::ZERO),
    };
    let length = half_size.max_element() - geometry.half_thickness();
    let end = Vec3::AXES[half_size.max_position()] * length;
    let ends = (length > geometry.half_thickness()).then_some([-end, end]);
    (Shape::sphere(RADIUS * geometry.half_thickness()), ends.into_iter().flatten().chain([middle]))
}

/// How far a `sphere` went on after it hit `obstacle`, if it did. The sphere is given at the start
/// of its `translation`, which is relative to the obstacle.
pub fn overshoot(
    sphere: &Placed<'_>,
    translation: Vec3,
    obstacle: &Placed<'_>,
    is_fixed: bool,
) -> Option<Vec3> {
    if is_fixed {
        // A shape cast also holds a sphere that starts at the surface. It may slide along that.
        let (direction, length) = translation.normalize_and_length();
        let hit = (length > 0.0).then(|| cast_shape(sphere, direction, length, obstacle))??;
        return Some((direction * (length - hit.distance)).project_onto_normalized(hit.normal));
    }
    let (_, fraction) = predict(obstacle, sphere, translation, MARGIN);
    (fraction > 0.0).then(|| translation * (1.0 - fraction))
}
