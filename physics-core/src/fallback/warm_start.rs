//! Contact point matching, which carries impulses from an old manifold to a new one.
//!
//! Our contact points have no feature ids, so each old point is matched by position.

/// The new point that takes over an old point's impulse: the one at the least `distance` from it,
/// or the first of equals. Returns it with that distance.
#[inline]
pub fn nearest_point<P>(
    points: impl IntoIterator<Item = P>,
    distance: impl Fn(&P) -> f32,
) -> Option<(f32, P)> {
    let measured = points.into_iter().map(|point| (distance(&point), point));
    measured.min_by(|one, other| one.0.total_cmp(&other.0))
}
