//! Groups the awake islands into batches. How they are grouped changes no result, since they share
//! nothing and each has its own rate of substeps.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use physics_core::DenseIndex;
use physics_core::fallback::substeps::Rate;

use super::Scene;
use super::direct::Mechanism;
use super::rates::{Rates, rate_for};
use crate::tuning::{
    BATCH_SIZE, DIRECT_COST, LEAST_BATCH_SIZE, MOST_DIRECT_COST, PREFERRED_DIRECT_COST,
};

/// How the joints of an island are solved.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Method {
    /// Whether [all at once](super::direct).
    pub is_direct: bool,
    /// Likewise in the position correction.
    pub corrects_directly: bool,
    /// Whether they move too fast for the most substeps allowed. Then they only hold velocities,
    /// which cannot add energy, and leave their errors to the position correction.
    pub is_damped: bool,
}

/// An island that is to take the step.
#[derive(Clone, Copy)]
pub struct Attempt {
    /// Among the awake.
    pub position: u32,
    /// Of bodies, contacts and joints.
    pub size: u32,
    /// What the last step left it, and what this attempt is for.
    pub carried: Rates,
    pub wanted: Rates,
    pub rate: Rate,
    pub method: Method,
}

/// Islands that go through the step together.
struct Batch {
    /// A run of [`Batches::attempts`].
    run: Range<usize>,
    size: usize,
    rate: Rate,
    method: Method,
}

#[derive(Default)]
pub struct Batches {
    pub attempts: Vec<Attempt>,
    batches: Vec<Batch>,
    /// For finding what a direct solve would cost.
    mechanism: Mechanism,
}

impl Batches {
    /// Adds a first attempt for each awake island.
    pub fn admit_awake_islands(&mut self, scene: &Scene<'_>) {
        self.attempts.extend(scene.islands.awake().zip(0..).map(|(island, position)| {
            let rates = island.bodies().iter().map(|body| *scene.rates.get(body.slot()));
            let carried = rates.fold(Rates::default(), Rates::max);
            let size = (island.bodies().len() + island.links().len()) as u32;
            Attempt {
                position,
                size,
                carried,
                wanted: carried,
                rate: Rate::BASE,
                method: Method::default(),
            }
        }));
    }

    /// Gives each attempt the cheaper of the two ways to hold its joints, and the rate for that.
    pub fn choose_methods(&mut self, scene: &Scene<'_>, slots: &[AtomicU32]) {
        let most = scene.settings.max_substeps;
        for attempt in &mut self.attempts {
            let Rates { general, joints, has_new_joint, has_drift, .. } = attempt.wanted;
            let rate = rate_for(general, most);
            let is_beyond_reach = joints > most as f32 || attempt.method.is_damped;
            let affordable = if is_beyond_reach { MOST_DIRECT_COST * most as f32 } else { joints };
            let cost = DIRECT_COST[usize::from(attempt.carried.was_direct)];
            let budget = affordable / (cost * rate.get());
            let budget = if has_new_joint { budget.max(PREFERRED_DIRECT_COST) } else { budget };
            let budget = budget.min(MOST_DIRECT_COST);
            let least_cost = &mut attempt.carried.least_cost;
            let island = scene.islands.awake_at(attempt.position as usize);
            let mut can_afford = |budget: f32| {
                if budget <= least_cost.max(1.0) {
                    return false;
                }
                let bodies = island.bodies().iter().zip(0..);
                bodies.for_each(|(body, slot)| slots[body.slot()].store(slot, Relaxed));
                let is_affordable = self.mechanism.analyse(island, scene, slots, budget);
                *least_cost = if is_affordable { 0.0 } else { 1.1 * budget };
                is_affordable
            };
            let is_direct = can_afford(budget);
            let corrects_directly = is_direct || has_drift && can_afford(PREFERRED_DIRECT_COST);
            attempt.method = Method { is_direct, corrects_directly, ..attempt.method };
            attempt.rate =
                if attempt.method.is_direct { rate } else { rate_for(general.max(joints), most) };
        }
    }

    /// Groups the attempts. Returns the batches that so many `threads` should share, and the others.
    pub fn arrange(&mut self, threads: usize) -> (Range<usize>, Range<usize>) {
        // Most islands have the base rate, and so are in order already.
        let (mut plain, mut total) = (0, 0);
        for at in 0..self.attempts.len() {
            let Attempt { rate, method, size, .. } = self.attempts[at];
            total += size as usize * rate.get() as usize;
            if (rate, method) == (Rate::BASE, Method::default()) {
                self.attempts.swap(plain, at);
                plain += 1;
            }
        }
        self.attempts[plain..]
            .sort_unstable_by_key(|attempt| (attempt.rate, attempt.method, attempt.position));

        // Several for each thread, so that they end together.
        let fair_share = if threads == 1 { usize::MAX } else { total / (4 * threads) };
        self.batches.clear();
        for (at, &Attempt { rate, method, size, .. }) in self.attempts.iter().enumerate() {
            let most = (fair_share / rate.get() as usize).clamp(LEAST_BATCH_SIZE, BATCH_SIZE);
            match self.batches.last_mut() {
                Some(last)
                    if (last.rate, last.method) == (rate, method)
                        && last.size + size as usize <= most =>
                {
                    (last.run.end, last.size) = (at + 1, last.size + size as usize);
                }
                _ => {
                    self.batches.push(Batch { run: at..at + 1, size: size as usize, rate, method })
                }
            }
        }
        let is_shared = |batch: &Batch| {
            batch.size > BATCH_SIZE && batch.size * batch.rate.get() as usize > fair_share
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
