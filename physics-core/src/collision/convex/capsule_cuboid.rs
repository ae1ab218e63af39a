//! A box against a sphere or capsule, in the box's axes.

use glam::Vec3;

use super::capsules::{Round, SAME_NORMAL, add_line};
use crate::collision::manifold::Manifold;

#[inline]
pub(crate) fn collide(half_size: Vec3, round: &Round, margin: f32) -> Manifold {
    let closest = round.at(closest_along(half_size, round));
    let offset = outside(half_size, closest);
    let distance = offset.length();
    if distance <= 1e-3 * round.radius {
        return pierced(half_size, round, margin);
    }
    let normal = offset / distance;
    let mut manifold = Manifold::new(normal, distance - round.radius);
    if manifold.gap > margin {
        return manifold;
    }

    // A capsule that lies on a face or along an edge rests on both ends of the stretch above it.
    let ends = stretch_over(half_size, round, normal).map_or([None; 2], |ends| {
        ends.map(|point| {
            let offset = outside(half_size, point);
            let distance = offset.length();
            (offset.dot(normal) >= SAME_NORMAL * distance)
                .then_some((point, distance - round.radius))
        })
    });
    add_line(&mut manifold, (closest, distance - round.radius), ends, round.radius, margin);
    manifold
}

/// From the nearest point of the box to `point`.
#[inline]
fn outside(half_size: Vec3, point: Vec3) -> Vec3 {
    point - point.max(-half_size).min(half_size)
}

/// Where along its segment `round` is closest to the box.
///
/// The slope of the squared distance rises along the segment, and is straight between the places
/// where the segment crosses the plane of a face. Those places narrow down its zero.
#[inline]
fn closest_along(half_size: Vec3, round: &Round) -> f32 {
    if round.half_axis == Vec3::ZERO {
        return 0.0;
    }
    let sample = |along| (along, outside(half_size, round.at(along)).dot(round.half_axis));
    let (mut low, mut high) = (sample(-1.0), sample(1.0));
    if low.1 >= 0.0 {
        return -1.0;
    }
    if high.1 <= 0.0 {
        return 1.0;
    }
    for corner in [-half_size, half_size] {
        for along in ((corner - round.center) / round.half_axis).to_array() {
            if low.0 < along && along < high.0 {
                let crossing = sample(along);
                *(if crossing.1 < 0.0 { &mut low } else { &mut high }) = crossing;
            }
        }
    }
    low.0 + (high.0 - low.0) * low.1 / (low.1 - high.1)
}

/// The ends of the part of the segment that is over the face or edge that `normal` leaves.
#[inline]
fn stretch_over(half_size: Vec3, round: &Round, normal: Vec3) -> Option<[Vec3; 2]> {
    if round.half_axis == Vec3::ZERO {
        return None;
    }
    let (mut low, mut high) = (-1.0_f32, 1.0_f32);
    for axis in (0..3).filter(|&axis| normal[axis].abs() < 0.1 && round.half_axis[axis] != 0.0) {
        let side = half_size[axis].copysign(round.half_axis[axis]);
        low = low.max((-side - round.center[axis]) / round.half_axis[axis]);
        high = high.min((side - round.center[axis]) / round.half_axis[axis]);
    }
    (low <= high).then(|| [round.at(low), round.at(high)])
}

/// The segment itself is in the box: the way out is across a face, or across it and an edge.
#[cold]
fn pierced(half_size: Vec3, round: &Round, margin: f32) -> Manifold {
    let edges = Vec3::AXES.map(|axis| axis.cross(round.half_axis).try_normalize());
    let mut manifold = Manifold::new(Vec3::Y, f32::NEG_INFINITY);
    for axis in [Vec3::Y, Vec3::X, Vec3::Z].into_iter().chain(edges.into_iter().flatten()) {
        let height = round.center.dot(axis);
        let gap = height.abs()
            - axis.abs().dot(half_size)
            - round.half_axis.dot(axis).abs()
            - round.radius;
        if gap > manifold.gap + 1e-5 {
            manifold = Manifold::new(axis * height.signum(), gap);
        }
    }

    let normal = manifold.normal;
    let with_separation =
        |point: Vec3| (point, point.dot(normal) - normal.abs().dot(half_size) - round.radius);
    if normal.abs().max_element() > SAME_NORMAL {
        let ends = stretch_over(half_size, round, normal)
            .unwrap_or([round.center; 2])
            .map(with_separation);
        let deepest = if ends[0].1 <= ends[1].1 { ends[0] } else { ends[1] };
        add_line(&mut manifold, deepest, ends.map(Some), round.radius, margin);
    } else {
        let edge = edge_towards(half_size, normal, normal.abs().min_position());
        let deepest = with_separation(edge.closest_points(round)[1]);
        add_line(&mut manifold, deepest, [None; 2], round.radius, margin);
    }
    manifold
}

/// Of the box's edges along `axis`, the one farthest in `direction`.
pub(crate) fn edge_towards(half_size: Vec3, direction: Vec3, axis: usize) -> Round {
    let mut center = half_size.copysign(direction);
    center[axis] = 0.0;
    Round { center, half_axis: Vec3::AXES[axis] * half_size[axis], radius: 0.0 }
}
