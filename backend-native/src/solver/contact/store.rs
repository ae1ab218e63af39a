//! Writes the results of a contact bundle back to its manifolds.

use physics_core::collide::MAX_POINTS;
use physics_core::contact::touches;

use super::ContactBundle;
use super::class::Class;
use super::prefetch::Reads;
use crate::simd::{Float4, Simd, scatter, width};
use crate::solver::island::BatchIsland;
use crate::solver::schedule::Entry;
use crate::solver::tables::SharedTables;
use crate::solver::view::WorldView;
use crate::world::ManifoldId;
use crate::world::manifold::ABSENT;

/// Stores the results, and notes the manifolds that began or ceased to touch. The warm start is
/// kept as forces, which hold for a substep of any length.
#[inline(always)]
pub fn results<S: Simd>(
    bundle: &ContactBundle<S>,
    next: &[Entry],
    islands: &[BatchIsland],
    world: &WorldView<'_>,
    tables: &SharedTables<'_>,
) {
    let (zero, timing) = (bundle.bias_rate.constant(0.0), &tables.timing);
    let (per_step, per_substep, weight) =
        (1.0 / timing.dt, 1.0 / timing.h, timing.warm_start_weight());
    let mut separations = [zero.constant(ABSENT); MAX_POINTS];
    let (mut normal_forces, mut mean_normal_forces) = ([zero; MAX_POINTS], [zero; MAX_POINTS]);
    let (mut least_separation, mut pushed, mut load) = (separations[0], zero, zero);
    for (index, point) in bundle.points[..bundle.point_count].iter().enumerate() {
        separations[index] = bundle.separation(point) - bundle.drifts[index];
        normal_forces[index] = point.impulse * per_substep;
        mean_normal_forces[index] = point.total * per_step;
        least_separation = least_separation.min(separations[index]);
        pushed += point.total;
        load += point.impulse;
    }
    let spring = if bundle.is_soft { bundle.spring.as_ref() } else { None };
    if let Some(spring) = spring {
        least_separation -= spring.max_depth;
    }
    let (separations, normal_forces, mean_normal_forces) =
        (scatter(separations), scatter(normal_forces), scatter(mean_normal_forces));
    let [along_t, along_b] = [bundle.friction.total[0], bundle.friction.total[1]];
    let mean_friction = scatter([along_t * per_step, along_b * per_step, zero, zero]);
    let friction_force = (bundle.friction.impulse * per_substep).scatter();
    let torque = &bundle.rolling.impulse;
    let rolling = if bundle.has_extras { Some((*torque * per_substep).scatter()) } else { None };
    let (approach_speeds, state) =
        (scatter(bundle.approach_speeds), bundle.deflection.state(bundle.last_deflection));

    let slides = bundle.friction.is_at_limit(load).keep(zero + 1.0);
    for lane in 0..bundle.lane_count {
        next.get(lane).inspect(|it| world.manifolds.prefetch(ManifoldId(it.index)));
        bundle.prefetch_next(Reads::Results, lane, width::<S>());
        if !islands[bundle.bodies.island(lane, tables)].is_accepted {
            continue;
        }
        // SAFETY: a manifold is in one lane of one bundle, and spare lanes are left out.
        let mut node = unsafe { world.manifolds.get_mut(ManifoldId(bundle.indices[lane])) };
        let manifold = &mut node.manifold;
        manifold.separations = separations.lane(lane);
        manifold.arms[1].0[3] = state.preload.lane(lane);
        manifold.normal_forces = manifold.normal_forces.lerp(normal_forces.lane(lane), weight);
        manifold.friction_force = manifold.friction_force.lerp(friction_force.lane(lane), weight);
        if let Some(rolling) = &rolling {
            manifold.rolling_torque = manifold.rolling_torque.lerp(rolling.lane(lane), weight);
        }
        if let Some(spring) = spring {
            manifold.spring.0[3] = spring.work.lane(lane);
        }
        (manifold.mean_normal_forces, manifold.mean_friction) =
            (mean_normal_forces.lane(lane), mean_friction.lane(lane));
        manifold.approach_speeds = approach_speeds.lane(lane);
        manifold.center += manifold.center_lag.xyz().as_dvec3();
        manifold.center_lag = bundle.bodies.0[1].translation(tables, lane);
        let parted = manifold.center_lag.xyz() - bundle.bodies.0[0].translation(tables, lane).xyz();
        manifold.span = Float4::new(manifold.span.xyz() + parted, state.crept.lane(lane));
        let class =
            Class::new(manifold.point_count, pushed.lane(lane) > 0.0, slides.lane(lane) > 0.0);
        world.classes.set(bundle.indices[lane], class);
        let touched = node.touching;
        node.touching = touches(touched, least_separation.lane(lane), pushed.lane(lane) > 0.0);
        if node.touching != touched || node.manifold.is_shared {
            world.touch_changes.push(ManifoldId(bundle.indices[lane]));
        }
    }
}
