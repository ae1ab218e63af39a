//! Active edges: those at which a surface is convex or ends. Only they may lend a contact their
//! normal, so a body that slides over an internal edge meets no ghost collision.

use glam::{Vec3, Vec4};

/// The angle by which a surface falls away past an edge, seen from one side. The edge's contact
/// normals lie between those of its two faces, which are this far apart.
///
/// It is stored as the sine of half the angle, in 255ths, mostly rounded up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct EdgeAngle(u8);

impl EdgeAngle {
    /// An inactive edge: the surface is flat or concave.
    pub(crate) const INACTIVE: Self = Self(0);
    /// A boundary edge.
    pub const OPEN: Self = Self(u8::MAX);

    /// Whether the edge is convex or a boundary.
    #[inline]
    pub(crate) fn is_active(self) -> bool {
        self != Self::INACTIVE
    }

    /// The cosines of the angles.
    #[inline]
    pub(crate) fn cosines(four: [Self; 4]) -> Vec4 {
        let sines = Vec4::from(four.map(|angle| f32::from(angle.0))) / 255.0;
        1.0 - 2.0 * sines * sines
    }

    /// The angles at the front and back of a triangle with this unit `normal`, at the edge `from`
    /// one corner `to` the next, where the adjacent triangle has its third corner at `tip`.
    #[inline]
    pub(super) fn towards(normal: Vec3, [from, to]: [Vec3; 2], tip: Vec3) -> [Self; 2] {
        let (edge, offset) = (to - from, tip - from);
        let (onward, up) = (offset.dot(edge.cross(normal)), offset.dot(normal) * edge.length());
        let cosine = onward / (onward * onward + up * up).sqrt();
        let angle = Self(((0.5 - 0.5 * cosine).max(0.0).sqrt() * 255.0 + 0.8) as u8);
        if onward < 0.0 && up.abs() <= -1e-4 * onward {
            // A second copy of the face, as in a mesh that was made two-sided, hides nothing.
            [Self::OPEN; 2]
        } else if up < 0.0 {
            [angle, Self::INACTIVE]
        } else {
            [Self::INACTIVE, angle]
        }
    }
}
