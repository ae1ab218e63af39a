//! Adding, changing and removing joints.

use std::sync::Arc;

use physics_core::{Ability, BodyIndex, Error, Freedom, Freedoms, JointIndex, Pose};

use super::{BodyRecord, FrontEnd};
use crate::handle::Handle;
use crate::{Attachment, JointDef, JointId, JointKind, check};

#[derive(Clone)]
pub(crate) struct JointRecord {
    pub id: JointId,
    pub kind: JointKind,
    pub attachments: [Attachment; 2],
    pub bodies: [Option<BodyIndex>; 2],
    pub frames: [Pose; 2],
    /// Its freedoms, unless they are its kind's. They would be most of the record.
    own_freedoms: Option<Arc<Freedoms>>,
    pub collide: bool,
    /// The force and the torque above which it breaks.
    pub strength: [Option<f32>; 2],
    pub user_data: u64,
    pub(super) turns: super::turns::Turns,
    /// How far the backend's frames are from these, in their own axes.
    pub(super) shift: glam::Vec3,
    /// Whether the backend has it.
    pub(super) active: bool,
}

impl JointRecord {
    pub fn freedoms(&self) -> &Freedoms {
        self.own_freedoms.as_deref().unwrap_or(self.kind.freedoms())
    }
}

impl FrontEnd {
    pub fn add_joint(&mut self, def: &JointDef) -> Result<JointId, Error> {
        self.joints.check_room(1)?;
        let [first, second] = def
            .attachments
            .map(|side| side.body().map(|body| self.bodies.resolve(body)).transpose());
        let bodies = [first?, second?];
        if bodies[0] == bodies[1] {
            let side =
                def.attachments[1].body().map_or("the world".into(), |body| body.to_string());
            return Err(Error::invalid("second", side, "different from the joint's first side"));
        }
        let frames = def.frames(self.sides(bodies).map(|state| state.pose))?;
        self.check_freedoms(def.kind, &def.freedoms)?;
        let strength = self.check_strength([def.break_force, def.break_torque])?;

        let JointDef { kind, attachments, collide, user_data, .. } = *def;
        let plain = def.freedoms == *kind.freedoms();
        let id = self.joints.add(|id| JointRecord {
            id,
            kind,
            attachments,
            bodies,
            frames,
            own_freedoms: (!plain).then(|| Arc::new(def.freedoms)),
            collide,
            strength,
            user_data,
            turns: Default::default(),
            shift: glam::Vec3::ZERO,
            active: false,
        });
        bodies.into_iter().flatten().for_each(|body| self.bodies[body].joints.push(id));
        self.restart_turns(id.dense());
        self.note_watch(id.dense());
        self.enter_joint(id.dense());
        self.review_passive_contacts(bodies);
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
        edit: impl FnOnce(&mut Freedoms),
    ) -> Result<(), Error> {
        let joint = &self.joints[index];
        let mut freedoms = *joint.freedoms();
        edit(&mut freedoms);
        if freedoms == *joint.freedoms() {
            return Ok(());
        }
        self.check_freedoms(joint.kind, &freedoms)?;
        *Arc::make_mut(self.joints[index].own_freedoms.get_or_insert_with(|| freedoms.into())) =
            freedoms;
        self.restart_turns(index);
        self.note_watch(index);
        if self.joints[index].active {
            self.send_joint(index);
            self.note_motor(index);
            self.wake_sides(index);
        }
        Ok(())
    }

    pub fn set_strength(
        &mut self,
        index: JointIndex,
        strength: [Option<f32>; 2],
    ) -> Result<(), Error> {
        if self.check_strength(strength)? != self.joints[index].strength {
            self.joints[index].strength = strength;
            self.note_watch(index);
            self.wake_sides(index);
        }
        Ok(())
    }

    /// Whether a joint keeps two bodies from colliding.
    pub fn joined(&self, one: &BodyRecord, other: &BodyRecord) -> bool {
        let (near, far) =
            if one.joints.len() <= other.joints.len() { (one, other) } else { (other, one) };
        let mut joints = near.joints.iter().map(|joint| &self.joints[joint.dense()]);
        joints.any(|joint| !joint.collide && joint.bodies.contains(&Some(far.id.dense())))
    }

    /// Gives a joint to the backend, if there is anything for it to do.
    pub(super) fn enter_joint(&mut self, index: JointIndex) {
        let sides = self.joints[index].bodies;
        let mut bodies = sides.iter().flatten().map(|&body| &self.bodies[body]);
        if bodies.clone().all(|body| body.enabled) && bodies.any(BodyRecord::is_dynamic) {
            self.joints[index].active = true;
            self.joints[index].shift = self.weld_shift(&self.joints[index]);
            let spec = self.joint_spec(&self.joints[index]);
            self.backend.insert_joint(index, &spec);
            self.note_motor(index);
            self.wake_sides(index);
        }
    }

    /// Tells the backend of a change to a joint, if it has it.
    pub(super) fn send_joint(&mut self, index: JointIndex) {
        if self.joints[index].active {
            let spec = self.joint_spec(&self.joints[index]);
            self.backend.update_joint(index, &spec);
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
        for body in joint.bodies.into_iter().flatten() {
            self.bodies[body].joints.retain(|&other| other != joint.id);
        }
        self.review_passive_contacts(joint.bodies);
    }

    /// The backend sees to contacts that a joint forbids or frees, unless neither side is dynamic.
    fn review_passive_contacts(&mut self, bodies: [Option<BodyIndex>; 2]) {
        let passive =
            |&body: &BodyIndex| self.bodies[body].enabled && !self.bodies[body].is_dynamic();
        if let [Some(first), Some(second)] = bodies
            && [first, second].iter().all(passive)
        {
            self.edited.insert(second);
        }
    }

    fn note_motor(&mut self, index: JointIndex) {
        let runs = |freedom: &Freedom| {
            freedom.motor.is_some_and(|motor| motor.speed != 0.0 && motor.max_effort > 0.0)
        };
        if self.joints[index].freedoms().iter().any(|(_, freedom)| runs(freedom)) {
            self.motors.insert(index);
        } else {
            self.motors.remove(&index);
        }
    }

    fn check_freedoms(&self, kind: JointKind, freedoms: &Freedoms) -> Result<(), Error> {
        kind.check(freedoms)?;
        self.require(true, kind.ability())?;
        for (axis, freedom) in freedoms.iter() {
            if *freedom != kind.freedoms()[axis] {
                self.require(freedom.limits.is_some(), Ability::JointLimits)?;
                self.require(freedom.motor.is_some(), Ability::JointMotors)?;
                self.require(
                    super::joint_spec::springs(freedom).count() > 0,
                    Ability::JointSprings,
                )?;
                self.require(freedom.friction > 0.0, Ability::JointFriction)?;
            }
        }
        Ok(())
    }

    fn check_strength(&self, strength: [Option<f32>; 2]) -> Result<[Option<f32>; 2], Error> {
        check::strength(strength)?;
        self.require(strength != [None; 2], Ability::JointReactions)?;
        Ok(strength)
    }
}
