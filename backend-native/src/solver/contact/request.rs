//! The substeps that a contact's load and impacts need.

use physics_core::fallback::substeps::STANDARD_GRAVITY;

use super::ContactBundle;
use super::prefetch::Reads;
use crate::simd::{Mask, Simd};
use crate::solver::island::BatchIsland;
use crate::solver::request::BundleRequest;
use crate::solver::tables::SharedTables;
use crate::tuning::{CHURN_SPIN, HARD_IMPACT, IMPACT_TOLERANCE, MAX_MASS_CHANGE, TIPPING_SPEED};

/// Requests the substeps that the step's loads and impacts needed.
#[inline(always)]
pub fn substeps<S: Simd>(
    bundle: &mut ContactBundle<S>,
    islands: &mut [BatchIsland],
    tables: &SharedTables<'_>,
) {
    let (zero, timing) = (bundle.bias_rate.constant(0.0), &tables.timing);
    bundle.prefetch_next(Reads::Results, 0, 2);
    let (mut speed, mut impulse, mut depth, mut bearing) = (zero, zero, zero, zero);
    let mut yields = Mask::none(zero.simd());
    // A hit that an earlier step failed to stop is a load, though the rounds of impacts bear it.
    // Unless they are solved directly, the joints behind it request the substeps.
    let is_stuck = bundle.deflection.initial.above(bundle.deflection.tolerance * 4.0)
        & bundle.initial_speed.above(zero + 0.5 * HARD_IMPACT)
        & (zero + f32::from(timing.method.is_direct)).positive();
    for point in bundle.points() {
        // An impact raises the last substep's impulse or the mean, and seldom both.
        let mean = point.total * (timing.h / timing.dt);
        let steady = is_stuck.select(mean, point.impulse.min(mean));
        speed = speed.max(steady * point.effective_mass.recip_or_zero());
        impulse += steady;
        yields = yields | point.impulse.above(bundle.max_impulse * 0.9);
        let separation = bundle.separation(point);
        bearing += (bundle.deflection.tolerance * 4.0).above(separation).keep(zero + 1.0);
        depth = depth.max(-separation);
    }
    // A contact that has yielded to a kinematic body has pressed nothing into its spring.
    bundle.last_deflection = yields.select(depth.min(bundle.deflection.tolerance), depth);
    let tolerance = bundle.deflection.tolerance;
    // While a contact sinks ever faster, it bears less than it will have to.
    let lead = depth - bundle.deflection.initial - bundle.initial_speed * timing.dt;
    let sinking = (lead * (2.0 / (timing.dt * timing.dt))).min(zero + STANDARD_GRAVITY);
    let unborne = bundle.greater_mass * sinking.at_least(0.0) * timing.h;
    let (speed, impulse) = (speed + speed * unborne * impulse.recip_or_zero(), impulse + unborne);
    let inexact = (!yields)
        .keep(bundle.deflection.growth(depth))
        .max(bundle.impact_speed * timing.h / tolerance);
    let [first, second] = bundle.bodies.velocities(tables);
    let spin = second.angular - first.angular;
    let churns = spin.dot(spin).above(zero + CHURN_SPIN * CHURN_SPIN);
    let spin = spin * (tolerance * (1.0 / TIPPING_SPEED));
    let request = BundleRequest {
        deflection: speed * (-bundle.mass_scale + 1.0) / (bundle.mass_scale * bundle.bias_rate)
            * timing.warm_start_weight(),
        tolerance,
        force: impulse * (1.0 / timing.h),
        motion: None,
        churns,
        // It takes three points that touch to resist rocking.
        looseness: (zero + 2.5).above(bearing).select(zero + 1.0, spin.dot(spin).min(zero + 1.0)),
        impact: (inexact * (1.0 / IMPACT_TOLERANCE))
            .max((bundle.mass_change * (1.0 / MAX_MASS_CHANGE)).min(zero + 4.0)),
    };
    bundle.prefetch_next(Reads::Results, 1, 2);
    request.submit(&bundle.bodies, bundle.lane_count, islands, tables);
}

/// Tells the islands that keep an energy balance how their contacts may have changed it.
#[inline(always)]
pub fn note_work<S: Simd>(
    bundle: &ContactBundle<S>,
    islands: &mut [BatchIsland],
    tables: &SharedTables<'_>,
) {
    let zero = bundle.bias_rate.constant(0.0);
    let (mut pushed, mut depth) = (zero, zero);
    for point in bundle.points() {
        (pushed, depth) = (pushed + point.total, depth.max(-bundle.separation(point)));
    }
    let mut released = (bundle.deflection.preloaded - depth) * pushed * (1.0 / tables.timing.dt);
    if let Some(spring) = &bundle.spring {
        released += spring.lanes().keep(spring.initial_energy(bundle.points()));
    }
    let is_dominated = bundle.bodies.0[0].is_immovable.keep(zero + 1.0);
    for lane in (0..bundle.lane_count).filter(|&lane| pushed.lane(lane) > 0.0) {
        let requests = &mut islands[bundle.bodies.island(lane, tables)].requests;
        if requests.energy.scale > 0.0 {
            requests.touches = true;
            bundle.bodies.mark_pressed(lane, tables);
            requests.add_release(released.lane(lane).max(0.0));
            requests.is_driven |= bundle.conveyor.iter().any(|speed| speed.lane(lane) != 0.0);
            requests.is_driven |= is_dominated.lane(lane) > 0.0;
        }
    }
}
