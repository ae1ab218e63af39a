//! The axis from a triangle to each kind of convex shape, in the axes of that shape.

use arrayvec::ArrayVec;
use glam::{Vec3, Vec4};

use super::Visitor;
use super::triangle::{Facet, THREE};
use crate::collision::convex::cuboids::PREFERENCE;
use crate::collision::convex::hulls::{PARALLEL, normal_to};
use crate::collision::convex::polytope::Polytope;
use crate::collision::convex::shape::{Axis, Solid};
use crate::geometry::support::Core;
use crate::limits::MAX_HULL_VERTICES;
use crate::math::lanes::{Vectors, greatest, greatest_lane, set_lanes};
use crate::{Hull, Pose};

impl Visitor<'_> {
    /// The axis along the triangle's own normal.
    #[inline]
    pub fn face_axis(&self, facet: &Facet<'_>) -> Axis {
        let lowest = self.solid.local_support(-facet.normal);
        Axis { normal: facet.normal, gap: facet.height(lowest), witness: Some(lowest) }
    }

    /// The true axis, given the one along the triangle's normal. Out of reach, any will do.
    #[inline]
    pub fn axis(&self, facet: &Facet<'_>, face: Axis) -> Axis {
        let is_over = face.witness.is_some_and(|lowest| facet.covers(lowest));
        let radius = self.solid.convex.radius;
        // Only the sharp tip of a hull can be under a triangle without being through it.
        let shallow = match self.solid.convex.core {
            Core::Hull(_) => 0.0,
            _ => radius + self.graze,
        };
        if is_over && face.gap >= -shallow {
            return face;
        }
        let other = match self.solid.convex.core {
            Core::Cuboid(half_axis) if radius > 0.0 => {
                let is_clear = !is_over && !is_pierced(facet, half_axis);
                let axis = is_clear.then(|| round_axis(facet, half_axis.y, radius)).flatten();
                return axis.or_else(|| self.search(facet)).unwrap_or(face);
            }
            Core::Cuboid(half_size) => cuboid_axis(facet, half_size),
            Core::Hull(hull) => self.hull_axis(facet, hull),
            Core::Cylinder { radius, half_length } => {
                return self.cylinder_axis(facet, face, radius, half_length);
            }
            Core::Triangle(_) => face,
        };
        if other.gap > face.gap + PREFERENCE * self.solid.half_thickness {
            other
        } else {
            Axis::new(face.normal, face.gap.max(other.gap))
        }
    }

    #[cold]
    fn search(&self, facet: &Facet<'_>) -> Option<Axis> {
        Axis::search(&Solid::triangle(facet.triangle()), &self.solid, &Pose::IDENTITY)
    }

    /// The box and the capsule around a cylinder settle most triangles without the search.
    #[inline(never)]
    fn cylinder_axis(&self, facet: &Facet<'_>, face: Axis, radius: f32, half_length: f32) -> Axis {
        let measured = |axis: Axis| {
            let top = facet.corners.dot(Vectors::splat(axis.normal)).max_element();
            Axis { gap: self.solid.local_support(-axis.normal).dot(axis.normal) - top, ..axis }
        };
        let boxed = measured(cuboid_axis(facet, Vec3::new(radius, half_length, radius)));
        if boxed.gap > self.reach {
            return boxed;
        }
        if let Some(round) = round_axis(facet, half_length, radius) {
            let side = measured(round);
            let touches = side.normal.y.abs() < 1e-5 && side.gap > round.gap - 1e-5;
            let is_best = side.gap > (-self.graze).max(boxed.gap.max(face.gap) - 1e-5);
            if side.gap > self.reach || touches && is_best {
                return side;
            }
        }
        self.search(facet).unwrap_or(face)
    }

    /// The best of the axes along the hull's faces, across its edges, and out of the far side.
    #[inline(never)]
    fn hull_axis(&self, facet: &Facet<'_>, hull: &Hull) -> Axis {
        let [a, b, c] = facet.triangle().map(Vectors::splat);
        let lowest = |&(normals, offsets): &(Vectors, Vec4)| {
            normals.dot(a).min(normals.dot(b)).min(normals.dot(c)) - offsets
        };
        let (index, gap) = greatest(hull.wide_faces.iter().map(lowest));
        let mut best = Axis::new(-hull.faces()[index].normal, gap);
        let Some(polytope) = Polytope::new(&self.solid).filter(|_| gap <= self.reach) else {
            return best;
        };
        let behind = -facet.height(hull.support(facet.normal));
        if behind > best.gap {
            best = Axis::new(-facet.normal, behind);
        }
        let mut slopes = ArrayVec::<Vec4, { 2 * MAX_HULL_VERTICES }>::new();
        hull.faces()
            .iter()
            .for_each(|face| slopes.push(facet.edges.dot(Vectors::splat(face.normal))));
        for edge in hull.edges() {
            // Only an edge of the hull's silhouette, seen along one of the triangle, can touch it.
            let [left, right] = edge.faces.map(|face| slopes[usize::from(face)]);
            for lane in set_lanes((left * right).cmplt(Vec4::ZERO).bitmask() & THREE) {
                let [start, end] = polytope.ends(edge);
                let normal = normal_to(end - start, facet.edges.lane(lane), polytope.normals(edge));
                let Some(normal) = normal else { continue };
                let gap = normal.dot(facet.corners.lane(lane) - start);
                if gap > best.gap && normal.dot(facet.outward.lane(lane)) <= 0.0 {
                    best = Axis::new(-normal, gap);
                }
            }
        }
        best
    }
}

/// Whether the segment from `−half_axis` to `half_axis` passes through the triangle.
#[inline]
fn is_pierced(facet: &Facet<'_>, half_axis: Vec3) -> bool {
    let rise = facet.normal.y * half_axis.y;
    facet.offset.abs() < rise.abs() && facet.covers(half_axis * (facet.offset / rise))
}

/// The axis from the nearest edge to a capsule along Y or a ball, unless its segment touches one.
/// From the closest points of two lines, each segment in turn takes its nearest to the other's.
#[inline]
fn round_axis(facet: &Facet<'_>, half_length: f32, radius: f32) -> Option<Axis> {
    let (from, edges, end) = (facet.corners, facet.edges, Vec4::splat(half_length));
    let (ahead, across) =
        (from.x * edges.x + from.z * edges.z, edges.x * edges.x + edges.z * edges.z);
    let on_edge = |along: Vec4| along.clamp(Vec4::ZERO, Vec4::ONE);
    let on_segment = |along: Vec4| (from.y + edges.y * along).max(-end).min(end);
    let y = on_segment(on_edge(-ahead / across.max(Vec4::splat(f32::MIN_POSITIVE))));
    let along = on_edge(((y - from.y) * edges.y - ahead) / (across + edges.y * edges.y));
    let (mut offsets, y) = (from + edges * along, on_segment(along));
    offsets.y -= y;

    let (lane, nearness) = greatest_lane(-offsets.dot(offsets));
    let distance = (-nearness).sqrt();
    let normal = offsets.lane(lane) / -distance;
    let witness = Some(Vec3::new(0.0, y[lane], 0.0) - normal * radius);
    (distance > 1e-3 * radius).then_some(Axis { normal, gap: distance - radius, witness })
}

/// The best of the axes along the box's faces and across its edges.
#[inline]
fn cuboid_axis(facet: &Facet<'_>, half_size: Vec3) -> Axis {
    let (corners, edges) = (&facet.corners, &facet.edges);
    let before =
        Vec3::new(corners.x.min_element(), corners.y.min_element(), corners.z.min_element());
    let behind =
        -Vec3::new(corners.x.max_element(), corners.y.max_element(), corners.z.max_element());
    let (face, face_gap) = greatest_lane((before.max(behind) - half_size).extend(f32::MIN));

    // Along the normal `axis × edge`, a point `p` is at `(edge × p) · axis`.
    let (moments, sizes, half) = (edges.cross(*corners), edges.abs(), Vectors::splat(half_size));
    let least = edges.dot(*edges) * PARALLEL;
    let across = |axis: usize, one: usize, two: usize| {
        let reach = half[one] * sizes[two] + half[two] * sizes[one];
        let squared = edges[one] * edges[one] + edges[two] * edges[two];
        let gaps = (moments[axis] * 1.0_f32.copysign(facet.front[axis]) - reach) / squared.sqrt();
        Vec4::select(squared.cmpgt(least), gaps, Vec4::MIN)
    };
    let [x, y, z] = [across(0, 1, 2), across(1, 2, 0), across(2, 0, 1)];
    let (lane, gap) = greatest_lane(x.max(y).max(z));
    if gap <= face_gap {
        return Axis::new(Vec3::AXES[face] * (behind - before)[face].signum(), face_gap);
    }
    let axis = usize::from(x[lane] < gap) + usize::from(x[lane].max(y[lane]) < gap);
    let normal = edges.lane(lane).cross(Vec3::AXES[axis]).normalize();
    Axis::new(normal * 1.0_f32.copysign(facet.front[axis]), gap)
}
