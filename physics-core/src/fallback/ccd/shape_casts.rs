//! Whether two colliders overlapped at any time in a step, by shape casts along straight segments.

use glam::Vec3;

use super::BodySweep;
use crate::collide::Placed;
use crate::{Aabb, Pose, Shape, query};

/// The most straight segments that the path of a turning collider is cut into.
const MAX_SEGMENTS: f32 = 32.0;

/// A collider's motion through a step.
#[derive(Clone, Copy, Debug)]
pub struct SweptShape<'a> {
    /// Its shape.
    pub shape: &'a Shape,
    /// Its pose, relative to its body's centre of mass.
    pub offset: Pose,
    /// Its body's motion.
    pub sweep: BodySweep,
}

impl<'a> SweptShape<'a> {
    /// Whether it may tunnel through something, and not just clip a corner.
    pub fn is_fast(&self) -> bool {
        self.sweep.translation.length() + self.arc() > self.shape.geometry().half_thickness()
    }

    /// A box that holds it all through the step.
    pub fn bounds(&self) -> Aabb {
        self.at(0.0).bounds().grown(self.arc()).swept(self.sweep.translation)
    }

    /// Whether it overlaps `other` at any time.
    pub fn hits(&self, other: &Self) -> bool {
        let segments = self.segments().max(other.segments());
        (0..segments as u32).any(|segment| {
            let [from, to] = [segment, segment + 1].map(|end| end as f32 / segments);
            let (one, other, next) = (self.at(from), other.at(from), [self.at(to), other.at(to)]);
            let translation = (next[0].pose.position - one.pose.position)
                - (next[1].pose.position - other.pose.position);
            let (direction, length) = translation.normalize_and_length();
            let hit = if one.shape.geometry().has_volume() {
                query::cast_shape(&one, direction, length, &other)
            } else {
                query::cast_shape(&other, -direction, length, &one)
            };
            hit.is_some() || query::overlaps(&one, &other, 0.0)
        })
    }

    fn at(&self, fraction: f32) -> Placed<'a> {
        let body = self.sweep.advance(&Pose::new(self.sweep.center, self.sweep.rotation), fraction);
        Placed { shape: self.shape, pose: body * self.offset }
    }

    /// The longest arc along which the turn advances its surface.
    fn arc(&self) -> f32 {
        let center = self.offset.inverse_transform_point(Vec3::ZERO);
        (self.sweep.turn.length() + self.sweep.twist.length())
            * self.shape.geometry().swing_about(center)
    }

    /// Enough segments that the turn within one tunnels through nothing.
    fn segments(&self) -> f32 {
        let half_thickness = self.shape.geometry().half_thickness().max(f32::MIN_POSITIVE);
        (self.arc() / half_thickness).ceil().clamp(1.0, MAX_SEGMENTS)
    }
}
