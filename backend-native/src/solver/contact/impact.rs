//! The part of a contact in a round of [impacts](crate::solver::impacts).

use std::mem::replace;

use physics_core::collide::MAX_POINTS;

use super::ContactBundle;
use super::friction::NormalLoad;
use super::projection::{Projection, project};
use crate::simd::{Mask, Real, Simd, Vector};
use crate::solver::impact_round::ImpactRound;
use crate::solver::island::BatchIsland;
use crate::solver::tables::SharedTables;
use crate::tuning::{BOUNCE_HEADROOM, HARD_IMPACT, IMPACT_LOOKAHEAD, IMPACT_SPEED, MIN_SUPPORT};

/// A bundle of contacts in one round.
pub struct Impact<S: Simd> {
    /// Whether no point of any lane takes part.
    pub is_idle: bool,
    normal: Projection<S>,
    friction: Vector<S>,
    /// The opening speeds and the slip when the round began.
    before: [Vector<S>; 2],
    /// The normal impulses and the friction after the pass before the last.
    last: ([Real<S>; MAX_POINTS], Vector<S>),
}

/// Whether [`find`] could find any in this step.
pub fn may_have_any<S: Simd>(
    bundle: &ContactBundle<S>,
    islands: &[BatchIsland],
    tables: &SharedTables<'_>,
) -> bool {
    let cares = |lane| islands[bundle.bodies.island(lane, tables)].solves_inelastic_impacts();
    bundle.is_elastic || bundle.is_fast && (0..bundle.lane_count).any(cares)
}

/// At the end of the step, hard impacts that have yet to arrive are left to the next.
pub fn defer<S: Simd>(bundle: &mut ContactBundle<S>) {
    bundle.began_fast = Mask::none(bundle.simd());
}

/// Tells the `islands` of the impacts to solve before the next substep. Returns whether there
/// are any.
#[inline(always)]
pub fn find<S: Simd>(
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
            if bounces && island.impacts.mass == 0.0 {
                island.impacts.mass = island.mass(tables);
            }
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
pub fn begin<S: Simd>(
    bundle: &mut ContactBundle<S>,
    threshold: f32,
    islands: &[BatchIsland],
    tables: &SharedTables<'_>,
) -> Impact<S> {
    let (normal, zero) = (Projection::new(bundle.simd()), Vector::zero(bundle.simd()));
    let last = (normal.impulses, zero);
    let mut impact = Impact { is_idle: true, normal, friction: zero, before: [zero; 2], last };
    let Some(in_round) = bundle.bodies.in_round(bundle.lane_count, islands, tables) else {
        return impact;
    };
    bundle.update_masses([in_round; 2], tables);
    let velocities = bundle.bodies.velocities(tables);
    let (speeds, h) = (bundle.frame.opening(&velocities), tables.timing.h);
    impact.before = [speeds, bundle.slip(&velocities)];
    let fastest = in_round.keep(fastest_impact(bundle, speeds, threshold, h));
    let has_impact = fastest.positive();
    let is_bounce = bounces(bundle, fastest, threshold);
    let is_inelastic = !bundle.restitution.positive();
    let [a, b, c, d] = &bundle.points;
    let load = (a.impulse + b.impulse + c.impulse + d.impulse) * bundle.inverse_mass;
    let is_loaded = load.above(load.constant(MIN_SUPPORT * h));
    let slip = bundle.friction.slip(&bundle.frame, &velocities).length();
    let masses = bundle.bodies.of_rounds(bundle.lane_count, islands, tables, |round| round.mass);
    let most = max_bounce(bundle, masses, [fastest, slip]);
    impact.normal.max_impulse = is_bounce.select(most, impact.normal.max_impulse);
    let is_dynamic = slip.constant(f32::MAX).above(bundle.span_tolerance);
    let slip = (has_impact & is_dynamic).keep(slip * 0.5);
    bundle.impact_speed = bundle.impact_speed.max(is_bounce.keep(fastest)).max(slip);
    bundle.arriving =
        bundle.arriving | (has_impact & !is_bounce & !bundle.arrived & bundle.began_fast);
    bundle.arrived = bundle.arrived & !in_round;
    for (index, point) in bundle.points[..bundle.point_count].iter().enumerate() {
        let (approach, separation) = (-point.normal_part(speeds), bundle.separation(point));
        let bounces = is_bounce & approach.positive() & arrives(approach, separation, h);
        let holds = in_round & point.is_present() & (is_loaded | is_inelastic | has_impact);
        // Pushing a point that is parting would add energy, until it closes as fast.
        let max = (-approach).max(separation * (1.0 / h)).at_least(0.0);
        let bias = holds.select(max, impact.normal.biases[index]);
        impact.normal.biases[index] = bounces.select(-approach * bundle.restitution, bias);
        impact.is_idle &= !(bounces | holds).any();
        bundle.approach_speeds[index] = bundle.approach_speeds[index]
            .max((has_impact & arrives(approach, separation, h)).keep(approach));
    }
    impact
}

/// The most impulse that a bounce can take from an island of this `mass`. Stopping an approach `u` takes
/// the work `P u / 2`, and the island has the energy `M (u² + slip²) / 2` to give.
///
/// No impulse would get a ball out of a rough funnel, where friction locks it, so the passes would add ever more.
#[inline(always)]
fn max_bounce<S: Simd>(
    bundle: &ContactBundle<S>,
    mass: Real<S>,
    [approach, slip]: [Real<S>; 2],
) -> Real<S> {
    let speed = approach + slip * slip * approach.recip_or_zero();
    (bundle.restitution + 1.0) * mass * bundle.lock_ratio * speed * BOUNCE_HEADROOM
}

/// One pass of a round of impacts. Returns false if the islands of all its lanes have ended theirs.
#[inline(always)]
pub fn solve<S: Simd>(
    bundle: &ContactBundle<S>,
    impact: &mut Impact<S>,
    islands: &mut [BatchIsland],
    tables: &SharedTables<'_>,
) -> bool {
    let Some(in_round) = bundle.bodies.in_round(bundle.lane_count, islands, tables) else {
        return false;
    };
    let mut velocities = bundle.bodies.velocities(tables);
    let errors = project(bundle, &mut impact.normal, in_round, &mut velocities);
    // Most contacts of an island have no part in its impact. Momentum can leave friction with no load.
    let ([a, b, c, d], rubs) = (impact.normal.impulses, impact.friction.dot(impact.friction));
    if !(in_round & (errors + a + b + c + d + rubs).positive()).any() {
        return true;
    }
    let mut load = NormalLoad::zero(bundle.simd());
    for (point, impulse) in bundle.points().iter().zip(impact.normal.impulses) {
        load.add(point, impulse);
    }
    impact.friction =
        bundle.solve_friction::<true>(&mut velocities, impact.friction, &load, in_round);
    bundle.bodies.set_velocities(tables, velocities);

    let ratios = bundle.greater_mass * bundle.inverse_mass + -1.0;
    for lane in (0..bundle.lane_count).filter(|&lane| errors.lane(lane) > 0.0) {
        let round = &mut islands[bundle.bodies.island(lane, tables)].impacts;
        round.add_error(errors.lane(lane), ratios.lane(lane));
    }
    true
}

/// Between two passes, lets the impulses go on by their [momentum](ImpactRound::momentum).
#[inline(always)]
pub fn extrapolate<S: Simd>(
    bundle: &ContactBundle<S>,
    impact: &mut Impact<S>,
    islands: &[BatchIsland],
    tables: &SharedTables<'_>,
) {
    let (last, last_friction) =
        replace(&mut impact.last, (impact.normal.impulses, impact.friction));
    let [a, b, c, d] = impact.normal.impulses;
    let pushes = (a + b + c + d).positive();
    if !pushes.any() {
        return;
    }
    let momentum =
        pushes.keep(bundle.bodies.of_rounds(bundle.lane_count, islands, tables, |it| it.momentum));
    if !momentum.positive().any() {
        return;
    }
    let mut load = Vector::zero(bundle.simd());
    for ((point, impulse), old) in bundle.points().iter().zip(&mut impact.normal.impulses).zip(last)
    {
        let added = ((*impulse - old) * momentum).max(-*impulse);
        *impulse += added;
        load += point.load(added);
    }
    let friction = (impact.friction - last_friction) * momentum;
    impact.friction += friction;
    let wrench = bundle.frame.wrench(load) + bundle.friction.wrench(&bundle.frame, friction);
    let mut velocities = bundle.bodies.velocities(tables);
    bundle.bodies.apply_wrench(&mut velocities, &bundle.frame.arms, wrench);
    bundle.bodies.set_velocities(tables, velocities);
}

/// Tells the islands the work of the round's impulses, once all its passes are done.
#[inline(always)]
pub fn measure<S: Simd>(
    bundle: &ContactBundle<S>,
    impact: &Impact<S>,
    islands: &mut [BatchIsland],
    tables: &SharedTables<'_>,
) {
    let (velocities, mut load) = (bundle.bodies.velocities(tables), Vector::zero(bundle.simd()));
    for (point, impulse) in bundle.points().iter().zip(impact.normal.impulses) {
        load += point.load(impulse);
    }
    let before = load.dot(impact.before[0]) + impact.friction.dot(impact.before[1]);
    let after =
        load.dot(bundle.frame.opening(&velocities)) + impact.friction.dot(bundle.slip(&velocities));
    for lane in (0..bundle.lane_count).filter(|&lane| load.x.lane(lane) > 0.0) {
        let round = &mut islands[bundle.bodies.island(lane, tables)].impacts;
        round.add_work([before.lane(lane), after.lane(lane)]);
    }
}

/// Accumulates the impulses of a round.
#[inline(always)]
pub fn end<S: Simd>(
    bundle: &mut ContactBundle<S>,
    impact: &Impact<S>,
    islands: &[BatchIsland],
    tables: &SharedTables<'_>,
) {
    let kept =
        bundle.bodies.of_rounds(bundle.lane_count, islands, tables, ImpactRound::kept_fraction);
    let points = bundle.points[..bundle.point_count].iter_mut();
    points.zip(impact.normal.impulses).for_each(|(point, impulse)| point.total += impulse * kept);
    bundle.friction.accumulate(impact.friction * kept);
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
    // However little a substep would brake it, the relaxing pass would then stop it altogether. One
    // that a round has braked already may still overshoot by that round's error.
    let hard = fastest.constant(HARD_IMPACT);
    let is_due = overshoot.above(bundle.arriving.keep(hard)) & fastest.above(hard);
    let is_hard = bundle.arrived | (bundle.began_fast & is_due);
    (bounces(bundle, fastest, threshold) | is_hard).keep(fastest)
}

/// Whether a point closes its `separation` in the next substep. It allows for a little more speed,
/// since a speculative contact that braked the point would leave nothing to bounce.
#[inline(always)]
fn arrives<S: Simd>(approach: Real<S>, separation: Real<S>, h: f32) -> Mask<S> {
    ((approach * IMPACT_LOOKAHEAD + IMPACT_SPEED) * h).above(separation)
}
