//! Joints, and the game's changes to them.

use glam::Vec3;
use physics_core::{BodyIndex, DenseIndex, JointIndex, JointSpec, LinkId, Pose, Slots, Wrench};
use rustc_hash::FxHashMap;

use crate::NativeBackend;
use crate::articulation::Articulation;
use crate::colouring::{Colouring, Edge, EdgeKind};
use crate::lanes::Row;

#[derive(Clone)]
pub struct Joint {
    pub bodies: [Option<BodyIndex>; 2],
    pub frames: [Pose; 2],
    pub articulation: Option<Box<Articulation>>,
    /// What its pivot last put on its second body, to start the next step from. It comes with
    /// the preload of the pivot's spring.
    pub force: Row,
    /// The mean force of all its parts in the last step, with how far that spring has crept.
    pub reaction: Row,
    collide: bool,
    link: LinkId,
}

impl Joint {
    pub fn wrench(&self) -> Wrench {
        let torque = self.articulation.as_ref().map_or(Vec3::ZERO, |it| it.torque);
        Wrench { force: self.reaction.xyz(), torque }
    }

    /// The bodies that it keeps from colliding, in order.
    fn separated(&self) -> Option<[BodyIndex; 2]> {
        let (one, other) = (self.bodies[0]?, self.bodies[1]?);
        (!self.collide).then_some([one.min(other), one.max(other)])
    }
}

#[derive(Clone, Default)]
pub struct Joints {
    pub all: Slots<JointIndex, Joint>,
    colouring: Colouring,
    /// A short number for each layout that there has been.
    layouts: FxHashMap<u64, u32>,
    /// How many joints keep each pair of bodies from colliding.
    separating: FxHashMap<[BodyIndex; 2], u32>,
}

impl Joints {
    #[inline]
    pub fn keep_apart(&self, one: BodyIndex, other: BodyIndex) -> bool {
        !self.separating.is_empty()
            && self.separating.contains_key(&[one.min(other), one.max(other)])
    }
}

impl NativeBackend {
    pub(crate) fn add_joint(&mut self, index: JointIndex, spec: &JointSpec) {
        let edge = Edge {
            kind: EdgeKind::BallJoint,
            colour: self.joints.colouring.take(self.bodies.dynamic(spec.bodies)),
            layout: 0,
            index: index.0,
            bodies: self.bodies.movable(spec.bodies),
        };
        for body in spec.bodies.into_iter().flatten() {
            self.bodies.all[body].joints += 1;
            self.bodies.rates[body.slot()].has_new_joint = true;
        }
        let JointSpec { bodies, frames, collide, .. } = *spec;
        let (link, force, reaction) = (self.islands.link(bodies, edge), Row::ZERO, Row::ZERO);
        let joint = Joint { bodies, frames, articulation: None, force, reaction, collide, link };
        self.joints.all.insert(index, joint);
        self.change_joint(index, spec);
        if let Some(bodies) = self.joints.all[index].separated() {
            *self.joints.separating.entry(bodies).or_default() += 1;
            self.end_contacts_between(self.dynamic_first(bodies));
        }
    }

    pub(crate) fn change_joint(&mut self, index: JointIndex, spec: &JointSpec) {
        let joint = &mut self.joints.all[index];
        joint.frames = spec.frames;
        for (body, frame) in spec.bodies.into_iter().zip(spec.frames) {
            let Some(body) = body.map(|body| &mut self.bodies.all[body]) else { continue };
            body.lever = body.lever.max(frame.position.distance(body.spec.mass.center));
        }
        joint.articulation = Articulation::of(spec, joint.articulation.take());
        let edge = self.islands.payload_mut(joint.link);
        (edge.kind, edge.layout) = match &joint.articulation {
            Some(articulation) => {
                let next = self.joints.layouts.len() as u32;
                (
                    EdgeKind::ArticulatedJoint,
                    *self.joints.layouts.entry(articulation.layout).or_insert(next),
                )
            }
            None => (EdgeKind::BallJoint, 0),
        };
        if joint.articulation.as_ref().is_some_and(|articulation| !articulation.pivoted) {
            joint.force = Row::ZERO;
        }
    }

    pub(crate) fn drop_joint(&mut self, index: JointIndex) {
        let joint = self.joints.all.remove(index);
        for body in joint.bodies.into_iter().flatten() {
            let body = &mut self.bodies.all[body];
            body.joints -= 1;
            body.lever = if body.joints > 0 { body.lever } else { 0.0 };
        }
        let edge = self.islands.unlink(joint.link);
        self.joints.colouring.release(self.bodies.dynamic(edge.bodies), edge.colour);
        let Some(bodies) = joint.separated() else { return };
        if let Some(count @ 2..) = self.joints.separating.remove(&bodies) {
            self.joints.separating.insert(bodies, count - 1);
            return;
        }
        for &collider in &self.bodies.all[self.dynamic_first(bodies)[0]].colliders {
            self.broad_phase.search_again(collider, &mut self.colliders[collider]);
        }
    }

    /// A dynamic body is the one to start from, since a fixed one may be a whole level.
    fn dynamic_first(&self, [one, other]: [BodyIndex; 2]) -> [BodyIndex; 2] {
        if self.bodies.all[one].is_dynamic() { [one, other] } else { [other, one] }
    }
}
