//! Adding, changing, reading and removing joints.

use glam::Vec3;
use physics_core::{Ability, BodyIndex, BodyState, Error, JointIndex, JointKind, JointSpec, math};

use super::{BodyRecord, FrontEnd};
use crate::handle::Handle;
use crate::{Attachment, JointDef, JointId, check};

pub(crate) struct JointRecord {
    pub id: JointId,
    pub attachments: [Attachment; 2],
    pub spec: JointSpec,
    pub user_data: u64,
    /// A hinge's angle after the last step, from which it counts its turns.
    angle: f32,
    /// Whether the backend has it.
    active: bool,
}

impl FrontEnd {
    pub fn add_joint(&mut self, def: &JointDef) -> Result<JointId, Error> {
        self.joints.check_room(1)?;
        let [first, second] = def
            .attachments
            .map(|side| side.body().map(|body| self.bodies.resolve(body)).transpose());
        let mut spec = JointSpec::default();
        spec.bodies = [first?, second?];
        if spec.bodies[0] == spec.bodies[1] {
            let side =
                def.attachments[1].body().map_or("the world".into(), |body| body.to_string());
            return Err(Error::invalid("second", side, "different from the joint's first side"));
        }
        spec.frames = def.frames(self.sides(&spec).map(|state| state.pose))?;
        (spec.kind, spec.collide, spec.limits, spec.motor) =
            (def.kind, def.collide, def.limits, def.motor);
        self.check_joint(&spec)?;

        let JointDef { attachments, user_data, .. } = *def;
        let id = self.joints.add(|id| JointRecord {
            id,
            attachments,
            spec,
            user_data,
            angle: 0.0,
            active: false,
        });
        for body in spec.bodies.into_iter().flatten() {
            self.bodies[body].joints.push(id);
            self.bodies[body].hinged |= spec.kind == JointKind::Hinge;
        }
        self.enter_joint(id.dense());
        self.review_passive_contacts(&spec);
        Ok(id)
    }

    pub fn remove_joint(&mut self, id: JointId) -> Result<(), Error> {
        let index = self.joints.resolve(id)?;
        self.withdraw_joint(index);
        self.detach_joint(index);
        Ok(())
    }

    pub fn edit_joint(
        &mut self,
        index: JointIndex,
        edit: impl FnOnce(&mut JointSpec),
    ) -> Result<(), Error> {
        let mut spec = self.joints[index].spec;
        edit(&mut spec);
        if spec == self.joints[index].spec {
            return Ok(());
        }
        self.check_joint(&spec)?;
        self.joints[index].spec = spec;
        if self.joints[index].active {
            self.backend.update_joint(index, &spec);
            self.note_motor(index);
            self.wake_sides(index);
        }
        Ok(())
    }

    /// The states of a joint's two sides.
    pub fn sides(&self, spec: &JointSpec) -> [BodyState; 2] {
        spec.bodies.map(|body| body.map_or(BodyState::default(), |body| self.bodies[body].state))
    }

    /// The angle of `joint`, which has turned by about `turned` since it was last noted.
    pub fn joint_angle(&self, joint: &JointRecord, turned: f32) -> f32 {
        let near = joint.spec.limits.map_or(joint.angle + turned, |limits| limits.middle());
        joint.spec.angle(self.sides(&joint.spec).map(|state| state.pose.rotation), near)
    }

    pub fn joint_speed(&self, spec: &JointSpec) -> f32 {
        let [first, second] = self.sides(spec);
        let axis = math::rotate((first.pose * spec.frames[0]).rotation, Vec3::X);
        axis.dot(second.velocity.angular - first.velocity.angular)
    }

    /// Notes the angle of each hinge that the step moved. Its speed tells how many whole turns
    /// lie between this angle and the last.
    pub(super) fn count_turns(&mut self) {
        let hinged =
            self.moved.iter().map(|body| &self.bodies[body.dense()]).filter(|body| body.hinged);
        for (body, joint) in
            hinged.flat_map(|body| body.joints.iter().map(move |joint| (body.id, joint.dense())))
        {
            let record = &self.joints[joint];
            let first_to_move = record
                .attachments
                .iter()
                .filter_map(|side| side.body())
                .find(|&side| self.has_moved(side));
            if record.spec.kind == JointKind::Hinge && first_to_move == Some(body) {
                self.joints[joint].angle =
                    self.joint_angle(record, self.joint_speed(&record.spec) * self.dt);
            }
        }
    }

    /// Whether a joint keeps two bodies from colliding.
    pub(super) fn joined(&self, one: &BodyRecord, other: &BodyRecord) -> bool {
        let (near, far) =
            if one.joints.len() <= other.joints.len() { (one, other) } else { (other, one) };
        let mut specs = near.joints.iter().map(|joint| &self.joints[joint.dense()].spec);
        specs.any(|spec| !spec.collide && spec.bodies.contains(&Some(far.id.dense())))
    }

    /// Gives a joint to the backend, if there is anything for it to do.
    pub(super) fn enter_joint(&mut self, index: JointIndex) {
        let spec = self.joints[index].spec;
        let mut bodies = spec.bodies.iter().flatten().map(|&body| &self.bodies[body]);
        if bodies.clone().all(|body| body.enabled) && bodies.any(BodyRecord::is_dynamic) {
            self.joints[index].active = true;
            self.backend.insert_joint(index, &spec);
            self.note_motor(index);
            self.wake_sides(index);
        }
    }

    pub(super) fn withdraw_joint(&mut self, index: JointIndex) {
        if std::mem::take(&mut self.joints[index].active) {
            self.wake_sides(index);
            self.motors.remove(&index);
            self.backend.remove_joint(index);
        }
    }

    /// Forgets a joint that the backend does not have.
    pub(super) fn detach_joint(&mut self, index: JointIndex) {
        let joint = self.joints.remove(index);
        for body in joint.spec.bodies.into_iter().flatten() {
            self.bodies[body].joints.retain(|&other| other != joint.id);
        }
        self.review_passive_contacts(&joint.spec);
    }

    /// The backend sees to contacts that a joint forbids or frees, unless neither side is dynamic.
    fn review_passive_contacts(&mut self, spec: &JointSpec) {
        let passive =
            |&body: &BodyIndex| self.bodies[body].enabled && !self.bodies[body].is_dynamic();
        if let [Some(first), Some(second)] = spec.bodies
            && [first, second].iter().all(passive)
        {
            self.edited.insert(second);
        }
    }

    fn note_motor(&mut self, index: JointIndex) {
        if self.joints[index]
            .spec
            .motor
            .is_some_and(|motor| motor.speed != 0.0 && motor.max_effort > 0.0)
        {
            self.motors.insert(index);
        } else {
            self.motors.remove(&index);
        }
    }

    fn check_joint(&self, spec: &JointSpec) -> Result<(), Error> {
        spec.limits.map(check::limits).transpose()?;
        spec.motor.map(check::motor).transpose()?;
        if spec.kind != JointKind::Hinge && (spec.limits.is_some() || spec.motor.is_some()) {
            return Err(Error::invalid(
                "kind",
                format_args!("{:?}", spec.kind),
                "Hinge to have limits or a motor",
            ));
        }
        self.require(true, spec.kind.ability())?;
        self.require(spec.limits.is_some(), Ability::JointLimits)?;
        self.require(spec.motor.is_some(), Ability::JointMotors)
    }
}
