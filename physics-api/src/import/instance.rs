//! Adding a scene to a world.

use physics_core::limits::MAX_COEFFICIENT;

use super::{ImportError, ImportErrorKind, Scene, SceneBody};
use crate::{Body, BodyDef, BodyId, BodyKind, ColliderId, Error, MassDef, World, check};

/// The handles of one copy of a [`Scene`] in a world, with their names.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Instance {
    /// In the order of [`Scene::bodies`].
    pub bodies: Vec<(String, BodyId)>,
    /// Body by body, each under the name of the node that it came from. The hulls of a decomposed
    /// mesh share a name.
    pub colliders: Vec<(String, ColliderId)>,
}

impl Instance {
    /// The first body with this name.
    pub fn body(&self, name: &str) -> Option<BodyId> {
        find(&self.bodies, name)
    }

    /// The first collider with this name.
    pub fn collider(&self, name: &str) -> Option<ColliderId> {
        find(&self.colliders, name)
    }

    fn add(&mut self, body: &SceneBody, world: &mut (impl World + ?Sized)) -> Result<(), Error> {
        let id = world.add_body(body.def.clone())?;
        self.bodies.push((body.node.name.clone(), id));
        let names = body.collider_nodes.iter().map(|node| node.name.clone());
        self.colliders.extend(names.zip(world.body(id)?.colliders().iter().copied()));
        Ok(())
    }
}

fn find<Id: Copy>(handles: &[(String, Id)], wanted: &str) -> Option<Id> {
    handles.iter().find(|(name, _)| name == wanted).map(|&(_, id)| id)
}

impl Scene {
    /// Adds all of its bodies to `world`, or none.
    ///
    /// # Errors
    ///
    /// If a body has been made invalid since the scene was read, or the world is full or cannot
    /// simulate one.
    pub fn add_to(&self, world: &mut (impl World + ?Sized)) -> Result<Instance, ImportError> {
        self.check()?;
        let mut instance = Instance::default();
        for body in &self.bodies {
            if let Err(error) = instance.add(body, world) {
                // Removal fails only in a world whose engine has failed, which `error` then says.
                let _ = instance.bodies.iter().rev().try_for_each(|&(_, id)| world.remove_body(id));
                return Err(ImportErrorKind::refused(&body.node, error).in_file(&self.file));
            }
        }
        Ok(instance)
    }

    /// Finds what every world would refuse, without touching one.
    pub(super) fn check(&self) -> Result<(), ImportError> {
        let refused = |node, error| ImportErrorKind::refused(node, error).in_file(&self.file);
        for body in &self.bodies {
            for (collider, node) in body.def.colliders.iter().zip(&body.collider_nodes) {
                collider.clone().checked().map(drop).map_err(|error| refused(node, error))?;
            }
            check_body(&body.def).map_err(|error| refused(&body.node, error))?;
        }
        Ok(())
    }
}

fn check_body(def: &BodyDef) -> Result<(), Error> {
    def.state()?;
    check::range("gravity_scale", def.gravity_scale, -MAX_COEFFICIENT, MAX_COEFFICIENT)?;
    let mass = def.mass.checked()?;
    if def.kind == BodyKind::Dynamic {
        MassDef::check_movable(&mass.properties(def.colliders.iter()))?;
    }
    Ok(())
}
