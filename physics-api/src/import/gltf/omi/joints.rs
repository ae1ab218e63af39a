//! `OMI_physics_joint`, and what the OMI group's add-on for Godot means by it.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::OptionalIndex;
use crate::import::diagnostics::Diagnostics;
use crate::import::gltf::document::Index;
use crate::import::gltf::joint_data::{Description, DriveKind, Ends, Limit, Link};
use crate::import::{ImportErrorKind, Node, Result};

/// The greatest bias or softness of a joint in Godot. They have no unit, but the add-on writes them
/// as a stiffness. By the specification, 1 kg would then sag 33 m on a pin joint.
const MAX_SOFTNESS: f32 = 16.0;

/// The document's lists.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Joints {
    physics_joints: Vec<Description>,
    /// From the earlier draft.
    constraints: Vec<Constraint>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Constraint {
    linear_axes: Vec<Index>,
    angular_axes: Vec<Index>,
    lower_limit: f32,
    upper_limit: f32,
    stiffness: Option<f32>,
    damping: Option<f32>,
}

/// A node's joint. The last three fields are from the earlier draft.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Joint {
    joint: OptionalIndex,
    connected_node: OptionalIndex,
    enable_collision: bool,
    constraints: Option<Vec<Index>>,
    node_a: OptionalIndex,
    node_b: OptionalIndex,
}

pub struct Translator {
    /// The document's own, and then one for each joint of the earlier draft.
    pub descriptions: Vec<Description>,
    /// The warnings for each of the document's own.
    warnings: Vec<Vec<&'static str>>,
    constraints: Vec<Limit>,
    is_from_godot: bool,
}

impl Translator {
    pub fn new(joints: Joints, is_from_godot: bool) -> Self {
        let mut descriptions = joints.physics_joints;
        let warnings = descriptions.iter_mut().map(|it| adapt(it, is_from_godot)).collect();
        let constraints = joints.constraints.into_iter().map(|constraint| Limit {
            min: Some(constraint.lower_limit),
            max: Some(constraint.upper_limit),
            stiffness: constraint.stiffness,
            damping: constraint.damping.unwrap_or(1.0),
            linear_axes: constraint.linear_axes,
            angular_axes: constraint.angular_axes,
        });
        Self { descriptions, warnings, constraints: constraints.collect(), is_from_godot }
    }

    pub fn link(
        &mut self,
        joint: &Joint,
        node: &Node,
        diagnostics: &mut Diagnostics,
    ) -> Result<Link> {
        let (ends, index, warnings) = if let Some(listed) = &joint.constraints {
            let limits = listed.iter().map(|it| it.of(&self.constraints, "constraint", node));
            let limits = by_axis(limits.collect::<Result<Vec<_>>>()?);
            let mut description = Description { limits, drives: Vec::new() };
            let warnings = adapt(&mut description, self.is_from_godot);
            self.descriptions.push(description);
            let ends = Ends::Bodies([joint.node_a.0, joint.node_b.0]);
            (ends, Index(self.descriptions.len() - 1), warnings)
        } else {
            let problem = "its OMI_physics_joint has neither a joint nor constraints";
            let index = joint.joint.0.ok_or_else(|| ImportErrorKind::at(node, problem))?;
            // The add-on names no node for a joint to the world.
            let to_world = Ends::Bodies([Some(Index(node.index)), None]);
            let ends = joint.connected_node.0.map_or(to_world, Ends::Connected);
            (ends, index, index.of(&self.warnings, "joint", node)?.clone())
        };
        warnings.into_iter().for_each(|warning| diagnostics.warn(node, warning));
        Ok(Link { ends, joint: index, enable_collision: joint.enable_collision })
    }
}

/// A limit of its own for each axis that `limits` name. A later one replaces an earlier one.
fn by_axis<'a>(limits: impl IntoIterator<Item = &'a Limit>) -> Vec<Limit> {
    let mut axes = BTreeMap::new();
    for limit in limits {
        axes.extend(limit.linear_axes.iter().map(|axis| ((false, axis.get()), limit)));
        axes.extend(limit.angular_axes.iter().map(|axis| ((true, axis.get()), limit)));
    }
    let single = |((is_angular, axis), limit): ((bool, usize), &Limit)| {
        let [linear_axes, angular_axes] =
            [!is_angular, is_angular].map(|named| Vec::from_iter(named.then_some(Index(axis))));
        Limit { linear_axes, angular_axes, ..*limit }
    };
    axes.into_iter().map(single).collect()
}

/// Puts a description in Khronos's terms, and returns the warnings for its joints.
fn adapt(description: &mut Description, is_from_godot: bool) -> Vec<&'static str> {
    // Negative means infinite.
    for limit in &mut description.limits {
        limit.stiffness.take_if(|stiffness| *stiffness < 0.0);
    }
    for drive in &mut description.drives {
        drive.max_force.take_if(|force| *force < 0.0);
        drive.stiffness = drive.position_target.and(drive.stiffness);
    }
    if is_from_godot {
        return undo_godot(description);
    }
    // A tool that rewrites a file from Godot replaces its generator.
    let warning = "its joint is slack, as a locked axis has a stiffness of 16 or less. If that is \
                   Godot's softness, remove it, or start the file's generator with \"Godot\"";
    Vec::from_iter(description.limits.iter().any(is_slack_lock).then_some(warning))
}

/// Whether `limit` locks its axes, with a stiffness that may be Godot's softness.
fn is_slack_lock(limit: &Limit) -> bool {
    // A limit on several axes is on a distance or an angle, which is never negative.
    let has_several = limit.linear_axes.len() > 1 || limit.angular_axes.len() > 1;
    let min = limit.min.or(has_several.then_some(0.0));
    min.is_some() && min == limit.max && limit.stiffness.is_some_and(|it| it <= MAX_SOFTNESS)
}

/// Recovers the joint that Godot had, where the add-on writes it otherwise than specified.
fn undo_godot(Description { limits, drives }: &mut Description) -> Vec<&'static str> {
    let mut warnings = Vec::new();
    // The add-on merges equal limits of several axes, and means no sphere or cone by that.
    *limits = by_axis(&*limits);
    for limit in limits.iter_mut() {
        if limit.stiffness.take_if(|stiffness| *stiffness <= MAX_SOFTNESS).is_some() {
            warnings
                .push("its limits are hard, as their stiffness is Godot's softness, not in N/m");
        }
    }
    for drive in drives {
        // The add-on calls every drive linear.
        let is_locked = limits.iter().any(|limit| {
            limit.linear_axes.iter().any(|axis| axis.get() == drive.axis.get())
                && [limit.min, limit.max] == [Some(0.0); 2]
        });
        if is_locked && drive.kind == DriveKind::Linear {
            drive.kind = DriveKind::Angular;
            warnings.push("its drive along a locked axis is taken to be about that axis");
        }
        drive.is_rigid = drive.velocity_target.is_some()
            && drive.position_target.is_none()
            && drive.damping.is_none();
    }
    warnings.dedup();
    warnings
}
