//! `OMI_physics_body` on a node.

use serde::Deserialize;

use super::OptionalIndex;
use crate::Error;
use crate::import::diagnostics::Diagnostics;
use crate::import::gltf::document::{self, Geometry, Index, Physics};
use crate::import::{ImportErrorKind, Node, Result};

#[derive(Default, Deserialize)]
pub struct Body {
    motion: Option<Motion>,
    collider: Option<Part>,
    trigger: Option<Part>,
    /// The earlier draft has the motion's properties here.
    #[serde(flatten)]
    own_motion: Motion,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Motion {
    #[serde(rename = "type")]
    kind: Option<Kind>,
    mass: Option<f64>,
    center_of_mass: [f64; 3],
    inertia_diagonal: [f64; 3],
    inertia_orientation: Option<[f64; 4]>,
    /// From the earlier draft.
    inertia_tensor: Option<[f64; 9]>,
    linear_velocity: [f64; 3],
    angular_velocity: [f64; 3],
    gravity_factor: Option<f32>,
}

/// The aliases and `Trigger` are from the earlier draft.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Static,
    #[serde(alias = "character")]
    Kinematic,
    #[serde(alias = "rigid", alias = "vehicle")]
    Dynamic,
    Trigger,
}

/// A collider or a trigger. Without a shape, it is a compound of those below it.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Part {
    shape: OptionalIndex,
    physics_material: OptionalIndex,
    collision_filter: OptionalIndex,
    nodes: Vec<Index>,
}

impl Body {
    /// `geometry` translates a shape, unless that is left out.
    pub fn translate(
        self,
        node: &Node,
        diagnostics: &mut Diagnostics,
        mut geometry: impl FnMut(Index, &mut Diagnostics) -> Result<Option<Geometry>>,
    ) -> Result<Physics> {
        if self.motion.as_ref().is_some_and(|motion| motion.kind.is_none()) {
            return Err(ImportErrorKind::at(node, "its motion has no type"));
        }
        let motion = self.motion.unwrap_or(self.own_motion);
        let mut physics = Physics::default();
        match motion.kind {
            None => {}
            Some(Kind::Trigger) => physics.is_compound = true,
            Some(kind) => physics.motion = Some(motion.translate(kind, node, diagnostics)?),
        }

        let mut geometry = |part: &Part| {
            physics.is_compound |= part.shape.0.is_none();
            part.shape.0.map_or(Ok(None), |shape| geometry(shape, diagnostics))
        };
        if let Some(part) = self.collider {
            physics.collider = geometry(&part)?.map(|geometry| document::Collider {
                geometry,
                physics_material: part.physics_material.0,
                collision_filter: part.collision_filter.0,
            });
        }
        if let Some(part) = self.trigger {
            let (geometry, collision_filter) = (geometry(&part)?, part.collision_filter.0);
            physics.trigger = (geometry.is_some() || !part.nodes.is_empty())
                .then_some(document::Trigger { geometry, nodes: part.nodes, collision_filter });
        }
        Ok(physics)
    }
}

/// Adds a shape that a node names outside its body, as in the earlier drafts.
pub fn attach(physics: &mut Physics, geometry: Geometry, is_trigger: bool) {
    if is_trigger {
        physics.trigger.get_or_insert_default().geometry = Some(geometry);
    } else {
        physics.collider =
            Some(document::Collider { geometry, physics_material: None, collision_filter: None });
    }
}

impl Motion {
    fn translate(
        &self,
        kind: Kind,
        node: &Node,
        diagnostics: &mut Diagnostics,
    ) -> Result<document::Motion> {
        let mass = self.mass.unwrap_or(1.0);
        if kind == Kind::Dynamic && mass == 0.0 {
            // It would be taken for an infinite mass, which these extensions do not have.
            return Err(ImportErrorKind::refused(node, Error::invalid("mass", mass, "positive")));
        }
        let inertia = if kind == Kind::Dynamic { self.inertia(node, diagnostics) } else { None };
        Ok(document::Motion {
            is_kinematic: kind == Kind::Kinematic,
            is_fixed: kind == Kind::Static,
            // The specification names no axes. Godot writes and reads the world's.
            has_world_velocities: true,
            mass: Some(mass),
            center_of_mass: Some(self.center_of_mass),
            inertia_diagonal: inertia,
            inertia_orientation: inertia.and(self.inertia_orientation),
            linear_velocity: self.linear_velocity,
            angular_velocity: self.angular_velocity,
            gravity_factor: self.gravity_factor,
        })
    }

    /// The moments of inertia, unless they are zero, which asks for those of the colliders.
    fn inertia(&self, node: &Node, diagnostics: &mut Diagnostics) -> Option<[f64; 3]> {
        let mut moments = self.inertia_diagonal;
        if let Some([xx, xy, xz, yx, yy, yz, zx, zy, zz]) = self.inertia_tensor {
            moments = [xx, yy, zz];
            if [xy, xz, yx, yz, zx, zy] != [0.0; 6] {
                diagnostics.warn(node, "only the diagonal of its inertiaTensor is used");
            }
        }
        if moments.contains(&0.0) && moments != [0.0; 3] {
            diagnostics.warn(node, "its inertia is partly zero, so all comes from its colliders");
        }
        (!moments.contains(&0.0)).then_some(moments)
    }
}
