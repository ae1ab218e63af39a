//! Writing a failing scene where `simulate`, `compare` and the playground can open it.

use std::path::Path;

use physics_api::{Recorder, World};
use physics_conformance::properties::{Family, Property, SceneDef};
use physics_conformance::{DT, Engine};

use crate::failure::Failure;
use crate::output::{self, Destination};

/// Writes `scene`, and for a relation also the variant that parts from it.
pub fn write(
    scene: &SceneDef,
    property: Property,
    engine: &Engine,
    folder: &Path,
) -> Result<(), Failure> {
    let stem = format!("{property}-{}-{}", engine.name(), scene.seed());
    write_scene(scene, engine, folder, &stem)?;
    let variant = scene.variant(property);
    variant.map_or(Ok(()), |it| write_scene(&it, engine, folder, &format!("{stem}-variant")))
}

fn write_scene(
    scene: &SceneDef,
    engine: &Engine,
    folder: &Path,
    stem: &str,
) -> Result<(), Failure> {
    let mut world = scene.build(engine)?;
    let save = Destination::reserve_in(folder, &format!("{stem}.save"))?;
    let path = save.path().to_owned();
    save.write(Ok(world.save().to_bytes()))?;
    output::tell("wrote", path.display());

    // A save file holds neither the step lengths nor the bots' orders.
    if scene.family() == Family::Level || scene.steps().any(|dt| dt != DT) {
        let path = path.with_extension("recording");
        world.record(Recorder::create(&path)?)?;
        // If the engine fails, the recording still has the steps up to there.
        let _ = scene
            .steps()
            .try_fold(0.0, |time, dt| scene.step(&mut world, time, dt).map(|()| time + dt));
        world.stop_recording()?;
        output::tell("wrote", path.display());
    }
    Ok(())
}
