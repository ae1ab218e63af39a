//! The faces of a piece near a contact point, whatever kind of shape it is.

use glam::Vec3;
use smallvec::{SmallVec, smallvec};

use crate::collision::convex::polytope::Polytope;
use crate::collision::convex::shape::ConvexShape;
use crate::{Aabb, EdgeAngle, Geometry};

/// A face of a box or hull, the end of a cylinder or a cone, or one side of a triangle.
pub(super) struct Face {
    pub normal: Vec3,
    /// Anticlockwise, each with whether the edge that leaves it is active: convex or open.
    corners: SmallVec<[(Vec3, bool); 4]>,
}

pub(super) type Faces = SmallVec<[Face; 8]>;

pub(super) struct Edge {
    pub ends: [Vec3; 2],
    /// Its unit normal in the plane of its face.
    pub outward: Vec3,
    pub is_active: bool,
}

/// The faces with an active edge that have `point` at most `range` behind them, or `tolerance`
/// before them. The nearest comes first.
pub(super) fn near(geometry: &Geometry, point: Vec3, range: f32, tolerance: f32) -> Faces {
    let mut faces = Faces::new();
    let mut add = |normal: Vec3, corners| {
        let face = Face { normal, corners };
        if (-tolerance..range).contains(&face.depth(point)) && face.corners.iter().any(|it| it.1) {
            faces.push(face);
        }
    };
    if let Some(surface) = geometry.surface() {
        surface.in_box(&Aabb::around(point, Vec3::splat(range)), |triangle| {
            let ([a, b, c], angles) = (triangle.corners, surface.all_edge_angles(triangle.index));
            let [ab, bc, ca] = angles.map(|sides| sides.map(EdgeAngle::is_active));
            add(triangle.normal(), smallvec![(a, ab[0]), (b, bc[0]), (c, ca[0])]);
            add(-triangle.normal(), smallvec![(a, ca[1]), (c, bc[1]), (b, ab[1])]);
        });
    } else if let Some(polytope) = ConvexShape::new(geometry).as_ref().and_then(Polytope::new) {
        for face in polytope.hull.faces() {
            add(face.normal, polytope.corners(face).map(|corner| (corner, true)).collect());
        }
    } else {
        let (radii, half_length) = match *geometry {
            Geometry::Cylinder { radius, half_length } => ([radius; 2], half_length),
            Geometry::Cone { radii, half_length } => (radii, half_length),
            _ => return faces,
        };
        for (radius, side) in radii.into_iter().zip([-1.0, 1.0]).filter(|it| it.0 > 0.0) {
            add(Vec3::Y * side, disc(radius, half_length * side, point));
        }
    }
    faces.sort_unstable_by(|one, other| one.depth(point).total_cmp(&other.depth(point)));
    faces
}

/// The flat end of a cylinder or a cone at this `level`, as a polygon whose one active edge is the tangent
/// nearest to `point`.
fn disc(radius: f32, level: f32, point: Vec3) -> SmallVec<[(Vec3, bool); 4]> {
    let outward = point.with_y(0.0).normalize_or(Vec3::X) * radius;
    let along = Vec3::Y.cross(outward) * level.signum();
    let corners = [[1.0, -0.3], [1.0, 0.3], [0.0, 1.0], [-1.0, 0.0], [0.0, -1.0]];
    let place = |([x, y], at): ([f32; 2], u8)| ((outward * x + along * y).with_y(level), at == 0);
    corners.into_iter().zip(0..).map(place).collect()
}

impl Face {
    /// How far `point` is behind its plane.
    pub fn depth(&self, point: Vec3) -> f32 {
        self.normal.dot(self.corners[0].0 - point)
    }

    pub fn edges(&self) -> impl Iterator<Item = Edge> {
        let ends = self.corners.iter().zip(self.corners.iter().cycle().skip(1));
        ends.map(|(&(from, is_active), &(to, _))| {
            let outward = (to - from).cross(self.normal).normalize_or_zero();
            Edge { ends: [from, to], outward, is_active }
        })
    }
}

impl Edge {
    pub fn nearest(&self, point: Vec3) -> Vec3 {
        let [from, to] = self.ends;
        from.lerp(to, ((point - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0))
    }
}
