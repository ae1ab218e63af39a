//! Joints, one in each lane, assembled from parts. A plain ball joint is a [`Pivot`]. Any other
//! has [`Rows`] too, or those alone: each is a lock, or has a motor, friction and stops.
//!
//! The joints of a bundle have the same parts, so it pays for no others. The parts are solved as
//! one block. Taken in turn they would undo each other's work wherever a body is small beside its
//! distance from the pivot, and such a joint would sag.

mod curvature;
mod drive;
mod equations;
mod line;
mod pivot;
mod projection;
mod request;
mod rows;
mod stance;
mod stops;
mod transfer;

use physics_core::Freedom;

use super::sides::{Sides, moments, relative};
use super::softness::{Pass, Softness, Timing};
use super::tables::SharedTables;
use crate::lanes::{MAX_LANES, Real, Rotation, Simd, Twist, Vector};
use crate::tuning::{JOINT_DAMPING_RATIO, JOINT_FREQUENCY};
use crate::workers::Findings;
use curvature::Curvature;
pub use equations::Stage;
use pivot::{Anchors, Pivot};
pub use projection::Purpose;
use rows::Rows;
use transfer::Setting;

/// One axis of the joint in each lane.
type Freedoms<'a> = [&'a Freedom; MAX_LANES];

/// Memory to use again.
pub type SpareRows<S> = Findings<Box<Rows<S>>>;

pub struct JointBundle<S: Simd> {
    sides: Sides<S>,
    anchors: Anchors<S>,
    /// Idle if the rows say so.
    pivot: Pivot<S>,
    /// What the next warm start lacks: a linear impulse, and an angular one on each side. The bodies
    /// apply each substep's impulses again by themselves, but the arms and axes have turned since.
    pending: (Vector<S>, [Vector<S>; 2]),
    /// The linear impulse and the couple of the substeps so far.
    impulses: Twist<S>,
    /// The same of the substep before this one.
    previous: Twist<S>,
    /// The squares of the greatest angular speeds so far: of its arms and axes, and of its bodies.
    fastest_swing: Real<S>,
    fastest_spin: Real<S>,
    /// Of its arms together.
    inverse_length: Real<S>,
    tolerance: Real<S>,
    /// The greatest of its parts', in tolerances.
    drift: Real<S>,
    /// Whether the position correction has work here.
    pub has_drift: bool,
    indices: [u32; MAX_LANES],
    taken: usize,
    rows: Option<Box<Rows<S>>>,
}

impl<S: Simd> JointBundle<S> {
    #[inline(always)]
    pub fn warm_start(&mut self, afresh: bool, tables: &SharedTables<'_>) {
        self.previous = self.total();
        let mut velocities = self.sides.velocities(tables);
        if afresh {
            self.push(&mut velocities, self.total());
        } else {
            self.sides.push(&mut velocities, self.pending.0, self.pending.1);
        }
        self.sides.set_velocities(tables, velocities);
    }

    #[inline(always)]
    pub fn solve(&mut self, pass: Pass, tables: &SharedTables<'_>) {
        let mut velocities = self.sides.velocities(tables);
        if pass == Pass::Relax {
            self.follow_bodies(&velocities, tables);
        }
        let softness = softness(pass, &tables.timing);

        let mut motion = relative(&velocities, &self.anchors.arms);
        let mut added = Twist::zero(motion.linear.x.simd());
        let pivoted = self.is_pivoted();
        let mut rigid = added.linear;
        if pivoted && pass == Pass::Biased {
            let bias = self.pivot.reachable(self.anchors.bias(softness), &self.anchors);
            rigid = self.pivot.hold(motion.linear + self.pivot.curvature + bias);
            let mut own = self.pivot.impulse;
            if let Some(rows) = &self.rows {
                own -= rows.holding(rows.lock_impulse().angular);
            }
            added.linear = softness.soften(own, rigid);
        } else if pivoted {
            rigid = self.pivot.hold(motion.linear - self.pivot.curvature);
            added.linear = rigid;
        }
        if let Some(rows) = &mut self.rows {
            let rigid = Twist { angular: motion.angular + rows.spin_from(rigid), ..motion };
            motion.angular += rows.spin_from(added.linear);
            added += rows.solve([motion, rigid], pass, softness, tables.timing.h);
            added.linear += rows.holding(added.angular);
        }
        if pivoted {
            self.pivot.impulse += added.linear;
        }
        if pass == Pass::Relax {
            self.impulses += self.total();
        }
        self.push(&mut velocities, added);
        self.sides.set_velocities(tables, velocities);
    }

    /// Turns the arms and axes with the bodies, and measures the joint again.
    #[inline(always)]
    fn follow_bodies(&mut self, velocities: &[Twist<S>; 2], tables: &SharedTables<'_>) {
        let (force, before) = (self.total().linear, self.moments(self.total()));
        let turns = [self.sides.0[0].turn(tables), self.sides.0[1].turn(tables)];
        let ([first, second], changes) = self.sides.displacements(tables);
        self.sides.0[0].update_inertia(changes[0].positive(), tables);
        self.sides.0[1].update_inertia(changes[1].positive(), tables);
        self.anchors.follow(turns, second.linear - first.linear);
        self.measure(turns, velocities, tables);
        let after = self.moments(self.total());
        self.pending = (self.total().linear - force, [after[0] - before[0], after[1] - before[1]]);
    }

    /// Finds the effective masses, directions and curvatures at the anchors as they are.
    #[inline(always)]
    fn measure(
        &mut self,
        turns: [Rotation<S>; 2],
        velocities: &[Twist<S>; 2],
        tables: &SharedTables<'_>,
    ) {
        let spins = [self.sides.0[0].spin(tables), self.sides.0[1].spin(tables)];
        let anchors = curvature::of_anchors(&spins, &self.anchors.arms);
        self.anchors.join_arms();
        let mut swing = anchors.length() * self.inverse_length;
        if self.is_pivoted() {
            self.pivot.mass = self.anchors.response(&self.sides).factors();
            self.pivot.curvature = anchors * tables.timing.curvature_time();
        }
        if let Some(rows) = &mut self.rows {
            let motion = relative(velocities, &self.anchors.arms);
            let curvature = Curvature { spins, anchors, offset: self.anchors.offset, motion };
            rows.measure(
                &self.sides,
                &self.anchors,
                &self.pivot,
                turns,
                &curvature,
                &tables.timing,
            );
            for line in &rows.lines {
                let acceleration = line.acceleration.abs();
                swing = swing.max(if line.axis.is_angular() {
                    acceleration
                } else {
                    acceleration * self.inverse_length
                });
            }
        }
        let [first, second] = [velocities[0].angular, velocities[1].angular];
        self.fastest_spin = self.fastest_spin.max(first.dot(first)).max(second.dot(second));
        self.fastest_swing = self.fastest_swing.max(swing);
    }

    #[inline(always)]
    fn is_pivoted(&self) -> bool {
        self.rows.as_ref().is_none_or(|rows| rows.pivoted)
    }

    /// The linear impulse and the couple of all its parts in this substep.
    #[inline(always)]
    fn total(&self) -> Twist<S> {
        let linear = self.pivot.impulse;
        match &self.rows {
            Some(rows) => Twist { linear: linear + rows.total.linear, ..rows.total },
            None => Twist { linear, angular: Vector::zero(linear.x.simd()) },
        }
    }

    /// About each centre of mass.
    #[inline(always)]
    fn moments(&self, wrench: Twist<S>) -> [Vector<S>; 2] {
        moments(&self.anchors.arms, wrench.linear, wrench.angular)
    }

    #[inline(always)]
    fn push(&self, velocities: &mut [Twist<S>; 2], wrench: Twist<S>) {
        self.sides.push(velocities, wrench.linear, self.moments(wrench));
    }
}

#[inline(always)]
fn softness(pass: Pass, timing: &Timing) -> Softness {
    if pass == Pass::Biased && !timing.method.is_damped {
        Softness::new(JOINT_FREQUENCY, JOINT_DAMPING_RATIO, timing)
    } else {
        Softness::RIGID
    }
}
