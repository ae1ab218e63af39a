//! The difference between one body's poses in two runs.

use physics_api::Pose;
use physics_api::backend::math;
use serde::Serialize;

/// Two runs of a body have parted when either of these is exceeded. It is about what a player would
/// see.
pub const THRESHOLD: Gap = Gap { distance: 0.05, angle: 5_f32.to_radians() };

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Gap {
    /// The distance between the origins, in m.
    pub distance: f32,
    /// The angle between the rotations, in radians.
    pub angle: f32,
}

impl Gap {
    pub fn between(one: Pose, other: Pose) -> Self {
        let turn = math::turn(one.relative_to(&other).rotation);
        Self { distance: one.position.distance(other.position), angle: turn.length() }
    }

    pub fn exceeds(self, limit: Self) -> bool {
        self.max(limit) != limit
    }

    pub fn max(self, other: Self) -> Self {
        self.combine(other, f32::max)
    }

    /// Applies `rule` to the distances, and to the angles.
    pub fn combine(self, other: Self, rule: impl Fn(f32, f32) -> f32) -> Self {
        Self { distance: rule(self.distance, other.distance), angle: rule(self.angle, other.angle) }
    }
}

#[cfg(test)]
mod tests {
    use physics_api::glam::{Quat, Vec3};

    use super::*;

    #[test]
    fn a_quaternion_and_its_negative_are_the_same_rotation() {
        let one = Pose::new(Vec3::X * 3.0, Quat::from_rotation_y(0.5));
        let gap = Gap::between(one, Pose::new(Vec3::Y * 4.0, -Quat::from_rotation_y(0.7)));
        assert!(gap.distance == 5.0 && (gap.angle - 0.2).abs() < 1e-6, "{gap:?}");
    }
}
