//! A motor or spring, and friction beside it, on one row.
//!
//! Over an implicit substep `h`, a spring of stiffness `k` and damping `c` at the position `x` is a
//! damper that is dragged at the speed `w`. A rigid motor is a very strong one.
//!
//! ```text
//! λ = g (w − v)        g = h (h k + c)        w = (k (target − x) + c · speed) / (h k + c)
//! ```
//!
//! The row has the effective mass `m`, and `u` is the impulse that would stop it, so
//! `v = (λ − u) / m` and `λ = g / (g + m) · (u + m w)`. Friction takes what it can of what the
//! motor would leave at rest.

use physics_core::{Freedom, Limits};

use super::input::Freedoms;
use crate::simd::{Float4, Real, Simd, gather};
use crate::solver::direct::Term;

/// The `g` of a motor without a spring, in kg or kg·m². It dwarfs every mass.
const RIGID: f32 = 1e30;

pub struct RowMotor<S: Simd> {
    /// `g`
    gain: Real<S>,
    max: Real<S>,
    target: Real<S>,
    /// `k / (h k + c)`
    rate: Real<S>,
    /// `w` at the target.
    target_speed: Real<S>,
    /// The positions past which a rigid motor does not aim.
    range: [Real<S>; 2],
    /// `w`
    speed: Real<S>,
}

impl<S: Simd> RowMotor<S> {
    #[inline(always)]
    pub fn new(simd: S, freedoms: &Freedoms<'_>, h: f32) -> Self {
        let [gain, target, rate, target_speed] = gather(simd, |lane| gains(freedoms[lane], h));
        let [max, lower, upper, _] = gather(simd, |lane| bounds(freedoms[lane], h));
        Self { gain, max, target, rate, target_speed, range: [lower, upper], speed: target_speed }
    }

    /// Begins a substep at `position`.
    #[inline(always)]
    pub fn set_bias(&mut self, position: Real<S>, h: f32) {
        let zero = position.constant(0.0);
        let min = ((self.range[0] - position) * (1.0 / h)).min(zero);
        let max = ((self.range[1] - position) * (1.0 / h)).max(zero);
        self.speed = (self.target_speed + self.rate * (self.target - position)).max(min).min(max);
    }

    /// The direct solver's term for one `lane`, no stiffer than a `lock`. Its guess is its impulse
    /// at rest.
    pub fn term(&self, lane: usize, lock: &Term) -> Term {
        let [gain, speed, max] =
            [&self.gain, &self.speed, &self.max].map(|it| f64::from(it.lane(lane)));
        let guess = (gain * speed).clamp(-max, max);
        Term {
            offset: 0.0,
            gain: gain.min(lock.gain),
            target: lock.target + speed,
            bounds: [-max, max],
            guess,
        }
    }

    /// The impulse of the motor together with a friction impulse of up to `max_friction`.
    #[inline(always)]
    pub fn impulse(&self, to_stop: Real<S>, mass: Real<S>, max_friction: Real<S>) -> Real<S> {
        let friction =
            (to_stop - (self.gain * self.speed).clamp_abs(self.max)).clamp_abs(max_friction);
        let fraction = self.gain / (self.gain + mass);
        (fraction * (to_stop - friction + mass * self.speed)).clamp_abs(self.max) + friction
    }
}

/// The gain, the target, the bias rate, and the speed at the target.
fn gains(freedom: &Freedom, h: f32) -> Float4 {
    let Some(motor) = freedom.motor else { return Float4::ZERO };
    Float4(motor.spring.map_or([RIGID, 0.0, 0.0, motor.speed], |spring| {
        let resistance = spring.resistance(h);
        let target_speed = motor.speed * (spring.damping / resistance);
        [h * resistance, motor.target, spring.stiffness / resistance, target_speed]
    }))
}

/// The greatest impulse, and the range of a rigid motor.
fn bounds(freedom: &Freedom, h: f32) -> Float4 {
    let Some(motor) = freedom.motor else { return Float4::ZERO };
    let limits = freedom.hard_limits().filter(|_| motor.spring.is_none());
    let Limits { lower, upper, .. } = limits.unwrap_or(Limits::new(-RIGID, RIGID));
    Float4([motor.max_effort * h, lower, upper, 0.0])
}
