//! Deals the awake islands into batches. How they are dealt changes no result, since they share
//! nothing and each chooses its own effort.

use std::ops::Range;

use physics_core::Island;

use super::Scene;
use crate::colouring::Edge;
use crate::contacts::ContactId;
use crate::tuning::{BATCH_SIZE, STRUCK_ISLAND_LINKS, STRUCK_RELAX_PASSES};

/// Islands that go through the step together.
pub struct Batch {
    /// A run of [`Deal::islands`].
    run: Range<usize>,
    /// Of bodies, contacts and joints.
    pub size: usize,
    pub relax_passes: usize,
}

#[derive(Default)]
pub struct Deal {
    /// Each awake island's relax passes, and its position among the awake.
    islands: Vec<(usize, usize)>,
    pub batches: Vec<Batch>,
}

impl Deal {
    pub fn renew(&mut self, scene: &Scene<'_>) {
        self.islands.clear();
        self.islands.extend(scene.islands.awake().map(|it| relax_passes(it, scene)).zip(0..));
        self.islands.sort_unstable();
        self.batches.clear();
        for (at, &(relax_passes, position)) in self.islands.iter().enumerate() {
            let island = scene.islands.awake_at(position);
            let size = island.bodies().len() + island.links().len();
            match self.batches.last_mut() {
                Some(last)
                    if last.relax_passes == relax_passes && last.size + size <= BATCH_SIZE =>
                {
                    (last.run.end, last.size) = (at + 1, last.size + size);
                }
                _ => self.batches.push(Batch { run: at..at + 1, size, relax_passes }),
            }
        }
    }

    pub fn islands<'a>(
        &'a self,
        batch: &Batch,
        scene: &'a Scene<'_>,
    ) -> impl Iterator<Item = &'a Island<Edge>> {
        self.islands[batch.run.clone()].iter().map(|&(_, at)| scene.islands.awake_at(at))
    }
}

/// A blow that has not spread through an island by the end of its substep is struck again by the
/// warm start, and the island rebounds. In a small one that shows, so it gets more passes.
fn relax_passes(island: &Island<Edge>, scene: &Scene<'_>) -> usize {
    let small =
        island.bodies().len() > 1 && (2..=STRUCK_ISLAND_LINKS).contains(&island.links().len());
    let is_struck =
        |edge: &Edge| edge.kind.is_contact() && scene.contacts.get(ContactId(edge.index)).struck;
    if small && island.links().iter().any(|link| is_struck(&link.payload)) {
        STRUCK_RELAX_PASSES
    } else {
        1
    }
}
