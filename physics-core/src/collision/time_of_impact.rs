//! Speculative contacts, taken at the time of impact, which conservative advancement finds.

use glam::Vec3;

use super::convex::hulls::SatCache;
use super::dispatch::collide_cached;
use super::manifold::Manifold;
use super::mesh::{self, Region, Regions, predict_surface};
use super::{MAX_ADVANCES, Placed, graze_depth};
use crate::Geometry;

/// The manifold of two shapes at their time of impact, as the second moves by `travel` relative to
/// the first; and that time, as a fraction of the travel.
///
/// A speculative contact, which the solver gets before it closes, stops a fast body at the surface.
/// Taken at the present poses, it would have the wrong normal for a glancing hit, and would stop a
/// body that only passes by. So the second shape advances by as much as the separation is sure to
/// allow, until the two touch or no longer can.
///
/// The manifold is at the advanced pose, with the points within `margin`. Without an impact it is
/// at the present pose, and has no points if those would block a near miss. Against a mesh or a
/// heightfield, it is that of the first region from [`predict_surface`].
#[doc(alias("CCD", "TOI", "time_of_impact", "speculative"))]
#[inline]
pub fn predict(
    first: &Placed<'_>,
    second: &Placed<'_>,
    travel: Vec3,
    margin: f32,
) -> (Manifold, f32) {
    predict_cached(first, second, travel, margin, &mut SatCache::default())
}

/// As [`predict`], but faster for a pair with a hull that keeps its `cache` between steps.
#[inline]
pub fn predict_cached(
    first: &Placed<'_>,
    second: &Placed<'_>,
    travel: Vec3,
    margin: f32,
    cache: &mut SatCache,
) -> (Manifold, f32) {
    if first.shape.geometry().surface().is_some() {
        return mesh::first_manifold(first, second, travel, margin);
    }
    if second.shape.geometry().surface().is_some() {
        let (manifold, fraction) = mesh::first_manifold(second, first, -travel, margin);
        return (manifold.flipped().placed(&(travel * fraction).into()), fraction);
    }
    let mut present = collide_cached(first, second, margin, cache);
    let graze = graze_depth(
        first.shape.geometry().half_thickness().min(second.shape.geometry().half_thickness()),
    );
    let closing = -travel.dot(present.normal);
    if closing <= present.separation.max(0.0) + graze || present.separation <= -graze {
        return (present, 0.0);
    }
    let mut at = |fraction: f32| {
        let mut advanced = *second;
        advanced.pose.position += travel * fraction;
        collide_cached(first, &advanced, margin, cache)
    };

    let (mut manifold, mut fraction) = (present.clone(), 0.0);
    for _ in 0..MAX_ADVANCES {
        let closing = -travel.dot(manifold.normal);
        if manifold.separation <= 0.1 * graze && !manifold.points.is_empty() {
            // Reject a ghost collision: a ball that rolls over the seam between two tiles hits the
            // second's edge, but would never penetrate it by more than a graze.
            let steep = closing > 0.5 * travel.length()
                && (closing < 4.0 * graze || !(may_slant(first) || may_slant(second)));
            if steep
                || closing.abs() <= graze
                || (closing > 0.0
                    && penetrates(&mut at, fraction + 2.0 * graze / closing, travel, graze))
            {
                return (manifold, fraction);
            }
            break;
        }
        // Near a corner the separation is only a lower bound, and may reach zero with no points.
        let advance = if manifold.separation > 0.1 * graze { manifold.separation } else { graze };
        if closing * (1.0 - fraction) <= advance {
            break;
        }
        fraction += advance / closing;
        manifold = at(fraction);
    }
    present.points.clear();
    (present, 0.0)
}

/// Every region in which two shapes of any kind touch or will, as the second moves by `travel`
/// relative to the first. As in [`predict`], normals point at the second, which is advanced.
pub fn predict_regions(
    first: &Placed<'_>,
    second: &Placed<'_>,
    travel: Vec3,
    margin: f32,
) -> Regions {
    let mut regions = Regions::new();
    if first.shape.geometry().surface().is_some() {
        predict_surface(first, second, travel, margin, &mut regions);
    } else if second.shape.geometry().surface().is_some() {
        predict_surface(second, first, -travel, margin, &mut regions);
        for Region { manifold, fraction, .. } in &mut regions {
            manifold.normal = -manifold.normal;
            manifold.points.iter_mut().for_each(|point| point.position += travel * *fraction);
        }
    } else {
        let (manifold, fraction) = predict(first, second, travel, margin);
        if !manifold.points.is_empty() {
            regions.push(Region { manifold, fraction, material_index: 0 });
        }
    }
    regions
}

/// Whether the manifold `at` this `fraction` penetrates by more than a graze, or will further on.
#[inline]
fn penetrates(
    at: &mut impl FnMut(f32) -> Manifold,
    fraction: f32,
    travel: Vec3,
    graze: f32,
) -> bool {
    let probe = at(fraction);
    // Past a corner, the least penetration may be across another face, and grow more slowly.
    let further = fraction + 8.0 * graze / -travel.dot(probe.normal);
    probe.separation <= -graze
        || (fraction..1.0).contains(&further) && at(further).separation <= -4.0 * graze
}

/// Whether a shape's slanted side can hit the seam between two tiles with a steep normal.
#[inline]
fn may_slant(placed: &Placed<'_>) -> bool {
    use Geometry::{Capsule, Cuboid, Cylinder, Heightfield, Hull, Mesh, Plane, Sphere};
    match placed.shape.geometry() {
        Hull(_) | Cylinder { .. } => true,
        Sphere { .. } | Cuboid { .. } | Capsule { .. } | Mesh(_) | Heightfield(_) | Plane => false,
    }
}
