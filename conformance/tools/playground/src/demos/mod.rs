//! Scenes that are made to be played with.

mod character;
mod vehicles;
mod yard;

use physics_api::Error;
use physics_api::prelude::*;

/// A scene. The player starts in its first vehicle or character, if it has one.
pub struct Demo {
    pub name: &'static str,
    pub description: &'static str,
    pub build: fn(&mut AnyWorld) -> Result<(), Error>,
}

pub const DEMOS: &[Demo] = &[
    Demo {
        name: "yard",
        description: "Every kind of solid, a cradle, a wrecking ball and ragdolls, to drag and shoot.",
        build: yard::build,
    },
    Demo {
        name: "car",
        description: "A car with a handbrake, among ramps, barrels and hills.",
        build: vehicles::car,
    },
    Demo {
        name: "motorcycle",
        description: "A motorcycle that balances and leans by itself, on the same course.",
        build: vehicles::motorcycle,
    },
    Demo {
        name: "tank",
        description: "A tracked vehicle that turns on the spot, on the same course.",
        build: vehicles::tank,
    },
    Demo {
        name: "character",
        description: "A character, with stairs, slopes, a tunnel, a turntable and a seesaw.",
        build: character::build,
    },
];

/// A fixed box with the middle of its underside at `foot`.
fn block(size: Vec3, foot: Vec3) -> BodyDef {
    BodyDef::fixed().collider(Shape::cuboid(size)).position(foot + 0.5 * size.y * Vec3::Y)
}

/// A solid slope that starts at `foot`, and rises towards −Z to fill a box of `size`.
fn ramp(size: Vec3, foot: Vec3) -> Result<BodyDef, Error> {
    let profile = [(0.0, 0.0), (0.0, -1.0), (1.0, -1.0)];
    let corners = [-0.5, 0.5].map(|x| profile.map(|(y, z)| Vec3::new(x, y, z) * size));
    let slope = ColliderDef::new(Shape::convex_hull(corners.as_flattened())?).friction(1.0);
    Ok(BodyDef::fixed().collider(slope).position(foot))
}

/// A flat pyramid of cubes along X, with the middle of its base at `foot`.
fn add_pyramid(
    world: &mut AnyWorld,
    base: usize,
    side: f32,
    density: f32,
    foot: Vec3,
) -> Result<(), Error> {
    let cube = ColliderDef::new(Shape::cuboid(Vec3::splat(side))).density(density);
    for row in 0..base {
        for column in 0..base - row {
            let across = 1.05 * (column as f32 - 0.5 * (base - row - 1) as f32);
            let place = foot + side * Vec3::new(across, row as f32 + 0.5, 0.0);
            world.add_body(BodyDef::dynamic().collider(cube.clone()).position(place))?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_demo_holds_together_on_every_engine() {
        for demo in DEMOS {
            for backend in AnyWorld::BACKENDS {
                let mut world = AnyWorld::new(WorldDef::default().backend(*backend)).unwrap();
                (demo.build)(&mut world).unwrap();
                (0..120).for_each(|_| world.step(1.0 / 60.0).unwrap());
                for body in world.bodies() {
                    let is_sound =
                        body.position().y > -1.0 && body.linear_velocity().length() < 12.0;
                    assert!(is_sound, "{} on {backend}: {}", demo.name, body.id());
                }
            }
        }
    }
}
