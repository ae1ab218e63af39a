//! The substeps that a joint's load and motion need.

use super::JointBundle;
use super::row::Row;
use crate::simd::{Mask, Real, Simd, Spatial};
use crate::solver::body_pair::relative;
use crate::solver::island::BatchIsland;
use crate::solver::request::{BundleRequest, JointMotion};
use crate::solver::softness::{Softness, Timing, compliance};
use crate::solver::tables::SharedTables;
use crate::tuning::{
    IMPACT_TOLERANCE, JOINT_DAMPING_RATIO, JOINT_FREQUENCY, JOINT_SLOP, MAX_JOINTED_SPIN,
    PRESSED_JOINT_SLOP, SOFT_STEP_MAX_SWING, WHIP_SPEED,
};
use crate::world::joint_rows::RowKind;

#[inline(always)]
pub fn substeps<S: Simd>(
    bundle: &JointBundle<S>,
    islands: &mut [BatchIsland],
    tables: &SharedTables<'_>,
) {
    let (timing, tolerance) = (&tables.timing, bundle.tolerance);
    // An impact raises the last substep's impulse or the mean, and seldom both.
    let (last, substeps) = (bundle.total(), timing.dt / timing.h);
    let steady = [
        fraction_of(bundle.impulses.linear.length(), last.linear.length() * substeps),
        fraction_of(bundle.impulses.angular.length(), last.angular.length() * substeps),
    ];
    let per_substep = timing.warm_start_weight() / timing.h;

    // These are in tolerances, which puts lengths and angles on one scale.
    let (mut acceleration, mut growth) = (tolerance.constant(0.0), tolerance.constant(0.0));
    // A light body that buckles between two joints deflects farther than its load tells.
    let mut held = acceleration;
    let mut locks = Spatial::zero(tolerance.simd());
    if let Some(block) = &bundle.block {
        locks = block.lock_impulse();
    }
    let locked =
        response_to(bundle, Spatial { linear: locks.linear + bundle.point.impulse, ..locks });
    if bundle.has_point() {
        acceleration = locked.linear.length() * steady[0] / tolerance;
        growth = bundle.point.deflection.growth(bundle.anchors.offset.length());
    }
    for row in bundle.block.iter().flat_map(|block| &block.rows) {
        let speed = if row.kind == RowKind::Lock {
            row.speed(&locked)
        } else {
            row.impulse * row.effective_mass.recip_or_zero()
        };
        let (fraction, tolerance) =
            (steady[usize::from(row.axis.is_angular())], row.spring.tolerance);
        acceleration = acceleration.max(speed.abs() * fraction / tolerance);
        growth = growth.max(row.spring.growth(row.deflection()));
        held = held.max(row.spring.initial.min(row.deflection()) / tolerance);
    }
    let deflection =
        (acceleration * (per_substep * compliance(JOINT_FREQUENCY, timing))).max(held) * tolerance;
    let force = last.linear.length() * steady[0] * per_substep;

    let (swing, spin) =
        (bundle.fastest_swing.sqrt() * timing.period, bundle.fastest_spin.sqrt() * timing.period);
    // This also turns NaN into a request for the highest rate.
    let spin = spin.min(tolerance.constant(1e3));
    let buckling = (geometric_stiffness(bundle) * force).sqrt() * timing.period;
    let request = BundleRequest {
        deflection,
        tolerance,
        force,
        looseness: (bundle.fastest_swing * (1.0 / (WHIP_SPEED * WHIP_SPEED)))
            .min(force.constant(1.0)),
        churns: Mask::none(force.simd()),
        impact: growth * (1.0 / IMPACT_TOLERANCE),
        motion: Some(JointMotion {
            accuracy: buckling.max(spin * (1.0 / MAX_JOINTED_SPIN)),
            swing: swing * (1.0 / SOFT_STEP_MAX_SWING),
            stability: (swing * 3.0).max(buckling * 0.7).max(spin * 1.4)
                * (timing.h / timing.period),
        }),
    };
    request.submit(&bundle.bodies, bundle.lane_count, islands, tables);

    let loss = loss(bundle, timing);
    let relaxed = -bundle.point.deflection.growth(bundle.anchors.offset.length()) * tolerance;
    // The springs of a direct solve store next to nothing.
    let released = if bundle.has_point() && !timing.method.is_direct {
        relaxed * bundle.impulses.linear.length() * (1.0 / timing.dt)
    } else {
        loss * 0.0
    };
    let is_driven = bundle.block.iter().flat_map(|block| &block.rows).any(Row::is_driven);
    let has_limits = bundle.has_limits();
    for lane in 0..bundle.lane_count {
        let requests = &mut islands[bundle.bodies.island(lane, tables)].requests;
        requests.add_loss(loss.lane(lane));
        requests.add_release(released.lane(lane));
        requests.is_driven |= is_driven;
        requests.has_limits |= has_limits;
        let is_pressed = bundle.bodies.capacity(lane, tables).is_pressed;
        let slop = if is_pressed { PRESSED_JOINT_SLOP } else { JOINT_SLOP[0] };
        requests.has_drift |= bundle.drift.lane(lane) > slop;
    }
}

/// The power that the joint's damper takes as its load changes, in W. The deflection lags by
/// `1 / rate`, so a force that changes at `Ḟ` loses `Ḟ · compliance · K Ḟ / rate`.
#[inline(always)]
fn loss<S: Simd>(bundle: &JointBundle<S>, timing: &Timing) -> Real<S> {
    let change = (bundle.total() - bundle.previous)
        * (timing.warm_start_weight() / (timing.h * timing.period));
    let motion = response_to(bundle, change);
    let rate = Softness::new(JOINT_FREQUENCY, JOINT_DAMPING_RATIO, timing).bias_rate;
    (change.linear.dot(motion.linear) + change.angular.dot(motion.angular))
        * (compliance(JOINT_FREQUENCY, timing) / rate)
}

/// The relative motion that an `impulse` would cause alone.
#[inline(always)]
fn response_to<S: Simd>(bundle: &JointBundle<S>, impulse: Spatial<S>) -> Spatial<S> {
    let mut velocities = [Spatial::zero(bundle.tolerance.simd()); 2];
    bundle.apply_impulse(&mut velocities, impulse);
    relative(&velocities, &bundle.anchors.arms)
}

/// Geometric stiffness: a force at an arm turns a body back like a spring, which the solver
/// integrates explicitly. This is the square of that spring's angular frequency, for each
/// newton.
#[inline(always)]
fn geometric_stiffness<S: Simd>(bundle: &JointBundle<S>) -> Real<S> {
    let mut stiffness = bundle.tolerance.constant(0.0);
    for (side, arm) in bundle.bodies.0.iter().zip(bundle.anchors.own_arms(bundle.has_point())) {
        let (square, inverse_inertia) = (arm.dot(arm), side.inverse_inertia);
        let across = square * inverse_inertia.diagonal.sum() - arm.dot(inverse_inertia * arm);
        stiffness = stiffness.max(across * square.sqrt().recip_or_zero());
    }
    stiffness
}

/// `part / whole`, up to one.
#[inline(always)]
fn fraction_of<S: Simd>(part: Real<S>, whole: Real<S>) -> Real<S> {
    whole.above(part).select(part / whole, part.constant(1.0))
}
