//! Observing the worlds of a running scenario.

use physics_api::AnyWorld;

/// Sees the worlds of running scenarios, to draw or to record them: see
/// [`Engine::watched_by`](crate::Engine::watched_by).
///
/// `scene` numbers the worlds of one run of a scenario, from 0. The calls come on the thread that
/// uses the world, which waits for them.
#[allow(unused_variables)]
pub trait Watcher: Send + Sync {
    /// Called before a step of `dt` seconds. Any change to `world` affects what the scenario
    /// measures.
    fn before_step(&self, scene: usize, world: &mut AnyWorld, dt: f32) {}

    /// Called after a step of `dt` seconds.
    fn after_step(&self, scene: usize, world: &AnyWorld, dt: f32) {}

    /// Called when the scenario drops `world`.
    fn end(&self, scene: usize, world: &AnyWorld) {}
}
