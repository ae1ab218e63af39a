//! Joints that are far from where they should be.
//!
//! Joints that cannot all hold would wind each other up from substep to substep, until the least
//! turn of their arms threw the bodies. So one that is torn starts each substep cold.

use std::sync::atomic::Ordering::Relaxed;

use super::JointBundle;
use crate::lanes::{Real, Simd, Twist};
use crate::solver::bodies::SharedTables;
use crate::tuning::TORN;

impl<S: Simd> JointBundle<S> {
    /// One for each joint that is torn, and zero for the others.
    #[inline(always)]
    pub(super) fn torn(&self) -> Real<S> {
        let offset = self.anchors.offset;
        let mut error = if self.is_pivoted() { offset.dot(offset) } else { offset.x.constant(0.0) };
        for line in self.rows.iter().flat_map(|rows| &rows.lines) {
            error = error.max(line.error() * line.error());
        }
        error.above(error.constant(TORN * TORN)).keep(error.constant(1.0))
    }

    #[inline(always)]
    pub(super) fn report_tears(&self, tables: &SharedTables<'_>) {
        if self.torn().positive().any() {
            tables.has_tear.store(true, Relaxed);
        }
    }

    /// Takes back what the bodies have applied again of the torn joints' impulses. It must come
    /// before any joint is solved, which would otherwise push against them.
    #[inline(always)]
    pub fn let_go(&mut self, tables: &SharedTables<'_>) {
        let torn = self.torn();
        if !torn.positive().any() {
            return;
        }
        let (kept, dropped) = (-torn + 1.0, scaled(self.total(), -torn));
        let (mut linear, mut moments) = (dropped.linear, self.moments(dropped));
        for (moment, arrears) in moments.iter_mut().zip(&mut self.arrears) {
            (*moment, *arrears) = (*moment + *arrears * torn, *arrears * kept);
        }
        self.forces -= dropped.linear;
        self.pivot.impulse = self.pivot.impulse * kept;
        if let Some(rows) = &mut self.rows {
            (linear, rows.arrears) = (linear + rows.arrears * torn, rows.arrears * kept);
            rows.couples -= dropped.angular;
            rows.total = scaled(rows.total, kept);
            for line in &mut rows.lines {
                line.impulse = line.impulse * kept;
            }
        }
        let mut velocities = self.sides.velocities(tables);
        self.sides.push(&mut velocities, linear, moments);
        self.sides.set_velocities(tables, velocities);
    }
}

#[inline(always)]
fn scaled<S: Simd>(wrench: Twist<S>, factor: Real<S>) -> Twist<S> {
    Twist { linear: wrench.linear * factor, angular: wrench.angular * factor }
}
