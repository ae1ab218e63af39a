//! The lower and the upper limit of a row.
//!
//! With `room` to go, a row may close it within the substep `h`, as a speculative contact does.
//! Past a limit it must turn back.
//!
//! ```text
//! v ≤ w        w = room / h  or  room · rate        λ ≤ scale · (u + m w)
//! ```
//!
//! `m` is the row's effective mass, and `u` the impulse that would stop it. A hard limit has the
//! softness of the pass. A soft one is a spring as in [`motor`](super::motor), that only pushes.

use physics_core::{Freedom, JointAxis};

use super::input::Freedoms;
use crate::simd::{Float4, Real, Simd, gather};
use crate::solver::direct::Term;
use crate::solver::softness::{Pass, Purpose, Softness, Timing};
use crate::tuning::LIMIT_MARGIN;

/// The position of a limit that is not there, in m or radians.
const UNLIMITED: f32 = 1e7;

/// A limit that allows less speed than this may be bearing a load, in m/s or rad/s.
const NEAR: f64 = 1.0;

pub struct RowLimits<S: Simd> {
    range: [Real<S>; 2],
    /// The gain `g` and the bias rate of a soft limit's spring.
    spring: Option<[Real<S>; 2]>,
    /// `w`, downwards and upwards.
    speeds: [Real<S>; 2],
    scales: [Real<S>; 2],
}

impl<S: Simd> RowLimits<S> {
    #[inline(always)]
    pub fn new(simd: S, axis: JointAxis, freedoms: &Freedoms<'_>, h: f32) -> Self {
        let [lower, upper, gain, rate] = gather(simd, |lane| parameters(axis, freedoms[lane], h));
        let spring = freedoms[0].hard_limits().is_none().then_some([gain, rate]);
        Self { range: [lower, upper], spring, speeds: [lower; 2], scales: [lower; 2] }
    }

    /// Begins a pass at `position`. A spring keeps its target speed all through a substep.
    #[inline(always)]
    pub fn set_bias(
        &mut self,
        position: Real<S>,
        mass: Real<S>,
        body_fraction: Real<S>,
        pass: Pass,
        soft: Softness,
        h: f32,
    ) {
        let rooms = [position - self.range[0], self.range[1] - position];
        for (side, &room) in rooms.iter().enumerate() {
            let (clear, closing) = (room.positive(), room * (1.0 / h));
            if let Some([gain, rate]) = self.spring {
                if pass == Pass::Biased {
                    self.speeds[side] = clear.select(closing, room * rate);
                }
                self.scales[side] = gain / (gain + mass);
            } else {
                let back = room * soft.bias_rate * body_fraction;
                self.speeds[side] = clear.select(closing, back);
                self.scales[side] =
                    clear.select(room.constant(1.0), room.constant(soft.mass_scale));
            }
        }
    }

    pub fn are_soft(&self) -> bool {
        self.spring.is_some()
    }

    /// How fast the row may go downwards and upwards in a projection, which soft limits stay out
    /// of.
    #[inline(always)]
    pub fn projected_speeds(
        &self,
        position: Real<S>,
        purpose: Purpose,
        timing: &Timing,
    ) -> [Real<S>; 2] {
        let mut max = [position - self.range[0], self.range[1] - position];
        for room in &mut max {
            *room = match purpose {
                _ if self.spring.is_some() => room.constant(UNLIMITED),
                Purpose::Impact => {
                    room.above(room.constant(LIMIT_MARGIN)).keep(room.constant(UNLIMITED))
                }
                Purpose::Correction => room.at_least(0.0) * (1.0 / timing.dt),
            };
        }
        max
    }

    /// Begins a projection by the direct solver.
    #[inline(always)]
    pub fn set_projection_bias(&mut self, position: Real<S>, purpose: Purpose, timing: &Timing) {
        self.speeds = self.projected_speeds(position, purpose, timing);
    }

    /// The direct solver's terms for one `lane`, from the term that a `lock` would have in their
    /// place.
    pub fn terms(&self, lane: usize, lock: &Term, is_warm: bool) -> [Term; 2] {
        let [down, up] = self.speeds.each_ref().map(|speed| f64::from(speed.lane(lane)));
        let spring = self.spring.as_ref().filter(|_| is_warm);
        let (offset, gain) =
            spring.map_or((lock.offset, lock.gain), |it| (0.0, f64::from(it[0].lane(lane))));
        let term = |room: f64, speed: f64, bounds: [f64; 2]| {
            let offset = offset.clamp(bounds[0], bounds[1]);
            // Rounding can leave an impulse towards a limit that is far away.
            let guess = if room < NEAR { lock.guess } else { 0.0 };
            Term { offset, gain, target: lock.target + speed, bounds, guess }
        };
        [term(down, -down, [0.0, f64::INFINITY]), term(up, up, [f64::NEG_INFINITY, 0.0])]
    }

    /// How far `position` is past a hard limit.
    #[inline(always)]
    pub fn excess(&self, position: Real<S>) -> Real<S> {
        let excess = position - position.max(self.range[0]).min(self.range[1]);
        if self.spring.is_some() { position.constant(0.0) } else { excess }
    }

    /// Clamps the `impulse` of the row's motor and friction to what the limits allow. They share
    /// one accumulated impulse, so a motor that is stalled against a limit winds nothing up.
    #[inline(always)]
    pub fn clamp(&self, impulse: Real<S>, to_stop: Real<S>, mass: Real<S>) -> Real<S> {
        let (min, max) = (to_stop - mass * self.speeds[0], to_stop + mass * self.speeds[1]);
        impulse.max(min.min(min * self.scales[0])).min(max.max(max * self.scales[1]))
    }
}

/// The lower and the upper limit, and the gain and the bias rate of their spring.
fn parameters(axis: JointAxis, freedom: &Freedom, h: f32) -> Float4 {
    let Some(limits) = freedom.limits else { return Float4::ZERO };
    let lower = if axis.is_radial() && limits.lower == 0.0 { -UNLIMITED } else { limits.lower };
    let (gain, rate) = limits.spring.map_or((0.0, 0.0), |spring| {
        (h * spring.resistance(h), spring.stiffness / spring.resistance(h))
    });
    Float4([lower, limits.upper, gain, rate])
}
