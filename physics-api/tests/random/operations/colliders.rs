//! Calls on colliders. In an extreme game, any call that changes a mass may take it past the
//! limits.

use physics_api::prelude::*;

use super::{Outcome, shapes};
use crate::game::Game;
use crate::rng::{CallRng, FORCE};

pub fn add(game: &mut Game, rng: &mut CallRng) -> Outcome {
    let body = game.model.bodies.pick(rng);
    let def = shapes::collider(rng, game.world.body(body).map_or(BodyKind::Fixed, |it| it.kind()))?;
    rng.allow_refusal_if_extreme();
    game.world.add_collider(body, def).map(|collider| game.model.colliders.add(collider, [body]))
}

pub fn remove(game: &mut Game, rng: &mut CallRng) -> Outcome {
    let collider = game.model.colliders.pick(rng);
    rng.allow_refusal_if_extreme();
    game.world.remove_collider(collider).map(|()| _ = game.model.colliders.remove(collider))
}

pub fn edit(game: &mut Game, rng: &mut CallRng) -> Outcome {
    let collider = game.model.colliders.pick(rng);
    let kind = game.world.body(game.world.collider(collider)?.body())?.kind();
    let mut collider = game.world.collider_mut(collider)?;
    macro_rules! set {
        ($setter:ident, $getter:ident, $value:expr) => {{
            let value = $value;
            collider.$setter(value)?;
            assert_eq!(collider.$getter(), value);
        }};
    }
    let form = rng.below(11);
    rng.may_be_refused |= form < 4 && rng.extreme;
    match form {
        0 => collider.set_shape(shapes::shape(rng, kind)?)?,
        1 => collider.set_local_pose(rng.local_pose(0.5))?,
        2 => set!(set_density, density, shapes::density(rng)),
        3 => set!(set_sensor, is_sensor, !collider.is_sensor()),
        4 => set!(set_material, material, shapes::material(rng)),
        5 => set!(set_palette, palette, shapes::palette(rng)),
        6 => set!(set_filter, filter, shapes::filter(rng)),
        7 => collider.set_one_way(rng.maybe(2, CallRng::direction))?,
        8 => {
            let threshold = rng.maybe(2, |rng| rng.number(0.0..=100.0, FORCE));
            set!(set_hit_threshold, hit_threshold, threshold);
        }
        9 => {
            let impulse = rng.maybe(2, |rng| rng.number(0.0..=1000.0, FORCE));
            set!(set_gives_way_above, gives_way_above, impulse);
        }
        _ => collider.set_user_data(rng.bits()),
    }
    let bounds = collider.bounds();
    assert!(bounds.min.cmple(bounds.max).all(), "unsound bounds: {bounds:?}");
    Ok(())
}
