//! Prints one hash of several games, for `scripts/determinism` to compare between builds. Its
//! argument is the number of threads.

use physics_api::Error;
use physics_api::prelude::*;
use physics_conformance::random_level;
use physics_conformance::sample_scene::SampleScene;

const LEVELS: u64 = 8;

fn play(backend: &str, threads: usize) -> Result<u64, Error> {
    let empty = || AnyWorld::new(WorldDef::default().backend(backend).threads(threads));
    let mut world = empty()?;
    let mut sample = SampleScene::new(&mut world)?;
    // Enough bodies for the step to use its threads.
    for index in (0..20_u8).map(f32::from) {
        let position = Vec3::new(-30.0 + 0.1 * index, 0.5 + 0.7 * index, -20.0 + 0.4 * index);
        Ragdoll::new(&mut world, &Skeleton::humanoid(1.8, 75.0), position.into())?;
    }
    sample.play_frames(&mut world, 0..200)?;
    let mut hash = world.state_hash();
    for seed in 0..LEVELS {
        let mut world = empty()?;
        random_level::build(&mut world, seed)?;
        (0..120).try_for_each(|frame| random_level::play(&mut world, frame))?;
        hash = hash.rotate_left(1) ^ world.state_hash();
        // A save must be the same too, for a guest on another platform to join.
        hash = world
            .save()
            .to_bytes()
            .into_iter()
            .fold(hash, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into()));
    }
    Ok(hash)
}

fn main() -> Result<(), Error> {
    let threads = std::env::args().nth(1).and_then(|it| it.parse().ok()).unwrap_or(1);
    println!("{:016x}", play("native", threads)?);
    Ok(())
}

/// WebAssembly has no arguments and no output, so its host calls this.
#[cfg(target_family = "wasm")]
#[allow(unsafe_code)]
// SAFETY: nothing else has this name.
#[unsafe(no_mangle)]
pub extern "C" fn hash_on_backend(index: usize) -> u64 {
    play(AnyWorld::BACKENDS[index], 2).expect("the game runs")
}
