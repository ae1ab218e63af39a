//! The block of [`Row`]s that a joint has beside its point constraint.
//!
//! Each row is solved with the point constraint and the locks before it held. If a couple moves the
//! anchor at `B`, the point constraint answers with `−K⁻¹ B`, and the rows see the Schur complement
//! `I₁⁻¹ + I₂⁻¹ − Bᵀ K⁻¹ B`. The locks are eliminated in the same way, one by one, which factors
//! the rows' matrix as `L D Lᵀ`. So locks are exact, and a motor, a spring or a limit feels the
//! mass that it really moves.

use std::mem::take;

use physics_core::math;

use super::coordinates::JointCoordinates;
use super::curvature::Curvature;
use super::input::JointInput;
use super::point::{Anchors, PointConstraint};
use super::row::Row;
use crate::simd::{Float4, MAX_LANES, Real, Rotation, Simd, Spatial, Symmetric, Vector, gather};
use crate::solver::body_pair::{BodyPair, moments, relative};
use crate::solver::softness::{Pass, Purpose, Softness, Timing};
use crate::world::joint_rows::{JointRows, MAX_ROWS, RowKind};

/// The fraction of the bodies' whole inverse mass that is added to what the locks leave of it,
/// which may be no more than rounding.
const REGULARISATION: f32 = 1e-6;

pub struct RowBlock<S: Simd> {
    pub has_point: bool,
    /// The locks come first.
    pub rows: Vec<Row<S>>,
    locks: usize,
    /// `L`: for each row and each lock before it, what the lock takes back of the row's impulse.
    lower: Vec<Real<S>>,
    /// The columns of `B`.
    couplings: [Vector<S>; 3],
    /// The columns of `K⁻¹ B`.
    reactions: [Vector<S>; 3],
    twist: Real<S>,
    initial_frames: [Rotation<S>; 2],
    /// The linear impulse and the couple of all the rows in this substep.
    pub total: Spatial<S>,
}

impl<S: Simd> RowBlock<S> {
    /// Reuses the allocations of any `spare` block. [`measure`](Self::measure) must follow.
    #[inline(always)]
    pub fn new(
        simd: S,
        inputs: &[JointInput<'_>; MAX_LANES],
        first: &JointRows,
        tolerance: Real<S>,
        timing: &Timing,
        mut spare: Option<Box<Self>>,
    ) -> Box<Self> {
        let joints = inputs.map(|it| it.joint.rows.as_deref().unwrap_or(first));
        let buffers = spare.as_mut().map(|spare| (take(&mut spare.rows), take(&mut spare.lower)));
        let (mut rows, mut lower) = buffers.unwrap_or_default();
        rows.clear();
        rows.reserve_exact(first.rows.len());
        for at in 0..first.rows.len() {
            rows.push(Row::new(simd, &joints.map(|joint| &joint.rows[at]), tolerance, timing));
        }
        let locks = rows.iter().filter(|row| row.kind == RowKind::Lock).count();
        let frame = |lane: usize, side: usize| {
            let JointInput { joint, centers, .. } = &inputs[lane];
            math::multiply(centers[side].rotation, joint.frames[side].rotation).into()
        };
        let zero = Vector::zero(simd);
        lower.resize(rows.len() * locks, zero.x);
        let block = Self {
            has_point: first.has_point,
            lower,
            rows,
            locks,
            couplings: [zero; 3],
            reactions: [zero; 3],
            twist: gather(simd, |lane| Float4([joints[lane].twist_near; 4]))[0],
            initial_frames: [
                Rotation::gather(simd, |lane| frame(lane, 0)),
                Rotation::gather(simd, |lane| frame(lane, 1)),
            ],
            total: Spatial::zero(simd),
        };
        let Some(mut spare) = spare else { return Box::new(block) };
        *spare = block;
        spare
    }

    /// Finds each row's Jacobian, position and effective mass, after the bodies' `rotations` in
    /// this step.
    #[inline(always)]
    pub fn measure(
        &mut self,
        bodies: &BodyPair<S>,
        anchors: &Anchors<S>,
        point: &PointConstraint<S>,
        rotations: [Rotation<S>; 2],
        curvature: &Curvature<S>,
        timing: &Timing,
    ) {
        let frames = [rotations[0] * self.initial_frames[0], rotations[1] * self.initial_frames[1]];
        let coordinates = JointCoordinates::new(frames, anchors.offset, self.twist);
        (self.twist, self.total) = (coordinates.twist, Spatial::zero(coordinates.twist.simd()));

        let mut k_angular = bodies.0[0].inverse_inertia + bodies.0[1].inverse_inertia;
        let mut floors = [k_angular.diagonal.sum() * REGULARISATION + anchors.compliance[1]; 2];
        if self.has_point {
            self.couplings = couplings(bodies, &anchors.arms);
            for (column, &coupling) in self.reactions.iter_mut().zip(&self.couplings) {
                *column = point.effective_mass.solve(coupling);
            }
            k_angular -= Symmetric::of_products(&self.couplings, &self.reactions);
        } else {
            floors[0] =
                anchors.k_matrix(bodies).diagonal.sum() * REGULARISATION + anchors.compliance[0];
        }
        for at in 0..self.rows.len() {
            let (earlier, [row, ..]) = self.rows.split_at_mut(at) else { break };
            row.measure(&coordinates, curvature, timing);
            row.add_to(&mut self.total, row.impulse);
            if self.has_point {
                row.unit_response.angular = k_angular * row.direction;
            } else {
                row.unit_response = free_response(bodies, anchors, row);
            }
            let weights = &mut self.lower[at * self.locks..][..self.locks];
            for (lock, weight) in earlier.iter().zip(weights) {
                *weight = row.speed(&lock.unit_response) * lock.effective_mass;
                row.unit_response.angular -= lock.unit_response.angular * *weight;
                if !self.has_point {
                    row.unit_response.linear -= lock.unit_response.linear * *weight;
                }
            }
            let floor = floors[usize::from(row.axis.is_angular())];
            let own = row.speed(&row.unit_response).at_least(0.0);
            row.effective_mass = (own + floor).recip_or_zero();
            row.body_fraction = own * row.effective_mass;
        }
    }

    /// The impulse with which the point constraint holds against a `couple`.
    #[inline(always)]
    pub fn point_reaction(&self, couple: Vector<S>) -> Vector<S> {
        Vector::zero(couple.x.simd()) - couple.to_world(&self.reactions)
    }

    /// What an `impulse` of the point constraint adds to the bodies' relative angular velocity.
    #[inline(always)]
    pub fn spin_from(&self, impulse: Vector<S>) -> Vector<S> {
        impulse.to_local(&self.couplings)
    }

    /// The force and the couple of the locks alone.
    #[inline(always)]
    pub fn lock_impulse(&self) -> Spatial<S> {
        let mut wrench = Spatial::zero(self.twist.simd());
        for row in &self.rows[..self.locks] {
            row.add_to(&mut wrench, row.impulse);
        }
        wrench
    }

    /// Solves the rows, from the bodies' relative `motion` and what that would be had the point
    /// constraint been `rigid`. Returns the force and the couple to add.
    ///
    /// The point constraint and the locks are softened as one block, after a rigid elimination.
    /// Softened one by one, they would be a spring that is not symmetric, and such a spring adds
    /// energy.
    #[inline(always)]
    pub fn solve(
        &mut self,
        [mut motion, mut rigid]: [Spatial<S>; 2],
        pass: Pass,
        soft: Softness,
        h: f32,
    ) -> Spatial<S> {
        let (locks, count) = (self.locks, self.rows.len());
        let mut added = [self.twist; MAX_ROWS];
        for (at, added) in added.iter_mut().enumerate().take(locks) {
            *added = self.rows[at].solve_lock(self.rows[at].chord_speed(&rigid, pass), soft);
            self.respond(&mut rigid, at, *added);
            if pass == Pass::Biased {
                let mut own = self.rows[at].impulse;
                for later in at + 1..locks {
                    own += self.lower[later * locks + at] * self.rows[later].impulse;
                }
                *added = *added * soft.mass_scale - own * (1.0 - soft.mass_scale);
                self.respond(&mut motion, at, *added);
            }
        }
        if pass == Pass::Relax {
            motion = rigid;
        }
        for (at, added) in added.iter_mut().enumerate().take(count).skip(locks) {
            let speed = self.rows[at].chord_speed(&motion, pass);
            *added = self.rows[at].solve_drive(speed, pass, soft, h);
            self.respond(&mut motion, at, *added);
        }
        let wrench = self.substitute(&mut added);
        for (row, added) in self.rows.iter_mut().zip(added) {
            row.impulse += added;
        }
        self.total += wrench;
        wrench
    }

    /// Like [`solve`](Self::solve), but rigid. It accumulates the impulses in `applied`, and leaves
    /// the warm start alone.
    #[inline(always)]
    pub fn project(
        &self,
        mut motion: Spatial<S>,
        applied: &mut [Real<S>; MAX_ROWS],
        purpose: Purpose,
        timing: &Timing,
    ) -> Spatial<S> {
        let mut added = [self.twist; MAX_ROWS];
        for (at, (row, added)) in self.rows.iter().zip(&mut added).enumerate() {
            *added = row.project(&motion, applied[at], purpose, timing);
            applied[at] += *added;
            self.respond(&mut motion, at, *added);
        }
        self.substitute(&mut added)
    }

    #[inline(always)]
    fn respond(&self, motion: &mut Spatial<S>, at: usize, impulse: Real<S>) {
        let unit = &self.rows[at].unit_response;
        motion.angular += unit.angular * impulse;
        if !self.has_point {
            motion.linear += unit.linear * impulse;
        }
    }

    /// Back substitution: adds to each lock's impulse what holds it against the rows after it.
    /// Returns the force and the couple of all rows.
    #[inline(always)]
    fn substitute(&self, impulses: &mut [Real<S>; MAX_ROWS]) -> Spatial<S> {
        let mut wrench = Spatial::zero(self.twist.simd());
        for (at, row) in self.rows.iter().enumerate().rev() {
            let (impulse, lower) = (impulses[at], &self.lower[at * self.locks..]);
            for (lock, &weight) in impulses.iter_mut().zip(&lower[..self.locks.min(at)]) {
                *lock -= weight * impulse;
            }
            row.add_to(&mut wrench, impulse);
        }
        wrench
    }
}

/// The columns of `B`.
#[inline(always)]
fn couplings<S: Simd>(bodies: &BodyPair<S>, arms: &[Vector<S>; 2]) -> [Vector<S>; 3] {
    let (first, second) =
        (bodies.0[0].inverse_inertia.columns(), bodies.0[1].inverse_inertia.columns());
    let mut couplings = first;
    for (axis, coupling) in couplings.iter_mut().enumerate() {
        *coupling = first[axis].cross(arms[0]) + second[axis].cross(arms[1]);
    }
    couplings
}

/// What a unit impulse on a row adds to the relative motion, with nothing held.
#[inline(always)]
fn free_response<S: Simd>(bodies: &BodyPair<S>, anchors: &Anchors<S>, row: &Row<S>) -> Spatial<S> {
    let zero = Spatial::zero(row.effective_mass.simd());
    let (mut unit, mut velocities) = (zero, [zero; 2]);
    row.add_to(&mut unit, row.effective_mass.constant(1.0));
    let moments = moments(&anchors.arms, unit.linear, unit.angular);
    bodies.apply_impulse(&mut velocities, unit.linear, moments);
    relative(&velocities, &anchors.arms)
}
