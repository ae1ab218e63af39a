//! Vehicles: a chassis that is an ordinary body, on wheels that are casts.
//!
//! Before each step the wheels find the road, a small solver works out the forces of springs,
//! tyres, brakes and drivetrain for that step, and the engine gets them as plain forces. So a
//! vehicle drives the same on every engine.

mod controls;
mod coupling;
mod def;
mod drivetrain;
mod engine;
mod gearbox;
mod road;
mod rolling;
mod solver;
mod tuning;
mod wheel;

use std::sync::Arc;

use glam::Vec3;
use physics_core::{BodyState, Error, Pose, SLEEP_SPEED, math};

pub use controls::{Controls, Gear};
pub use def::{AntiRollBar, VehicleDef, VehicleMode, WheelCast};
pub use drivetrain::{Differential, Drive};
pub use engine::Engine;
pub use gearbox::Gearbox;
pub use wheel::{Suspension, Tyre, WheelDef, WheelState};

use crate::front::{BodyRecord, Fitting, FrontEnd};
use crate::handle::Handle;
use crate::{BodyId, VehicleId, check};
use wheel::Wheel;

#[derive(Clone)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct VehicleRecord {
    pub id: VehicleId,
    pub chassis: BodyId,
    /// With every spring and preload in real units.
    pub def: Arc<VehicleDef>,
    pub controls: Controls,
    pub gear: Gear,
    /// What is left of a change of gear, in s.
    shifting: f32,
    pub engine_speed: f32,
    pub wheels: Vec<Wheel>,
    /// What the clutch and each differential passed on in the last step, in N·m.
    couplings: Vec<f32>,
}

impl VehicleRecord {
    /// The vehicle's own axes in the world, at the chassis's origin.
    pub fn frame(&self, chassis: &BodyRecord) -> Pose {
        chassis.state.pose * Pose::new(Vec3::ZERO, self.def.axes)
    }

    fn drive(&mut self, front: &mut FrontEnd) {
        let index = self.chassis.dense();
        if !front.bodies[index].is_simulated() {
            return;
        }
        let road_changed = self.find_road(front);
        if road_changed || self.controls.throttle > 0.0 {
            front.wake(index);
        }
        if front.bodies[index].asleep {
            self.wheels.iter_mut().for_each(|wheel| wheel.state.spin = 0.0);
            self.engine_speed = self.def.engine.idle_speed;
        } else {
            self.shift(front.dt);
            solver::solve(self, front);
        }
        self.push(front, road_changed);
        // Numbers near the limits can take it past them, where its save would be refused.
        if self.check_motion().is_err() {
            self.wheels.fill(Wheel::default());
            self.couplings.clear();
            self.engine_speed = self.def.engine.idle_speed;
        }
    }

    fn check_motion(&self) -> Result<(), Error> {
        let mut numbers = [&self.shifting, &self.engine_speed].into_iter().chain(&self.couplings);
        numbers.try_for_each(|number| check::effort("vehicle's state", number.abs()).map(drop))?;
        self.wheels.iter().try_for_each(Wheel::check)
    }

    /// A sleeping chassis gets its last forces, in case something wakes it within the step.
    fn push(&self, front: &mut FrontEnd, road_changed: bool) {
        let chassis = &front.bodies[self.chassis.dense()];
        let stirs = road_changed
            || chassis.spec.fastest_speed(&chassis.state.velocity) >= SLEEP_SPEED
            || self.controls.throttle > 0.0;
        let (center, up) = (chassis.center(), self.frame(chassis).transform_vector(Vec3::Y));
        let (mut force, mut torque) = self.def.air_and_aids(front, chassis);
        for WheelState { ground, force: push, .. } in self.wheels.iter().map(|wheel| &wheel.state) {
            let Some(ground) = ground else { continue };
            let [arm, raised] = self.def.mode.arms(ground.point - center, up);
            let pressing = push.project_onto_normalized(ground.normal);
            force += *push;
            torque += arm.cross(pressing) + raised.cross(*push - pressing);
            front.press(ground.body.dense(), -*push, ground.point);
            if stirs {
                front.wake(ground.body.dense());
            }
        }
        front.add_passive_load(self.chassis.dense(), force, torque);
    }
}

impl FrontEnd {
    /// Takes over a vehicle that was saved, and trusts none of it.
    pub fn adopt_vehicle(&mut self, mut vehicle: VehicleRecord) -> Result<(), Error> {
        self.bodies.resolve(vehicle.chassis)?;
        let def = VehicleDef::clone(&vehicle.def).checked()?;
        check::count("wheels", vehicle.wheels.len(), def.wheels.len(), def.wheels.len())?;
        def.gearbox.check_gear(vehicle.gear)?;
        vehicle.controls = vehicle.controls.checked()?;
        vehicle.check_motion()?;
        for wheel in &mut vehicle.wheels {
            wheel.state.ground = self.adopt_hit(wheel.state.ground)?;
        }
        let (chassis, def) = (self.bodies[vehicle.chassis.dense()].id, Arc::new(def));
        let id = self.vehicles.add(|id| VehicleRecord { id, chassis, def, ..vehicle });
        self.fittings.add(chassis, Fitting::Vehicle(id));
        Ok(())
    }

    pub fn add_vehicle(&mut self, chassis: BodyId, def: VehicleDef) -> Result<VehicleId, Error> {
        let index = self.bodies.resolve(chassis)?;
        self.vehicles.check_room(1)?;
        let def = self.fit(def, chassis)?;
        // One that is added on the move has its wheels rolling.
        let BodyState { pose, velocity } = self.bodies[index].state;
        let speed =
            -math::rotate(def.axes, Vec3::Z).dot(pose.inverse_transform_vector(velocity.linear));
        let id = self.vehicles.add(|id| VehicleRecord {
            id,
            chassis,
            controls: Controls::default(),
            gear: Gear::Forward(1),
            shifting: 0.0,
            engine_speed: def.engine.idle_speed,
            wheels: def.wheels.iter().map(|wheel| Wheel::rolling(speed / wheel.radius)).collect(),
            couplings: Vec::new(),
            def,
        });
        self.fittings.add(chassis, Fitting::Vehicle(id));
        self.wake(index);
        Ok(id)
    }

    pub fn remove_vehicle(&mut self, id: VehicleId) -> Result<(), Error> {
        let vehicle = self.vehicles.remove(self.vehicles.resolve(id)?);
        self.fittings.remove(vehicle.chassis, Fitting::Vehicle(id));
        self.wake(vehicle.chassis.dense());
        Ok(())
    }

    pub fn retune_vehicle(&mut self, index: usize, def: VehicleDef) -> Result<(), Error> {
        let chassis = self.vehicles[index].chassis;
        let def = self.fit(def, chassis)?;
        let vehicle = &mut self.vehicles[index];
        vehicle.wheels.resize(def.wheels.len(), Wheel::default());
        if let Gear::Forward(gear) = &mut vehicle.gear {
            *gear = (*gear).min(def.gearbox.forward.len() as u8);
        }
        vehicle.def = def;
        self.wake(chassis.dense());
        Ok(())
    }

    pub fn set_controls(&mut self, index: usize, controls: Controls) -> Result<(), Error> {
        let vehicle = &mut self.vehicles[index];
        if controls.checked()? != vehicle.controls {
            vehicle.controls = controls;
            self.wake(self.vehicles[index].chassis.dense());
        }
        Ok(())
    }

    pub fn set_gear(&mut self, index: usize, gear: Gear) -> Result<(), Error> {
        let vehicle = &mut self.vehicles[index];
        if vehicle.def.gearbox.check_gear(gear)? != vehicle.gear {
            vehicle.engage(gear);
            self.wake(self.vehicles[index].chassis.dense());
        }
        Ok(())
    }

    pub(crate) fn drive_vehicles(&mut self) {
        let mut vehicles = self.vehicles.take();
        vehicles.iter_mut().for_each(|vehicle| vehicle.drive(self));
        self.vehicles = vehicles;
    }

    fn fit(&self, def: VehicleDef, chassis: BodyId) -> Result<Arc<VehicleDef>, Error> {
        let body = &self.bodies[chassis.dense()];
        if !body.is_dynamic() {
            let kind = format_args!("{:?}", body.spec.kind);
            return Err(Error::invalid("kind", kind, "Dynamic for a chassis"));
        }
        let gravity = (self.gravity * body.spec.gravity_scale).length();
        Ok(Arc::new(def.checked()?.bearing(&body.spec.mass, gravity)))
    }
}
