//! The contacts of a convex shape with one triangle, at present or at the time of impact.

use glam::{Vec3, Vec4};

use super::axis::{face_axis, gjk_axis, separating_axis};
use super::face_contacts::{add_face_contacts, add_support_face};
use super::reduction::{HitContacts, Hits};
use super::triangle::LocalTriangle;
use super::{CONVERGED, MAX_SINK, Query};
use crate::Pose;
use crate::collision::MAX_ADVANCES;
use crate::collision::convex::capsules::SAME_NORMAL;
use crate::collision::convex::clipping::{self, ON_FACE, SAME_DEPTH, least_separation};
use crate::collision::convex::shape::{Axis, ConvexShape};
use crate::collision::seams::Seams;

/// When a triangle is hit, and with what normal.
#[derive(Clone, Copy)]
pub(super) struct Impact {
    pub normal: Vec3,
    pub fraction: f32,
    /// Whether the hit makes a region by itself. A triangle that the shape will miss must not block
    /// it, but still gives points for the corners that will land on its neighbour.
    pub blocks: bool,
}

/// Adds the triangle's contacts to `hits`, and returns a lower bound on its present distance.
#[inline]
pub(super) fn collide_triangle(
    query: &Query<'_>,
    triangle: &LocalTriangle<'_>,
    hits: &mut Hits,
) -> f32 {
    let face = face_axis(query, triangle);
    if face.separation > query.cutoff && !will_close(query, &face) {
        return face.separation;
    }
    hits.look_ahead(query, triangle, &face);
    let axis = separating_axis(query, triangle, face);
    if axis.separation <= query.margin || will_close(query, &axis) {
        let mut contacts = HitContacts::new();
        if let Some(impact) = find_impact(query, triangle, &axis, &mut contacts) {
            add_hit(query, triangle, impact, &mut contacts, hits);
        }
    }
    axis.separation
}

/// Adds the contacts along the triangle's separating axis, whether its edges allow that normal or not.
/// It is for an overlap that each triangle around a corner has left to the others.
#[cold]
pub(super) fn collide_overlap(query: &Query<'_>, triangle: &LocalTriangle<'_>, hits: &mut Hits) {
    // SAT would not tell where a sharp corner is deepest.
    let Some(axis) = gjk_axis(query, triangle) else { return };
    let mut contacts = HitContacts::new();
    let normal = edge_contacts(query, triangle, &axis, &mut contacts);
    if !contacts.is_empty() {
        add_hit(
            query,
            triangle,
            Impact { normal, fraction: 0.0, blocks: true },
            &mut contacts,
            hits,
        );
    }
}

#[inline]
fn add_hit(
    query: &Query<'_>,
    triangle: &LocalTriangle<'_>,
    mut impact: Impact,
    contacts: &mut HitContacts,
    hits: &mut Hits,
) {
    if let Some((seams, pose)) = &query.seams {
        weld(query, (seams, pose), &mut impact, contacts);
    }
    if !contacts.is_empty() {
        hits.add(query, triangle, impact, contacts);
    }
}

/// Replaces a ghost collision at a seam. `pose` is the convex shape's, relative to the surface.
#[inline(never)]
fn weld(
    query: &Query<'_>,
    (seams, pose): (&Seams<'_>, &Pose),
    impact: &mut Impact,
    contacts: &mut HitContacts,
) {
    let pose = *pose * Pose::from(query.travel * impact.fraction);
    let placed =
        HitContacts::from_iter(contacts.iter().map(|it| (pose.transform_point(it.0), it.1)));
    let normal = pose.transform_vector(impact.normal);
    if let Some((normal, replacement)) = seams.replace(normal, &placed, impact.fraction) {
        impact.normal = pose.inverse_transform_vector(normal);
        *contacts =
            replacement.iter().map(|it| (pose.inverse_transform_point(it.0), it.1)).collect();
    }
}

#[inline(never)]
fn find_impact(
    query: &Query<'_>,
    triangle: &LocalTriangle<'_>,
    axis: &Axis,
    contacts: &mut HitContacts,
) -> Option<Impact> {
    let now = |blocks: bool| move |normal: Vec3| Impact { normal, fraction: 0.0, blocks };
    if has_converged(query, axis) {
        contacts_at_impact(query, triangle, axis, contacts).map(now(true))
    } else if will_close(query, axis) {
        let ahead = time_of_impact(query, triangle, *axis, contacts);
        ahead.or_else(|| contacts_along(query, triangle, axis, contacts).map(now(false)))
    } else {
        contacts_along(query, triangle, axis, contacts).map(now(true))
    }
}

/// Whether the travel closes the separation along `axis`, and goes on by more than a graze.
#[inline]
fn will_close(query: &Query<'_>, axis: &Axis) -> bool {
    -query.travel.dot(axis.normal) > axis.separation.max(0.0) + query.graze
}

#[inline]
fn has_converged(query: &Query<'_>, axis: &Axis) -> bool {
    axis.separation <= CONVERGED * query.graze
}

/// Conservative advancement: moves by what each separation allows, until the two touch or cannot.
fn time_of_impact(
    query: &Query<'_>,
    present: &LocalTriangle<'_>,
    mut axis: Axis,
    contacts: &mut HitContacts,
) -> Option<Impact> {
    let mut fraction = 0.0;
    for _ in 0..MAX_ADVANCES {
        let closing = -query.travel.dot(axis.normal);
        if closing * (1.0 - fraction) <= axis.separation {
            return None;
        }
        // Far along a path, rounding could swallow a small advance.
        fraction += (axis.separation / closing).max(1e-6 * fraction);
        let triangle = present.after(query.travel * fraction);
        axis = separating_axis(query, &triangle, face_axis(query, &triangle));
        if has_converged(query, &axis) {
            let normal = contacts_at_impact(query, &triangle, &axis, contacts)?;
            return Some(Impact { normal, fraction, blocks: true });
        }
    }
    None
}

/// As [`contacts_along`], at the time of impact. A body that has sunk into a floor reaches the foot
/// of a ramp before any of it projects onto the ramp, which must still stop it.
#[inline]
fn contacts_at_impact(
    query: &Query<'_>,
    triangle: &LocalTriangle<'_>,
    axis: &Axis,
    contacts: &mut HitContacts,
) -> Option<Vec3> {
    contacts_along(query, triangle, axis, contacts).or_else(|| {
        let face = face_axis(query, triangle);
        let beyond = triangle.beyond(face.witness?).cmpgt(Vec4::ZERO).bitmask();
        if face.separation > -MAX_SINK
            && will_close(query, &face)
            && beyond & triangle.active_edges() == 0
        {
            add_support_face(query, triangle, contacts, |_| {});
        }
        (!contacts.is_empty()).then_some(face.normal)
    })
}

/// Adds the contacts along `axis` if an active edge allows that normal, and else along the
/// triangle's own. Returns the normal used, if there are any contacts.
fn contacts_along(
    query: &Query<'_>,
    triangle: &LocalTriangle<'_>,
    axis: &Axis,
    contacts: &mut HitContacts,
) -> Option<Vec3> {
    if axis.separation > query.margin {
        return None;
    }
    let (facing, mut normal) = (axis.normal.dot(triangle.normal), triangle.normal);
    let [own_side, other_side] =
        if facing < ON_FACE { triangle.allows_normal(axis.normal) } else { [false; 2] };
    // The shortest way out of a deep overlap may lead on through the ground, as for the end of a plank that
    // is in a slope. So there a triangle pushes only towards the side that the shape is truly on.
    let is_deep = axis.separation < -query.graze;
    let is_over_ridge = is_deep && triangle.is_over_ridge(query.shape.center());
    if own_side && !is_over_ridge || other_side && (is_over_ridge || !is_deep) {
        normal = edge_contacts(query, triangle, axis, contacts);
    } else if !is_over_ridge && (facing > -0.7 || is_deep) {
        // A shape that hits from the far side of the plane, or is under it without overlap, has
        // come around an edge. The neighbouring triangle handles that. One that is deep in the
        // ground has not.
        add_face_contacts(query, triangle, axis.separation, contacts);
        // So has one that only touches the top of a wall, and overhangs its plane by far more. A rod
        // that sticks in the ground is cut deeper.
        let is_on_top = facing < 0.5 && axis.separation > -0.75 * query.shape.half_thickness;
        let allowed =
            if axis.separation > 0.0 { query.graze } else { 2.0 * MAX_SINK - axis.separation };
        if (axis.separation > 0.0 || is_on_top) && least_separation(contacts) < -allowed {
            contacts.clear();
        }
    }
    (!contacts.is_empty()).then_some(normal)
}

#[inline]
fn edge_contacts(
    query: &Query<'_>,
    triangle: &LocalTriangle<'_>,
    axis: &Axis,
    contacts: &mut HitContacts,
) -> Vec3 {
    if let Some(witness) = axis.witness.filter(|_| query.shape.is_ball()) {
        contacts.push((witness, axis.separation));
        return axis.normal;
    }
    // On a gentle ridge the face contacts will do, if they include the deepest point.
    if axis.normal.dot(triangle.normal) > SAME_NORMAL && axis.witness.is_none() {
        add_face_contacts(query, triangle, axis.separation, contacts);
        if least_separation(contacts) <= axis.separation + SAME_DEPTH * query.shape.half_thickness {
            return axis.normal;
        }
        contacts.clear();
    }
    let triangle = ConvexShape::triangle(triangle.vertices());
    let manifold = clipping::manifold(&triangle, &query.shape, axis, query.margin);
    for point in &manifold.points {
        contacts
            .push((point.position + manifold.normal * (0.5 * point.separation), point.separation));
    }
    manifold.normal
}
