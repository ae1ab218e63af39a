//! What a vehicle is built from.

use glam::{Mat2, Quat, Vec2, Vec3, Vec3Swizzles};
use physics_core::limits::MAX_VEHICLE_PARTS;
use physics_core::{Error, Filter, MassProperties, math};

use super::tracks::{self, Weights};
use super::tuning::*;
use super::{Differential, Drive, Engine, Gearbox, Suspension, WheelDef};
use crate::systems::action::AIR_DENSITY;
use crate::types::check;
use crate::world::{BodyRecord, Store};

/// Describes the wheels and the drivetrain that make a dynamic body a vehicle. In the vehicle's
/// axes, −Z is forwards, X is to the right, and Y is up.
///
/// ```
/// # use physics_api::prelude::*;
/// let rally_car = VehicleDef::car(2.6, 1.5, 0.32)
///     .drive(Drive::All)
///     .each_wheel(|wheel| wheel.suspension.bump = 0.25)
///     .mode(VehicleMode::Arcade);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
#[cfg_attr(
    feature = "save",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
pub struct VehicleDef {
    /// Its wheels. Everything else names them by their indices here.
    pub wheels: Vec<WheelDef>,
    /// The bars between them.
    pub anti_roll_bars: Vec<AntiRollBar>,
    /// Its engine.
    pub engine: Engine,
    /// Its gearbox.
    pub gearbox: Gearbox,
    /// Its driven axles. A trailer has none.
    pub differentials: Vec<Differential>,
    /// The torque that it takes to turn one driven axle against the next, in N·m.
    pub center_locking_torque: f32,
    /// At full lock, the angle of a wheel midway between the steered ones, in radians. The default
    /// is 0.6.
    pub max_steering: f32,
    /// At 1, the default, all wheels roll around one point. At 0 the steered ones are parallel.
    pub ackermann: f32,
    /// Its frontal area times its drag coefficient, in m². The default is 0.7.
    pub drag_area: f32,
    /// Likewise for the force that presses it down.
    pub downforce_area: f32,
    /// Whether it keeps to the laws of physics.
    pub mode: VehicleMode,
    /// How its wheels find the road.
    pub cast: WheelCast,
    /// Its wheels stand on what a collider with this filter would meet.
    pub filter: Filter,
    /// How its axes are turned against the chassis's, for a model that faces another way.
    pub axes: Quat,
    /// With this, it balances as a motorcycle does, and leans into curves by up to this angle, in
    /// radians. It then steers no harder than it can lean, or than its tyres can grip.
    pub max_lean: Option<f32>,
    /// Whether the wheels on each side form a track, which the engine drives in place of any
    /// differentials. Steering then slows the inner track, and at full lock reverses it.
    pub has_tracks: bool,
}

/// Whether a vehicle keeps to the laws of physics.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub enum VehicleMode {
    /// It does: it can spin its wheels, lock them and roll over.
    #[default]
    Simulation,
    /// It grips better, resists rolling over, and has traction control and anti-lock brakes.
    Arcade,
}

/// How a wheel finds the road.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub enum WheelCast {
    /// By a ray through its centre. That is quick, but takes a kerb all at once.
    #[default]
    Ray,
    /// By its shape, which rolls over kerbs and bridges gaps.
    Cylinder,
}

/// A spring that resists one wheel's rising against another.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(
    feature = "save",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
pub struct AntiRollBar {
    /// The indices of its two wheels.
    pub wheels: [usize; 2],
    /// The force on each, for each metre of difference, in N/m.
    pub stiffness: f32,
}

/// No wheels yet, with a car's engine and gearbox.
impl Default for VehicleDef {
    fn default() -> Self {
        Self {
            wheels: Vec::new(),
            anti_roll_bars: Vec::new(),
            engine: Engine::default(),
            gearbox: Gearbox::default(),
            differentials: Vec::new(),
            center_locking_torque: 0.0,
            max_steering: 0.6,
            ackermann: 1.0,
            drag_area: 0.7,
            downforce_area: 0.0,
            mode: VehicleMode::default(),
            cast: WheelCast::default(),
            filter: Filter::default(),
            axes: Quat::IDENTITY,
            max_lean: None,
            has_tracks: false,
        }
    }
}

impl VehicleDef {
    /// Adds a wheel.
    pub fn wheel(mut self, wheel: WheelDef) -> Self {
        self.wheels.push(wheel);
        self
    }

    /// Changes each wheel that it has so far.
    pub fn each_wheel(mut self, change: impl FnMut(&mut WheelDef)) -> Self {
        self.wheels.iter_mut().for_each(change);
        self
    }

    /// Scales the parts that it has so far from those of a car of 1200 kg on wheels of 0.3 m, to a
    /// vehicle of this `mass` on the wheels that it has: torques, inertias, travel, springs and drag.
    /// Anti-roll bars, locking torques, preloads and downforce stay as they were given.
    pub fn sized_for(mut self, mass: f32) -> Self {
        let radius =
            self.wheels.iter().map(|wheel| wheel.radius).sum::<f32>() / self.wheels.len() as f32;
        let (size, torque) = (radius / 0.3, mass / 1200.0 * radius / 0.3);
        self.engine.torque_curve.iter_mut().for_each(|point| point.1 *= torque);
        self.engine.braking_torque *= torque;
        self.engine.inertia *= torque * size;
        self.drag_area *= size * size;
        self.each_wheel(|wheel| {
            wheel.width *= size;
            wheel.inertia = wheel.inertia * torque * size;
            wheel.brake_torque *= torque;
            wheel.handbrake_torque *= torque;
            let Suspension { spring, bump, droop, .. } = &mut wheel.suspension;
            (*bump, *droop) = (*bump * size, *droop * size);
            let mass_ratio = if spring.per_mass { 1.0 } else { mass / 1200.0 };
            spring.stiffness *= mass_ratio / size;
            spring.damping *= mass_ratio / size.sqrt();
        })
    }

    /// Adds an anti-roll bar between two wheels.
    pub fn anti_roll_bar(mut self, left: usize, right: usize, stiffness: f32) -> Self {
        self.anti_roll_bars.push(AntiRollBar { wheels: [left, right], stiffness });
        self
    }

    /// Adds a driven axle.
    pub fn differential(mut self, differential: Differential) -> Self {
        self.differentials.push(differential);
        self
    }

    /// Replaces its differentials with open ones, for wheels that are listed in pairs from the front.
    pub fn drive(mut self, drive: Drive) -> Self {
        let axles = self.wheels.len() / 2;
        let driven = (0..axles).filter(|&axle| match drive {
            Drive::Front => axle == 0,
            Drive::Rear => axle + 1 == axles,
            Drive::All => true,
        });
        self.differentials = driven.map(|axle| Differential::new(2 * axle, 2 * axle + 1)).collect();
        self
    }

    crate::types::builders! {
        /// Sets its engine.
        engine: Engine,
        /// Sets its gearbox.
        gearbox: Gearbox,
        /// Limits the slip between its driven axles.
        center_locking_torque: f32,
        /// Sets its steering angle at full lock.
        max_steering: f32,
        /// Sets how much farther the inner wheel steers.
        ackermann: f32,
        /// Sets its drag.
        drag_area: f32,
        /// Sets its downforce.
        downforce_area: f32,
        /// Sets whether it keeps to the laws of physics.
        mode: VehicleMode,
        /// Sets how its wheels find the road.
        cast: WheelCast,
        /// Sets what its wheels stand on.
        filter: Filter,
        /// Turns its axes against the chassis's.
        axes: Quat,
        /// Makes it balance, and sets how far it leans.
        max_lean: f32,
        /// Sets whether it runs on tracks.
        has_tracks: bool,
    }

    pub(crate) fn checked(mut self) -> Result<Self, Error> {
        let wheels = self.wheels.len();
        check::count("wheels", wheels, 1, MAX_VEHICLE_PARTS)?;
        check::count("anti_roll_bars", self.anti_roll_bars.len(), 0, MAX_VEHICLE_PARTS)?;
        check::count("differentials", self.differentials.len(), 0, MAX_VEHICLE_PARTS)?;
        self.wheels.iter().try_for_each(WheelDef::check)?;
        for bar in &self.anti_roll_bars {
            bar.wheels
                .iter()
                .try_for_each(|&it| check::index("anti-roll bar's wheel", it, wheels))?;
            check::rating("anti_roll_bar.stiffness", bar.stiffness)?;
        }
        self.differentials.iter().try_for_each(|differential| differential.check(wheels))?;
        self.engine.check()?;
        self.gearbox.check()?;
        check::force("center_locking_torque", self.center_locking_torque)?;
        check::range("max_steering", self.max_steering, 0.0, 1.5)?;
        check::fraction("ackermann", self.ackermann)?;
        check::area("drag_area", self.drag_area)?;
        check::area("downforce_area", self.downforce_area)?;
        check::range("max_lean", self.max_lean.unwrap_or(0.0), 0.0, 1.5)?;
        let right = (0..wheels).map(|wheel| tracks::side(&self, wheel)).sum::<usize>();
        if self.has_tracks && !(1..wheels).contains(&right) {
            return Err(Error::invalid("wheels", "all on one side", "on both sides for tracks"));
        }
        self.axes = check::rotation("axes", self.axes)?;
        Ok(self)
    }

    /// With its springs and preloads worked out for a chassis. Of all the ways to share the weight
    /// that balance it, this is the most even.
    pub(super) fn tuned_for(mut self, chassis: &MassProperties, gravity: f32) -> Self {
        let count = self.wheels.len() as f32;
        let positions = self.wheels.iter().map(|wheel| wheel.position.xz());
        let middle = positions.clone().sum::<Vec2>() / count;
        let outer = |arm: Vec2| Mat2::from_cols(arm * arm.x, arm * arm.y);
        // Wheels in a line have no spread across it.
        let spread = positions.map(|position| outer(position - middle)).sum::<Mat2>();
        let least = Mat2::IDENTITY * (1e-4 * (spread.x_axis.x + spread.y_axis.y) + 1e-9);
        let center = math::rotate(self.axes.conjugate(), chassis.center).xz();
        let lean = (spread + least).inverse() * (center - middle);
        for WheelDef { position, suspension, .. } in &mut self.wheels {
            let share = 1.0 / count + lean.dot(position.xz() - middle);
            let mass = chassis.mass * share.max(0.05 / count).min(1.0);
            suspension.spring = suspension.spring.on_mass(mass);
            suspension.preload.get_or_insert(mass * gravity);
        }
        self
    }

    /// Each driven wheel, with its share of the engine's torque.
    pub(super) fn drive_shares(&self, steering: f32) -> Weights {
        if self.has_tracks {
            return tracks::drive_shares(self, steering);
        }
        let total: f32 = self.differentials.iter().map(|axle| axle.share).sum();
        let halves =
            move |axle: &Differential| axle.wheels.map(|it| (it, 0.5 * axle.share / total));
        self.differentials.iter().flat_map(halves).collect()
    }

    /// The force of the air on the chassis, and the torque that keeps an arcade car upright.
    pub(super) fn air_and_aids(&self, store: &Store, chassis: &BodyRecord) -> (Vec3, Vec3) {
        let rotation = math::multiply(chassis.state.pose.rotation, self.axes);
        let [right, up, back] = Vec3::AXES.map(|axis| math::rotate(rotation, axis));
        let velocity = chassis.state.velocity;
        let drag = 0.5 * AIR_DENSITY * self.drag_area * velocity.linear.length();
        let onward = velocity.linear.dot(back);
        let force = -velocity.linear * drag.min(chassis.spec.mass.mass / store.dt)
            - up * (0.5 * AIR_DENSITY * self.downforce_area * onward * onward);

        let lean = right.dot(-store.gravity.normalize_or_zero());
        let inverse_inertia =
            back.dot(chassis.spec.inverse_inertia(chassis.state.pose.rotation) * back);
        let rolls =
            inverse_inertia * chassis.spec.mass.principal_inertia.max_element() > LEAST_ROLL;
        if self.mode != VehicleMode::Arcade
            || self.max_lean.is_some()
            || lean.abs() <= ARCADE_LEAN
            || !rolls
        {
            return (force, Vec3::ZERO);
        }
        let rate = ARCADE_RIGHTING.min(0.5 / store.dt);
        let righting = rate * rate * lean + 2.0 * rate * velocity.angular.dot(back);
        (force, back * (-righting / inverse_inertia))
    }
}

impl VehicleMode {
    /// From the centre of mass to where the road's normal force acts, and to where its friction does.
    pub(super) fn arms(self, to_contact: Vec3, up: Vec3) -> [Vec3; 2] {
        let raise = if self == Self::Arcade { ARCADE_LEVER } else { 0.0 };
        [to_contact, to_contact - up * (raise * to_contact.dot(up))]
    }
}
