//! The parts of a glTF document that matter to physics, as the schemas give them. All the rest,
//! such as textures, is skipped unread.

use std::fmt;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::instancing::{Instances, Instancing};
use super::joint_data::{Description, Link};
use super::mesh_data::{Accessor, Buffer, BufferView, Mesh};
use super::{ImportErrorKind, Result, omi};
use crate::import;

pub fn parse(json: &str) -> Result<Document> {
    let mut reader = serde_json::Deserializer::from_str(json);
    let document: Document = serde_path_to_error::deserialize(&mut reader).map_err(|error| {
        if error.inner().is_eof() {
            ImportErrorKind::invalid(format_args!("it is cut short: {}", error.inner()))
        } else if let Some(problem) = other_json(json) {
            ImportErrorKind::invalid(problem)
        } else {
            ImportErrorKind::invalid(error)
        }
    })?;
    reader.end().map_err(ImportErrorKind::invalid)?;
    let version = &document.asset.version;
    if version.split('.').next() != Some("2") {
        return Err(ImportErrorKind::invalid(format_args!(
            "it is glTF version {version:?}, not 2"
        )));
    }
    Ok(document)
}

/// What to say of JSON that has no `asset`, and so is not glTF at all.
fn other_json(json: &str) -> Option<&'static str> {
    #[derive(Deserialize)]
    struct Header {
        asset: Option<IgnoredAny>,
        #[serde(default)]
        format: serde_json::Value,
    }
    let Header { asset, format } = serde_json::from_str(json).ok()?;
    asset.is_none().then_some(if format == "physics-api save" {
        "it is a save file, not a scene"
    } else {
        r#"it is neither glTF, which has "asset", nor a save file, which has "format": "physics-api save""#
    })
}

/// An index into one of the document's lists, or a count. glTF lets it be written as `1.0` or
/// `1e2`.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(try_from = "f64")]
pub struct Index(pub usize);

impl TryFrom<f64> for Index {
    type Error = String;

    fn try_from(number: f64) -> std::result::Result<Self, String> {
        let whole = number.fract() == 0.0 && (0.0..=u32::MAX.into()).contains(&number);
        whole.then_some(Self(number as usize)).ok_or_else(|| format!("{number:?} is not an index"))
    }
}

impl Index {
    pub fn get(self) -> usize {
        self.0
    }

    /// The index, if it is in range for `list`. Errors name the kind of `item`, and its `user`.
    pub fn within<T>(self, list: &[T], item: &str, user: impl fmt::Display) -> Result<usize> {
        let (index, count) = (self.0, list.len());
        (index < count).then_some(index).ok_or_else(|| {
            ImportErrorKind::invalid(format_args!(
                "{user} refers to {item} {index}, but the file has {count}, numbered from 0"
            ))
        })
    }

    /// The item of `list` at this index, with the same check.
    pub fn of<'a, T>(self, list: &'a [T], item: &str, user: impl fmt::Display) -> Result<&'a T> {
        self.within(list, item, user).map(|index| &list[index])
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Document {
    pub asset: Asset,
    pub scene: Option<Index>,
    #[serde(default)]
    pub scenes: Vec<Scene>,
    #[serde(default)]
    pub nodes: Vec<Node>,
    #[serde(default)]
    pub meshes: Vec<Mesh>,
    #[serde(default)]
    pub accessors: Vec<Accessor>,
    #[serde(default)]
    pub buffer_views: Vec<BufferView>,
    #[serde(default)]
    pub buffers: Vec<Buffer>,
    #[serde(default)]
    pub animations: Vec<Animation>,
    #[serde(default)]
    pub extensions: Extensions,
}

impl Document {
    /// Whether a node has physics in the terms of `KHR_physics_rigid_bodies`.
    pub fn has_physics(&self) -> bool {
        self.nodes.iter().any(|node| node.extensions.physics.is_some())
    }

    /// What messages and the scene call the node at `index`.
    pub fn label(&self, index: usize) -> import::Node {
        import::Node::new(index, self.nodes[index].name.as_deref())
    }
}

#[derive(Deserialize)]
pub struct Asset {
    version: String,
    pub generator: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Scene {
    pub nodes: Vec<Index>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Animation {
    pub channels: Vec<Channel>,
}

#[derive(Deserialize)]
pub struct Channel {
    pub target: Target,
}

#[derive(Deserialize)]
pub struct Target {
    pub node: Option<Index>,
    pub path: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Extensions {
    #[serde(rename = "KHR_implicit_shapes")]
    pub implicit: ImplicitShapes,
    #[serde(rename = "KHR_physics_rigid_bodies")]
    pub physics: Resources,
    #[serde(rename = "OMI_physics_body")]
    pub omi_body: Resources,
    #[serde(rename = "OMI_physics_shape")]
    pub omi_shape: omi::Shapes,
    #[serde(rename = "OMI_collider")]
    pub omi_collider: omi::Shapes,
    #[serde(rename = "OMI_physics_joint")]
    pub omi_joint: omi::Joints,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ImplicitShapes {
    pub shapes: Vec<Shape>,
}

#[derive(Default, Deserialize)]
pub struct Shape {
    #[serde(rename = "type")]
    pub kind: String,
    #[serde(default)]
    pub sphere: Sphere,
    #[serde(default, rename = "box")]
    pub cuboid: Cuboid,
    #[serde(default)]
    pub capsule: Round,
    #[serde(default)]
    pub cylinder: Round,
    #[serde(default)]
    pub plane: Plane,
}

#[derive(Default, Deserialize)]
pub struct Sphere {
    pub radius: Option<f64>,
}

#[derive(Default, Deserialize)]
pub struct Cuboid {
    pub size: Option<[f64; 3]>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Plane {
    pub double_sided: bool,
    pub size_x: Option<f64>,
    pub size_z: Option<f64>,
}

/// A capsule or a cylinder.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Round {
    pub height: Option<f64>,
    pub radius_bottom: Option<f64>,
    pub radius_top: Option<f64>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Resources {
    pub physics_materials: Vec<Material>,
    pub collision_filters: Vec<Filter>,
    pub physics_joints: Vec<Description>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Material {
    pub static_friction: Option<f32>,
    pub dynamic_friction: Option<f32>,
    pub restitution: Option<f32>,
    pub friction_combine: Option<Combine>,
    pub restitution_combine: Option<Combine>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Combine {
    Average,
    Minimum,
    Maximum,
    Multiply,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Filter {
    pub collision_systems: Vec<String>,
    pub collide_with_systems: Option<Vec<String>>,
    pub not_collide_with_systems: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Node {
    name: Option<String>,
    pub children: Vec<Index>,
    pub matrix: Option<[f64; 16]>,
    pub translation: Option<[f64; 3]>,
    pub rotation: Option<[f64; 4]>,
    pub scale: Option<[f64; 3]>,
    pub mesh: Option<Index>,
    pub weights: Option<Vec<f64>>,
    pub skin: Option<IgnoredAny>,
    pub extensions: NodeExtensions,
}

impl Node {
    pub fn instances(&self) -> Instances {
        self.extensions.instancing.as_ref().map(|it| it.attributes).unwrap_or_default()
    }
}

#[derive(Default, Deserialize)]
pub struct NodeExtensions {
    #[serde(rename = "KHR_physics_rigid_bodies")]
    pub physics: Option<Physics>,
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    pub instancing: Option<Instancing>,
    #[serde(rename = "OMI_physics_body")]
    pub omi_body: Option<Box<omi::Body>>,
    #[serde(rename = "OMI_physics_shape")]
    pub omi_shape: Option<omi::ShapeUse>,
    #[serde(rename = "OMI_collider")]
    pub omi_collider: Option<omi::ShapeUse>,
    #[serde(rename = "OMI_physics_joint")]
    pub omi_joint: Option<Box<omi::Joint>>,
}

/// The fields that are skipped here and below hold what only the OMI extensions can say.
#[derive(Default, Deserialize)]
pub struct Physics {
    pub motion: Option<Motion>,
    pub collider: Option<Collider>,
    pub trigger: Option<Trigger>,
    pub joint: Option<Link>,
    /// The colliders below it make one fixed body, unless they are on a moving one.
    #[serde(skip)]
    pub is_compound: bool,
}

impl Physics {
    /// Its motion, unless that is of a fixed body.
    pub fn moving(&self) -> Option<&Motion> {
        self.motion.as_ref().filter(|motion| !motion.is_fixed)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Motion {
    pub is_kinematic: bool,
    #[serde(skip)]
    pub is_fixed: bool,
    /// Its velocities are along the world's axes, not the node's.
    #[serde(skip)]
    pub has_world_velocities: bool,
    pub mass: Option<f64>,
    pub center_of_mass: Option<[f64; 3]>,
    pub inertia_diagonal: Option<[f64; 3]>,
    pub inertia_orientation: Option<[f64; 4]>,
    pub linear_velocity: [f64; 3],
    pub angular_velocity: [f64; 3],
    pub gravity_factor: Option<f32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Collider {
    pub geometry: Geometry,
    pub physics_material: Option<Index>,
    pub collision_filter: Option<Index>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Trigger {
    pub geometry: Option<Geometry>,
    pub nodes: Vec<Index>,
    pub collision_filter: Option<Index>,
}

/// One draft of the extension names a mesh by its `node`, a later one by `mesh`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Geometry {
    pub shape: Option<Index>,
    pub node: Option<Index>,
    pub mesh: Option<Index>,
    pub convex_hull: bool,
}
