//! Contacts along a triangle's normal: the convex shape's support face, clipped to the triangle.

use glam::{Vec3, Vec4};

use super::reduction::HitContacts;
use super::triangle::{LocalTriangle, THREE_LANES, next};
use super::{MAX_SINK, Query};
use crate::Hull;
use crate::collision::convex::clipping::{
    Contact, Contacts, clip, clip_to_plane, least_separation,
};
use crate::collision::convex::reduction::reduce;
use crate::collision::convex::shape::{SupportFace, hull_face};
use crate::collision::manifold::MAX_POINTS;
use crate::geometry::support::Core;
use crate::math::lanes::{Vec3x4, set_lanes};

/// An inactive edge may still bend by this angle, in rad. A round shape above it projects onto
/// neither face, unless both are widened to match.
const MAX_INACTIVE_ANGLE: f32 = 3e-3;
/// How much nearer than its box a corner may seem, as a fraction of the graze depth.
const PASSED_BY: f32 = 0.25;

/// Adds the points of the clipped support face that are within the margin. The shape and the triangle
/// have this `separation`.
#[inline]
pub(super) fn add_face_contacts(
    query: &Query<'_>,
    triangle: &LocalTriangle<'_>,
    separation: f32,
    contacts: &mut HitContacts,
) {
    let slack = MAX_INACTIVE_ANGLE * (query.shape.convex.rolling_radius() + query.graze);
    let clip_face =
        |face: &mut SupportFace| clip(face, &triangle.vertices(), triangle.front, slack);
    match query.shape.convex.core {
        Core::Cuboid(half_axis) if query.shape.is_round() => {
            let limits = limits(triangle, Vec4::splat(slack));
            return add_capsule(query, triangle, half_axis, limits, contacts);
        }
        Core::Cuboid(half_size) => {
            add_cuboid(query, triangle, half_size, [separation, slack], contacts)
        }
        Core::Taper(_) => add_support_face(query, triangle, contacts, |face| match face.len() {
            2 => clip_side(query, triangle, slack, face),
            _ => clip_face(face),
        }),
        Core::Hull(hull) => return add_hull(query, triangle, hull, slack, contacts),
        Core::Cylinder { .. } | Core::Triangle(_) => {
            return add_support_face(query, triangle, contacts, clip_face);
        }
    }
    // The end of a plank or a cone can be right under the next triangle, where nothing feels it. Then
    // the triangle that it pierces must lift it.
    if separation < -query.graze && least_separation(contacts) > 0.5 * separation {
        contacts.clear();
        add_support_face(query, triangle, contacts, clip_face);
    }
}

/// Adds the corners that are left of any shape's support face, once it has been through `trim`.
#[inline(never)]
pub(super) fn add_support_face(
    query: &Query<'_>,
    triangle: &LocalTriangle<'_>,
    contacts: &mut HitContacts,
    trim: impl FnOnce(&mut SupportFace),
) {
    let (mut polygon, mut all) = (SupportFace::new(), Contacts::new());
    query.shape.support_face(-triangle.normal, &mut polygon);
    trim(&mut polygon);
    for &corner in polygon.iter().filter(|&&corner| triangle.height(corner) <= query.margin) {
        all.push((corner, triangle.height(corner)));
    }
    add_reduced(query, triangle, &all, contacts);
}

/// The few points that most triangles have are reduced with those of their region.
#[inline]
fn add_reduced(
    query: &Query<'_>,
    triangle: &LocalTriangle<'_>,
    all: &[Contact],
    contacts: &mut HitContacts,
) {
    if all.len() <= MAX_POINTS {
        all.iter().for_each(|&contact| contacts.push(contact));
    } else {
        contacts.extend(reduce(all, triangle.normal, query.shape.half_thickness));
    }
}

/// Adds the ends of the edges of the hull's face, clipped to the triangle, and the triangle's corners
/// that project onto that face. Four edges are clipped at a time.
#[inline(never)]
fn add_hull(
    query: &Query<'_>,
    triangle: &LocalTriangle<'_>,
    hull: &Hull,
    slack: f32,
    contacts: &mut HitContacts,
) {
    let (face, mut all) = (hull.flat(hull_face(hull, -triangle.normal)), Contacts::new());
    let (limits, normal) = (limits(triangle, Vec4::splat(slack)), Vec3x4::splat(triangle.normal));
    let mut add = |points: &Vec3x4, wanted: u32| {
        let separations = points.dot(normal) - triangle.offset;
        let near = separations.cmple(Vec4::splat(query.margin)).bitmask();
        set_lanes(wanted & near).for_each(|lane| all.push((points.lane(lane), separations[lane])));
    };
    let (mut under, mut level) = (THREE_LANES, f32::MAX);
    for start in (0..face.outline.len()).step_by(4) {
        // Spare lanes have an edge of no length, at the first corner.
        let [a, b, c, d, e] =
            [0, 1, 2, 3, 4].map(|it| *face.outline.get(start + it).unwrap_or(&face.outline[0]));
        let from = Vec3x4::new([a, b, c, d]);
        let edges = Vec3x4::new([b, c, d, e]) - from;
        let (mut entry, mut exit) = (Vec4::ZERO, Vec4::ONE);
        let inward = edges.cross(normal);
        for side in 0..3 {
            let outward = Vec3x4::splat(triangle.outward.lane(side));
            let (room, slope) = (limits[side] - from.dot(outward), edges.dot(outward));
            let crossing = room / slope;
            entry = Vec4::select(slope.cmplt(Vec4::ZERO), entry.max(crossing), entry);
            exit = Vec4::select(slope.cmpgt(Vec4::ZERO), exit.min(crossing), exit);
            exit = Vec4::select(room.cmplt(slope.min(Vec4::ZERO)), Vec4::NEG_ONE, exit);
            let corner = Vec3x4::splat(triangle.corners.lane(side));
            under &= !(u32::from((corner - from).dot(inward).cmplt(Vec4::ZERO).any()) << side);
        }
        let over = entry.cmple(exit).bitmask() & edges.dot(edges).cmpgt(Vec4::ZERO).bitmask();
        add(&(from + edges * entry), over);
        add(&(from + edges * exit), over & exit.cmplt(Vec4::ONE).bitmask());
        level = level.min(from.dot(Vec3x4::splat(face.normal)).min_element());
    }
    let rises = (level - triangle.corners.dot(Vec3x4::splat(face.normal)))
        / face.normal.dot(triangle.normal);
    add(&(triangle.corners + normal * rises), under);
    add_reduced(query, triangle, &all, contacts);
}

/// Clips the side of a taper to the triangle's active edges, and keeps what is then over the triangle.
/// Where the surface goes on flat or rises, the side's own ends come down first, and points between
/// them would only brake a cone that spins on its tip.
fn clip_side(query: &Query<'_>, triangle: &LocalTriangle<'_>, slack: f32, side: &mut SupportFace) {
    let (active, near) = (triangle.active_edges(), limits(triangle, Vec4::splat(slack)));
    for edge in set_lanes(active) {
        clip_to_plane(side, triangle.outward.lane(edge), near[edge]);
    }
    // An end that has sunk into a floor is still over the wall that rises from it.
    let far = limits(triangle, Vec4::splat(slack + MAX_SINK.min(query.shape.half_thickness)));
    side.retain(|end| triangle.outward.dot(Vec3x4::splat(*end)).cmple(far).all());
}

#[inline]
fn add_capsule(
    query: &Query<'_>,
    triangle: &LocalTriangle<'_>,
    half_axis: Vec3,
    limits: Vec4,
    contacts: &mut HitContacts,
) {
    let middle = triangle.normal * -query.shape.convex.radius;
    let room = limits - triangle.outward.dot(Vec3x4::splat(middle));
    let slopes = triangle.outward.y * half_axis.y;
    let crossings = room / slopes;
    let low = Vec4::select(slopes.cmplt(Vec4::ZERO), crossings, Vec4::NEG_ONE).max_element();
    let high = Vec4::select(slopes.cmpgt(Vec4::ZERO), crossings, Vec4::ONE).min_element();
    let (low, high) = (low.max(-1.0), high.min(1.0));
    if low > high || (room + slopes.abs()).cmplt(Vec4::ZERO).any() {
        return;
    }
    for &end in &[low, high][..if query.shape.is_ball() { 1 } else { 2 }] {
        let point = middle + half_axis * end;
        if triangle.height(point) <= query.margin {
            contacts.push((point, triangle.height(point)));
        }
    }
}

/// Adds the corners of the box's face that project onto the triangle, and the ends of the
/// triangle's edges, clipped to that face.
#[inline]
fn add_cuboid(
    query: &Query<'_>,
    triangle: &LocalTriangle<'_>,
    half_size: Vec3,
    [separation, slack]: [f32; 2],
    contacts: &mut HitContacts,
) {
    // A corner that has sunk into a floor is still over the wall that rises from it.
    let (active, sunk) = (triangle.active_edges(), MAX_SINK.min(half_size.min_element()));
    let slacks = [0, 1, 2, 2].map(|edge| if active >> edge & 1 == 0 { sunk } else { slack });
    let limits = limits(triangle, slacks.into());
    let (axis, normal) = (triangle.normal.abs().max_position(), Vec3x4::splat(triangle.normal));
    let mut add = |points: &Vec3x4, wanted: u32| {
        let separations = points.dot(normal) - triangle.offset;
        let near = separations.cmple(Vec4::splat(query.margin)).bitmask();
        set_lanes(wanted & near)
            .for_each(|lane| contacts.push((points.lane(lane), separations[lane])));
    };
    let level = -half_size[axis].copysign(triangle.normal[axis]);
    let sides = [(axis + 1) % 3, (axis + 2) % 3];
    let mut rows = [Vec4::splat(level); 3];
    rows[sides[0]] = Vec4::new(1.0, -1.0, -1.0, 1.0) * half_size[sides[0]];
    rows[sides[1]] = Vec4::new(1.0, 1.0, -1.0, -1.0) * half_size[sides[1]];
    let corners = Vec3x4 { x: rows[0], y: rows[1], z: rows[2] };
    let within = |edge: usize| {
        corners.dot(Vec3x4::splat(triangle.outward.lane(edge))).cmple(Vec4::splat(limits[edge]))
    };
    // One that is nearer to the plane than the box is to the triangle has passed it by.
    let least = if separation > 0.0 { separation - PASSED_BY * query.graze } else { f32::MIN };
    let is_above = corners.dot(normal).cmpge(Vec4::splat(triangle.offset + least));
    let near = (within(0) & within(1) & within(2)).bitmask();
    let over = near & is_above.bitmask();
    add(&corners, over);

    let from =
        triangle.corners + normal * ((level - triangle.corners[axis]) / triangle.normal[axis]);
    let edges = Vec3x4 { x: next(from.x), y: next(from.y), z: next(from.z) } - from;
    let (mut entry, mut exit) = (Vec4::ZERO, Vec4::ONE);
    for side in sides {
        let inverse = edges[side].recip().clamp(Vec4::splat(-1e30), Vec4::splat(1e30));
        let [one, other] = [-1.0, 1.0].map(|end| (end * half_size[side] - from[side]) * inverse);
        (entry, exit) = (entry.max(one.min(other)), exit.min(one.max(other)));
    }
    let under = entry.cmple(exit).bitmask() & THREE_LANES;
    // Where the surface goes on flat or rises, the corners of the box come down first.
    let wanted = if over == 0 || over != near { under } else { under & active };
    add(&(from + edges * entry), wanted | under & entry.cmpeq(Vec4::ZERO).bitmask());
    add(&(from + edges * exit), wanted & exit.cmplt(Vec4::ONE).bitmask());
}

/// The triangle's side planes, as limits on `outward · point`. They are moved out by `slack`, and
/// by enough to lose nothing to rounding.
#[inline]
fn limits(triangle: &LocalTriangle<'_>, slack: Vec4) -> Vec4 {
    let size = triangle.corners.abs();
    let slack = (size.x + size.y + size.z) * 1e-6 + slack;
    triangle.outward.dot(triangle.corners) + slack * triangle.edges.dot(triangle.edges).sqrt()
}
