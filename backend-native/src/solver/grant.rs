//! Answers an island's substep [requests](super::request): the error control of the solver.
//!
//! A step that turns out to have been far too coarse is rejected, and taken again at a higher rate.

use physics_core::fallback::energy::MAX_SURPLUS;
use physics_core::fallback::substeps::Rate;

use super::batching::rate_for;
use super::island::{BatchIsland, IslandRequests, LOSS_UNIT};
use super::softness::Timing;
use crate::tuning::{
    CLOTH_SIZE, LARGE_ISLAND, LONGEST_RINGING, LONGEST_SWING, MAX_CONSERVED_GAIN, MAX_GAIN,
    MAX_JOINT_LOSS, RATE_DECAY, RATE_HYSTERESIS, RATE_RISE, REGULAR_SIZE, RETRY_FACTOR,
    SPIKE_DECAY, TOUCHING_SWING,
};
use crate::world::substep_history::SubstepHistory;

/// Accepts or rejects the island's step, and sets its next rates.
pub fn next_rates(island: &mut BatchIsland, timing: &Timing, max_substeps: usize) {
    let IslandRequests {
        loads,
        impacts,
        accuracy,
        swing,
        touches,
        stability,
        energy,
        released,
        is_driven,
        has_drift,
        ..
    } = island.requests;
    let (attempt, rate) = (island.attempt, island.attempt.rate.get());
    let for_loss = rate_for_loss(island, timing);
    let gain = if is_driven || energy.scale == 0.0 {
        -1.0
    } else {
        energy.gain / energy.scale - released as f32 * LOSS_UNIT
    };
    let is_conserved = island.requests.is_conserved();
    let surplus =
        (attempt.carried.surplus + if is_conserved { gain.min(0.0) } else { gain }).clamp(0.0, 1.0);
    let has_gained = energy.gain.is_nan() || gain > MAX_GAIN || gain > 0.0 && surplus > MAX_SURPLUS;
    // More substeps mend the gain of a joint, but not that of a contact whose points have gone stale.
    let is_pumped = has_gained && island.requests.has_joints;
    let accuracy = accuracy.max(if touches { swing / TOUCHING_SWING } else { swing });
    let due = island.requests.due_fraction.sqrt();
    let steady = SubstepHistory {
        general: (due * loads[0].on_contacts()).max(accuracy),
        joints: due * loads[1].on_joints(),
        ..SubstepHistory::default()
    };
    // Something is always being hit in a large pile, and all of it would pay.
    let impacts = impacts.map(|wanted| wanted / (1.0 + attempt.size as f32 / LARGE_ISLAND));
    let needed = steady.max(SubstepHistory {
        general: impacts[0].max(if is_pumped { 2.0 * rate } else { 0.0 }),
        joints: impacts[1].max(0.5 * for_loss),
        ..steady
    });

    // More substeps do not stiffen the joints of a direct solve, so only the general rate
    // rejects its step.
    let is_coarse = |needed: f32| needed > RETRY_FACTOR * rate;
    let substeps = |rate: Rate| rate.substeps(timing.dt);
    let can_refine = |needed: f32| {
        substeps(rate_for(needed, attempt.size, max_substeps)) > substeps(attempt.rate)
    };
    let can_switch =
        needed.joints > max_substeps as f32 && attempt.wanted.joints <= max_substeps as f32;
    let retries = is_coarse(needed.general) && can_refine(needed.general)
        || !timing.method.is_direct
            && is_coarse(needed.joints)
            && (can_refine(needed.joints) || can_switch);
    // Damping loses far more than a small gain, which conservation takes back anyway.
    let is_unstable = stability > 1.0 || is_pumped && !(is_conserved && gain < MAX_CONSERVED_GAIN);
    let must_damp = !retries && is_unstable && !timing.method.is_damped;
    island.is_accepted = !retries && !must_damp;
    island.next = if island.is_accepted {
        let steady = [steady.general, steady.joints.max(for_loss)];
        let rates = next_history(steady, island, timing.dt, max_substeps as f32);
        let excess = if has_gained && !is_conserved { gain } else { 0.0 };
        island.excess_energy = excess * energy.scale;
        let surplus = if excess > 0.0 { attempt.carried.surplus } else { surplus };
        SubstepHistory { has_drift, surplus, is_jerked: !is_conserved, ..rates }
    } else {
        // A stack that rings may end the next attempt unloaded, and would lose its rate at once.
        island.attempt.carried.general = attempt.carried.general.max(steady.general);
        needed.max(attempt.wanted)
    };
    island.attempt.method.is_damped |= must_damp;
}

/// The rate at which the damping of the island's joints takes no more energy than it may. That
/// loss falls with the cube of the rate. Beside what a contact takes, it does not matter.
fn rate_for_loss(island: &BatchIsland, timing: &Timing) -> f32 {
    let IslandRequests { loss, touches, is_driven, .. } = island.requests;
    if loss == 0 || touches {
        return 0.0;
    }
    let (size, [free, hanging, driven]) = (island.attempt.size as f32, MAX_JOINT_LOSS);
    let scale = size / CLOTH_SIZE;
    let allowed = match (is_driven, island.boundary.velocity.is_some()) {
        (true, _) => driven * 0.5 * size,
        (false, true) => hanging * 0.5 * size,
        (false, false) => free * (1.0 + scale * scale * scale),
    };
    libm::cbrtf(loss as f32 * LOSS_UNIT / allowed) / (60.0 * timing.period)
}

/// The history after an accepted step of `dt`, which `needed` these rates in
/// general and for its joints. The game allows a rate of `max`.
///
/// Rates rise at once. Each change moves where the constraints rest, so a sustained rate falls
/// only slowly. The spike of an impact is soon forgotten.
fn next_history(needed: [f32; 2], island: &BatchIsland, dt: f32, max: f32) -> SubstepHistory {
    let (attempt, has_joints) = (&island.attempt, island.requests.has_joints);
    let old = &attempt.carried;
    let has_eased = |kind: usize, last: f32| RATE_HYSTERESIS * needed[kind] < last;
    let quiet_times = [0, 1].map(|kind| {
        if has_eased(kind, old.sustained[kind]) { old.quiet_times[kind] + dt } else { 0.0 }
    });
    let holds = [if has_joints { LONGEST_RINGING } else { 0.0 }, LONGEST_SWING];
    let decays =
        [0, 1].map(|kind| if quiet_times[kind] > holds[kind] { RATE_DECAY[kind] } else { 0.0 });
    let rises = [RATE_RISE[0], RATE_RISE[1] * (REGULAR_SIZE / attempt.size as f32).max(1.0)];
    // A rate above `max` for the joints says that Gauss-Seidel cannot hold them.
    let max = [max, 2.0 * max];
    let (mut next, mut sustained) = ([old.general, old.joints], old.sustained);
    for (kind, needed) in needed.into_iter().enumerate() {
        let decayed = |last: f32, decay: f32| {
            if has_eased(kind, last) { last / (1.0 + decay * dt) } else { last }
        };
        let ceiling = sustained[kind].max(Rate::BASE.get()) * (1.0 + rises[kind] * dt);
        sustained[kind] =
            decayed(sustained[kind], decays[kind]).max(needed.min(ceiling)).min(max[kind]);
        // A load that has outgrown its rate is likely to go on growing.
        let growth = needed / next[kind].max(attempt.rate.get());
        let kept = decayed(next[kind], SPIKE_DECAY[kind]).max(sustained[kind]);
        next[kind] = (needed * growth.clamp(1.0, RETRY_FACTOR).sqrt()).max(kept).min(max[kind]);
    }
    let min_direct_cost = old.min_direct_cost / (1.0 + 0.1 * dt);
    let was_direct = attempt.method.is_direct;
    SubstepHistory {
        general: next[0],
        joints: next[1],
        sustained,
        quiet_times,
        was_direct,
        min_direct_cost,
        ..SubstepHistory::default()
    }
}
