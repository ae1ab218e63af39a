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
mod gyroscope;
mod joint;
mod schedule;
mod sides;
mod softness;

use std::ops::Range;
use std::sync::atomic::AtomicU32;

use fearless_simd::{Level, dispatch};
use physics_core::{BodyIndex, Islands, JointIndex, Pair, Report, Step};

use crate::bodies::{Activity, Body, Travel};
use crate::colouring::Edge;
use crate::contacts::{Contact, ContactId};
use crate::joints::Joint;
use crate::lanes::Simd;
use crate::shared::{Shared, SharedSlots};
use crate::tuning::{BATCH_SIZE, SUBSTEPS};
use crate::workers::{Findings, Workers};
use batch::Workspace;

/// What the solver reads and writes of the world.
pub struct Scene<'a> {
    pub step: &'a Step<'a>,
    pub bounce_threshold: f32,
    pub islands: &'a Islands<Edge>,
    pub activity: &'a [Activity],
    pub bodies: SharedSlots<'a, BodyIndex, Body>,
    pub travel: Shared<'a, Travel>,
    pub contacts: SharedSlots<'a, ContactId, Contact>,
    pub joints: SharedSlots<'a, JointIndex, Joint>,
}

impl Scene<'_> {
    /// The length of a substep, `h` in the formulas.
    #[inline(always)]
    fn substep(&self) -> f32 {
        self.step.dt / SUBSTEPS as f32
    }
}

/// The solver, whatever its lanes.
pub trait Solver: Send + Sync {
    /// Also reports the pairs that began or ceased to touch.
    fn solve(&mut self, scene: &Scene<'_>, report: &mut Report, workers: Workers);
}

pub fn for_level(level: Level) -> Box<dyn Solver> {
    dispatch!(level, simd => Box::new(LaneSolver::new(simd)))
}

struct LaneSolver<S: Simd> {
    simd: S,
    /// Runs of the awake islands, with their sizes.
    batches: Vec<(Range<usize>, usize)>,
    /// Each awake body's slot in its batch. Only that batch's thread writes or reads it.
    slots: Vec<AtomicU32>,
    spare_workspaces: Findings<Workspace<S>>,
    /// Each with whether it touches now.
    changed_pairs: Findings<(Pair, bool)>,
}

impl<S: Simd> LaneSolver<S> {
    fn new(simd: S) -> Self {
        let (batches, slots, spare_workspaces, changed_pairs) = Default::default();
        Self { simd, batches, slots, spare_workspaces, changed_pairs }
    }

    /// How islands are dealt changes no result, since they share nothing.
    fn deal_batches(&mut self, islands: &Islands<Edge>) {
        self.batches.clear();
        for (position, island) in islands.awake().enumerate() {
            let size = island.bodies().len() + island.links().len();
            match self.batches.last_mut() {
                Some((run, total)) if *total + size <= BATCH_SIZE => {
                    (run.end, *total) = (position + 1, *total + size)
                }
                _ => self.batches.push((position..position + 1, size)),
            }
        }
    }
}

impl<S: Simd> Solver for LaneSolver<S> {
    fn solve(&mut self, scene: &Scene<'_>, report: &mut Report, workers: Workers) {
        self.slots.resize_with(scene.activity.len(), AtomicU32::default);
        self.deal_batches(scene.islands);
        workers.for_each(&self.batches, 1, |(islands, size)| {
            let mut workspace =
                self.spare_workspaces.pop().unwrap_or_else(|| Workspace::new(self.simd));
            let helpers = if *size > BATCH_SIZE { workers } else { Workers::ALONE };
            workspace.plan(scene, islands.clone(), &self.slots);
            workspace.solve(scene, &self.changed_pairs, helpers);
            self.spare_workspaces.push(workspace);
        });
        for (pair, touches) in self.changed_pairs.drain_sorted(|&(pair, _)| pair) {
            report.note(pair, !touches, touches);
        }
    }
}
