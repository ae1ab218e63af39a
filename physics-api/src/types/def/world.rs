use glam::Vec3;
use physics_core::limits::{MAX_GRAVITY, MAX_SPEED, MAX_SUBSTEPS, MAX_THREADS};
use physics_core::{Aabb, Error, Settings};

use crate::check;

/// Describes a world.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
#[cfg_attr(
    feature = "save",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
pub struct WorldDef {
    /// The engine that [`AnyWorld::new`](crate::AnyWorld::new) takes: `native`, `rapier` or `ode`.
    pub backend: Option<String>,
    /// In m/s². The default is (0, −9.81, 0).
    pub gravity: Vec3,
    /// How many threads a step may use. The default is 1. Results do not depend on it.
    pub threads: usize,
    /// Whether bodies at rest fall asleep. The default is that they do.
    pub sleeping: bool,
    /// The approach speed below which nothing bounces. The default is 1 m/s.
    pub bounce_threshold: f32,
    /// A moving body whose origin leaves this box is disabled and reported. The default reaches
    /// 50 km each way from the world's centre. It stays there when the [origin](crate::World::set_origin) moves.
    pub bounds: Aabb,
    /// The most substeps that an island may take in 1/60 s. An island takes 4, and
    /// more only while it bears a heavy load, swings fast or is hit hard. A lower bound caps the
    /// cost of a step, and leaves such scenes softer. The default is 256.
    pub max_substeps: usize,
}

impl Default for WorldDef {
    fn default() -> Self {
        let Settings { threads, sleeping, bounce_threshold, max_substeps, .. } =
            Settings::default();
        Self {
            backend: None,
            gravity: Vec3::new(0.0, -9.81, 0.0),
            threads,
            sleeping,
            bounce_threshold,
            bounds: Aabb::around(Vec3::ZERO, Vec3::splat(5e4)),
            max_substeps,
        }
    }
}

impl WorldDef {
    /// Names the engine.
    pub fn backend(mut self, name: impl Into<String>) -> Self {
        self.backend = Some(name.into());
        self
    }

    super::builders! {
        /// Sets gravity.
        gravity: Vec3,
        /// Sets how many threads a step may use.
        threads: usize,
        /// Sets whether bodies at rest fall asleep.
        sleeping: bool,
        /// Sets the approach speed below which nothing bounces.
        bounce_threshold: f32,
        /// Sets the box that moving bodies must stay in.
        bounds: Aabb,
        /// Sets the most substeps that an island may take in 1/60 s.
        max_substeps: usize,
    }

    /// Checks all of it, and returns the backend's part.
    pub(crate) fn settings(&self) -> Result<Settings, Error> {
        check::vector("gravity", self.gravity, MAX_GRAVITY)?;
        let min = check::point("bounds.min", self.bounds.min)?;
        let max = check::point("bounds.max", self.bounds.max)?;
        if !min.cmplt(max).all() {
            return Err(Error::invalid("bounds.max", max, format_args!("above bounds.min, {min}")));
        }
        check::whole("threads", self.threads, 1, MAX_THREADS)?;
        check::whole("max_substeps", self.max_substeps, 1, MAX_SUBSTEPS)?;
        let mut settings = Settings::default();
        settings.max_substeps = self.max_substeps;
        settings.threads = self.threads;
        settings.sleeping = self.sleeping;
        settings.bounce_threshold =
            check::range("bounce_threshold", self.bounce_threshold, 0.0, MAX_SPEED)?;
        Ok(settings)
    }
}
