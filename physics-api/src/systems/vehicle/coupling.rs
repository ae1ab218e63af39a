//! The drivetrain's constraints: the crankshaft, the clutch and the locks of differentials and tracks.

use physics_core::limits::MAX_FORCE;
use smallvec::SmallVec;

use super::tracks::{self, Weights};
use super::tuning::{CLUTCH_BITE, CLUTCH_RESERVE};
use super::wheel_constraint::WheelConstraint;
use super::{Differential, VehicleRecord};

/// The engine's shaft.
pub(super) struct Crankshaft {
    /// Its speed after the step, leaving out the throttle's torque.
    coasting: f32,
    /// The speed that the throttle adds, unless the rev limiter cuts it.
    gain: f32,
    max_speed: f32,
    inverse_inertia: f32,
}

impl Crankshaft {
    pub fn new(vehicle: &VehicleRecord, dt: f32) -> Self {
        let (engine, speed) = (&vehicle.def.engine, vehicle.engine_speed);
        let throttle = if vehicle.shift_time_left > 0.0 { 0.0 } else { vehicle.controls.throttle };
        let change = engine.torque(speed, throttle) * dt / engine.inertia;
        Self {
            coasting: speed + change.min(0.0),
            gain: change.max(0.0),
            max_speed: engine.max_speed,
            inverse_inertia: 1.0 / engine.inertia,
        }
    }

    pub fn speed(&self) -> f32 {
        self.max_speed.clamp(self.coasting, self.coasting + self.gain)
    }

    fn inverse_effective_inertia(&self) -> f32 {
        let limited = self.gain > 0.0 && self.speed() == self.max_speed;
        if limited { 0.0 } else { self.inverse_inertia }
    }
}

/// Friction that brings a weighted sum of the speeds of wheels and engine to zero: the clutch, or
/// the lock of a differential.
pub(super) struct Coupling {
    /// Each wheel is listed once.
    wheels: Weights,
    engine: f32,
    /// The most angular impulse that it passes on.
    limit: f32,
    pub impulse: f32,
}

impl Coupling {
    /// The clutch, and then each lock.
    pub fn all(vehicle: &VehicleRecord, dt: f32) -> SmallVec<[Self; 4]> {
        let def = &vehicle.def;
        let lock = |wheels, torque: f32| Self::new(wheels, 0.0, torque * dt);
        let clutch = std::iter::once(Self::clutch(vehicle, dt));
        if def.has_tracks {
            let locks = tracks::locks(def, tracks::steering(vehicle));
            return clutch.chain(locks.map(|wheels| lock(wheels, MAX_FORCE))).collect();
        }
        let across = |&Differential { wheels: [left, right], locking_torque, .. }| {
            lock([(left, 1.0), (right, -1.0)].into_iter().collect(), locking_torque)
        };
        let between = |axles: &[Differential]| {
            let halves = |axle: usize, weight| axles[axle].wheels.map(|wheel| (wheel, weight));
            let wheels = halves(0, 0.5).into_iter().chain(halves(1, -0.5));
            lock(wheels.collect(), def.center_locking_torque)
        };
        let locks =
            def.differentials.iter().map(across).chain(def.differentials.windows(2).map(between));
        clutch.chain(locks.filter(|it| it.limit > 0.0)).collect()
    }

    /// The weights of a wheel that is named twice are added, or its inertia would be misjudged.
    fn new(mut wheels: Weights, engine: f32, limit: f32) -> Self {
        wheels.sort_by_key(|&(wheel, _)| wheel);
        wheels.dedup_by(|next, kept| {
            kept.1 += if next.0 == kept.0 { next.1 } else { 0.0 };
            next.0 == kept.0
        });
        Self { wheels, engine, limit, impulse: 0.0 }
    }

    /// The clutch closes as the engine speeds up, so a vehicle pulls away and stops without a
    /// pedal.
    fn clutch(vehicle: &VehicleRecord, dt: f32) -> Self {
        let (engine, ratio) = (&vehicle.def.engine, vehicle.def.gearbox.ratio(vehicle.gear));
        let mut wheels = vehicle.def.drive_shares(tracks::steering(vehicle));
        wheels.iter_mut().for_each(|(_, share)| *share *= ratio);
        let spin = |&(wheel, weight): &(usize, f32)| vehicle.wheels[wheel].state.spin * weight;
        let fastest = vehicle.engine_speed.max(wheels.iter().map(spin).sum());
        let bite = match engine.idle_speed {
            _ if ratio == 0.0 || wheels.is_empty() || vehicle.shift_time_left > 0.0 => 0.0,
            0.0 => 1.0,
            _ => (engine.revving(fastest) / CLUTCH_BITE).min(1.0),
        };
        let torque = CLUTCH_RESERVE * engine.peak_torque() * bite * (1.0 - vehicle.controls.clutch);
        Self::new(wheels, -1.0, torque * dt)
    }

    pub fn solve(&mut self, wheels: &mut [WheelConstraint], crank: &mut Crankshaft) {
        let (mut slip, mut inverse_effective_inertia) = (self.engine * crank.speed(), 0.0);
        inverse_effective_inertia += self.engine * self.engine * crank.inverse_effective_inertia();
        for &(wheel, weight) in &self.wheels {
            slip += weight * wheels[wheel].spin;
            inverse_effective_inertia += weight * weight * wheels[wheel].inverse_effective_inertia;
        }
        self.set(self.impulse - slip / inverse_effective_inertia.max(1e-12), wheels, crank);
    }

    pub fn set(&mut self, impulse: f32, wheels: &mut [WheelConstraint], crank: &mut Crankshaft) {
        let change = impulse.clamp(-self.limit, self.limit) - self.impulse;
        self.impulse += change;
        crank.coasting += self.engine * change * crank.inverse_inertia;
        for &(wheel, weight) in &self.wheels {
            let wheel = &mut wheels[wheel];
            wheel.apply_drive_impulse(weight * change);
            wheel.spin += weight * change * wheel.inverse_effective_inertia;
        }
    }
}
