//! Restitution. The substeps leave a hit closed and at rest; this sends it off again.

use physics_core::collide::MAX_POINTS;

use super::ContactBundle;
use super::impact::{Part, share_out};
use crate::lanes::{Mask, Real, Simd, Vector};
use crate::solver::bodies::SharedTables;
use crate::tuning::{BOUNCE_GAP, BOUNCE_ITERATIONS, IMPACT_SPEED};

impl<S: Simd> ContactBundle<S> {
    /// Sends off the hits of the step.
    #[inline(always)]
    pub fn bounce(&mut self, tables: &SharedTables<'_>, threshold: f32) {
        if !self.may_bounce {
            return;
        }
        let mut pushed = self.rate.constant(0.0);
        for point in &self.points[..self.count] {
            pushed += point.total;
        }
        let bounces = self.restitution.positive() & pushed.positive();
        let mut hits = [bounces; MAX_POINTS];
        for (index, point) in self.points[..self.count].iter().enumerate() {
            let closed = point.total.positive()
                | pushed.constant(BOUNCE_GAP).above(point.separation + point.share(self.opened));
            hits[index] =
                bounces & closed & self.approach_speeds[index].above(pushed.constant(threshold));
        }
        self.rebound(tables, hits, self.approach_speeds);
    }

    /// Bounces the points that would close in this substep, before anything else holds them. Solved
    /// together, a row of elastic bodies would recoil as one. Returns whether there were any.
    #[inline(always)]
    pub fn relay(&mut self, tables: &SharedTables<'_>, threshold: f32) -> bool {
        if !self.may_bounce {
            return false;
        }
        let speeds = self.frame.opening(&self.sides.velocities(tables));
        let (mut hits, mut approach_speeds) =
            ([self.rate.positive(); MAX_POINTS], self.approach_speeds);
        let mut any = false;
        for (index, point) in self.points[..self.count].iter().enumerate() {
            let (speed, gap) = (-point.share(speeds), point.separation + point.share(self.opened));
            let is_fast = speed.above(speed.constant(threshold.max(IMPACT_SPEED)));
            hits[index] =
                self.restitution.positive() & is_fast & (speed * tables.substep).above(gap);
            approach_speeds[index] = speed;
            self.approach_speeds[index] = self.approach_speeds[index].max(hits[index].keep(speed));
            any |= hits[index].any();
        }
        if any {
            self.rebound(tables, hits, approach_speeds);
        }
        any
    }

    /// Makes the points with `hits` part at their share of their `approach_speeds`.
    #[inline(never)]
    fn rebound(
        &mut self,
        tables: &SharedTables<'_>,
        hits: [Mask<S>; MAX_POINTS],
        approach_speeds: [Real<S>; MAX_POINTS],
    ) {
        self.rate.simd().vectorize(
            #[inline(always)]
            || self.rebound_in_lanes(tables, hits, approach_speeds),
        );
    }

    #[inline(always)]
    fn rebound_in_lanes(
        &mut self,
        tables: &SharedTables<'_>,
        hits: [Mask<S>; MAX_POINTS],
        approach_speeds: [Real<S>; MAX_POINTS],
    ) {
        let zero = Vector::zero(self.rate.simd());
        let mut velocities = self.sides.velocities(tables);
        let mut speeds = self.frame.opening(&velocities);
        let mut parts = [Part { takes_part: hits[0], excess: zero.x, applied: zero.x }; MAX_POINTS];
        for (index, point) in self.points[..self.count].iter().enumerate() {
            parts[index].takes_part = hits[index];
            parts[index].excess = point.share(speeds) - self.restitution * approach_speeds[index];
        }

        let mut impulses = share_out(&self.points[..self.count], &parts, &self.response);
        for (point, impulse) in self.points[..self.count].iter().zip(impulses) {
            speeds += self.response * point.load(impulse);
        }
        for _ in 0..BOUNCE_ITERATIONS {
            for (index, point) in self.points[..self.count].iter().enumerate() {
                let shortfall = self.restitution * approach_speeds[index] - point.share(speeds);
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
        self.rub(&mut velocities, zero, load.x);
        self.sides.set_velocities(tables, velocities);
    }
}
