//! Calls on characters.

use physics_api::limits::*;
use physics_api::prelude::*;
use physics_api::{Buoyancy, Error};

use super::{Outcome, shapes};
use crate::game::Game;
use crate::rng::{CallRng, FORCE};

fn def(rng: &mut CallRng) -> Result<CharacterDef, Error> {
    let def = match rng.below(8) {
        0 => {
            rng.expect_invalid_if(true);
            CharacterDef::new([Shape::plane()])
        }
        1 | 2 => CharacterDef::new([shapes::convex(rng)?]).crouched([shapes::convex(rng)?]),
        3 => CharacterDef::new([shapes::convex(rng)?, shapes::convex(rng)?]),
        _ => CharacterDef::capsule(rng.plain(0.2..=0.4), rng.plain(1.0..=2.0)),
    };
    Ok(def
        .position(rng.point(2.0))
        .rotation(rng.maybe(4, CallRng::rotation).unwrap_or_default())
        .filter(rng.maybe(8, shapes::filter).unwrap_or_default())
        .max_slope(rng.number(0.0..=1.5, 0.0..=1.5))
        .step_height(rng.number(0.0..=0.5, 0.0..=MAX_SIZE))
        .skin(rng.number(0.005..=0.05, 1e-4..=1.0))
        .mass(rng.number(40.0..=120.0, MIN_MASS..=MAX_MASS))
        .push_force(rng.number(0.0..=1000.0, FORCE))
        .braking(rng.number(0.0..=20.0, 0.0..=MAX_GRAVITY))
        .immovable(rng.one_in(5)))
}

pub fn add(game: &mut Game, rng: &mut CallRng) -> Outcome {
    let character = game.world.add_character(def(rng)?)?;
    let body = game.world.character(character)?.body();
    game.model.add_body(&game.world, body);
    game.model.characters.add(character, [body]);
    Ok(())
}

pub fn remove(game: &mut Game, rng: &mut CallRng) -> Outcome {
    let character = game.model.characters.pick(rng);
    game.world.remove_character(character)?;
    game.model.remove_body(game.model.characters.live[&character][0]);
    Ok(())
}

pub fn control(game: &mut Game, rng: &mut CallRng) -> Outcome {
    let mut character = game.world.character_mut(game.model.characters.pick(rng))?;
    match rng.below(11) {
        0 => {
            let stands = character.ground().or(character.hold()).is_some();
            let jumps = character.jump(rng.number(0.0..=6.0, 0.0..=MAX_SPEED))?;
            assert!(jumps == stands || character.is_swimming());
        }
        4 => character.knock_back(rng.velocity())?,
        5 => character.set_climb(rng.one_in(2)),
        6 => {
            let level = rng.maybe(2, |rng| rng.signed(3.0, MAX_WORLD_DISTANCE));
            character.set_water(level.map(Buoyancy::new))?;
        }
        7 => {
            let body = character.body();
            character.set_def(def(rng)?)?;
            game.model.replace_colliders(&game.world, body);
        }
        1 => character.launch(rng.velocity())?,
        2 => character.set_crouch(!character.is_crouching()),
        3 => character.set_rotation(rng.rotation())?,
        _ => {
            let walk = rng.velocity();
            character.set_walk(walk)?;
            assert_eq!(character.walk(), walk);
        }
    }
    Ok(())
}
