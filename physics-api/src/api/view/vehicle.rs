use glam::Vec3;
use physics_core::{Error, Pose};

use crate::api::WorldState;
use crate::persist::format::VehicleCall;
use crate::systems::vehicle::VehicleRecord;
use crate::types::{Handle, check};
use crate::{BodyId, Controls, Gear, Iter, VehicleDef, VehicleId, WheelState};

super::views!(
    "vehicle", Vehicle, VehicleRef, VehicleMut, VehicleId,
    VehicleRecord, in systems.vehicles.records, recorded as VehicleCall
);

/// What can be read of a vehicle. This trait is sealed.
pub trait Vehicle: sealed::Sealed {
    /// Its handle.
    fn id(&self) -> VehicleId {
        self.view().record.id
    }

    /// The body that its wheels carry.
    fn chassis(&self) -> BodyId {
        self.view().record.chassis
    }

    /// Its settings, with every spring and preload as it was worked out for the chassis.
    fn def(&self) -> &VehicleDef {
        self.view().def()
    }

    /// Its pedals and steering.
    fn controls(&self) -> Controls {
        self.view().record.controls
    }

    /// The gear that it is in, or is changing to.
    fn gear(&self) -> Gear {
        self.view().record.gear
    }

    /// In rad/s.
    fn engine_speed(&self) -> f32 {
        self.view().record.engine_speed
    }

    /// How fast it moves where it points, in m/s; negative backwards.
    fn speed(&self) -> f32 {
        let record = self.view().record;
        let chassis = &self.view().store().bodies[record.chassis.dense()];
        chassis.state.velocity.linear.dot(record.frame(chassis).transform_vector(Vec3::NEG_Z))
    }

    /// What one wheel did in the last step.
    ///
    /// # Errors
    ///
    /// If it has no such wheel.
    fn wheel(&self, wheel: usize) -> Result<WheelState, Error> {
        let wheels = &self.view().record.wheels;
        check::index("wheel", wheel, wheels.len())
            .map(|()| wheels[wheel].state(self.view().store().origin))
    }

    /// What each wheel did in the last step.
    fn wheels(&self) -> Iter<'_, WheelState> {
        self.view().wheels()
    }

    /// Where each wheel is in the world, steered and turned. Its axle is its X axis.
    fn wheel_poses(&self) -> Iter<'_, Pose> {
        self.view().wheel_poses()
    }
}

/// What these return outlives the view, for as long as the world is borrowed.
impl<'a> VehicleRef<'a> {
    /// As [`Vehicle::def`].
    pub fn def(self) -> &'a VehicleDef {
        &self.record.def
    }

    /// As [`Vehicle::wheels`].
    pub fn wheels(self) -> Iter<'a, WheelState> {
        Iter::new(self.record.wheels.iter().map(move |wheel| wheel.state(self.store().origin)))
    }

    /// As [`Vehicle::wheel_poses`].
    pub fn wheel_poses(self) -> Iter<'a, Pose> {
        let (store, record) = (self.store(), self.record);
        Iter::new(
            (0..record.wheels.len())
                .map(move |wheel| record.wheel_pose(store, wheel).seen_from(store.origin)),
        )
    }
}

/// A change wakes the chassis, and an open throttle keeps it awake.
impl VehicleMut<'_> {
    /// Sets its pedals and steering, until they are set again.
    pub fn set_controls(&mut self, controls: Controls) -> Result<(), Error> {
        self.change(VehicleCall::SetControls(controls), |world, index| {
            world.systems.vehicles.records[index].set_controls(&mut world.front.store, controls)
        })
    }

    /// Changes gear.
    pub fn set_gear(&mut self, gear: Gear) -> Result<(), Error> {
        self.change(VehicleCall::SetGear(gear), |world, index| {
            world.systems.vehicles.records[index].set_gear(&mut world.front.store, gear)
        })
    }

    /// Puts its chassis at `pose` and at rest. Its wheels stop, its engine idles, its controls are
    /// released, and it is in first gear.
    #[doc(alias = "respawn")]
    pub fn reset(&mut self, pose: Pose) -> Result<(), Error> {
        self.change(VehicleCall::Reset(pose), |world, index| {
            world.systems.vehicles.records[index].reset(&mut world.front, pose)
        })
    }

    /// Replaces its settings while it drives on. Springs by frequency and absent preloads are worked
    /// out anew; those from [`def`](Vehicle::def) have been already, and stay.
    pub fn set_def(&mut self, def: VehicleDef) -> Result<(), Error> {
        self.change(VehicleCall::SetDef(Box::new(def.clone())), |world, index| {
            world.systems.vehicles.records[index].set_def(&mut world.front.store, def)
        })
    }
}
