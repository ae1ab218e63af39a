//! Box against box, by the separating-axis test (SAT), in the local space of the first.

use arrayvec::ArrayVec;
use glam::{Mat3, Vec2, Vec3, Vec4, Vec4Swizzles};

use super::capsule_cuboid::edge_towards;
use super::capsules::{SAME_NORMAL, Segment};
use crate::Pose;
use crate::collision::graze_depth;
use crate::collision::manifold::Manifold;
use crate::math::lanes::{Vec3x4, argmax, set_lanes};

/// An axis must beat an earlier one by this fraction of the thinner shape, so that ties in a
/// resting stack fall the same way each step.
pub(crate) const AXIS_BIAS: f32 = 1e-3;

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
    let (half_size, center) = (half_size.extend(0.0), other.center.extend(0.0));
    let axes = [0, 1, 2].map(|axis| other.axes.col(axis).extend(0.0));
    let across = |edge: usize, one: usize, two: usize| {
        let (next, last) = (axes[edge].yzxw(), axes[edge].zxyw());
        let own_extent = half_size.yzxw() * last.abs() + half_size.zxyw() * next.abs();
        let other_extent =
            axes[two].abs() * other.half_size[one] + axes[one].abs() * other.half_size[two];
        let scaled =
            (next * center.zxyw() - center.yzxw() * last).abs() - own_extent - other_extent;
        let squared_sines = next * next + last * last;
        // Parallel edges have no normal of their own, and the faces cover them.
        Vec4::select(
            squared_sines.cmpgt(Vec4::splat(1e-5)),
            scaled / squared_sines.sqrt(),
            Vec4::MIN,
        )
    };
    let (at, best) = argmax([across(0, 1, 2), across(1, 2, 0), across(2, 0, 1)].into_iter());
    let edges = [at % 4, at / 4];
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

    // In these axes, X and Y lie in the reference face, and Z is the separation from it.
    let sides = [(face + 1) % 3, (face + 2) % 3];
    let turned = |it: Vec3| Vec3::new(it[sides[0]], it[sides[1]], it[face] * normal[face]);
    // A little wide, so that a face flush with this one is not cut by rounding.
    let limits = turned(half_size).truncate() * (1.0 + 1e-5);
    let center = turned(center) - Vec3::Z * half_size[face];
    let mut corners = ArrayVec::<_, 12>::new();
    overlap(limits, center, [turned(u), turned(v)], margin, |corner| {
        let across = Vec3::AXES[sides[0]] * corner.x + Vec3::AXES[sides[1]] * corner.y;
        corners.push((across + normal * (corner.z + half_size[face]), corner.z));
    });
    let mut manifold = Manifold::new(normal, 0.0);
    manifold.add_reduced(&corners);
    manifold
}

/// Visits the corners of that part of a rectangle which is within `limits` in X and Y, unless they
/// are above `top`. The rectangle has this `center` and these half sides.
///
/// They are the ends of its own edges, clipped to the limits, and the points of it that lie over
/// the limits' corners. Each kind is found in four lanes.
#[inline]
fn overlap(limits: Vec2, center: Vec3, [u, v]: [Vec3; 2], top: f32, mut visit: impl FnMut(Vec3)) {
    let at = |along_u: Vec4, along_v: Vec4| {
        Vec3x4::splat(center) + Vec3x4::splat(u) * along_u + Vec3x4::splat(v) * along_v
    };
    let is_near = |points: &Vec3x4| points.z.cmple(Vec4::splat(top));
    let signs = [Vec4::new(1.0, -1.0, -1.0, 1.0), Vec4::new(1.0, 1.0, -1.0, -1.0)];
    let starts = at(signs[0], signs[1]);
    let edges = Vec3x4 { x: starts.x.yzwx(), y: starts.y.yzwx(), z: starts.z.yzwx() } - starts;
    let (mut entry, mut exit) = (Vec4::ZERO, Vec4::ONE);
    for axis in 0..2 {
        let inverse = edges[axis].recip().clamp(Vec4::splat(-1e30), Vec4::splat(1e30));
        let [one, other] = [-1.0, 1.0].map(|end| (end * limits[axis] - starts[axis]) * inverse);
        (entry, exit) = (entry.max(one.min(other)), exit.min(one.max(other)));
    }
    let (is_inside, ends) = (entry.cmple(exit), [starts + edges * entry, starts + edges * exit]);
    // An edge that is not cut short ends where the next begins.
    let kept =
        [is_inside & is_near(&ends[0]), is_inside & is_near(&ends[1]) & exit.cmplt(Vec4::ONE)]
            .map(|lanes| lanes.bitmask());
    for lane in set_lanes(kept[0] | kept[1]) {
        (0..2)
            .filter(|&end| kept[end] >> lane & 1 == 1)
            .for_each(|end| visit(ends[end].lane(lane)));
    }

    let (x, y) = (signs[0] * limits.x, signs[1] * limits.y);
    let ([dx, dy], area) = ([x - center.x, y - center.y], u.x * v.y - u.y * v.x);
    let along = [(dx * v.y - dy * v.x) / area, (dy * u.x - dx * u.y) / area];
    let over = Vec3x4 { x, y, z: at(along[0], along[1]).z };
    // The slack keeps a corner that is right under an edge from being missed both ways.
    let is_covered = along[0].abs().max(along[1].abs()).cmple(Vec4::splat(1.0 + 1e-6));
    set_lanes((is_covered & is_near(&over)).bitmask()).for_each(|lane| visit(over.lane(lane)));
}
