//! The state that all parts of the adapter work on.

use std::collections::BTreeSet;

use physics_core::fallback::broad_phase::Trees;
use physics_core::fallback::joint_filter::JointFilter;
use physics_core::{BodyIndex, ColliderIndex, Error, Islands, JointIndex, Settings, Slots};

use crate::bodies::Body;
use crate::clock::Clock;
use crate::colliders::Collider;
use crate::contacts::{Contact, ContactIndex};
use crate::engine::Engine;
use crate::joints::Joint;

/// The world's state, and the ODE world that solves one island of it at a time.
pub struct Scene {
    pub settings: Settings,
    pub engine: Engine,
    pub bodies: Slots<BodyIndex, Body>,
    pub colliders: Slots<ColliderIndex, Collider>,
    pub joints: Slots<JointIndex, Joint>,
    pub joint_filter: JointFilter,
    pub contacts: Slots<ContactIndex, Contact>,
    /// Kinematic bodies' colliders count as fixed, because the two kinds never collide.
    pub trees: Trees,
    pub islands: Islands<()>,
    /// The kinematic bodies that have a velocity.
    pub moving_kinematics: BTreeSet<BodyIndex>,
    /// The contacts that this step has updated.
    pub updated_contacts: Vec<ContactIndex>,
    pub clock: Clock,
    /// What went wrong outside a step, for the next one to report.
    pub failure: Option<Error>,
}

impl Scene {
    pub fn new(settings: &Settings) -> Result<Self, Error> {
        Ok(Self {
            settings: *settings,
            engine: Engine::new()?,
            bodies: Slots::default(),
            colliders: Slots::default(),
            joints: Slots::default(),
            joint_filter: JointFilter::default(),
            contacts: Slots::default(),
            trees: Trees::default(),
            islands: Islands::default(),
            moving_kinematics: BTreeSet::new(),
            updated_contacts: Vec::new(),
            clock: Clock::default(),
            failure: None,
        })
    }
}
