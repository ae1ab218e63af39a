//! A contact's friction, restitution and surface velocity.
//!
//! - **Rapier** has one material for each collider, and ranks the mixing rules in its own order.
//! - **The contract** has another order, a material for each triangle, conveyors, static friction,
//!   and overrides for pairs.
//! - **The adapter** mixes the materials in the contact hook.

use physics_core::fallback::turntable::chord_velocity;
use physics_core::glam::Vec3;
use physics_core::{Aabb, ColliderSpec, ContactRules, Face, MixedSurface, Triangle};
use rapier3d::pipeline::ModifiableManifold;

use super::contact_joints;
use crate::colliders::Collider;
use crate::contacts::{Point, Side};
use crate::tuning::PREDICTION_DISTANCE;

/// Gives `contacts` their friction and the velocity of conveyors, turntables and [hidden spins](super::fast_spin),
/// and returns their restitution. Rapier takes one coefficient for all points, so it gets the mean.
pub fn apply(
    rules: &ContactRules,
    sides: &[Side<'_>; 2],
    contacts: &mut ModifiableManifold<'_>,
    dt: f32,
) -> f32 {
    let (normal, records) = (*contacts.normal, sides.map(|side| side.record));
    let spin = hidden_slip(records, normal);
    let offset = sides[1].body.center_of_mass() - sides[0].body.center_of_mass();
    let chord = chord_velocity(sides.map(|side| side.body.angvel()), offset, dt);
    let is_uniform = sides.iter().all(|side| side.record.spec.palette.is_empty());
    let (mut last, mut friction, mut restitution) = (None, 0.0, 0.0);
    for contact in contacts.solver_contacts.iter_mut() {
        let point = &contacts.manifold.points[contact.contact_indices()[0] as usize];
        let mixed =
            &*last.insert(last.filter(|_| is_uniform).unwrap_or_else(|| mix(rules, sides, point)));
        contact.tangent_velocity =
            spin + (mixed.belt_velocity + chord).reject_from_normalized(normal);
        restitution += mixed.restitution;
        if let Some(clearance) = contact_joints::clearance(records, mixed) {
            contact.dist += clearance;
        } else if mixed.static_friction.is_some() {
            let [one, other] = sides.map(|side| side.body.velocity_at_point(contact.anchor1));
            friction += mixed.friction_at(other - one - spin, normal);
        } else {
            friction += mixed.friction;
        }
    }
    let count = contacts.solver_contacts.len().max(1) as f32;
    *contacts.friction = friction / count;
    restitution / count
}

/// The velocity of the second collider over the first at which their hidden spins leave no slip.
pub fn hidden_slip(colliders: [&Collider; 2], normal: Vec3) -> Vec3 {
    let [one, other] = colliders.map(|collider| collider.hidden_spin * collider.radii().1);
    (one + other).cross(normal)
}

/// The mix of the two materials at `point`.
pub fn mix(rules: &ContactRules, sides: &[Side<'_>; 2], point: &Point) -> MixedSurface {
    let points = [(sides[0], point.local_p1), (sides[1], point.local_p2)];
    rules.mix(points.map(|(Side { record, pose, .. }, point)| {
        Face::new(&record.spec, pose.rotation, material_index(&record.spec, point))
    }))
}

/// That of the nearest triangle. Rapier merges coplanar triangles' contacts, and forgets whose they were.
fn material_index(spec: &ColliderSpec, point: Vec3) -> u8 {
    let surface = spec.shape.geometry().surface();
    let Some(surface) = surface.filter(|_| !spec.palette.is_empty()) else { return 0 };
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
