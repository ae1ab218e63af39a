//! Hull against hull or box, by the separating-axis test (SAT), in the local space of the first.
//!
//! Pairs of edges are pruned by their arcs on the Gauss map, as Dirk Gregorius describes.

use glam::{Mat3A, Vec3, Vec3A, Vec4};
use smallvec::SmallVec;

use super::capsules::Segment;
use super::clipping::{ON_FACE, ReferenceFace};
use super::cuboids::AXIS_BIAS;
use super::polytope::{Edges, FaceQuery, Polytope};
use super::shape::{Axis, ConvexShape};
use crate::collision::graze_depth;
use crate::math::lanes::{Vec3x4, set_lanes};

/// Edges are parallel, and give no axis, if the squared sine between them is below this.
pub(crate) const PARALLEL: f32 = 1e-6;

/// The face or edges that last gave a pair's separating axis, which SAT tries first. One that is
/// stale, or from another pair, only costs time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct SatCache(Option<Feature>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Feature {
    FirstFace(u16),
    SecondFace(u16),
    Edges([u16; 2]),
}

/// Two polytopes, in the local space of the first.
pub(crate) struct Pair<'a> {
    pub shapes: [&'a ConvexShape<'a>; 2],
    pub polytopes: [Polytope<'a>; 2],
}

impl<'a> Pair<'a> {
    /// The axis of greatest separation, or any whose separation is above the `cutoff`, and what gives it.
    pub fn axis(&self, cutoff: f32, cache: &mut SatCache) -> (Feature, Axis) {
        let confirmed = cache.0.and_then(|it| Some((it, self.confirm(it, cutoff)?)));
        let (feature, axis) = confirmed.unwrap_or_else(|| self.search(cutoff));
        cache.0 = Some(feature);
        (feature, axis)
    }

    /// The reference face for the `normal` that a `feature` gives: that face, or one beside those edges.
    /// `None` if the face is only a part of a flat, which a face of the other shape may beat.
    #[inline]
    pub fn reference_face(&self, feature: Feature, normal: Vec3) -> Option<ReferenceFace<'a>> {
        let flat = |side: usize, face: u16| {
            let (normal, outline) = self.polytopes[side].flat(face);
            let normal = self.shapes[side].direction(normal) * [1.0, -1.0][side];
            ReferenceFace { normal, is_on_first: side == 0, outline }
        };
        let nearer = |one: ReferenceFace<'a>, other: ReferenceFace<'a>| {
            if other.normal.dot(normal) > one.normal.dot(normal) { other } else { one }
        };
        let beside = |side: usize, edge: u16| {
            let [left, right] = self.polytopes[side].hull.edges()[usize::from(edge)].faces;
            nearer(flat(side, left), flat(side, right))
        };
        let own = match feature {
            Feature::FirstFace(face) => flat(0, face),
            Feature::SecondFace(face) => flat(1, face),
            Feature::Edges([one, other]) => return Some(nearer(beside(0, one), beside(1, other))),
        };
        (own.normal.dot(normal) > ON_FACE).then_some(own)
    }

    /// The axis of the cached `feature`, if it is still conclusive.
    #[inline]
    fn confirm(&self, feature: Feature, cutoff: f32) -> Option<Axis> {
        let [first, second] = &self.polytopes;
        match feature {
            Feature::FirstFace(face) => {
                let face = first.query_face(face.into(), &self.second_support());
                (face.separation > cutoff || first.is_conclusive(&face))
                    .then(|| Axis::new(face.normal, face.separation))
            }
            Feature::SecondFace(face) => {
                let face = second.query_face(face.into(), &self.first_support());
                (face.separation > cutoff || second.is_conclusive(&face))
                    .then(|| self.second_axis(&face))
            }
            Feature::Edges(edges) => {
                let axis = self.across_edges(edges, cutoff)?;
                let is_shallow = axis.separation > -graze_depth(self.half_thickness());
                (axis.separation > cutoff || axis.witness.is_some() && is_shallow).then_some(axis)
            }
        }
    }

    fn search(&self, cutoff: f32) -> (Feature, Axis) {
        let ([first, second], [one, other]) = (&self.polytopes, self.shapes);
        let on_first = first.best_face(other.center(), &self.second_support(), [f32::MIN, cutoff]);
        let mut best =
            (Feature::FirstFace(on_first.face), Axis::new(on_first.normal, on_first.separation));
        if on_first.separation > cutoff || first.is_conclusive(&on_first) {
            return best;
        }
        let center = other.local_point(one.center());
        let on_second =
            second.best_face(center, &self.first_support(), [on_first.separation, cutoff]);
        let face_separation = on_first.separation.max(on_second.separation);
        let bias = AXIS_BIAS * self.half_thickness();
        if on_second.separation > cutoff.min(on_first.separation + bias) {
            best = (Feature::SecondFace(on_second.face), self.second_axis(&on_second));
        }
        best.1.separation = face_separation;
        if face_separation > cutoff || second.is_conclusive(&on_second) {
            return best;
        }

        let edges = self.best_edges([on_first.deepest, on_second.deepest], face_separation);
        if let Some((edges, axis)) = edges.zip(edges.and_then(|at| self.across_edges(at, cutoff))) {
            if axis.separation > cutoff.min(face_separation + bias) {
                return (Feature::Edges(edges), axis);
            }
            best.1.separation = face_separation.max(axis.separation);
        }
        best
    }

    /// The pair of edges with the greatest separation, if that is above `separation`. `deepest`
    /// holds a point of each shape near the other, in the other's local space.
    fn best_edges(&self, deepest: [Vec3; 2], mut separation: f32) -> Option<[u16; 2]> {
        let ([first, second], shape) = (&self.polytopes, self.shapes[1]);
        let (mut own, mut others) = (Edges::new(), Edges::new());
        first.edges_under(deepest[0], separation, &mut own);
        second.edges_under(deepest[1], separation, &mut others);
        // The first's arcs, in the second's local space, and negated for the Minkowski difference.
        let (mut arcs, frame) = (SmallVec::<[_; 48]>::new(), shape.frame?.inverse());
        let axes = Mat3A::from(frame.axes);
        for &index in &own {
            let edge = &first.hull.edges()[usize::from(index)];
            let ([from, to], [one, other]) = (first.ends(edge), first.normals(edge));
            let turned = |vector: Vec3| axes * Vec3A::from(vector);
            arcs.push((index, from, turned(to - from), [-turned(one), -turned(other)]));
        }

        let mut best = None;
        for four in others.chunks(4) {
            let (mut starts, mut spans, mut normals) =
                ([Vec3::ZERO; 4], [Vec3::ZERO; 4], [[Vec3::ZERO; 4]; 2]);
            for (lane, &index) in four.iter().enumerate() {
                let edge = &second.hull.edges()[usize::from(index)];
                let [from, to] = second.ends(edge);
                (starts[lane], spans[lane]) = (from, to - from);
                [normals[0][lane], normals[1][lane]] = second.normals(edge);
            }
            let (directions, left, right) =
                (Vec3x4::new(spans), Vec3x4::new(normals[0]), Vec3x4::new(normals[1]));
            for &(index, from, direction, [one, other]) in &arcs {
                let [direction, one, other] = [direction, one, other].map(Vec3::from);
                // Two arcs cross only if each has its ends on both sides of the other's plane.
                let wide = Vec3x4::splat(direction);
                let straddle = (left.dot(wide) * right.dot(wide)).cmplt(Vec4::ZERO)
                    & (directions.dot(Vec3x4::splat(one)) * directions.dot(Vec3x4::splat(other)))
                        .cmplt(Vec4::ZERO);
                for lane in set_lanes(straddle.bitmask()) {
                    let sides = [normals[0][lane], normals[1][lane]];
                    let Some(normal) = normal_to(spans[lane], direction, sides) else { continue };
                    let across = normal.dot(frame.point(from) - starts[lane]);
                    if across > separation && normal.dot(one + other) > 0.0 {
                        (best, separation) = (Some([index, four[lane]]), across);
                    }
                }
            }
        }
        best
    }

    /// The axis across two edges. Its separation comes from support points, so it is valid even if
    /// these edges are not the closest. If they are, and within the `cutoff`, it has a witness.
    #[inline]
    fn across_edges(&self, edges: [u16; 2], cutoff: f32) -> Option<Axis> {
        let ([first, second], shapes) = (&self.polytopes, self.shapes);
        let edge = first.hull.edges().get(usize::from(edges[0]))?;
        let [from, to] = first.ends(edge);
        let ends = second.ends(second.hull.edges().get(usize::from(edges[1]))?);
        let [start, end] = ends.map(|end| shapes[1].point(end));
        let normal = normal_to(to - from, end - start, first.normals(edge))?;
        let separation = (shapes[1].support(-normal) - shapes[0].support(normal)).dot(normal);
        let mut axis = Axis::new(normal, separation);
        if separation <= cutoff {
            let [own, other] = Segment::edge(from, to).closest_points(&Segment::edge(start, end));
            let rounding = 1e-3 * graze_depth(self.half_thickness());
            axis.witness =
                (own + normal * separation).abs_diff_eq(other, rounding).then_some(other);
        }
        Some(axis)
    }

    #[inline]
    fn second_axis(&self, face: &FaceQuery) -> Axis {
        Axis::new(self.shapes[1].direction(-face.normal), face.separation)
    }

    /// The second's support map, in the local space of the first.
    #[inline]
    fn second_support(&self) -> impl Fn(Vec3) -> Vec3 {
        |direction| self.shapes[1].support(direction)
    }

    /// The first's support map, in the local space of the second.
    #[inline]
    fn first_support(&self) -> impl Fn(Vec3) -> Vec3 {
        let [first, second] = self.shapes;
        |direction| second.local_point(first.support(second.direction(direction)))
    }

    #[inline]
    fn half_thickness(&self) -> f32 {
        self.shapes[0].half_thickness.min(self.shapes[1].half_thickness)
    }
}

/// The unit normal to two edges, pointing out of the one whose faces have these `normals`.
#[inline]
pub(crate) fn normal_to(one: Vec3, other: Vec3, normals: [Vec3; 2]) -> Option<Vec3> {
    let normal = one.cross(other);
    let squared = normal.length_squared();
    (squared > PARALLEL * one.length_squared() * other.length_squared())
        .then(|| normal / squared.sqrt().copysign(normal.dot(normals[0] + normals[1])))
}
