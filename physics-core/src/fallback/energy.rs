//! The energy balance of an island over one step.
//!
//! Contacts and joints do no work, but an iterative solver's can. What they have added to an island
//! that nothing drives is taken back by scaling all its velocities alike, which no contact or joint
//! resists.

use glam::{DVec3, Quat, Vec3};

use crate::{BodySpec, DBodyState, JointSpec, MachineSpec, SLEEP_SPEED, Velocity, math};

/// The fraction of its energy that a passive island with joints may have gained. It leaves room for
/// the oscillation of a symplectic integrator.
pub const MAX_SURPLUS: f32 = 0.025;
/// It may get back this much of what it lost, as a joint that a load has stretched closes again.
const MIN_SURPLUS: f32 = -0.25;

/// Whether a joint has a motor or a spring, either of which may give its island energy.
pub fn may_drive(joint: &JointSpec, machine: Option<&MachineSpec>) -> bool {
    let specs = [joint].into_iter().chain(machine.map(|it| &it.joint));
    let mut freedoms = specs.flat_map(|spec| spec.freedoms.iter());
    freedoms.any(|(_, it)| it.motor.is_some() || it.limits != it.hard_limits())
}

/// The fixed and kinematic bodies that hold an island by a contact or joint.
#[derive(Clone, Copy, Debug, Default)]
pub struct Boundary {
    /// The linear velocity of one of them, if there are any.
    pub velocity: Option<Vec3>,
    /// Whether any rotates, or moves relative to another. If not, they do no work in their own frame.
    pub does_work: bool,
}

impl Boundary {
    #[inline]
    pub fn add(&mut self, velocity: Velocity) {
        let common = *self.velocity.get_or_insert(velocity.linear);
        self.does_work |= velocity.linear != common || velocity.angular != Vec3::ZERO;
    }

    /// One that has the bodies of both.
    #[must_use]
    pub fn union(mut self, other: Self) -> Self {
        other.velocity.inspect(|&linear| self.add(Velocity { linear, ..Velocity::ZERO }));
        Self { does_work: self.does_work || other.does_work, ..self }
    }

    pub fn moves(&self) -> bool {
        self.does_work || self.velocity.is_some_and(|velocity| velocity != Vec3::ZERO)
    }
}

/// What a step did to one body. Each array has the start of the step, and then its end.
#[derive(Clone, Copy, Debug)]
pub struct BodyStep {
    pub mass: f32,
    /// The principal moments of inertia, and their axes in the world.
    pub moments: Vec3,
    pub axes: [Quat; 2],
    pub velocities: [Velocity; 2],
    /// Of the centre of mass.
    pub translation: DVec3,
    /// What gravity and the game's force would do to it alone.
    pub acceleration: Vec3,
    /// The work of the game's torque.
    pub torque_work: f32,
    /// A fall by this height counts towards the island's [scale](Balance::scale).
    pub size: f32,
}

impl BodyStep {
    /// For a body that no torque acts on.
    pub fn new(spec: &BodySpec, states: [DBodyState; 2], acceleration: Vec3) -> Self {
        let [start, end] = states.map(|state| state.pose.transform_point(spec.mass.center));
        Self {
            mass: spec.mass.mass,
            moments: spec.mass.principal_inertia,
            axes: states.map(|it| math::multiply(it.pose.rotation, spec.mass.principal_axes)),
            velocities: states.map(|state| state.velocity),
            translation: end - start,
            acceleration,
            torque_work: 0.0,
            size: spec.bounding_radius,
        }
    }

    fn kinetic_energy(&self, at: usize, frame: DVec3) -> f64 {
        let Velocity { linear, angular } = self.velocities[at];
        let spin = math::rotate(self.axes[at].conjugate(), angular).as_dvec3();
        0.5 * (f64::from(self.mass) * linear.as_dvec3().distance_squared(frame)
            + spin.dot(spin * self.moments.as_dvec3()))
    }
}

/// What a step did to an island.
#[derive(Debug)]
pub struct IslandStep<Bodies> {
    pub bodies: Bodies,
    /// The velocity of the fixed or kinematic bodies that hold it, if any do.
    pub boundary: Option<Vec3>,
    pub dt: f32,
}

/// The energy of an island, in J.
#[derive(Clone, Copy, Debug, Default)]
pub struct Balance {
    /// What errors are compared with: the kinetic energy, and gravity's work over the bodies' sizes.
    /// The motion of the island as a whole does not count.
    pub scale: f32,
    /// What the contacts and joints added in the step.
    pub gain: f32,
}

/// A change of all the velocities of an island.
#[derive(Clone, Copy, Debug)]
pub struct Slowdown {
    frame: Vec3,
    factor: f32,
}

impl Slowdown {
    pub fn apply(self, Velocity { linear, angular }: Velocity) -> Velocity {
        let linear = self.frame + (linear - self.frame) * self.factor;
        Velocity { linear, angular: angular * self.factor }
    }
}

impl<Bodies: Iterator<Item = BodyStep> + Clone> IslandStep<Bodies> {
    pub fn balance(&self) -> Balance {
        let (frame, mut scale, mut gain) = (self.frame(0), 0.0, 0.0);
        for body in self.bodies.clone() {
            let weight = body.acceleration * body.mass;
            let work = weight.as_dvec3().dot(body.translation - frame * f64::from(self.dt));
            let before = body.kinetic_energy(0, frame);
            gain += body.kinetic_energy(1, frame) - before - work - f64::from(body.torque_work);
            let least = 0.5 * body.mass * SLEEP_SPEED * SLEEP_SPEED;
            scale += before + f64::from(weight.length() * body.size + least);
        }
        Balance { scale: (scale + gain.max(0.0)) as f32, gain: gain as f32 }
    }

    /// What takes this `energy` from the island, or all that it has.
    pub fn slowdown(&self, energy: f32) -> Slowdown {
        let frame = self.frame(1);
        let whole: f64 = self.bodies.clone().map(|body| body.kinetic_energy(1, frame)).sum();
        let factor = (1.0 - f64::from(energy) / whole).max(0.0).sqrt() as f32;
        Slowdown { frame: frame.as_vec3(), factor }
    }

    /// Adds the step's gain to the `surplus` of a passive island, in J.
    /// Returns what takes back the part over [`MAX_SURPLUS`].
    pub fn limit_gain(&self, surplus: &mut f32) -> Option<Slowdown> {
        let Balance { scale, gain } = self.balance();
        // A great gain must not widen its own allowance.
        let (least, most) = (MIN_SURPLUS * scale, MAX_SURPLUS * (scale - gain.max(0.0)));
        // A surplus that was carried over may have been a greater island's.
        let sum = surplus.max(least).min(most) + gain;
        *surplus = if sum.is_finite() { sum.min(most) } else { 0.0 };
        (sum > most).then(|| self.slowdown(sum - most))
    }

    /// The velocity of what holds the island, or else of its centre of mass. A common velocity would
    /// hide a gain.
    fn frame(&self, at: usize) -> DVec3 {
        let mean = || {
            let (mut mass, mut momentum) = (0.0, DVec3::ZERO);
            for body in self.bodies.clone() {
                mass += f64::from(body.mass);
                momentum += f64::from(body.mass) * body.velocities[at].linear.as_dvec3();
            }
            momentum / mass
        };
        self.boundary.map_or_else(mean, Vec3::as_dvec3)
    }
}
