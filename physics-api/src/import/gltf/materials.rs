//! Physics materials.

use super::document::{self, Combine, Document, Index};
use super::{Diagnostics, Result};
use crate::import::Node;
use crate::{Material, MixRule};

/// The extension's default, both static and dynamic.
const FRICTION: f32 = 0.6;

/// The material at `index`. A collider that names none gets one with all the defaults.
pub fn material(
    document: &Document,
    index: Option<Index>,
    node: &Node,
    diagnostics: &mut Diagnostics,
) -> Result<Material> {
    let source = match index {
        Some(index) => {
            index.of(&document.extensions.physics.physics_materials, "physics material", node)?
        }
        None => &document::Material::default(),
    };

    let friction = source.dynamic_friction.unwrap_or(FRICTION);
    let static_friction = source.static_friction.unwrap_or(FRICTION);
    if static_friction < friction {
        let message = format!(
            "its static friction, {static_friction}, is raised to its dynamic one, {friction}"
        );
        diagnostics.warn(node, message);
    }
    let mut restitution = source.restitution.unwrap_or(0.0);
    if restitution > 1.0 {
        diagnostics.warn(node, format!("its restitution, {restitution}, is lowered to 1"));
        restitution = 1.0;
    }

    let mut material = Material::default().friction(friction).restitution(restitution);
    material.static_friction = (static_friction > friction).then_some(static_friction);
    material.friction_rule = source.friction_combine.map(rule);
    material.restitution_rule = source.restitution_combine.map(rule);
    Ok(material)
}

fn rule(combine: Combine) -> MixRule {
    match combine {
        Combine::Average => MixRule::Average,
        Combine::Minimum => MixRule::Minimum,
        Combine::Maximum => MixRule::Maximum,
        Combine::Multiply => MixRule::Multiply,
    }
}
