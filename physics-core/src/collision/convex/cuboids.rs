//! Box against box, by the separating-axis test (SAT), in the local space of the first.

use arrayvec::ArrayVec;
use glam::{Mat3, Vec3};

use super::capsule_cuboid::edge_towards;
use super::capsules::{SAME_NORMAL, Segment};
use crate::Pose;
use crate::collision::graze_depth;
use crate::collision::manifold::Manifold;

/// An axis must beat an earlier one by this fraction of the thinner shape, so that ties in a
/// resting stack fall the same way each step.
pub(crate) const AXIS_BIAS: f32 = 1e-3;

/// A rectangle clipped by the four sides of another.
type Polygon = ArrayVec<Vec3, 12>;

/// One box, in the local space of the other.
struct Cuboid {
    half_size: Vec3,
    center: Vec3,
    axes: Mat3,
}

/// `pose` is the second box's, relative to the first.
pub(crate) fn collide(
    first_half_size: Vec3,
    second_half_size: Vec3,
    pose: &Pose,
    margin: f32,
) -> Manifold {
    let axes = Mat3::from_quat(pose.rotation);
    let second = Cuboid { half_size: second_half_size, center: pose.position, axes };
    let axes = axes.transpose();
    let first = Cuboid { half_size: first_half_size, center: axes * -pose.position, axes };

    let (first_face, first_separation) = best_face(first.half_size, &second);
    let (second_face, second_separation) = best_face(second.half_size, &first);
    let first_normal = Vec3::AXES[first_face] * second.center[first_face].signum();
    let second_normal = second.axes.col(second_face) * -first.center[second_face].signum();
    let face_separation = first_separation.max(second_separation);
    if face_separation > margin {
        return Manifold::new(
            if first_separation >= second_separation { first_normal } else { second_normal },
            face_separation,
        );
    }
    let (edges, edge_normal, edge_separation) = best_edges(first.half_size, &second);
    if edge_separation > margin {
        return Manifold::new(edge_normal, edge_separation);
    }

    let half_thickness = first.half_size.min(second.half_size).min_element();
    let bias = AXIS_BIAS * half_thickness;
    let on_second = second_separation > first_separation + bias;
    let face_normal = if on_second { second_normal } else { first_normal };
    let edges_are_better = edge_separation > face_separation + bias;
    let normal = if edges_are_better { edge_normal } else { face_normal };
    let graze = graze_depth(half_thickness);
    if grazes(first.half_size, &second, normal, graze)
        || grazes(second.half_size, &first, first.axes * normal, graze)
    {
        return Manifold::new(
            if edge_separation > face_separation { edge_normal } else { face_normal },
            face_separation.max(edge_separation),
        );
    }
    // Edges that cross nearly flat are about to be a face contact, which needs several points.
    if !edges_are_better || edge_normal.dot(face_normal) > SAME_NORMAL {
        let mut manifold = if on_second {
            on_face(second.half_size, second_face, &first, margin).placed(pose).flipped()
        } else {
            on_face(first.half_size, first_face, &second, margin)
        };
        manifold.separation = face_separation.max(edge_separation);
        if !manifold.points.is_empty() || edge_separation < face_separation - bias {
            return manifold;
        }
    }

    let first_edge = edge_towards(first.half_size, edge_normal, edges[0]);
    let local = edge_towards(second.half_size, first.axes * -edge_normal, edges[1]);
    let second_edge = Segment {
        center: second.center + second.axes * local.center,
        half_axis: second.axes * local.half_axis,
        radius: 0.0,
    };
    let [on_first, on_second] = first_edge.closest_points(&second_edge);
    let mut manifold = Manifold::new(edge_normal, face_separation.max(edge_separation));
    // Separated edges may also pass each other's ends.
    let distance =
        if edge_separation > 0.0 { on_first.distance(on_second) } else { edge_separation };
    manifold.add(on_second, distance, margin);
    manifold
}

/// The face axis of a box of `half_size` with the greatest separation from `other`, and that value.
#[inline]
fn best_face(half_size: Vec3, other: &Cuboid) -> (usize, f32) {
    let separations = face_separations(half_size, other);
    (separations.max_position(), separations.max_element())
}

#[inline]
fn face_separations(half_size: Vec3, other: &Cuboid) -> Vec3 {
    other.center.abs() - half_size - other.axes.abs() * other.half_size
}

/// Whether the boxes overlap by at most `depth` on an axis across `normal`, so that one could slide
/// on over a face of the other.
#[inline]
fn grazes(half_size: Vec3, other: &Cuboid, normal: Vec3, depth: f32) -> bool {
    (face_separations(half_size, other).cmpgt(Vec3::splat(-depth))
        & normal.abs().cmplt(Vec3::splat(0.1)))
    .any()
}

/// The pair of edge directions with the greatest separation, their normal, and that separation.
/// Each pass tests one edge of `other` against all three of the first box.
#[inline]
fn best_edges(half_size: Vec3, other: &Cuboid) -> ([usize; 2], Vec3, f32) {
    let next = |v: Vec3| Vec3::new(v.y, v.z, v.x);
    let last = |v: Vec3| Vec3::new(v.z, v.x, v.y);
    let (mut edges, mut best) = ([0, 0], f32::NEG_INFINITY);
    for (edge, one, two) in [(0, 1, 2), (1, 2, 0), (2, 0, 1)] {
        let direction = other.axes.col(edge);
        let own_extent =
            next(half_size) * last(direction).abs() + last(half_size) * next(direction).abs();
        let other_extent = other.axes.col(two).abs() * other.half_size[one]
            + other.axes.col(one).abs() * other.half_size[two];
        let scaled = direction.cross(other.center).abs() - own_extent - other_extent;
        let squared_sines = next(direction * direction) + last(direction * direction);
        // Parallel edges have no normal of their own, and the faces cover them.
        for axis in (0..3).filter(|&axis| squared_sines[axis] > 1e-5) {
            let separation = scaled[axis] / squared_sines[axis].sqrt();
            if separation > best {
                (edges, best) = ([axis, edge], separation);
            }
        }
    }
    let normal = Vec3::AXES[edges[0]].cross(other.axes.col(edges[1])).normalize();
    (edges, normal * normal.dot(other.center).signum(), best)
}

/// Clips the incident face of `other` against the reference `face` of a box of `half_size`.
fn on_face(half_size: Vec3, face: usize, other: &Cuboid, margin: f32) -> Manifold {
    let normal = Vec3::AXES[face] * other.center[face].signum();
    let facing = other.axes.transpose() * normal;
    let incident = facing.abs().max_position();
    let half_axis = |offset: usize| {
        other.axes.col((incident + offset) % 3) * other.half_size[(incident + offset) % 3]
    };
    let center = other.center - half_axis(0) * facing[incident].signum();
    let (u, v) = (half_axis(1), half_axis(2));

    let mut polygon =
        Polygon::from_iter([center + u + v, center - u + v, center - u - v, center + u - v]);
    for side in [(face + 1) % 3, (face + 2) % 3] {
        // A little wide, so that a face flush with this one is not cut by rounding.
        let limit = half_size[side] * (1.0 + 1e-5);
        clip(&mut polygon, Vec3::AXES[side], limit);
        clip(&mut polygon, -Vec3::AXES[side], limit);
    }
    let corners: ArrayVec<_, 12> = polygon
        .into_iter()
        .map(|corner| (corner, corner.dot(normal) - half_size[face]))
        .filter(|&(_, separation)| separation <= margin)
        .collect();
    let mut manifold = Manifold::new(normal, 0.0);
    manifold.add_reduced(&corners);
    manifold
}

/// One Sutherland–Hodgman pass: keeps the part of `polygon` at most `limit` along `direction`.
#[inline]
fn clip(polygon: &mut Polygon, direction: Vec3, limit: f32) {
    let excess = |corner: Vec3| corner.dot(direction) - limit;
    if polygon.iter().all(|&corner| excess(corner) <= 0.0) {
        return;
    }
    let corners = polygon.take();
    let mut previous = corners[corners.len() - 1];
    for corner in corners {
        let (from, to) = (excess(previous), excess(corner));
        // Rounding can make a sliver concave, and so cut it more often than there is room for.
        if (from <= 0.0) != (to <= 0.0) && !polygon.is_full() {
            polygon.push(previous + (corner - previous) * (from / (from - to)));
        }
        if to <= 0.0 && !polygon.is_full() {
            polygon.push(corner);
        }
        previous = corner;
    }
}
