//! Four vectors at a time. Every operation works lane by lane and is exactly rounded, so the bits
//! are the same with and without SIMD.

use std::ops::{Add, Index, Mul, Sub};

use glam::{Vec3, Vec4};

/// Four vectors as a structure of arrays, one in each lane.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Vec3x4 {
    pub x: Vec4,
    pub y: Vec4,
    pub z: Vec4,
}

impl Vec3x4 {
    #[inline]
    pub fn new(four: [Vec3; 4]) -> Self {
        let lanes = |axis: usize| Vec4::from(four.map(|vector| vector[axis]));
        Self { x: lanes(0), y: lanes(1), z: lanes(2) }
    }

    #[inline]
    pub fn splat(vector: Vec3) -> Self {
        Self { x: Vec4::splat(vector.x), y: Vec4::splat(vector.y), z: Vec4::splat(vector.z) }
    }

    /// `vectors` in fours, padded with the last.
    pub fn pack(vectors: &[Vec3]) -> Vec<Self> {
        let filled = |four: &[Vec3]| [0, 1, 2, 3].map(|lane| four[lane.min(four.len() - 1)]);
        vectors.chunks(4).map(|four| Self::new(filled(four))).collect()
    }

    #[inline]
    pub fn dot(self, other: Self) -> Vec4 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline]
    pub fn cross(self, other: Self) -> Self {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }

    #[inline]
    pub fn lane(&self, lane: usize) -> Vec3 {
        Vec3::new(self.x[lane], self.y[lane], self.z[lane])
    }

    #[inline]
    pub fn abs(self) -> Self {
        Self { x: self.x.abs(), y: self.y.abs(), z: self.z.abs() }
    }

    /// The index of the first of the `packed` vectors that is farthest in `direction`.
    #[inline]
    pub fn farthest(packed: &[Self], direction: Vec3) -> usize {
        let direction = Self::splat(direction);
        argmax(packed.iter().map(|four| four.dot(direction))).0
    }
}

impl Index<usize> for Vec3x4 {
    type Output = Vec4;

    #[inline]
    fn index(&self, axis: usize) -> &Vec4 {
        [&self.x, &self.y, &self.z][axis]
    }
}

impl Mul<Vec4> for Vec3x4 {
    type Output = Self;

    #[inline]
    fn mul(self, factors: Vec4) -> Self {
        Self { x: self.x * factors, y: self.y * factors, z: self.z * factors }
    }
}

impl Add for Vec3x4 {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl Sub for Vec3x4 {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

/// The index and value of the first greatest of `values`, which come in fours.
#[inline]
pub(crate) fn argmax(values: impl Iterator<Item = Vec4>) -> (usize, f32) {
    let (mut most, mut at, mut indices) = (Vec4::MIN, Vec4::ZERO, Vec4::new(0.0, 1.0, 2.0, 3.0));
    for four in values {
        at = Vec4::select(four.cmpgt(most), indices, at);
        (most, indices) = (four.max(most), indices + 4.0);
    }
    let value = most.max_element();
    let first = Vec4::select(most.cmplt(Vec4::splat(value)), Vec4::MAX, at).min_element();
    (first as u32 as usize, value)
}

/// The first lane that holds the greatest of `values`, and that value.
#[inline]
pub(crate) fn argmax_lane(values: Vec4) -> (usize, f32) {
    let value = values.max_element();
    (values.cmpeq(Vec4::splat(value)).bitmask().trailing_zeros() as usize & 3, value)
}

/// The lanes whose bits are set in `mask`.
#[inline]
pub(crate) fn set_lanes(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize & 3);
        mask &= mask.wrapping_sub(1);
        lane
    })
}
