//! Solves constraints all at once, by a sparse Cholesky factorisation.
//!
//! With the bodies' masses `M`, the joints' Jacobian `J` and their impulses `λ(v)`, the change `x`
//! of the bodies' velocities `u` satisfies
//!
//! ```text
//! M x = Jᵀ (λ(J (u + x)) − λ₀)
//! ```
//!
//! where `λ₀` is applied already. Each `λ` falls with its speed and is straight between its bounds,
//! so `x` minimises a convex function, and Newton's method with a line search finds it. That is
//! the formulation of Todorov, "Convex and Analytically-Invertible Dynamics with Contacts and
//! Constraints", 2014. Its matrix `M + Jᵀ G J` has a block for each body, and loops and redundant
//! joints leave it positive definite. It is badly conditioned by design, hence the `f64`.

mod cholesky;
mod equation;
mod pattern;

use std::ops::Range;

use cholesky::Matrix;
pub use cholesky::{Block, Vector6, add_scaled, dot};
pub use equation::{Equation, Tangent, Term};
pub use pattern::Pattern;

/// The most that a gain may be, in masses of the least body. That would be lost in rounding.
pub const MAX_CONDITION: f64 = 1e11;

/// The equations between two bodies.
#[derive(Debug)]
pub struct Constraint {
    /// The places of its dynamic bodies in the order of elimination.
    pub places: [Option<u32>; 2],
    pub equations: Range<usize>,
}

/// Constraints on the bodies of a [`Pattern`].
#[derive(Debug, Default)]
pub struct System {
    pub pattern: Pattern,
    pub constraints: Vec<Constraint>,
    pub equations: Vec<Equation>,
    /// For each place, the change of velocity that the last solve found.
    pub changes: Vec<Vector6>,
    matrix: Matrix,
    /// The gains that the matrix was factored with. There are none once the bodies have moved.
    factored_gains: Vec<f64>,
    steps: Vec<Vector6>,
}

impl System {
    /// Removes the constraints. The factorisation is kept for those that replace them.
    pub fn clear(&mut self) {
        self.constraints.clear();
        self.equations.clear();
    }

    /// Makes a constraint of the equations that have been added since the last.
    pub fn end_constraint(&mut self, places: [Option<u32>; 2]) {
        let start = self.constraints.last().map_or(0, |last| last.equations.end);
        self.constraints.push(Constraint { places, equations: start..self.equations.len() });
    }

    /// Discards the factorisation, once the bodies have moved.
    pub fn discard_factors(&mut self) {
        self.factored_gains.clear();
    }

    /// Finds the [`changes`](Self::changes) and the equations' impulses that agree, from the
    /// equations' speeds and the `mass` at each place. It takes up to so many `iterations`.
    pub fn solve(&mut self, iterations: usize, mass: impl Fn(usize) -> Block) {
        self.equations.iter_mut().for_each(|it| it.tangent = it.likely_tangent());
        self.changes.clear();
        self.changes.resize(self.pattern.size(), [0.0; 6]);
        for iteration in 0..iterations {
            self.propose_step(&mass);
            let is_solved = self.equations.iter().all(Equation::accepts_change);
            // The first iteration uses guessed bounds only to find a starting point, so it needs no
            // line search.
            let fraction =
                if is_solved || iteration == 0 { 1.0 } else { line_search(&self.equations) };
            self.changes
                .iter_mut()
                .zip(&self.steps)
                .for_each(|(sum, step)| add_scaled(sum, step, fraction));
            for equation in &mut self.equations {
                equation.impulse += fraction * (equation.proposed_impulse() - equation.impulse);
                equation.speed += fraction * equation.change;
            }
            if is_solved {
                break;
            }
            self.equations.iter_mut().for_each(|it| it.tangent = it.tangent_at(it.speed));
        }
    }

    /// One step of Newton's method, along the equations' tangents.
    fn propose_step(&mut self, mass: &impl Fn(usize) -> Block) {
        let gains = self.equations.iter().map(|equation| equation.tangent.gain);
        if !gains.clone().eq(self.factored_gains.iter().copied()) || self.equations.is_empty() {
            self.factored_gains.clear();
            self.factored_gains.extend(gains);
            self.assemble(mass);
            self.matrix.factor(&self.pattern);
        }
        self.steps.clear();
        self.steps.resize(self.pattern.size(), [0.0; 6]);
        for constraint in &self.constraints {
            for (side, place) in constraint.dynamic_sides() {
                for equation in &self.equations[constraint.equations.clone()] {
                    let lacking = equation.tangent.impulse - equation.impulse;
                    add_scaled(&mut self.steps[place], &equation.jacobians[side], lacking);
                }
            }
        }
        self.matrix.solve(&self.pattern, &mut self.steps);
        for constraint in &self.constraints {
            for equation in &mut self.equations[constraint.equations.clone()] {
                let sides = constraint.dynamic_sides();
                equation.change = sides
                    .map(|(side, place)| dot(&equation.jacobians[side], &self.steps[place]))
                    .sum();
            }
        }
    }

    /// Assembles `M + Jᵀ G J`.
    fn assemble(&mut self, mass: &impl Fn(usize) -> Block) {
        let Matrix { diagonal, couplings } = &mut self.matrix;
        diagonal.clear();
        diagonal.extend((0..self.pattern.size()).map(mass));
        couplings.clear();
        couplings.resize(self.pattern.couplings.len(), [[0.0; 6]; 6]);
        for constraint in &self.constraints {
            let active = self.equations[constraint.equations.clone()]
                .iter()
                .filter(|it| it.tangent.gain > 0.0);
            for (side, place) in constraint.dynamic_sides() {
                for equation in active.clone() {
                    equation.add_to(&mut diagonal[place], [side; 2]);
                }
            }
            let [Some(first), Some(second)] = constraint.places else { continue };
            let block = &mut couplings[self.pattern.block(first.min(second), first.max(second))];
            let earlier = usize::from(second < first);
            active.for_each(|equation| equation.add_to(block, [earlier, 1 - earlier]));
        }
    }
}

impl Constraint {
    /// The sides that have a dynamic body, each with that body's place.
    pub fn dynamic_sides(&self) -> impl Iterator<Item = (usize, usize)> {
        self.places
            .into_iter()
            .enumerate()
            .filter_map(|(side, place)| Some((side, place? as usize)))
    }
}

/// The fraction of the proposed step at which the function is least. Its slope is piecewise linear
/// and rises, so Newton's method inside a bracket ends after a few tries.
fn line_search(equations: &[Equation]) -> f64 {
    // An equation with no bounds adds a linear part to the slope.
    let steady = equations
        .iter()
        .filter(|it| !it.is_bounded)
        .fold(0.0, |sum, it| sum + it.change * (it.tangent.impulse - it.impulse));
    let slope_at = |fraction: f64| {
        let (mut slope, mut curvature) = ((fraction - 1.0) * steady, steady);
        for it in equations.iter().filter(|it| it.is_bounded) {
            let (actual, step) = (
                it.tangent_at(it.speed + fraction * it.change),
                it.proposed_impulse() - it.impulse,
            );
            slope += it.change * (it.impulse + fraction * step - actual.impulse);
            curvature += it.change * (step + actual.gain * it.change);
        }
        (slope, curvature)
    };
    let enough = 1e-6 * slope_at(0.0).0.abs();
    let (mut bracket, mut fraction) = ([0.0, 1.0], 1.0);
    for _ in 0..40 {
        let (slope, curvature) = slope_at(fraction);
        bracket[usize::from(slope > 0.0)] = fraction;
        if slope.abs() <= enough || bracket[0] == bracket[1] {
            break;
        }
        fraction -= slope / curvature;
        if !(bracket[0] < fraction && fraction < bracket[1]) {
            fraction = 0.5 * (bracket[0] + bracket[1]);
        }
    }
    fraction
}
