//! Joints, one in each lane, assembled from constraint parts. A plain ball joint is a
//! [`PointConstraint`]. Any other has a [`RowBlock`] too, or that alone: each row is a lock, or has
//! a motor, friction and limits.
//!
//! The joints of a bundle have the same parts, so it pays for no others. The parts are solved as
//! one block. With Gauss-Seidel they would undo each other's work wherever a body is small beside
//! its distance from the anchor, and such a joint would sag.

mod block;
mod coordinates;
mod curvature;
pub mod equations;
mod input;
mod limits;
mod motor;
mod point;
pub mod prepare;
pub mod projection;
pub mod request;
mod row;
pub mod store;

use physics_core::prefetch::prefetch_place;

use super::body_pair::{BodyPair, moments, relative};
use super::softness::{Pass, Softness};
use super::tables::SharedTables;
use crate::parallel::Queue;
use crate::simd::{MAX_LANES, Real, Rotation, Simd, Spatial, Vector};
use crate::world::joint_rows::RowKind;
use block::RowBlock;
use curvature::Curvature;
use point::{Anchors, PointConstraint};

/// Allocations to use again.
pub type SpareBlocks<S> = Queue<Box<RowBlock<S>>>;

pub struct JointBundle<S: Simd> {
    bodies: BodyPair<S>,
    anchors: Anchors<S>,
    /// Unused unless [`has_point`](Self::has_point).
    point: PointConstraint<S>,
    /// What the next warm start lacks: a linear impulse, and an angular one on each body. The
    /// bodies carry each substep's impulses into the next by themselves, but the arms and axes have
    /// rotated since.
    pending: (Vector<S>, [Vector<S>; 2]),
    /// The linear impulse and the couple of the substeps so far.
    impulses: Spatial<S>,
    /// The linear impulse and the couple of the previous substep alone.
    previous: Spatial<S>,
    /// The squares of the greatest angular speeds so far: of its arms and axes, and of its bodies.
    fastest_swing: Real<S>,
    fastest_spin: Real<S>,
    /// The reciprocal of the joint's length, which is that of its arms together.
    inverse_length: Real<S>,
    tolerance: Real<S>,
    /// The greatest drift of the joint's parts, in tolerances.
    drift: Real<S>,
    /// Whether the position correction has work here.
    pub has_drift: bool,
    indices: [u32; MAX_LANES],
    lane_count: usize,
    block: Option<Box<RowBlock<S>>>,
}

impl<S: Simd> JointBundle<S> {
    #[inline(always)]
    pub fn warm_start(&mut self, reapply: bool, tables: &SharedTables<'_>) {
        let mut velocities = self.bodies.velocities(tables);
        self.apply_warm_start(reapply, &mut velocities);
        self.bodies.set_velocities(tables, velocities);
    }

    /// The warm start and then the biased pass, with the velocities gathered once for both.
    #[inline(always)]
    pub fn warm_start_and_solve(&mut self, reapply: bool, tables: &SharedTables<'_>) {
        let mut velocities = self.bodies.velocities(tables);
        self.apply_warm_start(reapply, &mut velocities);
        self.solve_from(Pass::Biased, velocities, tables);
    }

    #[inline(always)]
    fn apply_warm_start(&mut self, reapply: bool, velocities: &mut [Spatial<S>; 2]) {
        self.previous = self.total();
        if reapply {
            self.apply_impulse(velocities, self.total());
        } else {
            self.bodies.apply_impulse(velocities, self.pending.0, self.pending.1);
        }
    }

    #[inline(always)]
    pub fn solve(&mut self, pass: Pass, tables: &SharedTables<'_>) {
        self.solve_from(pass, self.bodies.velocities(tables), tables);
    }

    #[inline(always)]
    fn solve_from(
        &mut self,
        pass: Pass,
        mut velocities: [Spatial<S>; 2],
        tables: &SharedTables<'_>,
    ) {
        if pass == Pass::Relax {
            self.update_anchors(&velocities, tables);
        }
        let softness = Softness::of_joint(pass, &tables.timing);
        prefetch_place(std::ptr::from_ref(self).wrapping_add(1));

        let mut motion = relative(&velocities, &self.anchors.arms);
        let mut added = Spatial::zero(motion.linear.x.simd());
        let has_point = self.has_point();
        let mut rigid = added.linear;
        if has_point && pass == Pass::Biased {
            let bias = self.point.reachable(self.anchors.bias(softness), &self.anchors);
            rigid = self.point.solve(motion.linear + self.point.curvature + bias);
            let mut own = self.point.impulse;
            if let Some(block) = &self.block {
                own -= block.point_reaction(block.lock_impulse().angular);
            }
            added.linear = softness.soften(own, rigid);
        } else if has_point {
            rigid = self.point.solve(motion.linear - self.point.curvature);
            added.linear = rigid;
        }
        if let Some(block) = &mut self.block {
            let rigid = Spatial { angular: motion.angular + block.spin_from(rigid), ..motion };
            motion.angular += block.spin_from(added.linear);
            added += block.solve([motion, rigid], pass, softness, tables.timing.h);
            added.linear += block.point_reaction(added.angular);
        }
        if has_point {
            self.point.impulse += added.linear;
        }
        if pass == Pass::Relax {
            self.impulses += self.total();
        }
        self.apply_impulse(&mut velocities, added);
        self.bodies.set_velocities(tables, velocities);
    }

    /// Gives up the allocation of its rows, before the bundle is replaced.
    pub fn recycle(&mut self, spare: &SpareBlocks<S>) {
        self.block.take().into_iter().for_each(|block| spare.push(block));
    }

    /// Rotates the arms and axes with the bodies, and measures the joint again.
    #[inline(always)]
    fn update_anchors(&mut self, velocities: &[Spatial<S>; 2], tables: &SharedTables<'_>) {
        let (force, before) = (self.total().linear, self.moments(self.total()));
        let rotations = [self.bodies.0[0].rotation(tables), self.bodies.0[1].rotation(tables)];
        let ([first, second], changes) = self.bodies.displacements(tables);
        self.bodies.0[0].update_inertia(changes[0].positive(), tables);
        self.bodies.0[1].update_inertia(changes[1].positive(), tables);
        self.anchors.update(rotations, second.linear - first.linear);
        self.measure(rotations, velocities, tables);
        let after = self.moments(self.total());
        self.pending = (self.total().linear - force, [after[0] - before[0], after[1] - before[1]]);
    }

    /// Finds the effective masses, Jacobians and curvatures at the current anchors.
    #[inline(always)]
    fn measure(
        &mut self,
        rotations: [Rotation<S>; 2],
        velocities: &[Spatial<S>; 2],
        tables: &SharedTables<'_>,
    ) {
        let spins = [self.bodies.0[0].spin(tables), self.bodies.0[1].spin(tables)];
        let anchors = curvature::of_anchors(&spins, &self.anchors.arms);
        self.anchors.join_arms();
        let mut swing = anchors.length() * self.inverse_length;
        if self.has_point() {
            self.point.effective_mass = self.anchors.k_matrix(&self.bodies).ldlt();
            self.point.curvature = anchors * tables.timing.curvature_time();
        }
        if let Some(block) = &mut self.block {
            let motion = relative(velocities, &self.anchors.arms);
            let curvature = Curvature { spins, anchors, offset: self.anchors.offset, motion };
            let timing = &tables.timing;
            block.measure(&self.bodies, &self.anchors, &self.point, rotations, &curvature, timing);
            for row in &block.rows {
                let own = row.acceleration.abs();
                swing =
                    swing.max(if row.axis.is_angular() { own } else { own * self.inverse_length });
            }
        }
        let [first, second] = [velocities[0].angular, velocities[1].angular];
        self.fastest_spin = self.fastest_spin.max(first.dot(first)).max(second.dot(second));
        self.fastest_swing = self.fastest_swing.max(swing);
    }

    /// Whether any of its rows is no lock.
    #[inline(always)]
    fn has_limits(&self) -> bool {
        self.block.iter().flat_map(|block| &block.rows).any(|row| row.kind != RowKind::Lock)
    }

    #[inline(always)]
    fn has_point(&self) -> bool {
        self.block.as_ref().is_none_or(|block| block.has_point)
    }

    /// The linear impulse and the couple of all its parts in this substep.
    #[inline(always)]
    fn total(&self) -> Spatial<S> {
        let linear = self.point.impulse;
        match &self.block {
            Some(block) => Spatial { linear: linear + block.total.linear, ..block.total },
            None => Spatial { linear, angular: Vector::zero(linear.x.simd()) },
        }
    }

    /// The moment of `wrench` about each centre of mass.
    #[inline(always)]
    fn moments(&self, wrench: Spatial<S>) -> [Vector<S>; 2] {
        moments(&self.anchors.arms, wrench.linear, wrench.angular)
    }

    #[inline(always)]
    fn apply_impulse(&self, velocities: &mut [Spatial<S>; 2], wrench: Spatial<S>) {
        self.bodies.apply_impulse(velocities, wrench.linear, self.moments(wrench));
    }
}
