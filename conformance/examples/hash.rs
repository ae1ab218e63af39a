//! Prints the state hash of a fixed game, for `scripts/determinism` to compare between builds.
//! Its arguments are the backend and the number of threads.

use physics_api::Error;
use physics_api::prelude::*;
use physics_conformance::fair::Fair;

fn main() -> Result<(), Error> {
    let mut arguments = std::env::args().skip(1);
    let backend = arguments.next().unwrap_or_else(|| "native".into());
    let threads = arguments.next().and_then(|it| it.parse().ok()).unwrap_or(1);
    let mut world = AnyWorld::new(WorldDef::default().backend(backend).threads(threads))?;
    let mut fair = Fair::new(&mut world)?;
    // Enough bodies to bring in the threads, and every kind of joint that a ragdoll has.
    for place in (0..20_u8).map(f32::from) {
        let position = Vec3::new(-30.0 + 0.1 * place, 0.5 + 0.7 * place, -20.0 + 0.4 * place);
        Ragdoll::new(&mut world, &Skeleton::humanoid(1.8, 75.0), position.into())?;
    }
    fair.story(&mut world, 0..200)?;
    println!("{:016x}", world.state_hash());
    Ok(())
}
