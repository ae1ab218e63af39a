//! Deals the awake islands into batches. How they are dealt changes no result, since they share
//! nothing and each chooses its own effort.

use std::ops::Range;

use physics_core::Island;

use super::Scene;
use super::effort::Effort;
use crate::colouring::Edge;
use crate::tuning::BATCH_SIZE;

/// Islands that go through the step together.
pub struct Batch {
    /// A run of [`Deal::islands`].
    run: Range<usize>,
    /// Of bodies, contacts and joints.
    pub size: usize,
    pub effort: Effort,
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
        self.islands.extend(scene.islands.awake().map(|it| Effort::of(it, scene)).zip(0..));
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
