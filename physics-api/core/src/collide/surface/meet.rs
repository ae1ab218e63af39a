//! Where a convex shape meets one triangle, now or on its way.

use super::facet::Facet;
use super::hits::{Hit, Hits};
use super::{SUNK, Visitor};
use crate::collide::outline::{Outline, clip};
use crate::collide::patch::{self, ON_FACE, Touches, widest};
use crate::collide::predict::MAX_ADVANCES;
use crate::collide::solid::{Axis, Solid};

/// An edge may count as flat and yet bend by this angle, in rad. A round shape that is over it is
/// over neither face, unless they are widened by as much.
const UNSEEN_BEND: f32 = 3e-3;

impl Visitor<'_> {
    /// Adds what the triangle gives to `hits`, and returns a lower bound of its present distance.
    #[inline]
    pub fn meet(&self, facet: &Facet<'_>, hits: &mut Hits) -> f32 {
        let face = self.face_axis(facet);
        if face.gap > self.reach && !self.reaches(&face) {
            return face.gap;
        }
        let axis = self.axis(facet, face);
        if self.has_arrived(&axis) {
            hits.add(self, self.arrival(facet, &axis));
        } else if !self.reaches(&axis) {
            hits.add(self, self.touch(facet, &axis));
        } else if let Some(hit) = self.advance(facet, axis) {
            hits.add(self, Some(hit));
        } else {
            hits.add(self, self.touch(facet, &axis).map(|hit| Hit { holds: false, ..hit }));
        }
        axis.gap
    }

    /// Whether the travel would take it more than a graze past the plane across `axis`.
    #[inline]
    fn reaches(&self, axis: &Axis) -> bool {
        -self.travel.dot(axis.normal) > axis.gap.max(0.0) + self.graze
    }

    #[inline]
    fn has_arrived(&self, axis: &Axis) -> bool {
        axis.gap <= 0.1 * self.graze
    }

    /// Advances by what each gap is sure to allow, until they meet or cannot.
    fn advance(&self, present: &Facet<'_>, mut axis: Axis) -> Option<Hit> {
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
                let hit = self.arrival(&facet, &axis)?;
                return Some(Hit { share, corners: present.corners, ..hit });
            }
        }
        None
    }

    /// The hit on a triangle that it has reached. A body that has sunk into a floor reaches the
    /// foot of a ramp before any of it is over the ramp, which must hold it even so.
    #[inline]
    fn arrival(&self, facet: &Facet<'_>, axis: &Axis) -> Option<Hit> {
        self.touch(facet, axis).or_else(|| {
            let face = self.face_axis(facet);
            (face.gap > -SUNK && self.reaches(&face)).then(|| self.on_face(facet, false))?
        })
    }

    /// The hit along `axis` if the triangle may push that way, and else along its own normal.
    #[inline]
    fn touch(&self, facet: &Facet<'_>, axis: &Axis) -> Option<Hit> {
        if axis.gap > self.margin.max(0.1 * self.graze) {
            return None;
        }
        let facing = axis.normal.dot(facet.normal());
        if facing < ON_FACE && facet.sticks_out(axis.normal) {
            return self.on_edge(facet, axis);
        }
        // A triangle that is met from the far side of its plane is behind a nearer one.
        if facing < -0.7 {
            return None;
        }
        // What is under the triangle without touching it has come there around an edge.
        self.on_face(facet, true).filter(|hit| axis.gap <= 0.0 || hit.gap > -self.graze)
    }

    /// Along the triangle's normal, with all that the shape turns to it or only what is `over` it.
    fn on_face(&self, facet: &Facet<'_>, over: bool) -> Option<Hit> {
        let (normal, mut outline) = (facet.normal(), Outline::new());
        self.solid.outline(-normal, &mut outline);
        if over {
            let slack = UNSEEN_BEND * (self.rolling_radius() + self.margin.min(self.graze));
            clip(&mut outline, &facet.corners, facet.front, slack);
        }
        let mut touches = Touches::new();
        for &corner in &outline {
            let separation = facet.height(corner);
            if separation <= self.margin.max(0.1 * self.graze) {
                touches.push((corner, separation));
            }
        }
        if touches.len() > Hit::MAX_TOUCHES {
            let kept = widest(&touches, normal, self.solid.half_thickness);
            return Hit::new(facet, normal, &kept);
        }
        Hit::new(facet, normal, &touches)
    }

    fn on_edge(&self, facet: &Facet<'_>, axis: &Axis) -> Option<Hit> {
        let margin = self.margin.max(0.1 * self.graze);
        let manifold = patch::manifold(&Solid::triangle(facet.corners), &self.solid, axis, margin);
        let touches = Touches::from_iter(manifold.points.iter().map(|point| {
            (point.position + manifold.normal * (0.5 * point.separation), point.separation)
        }));
        Hit::new(facet, manifold.normal, &touches)
    }

    /// The radius on which it rolls, or zero.
    #[inline]
    pub fn rolling_radius(&self) -> f32 {
        match self.solid.convex.core {
            crate::convex::Core::Cylinder { radius, .. } => radius,
            _ => self.solid.convex.radius,
        }
    }
}
