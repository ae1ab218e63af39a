//! The Cholesky factorisation `L Lᵀ` of a sparse matrix of 6 × 6 blocks.

use super::pattern::Pattern;

/// The linear and the angular part of a body's velocity or impulse.
pub type Vector6 = [f64; 6];
/// Row-major.
pub type Block = [Vector6; 6];

/// A pivot is at least this fraction of its diagonal element, below which it is rounding.
const MIN_PIVOT: f64 = 1e-13;

/// A symmetric, positive definite matrix, or its factor.
#[derive(Debug, Default)]
pub struct Matrix {
    /// In a factor, each block is `Lᵀ` with the reciprocals of its diagonal.
    pub diagonal: Vec<Block>,
    /// The off-diagonal blocks, as the pattern numbers them. Each has the rows of its earlier
    /// place.
    pub couplings: Vec<Block>,
}

impl Matrix {
    pub fn factor(&mut self, pattern: &Pattern) {
        for place in 0..pattern.size() {
            let column = pattern.column(place);
            let (own, later) = self.couplings.split_at_mut(column.end);
            let own = &mut own[column.clone()];
            eliminate(&mut self.diagonal[place], own);

            let places = &pattern.couplings[column.clone()];
            for (at, (&one, left)) in places.iter().zip(&*own).enumerate() {
                subtract_product(&mut self.diagonal[one as usize], left, left);
                for (&other, right) in places.iter().zip(&*own).skip(at + 1) {
                    let block = pattern.block(one, other) - column.end;
                    subtract_product(&mut later[block], left, right);
                }
            }
        }
    }

    /// Turns the right-hand side in `values` into the solution.
    pub fn solve(&self, pattern: &Pattern, values: &mut [Vector6]) {
        for (place, factor) in self.diagonal.iter().enumerate() {
            let mut value = values[place];
            for row in 0..6 {
                value[row] *= factor[row][row];
                for later in row + 1..6 {
                    value[later] -= factor[row][later] * value[row];
                }
            }
            values[place] = value;
            for block in pattern.column(place) {
                let later = &mut values[pattern.couplings[block] as usize];
                for (row, &weight) in self.couplings[block].iter().zip(&value) {
                    add_scaled(later, row, -weight);
                }
            }
        }
        for (place, factor) in self.diagonal.iter().enumerate().rev() {
            let mut value = values[place];
            for block in pattern.column(place) {
                let later = &values[pattern.couplings[block] as usize];
                for (value, row) in value.iter_mut().zip(&self.couplings[block]) {
                    *value -= dot(row, later);
                }
            }
            for row in (0..6).rev() {
                for later in row + 1..6 {
                    value[row] -= factor[row][later] * value[later];
                }
                value[row] *= factor[row][row];
            }
            values[place] = value;
        }
    }
}

/// Factors a `diagonal` block, and divides the blocks of its `column` by the factor.
fn eliminate(diagonal: &mut Block, column: &mut [Block]) {
    let floors: Vector6 = std::array::from_fn(|row| MIN_PIVOT * diagonal[row][row].abs());
    for row in 0..6 {
        let scale = 1.0 / diagonal[row][row].max(floors[row]).max(f64::MIN_POSITIVE).sqrt();
        let pivot_row = diagonal[row].map(|element| element * scale);
        for later in row + 1..6 {
            add_scaled(&mut diagonal[later], &pivot_row, -pivot_row[later]);
        }
        diagonal[row] = pivot_row;
        diagonal[row][row] = scale;
    }
    for block in column {
        for row in 0..6 {
            let pivot_row = block[row].map(|element| element * diagonal[row][row]);
            block[row] = pivot_row;
            for later in row + 1..6 {
                add_scaled(&mut block[later], &pivot_row, -diagonal[row][later]);
            }
        }
    }
}

/// `target −= leftᵀ right`
#[inline]
fn subtract_product(target: &mut Block, left: &Block, right: &Block) {
    for (at, target) in target.iter_mut().enumerate() {
        for (left, right) in left.iter().zip(right) {
            add_scaled(target, right, -left[at]);
        }
    }
}

#[inline]
pub fn add_scaled(target: &mut Vector6, vector: &Vector6, weight: f64) {
    for (target, element) in target.iter_mut().zip(vector) {
        *target += weight * element;
    }
}

#[inline]
pub fn dot(one: &Vector6, other: &Vector6) -> f64 {
    let pair =
        |at: usize| one[at] * other[at] + one[at + 2] * other[at + 2] + one[at + 4] * other[at + 4];
    pair(0) + pair(1)
}
