//! A heavy crate knocks a character into a ragdoll. A light one bounces off.

use physics_api::Error;
use physics_api::prelude::*;

/// The impulse that it withstands, in N·s.
const BALANCE: f32 = 150.0;

/// Throws a crate at a character of two spheres, and returns how high its head ends up.
fn throw(def: WorldDef, mass: f32) -> Result<f32, Error> {
    let mut world = AnyWorld::new(def)?;
    world.add_body(BodyDef::fixed().collider(Shape::plane()))?;
    let ball = |radius, height| ColliderDef::new(Shape::sphere(radius)).position(Vec3::Y * height);
    let hero = world.add_character(CharacterDef::new([ball(0.5, 0.5), ball(0.4, 1.4)]))?;
    let body = world.character(hero)?.body();
    let box_ = BodyDef::dynamic().collider(Shape::cuboid(Vec3::splat(0.5))).mass(mass);
    world.add_body(box_.position(Vec3::new(0.0, 1.6, 2.0)).linear_velocity(Vec3::NEG_Z * 8.0))?;

    let (skeleton, mut ragdoll) = (Skeleton::humanoid(1.8, 75.0), None);
    for _ in 0..240 {
        world.step(1.0 / 60.0)?;
        let on_hero = world.contact_events().iter().filter(|event| event.other(body).is_some());
        let blow = on_hero.filter_map(ContactEvent::impact).find(|it| it.impulse > BALANCE);
        if blow.is_some() {
            let (pose, knockback) =
                (world.character(hero)?.pose(), world.character(hero)?.knockback());
            world.remove_character(hero)?;
            let fallen = ragdoll.insert(Ragdoll::new(&mut world, &skeleton, pose)?);
            fallen.set_velocity(&mut world, knockback, Vec3::ZERO)?;
        }
    }
    match (ragdoll, skeleton.find("head")) {
        (Some(ragdoll), Some(head)) => Ok(ragdoll.poses(&world)?[head].position.y),
        _ => Ok(world.character(hero)?.position().y + 1.4),
    }
}

fn main() -> Result<(), Error> {
    for mass in [5.0, 60.0] {
        println!("After {mass} kg its head is {:.1} m up", throw(WorldDef::default(), mass)?);
    }
    Ok(())
}

#[test]
fn only_the_heavy_crate_floors_it() {
    for backend in AnyWorld::BACKENDS {
        let heights =
            [5.0, 60.0].map(|mass| throw(WorldDef::default().backend(*backend), mass).unwrap());
        assert!(heights[0] > 1.35 && heights[1] < 0.5, "{backend}: {heights:?}");
    }
}
