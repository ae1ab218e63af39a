//! Projections: rigid solves of contacts that start from no impulse and leave the warm start alone.
//! [Impacts](crate::solver::impacts) and the [position correction](crate::solver::correction) use
//! them.

use physics_core::collide::MAX_POINTS;

use super::ContactBundle;
use super::block::{BlockInput, solve_block};
use super::friction::NormalLoad;
use crate::simd::{Mask, Real, Simd, Vector};
use crate::solver::correction;
use crate::solver::island::BatchIsland;
use crate::solver::tables::SharedTables;
use crate::tuning::{HARD_IMPACT, IMPACT_LOOKAHEAD, IMPACT_SPEED, MAX_PUSH_SPEED, MIN_SUPPORT};
use crate::world::manifold::ABSENT;

#[derive(Clone, Copy)]
pub struct Projection<S: Simd> {
    /// How fast each point may close. Negative where it must open.
    biases: [Real<S>; MAX_POINTS],
    impulses: [Real<S>; MAX_POINTS],
    /// The lanes whose manifold has an impact.
    has_impact: Mask<S>,
    /// Whether no point of any lane takes part.
    is_idle: bool,
}

impl<S: Simd> Projection<S> {
    #[inline(always)]
    fn idle(simd: S) -> Self {
        let zero = Real::splat(simd, 0.0);
        Self {
            biases: [zero + ABSENT; MAX_POINTS],
            impulses: [zero; MAX_POINTS],
            has_impact: Mask::none(simd),
            is_idle: true,
        }
    }
}

/// Whether [`find_impacts`] could find any in this step.
pub fn may_have_impacts<S: Simd>(
    bundle: &ContactBundle<S>,
    islands: &[BatchIsland],
    tables: &SharedTables<'_>,
) -> bool {
    let cares = |lane| islands[bundle.bodies.island(lane, tables)].solves_inelastic_impacts();
    bundle.is_elastic || bundle.is_fast && (0..bundle.lane_count).any(cares)
}

/// At the end of the step, hard impacts that have yet to arrive are left to the next.
pub fn defer_impacts<S: Simd>(bundle: &mut ContactBundle<S>) {
    bundle.began_fast = Mask::none(bundle.simd());
}

/// Tells the `islands` of the impacts to solve before the next substep. Returns whether there
/// are any.
#[inline(always)]
pub fn find_impacts<S: Simd>(
    bundle: &ContactBundle<S>,
    threshold: f32,
    islands: &mut [BatchIsland],
    tables: &SharedTables<'_>,
) -> bool {
    let speeds = bundle.frame.opening(&bundle.bodies.velocities(tables));
    let fastest = fastest_impact(bundle, speeds, threshold, tables.timing.h);
    if !fastest.positive().any() {
        return false;
    }
    let mut found = false;
    for lane in (0..bundle.lane_count).filter(|&lane| fastest.lane(lane) > 0.0) {
        let island = &mut islands[bundle.bodies.island(lane, tables)];
        let bounces = bounces(bundle, fastest, threshold).keep(fastest).lane(lane) > 0.0;
        if bounces || island.solves_inelastic_impacts() {
            island.impacts.bounces |= bounces;
            island.impacts.speed = island.impacts.speed.max(fastest.lane(lane));
            found = true;
        }
    }
    found
}

/// Begins a round of impacts. The points of a manifold that is hit bounce. Points that bear a
/// load or have no restitution are held.
#[inline(always)]
pub fn begin_impact<S: Simd>(
    bundle: &mut ContactBundle<S>,
    threshold: f32,
    islands: &[BatchIsland],
    tables: &SharedTables<'_>,
) -> Projection<S> {
    let mut projection = Projection::idle(bundle.simd());
    let Some(in_round) = bundle.bodies.in_round(bundle.lane_count, islands, tables) else {
        return projection;
    };
    bundle.update_masses([in_round; 2], tables);
    let (speeds, h) = (bundle.frame.opening(&bundle.bodies.velocities(tables)), tables.timing.h);
    let fastest = in_round.keep(fastest_impact(bundle, speeds, threshold, h));
    projection.has_impact = fastest.positive();
    let is_bounce = bounces(bundle, fastest, threshold);
    let is_inelastic = !bundle.restitution.positive();
    let [a, b, c, d] = &bundle.points;
    let load = (a.impulse + b.impulse + c.impulse + d.impulse) * bundle.inverse_mass;
    let is_loaded = load.above(load.constant(MIN_SUPPORT * h));
    let slip = bundle.friction.slip(&bundle.frame, &bundle.bodies.velocities(tables)).length();
    let is_dynamic = slip.constant(f32::MAX).above(bundle.span_tolerance);
    let slip = (projection.has_impact & is_dynamic).keep(slip * 0.5);
    bundle.impact_speed = bundle.impact_speed.max(is_bounce.keep(fastest)).max(slip);
    bundle.arriving = bundle.arriving
        | (projection.has_impact & !is_bounce & !bundle.arrived & bundle.began_fast);
    bundle.arrived = bundle.arrived & !in_round;
    for (index, point) in bundle.points[..bundle.point_count].iter().enumerate() {
        let (approach, separation) = (-point.normal_part(speeds), bundle.separation(point));
        let bounces = is_bounce & approach.positive() & arrives(approach, separation, h);
        let holds =
            in_round & point.is_present() & (is_loaded | is_inelastic | projection.has_impact);
        // Pushing a point that is parting would add energy, until it closes as fast.
        let max = (-approach).max(separation * (1.0 / h)).at_least(0.0);
        let bias = holds.select(max, projection.biases[index]);
        projection.biases[index] = bounces.select(-approach * bundle.restitution, bias);
        projection.is_idle &= !(bounces | holds).any();
        bundle.approach_speeds[index] = bundle.approach_speeds[index]
            .max((projection.has_impact & arrives(approach, separation, h)).keep(approach));
    }
    projection
}

/// One pass of a round of impacts.
#[inline(always)]
pub fn solve_impact<S: Simd>(
    bundle: &ContactBundle<S>,
    projection: &mut Projection<S>,
    islands: &mut [BatchIsland],
    tables: &SharedTables<'_>,
) {
    if projection.is_idle {
        return;
    }
    let Some(in_round) = bundle.bodies.in_round(bundle.lane_count, islands, tables) else { return };
    let errors = project(bundle, projection, in_round, tables);
    for lane in 0..bundle.lane_count {
        let residual = &mut islands[bundle.bodies.island(lane, tables)].impacts.residual;
        *residual = residual.max(errors.lane(lane));
    }
}

/// Accumulates the impulses of a round, and solves the friction of its impacts.
#[inline(always)]
pub fn end_impact<S: Simd>(
    bundle: &mut ContactBundle<S>,
    projection: &Projection<S>,
    tables: &SharedTables<'_>,
) {
    if projection.is_idle {
        return;
    }
    let mut normal_load = NormalLoad::zero(bundle.simd());
    for (point, impulse) in bundle.points[..bundle.point_count].iter_mut().zip(projection.impulses)
    {
        point.total += impulse;
        normal_load.add(point, projection.has_impact.keep(impulse));
    }
    if projection.has_impact.any() {
        let mut velocities = bundle.bodies.velocities(tables);
        let (applied, chosen) = (Vector::zero(bundle.simd()), projection.has_impact);
        let impulse = bundle.solve_friction(&mut velocities, applied, &normal_load, chosen);
        bundle.friction.accumulate(impulse);
        bundle.bodies.set_velocities(tables, velocities);
    }
}

/// Reloads the masses, after a direct solve has changed them for the position correction.
#[inline(always)]
pub fn reload_masses<S: Simd>(bundle: &mut ContactBundle<S>, tables: &SharedTables<'_>) {
    bundle.bodies.0[0].update_mass(tables);
    bundle.bodies.0[1].update_mass(tables);
    bundle.inverse_mass = bundle.inverse_mass.min(bundle.bodies.greatest_inverse_mass() * 2.0);
    bundle.update_masses([Mask::all(bundle.simd()); 2], tables);
}

/// Begins the position correction: points with drift are to open, and no others may penetrate.
#[inline(always)]
pub fn begin_correction<S: Simd>(
    bundle: &ContactBundle<S>,
    tables: &SharedTables<'_>,
) -> Projection<S> {
    let mut projection = Projection::idle(bundle.simd());
    let (tolerance, timing) = (bundle.deflection.tolerance, &tables.timing);
    for (index, point) in bundle.points[..bundle.point_count].iter().enumerate() {
        let separation = bundle.separation(point).at_least(0.0) - bundle.drifts[index];
        let push = correction::speed(separation, tolerance, MAX_PUSH_SPEED, timing);
        projection.biases[index] =
            separation.positive().select(separation * (1.0 / timing.dt), push / bundle.lock_ratio);
    }
    projection
}

/// One pass of the position correction.
#[inline(always)]
pub fn correct<S: Simd>(
    bundle: &ContactBundle<S>,
    projection: &mut Projection<S>,
    tables: &SharedTables<'_>,
) {
    project(bundle, projection, bundle.bias_rate.constant(1.0).positive(), tables);
}

#[inline(always)]
pub fn end_correction<S: Simd>(bundle: &mut ContactBundle<S>, tables: &SharedTables<'_>) {
    bundle.opened = bundle.frame.opening(&bundle.bodies.displacements(tables).0);
}

/// Whether an impact at this `speed` bounces.
#[inline(always)]
fn bounces<S: Simd>(bundle: &ContactBundle<S>, speed: Real<S>, threshold: f32) -> Mask<S> {
    bundle.restitution.positive() & speed.above(speed.constant(threshold.max(IMPACT_SPEED)))
}

/// The speed of the fastest point that arrives in the next substep, if that is an impact, or
/// zero.
#[inline(always)]
fn fastest_impact<S: Simd>(
    bundle: &ContactBundle<S>,
    speeds: Vector<S>,
    threshold: f32,
    h: f32,
) -> Real<S> {
    let mut overshoot = bundle.bias_rate.constant(0.0);
    let mut fastest = bundle.bias_rate.constant(0.0);
    for point in bundle.points() {
        let (approach, separation) = (-point.normal_part(speeds), bundle.separation(point));
        let can_move = point.effective_mass.positive();
        fastest = fastest.max((can_move & arrives(approach, separation, h)).keep(approach));
        overshoot = overshoot.max(can_move.keep(approach - separation.at_least(0.0) * (1.0 / h)));
    }
    let is_hard =
        bundle.arrived | (bundle.began_fast & overshoot.above(fastest.constant(HARD_IMPACT)));
    (bounces(bundle, fastest, threshold) | is_hard).keep(fastest)
}

/// Solves the points of the `chosen` lanes once. Returns the greatest error in their speeds.
#[inline(always)]
fn project<S: Simd>(
    bundle: &ContactBundle<S>,
    projection: &mut Projection<S>,
    chosen: Mask<S>,
    tables: &SharedTables<'_>,
) -> Real<S> {
    let (points, zero) = (bundle.points(), bundle.bias_rate.constant(0.0));
    let mut velocities = bundle.bodies.velocities(tables);
    let mut speeds = bundle.frame.opening(&velocities);
    let mut inputs = [BlockInput { is_active: chosen, excess: zero, applied: zero }; MAX_POINTS];
    let (mut error, mut active_count) = (zero, zero);
    for (index, (point, input)) in points.iter().zip(&mut inputs).enumerate() {
        let (excess, applied) =
            (point.normal_part(speeds) + projection.biases[index], projection.impulses[index]);
        let is_active =
            chosen & point.effective_mass.positive() & ((-excess).positive() | applied.positive());
        *input = BlockInput { is_active, excess, applied };
        error = error.max(is_active.keep(excess.abs()));
        active_count += is_active.keep(zero + 1.0);
    }
    if !error.positive().any() {
        return error;
    }

    let mut load = Vector::zero(zero.simd());
    let together = error.positive() & active_count.above(zero + 1.0);
    if together.any() {
        let added = solve_block(points, &inputs, &bundle.k_matrix);
        for ((point, impulse), added) in points.iter().zip(&mut projection.impulses).zip(added) {
            *impulse += together.keep(added);
            load += point.load(together.keep(added));
        }
        speeds += bundle.k_matrix * load;
    }
    for (index, point) in points.iter().enumerate() {
        let (excess, impulse) =
            (point.normal_part(speeds) + projection.biases[index], &mut projection.impulses[index]);
        let added = error.positive().keep((-point.effective_mass * excess).max(-*impulse));
        *impulse += added;
        speeds += bundle.k_matrix * point.load(added);
        load += point.load(added);
    }
    bundle.frame.apply_impulse(&bundle.bodies, &mut velocities, load);
    bundle.bodies.set_velocities(tables, velocities);
    error
}

/// Whether a point closes its `separation` in the next substep. It allows for a little more speed,
/// since a speculative contact that braked the point would leave nothing to bounce.
#[inline(always)]
fn arrives<S: Simd>(approach: Real<S>, separation: Real<S>, h: f32) -> Mask<S> {
    ((approach * IMPACT_LOOKAHEAD + IMPACT_SPEED) * h).above(separation)
}
