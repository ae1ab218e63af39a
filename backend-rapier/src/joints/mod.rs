//! Joints. Each is made of one or more of Rapier's, its [parts](parts).

mod balance;
mod impulses;
mod parts;
mod request;

use physics_core::{BodyKind, JointIndex, JointSpec, Mobility, Pose, Wrench};
use rapier3d::prelude::{GenericJoint, ImpulseJointHandle, RigidBodyHandle};
use smallvec::SmallVec;

use crate::RapierBackend;
use crate::convert::from_pose;
use crate::tuning::TORN_RECOVERY;
pub(crate) use balance::Ledger;
use parts::{Parts, Timing};

#[derive(Clone)]
pub(crate) struct JointRecord {
    spec: JointSpec,
    sides: [RigidBodyHandle; 2],
    parts: SmallVec<[ImpulseJointHandle; 2]>,
    /// The extra passes that it needs in each substep.
    pub passes: usize,
    /// The fraction of its error that it undoes per second.
    recovery: f32,
    /// Whether it has not been seen closed since the game made it, or placed one of its bodies.
    is_torn: bool,
    /// If its parts depend on how it stands, the number of the last step that they were made for.
    aimed: Option<u64>,
    /// The number of the last step before it was added.
    added: u64,
}

impl RapierBackend {
    pub(crate) fn create_joint(&mut self, index: JointIndex, spec: &JointSpec) {
        let sides =
            spec.bodies.map(|body| body.map_or(self.ground, |body| self.body_handles[body]));
        let (parts, added) = (SmallVec::new(), self.step_number);
        self.joints.insert(
            index,
            JointRecord {
                spec: *spec,
                sides,
                parts,
                passes: 0,
                recovery: TORN_RECOVERY,
                is_torn: true,
                aimed: None,
                added,
            },
        );
        for body in self.dynamic_sides(index) {
            self.bodies[body].joints.push(index);
            self.bodies[body].ledger.is_current = false;
        }
        self.configure_joint(index, spec);
        if !spec.collide && spec.bodies.iter().all(Option::is_some) {
            for body in self.dynamic_sides(index).take(1) {
                for collider in self.world.bodies[body].colliders().to_vec() {
                    self.renew_contacts(collider);
                }
            }
        }
    }

    pub(crate) fn configure_joint(&mut self, index: JointIndex, spec: &JointSpec) {
        self.joints[index].spec = *spec;
        let parts = self.assemble(index);
        let passes = parts.passes(spec, &spec.stance(self.poses(index)), &self.mobility(index));
        let record = &mut self.joints[index];
        (record.passes, record.aimed) = (passes, parts.aimed.then_some(self.step_number));
        self.dynamic_sides(index).for_each(|body| self.note_joints(body));
    }

    /// For a body whose mass or locked axes have changed.
    pub(crate) fn refit_joints(&mut self, body: RigidBodyHandle) {
        for index in self.bodies[body].joints.clone() {
            self.configure_joint(index, &{ self.joints[index].spec });
        }
    }

    /// For a body that the game has placed.
    pub(crate) fn disturb_joints(&mut self, body: RigidBodyHandle) {
        // Only a dynamic body lists its joints.
        let neighbours =
            self.world.impulse_joints.attached_joints(body).flat_map(|it| [it.0, it.1]);
        for side in neighbours.filter(|&side| side != self.ground) {
            for &joint in &self.bodies[side].joints {
                let record = &mut self.joints[joint];
                if record.sides.contains(&body) {
                    (record.is_torn, record.recovery) = (true, TORN_RECOVERY);
                }
            }
        }
    }

    pub(crate) fn destroy_joint(&mut self, index: JointIndex) {
        for body in self.dynamic_sides(index) {
            self.bodies[body].joints.retain(|other| *other != index);
            self.bodies[body].ledger.is_current = false;
            self.note_joints(body);
        }
        for part in self.joints.remove(index).parts {
            self.world.impulse_joints.remove(part, false);
        }
    }

    /// Readies the joints of `body` for the coming step.
    pub(crate) fn aim_joints(&mut self, body: RigidBodyHandle) {
        if !self.bodies[body].has_aimed_joints {
            return;
        }
        for place in 0..self.bodies[body].joints.len() {
            let index = self.bodies[body].joints[place];
            if self.joints[index].aimed.is_some_and(|step| step != self.step_number) {
                self.joints[index].aimed = Some(self.step_number);
                self.assemble(index);
            }
        }
    }

    pub(crate) fn reaction(&self, index: JointIndex) -> Wrench {
        let added = self.joints[index].added;
        if self.dynamic_sides(index).any(|body| self.bodies[body].last_step.0 <= added) {
            return Wrench::ZERO;
        }
        self.reaction_by_balance(index).unwrap_or_else(|| self.reaction_by_impulses(index))
    }

    /// Makes Rapier's joints what the joint needs as it stands.
    fn assemble(&mut self, index: JointIndex) -> Parts {
        let sides = self.joints[index].sides;
        let velocities = sides.map(|side| self.velocity_of(side));
        let centers = sides.map(|side| self.world.bodies[side].center_of_mass());
        let poses = self.poses(index);
        let is_confined = |body| !self.bodies[body].spec.locked_axes.is_empty();
        let confined = self.dynamic_sides(index).any(is_confined).then(|| self.mobility(index));
        let timing = Timing {
            dt: self.world.integration_parameters.dt,
            substep: self.substep(index),
            recovery: self.joints[index].recovery,
        };
        let (record, joints) = (&mut self.joints[index], &mut self.world.impulse_joints);
        let parts =
            Parts::new(&record.spec, poses, (velocities, centers), confined.as_ref(), timing);

        while record.parts.len() > parts.joints.len() {
            record.parts.pop().and_then(|part| joints.remove(part, false));
        }
        for (place, part) in parts.joints.iter().enumerate() {
            let Some(&handle) = record.parts.get(place) else {
                record.parts.push(joints.insert(sides[0], sides[1], *part, false));
                continue;
            };
            // Any change to a joint makes Rapier assemble all of them anew.
            let changed = joints.get(handle).and_then(|old| changed_from(&old.data, *part));
            if let Some(part) = changed
                && let Some(stored) = joints.get_mut(handle, false)
            {
                stored.data = part;
            }
        }
        parts
    }

    fn note_joints(&mut self, body: RigidBodyHandle) {
        let mut joints = self.bodies[body].joints.iter().map(|&joint| &self.joints[joint]);
        self.bodies[body].has_aimed_joints = joints.any(|joint| joint.aimed.is_some());
        if self.bodies[body].joints.is_empty() {
            self.revoke_grant(body);
        }
    }

    /// The length of its island's substeps in the present or last step, in s.
    fn substep(&self, index: JointIndex) -> f32 {
        let parameters = &self.world.integration_parameters;
        let granted = self.dynamic_sides(index).map(|body| self.bodies[body].grant.substeps);
        parameters.dt / granted.fold(parameters.num_solver_iterations, usize::max) as f32
    }

    pub(crate) fn dynamic_sides(
        &self,
        index: JointIndex,
    ) -> impl Iterator<Item = RigidBodyHandle> + use<> {
        self.joints[index]
            .sides
            .map(|side| self.is_dynamic(side).then_some(side))
            .into_iter()
            .flatten()
    }

    pub(crate) fn is_dynamic(&self, body: RigidBodyHandle) -> bool {
        body != self.ground && self.bodies[body].spec.kind == BodyKind::Dynamic
    }

    fn velocity_of(&self, body: RigidBodyHandle) -> physics_core::Velocity {
        if body == self.ground { Default::default() } else { self.bodies[body].velocity }
    }

    fn poses(&self, index: JointIndex) -> [Pose; 2] {
        self.joints[index].sides.map(|side| from_pose(self.world.bodies[side].position()))
    }

    /// At its second frame, with nothing locked.
    fn mobility(&self, index: JointIndex) -> Mobility {
        let (record, poses) = (&self.joints[index], self.poses(index));
        let sides = [0, 1].map(|side| {
            let body = record.sides[side];
            self.is_dynamic(body).then(|| (&self.bodies[body].spec, poses[side]))
        });
        Mobility::new(sides, poses[1].transform_point(record.spec.frames[1].position))
    }
}

/// `part` with the impulses that Rapier keeps in `old`, unless that is all that they differ in.
fn changed_from(old: &GenericJoint, mut part: GenericJoint) -> Option<GenericJoint> {
    for axis in 0..6 {
        part.limits[axis].impulse = old.limits[axis].impulse;
        part.motors[axis].impulse = old.motors[axis].impulse;
    }
    (part != *old).then_some(part)
}
