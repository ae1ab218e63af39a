//! How much work an island gets: the solves in each substep, and the iterations in each solve.

use physics_core::fallback::substeps::{JointRequest, Rate, STANDARD_GRAVITY};

use crate::OdeBackend;
use crate::island::Island;
use crate::mending::Tear;
use crate::solve::Span;
use crate::tuning::{
    EASY_LEVERAGE, EASY_LOAD_RATIO, EFFORT_BUDGET, HIT_EFFORT, ITERATIONS, JOINT_SLACK,
    MAX_FORESEEN_RATIO, MAX_LEVER_EFFORT, MAX_PIECES, MAX_TURN, MIN_SUBSTEPS,
};

impl OdeBackend {
    /// QuickStep starts cold, and the iterations that it needs to hold up a load grow with the load
    /// ratio. A tall body that lands flat needs many to stay upright, and so does a joint with a
    /// long lever. Small islands can afford them.
    pub(crate) fn iterations(&self, island: &Island, span: Span) -> u32 {
        let affordable = EFFORT_BUDGET / island.bodies.len() as f32;
        if affordable <= 1.0 {
            return ITERATIONS as u32;
        }
        let load =
            if span.is_instant() { HIT_EFFORT } else { self.load_ratio(island) / EASY_LOAD_RATIO };
        let leverage = island.joints.iter().map(|&joint| self.leverage(joint)).fold(0.0, f32::max);
        let wanted = load.max((leverage / EASY_LEVERAGE).min(MAX_LEVER_EFFORT));
        (ITERATIONS * wanted.clamp(1.0, affordable)) as u32
    }

    /// The most weights of its own that a body bore at a contact in the last solve, or may have to
    /// bear of a heavier one.
    fn load_ratio(&self, island: &Island) -> f32 {
        let mass = |body| self.bodies[body].spec.mass.mass;
        let masses = island.bodies.iter().map(|&body| mass(body));
        let ratio = masses.clone().fold(0.0, f32::max) / masses.fold(f32::MAX, f32::min);
        let borne = island.contacts.iter().map(|&contact| &self.contacts[contact]).map(|contact| {
            let moving = contact.bodies.into_iter().filter(|&body| self.bodies[body].is_dynamic());
            let weight = moving.map(mass).fold(f32::MAX, f32::min) * STANDARD_GRAVITY;
            contact.last_force.length() as f32 * contact.points.len() as f32 / weight
        });
        borne.fold(ratio.min(MAX_FORESEEN_RATIO), f32::max)
    }

    /// What its joints request for a whole substep, by the [shared rule](physics_core::fallback::substeps).
    pub(crate) fn joint_pieces(&mut self, island: &Island) -> f64 {
        let most = self.settings.max_substeps.min((MIN_SUBSTEPS * MAX_PIECES) as usize);
        let requests = island.joints.iter().map(|&joint| self.joints[joint].request);
        let mut request = requests.fold(JointRequest::default(), JointRequest::max);
        if self.clock.substep == self.clock.first_substep {
            let closed = island.joints.iter().filter(|&&it| self.joints[it].tear == Tear::Closed);
            let needs = closed.map(|&joint| self.review(joint)).map(|review| JointRequest {
                load: request.load.max(Rate::BASE.get()) * (review.overload / JOINT_SLACK).sqrt(),
                motion: review.motion_rate(),
            });
            let needed = needs.fold(JointRequest::default(), JointRequest::max);
            request = request.followed(needed, self.clock.dt as f32, most);
            island.joints.iter().for_each(|&joint| self.joints[joint].request = request);
        }
        request.rate(most).substeps(self.clock.substep_length() as f32).min(most) as f64
    }

    /// For the `duration` that is left of a substep, which as a whole needs `least`. ODE takes
    /// contacts and joints to move in straight lines, so a fast spin would swing a corner through a
    /// wall, or pull a joint apart.
    pub(crate) fn pieces(&self, island: &Island, duration: f64, least: f64) -> f64 {
        if island.contacts.is_empty() && island.joints.is_empty() {
            return 1.0;
        }
        let swinging = island.bodies.iter().map(|&body| &self.bodies[body]).filter(|body| {
            let mut colliders = body.colliders.iter().map(|&collider| &self.colliders[collider]);
            !body.joints.is_empty() || colliders.any(|it| it.swing(body, duration) > 0.0)
        });
        let spin = swinging.map(|body| body.twist.angular.length()).fold(0.0, f64::max);
        let whole = self.clock.substep_length();
        let most = MAX_PIECES.min(self.settings.max_substeps as u32 / self.clock.substeps).max(1);
        let longest = (MAX_TURN / spin).min(whole / least).max(whole / f64::from(most));
        // What is left is a whole number of pieces but for rounding.
        (duration / longest - 1e-6).ceil().max(1.0)
    }
}
