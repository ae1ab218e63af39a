//! Deals the awake islands into batches. How they are dealt changes no result, since they share
//! nothing and each chooses its own effort.

use std::ops::Range;

use physics_core::Island;

use super::Scene;
use super::effort::Effort;
use crate::colouring::Edge;
use crate::tuning::{BATCH_SIZE, LEAST_BATCH_SIZE};

/// Islands that go through the step together.
pub struct Batch {
    /// A run of [`Deal::islands`].
    run: Range<usize>,
    /// Of bodies, contacts and joints.
    size: usize,
    pub effort: Effort,
}

/// An awake island.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Hand {
    effort: Effort,
    /// Among the awake.
    position: u32,
    size: u32,
}

#[derive(Default)]
pub struct Deal {
    islands: Vec<Hand>,
    pub batches: Vec<Batch>,
}

impl Deal {
    /// Returns the batches that so many `threads` should share, and the others.
    pub fn renew(&mut self, scene: &Scene<'_>, threads: usize) -> (Range<usize>, Range<usize>) {
        self.islands.clear();
        let mut total = 0;
        for (position, island) in scene.islands.awake().enumerate() {
            let (effort, size) =
                (Effort::of(island, scene), island.bodies().len() + island.links().len());
            self.islands.push(Hand { effort, position: position as u32, size: size as u32 });
            total += size * effort.passes();
        }
        // Most islands have the least effort, and so are in order already.
        let mut plain = 0;
        for at in 0..self.islands.len() {
            if self.islands[at].effort == Effort::PLAIN {
                self.islands.swap(plain, at);
                plain += 1;
            }
        }
        self.islands[plain..].sort_unstable();

        // Several for each thread, so that they end together.
        let fair_share = if threads == 1 { usize::MAX } else { total / (4 * threads) };
        self.batches.clear();
        for (at, &Hand { effort, size, .. }) in self.islands.iter().enumerate() {
            let most = (fair_share / effort.passes()).clamp(LEAST_BATCH_SIZE, BATCH_SIZE);
            match self.batches.last_mut() {
                Some(last) if last.effort == effort && last.size + size as usize <= most => {
                    (last.run.end, last.size) = (at + 1, last.size + size as usize);
                }
                _ => self.batches.push(Batch { run: at..at + 1, size: size as usize, effort }),
            }
        }
        let is_shared = |batch: &Batch| {
            batch.size > BATCH_SIZE && batch.size * batch.effort.passes() > fair_share
        };
        self.batches.sort_unstable_by_key(|batch| (!is_shared(batch), batch.run.start));
        let shared = self.batches.partition_point(is_shared);
        (0..shared, shared..self.batches.len())
    }

    pub fn islands<'a>(
        &'a self,
        batch: &Batch,
        scene: &'a Scene<'_>,
    ) -> impl Iterator<Item = &'a Island<Edge>> {
        self.islands[batch.run.clone()]
            .iter()
            .map(|hand| scene.islands.awake_at(hand.position as usize))
    }
}
