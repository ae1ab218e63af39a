//! Gathering nodes into bodies.

use std::collections::BTreeMap;

use super::document::{Collider, Document, Geometry, Index, Trigger};
use super::hierarchy::Placed;
use super::transform::Transform;
use super::{Findings, ImportErrorKind, Result, filters, materials, motion, shapes};
use crate::import::SceneBody;
use crate::{BodyDef, ColliderDef, Filter, Pose};

/// A node with a motion is a body, with the colliders and triggers of all the nodes that move with
/// it. Each other node with a collider or trigger is a fixed body.
pub fn build(
    document: &Document,
    nodes: &[Placed<'_>],
    systems: &[String],
    findings: &mut Findings,
) -> Result<Vec<SceneBody>> {
    let mut bodies = BTreeMap::new();
    for node in nodes {
        if let Some(motion) = &node.physics.motion {
            bodies.insert(node.label.index, start(node, motion::body(motion, node, findings)?));
        }
    }

    let filters = document.extensions.physics.collision_filters.iter();
    let filters = filters.map(|filter| filters::filter(filter, systems)).collect();
    let mut reader = Reader { document, filters, findings };
    for node in nodes {
        let owner = node.mover.unwrap_or(node.label.index);
        for collider in reader.colliders(node)? {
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
fn start(node: &Placed<'_>, def: BodyDef) -> (SceneBody, Transform) {
    let def = def.pose(node.transform.pose());
    (SceneBody { node: node.label.clone(), def, collider_nodes: Vec::new() }, node.transform)
}

struct Reader<'a> {
    document: &'a Document,
    filters: Vec<Filter>,
    findings: &'a mut Findings,
}

impl Reader<'_> {
    /// The node's solid collider and its sensor, at its origin.
    fn colliders(&mut self, node: &Placed<'_>) -> Result<Vec<ColliderDef>> {
        let mut colliders = Vec::new();
        if let Some(collider) = &node.physics.collider {
            colliders.extend(self.solid(collider, node)?);
        }
        if let Some(trigger) = &node.physics.trigger {
            colliders.extend(self.sensor(trigger, node)?);
        }
        Ok(colliders)
    }

    fn solid(&mut self, collider: &Collider, node: &Placed<'_>) -> Result<Option<ColliderDef>> {
        let material = collider.physics_material;
        let material = materials::material(self.document, material, &node.label, self.findings)?;
        let volume = self.volume(&collider.geometry, collider.collision_filter, node)?;
        Ok(volume.map(|volume| volume.material(material)))
    }

    fn sensor(&mut self, trigger: &Trigger, node: &Placed<'_>) -> Result<Option<ColliderDef>> {
        for part in &trigger.nodes {
            let part = part.within(&self.document.nodes, "node", &node.label)?;
            let physics = self.document.nodes[part].extensions.physics.as_ref();
            if physics.is_none_or(|physics| physics.trigger.is_none()) {
                let part = self.document.label(part);
                let problem = format_args!("its trigger is made of {part}, which has none");
                return Err(ImportErrorKind::at(&node.label, problem));
            }
        }
        if !trigger.nodes.is_empty() {
            let message =
                "the parts of its compound trigger are separate sensors, each with its own events";
            self.findings.warn(&node.label, message);
        }
        match &trigger.geometry {
            Some(geometry) => {
                let volume = self.volume(geometry, trigger.collision_filter, node)?;
                Ok(volume.map(|volume| volume.sensor(true)))
            }
            None if trigger.nodes.is_empty() => {
                Err(ImportErrorKind::at(&node.label, "its trigger has neither geometry nor nodes"))
            }
            None => Ok(None),
        }
    }

    /// What colliders and triggers share. There is none if the shape is one that is missing.
    fn volume(
        &mut self,
        geometry: &Geometry,
        filter: Option<Index>,
        node: &Placed<'_>,
    ) -> Result<Option<ColliderDef>> {
        let filter = filter.map(|index| index.of(&self.filters, "collision filter", &node.label));
        let filter = filter.transpose()?.copied().unwrap_or_default();
        let shape = shapes::shape(self.document, geometry, node, self.findings)?;
        Ok(shape.map(|shape| ColliderDef::new(shape).filter(filter)))
    }
}
