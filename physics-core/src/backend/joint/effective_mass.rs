//! Effective masses at a joint: `1 / (J M⁻¹ Jᵀ)` for one row `J`, with other rows locked.

use std::ops::{Add, Mul, Sub};

use arrayvec::ArrayVec;
use glam::{Mat3, Vec3};

use super::{Freedoms, JointAxis, JointCoordinates};
use crate::{BodySpec, Pose, Velocity};

/// An inverse effective mass below this fraction of its unlocked value is only rounding.
const MIN_INVERSE_MASS: f32 = 1e-7;

/// The same for a direction that is off a body's locked axis by no more than 10⁻⁴ radians.
const DEGENERATE_INVERSE_MASS: f32 = 1e-8;

/// A force and a torque, in world axes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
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

    /// `effort` as a force along a linear `axis`, or as a torque about an angular one.
    pub fn along(axis: JointAxis, effort: Vec3) -> Self {
        if axis.is_angular() {
            Self { torque: effort, ..Self::ZERO }
        } else {
            Self { force: effort, ..Self::ZERO }
        }
    }

    /// The same load about another point, from which the force acts at `arm`.
    #[must_use]
    pub fn at(self, arm: Vec3) -> Self {
        Self { torque: self.torque + arm.cross(self.force), ..self }
    }

    /// The power that it delivers to a point that has this `velocity`.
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

/// The effective mass of two bodies at one point, with some of their relative motion locked. A
/// constraint row is given as the [`Wrench`] that a unit of its impulse applies.
#[derive(Clone, Debug)]
pub struct EffectiveMass {
    /// Each body's inverse mass, inverse inertia, and arm to the point.
    sides: ArrayVec<(Vec3, Mat3, Vec3), 2>,
    /// The locked rows, made orthogonal under `M⁻¹` by Gram–Schmidt, each with its effective mass.
    locks: ArrayVec<(Wrench, f32), 6>,
}

impl EffectiveMass {
    /// With nothing locked. A side is a body and its pose, or `None` for the world.
    pub fn new(sides: [Option<(&BodySpec, Pose)>; 2], point: Vec3) -> Self {
        let side = |(spec, pose): (&BodySpec, Pose)| {
            let arm = point - pose.transform_point(spec.mass.center);
            (spec.inverse_mass(), spec.inverse_inertia(pose.rotation), arm)
        };
        Self { sides: sides.into_iter().flatten().map(side).collect(), locks: ArrayVec::new() }
    }

    /// Locks the motion along a `row`, and returns the row as [`project`](Self::project) did
    /// before.
    ///
    /// # Panics
    ///
    /// On a seventh lock.
    pub fn lock(&mut self, row: Wrench) -> Wrench {
        let projected = self.project(row);
        self.locks.push((projected, self.mass(row)));
        projected
    }

    /// A `row` plus the locks' reaction to it, so that it moves nothing that is locked.
    pub fn project(&self, row: Wrench) -> Wrench {
        let hold = |projected, &(lock, mass): &(Wrench, f32)| {
            projected - lock * (self.coupling(lock, projected) * mass)
        };
        self.locks.iter().fold(row, hold)
    }

    /// The effective mass or moment of inertia along a unit `row`. Zero if nothing can move.
    pub fn mass(&self, row: Wrench) -> f32 {
        let projected = self.project(row);
        let inverse = self.coupling(projected, projected);
        let least = (MIN_INVERSE_MASS * self.coupling(row, row)).max(f32::MIN_POSITIVE);
        if inverse > least { 1.0 / inverse } else { 0.0 }
    }

    /// The factor by which a joint's linear locks raise the effective mass of an angular `axis`, or
    /// the reverse. A Gauss-Seidel solver needs that many times the iterations.
    pub fn leverage(
        &self,
        freedoms: &Freedoms,
        coordinates: &JointCoordinates,
        axis: JointAxis,
    ) -> f32 {
        let others = if axis.is_angular() { JointAxis::LINEAR } else { JointAxis::ANGULAR };
        let mut locked = self.clone();
        for other in others.into_iter().filter(|&other| freedoms[other].is_locked()) {
            locked.lock(coordinates.row(other));
        }
        (locked.mass(coordinates.row(axis)) / self.mass(coordinates.row(axis))).max(1.0)
    }

    /// Whether the bodies' own locked axes leave a `row` nothing but rounding to move.
    pub fn is_degenerate(&self, row: Wrench) -> bool {
        let axis = if row.force == Vec3::ZERO { JointAxis::AboutX } else { JointAxis::X };
        let units = Vec3::AXES.map(|unit| Wrench::along(axis, unit));
        let whole: f32 = units.into_iter().map(|unit| self.coupling(unit, unit)).sum();
        self.coupling(row, row) <= DEGENERATE_INVERSE_MASS * whole
    }

    /// The speed that `impulse` adds along a `row`: `J M⁻¹ P`.
    fn coupling(&self, row: Wrench, impulse: Wrench) -> f32 {
        let coupling = |&(inverse_mass, inverse_inertia, arm): &(Vec3, Mat3, Vec3)| {
            let Wrench { force, torque } = impulse.at(arm);
            let gained =
                Velocity { linear: inverse_mass * force, angular: inverse_inertia * torque };
            row.at(arm).power(gained)
        };
        self.sides.iter().map(coupling).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_body_on_a_pivot_has_the_moment_of_the_parallel_axis_theorem() {
        let mut spec = BodySpec::default();
        (spec.mass.mass, spec.mass.principal_inertia) = (3.0, Vec3::splat(0.5));
        let mut masses = EffectiveMass::new([None, Some((&spec, Pose::IDENTITY))], Vec3::X * 2.0);
        for along in Vec3::AXES {
            masses.lock(Wrench::along(JointAxis::X, along));
        }
        let moment = masses.mass(Wrench::along(JointAxis::AboutZ, Vec3::Z));
        assert!((moment - (0.5 + 3.0 * 4.0)).abs() < 1e-4, "{moment}");
        let (free, coordinates) = (
            EffectiveMass::new([None, Some((&spec, Pose::IDENTITY))], Vec3::X * 2.0),
            JointCoordinates::new([Pose::IDENTITY; 2], 0.0),
        );
        let leverage =
            free.leverage(&Freedoms::locking(&JointAxis::LINEAR), &coordinates, JointAxis::AboutZ);
        assert!((leverage - moment / 0.5).abs() < 1e-3, "{leverage}");
        assert_eq!(masses.mass(Wrench::along(JointAxis::Y, Vec3::Y)), 0.0);
    }
}
