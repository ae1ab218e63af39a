//! Joints: their limits and drives, and the bodies that they hold.

use std::f32::consts::PI;

use glam::DVec3;
use physics_core::limits::{MAX_ANGLE, MAX_DISTANCE, MAX_FORCE, MIN_SIZE};

use super::document::{Document, Index};
use super::hierarchy::{Anchor, PhysicsNode};
use super::joint_data::{Description, Drive, DriveKind, DriveMode, Limit};
use super::{Diagnostics, ImportErrorKind, Result};
use crate::import::{Node, SceneBody, SceneJoint};
use crate::{
    Attachment, Freedom, Freedoms, JointAxis, JointDef, JointKind, Limits, Motor, Pose, Spring,
};

pub fn build(
    document: &Document,
    nodes: &[PhysicsNode<'_>],
    bodies: &[SceneBody],
    diagnostics: &mut Diagnostics,
) -> Result<Vec<SceneJoint>> {
    let side = |anchor: &Anchor| {
        let body_node = anchor.body_node.and_then(|body_node| {
            let body = bodies.binary_search_by_key(&body_node, |body| body.node.index).ok()?;
            Some((body, nodes.binary_search_by_key(&body_node, |node| node.label.index).ok()?))
        });
        body_node.map_or((None, anchor.transform.pose()), |(body, node)| {
            (Some(body), anchor.transform.pose_in(&nodes[node].transform))
        })
    };
    let mut joints = Vec::new();
    for node in nodes {
        let (Some(link), label) = (&node.physics.joint, &node.label) else { continue };
        let description =
            link.joint.of(&document.extensions.physics.physics_joints, "joint", label)?;
        let Some(anchors) = &node.anchors else {
            diagnostics.warn(label, "its joint is left out, as is the node that it connects to");
            continue;
        };
        let [(first, on_first), (second, on_second)] = anchors.each_ref().map(side);
        if first == second {
            diagnostics.warn(label, "its joint is left out, as both its sides are on one body");
            continue;
        }
        let signs = [node.transform.vector(DVec3::ONE), node.transform.spin(DVec3::ONE)];
        let mut reader =
            Reader { label, diagnostics, signs, freedoms: Freedoms::default(), cone: None };
        reader.read(description)?;
        let def = reader.def([on_first, on_second]).collide(link.enable_collision);
        joints.push(SceneJoint { node: label.clone(), bodies: [first, second], def });
    }
    Ok(joints)
}

struct Reader<'a> {
    label: &'a Node,
    diagnostics: &'a mut Diagnostics,
    /// −1 for each linear and each angular axis that a mirror reverses.
    signs: [DVec3; 2],
    freedoms: Freedoms,
    /// Which of X, Y and Z the swing is measured from.
    cone: Option<usize>,
}

impl Reader<'_> {
    fn read(&mut self, description: &Description) -> Result<()> {
        let mut limits = Vec::new();
        for limit in &description.limits {
            limits.push((self.axes(&limit.linear_axes, &JointAxis::LINEAR)?, limit));
            limits.push((self.axes(&limit.angular_axes, &JointAxis::ANGULAR)?, limit));
        }
        // The meaning of a limit on several axes depends on which single axes are locked.
        limits.sort_by_key(|(axes, _)| axes.len());
        limits.iter().for_each(|(axes, limit)| self.add_limit(axes, limit));
        description.drives.iter().try_for_each(|drive| self.add_drive(drive))
    }

    fn axes(&self, indices: &[Index], all: &[JointAxis; 3]) -> Result<Vec<JointAxis>> {
        let named = indices.iter().map(|index| index.of(all, "axis", self.label).copied());
        let named = named.collect::<Result<Vec<_>>>().map_err(|_| self.bad_axis())?;
        Ok(all.iter().copied().filter(|axis| named.contains(axis)).collect())
    }

    fn bad_axis(&self) -> ImportErrorKind {
        ImportErrorKind::at(self.label, "its joint names an axis other than 0, 1 and 2")
    }

    fn add_limit(&mut self, axes: &[JointAxis], limit: &Limit) {
        let Some(&first) = axes.first() else { return };
        let most = if first.is_angular() { MAX_ANGLE } else { MAX_DISTANCE };
        let (min, max) =
            (limit.min.unwrap_or(-most).max(-most), limit.max.unwrap_or(most).min(most));
        let spring = limit.stiffness.map(|it| Spring::new(it.min(MAX_FORCE), limit.damping));
        let between = |lower, upper| {
            spring
                .map_or(Limits::new(lower, upper), |spring| Limits::new(lower, upper).soft(spring))
        };
        let all = if first.is_angular() { JointAxis::ANGULAR } else { JointAxis::LINEAR };
        let other = all.into_iter().find(|axis| !axes.contains(axis));

        if let Some((min, max)) = limit.min.zip(limit.max).filter(|(min, max)| min > max) {
            // Blender's add-on passes on Bullet's way to free an axis. A spring still acts there.
            let outcome = if spring.is_some() { "has only its spring" } else { "is free" };
            self.warn(&format!(
                "its limit's min, {min}, is above its max, {max}, so the axis {outcome}, as in Blender"
            ));
            if spring.is_some() {
                axes.iter().for_each(|&axis| self.restrict(axis, between(0.0, 0.0)));
            }
        } else if axes.len() == 1 {
            let (min, max) = if self.sign(first) < 0.0 { (-max, -min) } else { (min, max) };
            self.restrict(first, between(min, max));
        } else if (0.0..MIN_SIZE).contains(&max) {
            axes.iter().for_each(|&axis| self.restrict(axis, between(0.0, 0.0)));
        } else if first.is_angular() {
            let center = other.map_or(0, |axis| axis as usize % 3);
            if other.is_none() {
                self.warn("a cone and a twist stand in for its limit on all three angles");
                self.restrict(JointAxis::AboutX, between(-max, max));
            }
            if *self.cone.get_or_insert(center) == center {
                self.restrict(JointAxis::Swing, between(min.max(0.0), max.min(PI)));
            } else {
                self.warn("its second cone is ignored");
            }
        } else if other.is_none_or(|axis| self.freedoms[axis].is_locked()) {
            self.restrict(JointAxis::Distance, between(min.max(0.0), max));
        } else {
            self.warn("a square stands in for its limit on the distance from a line");
            axes.iter().for_each(|&axis| self.restrict(axis, between(-max, max)));
        }
    }

    fn restrict(&mut self, axis: JointAxis, mut limits: Limits) {
        if let Some(earlier) = self.freedoms[axis].limits {
            if earlier.spring != limits.spring {
                return self.warn("of two limits on one axis with unlike springs, one is ignored");
            }
            limits.lower = limits.lower.max(earlier.lower);
            limits.upper = limits.upper.min(earlier.upper);
            if limits.lower > limits.upper {
                return self.warn("of two limits on one axis that do not overlap, one is ignored");
            }
        }
        self.freedoms[axis].limits = Some(limits);
    }

    fn add_drive(&mut self, drive: &Drive) -> Result<()> {
        let all = match drive.kind {
            DriveKind::Linear => JointAxis::LINEAR,
            DriveKind::Angular => JointAxis::ANGULAR,
        };
        let axis = self.axes(&[drive.axis], &all)?[0];
        let gain = |gain: Option<f32>| gain.unwrap_or(0.0).min(MAX_FORCE);
        let (stiffness, damping) = (gain(drive.stiffness), gain(drive.damping));
        let spring = match drive.mode {
            DriveMode::Force => Spring::new(stiffness, damping),
            DriveMode::Acceleration => Spring::per_mass(stiffness, damping),
        };
        let signed = |target: Option<f32>| target.unwrap_or(0.0) * self.sign(axis);
        let most = drive.max_force.unwrap_or(MAX_FORCE).min(MAX_FORCE);
        let speed = if damping == 0.0 { 0.0 } else { signed(drive.velocity_target) };
        let motor = if drive.is_rigid {
            Motor::velocity(signed(drive.velocity_target), most)
        } else {
            Motor::position(signed(drive.position_target), spring, most).speed(speed)
        };
        if self.freedoms[axis] != Freedom::LOCKED
            && self.freedoms[axis].motor.replace(motor).is_some()
        {
            self.warn("of two drives on one axis, the first is ignored");
        }
        Ok(())
    }

    /// The simplest kind of joint that fits, with its axes permuted so that the main one is X.
    fn def(&self, frames: [Pose; 2]) -> JointDef {
        use JointKind::{Ball, Distance, Fixed, Hinge, SixAxis, Slider};
        // Only X can turn all the way round.
        let span = |shift: usize| {
            let limits = self.freedoms[JointAxis::ANGULAR[shift]].limits;
            limits.map_or(f32::MAX, |limits| limits.upper - limits.lower)
        };
        let widest =
            (1..3).fold(0, |best, shift| if span(shift) > span(best) { shift } else { best });
        let usual = self.cone.unwrap_or(if span(widest) > PI { widest } else { 0 });
        let turned = [Hinge, Slider].map(|kind| [(kind, 0), (kind, 1), (kind, 2)]);
        let mut options = [(Fixed, 0)]
            .into_iter()
            .chain(turned.into_iter().flatten())
            .chain([(Ball, usual), (Distance, 0)]);
        let fits = |&(kind, shift): &(JointKind, usize)| {
            kind.check(&self.freedoms.cycled(frames, shift).0).is_ok()
        };
        let (kind, shift) = options.find(fits).unwrap_or((SixAxis, usual));
        let (freedoms, frames) = self.freedoms.cycled(frames, shift);
        JointDef { freedoms, ..JointDef::new(kind, Attachment::World, Attachment::World, frames) }
    }

    fn sign(&self, axis: JointAxis) -> f32 {
        self.signs[axis as usize / 3][axis as usize % 3] as f32
    }

    fn warn(&mut self, message: &str) {
        self.diagnostics.warn(self.label, message);
    }
}
