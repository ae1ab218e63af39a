//! The forces and torques for the next step.

use educe::Educe;
use glam::{DVec3, Vec3};
use physics_core::{BodyIndex, Load, Wrench};

use super::{BodyRecord, Store};
use crate::BodyId;

/// At most one load for each body, which is the sum of its forces and torques.
#[derive(Default, Educe)]
#[educe(Clone)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Forces {
    loads: Vec<Load>,
}

impl Forces {
    pub fn loads(&self) -> &[Load] {
        &self.loads
    }

    /// Adds to a body's load without waking the body. Returns whether that has any effect.
    pub fn add(&mut self, store: &mut Store, index: BodyIndex, force: Vec3, torque: Vec3) -> bool {
        let body = &mut store.bodies[index];
        if !body.is_simulated() || (force == Vec3::ZERO && torque == Vec3::ZERO) {
            return false;
        }
        if let Some(at) = body.load {
            self.loads[at as usize].force += force;
            self.loads[at as usize].torque += torque;
        } else {
            body.load = Some(self.loads.len() as u32);
            self.loads.push(Load::new(index, force, torque));
        }
        true
    }

    /// Adds a force at a point in the world, without waking the body.
    pub fn add_at(&mut self, store: &mut Store, index: BodyIndex, force: Vec3, point: DVec3) {
        let torque = store.bodies[index].arm_to(point).cross(force);
        self.add(store, index, force, torque);
    }

    pub fn on(&self, body: &BodyRecord) -> Wrench {
        let load = body.load.map(|at| self.loads[at as usize]);
        load.map_or(Wrench::ZERO, |load| Wrench::new(load.force, load.torque))
    }

    pub fn by_handle(&self, store: &Store) -> impl Iterator<Item = (BodyId, Wrench)> {
        self.loads.iter().map(|it| (store.bodies[it.body].id, Wrench::new(it.force, it.torque)))
    }

    /// Goes back to a list from [`by_handle`](Self::by_handle), for the bodies that are still there.
    pub fn restore(&mut self, store: &mut Store, loads: &[(BodyId, Wrench)]) {
        self.clear(store);
        for &(body, Wrench { force, torque }) in loads {
            if let Ok(index) = store.bodies.resolve(body) {
                self.add(store, index, force, torque);
            }
        }
    }

    pub(super) fn clear(&mut self, store: &mut Store) {
        for load in self.loads.drain(..) {
            store.bodies[load.body].load = None;
        }
    }

    pub(super) fn remove(&mut self, store: &mut Store, index: BodyIndex) {
        if let Some(at) = store.bodies[index].load.take() {
            self.loads.swap_remove(at as usize);
            if let Some(moved) = self.loads.get(at as usize) {
                store.bodies[moved.body].load = Some(at);
            }
        }
    }
}
