//! Prints the state hash of the sample scene, for `scripts/determinism` to compare between builds.
//! Its argument is the number of threads.

use physics_api::Error;
use physics_api::prelude::*;
use physics_conformance::sample_scene::SampleScene;

fn play(backend: &str, threads: usize) -> Result<u64, Error> {
    let mut world = AnyWorld::new(WorldDef::default().backend(backend).threads(threads))?;
    let mut sample = SampleScene::new(&mut world)?;
    // Enough bodies for the step to use its threads, and every kind of joint that a ragdoll has.
    for index in (0..20_u8).map(f32::from) {
        let position = Vec3::new(-30.0 + 0.1 * index, 0.5 + 0.7 * index, -20.0 + 0.4 * index);
        Ragdoll::new(&mut world, &Skeleton::humanoid(1.8, 75.0), position.into())?;
    }
    sample.play_frames(&mut world, 0..200)?;
    Ok(world.state_hash())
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
