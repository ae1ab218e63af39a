//! Restitution. The substeps leave a hit closed and at rest; this sends it off again.

use physics_core::collide::MAX_POINTS;

use super::ContactBundle;
use crate::lanes::{Simd, Vector};
use crate::solver::bodies::SharedTables;
use crate::tuning::{BOUNCE_GAP, BOUNCE_ITERATIONS};

impl<S: Simd> ContactBundle<S> {
    #[inline(always)]
    pub fn bounce(&mut self, tables: &SharedTables<'_>, threshold: f32) {
        if !self.may_bounce {
            return;
        }
        let zero = Vector::zero(self.rate.simd());
        let mut pushed = zero.x;
        for point in &self.points[..self.count] {
            pushed += point.total;
        }
        let mut masses = [zero.x; MAX_POINTS];
        for (index, point) in self.points[..self.count].iter().enumerate() {
            let closed = point.total.positive()
                | pushed.constant(BOUNCE_GAP).above(point.separation + point.share(self.opened));
            let fast = self.approach_speeds[index].above(pushed.constant(threshold));
            masses[index] =
                (self.restitution.positive() & pushed.positive() & closed & fast).keep(point.mass);
        }

        let mut velocities = self.sides.velocities(tables);
        let mut speeds = self.frame.opening(&velocities);
        let mut impulses = [zero.x; MAX_POINTS];
        for _ in 0..BOUNCE_ITERATIONS {
            for (index, point) in self.points[..self.count].iter().enumerate() {
                let shortfall =
                    self.restitution * self.approach_speeds[index] - point.share(speeds);
                let impulse = (impulses[index] + masses[index] * shortfall).at_least(0.0);
                speeds += self.response * point.load(impulse - impulses[index]);
                impulses[index] = impulse;
            }
        }

        let mut load = zero;
        for (point, impulse) in self.points[..self.count].iter_mut().zip(impulses) {
            load += point.load(impulse);
            point.total += impulse;
        }
        self.frame.press(&self.sides, &mut velocities, load);
        self.friction.solve(&self.frame, &self.sides, &mut velocities, zero, load.x);
        self.sides.set_velocities(tables, velocities);
    }
}
