//! The points of a contact: from the backend if it solves the pair, and else by geometry.

use std::collections::BTreeSet;

use glam::DVec3;
use physics_core::collide::collide;
use physics_core::contact::RELEASE_DISTANCE;
use physics_core::{ColliderIndex, ContactPoint, Pair};

use super::Corrections;
use crate::Contact;
use crate::world::Store;

/// The contact between two touching colliders, seen from `origin`. The backend does not know the `unconfirmed` pairs,
/// so their points come from geometry.
pub fn contact(
    store: &Store,
    [first, second]: [ColliderIndex; 2],
    origin: DVec3,
    unconfirmed: &BTreeSet<Pair>,
    corrections: &Corrections,
    buffer: &mut Vec<ContactPoint>,
) -> Contact {
    let pair = Pair::new(first, second);
    buffer.clear();
    let is_solved = store.bodies_of(pair).iter().any(|body| body.is_dynamic());
    if is_solved && !store.backend.has_failed() && !unconfirmed.contains(&pair) {
        store.backend.contact_points_f64(pair, origin, buffer);
        // A body that diverges can spoil the engine's sums for the contacts near it.
        buffer.retain(|it| (it.position + it.normal + it.force + it.approach_speed).is_finite());
    }
    corrections.apply(pair, origin, buffer);
    if buffer.is_empty() {
        measure(store, pair, origin, buffer);
    }
    let points = buffer.iter().map(|&it| if first == pair.first() { it } else { it.flipped() });
    Contact { first: store.party(first), second: store.party(second), points: points.collect() }
}

/// Finds at least one point, with no force on it.
fn measure(store: &Store, pair: Pair, origin: DVec3, points: &mut Vec<ContactPoint>) {
    let ([first, second], near) = store.placed_pair(store.colliders_of(pair));
    let manifold = collide(&first, &second, RELEASE_DISTANCE);
    let found = manifold.points.iter().map(|point| (point.position, point.separation));
    // The game may have moved the two apart since the last step.
    let between = (first.pose.position.midpoint(second.pose.position), manifold.separation);
    for (position, separation) in found.chain(manifold.points.is_empty().then_some(between)) {
        let position = near + position.as_dvec3();
        let mut point =
            ContactPoint::new((position - origin).as_vec3(), manifold.normal, separation);
        let [one, other] = store.bodies_of(pair).map(|body| body.velocity_at(position));
        point.approach_speed = (one - other).dot(manifold.normal).max(0.0);
        points.push(point);
    }
}
