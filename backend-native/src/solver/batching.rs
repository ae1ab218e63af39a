//! Groups the awake islands into batches. How they are grouped changes no result, since they share
//! nothing and each has its own rate of substeps.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use physics_core::fallback::substeps::Rate;
use physics_core::{DenseIndex, Island, JointIndex};

use super::direct::Mechanism;
use super::softness::JointMethod;
use super::view::WorldView;
use crate::tuning::{
    BATCH_SIZE, DIRECT_COST, MAX_DIRECT_COST, MIN_BATCH_SIZE, PREFERRED_DIRECT_COST,
};
use crate::world::graph::Edge;
use crate::world::substep_history::SubstepHistory;

/// One try of an island at the step. A rejected attempt is followed by one with more substeps.
#[derive(Clone, Copy)]
pub struct Attempt {
    /// The island's position among the awake.
    pub position: u32,
    /// Its number of bodies, contacts and joints.
    pub size: u32,
    /// `carried` is the history that the last step left. `wanted` starts as the same, and rises
    /// with each rejected attempt.
    pub carried: SubstepHistory,
    pub wanted: SubstepHistory,
    pub rate: Rate,
    pub method: JointMethod,
}

/// Islands that go through the step together.
struct Batch {
    /// A range of [`Batches::attempts`].
    run: Range<usize>,
    size: usize,
    rate: Rate,
    method: JointMethod,
}

#[derive(Default)]
pub struct Batches {
    pub attempts: Vec<Attempt>,
    batches: Vec<Batch>,
    /// Scratch space, for finding what a direct solve would cost.
    mechanism: Mechanism,
}

impl Batches {
    /// Adds a first attempt for each awake island.
    pub fn admit_awake_islands(&mut self, world: &WorldView<'_>) {
        self.attempts.extend(world.islands.awake().zip(0..).map(|(island, position)| {
            let histories = island.bodies().iter().map(|body| *world.histories.get(body.slot()));
            let carried = histories.reduce(SubstepHistory::max).unwrap_or_default();
            let size = (island.bodies().len() + island.links().len()) as u32;
            Attempt {
                position,
                size,
                carried,
                wanted: carried,
                rate: Rate::BASE,
                method: JointMethod::default(),
            }
        }));
    }

    /// Gives each attempt the cheaper method for its joints, Gauss-Seidel or direct, and the rate
    /// for that.
    pub fn choose_methods(&mut self, world: &WorldView<'_>, slots: &[AtomicU32]) {
        let max = world.settings.max_substeps;
        for attempt in &mut self.attempts {
            let SubstepHistory { general, joints, has_new_joint, has_drift, .. } = attempt.wanted;
            let rate = rate_for(general, attempt.size, max);
            let exceeds_max = joints > max as f32 || attempt.method.is_damped;
            let affordable = if exceeds_max { MAX_DIRECT_COST * max as f32 } else { joints };
            let cost = DIRECT_COST[usize::from(attempt.carried.was_direct)];
            let budget = affordable / (cost * rate.get());
            let budget = if has_new_joint { budget.max(PREFERRED_DIRECT_COST) } else { budget };
            let budget = budget.min(MAX_DIRECT_COST);
            let min_direct_cost = &mut attempt.carried.min_direct_cost;
            let island = world.islands.awake_at(attempt.position as usize);
            let mut can_afford = |budget: f32| {
                if budget <= min_direct_cost.max(1.0) {
                    return false;
                }
                let bodies = island.bodies().iter().zip(0..);
                bodies.for_each(|(body, slot)| slots[body.slot()].store(slot, Relaxed));
                let is_affordable = self.mechanism.analyse(island, world, slots, budget);
                *min_direct_cost = if is_affordable { 0.0 } else { 1.1 * budget };
                is_affordable
            };
            let is_direct = has_machine(island, world) || can_afford(budget);
            let corrects_directly = is_direct || has_drift && can_afford(PREFERRED_DIRECT_COST);
            attempt.method = JointMethod { is_direct, corrects_directly, ..attempt.method };
            attempt.rate = if attempt.method.is_direct {
                rate
            } else {
                rate_for(general.max(joints), attempt.size, max)
            };
        }
    }

    /// Groups the attempts. Returns the batches that so many `threads` should solve together, and
    /// the others.
    pub fn arrange(&mut self, threads: usize) -> (Range<usize>, Range<usize>) {
        // Most islands have the base rate, and so are in order already.
        let (mut plain, mut total) = (0, 0);
        for at in 0..self.attempts.len() {
            let Attempt { rate, method, size, .. } = self.attempts[at];
            total += size as usize * rate.get() as usize;
            if (rate, method) == (Rate::BASE, JointMethod::default()) {
                self.attempts.swap(plain, at);
                plain += 1;
            }
        }
        self.attempts[plain..]
            .sort_unstable_by_key(|attempt| (attempt.rate, attempt.method, attempt.position));

        // Several batches for each thread, so that the threads end together.
        let fair_work = if threads == 1 { usize::MAX } else { total / (4 * threads) };
        self.batches.clear();
        for (at, &Attempt { rate, method, size, .. }) in self.attempts.iter().enumerate() {
            let max = (fair_work / rate.get() as usize).clamp(MIN_BATCH_SIZE, BATCH_SIZE);
            match self.batches.last_mut() {
                Some(last)
                    if (last.rate, last.method) == (rate, method)
                        && last.size + size as usize <= max =>
                {
                    (last.run.end, last.size) = (at + 1, last.size + size as usize);
                }
                _ => {
                    self.batches.push(Batch { run: at..at + 1, size: size as usize, rate, method })
                }
            }
        }
        let is_shared = |batch: &Batch| {
            batch.size > BATCH_SIZE && batch.size * batch.rate.get() as usize > fair_work
        };
        self.batches.sort_unstable_by_key(|batch| (!is_shared(batch), batch.run.start));
        let shared = self.batches.partition_point(is_shared);
        (0..shared, shared..self.batches.len())
    }

    /// The attempts of one batch, which all have the same rate and method.
    pub fn get(&self, batch: usize) -> &[Attempt] {
        &self.attempts[self.batches[batch].run.clone()]
    }
}

fn has_machine(island: &Island<Edge>, world: &WorldView<'_>) -> bool {
    let mut joints = island.links().iter().map(|it| it.payload).filter(|it| !it.kind.is_contact());
    world.has_machines
        && joints.any(|it| world.joints.get(JointIndex(it.index)).machine().is_some())
}

/// The rate for the request of an island of this `size`. One that is only a fraction of a substep over a rate is rounded down to
/// it.
pub fn rate_for(wanted: f32, size: u32, max_substeps: usize) -> Rate {
    let round = if size as usize > BATCH_SIZE { Rate::just_above } else { Rate::at_least };
    round(wanted - 0.4, max_substeps)
}
