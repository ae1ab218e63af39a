//! The set of joints.

use educe::Educe;
use glam::{DVec3, Vec3};
use physics_core::fallback::joint_filter::JointFilter;
use physics_core::fallback::machines::MachineJoint;
use physics_core::{
    BodyIndex, DenseIndex, JointIndex, JointSpec, LinkId, MachineSpec, Pose, Slots, Wrench,
};
use rustc_hash::FxHashMap;

use super::bodies::Bodies;
use super::graph::{ConstraintGraph, EdgeKind};
use super::joint_rows::{JointRows, StoredMachine};
use crate::simd::Float4;

#[derive(Educe)]
#[educe(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Joint {
    pub bodies: [Option<BodyIndex>; 2],
    pub frames: [Pose; 2],
    /// Where the frame of a side is measured from, if that side is the world.
    pub world_position: DVec3,
    /// `None` for a plain ball joint, which is only a point constraint.
    pub rows: Option<Box<JointRows>>,
    /// The point constraint's warm start, as a force on the second body, and its spring's preload.
    pub force: Float4,
    /// The whole joint's mean force in the last step, and how far that spring has crept.
    pub reaction: Float4,
    collide: bool,
    pub(super) link: LinkId,
}

impl Joint {
    pub fn machine(&self) -> Option<&StoredMachine> {
        self.rows.as_ref()?.machine.as_deref()
    }

    pub fn wrench(&self) -> Wrench {
        if let Some(machine) = self.machine() {
            return machine.joint.reaction;
        }
        let torque = self.rows.as_ref().map_or(Vec3::ZERO, |rows| rows.torque);
        Wrench { force: self.reaction.xyz(), torque }
    }
}

#[derive(Default, Educe)]
#[educe(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Joints {
    pub all: Slots<JointIndex, Joint>,
    /// A short number for each layout of rows that there has been.
    #[cfg_attr(feature = "serde", serde(serialize_with = "physics_core::stored::sorted"))]
    layouts: FxHashMap<u64, u32>,
    pub filter: JointFilter,
    pub machine_count: usize,
}

impl Joints {
    /// Returns the joint's bodies if they must not collide.
    pub fn insert(
        &mut self,
        index: JointIndex,
        spec: &JointSpec,
        bodies: &mut Bodies,
        graph: &mut ConstraintGraph,
    ) -> Option<[BodyIndex; 2]> {
        for body in spec.bodies.into_iter().flatten() {
            bodies.all[body].joint_count += 1;
            bodies.substeps[body.slot()].has_new_joint = true;
        }
        let link = graph.link(EdgeKind::BallJoint, index.0, spec.bodies, bodies);
        let JointSpec { bodies: ends, collide, .. } = *spec;
        let (frames, world_position, rows, force, reaction) = Default::default();
        self.all.insert(
            index,
            Joint { bodies: ends, frames, world_position, rows, force, reaction, collide, link },
        );
        self.update(index, spec, bodies, graph);
        self.filter.insert(ends, collide)
    }

    pub fn update(
        &mut self,
        index: JointIndex,
        spec: &JointSpec,
        bodies: &mut Bodies,
        graph: &mut ConstraintGraph,
    ) {
        spec.bodies.into_iter().flatten().for_each(|body| bodies.jerk(body));
        let joint = &mut self.all[index];
        (joint.frames, joint.world_position) = (spec.local_frames(), spec.world_position);
        for (body, frame) in spec.bodies.into_iter().zip(spec.frames) {
            let Some(body) = body.map(|body| &mut bodies.all[body]) else { continue };
            body.joint_arm = body.joint_arm.max(frame.position.distance(body.spec.mass.center));
        }
        joint.rows = JointRows::of(spec, joint.rows.take());
        let (edge, next) = (graph.islands.payload_mut(joint.link), self.layouts.len() as u32);
        (edge.kind, edge.layout) = match &joint.rows {
            Some(rows) => {
                (EdgeKind::GenericJoint, *self.layouts.entry(rows.layout).or_insert(next))
            }
            None => (EdgeKind::BallJoint, 0),
        };
        if joint.rows.as_ref().is_some_and(|rows| !rows.has_point) {
            joint.force = Float4::ZERO;
        }
    }

    pub fn set_machine(&mut self, index: JointIndex, spec: &MachineSpec) {
        let Some(rows) = &mut self.all[index].rows else { return };
        if let Some(machine) = &mut rows.machine {
            return machine.joint.update(spec);
        }
        let machine =
            StoredMachine { joint: MachineJoint::new(spec), rows: Default::default(), rate: 0.0 };
        rows.machine = Some(machine.into());
        self.machine_count += 1;
    }

    /// Returns the joint's bodies if they may now collide again.
    pub fn remove(
        &mut self,
        index: JointIndex,
        bodies: &mut Bodies,
        graph: &mut ConstraintGraph,
    ) -> Option<[BodyIndex; 2]> {
        let joint = self.all.remove(index);
        self.machine_count -= usize::from(joint.machine().is_some());
        for body in joint.bodies.into_iter().flatten() {
            let body = &mut bodies.all[body];
            body.joint_count -= 1;
            body.joint_arm = if body.joint_count > 0 { body.joint_arm } else { 0.0 };
        }
        graph.unlink(joint.link, bodies);
        self.filter.remove(joint.bodies, joint.collide)
    }
}
