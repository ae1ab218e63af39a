//! The parts of a glTF document that say where the triangles of its meshes are.

use serde::Deserialize;
#[cfg(not(feature = "draco"))]
use serde::de::IgnoredAny as Draco;
#[cfg(not(feature = "meshopt"))]
use serde::de::IgnoredAny as Meshopt;

use super::document::Index;
#[cfg(feature = "draco")]
use super::draco::Draco;
#[cfg(feature = "meshopt")]
use super::meshopt::Meshopt;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Mesh {
    pub primitives: Vec<Primitive>,
    pub weights: Vec<f64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Primitive {
    pub attributes: Attributes,
    pub indices: Option<Index>,
    pub mode: Option<Index>,
    pub targets: Vec<Attributes>,
    pub extensions: PrimitiveExtensions,
}

#[derive(Default, Deserialize)]
pub struct Attributes {
    #[serde(rename = "POSITION")]
    pub position: Option<Index>,
}

#[derive(Default, Deserialize)]
pub struct PrimitiveExtensions {
    #[serde(rename = "KHR_draco_mesh_compression")]
    pub draco: Option<Draco>,
}

#[derive(Default, Deserialize)]
pub struct ViewExtensions {
    #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
    pub meshopt: Option<Meshopt>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Accessor {
    pub buffer_view: Option<Index>,
    #[serde(default)]
    pub byte_offset: Index,
    pub component_type: Index,
    #[serde(default)]
    pub normalized: bool,
    pub count: Index,
    #[serde(rename = "type")]
    pub kind: String,
    pub sparse: Option<Sparse>,
}

/// The elements of an accessor that differ from those in its view.
#[derive(Deserialize)]
pub struct Sparse {
    pub count: Index,
    pub indices: SparsePart,
    pub values: SparsePart,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SparsePart {
    pub buffer_view: Index,
    #[serde(default)]
    pub byte_offset: Index,
    #[serde(default)]
    pub component_type: Index,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BufferView {
    pub buffer: Index,
    #[serde(default)]
    pub byte_offset: Index,
    pub byte_length: Index,
    pub byte_stride: Option<Index>,
    #[serde(default)]
    pub extensions: ViewExtensions,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Buffer {
    pub uri: Option<String>,
    pub byte_length: Index,
}
