//! SAT's face queries on hulls and boxes, four planes at a time.

use std::ops::BitOr;
use std::sync::LazyLock;

use arrayvec::ArrayVec;
use glam::{Vec3, Vec4};

use super::shape::ConvexShape;
use crate::geometry::support::Core;
use crate::limits::MAX_HULL_VERTICES;
use crate::math::lanes::{Vec3x4, argmax, set_lanes};
use crate::{Hull, HullEdge, HullFace};

/// Every box has the normals and edges of this one.
static CUBE: LazyLock<Hull> = LazyLock::new(|| {
    let side = |corner: u32, axis: u32| if corner >> axis & 1 == 0 { -1.0 } else { 1.0 };
    let corners = Vec::from_iter((0..8).map(|n| Vec3::new(side(n, 0), side(n, 1), side(n, 2))));
    Hull::new(&corners).expect("a cube has volume")
});

/// A number for each face.
type PerFace = ArrayVec<Vec4, { MAX_HULL_VERTICES / 2 }>;

const MAX_EDGES: usize = 3 * MAX_HULL_VERTICES;
/// Indices of edges.
pub(crate) type Edges = ArrayVec<u16, MAX_EDGES>;

/// A hull or a box, in its local space.
#[derive(Clone, Copy)]
pub(crate) struct Polytope<'a> {
    pub hull: &'a Hull,
    /// Set for a box, whose `hull` is the unit cube.
    half_size: Option<Vec3>,
}

/// The separation of another shape from one face's plane.
#[derive(Clone, Copy)]
pub(crate) struct FaceQuery {
    pub face: u16,
    pub normal: Vec3,
    pub separation: f32,
    /// The other shape's support point towards the plane.
    pub deepest: Vec3,
}

impl<'a> Polytope<'a> {
    #[inline]
    pub fn new(shape: &ConvexShape<'a>) -> Option<Self> {
        match shape.convex.core {
            Core::Hull(hull) => Some(Self::of_hull(hull)),
            Core::Cuboid(half_size) if !shape.is_round() => {
                Some(Self { hull: &CUBE, half_size: Some(half_size) })
            }
            Core::Cuboid(_) | Core::Cylinder { .. } | Core::Taper(_) | Core::Triangle(_) => None,
        }
    }

    #[inline]
    pub fn of_hull(hull: &'a Hull) -> Self {
        Self { hull, half_size: None }
    }

    #[inline]
    pub fn ends(&self, edge: &HullEdge) -> [Vec3; 2] {
        let scale = self.half_size.unwrap_or(Vec3::ONE);
        edge.vertices.map(|vertex| self.hull.vertices()[usize::from(vertex)] * scale)
    }

    /// The corners of one of its faces, anticlockwise from outside.
    #[inline]
    pub fn corners(&self, face: &HullFace) -> impl Iterator<Item = Vec3> {
        let scale = self.half_size.unwrap_or(Vec3::ONE);
        self.hull.corners(face).iter().map(move |&it| self.hull.vertices()[usize::from(it)] * scale)
    }

    #[inline]
    pub fn normals(&self, edge: &HullEdge) -> [Vec3; 2] {
        edge.faces.map(|face| self.hull.faces()[usize::from(face)].normal)
    }

    /// The normal of the flat side that has this `face`, and its outline unless this is a box.
    #[inline]
    pub fn flat(&self, face: u16) -> (Vec3, Option<&'a [Vec3]>) {
        let flat = self.hull.flat(usize::from(face).min(self.hull.faces().len() - 1));
        (flat.normal, self.half_size.is_none().then_some(&flat.outline))
    }

    /// The signed distance of `point` from the plane of each face.
    #[inline]
    pub fn heights(&self, point: Vec3) -> impl Iterator<Item = Vec4> {
        let (point, half_size) = (Vec3x4::splat(point), self.half_size.map(Vec3x4::splat));
        self.hull.wide_faces.iter().map(move |&(normals, offsets)| {
            normals.dot(point) - half_size.map_or(offsets, |size| normals.abs().dot(size))
        })
    }

    /// Queries one face against the shape that has this `support` map.
    #[inline]
    pub fn query_face(&self, face: usize, support: &impl Fn(Vec3) -> Vec3) -> FaceQuery {
        let face = face.min(self.hull.faces().len() - 1);
        let HullFace { normal, offset, .. } = self.hull.faces()[face];
        let offset = self.half_size.map_or(offset, |size| normal.abs().dot(size));
        let deepest = support(-normal);
        FaceQuery { face: face as u16, normal, separation: normal.dot(deepest) - offset, deepest }
    }

    /// The face with the greatest separation from a shape that contains the point `inside`. Any
    /// separation above the `cutoff` ends the search, and those below `least` are of no interest.
    ///
    /// The height of any point of the shape bounds a face's separation from above. So each support
    /// point that is found rules out more faces, and only a few are ever queried.
    #[inline]
    pub fn best_face(
        &self,
        inside: Vec3,
        support: &impl Fn(Vec3) -> Vec3,
        [least, cutoff]: [f32; 2],
    ) -> FaceQuery {
        let mut bounds = PerFace::new();
        self.heights(inside).for_each(|heights| bounds.push(heights));
        let bounds = bounds.as_mut_slice();
        let mut face = argmax(bounds.iter().copied()).0;
        let mut latest = self.query_face(face, support);
        let mut best = latest;
        while best.separation <= cutoff {
            bounds[face / 4][face % 4] = f32::MIN;
            let lowered = bounds.iter_mut().zip(self.heights(latest.deepest));
            let (next, bound) = argmax(lowered.map(|(bound, height)| {
                *bound = bound.min(height);
                *bound
            }));
            if bound <= best.separation.max(least) {
                break;
            }
            (face, latest) = (next, self.query_face(next, support));
            if latest.separation > best.separation {
                best = latest;
            }
        }
        best
    }

    /// Whether no other axis can beat this face: the deepest point is straight above it, or no
    /// nearer to any other face.
    #[inline]
    pub fn is_conclusive(&self, face: &FaceQuery) -> bool {
        let heights = self.heights(face.deepest - face.normal * face.separation.max(0.0));
        heights.fold(Vec4::MIN, Vec4::max).max_element() <= face.separation.min(0.0) + 1e-6
    }

    /// Adds the edges whose separation from a shape that contains `point` could exceed
    /// `separation`. An edge's normals lie between its faces', so the point must be high over one
    /// of those.
    #[inline]
    pub fn edges_under(&self, point: Vec3, separation: f32, found: &mut Edges) {
        let (level, mut taken) = (Vec4::splat(separation.min(0.0)), [0_u8; MAX_EDGES / 8]);
        for (four, heights) in self.heights(point).enumerate() {
            let lanes = set_lanes(heights.cmpgt(level).bitmask());
            for face in lanes.filter_map(|lane| self.hull.faces().get(4 * four + lane)) {
                for &edge in self.hull.sides(face) {
                    let (bits, bit) = (&mut taken[usize::from(edge / 8)], 1 << (edge % 8));
                    if std::mem::replace(bits, *bits | bit) & bit == 0 {
                        found.push(edge);
                    }
                }
            }
        }
    }

    /// Whether a shape that touches at `point` overlaps by at most `depth` on a face axis across
    /// `normal`, so that it could slide on over that face.
    #[inline]
    pub fn is_grazed(
        &self,
        (point, normal): (Vec3, Vec3),
        support: &impl Fn(Vec3) -> Vec3,
        depth: f32,
    ) -> bool {
        let normal = Vec3x4::splat(normal);
        let candidates = || {
            self.heights(point).zip(&self.hull.wide_faces).map(|(heights, (normals, _))| {
                heights.cmpgt(Vec4::splat(-2.0 * depth))
                    & normals.dot(normal).abs().cmplt(Vec4::splat(0.1))
            })
        };
        // Nearly always there is none, which a loop without branches finds soonest.
        candidates().fold(Vec4::ZERO.cmpgt(Vec4::ZERO), BitOr::bitor).any()
            && candidates().enumerate().any(|(four, lanes)| {
                set_lanes(lanes.bitmask())
                    .any(|lane| self.query_face(4 * four + lane, support).separation > -depth)
            })
    }
}
