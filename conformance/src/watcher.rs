//! Looking on while a scenario runs.

use physics_api::AnyWorld;

/// Sees the worlds of running scenarios, to draw or to record them: see
/// [`Engine::watched_by`](crate::Engine::watched_by).
///
/// `scene` numbers the worlds of one run of a scenario, from 0. The calls come on the thread that
/// uses the world, which waits for them.
#[allow(unused_variables)]
pub trait Watcher: Send + Sync {
    /// A step of `dt` seconds is about to be taken. Whatever this does to `world`, the scenario
    /// measures too.
    fn before_step(&self, scene: usize, world: &mut AnyWorld, dt: f32) {}

    /// A step of `dt` seconds has been taken.
    fn after_step(&self, scene: usize, world: &AnyWorld, dt: f32) {}

    /// The scenario is done with `world`.
    fn end(&self, scene: usize, world: &AnyWorld) {}
}
