//! Rigid solves of joints that leave the warm start alone: those of
//! [impacts](crate::solver::impacts) and of the [position correction](crate::solver::correction).
//! Motors, springs and friction need time to act, and take no part.

use super::JointBundle;
use crate::lanes::{Mask, Simd, Twist, Vector};
use crate::solver::correction;
use crate::solver::layout::IslandEntry;
use crate::solver::sides::relative;
use crate::solver::tables::SharedTables;
use crate::tuning::MAX_MEND_SPEED;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Impact,
    Correction,
}

impl<S: Simd> JointBundle<S> {
    /// One pass of a round of impacts.
    #[inline(always)]
    pub fn solve_impact(&mut self, islands: &[IslandEntry], tables: &SharedTables<'_>) {
        if let Some(in_round) = self.sides.in_round(self.taken, islands, tables) {
            let bias = self.pivot.curvature * -1.0;
            let added = self.project(Purpose::Impact, bias, in_round, tables);
            self.impulses += added;
        }
    }

    /// One pass of the position correction.
    #[inline(always)]
    pub fn correct_position(&self, tables: &SharedTables<'_>) {
        let bias = self.pivot.reachable(self.correction_bias(tables), &self.anchors);
        self.project(Purpose::Correction, bias, self.tolerance.positive(), tables);
    }

    /// The speed at which the position correction closes the pivot's drift.
    #[inline(always)]
    pub(super) fn correction_bias(&self, tables: &SharedTables<'_>) -> Vector<S> {
        let drift =
            self.anchors.drift([self.sides.0[0].turn(tables), self.sides.0[1].turn(tables)]);
        let (length, slop) = (drift.length(), self.tolerance * tables.timing.joint_slop());
        drift * (correction::speed(length, slop, MAX_MEND_SPEED, &tables.timing) * length.to_mass())
    }

    /// Solves the `chosen` lanes once, with this `bias` on the pivot. Returns the impulse.
    #[inline(always)]
    fn project(
        &self,
        purpose: Purpose,
        bias: Vector<S>,
        chosen: Mask<S>,
        tables: &SharedTables<'_>,
    ) -> Twist<S> {
        let mut velocities = self.sides.velocities(tables);
        let mut motion = relative(&velocities, &self.anchors.arms);
        let zero = Vector::zero(bias.x.simd());
        let mut added = Twist { linear: zero, angular: zero };
        if self.is_pivoted() {
            added.linear = self.pivot.hold(motion.linear + bias);
        }
        if let Some(rows) = &self.rows {
            motion.angular += rows.spin_from(added.linear);
            added += rows.project(motion, purpose, &tables.timing);
            added.linear += rows.holding(added.angular);
        }
        added.linear = Vector::select(chosen, added.linear, zero);
        added.angular = Vector::select(chosen, added.angular, zero);
        self.push(&mut velocities, added);
        self.sides.set_velocities(tables, velocities);
        added
    }
}
