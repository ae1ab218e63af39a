//! Arithmetic on as many bodies or constraints at once as the processor has SIMD lanes.
//!
//! Every operation here is exactly rounded and works lane by lane, with no fused multiply-add and
//! no approximate reciprocal. So each lane gets the same bits whatever the width.
//!
//! Everything is `#[inline(always)]`, because wide instructions are only allowed inside the
//! function that [`Simd::vectorize`] makes. For the same reason, SIMD arithmetic stays out of
//! closures, which the compiler may not inline.

mod gather;
mod matrix;
mod real;
mod vector;

pub use fearless_simd::Simd;
pub use gather::{Float4, Rows, gather, gather_vector, scatter};
pub use matrix::{Ldlt, Symmetric};
pub use real::{MAX_LANES, Mask, Real, width};
pub use vector::{Rotation, Spatial, Vector};

/// Implements an operator by one expression.
macro_rules! operator {
    ($trait:ident::$method:ident, |$left:ident: $type:ty, $right:ident: $other:ty| -> $output:ty $body:block) => {
        impl<S: Simd> std::ops::$trait<$other> for $type {
            type Output = $output;

            #[inline(always)]
            fn $method(self, $right: $other) -> $output {
                let $left = self;
                $body
            }
        }
    };
}

/// Implements `+=` and `-=` by `+` and `-`.
macro_rules! assignments {
    ($type:ty) => {
        impl<S: Simd> std::ops::AddAssign for $type {
            #[inline(always)]
            fn add_assign(&mut self, other: Self) {
                *self = *self + other;
            }
        }

        impl<S: Simd> std::ops::SubAssign for $type {
            #[inline(always)]
            fn sub_assign(&mut self, other: Self) {
                *self = *self - other;
            }
        }
    };
}
use {assignments, operator};

/// Compiles `$body` with the instruction set of `$simd`.
macro_rules! vectorize {
    ($simd:expr, $body:expr) => {
        $simd.vectorize(
            #[inline(always)]
            || $body,
        )
    };
}
pub(crate) use vectorize;
