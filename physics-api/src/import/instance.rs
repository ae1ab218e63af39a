//! Adding a scene to a world.

use super::{ImportError, ImportErrorKind, Scene, SceneBody, SceneJoint};
use crate::{Attachment, BodyId, ColliderId, Error, JointDef, JointId, World};

/// The handles of one copy of a [`Scene`] in a world, with their names.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Instance {
    /// In the order of [`Scene::bodies`].
    pub bodies: Vec<(String, BodyId)>,
    /// Body by body, each under the name of the node that it came from. The hulls of a decomposed
    /// mesh share a name.
    pub colliders: Vec<(String, ColliderId)>,
    /// In the order of [`Scene::joints`].
    pub joints: Vec<(String, JointId)>,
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

    /// The first joint with this name.
    pub fn joint(&self, name: &str) -> Option<JointId> {
        find(&self.joints, name)
    }

    fn fill(
        &mut self,
        scene: &Scene,
        world: &mut (impl World + ?Sized),
    ) -> Result<(), ImportErrorKind> {
        for body in &scene.bodies {
            self.add(body, world).map_err(|error| ImportErrorKind::refused(&body.node, error))?;
        }
        for SceneJoint { node, bodies, def } in &scene.joints {
            let attachments = bodies
                .map(|side| side.map_or(Attachment::World, |body| self.bodies[body].1.into()));
            let id = world.add_joint(JointDef { attachments, ..def.clone() });
            let id = id.map_err(|error| ImportErrorKind::refused(node, error))?;
            self.joints.push((node.name.clone(), id));
        }
        Ok(())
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
    /// Adds all of its bodies and joints to `world`, or none.
    ///
    /// # Errors
    ///
    /// If one has been made invalid since the scene was read, or the world is full or cannot
    /// simulate one.
    pub fn add_to(&self, world: &mut (impl World + ?Sized)) -> Result<Instance, ImportError> {
        self.check()?;
        let mut instance = Instance::default();
        if let Err(error) = instance.fill(self, world) {
            // Removal fails only in a world whose engine has failed, which `error` then says.
            let _ = instance.bodies.iter().rev().try_for_each(|&(_, id)| world.remove_body(id));
            return Err(error.in_file(&self.file));
        }
        Ok(instance)
    }

    /// Validates the scene as any world would, without touching one.
    pub(super) fn check(&self) -> Result<(), ImportError> {
        let refused = |node, error| ImportErrorKind::refused(node, error).in_file(&self.file);
        for body in &self.bodies {
            for (collider, node) in body.def.colliders.iter().zip(&body.collider_nodes) {
                collider.clone().checked().map(drop).map_err(|error| refused(node, error))?;
            }
            body.def.check().map_err(|error| refused(&body.node, error))?;
        }
        for SceneJoint { node, bodies, def } in &self.joints {
            let count = self.bodies.len();
            if let Some(body) = bodies.iter().flatten().find(|&&body| body >= count) {
                let error = Error::invalid("bodies", body, format_args!("below {count}"));
                return Err(refused(node, error));
            }
            def.check().map_err(|error| refused(node, error))?;
        }
        Ok(())
    }
}
