//! The physics extensions of the Open Metaverse Interoperability group, which Godot exports.
//!
//! They are close to `KHR_physics_rigid_bodies`, so a document is translated to that and then read
//! like any other. Their earlier drafts are read too, as older versions of Godot write those.

mod bodies;
mod joints;
mod shapes;

use std::mem::take;

pub use bodies::Body;
pub use joints::{Joint, Joints};
use serde::Deserialize;
pub use shapes::{ShapeUse, Shapes};

use super::document::{Combine, Document, Index, Material, Resources};
use super::{Diagnostics, Result};

/// An index for which −1, the default, means none.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(try_from = "f64")]
struct OptionalIndex(Option<Index>);

impl TryFrom<f64> for OptionalIndex {
    type Error = String;

    fn try_from(number: f64) -> Result<Self, String> {
        (number != -1.0).then(|| number.try_into()).transpose().map(Self)
    }
}

/// Gives each node the physics that its OMI extensions describe.
pub fn translate(document: &mut Document, diagnostics: &mut Diagnostics) -> Result<()> {
    let extensions = &mut document.extensions;
    let generator = document.asset.generator.as_deref().unwrap_or_default();
    let mut shapes = shapes::Translator::default();
    let mut joints =
        joints::Translator::new(take(&mut extensions.omi_joint), generator.starts_with("Godot"));
    let mut resources = take(&mut extensions.omi_body);
    let materials = resources.physics_materials.len();

    for index in 0..document.nodes.len() {
        let label = document.label(index);
        let (node, lists) = (&mut document.nodes[index].extensions, &document.extensions);
        let (body, joint) = (node.omi_body.take(), node.omi_joint.take());
        let mut geometry = |list: &Shapes, shape: Index, diagnostics: &mut Diagnostics| {
            shapes.geometry(list, shape, &label, diagnostics)
        };
        let mut physics =
            body.unwrap_or_default().translate(&label, diagnostics, |shape, it| {
                geometry(&lists.omi_shape, shape, it)
            })?;
        for (used, list) in
            [(node.omi_shape, &lists.omi_shape), (node.omi_collider, &lists.omi_collider)]
        {
            let Some(ShapeUse { shape }) = used else { continue };
            if let Some(geometry) = geometry(list, shape, diagnostics)? {
                bodies::attach(&mut physics, geometry, list.is_trigger(shape));
            }
        }
        if let Some(collider) = &mut physics.collider {
            if let Some(material) = collider.physics_material {
                material.within(&resources.physics_materials, "physics material", &label)?;
            } else if materials > 0 {
                collider.physics_material = Some(Index(materials));
            }
        }
        physics.joint = joint.map(|joint| joints.link(&joint, &label, diagnostics)).transpose()?;
        let is_used = physics.is_compound
            || physics.motion.is_some()
            || physics.collider.is_some()
            || physics.trigger.is_some()
            || physics.joint.is_some();
        node.physics = is_used.then_some(physics);
    }

    fill_in_defaults(&mut resources);
    resources.physics_joints = joints.descriptions;
    document.extensions.physics = resources;
    document.extensions.implicit.shapes = shapes.implicit;
    Ok(())
}

/// Spells out the defaults that differ from Khronos's, and appends the default material.
fn fill_in_defaults(resources: &mut Resources) {
    resources.physics_materials.push(Material::default());
    for material in &mut resources.physics_materials {
        material.friction_combine.get_or_insert(Combine::Average);
        material.restitution_combine.get_or_insert(Combine::Average);
    }
    for filter in &mut resources.collision_filters {
        filter.collide_with_systems.take_if(|systems| systems.is_empty());
    }
}
