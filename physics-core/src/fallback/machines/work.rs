//! Takes back the energy that machines have added by error.
//!
//! A machine does no work, except through its motor. Its predicted forces do, where the motion is
//! too quick for the engine's step, and that can feed on itself. So their work is counted, and a
//! surplus is taken out of the mechanism's motion.

use glam::DVec3;

use super::geometry::Side;
use super::mechanism::Mechanism;
use super::row::{Row, join, split};
use super::total_impulses;
use crate::fallback::direct::{Vector6, dot};

/// The surplus that is let stand, as a fraction of the kinetic energy. A step's errors mostly
/// cancel, so a deficit of as much is remembered too.
const TOLERANCE: f64 = 0.01;
/// The work of a slip this slow is not counted, in m/s. Under a heavy load it would outweigh the
/// energy of a slow mechanism, and stop it.
const NOISE_SPEED: f64 = 0.02;

/// The account of one machine's work, in J.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Work {
    surplus: f64,
    /// The predicted impulses of the present interval that should do no work.
    impulses: [Vector6; 2],
}

impl Work {
    /// Begins an interval in which these `rows` give these `impulses`. They work at the mean of the
    /// velocities before and after.
    pub fn begin(&mut self, rows: &[Row], impulses: impl Iterator<Item = f64>, sides: &[Side; 2]) {
        let is_passive = |row: &Row| {
            row.freedom.motor.is_none() && row.freedom.limits == row.freedom.hard_limits()
        };
        let passive =
            rows.iter().zip(impulses).map(|(row, it)| if is_passive(row) { it } else { 0.0 });
        self.impulses = total_impulses(rows, passive);
        self.add_half(sides);
    }

    /// Ends it. The projection that followed has `lost` this much energy. Torques count as forces at
    /// `radius`.
    pub fn end(&mut self, sides: &[Side; 2], lost: f64, radius: f64) {
        self.add_half(sides);
        let [linear, angular] = split(&self.impulses[1]);
        let noise = NOISE_SPEED * (linear.length() + angular.length() / radius);
        *self = Self { surplus: self.surplus - lost - noise, ..Self::default() };
    }

    /// Returns the surplus beyond what this share of kinetic `energy` allows, and forgets it.
    pub fn settle(&mut self, energy: f64) -> f64 {
        let allowed = TOLERANCE * energy;
        let excess = (self.surplus - allowed).max(0.0);
        self.surplus = self.surplus.max(-allowed).min(allowed);
        excess
    }

    fn add_half(&mut self, sides: &[Side; 2]) {
        let power = |side: usize| dot(&self.impulses[side], &sides[side].velocity());
        self.surplus += 0.5 * (power(0) + power(1));
    }
}

/// The motion that has no energy to give: that of what holds the mechanism, or of its centre of mass.
pub fn rest_velocity(mechanism: &Mechanism, velocities: &[Vector6]) -> Vector6 {
    let sides = mechanism.links.iter().flat_map(|link| link.places.iter().zip(&link.sides));
    let holder = sides.filter(|(place, _)| place.is_none()).map(|(_, side)| side.linear).next();
    let momenta = mechanism
        .members
        .iter()
        .zip(velocities)
        .map(|(member, velocity)| split(velocity)[0] * f64::from(member.spec.mass.mass));
    join(holder.unwrap_or(momenta.sum::<DVec3>() / mechanism.mass), DVec3::ZERO)
}

/// The kinetic energy of the members' `velocities`, relative to some `others`.
pub fn energy(mechanism: &Mechanism, velocities: &[Vector6], others: &[Vector6]) -> f64 {
    let energies =
        mechanism.members.iter().zip(velocities).zip(others).map(|((member, own), other)| {
            let [linear, angular] = split(&std::array::from_fn(|axis| own[axis] - other[axis]));
            let (mass, spin) = (&member.spec.mass, member.axes().transpose() * angular);
            f64::from(mass.mass) * linear.length_squared()
                + spin.dot(mass.principal_inertia.as_dvec3() * spin)
        });
    0.5 * energies.sum::<f64>()
}
