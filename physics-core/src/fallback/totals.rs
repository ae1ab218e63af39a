//! The momenta, the energy and the inertia of a group of bodies.

use glam::{DMat3, DVec3, Quat, Vec3};

use crate::{MassProperties, Velocity, math};

/// The least moment of inertia that takes up a missing angular momentum, as a fraction of their sum.
/// A straight chain has next to none about its length.
const MIN_INERTIA_RATIO: f64 = 1e-3;

/// Sums over the bodies of a group, about a point near them.
#[derive(Debug, Default)]
pub struct Totals {
    mass: f64,
    first_moment: DVec3,
    momentum: DVec3,
    pub angular_momentum: DVec3,
    /// Kinetic.
    pub energy: f64,
    /// The diagonal, and the elements yz, zx and xy.
    inertia: [DVec3; 2],
}

impl Totals {
    /// Adds a body that has these principal `moments`, with its centre of mass at `position`.
    pub fn add(
        &mut self,
        (mass, moments): (&MassProperties, Vec3),
        (position, rotation): (DVec3, Quat),
        Velocity { linear, angular }: Velocity,
    ) {
        let (axes, mass) = (math::multiply(rotation, mass.principal_axes), f64::from(mass.mass));
        self.add_point(mass, position, linear.as_dvec3());
        for (axis, moment) in Vec3::AXES.into_iter().zip(moments.as_dvec3().to_array()) {
            let axis = math::rotate(axes, axis).as_dvec3();
            let spin = axis.dot(angular.as_dvec3());
            self.angular_momentum += axis * (moment * spin);
            self.energy += 0.5 * moment * spin * spin;
            self.add_outer(axis, moment);
        }
    }

    fn add_point(&mut self, mass: f64, position: DVec3, velocity: DVec3) {
        self.mass += mass;
        self.first_moment += mass * position;
        self.momentum += mass * velocity;
        self.angular_momentum += mass * position.cross(velocity);
        self.energy += 0.5 * mass * velocity.length_squared();
        self.inertia[0] += mass * position.length_squared();
        self.add_outer(position, -mass);
    }

    fn add_outer(&mut self, vector: DVec3, weight: f64) {
        let DVec3 { x, y, z } = vector;
        self.inertia[0] += weight * vector * vector;
        self.inertia[1] += weight * DVec3::new(y * z, z * x, x * y);
    }

    /// Moves the sums to the frame of the centre of mass. Returns that centre's position and
    /// velocity.
    pub fn center(&mut self) -> [DVec3; 2] {
        let [position, velocity] = [self.first_moment, self.momentum].map(|sum| sum / self.mass);
        self.add_point(-self.mass, position, velocity);
        [position, velocity]
    }

    /// The inertia of all, as one rigid body.
    pub fn rigid_inertia(&self) -> DMat3 {
        self.padded_inertia(0.0)
    }

    /// The angular velocity that all need in addition, to have this `angular_momentum`.
    pub fn missing_spin(&self, angular_momentum: DVec3) -> DVec3 {
        self.padded_inertia(MIN_INERTIA_RATIO).inverse()
            * (angular_momentum - self.angular_momentum)
    }

    fn padded_inertia(&self, padding: f64) -> DMat3 {
        let [diagonal, DVec3 { x: yz, y: zx, z: xy }] = self.inertia;
        let DVec3 { x, y, z } = diagonal + padding * diagonal.element_sum();
        DMat3::from_cols_array(&[x, xy, zx, xy, y, yz, zx, yz, z])
    }
}
