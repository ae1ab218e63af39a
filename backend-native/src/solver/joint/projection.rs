//! Projections: rigid solves of joints that leave the warm start alone.
//! [Impacts](crate::solver::impacts) and the [position correction](crate::solver::correction) use
//! them. Motors, springs and friction need time to act, and take no part.

use super::JointBundle;
use crate::simd::{Mask, Real, Simd, Spatial, Vector};
use crate::solver::body_pair::relative;
use crate::solver::correction;
use crate::solver::island::BatchIsland;
use crate::solver::softness::Purpose;
use crate::solver::tables::SharedTables;
use crate::tuning::MAX_CLOSE_SPEED;
use crate::world::joint_rows::MAX_ROWS;

/// A bundle of joints in one round of impacts.
pub struct Impact<S: Simd> {
    /// How much the impulse has changed since the pass before the last.
    change: Spatial<S>,
    /// Each row's impulse so far.
    applied: [Real<S>; MAX_ROWS],
}

impl<S: Simd> Impact<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self { change: Spatial::zero(simd), applied: [Real::splat(simd, 0.0); MAX_ROWS] }
    }
}

#[inline(always)]
pub fn is_in_round<S: Simd>(
    bundle: &JointBundle<S>,
    islands: &[BatchIsland],
    tables: &SharedTables<'_>,
) -> bool {
    bundle.bodies.in_round(bundle.lane_count, islands, tables).is_some()
}

/// One pass of a round of impacts. Returns false if the islands of all its lanes have ended theirs.
#[inline(always)]
pub fn solve_impact<S: Simd>(
    bundle: &mut JointBundle<S>,
    Impact { change, applied }: &mut Impact<S>,
    islands: &[BatchIsland],
    tables: &SharedTables<'_>,
) -> bool {
    let Some(in_round) = bundle.bodies.in_round(bundle.lane_count, islands, tables) else {
        return false;
    };
    let added =
        project(bundle, Purpose::Impact, bundle.point.curvature * -1.0, applied, in_round, tables);
    bundle.impulses += added;
    *change += added;
    true
}

/// Between two passes, lets the impulses go on by a fraction of their change, which is their
/// [momentum](crate::solver::impact_round::ImpactRound::momentum).
#[inline(always)]
pub fn extrapolate<S: Simd>(
    bundle: &mut JointBundle<S>,
    Impact { change, .. }: &mut Impact<S>,
    islands: &[BatchIsland],
    tables: &SharedTables<'_>,
) {
    // The change does not tell a limit's part, which the limit could then not take back.
    if bundle.has_limits() {
        return;
    }
    let momentum = bundle.bodies.of_rounds(bundle.lane_count, islands, tables, |it| it.momentum);
    *change = Spatial { linear: change.linear * momentum, angular: change.angular * momentum };
    let mut velocities = bundle.bodies.velocities(tables);
    bundle.apply_impulse(&mut velocities, *change);
    bundle.bodies.set_velocities(tables, velocities);
    bundle.impulses += *change;
}

/// One pass of the position correction.
#[inline(always)]
pub fn correct<S: Simd>(bundle: &JointBundle<S>, tables: &SharedTables<'_>) {
    let bias = bundle.point.reachable(correction_bias(bundle, tables), &bundle.anchors);
    let applied = &mut [bundle.tolerance.constant(0.0); MAX_ROWS];
    project(bundle, Purpose::Correction, bias, applied, bundle.tolerance.positive(), tables);
}

/// The velocity at which the position correction closes the point constraint's drift.
#[inline(always)]
pub(super) fn correction_bias<S: Simd>(
    bundle: &JointBundle<S>,
    tables: &SharedTables<'_>,
) -> Vector<S> {
    let drift = bundle
        .anchors
        .drift([bundle.bodies.0[0].rotation(tables), bundle.bodies.0[1].rotation(tables)]);
    let (length, slop) = (drift.length(), bundle.tolerance * tables.timing.joint_slop());
    drift
        * (correction::speed(length, slop, MAX_CLOSE_SPEED, &tables.timing)
            * length.recip_or_zero())
}

/// Solves the `chosen` joints once, with this `bias` on the point constraint. Returns the impulse.
#[inline(always)]
fn project<S: Simd>(
    bundle: &JointBundle<S>,
    purpose: Purpose,
    bias: Vector<S>,
    applied: &mut [Real<S>; MAX_ROWS],
    chosen: Mask<S>,
    tables: &SharedTables<'_>,
) -> Spatial<S> {
    let mut velocities = bundle.bodies.velocities(tables);
    let mut motion = relative(&velocities, &bundle.anchors.arms);
    let zero = Vector::zero(bias.x.simd());
    let mut added = Spatial { linear: zero, angular: zero };
    if bundle.has_point() {
        added.linear = bundle.point.solve(motion.linear + bias);
    }
    if let Some(block) = &bundle.block {
        motion.angular += block.spin_from(added.linear);
        added += block.project(motion, applied, purpose, &tables.timing);
        added.linear += block.point_reaction(added.angular);
    }
    added.linear = Vector::select(chosen, added.linear, zero);
    added.angular = Vector::select(chosen, added.angular, zero);
    bundle.apply_impulse(&mut velocities, added);
    bundle.bodies.set_velocities(tables, velocities);
    added
}
