//! Contacts that are yet to happen.

use glam::Vec3;

use super::{Manifold, Placed, collide};

/// Grazing paths close in slowly; after this many advances the shapes are as good as touching.
const MAX_ADVANCES: usize = 12;

/// The manifold of two shapes where they first come within `margin`, as the second moves by
/// `travel` relative to the first; and the share of that travel at which they do.
///
/// A solver that holds a contact from before it closes stops a fast body at the surface. Taken at
/// the present poses, such a contact would have the wrong normal for a glancing hit, and would
/// stop a body that only passes by. So the second shape advances by what the gap is sure to
/// allow, until they meet or cannot.
///
/// The manifold is that of the advanced shape. If they do not meet, it is the present one, which
/// has no points.
#[inline]
pub fn predict(
    first: &Placed<'_>,
    second: &Placed<'_>,
    travel: Vec3,
    margin: f32,
) -> (Manifold, f32) {
    let present = collide(first, second, margin);
    if !present.points.is_empty() {
        return (present, 0.0);
    }
    let (mut normal, mut gap, mut share) = (present.normal, present.gap, 0.0);
    for _ in 0..MAX_ADVANCES {
        let closing = -travel.dot(normal);
        // Within the margin a gap may be no more than a bound, with no points to show for it.
        let advance = gap.max(0.25 * margin);
        if closing * (1.0 - share) <= advance - 0.5 * margin || closing <= 0.0 || share >= 1.0 {
            break;
        }
        share = (share + advance / closing).min(1.0);
        let mut advanced = *second;
        advanced.pose.position += travel * share;
        let manifold = collide(first, &advanced, margin);
        if !manifold.points.is_empty() {
            return (manifold, share);
        }
        (normal, gap) = (manifold.normal, manifold.gap);
    }
    (present, 0.0)
}
