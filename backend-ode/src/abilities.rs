//! What ODE does itself, and what the adapter adds.

use physics_core::{Ability, Support};

pub fn support(ability: Ability) -> Support {
    use Ability::*;
    match ability {
        Spheres | Cuboids | Capsules | Cylinders | Planes => Support::Engine,
        RollingResistance | Conveyors => Support::Engine,
        ConvexHulls | Meshes | Heightfields => Support::Adapter,
        OneWayColliders | TriangleMaterials | Bullets => Support::Adapter,
        KinematicBodies | FixedJoints | BallJoints | HingeJoints | JointLimits | JointMotors => {
            Support::Engine
        }
        GyroscopicMotion | Damping | LockedAxes | Restitution | Sleep | SpatialIndex => {
            Support::Adapter
        }
        _ => Support::Missing,
    }
}
