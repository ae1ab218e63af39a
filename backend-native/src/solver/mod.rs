//! Moves the awake islands through a step, keeping their contacts and joints.
//!
//! The method is Erin Catto's soft step ("Solver2D", 2024): substeps that each apply the last
//! one's impulses again, solve once with springs that mend errors of position, move the bodies,
//! and solve once more without the springs, so that mending leaves no velocity behind.
//!
//! There is one solver, generic over the lanes. Islands are dealt into batches, and each batch
//! goes through all its substeps before the next is touched.

mod batch;
mod bodies;
mod contact;
mod dealing;
mod demand;
mod effort;
mod gyroscope;
mod joint;
mod schedule;
mod sides;
mod softness;

use std::sync::atomic::AtomicU32;

use fearless_simd::Level;
use physics_core::{BodyIndex, Islands, JointIndex, Step};

use crate::bodies::{Activity, Body, Travel};
use crate::colouring::Edge;
use crate::contacts::{Contact, ContactId};
use crate::joints::Joint;
use crate::lanes::Simd;
use crate::shared::{Shared, SharedSlots};
use crate::strain::Strain;
use crate::sweep::Path;
use crate::tuning::BATCH_SIZE;
use crate::workers::{Findings, Workers};
use batch::Workspace;
use dealing::Deal;
pub use demand::Demand;

/// What the solver reads and writes of the world.
pub struct Scene<'a> {
    pub step: &'a Step<'a>,
    pub bounce_threshold: f32,
    pub islands: &'a Islands<Edge>,
    pub activity: &'a [Activity],
    pub demands: &'a [Demand],
    pub bodies: SharedSlots<'a, BodyIndex, Body>,
    pub travel: Shared<'a, Travel>,
    pub contacts: SharedSlots<'a, ContactId, Contact>,
    pub joints: SharedSlots<'a, JointIndex, Joint>,
    /// For the contacts whose patch begins or ceases to touch.
    pub flipped: &'a Findings<ContactId>,
    /// For the bodies that stray from their foreseen move.
    pub strays: &'a Findings<Path>,
    pub strains: &'a Findings<Strain>,
}

/// The solver, whatever its lanes.
pub trait Solver: Send + Sync {
    fn solve(&mut self, scene: &Scene<'_>, workers: Workers);

    /// Another for the same lanes. A solver keeps nothing from step to step but its memory.
    fn fresh(&self) -> Box<dyn Solver>;
}

impl Clone for Box<dyn Solver> {
    fn clone(&self) -> Self {
        self.fresh()
    }
}

/// The solver is large, so it is compiled for one instruction set of each width.
pub fn for_level(level: Level) -> Box<dyn Solver> {
    #[cfg(test)]
    if let Level::Fallback(simd) = level {
        return LaneSolver::boxed(simd);
    }
    #[cfg(target_arch = "x86_64")]
    return match (level.as_avx512(), level.as_avx2(), level.as_sse2()) {
        (Some(simd), ..) => LaneSolver::boxed(simd),
        (_, Some(simd), _) => LaneSolver::boxed(simd),
        (.., simd) => LaneSolver::boxed(simd.expect("every x86-64 has SSE2")),
    };
    #[cfg(not(target_arch = "x86_64"))]
    fearless_simd::dispatch!(level, simd => LaneSolver::boxed(simd))
}

struct LaneSolver<S: Simd> {
    simd: S,
    deal: Deal,
    /// Each awake body's slot in its batch. Only that batch's thread writes or reads it.
    slots: Vec<AtomicU32>,
    spare_workspaces: Findings<Workspace<S>>,
}

impl<S: Simd> LaneSolver<S> {
    fn boxed(simd: S) -> Box<dyn Solver> {
        let (deal, slots, spare_workspaces) = Default::default();
        Box::new(Self { simd, deal, slots, spare_workspaces })
    }
}

impl<S: Simd> Solver for LaneSolver<S> {
    fn fresh(&self) -> Box<dyn Solver> {
        Self::boxed(self.simd)
    }

    fn solve(&mut self, scene: &Scene<'_>, workers: Workers) {
        self.slots.resize_with(scene.activity.len(), AtomicU32::default);
        self.deal.renew(scene);
        workers.for_each(&self.deal.batches, 1, |batch| {
            let mut workspace =
                self.spare_workspaces.pop().unwrap_or_else(|| Workspace::new(self.simd));
            let helpers = if batch.size > BATCH_SIZE { workers } else { Workers::ALONE };
            workspace.plan(scene, self.deal.islands(batch, scene), &self.slots);
            workspace.solve(scene, batch.effort, helpers);
            self.spare_workspaces.push(workspace);
        });
    }
}
