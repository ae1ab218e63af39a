//! The face, line or point that a convex shape turns in some direction.

use glam::{Vec2, Vec3};
use smallvec::SmallVec;

use super::capsule_cuboid::edge_towards;
use super::capsules::{Round, SAME_NORMAL};
use super::shape::Solid;
use crate::geometry::support::Core;
use crate::{Hull, HullFace};

/// A cylinder that leans by less than this sine stands on points that are fixed on its rim, and so
/// are the same each step.
const UPRIGHT: f32 = 1e-3;
/// The cosines and sines of a quarter of the sixteen corners that stand for a rim.
const QUARTER_RIM: [Vec2; 4] = [
    Vec2::X,
    Vec2::new(0.923_879_5, 0.382_683_43),
    Vec2::splat(std::f32::consts::FRAC_1_SQRT_2),
    Vec2::new(0.382_683_43, 0.923_879_5),
];

/// A point, the ends of a line, or the corners of a face. Only hulls with large faces spill.
pub(crate) type Outline = SmallVec<[Vec3; 32]>;

impl Solid<'_> {
    /// The outward normal of its flat face that is nearest to `direction`, or zero if it has none.
    #[inline]
    pub fn face_normal(&self, direction: Vec3) -> Vec3 {
        let local = self.local_direction(direction);
        let facing = |normal: Vec3| normal * normal.dot(local).signum();
        self.direction(match self.convex.core {
            _ if self.is_round() => Vec3::ZERO,
            Core::Cuboid(_) => facing(Vec3::AXES[local.abs().max_position()]),
            Core::Cylinder { .. } => facing(Vec3::Y),
            Core::Hull(hull) => hull.face_towards(local).normal,
            Core::Triangle([a, b, c]) => facing((b - a).cross(c - a).normalize_or_zero()),
        })
    }

    /// Adds to an empty `outline` what it would lie on against a wall in `direction`: the flattest
    /// part that has its farthest point. A face is anticlockwise from outside.
    #[inline]
    pub fn outline(&self, direction: Vec3, outline: &mut Outline) {
        let local = self.local_direction(direction);
        match self.convex.core {
            Core::Cuboid(Vec3::ZERO) => outline.push(local * self.convex.radius),
            Core::Cuboid(half_axis) if self.is_round() => {
                let side = local * self.convex.radius;
                outline.extend_from_slice(&[side - half_axis, side + half_axis]);
            }
            Core::Cuboid(half_size) => outline.extend_from_slice(&cuboid_face(half_size, local)),
            Core::Cylinder { radius, half_length } => {
                cylinder_outline(radius, half_length, local, outline);
            }
            Core::Hull(hull) => {
                for &corner in hull.corners(hull_face(hull, local)) {
                    outline.push(hull.vertices()[usize::from(corner)]);
                }
            }
            Core::Triangle([a, b, c]) => {
                let is_front = (b - a).cross(c - a).dot(local) >= 0.0;
                outline.extend_from_slice(&if is_front { [a, b, c] } else { [a, c, b] });
            }
        }
        if let Some(frame) = &self.frame {
            outline.iter_mut().for_each(|corner| *corner = frame.point(*corner));
        }
    }

    /// The edge or straight side that it turns most nearly in `direction`.
    pub fn line(&self, direction: Vec3) -> Option<Round> {
        let local = self.local_direction(direction);
        let around = |half_axis, radius| Round { center: Vec3::ZERO, half_axis, radius };
        let line = match self.convex.core {
            Core::Cuboid(half_axis) if self.is_round() => around(half_axis, self.convex.radius),
            Core::Cuboid(half_size) => edge_towards(half_size, local, local.abs().min_position()),
            Core::Cylinder { .. } if local.y.abs() > 0.1 => return None,
            Core::Cylinder { radius, half_length } => around(Vec3::Y * half_length, radius),
            Core::Hull(hull) => {
                let ends = hull.edge_towards(local).vertices;
                let [from, to] = ends.map(|end| hull.vertices()[usize::from(end)]);
                Round::edge(from, to)
            }
            Core::Triangle(corners) => {
                let top = Vec3::from(corners.map(|corner| corner.dot(local))).max_position();
                let [top, one, other] = [0, 1, 2].map(|step| corners[(top + step) % 3]);
                let slope = |to: Vec3| (to - top).normalize_or_zero().dot(local);
                Round::edge(top, if slope(one) >= slope(other) { one } else { other })
            }
        };
        let (center, half_axis) = (self.point(line.center), self.direction(line.half_axis));
        Some(Round { center, half_axis, ..line })
    }
}

#[inline]
fn cuboid_face(half_size: Vec3, direction: Vec3) -> [Vec3; 4] {
    let axis = direction.abs().max_position();
    let half_axis = |step: usize| Vec3::AXES[(axis + step) % 3] * half_size;
    let sign = direction[axis].signum();
    let (center, u, v) = (half_axis(0) * sign, half_axis(1), half_axis(2) * sign);
    [center + u + v, center - u + v, center - u - v, center + u - v]
}

/// The face that looks most in `direction` may have neither the farthest vertex nor the edge that
/// the hull is about to lie on. This one has both.
#[inline]
fn hull_face(hull: &Hull, direction: Vec3) -> &HullFace {
    let [left, right] = hull.edge_towards(direction).faces.map(|at| &hull.faces()[usize::from(at)]);
    if left.normal.dot(direction) >= right.normal.dot(direction) { left } else { right }
}

/// A line along the side, or points around one rim. Both start from the farthest point, so that
/// nothing is felt of corners as it rolls.
fn cylinder_outline(radius: f32, half_length: f32, direction: Vec3, outline: &mut Outline) {
    let across = Vec2::new(direction.x, direction.z);
    let sine = across.length();
    let outward = if sine > UPRIGHT { across * (radius / sine) } else { Vec2::X * radius };
    let at = |rim: Vec2, y: f32| Vec3::new(rim.x, y, rim.y);
    if sine > direction.y.abs() {
        outline.extend_from_slice(&[at(outward, -half_length), at(outward, half_length)]);
        return;
    }
    // Points close ahead of the one on which a leaning rim rolls would brake it.
    let quarter = &QUARTER_RIM[..if direction.y.abs() > SAME_NORMAL { 4 } else { 1 }];
    let sign = direction.y.signum();
    let (mut u, mut v) = (outward, outward.perp() * -sign);
    for _ in 0..4 {
        outline.extend(quarter.iter().map(|turn| at(u * turn.x + v * turn.y, half_length * sign)));
        (u, v) = (v, -u);
    }
}

/// Keeps the part of `outline` that is over a `face`, or at most `slack` beside it. The corners of
/// the face are anticlockwise around `normal`.
#[inline]
pub(crate) fn clip(outline: &mut Outline, face: &[Vec3], normal: Vec3, slack: f32) {
    let mut from = face[face.len() - 1];
    for &to in face {
        let outward = (to - from).cross(normal);
        // A little wide, so that nothing is lost to rounding between two faces.
        let slack = slack + 1e-6 * from.abs().max_element();
        cut(outline, outward, from.dot(outward) + slack * outward.length());
        from = to;
    }
}

/// Keeps the part of `outline` that is at most `limit` along `direction`.
#[inline]
fn cut(outline: &mut Outline, direction: Vec3, limit: f32) {
    let excess = |corner: Vec3| corner.dot(direction) - limit;
    let crossing = |one: Vec3, other: Vec3| {
        one + (other - one) * (excess(one) / (excess(one) - excess(other)))
    };
    let corners = outline.as_mut_slice();
    let Some(outside) = corners.iter().position(|&corner| excess(corner) > 0.0) else { return };
    let count = corners.len();
    let next = |index: usize| if index + 1 == count { 0 } else { index + 1 };
    let previous = |index: usize| if index == 0 { count - 1 } else { index - 1 };

    // It is convex, so the corners to go are one run, from `first` to `last`.
    let (mut first, mut last, mut lost) = (outside, outside, 1);
    while lost < count && excess(corners[next(last)]) > 0.0 {
        (last, lost) = (next(last), lost + 1);
    }
    while lost < count && excess(corners[previous(first)]) > 0.0 {
        (first, lost) = (previous(first), lost + 1);
    }
    if lost == count {
        return outline.clear();
    }
    let exit = crossing(corners[previous(first)], corners[first]);
    let entry = crossing(corners[next(last)], corners[last]);
    (corners[last], corners[first]) = (entry, exit);
    if lost == 1 {
        if count > 2 {
            outline.insert(first + 1, entry);
        }
    } else if lost > 2 {
        let (mut index, mut kept) = (last, 0);
        let whole = Outline::from_slice(corners);
        while kept < count + 2 - lost {
            corners[kept] = whole[index];
            (index, kept) = (next(index), kept + 1);
        }
        outline.truncate(kept);
    }
}
