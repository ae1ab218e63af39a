//! Raycast vehicles: a chassis that is an ordinary body, on wheels that are ray or shape casts.
//!
//! Before each step the wheels find the road, a small solver works out the forces of springs,
//! tyres, brakes and drivetrain for that step, and the engine gets them as plain forces. So a
//! vehicle drives the same on every engine.

mod balance;
mod bearing;
mod controls;
mod coupling;
mod def;
mod drivetrain;
mod engine;
mod gearbox;
mod layouts;
mod road;
mod solver;
mod tracks;
mod tuning;
mod wheel;
mod wheel_constraint;

use std::sync::Arc;

use educe::Educe;
use glam::Vec3;
use physics_core::{DBodyState, DPose, Error, Pose, SLEEP_SPEED, Velocity, math};

pub use controls::{Controls, Gear};
pub use def::{AntiRollBar, VehicleDef, VehicleMode, WheelCast};
pub use drivetrain::{Differential, Drive};
pub use engine::Engine;
pub use gearbox::Gearbox;
pub(crate) use wheel::Wheel;
pub use wheel::{Suspension, Tyre, WheelDef, WheelState};

use super::{Attached, System};
use crate::types::{Handle, check};
use crate::world::hash::StateHash;
use crate::world::terrain::StandingWheel;
use crate::world::{BodyRecord, FrontEnd, Store, motion};
use crate::{BodyId, VehicleId};
use balance::Balance;

#[derive(Educe)]
#[educe(Clone)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct VehicleRecord {
    pub id: VehicleId,
    pub chassis: BodyId,
    /// With every spring and preload in real units.
    pub def: Arc<VehicleDef>,
    pub controls: Controls,
    pub gear: Gear,
    /// The time left of a change of gear, in s.
    pub shift_time_left: f32,
    pub engine_speed: f32,
    pub wheels: Vec<Wheel>,
    /// The torque of the clutch and of each differential in the last step, for warm starting.
    pub coupling_torques: Vec<f32>,
    /// What a rider has added to the steering to make up for the tyres' slip, in radians.
    pub steering_trim: f32,
}

impl VehicleRecord {
    /// The vehicle's own axes in the world, at the chassis's origin.
    pub fn frame(&self, chassis: &BodyRecord) -> DPose {
        chassis.state.pose * Pose::new(Vec3::ZERO, self.def.axes)
    }

    /// Where a wheel is in the world. Its axle is its X axis.
    pub fn wheel_pose(&self, store: &Store, wheel: usize) -> DPose {
        let (def, state) = (&self.def.wheels[wheel], &self.wheels[wheel].state);
        let rise = state.rise.min(def.suspension.bump);
        let [steer, roll] = [Vec3::Y * -state.steering, Vec3::X * -state.angle].map(math::rotation);
        self.frame(&store.bodies[self.chassis.dense()])
            * Pose::new(def.position + Vec3::Y * rise, math::multiply(steer, roll))
    }

    pub fn standing_wheels(&self, store: &Store) -> impl Iterator<Item = StandingWheel> {
        let is_on_road = store.bodies[self.chassis.dense()].is_simulated();
        self.wheels.iter().enumerate().filter_map(move |(index, wheel)| {
            let ground = wheel.ground.filter(|_| is_on_road)?;
            Some(StandingWheel {
                chassis: self.chassis.dense(),
                ground: ground.collider,
                hub: self.wheel_pose(store, index).position,
                radius: self.def.wheels[index].radius,
            })
        })
    }

    pub fn set_def(&mut self, store: &mut Store, def: VehicleDef) -> Result<(), Error> {
        self.def = tuned(store, def, self.chassis)?;
        self.wheels.resize(self.def.wheels.len(), Wheel::default());
        if let Gear::Forward(gear) = &mut self.gear {
            *gear = (*gear).min(self.def.gearbox.forward.len() as u8);
        }
        store.wake(self.chassis.dense());
        Ok(())
    }

    pub fn set_controls(&mut self, store: &mut Store, controls: Controls) -> Result<(), Error> {
        if controls.checked()? != self.controls {
            self.controls = controls;
            store.wake(self.chassis.dense());
        }
        Ok(())
    }

    pub fn set_gear(&mut self, store: &mut Store, gear: Gear) -> Result<(), Error> {
        if self.def.gearbox.check_gear(gear)? != self.gear {
            self.engage(gear);
            store.wake(self.chassis.dense());
        }
        Ok(())
    }

    /// Puts it at `pose` and at rest, as it was when it was added.
    pub fn reset(&mut self, front: &mut FrontEnd, pose: Pose) -> Result<(), Error> {
        let pose = front.store.locate_body(self.chassis.dense(), ["position", "rotation"], pose)?;
        motion::set_pose(front, self.chassis.dense(), pose)?;
        motion::set_velocity(front, self.chassis.dense(), |_| Velocity::ZERO)?;
        (self.controls, self.gear, self.shift_time_left) =
            (Controls::default(), Gear::Forward(1), 0.0);
        self.stop_parts();
        Ok(())
    }

    fn stop_parts(&mut self) {
        self.wheels.fill(Wheel::default());
        self.coupling_torques.clear();
        self.steering_trim = 0.0;
        self.engine_speed = self.def.engine.idle_speed;
    }

    fn step(&mut self, front: &mut FrontEnd) {
        let index = self.chassis.dense();
        if !front.store.bodies[index].is_simulated() {
            return;
        }
        let balance = Balance::new(self, &front.store);
        let steering =
            balance.map_or(self.controls.steering * self.def.max_steering, |it| it.steering);
        let road_changed = road::cast_wheels(self, front, steering);
        if road_changed || self.controls.throttle > 0.0 {
            front.store.wake(index);
        }
        if front.store.bodies[index].asleep {
            self.wheels.iter_mut().for_each(|wheel| wheel.state.spin = 0.0);
            self.engine_speed = self.def.engine.idle_speed;
        } else {
            self.steering_trim = balance.map_or(0.0, |it| it.trim);
            self.shift(front.store.dt);
            solver::solve(self, front, balance);
        }
        self.apply_forces(front, balance, road_changed);
        // Settings near the limits can take the state past them, where its save would be refused.
        if self.check_state().is_err() {
            self.stop_parts();
        }
    }

    fn engage(&mut self, gear: Gear) {
        (self.gear, self.shift_time_left) = (gear, self.def.gearbox.shift_time);
    }

    /// An automatic gearbox goes by the road's speed, so that a spinning wheel does not fool it.
    fn shift(&mut self, dt: f32) {
        self.shift_time_left = (self.shift_time_left - dt).max(0.0);
        let def = &self.def;
        let spins = def
            .drive_shares(tracks::steering(self))
            .into_iter()
            .map(|(wheel, share)| share * self.wheels[wheel].road_speed / def.wheels[wheel].radius);
        if self.shift_time_left == 0.0
            && let Some(gear) = def.gearbox.next_gear(self.gear, spins.sum(), def.engine.max_speed)
        {
            self.engage(gear);
        }
    }

    /// A sleeping chassis gets its last forces, in case something wakes it within the step.
    fn apply_forces(&self, front: &mut FrontEnd, balance: Option<Balance>, road_changed: bool) {
        let (store, chassis) = (&front.store, &front.store.bodies[self.chassis.dense()]);
        let wakes_road = road_changed
            || chassis.spec.fastest_speed(&chassis.state.velocity) >= SLEEP_SPEED
            || self.controls.throttle > 0.0;
        let up = self.frame(chassis).transform_vector(Vec3::Y);
        let (mut force, mut torque) = self.def.air_and_aids(store, chassis);
        for (ground, push) in self.wheels.iter().filter_map(|it| Some((it.ground?, it.state.force)))
        {
            let [normal_arm, friction_arm] = self.def.mode.arms(chassis.arm_to(ground.point), up);
            let normal = push.project_onto_normalized(ground.normal);
            force += push;
            torque += normal_arm.cross(normal) + friction_arm.cross(push - normal);
        }
        if let Some(balance) = balance {
            let inverse_inertia = chassis.spec.inverse_inertia(chassis.state.pose.rotation);
            let gain = inverse_inertia * (torque + front.forces.on(chassis).torque) * store.dt;
            torque += balance.impulse(chassis.state.velocity.angular + gain) / store.dt;
        }
        front.forces.add(&mut front.store, self.chassis.dense(), force, torque);
        (0..self.wheels.len()).for_each(|wheel| road::push_back(self, wheel, front, wakes_road));
    }

    fn check_state(&self) -> Result<(), Error> {
        for number in [&self.shift_time_left, &self.engine_speed, &self.steering_trim]
            .into_iter()
            .chain(&self.coupling_torques)
        {
            check::force("vehicle's state", number.abs())?;
        }
        self.wheels.iter().try_for_each(Wheel::check)
    }
}

/// Checks `def`, and works out its springs and preloads for a chassis.
fn tuned(store: &Store, def: VehicleDef, chassis: BodyId) -> Result<Arc<VehicleDef>, Error> {
    let body = &store.bodies[chassis.dense()];
    if !body.is_dynamic() {
        let kind = format_args!("{:?}", body.spec.kind);
        return Err(Error::invalid("kind", kind, "Dynamic for a chassis"));
    }
    let gravity = (store.gravity * body.spec.gravity_scale).length();
    Ok(Arc::new(def.checked()?.tuned_for(&body.spec.mass, gravity)))
}

pub(crate) type Vehicles = Attached<VehicleId, VehicleRecord>;

impl Vehicles {
    pub fn add(
        &mut self,
        store: &mut Store,
        chassis: BodyId,
        def: VehicleDef,
    ) -> Result<VehicleId, Error> {
        let index = store.bodies.resolve(chassis)?;
        self.records.check_room(1)?;
        let def = tuned(store, def, chassis)?;
        // A vehicle that is added on the move has its wheels rolling, and an automatic is in gear.
        let DBodyState { pose, velocity } = store.bodies[index].state;
        let speed =
            -math::rotate(def.axes, Vec3::Z).dot(pose.inverse_transform_vector(velocity.linear));
        let shares = def.drive_shares(0.0).into_iter();
        let spin = shares.map(|(wheel, share)| share * speed / def.wheels[wheel].radius).sum();
        let next = |&gear: &Gear| {
            def.gearbox.next_gear(gear, spin, def.engine.max_speed).filter(|&it| it > gear)
        };
        let gear = std::iter::successors(Some(Gear::Forward(1)), next).last();
        store.wake(index);
        Ok(self.attach(chassis, |id| VehicleRecord {
            id,
            chassis,
            controls: Controls::default(),
            gear: gear.unwrap_or(Gear::Forward(1)),
            shift_time_left: 0.0,
            engine_speed: def.engine.idle_speed,
            wheels: def.wheels.iter().map(|wheel| Wheel::rolling(speed / wheel.radius)).collect(),
            coupling_torques: Vec::new(),
            steering_trim: 0.0,
            def,
        }))
    }

    /// Adds a vehicle from a save, and checks all of it.
    pub fn load(&mut self, store: &Store, mut saved: VehicleRecord) -> Result<(), Error> {
        let chassis = store.bodies[store.bodies.resolve(saved.chassis)?].id;
        let def = Arc::new(VehicleDef::clone(&saved.def).checked()?);
        check::count("wheels", saved.wheels.len(), def.wheels.len(), def.wheels.len())?;
        def.gearbox.check_gear(saved.gear)?;
        saved.controls = saved.controls.checked()?;
        saved.check_state()?;
        for wheel in &mut saved.wheels {
            wheel.ground = super::checked_ground(store, wheel.ground)?;
        }
        self.attach(chassis, |id| VehicleRecord { id, chassis, def, ..saved });
        Ok(())
    }

    /// Has the vehicles on a chassis that the game has put to sleep find their road, so that the next
    /// step does not take that for a change.
    pub fn park(&mut self, front: &FrontEnd, chassis: BodyId) {
        for id in Vec::from_iter(self.on(chassis)) {
            road::park_wheels(&mut self.records[id.dense()], front);
        }
    }

    pub fn remove(&mut self, store: &mut Store, id: VehicleId) -> Result<(), Error> {
        let chassis = self.records.lookup(id)?.chassis;
        self.detach(chassis, id);
        store.wake(chassis.dense());
        Ok(())
    }
}

impl System for Vehicles {
    fn name(&self) -> &'static str {
        "vehicles"
    }

    fn before_step(&mut self, front: &mut FrontEnd) {
        self.records.iter_mut().for_each(|vehicle| vehicle.step(front));
    }

    fn follow_colliders(&mut self, store: &Store) {
        let wheels = self.records.iter_mut().flat_map(|vehicle| &mut vehicle.wheels);
        wheels.flat_map(|it| &mut it.ground).for_each(|it| super::follow_collider(store, it));
    }

    fn remove_body(&mut self, body: BodyId) {
        self.detach_all(body);
    }

    fn hash(&self, hash: &mut StateHash) {
        for vehicle in self.records.iter() {
            let gear = match vehicle.gear {
                Gear::Reverse => -1.0,
                Gear::Neutral => 0.0,
                Gear::Forward(gear) => gear.into(),
            };
            hash.numbers([gear, vehicle.engine_speed]);
            hash.numbers(vehicle.wheels.iter().map(|wheel| wheel.state.spin));
        }
    }
}
