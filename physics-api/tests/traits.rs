//! The traits that games rely on, which a private field can take away unnoticed. The compiler
//! checks these, so there is nothing to run.

use std::fmt::{Debug, Display};
use std::hash::Hash;

use physics_api::import::{ImportError, ImportOptions, Instance, Scene};
use physics_api::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

macro_rules! assert_traits {
    ($bounds:tt: $($type:ty),+ $(,)?) => { $(assert_traits!(@one $bounds $type);)+ };
    (@one [$($bounds:tt)+] $type:ty) => {
        const _: fn() = || {
            fn has<T: Debug + $($bounds)+>() {}
            has::<$type>();
        };
    };
}

assert_traits!([Send + Sync + 'static]:
    AnyWorld, Recorder, Replay,
);

assert_traits!([Send + Sync + Clone + 'static]:
    FixedStep, Save, Snapshot, Recording, Difference,
);

assert_traits!([Send + Sync + Clone + PartialEq + 'static]:
    WorldDef, BodyDef, ColliderDef, JointDef, CharacterDef, VehicleDef, Action, Shape, Skeleton,
    Ragdoll, Contact, Refusal, Scene, Instance,
);

assert_traits!([Send + Sync + Copy + PartialEq + 'static]:
    Pose, Aabb, Ray, Filter, Material, MassDef, MassProperties, Spring, Limits, Motor, Freedom,
    Freedoms, Wrench, Controls, Gear, WheelDef, WheelState, Explosion, QueryHit, Party, Impact,
    ContactEvent, SensorEvent, BodyEvent, JointEvent, ContactPoint, DrawOptions, Line, Stage,
    ImportOptions, Decomposition,
);

assert_traits!([Send + Sync + Copy + Ord + Hash + Display + Serialize + DeserializeOwned]:
    BodyId, ColliderId, JointId, VehicleId, CharacterId, ActionId,
);

assert_traits!([Serialize + DeserializeOwned]:
    BodyDef, ColliderDef, JointDef, CharacterDef, VehicleDef, Controls, Pose, Ragdoll,
);

assert_traits!([Send + Sync + Copy]:
    BodyRef<'_>, ColliderRef<'_>, JointRef<'_>, VehicleRef<'_>, CharacterRef<'_>,
);

assert_traits!([Send + Sync]:
    BodyMut<'_>, ColliderMut<'_>, JointMut<'_>, VehicleMut<'_>, CharacterMut<'_>,
);

assert_traits!([Send + Iterator]: Iter<'_, BodyRef<'_>>);

assert_traits!([std::error::Error + Send + Sync + 'static]:
    Error, FileError, ImportError,
);

/// `World` can be a trait object, which threads can share.
const _: fn(&AnyWorld) -> &(dyn World + Send + Sync) = |world| world;
