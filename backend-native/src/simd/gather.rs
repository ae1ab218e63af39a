//! Gather and scatter: transposes between memory, which holds four floats for each body or
//! constraint, and SIMD lanes.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8, f32x16};
use glam::{Quat, Vec3};

use super::{MAX_LANES, Real, Vector, width};

/// Four floats that load as one: often a vector and a scalar.
#[derive(Clone, Copy, Default)]
#[repr(C, align(16))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Float4(pub [f32; 4]);

impl Float4 {
    pub const ZERO: Self = Self([0.0; 4]);

    #[inline(always)]
    pub fn new(vector: Vec3, last: f32) -> Self {
        Self([vector.x, vector.y, vector.z, last])
    }

    /// Linear interpolation, which gives exactly `other` at a `weight` of one.
    #[inline(always)]
    pub fn lerp(self, other: Self, weight: f32) -> Self {
        Self(std::array::from_fn(|at| self.0[at] * (1.0 - weight) + other.0[at] * weight))
    }

    #[inline(always)]
    pub fn xyz(&self) -> Vec3 {
        Vec3::from_slice(&self.0)
    }
}

impl From<Vec3> for Float4 {
    #[inline(always)]
    fn from(vector: Vec3) -> Self {
        Self::new(vector, 0.0)
    }
}

impl From<Quat> for Float4 {
    #[inline(always)]
    fn from(rotation: Quat) -> Self {
        Self(rotation.to_array())
    }
}

/// Transposes the [`Float4`] that `row` gives for each lane into four columns.
#[inline(always)]
pub fn gather<S: Simd>(simd: S, row: impl Fn(usize) -> Float4) -> [Real<S>; 4] {
    let mut stacks = [Real::splat(simd, 0.0); 4];
    for (first, stack) in stacks.iter_mut().enumerate() {
        let mut blocks = [f32x4::splat(simd, 0.0); MAX_LANES / 4];
        for (index, block) in blocks.iter_mut().enumerate().take(width::<S>() / 4) {
            *block = f32x4::from_slice(simd, &row(4 * index + first).0);
        }
        *stack = join(simd, blocks);
    }
    transpose(stacks)
}

/// Like [`gather`], as a vector and the fourth float.
#[inline(always)]
pub fn gather_vector<S: Simd>(simd: S, row: impl Fn(usize) -> Float4) -> (Vector<S>, Real<S>) {
    let [x, y, z, last] = gather(simd, row);
    (Vector { x, y, z }, last)
}

/// A [`Float4`] for each lane, stored as the transpose leaves them.
pub struct Rows<S: Simd>([Real<S>; 4]);

impl<S: Simd> Rows<S> {
    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Float4 {
        Float4(self.0[lane % 4].0.as_slice().as_chunks().0[lane / 4])
    }
}

/// The reverse of [`gather`].
#[inline(always)]
pub fn scatter<S: Simd>(columns: [Real<S>; 4]) -> Rows<S> {
    Rows(transpose(columns))
}

#[inline(always)]
fn join<S: Simd>(simd: S, [a, b, c, d]: [f32x4<S>; 4]) -> Real<S> {
    Real(match width::<S>() {
        4 => S::f32s::from_slice(simd, a.as_slice()),
        8 => S::f32s::from_slice(simd, a.combine(b).as_slice()),
        _ => S::f32s::from_slice(simd, a.combine(b).combine(c.combine(d)).as_slice()),
    })
}

#[inline(always)]
fn split<S: Simd>(stack: Real<S>) -> [f32x4<S>; 4] {
    let (simd, numbers) = (stack.simd(), stack.0.as_slice());
    match width::<S>() {
        4 => [f32x4::from_slice(simd, numbers); 4],
        8 => {
            let (a, b) = f32x8::from_slice(simd, numbers).split();
            [a, b, a, b]
        }
        _ => {
            let (low, high) = f32x16::from_slice(simd, numbers).split();
            let ((a, b), (c, d)) = (low.split(), high.split());
            [a, b, c, d]
        }
    }
}

/// Transposes each block of four lanes across the four numbers.
#[inline(always)]
fn transpose<S: Simd>([a, b, c, d]: [Real<S>; 4]) -> [Real<S>; 4] {
    let ([ac_low, ac_high], [bd_low, bd_high]) = (zip(a, c), zip(b, d));
    let ([x, y], [z, w]) = (zip(ac_low, bd_low), zip(ac_high, bd_high));
    [x, y, z, w]
}

/// Interleaves two numbers within each block of four lanes: their first two lanes, and their last
/// two. Without the intrinsics, the compiler emits many times these two shuffles.
#[inline(always)]
#[allow(unsafe_code, reason = "for the empty assembly")]
fn zip<S: Simd>(one: Real<S>, other: Real<S>) -> [Real<S>; 2] {
    #[cfg(target_arch = "x86_64")]
    {
        let simd = one.simd();
        macro_rules! unpack {
            ($token:ident: $level:ident, $lanes:ident, $register:ident in $class:ident, $low:ident, $high:ident) => {{
                use std::arch::{asm, x86_64::{$high, $low, $register}};
                fearless_simd::kernel!(
                    #[inline(always)]
                    fn unpack(_token: $level, a: $register, b: $register) -> [$register; 2] {
                        let [mut low, mut high] = [$low(a, b), $high(a, b)];
                        // SAFETY: these are no instructions. They keep the compiler from splitting
                        // each shuffle into one for each block that a scatter stores.
                        unsafe {
                            asm!("/* {} */", inout($class) low, options(pure, nomem, nostack));
                            asm!("/* {} */", inout($class) high, options(pure, nomem, nostack));
                        }
                        [low, high]
                    }
                );
                let a = $lanes::from_slice($token, one.0.as_slice());
                let b = $lanes::from_slice($token, other.0.as_slice());
                let [low, high] = unpack($token, a.into(), b.into());
                let (low, high) = ($lanes::simd_from($token, low), $lanes::simd_from($token, high));
                return [
                    Real(S::f32s::from_slice(simd, low.as_slice())),
                    Real(S::f32s::from_slice(simd, high.as_slice())),
                ];
            }};
        }
        use fearless_simd::Level;
        match simd.level() {
            Level::Avx512(token) => {
                unpack!(token: Avx512, f32x16, __m512 in zmm_reg, _mm512_unpacklo_ps, _mm512_unpackhi_ps)
            }
            Level::Avx2(token) => {
                unpack!(token: Avx2, f32x8, __m256 in ymm_reg, _mm256_unpacklo_ps, _mm256_unpackhi_ps)
            }
            _ => {}
        }
    }
    match width::<S>() {
        4 => [Real(one.0.zip_low(other.0)), Real(one.0.zip_high(other.0))],
        _ => zip_blocks(one, other),
    }
}

/// [`zip`] at any width, on any processor. To force it inline makes debug builds far slower.
#[inline]
fn zip_blocks<S: Simd>(one: Real<S>, other: Real<S>) -> [Real<S>; 2] {
    let (simd, one, other) = (one.simd(), split(one), split(other));
    [
        join(simd, [0, 1, 2, 3].map(|block| one[block].zip_low(other[block]))),
        join(simd, [0, 1, 2, 3].map(|block| one[block].zip_high(other[block]))),
    ]
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;

    use super::*;

    #[inline(always)]
    fn check_zip<S: Simd>(simd: S) {
        let counting =
            |start: usize| Real::<S>(S::f32s::from_fn(simd, |lane| (start + lane) as f32));
        for (half, zipped) in zip_blocks(counting(0), counting(100)).into_iter().enumerate() {
            for lane in 0..width::<S>() {
                let expected = lane / 4 * 4 + 2 * half + lane % 4 / 2 + 100 * (lane % 2);
                assert_eq!(zipped.lane(lane), expected as f32);
            }
        }
    }

    /// 32-bit x86 has wide lanes, and no intrinsics here.
    #[test]
    fn the_portable_shuffle_is_right_at_every_width() {
        for level in crate::tests::levels() {
            dispatch!(level, simd => check_zip(simd));
        }
    }
}
