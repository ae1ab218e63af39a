//! Moves the awake islands through a step, keeping their contacts and joints.
//!
//! The method is Erin Catto's soft step ("Solver2D", 2024): substeps that each apply the last
//! one's impulses again, solve once with springs that mend errors of position, move the bodies,
//! and solve once more without the springs, so that mending leaves no velocity behind.
//!
//! There is one solver, generic over the lanes. Islands are dealt into batches, and each batch
//! goes through all its substeps before the next is touched, in the lanes that it fills best.

mod batch;
mod bodies;
mod contact;
mod dealing;
mod demand;
mod effort;
mod gyroscope;
mod joint;
mod plan;
mod schedule;
mod sides;
mod softness;

use std::sync::atomic::AtomicU32;

use fearless_simd::Level;
use physics_core::{BodyIndex, Islands, JointIndex, Step};

use crate::bodies::{Activity, Body, Travel};
use crate::colouring::Edge;
use crate::joints::Joint;
use crate::patches::{LinkedPatch, PatchId};
use crate::shared::{Shared, SharedSlots};
use crate::strain::Strain;
use crate::sweep::Path;
use crate::workers::{Findings, Workers};
use batch::{Bundles, Lanes};
use dealing::Deal;
pub use demand::{Blow, Demand};
use plan::Plan;

/// What the solver reads and writes of the world.
pub struct Scene<'a> {
    pub step: &'a Step<'a>,
    /// Of the step.
    pub number: u32,
    pub bounce_threshold: f32,
    pub islands: &'a Islands<Edge>,
    pub activity: &'a [Activity],
    pub demands: &'a [Demand],
    pub bodies: SharedSlots<'a, BodyIndex, Body>,
    pub travel: Shared<'a, Travel>,
    pub is_resting: Shared<'a, bool>,
    pub patches: SharedSlots<'a, PatchId, LinkedPatch>,
    pub joints: SharedSlots<'a, JointIndex, Joint>,
    /// For the patches that begin or cease to touch.
    pub flipped: &'a Findings<PatchId>,
    /// For the bodies that stray from their foreseen move.
    pub strays: &'a Findings<Path>,
    pub strains: &'a Findings<Strain>,
}

/// It keeps nothing from step to step but its memory.
pub struct Solver {
    level: Level,
    deal: Deal,
    /// Each awake body's slot in its batch. Only that batch's thread writes or reads it.
    slots: Vec<AtomicU32>,
    spare_workspaces: Findings<Workspace>,
}

struct Workspace {
    plan: Plan,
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
        let (deal, slots, spare_workspaces) = Default::default();
        Self { level, deal, slots, spare_workspaces }
    }

    /// The threads share each of the largest batches, and then take whole ones.
    pub fn solve(&mut self, scene: &Scene<'_>, workers: Workers) {
        self.slots.resize_with(scene.activity.len(), AtomicU32::default);
        let (shared, whole) = self.deal.renew(scene, workers.threads());
        shared.for_each(|batch| self.solve_batch(batch, scene, workers));
        workers.for_each(whole.len(), 1, |at| {
            self.solve_batch(whole.start + at, scene, Workers::ALONE)
        });
    }

    fn solve_batch(&self, batch: usize, scene: &Scene<'_>, workers: Workers) {
        let mut workspace = self
            .spare_workspaces
            .pop()
            .unwrap_or_else(|| Workspace { plan: Plan::default(), lanes: lanes(self.level) });
        let (Workspace { plan, lanes }, batch) = (&mut workspace, &self.deal.batches[batch]);
        plan.renew(scene, self.deal.islands(batch, scene), &self.slots, workers.threads());
        if let Some(cheapest) = lanes.iter_mut().min_by_key(|lanes| plan.cost_at(lanes.width())) {
            cheapest.solve(plan, scene, batch.effort, workers);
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
