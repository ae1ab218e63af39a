//! The random number generator (RNG) for the arguments of one call. It also records what makes them
//! invalid.

use std::ops::RangeInclusive;

use fastrand::Rng;
use physics_api::limits::*;
use physics_api::prelude::*;

pub type Span = RangeInclusive<f32>;

pub const SIZE: Span = MIN_SIZE..=MAX_SIZE;
pub const FORCE: Span = 0.0..=MAX_FORCE;
pub const COEFFICIENT: Span = 0.0..=MAX_COEFFICIENT;
pub const FRACTION: Span = 0.0..=1.0;

/// Why a call must be refused.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    Invalid,
    Stale,
    Foreign,
}

/// In about one call in six, it tries to replace one number by an invalid one. Every number that is
/// drawn must be passed to the call, since the model then expects a refusal.
pub struct CallRng {
    random: Rng,
    /// Whether numbers go all the way to the limits.
    pub extreme: bool,
    /// How many numbers are drawn before the invalid one.
    until_invalid: Option<u32>,
    pub faults: Vec<Fault>,
    /// Whether the call may be refused for a value that is derived from its arguments, such as a
    /// mass.
    pub may_be_refused: bool,
}

impl CallRng {
    pub fn new(seed: u64, extreme: bool) -> Self {
        let mut random = Rng::with_seed(seed);
        let range = 1 << random.u32(..8);
        let until_invalid = (random.u8(..6) == 0).then(|| random.u32(..range));
        Self { random, extreme, until_invalid, faults: Vec::new(), may_be_refused: false }
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.random.u32(..count as u32) as usize
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn choose<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())].clone()
    }

    pub fn maybe<T>(&mut self, one_in: usize, draw: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.one_in(one_in).then(|| draw(self))
    }

    pub fn bits(&mut self) -> u64 {
        self.random.u64(..)
    }

    pub fn expect_invalid_if(&mut self, is_invalid: bool) {
        self.faults.extend(is_invalid.then_some(Fault::Invalid));
    }

    /// For a call whose numbers can each be within the limits while their combination is not.
    pub fn allow_refusal_if_extreme(&mut self) {
        self.may_be_refused |= self.extreme;
    }

    /// A number that is never invalid or extreme.
    pub fn plain(&mut self, usual: Span) -> f32 {
        usual.start() + (usual.end() - usual.start()) * self.random.f32()
    }

    pub fn plain_vector(&mut self, most: f32) -> Vec3 {
        Vec3::from_array([(); 3].map(|()| self.plain(-most..=most)))
    }

    pub fn number(&mut self, usual: Span, limits: Span) -> f32 {
        let (least, most) = limits.into_inner();
        if self.corrupts_next() {
            let [under, over] = [least - 0.01 * least.abs() - 1e-30, most * 1.01];
            return self.choose(&[f32::NAN, f32::INFINITY, f32::NEG_INFINITY, under, over]);
        }
        if self.extreme && self.one_in(12) {
            let size = 10_f32.powf(self.plain(-8.0..=most.log10()));
            return self.choose(&[least, most, 0.0, 1e-40, size, size, -size]).clamp(least, most);
        }
        self.plain(usual)
    }

    pub fn signed(&mut self, usual: f32, limit: f32) -> f32 {
        self.number(-usual..=usual, -limit..=limit)
    }

    pub fn fraction(&mut self) -> f32 {
        self.number(FRACTION, FRACTION)
    }

    pub fn vector(&mut self, usual: f32, limit: f32) -> Vec3 {
        Vec3::from_array([(); 3].map(|()| self.signed(usual, limit)))
    }

    /// A point in the world. An extreme one may be past the limit of a world that is not large.
    pub fn point(&mut self, usual: f32) -> Vec3 {
        self.allow_refusal_if_extreme();
        let limit = self.choose(&[MAX_DISTANCE, MAX_WORLD_DISTANCE]);
        // An invalid point must stay so, wherever the origin is.
        self.vector(usual, MAX_WORLD_DISTANCE).map(|it| match it.abs() <= MAX_WORLD_DISTANCE {
            true => it.clamp(-limit, limit),
            false => 2.0 * it,
        })
    }

    /// A point within a body or a shape.
    pub fn offset(&mut self, usual: f32) -> Vec3 {
        self.vector(usual, MAX_DISTANCE)
    }

    pub fn local_pose(&mut self, usual: f32) -> Pose {
        let usual = if self.one_in(8) { 0.0 } else { usual };
        Pose::new(self.offset(usual), self.rotation())
    }

    pub fn velocity(&mut self) -> Vec3 {
        let usual = self.choose(&[0.0, 2.0, 5.0, 5.0, 40.0]);
        self.vector(usual, MAX_SPEED)
    }

    pub fn direction(&mut self) -> Vec3 {
        if self.corrupts_next() {
            return self.choose(&[Vec3::ZERO, Vec3::NAN, Vec3::X.with_y(f32::INFINITY)]);
        }
        let any = self.plain_vector(1.0).normalize_or(Vec3::X);
        let length = if self.extreme { self.choose(&[1.0, 1e-30, 1e30]) } else { 2.0 };
        self.choose(&[Vec3::X, Vec3::Y, Vec3::NEG_Y, any, any, any]) * length
    }

    pub fn rotation(&mut self) -> Quat {
        if self.corrupts_next() {
            return self.choose(&[Quat::NAN, Quat::IDENTITY * 0.0, Quat::IDENTITY * f32::INFINITY]);
        }
        let any = Quat::from_scaled_axis(self.plain_vector(3.0));
        let square = Quat::from_rotation_z(std::f32::consts::FRAC_PI_2);
        let flipped = Quat::from_xyzw(1.0, 0.0, 0.0, 0.0);
        self.choose(&[Quat::IDENTITY, Quat::IDENTITY, square, flipped, any, any, any * -3.0])
    }

    pub fn pose(&mut self, usual: f32) -> Pose {
        // Shapes at exactly the same position are a special case for collision detection.
        let usual = if self.one_in(8) { 0.0 } else { usual };
        Pose::new(self.point(usual), self.rotation())
    }

    /// Whether the next number is to be the invalid one.
    fn corrupts_next(&mut self) -> bool {
        let is_next = self.until_invalid == Some(0);
        self.until_invalid =
            self.until_invalid.and_then(|until_invalid| until_invalid.checked_sub(1));
        self.expect_invalid_if(is_next);
        is_next
    }
}
