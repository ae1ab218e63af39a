//! From a separating axis to contact points: clipping of support faces.

use glam::Vec3;
use smallvec::SmallVec;

use super::capsules::{SAME_NORMAL, Segment};
use super::reduction::reduce;
use super::shape::{Axis, ConvexShape, SupportFace};
use crate::collision::manifold::Manifold;

/// An axis is a face's normal, but for rounding, if the cosine between them is above this.
pub(crate) const ON_FACE: f32 = 1.0 - 2e-6;
/// Two points are equally deep if they differ by less than this fraction of the half thickness.
pub(crate) const SAME_DEPTH: f32 = 2e-4;
/// The tip of a cone that lies along an edge counts as round, by this fraction of the half thickness
/// and this many times its depth. A true point would lose its contact as soon as it sank in.
const TIP_RADIUS: [f32; 2] = [0.01, 10.0];

/// A point on the second shape, and its separation.
pub(crate) type Contact = (Vec3, f32);
pub(crate) type Contacts = SmallVec<[Contact; 32]>;

/// The flat face of either shape that lies most nearly across their separating axis.
#[derive(Clone, Copy)]
pub(crate) struct ReferenceFace<'a> {
    /// From the first shape to the second. It is zero if neither has a face.
    pub normal: Vec3,
    pub is_on_first: bool,
    /// In its shape's local space, if that needs no search.
    pub outline: Option<&'a [Vec3]>,
}

impl ReferenceFace<'_> {
    /// Searches both shapes. The first wins if it has this `normal`.
    #[inline]
    pub fn find(first: &ConvexShape<'_>, second: &ConvexShape<'_>, normal: Vec3) -> Self {
        let own = Self { normal: first.face_normal(normal), is_on_first: true, outline: None };
        if own.normal.dot(normal) > ON_FACE {
            return own;
        }
        let other = Self { normal: -second.face_normal(-normal), is_on_first: false, ..own };
        if other.normal.dot(normal) > own.normal.dot(normal) { other } else { own }
    }
}

/// The manifold of two shapes, given their separating `axis`.
pub(crate) fn manifold(
    first: &ConvexShape<'_>,
    second: &ConvexShape<'_>,
    axis: &Axis,
    margin: f32,
) -> Manifold {
    manifold_on([first, second], axis, || ReferenceFace::find(first, second, axis.normal), margin)
}

/// The same for a caller that knows the `reference` face.
#[inline]
pub(crate) fn manifold_on<'a>(
    [first, second]: [&ConvexShape<'_>; 2],
    axis: &Axis,
    reference: impl FnOnce() -> ReferenceFace<'a>,
    margin: f32,
) -> Manifold {
    let mut manifold = Manifold::new(axis.normal, axis.separation);
    if axis.separation > margin {
        return manifold;
    }
    if let Some(witness) = axis.witness.filter(|_| second.is_ball()) {
        manifold.add(witness, axis.separation, margin);
        return manifold;
    }
    let half_thickness = first.half_thickness.min(second.half_thickness);
    let (mut contacts, reference) = (Contacts::new(), reference());
    if reference.normal.dot(axis.normal) > SAME_NORMAL {
        face_contacts(first, second, &reference, &mut contacts);
    }
    if least_separation(&contacts) > axis.separation + SAME_DEPTH * half_thickness {
        edge_contacts(first, second, axis, &mut contacts);
    } else if reference.normal.dot(axis.normal) > ON_FACE {
        manifold.normal = reference.normal;
    }
    contacts.retain(|contact| contact.1 <= margin);
    if contacts.is_empty() && axis.separation < 0.0 {
        contacts.push((second.support(-axis.normal), axis.separation));
    }
    manifold.add_all(&reduce(&contacts, manifold.normal, half_thickness));
    manifold
}

/// Clips the other shape's support face to the `reference` face.
fn face_contacts(
    first: &ConvexShape<'_>,
    second: &ConvexShape<'_>,
    reference: &ReferenceFace<'_>,
    contacts: &mut Contacts,
) {
    let ReferenceFace { normal, is_on_first, outline } = *reference;
    let (own, other, outward) =
        if is_on_first { (first, second, normal) } else { (second, first, -normal) };
    let (mut face, mut polygon) = (SupportFace::new(), SupportFace::new());
    match outline {
        Some(outline) => outline.iter().for_each(|&corner| face.push(own.point(corner))),
        None => own.support_face(outward, &mut face),
    }
    other.support_face(-outward, &mut polygon);
    clip(&mut polygon, &face, outward, 0.0);
    let offset = face[0].dot(outward);
    for &corner in &polygon {
        let separation = corner.dot(outward) - offset;
        contacts
            .push((if is_on_first { corner } else { corner - outward * separation }, separation));
    }
}

/// Adds the closest point and, where a round side lies along an edge, the ends of their overlap.
fn edge_contacts(
    first: &ConvexShape<'_>,
    second: &ConvexShape<'_>,
    axis: &Axis,
    contacts: &mut Contacts,
) {
    if let Some(witness) = axis.witness {
        contacts.push((witness, axis.separation));
        if first.convex.rolling_radius() + second.convex.rolling_radius() == 0.0 {
            return;
        }
    }
    let Some((one, other)) = first.support_edge(axis.normal).zip(second.support_edge(-axis.normal))
    else {
        return;
    };
    let onto_second = |(end, separation): Contact| (end + axis.normal * separation, separation);
    if one.radius > 0.0 {
        contacts.extend(parallel_contacts(&one, &other, axis.normal));
    } else if other.radius > 0.0 {
        contacts.extend(parallel_contacts(&other, &one, -axis.normal).map(onto_second));
    } else if first.convex.taper().or(second.convex.taper()).is_some() {
        contacts.extend(taper_contacts(first, [&one, &other], axis.normal));
        contacts.extend(taper_contacts(second, [&other, &one], -axis.normal).map(onto_second));
    } else if axis.witness.is_none() {
        // Edges may also pass each other's ends.
        let [from, to] = one.closest_points(&other);
        let distance = from.distance(to);
        let rounding = 1e-6 * (one.half_axis.abs() + other.half_axis.abs()).element_sum();
        let cross = distance <= 1.01 * axis.separation.abs() + 1e-5 + rounding;
        contacts.push((to, if cross { axis.separation } else { distance }));
    }
}

/// The ends of the part of `line` that is beside `bar`, if their own normals agree with `normal`.
fn parallel_contacts(bar: &Segment, line: &Segment, normal: Vec3) -> impl Iterator<Item = Contact> {
    let inward = normal.reject_from(line.half_axis).normalize_or_zero();
    let center = line.center - inward * line.radius - bar.center;
    ends_beside(bar, center, line.half_axis).filter_map(move |offset| {
        let radial = offset - bar.half_axis * along(bar, offset);
        (radial.dot(normal) >= SAME_NORMAL * radial.length())
            .then(|| (bar.center + offset, radial.length() - bar.radius))
    })
}

/// Likewise for a `line` beside the `side` of a `shape`, if that is a taper. At each end, the side
/// counts as a bar with the radius that the taper has there.
fn taper_contacts(
    shape: &ConvexShape<'_>,
    [side, line]: [&Segment; 2],
    normal: Vec3,
) -> impl Iterator<Item = Contact> {
    let outward = normal.reject_from(side.half_axis).normalize_or_zero();
    let ends = ends_beside(side, line.center - side.center, line.half_axis);
    ends.filter(|_| shape.convex.taper().is_some()).filter_map(move |offset| {
        let point = side.center + offset;
        let radius = shape.convex.rolling_radius_at(shape.local_point(point));
        let depth = offset.dot(outward).abs();
        let radius = radius.max(TIP_RADIUS[0] * shape.half_thickness + TIP_RADIUS[1] * depth);
        let radial = offset - side.half_axis * along(side, offset) + outward * radius;
        (radial.dot(normal) >= SAME_NORMAL * radial.length())
            .then(|| (point, radial.length() - radius))
    })
}

/// The ends of the part of a segment that is beside `bar`. They and its `center` are measured from
/// the bar's centre.
#[inline]
fn ends_beside(bar: &Segment, center: Vec3, half_axis: Vec3) -> impl Iterator<Item = Vec3> {
    let (middle, slope) = (along(bar, center), along(bar, half_axis));
    let [one, other] = [-1.0, 1.0].map(|end| (end - middle) / slope);
    let (low, high) = (one.min(other).max(-1.0), one.max(other).min(1.0));
    [low, high].into_iter().filter(move |_| low <= high).map(move |end| center + half_axis * end)
}

/// How far `offset` goes along `bar`, in its half lengths.
#[inline]
fn along(bar: &Segment, offset: Vec3) -> f32 {
    offset.dot(bar.half_axis) / bar.half_axis.length_squared()
}

#[inline]
pub(crate) fn least_separation(contacts: &[Contact]) -> f32 {
    contacts
        .iter()
        .fold(f32::MAX, |least, contact| if contact.1 < least { contact.1 } else { least })
}

/// Clips `polygon` to the side planes of a reference `face`, moved out by `slack`. The corners of
/// the face are anticlockwise around `normal`.
#[inline]
pub(crate) fn clip(polygon: &mut SupportFace, face: &[Vec3], normal: Vec3, slack: f32) {
    let mut from = face[face.len() - 1];
    for &to in face {
        let outward = (to - from).cross(normal);
        // A little wide, so that nothing is lost to rounding between two faces.
        let slack = slack + 1e-6 * from.abs().max_element();
        clip_to_plane(polygon, outward, from.dot(outward) + slack * outward.length());
        from = to;
    }
}

/// Clips `polygon` in place, keeping the part that is at most `limit` along `direction`.
#[inline]
pub(crate) fn clip_to_plane(polygon: &mut SupportFace, direction: Vec3, limit: f32) {
    let excess = |corner: Vec3| corner.dot(direction) - limit;
    let crossing = |one: Vec3, other: Vec3| {
        one + (other - one) * (excess(one) / (excess(one) - excess(other)))
    };
    let corners = polygon.as_mut_slice();
    let Some(outside) = corners.iter().position(|&corner| excess(corner) > 0.0) else { return };
    let count = corners.len();
    let next = |index: usize| if index + 1 == count { 0 } else { index + 1 };
    let previous = |index: usize| if index == 0 { count - 1 } else { index - 1 };

    // The polygon is convex, so the corners to remove are one run, from `first` to `last`.
    let (mut first, mut last, mut lost) = (outside, outside, 1);
    while lost < count && excess(corners[next(last)]) > 0.0 {
        (last, lost) = (next(last), lost + 1);
    }
    while lost < count && excess(corners[previous(first)]) > 0.0 {
        (first, lost) = (previous(first), lost + 1);
    }
    if lost == count {
        return polygon.clear();
    }
    let exit = crossing(corners[previous(first)], corners[first]);
    let entry = crossing(corners[next(last)], corners[last]);
    (corners[last], corners[first]) = (entry, exit);
    if lost == 1 {
        if count > 2 {
            polygon.insert(first + 1, entry);
        }
    } else if lost > 2 {
        let (mut index, mut kept) = (last, 0);
        let whole = SupportFace::from_slice(corners);
        while kept < count + 2 - lost {
            corners[kept] = whole[index];
            (index, kept) = (next(index), kept + 1);
        }
        polygon.truncate(kept);
    }
}
