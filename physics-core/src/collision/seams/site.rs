//! Judges one contact point of a piece, by probing the neighbours just past its rims.

use glam::Vec3;
use smallvec::SmallVec;

use super::Neighbour;
use super::face::{self, Edge, Face, Faces};
use crate::collision::convex::clipping::ON_FACE;
use crate::collision::dispatch::collide;
use crate::collision::query::closest_point;
use crate::collision::{MAX_SINK, Placed};
use crate::{Aabb, Geometry};

/// A normal leans over a rim if the sine of its tilt is above this.
const MIN_LEAN: f32 = 2e-4;
/// A neighbour carries a face on if it falls away by an angle whose sine is less than this: 53°.
const MAX_BEND: f32 = 0.8;
/// The cosine of that angle.
const MIN_UPRIGHT: f32 = 0.6;
/// One that folds back over the face leaves an angle whose sine is at least this.
const MIN_FOLD: f32 = 0.1;
/// Past a convex joint, a face is carried on until it is this far above its neighbour, in m.
const MAX_RISE: f32 = 1e-4;
/// Clipping gives points on a face whose normal is this near to the contact's: the cosine of 8°.
const NEAR_FACE: f32 = 0.99;

/// A piece, its neighbours and a convex shape. Vectors are in the piece's local space.
pub(super) struct Setting<'a> {
    pub piece: Placed<'a>,
    pub convex: Placed<'a>,
    pub neighbours: &'a [Neighbour<'a>],
    /// The convex shape's centre and travel.
    pub center: Vec3,
    pub travel: Vec3,
    /// The widest gap that the shape bridges, and the greatest step, with room for rounding.
    pub gap: f32,
    pub tolerance: f32,
    /// How far the shape may have sunk into a floor.
    pub sink: f32,
}

/// Why a contact point is a ghost. The first says most about what should take its place.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Verdict {
    /// Its normal leans over a seam.
    AtSeam,
    /// It lies within a face, and its normal is that of a rim elsewhere.
    WithinFace,
    /// It is on the inside of a wall of a closed mesh, which the shape has sunk far enough to meet.
    InsideWall,
}

/// What lies past the rim of a face, at one contact point.
pub(super) struct Rim {
    /// How far each edge of the face is carried on by a neighbour.
    pub extensions: SmallVec<[f32; 8]>,
    /// A point on such a neighbour, in the space of the poses.
    pub beyond: Option<Vec3>,
    /// Whether the normal also leans over a real edge, as on a rail that is made of pieces.
    pub has_real_edge: bool,
}

/// A contact point on the piece, and the faces whose rims may be within `range` of it.
pub(super) struct Site<'a> {
    setting: &'a Setting<'a>,
    point: Vec3,
    range: f32,
    faces: Faces,
    /// Whether a solid neighbour covers the point.
    is_buried: bool,
}

impl Setting<'_> {
    /// How far under a rim a ghost at this `point` can lie, in the space of the poses. On a fine
    /// surface, the faces to search grow with the square of it.
    fn range(&self, point: Vec3, fraction: f32) -> f32 {
        let (geometry, resting) = (self.piece.shape.geometry(), self.sink + self.gap);
        let came_past_neighbour = || {
            let back = self.piece.pose.transform_vector(-self.travel);
            let path = Aabb::around(point, Vec3::splat(resting)).swept(back);
            self.neighbours.iter().any(|it| it.placed.bounds().overlaps(&path))
        };
        if matches!(geometry, Geometry::Heightfield(_)) {
            // It has no sides under its rims.
            self.gap + self.tolerance
        } else if geometry.has_volume() || came_past_neighbour() {
            resting + self.travel.length() * fraction
        } else {
            resting
        }
    }
}

impl<'a> Site<'a> {
    /// The site nearest to `point`, for a contact at this `fraction` of the travel.
    pub fn new(setting: &'a Setting<'a>, point: Vec3, normal: Vec3, fraction: f32) -> Option<Self> {
        let Setting { piece, neighbours, gap, .. } = *setting;
        let geometry = piece.shape.geometry();
        let point = closest_point(piece.pose.transform_point(point), f32::MAX, &piece)?.point;
        let before = point + piece.pose.transform_vector(normal) * gap;
        let is_buried = geometry.has_volume()
            && neighbours.iter().any(|it| {
                it.placed.shape.geometry().surface().is_none()
                    && closest_point(before, 0.0, &it.placed).is_some()
            });
        let range = if is_buried { f32::MAX } else { setting.range(point, fraction) };
        let point = piece.pose.inverse_transform_point(point);
        Some(Self {
            setting,
            point,
            range,
            faces: face::near(geometry, point, range, setting.tolerance),
            is_buried,
        })
    }

    /// `None` if a contact with this `normal` is real.
    pub fn judge(&self, normal: Vec3) -> Option<Verdict> {
        if self.faces.iter().any(|face| self.is_inside_wall_of(face, normal)) {
            Some(Verdict::InsideWall)
        } else if self.seams(self.point, normal).next().is_some() {
            Some(Verdict::AtSeam)
        } else {
            self.holding_face(normal).map(|_| Verdict::WithinFace)
        }
    }

    /// Whether the point is only where clipping has put it: on no real edge, and on no face that has
    /// this `normal`.
    pub fn is_beside_rim(&self, normal: Vec3) -> bool {
        let is_real = |face: &Face| {
            face.normal.dot(normal) > NEAR_FACE || self.rim(face, self.point, normal).has_real_edge
        };
        !self.faces.is_empty() && !self.faces.iter().any(is_real)
    }

    /// The face that the convex shape really meets, if any.
    pub fn true_face(&self, normal: Vec3, verdict: Verdict) -> Option<(&Face, Rim)> {
        match verdict {
            Verdict::AtSeam => {
                // Where four tiles meet, the normal may lean over a side that is itself under a seam.
                let over = |face: &Face| {
                    self.seams(self.point + face.normal * face.depth(self.point), face.normal)
                };
                let direct = || self.seams(self.point, normal);
                // The undersides of thin pieces are flush too, but the shape is over their tops.
                let is_behind = |face: &Face| face.depth(self.setting.center) > 0.0;
                let is_underside = |face: &Face| {
                    is_behind(face)
                        && direct().any(|(top, _)| top.normal.dot(face.normal) < -MAX_BEND)
                };
                let mut candidates = direct().chain(direct().flat_map(|(side, _)| over(side)));
                candidates.find(|(face, _)| over(face).next().is_none() && !is_underside(face))
            }
            Verdict::WithinFace => self.holding_face(normal),
            Verdict::InsideWall => None,
        }
    }

    /// The face of a solid that the point lies within, if `normal` is near to that face's and not it.
    fn holding_face(&self, normal: Vec3) -> Option<(&Face, Rim)> {
        let holding =
            || self.faces.iter().take_while(|it| it.depth(self.point) < self.setting.tolerance);
        let face = holding().find(|it| it.normal.dot(normal) > NEAR_FACE)?;
        if !self.setting.piece.shape.geometry().has_volume()
            || holding().any(|it| it.normal.dot(normal) >= ON_FACE)
        {
            return None;
        }
        Some((face, self.rim(face, self.point, normal))).filter(|(_, rim)| !rim.has_real_edge)
    }

    fn is_inside_wall_of(&self, face: &Face, normal: Vec3) -> bool {
        let is_at = |edge: Edge| {
            let offset =
                (edge.nearest(self.point) - self.point).reject_from_normalized(face.normal);
            edge.is_active
                && normal.dot(edge.outward) < -MAX_BEND
                && offset.length() < self.setting.tolerance
        };
        !self.setting.piece.shape.geometry().has_volume()
            && face.depth(self.point) < self.setting.sink
            && face.depth(self.setting.center) < 0.0
            && face.edges().any(is_at)
    }

    /// The faces over whose seams a `normal` at `point` leans.
    fn seams(&self, point: Vec3, normal: Vec3) -> impl Iterator<Item = (&Face, Rim)> {
        // Deep under a rim, a point is a ghost only if it is buried, or the path leads there through
        // a neighbour.
        let is_reached = move |face: &Face| {
            let (depth, sinking) = (face.depth(point), -self.setting.travel.dot(face.normal));
            let crossing = point - self.setting.travel * (depth / sinking);
            depth <= self.setting.sink
                || self.is_buried && point == self.point
                || sinking > 0.0 && self.probe(crossing, face.normal, Vec3::ZERO, 1.0).is_some()
        };
        let rims = self.faces.iter().map(move |face| (face, self.rim(face, point, normal)));
        rims.filter(move |(face, rim)| rim.beyond.is_some() && is_reached(face))
    }

    /// Probes each edge of `face` over which a `normal` at `point` leans.
    fn rim(&self, face: &Face, point: Vec3, normal: Vec3) -> Rim {
        let (mut beyond, mut has_real_edge) = (None, false);
        let (above, tolerance) = (point + face.normal * face.depth(point), self.setting.tolerance);
        let extension = |edge: Edge| {
            let (lean, past) = (normal.dot(edge.outward), edge.outward.dot(point - edge.ends[0]));
            let is_at_edge =
                || past > -tolerance && edge.nearest(point).distance(point) <= self.range;
            if !(edge.is_active && lean > MIN_LEAN && is_at_edge()) {
                return 0.0;
            }
            // A point on a slope past the rim is hidden only if the neighbour reaches over it.
            let rim = above - edge.outward * past.min(tolerance);
            let Some((on_neighbour, bend)) = self.probe(rim, face.normal, edge.outward, lean)
            else {
                has_real_edge = true;
                return 0.0;
            };
            beyond = Some(on_neighbour);
            // At the foot of a ramp, the face's plane goes on under the floor.
            if bend < -MIN_LEAN { f32::MAX } else { self.setting.gap.min(MAX_RISE / bend.abs()) }
        };
        let extensions = face.edges().map(extension).collect();
        Rim { extensions, beyond, has_real_edge }
    }

    /// Looks `outward` from a point on the `rim` of a face whose normal is `up`, for a neighbour that
    /// carries the face on. Returns a point on it, in the space of the poses, and the sine of the
    /// angle by which it falls away. That is less than `lean`, since the normals up to its own are real.
    fn probe(&self, rim: Vec3, up: Vec3, outward: Vec3, lean: f32) -> Option<(Vec3, f32)> {
        // In the crack between two neighbours, each would show only its side.
        let aside = up.cross(outward) * self.setting.gap;
        let at = |rim| self.probe_at(rim, up, outward, lean);
        at(rim).or_else(|| at(rim + aside).and_then(|_| at(rim - aside)))
    }

    fn probe_at(&self, rim: Vec3, up: Vec3, outward: Vec3, lean: f32) -> Option<(Vec3, f32)> {
        let Setting { piece, convex, gap, tolerance, .. } = *self.setting;
        let [up, outward] = [up, outward].map(|it| piece.pose.transform_vector(it));
        let [rim, center] = [rim, self.setting.center].map(|it| piece.pose.transform_point(it));
        // From a little above, a flush neighbour shows the normal of its face.
        let probe = rim + outward * gap + up * tolerance;
        self.setting.neighbours.iter().find_map(|Neighbour { placed, is_one_way }| {
            let hit = closest_point(probe, gap + 2.0 * tolerance, placed)?;
            let is_under = hit.triangle.is_some() && up.dot(hit.normal) < 0.0;
            let normal = if is_under { -hit.normal } else { hit.normal };
            let (bend, is_inside) = (normal.dot(outward), hit.distance < 0.0);
            // A neighbour that ends at this same rim does not reach past it.
            let reaches = outward.dot(hit.point - rim) >= 0.1 * gap * outward.length_squared();
            let is_alongside = normal.dot(up.cross(outward)).abs() > MAX_BEND;
            let is_joined =
                is_inside || reaches && !is_alongside && normal.dot(rim - hit.point) <= tolerance;
            let over_face = up.dot(center - rim) > 0.0;
            let over_neighbour = is_inside || normal.dot(center - hit.point) > 0.0;
            let is_convex = bend > 0.0 && !is_inside;
            let is_in_front =
                if is_convex { over_face || over_neighbour } else { over_face && over_neighbour };
            let is_passing = || *is_one_way && collide(placed, &convex, 0.0).separation < -MAX_SINK;
            // Seen along the rim, it must not fall away too steeply or look the other way, as a floor does
            // for the side or the underside of a ramp.
            let is_turned_away =
                bend > -MIN_FOLD && MAX_BEND * normal.dot(up) < MIN_UPRIGHT * bend.max(0.0);
            (is_joined && is_in_front && !is_turned_away && bend < lean - MIN_LEAN && !is_passing())
                .then_some((hit.point, bend))
        })
    }
}
