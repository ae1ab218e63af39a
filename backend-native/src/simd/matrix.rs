//! Symmetric 3 × 3 matrices in lanes.

use super::{Real, Simd, Vector, assignments, operator};

/// A pivot below this fraction of its diagonal element is rounding: that row cannot move.
const MIN_PIVOT: f32 = 1e-6;

#[derive(Clone, Copy)]
pub struct Symmetric<S: Simd> {
    pub diagonal: Vector<S>,
    /// The elements yz, zx and xy.
    pub off_diagonal: Vector<S>,
}

impl<S: Simd> Symmetric<S> {
    /// The matrix of `left[i] · right[j]`, which the caller knows to be symmetric.
    #[inline(always)]
    pub fn of_products(left: &[Vector<S>; 3], right: &[Vector<S>; 3]) -> Self {
        let [x, y, z] = left;
        Self {
            diagonal: Vector::new(x.dot(right[0]), y.dot(right[1]), z.dot(right[2])),
            off_diagonal: Vector::new(y.dot(right[2]), z.dot(right[0]), x.dot(right[1])),
        }
    }

    /// `weight · axis axisᵀ`
    #[inline(always)]
    pub fn outer(axis: Vector<S>, weight: Real<S>) -> Self {
        let scaled = axis * weight;
        Self {
            diagonal: scaled * axis,
            off_diagonal: Vector::new(scaled.y * axis.z, scaled.z * axis.x, scaled.x * axis.y),
        }
    }

    /// The matrix `M` in the basis of three `axes`: `axes[i] · M axes[j]`.
    #[inline(always)]
    pub fn in_basis(self, axes: &[Vector<S>; 3]) -> Self {
        Self::of_products(axes, &[self * axes[0], self * axes[1], self * axes[2]])
    }

    #[inline(always)]
    pub fn columns(self) -> [Vector<S>; 3] {
        let Self { diagonal: Vector { x, y, z }, off_diagonal: Vector { x: yz, y: zx, z: xy } } =
            self;
        [Vector::new(x, xy, zx), Vector::new(xy, y, yz), Vector::new(zx, yz, z)]
    }

    /// At least its greatest eigenvalue, by Gershgorin's theorem.
    #[inline(always)]
    pub fn eigenvalue_bound(self) -> Real<S> {
        let (yz, zx, xy) =
            (self.off_diagonal.x.abs(), self.off_diagonal.y.abs(), self.off_diagonal.z.abs());
        (self.diagonal.x + xy + zx).max(self.diagonal.y + xy + yz).max(self.diagonal.z + zx + yz)
    }

    /// The same by the Frobenius norm, which does not depend on the axes. The matrix must be positive
    /// semidefinite.
    #[inline(always)]
    pub fn norm(self) -> Real<S> {
        // Over the trace, no square overflows at extreme masses.
        let trace = self.diagonal.sum();
        let scale = trace.recip_or_zero();
        let (diagonal, off_diagonal) = (self.diagonal * scale, self.off_diagonal * scale);
        trace * (diagonal.dot(diagonal) + off_diagonal.dot(off_diagonal) * 2.0).sqrt()
    }

    /// Factors it as `L D Lᵀ`. Unlike an inverse by determinant, this neither overflows at extreme
    /// masses nor fails where an axis is locked: such a row just gets no impulse.
    #[inline(always)]
    pub fn ldlt(self) -> Ldlt<S> {
        let Self { diagonal, off_diagonal: Vector { x: yz, y: zx, z: xy } } = self;
        let mass_x = diagonal.x.recip_or_zero();
        let (y_on_x, z_on_x) = (xy * mass_x, zx * mass_x);
        let mass_y = (diagonal.y - xy * y_on_x).reciprocal_above(diagonal.y * MIN_PIVOT + 1e-30);
        let coupling = yz - zx * y_on_x;
        let z_on_y = coupling * mass_y;
        let mass_z = (diagonal.z - zx * z_on_x - coupling * z_on_y)
            .reciprocal_above(diagonal.z * MIN_PIVOT + 1e-30);
        Ldlt { masses: Vector::new(mass_x, mass_y, mass_z), y_on_x, z_on_x, z_on_y }
    }
}

operator!(Add::add, |a: Symmetric<S>, b: Symmetric<S>| -> Self {
    Self { diagonal: a.diagonal + b.diagonal, off_diagonal: a.off_diagonal + b.off_diagonal }
});
operator!(Sub::sub, |a: Symmetric<S>, b: Symmetric<S>| -> Self {
    Self { diagonal: a.diagonal - b.diagonal, off_diagonal: a.off_diagonal - b.off_diagonal }
});
operator!(Mul::mul, |matrix: Symmetric<S>, vector: Vector<S>| -> Vector<S> {
    let (Vector { x: yz, y: zx, z: xy }, Vector { x, y, z }) = (matrix.off_diagonal, vector);
    matrix.diagonal * vector + Vector::new(xy * y + zx * z, xy * x + yz * z, zx * x + yz * y)
});
assignments!(Symmetric<S>);

/// The `L D Lᵀ` factors of an inverse effective mass, which turn speeds into the impulses that
/// cause them.
#[derive(Clone, Copy)]
pub struct Ldlt<S: Simd> {
    /// `D⁻¹`: the effective mass of each row while the rows before it are held.
    pub masses: Vector<S>,
    y_on_x: Real<S>,
    z_on_x: Real<S>,
    z_on_y: Real<S>,
}

impl<S: Simd> Ldlt<S> {
    /// The factors for something that cannot move, and so gets no impulse.
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        let masses = Vector::zero(simd);
        Self { masses, y_on_x: masses.x, z_on_x: masses.x, z_on_y: masses.x }
    }

    #[inline(always)]
    pub fn solve(&self, speeds: Vector<S>) -> Vector<S> {
        self.substitute(self.eliminate(speeds) * self.masses)
    }

    /// `L⁻¹`: the speed that is left in each row once the rows before it are solved.
    #[inline(always)]
    pub fn eliminate(&self, speeds: Vector<S>) -> Vector<S> {
        let y = speeds.y - self.y_on_x * speeds.x;
        Vector::new(speeds.x, y, speeds.z - self.z_on_x * speeds.x - self.z_on_y * y)
    }

    /// `L⁻ᵀ`: adds to each row's impulse what holds it against the rows after it.
    #[inline(always)]
    pub fn substitute(&self, impulses: Vector<S>) -> Vector<S> {
        let y = impulses.y - self.z_on_y * impulses.z;
        Vector::new(impulses.x - self.y_on_x * y - self.z_on_x * impulses.z, y, impulses.z)
    }
}
