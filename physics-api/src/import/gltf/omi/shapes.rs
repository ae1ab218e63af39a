//! `OMI_physics_shape`, and `OMI_collider`, which it replaced.

use serde::Deserialize;

use super::OptionalIndex;
use crate::import::diagnostics::Diagnostics;
use crate::import::gltf::document::{self, Geometry, Index, Round};
use crate::import::{ImportErrorKind, Node, Result};

/// The default radius of every round shape, in m.
const RADIUS: f64 = 0.5;

/// The document's list.
#[derive(Default, Deserialize)]
pub struct Shapes {
    #[serde(default, alias = "colliders")]
    shapes: Vec<Shape>,
}

/// A node's shape in the earlier drafts.
#[derive(Clone, Copy, Deserialize)]
pub struct ShapeUse {
    #[serde(alias = "collider")]
    pub shape: Index,
}

#[derive(Deserialize)]
struct Shape {
    #[serde(rename = "type")]
    kind: String,
    #[serde(rename = "box")]
    cuboid: Option<Properties>,
    sphere: Option<Properties>,
    capsule: Option<Properties>,
    cylinder: Option<Properties>,
    #[serde(alias = "hull")]
    convex: Option<Properties>,
    trimesh: Option<Properties>,
    /// The earlier drafts have them here.
    #[serde(flatten)]
    own: Properties,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Properties {
    size: Option<[f64; 3]>,
    radius: Option<f64>,
    radius_bottom: Option<f64>,
    radius_top: Option<f64>,
    height: Option<f64>,
    mesh: OptionalIndex,
    is_trigger: bool,
}

impl Shapes {
    /// Whether a shape of the earlier drafts is for sensors. The index must be in range.
    pub fn is_trigger(&self, index: Index) -> bool {
        let shape = &self.shapes[index.get()];
        shape.own.is_trigger || shape.nested().is_some_and(|nested| nested.is_trigger)
    }
}

impl Shape {
    /// The properties under the name of its type.
    fn nested(&self) -> Option<&Properties> {
        match &*self.kind {
            "box" => self.cuboid.as_ref(),
            "sphere" => self.sphere.as_ref(),
            "capsule" => self.capsule.as_ref(),
            "cylinder" => self.cylinder.as_ref(),
            "convex" | "hull" => self.convex.as_ref(),
            "trimesh" => self.trimesh.as_ref(),
            _ => None,
        }
    }
}

#[derive(Default)]
pub struct Translator {
    /// The shapes of `KHR_implicit_shapes` that the geometries refer to.
    pub implicit: Vec<document::Shape>,
}

impl Translator {
    /// The geometry of a shape in `list`, unless it is left out.
    pub fn geometry(
        &mut self,
        list: &Shapes,
        index: Index,
        node: &Node,
        diagnostics: &mut Diagnostics,
    ) -> Result<Option<Geometry>> {
        let source = index.of(&list.shapes, "shape", node)?;
        let properties = source.nested().unwrap_or(&source.own);
        let mut shape = document::Shape::default();
        match &*source.kind {
            "box" => shape.cuboid.size = properties.size,
            "sphere" => shape.sphere.radius = properties.radius.or(Some(RADIUS)),
            "cylinder" => shape.cylinder = properties.round(properties.height.unwrap_or(2.0)),
            "capsule" => {
                let is_earlier_draft = properties.radius.is_some() || source.nested().is_none();
                shape.capsule = properties.round(properties.straight_length(is_earlier_draft));
            }
            kind @ ("convex" | "hull" | "trimesh") => {
                let no_mesh = || ImportErrorKind::at(node, format_args!("its {kind} has no mesh"));
                let mesh = Some(properties.mesh.0.ok_or_else(no_mesh)?);
                let convex_hull = kind != "trimesh";
                return Ok(Some(Geometry { mesh, convex_hull, ..Geometry::default() }));
            }
            "" => {
                let message = "its shape is left out, as it has no type: \
                               Godot cannot export a world boundary, a height map or a ray";
                diagnostics.warn(node, message);
                return Ok(None);
            }
            other => {
                let known = "box, sphere, capsule, cylinder, convex or trimesh";
                let problem = format_args!("its shape's type is {other:?}, not {known}");
                return Err(ImportErrorKind::at(node, problem));
            }
        }
        self.implicit.push(document::Shape { kind: source.kind.clone(), ..shape });
        Ok(Some(Geometry { shape: Some(Index(self.implicit.len() - 1)), ..Geometry::default() }))
    }
}

impl Properties {
    fn round(&self, height: f64) -> Round {
        let [radius_bottom, radius_top] =
            [self.radius_bottom, self.radius_top].map(|end| end.or(self.radius).or(Some(RADIUS)));
        Round { height: Some(height), radius_bottom, radius_top }
    }

    /// The distance between the centres of a capsule's ends. In the earlier drafts, which Godot
    /// follows, `height` includes the ends.
    fn straight_length(&self, is_earlier_draft: bool) -> f64 {
        if !is_earlier_draft {
            return self.height.unwrap_or(1.0);
        }
        let height = self.height.unwrap_or(2.0);
        // A negative height is passed on, to be refused.
        (height - 2.0 * self.radius.unwrap_or(RADIUS)).max(height.min(0.0))
    }
}
