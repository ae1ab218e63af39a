//! A number in each lane.

use std::f32::consts::{FRAC_PI_2, PI};

use fearless_simd::prelude::*;

use super::{assignments, operator};

/// The most lanes that any processor has.
pub const MAX_LANES: usize = 16;

const IS_X86: bool = cfg!(target_arch = "x86_64");

/// How many lanes there are.
pub const fn width<S: Simd>() -> usize {
    S::f32s::LEN
}

#[derive(Clone, Copy)]
pub struct Real<S: Simd>(pub(super) S::f32s);

/// A truth value in each lane.
#[derive(Clone, Copy)]
pub struct Mask<S: Simd>(S::mask32s);

impl<S: Simd> Real<S> {
    #[inline(always)]
    pub fn splat(simd: S, value: f32) -> Self {
        Self(S::f32s::splat(simd, value))
    }

    #[inline(always)]
    pub fn from_lanes(simd: S, values: &[f32; MAX_LANES]) -> Self {
        Self(S::f32s::from_slice(simd, &values[..width::<S>()]))
    }

    #[inline(always)]
    pub fn simd(self) -> S {
        self.0.token()
    }

    /// `value` in lanes like these.
    #[inline(always)]
    pub fn constant(self, value: f32) -> Self {
        Self::splat(self.simd(), value)
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> f32 {
        self.0[lane]
    }

    #[inline(always)]
    pub fn set_lane(&mut self, lane: usize, value: f32) {
        self.0[lane] = value;
    }

    #[inline(always)]
    pub fn above(self, other: Self) -> Mask<S> {
        Mask(self.0.simd_gt(other.0))
    }

    #[inline(always)]
    pub fn positive(self) -> Mask<S> {
        self.above(self.constant(0.0))
    }

    /// Processors differ on zeros and NaN, so this and `max` are defined as a comparison and a
    /// selection. That is just what the instructions of x86 do.
    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        if IS_X86 { Self(self.0.min(other.0)) } else { other.above(self).select(self, other) }
    }

    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        if IS_X86 { Self(self.0.max(other.0)) } else { self.above(other).select(self, other) }
    }

    #[inline(always)]
    pub fn at_least(self, min: f32) -> Self {
        self.max(self.constant(min))
    }

    /// Clamps to the range from `-max` to `max`.
    #[inline(always)]
    pub fn clamp_abs(self, max: Self) -> Self {
        self.min(max).max(-max)
    }

    /// Rounds a number below 2²² to the nearest whole one. Adding 1.5 · 2²³ leaves no bits for a
    /// fraction.
    #[inline(always)]
    pub fn round(self) -> Self {
        self + 12_582_912.0 + -12_582_912.0
    }

    /// The angle of the point `(x, self)`, to within rounding. The series is 4.4.49 of Abramowitz
    /// and Stegun's "Handbook of Mathematical Functions".
    #[inline(always)]
    pub fn atan2(self, x: Self) -> Self {
        const SERIES: [f32; 8] = [
            -0.016_165_737,
            0.042_909_615,
            -0.075_289_64,
            0.106_562_64,
            -0.142_089,
            0.199_935_51,
            -0.333_331_47,
            1.0,
        ];
        let (rise, run) = (self.abs(), x.abs());
        let slope = rise.min(run) / rise.max(run).at_least(f32::MIN_POSITIVE);
        let mut sum = self.constant(0.002_866_225_7);
        for coefficient in SERIES {
            sum = sum * (slope * slope) + coefficient;
        }
        let angle = rise.above(run).select(-(sum * slope) + FRAC_PI_2, sum * slope);
        let angle = (-x).positive().select(-angle + PI, angle);
        (-self).positive().select(-angle, angle)
    }

    /// `tan x / x`, where this is `x²`. Three terms of the series are within 1% up to 0.75 radians.
    #[inline(always)]
    pub fn tangent_ratio(self) -> Self {
        (self * (2.0 / 15.0) + 1.0 / 3.0) * self + 1.0
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        Self(self.0.abs())
    }

    #[inline(always)]
    pub fn sqrt(self) -> Self {
        Self(self.0.sqrt())
    }

    /// The reciprocal, or zero where this is not above `min`.
    #[inline(always)]
    pub fn reciprocal_above(self, min: Self) -> Self {
        self.above(min).keep(self.constant(1.0) / self)
    }

    /// The reciprocal, or zero near zero. As an effective mass, that gives no impulse where nothing
    /// can move.
    #[inline(always)]
    pub fn recip_or_zero(self) -> Self {
        self.reciprocal_above(self.constant(1e-30))
    }
}

impl<S: Simd> Mask<S> {
    #[inline(always)]
    pub fn none(simd: S) -> Self {
        Real::splat(simd, 0.0).positive()
    }

    #[inline(always)]
    pub fn all(simd: S) -> Self {
        !Self::none(simd)
    }

    #[inline(always)]
    pub fn select(self, if_true: Real<S>, if_false: Real<S>) -> Real<S> {
        Real(self.0.select(if_true.0, if_false.0))
    }

    /// `value` where true, and zero elsewhere.
    #[inline(always)]
    pub fn keep(self, value: Real<S>) -> Real<S> {
        Real((self.0.to_vector() & value.0.bitcast::<S::i32s>()).bitcast())
    }

    #[inline(always)]
    pub fn any(self) -> bool {
        self.0.any_true()
    }
}

operator!(Add::add, |a: Real<S>, b: Real<S>| -> Self { Self(a.0 + b.0) });
operator!(Sub::sub, |a: Real<S>, b: Real<S>| -> Self { Self(a.0 - b.0) });
operator!(Mul::mul, |a: Real<S>, b: Real<S>| -> Self { Self(a.0 * b.0) });
operator!(Div::div, |a: Real<S>, b: Real<S>| -> Self { Self(a.0 / b.0) });
operator!(Add::add, |a: Real<S>, b: f32| -> Self { a + a.constant(b) });
operator!(Mul::mul, |a: Real<S>, b: f32| -> Self { a * a.constant(b) });
operator!(BitAnd::bitand, |a: Mask<S>, b: Mask<S>| -> Self { Self(a.0 & b.0) });
operator!(BitOr::bitor, |a: Mask<S>, b: Mask<S>| -> Self { Self(a.0 | b.0) });
assignments!(Real<S>);

impl<S: Simd> std::ops::Neg for Real<S> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl<S: Simd> std::ops::Not for Mask<S> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(!self.0)
    }
}
