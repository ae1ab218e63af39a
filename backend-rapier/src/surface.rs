//! How a contact grips, bounces and runs.

use physics_core::glam::Vec3;
use physics_core::{Aabb, Face, MixedSurface, Pose, Triangle};
use rapier3d::pipeline::ModifiableManifold;

use crate::colliders::ColliderRecord;
use crate::tuning::PREDICTION_DISTANCE;

/// Gives `contacts` their friction and the velocity of belts and [hidden spins](crate::spin), and
/// returns their restitution. Rapier takes one of each for all the points, so it gets the mean.
pub(crate) fn coat(
    sides: [(&ColliderRecord, Pose); 2],
    contacts: &mut ModifiableManifold<'_>,
) -> f32 {
    let ([(first, one), (second, other)], normal) = (sides, *contacts.normal);
    let spin = (first.hidden_spin * first.rolling_radius()
        + second.hidden_spin * second.rolling_radius())
    .cross(normal);
    let is_painted = !(first.spec.palette.is_empty() && second.spec.palette.is_empty());
    let (mut last, mut friction, mut restitution) = (None, 0.0, 0.0);
    for contact in contacts.solver_contacts.iter_mut() {
        let point = &contacts.manifold.points[contact.contact_indices()[0] as usize];
        let mixed = *last.insert(last.filter(|_| !is_painted).unwrap_or_else(|| {
            mixed_surface([(first, one, point.local_p1), (second, other, point.local_p2)])
        }));
        contact.tangent_velocity = spin + mixed.belt_velocity.reject_from_normalized(normal);
        (friction, restitution) = (friction + mixed.friction, restitution + mixed.restitution);
    }
    let count = contacts.solver_contacts.len().max(1) as f32;
    *contacts.friction = friction / count;
    restitution / count
}

/// Each side gives its collider, the pose of that, and the point on it in the collider's axes.
pub(crate) fn mixed_surface(sides: [(&ColliderRecord, Pose, Vec3); 2]) -> MixedSurface {
    MixedSurface::between(sides.map(|(record, pose, point)| {
        Face::new(&record.spec, pose.rotation, material_index(record, point))
    }))
}

/// Rapier merges the contacts of triangles that lie in one plane, and forgets whose they were.
fn material_index(record: &ColliderRecord, point: Vec3) -> u8 {
    let surface = record.spec.shape.geometry().surface();
    let Some(surface) = surface.filter(|_| !record.spec.palette.is_empty()) else { return 0 };
    let mut nearest = (f32::MAX, 0);
    surface.in_box(&Aabb::around(point, Vec3::splat(PREDICTION_DISTANCE)), |triangle| {
        let distance = distance_bound(triangle, point);
        if distance < nearest.0 {
            nearest = (distance, triangle.index);
        }
    });
    surface.material_index(nearest.1)
}

/// How far `point` is off a triangle's plane or beyond one of its edges, whichever is more.
fn distance_bound(triangle: &Triangle, point: Vec3) -> f32 {
    let ([a, b, c], normal) = (triangle.corners, triangle.normal());
    let beyond = |(from, to): (Vec3, Vec3)| (to - from).cross(normal).normalize().dot(point - from);
    [(a, b), (b, c), (c, a)].map(beyond).into_iter().fold(normal.dot(point - a).abs(), f32::max)
}
