//! What a file holds, whatever its format.

use std::fmt;

use crate::{BodyDef, JointDef};

/// The bodies and joints of a file, on no engine yet. They may be changed before they are
/// [added to a world](Self::add_to).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Scene {
    /// What messages call the file.
    pub file: String,
    /// Its bodies, in the order of their nodes.
    pub bodies: Vec<SceneBody>,
    /// Its joints, in the order of their nodes.
    pub joints: Vec<SceneJoint>,
    /// What was ignored or approximated, in the order of the nodes.
    pub warnings: Vec<Warning>,
    /// The name of each collision group but the first, which is that of colliders that name none.
    pub(super) systems: Vec<String>,
}

impl Scene {
    /// The bit that stands for the file's collision system `name` in a [`Filter`](crate::Filter).
    pub fn collision_group(&self, name: &str) -> Option<u32> {
        group_of(&self.systems, name)
    }
}

pub(super) fn group_of(systems: &[String], name: &str) -> Option<u32> {
    systems.iter().position(|system| system == name).map(|place| 2 << place)
}

/// A body of a [`Scene`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SceneBody {
    /// The node that it stands for.
    pub node: Node,
    /// The body, placed in the world.
    pub def: BodyDef,
    /// The node that each of its colliders came from.
    pub collider_nodes: Vec<Node>,
}

/// A joint of a [`Scene`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SceneJoint {
    /// The node that it stands for.
    pub node: Node,
    /// The indices of its two bodies in [`Scene::bodies`]; `None` is the world.
    pub bodies: [Option<usize>; 2],
    /// The joint. Its attachments are filled in when it is added.
    pub def: JointDef,
}

/// An object in a file. It prints as `node 3 "Barrel"`. A file without physics data is, as a whole,
/// `node 0 "model"`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Node {
    /// The node's index in the file.
    pub index: usize,
    /// The file's name for it, else `node<index>`. Several nodes may share a name.
    pub name: String,
}

impl Node {
    pub(super) fn new(index: usize, name: Option<&str>) -> Self {
        let name = name.filter(|name| !name.is_empty());
        Self { index, name: name.map_or_else(|| default_name(index), str::to_owned) }
    }
}

fn default_name(index: usize) -> String {
    format!("node{index}")
}

impl fmt::Display for Node {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "node {}", self.index)?;
        if self.name != default_name(self.index) {
            write!(formatter, " {:?}", self.name)?;
        }
        Ok(())
    }
}

/// Something in a file that was ignored or approximated.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Warning {
    /// The node that the warning is about, or node 0 if it is about the whole file.
    pub node: Node,
    /// What the file asked for, and what was done.
    pub message: String,
    is_about_node: bool,
}

impl Warning {
    pub(super) fn new(node: Option<Node>, message: String) -> Self {
        let is_about_node = node.is_some();
        Self { node: node.unwrap_or_else(|| Node::new(0, None)), message, is_about_node }
    }

    /// Its sort key: those about the whole file come first.
    pub(super) fn node_index(&self) -> Option<usize> {
        self.is_about_node.then_some(self.node.index)
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_about_node {
            write!(formatter, "{}: ", self.node)?;
        }
        formatter.write_str(&self.message)
    }
}
