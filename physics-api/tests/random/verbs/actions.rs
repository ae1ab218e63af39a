//! Actions and explosions.

use physics_api::limits::*;
use physics_api::prelude::*;
use physics_api::{Buoyancy, Drag, Error, Explosion, PointGravity, Thruster, Wing};

use super::{Outcome, shapes};
use crate::dice::{Dice, SIZE};
use crate::game::Game;

/// It also tries what an action may not do.
fn lift(world: &mut dyn World, body: BodyId, dt: f32) -> Outcome {
    assert!(world.step(dt).is_err() && world.snapshot().is_err());
    assert!(world.load(&world.save()).is_err());
    world.body_mut(body)?.apply_force(Vec3::Y * 5.0)
}

/// `body` is what it is for, if that is known.
fn action(game: &mut Game, dice: &mut Dice, body: Option<BodyId>) -> Action {
    let area = |dice: &mut Dice| dice.number(0.0..=2.0, 0.0..=1e6);
    match dice.below(13) {
        0 | 1 => Drag::new(area(dice)).wind(dice.velocity()).position(dice.point(0.5)).into(),
        2 | 3 => Wing::new(area(dice), dice.point(0.5)).wind(dice.velocity()).into(),
        4..7 => {
            let density = dice.number(500.0..=1500.0, 0.0..=MAX_DENSITY);
            Buoyancy::new(dice.signed(2.0, MAX_DISTANCE)).density(density).into()
        }
        7 => {
            let center = dice.plain_vector(3.0);
            PointGravity::new(center, dice.plain(0.5..=5.0), dice.signed(10.0, MAX_GRAVITY)).into()
        }
        8 | 9 => Thruster::new(dice.vector(50.0, MAX_FORCE)).position(dice.point(0.5)).into(),
        10 => {
            game.books.doomed.extend(body.filter(|_| dice.faults.is_empty()));
            Action::custom(|world, body, _| world.remove_body(body))
        }
        _ => Action::custom(lift),
    }
}

pub fn add(game: &mut Game, dice: &mut Dice) -> Outcome {
    let body = game.books.bodies.pick(dice);
    let action = action(game, dice, Some(body));
    game.world.add_action(body, action).map(|action| game.books.actions.add(action, [body]))
}

pub fn remove(game: &mut Game, dice: &mut Dice) -> Outcome {
    let action = game.books.actions.pick(dice);
    game.world.remove_action(action).map(|()| _ = game.books.actions.remove(action))
}

pub fn replace(game: &mut Game, dice: &mut Dice) -> Outcome {
    let id = game.books.actions.pick(dice);
    let new = action(game, dice, game.books.actions.live.get(&id).map(|bodies| bodies[0]));
    game.world.set_action(id, new.clone())?;
    assert!(matches!(new, Action::Custom(_)) || game.world.action(id) == Ok(&new));
    Ok(())
}

/// A step that an action stops gives that action's error, and moves nothing.
pub fn fail(game: &mut Game, _: &mut Dice) -> Outcome {
    let body = game.add_body(BodyDef::dynamic())?;
    let error = || Error::no_backend("the action's own");
    let failing = move |world: &mut dyn World, body, dt| lift(world, body, dt).and(Err(error()));
    game.world.add_action(body, Action::custom(failing))?;
    assert_eq!(game.world.step(0.01), Err(error()));
    assert_eq!(game.world.body(body)?.pose(), Pose::IDENTITY);
    game.world.remove_body(body)?;
    game.books.remove_body(body);
    game.bury_doomed_bodies();
    Ok(())
}

pub fn explode(game: &mut Game, dice: &mut Dice) -> Outcome {
    let blast =
        Explosion::new(dice.point(2.0), dice.number(1.0..=6.0, SIZE), dice.signed(2e3, 1e9));
    let filter = dice.maybe(4, shapes::filter).unwrap_or(Filter::ALL);
    game.world.explode(blast.filter(filter).sheltering(dice.one_in(2)))
}
