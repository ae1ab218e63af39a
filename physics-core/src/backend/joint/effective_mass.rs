//! How the two bodies of a joint give way to what it puts on them.

use std::ops::{Add, Mul, Sub};

use arrayvec::ArrayVec;
use glam::{Mat3, Vec3};

use super::{Freedoms, JointAxis, Stance};
use crate::{BodySpec, Pose, Velocity};

/// A response below this share of what it was before the locks is rounding: nothing can move.
const LEAST_RESPONSE: f32 = 1e-7;

/// The same for a direction that is off a body's locked axis by no more than 10⁻⁴ radians.
const IDLE_RESPONSE: f32 = 1e-8;

/// A force and a torque, in world axes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Wrench {
    /// In N.
    pub force: Vec3,
    /// About the point at which the force acts, in N·m.
    pub torque: Vec3,
}

impl Wrench {
    /// Neither force nor torque.
    pub const ZERO: Self = Self { force: Vec3::ZERO, torque: Vec3::ZERO };

    /// This `force` and this `torque`.
    pub const fn new(force: Vec3, torque: Vec3) -> Self {
        Self { force, torque }
    }

    /// `effort` as a force or as a torque, whichever `axis` takes.
    pub fn along(axis: JointAxis, effort: Vec3) -> Self {
        if axis.is_angular() {
            Self { torque: effort, ..Self::ZERO }
        } else {
            Self { force: effort, ..Self::ZERO }
        }
    }

    /// The same load, taken about a point from which its own is at `arm`.
    #[must_use]
    pub fn at(self, arm: Vec3) -> Self {
        Self { torque: self.torque + arm.cross(self.force), ..self }
    }

    /// The work that it does per second on a point that has this `velocity`.
    pub fn power(self, velocity: Velocity) -> f32 {
        self.force.dot(velocity.linear) + self.torque.dot(velocity.angular)
    }
}

impl Add for Wrench {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { force: self.force + other.force, torque: self.torque + other.torque }
    }
}

impl Sub for Wrench {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + other * -1.0
    }
}

impl Mul<f32> for Wrench {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        Self { force: self.force * factor, torque: self.torque * factor }
    }
}

/// Two bodies that are pushed apart at one point, with some of their relative motion locked.
#[derive(Clone, Debug)]
pub struct Mobility {
    /// Each body's inverse mass, inverse inertia, and arm to the point.
    sides: ArrayVec<(Vec3, Mat3, Vec3), 2>,
    /// Efforts of which none moves what another does, each with its mass.
    locks: ArrayVec<(Wrench, f32), 6>,
}

impl Mobility {
    /// With nothing locked. A side is a body and its pose, or `None` for the world.
    pub fn new(sides: [Option<(&BodySpec, Pose)>; 2], point: Vec3) -> Self {
        let side = |(spec, pose): (&BodySpec, Pose)| {
            let arm = point - pose.transform_point(spec.mass.center);
            (spec.inverse_mass(), spec.inverse_inertia(pose.rotation), arm)
        };
        Self { sides: sides.into_iter().flatten().map(side).collect(), locks: ArrayVec::new() }
    }

    /// Locks the motion on which `effort` works, and returns it as [`held`](Self::held) did before.
    ///
    /// # Panics
    ///
    /// On a seventh lock.
    pub fn lock(&mut self, effort: Wrench) -> Wrench {
        let held = self.held(effort);
        self.locks.push((held, self.mass(effort)));
        held
    }

    /// `effort`, together with what the locks answer it with.
    pub fn held(&self, effort: Wrench) -> Wrench {
        let hold =
            |held, &(lock, mass): &(Wrench, f32)| held - lock * (self.gain(lock, held) * mass);
        self.locks.iter().fold(effort, hold)
    }

    /// The mass or moment that a unit `effort` has to move. Zero if it can move nothing.
    pub fn mass(&self, effort: Wrench) -> f32 {
        let held = self.held(effort);
        let response = self.gain(held, held);
        let least = (LEAST_RESPONSE * self.gain(effort, effort)).max(f32::MIN_POSITIVE);
        if response > least { 1.0 / response } else { 0.0 }
    }

    /// How many times heavier a joint's locks on travel make a turning `axis`, or its locks on
    /// turning one of travel. A solver that takes rows in turn needs that many times the passes.
    pub fn leverage(&self, freedoms: &Freedoms, stance: &Stance, axis: JointAxis) -> f32 {
        let others = if axis.is_angular() { JointAxis::LINEAR } else { JointAxis::ANGULAR };
        let mut held = self.clone();
        for other in others.into_iter().filter(|&other| freedoms[other].is_locked()) {
            held.lock(stance.effort(other));
        }
        (held.mass(stance.effort(axis)) / self.mass(stance.effort(axis))).max(1.0)
    }

    /// Whether the bodies' own locked axes leave `effort` no more than rounding to move.
    pub fn is_idle(&self, effort: Wrench) -> bool {
        let axis = if effort.force == Vec3::ZERO { JointAxis::AboutX } else { JointAxis::X };
        let units = Vec3::AXES.map(|unit| Wrench::along(axis, unit));
        let whole: f32 = units.into_iter().map(|unit| self.gain(unit, unit)).sum();
        self.gain(effort, effort) <= IDLE_RESPONSE * whole
    }

    /// The speed that `impulse` adds to the motion on which `effort` works.
    fn gain(&self, effort: Wrench, impulse: Wrench) -> f32 {
        let gain = |&(inverse_mass, inverse_inertia, arm): &(Vec3, Mat3, Vec3)| {
            let Wrench { force, torque } = impulse.at(arm);
            let gained =
                Velocity { linear: inverse_mass * force, angular: inverse_inertia * torque };
            effort.at(arm).power(gained)
        };
        self.sides.iter().map(gain).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_body_on_a_pivot_has_the_moment_of_the_parallel_axis_theorem() {
        let mut spec = BodySpec::default();
        (spec.mass.mass, spec.mass.principal_inertia) = (3.0, Vec3::splat(0.5));
        let mut mobility = Mobility::new([None, Some((&spec, Pose::IDENTITY))], Vec3::X * 2.0);
        for along in Vec3::AXES {
            mobility.lock(Wrench::along(JointAxis::X, along));
        }
        let moment = mobility.mass(Wrench::along(JointAxis::AboutZ, Vec3::Z));
        assert!((moment - (0.5 + 3.0 * 4.0)).abs() < 1e-4, "{moment}");
        let (free, stance) = (
            Mobility::new([None, Some((&spec, Pose::IDENTITY))], Vec3::X * 2.0),
            Stance::new([Pose::IDENTITY; 2], 0.0),
        );
        let leverage =
            free.leverage(&Freedoms::locking(&JointAxis::LINEAR), &stance, JointAxis::AboutZ);
        assert!((leverage - moment / 0.5).abs() < 1e-3, "{leverage}");
        assert_eq!(mobility.mass(Wrench::along(JointAxis::Y, Vec3::Y)), 0.0);
    }
}
