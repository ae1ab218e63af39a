//! The front end: all that a world does the same way on every engine.
//!
//! It holds the engine-neutral description of the world, checks every call before it changes
//! anything, and tells the backend only what the backend must solve. Its cost per step follows
//! what moved or changed, never the size of the world.
//!
//! Each part owns its state and borrows the [`Store`]. The functions in [`bodies`], [`colliders`],
//! [`joints`], [`motion`] and [`step`] keep the parts in line with each other.

pub(crate) mod arena;
mod backend;
pub(crate) mod bodies;
mod collider_list;
pub(crate) mod colliders;
pub(crate) mod contacts;
mod crowds;
mod executor;
mod float_mode;
pub(crate) mod forces;
mod give_way;
pub(crate) mod hash;
pub(crate) mod joints;
mod kinematics;
pub(crate) mod motion;
mod pair_map;
pub(crate) mod queries;
mod records;
mod region;
pub(crate) mod reshaping;
pub(crate) mod rules;
mod sensors;
pub(crate) mod sleep;
mod speed_caps;
pub(crate) mod splitting;
pub(crate) mod step;
mod store;
pub(crate) mod streaming;
pub(crate) mod sweep;
pub(crate) mod terrain;
mod write_back;

use std::collections::BTreeSet;

use educe::Educe;
use physics_core::{BodyIndex, Error, Reused};

pub(crate) use backend::GuardedBackend;
pub(crate) use executor::GuardedExecutor;
pub(crate) use float_mode::StandardFloats;
pub(crate) use records::{BodyRecord, ColliderRecord, Gait, JointRecord, KinematicDrive};
pub(crate) use store::Store;

use contacts::{Contacts, KinematicContacts, WarmUp};
use forces::Forces;
use give_way::Yielding;
use kinematics::Kinematics;
use region::Region;
use sensors::Sensors;
use sleep::KeepAwake;
use write_back::WriteBack;

#[derive(Educe)]
#[educe(Clone)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct FrontEnd {
    pub store: Store,
    pub contacts: Contacts,
    pub warm_up: WarmUp,
    pub sensors: Sensors,
    pub forces: Forces,
    pub kinematics: Kinematics,
    keep_awake: KeepAwake,
    #[cfg_attr(feature = "save", serde(skip))]
    kinematic_contacts: KinematicContacts,
    #[cfg_attr(feature = "save", serde(skip))]
    write_back: WriteBack,
    /// The bodies that the game has made much lighter since the last step.
    lightened: Reused<BTreeSet<BodyIndex>>,
    reshaped: reshaping::Reshaped,
    /// The bodies that the game has put to sleep since the last step. Some may have woken again.
    pub drowsy: Reused<BTreeSet<BodyIndex>>,
    parting: rules::Parting,
    capped: speed_caps::Capped,
    yielding: Yielding,
}

impl FrontEnd {
    pub fn new(store: Store) -> Self {
        Self {
            store,
            contacts: Contacts::default(),
            warm_up: WarmUp::default(),
            sensors: Sensors::default(),
            forces: Forces::default(),
            kinematics: Kinematics::default(),
            keep_awake: KeepAwake::default(),
            kinematic_contacts: KinematicContacts::default(),
            write_back: WriteBack::default(),
            lightened: Reused::default(),
            reshaped: Default::default(),
            drowsy: Reused::default(),
            parting: Reused::default(),
            capped: Reused::default(),
            yielding: Yielding::default(),
        }
    }

    /// An exact copy, with an exact copy of the engine.
    pub fn duplicate(&self) -> Result<Self, Error> {
        let (backend, mut copy) = (self.store.backend.duplicate()?, self.clone());
        copy.store.backend = backend;
        Ok(copy)
    }

    /// Becomes such a copy of `other`, in the memory that it has. If that fails, nothing has changed.
    pub fn copy_from(&mut self, other: &Self) -> Result<(), Error> {
        self.store.backend.become_copy_of(&other.store.backend).map(|()| self.clone_from(other))
    }
}
