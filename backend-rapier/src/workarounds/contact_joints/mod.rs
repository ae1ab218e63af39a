//! Soft contacts, axial friction and dominance.
//!
//! - **Rapier** has only rigid contacts with one friction. It has dominance, but takes the dominant
//!   body to stand still, so that carries nothing and passes through what it hits.
//! - **The contract** has all three.
//! - **The adapter** gives each point of such a contact a joint for one step, whose [motors] do what
//!   the contact cannot. Rapier's own contact has no friction then, and stands back by a [`clearance`].

mod motors;

use std::mem::take;

use physics_core::collide::{patch_fraction, predict_regions};
use physics_core::fallback::soft_contact;
use physics_core::glam::Vec3;
use physics_core::{MixedSurface, Step};
use rapier3d::prelude::{ColliderHandle, ImpulseJointHandle, RigidBodyHandle};
use smallvec::SmallVec;

use super::speculative::predict_motion;
use crate::colliders::Collider;
use crate::contacts::solved_points;
use crate::scene::Scene;
use crate::tuning::{IDLE_SEPARATION, MIN_MOTOR_ITERATIONS, PREDICTION_DISTANCE};
use crate::{bodies, queries};
use motors::{Contact, Plan};

/// The pairs that have joints, sorted by their [`key`].
#[derive(Clone, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ContactJoints(Vec<JointedPair>);

#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct JointedPair {
    /// The second is dynamic, and does not dominate the first.
    colliders: [ColliderHandle; 2],
    /// The ground stands for a first body that dominates.
    bodies: [RigidBodyHandle; 2],
    is_dominated: bool,
    /// Each with its normal and its two tangents.
    joints: SmallVec<[(ImpulseJointHandle, [Vec3; 3]); 4]>,
    #[cfg_attr(feature = "serde", serde(skip))]
    pending: Option<Pending>,
    /// On the second collider in the last step.
    force: Vec3,
    /// Its part along the normal. It is negative if the joints pulled.
    pub normal_force: f32,
}

/// What is left to do after the step that is under way.
#[derive(Clone, Copy)]
struct Pending {
    substep: f32,
    /// Rapier keeps only the last substep's impulses, so the mean force of an impact is foreseen.
    impact_force: Vec3,
    correction: Vec3,
}

impl JointedPair {
    pub fn force_on(&self, collider: ColliderHandle) -> Vec3 {
        if collider == self.colliders[1] { self.force } else { -self.force }
    }

    /// The same, but a dominant body feels nothing.
    pub fn felt_by(&self, collider: ColliderHandle) -> Vec3 {
        if self.is_dominated && collider == self.colliders[0] {
            Vec3::ZERO
        } else {
            self.force_on(collider)
        }
    }
}

impl ContactJoints {
    #[inline]
    pub fn get(&self, pair: [ColliderHandle; 2]) -> Option<&JointedPair> {
        let at = self.0.binary_search_by_key(&key(pair), |it| key(it.colliders)).ok()?;
        Some(&self.0[at])
    }
}

fn key(pair: [ColliderHandle; 2]) -> [(u32, u32); 2] {
    let [one, other] = pair.map(ColliderHandle::into_raw_parts);
    [one.min(other), one.max(other)]
}

/// What is added to the separation of Rapier's own contact, if joints take over any of it.
#[inline]
pub fn clearance([one, other]: [&Collider; 2], surface: &MixedSurface) -> Option<f32> {
    if one.dominates(other) || other.dominates(one) {
        Some(IDLE_SEPARATION)
    } else if surface.is_soft() {
        Some(soft_contact::max_depth([one, other].map(|it| (it.spec.shape.geometry(), it.dynamic))))
    } else {
        surface.axial_friction.map(|_| 0.0)
    }
}

/// Makes the joints for the coming step. A pair that sleeps keeps its own, for the step that wakes it.
pub fn update(scene: &mut Scene, step: &Step<'_>) {
    if scene.contact_joint_users == 0 && scene.contact_joints.0.is_empty() {
        return;
    }
    let candidates = candidates(scene, step);
    let old = take(&mut scene.contact_joints);
    let is_candidate = |pair: &JointedPair| {
        candidates.binary_search_by_key(&key(pair.colliders), |&it| key(it)).is_ok()
    };
    let mut new = Vec::new();
    for pair in old.0.iter().filter(|pair| !is_candidate(pair)) {
        if sleeps(scene, pair) {
            new.push(pair.clone());
        } else {
            remove_joints(scene, &pair.joints);
        }
    }
    new.extend(candidates.iter().filter_map(|&pair| rebuild(scene, pair, old.get(pair), step)));
    new.sort_unstable_by_key(|pair| key(pair.colliders));
    scene.contact_joints.0 = new;
}

/// The pairs that may need joints and may touch in this step, sorted.
fn candidates(scene: &Scene, step: &Step<'_>) -> Vec<[ColliderHandle; 2]> {
    let mut found = Vec::new();
    for body in scene.awake.iter().map(|&body| &scene.world.bodies[body]) {
        for &own in body.colliders() {
            let placed = scene.placed(own);
            let motion = predict_motion(body, &placed, step.gravity, step.dt);
            let bounds = placed
                .bounds()
                .swept(motion.translation)
                .grown(PREDICTION_DISTANCE + motion.angular_bound);
            queries::overlapping(scene, &bounds, &mut |other| {
                let pair = [own, scene.collider_handles[other]];
                let [one, other] = pair.map(|side| &scene.colliders[side]);
                let is_special = one.needs_contact_joints() || other.needs_contact_joints();
                if is_special && (one.dynamic || other.dynamic) && scene.may_collide(pair) {
                    found.push(ordered(scene, pair));
                }
            });
        }
    }
    found.sort_unstable_by_key(|&pair| key(pair));
    found.dedup();
    found
}

/// A joint's axes turn with its first body, so that is the one less likely to spin.
fn ordered(scene: &Scene, [one, other]: [ColliderHandle; 2]) -> [ColliderHandle; 2] {
    let rank = |side: ColliderHandle| {
        let collider = &scene.colliders[side];
        let radius = scene.bodies[collider.body].spec.bounding_radius;
        (!collider.dynamic, collider.dominance, radius, collider.index)
    };
    if rank(one) < rank(other) { [other, one] } else { [one, other] }
}

fn sleeps(scene: &Scene, pair: &JointedPair) -> bool {
    pair.colliders.iter().all(|&side| scene.world.colliders.contains(side))
        && scene.world.bodies[pair.bodies[1]].is_sleeping()
}

fn remove_joints(scene: &mut Scene, joints: &[(ImpulseJointHandle, [Vec3; 3])]) {
    joints.iter().for_each(|&(joint, _)| _ = scene.world.impulse_joints.remove(joint, false));
}

/// Gives a pair the joints that it needs now, in place of its `old` ones.
fn rebuild(
    scene: &mut Scene,
    colliders: [ColliderHandle; 2],
    old: Option<&JointedPair>,
    step: &Step<'_>,
) -> Option<JointedPair> {
    let [first, second] = colliders.map(|side| &scene.colliders[side]);
    let is_dominated = first.dominates(second);
    let bodies = [if is_dominated { scene.ground } else { first.body }, second.body];
    let substep = step.dt / substep_count(scene, second.body) as f32;
    let by_joints = old.map_or(0.0, |old| old.normal_force);
    let last_load = by_joints + own_normal_force(scene, colliders);
    let contact = Contact { scene, colliders, bodies, step, substep, last_load };
    let Plan { joints, impact_force, correction } = contact.plan(&predict(scene, colliders, step));

    let reusable =
        old.filter(|old| old.bodies == bodies).map_or(0, |old| old.joints.len().min(joints.len()));
    let (kept, surplus) = old.map_or(&[][..], |old| &old.joints).split_at(reusable);
    remove_joints(scene, surplus);
    if joints.is_empty() {
        return None;
    }
    let all = &mut scene.world.impulse_joints;
    let joints = joints.into_iter().enumerate().map(|(at, (data, axes))| {
        match kept.get(at).and_then(|&(it, _)| Some((it, all.get_mut(it, false)?))) {
            Some((handle, joint)) => {
                joint.data = data;
                (handle, axes)
            }
            None => (all.insert(bodies[0], bodies[1], data, false), axes),
        }
    });
    let pair = JointedPair {
        colliders,
        bodies,
        is_dominated,
        joints: joints.collect(),
        pending: Some(Pending { substep, impact_force, correction }),
        force: old.map_or(Vec3::ZERO, |old| old.force_on(colliders[1])),
        normal_force: by_joints,
    };
    if scene.world.bodies[bodies[1]].is_sleeping() {
        scene.world.wake_up(bodies[1], true);
    }
    add_iterations(scene, bodies[1]);
    Some(pair)
}

fn predict(scene: &Scene, pair: [ColliderHandle; 2], step: &Step<'_>) -> motors::Prediction {
    let placed = pair.map(|side| scene.placed(side));
    let [one, other] = [0, 1].map(|side| {
        let body = &scene.world.bodies[scene.colliders[pair[side]].body];
        predict_motion(body, &placed[side], step.gravity, step.dt)
    });
    let translation = other.translation - one.translation;
    let margin = PREDICTION_DISTANCE + one.angular_bound + other.angular_bound;
    let neighbours = scene.pieces.read();
    let shapes = pair.map(|side| scene.world.colliders[side].shape());
    let neighbours = match neighbours.side_of_piece(shapes) {
        Some(0) => neighbours.neighbours(shapes, placed.each_ref(), (translation, margin)),
        _ => SmallVec::new(),
    };
    let regions = predict_regions(placed.each_ref(), [&neighbours, &[]], translation, margin);
    let fractions = regions.iter().map(|region| {
        let motion = (translation, margin);
        patch_fraction(placed.each_ref(), &neighbours, region.manifold.normal, motion)
    });
    motors::Prediction { fractions: fractions.collect(), regions, translation }
}

/// What Rapier's own contact bore in the last step.
fn own_normal_force(scene: &Scene, [first, second]: [ColliderHandle; 2]) -> f32 {
    let Some(pair) = scene.world.narrow_phase.contact_pair(second, first) else { return 0.0 };
    let impulse: f32 = solved_points(pair).map(|(_, point)| point.data.impulse).sum();
    let bodies = [first, second].map(|side| scene.colliders[side].body);
    if impulse > 0.0 { impulse / scene.last_dt(bodies) } else { 0.0 }
}

fn substep_count(scene: &Scene, body: RigidBodyHandle) -> usize {
    let (island, base) =
        (scene.bodies[body].substeps, scene.world.integration_parameters.num_solver_iterations);
    if island.step == scene.step_number { island.count.max(base) } else { base }
}

/// Motors have no warm start, and need more than Rapier's single iteration.
fn add_iterations(scene: &mut Scene, handle: RigidBodyHandle) {
    let body = &scene.world.bodies[handle];
    let iterations = body.additional_pgs_iterations().max(MIN_MOTOR_ITERATIONS);
    bodies::set_extra_work(scene, handle, body.additional_solver_iterations(), iterations);
    scene.fellow_travellers.push(handle);
}

/// Reads the forces after Rapier's step, and moves the bodies that were in the wrong place.
pub fn finish(scene: &mut Scene) {
    let mut corrections = Vec::new();
    for pair in &mut scene.contact_joints.0 {
        // A body that has fallen asleep was not solved, and keeps its last forces.
        let is_awake = !scene.world.bodies[pair.bodies[1]].is_sleeping();
        let Some(Pending { substep, impact_force, correction }) =
            pair.pending.take().filter(|_| is_awake)
        else {
            continue;
        };
        (pair.force, pair.normal_force) = (impact_force, impact_force.length());
        for (handle, axes) in &pair.joints {
            let Some(joint) = scene.world.impulse_joints.get(*handle) else { continue };
            let forces = [0, 1, 2].map(|axis| -joint.data.motors[axis].impulse / substep);
            pair.force += axes[0] * forces[0] + axes[1] * forces[1] + axes[2] * forces[2];
            pair.normal_force += forces[0];
        }
        corrections.extend((correction != Vec3::ZERO).then_some((pair.bodies[1], correction)));
    }
    for (body, correction) in corrections {
        let locked = scene.bodies[body].spec.locked_axes.translation();
        bodies::shift(scene, body, Vec3::select(locked, Vec3::ZERO, correction));
    }
}
