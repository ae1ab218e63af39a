//! Naming the physics extensions that a document has and that are not read.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::document::Document;
use crate::import::{ImportErrorKind, Scene, Warning};

const KHRONOS: [&str; 2] = ["KHR_physics_rigid_bodies", "KHR_implicit_shapes"];
const OMI: [&str; 4] =
    ["OMI_physics_body", "OMI_physics_shape", "OMI_physics_joint", "OMI_collider"];
/// An extension is taken to be for physics if its name has one of these.
const PHYSICS_WORDS: [&str; 5] = ["physics", "rigid", "collision", "collider", "vehicle"];
/// The most names in an error.
const MAX_NAMED: usize = 8;

/// The names of a document's extensions. They are parsed apart from it, as it may fail to parse
/// because of one of them.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ExtensionNames {
    extensions_used: Vec<String>,
    extensions: BTreeMap<String, IgnoredAny>,
    nodes: Vec<Node>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Node {
    extensions: BTreeMap<String, IgnoredAny>,
}

impl ExtensionNames {
    pub fn of(json: &str) -> Self {
        serde_json::from_str(json).unwrap_or_default()
    }

    /// Warns each node that has such an extension, and the file of those that no node has.
    pub fn warn_of_unread(&self, document: &Document, reads_omi: bool, scene: &mut Scene) {
        let mut unplaced = self.unread(reads_omi);
        let warning = |node, name| Warning::new(node, format!("the extension {name:?} is ignored"));
        for (index, node) in self.nodes.iter().enumerate().take(document.nodes.len()) {
            for name in node.extensions.keys().filter(|name| is_unread(name, reads_omi)) {
                unplaced.remove(name);
                scene.warnings.push(warning(Some(document.label(index)), name));
            }
        }
        scene.warnings.extend(unplaced.into_iter().map(|name| warning(None, name)));
        scene.warnings.sort_by_key(Warning::node_index);
    }

    /// Adds such extensions to the reason why a file is refused, as they may be its cause.
    pub fn explain(&self, error: ImportErrorKind) -> ImportErrorKind {
        let names = self.unread(true).into_iter().take(MAX_NAMED);
        let names = Vec::from_iter(names.map(|name| format!("{name:?}"))).join(", ");
        match error {
            ImportErrorKind::Invalid { message } if !names.is_empty() => ImportErrorKind::invalid(
                format_args!("{message}; it has physics that this version cannot read: {names}"),
            ),
            other => other,
        }
    }

    fn unread(&self, reads_omi: bool) -> BTreeSet<&String> {
        let on_nodes = self.nodes.iter().flat_map(|node| node.extensions.keys());
        let all = self.extensions_used.iter().chain(self.extensions.keys()).chain(on_nodes);
        all.filter(|name| is_unread(name, reads_omi)).collect()
    }
}

fn is_unread(name: &str, reads_omi: bool) -> bool {
    let is_read = KHRONOS.contains(&name) || reads_omi && OMI.contains(&name);
    !is_read && PHYSICS_WORDS.iter().any(|word| name.to_ascii_lowercase().contains(word))
}
