//! All that a joint has beside its pivot, as [`Line`]s.
//!
//! Each row is solved with the pivot and the locks before it held. If a couple moves the pivot at
//! `B`, the pivot answers with `−K⁻¹ B`, and the rows see `I₁⁻¹ + I₂⁻¹ − Bᵀ K⁻¹ B`. The locks are
//! taken out in the same way, one by one, which is the factoring `L D Lᵀ` of the rows' matrix.
//! So locks are exact, and a motor, a spring or a stop feels the mass that it really moves.

use std::mem::take;

use physics_core::math;

use super::Setting;
use super::curvature::Curvature;
use super::line::Line;
use super::pivot::{Anchors, Pivot};
use super::projection::Purpose;
use super::stance::Stance;
use crate::articulation::{Articulation, MAX_CONSTRAINTS, Role};
use crate::lanes::{MAX_LANES, Real, Rotation, Row, Simd, Symmetric, Twist, Vector, gather};
use crate::solver::sides::{Sides, moments, relative};
use crate::solver::softness::{Pass, Softness, Timing};

/// The share of the bodies' whole response that is added to what the locks leave of it, which may
/// be no more than rounding.
const REGULARISATION: f32 = 1e-6;

pub struct Rows<S: Simd> {
    pub pivoted: bool,
    /// The locks come first.
    pub lines: Vec<Line<S>>,
    locks: usize,
    /// `L`: for each row and each lock before it, what the lock takes back of the row's impulse.
    shares: Vec<Real<S>>,
    /// The columns of `B`.
    couplings: [Vector<S>; 3],
    /// Those of `K⁻¹ B`.
    holds: [Vector<S>; 3],
    twist: Real<S>,
    first_frames: [Rotation<S>; 2],
    /// The linear impulse and the couple of all the rows in this substep.
    pub total: Twist<S>,
}

impl<S: Simd> Rows<S> {
    /// They are yet to be measured. They take the memory of any `spare` ones.
    #[inline(always)]
    pub(super) fn new(
        simd: S,
        settings: &[Setting<'_>; MAX_LANES],
        first: &Articulation,
        tolerance: Real<S>,
        timing: &Timing,
        mut spare: Option<Box<Self>>,
    ) -> Box<Self> {
        let joints = settings.map(|it| it.joint.articulation.as_deref().unwrap_or(first));
        let memory = spare.as_mut().map(|spare| (take(&mut spare.lines), take(&mut spare.shares)));
        let (mut lines, mut shares) = memory.unwrap_or_default();
        lines.clear();
        lines.reserve_exact(first.constraints.len());
        for row in 0..first.constraints.len() {
            lines.push(Line::new(
                simd,
                &joints.map(|joint| &joint.constraints[row]),
                tolerance,
                timing,
            ));
        }
        let locks = lines.iter().filter(|line| line.role == Role::Lock).count();
        let frame = |lane: usize, side: usize| {
            let Setting { joint, centers, .. } = &settings[lane];
            math::multiply(centers[side].rotation, joint.frames[side].rotation).into()
        };
        let zero = Vector::zero(simd);
        shares.resize(lines.len() * locks, zero.x);
        let rows = Self {
            pivoted: first.pivoted,
            shares,
            lines,
            locks,
            couplings: [zero; 3],
            holds: [zero; 3],
            twist: gather(simd, |lane| Row([joints[lane].twist_near; 4]))[0],
            first_frames: [
                Rotation::gather(simd, |lane| frame(lane, 0)),
                Rotation::gather(simd, |lane| frame(lane, 1)),
            ],
            total: Twist::zero(simd),
        };
        let Some(mut spare) = spare else { return Box::new(rows) };
        *spare = rows;
        spare
    }

    /// Finds each row's direction, position and mass. Since the step began, the bodies have made
    /// `turns`.
    #[inline(always)]
    pub fn measure(
        &mut self,
        sides: &Sides<S>,
        anchors: &Anchors<S>,
        pivot: &Pivot<S>,
        turns: [Rotation<S>; 2],
        curvature: &Curvature<S>,
        timing: &Timing,
    ) {
        let frames = [turns[0] * self.first_frames[0], turns[1] * self.first_frames[1]];
        let stance = Stance::new(frames, anchors.offset, self.twist);
        (self.twist, self.total) = (stance.twist, Twist::zero(stance.twist.simd()));

        let mut turning = sides.0[0].inverse_inertia + sides.0[1].inverse_inertia;
        let mut floors = [turning.diagonal.sum() * REGULARISATION + anchors.give[1]; 2];
        if self.pivoted {
            self.couplings = couplings(sides, &anchors.arms);
            for (hold, &coupling) in self.holds.iter_mut().zip(&self.couplings) {
                *hold = pivot.mass.solve(coupling);
            }
            turning -= Symmetric::of_products(&self.couplings, &self.holds);
        } else {
            floors[0] = anchors.response(sides).diagonal.sum() * REGULARISATION + anchors.give[0];
        }
        for row in 0..self.lines.len() {
            let (earlier, [line, ..]) = self.lines.split_at_mut(row) else { break };
            line.measure(&stance, curvature, timing);
            line.add_to(&mut self.total, line.impulse);
            if self.pivoted {
                line.response.angular = turning * line.direction;
            } else {
                line.response = free_response(sides, anchors, line);
            }
            for (lock, share) in
                earlier.iter().zip(&mut self.shares[row * self.locks..][..self.locks])
            {
                *share = line.speed(&lock.response) * lock.mass;
                line.response.angular -= lock.response.angular * *share;
                if !self.pivoted {
                    line.response.linear -= lock.response.linear * *share;
                }
            }
            let floor = floors[usize::from(line.axis.is_angular())];
            let own = line.speed(&line.response).at_least(0.0);
            line.mass = (own + floor).to_mass();
            line.mobile = own * line.mass;
        }
    }

    /// The impulse with which the pivot holds against a `couple`.
    #[inline(always)]
    pub fn holding(&self, couple: Vector<S>) -> Vector<S> {
        Vector::zero(couple.x.simd()) - couple.of(&self.holds)
    }

    /// What an `impulse` of the pivot adds to the bodies' relative spin.
    #[inline(always)]
    pub fn spin_from(&self, impulse: Vector<S>) -> Vector<S> {
        impulse.along(&self.couplings)
    }

    /// The force and the couple of the locks alone.
    #[inline(always)]
    pub fn lock_impulse(&self) -> Twist<S> {
        let mut wrench = Twist::zero(self.twist.simd());
        for line in &self.lines[..self.locks] {
            line.add_to(&mut wrench, line.impulse);
        }
        wrench
    }

    /// Takes the bodies' relative `motion`, and what it would be had the pivot been `rigid`.
    /// Returns the force and the couple to add.
    ///
    /// The pivot and the locks are softened as one block, after a rigid elimination. Softened one
    /// by one, they would be a spring that is not symmetric, and such a spring adds energy.
    #[inline(always)]
    pub fn solve(
        &mut self,
        [mut motion, mut rigid]: [Twist<S>; 2],
        pass: Pass,
        soft: Softness,
        h: f32,
    ) -> Twist<S> {
        let (locks, count) = (self.locks, self.lines.len());
        let mut added = [self.twist; MAX_CONSTRAINTS];
        for (row, added) in added.iter_mut().enumerate().take(locks) {
            *added = self.lines[row].hold(self.lines[row].chord_speed(&rigid, pass), soft);
            self.respond(&mut rigid, row, *added);
            if pass == Pass::Biased {
                let mut own = self.lines[row].impulse;
                for later in row + 1..locks {
                    own += self.shares[later * locks + row] * self.lines[later].impulse;
                }
                *added = *added * soft.scale - own * (1.0 - soft.scale);
                self.respond(&mut motion, row, *added);
            }
        }
        if pass == Pass::Relax {
            motion = rigid;
        }
        for (row, added) in added.iter_mut().enumerate().take(count).skip(locks) {
            let speed = self.lines[row].chord_speed(&motion, pass);
            *added = self.lines[row].drive(speed, pass, soft, h);
            self.respond(&mut motion, row, *added);
        }
        let wrench = self.substitute(&mut added);
        for (line, added) in self.lines.iter_mut().zip(added) {
            line.impulse += added;
        }
        self.total += wrench;
        wrench
    }

    /// Likewise for a rigid solve that leaves the accumulated impulses alone.
    #[inline(always)]
    pub fn project(&self, mut motion: Twist<S>, purpose: Purpose, timing: &Timing) -> Twist<S> {
        let mut added = [self.twist; MAX_CONSTRAINTS];
        for (row, (line, added)) in self.lines.iter().zip(&mut added).enumerate() {
            *added = line.project(&motion, purpose, timing);
            self.respond(&mut motion, row, *added);
        }
        self.substitute(&mut added)
    }

    #[inline(always)]
    fn respond(&self, motion: &mut Twist<S>, row: usize, impulse: Real<S>) {
        let response = &self.lines[row].response;
        motion.angular += response.angular * impulse;
        if !self.pivoted {
            motion.linear += response.linear * impulse;
        }
    }

    /// Adds to each lock's impulse what holds it against the rows after it. Returns the force and
    /// the couple of them all.
    #[inline(always)]
    fn substitute(&self, impulses: &mut [Real<S>; MAX_CONSTRAINTS]) -> Twist<S> {
        let mut wrench = Twist::zero(self.twist.simd());
        for (row, line) in self.lines.iter().enumerate().rev() {
            let (impulse, shares) = (impulses[row], &self.shares[row * self.locks..]);
            for (lock, &share) in impulses.iter_mut().zip(&shares[..self.locks.min(row)]) {
                *lock -= share * impulse;
            }
            line.add_to(&mut wrench, impulse);
        }
        wrench
    }
}

/// The columns of `B`.
#[inline(always)]
fn couplings<S: Simd>(sides: &Sides<S>, arms: &[Vector<S>; 2]) -> [Vector<S>; 3] {
    let (first, second) =
        (sides.0[0].inverse_inertia.columns(), sides.0[1].inverse_inertia.columns());
    let mut couplings = first;
    for (axis, coupling) in couplings.iter_mut().enumerate() {
        *coupling = first[axis].cross(arms[0]) + second[axis].cross(arms[1]);
    }
    couplings
}

/// What a unit impulse on a row adds to the relative motion, with nothing held.
#[inline(always)]
fn free_response<S: Simd>(sides: &Sides<S>, anchors: &Anchors<S>, line: &Line<S>) -> Twist<S> {
    let zero = Twist::zero(line.mass.simd());
    let (mut unit, mut velocities) = (zero, [zero; 2]);
    line.add_to(&mut unit, line.mass.constant(1.0));
    sides.push(&mut velocities, unit.linear, moments(&anchors.arms, unit.linear, unit.angular));
    relative(&velocities, &anchors.arms)
}
