//! A ball shatters a pane only if it strikes hard enough.

use physics_api::Error;
use physics_api::prelude::*;

/// The impulse that the glass bears, in N·s.
const STRENGTH: f32 = 15.0;

/// Throws a ball of 2 kg at a pane, and returns the number of shards.
fn throw(def: WorldDef, speed: f32) -> Result<usize, Error> {
    let mut world = AnyWorld::new(def)?;
    world.add_body(BodyDef::fixed().collider(Shape::plane()))?;
    let glass =
        ColliderDef::new(Shape::cuboid(Vec3::new(2.0, 2.0, 0.02))).gives_way_above(STRENGTH);
    let pane = world.add_body(BodyDef::fixed().collider(glass).position(Vec3::Y))?;
    let ball = BodyDef::dynamic().collider(Shape::sphere(0.1)).position(Vec3::new(0.0, 1.3, 1.0));
    world.add_body(ball.mass(2.0).linear_velocity(Vec3::NEG_Z * speed))?;

    for _ in 0..60 {
        world.step(1.0 / 60.0)?;
        let blow = world.contact_events().iter().find_map(|event| match event.kind {
            ContactEventKind::GaveWay(impact, _) => Some(impact),
            _ => None,
        });
        if let Some(blow) = blow {
            world.remove_body(pane)?;
            shatter(&mut world, blow.point)?;
        }
    }
    Ok(world.bodies().filter(|body| body.user_data() == SHARD).count())
}

const SHARD: u64 = 1;

fn shatter(world: &mut impl World, point: Vec3) -> Result<(), Error> {
    let shard = ColliderDef::new(Shape::cuboid(Vec3::new(0.49, 0.49, 0.02))).density(2500.0);
    for place in 0..16_u8 {
        let position = Vec3::new(f32::from(place % 4) - 1.5, f32::from(place / 4) + 0.5, 0.0) * 0.5;
        let velocity = Vec3::NEG_Z / (0.5 + position.distance(point));
        let def = BodyDef::dynamic().collider(shard.clone()).user_data(SHARD);
        world.add_body(def.position(position).linear_velocity(velocity))?;
    }
    Ok(())
}

fn main() -> Result<(), Error> {
    for speed in [4.0, 7.0, 8.0, 20.0] {
        println!("At {speed} m/s: {} shards", throw(WorldDef::default(), speed)?);
    }
    Ok(())
}

#[test]
fn it_breaks_above_the_speed_whose_momentum_is_its_strength() {
    for backend in AnyWorld::BACKENDS {
        let shards = [7.0, 8.0].map(|speed| throw(WorldDef::default().backend(*backend), speed));
        assert_eq!(shards, [Ok(0), Ok(16)], "{backend}");
    }
}
