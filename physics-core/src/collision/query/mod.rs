//! Ray casts, shape casts, closest points, distances and overlap tests against one shape.
//!
//! Each query works in its target's local space, and in `f64`, because a result near a large or
//! distant shape is a small difference of large numbers. Only those that list triangles
//! allocate: `crossings` and `separation`.

mod crossings;
mod overlap;
mod point;
mod ray;
mod separation;
mod shape_cast;

use glam::{DVec3, Vec3};

pub use crossings::cast_ray_through;
pub use overlap::overlaps;
pub use point::closest_point;
pub use ray::cast_ray;
pub use separation::{ShapeContact, contacts, separation};
pub use shape_cast::cast_shape;

use crate::{Pose, Ray, Surface, Sweep, Triangle, math};

/// The point on a shape that a query found, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SurfaceHit {
    /// Along the path, or from the point, in m.
    pub distance: f32,
    /// On the shape's surface.
    pub point: Vec3,
    /// The unit normal, out of the shape. On a triangle, it is on the side of the query.
    pub normal: Vec3,
    /// Which triangle, if the shape is a mesh or a heightfield. Of equally near ones, the first.
    pub triangle: Option<u32>,
}

/// A hit in the target's local space.
#[derive(Clone, Copy, Debug)]
struct LocalHit {
    distance: f64,
    point: DVec3,
    normal: DVec3,
}

impl LocalHit {
    #[inline]
    fn placed(self, pose: &Pose, triangle: Option<u32>) -> SurfaceHit {
        SurfaceHit {
            // Adding zero clears the sign of a zero, which would upset sorting.
            distance: self.distance as f32 + 0.0,
            point: pose.transform_point(self.point.as_vec3()),
            normal: math::rotate(pose.rotation, self.normal.as_vec3()),
            triangle,
        }
    }
}

/// A ray in the target's local space.
#[derive(Clone, Copy, Debug)]
struct LocalRay {
    origin: DVec3,
    direction: DVec3,
    range: f64,
}

impl LocalRay {
    #[inline]
    fn new(ray: &Ray, target: &Pose) -> Self {
        Self {
            origin: target.inverse_transform_point(ray.origin).as_dvec3(),
            direction: math::rotate(target.rotation.conjugate(), ray.direction).as_dvec3(),
            range: ray.max_distance.into(),
        }
    }

    #[inline]
    fn at(&self, distance: f64) -> DVec3 {
        self.origin + self.direction * distance
    }

    /// The path of a box whose centre starts at `offset` from the origin.
    #[inline]
    fn sweep(&self, offset: Vec3, half_size: Vec3) -> Sweep {
        let ray = Ray::new(self.origin.as_vec3() + offset, self.direction.as_vec3());
        Sweep::new(ray.max_distance(self.range as f32), half_size)
    }
}

/// The nearest hit that `find` gives for the triangles along `sweep`, and its triangle's index.
/// `find` also gets the distance beyond which hits no longer matter.
#[inline]
fn first_along(
    surface: Surface<'_>,
    sweep: &Sweep,
    find: impl Fn(&Triangle, f64) -> Option<LocalHit>,
) -> Option<(LocalHit, u32)> {
    let (mut first, mut range) = (None, sweep.ray.max_distance);
    surface.along(sweep, |triangle| {
        if let Some(found) = find(triangle, range.into()) {
            keep_nearer(&mut first, found, triangle.index);
            range = range.min((found.distance as f32).next_up());
        }
        range
    });
    first
}

/// Distances are compared as they will be reported, so that rounding breaks no tie.
#[inline]
fn keep_nearer(nearest: &mut Option<(LocalHit, u32)>, found: LocalHit, triangle: u32) {
    let rank = |found: LocalHit, triangle: u32| (found.distance as f32, triangle);
    if nearest.is_none_or(|nearest| rank(found, triangle) < rank(nearest.0, nearest.1)) {
        *nearest = Some((found, triangle));
    }
}

#[cfg(test)]
mod tests;
