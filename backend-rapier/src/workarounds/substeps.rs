//! How many substeps and solver iterations each island gets, and how fast its joints close.
//!
//! - **Rapier** does not warm start joints. Where its iterations do not converge, as when a light
//!   link holds a heavy load, joints open, and the forces that close them whip the links about.
//! - **The contract** has joints hold without tuning, and stacks rest while `dt` varies.
//! - **The adapter** lets each joint request work by the [shared rule](physics_core::fallback::substeps),
//!   and gives each island its greatest request.
//!
//! Rapier also moves a kinematic body with the island that does the most work, so any other on it
//! would meet it where the step ends. All that a moving kinematic body carries is therefore one island.

use std::mem::replace;

use physics_core::fallback::substeps::{JointStatus, Rate, SubstepRequest};
use physics_core::{BodyState, JointIndex};
use rapier3d::prelude::RigidBodyHandle;
use rustc_hash::FxHashMap;

use super::reactions::last_impulse;
use crate::scene::Scene;
use crate::tuning::*;
use crate::{bodies, joints, queries};

/// Rapier warm starts contacts from the last substep, whatever its length was, so a stack jumps when
/// the step shortens. Varying the number of substeps keeps their length steady.
pub fn set_base_count(scene: &mut Scene, mean_dt: &mut f32, dt: f32) {
    *mean_dt += MEAN_DT_WEIGHT * (dt - *mean_dt);
    let substeps = libm::roundf(SUBSTEPS as f32 * dt / *mean_dt) as usize;
    let most = MAX_SUBSTEPS.min(scene.settings.max_substeps);
    let parameters = &mut scene.world.integration_parameters;
    (parameters.dt, parameters.num_solver_iterations) = (dt, substeps.clamp(1, most));
}

/// Sets the substeps and iterations of the awake islands that have joints.
pub fn assign_to_islands(scene: &mut Scene, dt: f32) {
    let (mut island, max_rate) = (Island::default(), MAX_RATE.min(scene.settings.max_substeps));
    while let Some(body) = scene.fellow_travellers.pop() {
        if scene.world.bodies.contains(body) && scene.bodies[body].joints.is_empty() {
            scene.bodies[body].is_on_seams = false;
            bodies::set_extra_work(scene, body, 0, 0);
        }
    }
    let is_jointed = |&body: &_| scene.is_dynamic(body) && !scene.bodies[body].joints.is_empty();
    let mut seeds = Vec::from_iter(scene.awake.iter().copied().filter(is_jointed));
    for joint in seeds.iter().flat_map(|&body| &scene.bodies[body].joints) {
        let [one, other] = scene.joints[*joint].sides;
        let links = [(one, other), (other, one)].into_iter();
        for (carrier, body) in links.filter(|link| scene.is_moving_kinematic(link.0)) {
            island.hung_from.entry(carrier).or_default().push(body);
        }
    }
    if !seeds.is_empty() {
        // Carriers come first, as only they find what has no contact with them yet.
        seeds.splice(..0, scene.awake.iter().copied().filter(|&it| scene.is_moving_kinematic(it)));
    }
    for seed in seeds {
        if scene.bodies[seed].substeps.step == scene.step_number {
            continue;
        }
        island.gather(scene, seed, dt);
        if island.joints.is_empty() {
            island.bodies.iter().for_each(|&body| bodies::set_extra_work(scene, body, 0, 0));
            continue;
        }
        let last = island.last_request(scene, max_rate);
        let needs = island.joints.iter().map(|&joint| assess_joint(scene, joint, last, max_rate));
        let request = last.updated(SubstepRequest::greatest(needs), dt, max_rate);
        island.assign(scene, request, max_rate, dt);
    }
}

/// The bodies that Rapier solves together, and their joints.
#[derive(Default)]
struct Island {
    bodies: Vec<RigidBodyHandle>,
    joints: Vec<JointIndex>,
    /// Whether a moving kinematic body links them.
    is_carried: bool,
    /// The bodies that are jointed to each such carrier in the world, which keeps no list of its own.
    hung_from: FxHashMap<RigidBodyHandle, Vec<RigidBodyHandle>>,
}

impl Island {
    /// Finds the island of `seed`, by a depth-first search of joints and contacts.
    fn gather(&mut self, scene: &mut Scene, seed: RigidBodyHandle, dt: f32) {
        self.bodies.clear();
        self.joints.clear();
        self.is_carried = false;
        let (mut stack, step) = (vec![seed], scene.step_number);
        while let Some(body) = stack.pop() {
            let is_carrier = scene.is_moving_kinematic(body);
            if !(is_carrier || scene.is_dynamic(body))
                || replace(&mut scene.bodies[body].substeps.step, step) == step
            {
                continue;
            }
            self.is_carried |= is_carrier;
            stack.extend(self.hung_from.get(&body).into_iter().flatten());
            self.bodies.extend((!is_carrier).then_some(body));
            for &joint in &scene.bodies[body].joints {
                if scene.joints[joint].dynamic_sides().next() == Some(body) {
                    self.joints.push(joint);
                }
                stack.extend(scene.joints[joint].sides);
            }
            let colliders = scene.world.bodies[body].colliders().iter();
            let pairs = colliders.flat_map(|&own| scene.world.narrow_phase.contact_pairs_with(own));
            for pair in pairs.filter(|pair| pair.has_any_active_contact() && scene.is_live(pair)) {
                stack.extend([pair.collider1, pair.collider2].map(|it| scene.colliders[it].body));
            }
            for &own in scene.world.bodies[body].colliders().iter().filter(|_| is_carrier) {
                let reach = PREDICTION_DISTANCE + scene.velocity(body).linear.length() * dt;
                let bounds = scene.placed(own).bounds().grown(reach);
                queries::overlapping(scene, &bounds, &mut |other| {
                    let other = scene.colliders[scene.collider_handles[other]].body;
                    stack.extend(Some(other).filter(|&it| !scene.world.bodies[it].is_sleeping()));
                });
            }
        }
    }

    /// A new island that hangs from something has none, so its lightest body is taken to bear it all.
    fn last_request(&self, scene: &Scene, max_rate: usize) -> SubstepRequest {
        let bodies = self.bodies.iter().map(|&body| &scene.bodies[body]);
        let mut last = SubstepRequest::greatest(bodies.clone().map(|body| body.substeps.request));
        let is_anchored = |&joint: &JointIndex| scene.joints[joint].dynamic_sides().count() == 1;
        if last == SubstepRequest::default() && self.joints.iter().any(is_anchored) {
            let masses = bodies.map(|body| body.spec.mass.mass);
            let load_ratio = masses.clone().sum::<f32>() / masses.fold(f32::MAX, f32::min);
            last.load = (Rate::BASE.get() * libm::cbrtf(load_ratio)).min(max_rate as f32);
        }
        last
    }

    fn assign(&self, scene: &mut Scene, request: SubstepRequest, max_rate: usize, dt: f32) {
        let base = scene.world.integration_parameters.num_solver_iterations;
        let rate = request.rate(max_rate);
        let count = if rate > Rate::BASE { rate.substeps(dt).max(base) } else { base };

        // Substeps alone would close the joints, but leave them fluttering.
        let load = Rate::at_least(request.load, max_rate).get() / Rate::BASE.get();
        let cap = (ITERATION_BUDGET / self.bodies.len()).clamp(ITERATION_CAPS.0, ITERATION_CAPS.1);
        let for_load =
            ((ITERATIONS_AT_BASE_RATE * load * load) as usize).saturating_sub(1).min(cap);
        let for_motors = self.joints.iter().map(|&joint| scene.joints[joint].iterations);
        let iterations = for_motors.fold(for_load, usize::max);

        for &handle in &self.bodies {
            let body = &mut scene.bodies[handle];
            body.substeps.count = count;
            if !body.joints.is_empty() {
                body.substeps.request = request;
                bodies::set_extra_work(scene, handle, count - base, iterations);
            } else if self.is_carried {
                scene.fellow_travellers.push(handle);
                bodies::set_extra_work(scene, handle, count - base, iterations);
            }
        }
    }
}

/// What a joint needs, given that its island's `last` request was met. Also sets how fast it closes.
fn assess_joint(
    scene: &mut Scene,
    index: JointIndex,
    last: SubstepRequest,
    max_rate: usize,
) -> SubstepRequest {
    let joint = &scene.joints[index];
    let sides = joint.sides.map(|side| {
        let body = (side != scene.ground).then(|| &scene.bodies[side])?;
        Some((&body.spec, BodyState { pose: scene.pose(side), velocity: body.velocity }))
    });
    // Not over the last substep's own length: closing an error in a very short one is no load.
    let force = last_impulse(scene, joint).force.length() / last.rate(max_rate).period();
    let status = JointStatus::new(&joint.spec, sides, force);
    limit_recovery(scene, index, &status);

    let turn = status.swing_speed * Rate::BASE.period() * Rate::BASE.get();
    SubstepRequest {
        // The iterations grow with the square of the rate, so the error falls with its cube.
        load: last.load.max(Rate::BASE.get()) * libm::cbrtf(status.overload),
        motion: status
            .motion_rate()
            .max(joints::machines::motion_rate(scene, index))
            .max((turn / LOSSLESS_SWING).min(MAX_LOSSLESS_RATE)),
    }
}

/// Rapier would close a joint at any speed, and the bodies keep some of it. So the speed has a
/// bound, which is lower where a load holds the joint open, since closing it then does work.
fn limit_recovery(scene: &mut Scene, index: JointIndex, status: &JointStatus) {
    let (joint, dt) = (&mut scene.joints[index], scene.world.integration_parameters.dt);
    let was_torn = joint.is_torn;
    joint.is_torn &= status.overload > 1.0;
    let has_closed = was_torn != joint.is_torn;
    let ramped =
        if has_closed { JOINT_RECOVERY } else { joint.recovery * (1.0 + dt / RECOVERY_RAMP) };
    let speed = MAX_CLOSING_SPEED * status.radius.max(1.0);
    let speed = if joint.is_torn { speed } else { speed.min(MAX_LOADED_CLOSING * status.radius) };
    let recovery = ramped.min(speed / status.error).min(JOINT_RECOVERY);
    if replace(&mut joint.recovery, recovery) != recovery {
        joints::build(scene, index);
    }
}
