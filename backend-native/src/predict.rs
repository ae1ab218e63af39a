//! Predicts each body's motion in the step, for the fat AABBs and the speculative contacts.
//!
//! The last step's [finalize](crate::finalize) stage has done so already. This stage redoes the
//! predictions that the game has made stale since, and those of the kinematic bodies.

use std::mem::replace;

use glam::Vec3;
use physics_core::fallback::prediction::PredictedMotion;
use physics_core::{BodyKind, DPose, DenseIndex, Step};

use crate::tuning::PATH_TOLERANCE;
use crate::world::World;
use crate::world::bodies::Activity;

pub fn update_disturbed_bodies(world: &mut World, step: &Step<'_>) {
    let World { bodies, colliders, proxies, pairs, graph, .. } = world;
    if replace(&mut bodies.predicted_for, (step.gravity, step.dt)) != (step.gravity, step.dt) {
        bodies.disturbed.extend(graph.islands.awake().flat_map(|island| island.bodies()));
    }
    // A body of many colliders may be listed many times.
    bodies.disturbed.sort_unstable();
    bodies.disturbed.dedup();
    bodies.disturbed.retain(|&index| {
        let Some(body) = bodies.all.get(index) else { return false };
        if bodies.activity[index.slot()] == Activity::Asleep {
            return false;
        }
        let (motion, is_kinematic) =
            (&mut bodies.motions[index.slot()], body.spec.kind == BodyKind::Kinematic);
        if is_kinematic {
            let start = replace(&mut bodies.checked_poses[index.slot()], body.state.pose);
            let is_steady = has_kept_to(&motion.next, [&start, &body.state.pose]);
            motion.last = if is_steady { motion.next } else { PredictedMotion::default() };
            if !is_steady {
                body.colliders.iter().for_each(|&it| pairs.invalidate(&colliders[it]));
            }
        }
        motion.next = body.predict_motion(step.gravity, step.dt);
        for &index in &body.colliders {
            colliders[index].spin = body.state.velocity.angular;
            let own = colliders[index].motion(&motion.next, step.dt);
            proxies.refit(index, &mut colliders[index], &own);
        }
        // If it has stopped, the next step must still clear its last motion.
        is_kinematic && motion.last.translation != Vec3::ZERO
    });
}

/// Whether a body has gone straight from `start` to `end` as `predicted`, which is how the solver moved
/// its manifolds.
fn has_kept_to(predicted: &PredictedMotion, [start, end]: [&DPose; 2]) -> bool {
    let error = (end.position - start.position).as_vec3().distance(predicted.translation);
    start.rotation == end.rotation && error <= PATH_TOLERANCE * predicted.translation.length()
}
