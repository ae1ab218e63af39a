//! A world as plain data. Files hold just this, so add fields only at the end, and with defaults.

use glam::Vec3;
use physics_core::limits::MAX_FORCE;
use physics_core::{Aabb, Pair, Wrench};

use super::motion::Drive;
use super::{BodyRecord, FrontEnd, JointRecord};
use crate::action::ActionRecord;
use crate::arena::Layout;
use crate::character::CharacterRecord;
use crate::event::Events;
use crate::handle::WorldTag;
use crate::vehicle::VehicleRecord;
use crate::{BodyDef, BodyId, ColliderId, JointDef, JointId};

#[derive(Clone)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Description {
    pub tag: WorldTag,
    pub gravity: Vec3,
    pub bounds: Aabb,
    pub sleeping: bool,
    pub bounce_threshold: f32,
    /// Of the last step, or zero.
    pub dt: f32,
    pub bodies: Vec<SavedBody>,
    pub joints: Vec<SavedJoint>,
    pub vehicles: Vec<VehicleRecord>,
    pub characters: Vec<CharacterRecord>,
    pub actions: Vec<ActionRecord>,
    pub loads: Vec<(BodyId, Wrench)>,
    pub touching: Vec<[ColliderId; 2]>,
    pub sensed: Vec<[ColliderId; 2]>,
    /// The events that the next step owes.
    pub pending: Events,
    pub handles: Layouts,
    #[cfg_attr(feature = "save", serde(default = "crate::def::default_max_substeps"))]
    pub max_substeps: usize,
}

#[derive(Clone)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct SavedBody {
    pub id: BodyId,
    pub def: BodyDef,
    /// One for each of those in `def`.
    pub colliders: Vec<ColliderId>,
    pub joints: Vec<JointId>,
    pub drive: Drive,
    pub asleep: bool,
    pub reported_asleep: bool,
}

#[derive(Clone)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct SavedJoint {
    pub id: JointId,
    pub def: JointDef,
    /// With its whole turns.
    pub angle: f32,
}

#[derive(Clone)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Layouts {
    pub bodies: Layout,
    pub colliders: Layout,
    pub joints: Layout,
    pub vehicles: Layout,
    pub characters: Layout,
    pub actions: Layout,
}

impl FrontEnd {
    pub fn describe(&self) -> Description {
        let sides = |pair: Pair| [pair.first(), pair.second()].map(|side| self.colliders[side].id);
        Description {
            tag: self.tag,
            gravity: self.gravity,
            bounds: self.bounds,
            sleeping: self.settings.sleeping,
            bounce_threshold: self.settings.bounce_threshold,
            dt: self.dt,
            bodies: self.bodies.iter().map(|body| self.describe_body(body)).collect(),
            joints: self.joints.iter().map(describe_joint).collect(),
            vehicles: self.vehicles.iter().cloned().collect(),
            characters: self.characters.iter().cloned().collect(),
            actions: self.actions.iter().cloned().collect(),
            loads: self.pending_loads().collect(),
            touching: self.touching.pairs().map(sides).collect(),
            sensed: self.sensed.pairs().map(sides).collect(),
            pending: self.pending.clone(),
            handles: Layouts {
                bodies: self.bodies.layout(),
                colliders: self.colliders.layout(),
                joints: self.joints.layout(),
                vehicles: self.vehicles.layout(),
                characters: self.characters.layout(),
                actions: self.actions.layout(),
            },
            max_substeps: self.settings.max_substeps,
        }
    }

    fn describe_body(&self, body: &BodyRecord) -> SavedBody {
        let BodyRecord { id, state, spec, drive, asleep, reported_asleep, .. } = *body;
        let def = BodyDef {
            kind: spec.kind,
            colliders: self.collider_defs(body).cloned().collect(),
            position: state.pose.position,
            rotation: state.pose.rotation,
            linear_velocity: state.velocity.linear,
            angular_velocity: state.velocity.angular,
            mass: body.mass,
            linear_damping: spec.linear_damping,
            angular_damping: spec.angular_damping,
            gravity_scale: spec.gravity_scale,
            locked_axes: spec.locked_axes,
            can_sleep: spec.can_sleep,
            bullet: spec.bullet,
            enabled: body.enabled,
            user_data: body.user_data,
        };
        let (colliders, joints) = (body.colliders.to_vec(), body.joints.clone());
        SavedBody { id, def, colliders, joints, drive, asleep, reported_asleep }
    }
}

fn describe_joint(joint: &JointRecord) -> SavedJoint {
    let ([first, second], [break_force, break_torque]) = (joint.attachments, joint.strength);
    let def = JointDef {
        freedoms: *joint.freedoms(),
        collide: joint.collide,
        break_force,
        break_torque,
        user_data: joint.user_data,
        ..JointDef::new(joint.kind, first, second, joint.frames)
    };
    // An angle that was loaded at the limit can round past it, and must load again.
    SavedJoint { id: joint.id, def, angle: joint.turns.angle.clamp(-MAX_FORCE, MAX_FORCE) }
}
