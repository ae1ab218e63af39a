//! How many substeps and passes an island with joints gets.
//!
//! Rapier starts its joints cold in each substep. Where its passes do not converge, as when a light
//! link holds a heavy load, the joints open, and the forces that close them do work and whip the
//! links about. So each joint requests work by the [shared rule](physics_core::fallback::substeps), and its
//! island is granted the greatest request.

use physics_core::JointIndex;
use physics_core::fallback::substeps::{JointRequest, Rate};
use rapier3d::prelude::RigidBodyHandle;

use crate::RapierBackend;
use crate::tuning::{
    MAX_JOINT_PASSES, MAX_RATE, MIN_PASS_ALLOWANCE, PASS_BUDGET, PASSES_AT_BASE_RATE,
};

/// What a jointed body's island was last granted.
#[derive(Clone, Copy, Default)]
pub(crate) struct Grant {
    pub request: JointRequest,
    pub substeps: usize,
    /// The number of the step that it is for.
    step: u64,
}

impl RapierBackend {
    /// Sets the substeps and passes of the awake bodies that have joints.
    pub(crate) fn grant_substeps(&mut self, dt: f32) {
        let (mut island, mut joints) = (Vec::new(), Vec::new());
        for place in 0..self.awake.len() {
            let record = &self.bodies[self.awake[place]];
            if record.joints.is_empty() || record.grant.step == self.step_number {
                continue;
            }
            self.gather_island(self.awake[place], &mut island, &mut joints);
            let grants = island.iter().map(|&body| self.bodies[body].grant.request);
            let mut last = grants.fold(JointRequest::default(), JointRequest::max);
            let holds_on = |&joint: &JointIndex| self.dynamic_sides(joint).count() == 1;
            if last == JointRequest::default() && joints.iter().any(holds_on) {
                last.load = self.first_request(&island);
            }
            let needs = joints.iter().map(|&joint| self.review_joint(joint, last));
            let needed = needs.fold(JointRequest::default(), JointRequest::max);
            let passes = joints.iter().map(|&joint| self.joints[joint].passes).max().unwrap_or(0);
            self.grant(&island, last.followed(needed, dt, self.max_rate()), passes, dt);
        }
    }

    /// Before its joints have opened, the lightest body of an `island` that hangs is taken to bear
    /// all of it.
    fn first_request(&self, island: &[RigidBodyHandle]) -> f32 {
        let masses = island.iter().map(|&body| self.bodies[body].spec.mass.mass);
        let load_ratio = masses.clone().sum::<f32>() / masses.fold(f32::MAX, f32::min);
        (Rate::BASE.get() * libm::cbrtf(load_ratio)).min(self.max_rate() as f32)
    }

    /// Lists the bodies that Rapier solves together with `seed`, and their joints.
    fn gather_island(
        &mut self,
        seed: RigidBodyHandle,
        island: &mut Vec<RigidBodyHandle>,
        joints: &mut Vec<JointIndex>,
    ) {
        island.clear();
        joints.clear();
        let mut stack = vec![seed];
        while let Some(body) = stack.pop() {
            let step = self.step_number;
            if !self.is_dynamic(body)
                || std::mem::replace(&mut self.bodies[body].grant.step, step) == step
            {
                continue;
            }
            island.push(body);
            for &joint in &self.bodies[body].joints {
                if self.dynamic_sides(joint).next() == Some(body) {
                    joints.push(joint);
                }
                stack.extend(self.dynamic_sides(joint));
            }
            let colliders = self.world.bodies[body].colliders().iter();
            let pairs = colliders.flat_map(|&own| self.world.narrow_phase.contact_pairs_with(own));
            for pair in pairs.filter(|pair| pair.has_any_active_contact() && self.is_live(pair)) {
                stack.extend([pair.collider1, pair.collider2].map(|it| self.colliders[it].body));
            }
        }
    }

    /// Its motors and welds need `least_passes`, whatever their load.
    fn grant(
        &mut self,
        island: &[RigidBodyHandle],
        request: JointRequest,
        least_passes: usize,
        dt: f32,
    ) {
        let base = self.world.integration_parameters.num_solver_iterations;
        let rate = request.rate(self.max_rate());
        let wanted = if rate > Rate::BASE { rate.substeps(dt) } else { 0 };
        let substeps = wanted.max(base);

        // Substeps alone would close the joints, but leave them fluttering.
        let load = Rate::at_least(request.load, self.max_rate()).get() / Rate::BASE.get();
        let allowed = (PASS_BUDGET / island.len()).clamp(MIN_PASS_ALLOWANCE, MAX_JOINT_PASSES);
        let passes = ((PASSES_AT_BASE_RATE * load * load) as usize)
            .saturating_sub(1)
            .min(allowed)
            .max(least_passes);

        for &handle in island {
            let record = &mut self.bodies[handle];
            if !record.joints.is_empty() {
                (record.grant.request, record.grant.substeps) = (request, substeps);
                self.set_extra_work(handle, substeps - base, passes);
            }
        }
    }

    pub(crate) fn max_rate(&self) -> usize {
        MAX_RATE.min(self.settings.max_substeps)
    }

    /// For a body that has lost its last joint.
    pub(crate) fn revoke_grant(&mut self, handle: RigidBodyHandle) {
        self.bodies[handle].grant = Grant::default();
        self.set_extra_work(handle, 0, 0);
    }

    /// Any change to a body makes Rapier rebuild its solver's tables.
    fn set_extra_work(&mut self, handle: RigidBodyHandle, substeps: usize, passes: usize) {
        let body = &self.world.bodies[handle];
        if (body.additional_solver_iterations(), body.additional_pgs_iterations())
            != (substeps, passes)
        {
            let body = &mut self.world.bodies[handle];
            body.set_additional_solver_iterations(substeps);
            body.set_additional_pgs_iterations(passes);
        }
    }
}
