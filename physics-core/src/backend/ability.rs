//! What a backend can do, and who does it.

use std::fmt;

/// Something a world can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Ability {
    /// Spheres.
    Spheres,
    /// Boxes.
    Cuboids,
    /// Capsules.
    Capsules,
    /// Cylinders.
    Cylinders,
    /// Convex hulls.
    ConvexHulls,
    /// Triangle meshes.
    Meshes,
    /// Heightfields.
    Heightfields,
    /// Half spaces.
    Planes,
    /// Bodies that the game moves, and that push others.
    KinematicBodies,
    /// The precession and tumbling of spinning bodies.
    GyroscopicMotion,
    /// Damping of velocity.
    Damping,
    /// Locked axes of translation and rotation.
    LockedAxes,
    /// Bouncing.
    Restitution,
    /// Resistance to rolling.
    RollingResistance,
    /// Surfaces that move, as conveyor belts do.
    Conveyors,
    /// Colliders that are solid from one side only.
    OneWayColliders,
    /// A material for each triangle of a mesh or a heightfield.
    TriangleMaterials,
    /// Fast bodies that do not pass through moving ones.
    Bullets,
    /// Islands that fall asleep and wake as one.
    Sleep,
    /// Fixed joints.
    FixedJoints,
    /// Ball joints.
    BallJoints,
    /// Hinges.
    HingeJoints,
    /// Sliders.
    SliderJoints,
    /// Rods, ropes and springs between two points.
    DistanceJoints,
    /// Wheels with suspension and steering.
    WheelJoints,
    /// Joints with any mix of locked and free axes.
    SixAxisJoints,
    /// Limits on a joint's travel.
    JointLimits,
    /// Motors on joints.
    JointMotors,
    /// Springs, position motors and soft limits on joints.
    JointSprings,
    /// Friction in joints.
    JointFriction,
    /// Reading what a joint bears, and so breaking it.
    JointReactions,
    /// Finding the colliders near a ray or a box.
    SpatialIndex,
    /// Spreading a step over several threads. A world without it steps on one, with the same result.
    Threads,
    /// Copying the whole engine, for rolling back.
    Snapshots,
    /// Starting afresh from a saved world, with its sleeping bodies asleep.
    Loading,
}

impl Ability {
    /// Every ability, in the order in which reports list them.
    pub const ALL: &[Self] = &[
        Self::Spheres,
        Self::Cuboids,
        Self::Capsules,
        Self::Cylinders,
        Self::ConvexHulls,
        Self::Meshes,
        Self::Heightfields,
        Self::Planes,
        Self::KinematicBodies,
        Self::GyroscopicMotion,
        Self::Damping,
        Self::LockedAxes,
        Self::Restitution,
        Self::RollingResistance,
        Self::Conveyors,
        Self::OneWayColliders,
        Self::TriangleMaterials,
        Self::Bullets,
        Self::Sleep,
        Self::FixedJoints,
        Self::BallJoints,
        Self::HingeJoints,
        Self::SliderJoints,
        Self::DistanceJoints,
        Self::WheelJoints,
        Self::SixAxisJoints,
        Self::JointLimits,
        Self::JointMotors,
        Self::JointSprings,
        Self::JointFriction,
        Self::JointReactions,
        Self::SpatialIndex,
        Self::Threads,
        Self::Snapshots,
        Self::Loading,
    ];
}

impl fmt::Display for Ability {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Spheres => "spheres",
            Self::Cuboids => "boxes",
            Self::Capsules => "capsules",
            Self::Cylinders => "cylinders",
            Self::ConvexHulls => "convex hulls",
            Self::Meshes => "meshes",
            Self::Heightfields => "heightfields",
            Self::Planes => "planes",
            Self::KinematicBodies => "kinematic bodies",
            Self::GyroscopicMotion => "gyroscopic motion",
            Self::Damping => "damping",
            Self::LockedAxes => "locked axes",
            Self::Restitution => "restitution",
            Self::RollingResistance => "rolling resistance",
            Self::Conveyors => "conveyors",
            Self::OneWayColliders => "one-way colliders",
            Self::TriangleMaterials => "triangle materials",
            Self::Bullets => "bullets",
            Self::Sleep => "sleep",
            Self::FixedJoints => "fixed joints",
            Self::BallJoints => "ball joints",
            Self::HingeJoints => "hinges",
            Self::SliderJoints => "sliders",
            Self::DistanceJoints => "distance joints",
            Self::WheelJoints => "wheel joints",
            Self::SixAxisJoints => "six-axis joints",
            Self::JointLimits => "joint limits",
            Self::JointMotors => "joint motors",
            Self::JointSprings => "joint springs",
            Self::JointFriction => "joint friction",
            Self::JointReactions => "joint reactions",
            Self::SpatialIndex => "spatial index",
            Self::Threads => "threads",
            Self::Snapshots => "snapshots",
            Self::Loading => "loading",
        })
    }
}

/// Who supplies an [`Ability`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Support {
    /// The engine itself.
    Engine,
    /// The adapter around the engine.
    Adapter,
    /// Nobody: asking for it is an [`Error::Unsupported`](crate::Error::Unsupported).
    Missing,
}

impl fmt::Display for Support {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Engine => "engine",
            Self::Adapter => "adapter",
            Self::Missing => "missing",
        })
    }
}
