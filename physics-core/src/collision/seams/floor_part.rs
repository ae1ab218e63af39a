//! What each piece of a [floor](super::floor) reports of the one manifold that they share.

use arrayvec::ArrayVec;
use glam::{Vec2, Vec3};
use smallvec::SmallVec;

use super::pressure::{area_and_center, take_even_load};
use crate::collision::Placed;
use crate::collision::dispatch::collide;
use crate::collision::manifold::{MAX_POINTS, Manifold, ManifoldPoint};
use crate::contact::{RELEASE_DISTANCE, touches};
use crate::{ContactPoint, math};

/// What is within this of a shape's lowest point on a floor has a part in the pressure on it, in m.
const BEARING_DISTANCE: f32 = 0.001;

/// A piece's part in the manifold on its floor.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct FloorPart {
    /// A bit for each point that lies on the piece.
    pub points: u8,
    /// How much farther the shape is from the piece than from the floor, in m.
    clearance: f32,
    /// The fraction of the patch of contact that is on the piece.
    area: f32,
    /// The centres of that part and of the whole patch, in the manifold's [`Plane`].
    center: Vec2,
    whole_center: Vec2,
}

impl FloorPart {
    /// The part of each of the `pieces` that has any in a `manifold` with these
    /// [`bearers`](super::floor::Floor::bearers). The `convex` shape is at its time of impact, and may
    /// move by `reuse_distance` before the next division.
    pub fn divide<'a>(
        manifold: &Manifold,
        bearers: &[usize],
        pieces: impl Iterator<Item = Placed<'a>>,
        convex: &Placed<'_>,
        reuse_distance: f32,
    ) -> SmallVec<[Option<Self>; 8]> {
        let near = RELEASE_DISTANCE + reuse_distance;
        let mut parts = SmallVec::<[_; 8]>::from_iter(pieces.enumerate().map(|(index, piece)| {
            let borne = (0..bearers.len()).filter(|&point| bearers[point] == index);
            Self::new(manifold, borne, [&piece, convex], near)
        }));
        let total: f32 = parts.iter().flatten().map(|part| part.area).sum();
        let whole_center =
            parts.iter().flatten().map(|it| it.center * it.area).sum::<Vec2>() / total;
        for part in parts.iter_mut().flatten() {
            (part.area, part.whole_center) = (part.area / total, whole_center);
        }
        parts
    }

    /// With its area in m², which is more than zero for the piece under the deepest point.
    fn new(
        manifold: &Manifold,
        borne: impl Iterator<Item = usize> + Clone,
        [piece, convex]: [&Placed<'_>; 2],
        near: f32,
    ) -> Option<Self> {
        let least = manifold.points.iter().map(|it| it.separation).fold(f32::MAX, f32::min);
        let own = collide(piece, convex, near + least.max(0.0));
        let plane = Plane::new(manifold.normal, manifold.points.iter().map(|it| it.position))?;
        let patch = |points: &mut dyn Iterator<Item = &ManifoldPoint>| {
            let bearing = points.filter(|point| point.separation < least + BEARING_DISTANCE);
            ArrayVec::<_, MAX_POINTS>::from_iter(bearing.map(|it| plane.coordinates(it.position)))
        };
        let mut corners = patch(&mut own.points.iter());
        if corners.is_empty() {
            // A point may lie in a gap beside its piece.
            corners = patch(&mut borne.clone().map(|point| &manifold.points[point]));
        }
        let (area, center) =
            if corners.is_empty() { Default::default() } else { area_and_center(&corners) };
        // A piece that only borders the patch must not begin to touch as the shape sinks in.
        let clearance =
            if area > 0.0 { 0.0 } else { (own.separation - least).max(BEARING_DISTANCE) };
        let points = borne.fold(0, |points, point| points | 1 << point);
        let part = Self { points, clearance, area, center, whole_center: center };
        (points != 0 || clearance < near).then_some(part)
    }

    /// Whether this `point` of the manifold lies on the piece.
    pub fn has(&self, point: usize) -> bool {
        self.points >> point & 1 == 1
    }

    /// Whether the piece touches, given whether it `touched` before the manifold was solved, and the
    /// manifold's least `separation` and normal `loads`.
    pub fn touches(
        &self,
        touched: bool,
        separation: f32,
        loads: impl IntoIterator<Item = f32>,
    ) -> bool {
        let mut loads = loads.into_iter().enumerate();
        let pushed = loads.any(|(point, load)| load > 0.0 && (self.area > 0.0 || self.has(point)));
        touches(touched, separation + self.clearance, pushed)
    }

    /// Those of the solved manifold's points that are on the piece, and one for its part of the
    /// even pressure. Their normal is from the floor to the shape.
    pub fn select(
        &self,
        points: impl IntoIterator<Item = ContactPoint>,
    ) -> impl Iterator<Item = ContactPoint> {
        let mut points = ArrayVec::<_, MAX_POINTS>::from_iter(points);
        let spread = self.take_even_pressure(&mut points).filter(|_| self.area > 0.0);
        points.into_iter().enumerate().filter(|it| self.has(it.0)).map(|it| it.1).chain(spread)
    }

    /// Takes the even pressure off the `points`, and returns the piece's part of it.
    fn take_even_pressure(&self, points: &mut [ContactPoint]) -> Option<ContactPoint> {
        type List<T> = ArrayVec<T, MAX_POINTS>;
        let normal = points.first()?.normal;
        let plane = Plane::new(normal, points.iter().map(|it| it.position))?;
        let corners = List::from_iter(points.iter().map(|it| plane.coordinates(it.position)));
        let mut loads = List::from_iter(points.iter().map(|it| it.force.dot(normal).max(0.0)));
        let force: Vec3 = points.iter().map(|point| point.force).sum();
        let per_load = force / loads.iter().sum::<f32>().max(f32::MIN_POSITIVE);
        let even = take_even_load(&corners, &mut loads, self.whole_center);
        points.iter_mut().zip(loads).for_each(|(point, load)| point.force = per_load * load);

        let separation = points.iter().map(|it| it.separation).fold(f32::MAX, f32::min);
        let mut spread = ContactPoint::new(plane.point(self.center), normal, separation);
        spread.force = per_load * (even * self.area);
        spread.approach_speed = points.iter().map(|it| it.approach_speed).fold(0.0, f32::max);
        Some(spread)
    }
}

/// Coordinates along a manifold that move with its first two points.
struct Plane {
    origin: Vec3,
    axes: [Vec3; 2],
}

impl Plane {
    fn new(normal: Vec3, mut points: impl Iterator<Item = Vec3>) -> Option<Self> {
        let origin = points.next()?;
        let across = points.next().and_then(|next| normal.cross(next - origin).try_normalize());
        let across = across.unwrap_or_else(|| math::perpendicular(normal));
        Some(Self { origin, axes: [across, normal.cross(across)] })
    }

    fn coordinates(&self, point: Vec3) -> Vec2 {
        Vec2::from(self.axes.map(|axis| axis.dot(point - self.origin)))
    }

    fn point(&self, coordinates: Vec2) -> Vec3 {
        self.origin + self.axes[0] * coordinates.x + self.axes[1] * coordinates.y
    }
}
