//! What the engine can do.

use physics_core::{Ability, Support};

pub fn support(ability: Ability) -> Support {
    match ability {
        Ability::Spheres
        | Ability::Cuboids
        | Ability::Capsules
        | Ability::Cylinders
        | Ability::ConvexHulls
        | Ability::Meshes
        | Ability::Heightfields
        | Ability::Planes
        | Ability::KinematicBodies
        | Ability::GyroscopicMotion
        | Ability::Damping
        | Ability::LockedAxes
        | Ability::Restitution
        | Ability::RollingResistance
        | Ability::Conveyors
        | Ability::OneWayColliders
        | Ability::TriangleMaterials
        | Ability::Bullets
        | Ability::Sleep
        | Ability::FixedJoints
        | Ability::BallJoints
        | Ability::HingeJoints
        | Ability::SliderJoints
        | Ability::DistanceJoints
        | Ability::WheelJoints
        | Ability::SixAxisJoints
        | Ability::JointLimits
        | Ability::JointMotors
        | Ability::JointSprings
        | Ability::JointFriction
        | Ability::JointReactions
        | Ability::SpatialIndex
        | Ability::Snapshots
        | Ability::Loading
        | Ability::Threads => Support::Engine,
        _ => Support::Missing,
    }
}
