//! The arguments of one call, and what is known to be wrong with them.

use std::ops::RangeInclusive;

use fastrand::Rng;
use physics_api::limits::*;
use physics_api::prelude::*;

pub type Span = RangeInclusive<f32>;

pub const SIZE: Span = MIN_SIZE..=MAX_SIZE;
pub const EFFORT: Span = 0.0..=MAX_FORCE;
pub const COEFFICIENT: Span = 0.0..=MAX_COEFFICIENT;
pub const SHARE: Span = 0.0..=1.0;

/// Why a call must be refused.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    Invalid,
    Stale,
    Foreign,
}

/// Every number that is drawn must reach the call, since a spoiled one counts as a fault.
pub struct Dice {
    random: Rng,
    /// Whether numbers go all the way to the limits.
    pub wild: bool,
    /// How many numbers come before the spoiled one.
    fuse: Option<u32>,
    pub faults: Vec<Fault>,
    /// Whether the call may be refused for what follows from its numbers, such as a mass.
    pub doubtful: bool,
}

impl Dice {
    pub fn new(seed: u64, wild: bool) -> Self {
        let mut random = Rng::with_seed(seed);
        let reach = 1 << random.u32(..8);
        let fuse = (random.u8(..6) == 0).then(|| random.u32(..reach));
        Self { random, wild, fuse, faults: Vec::new(), doubtful: false }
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

    pub fn forbid(&mut self, is_invalid: bool) {
        self.faults.extend(is_invalid.then_some(Fault::Invalid));
    }

    /// For a call whose numbers can be within the limits one by one, and not together.
    pub fn doubt_if_wild(&mut self) {
        self.doubtful |= self.wild;
    }

    /// One that is never spoiled or extreme.
    pub fn plain(&mut self, usual: Span) -> f32 {
        usual.start() + (usual.end() - usual.start()) * self.random.f32()
    }

    pub fn plain_vector(&mut self, most: f32) -> Vec3 {
        Vec3::from_array([(); 3].map(|()| self.plain(-most..=most)))
    }

    pub fn number(&mut self, usual: Span, limits: Span) -> f32 {
        let (least, most) = limits.into_inner();
        if self.burns() {
            let [under, over] = [least - 0.01 * least.abs() - 1e-30, most * 1.01];
            return self.choose(&[f32::NAN, f32::INFINITY, f32::NEG_INFINITY, under, over]);
        }
        if self.wild && self.one_in(12) {
            let size = 10_f32.powf(self.plain(-8.0..=most.log10()));
            return self.choose(&[least, most, 0.0, 1e-40, size, size, -size]).clamp(least, most);
        }
        self.plain(usual)
    }

    pub fn signed(&mut self, usual: f32, limit: f32) -> f32 {
        self.number(-usual..=usual, -limit..=limit)
    }

    pub fn share(&mut self) -> f32 {
        self.number(SHARE, SHARE)
    }

    pub fn vector(&mut self, usual: f32, limit: f32) -> Vec3 {
        Vec3::from_array([(); 3].map(|()| self.signed(usual, limit)))
    }

    pub fn point(&mut self, usual: f32) -> Vec3 {
        self.vector(usual, MAX_DISTANCE)
    }

    pub fn velocity(&mut self) -> Vec3 {
        let usual = self.choose(&[0.0, 2.0, 5.0, 5.0, 40.0]);
        self.vector(usual, MAX_SPEED)
    }

    pub fn direction(&mut self) -> Vec3 {
        if self.burns() {
            return self.choose(&[Vec3::ZERO, Vec3::NAN, Vec3::X.with_y(f32::INFINITY)]);
        }
        let any = self.plain_vector(1.0).normalize_or(Vec3::X);
        let length = if self.wild { self.choose(&[1.0, 1e-30, 1e30]) } else { 2.0 };
        self.choose(&[Vec3::X, Vec3::Y, Vec3::NEG_Y, any, any, any]) * length
    }

    pub fn rotation(&mut self) -> Quat {
        if self.burns() {
            return self.choose(&[Quat::NAN, Quat::IDENTITY * 0.0, Quat::IDENTITY * f32::INFINITY]);
        }
        let any = Quat::from_scaled_axis(self.plain_vector(3.0));
        let square = Quat::from_rotation_z(std::f32::consts::FRAC_PI_2);
        let flipped = Quat::from_xyzw(1.0, 0.0, 0.0, 0.0);
        self.choose(&[Quat::IDENTITY, Quat::IDENTITY, square, flipped, any, any, any * -3.0])
    }

    pub fn pose(&mut self, usual: f32) -> Pose {
        // Things in just the same place are a case of their own for geometry.
        let usual = if self.one_in(8) { 0.0 } else { usual };
        Pose::new(self.point(usual), self.rotation())
    }

    /// Whether this is the number to spoil.
    fn burns(&mut self) -> bool {
        let burns = self.fuse == Some(0);
        self.fuse = self.fuse.and_then(|fuse| fuse.checked_sub(1));
        self.forbid(burns);
        burns
    }
}
