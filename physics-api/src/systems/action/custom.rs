//! The game's own actions.

use std::fmt;

use physics_core::Error;

use super::Action;
use crate::{BodyId, World};

pub(crate) trait Code: Send + Sync {
    fn run(&mut self, world: &mut dyn World, body: BodyId, dt: f32) -> Result<(), Error>;
    fn copy(&self) -> Box<dyn Code>;
}

impl<F> Code for F
where
    F: FnMut(&mut dyn World, BodyId, f32) -> Result<(), Error> + Clone + Send + Sync + 'static,
{
    fn run(&mut self, world: &mut dyn World, body: BodyId, dt: f32) -> Result<(), Error> {
        self(world, body, dt)
    }

    fn copy(&self) -> Box<dyn Code> {
        Box::new(self.clone())
    }
}

/// The game's own code, from [`Action::custom`]. It equals nothing, not even itself. A file keeps
/// only its handle, for [`World::set_action`] to fill again.
pub struct CustomAction(
    /// Absent while it runs, and in what was read from a file.
    pub(super) Option<Box<dyn Code>>,
);

impl Action {
    /// Calls `code` with the world, the body and `dt` before each step in which the body is enabled.
    /// It may do anything but step. These run before the ready-made actions, in the order of their
    /// handles.
    ///
    /// If one returns an error, the step returns that and is not taken. The forces that actions
    /// applied are taken back; their other changes stay.
    ///
    /// ```
    /// # use physics_api::prelude::*;
    /// let hover = Action::custom(|world, body, _dt| {
    ///     let down = Ray::new(world.body(body)?.position(), Vec3::NEG_Y).max_distance(2.0);
    ///     let ground = world.cast_ray(down, QueryFilter::default().exclude(body))?;
    ///     let lift = ground.map_or(0.0, |hit| 500.0 * (2.0 - hit.distance));
    ///     world.body_mut(body)?.apply_force(Vec3::Y * lift)
    /// });
    /// ```
    pub fn custom<F>(code: F) -> Self
    where
        F: FnMut(&mut dyn World, BodyId, f32) -> Result<(), Error> + Clone + Send + Sync + 'static,
    {
        Self::Custom(CustomAction(Some(Box::new(code))))
    }
}

#[cfg(feature = "save")]
impl CustomAction {
    pub(super) fn absent() -> Self {
        Self(None)
    }
}

impl Clone for CustomAction {
    fn clone(&self) -> Self {
        Self(self.0.as_ref().map(|code| code.copy()))
    }
}

impl PartialEq for CustomAction {
    fn eq(&self, _: &Self) -> bool {
        false
    }
}

impl fmt::Debug for CustomAction {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("CustomAction").finish_non_exhaustive()
    }
}
