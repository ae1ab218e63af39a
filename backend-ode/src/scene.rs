//! The state that all parts of the adapter work on.

use std::collections::BTreeSet;

use educe::Educe;
use physics_core::fallback::broad_phase::Trees;
use physics_core::fallback::joint_filter::JointFilter;
use physics_core::fallback::machines::Machines;
use physics_core::{
    BodyIndex, ColliderIndex, ContactRules, Error, Islands, JointIndex, Reused, Settings, Slots,
};

use crate::bodies::Body;
use crate::clock::Clock;
use crate::colliders::Collider;
use crate::contacts::{Contact, ContactIndex};
use crate::joints::Joint;
use crate::snapshot::OwnEngine;

/// The world's state, and the ODE world that solves one island of it at a time.
#[derive(Default, Educe)]
#[educe(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Scene {
    #[cfg_attr(feature = "serde", serde(skip))]
    pub settings: Settings,
    #[cfg_attr(feature = "serde", serde(skip))]
    pub engine: OwnEngine,
    pub bodies: Slots<BodyIndex, Body>,
    pub colliders: Slots<ColliderIndex, Collider>,
    pub joints: Slots<JointIndex, Joint>,
    pub machines: Machines,
    pub joint_filter: JointFilter,
    pub rules: ContactRules,
    pub contacts: Slots<ContactIndex, Contact>,
    /// Kinematic bodies' colliders count as fixed, because the two kinds never collide.
    pub trees: Trees,
    /// The colliders that were added or placed since the last step. Some may have been removed.
    pub move_buffer: Vec<ColliderIndex>,
    pub islands: Islands<()>,
    /// The kinematic bodies that have a velocity.
    pub moving_kinematics: Reused<BTreeSet<BodyIndex>>,
    /// The contacts that this step has updated.
    pub updated_contacts: Vec<ContactIndex>,
    pub clock: Clock,
}

impl Scene {
    pub fn new(settings: &Settings) -> Result<Self, Error> {
        let mut scene = Self { settings: *settings, ..Self::default() };
        scene.engine.start().map(|()| scene)
    }
}
