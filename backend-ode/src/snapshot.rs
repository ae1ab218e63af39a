//! Copying a world. No state hides in ODE, so its own objects are made anew.

use physics_core::{Error, Slots};

use crate::OdeBackend;
use crate::engine::Engine;

impl OdeBackend {
    pub(crate) fn copy(&self) -> Result<Self, Error> {
        let mut colliders = Slots::default();
        for (index, collider) in self.colliders.iter() {
            colliders.insert(index, collider.copy()?);
        }
        Ok(Self {
            settings: self.settings,
            engine: Engine::new()?,
            colliders,
            bodies: self.bodies.clone(),
            joints: self.joints.clone(),
            contacts: self.contacts.clone(),
            trees: self.trees.clone(),
            islands: self.islands.clone(),
            driven: self.driven.clone(),
            seen: self.seen.clone(),
            clock: self.clock.clone(),
            failure: self.failure.clone(),
        })
    }
}
