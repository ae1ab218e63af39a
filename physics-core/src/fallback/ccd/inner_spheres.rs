//! Swept-sphere CCD: a sphere inside a collider is cast along its straight path.
//!
//! Contacts push a collider out on the side that its centre is on. Any solver lets a thin or small
//! collider sink, and a heavy load can press its centre through a mesh or a thin wall. So after a
//! step, [`contain`] keeps a sphere around that centre on the side that it came from.
//!
//! Against a moving kinematic body, the path is taken in that body's frame. What is pinched between
//! one and fixed geometry can stay out of only one, so fixed geometry is checked last.

use glam::Vec3;

use crate::collide::{Placed, predict};
use crate::query::{SurfaceHit, cast_shape};
use crate::{Aabb, BodySpec, ColliderSpec, DPose, Geometry, Pose, Shape, math};

/// The radius of an inner sphere, as a fraction of the distance from its centre to the surface.
/// Contacts seldom let a collider sink in so far.
const RADIUS: f32 = 0.5;

/// How far a collider may move between two calls of [`contain`], in half thicknesses. No inner
/// sphere has a smaller radius, so the centre cannot cross a surface unseen.
const MAX_UNCHECKED_TRAVEL: f32 = 0.25;

/// A sphere that clears a moving obstacle by more than this misses it, in m.
const MARGIN: f32 = 0.001;

/// A body cannot slide along a surface if its free axes have less than this of the squared normal.
const MIN_WAY_OUT: f32 = 1e-3;

/// A sphere slides along this many surfaces, as into the corner of a room, and stops at the next.
const MAX_SLIDES: usize = 3;

/// A sphere, and the local centre at which it lies well inside a solid.
#[inline]
pub fn inner_sphere(geometry: &Geometry) -> (Shape, Vec3) {
    if let Some(taper) = geometry.taper() {
        let (distance, _) = taper.signed_distance(taper.center().into());
        return (Shape::sphere(RADIUS * -distance as f32), taper.center());
    }
    let Geometry::Hull(hull) = geometry else {
        return (Shape::sphere(RADIUS * geometry.half_thickness()), Vec3::ZERO);
    };
    (Shape::sphere(RADIUS * hull.inner_radius), hull.center)
}

/// The local centres of two more such spheres near the ends of a long solid, which would otherwise
/// be left impaled.
pub fn end_centers(geometry: &Geometry) -> impl Iterator<Item = Vec3> + use<> {
    let half_size = match *geometry {
        Geometry::Capsule { radius, half_length } => Vec3::Y * (half_length + radius),
        Geometry::Cylinder { half_length, .. } => Vec3::Y * half_length,
        Geometry::Cone { half_length, .. } => Vec3::Y * half_length,
        Geometry::TaperedCapsule { half_length, .. } => {
            Vec3::Y * (half_length + geometry.half_thickness())
        }
        Geometry::Cuboid { half_size } => half_size,
        Geometry::Sphere { .. } | Geometry::Hull(_) => Vec3::ZERO,
        Geometry::Mesh(_) | Geometry::Heightfield(_) | Geometry::Plane => Vec3::ZERO,
    };
    let length = half_size.max_element() - geometry.half_thickness();
    let end = Vec3::AXES[half_size.max_position()] * length;
    // The narrow end of a taper may have no room for one.
    let taper =
        geometry.taper().map(|it| (it, inner_sphere(geometry).0.geometry().half_thickness()));
    let fits = move |&center: &Vec3| {
        taper.is_none_or(|(taper, radius)| taper.signed_distance(center.into()).0 as f32 <= -radius)
    };
    (length > geometry.half_thickness()).then_some([-end, end]).into_iter().flatten().filter(fits)
}

/// Whether a `body` needs [`contain`], now that it has moved from where that last `checked` it.
/// None of its colliders is thinner than `half_thickness`.
#[inline]
pub fn needs_containing(
    body: &BodySpec,
    half_thickness: f32,
    checked: &DPose,
    now: &DPose,
) -> bool {
    let turn = math::multiply(now.rotation, checked.rotation.conjugate()).xyz().length();
    let radius = body.bounding_radius + body.mass.center.length();
    (now.position - checked.position).as_vec3().length() + 2.0 * turn * radius
        > MAX_UNCHECKED_TRAVEL * half_thickness
}

/// The same for one `collider` of that body, and exact: a ball that only spins needs no check.
#[inline]
pub fn has_left_checked_place(collider: &ColliderSpec, checked: &DPose, now: &DPose) -> bool {
    let geometry = collider.shape.geometry();
    let center = collider.pose.transform_point(inner_sphere(geometry).1);
    checked.travel_of(center, now).length() > MAX_UNCHECKED_TRAVEL * geometry.half_thickness()
}

/// A fixed or kinematic collider in the way of an inner sphere.
#[derive(Clone, Copy, Debug)]
pub struct Obstacle<'a> {
    /// Its shape and pose.
    pub placed: Placed<'a>,
    /// Whether the pair has restitution. A sphere then stops where it hits, and does not slide on.
    pub bounces: bool,
}

/// What to add to the position of a `body` that moved between two `poses`, so that the inner sphere of
/// its `collider` has passed through no obstacle. `obstacles` visits those that may lie in a box.
///
/// The body keeps to its locked axes, even if the obstacles then cross them to pass through it.
#[doc(alias("tunnelling", "tunneling"))]
#[inline]
pub fn contain(
    (body, collider): (&BodySpec, &ColliderSpec),
    poses: [Pose; 2],
    obstacles: impl Fn(&Aabb, &mut dyn FnMut(Obstacle<'_>)),
) -> Vec3 {
    let (sphere, center) = inner_sphere(collider.shape.geometry());
    let center = collider.pose.transform_point(center);
    let (from, to) = (poses[0].transform_point(center), poses[1].transform_point(center));
    let (mut position, mut rest) = (from, to - from);
    for slide in 0..=MAX_SLIDES {
        let (direction, length) = rest.normalize_and_length();
        let (start, mut first) = (Placed { shape: &sphere, pose: position.into() }, None);
        if length > 0.0 {
            let bounds = Aabb::around(position, Vec3::splat(sphere.geometry().half_thickness()));
            obstacles(&bounds.swept(rest), &mut |Obstacle { placed, bounces }| {
                let range = first.map_or(length, |(hit, _): (SurfaceHit, _)| hit.distance);
                first =
                    cast_shape(&start, direction, range, &placed).map(|it| (it, bounces)).or(first);
            });
        }
        let Some((hit, bounces)) = first else {
            return if slide == 0 { Vec3::ZERO } else { body.unlocked(position + rest - to) };
        };
        position += direction * hit.distance;
        let way_out = body.unlocked(hit.normal);
        if bounces && hit.distance > 0.0 || way_out.length_squared() < MIN_WAY_OUT {
            break;
        }
        // The slight lift keeps rounding from hitting the same surface again.
        rest = direction * (length - hit.distance);
        let lift = 1e-4 * rest.length() - rest.dot(hit.normal);
        rest += way_out * (lift / way_out.length_squared());
    }
    body.unlocked(position - to)
}

/// How far a `sphere` went on after it hit a moving `obstacle`, if it did. The sphere is given at
/// the start of its `translation`, which is relative to the obstacle.
pub fn overshoot(sphere: &Placed<'_>, translation: Vec3, obstacle: &Placed<'_>) -> Option<Vec3> {
    let (_, fraction) = predict(obstacle, sphere, translation, MARGIN);
    (fraction > 0.0).then(|| translation * (1.0 - fraction))
}
