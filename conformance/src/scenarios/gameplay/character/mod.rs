//! Characters.

pub mod abilities;
pub mod crowds;
pub mod decks;
pub mod interactions;
pub mod mass;
pub mod walking;

use crate::scenarios::helpers::*;

/// The default character's radius and skin, in m.
const WIDTH: f32 = 0.31;
/// How far a character may stand from its exact position, in m: twice its skin.
const POSITION_TOLERANCE: f32 = 0.02;

/// A character in its scene.
struct Walk {
    scene: Scene,
    id: CharacterId,
    /// The bodies that it was given.
    props: Vec<BodyId>,
}

impl Walk {
    /// The default character at the origin, on a floor.
    fn new(trial: &Trial, props: impl IntoIterator<Item = BodyDef>) -> Fallible<Self> {
        Self::of(trial, CharacterDef::default(), props.into_iter().chain([floor()]))
    }

    fn of(
        trial: &Trial,
        def: CharacterDef,
        props: impl IntoIterator<Item = BodyDef>,
    ) -> Fallible<Self> {
        let mut scene = earth(trial)?;
        let props = props.into_iter().map(|prop| scene.add_body(prop)).collect::<Result<_, _>>()?;
        let id = scene.add_character(def)?;
        scene.step(DT)?;
        Ok(Self { scene, id, props })
    }

    /// Returns where it was after each step, and whether it stood on something.
    fn go(&mut self, velocity: Vec3, seconds: f32) -> Fallible<Vec<(Vec3, bool)>> {
        let id = self.id;
        self.control()?.set_walk(velocity)?;
        self.scene.trace(seconds, |scene| {
            let character = scene.character(id)?;
            Ok((character.position(), character.ground().is_some()))
        })
    }

    fn control(&mut self) -> Fallible<physics_api::CharacterMut<'_>> {
        Ok(self.scene.character_mut(self.id)?)
    }

    fn read(&self) -> Fallible<physics_api::CharacterRef<'_>> {
        Ok(self.scene.character(self.id)?)
    }

    fn position(&self) -> Fallible<Vec3> {
        Ok(self.read()?.position())
    }
}

fn east(speed: f32) -> Vec3 {
    Vec3::X * speed
}

/// A fixed box between two corners.
fn slab(min: [f32; 3], max: [f32; 3]) -> BodyDef {
    let (min, max) = (Vec3::from(min), Vec3::from(max));
    fixed(Shape::cuboid(max - min).into(), min.midpoint(max))
}

/// A slope that rises to the east from `x`.
fn ramp(x: f32, degrees: f32) -> BodyDef {
    fixed(cuboid(40.0, 1.0, 40.0).position(up(-0.5)), east(x))
        .rotation(Quat::from_rotation_z(degrees.to_radians()))
}

fn airborne(path: &[(Vec3, bool)]) -> usize {
    path.iter().filter(|(_, grounded)| !grounded).count()
}

/// A capsule, a box and two balls.
fn each_build() -> [(&'static str, CharacterDef); 3] {
    [
        ("capsule", CharacterDef::default()),
        ("box", CharacterDef::new([cuboid(0.6, 1.8, 0.6).position(up(0.9))])),
        (
            "snowman",
            CharacterDef::new([sphere(0.3).position(up(0.3)), sphere(0.25).position(up(0.85))]),
        ),
    ]
}
