//! Which edges of a surface really stick out.

use glam::{Vec3, Vec4};

/// The angle by which a surface falls away past an edge, seen from one side. An edge can only push
/// in the directions between the normals of its two faces, and this says which those are.
///
/// It is kept as the sine of half the angle, in 255ths, mostly rounded up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Bend(u8);

impl Bend {
    /// The surface goes on flat, or rises.
    pub(crate) const NONE: Self = Self(0);
    /// The surface ends.
    pub const OPEN: Self = Self(u8::MAX);

    /// Whether the edge sticks out.
    #[inline]
    pub(crate) fn is_convex(self) -> bool {
        self != Self::NONE
    }

    /// The cosines of the angles.
    #[inline]
    pub(crate) fn cosines(four: [Self; 4]) -> Vec4 {
        let sines = Vec4::from(four.map(|bend| f32::from(bend.0))) / 255.0;
        1.0 - 2.0 * sines * sines
    }

    /// The bends at the front and back of a triangle with this unit `normal`, at the edge `from`
    /// one corner `to` the next, where the triangle beyond has its third corner at `tip`.
    #[inline]
    pub(super) fn towards(normal: Vec3, [from, to]: [Vec3; 2], tip: Vec3) -> [Self; 2] {
        let (edge, offset) = (to - from, tip - from);
        let (onward, up) = (offset.dot(edge.cross(normal)), offset.dot(normal) * edge.length());
        let cosine = onward / (onward * onward + up * up).sqrt();
        let bend = Self(((0.5 - 0.5 * cosine).max(0.0).sqrt() * 255.0 + 0.8) as u8);
        if onward < 0.0 && up.abs() <= -1e-4 * onward {
            // A second copy of the face, as in a mesh that was made two-sided, hides nothing.
            [Self::OPEN; 2]
        } else if up < 0.0 {
            [bend, Self::NONE]
        } else {
            [Self::NONE, bend]
        }
    }
}
