//! Calls on characters.

use physics_api::limits::*;
use physics_api::prelude::*;

use super::{Outcome, shapes};
use crate::dice::{Dice, EFFORT};
use crate::game::Game;

pub fn add(game: &mut Game, dice: &mut Dice) -> Outcome {
    let def = match dice.below(8) {
        0 => {
            dice.forbid(true);
            CharacterDef::new([Shape::plane()])
        }
        1 | 2 => CharacterDef::new([shapes::convex(dice)?]).crouched([shapes::convex(dice)?]),
        3 => CharacterDef::new([shapes::convex(dice)?, shapes::convex(dice)?]),
        _ => CharacterDef::capsule(dice.plain(0.2..=0.4), dice.plain(1.0..=2.0)),
    };
    let def = def
        .position(dice.point(2.0))
        .rotation(dice.maybe(4, Dice::rotation).unwrap_or_default())
        .filter(dice.maybe(8, shapes::filter).unwrap_or_default())
        .max_slope(dice.number(0.0..=1.5, 0.0..=1.5))
        .step_height(dice.number(0.0..=0.5, 0.0..=MAX_SIZE))
        .skin(dice.number(0.005..=0.05, 1e-4..=1.0))
        .mass(dice.number(40.0..=120.0, MIN_MASS..=MAX_MASS))
        .push_force(dice.number(0.0..=1000.0, EFFORT));
    let character = game.world.add_character(def)?;
    let body = game.world.character(character)?.body();
    game.books.add_body(&game.world, body);
    game.books.characters.add(character, [body]);
    Ok(())
}

pub fn remove(game: &mut Game, dice: &mut Dice) -> Outcome {
    let character = game.books.characters.pick(dice);
    game.world.remove_character(character)?;
    game.books.remove_body(game.books.characters.live[&character][0]);
    Ok(())
}

pub fn control(game: &mut Game, dice: &mut Dice) -> Outcome {
    let mut character = game.world.character_mut(game.books.characters.pick(dice))?;
    match dice.below(6) {
        0 => {
            let stands = character.ground().is_some();
            assert_eq!(character.jump(dice.number(0.0..=6.0, 0.0..=MAX_SPEED))?, stands);
        }
        1 => character.launch(dice.velocity())?,
        2 => character.set_crouch(!character.is_crouching()),
        3 => character.set_rotation(dice.rotation())?,
        _ => {
            let walk = dice.velocity();
            character.set_walk(walk)?;
            assert_eq!(character.walk(), walk);
        }
    }
    Ok(())
}
