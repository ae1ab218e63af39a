//! What a ray, a point or a shape finds on one other shape.
//!
//! Each query works in the axes of its target, and in `f64`, because an answer near a large or
//! distant shape is a small difference of large numbers. None allocates.

mod overlap;
mod point;
mod ray;
mod shape_cast;

use glam::{DVec3, Vec3};

pub use overlap::overlaps;
pub use point::closest_point;
pub use ray::cast_ray;
pub use shape_cast::cast_shape;

use crate::{Pose, Ray, Surface, Sweep, Triangle, math};

/// A spot on a shape that a query found, in world axes.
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

/// The same in the target's axes.
#[derive(Clone, Copy, Debug)]
struct Touch {
    distance: f64,
    point: DVec3,
    normal: DVec3,
}

impl Touch {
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

/// A ray in the target's axes.
#[derive(Clone, Copy, Debug)]
struct Line {
    origin: DVec3,
    direction: DVec3,
    reach: f64,
}

impl Line {
    #[inline]
    fn new(ray: &Ray, target: &Pose) -> Self {
        Self {
            origin: target.inverse_transform_point(ray.origin).as_dvec3(),
            direction: math::rotate(target.rotation.conjugate(), ray.direction).as_dvec3(),
            reach: ray.max_distance.into(),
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
        Sweep::new(ray.max_distance(self.reach as f32), half_size)
    }
}

/// The nearest of the touches that `find` gives for the triangles in the way of `sweep`, and its
/// triangle. `find` is told how far a touch is still of interest.
#[inline]
fn first_along(
    surface: Surface<'_>,
    sweep: &Sweep,
    find: impl Fn(&Triangle, f64) -> Option<Touch>,
) -> Option<(Touch, u32)> {
    let (mut first, mut reach) = (None, sweep.ray.max_distance);
    surface.along(sweep, |triangle| {
        if let Some(touch) = find(triangle, reach.into()) {
            keep_nearer(&mut first, touch, triangle.index);
            reach = reach.min((touch.distance as f32).next_up());
        }
        reach
    });
    first
}

/// Distances are compared as they will be reported, so that rounding breaks no tie.
#[inline]
fn keep_nearer(nearest: &mut Option<(Touch, u32)>, touch: Touch, triangle: u32) {
    let rank = |touch: Touch, triangle: u32| (touch.distance as f32, triangle);
    if nearest.is_none_or(|nearest| rank(touch, triangle) < rank(nearest.0, nearest.1)) {
        *nearest = Some((touch, triangle));
    }
}

#[cfg(test)]
mod tests;
