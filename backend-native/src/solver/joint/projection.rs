//! Projections: rigid solves of joints that leave the warm start alone.
//! [Impacts](crate::solver::impacts) and the [position correction](crate::solver::correction) use
//! them. Motors, springs and friction need time to act, and take no part.

use super::JointBundle;
use crate::simd::{Real, Simd, Spatial, Vector};
use crate::solver::body_pair::relative;
use crate::solver::correction;
use crate::solver::island::BatchIsland;
use crate::solver::softness::Purpose;
use crate::solver::tables::SharedTables;
use crate::tuning::MAX_CLOSE_SPEED;

/// One pass of a round of impacts. Returns false if the islands of all its lanes have ended theirs.
#[inline(always)]
pub fn solve_impact<S: Simd>(
    bundle: &mut JointBundle<S>,
    islands: &[BatchIsland],
    tables: &SharedTables<'_>,
) -> bool {
    let Some(in_round) = bundle.bodies.in_round(bundle.lane_count, islands, tables) else {
        return false;
    };
    let bias = bundle.point.curvature * -1.0;
    // A limit keeps no impulse here, and so could not take back what it had overshot.
    let mut factor = bundle.tolerance.constant(1.0);
    if !bundle.has_limits() {
        factor +=
            bundle.bodies.of_rounds(bundle.lane_count, islands, tables, |it| it.over_relaxation);
    }
    let added = project(bundle, Purpose::Impact, bias, in_round.keep(factor), tables);
    bundle.impulses += added;
    true
}

/// One pass of the position correction.
#[inline(always)]
pub fn correct<S: Simd>(bundle: &JointBundle<S>, tables: &SharedTables<'_>) {
    let bias = bundle.point.reachable(correction_bias(bundle, tables), &bundle.anchors);
    project(
        bundle,
        Purpose::Correction,
        bias,
        bundle.tolerance.positive().keep(bundle.tolerance.constant(1.0)),
        tables,
    );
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

/// Solves the joints once, with this `bias` on the point constraint. Returns the impulse, which is
/// scaled by each lane's `factor`.
#[inline(always)]
fn project<S: Simd>(
    bundle: &JointBundle<S>,
    purpose: Purpose,
    bias: Vector<S>,
    factor: Real<S>,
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
        added += block.project(motion, purpose, &tables.timing);
        added.linear += block.point_reaction(added.angular);
    }
    added.linear = Vector::select(factor.positive(), added.linear * factor, zero);
    added.angular = Vector::select(factor.positive(), added.angular * factor, zero);
    bundle.apply_impulse(&mut velocities, added);
    bundle.bodies.set_velocities(tables, velocities);
    added
}
