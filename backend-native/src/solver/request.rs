//! The substeps that the constraints of an island request, and what it is granted.
//!
//! Requests are made after a step, from what happened in it. A step that turns out to have been
//! far too coarse is taken again at a higher rate, as in any integrator with error control.

use physics_core::fallback::substeps::{Rate, STANDARD_GRAVITY, TIGHTEST};

use super::energy::Energy;
use super::layout::IslandEntry;
use super::loads::{Load, Loads};
use super::rates::{Rates, rate_for};
use super::sides::Sides;
use super::softness::Timing;
use super::tables::SharedTables;
use crate::lanes::{Real, Simd};
use crate::tuning::{
    IMPACT_CROWD, LOSS_CROWD, MAX_GAIN, MAX_JOINT_LOSS, MAX_SURPLUS, RETRY_FACTOR,
};

/// What the constraints of a bundle request.
pub struct Request<S: Simd> {
    /// The deflection that each one's load would settle at, and its tolerance, in m.
    pub deflection: Real<S>,
    pub tolerance: Real<S>,
    /// Its load, in N.
    pub force: Real<S>,
    /// The factor on the rate that the impacts of this step needed.
    pub impact: Real<S>,
    /// As in a [`Load`].
    pub looseness: Real<S>,
    /// For joints.
    pub motion: Option<Motion<S>>,
}

/// What the motion of joints needs.
pub struct Motion<S: Simd> {
    /// The factor on the rate that follows it well.
    pub accuracy: Real<S>,
    /// The factor on the rate below which it is unstable.
    pub stability: Real<S>,
}

impl<S: Simd> Request<S> {
    /// Hands the requests of the first so many `lanes` to their `islands`.
    #[inline(always)]
    pub fn submit(
        &self,
        sides: &Sides<S>,
        lanes: usize,
        islands: &mut [IslandEntry],
        tables: &SharedTables<'_>,
    ) {
        let rate = 1.0 / (60.0 * tables.timing.period);
        // Most constraints would do with the base rate.
        let base = self.force.constant((Rate::BASE.get() / rate).min(1.0));
        let mut is_notable = self.deflection.above(self.tolerance * base * base * TIGHTEST)
            | self.impact.above(base);
        if let Some(Motion { accuracy, .. }) = self.motion {
            is_notable = is_notable | accuracy.above(base);
        }
        if !is_notable.any() {
            return;
        }
        let load_ratio = self.force * sides.greatest_inverse_mass() * (1.0 / STANDARD_GRAVITY);
        // A joint's spring is lightly damped, and overshoots under a sudden load.
        let load_ratio =
            if self.motion.is_some() { (load_ratio * 1.7).at_least(10.0) } else { load_ratio };
        let notable = is_notable.keep(base);
        for lane in (0..lanes).filter(|&lane| notable.lane(lane) > 0.0) {
            let requests = &mut islands[sides.island(lane, tables)].requests;
            let (kind, support) = (usize::from(self.motion.is_some()), sides.support(lane, tables));
            // A joint need be no tighter than the contact that presses on its body.
            let is_pressed = self.motion.is_some() && support.is_pressed;
            let load = Load {
                deflection: self.deflection.lane(lane),
                tolerance: self.tolerance.lane(lane),
                ratio: load_ratio.lane(lane),
                looseness: if is_pressed { 1.0 } else { self.looseness.lane(lane) },
                support,
            };
            requests.loads[kind].add(&load, rate);
            requests.force = requests.force.max(self.force.lane(lane));
            requests.impacts[kind] = requests.impacts[kind].max(rate * self.impact.lane(lane));
            if let Some(motion) = &self.motion {
                requests.accuracy = requests.accuracy.max(rate * motion.accuracy.lane(lane));
                requests.stability = requests.stability.max(motion.stability.lane(lane));
            }
        }
    }
}

/// The requests of an island.
#[derive(Clone, Copy, Default)]
pub struct Requests {
    /// Of its contacts and of its joints, in substeps in 1/60 s.
    loads: [Loads; 2],
    impacts: [f32; 2],
    accuracy: f32,
    /// The greatest of the loads, in N, and the share of it that is no [jam](super::crush).
    pub force: f32,
    pub due_share: f32,
    /// As in [`Motion`].
    stability: f32,
    /// Zero unless it has joints.
    pub energy: Energy,
    /// The share of that energy which its joints' damping takes in a second, in [`LOSS_UNIT`]s.
    /// Whole numbers have one sum in any order.
    loss: u64,
    /// Likewise the share that its springs gave back in the step.
    released: u64,
    /// Whether any of its contacts pushed.
    pub touches: bool,
    /// Whether a motor, a spring, a belt or a kinematic body may have given it energy.
    pub is_driven: bool,
    /// Whether a joint has a limit or friction, which may take energy.
    pub has_stops: bool,
    /// Whether its momentum is [conserved](super::conservation).
    pub is_isolated: bool,
    /// Whether a joint has drifted.
    pub has_drift: bool,
}

const LOSS_UNIT: f32 = 1e-9;

impl Requests {
    pub fn new(is_driven: bool) -> Self {
        Self { is_driven, due_share: 1.0, ..Self::default() }
    }

    /// Whether it has joints, and neither a contact nor a drive has changed its energy.
    pub fn is_passive_mechanism(&self) -> bool {
        self.energy.scale > 0.0 && !self.touches && !self.is_driven
    }

    /// For a joint whose damping takes this `power`.
    pub fn add_loss(&mut self, power: f32) {
        self.loss = self.loss.saturating_add(self.in_units(power));
    }

    /// For a spring that gave back this much `energy`.
    pub fn add_release(&mut self, energy: f32) {
        self.released = self.released.saturating_add(self.in_units(energy));
    }

    fn in_units(&self, energy: f32) -> u64 {
        (energy / (self.energy.scale * LOSS_UNIT)) as u64
    }
}

impl IslandEntry {
    /// Accepts its step or not, and sets its next rates.
    pub fn grant(&mut self, timing: &Timing, max_substeps: usize) {
        let Requests {
            loads,
            impacts,
            accuracy,
            stability,
            energy,
            released,
            is_driven,
            has_drift,
            ..
        } = self.requests;
        let (attempt, rate) = (self.attempt, self.attempt.rate.get());
        let for_loss = self.rate_for_loss(timing);
        let gain = if is_driven || energy.scale == 0.0 {
            -1.0
        } else {
            energy.gain / energy.scale - released as f32 * LOSS_UNIT
        };
        let is_conserved = self.requests.is_isolated && self.requests.is_passive_mechanism();
        let surplus = (attempt.carried.surplus + if is_conserved { gain.min(0.0) } else { gain })
            .clamp(0.0, 1.0);
        let has_gained =
            energy.gain.is_nan() || gain > MAX_GAIN || gain > 0.0 && surplus > MAX_SURPLUS;
        let due = self.requests.due_share.sqrt();
        let steady = Rates {
            general: (due * loads[0].on_contacts()).max(accuracy),
            joints: due * loads[1].on_joints(),
            ..Rates::default()
        };
        // Something is always being hit in a large pile, and all of it would pay.
        let impacts = impacts.map(|wanted| wanted / (1.0 + attempt.size as f32 / IMPACT_CROWD));
        let needed = steady.max(Rates {
            general: impacts[0].max(if has_gained { 2.0 * rate } else { 0.0 }),
            joints: impacts[1].max(0.5 * for_loss),
            ..steady
        });

        // The joints of a direct solve give way only to what the rate is too low for.
        let is_coarse = |needed: f32| needed > RETRY_FACTOR * rate;
        let substeps = |rate: Rate| rate.substeps(timing.dt);
        let can_refine =
            |needed: f32| substeps(rate_for(needed, max_substeps)) > substeps(attempt.rate);
        let can_switch =
            needed.joints > max_substeps as f32 && attempt.wanted.joints <= max_substeps as f32;
        let retries = is_coarse(needed.general) && can_refine(needed.general)
            || !timing.method.is_direct
                && is_coarse(needed.joints)
                && (can_refine(needed.joints) || can_switch);
        let must_damp = !retries && (stability > 1.0 || has_gained) && !timing.method.is_damped;
        self.is_accepted = !retries && !must_damp;
        self.next = if self.is_accepted {
            let steady = [steady.general, steady.joints.max(for_loss)];
            let rates = attempt.carried.followed(steady, &attempt, timing.dt, max_substeps as f32);
            Rates { has_drift, surplus, ..rates }
        } else {
            needed.max(attempt.wanted)
        };
        self.attempt.method.is_damped |= must_damp;
    }

    /// The substeps in 1/60 s at which the damping of its joints takes no more energy than it may.
    /// That falls with the cube of the rate. Beside what a contact takes, it does not matter.
    fn rate_for_loss(&self, timing: &Timing) -> f32 {
        let Requests { loss, touches, is_driven, .. } = self.requests;
        if loss == 0 || touches {
            return 0.0;
        }
        let (size, [free, hanging, driven]) = (self.attempt.size as f32, MAX_JOINT_LOSS);
        let crowd = size / LOSS_CROWD;
        let allowed = match (is_driven, self.anchors.velocity.is_some()) {
            (true, _) => driven * 0.5 * size,
            (false, true) => hanging * 0.5 * size,
            (false, false) => free * (1.0 + crowd * crowd * crowd),
        };
        libm::cbrtf(loss as f32 * LOSS_UNIT / allowed) / (60.0 * timing.period)
    }
}
