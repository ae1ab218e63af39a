//! The substeps that a joint's load and motion need.

use super::JointBundle;
use super::line::Line;
use crate::articulation::Role;
use crate::lanes::{Real, Simd, Twist};
use crate::solver::layout::IslandEntry;
use crate::solver::request::{Motion, Request};
use crate::solver::sides::relative;
use crate::solver::softness::{Softness, Timing, compliance};
use crate::solver::tables::SharedTables;
use crate::tuning::{
    IMPACT_TOLERANCE, JOINT_DAMPING_RATIO, JOINT_FREQUENCY, JOINT_SLOP, MAX_JOINTED_TURN,
    MAX_SWING, PRESSED_JOINT_SLOP, WHIP_SPEED,
};

impl<S: Simd> JointBundle<S> {
    #[inline(always)]
    pub fn request(&self, islands: &mut [IslandEntry], tables: &SharedTables<'_>) {
        let (timing, tolerance) = (&tables.timing, self.tolerance);
        // An impact raises the last substep's impulse or the mean, and seldom both.
        let (last, substeps) = (self.total(), timing.dt / timing.h);
        let steady = [
            share_of(self.impulses.linear.length(), last.linear.length() * substeps),
            share_of(self.impulses.angular.length(), last.angular.length() * substeps),
        ];
        let per_substep = timing.warm_start_weight() / timing.h;

        // These are in tolerances, which puts lengths and angles on one scale.
        let (mut acceleration, mut growth) = (tolerance.constant(0.0), tolerance.constant(0.0));
        // A light body that buckles between two joints deflects farther than its load tells.
        let mut held = acceleration;
        let mut locks = Twist::zero(tolerance.simd());
        if let Some(rows) = &self.rows {
            locks = rows.lock_impulse();
        }
        let locked = self.response_to(Twist { linear: locks.linear + self.pivot.impulse, ..locks });
        if self.is_pivoted() {
            acceleration = locked.linear.length() * steady[0] / tolerance;
            growth = self.pivot.deflection.growth(self.anchors.offset.length());
        }
        for line in self.rows.iter().flat_map(|rows| &rows.lines) {
            let speed = if line.role == Role::Lock {
                line.speed(&locked)
            } else {
                line.impulse * line.mass.to_mass()
            };
            let (share, tolerance) =
                (steady[usize::from(line.axis.is_angular())], line.spring.tolerance);
            acceleration = acceleration.max(speed.abs() * share / tolerance);
            growth = growth.max(line.spring.growth(line.deflection()));
            held = held.max(line.spring.first.min(line.deflection()) / tolerance);
        }
        let deflection = (acceleration * (per_substep * compliance(JOINT_FREQUENCY, timing)))
            .max(held)
            * tolerance;
        let force = last.linear.length() * steady[0] * per_substep;

        let (swing, turn) =
            (self.fastest_swing.sqrt() * timing.period, self.fastest_spin.sqrt() * timing.period);
        // This also turns what is not a number into a request for all that there is.
        let turn = turn.min(tolerance.constant(1e3));
        let buckling = (self.geometric_stiffness() * force).sqrt() * timing.period;
        let request = Request {
            deflection,
            tolerance,
            force,
            looseness: (self.fastest_swing * (1.0 / (WHIP_SPEED * WHIP_SPEED)))
                .min(force.constant(1.0)),
            impact: growth * (1.0 / IMPACT_TOLERANCE),
            motion: Some(Motion {
                accuracy: (swing * (1.0 / MAX_SWING))
                    .max(buckling)
                    .max(turn * (1.0 / MAX_JOINTED_TURN)),
                stability: (swing * 3.0).max(buckling * 0.7).max(turn * 1.4)
                    * (timing.h / timing.period),
            }),
        };
        request.submit(&self.sides, self.taken, islands, tables);

        let loss = self.loss(timing);
        let relaxed = -self.pivot.deflection.growth(self.anchors.offset.length()) * tolerance;
        // The springs of a direct solve store next to nothing.
        let released = if self.is_pivoted() && !timing.method.is_direct {
            relaxed * self.impulses.linear.length() * (1.0 / timing.dt)
        } else {
            loss * 0.0
        };
        let is_driven = self.rows.iter().flat_map(|rows| &rows.lines).any(Line::is_driven);
        let has_stops =
            self.rows.iter().flat_map(|rows| &rows.lines).any(|it| it.role != Role::Lock);
        for lane in 0..self.taken {
            let requests = &mut islands[self.sides.island(lane, tables)].requests;
            requests.add_loss(loss.lane(lane));
            requests.add_release(released.lane(lane));
            requests.is_driven |= is_driven;
            requests.has_stops |= has_stops;
            let is_pressed = self.sides.support(lane, tables).is_pressed;
            let slop = if is_pressed { PRESSED_JOINT_SLOP } else { JOINT_SLOP[0] };
            requests.has_drift |= self.drift.lane(lane) > slop;
        }
    }

    /// The power that its damper takes as its load changes, in W. The deflection lags by
    /// `1 / rate`, so a force that changes at `Ḟ` loses `Ḟ · compliance · K Ḟ / rate`.
    #[inline(always)]
    fn loss(&self, timing: &Timing) -> Real<S> {
        let change = (self.total() - self.previous)
            * (timing.warm_start_weight() / (timing.h * timing.period));
        let response = self.response_to(change);
        let rate = Softness::new(JOINT_FREQUENCY, JOINT_DAMPING_RATIO, timing).rate;
        (change.linear.dot(response.linear) + change.angular.dot(response.angular))
            * (compliance(JOINT_FREQUENCY, timing) / rate)
    }

    /// The relative motion that an `impulse` would cause alone.
    #[inline(always)]
    fn response_to(&self, impulse: Twist<S>) -> Twist<S> {
        let mut velocities = [Twist::zero(self.tolerance.simd()); 2];
        self.push(&mut velocities, impulse);
        relative(&velocities, &self.anchors.arms)
    }

    /// A force at an arm turns a body back like a spring, which the solver takes explicitly. This
    /// is the square of that spring's angular frequency, for each newton.
    #[inline(always)]
    fn geometric_stiffness(&self) -> Real<S> {
        let mut stiffness = self.tolerance.constant(0.0);
        for (side, arm) in self.sides.0.iter().zip(self.anchors.own_arms(self.is_pivoted())) {
            let (square, inverse_inertia) = (arm.dot(arm), side.inverse_inertia);
            let across = square * inverse_inertia.diagonal.sum() - arm.dot(inverse_inertia * arm);
            stiffness = stiffness.max(across * square.sqrt().to_mass());
        }
        stiffness
    }
}

/// Up to one.
#[inline(always)]
fn share_of<S: Simd>(part: Real<S>, whole: Real<S>) -> Real<S> {
    whole.above(part).select(part / whole, part.constant(1.0))
}
