//! A convex shape in the axes in which a pair is worked out.

use glam::{Mat3, Vec3};

use crate::geometry::support::{Convex, Core};
use crate::{Geometry, Pose};

/// A pose as a matrix, which is quicker for many points.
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
pub(crate) struct Solid<'a> {
    pub convex: Convex<'a>,
    pub half_thickness: f32,
    /// Where it is, unless the axes are its own.
    pub frame: Option<Frame>,
}

impl<'a> Solid<'a> {
    /// In its own axes, if it has volume.
    #[inline]
    pub fn new(geometry: &'a Geometry) -> Option<Self> {
        let half_thickness = geometry.half_thickness();
        Some(Self { convex: geometry.convex()?, half_thickness, frame: None })
    }

    /// A triangle. It is not what limits the precision of a pair, so it counts as thick.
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

    /// A point well inside it.
    #[inline]
    pub fn center(&self) -> Vec3 {
        self.point(match self.convex.core {
            Core::Hull(hull) => hull.center,
            Core::Triangle([a, b, c]) => (a + b + c) / 3.0,
            Core::Cuboid(_) | Core::Cylinder { .. } => Vec3::ZERO,
        })
    }

    /// Its farthest point along the unit vector `direction`.
    #[inline]
    pub fn support(&self, direction: Vec3) -> Vec3 {
        self.point(self.local_support(self.local_direction(direction)))
    }

    /// Likewise, in its own axes.
    #[inline]
    pub fn local_support(&self, direction: Vec3) -> Vec3 {
        match self.convex.core {
            Core::Cuboid(half_size) => {
                half_size.copysign(direction) + direction * self.convex.radius
            }
            Core::Hull(hull) => hull.support(direction),
            Core::Cylinder { .. } | Core::Triangle(_) => self.convex.support(direction),
        }
    }

    /// Whether it is a ball or a capsule.
    #[inline]
    pub fn is_round(&self) -> bool {
        self.convex.radius > 0.0
    }

    #[inline]
    pub fn is_ball(&self) -> bool {
        matches!(self.convex.core, Core::Cuboid(Vec3::ZERO))
    }
}

/// The direction in which two shapes are farthest apart, or least deep in each other.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Axis {
    /// From the first to the second.
    pub normal: Vec3,
    /// They are at least this far apart.
    pub gap: f32,
    /// The closest or deepest point of the second, if it is known.
    pub witness: Option<Vec3>,
}

impl Axis {
    #[inline]
    pub fn new(normal: Vec3, gap: f32) -> Self {
        Self { normal, gap, witness: None }
    }

    /// By the general search. `pose` is that of the second in the axes of the first.
    pub fn search(first: &Solid<'_>, second: &Solid<'_>, pose: &Pose) -> Option<Self> {
        let found =
            crate::collision::distance::closest_or_deepest(&first.convex, &second.convex, pose)?;
        Some(Self { normal: found.normal, gap: found.distance, witness: Some(found.points[1]) })
    }
}
