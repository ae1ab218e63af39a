//! Vectors and rotations in lanes.

use glam::Vec3;

use super::{Float4, Mask, Real, Rows, Simd, assignments, gather_vector, operator, scatter};

#[derive(Clone, Copy)]
pub struct Vector<S: Simd> {
    pub x: Real<S>,
    pub y: Real<S>,
    pub z: Real<S>,
}

impl<S: Simd> Vector<S> {
    #[inline(always)]
    pub fn new(x: Real<S>, y: Real<S>, z: Real<S>) -> Self {
        Self { x, y, z }
    }

    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        let zero = Real::splat(simd, 0.0);
        Self::new(zero, zero, zero)
    }

    #[inline(always)]
    pub fn gather(simd: S, row: impl Fn(usize) -> Float4) -> Self {
        gather_vector(simd, row).0
    }

    #[inline(always)]
    pub fn scatter(self) -> Rows<S> {
        scatter([self.x, self.y, self.z, self.z])
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Vec3 {
        Vec3::new(self.x.lane(lane), self.y.lane(lane), self.z.lane(lane))
    }

    #[inline(always)]
    pub fn set_lane(&mut self, lane: usize, value: Vec3) {
        self.x.set_lane(lane, value.x);
        self.y.set_lane(lane, value.y);
        self.z.set_lane(lane, value.z);
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> Real<S> {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline(always)]
    pub fn length(self) -> Real<S> {
        self.dot(self).sqrt()
    }

    #[inline(always)]
    pub fn sum(self) -> Real<S> {
        self.x + self.y + self.z
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self::new(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )
    }

    /// Its coordinates along three axes.
    #[inline(always)]
    pub fn to_local(self, axes: &[Self; 3]) -> Self {
        Self::new(self.dot(axes[0]), self.dot(axes[1]), self.dot(axes[2]))
    }

    /// The vector that has these coordinates along three axes.
    #[inline(always)]
    pub fn to_world(self, axes: &[Self; 3]) -> Self {
        axes[0] * self.x + axes[1] * self.y + axes[2] * self.z
    }

    /// Shortened to `max` where it is longer.
    #[inline(always)]
    pub fn clamp_length(self, max: Real<S>) -> Self {
        let length = self.length();
        self * length.above(max).select(max / length, max.constant(1.0))
    }

    #[inline(always)]
    pub fn select(mask: Mask<S>, if_true: Self, if_false: Self) -> Self {
        Self::new(
            mask.select(if_true.x, if_false.x),
            mask.select(if_true.y, if_false.y),
            mask.select(if_true.z, if_false.z),
        )
    }
}

operator!(Add::add, |a: Vector<S>, b: Vector<S>| -> Self {
    Self::new(a.x + b.x, a.y + b.y, a.z + b.z)
});
operator!(Sub::sub, |a: Vector<S>, b: Vector<S>| -> Self {
    Self::new(a.x - b.x, a.y - b.y, a.z - b.z)
});
operator!(Mul::mul, |a: Vector<S>, b: Vector<S>| -> Self {
    Self::new(a.x * b.x, a.y * b.y, a.z * b.z)
});
operator!(Div::div, |a: Vector<S>, b: Vector<S>| -> Self {
    Self::new(a.x / b.x, a.y / b.y, a.z / b.z)
});
operator!(Mul::mul, |a: Vector<S>, b: Real<S>| -> Self { Self::new(a.x * b, a.y * b, a.z * b) });
operator!(Mul::mul, |a: Vector<S>, b: f32| -> Self { a * a.x.constant(b) });
assignments!(Vector<S>);

/// A spatial vector, with a linear and an angular part: a velocity, a displacement or an impulse.
#[derive(Clone, Copy)]
pub struct Spatial<S: Simd> {
    pub linear: Vector<S>,
    pub angular: Vector<S>,
}

impl<S: Simd> Spatial<S> {
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self { linear: Vector::zero(simd), angular: Vector::zero(simd) }
    }

    #[inline(always)]
    pub fn gather<'a>(simd: S, rows: impl Fn(usize) -> &'a [Float4; 2]) -> Self {
        Self {
            linear: Vector::gather(simd, |lane| rows(lane)[0]),
            angular: Vector::gather(simd, |lane| rows(lane)[1]),
        }
    }

    /// Its linear part at `arm` from the centre of mass.
    #[inline(always)]
    pub fn at(&self, arm: Vector<S>) -> Vector<S> {
        self.linear + self.angular.cross(arm)
    }
}

operator!(Add::add, |a: Spatial<S>, b: Spatial<S>| -> Self {
    Self { linear: a.linear + b.linear, angular: a.angular + b.angular }
});
operator!(Sub::sub, |a: Spatial<S>, b: Spatial<S>| -> Self {
    Self { linear: a.linear - b.linear, angular: a.angular - b.angular }
});
operator!(Mul::mul, |a: Spatial<S>, b: f32| -> Self {
    Self { linear: a.linear * b, angular: a.angular * b }
});
assignments!(Spatial<S>);

/// A unit quaternion. Multiplying a vector by it turns the vector.
#[derive(Clone, Copy)]
pub struct Rotation<S: Simd> {
    pub vector: Vector<S>,
    pub scalar: Real<S>,
}

impl<S: Simd> Rotation<S> {
    #[inline(always)]
    pub fn gather(simd: S, row: impl Fn(usize) -> Float4) -> Self {
        let (vector, scalar) = gather_vector(simd, row);
        Self { vector, scalar }
    }

    #[inline(always)]
    pub fn scatter(self) -> Rows<S> {
        scatter([self.vector.x, self.vector.y, self.vector.z, self.scalar])
    }

    /// The rotation about `turn` by its length `θ`. It is `(axis · tan(θ/2), 1)` scaled to unit
    /// length.
    #[inline(always)]
    pub fn by(turn: Vector<S>) -> Self {
        let half = turn * 0.5;
        let square = half.dot(half);
        let vector = half * square.tangent_ratio();
        let scalar = square.constant(1.0) / (vector.dot(vector) + 1.0).sqrt();
        Self { vector: vector * scalar, scalar }
    }

    /// Renormalises to first order, which is enough against rounding.
    #[inline(always)]
    pub fn normalized(self) -> Self {
        let excess = (self.vector.dot(self.vector) + self.scalar * self.scalar + -1.0) * 0.5;
        Self {
            vector: self.vector - self.vector * excess,
            scalar: self.scalar - self.scalar * excess,
        }
    }

    #[inline(always)]
    pub fn select(mask: Mask<S>, if_true: Self, if_false: Self) -> Self {
        Self {
            vector: Vector::select(mask, if_true.vector, if_false.vector),
            scalar: mask.select(if_true.scalar, if_false.scalar),
        }
    }

    #[inline(always)]
    pub fn inverse(self) -> Self {
        Self { scalar: -self.scalar, ..self }
    }

    /// The rotated X, Y and Z axes.
    #[inline(always)]
    pub fn axes(self) -> [Vector<S>; 3] {
        let (Vector { x, y, z }, w) = (self.vector, self.scalar);
        let (twice, one) = (self.vector * 2.0, w.constant(1.0));
        [
            Vector::new(
                one - y * twice.y - z * twice.z,
                x * twice.y + w * twice.z,
                x * twice.z - w * twice.y,
            ),
            Vector::new(
                x * twice.y - w * twice.z,
                one - x * twice.x - z * twice.z,
                y * twice.z + w * twice.x,
            ),
            Vector::new(
                x * twice.z + w * twice.y,
                y * twice.z - w * twice.x,
                one - x * twice.x - y * twice.y,
            ),
        ]
    }
}

operator!(Mul::mul, |a: Rotation<S>, b: Rotation<S>| -> Self {
    Self {
        vector: b.vector * a.scalar + a.vector * b.scalar + a.vector.cross(b.vector),
        scalar: a.scalar * b.scalar - a.vector.dot(b.vector),
    }
});
operator!(Mul::mul, |rotation: Rotation<S>, vector: Vector<S>| -> Vector<S> {
    let twice_cross = rotation.vector.cross(vector) * 2.0;
    vector + twice_cross * rotation.scalar + rotation.vector.cross(twice_cross)
});
