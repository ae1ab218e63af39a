//! Keeping awake what conveyor belts carry, however slowly.

use physics_core::{BodyIndex, ColliderIndex, Material};

use super::FrontEnd;
use crate::handle::Handle;

/// On a collider that runs only in places, a body faster than this may be on one of them, in m/s.
const CREEP_SPEED: f32 = 1e-3;

impl FrontEnd {
    /// Notes whether a collider that the backend has is a running belt.
    pub(super) fn review_belt(&mut self, index: ColliderIndex) {
        if self.colliders[index].def.materials().iter().any(Material::runs) {
            self.belts.insert(index);
        } else {
            self.belts.remove(&index);
        }
    }

    pub(super) fn keep_belts_awake(&mut self) {
        let mut carried = std::mem::take(&mut self.scratch.bodies);
        carried.extend(self.belts.iter().flat_map(|&belt| self.carried_by(belt)));
        self.wake_listed(carried);
    }

    fn carried_by(&self, belt: ColliderIndex) -> impl Iterator<Item = BodyIndex> {
        let everywhere = self.colliders[belt].def.materials().iter().all(Material::runs);
        let sides = self.touching.partners(belt).flat_map(move |other| [belt, other]);
        sides
            .map(|side| self.body_of(side))
            .filter(move |body| {
                everywhere || body.spec.fastest_speed(&body.state.velocity) > CREEP_SPEED
            })
            .map(|body| body.id.dense())
    }
}
