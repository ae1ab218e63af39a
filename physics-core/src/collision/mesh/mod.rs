//! A convex shape against a mesh or a heightfield.
//!
//! Each nearby triangle is brought into the convex shape's axes (`facet`), where the axis between
//! the two is found (`axis`), at present or where they will meet (`meet`). Edges push only in the
//! directions in which they stick out; elsewhere what counts is the part of the shape that is
//! `over` the triangle. What the triangles give is then thinned out and merged into
//! regions (`hits`).

mod axis;
mod face_contacts;
mod impact;
mod reduction;
mod triangle;
pub(crate) mod triangle_cache;

use glam::Vec3;

use super::convex::shape::{Frame, Solid};
use super::manifold::Manifold;
use super::short_list::ShortList;
use super::{Placed, graze_depth};
use crate::{Aabb, Pose, Ray, Sweep, Triangle, math};
use reduction::Hits;
use triangle::{Facet, View};
use triangle_cache::Vicinity;

/// The most regions between a surface and a convex shape. The earliest and deepest are kept.
pub const MAX_REGIONS: usize = 8;

/// How far [`collide`](crate::collide::collide) looks for triangles whatever the margin, in m. It is above
/// the gaps that decide about touching and waking.
const LEAST_REACH: f32 = 0.1;
/// How deep a body may have sunk into what it slides on, in m.
const SUNK: f32 = 0.01;

/// A shape has arrived at a triangle when it is within this share of a graze.
const ARRIVED: f32 = 0.1;

/// Where a convex shape touches triangles that have one material and nearly one normal.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Region {
    /// At the advanced pose, with the normal from the surface to the convex shape. It has points,
    /// and its gap is their least separation.
    pub manifold: Manifold,
    /// The share of the travel at which they meet.
    pub share: f32,
    /// That of its triangles.
    pub material_index: u8,
}

/// The regions of a pair, the earliest first, and of those the deepest.
pub type Regions = ShortList<Region, MAX_REGIONS>;

/// The convex shape, in its own axes, and what is asked about it.
struct Visitor<'a> {
    solid: Solid<'a>,
    travel: Vec3,
    margin: f32,
    /// Gaps below this are measured and not just bounded.
    reach: f32,
    graze: f32,
}

/// Fills `regions` with what [`predict`](crate::collide::predict) would give for each part of a mesh or
/// heightfield that a convex shape meets as it moves by `travel` relative to it.
///
/// Returns a lower bound of their present distance, which is negative just when they overlap and
/// is at most `margin`. Other kinds of shapes have no regions, and are `f32::MAX` apart.
pub fn predict_surface(
    surface: &Placed<'_>,
    convex: &Placed<'_>,
    travel: Vec3,
    margin: f32,
    regions: &mut Regions,
) -> f32 {
    find_regions(surface, convex, travel, [margin, margin], None, regions)
}

/// As [`predict_surface`], but sooner for a pair that keeps its `vicinity` from step to step.
pub fn predict_surface_cached(
    surface: &Placed<'_>,
    convex: &Placed<'_>,
    travel: Vec3,
    margin: f32,
    vicinity: &mut Vicinity,
    regions: &mut Regions,
) -> f32 {
    find_regions(surface, convex, travel, [margin, margin], Some(vicinity), regions)
}

/// The earliest or deepest region, with the gap of the whole surface if it is a present one.
pub(super) fn foremost(
    surface: &Placed<'_>,
    convex: &Placed<'_>,
    travel: Vec3,
    margin: f32,
) -> (Manifold, f32) {
    let mut regions = Regions::new();
    let gap = find_regions(
        surface,
        convex,
        travel,
        [margin, margin.max(LEAST_REACH)],
        None,
        &mut regions,
    );
    match regions.first().cloned() {
        Some(Region { manifold, share, .. }) if share > 0.0 => (manifold, share),
        Some(Region { manifold, .. }) => (Manifold { gap, ..manifold }, 0.0),
        None => (Manifold::new(math::rotate(surface.pose.rotation, Vec3::Y), gap), 0.0),
    }
}

fn find_regions(
    placed: &Placed<'_>,
    convex: &Placed<'_>,
    travel: Vec3,
    [margin, reach]: [f32; 2],
    vicinity: Option<&mut Vicinity>,
    regions: &mut Regions,
) -> f32 {
    regions.clear();
    let (Some(surface), Some(solid)) =
        (placed.shape.geometry().surface(), Solid::new(convex.shape.geometry()))
    else {
        return f32::MAX;
    };
    let pose = convex.pose.relative_to(&placed.pose);
    let path = math::rotate(placed.pose.rotation.conjugate(), travel);
    let axes = Frame::new(&pose).inverse().axes;
    let graze = graze_depth(solid.half_thickness);
    let visitor =
        Visitor { solid, travel: axes * path, margin: margin.max(ARRIVED * graze), reach, graze };
    let view = View::new(surface, pose.position, axes, solid.center());

    let (mut hits, mut gap) = (Hits::new(), reach);
    let mut visit = |triangle: &Triangle| {
        let own = visitor.meet(&Facet::new(&view, triangle), &mut hits);
        gap = gap.min(own);
        own
    };
    let bounds = convex.shape.bounds(&pose).grown(reach);
    match long_sweep(&bounds, path) {
        None => {
            let (bounds, range) =
                (bounds.swept(path), visitor.margin.max(reach).max(path.length()));
            let vicinity =
                vicinity.and_then(|it| it.follow(surface, convex.shape, &pose, &bounds, path));
            match vicinity {
                Some(vicinity) => vicinity.visit(surface, &bounds, [reach, range], visit),
                None => surface.in_box(&bounds, |triangle| _ = visit(triangle)),
            }
        }
        Some(sweep) => surface.along(&sweep, |triangle| {
            visit(triangle);
            sweep.ray.max_distance
        }),
    }

    hits.finish(&visitor, |mut region| {
        let advanced =
            Pose { position: convex.pose.position + travel * region.share, ..convex.pose };
        region.manifold = region.manifold.placed(&advanced);
        regions.push(region);
    });
    gap
}

/// The sweep of `bounds` along `path`, if the box around it all would be mostly empty.
#[inline]
fn long_sweep(bounds: &Aabb, path: Vec3) -> Option<Sweep> {
    (path.abs().max_element() > 4.0 * bounds.half_size().max_element()).then(|| {
        let ray = Ray::new(bounds.center(), path.normalize()).max_distance(path.length());
        Sweep::new(ray, bounds.half_size())
    })
}
