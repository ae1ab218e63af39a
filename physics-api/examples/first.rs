//! Drops a ball on a floor, on whichever engine is enabled.

use physics_api::prelude::*;

fn play(world: &mut impl World) -> Result<(), physics_api::Error> {
    let floor = Shape::cuboid(Vec3::new(20.0, 1.0, 20.0)); // full sizes, not halves
    world.add_body(BodyDef::fixed().collider(floor).position(Vec3::new(0.0, -0.5, 0.0)))?;
    let ball =
        world.add_body(BodyDef::dynamic().collider(Shape::sphere(0.25)).position(Vec3::Y * 2.0))?;
    for _ in 0..120 {
        world.step(1.0 / 60.0)?;
        for event in world.contact_events() {
            println!("{event:?}");
        }
    }
    println!("{} {:.2}", world.backend_name(), world.body(ball)?.position().y);
    Ok(())
}

fn main() -> Result<(), physics_api::Error> {
    play(&mut AnyWorld::new(WorldDef::default())?)
}
