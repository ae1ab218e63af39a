//! A glTF, GLB, OBJ or STL file is refused, or gives a scene that any world takes.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use physics_api::import::Scene;
use physics_fuzz::{exercise, mutate, world};

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate(data, size, max_size, seed)
});

fuzz_target!(|bytes: &[u8]| {
    let Ok(scene) = Scene::from_bytes("fuzzed", bytes) else { return };
    let mut world = world();
    scene.add_to(&mut world).unwrap();
    exercise(&mut world);
});
