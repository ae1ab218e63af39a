//! A triangle in the local space of a convex shape, and the normals that its active edges allow.
//!
//! The three corners, or the edges that leave them, fill SIMD lanes. The fourth repeats the third.

use glam::{Mat3, Mat3A, Vec3, Vec3A, Vec4, Vec4Swizzles};

use crate::collision::Placed;
use crate::collision::convex::capsules::SAME_NORMAL;
use crate::collision::query::cast_ray_through;
use crate::math::lanes::{Vec3x4, argmax_lane};
use crate::{Aabb, Pose, Ray, Shape};
use crate::{EdgeAngle, Surface, Triangle};

/// A normal is perpendicular to an edge if the cosine between them is below this.
const PERPENDICULAR: f32 = 2e-3;
/// A normal that leans over an edge by less than this share of its lean along it belongs to the other
/// edge at that corner.
const ALONG_EDGE: f32 = 0.1;
/// An edge hides a corner's normal if the cosine between them is above this.
const HIDING_SLOPE: f32 = 0.05;
/// It must also rise by this much, in m. The far corner of a sliver may give no contact in its place.
const HIDING_HEIGHT: f32 = 0.002;
/// A point of an edge is well within the triangle once it has moved this far towards the middle.
const INSET: f32 = 0.05;
/// The mask of the three lanes in use.
pub(super) const THREE_LANES: u32 = 0b111;

/// A surface, with the transform into a convex shape's local space.
pub(super) struct View<'a> {
    shape: &'a Shape,
    surface: Surface<'a>,
    origin: Vec3,
    axes: Mat3A,
    rows: [Vec3x4; 3],
    center: Vec3,
}

impl<'a> View<'a> {
    /// The shape is at `origin`. `axes` rotate into its local space, where it has this `center`.
    #[inline]
    pub fn new(
        (shape, surface): (&'a Shape, Surface<'a>),
        origin: Vec3,
        axes: Mat3,
        center: Vec3,
    ) -> Self {
        let rows = [0, 1, 2].map(|row| Vec3x4::splat(axes.row(row)));
        Self { shape, surface, origin, axes: axes.into(), rows, center }
    }
}

#[derive(Clone, Copy)]
pub(super) struct LocalTriangle<'a> {
    pub corners: Vec3x4,
    /// From each corner to the next.
    pub edges: Vec3x4,
    /// The outward normal of each edge in the triangle's plane, as long as that edge.
    pub outward: Vec3x4,
    /// The unit normal of the front face.
    pub front: Vec3,
    /// The unit normal on the side that the centre of the convex shape is on.
    pub normal: Vec3,
    /// The plane is `normal · point = offset`. This is more precise than distant corners are.
    pub offset: f32,
    view: &'a View<'a>,
    index: u32,
}

impl<'a> LocalTriangle<'a> {
    #[inline]
    pub fn new(view: &'a View<'a>, triangle: &Triangle) -> Self {
        let [a, b, c] = triangle.corners;
        let from_origin = Vec3x4::new([a, b, c, c]) - Vec3x4::splat(view.origin);
        let [x, y, z] = &view.rows;
        let corners =
            Vec3x4 { x: x.dot(from_origin), y: y.dot(from_origin), z: z.dot(from_origin) };
        let edges = Vec3x4 { x: next(corners.x), y: next(corners.y), z: next(corners.z) } - corners;

        let (area, a) = (Vec3A::from((b - a).cross(c - a)), Vec3A::from(a));
        let normal = area / area.length();
        let (front, offset) =
            (Vec3::from(view.axes * normal), normal.dot(a - Vec3A::from(view.origin)));
        let side = 1.0_f32.copysign(front.dot(view.center) - offset);
        Self {
            corners,
            edges,
            outward: edges.cross(Vec3x4::splat(front)),
            front,
            normal: front * side,
            offset: offset * side,
            view,
            index: triangle.index,
        }
    }

    /// The triangle after the convex shape has moved by `advance`. Its `normal` keeps its side.
    #[inline]
    pub fn after(&self, advance: Vec3) -> Self {
        let corners = self.corners - Vec3x4::splat(advance);
        Self { corners, offset: self.offset - self.normal.dot(advance), ..*self }
    }

    #[inline]
    pub fn vertices(&self) -> [Vec3; 3] {
        [self.corners.lane(0), self.corners.lane(1), self.corners.lane(2)]
    }

    /// The signed distance of `point` from the plane, positive on the side of the convex shape.
    #[inline]
    pub fn height(&self, point: Vec3) -> f32 {
        self.normal.dot(point) - self.offset
    }

    /// How far `point` is beyond each edge, times the length of that edge.
    #[inline]
    pub fn beyond(&self, point: Vec3) -> Vec4 {
        (Vec3x4::splat(point) - self.corners).dot(self.outward)
    }

    /// Whether `point` projects into the triangle.
    #[inline]
    pub fn covers(&self, point: Vec3) -> bool {
        self.beyond(point).cmple(Vec4::ZERO).all()
    }

    #[inline]
    pub fn material_index(&self) -> u8 {
        self.view.surface.material_index(self.index)
    }

    /// A bit for each edge that is active on the side of the convex shape.
    #[inline]
    pub fn active_edges(&self) -> u32 {
        let side = usize::from(self.front.dot(self.normal) < 0.0);
        let [a, b, c] = self.view.surface.all_edge_angles(self.index);
        let bit = |edge_angles: [EdgeAngle; 2]| u32::from(edge_angles[side].is_active());
        bit(a) | bit(b) << 1 | bit(c) << 2
    }

    /// Whether the shape's `center` is on the other side of the surface than of the triangle's plane. That
    /// of a plank that lies over a ridge can be under the plane of the far slope.
    ///
    /// If so, the way from there to the triangle crosses the surface an odd number of times.
    #[inline(never)]
    pub fn is_over_ridge(&self, center: Vec3) -> bool {
        if self.covers(center) {
            return false;
        }
        let (offsets, edges) = (Vec3x4::splat(center) - self.corners, self.edges);
        let along = (offsets.dot(edges) / edges.dot(edges)).clamp(Vec4::ZERO, Vec4::ONE);
        let apart = offsets - edges * along;
        let nearest = center - apart.lane(argmax_lane(-apart.dot(apart)).0);
        let middle = self.vertices().into_iter().sum::<Vec3>() / 3.0;
        let (direction, length) = (nearest.lerp(middle, INSET) - center).normalize_and_length();

        let View { shape, origin, axes, .. } = *self.view;
        let ray = Ray::new(origin + axes.transpose() * center, axes.transpose() * direction);
        // It ends short of the triangle, and of any copy of that.
        let (ray, mut is_odd) = (ray.max_distance(0.99 * length), false);
        cast_ray_through(&ray, &Placed { shape, pose: Pose::IDENTITY }, |_, _| is_odd = !is_odd);
        is_odd
    }

    /// Whether the support edge or corner along the unit vector `normal` may have that contact
    /// normal, on the side of the convex shape and on the other. An active edge allows the normals
    /// between those of its two faces. Each normal of a corner is within that range for at least one
    /// of the edges that meet there.
    #[inline]
    pub fn allows_normal(&self, normal: Vec3) -> [bool; 2] {
        let wide = Vec3x4::splat(normal);
        let (heights, along, out) =
            (self.corners.dot(wide), self.edges.dot(wide), self.outward.dot(wide));
        let at_top = heights.max(next(heights)).cmpeq(Vec4::splat(heights.max_element()));
        let facing = at_top & out.cmpgt(along.abs() * ALONG_EDGE);
        let square = facing & along.abs().cmple(out * PERPENDICULAR);

        let up = self.edges.dot(self.edges).sqrt() * normal.dot(self.front);
        let cosines = up / (up * up + out * out).sqrt();
        let [a, b, c] = self.view.surface.all_edge_angles(self.index);
        let within = |side: usize, cosines: Vec4| {
            let least = EdgeAngle::cosines([a[side], b[side], c[side], c[side]]);
            least.cmplt(Vec4::ONE) & cosines.cmpge(least)
        };
        let sides = [within(0, cosines), within(1, -cosines)];
        let [front, back] = if facing.any() {
            let edges = if square.any() { square } else { facing };
            sides.map(|allowing| (allowing & edges).any())
        } else {
            // Beyond a sharp tip the normal leans over both edges, and hardly over either.
            let edges = (sides[0] | sides[1]) & at_top & out.cmpgt(Vec4::ZERO);
            let is_beyond_tip = (edges.bitmask() & THREE_LANES).count_ones() >= 2;
            sides.map(|allowing| is_beyond_tip && (allowing & edges).any())
        };
        // Near the triangle's own normal, a ghost would do no harm.
        let is_at_corner = !square.any() && normal.dot(self.front).abs() < SAME_NORMAL;
        if (front || back) && is_at_corner && self.hides_corner(argmax_lane(heights).0, normal) {
            return [false; 2];
        }
        if self.front.dot(self.normal) < 0.0 { [back, front] } else { [front, back] }
    }

    /// Whether any edge leads from this `corner` towards the shape, along `normal`. Where a rim bends
    /// inwards, the edges of one triangle allow normals that those of the next hide.
    #[inline(never)]
    fn hides_corner(&self, corner: usize, normal: Vec3) -> bool {
        let View { surface, axes, .. } = self.view;
        let (corner, normal) =
            (surface.triangle(self.index).corners[corner.min(2)], axes.transpose() * normal);
        let mut is_hidden = false;
        surface.in_box(&Aabb::new(corner, corner), |other| {
            let rises = |&end: &Vec3| {
                (end - corner).dot(normal)
                    > (HIDING_SLOPE * end.distance(corner)).max(HIDING_HEIGHT)
            };
            is_hidden |= other.corners.contains(&corner) && other.corners.iter().any(rises);
        });
        is_hidden
    }
}

/// For each corner, the value of the next.
#[inline]
pub(super) fn next(values: Vec4) -> Vec4 {
    values.yzxx()
}
