//! What ODE does itself, and what the adapter adds.

use physics_core::{Ability, Support};

pub fn support(ability: Ability) -> Support {
    use Ability::*;
    match ability {
        Spheres | Cuboids | Capsules | Cylinders | Planes => Support::Engine,
        KinematicBodies | RollingResistance | Conveyors => Support::Engine,
        FixedJoints | BallJoints | HingeJoints => Support::Engine,
        JointLimits | JointMotors | JointSprings | JointFriction | JointReactions => {
            Support::Engine
        }
        ConvexHulls | Meshes | Heightfields | Snapshots | Loading => Support::Adapter,
        OneWayColliders | TriangleMaterials | Bullets => Support::Adapter,
        SliderJoints | DistanceJoints | WheelJoints | SixAxisJoints => Support::Adapter,
        GyroscopicMotion | Damping | LockedAxes | Restitution | Sleep | SpatialIndex => {
            Support::Adapter
        }
        _ => Support::Missing,
    }
}
