//! The OMI group's extensions, as its specifications have them and as Godot writes them.

mod bodies;
mod joints;
mod shapes;

use super::*;

/// A document with these nodes, the tests' mesh, and a unit box as its shape 0.
fn omi(nodes: impl IntoIterator<Item = Value>) -> Value {
    let mut document = meshes::model(nodes);
    document["extensions"] = json!({"OMI_physics_shape": {"shapes": [{"type": "box"}]}});
    document
}

/// `properties`, with `extension` as its `OMI_physics_body`.
fn body(mut properties: Value, extension: Value) -> Value {
    properties["extensions"]["OMI_physics_body"] = extension;
    properties
}

/// A node with the box as its collider.
fn block(properties: Value) -> Value {
    body(properties, json!({"collider": {"shape": 0}}))
}
