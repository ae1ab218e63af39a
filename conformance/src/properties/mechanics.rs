//! Energy, momentum and angular momentum, summed in `f64` so that the sums add no error of their
//! own.

use physics_api::MassProperties;
use physics_api::backend::MassDistribution;
use physics_api::glam::DVec3;
use physics_api::prelude::*;

use super::scene::pose_of;

/// The mass properties that the contract gives `body`.
pub fn mass_properties(body: &BodyDef) -> MassProperties {
    let parts = body.colliders.iter().map(|part| {
        MassDistribution::of(&part.shape, &Pose::new(part.position, part.rotation), part.density)
    });
    let mut whole =
        parts.fold(MassDistribution::EMPTY, |whole, part| whole + part).properties(None);
    whole.center = body.mass.center.unwrap_or(whole.center);
    whole
}

/// The centre of mass of `body`, in world space.
pub fn center_of_mass(body: &BodyDef) -> Vec3 {
    pose_of(body).transform_point(mass_properties(body).center)
}

/// One body's motion.
#[derive(Clone, Copy)]
pub struct Motion {
    pub mass: f64,
    pub center: DVec3,
    pub velocity: DVec3,
    /// The angular momentum about its own centre of mass: `I ω`.
    pub spin_momentum: DVec3,
    /// `½ ω · I ω`
    pub spin_energy: f64,
}

impl Motion {
    pub fn of(body: &impl Body) -> Self {
        let mass = body.mass_properties();
        let axes = (body.rotation() * mass.principal_axes).as_dquat().normalize();
        let spin = axes.inverse() * body.angular_velocity().as_dvec3();
        let spin_momentum = mass.principal_inertia.as_dvec3() * spin;
        Self {
            mass: mass.mass.into(),
            center: body.center_of_mass().as_dvec3(),
            velocity: body.linear_velocity().as_dvec3(),
            spin_momentum: axes * spin_momentum,
            spin_energy: 0.5 * spin.dot(spin_momentum),
        }
    }
}

/// The motion of a system, split into that of its centre of mass and that about it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Totals {
    pub mass: f64,
    pub center: DVec3,
    /// The velocity of the centre of mass.
    pub velocity: DVec3,
    /// The kinetic energy in the frame of the centre of mass.
    pub internal_energy: f64,
    /// The angular momentum about the centre of mass.
    pub angular_momentum: DVec3,
    /// The sum of the magnitudes of its terms, which is the scale for its error.
    pub gross_angular_momentum: f64,
}

impl Totals {
    pub fn of(motions: &[Motion]) -> Self {
        let mut totals = Self::default();
        for motion in motions {
            totals.mass += motion.mass;
            totals.center += motion.mass * motion.center;
            totals.velocity += motion.mass * motion.velocity;
        }
        totals.center /= totals.mass;
        totals.velocity /= totals.mass;
        for Motion { mass, center, velocity, spin_momentum, spin_energy } in motions {
            let (arm, velocity) = (center - totals.center, velocity - totals.velocity);
            totals.internal_energy += 0.5 * mass * velocity.length_squared() + spin_energy;
            totals.angular_momentum += mass * arm.cross(velocity) + spin_momentum;
            totals.gross_angular_momentum +=
                mass * arm.length() * velocity.length() + spin_momentum.length();
        }
        totals
    }

    pub fn kinetic_energy(&self) -> f64 {
        self.internal_energy + 0.5 * self.mass * self.velocity.length_squared()
    }
}
