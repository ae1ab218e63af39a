//! Divides the one manifold on a floor among its pieces, for what they report.

use arrayvec::ArrayVec;
use glam::Vec2;
use physics_core::collide::{MAX_POINTS, Manifold, ManifoldPoint, Placed, collide};
use physics_core::contact::RELEASE_DISTANCE;
use physics_core::fallback::pressure::area_and_center;
use smallvec::SmallVec;

use crate::tuning::BEARING_DISTANCE;
use crate::world::PairId;
use crate::world::floor_part::FloorPart;
use crate::world::manifold::ContactManifold;

pub struct FloorContact<'a> {
    pub owner: PairId,
    /// The manifold as it was found on the floor's slab, and in the solver's form.
    pub found: &'a Manifold,
    pub manifold: &'a ContactManifold,
    /// The piece under each point.
    pub bearers: &'a [usize],
}

impl FloorContact<'_> {
    /// The part of each of the `pieces` that has any. The `convex` shape is at its time of impact, and
    /// may move by `reuse_distance` before the next division.
    pub fn divide<'p>(
        &self,
        pieces: impl Iterator<Item = Placed<'p>>,
        convex: &Placed<'_>,
        reuse_distance: f32,
    ) -> SmallVec<[Option<FloorPart>; 8]> {
        let near = RELEASE_DISTANCE + reuse_distance;
        let parts =
            pieces.enumerate().map(|(index, piece)| self.part(index, [&piece, convex], near));
        let mut parts = SmallVec::<[_; 8]>::from_iter(parts);
        let total: f32 = parts.iter().flatten().map(|part| part.area).sum();
        let whole_center =
            parts.iter().flatten().map(|it| it.center * it.area).sum::<Vec2>() / total;
        for part in parts.iter_mut().flatten() {
            (part.area, part.whole_center) = (part.area / total, whole_center);
        }
        parts
    }

    /// With its area in m², which is more than zero for the piece under the deepest point.
    fn part(
        &self,
        index: usize,
        [piece, convex]: [&Placed<'_>; 2],
        near: f32,
    ) -> Option<FloorPart> {
        let found = self.found;
        let borne = (0..found.points.len()).filter(|&point| self.bearers[point] == index);
        let least = found.points.iter().map(|it| it.separation).fold(f32::MAX, f32::min);
        let own = collide(piece, convex, near + least.max(0.0));
        let patch = |points: &mut dyn Iterator<Item = &ManifoldPoint>| {
            let bearing = points.filter(|point| point.separation < least + BEARING_DISTANCE);
            let levers =
                bearing.map(|it| self.manifold.lever_at(it.position - found.points[0].position));
            ArrayVec::<_, MAX_POINTS>::from_iter(levers)
        };
        let mut corners = patch(&mut own.points.iter());
        if corners.is_empty() {
            // A point may lie in a gap beside its piece.
            corners = patch(&mut borne.clone().map(|point| &found.points[point]));
        }
        let (area, center) =
            if corners.is_empty() { Default::default() } else { area_and_center(&corners) };
        // A piece that only borders the patch must not begin to touch as the collider sinks in.
        let clearance =
            if area > 0.0 { 0.0 } else { (own.separation - least).max(BEARING_DISTANCE) };
        let points = borne.fold(0, |points, point| points | 1 << point);
        let part =
            FloorPart { owner: self.owner, points, clearance, area, center, whole_center: center };
        (points != 0 || clearance < near).then_some(part)
    }
}
