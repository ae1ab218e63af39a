//! A recording is refused, or plays in a world that works.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use physics_api::{Error, Recording};
use physics_fuzz::{exercise, mutate, world};

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate(data, size, max_size, seed)
});

fuzz_target!(|bytes: &[u8]| {
    let Ok(recording) = Recording::from_bytes(bytes) else { return };
    let mut world = world();
    let played = recording.replay(&mut world).and_then(|mut replay| {
        while replay.step(&mut world)?.is_some() {}
        Ok(())
    });
    assert!(!matches!(played, Err(Error::Engine { .. })), "{played:?}");
    exercise(&mut world);
});
