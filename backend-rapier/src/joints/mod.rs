//! Joints. Each is made of one or more of Rapier's generic joints, its [parts].

mod edits;
pub mod machines;
mod parts;

use physics_core::{BodyIndex, EffectiveMass, JointIndex, JointSpec, Pose};
use rapier3d::prelude::{GenericJoint, ImpulseJointHandle, RigidBodyHandle};
use smallvec::SmallVec;

use crate::scene::Scene;
use crate::tuning::TORN_RECOVERY;
use crate::{bodies, colliders};
pub use edits::{JointEdits, apply as apply_edits};
use parts::Parts;
pub use parts::bit;

#[derive(Clone, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Joint {
    pub spec: JointSpec,
    pub sides: [RigidBodyHandle; 2],
    dynamic: [bool; 2],
    pub parts: SmallVec<[ImpulseJointHandle; 2]>,
    /// The extra solver iterations that it needs in each substep.
    pub iterations: usize,
    /// The fraction of its position error that it corrects per second.
    pub recovery: f32,
    /// Whether it has not been seen closed since the game made it, or teleported one of its bodies.
    pub is_torn: bool,
    /// If its parts depend on its coordinates, the number of the last step that they were built for.
    built_for: Option<u64>,
    /// Whether the game has changed it since its parts were built.
    is_stale: bool,
    /// The number of the last step before it was added.
    pub added: u64,
}

impl Joint {
    pub fn dynamic_sides(&self) -> impl Iterator<Item = RigidBodyHandle> + use<> {
        self.sides.into_iter().zip(self.dynamic).filter_map(|(side, is)| is.then_some(side))
    }

    pub fn poses(&self, scene: &Scene) -> [Pose; 2] {
        self.sides.map(|side| scene.pose(side))
    }

    /// The effective mass of its bodies at its second frame, with nothing locked.
    pub fn effective_mass(&self, scene: &Scene) -> EffectiveMass {
        let poses = self.poses(scene);
        let side = |side: usize| {
            self.dynamic[side].then(|| (&scene.bodies[self.sides[side]].spec, poses[side]))
        };
        EffectiveMass::new([0, 1].map(side), poses[1].transform_point(self.spec.frames[1].position))
    }

    /// The length of its island's substeps in the present or last step, in s.
    pub fn substep(&self, scene: &Scene) -> f32 {
        let parameters = &scene.world.integration_parameters;
        let counts = self.dynamic_sides().map(|body| scene.bodies[body].substeps.count);
        parameters.dt / counts.fold(parameters.num_solver_iterations, usize::max) as f32
    }
}

pub fn insert(scene: &mut Scene, index: JointIndex, spec: &JointSpec) {
    let sides = spec.bodies.map(|body| body.map_or(scene.ground, |body| scene.body_handles[body]));
    let (dynamic, added) = (sides.map(|side| scene.is_dynamic(side)), scene.step_number);
    let joint =
        Joint { sides, dynamic, recovery: TORN_RECOVERY, is_torn: true, added, ..Joint::default() };
    for body in joint.dynamic_sides() {
        scene.bodies[body].joints.push(index);
        scene.bodies[body].momentum = None;
    }
    scene.joints.insert(index, joint);
    update(scene, index, *spec);
    if scene.joint_filter.insert(spec.bodies, spec.collide).is_some()
        && let Some(body) = scene.joints[index].dynamic_sides().next()
    {
        for collider in scene.world.bodies[body].colliders().to_vec() {
            colliders::invalidate_contacts(scene, collider);
        }
    }
}

/// Takes a change of the game's. A joint whose frames have moved closes gently.
pub fn edit(scene: &mut Scene, index: JointIndex, spec: &JointSpec) {
    let joint = &mut scene.joints[index];
    if !joint.spec.has_frames_of(spec) {
        (joint.is_torn, joint.recovery) = (true, TORN_RECOVERY);
    }
    update(scene, index, *spec);
}

pub fn update(scene: &mut Scene, index: JointIndex, spec: JointSpec) {
    scene.joints[index].spec = spec.seen_from(scene.origin);
    if !std::mem::replace(&mut scene.joints[index].is_stale, true) {
        scene.joint_edits.stale.push(index);
    }
}

fn rebuild(scene: &mut Scene, index: JointIndex) {
    let parts = build(scene, index);
    let iterations = parts.iterations(scene, &scene.joints[index]);
    let joint = &mut scene.joints[index];
    (joint.iterations, joint.built_for) = (iterations, parts.per_step.then_some(scene.step_number));
    joint.dynamic_sides().for_each(|body| update_body(scene, body));
}

pub fn remove(scene: &mut Scene, index: JointIndex) {
    let joint = scene.joints.remove(index);
    scene.machines.remove(index);
    scene.joint_filter.remove(joint.spec.bodies, joint.spec.collide);
    for body in joint.dynamic_sides() {
        scene.bodies[body].joints.retain(|other| *other != index);
        scene.bodies[body].momentum = None;
        update_body(scene, body);
    }
    scene.joint_edits.removed_parts.extend(joint.parts);
}

/// Rebuilds the joints of a body whose mass or locked axes have changed.
pub fn rebuild_attached(scene: &mut Scene, body: BodyIndex) {
    for index in scene.bodies[scene.body_handles[body]].joints.clone() {
        update(scene, index, scene.joints[index].spec);
    }
}

/// Rebuilds those joints of `body` whose parts hold for one step only.
pub fn rebuild_for_step(scene: &mut Scene, body: RigidBodyHandle) {
    if !scene.bodies[body].has_per_step_joints {
        return;
    }
    for at in 0..scene.bodies[body].joints.len() {
        let index = scene.bodies[body].joints[at];
        if scene.joints[index].built_for.is_some_and(|step| step != scene.step_number) {
            scene.joints[index].built_for = Some(scene.step_number);
            build(scene, index);
        }
    }
}

/// Makes the joints of a teleported body close gently.
pub fn mark_torn(scene: &mut Scene, body: RigidBodyHandle) {
    // Only a dynamic body lists its joints, so they are found through both sides. One that Rapier
    // has yet to get is torn already.
    let neighbours = scene.world.impulse_joints.attached_joints(body).flat_map(|it| [it.0, it.1]);
    for side in neighbours.filter_map(|side| scene.bodies.get(side)) {
        for &index in &side.joints {
            let joint = &mut scene.joints[index];
            if joint.sides.contains(&body) {
                (joint.is_torn, joint.recovery) = (true, TORN_RECOVERY);
            }
        }
    }
}

/// Builds a joint's parts for its present coordinates, and gives them to Rapier.
pub fn build(scene: &mut Scene, index: JointIndex) -> Parts {
    let parts = Parts::new(scene, &scene.joints[index]);
    let (joint, set) = (&mut scene.joints[index], &mut scene.world.impulse_joints);
    while joint.parts.len() > parts.joints.len() {
        joint.parts.pop().and_then(|part| set.remove(part, false));
    }
    for (at, part) in parts.joints.iter().enumerate() {
        let Some(&handle) = joint.parts.get(at) else {
            joint.parts.push(set.insert(joint.sides[0], joint.sides[1], *part, false));
            continue;
        };
        // Any change to a joint makes Rapier assemble all of them anew.
        if let Some(part) = set.get(handle).and_then(|old| changed_from(&old.data, *part))
            && let Some(stored) = set.get_mut(handle, false)
        {
            stored.data = part;
        }
    }
    parts
}

/// Updates what a body's record says of its joints.
fn update_body(scene: &mut Scene, handle: RigidBodyHandle) {
    let body = &mut scene.bodies[handle];
    body.has_per_step_joints = body.joints.iter().any(|&it| scene.joints[it].built_for.is_some());
    if body.joints.is_empty() {
        body.substeps = Default::default();
        bodies::set_extra_work(scene, handle, 0, 0);
    }
}

/// `part` with the impulses that Rapier keeps in `old`, unless the two differ in nothing else.
fn changed_from(old: &GenericJoint, mut part: GenericJoint) -> Option<GenericJoint> {
    for axis in 0..6 {
        part.limits[axis].impulse = old.limits[axis].impulse;
        part.motors[axis].impulse = old.motors[axis].impulse;
    }
    (part != *old).then_some(part)
}
