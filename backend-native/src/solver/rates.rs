//! What an island keeps from step to step of the substeps that it needs.

use physics_core::fallback::substeps::Rate;

use super::batching::Attempt;
use crate::tuning::{
    LONGEST_SWING, RATE_DECAY, RATE_RISE, RATE_SLACK, REGULAR_SIZE, RETRY_FACTOR, SPIKE_DECAY,
};

/// The substeps in 1/60 s that an island wants.
#[derive(Clone, Copy, Default)]
pub struct Rates {
    /// However its joints are solved.
    pub general: f32,
    /// If its joints are solved one by one.
    pub joints: f32,
    /// What each of the two has been for a while, leaving out spikes.
    pub sustained: [f32; 2],
    /// For how long its joints have not needed that, in s.
    pub lull: f32,
    /// Whether they were solved directly.
    pub was_direct: bool,
    /// A direct solve finds the load on a new joint at once...
    pub has_new_joint: bool,
    /// ...and closes one that has drifted.
    pub has_drift: bool,
    /// A direct solve was found to cost more than this many times a tree's. Finding out is dear for a
    /// net, so it is remembered, and fades since the net may be cut.
    pub least_cost: f32,
    /// The share of its energy that it has gained from nowhere, and not lost again.
    pub surplus: f32,
}

impl Rates {
    pub fn max(self, other: Self) -> Self {
        Self {
            general: self.general.max(other.general),
            joints: self.joints.max(other.joints),
            sustained: [0, 1].map(|kind| self.sustained[kind].max(other.sustained[kind])),
            lull: self.lull.max(other.lull),
            was_direct: self.was_direct | other.was_direct,
            has_new_joint: self.has_new_joint | other.has_new_joint,
            has_drift: self.has_drift | other.has_drift,
            least_cost: self.least_cost.max(other.least_cost),
            surplus: self.surplus.max(other.surplus),
        }
    }

    /// The rates after an `attempt` at a step of `dt`, which `needed` so many in general and for
    /// its joints. The game allows the `most`.
    ///
    /// They rise at once. Each change moves where the constraints rest, so they fall only slowly
    /// from what has been needed for a while. The spike of a hit is soon forgotten.
    pub fn followed(&self, needed: [f32; 2], attempt: &Attempt, dt: f32, most: f32) -> Self {
        let has_eased = |kind: usize, last: f32| RATE_SLACK * needed[kind] < last;
        let lull = if has_eased(1, self.sustained[1]) { self.lull + dt } else { 0.0 };
        let decays = [RATE_DECAY[0], if lull > LONGEST_SWING { RATE_DECAY[1] } else { 0.0 }];
        let rises = [RATE_RISE, RATE_RISE * (REGULAR_SIZE / attempt.size as f32).max(1.0)];
        // More than the most for joints says that they are beyond reach.
        let most = [most, 2.0 * most];
        let (mut next, mut sustained) = ([self.general, self.joints], self.sustained);
        for (kind, needed) in needed.into_iter().enumerate() {
            let decayed = |last: f32, decay: f32| {
                if has_eased(kind, last) { last / (1.0 + decay * dt) } else { last }
            };
            let ceiling = sustained[kind].max(Rate::BASE.get()) * (1.0 + rises[kind] * dt);
            sustained[kind] =
                decayed(sustained[kind], decays[kind]).max(needed.min(ceiling)).min(most[kind]);
            // A load that has outgrown its rate is likely to go on growing.
            let growth = needed / next[kind].max(attempt.rate.get());
            let kept = decayed(next[kind], SPIKE_DECAY[kind]).max(sustained[kind]);
            next[kind] =
                (needed * growth.clamp(1.0, RETRY_FACTOR).sqrt()).max(kept).min(most[kind]);
        }
        let least_cost = self.least_cost / (1.0 + 0.1 * dt);
        let was_direct = attempt.method.is_direct;
        Self {
            general: next[0],
            joints: next[1],
            sustained,
            lull,
            was_direct,
            least_cost,
            ..Self::default()
        }
    }
}

/// A request that is only a fraction of a substep over a rate makes do with it.
pub fn rate_for(wanted: f32, max_substeps: usize) -> Rate {
    Rate::at_least(wanted - 0.4, max_substeps)
}
