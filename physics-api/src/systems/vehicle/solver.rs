//! A vehicle's forces for one step, by warm-started Gauss-Seidel. They are solved for the velocities
//! at the end of the step, so that stiff tyres and springs are stable at any step length.

use glam::{Mat3, Vec3};
use physics_core::{DPose, SLEEP_SPEED, Velocity, Wrench};
use smallvec::SmallVec;

use super::balance::Balance;
use super::coupling::{Coupling, Crankshaft};
use super::tuning::PASSES;
use super::wheel::Wheel;
use super::wheel_constraint::{WheelConstraint, WheelContact};
use super::{VehicleDef, VehicleMode, VehicleRecord};
use crate::types::Handle;
use crate::world::{BodyRecord, FrontEnd};

/// The chassis, as it will move at the end of the step.
pub(super) struct Chassis {
    pub dt: f32,
    velocity: Velocity,
    inverse_mass: Vec3,
    inverse_inertia: Mat3,
}

/// A constraint row: one direction in which the road pushes a wheel.
pub(super) struct Row {
    pub direction: Vec3,
    /// The moment of a unit impulse.
    lever: Vec3,
    /// The velocity that a unit impulse gives the chassis.
    velocity_change: Velocity,
    /// The road's speed along the row without the wheel's impulse, and the road's inverse effective
    /// mass.
    road: (f32, f32),
    /// The inverse effective mass: how much the speed over the road grows with a unit impulse.
    pub inverse_mass: f32,
    /// That speed at the start of the step.
    pub start: f32,
}

impl Chassis {
    /// The speed over the road along `axis`, where the wheel has had this `impulse`.
    pub fn speed(&self, axis: &Row, impulse: f32) -> f32 {
        self.velocity.linear.dot(axis.direction) + self.velocity.angular.dot(axis.lever)
            - (axis.road.0 - axis.road.1 * impulse)
    }

    pub fn apply_impulse(&mut self, axis: &Row, impulse: f32) {
        self.velocity.linear += axis.velocity_change.linear * impulse;
        self.velocity.angular += axis.velocity_change.angular * impulse;
    }
}

pub(super) fn solve(vehicle: &mut VehicleRecord, front: &FrontEnd, balance: Option<Balance>) {
    let (body, dt) = (&front.store.bodies[vehicle.chassis.dense()], front.store.dt);
    let mut chassis = unsupported(&vehicle.def, front, body);
    if let Some(balance) = balance {
        chassis.velocity.angular +=
            chassis.inverse_inertia * balance.impulse(chassis.velocity.angular);
        chassis.inverse_inertia = balance.held(chassis.inverse_inertia);
    }
    let frame = vehicle.frame(body);
    let is_arcade = vehicle.def.mode == VehicleMode::Arcade;
    let assistance = balance.map(|it| it.spare_grip).or(is_arcade.then_some(1.0));
    let mut wheels = SmallVec::<[WheelConstraint; 4]>::new();
    for index in 0..vehicle.wheels.len() {
        let contact = wheel_contact(vehicle, index, front, &frame, &chassis);
        let (wheel, def) = (&mut vehicle.wheels[index], &vehicle.def.wheels[index]);
        let driver = (&vehicle.controls, vehicle.def.mode, assistance);
        wheels.push(WheelConstraint::new(wheel, def, contact, &chassis, driver));
    }
    let (mut crank, mut couplings) = (Crankshaft::new(vehicle, dt), Coupling::all(vehicle, dt));

    wheels.iter().for_each(|wheel| wheel.warm_start(&mut chassis));
    for (coupling, torque) in couplings.iter_mut().zip(&vehicle.coupling_torques) {
        coupling.set(torque * dt, &mut wheels, &mut crank);
    }
    for pass in 0..PASSES {
        if pass > 0 {
            couplings.iter_mut().for_each(|coupling| coupling.solve(&mut wheels, &mut crank));
        }
        for index in order(wheels.len(), pass) {
            let bars = bars_on(index, &vehicle.def, &wheels);
            wheels[index].solve_suspension(&vehicle.def.wheels[index], bars, &mut chassis);
        }
        order(wheels.len(), pass).for_each(|index| wheels[index].solve_tyre(&mut chassis));
    }

    wheels.iter().zip(&mut vehicle.wheels).for_each(|(rolling, wheel)| rolling.finish(wheel, dt));
    vehicle.engine_speed = crank.speed().max(vehicle.def.engine.idle_speed);
    vehicle.coupling_torques.clear();
    vehicle.coupling_torques.extend(couplings.iter().map(|coupling| coupling.impulse / dt));
}

/// Forwards and backwards by turns, so that neither side is favoured.
fn order(count: usize, pass: usize) -> impl Iterator<Item = usize> {
    (0..count).map(move |index| if pass.is_multiple_of(2) { index } else { count - 1 - index })
}

/// The chassis after a step without its wheels.
fn unsupported(def: &VehicleDef, front: &FrontEnd, body: &BodyRecord) -> Chassis {
    let (dt, inverse_mass) = (front.store.dt, body.spec.inverse_mass());
    let inverse_inertia = body.spec.inverse_inertia(body.state.pose.rotation);
    let (air, aids) = def.air_and_aids(&front.store, body);
    let Wrench { force, torque } = front.forces.on(body);
    let weight = front.store.gravity * (body.spec.gravity_scale * body.spec.mass.mass);
    let velocity = Velocity {
        linear: body.state.velocity.linear + inverse_mass * (weight + force + air) * dt,
        angular: body.state.velocity.angular + inverse_inertia * (torque + aids) * dt,
    };
    Chassis { dt, velocity, inverse_mass, inverse_inertia }
}

fn wheel_contact(
    vehicle: &VehicleRecord,
    index: usize,
    front: &FrontEnd,
    frame: &DPose,
    chassis: &Chassis,
) -> Option<WheelContact> {
    let wheel = &vehicle.wheels[index];
    let hit = wheel.ground.as_ref()?;
    let (body, road) =
        (&front.store.bodies[vehicle.chassis.dense()], &front.store.bodies[hit.body.dense()]);
    let (sine, cosine) = libm::sincosf(wheel.state.steering);
    let (axle, up) =
        (frame.transform_vector(Vec3::new(cosine, 0.0, sine)), frame.transform_vector(Vec3::Y));
    let forward = hit.normal.cross(axle).normalize();
    let [to_contact, to_friction] = vehicle.def.mode.arms(body.arm_to(hit.point), up);
    let road_velocity = super::road::velocity(&front.store, hit);

    // A dynamic road gives way to whatever the wheel puts on it beyond its share of the weight,
    // but not downwards if it lies on something. The other wheels push it at the same time.
    let stands_on_it = |other: &&Wheel| other.ground.is_some_and(|it| it.body == hit.body);
    let propping =
        || front.contacts.on(&front.store, road).map(|it| it.force().dot(hit.normal)).sum::<f32>();
    let is_propped = !road.is_dynamic() || propping() > 0.5 * wheel.state.load;
    let road_inverse_mass = |direction: Vec3| {
        if !road.is_dynamic()
            || is_propped
                && direction == hit.normal
                && road_velocity.dot(direction).abs() < SLEEP_SPEED
        {
            return 0.0;
        }
        let sharing = vehicle.wheels.iter().filter(stands_on_it).count() as f32;
        sharing * road.inverse_effective_mass(hit.point, direction)
    };
    let preload = vehicle.def.wheels[index].suspension.preload.unwrap_or(0.0);
    let borne = front.store.gravity.normalize_or_zero() * (-preload * chassis.dt);
    let axis = |direction: Vec3, arm: Vec3| {
        let lever = arm.cross(direction);
        let (linear, angular) = (chassis.inverse_mass * direction, chassis.inverse_inertia * lever);
        let (road_speed, road_inverse) =
            (road_velocity.dot(direction), road_inverse_mass(direction));
        Row {
            direction,
            lever,
            velocity_change: Velocity { linear, angular },
            road: (road_speed + road_inverse * borne.dot(direction), road_inverse),
            inverse_mass: linear.dot(direction) + angular.dot(lever) + road_inverse,
            start: body.state.velocity.at(arm).dot(direction) - road_speed,
        }
    };
    Some(WheelContact {
        axes: [
            axis(forward, to_friction),
            axis(forward.cross(hit.normal), to_friction),
            axis(hit.normal, to_contact),
        ],
        cosine: hit.normal.dot(up),
        friction: hit.material.friction,
        rolling_resistance: hit.material.rolling_resistance,
    })
}

/// The force of a wheel's anti-roll bars if its own rise were zero, and their stiffness.
fn bars_on(index: usize, def: &VehicleDef, wheels: &[WheelConstraint]) -> (f32, f32) {
    def.anti_roll_bars.iter().fold((0.0, 0.0), |(force, stiffness), bar| {
        let Some(side) = bar.wheels.iter().position(|&wheel| wheel == index) else {
            return (force, stiffness);
        };
        (force - bar.stiffness * wheels[bar.wheels[1 - side]].rise, stiffness + bar.stiffness)
    })
}
