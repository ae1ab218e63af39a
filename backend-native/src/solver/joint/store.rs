//! Writes the results of a joint bundle back to its joints.

use physics_core::JointIndex;

use super::JointBundle;
use crate::simd::{Float4, Simd, Vector, scatter};
use crate::solver::island::BatchIsland;
use crate::solver::tables::SharedTables;
use crate::solver::view::WorldView;
use crate::world::joint_rows::MAX_ROWS;

/// Stores the mean force and torque of the step. The warm start is kept as forces, which hold
/// for a substep of any length.
#[inline(always)]
pub fn results<S: Simd>(
    bundle: &JointBundle<S>,
    islands: &[BatchIsland],
    world: &WorldView<'_>,
    tables: &SharedTables<'_>,
) {
    let timing = &tables.timing;
    let (per_substep, weight) = (1.0 / timing.h, timing.warm_start_weight());
    let mean = bundle.impulses * (1.0 / timing.dt);
    let (reactions, torques) = (mean.linear.scatter(), mean.angular.scatter());
    let Vector { x, y, z } = bundle.point.impulse * per_substep;
    let state = bundle.point.deflection.state(bundle.anchors.offset.length());
    let forces = scatter([x, y, z, state.preload]);
    let mut states = [state; MAX_ROWS];
    for (state, row) in states.iter_mut().zip(bundle.block.iter().flat_map(|block| &block.rows)) {
        *state = row.spring.state(row.deflection());
    }
    let is_accepted = |&lane: &usize| islands[bundle.bodies.island(lane, tables)].is_accepted;
    for lane in (0..bundle.lane_count).filter(is_accepted) {
        // SAFETY: a joint is in one lane of one bundle, and spare lanes are left out.
        let mut joint = unsafe { world.joints.get_mut(JointIndex(bundle.indices[lane])) };
        joint.reaction = Float4::new(reactions.lane(lane).xyz(), state.crept.lane(lane));
        if bundle.has_point() {
            joint.force = Float4::new(
                joint.force.lerp(forces.lane(lane), weight).xyz(),
                forces.lane(lane).0[3],
            );
        }
        let (Some(block), Some(rows)) = (&bundle.block, &mut joint.rows) else { continue };
        rows.torque = torques.lane(lane).xyz();
        for ((stored, row), state) in rows.rows.iter_mut().zip(&block.rows).zip(&states) {
            let force = row.impulse.lane(lane) * per_substep;
            stored.force = stored.force * (1.0 - weight) + force * weight;
            stored.spring = [state.preload.lane(lane), state.crept.lane(lane)];
        }
    }
}
