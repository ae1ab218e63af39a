//! The shortest way out of an overlap, by van den Bergen's expanding polytope.

use arrayvec::ArrayVec;
use glam::DVec3;

use super::Closest;
use super::gjk::Difference;
use super::simplex::{Corner, Simplex};
use crate::Pose;
use crate::geometry::support::Convex;

/// Flat shapes need far fewer. Round ones that lie deep in each other would take any number.
const MAX_CORNERS: usize = 64;
const MAX_FACES: usize = 2 * MAX_CORNERS;
/// The search ends when the depth is known to this, in m.
const PRECISION: f64 = 2e-7;
/// Points this near a plane or a line are in it, in m.
const FLAT: f64 = 1e-10;

/// Where two shapes are closest, or else deepest in each other. `pose` is that of the second in the
/// axes of the first, and the answer is in those axes too. Flat cores that overlap in one plane
/// have none.
pub(crate) fn closest_or_deepest(
    first: &Convex<'_>,
    second: &Convex<'_>,
    pose: &Pose,
) -> Option<Closest> {
    let difference = Difference::new(first.core, second.core, pose);
    let (points, normal, distance) = match difference.search() {
        apart if apart.is_apart() => {
            (apart.witnesses(), apart.nearest.normalize(), apart.nearest.length())
        }
        simplex => Polytope::new(&difference, &simplex)?.expand(&difference),
    };
    Some(Closest::between(first, second, points, normal, distance))
}

/// A part of the difference of two shapes, which grows where it is nearest to the origin.
struct Polytope {
    corners: ArrayVec<Corner, MAX_CORNERS>,
    faces: ArrayVec<Face, MAX_FACES>,
}

#[derive(Clone, Copy)]
struct Face {
    /// Anticlockwise from outside.
    corners: [u8; 3],
    normal: DVec3,
    /// Of the origin below it.
    depth: f64,
}

impl Polytope {
    /// Fills up `simplex` to a tetrahedron.
    fn new(difference: &Difference<'_>, simplex: &Simplex) -> Option<Self> {
        let mut corners = ArrayVec::from_iter(simplex.corners().iter().copied());
        while corners.len() < 4 {
            let side = |to: usize| corners[to].offset - corners[0].offset;
            let across: [DVec3; 3] = match corners.len() {
                1 => DVec3::AXES,
                2 => DVec3::AXES.map(|axis| axis.cross(side(1).normalize())),
                _ => [side(1).cross(side(2)).try_normalize()?; 3],
            };
            let mut directions = across.into_iter().flat_map(|direction| [direction, -direction]);
            let corner = directions.find_map(|direction| {
                let corner = difference.support(direction);
                ((corner.offset - corners[0].offset).dot(direction) > PRECISION).then_some(corner)
            })?;
            corners.push(corner);
        }
        let [a, b, c] = [1, 2, 3].map(|to| corners[to].offset - corners[0].offset);
        if a.cross(b).dot(c) > 0.0 {
            corners.swap(1, 2);
        }
        let mut polytope = Self { corners, faces: ArrayVec::new() };
        for corners in [[0, 1, 2], [0, 3, 1], [1, 3, 2], [2, 3, 0]] {
            polytope.faces.push(polytope.face(corners)?);
        }
        Some(polytope)
    }

    fn face(&self, corners: [u8; 3]) -> Option<Face> {
        let [a, b, c] = corners.map(|corner| self.corners[usize::from(corner)].offset);
        let normal = (b - a).cross(c - a).try_normalize()?;
        Some(Face { corners, normal, depth: normal.dot(a) })
    }

    /// The deepest points, the normal from the first shape to the second, and the gap along it.
    fn expand(mut self, difference: &Difference<'_>) -> ([DVec3; 2], DVec3, f64) {
        let (mut outward, mut depth) = (DVec3::Y, f64::MAX);
        loop {
            let shallower =
                |best: Face, next: &Face| if next.depth < best.depth { *next } else { best };
            let nearest = self.faces.iter().fold(self.faces[0], shallower);
            let corner = difference.support(nearest.normal);
            let reach = corner.offset.dot(nearest.normal);
            if reach < depth {
                (outward, depth) = (nearest.normal, reach);
            }
            if depth - nearest.depth <= PRECISION || self.take_in(corner).is_none() {
                let on_first = self.witness(outward);
                return ([on_first, on_first + outward * depth], -outward, -depth);
            }
        }
    }

    /// Replaces the faces that see `corner` by a fan around it, or fails and keeps them all.
    fn take_in(&mut self, corner: Corner) -> Option<()> {
        let tip = self.corners.len() as u8;
        self.corners.try_push(corner).ok()?;
        let sees = |face: &Face| corner.offset.dot(face.normal) - face.depth > FLAT;
        let mut horizon = ArrayVec::<[u8; 2], { 3 * MAX_FACES }>::new();
        for &Face { corners: [a, b, c], .. } in self.faces.iter().filter(|face| sees(face)) {
            for [from, to] in [[a, b], [b, c], [c, a]] {
                match horizon.iter().position(|&side| side == [to, from]) {
                    Some(twin) => _ = horizon.swap_remove(twin),
                    None => horizon.push([from, to]),
                }
            }
        }
        let mut fan = ArrayVec::<Face, MAX_CORNERS>::new();
        for &[from, to] in &horizon {
            fan.try_push(self.face([from, to, tip])?).ok()?;
        }
        let kept = self.faces.iter().filter(|face| !sees(face)).count();
        (!fan.is_empty() && kept + fan.len() <= MAX_FACES).then(|| {
            self.faces.retain(|face| !sees(face));
            self.faces.extend(fan);
        })
    }

    /// The point of the first shape where the way from the origin along `outward` leaves.
    fn witness(&self, outward: DVec3) -> DVec3 {
        let (mut best, mut on_first) = (f64::MIN, self.corners[0].on_first);
        for face in self.faces.iter().filter(|face| face.normal.dot(outward) > 1e-3) {
            let [a, b, c] = face.corners.map(|corner| self.corners[usize::from(corner)]);
            let weight = |from: Corner, to: Corner| from.offset.cross(to.offset).dot(outward);
            let weights = DVec3::new(weight(b, c), weight(c, a), weight(a, b));
            let inside = weights.min_element() / weights.element_sum();
            if inside > best {
                let weights = weights.max(DVec3::ZERO);
                let sum = a.on_first * weights.x + b.on_first * weights.y + c.on_first * weights.z;
                (best, on_first) = (inside, sum / weights.element_sum());
            }
        }
        on_first
    }
}
