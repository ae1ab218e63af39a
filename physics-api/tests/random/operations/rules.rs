//! Rules for pairs.

use physics_api::PairSide;
use physics_api::limits::MAX_SPEED;
use physics_api::prelude::*;

use super::Outcome;
use crate::game::Game;
use crate::rng::{COEFFICIENT, CallRng};

fn pair(game: &mut Game, rng: &mut CallRng) -> ContactPair {
    if rng.one_in(4) {
        let ids = [(); 2].map(|()| rng.below(3) as u16);
        rng.expect_invalid_if(ids == [0; 2]);
        return ContactPair::materials(ids[0], ids[1]);
    }
    let [(first, one), (second, other)] = [(); 2].map(|()| {
        if rng.one_in(3) {
            let collider = game.model.colliders.pick(rng);
            (PairSide::from(collider), game.world.collider(collider).ok().map(|it| it.body()))
        } else {
            let body = game.model.bodies.pick(rng);
            (body.into(), Some(body))
        }
    });
    rng.expect_invalid_if(one.is_some() && one == other);
    ContactPair::new(first, second)
}

pub fn ignore(game: &mut Game, rng: &mut CallRng) -> Outcome {
    let (pair, ignore) =
        (pair(game, rng), rng.choose(&[Ignore::Never, Ignore::Always, Ignore::UntilParted]));
    rng.expect_invalid_if(matches!(pair, ContactPair::Materials(_)));
    game.world.set_ignore(pair, ignore).map(|()| assert_eq!(game.world.ignore(pair), Ok(ignore)))
}

pub fn set_override(game: &mut Game, rng: &mut CallRng) -> Outcome {
    let (pair, mut rule) = (pair(game, rng), ContactOverride::default());
    let new = (!rng.one_in(4)).then(|| {
        rule.friction = rng.maybe(2, |rng| rng.number(0.0..=1.2, COEFFICIENT));
        rule.static_friction = rng.maybe(4, |rng| rng.number(0.0..=2.0, COEFFICIENT));
        rng.expect_invalid_if(
            rule.static_friction.is_some() && rule.static_friction < rule.friction,
        );
        rule.axial_friction = rng.maybe(4, |rng| rng.number(0.0..=1.2, COEFFICIENT));
        rule.restitution = rng.maybe(3, CallRng::fraction);
        rule.surface_velocity = rng.maybe(4, |rng| rng.vector(2.0, MAX_SPEED));
        rule
    });
    game.world.set_contact_override(pair, new)?;
    assert_eq!(game.world.contact_override(pair), Ok(new));
    Ok(())
}
