//! A triangle in the axes of a convex shape, and the directions in which it may push.
//!
//! Its three corners, or the edges that leave them, lie side by side in lanes. The fourth lane
//! repeats the third.

use glam::{Mat3, Mat3A, Vec3, Vec3A, Vec4, Vec4Swizzles};

use crate::math::lanes::Vectors;
use crate::{Bend, Surface, Triangle};

/// A normal is square to an edge if the cosine between them is below this.
const SQUARE: f32 = 2e-3;
/// The bits of the three lanes that count.
pub(super) const THREE: u32 = 0b111;

/// How a convex shape sees a surface.
pub(super) struct View<'a> {
    surface: Surface<'a>,
    origin: Vec3,
    axes: Mat3A,
    rows: [Vectors; 3],
    center: Vec3,
}

impl<'a> View<'a> {
    /// The shape is at `origin`, `axes` turn into its own, and there it has this `center`.
    #[inline]
    pub fn new(surface: Surface<'a>, origin: Vec3, axes: Mat3, center: Vec3) -> Self {
        let rows = [0, 1, 2].map(|row| Vectors::splat(axes.row(row)));
        Self { surface, origin, axes: axes.into(), rows, center }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Facet<'a> {
    pub corners: Vectors,
    /// From each corner to the next.
    pub edges: Vectors,
    /// Square to each edge, in the plane, and as long as it.
    pub outward: Vectors,
    /// The unit normal of its front.
    pub front: Vec3,
    /// The unit normal on the side that the centre of the convex shape is on.
    pub normal: Vec3,
    /// Its plane is where `normal · point = offset`. This is more exact than far corners are.
    pub offset: f32,
    surface: Surface<'a>,
    index: u32,
}

impl<'a> Facet<'a> {
    #[inline]
    pub fn new(view: &View<'a>, triangle: &Triangle) -> Self {
        let [a, b, c] = triangle.corners;
        let from_origin = Vectors::new([a, b, c, c]) - Vectors::splat(view.origin);
        let [x, y, z] = &view.rows;
        let corners =
            Vectors { x: x.dot(from_origin), y: y.dot(from_origin), z: z.dot(from_origin) };
        let edges =
            Vectors { x: next(corners.x), y: next(corners.y), z: next(corners.z) } - corners;

        let (a, b, c) = (Vec3A::from(a), Vec3A::from(b), Vec3A::from(c));
        let area = (b - a).cross(c - a);
        let normal = area / area.length();
        let (front, offset) =
            (Vec3::from(view.axes * normal), normal.dot(a - Vec3A::from(view.origin)));
        let side = 1.0_f32.copysign(front.dot(view.center) - offset);
        Self {
            corners,
            edges,
            outward: edges.cross(Vectors::splat(front)),
            front,
            normal: front * side,
            offset: offset * side,
            surface: view.surface,
            index: triangle.index,
        }
    }

    /// As the convex shape sees it after moving by `advance`. It stays on the same side.
    #[inline]
    pub fn after(&self, advance: Vec3) -> Self {
        let corners = self.corners - Vectors::splat(advance);
        Self { corners, offset: self.offset - self.normal.dot(advance), ..*self }
    }

    #[inline]
    pub fn triangle(&self) -> [Vec3; 3] {
        [self.corners.lane(0), self.corners.lane(1), self.corners.lane(2)]
    }

    /// How far `point` is from its plane, on the side of the convex shape.
    #[inline]
    pub fn height(&self, point: Vec3) -> f32 {
        self.normal.dot(point) - self.offset
    }

    /// How far `point` is beyond each edge, times the length of that edge.
    #[inline]
    pub fn beyond(&self, point: Vec3) -> Vec4 {
        (Vectors::splat(point) - self.corners).dot(self.outward)
    }

    /// Whether `point` is straight above or below it.
    #[inline]
    pub fn covers(&self, point: Vec3) -> bool {
        self.beyond(point).cmple(Vec4::ZERO).all()
    }

    #[inline]
    pub fn material_index(&self) -> u8 {
        self.surface.material_index(self.index)
    }

    /// A bit for each edge that sticks out on the side of the convex shape.
    #[inline]
    pub fn convex_edges(&self) -> u32 {
        let side = usize::from(self.front.dot(self.normal) < 0.0);
        let [a, b, c] = self.surface.all_bends(self.index);
        let bit = |bends: [Bend; 2]| u32::from(bends[side].is_convex());
        bit(a) | bit(b) << 1 | bit(c) << 2
    }

    /// Whether the edge or corner that is farthest along the unit vector `normal` sticks out that
    /// way. Around an edge, those directions lie between the normals of its two faces. Each
    /// direction of a corner is within that angle for at least one of the edges that meet there.
    #[inline]
    pub fn sticks_out(&self, normal: Vec3) -> bool {
        let wide = Vectors::splat(normal);
        let (heights, along, out) =
            (self.corners.dot(wide), self.edges.dot(wide), self.outward.dot(wide));
        let at_top = heights.max(next(heights)).cmpeq(Vec4::splat(heights.max_element()));
        let facing = at_top & out.cmpgt(Vec4::ZERO);
        let square = facing & along.abs().cmple(out * SQUARE);

        let up = self.edges.dot(self.edges).sqrt() * normal.dot(self.front);
        let cosines = up / (up * up + out * out).sqrt();
        let [a, b, c] = self.surface.all_bends(self.index);
        let within = |side: usize, cosines: Vec4| {
            let least = Bend::cosines([a[side], b[side], c[side], c[side]]);
            least.cmplt(Vec4::ONE) & cosines.cmpge(least)
        };
        ((within(0, cosines) | within(1, -cosines)) & if square.any() { square } else { facing })
            .any()
    }
}

/// For each corner, the value of the next.
#[inline]
pub(super) fn next(values: Vec4) -> Vec4 {
    values.yzxx()
}
