//! Drag and lift.

use glam::Vec3;
use physics_core::limits::{MAX_DENSITY, MAX_SPEED};
use physics_core::{Error, Wrench};

use super::Subject;
use crate::check;

/// At sea level, in kg/m³.
pub(crate) const AIR_DENSITY: f32 = 1.225;

/// Drag of `½ · density · area · speed²` against the motion through the air.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
#[cfg_attr(feature = "save", derive(serde::Serialize))]
pub struct Drag {
    /// The frontal area times the drag coefficient, in m².
    pub area: f32,
    /// Where it acts, from the body's origin and in its axes. The default is the centre of mass.
    pub position: Option<Vec3>,
    /// The air's velocity, in m/s.
    pub wind: Vec3,
    /// The air's density, in kg/m³. The default is 1.225.
    pub density: f32,
}

impl Drag {
    /// In still air.
    pub fn new(area: f32) -> Self {
        Self { area, position: None, wind: Vec3::ZERO, density: AIR_DENSITY }
    }

    crate::types::builders! {
        /// Sets where it acts.
        position: Vec3,
        /// Sets the air's velocity.
        wind: Vec3,
        /// Sets the air's density.
        density: f32,
    }

    pub(super) fn checked(self) -> Result<Self, Error> {
        check_air(self.area, self.position.unwrap_or_default(), self.wind, self.density)?;
        Ok(self)
    }

    pub(super) fn load(&self, subject: &Subject<'_>) -> Wrench {
        let position = self.position.unwrap_or(subject.body.spec.mass.center);
        let flow = Flow::at(subject, position, self.wind);
        let resistance = 0.5 * self.density * self.area * flow.velocity.length();
        flow.limited(subject, flow.velocity * resistance)
    }
}

/// A wing, a tailplane or a fin. Its lift grows with the angle of attack until it stalls, and from
/// there it turns into a flat plate. Air that flows along its span does nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
#[cfg_attr(feature = "save", derive(serde::Serialize))]
pub struct Wing {
    /// In m².
    pub area: f32,
    /// Where it acts, from the body's origin and in its axes.
    pub position: Vec3,
    /// The way that it flies without lift, in the body's axes. The default is −Z.
    pub forward: Vec3,
    /// The side that it lifts towards. The default is Y. The part along `forward` is ignored.
    pub up: Vec3,
    /// The lift coefficient for each radian of attack. The default is 5.
    pub lift_slope: f32,
    /// The angle of attack at which it stalls, in radians. The default is 0.26.
    pub stall_angle: f32,
    /// The drag coefficient without lift. The default is 0.015.
    pub drag: f32,
    /// What the square of the lift coefficient adds to that. The default is 0.04.
    pub induced_drag: f32,
    /// The air's velocity, in m/s.
    pub wind: Vec3,
    /// The air's density, in kg/m³. The default is 1.225.
    pub density: f32,
}

impl Wing {
    /// A level wing in still air.
    pub fn new(area: f32, position: Vec3) -> Self {
        Self {
            area,
            position,
            forward: Vec3::NEG_Z,
            up: Vec3::Y,
            lift_slope: 5.0,
            stall_angle: 0.26,
            drag: 0.015,
            induced_drag: 0.04,
            wind: Vec3::ZERO,
            density: AIR_DENSITY,
        }
    }

    /// Raises its leading edge by `angle`, in radians.
    pub fn pitched(self, angle: f32) -> Self {
        let (forward, up) =
            (self.forward.normalize(), self.up.reject_from(self.forward).normalize());
        let (sine, cosine) = libm::sincosf(angle);
        Self { forward: forward * cosine + up * sine, up: up * cosine - forward * sine, ..self }
    }

    crate::types::builders! {
        /// Sets the way that it flies without lift.
        forward: Vec3,
        /// Sets the side that it lifts towards.
        up: Vec3,
        /// Sets how its lift grows with the angle of attack.
        lift_slope: f32,
        /// Sets where it stalls.
        stall_angle: f32,
        /// Sets its drag coefficient without lift.
        drag: f32,
        /// Sets how its drag grows with lift.
        induced_drag: f32,
        /// Sets the air's velocity.
        wind: Vec3,
        /// Sets the air's density.
        density: f32,
    }

    pub(super) fn checked(self) -> Result<Self, Error> {
        check_air(self.area, self.position, self.wind, self.density)?;
        check::direction("forward", self.forward)?;
        crate::types::axes_along(self.forward, Some(self.up))?;
        check::range("lift_slope", self.lift_slope, 0.0, 100.0)?;
        check::range("stall_angle", self.stall_angle, 0.01, 1.5)?;
        check::coefficient("drag", self.drag)?;
        check::coefficient("induced_drag", self.induced_drag).map(|_| self)
    }

    pub(super) fn load(&self, subject: &Subject<'_>) -> Wrench {
        let flow = Flow::at(subject, self.position, self.wind);
        let forward = self.forward.as_dvec3().normalize();
        let up = self.up.as_dvec3().reject_from_normalized(forward).normalize();
        let [forward, up] = [forward, up].map(|axis| subject.pose.transform_vector(axis.as_vec3()));
        let (head_on, below) = (-flow.velocity.dot(forward), flow.velocity.dot(up));
        let (lift, drag) = self.coefficients(libm::atan2f(below, head_on));
        let (downwind, across) = (up * below - forward * head_on, up * head_on + forward * below);
        let pressure = 0.5 * self.density * self.area * downwind.length();
        flow.limited(subject, (across * lift + downwind * drag) * pressure)
    }

    /// The coefficients of lift and of drag at an angle of attack.
    fn coefficients(&self, attack: f32) -> (f32, f32) {
        let stalled = (attack.abs() / self.stall_angle - 1.0).clamp(0.0, 1.0);
        let lift = self.lift_slope * attack.clamp(-self.stall_angle, self.stall_angle);
        let (sine, cosine) = libm::sincosf(attack);
        let mix = |flying: f32, plate: f32| flying + (plate - flying) * stalled;
        let induced = self.induced_drag * lift * lift;
        (mix(lift, 2.0 * sine * cosine), self.drag + mix(induced, 2.0 * sine * sine))
    }
}

fn check_air(area: f32, position: Vec3, wind: Vec3, density: f32) -> Result<(), Error> {
    check::area("area", area)?;
    check::offset("position", position)?;
    check::vector("wind", wind, MAX_SPEED)?;
    check::range("density", density, 0.0, MAX_DENSITY).map(drop)
}

/// The air's velocity relative to a point of a body.
struct Flow {
    arm: Vec3,
    velocity: Vec3,
}

impl Flow {
    fn at(subject: &Subject<'_>, position: Vec3, wind: Vec3) -> Self {
        let arm = subject.pose.transform_vector(position - subject.body.spec.mass.center);
        Self { arm, velocity: wind - subject.body.state.velocity.at(arm) }
    }

    /// The load of `force` at the point. Air can at most bring a point to its own speed,
    /// and more would make a light body flutter apart.
    fn limited(&self, subject: &Subject<'_>, force: Vec3) -> Wrench {
        let (direction, size) = force.normalize_and_length();
        let inverse_mass = subject
            .body
            .inverse_effective_mass(subject.body.center() + self.arm.as_dvec3(), direction);
        let most = self.velocity.length() / (inverse_mass * subject.store.dt);
        let force = if size > 0.0 { direction * size.min(most) } else { Vec3::ZERO };
        Wrench::new(force, self.arm.cross(force))
    }
}
