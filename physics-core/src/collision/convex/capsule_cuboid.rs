//! A box against a sphere or capsule, in the box's local space.

use glam::Vec3;

use super::capsules::{SAME_NORMAL, Segment, add_line};
use crate::collision::manifold::Manifold;

/// How far a contact point may lie off the box, as a fraction of the distance to the capsule's axis.
const MAX_MISS: f32 = 0.007;

#[inline]
pub(crate) fn collide(half_size: Vec3, capsule: &Segment, margin: f32) -> Manifold {
    let closest = capsule.at(closest_along(half_size, capsule));
    let offset = outside(half_size, closest);
    let distance = offset.length();
    if distance <= 1e-3 * capsule.radius {
        return collide_deep(half_size, capsule, margin);
    }
    let normal = offset / distance;
    let mut manifold = Manifold::new(normal, distance - capsule.radius);
    if manifold.separation > margin {
        return manifold;
    }

    // A capsule that lies on a face or along an edge rests on both ends of its clipped segment.
    let ends = clip_segment(half_size, capsule, normal).map_or([None; 2], |ends| {
        ends.map(|end| {
            let offset = outside(half_size, end);
            (offset.dot(normal) >= SAME_NORMAL * offset.length()).then(|| {
                let point = drawn_in(half_size, [closest, end], normal);
                (point, outside(half_size, point).length() - capsule.radius)
            })
        })
    });
    add_line(&mut manifold, (closest, distance - capsule.radius), ends, capsule.radius, margin);
    manifold
}

/// A capsule that crosses an edge at a slight angle leaves it towards its `end`, and a push along the
/// shared `normal` there would pass by the box. This is the point nearest the end where it does not.
#[inline]
fn drawn_in(half_size: Vec3, [closest, end]: [Vec3; 2], normal: Vec3) -> Vec3 {
    let distance = outside(half_size, end).length();
    let miss = outside(half_size, end - normal * distance).length();
    let allowed = MAX_MISS * distance;
    if miss > allowed { closest.lerp(end, allowed / miss) } else { end }
}

/// The offset to `point` from the closest point of the box.
#[inline]
fn outside(half_size: Vec3, point: Vec3) -> Vec3 {
    point - point.max(-half_size).min(half_size)
}

/// The parameter, from −1 to 1, at which the capsule's segment is closest to the box.
///
/// The derivative of the squared distance rises along the segment, and is linear between the places
/// where the segment crosses a face's plane. Those places bracket its root.
#[inline]
fn closest_along(half_size: Vec3, capsule: &Segment) -> f32 {
    if capsule.half_axis == Vec3::ZERO {
        return 0.0;
    }
    let sample = |along| (along, outside(half_size, capsule.at(along)).dot(capsule.half_axis));
    let (mut low, mut high) = (sample(-1.0), sample(1.0));
    if low.1 >= 0.0 {
        return -1.0;
    }
    if high.1 <= 0.0 {
        return 1.0;
    }
    for corner in [-half_size, half_size] {
        for along in ((corner - capsule.center) / capsule.half_axis).to_array() {
            if low.0 < along && along < high.0 {
                let crossing = sample(along);
                *(if crossing.1 < 0.0 { &mut low } else { &mut high }) = crossing;
            }
        }
    }
    low.0 + (high.0 - low.0) * low.1 / (low.1 - high.1)
}

/// The segment's ends, clipped to the face or edge of the box that has this `normal`.
#[inline]
fn clip_segment(half_size: Vec3, capsule: &Segment, normal: Vec3) -> Option<[Vec3; 2]> {
    if capsule.half_axis == Vec3::ZERO {
        return None;
    }
    let (mut low, mut high) = (-1.0_f32, 1.0_f32);
    for axis in (0..3).filter(|&axis| normal[axis].abs() < 0.1 && capsule.half_axis[axis] != 0.0) {
        let side = half_size[axis].copysign(capsule.half_axis[axis]);
        low = low.max((-side - capsule.center[axis]) / capsule.half_axis[axis]);
        high = high.min((side - capsule.center[axis]) / capsule.half_axis[axis]);
    }
    (low <= high).then(|| [capsule.at(low), capsule.at(high)])
}

/// SAT for a segment that is inside the box, over the face normals and the edge cross products.
#[cold]
fn collide_deep(half_size: Vec3, capsule: &Segment, margin: f32) -> Manifold {
    let edges = Vec3::AXES.map(|axis| axis.cross(capsule.half_axis).try_normalize());
    let mut manifold = Manifold::new(Vec3::Y, f32::NEG_INFINITY);
    for axis in [Vec3::Y, Vec3::X, Vec3::Z].into_iter().chain(edges.into_iter().flatten()) {
        let height = capsule.center.dot(axis);
        let separation = height.abs()
            - axis.abs().dot(half_size)
            - capsule.half_axis.dot(axis).abs()
            - capsule.radius;
        if separation > manifold.separation + 1e-5 {
            manifold = Manifold::new(axis * height.signum(), separation);
        }
    }

    let normal = manifold.normal;
    let with_separation =
        |point: Vec3| (point, point.dot(normal) - normal.abs().dot(half_size) - capsule.radius);
    if normal.abs().max_element() > SAME_NORMAL {
        let ends = clip_segment(half_size, capsule, normal)
            .unwrap_or([capsule.center; 2])
            .map(with_separation);
        let deepest = if ends[0].1 <= ends[1].1 { ends[0] } else { ends[1] };
        add_line(&mut manifold, deepest, ends.map(Some), capsule.radius, margin);
    } else {
        let edge = edge_towards(half_size, normal, normal.abs().min_position());
        let deepest = with_separation(edge.closest_points(capsule)[1]);
        add_line(&mut manifold, deepest, [None; 2], capsule.radius, margin);
    }
    manifold
}

/// The box's support edge in `direction`, of those that are parallel to `axis`.
pub(crate) fn edge_towards(half_size: Vec3, direction: Vec3, axis: usize) -> Segment {
    let mut center = half_size.copysign(direction);
    center[axis] = 0.0;
    Segment { center, half_axis: Vec3::AXES[axis] * half_size[axis], radius: 0.0 }
}
