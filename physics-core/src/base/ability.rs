//! What a backend can do, and who does it.

use std::fmt;

macro_rules! abilities {
    ($($(#[$doc:meta])* $ability:ident $name:literal,)*) => {
        /// Something a world can do.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Ability {
            $($(#[$doc])* $ability,)*
        }

        impl Ability {
            /// Every ability, in the order in which reports list them.
            pub const ALL: &[Self] = &[$(Self::$ability),*];
        }

        impl fmt::Display for Ability {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.pad(match self {
                    $(Self::$ability => $name,)*
                })
            }
        }
    };
}

abilities! {
    /// Spheres.
    Spheres "spheres",
    /// Boxes.
    Cuboids "boxes",
    /// Capsules.
    Capsules "capsules",
    /// Cylinders.
    Cylinders "cylinders",
    /// Cones, whole or cut off.
    Cones "cones",
    /// Capsules whose ends differ in radius.
    TaperedCapsules "tapered capsules",
    /// Convex hulls.
    ConvexHulls "convex hulls",
    /// Triangle meshes.
    Meshes "meshes",
    /// Heightfields.
    Heightfields "heightfields",
    /// Half spaces.
    Planes "planes",
    /// Bodies that the game moves, and that push others.
    KinematicBodies "kinematic bodies",
    /// The precession and tumbling of spinning bodies.
    GyroscopicMotion "gyroscopic motion",
    /// Damping of velocity.
    Damping "damping",
    /// Locked axes of translation and rotation.
    LockedAxes "locked axes",
    /// Bouncing.
    Restitution "restitution",
    /// Resistance to rolling.
    RollingResistance "rolling resistance",
    /// Surfaces that move, as conveyor belts do.
    Conveyors "conveyors",
    /// More friction for sticking than for sliding.
    StaticFriction "static friction",
    /// Another friction along one axis.
    AxialFriction "axial friction",
    /// Contacts that are springs.
    SoftContacts "soft contacts",
    /// Pairs that ignore each other or have their own surface, and colliders that give way.
    ContactRules "contact rules",
    /// Dynamic bodies that lesser ones cannot push.
    Dominance "dominance",
    /// Colliders that are solid from one side only.
    OneWayColliders "one-way colliders",
    /// A material for each triangle of a mesh or a heightfield.
    TriangleMaterials "triangle materials",
    /// Continuous collision detection (CCD) of fast bodies against moving ones.
    Bullets "bullets",
    /// Islands that fall asleep and wake as one.
    Sleep "sleep",
    /// Fixed joints.
    FixedJoints "fixed joints",
    /// Ball joints.
    BallJoints "ball joints",
    /// Hinges.
    HingeJoints "hinges",
    /// Sliders.
    SliderJoints "sliders",
    /// Rods, ropes and springs between two points.
    DistanceJoints "distance joints",
    /// Wheels with suspension and steering.
    WheelJoints "wheel joints",
    /// Joints with any mix of locked and free axes.
    SixAxisJoints "six-axis joints",
    /// Limits on a joint's position or angle.
    JointLimits "joint limits",
    /// Motors on joints.
    JointMotors "joint motors",
    /// Springs, position motors and soft limits on joints.
    JointSprings "joint springs",
    /// Friction in joints.
    JointFriction "joint friction",
    /// Reading a joint's force and torque, and so breaking it.
    JointReactions "joint reactions",
    /// A broad phase for queries: finding the colliders near a ray or a box.
    SpatialIndex "spatial index",
    /// Spreading a step over several threads. A world without it steps on one, with the same result.
    Threads "threads",
    /// Copying the whole engine, for rolling back.
    Snapshots "snapshots",
    /// Starting afresh from a saved world, with its sleeping bodies asleep.
    Loading "loading",
    /// Going on bit for bit from a save.
    ExactSaves "exact saves",
    /// Positions in double precision, and beyond 100 km.
    LargeWorlds "large worlds",
    /// Editing a heightfield in place.
    TerrainEditing "terrain editing",
    /// Gear, rack-and-pinion, pulley and path joints.
    MachineJoints "machine joints",
}

/// Who supplies an [`Ability`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Support {
    /// The engine itself.
    Engine,
    /// The adapter around the engine, or the fallbacks that it calls.
    Adapter,
    /// Nobody: asking for it is an [`Error::Unsupported`](crate::Error::Unsupported).
    Missing,
    /// The engine in some cases, and the adapter in others.
    Shared,
}

impl fmt::Display for Support {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Engine => "engine",
            Self::Adapter => "adapter",
            Self::Missing => "missing",
            Self::Shared => "both",
        })
    }
}
