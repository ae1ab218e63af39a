//! Calls on colliders. In a wild game, any that changes a mass may take it past the limits.

use physics_api::prelude::*;

use super::{Outcome, shapes};
use crate::dice::{Dice, EFFORT};
use crate::game::Game;

pub fn add(game: &mut Game, dice: &mut Dice) -> Outcome {
    let body = game.books.bodies.pick(dice);
    let def =
        shapes::collider(dice, game.world.body(body).map_or(BodyKind::Fixed, |it| it.kind()))?;
    dice.doubt_if_wild();
    game.world.add_collider(body, def).map(|collider| game.books.colliders.add(collider, [body]))
}

pub fn remove(game: &mut Game, dice: &mut Dice) -> Outcome {
    let collider = game.books.colliders.pick(dice);
    dice.doubt_if_wild();
    game.world.remove_collider(collider).map(|()| _ = game.books.colliders.remove(collider))
}

pub fn edit(game: &mut Game, dice: &mut Dice) -> Outcome {
    let collider = game.books.colliders.pick(dice);
    let kind = game.world.body(game.world.collider(collider)?.body())?.kind();
    let mut collider = game.world.collider_mut(collider)?;
    macro_rules! set {
        ($setter:ident, $getter:ident, $value:expr) => {{
            let value = $value;
            collider.$setter(value)?;
            assert_eq!(collider.$getter(), value);
        }};
    }
    let form = dice.below(10);
    dice.doubtful |= form < 4 && dice.wild;
    match form {
        0 => collider.set_shape(shapes::shape(dice, kind)?)?,
        1 => collider.set_local_pose(dice.pose(0.5))?,
        2 => set!(set_density, density, shapes::density(dice)),
        3 => set!(set_sensor, is_sensor, !collider.is_sensor()),
        4 => set!(set_material, material, shapes::material(dice)),
        5 => set!(set_palette, palette, shapes::palette(dice)),
        6 => set!(set_filter, filter, shapes::filter(dice)),
        7 => collider.set_one_way(dice.maybe(2, Dice::direction))?,
        8 => {
            let threshold = dice.maybe(2, |dice| dice.number(0.0..=100.0, EFFORT));
            set!(set_hit_threshold, hit_threshold, threshold);
        }
        _ => collider.set_user_data(dice.bits()),
    }
    let bounds = collider.bounds();
    assert!(bounds.min.cmple(bounds.max).all(), "unsound bounds: {bounds:?}");
    Ok(())
}
