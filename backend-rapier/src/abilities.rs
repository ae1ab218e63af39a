//! What Rapier does itself, and what the adapter adds.

use physics_core::{Ability, Support};

pub(crate) fn support(ability: Ability) -> Support {
    match ability {
        Ability::Spheres
        | Ability::Cuboids
        | Ability::Capsules
        | Ability::Cylinders
        | Ability::ConvexHulls
        | Ability::Meshes
        | Ability::Heightfields
        | Ability::Planes
        | Ability::Conveyors
        | Ability::KinematicBodies
        | Ability::Damping
        | Ability::LockedAxes
        | Ability::Restitution
        | Ability::Sleep
        | Ability::FixedJoints
        | Ability::BallJoints
        | Ability::HingeJoints
        | Ability::SliderJoints
        | Ability::DistanceJoints
        | Ability::SixAxisJoints
        | Ability::JointSprings
        | Ability::JointLimits
        | Ability::JointMotors
        | Ability::SpatialIndex
        | Ability::Snapshots
        | Ability::Loading
        | Ability::Threads => Support::Engine,
        Ability::Bullets
        | Ability::GyroscopicMotion
        | Ability::RollingResistance
        | Ability::OneWayColliders
        | Ability::TriangleMaterials => Support::Adapter,
        Ability::WheelJoints | Ability::JointFriction | Ability::JointReactions => Support::Adapter,
        _ => Support::Missing,
    }
}
