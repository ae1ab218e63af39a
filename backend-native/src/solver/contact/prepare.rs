//! Builds a contact bundle from its manifolds: effective masses, softness and the warm start.

use physics_core::collide::MAX_POINTS;

use super::ContactBundle;
use super::frame::{ContactFrame, Point};
use super::friction::Friction;
use super::normal::Couplings;
use super::rolling::Rolling;
use super::spring::Spring;
use crate::simd::{MAX_LANES, Mask, Real, Simd, Vector, gather, gather_vector, width};
use crate::solver::body_pair::BodyPair;
use crate::solver::deflection::{Deflection, SpringState};
use crate::solver::schedule::{BundleLanes, Entry};
use crate::solver::softness::Softness;
use crate::solver::tables::SharedTables;
use crate::solver::view::WorldView;
use crate::tuning::{
    CONTACT_DAMPING_RATIO, CONTACT_FREQUENCY, HARD_IMPACT, SPAN_TOLERANCE, STATIC_CONTACT_FREQUENCY,
};
use crate::world::ManifoldId;
use crate::world::manifold::ABSENT;

/// Also prefetches the manifolds of the `next` bundle.
#[inline(always)]
pub fn bundle<S: Simd>(
    simd: S,
    lanes: &BundleLanes,
    next: &[Entry],
    world: &WorldView<'_>,
    tables: &SharedTables<'_>,
) -> ContactBundle<S> {
    let (h, zero) = (tables.timing.h, Vector::zero(simd));
    let mut manifolds = [&world.manifolds.get(ManifoldId(lanes.indices[0])).manifold; MAX_LANES];
    let (mut point_count, mut has_extras) = (0, false);
    for (manifold, &index) in manifolds.iter_mut().zip(&lanes.indices).take(width::<S>()) {
        *manifold = &world.manifolds.get(ManifoldId(index)).manifold;
        point_count = point_count.max(manifold.point_count as usize);
        has_extras |= manifold.has_extras;
    }
    // All at once would fill the processor's queue of misses, and stall it.
    let prefetch_quarter = |quarter: usize| {
        let entries = next.chunks(width::<S>() / 4).nth(quarter).unwrap_or_default();
        entries.iter().for_each(|it| world.manifolds.prefetch(ManifoldId(it.index)));
    };
    prefetch_quarter(0);
    let (normal, friction) = gather_vector(simd, |lane| manifolds[lane].normal);
    let (tangent, restitution) = gather_vector(simd, |lane| manifolds[lane].tangent);
    let (first_arm, radius) = gather_vector(simd, |lane| manifolds[lane].arms[0]);
    let (second_arm, preload) = gather_vector(simd, |lane| manifolds[lane].arms[1]);
    let frame = ContactFrame { arms: [first_arm, second_arm], normal, tangent };
    let (mut bodies, tolerance) = BodyPair::new(simd, lanes, tables);
    let (mut first, second) = (bodies.0[0].acceleration(tables), bodies.0[1].acceleration(tables));
    let mut is_dominated = Mask::none(simd);
    if has_extras {
        let flags = manifolds.map(|it| f32::from(it.is_dominated));
        is_dominated = Real::from_lanes(simd, &flags).positive();
        bodies.0[0].make_immovable(is_dominated);
        first.1 = (!is_dominated).keep(first.1);
    }
    let inverse_mass = first.1 + second.1;
    let k_matrix = frame.k_matrix(&bodies, inverse_mass);

    prefetch_quarter(1);
    let levers = [
        gather(simd, |lane| manifolds[lane].levers[0]),
        gather(simd, |lane| manifolds[lane].levers[1]),
    ];
    let separations = gather(simd, |lane| manifolds[lane].separations);
    let normal_forces = gather(simd, |lane| manifolds[lane].normal_forces);
    let speeds = frame.opening(&bodies.velocities(tables));
    let acceleration = (first.0 - second.0).dot(normal);
    // The springs see the same fraction of each point's penetration, which keeps their balance.
    let depth = -separations[0].min(separations[1]).min(separations[2]).min(separations[3]);
    let (span, crept) = gather_vector(simd, |lane| manifolds[lane].span);
    let state = SpringState { preload, crept };
    let deflection = Deflection::of_contact(depth.at_least(0.0), state, tolerance, &tables.timing);
    let drift = depth - deflection.initial;
    let drift_fraction = drift.positive().keep(drift / depth);
    let mut drifts = [zero.x; MAX_POINTS];
    let mut lock_ratio = zero.x.constant(1.0);
    let absent = Point {
        lever: [zero.x; 2],
        effective_mass: zero.x,
        separation: zero.x.constant(ABSENT),
        impulse: zero.x,
        total: zero.x,
    };
    let (mut points, mut approach_speeds) = ([absent; MAX_POINTS], [zero.x; MAX_POINTS]);
    for (index, point) in points.iter_mut().enumerate().take(point_count) {
        point.lever = [levers[0][index], levers[1][index]];
        drifts[index] = (-separations[index]).at_least(0.0) * drift_fraction;
        point.separation = separations[index] + drifts[index];
        point.impulse = normal_forces[index] * h;
        point.update_mass(&k_matrix);
        lock_ratio = lock_ratio.max(point.effective_mass * inverse_mass);
        let speed = impact_speed(-point.normal_part(speeds), acceleration, point.separation);
        approach_speeds[index] = point.is_present().keep(speed);
    }

    prefetch_quarter(2);
    let couplings = Couplings::new(&points[..point_count], &k_matrix);
    let [a, b, c, d] = approach_speeds;
    let initial_speed = a.max(b).max(c).max(d);
    let began_fast = initial_speed.above(zero.x.constant(HARD_IMPACT));

    let friction_force = Vector::gather(simd, |lane| manifolds[lane].friction_force);
    let [a, b, c, d] = normal_forces;
    let Vector { x, y, z } = friction_force;
    let any_force = a + b + c + d + x.abs() + y.abs() + z.abs();
    let (mut surface, mut rolling, mut axial_friction, mut spring) = (zero, zero, zero.x, None);
    if has_extras {
        (surface, axial_friction) = gather_vector(simd, |lane| manifolds[lane].surface);
        spring = Spring::new(gather(simd, |lane| manifolds[lane].spring));
        rolling = Vector::gather(simd, |lane| manifolds[lane].rolling_torque) * h;
    }
    // A direct solve holds a body rigidly from the other side, and leaves this spring all the load.
    let is_direct = tables.timing.method.is_direct;
    let [dynamic, fixed] =
        [CONTACT_FREQUENCY, if is_direct { CONTACT_FREQUENCY } else { STATIC_CONTACT_FREQUENCY }]
            .map(|frequency| Softness::new(frequency, CONTACT_DAMPING_RATIO, &tables.timing));
    // The parts of a mechanism can press on each other for good, and the least torque adds up.
    let is_in_mechanism = bodies.is_in_mechanism(tables);
    let span_tolerance = (!is_in_mechanism).keep(tolerance * SPAN_TOLERANCE);
    let is_dynamic = bodies.0[0].inverse_mass.dot(bodies.0[0].inverse_mass).positive();
    prefetch_quarter(3);
    let mut max_impulse = zero.x + f32::MAX;
    let surface_speed = bodies.velocities(tables)[0].at(first_arm).length();
    let is_driven = (!is_dynamic).keep(surface_speed) + is_dominated.keep(zero.x + 1.0);
    if is_driven.positive().any() {
        let hit_speed = (!any_force.positive()).keep(initial_speed);
        for lane in (0..lanes.lane_count).filter(|&lane| is_driven.lane(lane) > 0.0) {
            let limit = bodies.capacity(lane, tables).crush_limit;
            max_impulse
                .set_lane(lane, limit.impulse(h, surface_speed.lane(lane), hit_speed.lane(lane)));
        }
    }
    ContactBundle {
        max_impulse,
        point_count,
        lane_count: lanes.lane_count,
        is_elastic: restitution.positive().any(),
        is_fast: began_fast.any(),
        has_drift: drift.above(tolerance).any(),
        has_extras,
        is_idle: !has_extras && !any_force.positive().any(),
        is_soft: spring.is_some(),
        has_moved: false,
        pending: [zero; 2],
        bodies,
        frame,
        k_matrix,
        couplings,
        opened: zero,
        bias_rate: is_dynamic
            .select(Real::splat(simd, dynamic.bias_rate), Real::splat(simd, fixed.bias_rate))
            / (lock_ratio * redundancy(&points[..point_count], &couplings)),
        mass_scale: is_dynamic
            .select(Real::splat(simd, dynamic.mass_scale), Real::splat(simd, fixed.mass_scale)),
        eager_friction: is_in_mechanism | began_fast,
        points,
        friction: Friction::new(&frame, &bodies, friction, radius, friction_force * h),
        span,
        span_tolerance: is_dynamic.select(span_tolerance * span_tolerance, zero.x + f32::MAX),
        inverse_mass,
        lock_ratio,
        deflection,
        last_deflection: zero.x,
        drifts,
        restitution,
        greater_mass: first.1.recip_or_zero().max(second.1.recip_or_zero()),
        initial_speed,
        began_fast,
        arriving: Mask::none(simd),
        arrived: Mask::none(simd),
        impact_speed: zero.x,
        mass_change: zero.x,
        approach_speeds,
        indices: lanes.indices,
        conveyor: [surface.x, surface.y],
        rolling: Rolling::new(&bodies, surface.z, rolling),
        axial_friction,
        spring,
    }
}

/// By how much the springs of a manifold's `points` must be softened. Each is tuned as if it were
/// alone, so four close together would be four times too stiff for one pass to keep stable.
#[inline(always)]
fn redundancy<S: Simd>(points: &[Point<S>], couplings: &Couplings<S>) -> Real<S> {
    /// The redundancy of a cube's corners, which the contact frequency allows for.
    const USUAL: f32 = 1.375;
    let one = points[0].impulse.constant(1.0);
    let (mut count, mut overlap) = (one * 0.0, one * 0.0);
    for (index, point) in points.iter().enumerate() {
        count += point.is_present().keep(one);
        for (earlier, other) in points[..index].iter().enumerate() {
            let coupling = couplings.between(earlier, index);
            overlap += coupling * point.effective_mass * (coupling * other.effective_mass);
        }
    }
    ((overlap * 2.0 / count + 1.0) * (1.0 / USUAL)).at_least(1.0)
}

/// [`physics_core::contact::impact_speed`], in lanes.
#[inline(always)]
fn impact_speed<S: Simd>(speed: Real<S>, acceleration: Real<S>, separation: Real<S>) -> Real<S> {
    speed.positive().keep((speed * speed + acceleration * separation * 2.0).at_least(0.0).sqrt())
}
