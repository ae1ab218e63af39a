//! Gathering nodes into bodies.

use std::collections::BTreeMap;

use super::accessors::Data;
use super::document::{Collider, Geometry, Index, Trigger};
use super::hierarchy::PhysicsNode;
use super::meshes::Meshes;
use super::transform::Transform;
use super::{Diagnostics, ImportErrorKind, Result, filters, materials, motion, shapes};
use crate::import::SceneBody;
use crate::{BodyDef, BodyKind, ColliderDef, Filter, Pose};

/// A node with a motion or a compound is a body, with the colliders and triggers of the nodes below
/// it. Each other node with a collider or trigger is a fixed body.
pub fn build(
    data: &Data<'_>,
    nodes: &[PhysicsNode<'_>],
    systems: &[String],
    diagnostics: &mut Diagnostics,
) -> Result<Vec<SceneBody>> {
    let mut bodies = BTreeMap::new();
    for node in nodes.iter().filter(|node| node.body_node == Some(node.label.index)) {
        let def = match node.physics.moving() {
            Some(motion) => motion::body(motion, node, diagnostics)?,
            None => BodyDef::fixed(),
        };
        bodies.insert(node.label.index, start(node, def));
    }

    let filters = data.document.extensions.physics.collision_filters.iter();
    let filters = filters.map(|filter| filters::filter(filter, systems)).collect();
    let mut reader = Reader { data, meshes: Meshes::default(), filters, diagnostics };
    for node in nodes {
        let owner = node.body_node.unwrap_or(node.label.index);
        let dynamic =
            bodies.get(&owner).is_some_and(|(body, _)| body.def.kind == BodyKind::Dynamic);
        for collider in reader.colliders(node, dynamic)? {
            let (body, frame) =
                bodies.entry(owner).or_insert_with(|| start(node, BodyDef::fixed()));
            let own = owner == node.label.index;
            let pose = if own { Pose::IDENTITY } else { node.transform.pose_in(frame) };
            body.def.colliders.push(collider.position(pose.position).rotation(pose.rotation));
            body.collider_nodes.push(node.label.clone());
        }
    }
    Ok(bodies.into_values().map(|(body, _)| body).collect())
}

/// A body at `node` that has no colliders yet, and the frame in which they will be placed.
fn start(node: &PhysicsNode<'_>, def: BodyDef) -> (SceneBody, Transform) {
    let def = def.pose(node.transform.pose());
    (SceneBody { node: node.label.clone(), def, collider_nodes: Vec::new() }, node.transform)
}

struct Reader<'a> {
    data: &'a Data<'a>,
    meshes: Meshes,
    filters: Vec<Filter>,
    diagnostics: &'a mut Diagnostics,
}

impl Reader<'_> {
    /// The node's solid colliders and its sensors, at its origin. Its body may be `dynamic`.
    fn colliders(&mut self, node: &PhysicsNode<'_>, dynamic: bool) -> Result<Vec<ColliderDef>> {
        let mut colliders = Vec::new();
        if let Some(Collider { geometry, physics_material, collision_filter }) =
            &node.physics.collider
        {
            let (document, label) = (self.data.document, &node.label);
            let material =
                materials::material(document, *physics_material, label, self.diagnostics)?;
            let parts = self.parts(geometry, *collision_filter, node, dynamic, dynamic)?;
            colliders.extend(parts.into_iter().map(|part| part.material(material)));
        }
        if let Some(trigger) = &node.physics.trigger {
            self.check_trigger(trigger, node)?;
            if let Some(geometry) = &trigger.geometry {
                let parts = self.parts(geometry, trigger.collision_filter, node, dynamic, true)?;
                colliders.extend(parts.into_iter().map(|part| part.sensor(true)));
            }
        }
        Ok(colliders)
    }

    fn check_trigger(&mut self, trigger: &Trigger, node: &PhysicsNode<'_>) -> Result<()> {
        let document = self.data.document;
        for part in &trigger.nodes {
            let part = part.within(&document.nodes, "node", &node.label)?;
            let physics = document.nodes[part].extensions.physics.as_ref();
            if physics.is_none_or(|physics| physics.trigger.is_none()) {
                let part = document.label(part);
                let problem = format_args!("its trigger is made of {part}, which has none");
                return Err(ImportErrorKind::at(&node.label, problem));
            }
        }
        if trigger.nodes.len() > 1 {
            let message =
                "the parts of its compound trigger are separate sensors, each with its own events";
            self.diagnostics.warn(&node.label, message);
        } else if trigger.nodes.is_empty() && trigger.geometry.is_none() {
            return Err(ImportErrorKind::at(
                &node.label,
                "its trigger has neither geometry nor nodes",
            ));
        }
        Ok(())
    }

    /// The colliders of a `geometry`. A mesh that must have a `volume` is decomposed into several.
    fn parts(
        &mut self,
        geometry: &Geometry,
        filter: Option<Index>,
        node: &PhysicsNode<'_>,
        dynamic: bool,
        volume: bool,
    ) -> Result<Vec<ColliderDef>> {
        let filter = filter.map(|index| index.of(&self.filters, "collision filter", &node.label));
        let filter = filter.transpose()?.copied().unwrap_or_default();
        match (geometry.shape, geometry.node, geometry.mesh) {
            (Some(shape), None, None) => {
                let shapes = &self.data.document.extensions.implicit.shapes;
                let shape = shape.of(shapes, "shape", &node.label)?;
                Ok(vec![shapes::collider(shape, node, dynamic, self.diagnostics)?.filter(filter)])
            }
            (None, Some(_), None) | (None, None, Some(_)) => {
                let shapes =
                    self.meshes.shapes(self.data, geometry, node, volume, self.diagnostics)?;
                Ok(shapes.into_iter().map(|shape| ColliderDef::new(shape).filter(filter)).collect())
            }
            _ => {
                let problem = "its geometry must name exactly one shape, node or mesh";
                Err(ImportErrorKind::at(&node.label, problem))
            }
        }
    }
}
