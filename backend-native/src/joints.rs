//! Joints, and the game's changes to them.

use physics_core::{BodyIndex, JointIndex, JointKind, JointSpec, LinkId, Slots};
use rustc_hash::FxHashMap;

use crate::NativeBackend;
use crate::colouring::{Colouring, Edge, EdgeKind};
use crate::lanes::Row;

pub struct Joint {
    pub spec: JointSpec,
    /// What it last put on its second body, to start the next step from: in world axes...
    pub force: Row,
    /// ...and about the Y, Z and X axes of its first frame.
    pub torque: Row,
    link: LinkId,
}

#[derive(Default)]
pub struct Joints {
    pub all: Slots<JointIndex, Joint>,
    colouring: Colouring,
    /// How many joints keep each pair of bodies from colliding.
    separating: FxHashMap<[BodyIndex; 2], u32>,
}

impl Joints {
    #[inline]
    pub fn keep_apart(&self, one: BodyIndex, other: BodyIndex) -> bool {
        self.separating.contains_key(&[one.min(other), one.max(other)])
    }
}

/// The bodies that `spec` keeps from colliding, in order.
fn separated(spec: &JointSpec) -> Option<[BodyIndex; 2]> {
    let (one, other) = (spec.bodies[0]?, spec.bodies[1]?);
    (!spec.collide).then_some([one.min(other), one.max(other)])
}

impl NativeBackend {
    pub(crate) fn add_joint(&mut self, index: JointIndex, spec: &JointSpec) {
        let edge = Edge {
            kind: if spec.kind == JointKind::Ball {
                EdgeKind::BallJoint
            } else {
                EdgeKind::OrientedJoint
            },
            colour: self.joints.colouring.take(self.bodies.dynamic(spec.bodies)),
            index: index.0,
            bodies: self.bodies.movable(spec.bodies),
        };
        let link = self.islands.link(spec.bodies, edge);
        self.joints
            .all
            .insert(index, Joint { spec: *spec, force: Row::ZERO, torque: Row::ZERO, link });
        if let Some(bodies) = separated(spec) {
            *self.joints.separating.entry(bodies).or_default() += 1;
            self.end_contacts_between(self.dynamic_first(bodies));
        }
    }

    pub(crate) fn drop_joint(&mut self, index: JointIndex) {
        let joint = self.joints.all.remove(index);
        let edge = self.islands.unlink(joint.link);
        self.joints.colouring.release(self.bodies.dynamic(edge.bodies), edge.colour);
        let Some(bodies) = separated(&joint.spec) else { return };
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
