//! Deals the awake islands into batches. How they are dealt changes no result, since they share
//! nothing and each chooses its own effort.

use std::ops::Range;

use physics_core::Island;

use super::Scene;
use crate::colouring::Edge;
use crate::contacts::ContactId;
use crate::tuning::{
    BATCH_SIZE, STRUCK_ISLAND_LINKS, STRUCK_JOINTED_LINKS, STRUCK_MEND_PASSES, STRUCK_RELAX_PASSES,
    SUBSTEPS,
};

/// Islands that go through the step together.
pub struct Batch {
    /// A run of [`Deal::islands`].
    run: Range<usize>,
    /// Of bodies, contacts and joints.
    pub size: usize,
    pub effort: Effort,
}

/// The substeps, and the passes in each.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Effort {
    pub substeps: usize,
    pub mend_passes: usize,
    pub relax_passes: usize,
}

#[derive(Default)]
pub struct Deal {
    /// Each awake island's effort, and its position among the awake.
    islands: Vec<(Effort, usize)>,
    pub batches: Vec<Batch>,
}

impl Deal {
    pub fn renew(&mut self, scene: &Scene<'_>) {
        self.islands.clear();
        self.islands.extend(scene.islands.awake().map(|it| effort(it, scene)).zip(0..));
        self.islands.sort_unstable();
        self.batches.clear();
        for (at, &(effort, position)) in self.islands.iter().enumerate() {
            let island = scene.islands.awake_at(position);
            let size = island.bodies().len() + island.links().len();
            match self.batches.last_mut() {
                Some(last) if last.effort == effort && last.size + size <= BATCH_SIZE => {
                    (last.run.end, last.size) = (at + 1, last.size + size);
                }
                _ => self.batches.push(Batch { run: at..at + 1, size, effort }),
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
///
/// A blow that has not spread before the bodies move also pulls their joints apart.
fn effort(island: &Island<Edge>, scene: &Scene<'_>) -> Effort {
    let mut edges = island.links().iter().map(|link| &link.payload);
    let small = |most| island.bodies().len() > 1 && (2..=most).contains(&island.links().len());
    let jointed = small(STRUCK_JOINTED_LINKS) && edges.clone().any(|edge| !edge.kind.is_contact());
    let is_struck =
        |edge: &Edge| edge.kind.is_contact() && scene.contacts.get(ContactId(edge.index)).struck;
    let struck = (jointed || small(STRUCK_ISLAND_LINKS)) && edges.any(is_struck);
    Effort {
        substeps: if struck && jointed { 2 * SUBSTEPS } else { SUBSTEPS },
        mend_passes: if struck && jointed { STRUCK_MEND_PASSES } else { 1 },
        relax_passes: if struck && jointed {
            STRUCK_MEND_PASSES
        } else if struck {
            STRUCK_RELAX_PASSES
        } else {
            1
        },
    }
}
