//! A motor or spring, and friction beside it, on one row.
//!
//! Over an implicit substep `h`, a spring of stiffness `k` and damping `c` at the position `x` is a
//! damper that is dragged at the speed `w`. A rigid motor is a very strong one.
//!
//! ```text
//! λ = g (w − v)        g = h (h k + c)        w = (k (target − x) + c · speed) / (h k + c)
//! ```
//!
//! The row has the mass `m`, and `u` is the impulse that would stop it, so `v = (λ − u) / m` and
//! `λ = g / (g + m) · (u + m w)`. Friction takes what it can of what the motor would leave at rest.

use physics_core::{Freedom, Limits};

use super::Freedoms;
use crate::lanes::{Real, Row, Simd, gather};
use crate::solver::direct::Term;

/// The `g` of a motor without a spring, in kg or kg·m². It dwarfs every mass.
const RIGID: f32 = 1e30;

pub struct Motor<S: Simd> {
    /// `g`
    strength: Real<S>,
    most: Real<S>,
    target: Real<S>,
    /// `k / (h k + c)`
    rate: Real<S>,
    /// `w` at the target.
    glide: Real<S>,
    /// The positions past which a rigid motor does not aim.
    range: [Real<S>; 2],
    /// `w`
    speed: Real<S>,
}

impl<S: Simd> Motor<S> {
    #[inline(always)]
    pub fn new(simd: S, freedoms: &Freedoms<'_>, h: f32) -> Self {
        let [strength, target, rate, glide] = gather(simd, |lane| pull(freedoms[lane], h));
        let [most, lower, upper, _] = gather(simd, |lane| bounds(freedoms[lane], h));
        Self { strength, most, target, rate, glide, range: [lower, upper], speed: glide }
    }

    /// Begins a substep at `position`.
    #[inline(always)]
    pub fn aim(&mut self, position: Real<S>, h: f32) {
        let zero = position.constant(0.0);
        let least = ((self.range[0] - position) * (1.0 / h)).min(zero);
        let most = ((self.range[1] - position) * (1.0 / h)).max(zero);
        self.speed = (self.glide + self.rate * (self.target - position)).max(least).min(most);
    }

    /// One `lane` of it for a direct solve, no stiffer than a `lock`, with its impulse at rest.
    pub fn term(&self, lane: usize, lock: &Term) -> Term {
        let [strength, speed, most] =
            [&self.strength, &self.speed, &self.most].map(|it| f64::from(it.lane(lane)));
        let guess = (strength * speed).clamp(-most, most);
        Term {
            offset: 0.0,
            gain: strength.min(lock.gain),
            target: lock.target + speed,
            bounds: [-most, most],
            guess,
        }
    }

    /// The impulse of the motor together with a friction of up to `grip`.
    #[inline(always)]
    pub fn impulse(&self, to_stop: Real<S>, mass: Real<S>, grip: Real<S>) -> Real<S> {
        let friction = (to_stop - (self.strength * self.speed).within(self.most)).within(grip);
        let share = self.strength / (self.strength + mass);
        (share * (to_stop - friction + mass * self.speed)).within(self.most) + friction
    }
}

fn pull(freedom: &Freedom, h: f32) -> Row {
    let Some(motor) = freedom.motor else { return Row::ZERO };
    Row(motor.spring.map_or([RIGID, 0.0, 0.0, motor.speed], |spring| {
        let resistance = spring.resistance(h);
        let glide = motor.speed * (spring.damping / resistance);
        [h * resistance, motor.target, spring.stiffness / resistance, glide]
    }))
}

fn bounds(freedom: &Freedom, h: f32) -> Row {
    let Some(motor) = freedom.motor else { return Row::ZERO };
    let limits = freedom.hard_limits().filter(|_| motor.spring.is_none());
    let Limits { lower, upper, .. } = limits.unwrap_or(Limits::new(-RIGID, RIGID));
    Row([motor.max_effort * h, lower, upper, 0.0])
}
