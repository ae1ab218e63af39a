//! Save files, switching engines and recordings, across the built-in backends.

#![cfg(any(feature = "native", feature = "rapier", feature = "ode"))]

mod definitions;
mod exact;
#[path = "../../../conformance/src/random_level.rs"]
mod random_level;
mod recordings;
#[path = "../../../conformance/src/sample_scene.rs"]
mod sample_scene;
mod saves;
mod switching;

use physics_api::prelude::*;
use sample_scene::SampleScene;

const BACKENDS: &[&str] = AnyWorld::BACKENDS;

fn world(backend: &str) -> AnyWorld {
    AnyWorld::new(WorldDef::default().backend(backend)).unwrap()
}

/// The sample scene after this many `frames`.
fn sample_at(backend: &str, frames: u16) -> (AnyWorld, SampleScene) {
    let mut world = world(backend);
    let mut sample = SampleScene::new(&mut world).unwrap();
    sample.play_frames(&mut world, 0..frames).unwrap();
    (world, sample)
}

fn each_pair() -> impl Iterator<Item = (&'static str, &'static str)> {
    BACKENDS.iter().flat_map(|&from| BACKENDS.iter().map(move |&to| (from, to)))
}

/// The path of a file that a release wrote. These files never change.
fn fixture(name: &str) -> String {
    format!("{}/files/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))
}
