//! Composing transforms, with the same bits on every platform.

use bevy_math::{Mat3, Quat, Vec3};
use bevy_transform::components::Transform;
use physics_api::Pose;
use physics_api::backend::math;

/// An affine map, split into the rigid part that the world takes and the part that shapes take.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Placement {
    pub pose: Pose,
    /// Scale and shear, which apply before the pose.
    pub stretch: Mat3,
}

impl Placement {
    pub const IDENTITY: Self = Self::stretched(Mat3::IDENTITY);

    pub const fn stretched(stretch: Mat3) -> Self {
        Self { pose: Pose::IDENTITY, stretch }
    }

    /// Whether it scales alike in every direction.
    pub fn is_even(&self) -> bool {
        self.stretch == Mat3::from_diagonal(Vec3::splat(self.stretch.x_axis.x))
    }

    /// Where a child is that has the transform `local`.
    pub fn child(&self, local: &Transform) -> Self {
        // An even scale is the same in any axes, and must not pick up rounding errors.
        let inherited = if self.is_even() {
            self.stretch
        } else {
            let axes = Mat3::from_quat(math::normalize(local.rotation));
            axes.transpose() * self.stretch * axes
        };
        Self {
            pose: self.pose * Pose::new(self.stretch * local.translation, local.rotation),
            stretch: inherited * Mat3::from_diagonal(local.scale),
        }
    }

    /// The local pose that puts a child at `pose`, unless this placement is flat or not finite.
    pub fn local(&self, pose: Pose) -> Option<Pose> {
        let Pose { position, rotation } = pose.relative_to(&self.pose);
        let inverse = self.stretch.determinant().is_normal().then(|| self.stretch.inverse())?;
        Some(Pose::new(inverse * position, rotation)).filter(|local| local.position.is_finite())
    }
}

impl From<&Transform> for Placement {
    fn from(transform: &Transform) -> Self {
        let pose = Pose::new(transform.translation, transform.rotation);
        Self { pose, stretch: Mat3::from_diagonal(transform.scale) }
    }
}

/// The shortest rotation from the unit vector `from` to the direction `to`. If `to` has no
/// direction it is NaN, which the world refuses.
pub(crate) fn rotation_between(from: Vec3, to: Vec3) -> Quat {
    let Some(to) = to.try_normalize() else { return Quat::NAN };
    // Two half turns, about `from` and about the bisector. Any bisector serves opposite directions.
    let bisector = (from + to).try_normalize().unwrap_or_else(|| math::perpendicular(from));
    Quat::from_vec4(from.cross(bisector).extend(from.dot(bisector)))
}
