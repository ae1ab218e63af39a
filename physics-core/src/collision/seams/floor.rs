//! Flush convex pieces as one slab, so that a shape that lies across them gets one manifold.
//!
//! With a manifold for each piece, a solver would find friction and impacts for each part of the
//! contact in turn, and a landing would end differently than on one piece. No piece rises above the
//! slab, so its manifold is theirs if each of its points lies on one of them.

use arrayvec::ArrayVec;
use glam::{Mat3, Quat, Vec3};
use smallvec::SmallVec;

use super::bridged_gap;
use crate::collision::Placed;
use crate::collision::convex::capsules::SAME_NORMAL;
use crate::collision::convex::polytope::Polytope;
use crate::collision::convex::shape::ConvexShape;
use crate::collision::manifold::{MAX_POINTS, Manifold};
use crate::collision::query::closest_point;
use crate::math::lanes::argmax;
use crate::{Pose, Shape, math};

/// A piece is in a floor if its top is level with it to this fraction of the bridged gap.
const LEVEL: f32 = 0.03;
/// Floors are sought on this many of the nearest pieces: as many as a room has sides. On rubble, the
/// search would otherwise grow with the square of the pieces.
const MAX_FLOORS: usize = 6;

/// The plane of a flat face that a convex shape is in front of. It may as well be a wall.
#[derive(Clone, Copy, Debug)]
pub struct Floor {
    /// The point of it that is under the shape's centre.
    origin: Vec3,
    /// Of that centre above it.
    height: f32,
    normal: Vec3,
    /// One of the piece's own axes, by which manifold reduction breaks ties.
    tangent: Vec3,
    thickness: f32,
    /// The widest gap between pieces that the shape bridges.
    gap: f32,
}

impl Floor {
    /// Sorts the `pieces` near a `convex` shape into floors, and visits each with its pieces, the
    /// nearest first. A piece that is flush with none that `are_alike` is visited alone, with `None`.
    pub fn group<'a, T>(
        pieces: &mut [T],
        convex: &Placed<'_>,
        placed: impl Fn(&T) -> Placed<'a>,
        are_alike: impl Fn(&T, &T) -> bool,
        mut visit: impl FnMut(Option<Self>, &[T]),
    ) {
        let mut done = 0;
        if let Some(shape) = placed_convex(convex).filter(|_| pieces.len() > 1) {
            let hits = pieces.iter().map(|piece| facing(&placed(piece), shape.center()));
            let mut hits = SmallVec::<[_; 8]>::from_iter(hits);
            for _ in 0..MAX_FLOORS {
                let (rest, hits) = (&mut pieces[done..], &mut hits[done..]);
                let by_distance =
                    |&one: &usize, &other: &usize| hits[one].0.total_cmp(&hits[other].0);
                let Some(nearest) = (0..rest.len()).min_by(by_distance).filter(|_| rest.len() > 1)
                else {
                    break;
                };
                rest.swap(0, nearest);
                hits.swap(0, nearest);
                let (floor, mut count) = (Self::new(&placed(&rest[0]), hits[0].1, &shape), 1);
                for at in 1..rest.len() {
                    if floor.is_some_and(|it| it.is_flush(&placed(&rest[at])))
                        && are_alike(&rest[0], &rest[at])
                    {
                        rest.swap(count, at);
                        hits.swap(count, at);
                        count += 1;
                    }
                }
                visit(floor.filter(|_| count > 1), &rest[..count]);
                done += count;
            }
        }
        pieces[done..].chunks(1).for_each(|piece| visit(None, piece));
    }

    /// That of the face of `piece` that looks most nearly in `direction`.
    fn new(piece: &Placed<'_>, direction: Vec3, shape: &ConvexShape<'_>) -> Option<Self> {
        let solid = placed_convex(piece)?;
        let normal = solid.face_normal(direction);
        let top = solid.support(normal);
        let height = (shape.center() - top).dot(normal);
        (height > 0.0).then(|| Self {
            origin: shape.center() - normal * height,
            height,
            normal,
            tangent: solid.direction(-math::perpendicular(solid.local_direction(normal))),
            thickness: (top - solid.support(-normal)).dot(normal),
            gap: bridged_gap(shape),
        })
    }

    /// Whether `piece` is convex, and reaches up to the floor and no farther.
    fn is_flush(&self, piece: &Placed<'_>) -> bool {
        placed_convex(piece).is_some_and(|solid| {
            let top = solid.support(self.normal) - self.origin;
            let rounding = 4.0 * f32::EPSILON * top.abs().max_element();
            top.dot(self.normal).abs() <= LEVEL * self.gap + rounding
        })
    }

    /// The box that stands for the pieces, and its pose. Its edges are out of the reach of `convex`,
    /// unless a point of that moves by more than `distance`.
    pub fn slab(&self, convex: &Placed<'_>, distance: f32) -> (Shape, Pose) {
        let half_width = 2.0 * convex.bounds().half_size().length() + distance + self.thickness;
        let size = Vec3::splat(2.0 * half_width).with_y(self.thickness);
        let axes = Mat3::from_cols(self.normal.cross(self.tangent), self.normal, self.tangent);
        let center = self.origin - self.normal * (0.5 * self.thickness);
        (Shape::cuboid(size), Pose::new(center, Quat::from_mat3(&axes)))
    }

    /// For each point of a `manifold` on the [slab](Self::slab), which of the flush `pieces` bears
    /// it. `None` if a point hangs over a real edge.
    pub fn bearers<'a>(
        &self,
        manifold: &Manifold,
        pieces: impl Iterator<Item = Placed<'a>> + Clone,
    ) -> Option<ArrayVec<usize, MAX_POINTS>> {
        let level = LEVEL * self.gap;
        let under =
            |point| pieces.clone().position(|it| closest_point(point, level, &it).is_some());
        // A point in a gap has a piece on either side.
        let beside = |point| {
            pieces.clone().position(|piece| {
                let hit = closest_point(point, self.gap, &piece);
                hit.and_then(|hit| under(hit.point + hit.normal * self.gap)).is_some()
            })
        };
        let bearer = |point: Vec3| under(point).or_else(|| beside(point));
        let across = self.normal.cross(self.tangent);
        let tangents = [self.tangent, -self.tangent, across, -across];
        let bearers = manifold.points.iter().map(|point| {
            let (depth, on_top) =
                (-point.separation, point.position - self.normal * (0.5 * point.separation));
            // A deep point must have come in through the top: not through a real side that is nearer,
            // nor down a hole and under its rim.
            let is_from_above = || {
                let entry = on_top.lerp(self.origin, depth / (depth + self.height));
                let around = tangents.map(|tangent| on_top + tangent * depth);
                around.into_iter().chain([entry]).all(|probe| bearer(probe).is_some())
            };
            bearer(on_top).filter(|_| depth <= 0.5 * self.gap || is_from_above())
        });
        let is_on_top = manifold.normal.dot(self.normal) > SAME_NORMAL;
        is_on_top.then(|| bearers.collect())?
    }
}

/// The height of `point` over the side of `piece` that faces it most, and that side's normal.
fn facing(piece: &Placed<'_>, point: Vec3) -> (f32, Vec3) {
    let Some(solid) = ConvexShape::new(piece.shape.geometry()) else { return (f32::MAX, Vec3::Y) };
    if let Some(polytope) = Polytope::new(&solid) {
        let (face, height) = argmax(polytope.heights(piece.pose.inverse_transform_point(point)));
        let normal = polytope.hull.faces().get(face).map_or(Vec3::Y, |face| face.normal);
        return (height, piece.pose.transform_vector(normal));
    }
    closest_point(point, f32::MAX, piece)
        .map_or((f32::MAX, Vec3::Y), |hit| (hit.distance, hit.normal))
}

fn placed_convex<'a>(placed: &Placed<'a>) -> Option<ConvexShape<'a>> {
    Some(ConvexShape::new(placed.shape.geometry())?.at(&placed.pose))
}
