//! One-way colliders.
//!
//! - **Rapier** has none.
//! - **The contract** lets a body that has entered from an open side pass all the way through.
//! - **The adapter** keeps each pair's state, and answers Rapier's pair filter from it.

use std::sync::{Mutex, MutexGuard, PoisonError};

use physics_core::fallback::one_way::OneWayState;
use rapier3d::prelude::{ColliderHandle, PhysicsWorld};
use rustc_hash::FxHashMap;

use crate::convert::ordered;

/// The state of each pair that has a one-way collider, and whether it is of this step.
type States = FxHashMap<[ColliderHandle; 2], (OneWayState, bool)>;

#[derive(Default)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize), serde(transparent))]
pub struct OneWayPairs(Mutex<States>);

#[cfg(feature = "serde")]
impl serde::Serialize for OneWayPairs {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        physics_core::stored::sorted(&self.lock(), serializer)
    }
}

impl Clone for OneWayPairs {
    fn clone(&self) -> Self {
        Self(self.lock().clone().into())
    }
}

impl OneWayPairs {
    pub fn get(&self, pair: [ColliderHandle; 2]) -> OneWayState {
        self.lock().get(&ordered(pair)).map_or(OneWayState::Apart, |entry| entry.0)
    }

    /// This step's state. The first call in a step has `next` make it from the last.
    pub fn update(
        &self,
        pair: [ColliderHandle; 2],
        next: impl FnOnce(OneWayState) -> OneWayState,
    ) -> OneWayState {
        let (mut state, is_current) = self.lock().get(&ordered(pair)).copied().unwrap_or_default();
        if !is_current {
            state = next(state);
            self.lock().insert(ordered(pair), (state, true));
        }
        state
    }

    /// Forgets the pairs that the step did not ask about, unless they sleep.
    pub fn end_step(&mut self, world: &PhysicsWorld) {
        let is_inactive = |&collider: &ColliderHandle| {
            let body = world.colliders.get(collider).and_then(|collider| collider.parent());
            body.is_some_and(|it| world.bodies[it].is_fixed() || world.bodies[it].is_sleeping())
        };
        self.lock()
            .retain(|pair, entry| std::mem::take(&mut entry.1) || pair.iter().all(is_inactive));
    }

    fn lock(&self) -> MutexGuard<'_, States> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
