//! Driving kinematic bodies, by a velocity or to a target.

use std::collections::BTreeSet;

use educe::Educe;
use physics_core::{BodyIndex, DBodyState, DPose, Reused, Velocity, math};

use super::motion::within_speed_limit;
use super::{BodyRecord, Contacts, KinematicDrive, Store, WriteBack, sleep};
use crate::types::Handle;

#[derive(Default, Educe)]
#[educe(Clone)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Kinematics {
    /// The kinematic bodies that may move in the next step.
    pub(super) driven: Reused<BTreeSet<BodyIndex>>,
    #[cfg_attr(feature = "save", serde(skip))]
    wake_buffer: Vec<BodyIndex>,
}

impl Kinematics {
    pub fn driven(&self) -> impl Iterator<Item = BodyIndex> {
        self.driven.iter().copied()
    }

    /// Gives each kinematic body its velocity for this step, and keeps awake what it carries.
    pub(super) fn set_velocities(&mut self, store: &mut Store, contacts: &Contacts) {
        self.driven.retain(|&body| drive(store, contacts, body, &mut self.wake_buffer));
    }

    /// Sends a kinematic body to `target` in the step that is under way.
    pub fn drive_to(
        &mut self,
        store: &mut Store,
        contacts: &Contacts,
        body: BodyIndex,
        target: DPose,
    ) {
        store.bodies[body].drive = KinematicDrive::Target(target);
        if drive(store, contacts, body, &mut self.wake_buffer) {
            self.driven.insert(body);
        } else {
            self.driven.remove(&body);
        }
    }

    /// Puts each kinematic body exactly at the end of its path, however the engine integrated it.
    pub(super) fn finish(&self, store: &mut Store, write_back: &mut WriteBack) {
        for &index in self.driven.iter() {
            let body = &mut store.bodies[index];
            let pose = if let KinematicDrive::Target(target) = body.drive {
                body.drive = KinematicDrive::Arrived;
                target
            } else {
                body.pose_after(store.dt)
            };
            let state = DBodyState { pose, ..body.state };
            write_back.accept_state(store, index, &state);
            store.backend.set_pose_f64(index, store.bodies[index].state.pose);
        }
    }
}

/// Sets a body's velocity for this step, and wakes what touches it or is jointed to it. Returns
/// whether it moves.
fn drive(
    store: &mut Store,
    contacts: &Contacts,
    index: BodyIndex,
    to_wake: &mut Vec<BodyIndex>,
) -> bool {
    let body = &mut store.bodies[index];
    body.state.velocity = match body.drive {
        KinematicDrive::Velocity => body.state.velocity,
        KinematicDrive::Target(target) => velocity_towards(body, target, store.dt),
        KinematicDrive::Arrived => Velocity::ZERO,
    };
    store.backend.set_velocity(index, body.state.velocity);
    if body.drive == KinematicDrive::Target(body.state.pose) {
        body.drive = KinematicDrive::Arrived;
    }
    if body.state.velocity == Velocity::ZERO && !matches!(body.drive, KinematicDrive::Target(_)) {
        return false;
    }
    let touched = body.colliders.iter().flat_map(|own| contacts.touching.partners(own.dense()));
    to_wake.extend(touched.map(|collider| store.colliders[collider].body.dense()));
    to_wake.extend(sleep::jointed_to(store, index));
    sleep::wake_all(store, to_wake);
    to_wake.clear();
    true
}

/// Zero if the target is too far to reach within the speed limit: then the body jumps there.
fn velocity_towards(body: &BodyRecord, target: DPose, dt: f32) -> Velocity {
    if target == body.state.pose {
        return Velocity::ZERO;
    }
    let rotation = math::multiply(target.rotation, body.state.pose.rotation.conjugate());
    let velocity = Velocity {
        linear: body.state.pose.travel_of(body.spec.mass.center, &target) / dt,
        angular: math::turn(rotation) / dt,
    };
    if within_speed_limit(&velocity) { velocity } else { Velocity::ZERO }
}
