//! Rays, and where they meet shapes.

use glam::{DVec3, Vec3};

use crate::{Geometry, Pose, Shape, math};

/// A half line, or a piece of one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ray {
    /// Where it starts.
    pub origin: Vec3,
    /// Where it points. A world takes any length but zero.
    pub direction: Vec3,
    /// How far it reaches, in m.
    pub max_distance: f32,
}

impl Ray {
    /// The ray from `origin` along `direction`, across the whole world.
    pub const fn new(origin: Vec3, direction: Vec3) -> Self {
        Self { origin, direction, max_distance: f32::MAX }
    }

    /// Sets how far it reaches.
    #[must_use]
    pub const fn max_distance(self, max_distance: f32) -> Self {
        Self { max_distance, ..self }
    }
}

/// A box that moves along a ray.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sweep {
    /// The path of the box's centre, with a unit direction.
    pub ray: Ray,
    /// From the centre to each face.
    pub half_size: Vec3,
}

impl Sweep {
    /// A box of `half_size` along `ray`.
    pub const fn new(ray: Ray, half_size: Vec3) -> Self {
        Self { ray, half_size }
    }
}

/// Where a ray enters a shape.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SurfaceHit {
    /// From the ray's origin, in m.
    pub distance: f32,
    /// The unit normal, out of the shape.
    pub normal: Vec3,
}

impl SurfaceHit {
    /// Where `ray`, whose direction has unit length, enters `shape` at `pose`. A ray that starts
    /// inside never enters.
    pub fn find(ray: &Ray, shape: &Shape, pose: &Pose) -> Option<Self> {
        // In f64, because a ray from afar subtracts large and nearly equal squares.
        let origin = pose.inverse_transform_point(ray.origin).as_dvec3();
        let direction = math::rotate(pose.rotation.conjugate(), ray.direction).as_dvec3();
        let (distance, normal) = match *shape.geometry() {
            Geometry::Sphere { radius } => enter_ball(origin, direction, radius.into()),
            Geometry::Cuboid { half_size } => enter_cuboid(origin, direction, half_size.as_dvec3()),
            Geometry::Capsule { radius, half_length } => {
                enter_capsule(origin, direction, radius.into(), half_length.into())
            }
            _ => None,
        }?;
        (0.0..=f64::from(ray.max_distance)).contains(&distance).then(|| Self {
            distance: distance as f32,
            normal: math::rotate(pose.rotation, normal.as_vec3()),
        })
    }
}

/// Where a whole line enters a shape: the distance, which may be negative, and the normal.
type Entry = Option<(f64, DVec3)>;

/// Goes to the line's closest point to the centre, and back by half the chord.
fn enter_ball(origin: DVec3, direction: DVec3, radius: f64) -> Entry {
    let to_closest = -origin.dot(direction) / direction.length_squared();
    let depth = radius * radius - (origin + direction * to_closest).length_squared();
    (depth >= 0.0).then(|| {
        let distance = to_closest - (depth / direction.length_squared()).sqrt();
        (distance, (origin + direction * distance) / radius)
    })
}

/// The line is in the box from its last entry into a slab to its first exit from one.
fn enter_cuboid(origin: DVec3, direction: DVec3, half_size: DVec3) -> Entry {
    let (mut entry, mut exit, mut normal) = (f64::NEG_INFINITY, f64::INFINITY, DVec3::ZERO);
    for axis in 0..3 {
        if direction[axis] == 0.0 {
            if origin[axis].abs() > half_size[axis] {
                return None;
            }
            continue;
        }
        let far_face = half_size[axis].copysign(direction[axis]);
        let near = (-far_face - origin[axis]) / direction[axis];
        if near > entry {
            (entry, normal) = (near, DVec3::AXES[axis] * -direction[axis].signum());
        }
        exit = exit.min((far_face - origin[axis]) / direction[axis]);
    }
    (entry <= exit).then_some((entry, normal))
}

/// The capsule is its side and two balls, and the line enters it where it first enters one.
fn enter_capsule(origin: DVec3, direction: DVec3, radius: f64, half_length: f64) -> Entry {
    let side = enter_ball(origin.with_y(0.0), direction.with_y(0.0), radius)
        .filter(|(distance, _)| (origin.y + direction.y * distance).abs() <= half_length);
    let ends =
        [-half_length, half_length].map(|y| enter_ball(origin - DVec3::Y * y, direction, radius));
    ends.into_iter().chain([side]).flatten().min_by(|one, other| one.0.total_cmp(&other.0))
}
