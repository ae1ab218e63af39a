//! A convex shape in the space of a pair: its support points, faces and edges.

use glam::{Mat3, Vec2, Vec3};
use smallvec::SmallVec;

use super::capsule_cuboid::edge_towards;
use super::capsules::{SAME_NORMAL, Segment};
use crate::geometry::support::{Convex, Core};
use crate::{Geometry, Hull, Pose, Taper};

/// A cylinder that leans by less than this sine stands on points that are fixed on its rim, so that
/// its contacts are the same each step.
const UPRIGHT: f32 = 1e-3;
/// The cosines and sines of one quarter of the 16-gon that approximates a cylinder's rim.
const QUARTER_RIM: [Vec2; 4] = [
    Vec2::X,
    Vec2::new(0.923_879_5, 0.382_683_43),
    Vec2::splat(std::f32::consts::FRAC_1_SQRT_2),
    Vec2::new(0.382_683_43, 0.923_879_5),
];

/// A point, the ends of an edge, or the corners of a face. Only hulls with large faces allocate.
pub(crate) type SupportFace = SmallVec<[Vec3; 32]>;

/// A pose as a matrix, which transforms many points faster.
#[derive(Clone, Copy)]
pub(crate) struct Frame {
    pub axes: Mat3,
    pub position: Vec3,
}

impl Frame {
    #[inline]
    pub fn new(pose: &Pose) -> Self {
        Self { axes: Mat3::from_quat(pose.rotation), position: pose.position }
    }

    #[inline]
    pub fn inverse(&self) -> Self {
        let axes = self.axes.transpose();
        Self { axes, position: axes * -self.position }
    }

    #[inline]
    pub fn point(&self, local: Vec3) -> Vec3 {
        self.position + self.axes * local
    }
}

#[derive(Clone, Copy)]
pub(crate) struct ConvexShape<'a> {
    pub convex: Convex<'a>,
    pub half_thickness: f32,
    /// Its pose in the pair's space, or `None` if that is its own local space.
    pub frame: Option<Frame>,
}

impl<'a> ConvexShape<'a> {
    /// The shape in its local space, if it is convex.
    #[inline]
    pub fn new(geometry: &'a Geometry) -> Option<Self> {
        let half_thickness = geometry.half_thickness();
        Some(Self { convex: geometry.convex()?, half_thickness, frame: None })
    }

    /// A triangle. Tolerances follow the thinner shape of a pair, so it counts as thick.
    #[inline]
    pub fn triangle(corners: [Vec3; 3]) -> Self {
        let convex = Convex { core: Core::Triangle(corners), radius: 0.0 };
        Self { convex, half_thickness: f32::MAX, frame: None }
    }

    #[inline]
    pub fn at(self, pose: &Pose) -> Self {
        Self { frame: Some(Frame::new(pose)), ..self }
    }

    #[inline]
    pub fn point(&self, local: Vec3) -> Vec3 {
        self.frame.as_ref().map_or(local, |frame| frame.point(local))
    }

    #[inline]
    pub fn direction(&self, local: Vec3) -> Vec3 {
        self.frame.as_ref().map_or(local, |frame| frame.axes * local)
    }

    #[inline]
    pub fn local_direction(&self, direction: Vec3) -> Vec3 {
        self.frame.as_ref().map_or(direction, |frame| frame.axes.mul_transpose_vec3(direction))
    }

    #[inline]
    pub fn local_point(&self, point: Vec3) -> Vec3 {
        self.local_direction(self.frame.as_ref().map_or(point, |frame| point - frame.position))
    }

    /// A point well inside the shape.
    #[inline]
    pub fn center(&self) -> Vec3 {
        self.point(match self.convex.core {
            Core::Hull(hull) => hull.center,
            Core::Triangle([a, b, c]) => (a + b + c) / 3.0,
            Core::Taper(_) => self.convex.taper().map_or(Vec3::ZERO, |taper| taper.center()),
            Core::Cuboid(_) | Core::Cylinder { .. } => Vec3::ZERO,
        })
    }

    /// The support point: the farthest along the unit vector `direction`.
    #[inline]
    pub fn support(&self, direction: Vec3) -> Vec3 {
        self.point(self.local_support(self.local_direction(direction)))
    }

    /// The support point in local space, for a local `direction`.
    #[inline]
    pub fn local_support(&self, direction: Vec3) -> Vec3 {
        match self.convex.core {
            Core::Cuboid(half_size) => {
                half_size.copysign(direction) + direction * self.convex.radius
            }
            Core::Hull(hull) => hull.support(direction),
            Core::Cylinder { .. } | Core::Taper(_) | Core::Triangle(_) => {
                self.convex.support(direction)
            }
        }
    }

    /// Whether it is a ball or a capsule, tapered or not.
    #[inline]
    pub fn is_round(&self) -> bool {
        self.convex.radius > 0.0
    }

    #[inline]
    pub fn is_ball(&self) -> bool {
        matches!(self.convex.core, Core::Cuboid(Vec3::ZERO))
    }

    /// The outward normal of the flat face most aligned with `direction`, or zero if there is none.
    #[inline]
    pub fn face_normal(&self, direction: Vec3) -> Vec3 {
        let local = self.local_direction(direction);
        let facing = |normal: Vec3| normal * normal.dot(local).signum();
        self.direction(match self.convex.core {
            _ if self.is_round() => Vec3::ZERO,
            Core::Cuboid(_) => facing(Vec3::AXES[local.abs().max_position()]),
            Core::Taper(cone) if cone.radii[usize::from(local.y > 0.0)] == 0.0 => Vec3::ZERO,
            Core::Cylinder { .. } | Core::Taper(_) => facing(Vec3::Y),
            Core::Hull(hull) => hull.flat(hull.face_towards(local)).normal,
            Core::Triangle([a, b, c]) => facing((b - a).cross(c - a).normalize_or_zero()),
        })
    }

    /// Fills an empty `polygon` with the support face in `direction`: the flattest feature that
    /// contains the support point. A face is anticlockwise from outside.
    #[inline]
    pub fn support_face(&self, direction: Vec3, polygon: &mut SupportFace) {
        let local = self.local_direction(direction);
        match self.convex.core {
            Core::Cuboid(Vec3::ZERO) => polygon.push(local * self.convex.radius),
            Core::Cuboid(half_axis) if self.is_round() => {
                let side = local * self.convex.radius;
                polygon.extend_from_slice(&[side - half_axis, side + half_axis]);
            }
            Core::Cuboid(half_size) => polygon.extend_from_slice(&cuboid_face(half_size, local)),
            Core::Cylinder { radius, half_length } => {
                cylinder_face(radius, half_length, local, polygon);
            }
            Core::Taper(core) => taper_face(&core, self.convex.radius, local, polygon),
            Core::Hull(hull) => {
                polygon.extend_from_slice(&hull.flat(hull_face(hull, local)).outline)
            }
            Core::Triangle([a, b, c]) => {
                let is_front = (b - a).cross(c - a).dot(local) >= 0.0;
                polygon.extend_from_slice(&if is_front { [a, b, c] } else { [a, c, b] });
            }
        }
        if let Some(frame) = &self.frame {
            polygon.iter_mut().for_each(|corner| *corner = frame.point(*corner));
        }
    }

    /// The edge or straight side that faces most nearly in `direction`.
    pub fn support_edge(&self, direction: Vec3) -> Option<Segment> {
        let local = self.local_direction(direction);
        let around = |half_axis, radius| Segment { center: Vec3::ZERO, half_axis, radius };
        let line = match self.convex.core {
            Core::Cuboid(half_axis) if self.is_round() => around(half_axis, self.convex.radius),
            Core::Cuboid(half_size) => edge_towards(half_size, local, local.abs().min_position()),
            Core::Cylinder { .. } if local.y.abs() > 0.1 => return None,
            Core::Cylinder { radius, half_length } => around(Vec3::Y * half_length, radius),
            Core::Taper(_) => taper_side(&self.convex.taper()?, local)?,
            Core::Hull(hull) => {
                let ends = hull.edge_towards(local).vertices;
                let [from, to] = ends.map(|end| hull.vertices()[usize::from(end)]);
                Segment::edge(from, to)
            }
            Core::Triangle(corners) => {
                let top = Vec3::from(corners.map(|corner| corner.dot(local))).max_position();
                let [top, one, other] = [0, 1, 2].map(|step| corners[(top + step) % 3]);
                let slope = |to: Vec3| (to - top).normalize_or_zero().dot(local);
                Segment::edge(top, if slope(one) >= slope(other) { one } else { other })
            }
        };
        let (center, half_axis) = (self.point(line.center), self.direction(line.half_axis));
        Some(Segment { center, half_axis, ..line })
    }
}

#[inline]
fn cuboid_face(half_size: Vec3, direction: Vec3) -> [Vec3; 4] {
    let axis = direction.abs().max_position();
    let half_axis = |step: usize| Vec3::AXES[(axis + step) % 3] * half_size;
    let sign = direction[axis].signum();
    let (center, u, v) = (half_axis(0) * sign, half_axis(1), half_axis(2) * sign);
    [center + u + v, center - u + v, center - u - v, center + u - v]
}

/// The face most aligned with `direction` may contain neither the support vertex nor the support
/// edge. This face contains both.
#[inline]
pub(crate) fn hull_face(hull: &Hull, direction: Vec3) -> usize {
    let [left, right] = hull.edge_towards(direction).faces.map(usize::from);
    let facing = |face: usize| hull.faces()[face].normal.dot(direction);
    if facing(left) >= facing(right) { left } else { right }
}

/// A line along the side, or points around one rim. Both start from the support point, so that a
/// rolling cylinder feels no corners.
fn cylinder_face(radius: f32, half_length: f32, direction: Vec3, polygon: &mut SupportFace) {
    let across = direction.with_y(0.0);
    let sine = across.length();
    if sine > direction.y.abs() {
        let outward = across * (radius / sine);
        polygon.extend_from_slice(&[outward.with_y(-half_length), outward.with_y(half_length)]);
    } else {
        rim(radius, half_length, direction, polygon);
    }
}

/// Likewise for the `core` of a taper with this convex `radius`. Only a flat end has a rim.
fn taper_face(core: &Taper, radius: f32, direction: Vec3, polygon: &mut SupportFace) {
    let end_radius = core.radii[usize::from(direction.y > 0.0)];
    let facing = in_profile(direction).dot(core.side().normal.as_vec2());
    if core.is_round || end_radius == 0.0 || facing > direction.y.abs() {
        let ends = core.end_supports(direction.as_dvec3());
        polygon.extend(ends.map(|end| end.as_vec3() + direction * radius));
    } else {
        rim(end_radius, core.half_length, direction, polygon);
    }
}

/// The line along a taper's surface that faces in `direction`, if its side nearly does.
fn taper_side(taper: &Taper, direction: Vec3) -> Option<Segment> {
    let (side, outward) = (taper.side(), direction.with_y(0.0).try_normalize()?);
    let [from, to] = side.ends.map(|end| (outward * end.x as f32).with_y(end.y as f32));
    (from != to && in_profile(direction).dot(side.normal.as_vec2()) > SAME_NORMAL)
        .then(|| Segment::edge(from, to))
}

/// The parts of `direction` across the Y axis and along it.
fn in_profile(direction: Vec3) -> Vec2 {
    Vec2::new(direction.with_y(0.0).length(), direction.y)
}

/// Points around the flat end that faces in `direction`, starting from its support point.
#[inline]
fn rim(radius: f32, half_length: f32, direction: Vec3, polygon: &mut SupportFace) {
    let across = Vec2::new(direction.x, direction.z);
    let sine = across.length();
    let outward = if sine > UPRIGHT { across * (radius / sine) } else { Vec2::X * radius };
    let at = |rim: Vec2, y: f32| Vec3::new(rim.x, y, rim.y);
    // On a leaning rim, contacts just ahead of the rolling point would brake it.
    let quarter = &QUARTER_RIM[..if direction.y.abs() > SAME_NORMAL { 4 } else { 1 }];
    let sign = direction.y.signum();
    let (mut u, mut v) = (outward, outward.perp() * -sign);
    for _ in 0..4 {
        polygon.extend(quarter.iter().map(|turn| at(u * turn.x + v * turn.y, half_length * sign)));
        (u, v) = (v, -u);
    }
}

/// A separating axis: the direction of two shapes' greatest separation, or least penetration.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Axis {
    /// From the first shape to the second.
    pub normal: Vec3,
    /// A lower bound on the shapes' distance.
    pub separation: f32,
    /// The second shape's closest or deepest point, if it is known.
    pub witness: Option<Vec3>,
}

impl Axis {
    #[inline]
    pub fn new(normal: Vec3, separation: f32) -> Self {
        Self { normal, separation, witness: None }
    }

    /// Finds the axis by GJK and EPA. `pose` is the second shape's, relative to the first.
    pub fn search(first: &ConvexShape<'_>, second: &ConvexShape<'_>, pose: &Pose) -> Option<Self> {
        let found =
            crate::collision::distance::closest_or_deepest(&first.convex, &second.convex, pose)?;
        Some(Self {
            normal: found.normal,
            separation: found.distance,
            witness: Some(found.points[1]),
        })
    }
}
