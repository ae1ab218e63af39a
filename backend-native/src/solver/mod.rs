//! The constraint solver: moves the awake islands through a step, keeping their contacts and
//! joints.
//!
//! The method is Erin Catto's soft step ("Solver2D", 2024). Each substep warm starts from the last
//! one's impulses, makes one Gauss-Seidel pass with [soft constraints](softness), integrates
//! positions, and relaxes with a rigid pass, so that the bias leaves no velocity behind. Each
//! island gets the substeps that its constraints [request]. [Impacts](impacts) are propagated
//! before a substep, and a [position correction](correction) follows the last.
//!
//! There is one solver, generic over the SIMD width. A *bundle* is as many bodies or constraints as
//! there are lanes. Islands are grouped into *batches*, and each batch goes through all its
//! substeps before the next is touched, at the width that it fills best.
//!
//! # Safety
//!
//! Threads write to shared tables throughout this module, whose only entry is [`Solver::solve`].
//! That is sound because of how the work is divided. Batches are made of whole islands, so they
//! share no dynamic body, manifold or joint. Within a batch, a parallel loop runs over body
//! bundles, which share no slot; or over the bundles of one colour, which share no slot but the
//! ground's; or stores each constraint once. All else runs on the batch's own thread, between those
//! loops.

mod batch;
mod batching;
mod body_pair;
mod conservation;
mod contact;
mod correction;
mod crush;
mod deflection;
mod direct;
mod energy;
mod grant;
mod gyroscopic;
mod impact_round;
mod impacts;
mod integrate;
mod island;
mod joint;
mod layout;
mod loads;
mod machine;
mod request;
mod schedule;
mod softness;
mod tables;
mod view;

use std::sync::atomic::AtomicU32;

use fearless_simd::Level;
use physics_core::{Settings, Step};

use crate::ccd::FastBody;
use crate::parallel::{DisjointSlice, DisjointSlots, DisjointVec, Queue, Workers};
use crate::world::World;

use batch::{BatchSolver, WideSolver};
use batching::{Attempt, Batches};
use contact::class::Classes;
use layout::BatchLayout;
use view::WorldView;

/// It keeps nothing from step to step but its allocations.
pub struct Solver {
    level: Level,
    batches: Batches,
    /// The islands that must take the step again.
    retries: Queue<Attempt>,
    /// Each awake body's slot in its batch. Only that batch's thread writes or reads it.
    slots: Vec<AtomicU32>,
    classes: Classes,
    spare_workspaces: Queue<Workspace>,
}

struct Workspace {
    layout: BatchLayout,
    /// One for each SIMD width.
    solvers: Vec<Box<dyn BatchSolver>>,
}

impl Solver {
    pub fn new(level: Level) -> Self {
        let (batches, retries, slots, classes, spare_workspaces) = Default::default();
        Self { level, batches, retries, slots, classes, spare_workspaces }
    }

    /// The threads first solve each of the largest batches together, and then take whole ones.
    pub fn solve(
        &mut self,
        world: &mut World,
        step: &Step<'_>,
        settings: &Settings,
        fast_bodies: &Queue<FastBody>,
        workers: Workers,
    ) {
        self.classes.resize(world.manifolds.all.places().len());
        let view = &WorldView {
            classes: &self.classes,
            step,
            settings,
            islands: &world.graph.islands,
            has_dominance: world.bodies.ranked_count > 0,
            activity: &world.bodies.activity,
            histories: DisjointVec::new(&mut world.bodies.substeps),
            bodies: DisjointSlots::new(&mut world.bodies.all),
            motions: DisjointVec::new(&mut world.bodies.motions),
            is_resting: DisjointSlice::new(&mut world.bodies.is_resting),
            manifolds: DisjointSlots::new(&mut world.manifolds.all),
            has_machines: world.joints.machine_count > 0,
            joints: DisjointSlots::new(&mut world.joints.all),
            touch_changes: &world.touch_changes,
            fast_bodies,
        };
        self.slots.resize_with(view.activity.len(), AtomicU32::default);
        self.batches.admit_awake_islands(view);
        while !self.batches.attempts.is_empty() {
            self.batches.choose_methods(view, &self.slots);
            let (shared, whole) = self.batches.arrange(workers.threads());
            shared.for_each(|batch| self.solve_batch(batch, view, workers));
            workers.for_each(whole.len(), 1, |at| {
                self.solve_batch(whole.start + at, view, Workers::SERIAL)
            });
            self.batches.attempts.clear();
            self.batches.attempts.extend(self.retries.drain_sorted(|retry| retry.position));
        }
    }

    fn solve_batch(&self, batch: usize, view: &WorldView<'_>, workers: Workers) {
        let mut workspace = self.spare_workspaces.pop().unwrap_or_else(|| Workspace {
            layout: BatchLayout::default(),
            solvers: batch_solvers(self.level),
        });
        let Workspace { layout, solvers } = &mut workspace;
        layout.build(view, self.batches.get(batch), &self.slots, workers.threads());
        if let Some(cheapest) = solvers.iter_mut().min_by_key(|it| layout.cost_at(it.width())) {
            cheapest.solve(layout, view, workers);
        }
        for island in layout.islands.iter().filter(|island| !island.is_accepted) {
            self.retries.push(Attempt { wanted: island.next, ..island.attempt });
        }
        self.spare_workspaces.push(workspace);
    }
}

/// The solver is large, so it is compiled for one instruction set of each width.
fn batch_solvers(level: Level) -> Vec<Box<dyn BatchSolver>> {
    #[cfg(target_arch = "x86_64")]
    let all = [
        level.as_sse2().map(WideSolver::boxed),
        level.as_avx2().map(WideSolver::boxed),
        level.as_avx512().map(WideSolver::boxed),
    ];
    #[cfg(not(target_arch = "x86_64"))]
    let all = [Some(fearless_simd::dispatch!(level, simd => WideSolver::boxed(simd)))];
    all.into_iter().flatten().collect()
}
