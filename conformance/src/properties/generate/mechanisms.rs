//! Chains, trees and loops of jointed props.

use std::f32::consts::TAU;

use physics_api::prelude::*;

use super::joints::{JointStyle, allowed_velocity};
use super::props::{Prop, Style};
use super::{speed, spin};
use crate::properties::mechanics::center_of_mass;
use crate::properties::random::Random;
use crate::properties::scene::{SceneJoint, bounds_of, pose_of};

/// The collision group of links that collide with the ground but not with each other.
pub const LINKS: u32 = 2;

/// Whether a mechanism is jointed to the ground.
#[derive(Clone, Copy, PartialEq)]
pub enum Mounting {
    Free,
    Anchored,
}

#[derive(Clone, Copy, PartialEq)]
enum Topology {
    Chain,
    Tree,
    /// A chain that is closed, to its own start or through the ground.
    Loop,
}

/// A mechanism of `count` links, and at least two unless it is anchored.
pub fn mechanism(
    random: &mut Random,
    style: &Style,
    count: usize,
    mounting: Mounting,
) -> (Vec<BodyDef>, Vec<SceneJoint>) {
    let topology = random.pick(&[Topology::Chain, Topology::Tree, Topology::Loop]);
    let count = count.max(match (topology, mounting) {
        (Topology::Loop, _) => 3,
        (_, Mounting::Free) => 2,
        (_, Mounting::Anchored) => 1,
    });
    let mut builder = Builder {
        joint_style: JointStyle::generate(random),
        normal: random.direction(),
        is_planar: random.chance(0.3),
        links: Vec::new(),
        joints: Vec::new(),
        random,
    };
    builder.grow(style, count, topology, mounting);
    builder.set_in_motion(topology, mounting);

    let mut bodies = Vec::from_iter(builder.links.into_iter().map(|link| link.body));
    // A mechanism without limits or self-collision must keep all of its energy, so make that case
    // common.
    if builder.random.chance(if builder.joint_style.has_limits() { 0.2 } else { 0.8 }) {
        let colliders = bodies.iter_mut().flat_map(|body| &mut body.colliders);
        colliders.for_each(|collider| collider.filter = Filter::new(LINKS, !LINKS));
    }
    (bodies, builder.joints)
}

struct Builder<'a> {
    random: &'a mut Random,
    joint_style: JointStyle,
    /// The normal of the plane that a chain bends in.
    normal: Vec3,
    /// Whether the mechanism lies in that plane, with every joint's axis along the normal.
    is_planar: bool,
    links: Vec<Prop>,
    /// Each link's joint to its parent comes before those of its children.
    joints: Vec<SceneJoint>,
}

impl Builder<'_> {
    fn grow(&mut self, style: &Style, count: usize, topology: Topology, mounting: Mounting) {
        let is_ring = topology == Topology::Loop && mounting == Mounting::Free;
        let bend = if is_ring { TAU } else { self.random.uniform(0.0, 3.0) } / count as f32;
        let jitter = if is_ring { 0.0 } else { self.random.pick(&[0.0, 0.5]) };
        // Half of them repeat one link, as a real chain does, and may end in a different one.
        let repeated_link = self.random.chance(0.5).then(|| style.prop(self.random));
        let mut heading = self.normal.any_orthonormal_vector();

        for place in 0..count {
            let (parent, deviation) = match topology {
                Topology::Tree if place > 0 => (Some(self.random.integer(0, place - 1)), 10.0),
                _ => (place.checked_sub(1), jitter),
            };
            heading = Quat::from_axis_angle(self.normal, bend) * heading;
            let mut direction = heading + deviation * self.random.direction();
            if self.is_planar {
                direction = direction.reject_from_normalized(self.normal);
            }
            let link = repeated_link.clone().filter(|_| place + 1 < count);
            let link = link.unwrap_or_else(|| style.prop(self.random));
            self.attach(link, parent, direction.normalize_or(heading), mounting);
        }
        if topology == Topology::Loop {
            self.close(mounting);
        }
    }

    /// Places `link` end to end with `parent`, or with the origin, and joins the two.
    fn attach(
        &mut self,
        mut link: Prop,
        parent: Option<usize>,
        direction: Vec3,
        mounting: Mounting,
    ) {
        let kind = self.joint_style.kind(self.random);
        let start = parent.map_or(Vec3::ZERO, |parent| self.links[parent].rim(direction));
        let gap = link.length() * if kind == JointKind::Distance { 0.5 } else { 0.05 };
        link.body.rotation = self.random.rotation_to(direction);
        link.body.position = start + direction * (gap + link.half_size.y);
        link.move_clear(direction, &self.links);
        let end = link.rim(-direction);
        self.links.push(link);
        if parent.is_some() || mounting == Mounting::Anchored {
            self.join(kind, parent, [start, end]);
        }
    }

    /// Joins the last link's far end to the first link's near end, or to the ground beyond it.
    fn close(&mut self, mounting: Mounting) {
        let (first, last) = (&self.links[0], &self.links[self.links.len() - 1]);
        let onwards = last.body.rotation * Vec3::Y;
        let end = last.rim(onwards);
        let (other, start) = match mounting {
            Mounting::Free => (Some(0), first.rim(first.body.rotation * Vec3::NEG_Y)),
            Mounting::Anchored => (None, end + onwards * 0.2 * last.length()),
        };
        let kind = self.joint_style.kind(self.random);
        self.join(kind, other, [start, end]);
    }

    /// Joins the last link to `first`. A distance joint spans the two `anchors`, and any other is
    /// midway between them.
    fn join(&mut self, kind: JointKind, first: Option<usize>, mut anchors: [Vec3; 2]) {
        let second = self.links.len() - 1;
        let (link, span) = (&self.links[second], anchors[0].distance(anchors[1]));
        let freedoms = self.joint_style.freedoms(self.random, kind, link.length(), span);
        if kind != JointKind::Distance {
            anchors = [anchors[0].midpoint(anchors[1]); 2];
        }
        let rotation = if self.is_planar {
            Quat::from_rotation_arc(Vec3::X, self.normal)
        } else {
            self.random.rotation()
        };
        let poses = [self.pose(first), pose_of(&link.body)];
        let frames =
            [0, 1].map(|side| Pose::new(anchors[side], rotation).relative_to(&poses[side]));
        self.joints.push(SceneJoint { kind, first, second, frames, freedoms, machine: None });
    }

    /// Gives a free mechanism a rigid-body velocity, and then each link a velocity along its
    /// joint's free axes.
    fn set_in_motion(&mut self, topology: Topology, mounting: Mounting) {
        let size = 2.0 * bounds_of(self.links.iter().map(|link| &link.body)).half_size().length();
        if mounting == Mounting::Free {
            let root = &mut self.links[0].body;
            root.linear_velocity = self.random.direction() * speed(self.random);
            root.angular_velocity = self.random.direction() * spin(self.random, size);
        }
        // The joints of a loop cannot move independently.
        let joints_move = topology != Topology::Loop && self.random.chance(0.7);
        let most = if joints_move { spin(self.random, size) } else { 0.0 };

        for SceneJoint { kind, first, second, frames, freedoms, .. } in &self.joints {
            let frame = pose_of(&self.links[*second].body) * frames[1];
            let length = self.links[*second].length();
            let travel = if *kind == JointKind::Distance { 0.0 } else { 0.2 * most * length };
            let [linear, angular] =
                [(JointAxis::LINEAR, travel), (JointAxis::ANGULAR, most)].map(|(axes, most)| {
                    frame.rotation * allowed_velocity(self.random, freedoms, axes, most)
                });
            let (parent_linear, parent_angular) = first.map_or_else(Default::default, |first| {
                let parent = &self.links[first].body;
                let arm = frame.position - center_of_mass(parent);
                (
                    parent.linear_velocity + parent.angular_velocity.cross(arm),
                    parent.angular_velocity,
                )
            });
            let body = &mut self.links[*second].body;
            body.angular_velocity = parent_angular + angular;
            let arm = center_of_mass(body) - frame.position;
            body.linear_velocity = parent_linear + linear + body.angular_velocity.cross(arm);
        }
    }

    fn pose(&self, link: Option<usize>) -> Pose {
        link.map_or(Pose::IDENTITY, |link| pose_of(&self.links[link].body))
    }
}
