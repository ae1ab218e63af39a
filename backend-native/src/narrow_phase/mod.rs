//! The narrow phase: brings the manifolds of each contact pair up to date.
//!
//! Most pairs cost almost nothing, since their manifolds are reused until the bodies have moved a
//! set distance relative to each other. Threads [update](update) the other pairs in place, and
//! queue whatever changes the structure of the world. That is applied here, in sorted order.
//! Pairs that may be on [floors] are left to a second loop, over their dynamic colliders.

mod floors;
mod speculative;
mod update;

use physics_core::ColliderIndex;
use physics_core::prefetch::AHEAD;

use crate::parallel::Workers;
use crate::world::{PairId, World};
use update::{Change, Output};

/// New manifolds are linked after this many pairs, so that a world's first step queues few.
const PAIRS_PER_FLUSH: usize = 8192;

#[derive(Default)]
pub struct NarrowPhase {
    output: Output,
    on_floors: Vec<(ColliderIndex, PairId)>,
}

impl NarrowPhase {
    /// A body that this wakes has its other pairs updated too, and may wake more. One that was added
    /// asleep has no manifolds yet, and would take its first hit with no ground under it.
    pub fn update_manifolds(&mut self, world: &mut World, workers: Workers) {
        let mut done = 0;
        while done < world.pairs.active.len() {
            self.update_from(done, world, workers);
            done = world.pairs.active.len();
            world.activate_woken_bodies();
        }
    }

    /// Updates the active pairs from the position `start` on.
    fn update_from(&mut self, start: usize, world: &mut World, workers: Workers) {
        let (output, count) = (&mut self.output, world.pairs.active.len());
        world.bodies.motions.preload(count - start);
        for first in (start..count).step_by(PAIRS_PER_FLUSH) {
            update::run(world, first..count.min(first + PAIRS_PER_FLUSH), output, workers);
            add_manifolds(world, output);
        }
        self.on_floors.clear();
        self.on_floors.extend(output.on_floors.drain_sorted(|&stale| stale));
        update::run_on_floors(world, &self.on_floors, output, workers);
        add_manifolds(world, output);

        let mut changes = output.changes.drain_sorted(|&change| change);
        while let Some((id, change)) = changes.next() {
            prefetch_upcoming(world, |ahead| Some(changes.as_slice().get(ahead)?.0));
            let is_on_floor = || world.pairs.all[id].floor_part.is_some();
            if change == Change::Remove || change == Change::KeepManifolds(0) && !is_on_floor() {
                world.pairs.end_touch(id);
            }
            match change {
                Change::KeepManifolds(count) => world.truncate_manifolds(id, count),
                Change::Wake => world.graph.islands.wake(world.pairs.all[id].bodies[1]),
                Change::Remove => world.remove_pair(id),
                Change::Deactivate => world.pairs.deactivate(id),
            }
        }
    }
}

fn add_manifolds(world: &mut World, output: &mut Output) {
    let mut added = output.new_manifolds.drain_sorted(|&(id, position, _)| (id, position));
    while let Some((id, _, manifold)) = added.next() {
        prefetch_upcoming(world, |ahead| Some(added.as_slice().get(ahead)?.0));
        world.add_manifold(id, manifold);
    }
}

/// `upcoming` gives the pair that is so many places ahead in a queue.
#[inline]
fn prefetch_upcoming(world: &World, upcoming: impl Fn(usize) -> Option<PairId>) {
    upcoming(AHEAD).inspect(|&later| world.pairs.all.prefetch(later));
    if let Some(pair) = upcoming(AHEAD / 2).and_then(|soon| world.pairs.all.get(soon)) {
        pair.colliders.into_iter().for_each(|collider| world.colliders.prefetch(collider));
        pair.bodies.into_iter().for_each(|body| world.bodies.all.prefetch(body));
        pair.first_manifold.inspect(|&manifold| world.manifolds.all.prefetch(manifold));
    }
}
