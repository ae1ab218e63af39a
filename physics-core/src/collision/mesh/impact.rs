//! Where a convex shape meets one triangle, now or on its way.

use glam::{Vec3, Vec4};

use super::reduction::{Contacts, Hits};
use super::triangle::Facet;
use super::{ARRIVED, SUNK, Visitor};
use crate::collision::MAX_ADVANCES;
use crate::collision::convex::capsules::SAME_NORMAL;
use crate::collision::convex::clipping::{self, AS_DEEP, ON_FACE, least_separation};
use crate::collision::convex::shape::{Axis, Solid};
use crate::geometry::support::Core;

/// When and how a triangle pushes.
#[derive(Clone, Copy)]
pub(super) struct Meeting {
    pub normal: Vec3,
    pub share: f32,
    /// Whether it makes a region by itself. A triangle that the shape is about to pass must not
    /// stand in its way, but knows of corners that will come down on the next one.
    pub holds: bool,
}

impl Visitor<'_> {
    /// Adds what the triangle gives to `hits`, and returns a lower bound of its present distance.
    #[inline]
    pub fn meet(&self, facet: &Facet<'_>, hits: &mut Hits) -> f32 {
        let face = self.face_axis(facet);
        if face.gap > self.reach && !self.reaches(&face) {
            return face.gap;
        }
        let axis = self.axis(facet, face);
        if axis.gap <= self.margin || self.reaches(&axis) {
            let mut touches = Contacts::new();
            if let Some(meeting) = self.meeting(facet, &axis, &mut touches) {
                hits.add(self, facet, meeting, &touches);
            }
        }
        axis.gap
    }

    #[inline(never)]
    fn meeting(&self, facet: &Facet<'_>, axis: &Axis, touches: &mut Contacts) -> Option<Meeting> {
        let now = |holds: bool| move |normal: Vec3| Meeting { normal, share: 0.0, holds };
        if self.has_arrived(axis) {
            self.arrival(facet, axis, touches).map(now(true))
        } else if self.reaches(axis) {
            let ahead = self.advance(facet, *axis, touches);
            ahead.or_else(|| self.touch(facet, axis, touches).map(now(false)))
        } else {
            self.touch(facet, axis, touches).map(now(true))
        }
    }

    /// Whether the travel would take it more than a graze past the plane across `axis`.
    #[inline]
    fn reaches(&self, axis: &Axis) -> bool {
        -self.travel.dot(axis.normal) > axis.gap.max(0.0) + self.graze
    }

    #[inline]
    fn has_arrived(&self, axis: &Axis) -> bool {
        axis.gap <= ARRIVED * self.graze
    }

    /// Advances by what each gap is sure to allow, until they meet or cannot.
    fn advance(
        &self,
        present: &Facet<'_>,
        mut axis: Axis,
        touches: &mut Contacts,
    ) -> Option<Meeting> {
        let mut share = 0.0;
        for _ in 0..MAX_ADVANCES {
            let closing = -self.travel.dot(axis.normal);
            if closing * (1.0 - share) <= axis.gap {
                return None;
            }
            // Far along a path, rounding could swallow a small advance.
            share += (axis.gap / closing).max(1e-6 * share);
            let facet = present.after(self.travel * share);
            axis = self.axis(&facet, self.face_axis(&facet));
            if self.has_arrived(&axis) {
                let normal = self.arrival(&facet, &axis, touches)?;
                return Some(Meeting { normal, share, holds: true });
            }
        }
        None
    }

    /// As [`touch`](Self::touch), for a triangle that it has reached. A body that has sunk into a
    /// floor reaches the foot of a ramp before any of it is over the ramp, which must hold it even so.
    #[inline]
    fn arrival(&self, facet: &Facet<'_>, axis: &Axis, touches: &mut Contacts) -> Option<Vec3> {
        self.touch(facet, axis, touches).or_else(|| {
            let face = self.face_axis(facet);
            let beyond = facet.beyond(face.witness?).cmpgt(Vec4::ZERO).bitmask();
            if face.gap > -SUNK && self.reaches(&face) && beyond & facet.convex_edges() == 0 {
                self.add_outline(facet, None, touches);
            }
            (!touches.is_empty()).then_some(face.normal)
        })
    }

    /// Adds the touches along `axis` if the triangle may push that way, and else along its own
    /// normal. If there are any, it returns which of the two that is.
    fn touch(&self, facet: &Facet<'_>, axis: &Axis, touches: &mut Contacts) -> Option<Vec3> {
        if axis.gap > self.margin {
            return None;
        }
        let (facing, mut normal) = (axis.normal.dot(facet.normal), facet.normal);
        if facing < ON_FACE && facet.sticks_out(axis.normal) {
            normal = self.on_edge(facet, axis, touches);
        } else if facing > -0.7 {
            // Met from the far side of its plane, or under it with no overlap, the shape has come
            // around an edge. That is for the triangle beyond to deal with.
            self.add_over(facet, touches);
            if axis.gap > 0.0 && least_separation(touches) < -self.graze {
                touches.clear();
            }
        }
        (!touches.is_empty()).then_some(normal)
    }

    #[inline]
    fn on_edge(&self, facet: &Facet<'_>, axis: &Axis, touches: &mut Contacts) -> Vec3 {
        if let Some(witness) = axis.witness.filter(|_| self.solid.is_ball()) {
            touches.push((witness, axis.gap));
            return axis.normal;
        }
        // On a gentle ridge, what is over the triangle will do, if it has the deepest point.
        if axis.normal.dot(facet.normal) > SAME_NORMAL && axis.witness.is_none() {
            self.add_over(facet, touches);
            if least_separation(touches) <= axis.gap + AS_DEEP * self.solid.half_thickness {
                return axis.normal;
            }
            touches.clear();
        }
        let triangle = Solid::triangle(facet.triangle());
        let manifold = clipping::manifold(&triangle, &self.solid, axis, self.margin);
        for point in &manifold.points {
            touches.push((
                point.position + manifold.normal * (0.5 * point.separation),
                point.separation,
            ));
        }
        manifold.normal
    }

    /// The radius on which it rolls, or zero.
    #[inline]
    pub fn rolling_radius(&self) -> f32 {
        match self.solid.convex.core {
            Core::Cylinder { radius, .. } => radius,
            _ => self.solid.convex.radius,
        }
    }
}
