//! What the player does to a world. Each is made of the calls that any game has.

mod avatar;
mod grip;
mod gun;

pub use avatar::{Avatar, AvatarStatus, Intent};
pub use grip::Grip;
pub use gun::{Aim, Gun};

#[cfg(test)]
pub mod testing {
    use physics_api::prelude::*;

    pub const DT: f32 = 1.0 / 60.0;

    /// Level ground on each engine.
    pub fn grounds() -> impl Iterator<Item = AnyWorld> {
        AnyWorld::BACKENDS.iter().map(|backend| {
            let mut world = AnyWorld::new(WorldDef::default().backend(*backend)).unwrap();
            let ground = ColliderDef::new(Shape::plane()).friction(1.0);
            world.add_body(BodyDef::fixed().collider(ground)).unwrap();
            world
        })
    }

    pub fn add_cube(world: &mut AnyWorld, mass: f32, position: Vec3) -> BodyId {
        let cube = BodyDef::dynamic().collider(Shape::cuboid(Vec3::ONE));
        world.add_body(cube.mass(mass).position(position)).unwrap()
    }
}
