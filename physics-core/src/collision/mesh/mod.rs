//! A convex shape against a mesh or a heightfield.
//!
//! Each nearby `triangle` is brought into the convex shape's local space. There its separating
//! `axis` is found, at present or at the time of `impact`. Only an active edge may lend its normal
//! to a contact. Elsewhere the shape is clipped to the triangle (`face_contacts`), so internal
//! edges cause no ghost collisions. Last, `reduction` merges the contacts into a few manifolds.

mod axis;
mod face_contacts;
mod impact;
mod reduction;
mod triangle;
pub(crate) mod triangle_cache;

use glam::Vec3;

use super::convex::shape::{ConvexShape, Frame};
use super::manifold::Manifold;
use super::seams::{Neighbour, Seams};
use super::short_list::ShortList;
use super::{MAX_SINK, Placed, graze_depth};
use crate::{Aabb, Pose, Ray, Sweep, Triangle, math};
use reduction::Hits;
use triangle::{LocalTriangle, View};
use triangle_cache::TriangleCache;

/// The most regions between a surface and a convex shape. The earliest and deepest are kept.
pub const MAX_REGIONS: usize = 8;

/// How far [`collide`](crate::collide::collide) looks for triangles whatever the margin, in m. It
/// is above the distances that decide touching and waking.
const MIN_CUTOFF: f32 = 0.1;

/// Conservative advancement has converged within this fraction of the graze depth.
const CONVERGED: f32 = 0.1;

/// One manifold of a pair that may have several: where a convex shape touches triangles that have
/// one material and nearly one normal.
#[doc(alias = "patch")]
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Region {
    /// At the time of impact, with the normal from the surface to the convex shape. It has at least
    /// one point, and its separation is the least of theirs.
    pub manifold: Manifold,
    /// The time of impact, as a fraction of the travel.
    pub fraction: f32,
    /// The material index of the region's triangles.
    pub material_index: u8,
}

/// The regions of a pair, sorted by time of impact and then deepest first.
pub type Regions = ShortList<Region, MAX_REGIONS>;

/// The convex shape, its travel and its tolerances, all in its local space.
struct Query<'a> {
    shape: ConvexShape<'a>,
    travel: Vec3,
    margin: f32,
    /// Separations below this are exact, and not lower bounds.
    cutoff: f32,
    graze: f32,
    /// The surface among its neighbours, and the convex shape's pose relative to it.
    seams: Option<(Seams<'a>, Pose)>,
}

/// Fills `regions` with the manifolds of a convex shape that moves by `travel` relative to a mesh
/// or heightfield. Each is at its own time of impact, as in [`predict`](crate::collide::predict).
///
/// Returns a lower bound on their present distance, which is negative exactly when they overlap and
/// is at most `margin`. Other kinds of shapes have no regions, and are `f32::MAX` apart.
pub fn predict_surface(
    surface: &Placed<'_>,
    convex: &Placed<'_>,
    travel: Vec3,
    margin: f32,
    regions: &mut Regions,
) -> f32 {
    find_regions([surface, convex], &[], travel, [margin, margin], None, regions)
}

/// As [`predict_surface`], for a surface that is one piece with its `neighbours`. It
/// is faster for a pair that keeps its `cache` between steps.
pub fn predict_surface_among(
    pair: [&Placed<'_>; 2],
    neighbours: &[Neighbour<'_>],
    (travel, margin): (Vec3, f32),
    cache: Option<&mut TriangleCache>,
    regions: &mut Regions,
) -> f32 {
    find_regions(pair, neighbours, travel, [margin, margin], cache, regions)
}

/// The first region's manifold and fraction. A present one gets the whole surface's separation.
pub(super) fn first_manifold(
    surface: &Placed<'_>,
    convex: &Placed<'_>,
    travel: Vec3,
    margin: f32,
) -> (Manifold, f32) {
    let mut regions = Regions::new();
    let separation = find_regions(
        [surface, convex],
        &[],
        travel,
        [margin, margin.max(MIN_CUTOFF)],
        None,
        &mut regions,
    );
    match regions.first().cloned() {
        Some(Region { manifold, fraction, .. }) if fraction > 0.0 => (manifold, fraction),
        Some(Region { manifold, .. }) => (Manifold { separation, ..manifold }, 0.0),
        None => (Manifold::new(math::rotate(surface.pose.rotation, Vec3::Y), separation), 0.0),
    }
}

fn find_regions(
    [placed, convex]: [&Placed<'_>; 2],
    neighbours: &[Neighbour<'_>],
    travel: Vec3,
    [margin, cutoff]: [f32; 2],
    cache: Option<&mut TriangleCache>,
    regions: &mut Regions,
) -> f32 {
    regions.clear();
    let (Some(surface), Some(shape)) =
        (placed.shape.geometry().surface(), ConvexShape::new(convex.shape.geometry()))
    else {
        return f32::MAX;
    };
    let pose = convex.pose.relative_to(&placed.pose);
    let path = math::rotate(placed.pose.rotation.conjugate(), travel);
    let axes = Frame::new(&pose).inverse().axes;
    let graze = graze_depth(shape.half_thickness);
    let margin = margin.max(CONVERGED * graze);
    let seams = Seams::new(placed, convex, neighbours, travel, margin).map(|seams| (seams, pose));
    let query = Query { shape, travel: axes * path, margin, cutoff, graze, seams };
    let view = View::new((placed.shape, surface), pose.position, axes, shape.center());

    let (mut hits, mut separation, mut nearest) = (Hits::new(), cutoff, 0);
    let mut visit = |triangle: &Triangle| {
        let own = impact::collide_triangle(&query, &LocalTriangle::new(&view, triangle), &mut hits);
        if own < separation {
            (separation, nearest) = (own, triangle.index);
        }
        own
    };
    let bounds = convex.shape.bounds(&pose).grown(cutoff);
    match long_sweep(&bounds, path) {
        None => {
            let (bounds, range) = (bounds.swept(path), query.margin.max(cutoff).max(path.length()));
            let cache = cache.and_then(|it| it.update(surface, convex.shape, &pose, &bounds, path));
            match cache {
                Some(cache) => cache.visit(surface, &bounds, [cutoff, range], visit),
                None => surface.in_box(&bounds, |triangle| _ = visit(triangle)),
            }
        }
        Some(sweep) => surface.along(&sweep, |triangle| {
            visit(triangle);
            sweep.ray.max_distance
        }),
    }

    if separation < 0.0 && !hits.has_overlap(&query, separation) {
        let triangle = surface.triangle(nearest);
        impact::collide_overlap(&query, &LocalTriangle::new(&view, &triangle), &mut hits);
    }

    hits.finish(&query, |mut region| {
        let advanced =
            Pose { position: convex.pose.position + travel * region.fraction, ..convex.pose };
        region.manifold = region.manifold.placed(&advanced);
        regions.push(region);
    });
    separation
}

/// The sweep of `bounds` along `path`, if the swept AABB would be mostly empty.
#[inline]
fn long_sweep(bounds: &Aabb, path: Vec3) -> Option<Sweep> {
    (path.abs().max_element() > 4.0 * bounds.half_size().max_element()).then(|| {
        let ray = Ray::new(bounds.center(), path.normalize()).max_distance(path.length());
        Sweep::new(ray, bounds.half_size())
    })
}
