//! Restitution. The substeps leave a hit closed and at rest; this sends it off again.

use physics_core::collide::MAX_POINTS;

use super::ContactBundle;
use super::impact::{Part, share_out};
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
        let mut velocities = self.sides.velocities(tables);
        let mut speeds = self.frame.opening(&velocities);
        let bounces = self.restitution.positive() & pushed.positive();
        let mut parts = [Part { takes_part: bounces, excess: zero.x, applied: zero.x }; MAX_POINTS];
        for (index, point) in self.points[..self.count].iter().enumerate() {
            let closed = point.total.positive()
                | pushed.constant(BOUNCE_GAP).above(point.separation + point.share(self.opened));
            let fast = self.approach_speeds[index].above(pushed.constant(threshold));
            parts[index].takes_part = bounces & closed & fast;
            parts[index].excess =
                point.share(speeds) - self.restitution * self.approach_speeds[index];
        }

        let mut impulses = share_out(&self.points[..self.count], &parts, &self.response);
        for (point, impulse) in self.points[..self.count].iter().zip(impulses) {
            speeds += self.response * point.load(impulse);
        }
        for _ in 0..BOUNCE_ITERATIONS {
            for (index, point) in self.points[..self.count].iter().enumerate() {
                let shortfall =
                    self.restitution * self.approach_speeds[index] - point.share(speeds);
                let added = parts[index].takes_part.keep(point.mass * shortfall);
                let impulse = (impulses[index] + added).at_least(0.0);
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
