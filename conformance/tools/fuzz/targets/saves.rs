//! A save file of either kind is refused, or gives a world that works.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use physics_api::{Error, Save, World};
use physics_fuzz::{exercise, mutate, world};

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate(data, size, max_size, seed)
});

fuzz_target!(|bytes: &[u8]| {
    let Ok(save) = Save::from_bytes(bytes) else { return };
    let mut world = world();
    match world.load(&save) {
        Ok(()) => exercise(&mut world),
        Err(error) => assert!(!matches!(error, Error::Engine { .. }), "{error}"),
    }
});
