//! A hull against a hull or a box, by the separating-axis test, in the axes of the first.
//!
//! Pairs of edges are pruned by their arcs on the sphere of normals, as Dirk Gregorius describes.

use glam::{Mat3A, Vec3, Vec3A, Vec4};
use smallvec::SmallVec;

use super::capsules::Round;
use super::cuboids::PREFERENCE;
use super::polytope::{Edges, FaceGap, Polytope};
use super::shape::{Axis, Solid};
use crate::collision::graze_depth;
use crate::math::lanes::{Vectors, set_lanes};

/// Edges have no normal of their own if the squared sine between them is below this.
pub(crate) const PARALLEL: f32 = 1e-6;

/// What held a pair apart when it was last looked at, and so is tried first. One that is stale, or
/// from another pair, only costs time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cache(Option<Feature>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Feature {
    FirstFace(u16),
    SecondFace(u16),
    Edges([u16; 2]),
}

/// Two shapes with flat faces, of which the first is in its own axes.
pub(crate) struct Pair<'a> {
    pub solids: [&'a Solid<'a>; 2],
    pub polytopes: [Polytope<'a>; 2],
}

impl Pair<'_> {
    /// Their axis, or any along which the gap is more than `enough`.
    pub fn axis(&self, enough: f32, cache: &mut Cache) -> Axis {
        if let Some(axis) = cache.0.and_then(|feature| self.confirm(feature, enough)) {
            return axis;
        }
        let (feature, axis) = self.search(enough);
        cache.0 = Some(feature);
        axis
    }

    /// The axis of `feature`, if it still is the one to use.
    #[inline]
    fn confirm(&self, feature: Feature, enough: f32) -> Option<Axis> {
        let [first, second] = &self.polytopes;
        match feature {
            Feature::FirstFace(face) => {
                let face = first.face_gap(face.into(), &self.second_support());
                (face.gap > enough || first.is_settled_by(&face))
                    .then(|| Axis::new(face.normal, face.gap))
            }
            Feature::SecondFace(face) => {
                let face = second.face_gap(face.into(), &self.first_support());
                (face.gap > enough || second.is_settled_by(&face)).then(|| self.second_axis(&face))
            }
            Feature::Edges(edges) => {
                let (mut axis, [one, other]) = self.across_edges(edges)?;
                if axis.gap > enough {
                    return Some(axis);
                }
                let [from, to] = one.closest_points(&other);
                let graze = graze_depth(self.half_thickness());
                axis.witness = Some(to);
                let cross = (from + axis.normal * axis.gap).abs_diff_eq(to, 1e-3 * graze);
                (cross && axis.gap > -graze).then_some(axis)
            }
        }
    }

    fn search(&self, enough: f32) -> (Feature, Axis) {
        let ([first, second], [one, other]) = (&self.polytopes, self.solids);
        let on_first = first.best_face(other.center(), &self.second_support(), [f32::MIN, enough]);
        let mut best =
            (Feature::FirstFace(on_first.face), Axis::new(on_first.normal, on_first.gap));
        if on_first.gap > enough || first.is_settled_by(&on_first) {
            return best;
        }
        let center = other.local_point(one.center());
        let on_second = second.best_face(center, &self.first_support(), [on_first.gap, enough]);
        let face_gap = on_first.gap.max(on_second.gap);
        let preference = PREFERENCE * self.half_thickness();
        if on_second.gap > enough.min(on_first.gap + preference) {
            best = (Feature::SecondFace(on_second.face), self.second_axis(&on_second));
        }
        best.1.gap = face_gap;
        if face_gap > enough || second.is_settled_by(&on_second) {
            return best;
        }

        let edges = self.best_edges([on_first.deepest, on_second.deepest], face_gap);
        if let Some((edges, (axis, _))) = edges.zip(edges.and_then(|at| self.across_edges(at))) {
            if axis.gap > enough.min(face_gap + preference) {
                return (Feature::Edges(edges), axis);
            }
            best.1.gap = face_gap.max(axis.gap);
        }
        best
    }

    /// The edges with the widest gap across them, if it is above `gap`. `deepest` is a point of
    /// each shape near the other, in the other's axes.
    fn best_edges(&self, deepest: [Vec3; 2], mut gap: f32) -> Option<[u16; 2]> {
        let ([first, second], solid) = (&self.polytopes, self.solids[1]);
        let (mut own, mut others) = (Edges::new(), Edges::new());
        first.edges_under(deepest[0], gap, &mut own);
        second.edges_under(deepest[1], gap, &mut others);
        // In the second's axes; the normals point into the first, as those of the second must.
        let (mut arcs, frame) = (SmallVec::<[_; 48]>::new(), solid.frame?.inverse());
        let axes = Mat3A::from(frame.axes);
        for &index in &own {
            let edge = &first.hull.edges()[usize::from(index)];
            let ([from, to], [one, other]) = (first.ends(edge), first.normals(edge));
            let turned = |vector: Vec3| axes * Vec3A::from(vector);
            arcs.push((index, from, turned(to - from), [-turned(one), -turned(other)]));
        }

        let mut best = None;
        for four in others.chunks(4) {
            let edges = [0, 1, 2, 3]
                .map(|lane| &second.hull.edges()[usize::from(four[lane.min(four.len() - 1)])]);
            let (ends, normals) =
                (edges.map(|at| second.ends(at)), edges.map(|at| second.normals(at)));
            let directions = Vectors::new(ends.map(|[from, to]| to - from));
            let [left, right] = [0, 1].map(|side| Vectors::new(normals.map(|two| two[side])));
            for &(index, from, direction, [one, other]) in &arcs {
                let [direction, one, other] = [direction, one, other].map(Vec3::from);
                // Two arcs cross only if each has its ends on both sides of the other's plane.
                let wide = Vectors::splat(direction);
                let straddle = (left.dot(wide) * right.dot(wide)).cmplt(Vec4::ZERO)
                    & (directions.dot(Vectors::splat(one)) * directions.dot(Vectors::splat(other)))
                        .cmplt(Vec4::ZERO);
                for lane in set_lanes(straddle.bitmask() & ((1 << four.len()) - 1)) {
                    let along = ends[lane][1] - ends[lane][0];
                    let Some(normal) = normal_to(along, direction, normals[lane]) else { continue };
                    let across = normal.dot(frame.point(from) - ends[lane][0]);
                    if across > gap && normal.dot(one + other) > 0.0 {
                        (best, gap) = (Some([index, four[lane]]), across);
                    }
                }
            }
        }
        best
    }

    /// The axis across two edges, and the edges. Its gap is true even if they are not the nearest.
    #[inline]
    fn across_edges(&self, edges: [u16; 2]) -> Option<(Axis, [Round; 2])> {
        let ([first, second], solids) = (&self.polytopes, self.solids);
        let edge = first.hull.edges().get(usize::from(edges[0]))?;
        let [from, to] = first.ends(edge);
        let ends = second.ends(second.hull.edges().get(usize::from(edges[1]))?);
        let [start, end] = ends.map(|end| solids[1].point(end));
        let normal = normal_to(to - from, end - start, first.normals(edge))?;
        let gap = (solids[1].support(-normal) - solids[0].support(normal)).dot(normal);
        Some((Axis::new(normal, gap), [Round::edge(from, to), Round::edge(start, end)]))
    }

    #[inline]
    fn second_axis(&self, face: &FaceGap) -> Axis {
        Axis::new(self.solids[1].direction(-face.normal), face.gap)
    }

    /// The farthest points of the second, in the axes of the first.
    #[inline]
    fn second_support(&self) -> impl Fn(Vec3) -> Vec3 {
        |direction| self.solids[1].support(direction)
    }

    /// The farthest points of the first, in the axes of the second.
    #[inline]
    fn first_support(&self) -> impl Fn(Vec3) -> Vec3 {
        let [first, second] = self.solids;
        |direction| second.local_point(first.support(second.direction(direction)))
    }

    #[inline]
    fn half_thickness(&self) -> f32 {
        self.solids[0].half_thickness.min(self.solids[1].half_thickness)
    }
}

/// The unit normal to two edges, out of the one whose faces have these `normals`.
#[inline]
pub(crate) fn normal_to(one: Vec3, other: Vec3, normals: [Vec3; 2]) -> Option<Vec3> {
    let normal = one.cross(other);
    let squared = normal.length_squared();
    (squared > PARALLEL * one.length_squared() * other.length_squared())
        .then(|| normal / squared.sqrt().copysign(normal.dot(normals[0] + normals[1])))
}
