//! The rider of a two-wheeler, who leans as the controls ask, and steers the curve that fits the lean.
//!
//! The rider leans by a torque about the forward axis, which gives the chassis the rate of roll that
//! it needs. In a steady curve that torque is zero, as gravity and the road's force then balance.

use glam::{Mat3, Vec3};
use physics_core::math;

use super::VehicleRecord;
use super::tuning::*;
use crate::types::Handle;
use crate::types::Hit;
use crate::world::Store;

#[derive(Clone, Copy)]
pub(super) struct Balance {
    forward: Vec3,
    /// The angular velocity that a unit angular impulse about `forward` gives.
    response: Vec3,
    /// The rate of roll at the end of the step, in rad/s.
    roll_speed: f32,
    /// The angle of the front wheel, in radians.
    pub steering: f32,
    /// The vehicle's `steering_trim` after this step.
    pub trim: f32,
    /// The share of the tyres' grip that the curve leaves for the throttle and the brakes.
    pub spare_grip: f32,
}

/// What the wheels that are on the road tell the rider.
#[derive(Default)]
struct Road {
    /// The forward speed of the centre of mass over it.
    speed: f32,
    normal: Vec3,
    grip: f32,
    /// How far the unsteered wheels are past their peak slip angle, in radians.
    skid: f32,
}

impl Road {
    fn under(vehicle: &VehicleRecord, store: &Store, forward: Vec3) -> Option<Self> {
        let (mut road, mut count) = (Self { grip: f32::MAX, ..Self::default() }, 0.0);
        for (wheel, def) in vehicle.wheels.iter().zip(&vehicle.def.wheels) {
            let exists = |it: &&Hit| store.colliders.get(it.collider).is_some();
            let Some(ground) = wheel.ground.as_ref().filter(exists) else { continue };
            let (angle, peak) =
                (wheel.state.slip_angle, def.tyre.peak_slip * ground.material.friction);
            let own = store.bodies[vehicle.chassis.dense()].state.velocity.linear;
            road.speed += (own - super::road::velocity(store, ground)).dot(forward);
            road.normal += ground.normal;
            road.grip = road.grip.min(def.tyre.grip * ground.material.friction);
            road.skid += if def.steers { 0.0 } else { angle - angle.clamp(-peak, peak) };
            count += 1.0;
        }
        (count > 0.0).then(|| Self {
            speed: road.speed / count,
            normal: road.normal.normalize_or_zero(),
            ..road
        })
    }
}

impl Balance {
    pub fn new(vehicle: &VehicleRecord, store: &Store) -> Option<Self> {
        let (def, max_lean, dt) = (&vehicle.def, vehicle.def.max_lean?, store.dt);
        let chassis = &store.bodies[vehicle.chassis.dense()];
        let (frame, spin) = (vehicle.frame(chassis), chassis.state.velocity.angular);
        let [right, up, forward] =
            [Vec3::X, Vec3::Y, Vec3::NEG_Z].map(|it| frame.transform_vector(it));
        let inverse_inertia = chassis.spec.inverse_inertia(chassis.state.pose.rotation);
        let response = inverse_inertia * forward;
        if response.dot(forward) * chassis.spec.mass.principal_inertia.max_element() <= LEAST_ROLL {
            return None;
        }
        let gravity = store.gravity * chassis.spec.gravity_scale;
        let (vertical, g) = (-gravity.normalize_or(-up), gravity.length());
        let Road { speed, normal, grip, skid } =
            Road::under(vehicle, store, forward).unwrap_or_default();
        // On a wall or in a loop it keeps square to the road.
        let is_on_wall = normal != Vec3::ZERO && normal.dot(vertical) < WALL_COSINE;
        let vertical = if is_on_wall { normal } else { vertical };
        let lean = libm::atan2f(-right.dot(vertical), up.dot(vertical));

        // Full lock is the tightest curve that the steering, the lean and the grip allow.
        let ends = def.wheels.iter().map(|wheel| wheel.position.z);
        let wheelbase =
            (ends.clone().fold(f32::MIN, f32::max) - ends.fold(f32::MAX, f32::min)).max(1e-3);
        let squared = (speed * speed).max(1e-6);
        let pull = g * libm::tanf(max_lean).min(CORNERING_GRIP * grip);
        let tightest = libm::tanf(def.max_steering) / wheelbase;
        let asked = vehicle.controls.steering
            * if grip > 0.0 { tightest.min(pull / squared) } else { tightest };

        // At speed the curve follows the lean, and at a walk the lean follows the curve.
        let riding = if is_on_wall || speed <= 0.0 {
            0.0
        } else {
            squared / (squared + RIDING_SPEED * RIDING_SPEED)
        };
        let turning = -spin.dot(vertical);
        let sideways = speed * (turning + (speed * asked - turning) * riding * riding);
        let wanted =
            if is_on_wall { 0.0 } else { libm::atan2f(sideways, g).clamp(-max_lean, max_lean) };

        let rate = LEAN_RATE.min(0.5 / dt) * forward.cross(vertical).length();
        let roll_speed = (rate * (wanted - lean)).clamp(-MAX_ROLL_SPEED, MAX_ROLL_SPEED);
        // Rolling sweeps the tyres sideways, so it speeds up no faster than they can grip.
        let most = (spin.dot(forward) * roll_speed.signum()).max(0.0) + ROLL_ACCELERATION * dt;

        let fitting = g * libm::tanf(lean.clamp(-max_lean, max_lean)) / squared;
        let curvature = asked + (fitting - asked) * riding * riding;
        let error = riding * (speed * curvature + SKID_RECOVERY * skid - turning);
        let stiffness = STEERING_STIFFNESS * chassis.spec.mass.mass * g * wheelbase;
        let agility = (stiffness * vertical.dot(inverse_inertia * vertical)).max(1.0);
        let correction = error * STEERING_RATE.min(0.4 / dt) / agility;
        let kept = 1.0 / (1.0 + (1.0 - riding) * (1.0 - riding) * dt / TRIM_TIME);
        let trim = ((vehicle.steering_trim + correction * dt / TRIM_TIME) * kept)
            .clamp(-MAX_TRIM, MAX_TRIM);
        // A leaning wheel steers more on the road than about its own axis.
        let steering = libm::atanf((curvature * wheelbase + correction + trim) * libm::cosf(lean));
        Some(Self {
            forward,
            response,
            roll_speed: roll_speed.clamp(-most, most),
            steering: steering.clamp(-def.max_steering, def.max_steering),
            trim,
            spare_grip: (1.0 - fitting.abs() * squared / (g * grip)).max(LEAST_SPARE_GRIP),
        })
    }

    /// The angular impulse that gives the rate of roll to a chassis that would have this `spin`.
    pub fn impulse(&self, spin: Vec3) -> Vec3 {
        self.forward
            * ((self.roll_speed - spin.dot(self.forward)) / self.response.dot(self.forward))
    }

    /// The inverse inertia that the wheels meet, since the rider cancels any roll that they cause.
    pub fn held(&self, inverse_inertia: Mat3) -> Mat3 {
        inverse_inertia
            - math::outer(self.response, self.response / self.response.dot(self.forward))
    }
}
