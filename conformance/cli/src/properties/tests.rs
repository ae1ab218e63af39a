//! What is written of a failure.

use physics_api::{AnyWorld, World, WorldDef};
use physics_conformance::DT;
use physics_conformance::properties::SceneDef;
use physics_conformance_input::{Playback, Source};
use tempfile::TempDir;

use super::*;

#[test]
fn a_recording_repeats_a_scene_whose_steps_a_save_cannot_hold() {
    let is_unsteady = |scene: &SceneDef| scene.body_count() < 5 && scene.steps().any(|dt| dt != DT);
    let scene = (0..100).map(SceneDef::generate).find(is_unsteady).unwrap();
    for &backend in AnyWorld::BACKENDS {
        let (folder, engine) = (TempDir::new().unwrap(), Engine::built_in(backend).unwrap());
        files::write(&scene, Property::SameMoved, &engine, folder.path()).unwrap();

        let variant = scene.variant(Property::SameMoved).unwrap();
        for (scene, suffix) in [(&scene, ""), (&variant, "-variant")] {
            let name = format!("same_moved-{backend}-{}{suffix}.recording", scene.seed());
            let path = folder.path().join(name);
            assert!(path.with_extension("save").is_file());
            let source = Source::read(&path, Default::default(), backend, drop).unwrap();
            let empty = engine.world(WorldDef::default()).unwrap();
            let mut playback = Playback::new(&source, empty).unwrap();
            let mut world = scene.build(&engine).unwrap();
            for dt in scene.steps() {
                world.step(dt).unwrap();
                playback.step(DT).unwrap();
            }
            assert_eq!(playback.world.state_hash(), world.state_hash(), "{backend}");
        }
    }
}
