//! The forces of one step. They are solved for the velocities at its end, so that stiff tyres and
//! springs are stable at any step length.

use glam::{Mat3, Vec3};
use physics_core::{Pose, SLEEP_SPEED, Velocity};
use smallvec::SmallVec;

use super::coupling::{Coupling, Crank};
use super::rolling::{Footing, Rolling};
use super::tuning::PASSES;
use super::wheel::Wheel;
use super::{VehicleDef, VehicleRecord};
use crate::front::{BodyRecord, FrontEnd};
use crate::handle::Handle;

/// The chassis, as it will move at the end of the step.
pub(super) struct Chassis {
    pub dt: f32,
    velocity: Velocity,
    inverse_mass: Vec3,
    inverse_inertia: Mat3,
}

/// A direction in which the road pushes a wheel.
pub(super) struct Axis {
    pub direction: Vec3,
    /// The moment of a unit push.
    lever: Vec3,
    /// The velocity that a unit impulse gives the chassis.
    response: Velocity,
    /// The road's speed without the wheel's impulse, and what each unit of that takes from it.
    road: (f32, f32),
    /// How much the speed over the road grows with a unit impulse.
    pub mobility: f32,
    /// That speed at the start of the step.
    pub start: f32,
}

impl Chassis {
    /// The speed over the road along `axis`, where the wheel has had this `impulse`.
    pub fn speed(&self, axis: &Axis, impulse: f32) -> f32 {
        self.velocity.linear.dot(axis.direction) + self.velocity.angular.dot(axis.lever)
            - (axis.road.0 - axis.road.1 * impulse)
    }

    pub fn push(&mut self, axis: &Axis, impulse: f32) {
        self.velocity.linear += axis.response.linear * impulse;
        self.velocity.angular += axis.response.angular * impulse;
    }
}

pub(super) fn solve(vehicle: &mut VehicleRecord, front: &FrontEnd) {
    let (body, dt) = (&front.bodies[vehicle.chassis.dense()], front.dt);
    let mut chassis = unsupported(&vehicle.def, front, body);
    let frame = vehicle.frame(body);
    let mut wheels = SmallVec::<[Rolling; 4]>::new();
    for place in 0..vehicle.wheels.len() {
        let footing = footing(vehicle, place, front, &frame, &chassis);
        let (wheel, def) = (&mut vehicle.wheels[place], &vehicle.def.wheels[place]);
        wheels.push(Rolling::new(
            wheel,
            def,
            footing,
            &chassis,
            (&vehicle.controls, vehicle.def.mode),
        ));
    }
    let (mut crank, mut couplings) = (Crank::new(vehicle, dt), Coupling::all(vehicle, dt));

    wheels.iter().for_each(|wheel| wheel.warm_start(&mut chassis));
    for (coupling, torque) in couplings.iter_mut().zip(&vehicle.couplings) {
        coupling.set(torque * dt, &mut wheels, &mut crank);
    }
    for pass in 0..PASSES {
        if pass > 0 {
            couplings.iter_mut().for_each(|coupling| coupling.solve(&mut wheels, &mut crank));
        }
        for place in order(wheels.len(), pass) {
            let bars = bars_on(place, &vehicle.def, &wheels);
            wheels[place].solve_suspension(&vehicle.def.wheels[place], bars, &mut chassis);
        }
        order(wheels.len(), pass).for_each(|place| wheels[place].solve_tyre(&mut chassis));
    }

    wheels.iter().zip(&mut vehicle.wheels).for_each(|(rolling, wheel)| rolling.finish(wheel, dt));
    vehicle.engine_speed = crank.speed().max(vehicle.def.engine.idle_speed);
    vehicle.couplings.clear();
    vehicle.couplings.extend(couplings.iter().map(|coupling| coupling.impulse / dt));
}

/// There and back in turn, so that neither side is favoured.
fn order(count: usize, pass: usize) -> impl Iterator<Item = usize> {
    (0..count).map(move |place| if pass.is_multiple_of(2) { place } else { count - 1 - place })
}

/// The chassis after a step without its wheels.
fn unsupported(def: &VehicleDef, front: &FrontEnd, body: &BodyRecord) -> Chassis {
    let (dt, inverse_mass) = (front.dt, body.spec.inverse_mass());
    let inverse_inertia = body.spec.inverse_inertia(body.state.pose.rotation);
    let (air, aids) = def.air_and_aids(front, body);
    let (force, torque) = front.load_on(body);
    let weight = front.gravity * (body.spec.gravity_scale * body.spec.mass.mass);
    let velocity = Velocity {
        linear: body.state.velocity.linear + inverse_mass * (weight + force + air) * dt,
        angular: body.state.velocity.angular + inverse_inertia * (torque + aids) * dt,
    };
    Chassis { dt, velocity, inverse_mass, inverse_inertia }
}

fn footing(
    vehicle: &VehicleRecord,
    place: usize,
    front: &FrontEnd,
    frame: &Pose,
    chassis: &Chassis,
) -> Option<Footing> {
    let wheel = &vehicle.wheels[place];
    let hit = wheel.state.ground.as_ref()?;
    let (body, road) = (&front.bodies[vehicle.chassis.dense()], &front.bodies[hit.body.dense()]);
    let (sine, cosine) = libm::sincosf(wheel.state.steering);
    let (axle, up) =
        (frame.transform_vector(Vec3::new(cosine, 0.0, sine)), frame.transform_vector(Vec3::Y));
    let forward = hit.normal.cross(axle).normalize();
    let [to_contact, to_friction] = vehicle.def.mode.arms(hit.point - body.center(), up);
    let road_velocity = front.surface_velocity(hit);

    // A dynamic road gives way to whatever the wheel puts on it beyond its share of the weight,
    // but not downwards if it lies on something. The other wheels push it at the same time.
    let stands_on_it = |other: &&Wheel| other.state.ground.is_some_and(|it| it.body == hit.body);
    let propping = || front.contacts_on(road).map(|it| it.force().dot(hit.normal)).sum::<f32>();
    let is_propped = !road.is_dynamic() || propping() > 0.5 * wheel.state.load;
    let road_mobility = |direction: Vec3| {
        if !road.is_dynamic()
            || is_propped
                && direction == hit.normal
                && road_velocity.dot(direction).abs() < SLEEP_SPEED
        {
            return 0.0;
        }
        let sharing = vehicle.wheels.iter().filter(stands_on_it).count() as f32;
        sharing * road.mobility(hit.point, direction)
    };
    let preload = vehicle.def.wheels[place].suspension.preload.unwrap_or(0.0);
    let borne = front.gravity.normalize_or_zero() * (-preload * chassis.dt);
    let axis = |direction: Vec3, arm: Vec3| {
        let lever = arm.cross(direction);
        let (linear, angular) = (chassis.inverse_mass * direction, chassis.inverse_inertia * lever);
        let (road_speed, yielding) = (road_velocity.dot(direction), road_mobility(direction));
        Axis {
            direction,
            lever,
            response: Velocity { linear, angular },
            road: (road_speed + yielding * borne.dot(direction), yielding),
            mobility: linear.dot(direction) + angular.dot(lever) + yielding,
            start: body.state.velocity.at(arm).dot(direction) - road_speed,
        }
    };
    Some(Footing {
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
fn bars_on(place: usize, def: &VehicleDef, wheels: &[Rolling]) -> (f32, f32) {
    def.anti_roll_bars.iter().fold((0.0, 0.0), |(force, stiffness), bar| {
        let Some(side) = bar.wheels.iter().position(|&wheel| wheel == place) else {
            return (force, stiffness);
        };
        (force - bar.stiffness * wheels[bar.wheels[1 - side]].rise, stiffness + bar.stiffness)
    })
}
