//! Moves the awake islands through a step, keeping their contacts and joints.
//!
//! The method is Erin Catto's soft step ("Solver2D", 2024): substeps that each warm start from
//! the last one's impulses, solve once with the constraints as [springs](softness), move the
//! bodies, and solve once more without the springs, so that their bias leaves no velocity behind.
//! Each island gets the substeps that its constraints [request]. Elastic hits are
//! [propagated](impacts) before a substep, and errors of position are [corrected](correction) after
//! the last.
//!
//! There is one solver, generic over the lanes. Islands are grouped into batches, and each batch
//! goes through all its substeps before the next is touched, in the lanes that it fills best.

mod batch;
mod batching;
mod bodies;
mod conservation;
mod contact;
mod correction;
mod crush;
mod deflection;
mod direct;
mod energy;
mod gyroscope;
mod impacts;
mod joint;
mod layout;
mod loads;
mod rates;
mod request;
mod schedule;
mod sides;
mod softness;
mod tables;

use std::sync::atomic::AtomicU32;

use fearless_simd::Level;
use physics_core::{BodyIndex, Islands, JointIndex, Settings, Step};

use crate::bodies::{Activity, Body, Travel};
use crate::colouring::Edge;
use crate::joints::Joint;
use crate::patches::{LinkedPatch, PatchId};
use crate::shared::{Shared, SharedSlots};
use crate::sweep::Path;
use crate::workers::{Findings, Workers};
use batch::{Bundles, Lanes};
use batching::{Attempt, Batches};
use layout::Layout;
pub use rates::Rates;

/// What the solver reads and writes of the world.
pub struct Scene<'a> {
    pub step: &'a Step<'a>,
    pub settings: &'a Settings,
    pub islands: &'a Islands<Edge>,
    pub activity: &'a [Activity],
    pub rates: Shared<'a, Rates>,
    pub bodies: SharedSlots<'a, BodyIndex, Body>,
    pub travel: Shared<'a, Travel>,
    pub is_resting: Shared<'a, bool>,
    pub patches: SharedSlots<'a, PatchId, LinkedPatch>,
    pub joints: SharedSlots<'a, JointIndex, Joint>,
    /// For the patches that begin or cease to touch.
    pub flipped: &'a Findings<PatchId>,
    /// For the bodies that stray from their foreseen move.
    pub strays: &'a Findings<Path>,
}

/// It keeps nothing from step to step but its memory.
pub struct Solver {
    level: Level,
    batches: Batches,
    /// The islands that must take the step again.
    retries: Findings<Attempt>,
    /// Each awake body's slot in its batch. Only that batch's thread writes or reads it.
    slots: Vec<AtomicU32>,
    spare_workspaces: Findings<Workspace>,
}

struct Workspace {
    layout: Layout,
    /// One of each width.
    lanes: Vec<Box<dyn Lanes>>,
}

impl Clone for Solver {
    fn clone(&self) -> Self {
        Self::new(self.level)
    }
}

impl Solver {
    pub fn new(level: Level) -> Self {
        let (batches, retries, slots, spare_workspaces) = Default::default();
        Self { level, batches, retries, slots, spare_workspaces }
    }

    /// The threads share each of the largest batches, and then take whole ones.
    pub fn solve(&mut self, scene: &Scene<'_>, workers: Workers) {
        self.slots.resize_with(scene.activity.len(), AtomicU32::default);
        self.batches.admit_awake_islands(scene);
        while !self.batches.attempts.is_empty() {
            self.batches.choose_methods(scene, &self.slots);
            let (shared, whole) = self.batches.arrange(workers.threads());
            shared.for_each(|batch| self.solve_batch(batch, scene, workers));
            workers.for_each(whole.len(), 1, |at| {
                self.solve_batch(whole.start + at, scene, Workers::ALONE)
            });
            self.batches.attempts.clear();
            self.batches.attempts.extend(self.retries.drain_sorted(|retry| retry.position));
        }
    }

    fn solve_batch(&self, batch: usize, scene: &Scene<'_>, workers: Workers) {
        let mut workspace = self
            .spare_workspaces
            .pop()
            .unwrap_or_else(|| Workspace { layout: Layout::default(), lanes: lanes(self.level) });
        let Workspace { layout, lanes } = &mut workspace;
        layout.renew(scene, self.batches.get(batch), &self.slots, workers.threads());
        if let Some(cheapest) = lanes.iter_mut().min_by_key(|lanes| layout.cost_at(lanes.width())) {
            cheapest.solve(layout, scene, workers);
        }
        for island in layout.islands.iter().filter(|island| !island.is_accepted) {
            self.retries.push(Attempt { wanted: island.next, ..island.attempt });
        }
        self.spare_workspaces.push(workspace);
    }
}

/// The solver is large, so it is compiled for one instruction set of each width.
fn lanes(level: Level) -> Vec<Box<dyn Lanes>> {
    #[cfg(test)]
    if let Level::Fallback(simd) = level {
        return vec![Bundles::boxed(simd)];
    }
    #[cfg(target_arch = "x86_64")]
    let all = [
        level.as_sse2().map(Bundles::boxed),
        level.as_avx2().map(Bundles::boxed),
        level.as_avx512().map(Bundles::boxed),
    ];
    #[cfg(not(target_arch = "x86_64"))]
    let all = [Some(fearless_simd::dispatch!(level, simd => Bundles::boxed(simd)))];
    all.into_iter().flatten().collect()
}
