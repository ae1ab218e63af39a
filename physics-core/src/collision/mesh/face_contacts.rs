//! The part of a convex shape that is over a triangle, seen along the triangle's normal.

use glam::{Vec3, Vec4};

use super::reduction::Contacts;
use super::triangle::{Facet, THREE, next};
use super::{SUNK, Visitor};
use crate::collision::convex::clipping::{Touches, widest};
use crate::collision::convex::support_face::{Outline, clip};
use crate::geometry::support::Core;
use crate::math::lanes::{Vectors, set_lanes};

/// An edge may count as flat and yet bend by this angle, in rad. A round shape that is over it is
/// over neither face, unless they are widened by as much.
const UNSEEN_BEND: f32 = 3e-3;

impl Visitor<'_> {
    /// Adds the corners of that part which are within the margin.
    #[inline]
    pub fn add_over(&self, facet: &Facet<'_>, touches: &mut Contacts) {
        let slack = UNSEEN_BEND * (self.rolling_radius() + self.graze);
        match self.solid.convex.core {
            Core::Cuboid(half_axis) if self.solid.is_round() => {
                self.add_round(facet, half_axis, limits(facet, Vec4::splat(slack)), touches);
            }
            Core::Cuboid(half_size) => self.add_cuboid(facet, half_size, slack, touches),
            _ => self.add_outline(facet, Some(slack), touches),
        }
    }

    /// Adds the corners of what the shape turns to the triangle. With some `slack`, that is first
    /// cut to what is over it.
    #[inline(never)]
    pub fn add_outline(&self, facet: &Facet<'_>, slack: Option<f32>, touches: &mut Contacts) {
        let (mut outline, mut all) = (Outline::new(), Touches::new());
        self.solid.outline(-facet.normal, &mut outline);
        if let Some(slack) = slack {
            clip(&mut outline, &facet.triangle(), facet.front, slack);
        }
        for &corner in outline.iter().filter(|&&corner| facet.height(corner) <= self.margin) {
            all.push((corner, facet.height(corner)));
        }
        touches.extend(widest(&all, facet.normal, self.solid.half_thickness));
    }

    #[inline]
    fn add_round(&self, facet: &Facet<'_>, half_axis: Vec3, limits: Vec4, touches: &mut Contacts) {
        let middle = facet.normal * -self.solid.convex.radius;
        let room = limits - facet.outward.dot(Vectors::splat(middle));
        let slopes = facet.outward.y * half_axis.y;
        let crossings = room / slopes;
        let low = Vec4::select(slopes.cmplt(Vec4::ZERO), crossings, Vec4::NEG_ONE).max_element();
        let high = Vec4::select(slopes.cmpgt(Vec4::ZERO), crossings, Vec4::ONE).min_element();
        let (low, high) = (low.max(-1.0), high.min(1.0));
        if low > high || (room + slopes.abs()).cmplt(Vec4::ZERO).any() {
            return;
        }
        for &end in &[low, high][..if self.solid.is_ball() { 1 } else { 2 }] {
            let point = middle + half_axis * end;
            if facet.height(point) <= self.margin {
                touches.push((point, facet.height(point)));
            }
        }
    }

    /// The corners of the box's face that are over the triangle, and the ends of the stretches of
    /// the triangle's edges that are under that face.
    #[inline]
    fn add_cuboid(&self, facet: &Facet<'_>, half_size: Vec3, slack: f32, touches: &mut Contacts) {
        // A corner that has sunk into a floor is still over the wall that rises from it.
        let (convex, sunk) = (facet.convex_edges(), SUNK.min(half_size.min_element()));
        let slacks = [0, 1, 2, 2].map(|edge| if convex >> edge & 1 == 0 { sunk } else { slack });
        let limits = limits(facet, slacks.into());
        let (axis, normal) = (facet.normal.abs().max_position(), Vectors::splat(facet.normal));
        let mut add = |points: &Vectors, wanted: u32| {
            let separations = points.dot(normal) - facet.offset;
            let near = separations.cmple(Vec4::splat(self.margin)).bitmask();
            set_lanes(wanted & near)
                .for_each(|lane| touches.push((points.lane(lane), separations[lane])));
        };
        let level = -half_size[axis].copysign(facet.normal[axis]);
        let sides = [(axis + 1) % 3, (axis + 2) % 3];
        let mut rows = [Vec4::splat(level); 3];
        rows[sides[0]] = Vec4::new(1.0, -1.0, -1.0, 1.0) * half_size[sides[0]];
        rows[sides[1]] = Vec4::new(1.0, 1.0, -1.0, -1.0) * half_size[sides[1]];
        let corners = Vectors { x: rows[0], y: rows[1], z: rows[2] };
        let within = |edge: usize| {
            corners.dot(Vectors::splat(facet.outward.lane(edge))).cmple(Vec4::splat(limits[edge]))
        };
        let over = (within(0) & within(1) & within(2)).bitmask();
        add(&corners, over);

        let from = facet.corners + normal * ((level - facet.corners[axis]) / facet.normal[axis]);
        let edges = Vectors { x: next(from.x), y: next(from.y), z: next(from.z) } - from;
        let (mut entry, mut exit) = (Vec4::ZERO, Vec4::ONE);
        for side in sides {
            let inverse = edges[side].recip().clamp(Vec4::splat(-1e30), Vec4::splat(1e30));
            let [one, other] =
                [-1.0, 1.0].map(|end| (end * half_size[side] - from[side]) * inverse);
            (entry, exit) = (entry.max(one.min(other)), exit.min(one.max(other)));
        }
        let under = entry.cmple(exit).bitmask() & THREE;
        // Where the surface goes on flat or rises, the corners of the box come down first.
        let wanted = if over == 0 { under } else { under & convex };
        add(&(from + edges * entry), wanted | under & entry.cmpeq(Vec4::ZERO).bitmask());
        add(&(from + edges * exit), wanted & exit.cmplt(Vec4::ONE).bitmask());
    }
}

/// The greatest `outward · point` of what is over a triangle that is widened by `slack`, and by
/// enough to lose nothing to rounding.
#[inline]
fn limits(facet: &Facet<'_>, slack: Vec4) -> Vec4 {
    let size = facet.corners.abs();
    let slack = (size.x + size.y + size.z) * 1e-6 + slack;
    facet.outward.dot(facet.corners) + slack * facet.edges.dot(facet.edges).sqrt()
}
