//! A triangle in the axes of a convex shape, and the directions in which it may push.

use glam::{Mat3, Vec3};

use crate::{Surface, Triangle};

/// A normal is square to an edge if the cosine between them is below this.
const SQUARE: f32 = 2e-3;

#[derive(Clone, Copy)]
pub(super) struct Facet<'a> {
    pub corners: [Vec3; 3],
    /// The unit normal of its front.
    pub front: Vec3,
    /// Its plane is where `front · point = offset`. This is more exact than far corners are.
    pub offset: f32,
    /// 1 if the centre of the convex shape is before its front, and else −1.
    pub side: f32,
    surface: Surface<'a>,
    index: u32,
}

impl<'a> Facet<'a> {
    /// The convex shape is at `origin`, `axes` turn into its own, and there it has this `center`.
    #[inline]
    pub fn new(
        surface: Surface<'a>,
        triangle: &Triangle,
        origin: Vec3,
        axes: &Mat3,
        center: Vec3,
    ) -> Self {
        let [a, b, c] = triangle.corners;
        let normal = triangle.normal();
        let (front, offset) = (*axes * normal, normal.dot(a - origin));
        let corners = [*axes * (a - origin), *axes * (b - origin), *axes * (c - origin)];
        let side = if front.dot(center) >= offset { 1.0 } else { -1.0 };
        Self { corners, front, offset, side, surface, index: triangle.index }
    }

    /// As the convex shape sees it after moving by `advance`. It stays on the same side.
    #[inline]
    pub fn after(&self, advance: Vec3) -> Self {
        let corners = self.corners.map(|corner| corner - advance);
        Self { corners, offset: self.offset - self.front.dot(advance), ..*self }
    }

    /// The unit normal on the side of the convex shape.
    #[inline]
    pub fn normal(&self) -> Vec3 {
        self.front * self.side
    }

    /// How far `point` is from its plane, on the side of the convex shape.
    #[inline]
    pub fn height(&self, point: Vec3) -> f32 {
        (self.front.dot(point) - self.offset) * self.side
    }

    /// Where each edge starts, and the way to its end.
    #[inline]
    pub fn edges(&self) -> [(Vec3, Vec3); 3] {
        let [a, b, c] = self.corners;
        [(a, b - a), (b, c - b), (c, a - c)]
    }

    /// For each edge, whether `point` is beyond it.
    #[inline]
    pub fn beyond(&self, point: Vec3) -> [bool; 3] {
        let is_beyond =
            |(from, edge): (Vec3, Vec3)| (point - from).dot(edge.cross(self.front)) > 0.0;
        let [one, two, three] = self.edges();
        [is_beyond(one), is_beyond(two), is_beyond(three)]
    }

    /// Whether `point` is straight above or below it.
    #[inline]
    pub fn covers(&self, point: Vec3) -> bool {
        self.beyond(point) == [false; 3]
    }

    #[inline]
    pub fn material_index(&self) -> u8 {
        self.surface.material_index(self.index)
    }

    /// Whether the edge or corner that is farthest along the unit vector `normal` sticks out that
    /// way. Around an edge, those directions lie between the normals of its two faces. Each
    /// direction of a corner is within that angle for at least one of the edges that meet there.
    pub fn sticks_out(&self, normal: Vec3) -> bool {
        let (edges, up) = (self.edges(), normal.dot(self.front));
        let top = Vec3::from(self.corners.map(|corner| corner.dot(normal))).max_position();
        let mut sticks_out = false;
        for index in [top, (top + 2) % 3] {
            let edge = edges[index].1.normalize();
            let (along, outward) = (normal.dot(edge), normal.dot(edge.cross(self.front)));
            if outward <= 0.0 {
                continue;
            }
            let [front, back] = self.surface.bends(self.index, index);
            let length = (up * up + outward * outward).sqrt();
            let within = front.is_convex() && up >= front.cosine() * length
                || back.is_convex() && -up >= back.cosine() * length;
            if along.abs() <= SQUARE * outward {
                return within;
            }
            sticks_out |= within;
        }
        sticks_out
    }
}
