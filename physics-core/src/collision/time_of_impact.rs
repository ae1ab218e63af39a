//! Contacts that are yet to happen.

use glam::Vec3;

use super::convex::hulls::Cache;
use super::dispatch::collide_cached;
use super::manifold::Manifold;
use super::mesh::{self, Region, Regions, predict_surface};
use super::{MAX_ADVANCES, Placed, graze_depth};
use crate::Geometry;

/// The manifold of two shapes where they meet, as the second moves by `travel` relative to the
/// first; and the share of that travel at which they do.
///
/// A solver that holds a contact from before it closes stops a fast body at the surface. Taken at
/// the present poses, such a contact would have the wrong normal for a glancing hit, and would
/// stop a body that only passes by. So the second shape advances by what the gap is sure to
/// allow, until they meet or cannot.
///
/// The manifold is that of the advanced shape, with the points within `margin`. If they do not
/// meet it is the present one, without points if those would stand in the way. Of a mesh or
/// heightfield it is the foremost of the regions that [`predict_surface`]
/// finds.
#[inline]
pub fn predict(
    first: &Placed<'_>,
    second: &Placed<'_>,
    travel: Vec3,
    margin: f32,
) -> (Manifold, f32) {
    predict_cached(first, second, travel, margin, &mut Cache::default())
}

/// As [`predict`], but sooner for a pair with a hull that keeps its `cache` from step to step.
#[inline]
pub fn predict_cached(
    first: &Placed<'_>,
    second: &Placed<'_>,
    travel: Vec3,
    margin: f32,
    cache: &mut Cache,
) -> (Manifold, f32) {
    if first.shape.geometry().surface().is_some() {
        return mesh::foremost(first, second, travel, margin);
    }
    if second.shape.geometry().surface().is_some() {
        let (manifold, share) = mesh::foremost(second, first, -travel, margin);
        return (manifold.flipped().placed(&(travel * share).into()), share);
    }
    let mut present = collide_cached(first, second, margin, cache);
    let graze = graze_depth(
        first.shape.geometry().half_thickness().min(second.shape.geometry().half_thickness()),
    );
    let closing = -travel.dot(present.normal);
    if closing <= present.gap.max(0.0) + graze || present.gap <= -graze {
        return (present, 0.0);
    }
    let mut at = |share: f32| {
        let mut advanced = *second;
        advanced.pose.position += travel * share;
        collide_cached(first, &advanced, margin, cache)
    };

    let (mut manifold, mut share) = (present.clone(), 0.0);
    for _ in 0..MAX_ADVANCES {
        let closing = -travel.dot(manifold.normal);
        if manifold.gap <= 0.1 * graze && !manifold.points.is_empty() {
            // A ball that rolls over the seam between two tiles meets the second's edge, but
            // would never get deep into it.
            let steep = closing > 0.5 * travel.length()
                && (closing < 4.0 * graze || !(may_slant(first) || may_slant(second)));
            if steep
                || closing.abs() <= graze
                || (closing > 0.0 && digs_in(&mut at, share + 2.0 * graze / closing, travel, graze))
            {
                return (manifold, share);
            }
            break;
        }
        // Near a corner the gap is only a bound, and may reach zero with no points to show.
        let advance = if manifold.gap > 0.1 * graze { manifold.gap } else { graze };
        if closing * (1.0 - share) <= advance {
            break;
        }
        share += advance / closing;
        manifold = at(share);
    }
    present.points.clear();
    (present, 0.0)
}

/// Everywhere that two shapes of any kind touch or will, as the second moves by `travel` relative
/// to the first. As with [`predict`], normals point at the second, and that is the one advanced.
pub fn meet(first: &Placed<'_>, second: &Placed<'_>, travel: Vec3, margin: f32) -> Regions {
    let mut regions = Regions::new();
    if first.shape.geometry().surface().is_some() {
        predict_surface(first, second, travel, margin, &mut regions);
    } else if second.shape.geometry().surface().is_some() {
        predict_surface(second, first, -travel, margin, &mut regions);
        for Region { manifold, share, .. } in &mut regions {
            manifold.normal = -manifold.normal;
            manifold.points.iter_mut().for_each(|point| point.position += travel * *share);
        }
    } else {
        let (manifold, share) = predict(first, second, travel, margin);
        if !manifold.points.is_empty() {
            regions.push(Region { manifold, share, material_index: 0 });
        }
    }
    regions
}

/// Whether the manifold `at` this `share` is more than a graze, or goes on to be.
#[inline]
fn digs_in(at: &mut impl FnMut(f32) -> Manifold, share: f32, travel: Vec3, graze: f32) -> bool {
    let probe = at(share);
    // Past a corner, the shortest way out may be across another face, which deepens more slowly.
    let further = share + 8.0 * graze / -travel.dot(probe.normal);
    probe.gap <= -graze || (share..1.0).contains(&further) && at(further).gap <= -4.0 * graze
}

/// Whether a shape may meet the seam between two tiles steeply, and yet not square on.
#[inline]
fn may_slant(placed: &Placed<'_>) -> bool {
    matches!(placed.shape.geometry(), Geometry::Hull(_) | Geometry::Cylinder { .. })
}
