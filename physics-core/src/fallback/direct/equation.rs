//! One row of a joint, as the direct solver sees it: an impulse that falls with the row's speed.

use arrayvec::ArrayVec;
use glam::DVec3;

use super::cholesky::{Block, Vector6, add_scaled};

/// A lock, a motor, friction or a limit. At the speed `v` it gives the impulse
///
/// ```text
/// λ = clamp(offset + gain · (target − v), bounds)
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Term {
    pub offset: f64,
    pub gain: f64,
    pub target: f64,
    pub bounds: [f64; 2],
    /// The term's likely impulse, which says whether it is at a bound.
    pub guess: f64,
}

impl Term {
    pub const UNBOUNDED: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

    #[inline]
    fn unclamped(&self, speed: f64) -> f64 {
        self.offset + self.gain * (self.target - speed)
    }
}

/// The linearisation of an equation: an impulse that falls by `gain` for each unit of speed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tangent {
    pub impulse: f64,
    pub gain: f64,
}

#[derive(Debug, Default)]
pub struct Equation {
    /// The row's speed is the sum over the two bodies of these times their velocities.
    pub jacobians: [Vector6; 2],
    terms: ArrayVec<Term, 4>,
    /// Whether any term has a bound.
    pub is_bounded: bool,
    /// The impulse that the row has applied to the bodies.
    pub impulse: f64,
    pub speed: f64,
    /// The linearisation that Newton's method uses, and the change of speed that it proposes.
    pub tangent: Tangent,
    pub change: f64,
}

impl Equation {
    /// For a force along `direction` at the ends of `arms`, or without them for a couple.
    #[inline]
    pub fn new(direction: DVec3, arms: Option<[DVec3; 2]>, impulse: f64) -> Self {
        let jacobian = |side: usize, direction: DVec3| {
            let [linear, angular] = arms
                .map_or([DVec3::ZERO, direction], |arms| [direction, arms[side].cross(direction)]);
            [linear.x, linear.y, linear.z, angular.x, angular.y, angular.z]
        };
        Self::with_jacobians([jacobian(0, -direction), jacobian(1, direction)], impulse)
    }

    #[inline]
    pub fn with_jacobians(jacobians: [Vector6; 2], impulse: f64) -> Self {
        Self { jacobians, impulse, ..Self::default() }
    }

    #[inline]
    pub fn push(&mut self, term: Term) {
        self.is_bounded |= term.bounds != Term::UNBOUNDED;
        self.terms.push(term);
    }

    /// Adds the row's part of `Jᵀ G J` to the block that couples two of its bodies.
    #[inline]
    pub fn add_to(&self, block: &mut Block, [left, right]: [usize; 2]) {
        for (row, &element) in block.iter_mut().zip(&self.jacobians[left]) {
            if element != 0.0 {
                add_scaled(row, &self.jacobians[right], self.tangent.gain * element);
            }
        }
    }

    #[inline]
    pub fn tangent_at(&self, speed: f64) -> Tangent {
        self.tangent_where(speed, |term| term.unclamped(speed))
    }

    /// The linearisation with each term at a bound if its guess is.
    #[inline]
    pub fn likely_tangent(&self) -> Tangent {
        self.tangent_where(self.speed, |term| term.guess)
    }

    /// The impulse at the end of the proposed change.
    #[inline]
    pub fn proposed_impulse(&self) -> f64 {
        self.tangent.impulse - self.tangent.gain * self.change
    }

    /// Whether the terms agree with the proposed impulse.
    #[inline]
    pub fn accepts_change(&self) -> bool {
        if !self.is_bounded {
            return true;
        }
        let (proposed, actual) =
            (self.proposed_impulse(), self.tangent_at(self.speed + self.change));
        (actual.impulse - proposed).abs()
            <= 1e-5 * proposed.abs() + 1e-9 * actual.gain.max(self.tangent.gain)
    }

    #[inline]
    fn tangent_where(&self, speed: f64, impulse: impl Fn(&Term) -> f64) -> Tangent {
        let mut sum = Tangent::default();
        for term in &self.terms {
            let ([min, max], impulse) = (term.bounds, impulse(term));
            if min < impulse && impulse < max {
                sum.impulse += term.unclamped(speed);
                sum.gain += term.gain;
            } else {
                sum.impulse += impulse.max(min).min(max);
            }
        }
        sum
    }
}
