//! Projections: rigid solves of contacts that start from no impulse and leave the warm start alone.
//! [Impacts](crate::solver::impacts) and the [position correction](crate::solver::correction) use
//! them.

use physics_core::collide::MAX_POINTS;

use super::ContactBundle;
use super::block::{BlockInput, solve_block};
use crate::simd::{Mask, Real, Simd, Spatial, Vector};
use crate::solver::correction;
use crate::solver::tables::SharedTables;
use crate::tuning::MAX_PUSH_SPEED;
use crate::world::manifold::ABSENT;

#[derive(Clone, Copy)]
pub struct Projection<S: Simd> {
    /// How fast each point may close. Negative where it must open.
    pub(super) biases: [Real<S>; MAX_POINTS],
    pub(super) impulses: [Real<S>; MAX_POINTS],
    /// The most on any one point.
    pub(super) max_impulse: Real<S>,
}

impl<S: Simd> Projection<S> {
    /// One in which no point takes part yet.
    #[inline(always)]
    pub(super) fn new(simd: S) -> Self {
        let zero = Real::splat(simd, 0.0);
        Self {
            biases: [zero + ABSENT; MAX_POINTS],
            impulses: [zero; MAX_POINTS],
            max_impulse: zero + f32::MAX,
        }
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
    let mut projection = Projection::new(bundle.simd());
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
    let mut velocities = bundle.bodies.velocities(tables);
    if project(bundle, projection, Mask::all(bundle.simd()), &mut velocities).positive().any() {
        bundle.bodies.set_velocities(tables, velocities);
    }
}

#[inline(always)]
pub fn end_correction<S: Simd>(bundle: &mut ContactBundle<S>, tables: &SharedTables<'_>) {
    bundle.opened = bundle.frame.opening(&bundle.bodies.displacements(tables).0);
}

/// Solves the points of the `chosen` lanes once. Returns the greatest error in their speeds.
#[inline(always)]
pub(super) fn project<S: Simd>(
    bundle: &ContactBundle<S>,
    projection: &mut Projection<S>,
    chosen: Mask<S>,
    velocities: &mut [Spatial<S>; 2],
) -> Real<S> {
    let (points, zero) = (bundle.points(), bundle.bias_rate.constant(0.0));
    let mut speeds = bundle.frame.opening(velocities);
    let mut inputs = [BlockInput { is_active: chosen, excess: zero, applied: zero }; MAX_POINTS];
    let (mut error, mut active_count) = (zero, zero);
    for (index, (point, input)) in points.iter().zip(&mut inputs).enumerate() {
        let (excess, applied) =
            (point.normal_part(speeds) + projection.biases[index], projection.impulses[index]);
        let closes = (-excess).positive();
        let can_answer =
            closes & projection.max_impulse.above(applied) | !closes & applied.positive();
        let is_active = chosen & point.effective_mass.positive() & can_answer;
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
        let new =
            (*impulse - point.effective_mass * excess).at_least(0.0).min(projection.max_impulse);
        let new = error.positive().select(new, *impulse);
        let added = new - std::mem::replace(impulse, new);
        speeds += bundle.k_matrix * point.load(added);
        load += point.load(added);
    }
    bundle.frame.apply_impulse(&bundle.bodies, velocities, load);
    error
}
