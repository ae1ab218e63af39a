//! What the front end keeps of each body, collider and joint.

use std::sync::Arc;

use educe::Educe;
use glam::{DVec3, Vec3};
use physics_core::limits::{MAX_FORCE, MAX_SPEED};
use physics_core::{
    BodyIndex, BodyKind, BodySpec, ColliderSpec, DBodyState, DPose, Freedoms, Pose, Proxy,
    RuleSide, Velocity, math,
};

use super::collider_list::ColliderList;
use super::joints::machines::MachineRecord;
use crate::types::{Handle, check, moved};
use crate::{
    Attachment, BodyEvent, BodyEventKind, BodyId, ColliderDef, ColliderId, JointDef, JointId,
    JointKind, MassDef,
};

/// Laid out in the order of its fields, so that those which each step touches share cache lines.
#[derive(Educe)]
#[educe(Clone)]
#[repr(C)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct BodyRecord {
    pub state: DBodyState,
    pub id: BodyId,
    pub enabled: bool,
    pub asleep: bool,
    /// Whether its last event said that it fell asleep.
    pub reported_asleep: bool,
    /// Whether any of its joints has ever counted turns or been breakable.
    pub(super) has_tracked_joints: bool,
    /// Its index in the list of [forces](super::forces::Forces) for the next step.
    pub(super) load: Option<u32>,
    pub user_data: u64,
    /// A fixed body's mass properties are left out, and computed only on request, so that adding
    /// to a level with thousands of colliders stays cheap.
    pub spec: BodySpec,
    pub mass: MassDef,
    pub drive: KinematicDrive,
    pub colliders: ColliderList,
    pub joints: Vec<JointId>,
    /// It has this if it is a character that gives way by its mass, although it is kinematic.
    pub gait: Option<Box<Gait>>,
}

/// How a character moves, as other characters need to know it.
#[derive(Clone, Copy, Default)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Gait {
    /// Its velocity without walking, which has momentum.
    pub drift: Vec3,
    /// How fast it really walked in its last step.
    pub stride: Vec3,
    /// How fast it moved in that step, if something shoved it along.
    pub shove: Option<Vec3>,
}

/// What moves a kinematic body.
#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum KinematicDrive {
    /// It keeps its velocity.
    Velocity,
    /// It goes to this pose in the next step.
    Target(DPose),
    /// It reached its target. Its velocity can still be read, but moves it no farther.
    Arrived,
}

impl BodyRecord {
    pub fn is_dynamic(&self) -> bool {
        self.spec.kind == BodyKind::Dynamic
    }

    /// Whether it is a character that gives way by its mass.
    pub fn is_pushable(&self) -> bool {
        self.gait.is_some() && self.spec.kind == BodyKind::Kinematic
    }

    /// Whether it is dynamic, and has less dominance than a character's or a vehicle's body. That
    /// system then takes no notice of it, and leaves it to the engine to push aside.
    pub fn yields_to(&self, other: &Self) -> bool {
        self.is_dynamic() && self.spec.dominance < other.spec.dominance
    }

    /// Whether forces move it.
    pub fn is_simulated(&self) -> bool {
        self.enabled && self.is_dynamic()
    }

    /// The centre of mass in the world. For a fixed body it is the origin.
    pub fn center(&self) -> DVec3 {
        self.state.pose.transform_point(self.spec.mass.center)
    }

    /// From its centre of mass to `point`.
    pub fn arm_to(&self, point: DVec3) -> Vec3 {
        (point - self.center()).as_vec3()
    }

    pub fn velocity_at(&self, point: DVec3) -> Vec3 {
        self.state.velocity.at(self.arm_to(point))
    }

    /// The speed that `point` gains along a unit `direction` from a unit impulse there.
    pub fn inverse_effective_mass(&self, point: DVec3, direction: Vec3) -> f32 {
        let lever = self.arm_to(point).cross(direction);
        direction.dot(self.spec.inverse_mass() * direction)
            + lever.dot(self.spec.inverse_inertia(self.state.pose.rotation) * lever)
    }

    /// The pose that its velocity takes it to in `dt`.
    pub fn pose_after(&self, dt: f32) -> DPose {
        let DBodyState { pose, velocity } = self.state;
        let rotation = if velocity.angular == Vec3::ZERO {
            pose.rotation
        } else {
            math::normalize(math::multiply(math::rotation(velocity.angular * dt), pose.rotation))
        };
        // It turns about its centre of mass, which moves its origin.
        let center = self.spec.mass.center;
        let offset = math::rotate(pose.rotation, center) - math::rotate(rotation, center);
        DPose::new(pose.position, rotation).moved(velocity.linear * dt + offset)
    }

    /// Its pose at the end of a step of `dt`, if nothing stops it.
    pub fn predicted_pose(&self, dt: f32) -> DPose {
        match self.drive {
            KinematicDrive::Target(target) => target,
            _ if self.state.velocity == Velocity::ZERO => self.state.pose,
            _ => self.pose_after(dt),
        }
    }

    /// Replaces its settings. Its velocity is that of its centre of mass, which may move within it.
    pub(super) fn set_spec(&mut self, spec: BodySpec) {
        let arm = self.state.pose.transform_vector(spec.mass.center - self.spec.mass.center);
        let linear =
            self.state.velocity.at(arm).clamp(Vec3::splat(-MAX_SPEED), Vec3::splat(MAX_SPEED));
        let velocity = Velocity { linear, ..self.state.velocity };
        self.state.velocity = check::allowed_velocity(&spec, velocity).unwrap_or(Velocity::ZERO);
        self.spec = spec;
    }

    pub fn event(&self, kind: BodyEventKind) -> BodyEvent {
        BodyEvent { kind, body: self.id, user_data: self.user_data }
    }
}

#[derive(Clone)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct ColliderRecord {
    pub id: ColliderId,
    pub body: BodyId,
    pub def: ColliderDef,
    /// Its leaf in the tree of sensors, if it is a sensor and its body is enabled.
    pub(super) proxy: Option<Proxy>,
}

impl ColliderRecord {
    /// It as a backend takes it.
    #[inline]
    pub fn spec(&self) -> ColliderSpec {
        self.def.spec(self.body.dense(), self.id.dense())
    }

    /// The two sides of a rule that can name it.
    pub fn rule_sides(&self) -> [RuleSide; 2] {
        [RuleSide::Body(self.body.dense()), RuleSide::Collider(self.id.dense())]
    }
}

#[derive(Clone)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct JointRecord {
    pub id: JointId,
    pub kind: JointKind,
    pub attachments: [Attachment; 2],
    pub bodies: [Option<BodyIndex>; 2],
    pub frames: [Pose; 2],
    /// Where the frame of a side is measured from, if that side is the world.
    pub world_position: DVec3,
    /// `None` while the joint has the default freedoms of its kind. They are boxed because they are
    /// larger than the rest of the record.
    pub(super) own_freedoms: Option<Arc<Freedoms>>,
    pub collide: bool,
    /// The force and the torque above which it breaks.
    pub strength: [Option<f32>; 2],
    pub user_data: u64,
    pub turns: Turns,
    /// The offset from `frames` to the frames that the backend has, in their own axes.
    pub(super) frame_offset: Vec3,
    /// Whether the backend has it.
    pub(super) active: bool,
    pub machine: Option<Box<MachineRecord>>,
}

/// A joint's angle with its whole turns, which the poses of its bodies do not tell.
#[derive(Clone, Copy, Default)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Turns {
    /// Whether whole turns are counted. If not, `angle` stays as it is.
    pub(super) counted: bool,
    /// The true angle is within half a turn of this.
    pub angle: f32,
    /// Whether the backend needs the whole turns, for a limit or a spring.
    pub(super) needed: bool,
    /// The angle that the backend was last given.
    pub(super) sent: f32,
}

impl JointRecord {
    pub fn freedoms(&self) -> &Freedoms {
        self.own_freedoms.as_deref().unwrap_or(self.kind.freedoms())
    }

    /// Its frame on each side, relative to that body's origin or to `origin`.
    pub fn local_frames(&self, origin: DVec3) -> [Pose; 2] {
        [0, 1].map(|side| match self.bodies[side] {
            Some(_) => self.frames[side],
            None => DPose::new(self.world_position, self.frames[side].rotation).seen_from(origin),
        })
    }

    /// The definition of the same joint, for a game whose origin is at `origin`.
    pub fn def(&self, origin: DVec3) -> JointDef {
        let ([first, second], [break_force, break_torque]) = (self.attachments, self.strength);
        let machine = self.machine.as_deref();
        JointDef {
            freedoms: *self.freedoms(),
            collide: self.collide,
            break_force,
            break_torque,
            user_data: self.user_data,
            machine: machine.map(|it| moved(it.machine.clone(), -origin)),
            angle_near: self.turns.angle.clamp(-MAX_FORCE, MAX_FORCE),
            travel_near: machine.filter(|_| self.kind == JointKind::Path).map(|it| it.travel),
            exact_position: self.bodies.contains(&None).then_some(self.world_position),
            ..JointDef::new(self.kind, first, second, self.local_frames(origin))
        }
    }

    pub(super) fn is_breakable(&self) -> bool {
        self.strength != [None; 2]
    }
}
