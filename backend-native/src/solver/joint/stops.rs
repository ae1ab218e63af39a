//! The two stops of a row.
//!
//! With `room` to go, a row may close it within the substep `h`. Past a stop it must turn back.
//!
//! ```text
//! v ≤ w        w = room / h  or  room · rate        λ ≤ scale · (u + m w)
//! ```
//!
//! `m` is the row's mass, and `u` the impulse that would stop it. A hard stop has the rate and the
//! scale of the pass. A soft one is a spring as in [`drive`](super::drive), that only pushes.

use physics_core::{Freedom, JointAxis};

use super::Freedoms;
use super::projection::Purpose;
use crate::lanes::{Real, Row, Simd, gather};
use crate::solver::direct::Term;
use crate::solver::softness::{Pass, Softness, Timing};
use crate::tuning::LIMIT_SLACK;

/// The position of a stop that is not there, in m or radians.
const UNLIMITED: f32 = 1e7;

/// A stop that allows less speed than this may be bearing a load, in m/s or rad/s.
const NEAR: f64 = 1.0;

pub struct Stops<S: Simd> {
    limits: [Real<S>; 2],
    /// The `g` and the rate of their spring.
    spring: Option<[Real<S>; 2]>,
    /// `w`, downwards and upwards.
    speeds: [Real<S>; 2],
    scales: [Real<S>; 2],
}

impl<S: Simd> Stops<S> {
    #[inline(always)]
    pub fn new(simd: S, axis: JointAxis, freedoms: &Freedoms<'_>, h: f32) -> Self {
        let [lower, upper, strength, rate] = gather(simd, |lane| numbers(axis, freedoms[lane], h));
        let spring = freedoms[0].hard_limits().is_none().then_some([strength, rate]);
        Self { limits: [lower, upper], spring, speeds: [lower; 2], scales: [lower; 2] }
    }

    /// Begins a pass at `position`. A spring keeps its aim all through a substep.
    #[inline(always)]
    pub fn aim(
        &mut self,
        position: Real<S>,
        mass: Real<S>,
        mobile: Real<S>,
        pass: Pass,
        soft: Softness,
        h: f32,
    ) {
        let rooms = [position - self.limits[0], self.limits[1] - position];
        for (side, &room) in rooms.iter().enumerate() {
            let (clear, closing) = (room.positive(), room * (1.0 / h));
            if let Some([strength, rate]) = self.spring {
                if pass == Pass::Biased {
                    self.speeds[side] = clear.select(closing, room * rate);
                }
                self.scales[side] = strength / (strength + mass);
            } else {
                let back = room * soft.rate * mobile;
                self.speeds[side] = clear.select(closing, back);
                self.scales[side] = clear.select(room.constant(1.0), room.constant(soft.scale));
            }
        }
    }

    pub fn are_soft(&self) -> bool {
        self.spring.is_some()
    }

    /// How fast the row may go downwards and upwards in a rigid solve, which soft stops stay out of.
    #[inline(always)]
    pub fn projected_speeds(
        &self,
        position: Real<S>,
        purpose: Purpose,
        timing: &Timing,
    ) -> [Real<S>; 2] {
        let mut most = [position - self.limits[0], self.limits[1] - position];
        for room in &mut most {
            *room = match purpose {
                _ if self.spring.is_some() => room.constant(UNLIMITED),
                Purpose::Impact => {
                    room.above(room.constant(LIMIT_SLACK)).keep(room.constant(UNLIMITED))
                }
                Purpose::Correction => room.at_least(0.0) * (1.0 / timing.dt),
            };
        }
        most
    }

    /// Begins a rigid, direct solve.
    #[inline(always)]
    pub fn aim_projection(&mut self, position: Real<S>, purpose: Purpose, timing: &Timing) {
        self.speeds = self.projected_speeds(position, purpose, timing);
    }

    /// One `lane` of them for a direct solve, from the term that a `lock` would have in their place.
    pub fn terms(&self, lane: usize, lock: &Term, is_warm: bool) -> [Term; 2] {
        let [down, up] = self.speeds.each_ref().map(|speed| f64::from(speed.lane(lane)));
        let spring = self.spring.as_ref().filter(|_| is_warm);
        let (offset, gain) =
            spring.map_or((lock.offset, lock.gain), |it| (0.0, f64::from(it[0].lane(lane))));
        let term = |room: f64, speed: f64, bounds: [f64; 2]| {
            let offset = offset.clamp(bounds[0], bounds[1]);
            // Rounding can leave an impulse towards a stop that is far away.
            let guess = if room < NEAR { lock.guess } else { 0.0 };
            Term { offset, gain, target: lock.target + speed, bounds, guess }
        };
        [term(down, -down, [0.0, f64::INFINITY]), term(up, up, [f64::NEG_INFINITY, 0.0])]
    }

    /// How far `position` is past one, unless they are soft.
    #[inline(always)]
    pub fn excess(&self, position: Real<S>) -> Real<S> {
        let excess = position - position.max(self.limits[0]).min(self.limits[1]);
        if self.spring.is_some() { position.constant(0.0) } else { excess }
    }

    /// What they make of the `impulse` of the row's drive. The two share one impulse, so a motor
    /// that is stalled against a stop winds nothing up.
    #[inline(always)]
    pub fn bound(&self, impulse: Real<S>, to_stop: Real<S>, mass: Real<S>) -> Real<S> {
        let (least, most) = (to_stop - mass * self.speeds[0], to_stop + mass * self.speeds[1]);
        impulse.max(least.min(least * self.scales[0])).min(most.max(most * self.scales[1]))
    }
}

fn numbers(axis: JointAxis, freedom: &Freedom, h: f32) -> Row {
    let Some(limits) = freedom.limits else { return Row::ZERO };
    let lower = if axis.is_radial() && limits.lower == 0.0 { -UNLIMITED } else { limits.lower };
    let (strength, rate) = limits.spring.map_or((0.0, 0.0), |spring| {
        (h * spring.resistance(h), spring.stiffness / spring.resistance(h))
    });
    Row([lower, limits.upper, strength, rate])
}
