//! Builds a joint bundle from its joints: anchors, rows, springs and the warm start.

use glam::Quat;

use super::block::RowBlock;
use super::input::JointInput;
use super::point::{Anchors, PointConstraint};
use super::{JointBundle, SpareBlocks};
use crate::simd::{MAX_LANES, Rotation, Simd, Spatial, Vector, gather_vector, width};
use crate::solver::body_pair::BodyPair;
use crate::solver::deflection::{Deflection, SpringState};
use crate::solver::schedule::BundleLanes;
use crate::solver::tables::SharedTables;
use crate::solver::view::WorldView;

/// A joint counts as at least this many tolerances long, or a wheel's would seem to swing.
const MIN_LENGTH: f32 = 50.0;

#[inline(always)]
pub fn bundle<S: Simd>(
    simd: S,
    lanes: &BundleLanes,
    world: &WorldView<'_>,
    tables: &SharedTables<'_>,
    spare: &SpareBlocks<S>,
) -> JointBundle<S> {
    let mut inputs = [JointInput::new(lanes.indices[0], world); MAX_LANES];
    for (input, &index) in inputs.iter_mut().zip(&lanes.indices).take(width::<S>()).skip(1) {
        *input = JointInput::new(index, world);
    }
    let (timing, zero) = (&tables.timing, Vector::zero(simd));
    let (bodies, tolerance) = BodyPair::new(simd, lanes, tables);
    let mut block = None;
    if let Some(first) = &inputs[0].joint.rows {
        block = Some(RowBlock::new(simd, &inputs, first, tolerance, timing, spare.pop()));
    }
    let has_point = block.as_ref().is_none_or(|block| block.has_point);
    let mut anchors = Anchors::new(simd, &inputs, &bodies, has_point);
    let mut length = tolerance * MIN_LENGTH + anchors.offset.length();
    for (side, arm) in bodies.0.iter().zip(anchors.arms) {
        length += side.inverse_mass.sum().positive().keep(arm.length());
    }
    let (force, preload) = gather_vector(simd, |lane| inputs[lane].joint.force);
    let crept = gather_vector(simd, |lane| inputs[lane].joint.reaction).1;
    let state = SpringState { preload, crept };
    let deflection = Deflection::of_joint(anchors.offset.length(), state, tolerance, timing);
    let mut drift = zero.x;
    if has_point {
        drift = anchors.split_off_drift(deflection.initial) / tolerance;
    }
    let mut bundle = JointBundle {
        point: PointConstraint::new(force * timing.h, deflection),
        bodies,
        anchors,
        pending: (zero, [zero; 2]),
        impulses: Spatial::zero(simd),
        previous: Spatial::zero(simd),
        fastest_swing: zero.x,
        fastest_spin: zero.x,
        inverse_length: length.recip_or_zero(),
        tolerance,
        drift,
        has_drift: false,
        indices: lanes.indices,
        lane_count: lanes.lane_count,
        block,
    };
    let identity = Rotation::gather(simd, |_| Quat::IDENTITY.into());
    bundle.measure([identity; 2], &bundle.bodies.velocities(tables), tables);
    for row in bundle.block.iter_mut().flat_map(|block| &mut block.rows) {
        bundle.drift = bundle.drift.max(row.split_off_drift(timing));
    }
    bundle.has_drift = bundle.drift.above(zero.x + timing.joint_slop()).any();
    bundle
}
