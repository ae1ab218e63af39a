//! How rigid each kind of constraint is in a model of a mechanism. A *stiffness* is the gain of a
//! row, in masses of the mechanism.

use super::mechanism::{Link, Mechanism, Source};
use super::row::Rigidity;
use crate::fallback::direct::MAX_CONDITION;

/// The stiffness of a joint. It has to outweigh the inertia that a train of gears reflects.
const STIFFNESS: f64 = 1e6;
/// The stiffness of a contact, in a prediction and in a projection. Its points are redundant, and
/// if they were stiff, Newton's method would take long to find at which of them friction holds.
const CONTACT_STIFFNESS: [f64; 2] = [30.0, 1e4];
/// That of a machine while positions are projected. One that cannot be closed then does not open
/// the other joints, or push a body into a wall.
const CLOSING_STIFFNESS: f64 = 1e2;
/// A machine's force is at most what would accelerate its whole mechanism by this, in m/s². Without
/// a bound, one that a kinematic body jams would tear the engine's own constraints.
const MAX_ACCELERATION: f64 = 1e4;

pub struct Rigidities {
    joint: Rigidity,
    machine: Rigidity,
    contact: Rigidity,
}

impl Rigidities {
    /// For the impulses of an interval of this `duration`.
    pub fn for_prediction(mechanism: &Mechanism, duration: f64) -> Self {
        Self::for_velocities(mechanism, CONTACT_STIFFNESS[0], duration, duration)
    }

    /// For those that end it, in a solve that looks `h` ahead.
    pub fn for_projection(mechanism: &Mechanism, duration: f64, h: f64) -> Self {
        Self::for_velocities(mechanism, CONTACT_STIFFNESS[1], duration, h)
    }

    fn for_velocities(mechanism: &Mechanism, contact: f64, duration: f64, h: f64) -> Self {
        let [joint, contact] = [STIFFNESS, contact].map(|it| rigidity(mechanism, it, h));
        let [mass, moment] = mechanism.masses();
        let max_impulses =
            [mass, moment / mechanism.radius].map(|it| it * MAX_ACCELERATION * duration);
        Self { joint, machine: Rigidity { max_impulses, ..joint }, contact }
    }

    /// For displacements, as the velocities that would make them in a second.
    pub fn for_positions(mechanism: &Mechanism) -> Self {
        let [joint, machine] =
            [STIFFNESS, CLOSING_STIFFNESS].map(|it| rigidity(mechanism, it, 1.0));
        Self { joint, machine, contact: joint }
    }

    pub fn of(&self, link: &Link) -> &Rigidity {
        match link.source {
            Source::Contact(_) => &self.contact,
            Source::Joint(_) if link.is_machine => &self.machine,
            Source::Joint(_) => &self.joint,
        }
    }
}

fn rigidity(mechanism: &Mechanism, stiffness: f64, h: f64) -> Rigidity {
    let masses = mechanism.masses();
    let moments = mechanism.members.iter().map(|it| it.spec.mass.principal_inertia.min_element());
    let least = f64::from(moments.fold(f32::MAX, f32::min));
    let stiffness = stiffness.min((MAX_CONDITION * least / masses[1]).max(CLOSING_STIFFNESS));
    let gains = masses.map(|mass| stiffness * mass);
    Rigidity { h, gains, max_impulses: [f64::INFINITY; 2], bias_rate: 0.0, holds: true }
}
