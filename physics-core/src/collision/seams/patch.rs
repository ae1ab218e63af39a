//! How much of a patch of contact lies on each of the pieces under it.
//!
//! A soft contact is one spring. With a whole one on each piece, a body would rise over every seam.

use arrayvec::ArrayVec;
use glam::{Vec2, Vec3};
use smallvec::SmallVec;

use super::Neighbour;
use super::pressure::area_and_center;
use crate::collision::Placed;
use crate::collision::convex::capsules::SAME_NORMAL;
use crate::collision::manifold::MAX_POINTS;
use crate::collision::mesh::Region;
use crate::collision::time_of_impact::predict_regions;
use crate::math;

/// No part is smaller, as a spring needs some stiffness.
const MIN_FRACTION: f32 = 1e-4;

/// The fraction of a `convex` shape's patch that is on a `piece`, and not on its `neighbours`. Each part
/// counts by the volume that the shape presses into it along the `normal`, which points at the shape.
#[doc(hidden)]
pub fn patch_fraction(
    [piece, convex]: [&Placed<'_>; 2],
    neighbours: &[Neighbour<'_>],
    normal: Vec3,
    (travel, margin): (Vec3, f32),
) -> f32 {
    if neighbours.is_empty() {
        return 1.0;
    }
    let volume_on = |piece: &Placed<'_>, others: &[Neighbour<'_>]| -> f32 {
        let regions = predict_regions([piece, convex], [others, &[]], travel, margin);
        let level = regions.iter().filter(|it| it.manifold.normal.dot(normal) > SAME_NORMAL);
        level.map(|region| volume(region, travel)).sum()
    };
    let own = volume_on(piece, neighbours);
    let (mut total, mut others) = (own, SmallVec::<[_; 8]>::from_slice(neighbours));
    for (at, neighbour) in neighbours.iter().enumerate().filter(|it| !it.1.is_one_way) {
        others[at].placed = *piece;
        total += volume_on(&neighbour.placed, &others);
        others[at] = *neighbour;
    }
    if total > 0.0 { (own / total).max(MIN_FRACTION) } else { 1.0 }
}

/// The area of a `region`, times the mean depth that its points reach during the `travel`.
fn volume(region: &Region, travel: Vec3) -> f32 {
    let (points, normal) = (&region.manifold.points, region.manifold.normal);
    let tangent = math::perpendicular(normal);
    let corners = ArrayVec::<_, MAX_POINTS>::from_iter(points.iter().map(|point| {
        let offset = point.position - points[0].position;
        Vec2::new(offset.dot(tangent), offset.dot(normal.cross(tangent)))
    }));
    let closing = (-travel.dot(normal) * (1.0 - region.fraction)).max(0.0);
    let depths = points.iter().map(|point| (closing - point.separation).max(0.0));
    area_and_center(&corners).0 * depths.sum::<f32>() / points.len() as f32
}
