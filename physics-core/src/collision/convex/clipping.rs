//! From the axis between two convex shapes to the points at which they touch.

use arrayvec::ArrayVec;
use glam::Vec3;
use smallvec::SmallVec;

use super::capsules::{Round, SAME_NORMAL};
use super::shape::{Axis, Solid};
use super::support_face::{Outline, clip};
use crate::collision::manifold::{MAX_POINTS, Manifold};
use crate::math;

/// An axis is the normal of a face but for rounding if the cosine between them is above this.
pub(crate) const ON_FACE: f32 = 1.0 - 2e-6;
/// A point is as deep as another if it lacks less than this share of the half thickness.
pub(crate) const AS_DEEP: f32 = 2e-4;
/// Points are in one place or line if they are within this share of the half thickness of it.
const SAME_PLACE: f32 = 0.02;

/// A point on the second shape, and its separation.
pub(crate) type Touch = (Vec3, f32);
pub(crate) type Touches = SmallVec<[Touch; 32]>;

/// The manifold of two shapes across their `axis`.
pub(crate) fn manifold(
    first: &Solid<'_>,
    second: &Solid<'_>,
    axis: &Axis,
    margin: f32,
) -> Manifold {
    let mut manifold = Manifold::new(axis.normal, axis.gap);
    if axis.gap > margin {
        return manifold;
    }
    if let Some(witness) = axis.witness.filter(|_| second.is_ball()) {
        manifold.add(witness, axis.gap, margin);
        return manifold;
    }
    let half_thickness = first.half_thickness.min(second.half_thickness);
    let mut touches = Touches::new();
    let face_normal = across_faces(first, second, axis.normal, &mut touches);
    if least_separation(&touches) > axis.gap + AS_DEEP * half_thickness {
        across_lines(first, second, axis, &mut touches);
    } else if face_normal.dot(axis.normal) > ON_FACE {
        manifold.normal = face_normal;
    }
    touches.retain(|touch| touch.1 <= margin);
    if touches.is_empty() && axis.gap < 0.0 {
        touches.push((second.support(-axis.normal), axis.gap));
    }
    manifold.add_all(&widest(&touches, manifold.normal, half_thickness));
    manifold
}

/// If either shape has a face nearly across `normal`, adds what the other has over that face, and
/// returns its normal from the first to the second.
#[inline]
fn across_faces(
    first: &Solid<'_>,
    second: &Solid<'_>,
    normal: Vec3,
    touches: &mut Touches,
) -> Vec3 {
    let mut face_normal = first.face_normal(normal);
    let mut on_first = true;
    if face_normal.dot(normal) <= ON_FACE {
        let other = -second.face_normal(-normal);
        if other.dot(normal) > face_normal.dot(normal) {
            (face_normal, on_first) = (other, false);
        }
    }
    if face_normal.dot(normal) > SAME_NORMAL {
        let (owner, other, outward) =
            if on_first { (first, second, face_normal) } else { (second, first, -face_normal) };
        let (mut face, mut outline) = (Outline::new(), Outline::new());
        owner.outline(outward, &mut face);
        other.outline(-outward, &mut outline);
        clip(&mut outline, &face, outward, 0.0);
        let offset = face[0].dot(outward);
        for &corner in &outline {
            let separation = corner.dot(outward) - offset;
            touches
                .push((if on_first { corner } else { corner - outward * separation }, separation));
        }
    }
    face_normal
}

/// Adds the closest point, and where a round side lies along a line, the ends of what they share.
fn across_lines(first: &Solid<'_>, second: &Solid<'_>, axis: &Axis, touches: &mut Touches) {
    touches.extend(axis.witness.map(|witness| (witness, axis.gap)));
    let Some((one, other)) = first.line(axis.normal).zip(second.line(-axis.normal)) else { return };
    if one.radius > 0.0 {
        touches.extend(along_bar(&one, &other, axis.normal));
    } else if other.radius > 0.0 {
        let ends = along_bar(&other, &one, -axis.normal);
        touches.extend(ends.map(|(end, separation)| (end + axis.normal * separation, separation)));
    } else if axis.witness.is_none() {
        // Edges may also pass each other's ends.
        let [from, to] = one.closest_points(&other);
        let distance = from.distance(to);
        let rounding = 1e-6 * (one.half_axis.abs() + other.half_axis.abs()).element_sum();
        let cross = distance <= 1.01 * axis.gap.abs() + 1e-5 + rounding;
        touches.push((to, if cross { axis.gap } else { distance }));
    }
}

/// The ends of the stretch of `line` that is beside `bar`, if they are along `normal` from it.
fn along_bar(bar: &Round, line: &Round, normal: Vec3) -> impl Iterator<Item = Touch> {
    let inward = normal.reject_from(line.half_axis).normalize_or_zero();
    let center = line.center - inward * line.radius - bar.center;
    let along = |offset: Vec3| offset.dot(bar.half_axis) / bar.half_axis.length_squared();
    let (middle, slope) = (along(center), along(line.half_axis));
    let [one, other] = [-1.0, 1.0].map(|end| (end - middle) / slope);
    let (low, high) = (one.min(other).max(-1.0), one.max(other).min(1.0));
    [low, high].into_iter().filter(move |_| low <= high).filter_map(move |end| {
        let offset = center + line.half_axis * end;
        let radial = offset - bar.half_axis * along(offset);
        (radial.dot(normal) >= SAME_NORMAL * radial.length())
            .then(|| (bar.center + offset, radial.length() - bar.radius))
    })
}

#[inline]
pub(crate) fn least_separation(touches: &[Touch]) -> f32 {
    touches.iter().fold(f32::MAX, |least, touch| if touch.1 < least { touch.1 } else { least })
}

/// Those of `touches` that keep the deepest point and the most area. Of a line, its ends are kept.
pub(crate) fn widest(
    touches: &[Touch],
    normal: Vec3,
    half_thickness: f32,
) -> ArrayVec<Touch, MAX_POINTS> {
    #[inline]
    fn best(touches: &[Touch], score: impl Fn(&Touch) -> f32) -> (Touch, f32) {
        let (mut at, mut most) = (0, f32::MIN);
        for (index, score) in touches.iter().map(score).enumerate() {
            if score > most {
                (at, most) = (index, score);
            }
        }
        (touches[at], most)
    }

    if touches.len() <= 1 {
        return touches.iter().copied().collect();
    }
    let (same_place, mut kept) = (SAME_PLACE * half_thickness, ArrayVec::new());
    let (deepest, _) = best(touches, |touch| -touch.1);
    // A slight lean picks an outer corner among equally deep ones, and the same one each step.
    let lean = math::perpendicular(normal) * 1e-3;
    let (start, _) = best(touches, |touch| touch.0.dot(lean) - touch.1);
    let (one, _) = best(touches, |touch| touch.0.distance_squared(start.0));
    let (other, squared) = best(touches, |touch| touch.0.distance_squared(one.0));
    if squared <= same_place * same_place {
        kept.push(deepest);
        return kept;
    }
    kept.push(other);
    kept.push(one);
    if touches.len() == 2 {
        return kept;
    }
    let across = normal.cross(other.0 - one.0) / squared.sqrt();
    for side in [across, -across] {
        let (corner, width) = best(touches, |touch| (touch.0 - one.0).dot(side));
        if width > same_place {
            kept.push(corner);
        }
    }
    if kept.iter().all(|touch| touch.1 > deepest.1 + AS_DEEP * half_thickness) {
        let (nearest, nearness) = best(&kept, |touch| -touch.0.distance(deepest.0));
        if kept.is_full() || -nearness <= same_place {
            kept.retain(|touch| *touch != nearest);
        }
        // Touches that are not finite equal nothing, and so make no room.
        kept.try_push(deepest).ok();
    }
    kept
}
