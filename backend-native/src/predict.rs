//! Predicts each body's motion in the step, for the fat AABBs and the speculative contacts.
//!
//! The last step's [finalize](crate::finalize) stage has done so already. This stage redoes the
//! predictions that the game has made stale since.

use std::mem::replace;

use physics_core::{DenseIndex, Step};

use crate::world::World;
use crate::world::bodies::Activity;

pub fn update_disturbed_bodies(world: &mut World, step: &Step<'_>) {
    let World { bodies, colliders, proxies, graph, .. } = world;
    if replace(&mut bodies.predicted_for, (step.gravity, step.dt)) != (step.gravity, step.dt) {
        bodies.disturbed.extend(graph.islands.awake().flat_map(|island| island.bodies()));
    }
    // A body of many colliders may be listed many times.
    bodies.disturbed.sort_unstable();
    bodies.disturbed.dedup();
    for index in bodies.disturbed.drain(..) {
        let Some(body) = bodies.all.get(index) else { continue };
        if bodies.activity[index.slot()] != Activity::Asleep {
            let next = body.predict_motion(step.gravity, step.dt);
            bodies.motions[index.slot()].next = next;
            for &index in &body.colliders {
                colliders[index].spin = body.state.velocity.angular;
                proxies.refit(index, &mut colliders[index], &next);
            }
        }
    }
}
