//! The parts of a glTF document that describe joints.

use serde::Deserialize;

use super::document::Index;

/// A node's `joint`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Link {
    #[serde(rename = "connectedNode")]
    pub ends: Ends,
    pub joint: Index,
    #[serde(default)]
    pub enable_collision: bool,
}

/// Where a joint's two frames are.
#[derive(Clone, Copy, Deserialize)]
#[serde(from = "Index")]
pub enum Ends {
    /// At the joint's node and at this one, each on its own body.
    Connected(Index),
    /// Both at the joint's node, on the bodies of these nodes. `None` is the world.
    Bodies([Option<Index>; 2]),
}

impl From<Index> for Ends {
    fn from(node: Index) -> Self {
        Self::Connected(node)
    }
}

/// One of the document's `physicsJoints`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Description {
    pub limits: Vec<Limit>,
    pub drives: Vec<Drive>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Limit {
    pub min: Option<f32>,
    pub max: Option<f32>,
    pub stiffness: Option<f32>,
    pub damping: f32,
    pub linear_axes: Vec<Index>,
    pub angular_axes: Vec<Index>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Drive {
    #[serde(rename = "type")]
    pub kind: DriveKind,
    pub mode: DriveMode,
    pub axis: Index,
    pub max_force: Option<f32>,
    pub position_target: Option<f32>,
    pub velocity_target: Option<f32>,
    pub stiffness: Option<f32>,
    pub damping: Option<f32>,
    /// It holds its speed with up to its greatest force, as Godot's motors do.
    #[serde(skip)]
    pub is_rigid: bool,
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DriveKind {
    Linear,
    Angular,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DriveMode {
    Force,
    Acceleration,
}
