//! The broad phase: finds the pairs of colliders that may touch in this step.
//!
//! Only a collider whose [proxy](crate::world::proxies) has moved queries the trees. A pair lasts
//! until the narrow phase sees that its fat AABBs have parted.

use physics_core::prefetch::prefetch;
use physics_core::{BodyKind, ColliderIndex, Pair};

use crate::parallel::{Queue, Workers};
use crate::tuning::GRAIN;
use crate::world::{World, pairs};

#[derive(Default)]
pub struct BroadPhase {
    new_pairs: Queue<Pair>,
}

impl BroadPhase {
    pub fn find_new_pairs(&mut self, world: &mut World, workers: Workers) {
        let (moved, colliders) = (&mut world.proxies.move_buffer, &world.colliders);
        moved.retain(|&index| colliders.get(index).is_some_and(|it| it.in_move_buffer));
        moved.sort_unstable();
        moved.dedup();
        let moved = &world.proxies.move_buffer;
        workers.split(moved.len(), GRAIN / 8, |range| {
            for at in range {
                moved.get(at + 4).inspect(|&&later| colliders.prefetch(later));
                moved.get(at + 1).inspect(|&&next| prefetch(&colliders[next].pairs[..]));
                self.query(world, moved[at]);
            }
        });
        for index in world.proxies.move_buffer.drain(..) {
            world.colliders[index].in_move_buffer = false;
        }
        for pair in self.new_pairs.drain_sorted(|&pair| pair) {
            world.pairs.add(pair, &mut world.colliders, &world.bodies);
        }
    }

    /// Queues the new pairs of one collider.
    fn query(&self, world: &World, index: ColliderIndex) {
        let collider = &world.colliders[index];
        let dynamic = collider.kind == BodyKind::Dynamic;
        let consider = |other_index: ColliderIndex| {
            if other_index == index || pairs::find(&world.colliders, index, other_index).is_some() {
                return;
            }
            let other = &world.colliders[other_index];
            // If both have moved, the one with the lower index takes the pair.
            let ours = !other.in_move_buffer || index < other_index;
            let can_respond = dynamic || other.kind == BodyKind::Dynamic;
            if ours
                && can_respond
                && world.joints.filter.may_collide(&world.rules, &collider.spec, &other.spec)
            {
                self.new_pairs.push(Pair::new(index, other_index));
            }
        };
        world.proxies.trees.movable.overlapping(&collider.fat_bounds, consider);
        if dynamic {
            world.proxies.trees.fixed.overlapping(&collider.fat_bounds, consider);
        }
    }
}
