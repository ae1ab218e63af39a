//! What ODE does itself, and what the adapter adds.

use physics_core::{Ability, Support};

pub fn support(ability: Ability) -> Support {
    use Ability::*;
    match ability {
        Spheres | Cuboids | Capsules | KinematicBodies | FixedJoints | BallJoints | HingeJoints
        | JointLimits | JointMotors | JointSprings | JointFriction | JointReactions => {
            Support::Engine
        }
        SliderJoints | DistanceJoints | WheelJoints | SixAxisJoints | GyroscopicMotion
        | Damping | LockedAxes | Restitution | Sleep | SpatialIndex => Support::Adapter,
        _ => Support::Missing,
    }
}
