//! Speculative contacts, taken at the time of impact, which conservative advancement finds.

use glam::Vec3;

use super::convex::hulls::SatCache;
use super::dispatch::collide_cached;
use super::manifold::Manifold;
use super::mesh::{self, Region, Regions, predict_surface_among};
use super::seams::{Neighbour, Seams};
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
/// heightfield, it is that of the first region from [`predict_surface`](mesh::predict_surface).
#[doc(alias("CCD", "TOI", "time_of_impact", "speculative"))]
#[inline]
pub fn predict(
    first: &Placed<'_>,
    second: &Placed<'_>,
    travel: Vec3,
    margin: f32,
) -> (Manifold, f32) {
    if first.shape.geometry().surface().is_some() {
        mesh::first_manifold(first, second, travel, margin)
    } else if second.shape.geometry().surface().is_some() {
        let (manifold, fraction) = mesh::first_manifold(second, first, -travel, margin);
        (manifold.flipped().placed(&(travel * fraction).into()), fraction)
    } else {
        predict_among([first, second], || &[], (travel, margin), &mut SatCache::default())
    }
}

/// As [`predict`] for two shapes that are no meshes or heightfields, of which the first is one piece
/// with its `neighbours`. Those are asked for only if the two meet. It is faster for a pair with a hull that keeps its `cache` between steps.
#[inline]
pub fn predict_among<'a>(
    [first, second]: [&Placed<'a>; 2],
    neighbours: impl Fn() -> &'a [Neighbour<'a>],
    (travel, margin): (Vec3, f32),
    cache: &mut SatCache,
) -> (Manifold, f32) {
    let seams = || Seams::new(first, second, neighbours(), travel, margin);
    // What only grazes one piece may go on to press on the next.
    let (mut manifold, fraction) =
        advance([first, second], (travel, margin), || seams().is_some(), cache);
    if !manifold.points.is_empty() {
        seams().inspect(|seams| seams.weld(&mut manifold, fraction));
    }
    (manifold, fraction)
}

/// Conservative advancement. An impact that is only a graze is left out, unless it `keeps_grazes`.
#[inline]
fn advance(
    [first, second]: [&Placed<'_>; 2],
    (travel, margin): (Vec3, f32),
    keeps_grazes: impl Fn() -> bool,
    cache: &mut SatCache,
) -> (Manifold, f32) {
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
            // Reject a ghost collision: a ball that rolls from one crate onto the next hits the
            // second's edge, but would never penetrate it by more than a graze.
            let steep = closing > 0.5 * travel.length()
                && (closing < 4.0 * graze || !(may_slant(first) || may_slant(second)));
            if steep
                || keeps_grazes()
                || closing.abs() <= graze
                || (closing > 0.0
                    && penetrates(&mut at, fraction + 2.0 * graze / closing, travel, graze))
            {
                return (manifold, fraction);
            }
            break;
        }
        // Near a corner the separation is only a lower bound, and may reach zero with no points.
        let advance =
            if manifold.separation > 0.1 * graze { manifold.separation } else { 0.5 * graze };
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
///
/// One of the two may have `neighbours`, with which it is one piece.
pub fn predict_regions(
    [first, second]: [&Placed<'_>; 2],
    neighbours: [&[Neighbour<'_>]; 2],
    travel: Vec3,
    margin: f32,
) -> Regions {
    let is_surface = |placed: &Placed<'_>| placed.shape.geometry().surface().is_some();
    let mut regions = Regions::new();
    if is_surface(first) {
        predict_surface_among([first, second], neighbours[0], (travel, margin), None, &mut regions);
    } else if is_surface(second) || !neighbours[1].is_empty() {
        regions = predict_regions([second, first], [neighbours[1], &[]], -travel, margin);
        for Region { manifold, fraction, .. } in &mut regions {
            manifold.normal = -manifold.normal;
            manifold.points.iter_mut().for_each(|point| point.position += travel * *fraction);
        }
    } else {
        let (manifold, fraction) = predict_among(
            [first, second],
            || neighbours[0],
            (travel, margin),
            &mut SatCache::default(),
        );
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
    mut fraction: f32,
    travel: Vec3,
    graze: f32,
) -> bool {
    let mut probe = at(fraction);
    if probe.separation <= -graze {
        return true;
    }
    // Past a corner, the least penetration may be across another face, and grow more slowly. It is
    // concave along the path, so Newton's method cannot step over a depth that it reaches.
    let depth = 4.0 * graze;
    for _ in 0..MAX_ADVANCES {
        let further = fraction + (probe.separation + 1.01 * depth) / -travel.dot(probe.normal);
        if !(fraction..1.0).contains(&further) {
            break;
        }
        (probe, fraction) = (at(further), further);
        if probe.separation <= -depth {
            return true;
        }
    }
    false
}

/// Whether a shape's slanted side can hit the seam between two crates with a steep normal.
#[inline]
fn may_slant(placed: &Placed<'_>) -> bool {
    use Geometry::*;
    match placed.shape.geometry() {
        Hull(_) | Cylinder { .. } | Cone { .. } | TaperedCapsule { .. } => true,
        Sphere { .. } | Cuboid { .. } | Capsule { .. } | Mesh(_) | Heightfield(_) | Plane => false,
    }
}
