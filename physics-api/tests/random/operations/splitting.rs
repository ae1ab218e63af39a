//! Making bodies from bodies: splitting one, and adding its definition again.

use physics_api::BodyRef;
use physics_api::prelude::*;

use super::Outcome;
use crate::game::Game;
use crate::rng::CallRng;

pub fn split(game: &mut Game, rng: &mut CallRng) -> Outcome {
    // Most bodies have one collider, so it looks for a larger.
    let is_compound = |body: &BodyRef<'_>| body.colliders().len() > 1;
    let compound = game.world.bodies().filter(is_compound).nth(rng.below(3)).map(|it| it.id());
    let id = compound.unwrap_or_else(|| game.model.bodies.pick(rng));
    let Ok(body) = game.world.body(id) else { return game.world.split_body(id, &[]).map(drop) };

    // The first part stays.
    let mut parts = vec![Vec::new(); 3];
    body.colliders().iter().for_each(|&collider| parts[rng.below(3)].push(collider));
    let kept = parts.remove(0);
    parts.retain(|piece| !piece.is_empty() || rng.one_in(16));
    let is_solid = |&id: &ColliderId| !game.world.collider(id).unwrap().is_sensor();
    let is_weightless =
        |part: &Vec<_>| body.kind() == BodyKind::Dynamic && !part.iter().any(is_solid);
    rng.expect_invalid_if(
        game.world.characters().any(|character| character.body() == id)
            || parts
                .iter()
                .any(|piece| piece.is_empty() || is_weightless(piece) || is_weightless(&kept)),
    );
    rng.allow_refusal_if_extreme();

    let (pose, spin) = (body.pose(), body.angular_velocity());
    for (new, piece) in game.world.split_body(id, &parts)?.into_iter().zip(parts) {
        let body = game.world.body(new)?;
        assert_eq!((body.colliders(), body.pose(), body.angular_velocity()), (&*piece, pose, spin));
        game.model.bodies.add(new, []);
        game.model.colliders.live.extend(piece.into_iter().map(|collider| (collider, vec![new])));
    }
    assert_eq!(game.world.body(id)?.colliders(), kept);
    Ok(())
}

pub fn copy(game: &mut Game, rng: &mut CallRng) -> Outcome {
    let body = game.model.bodies.pick(rng);
    let def = game.world.body(body)?.def();
    assert_eq!(game.world.body(BodyId::from_bits(body.to_bits()))?.def(), def);
    let def = def.position(rng.point(2.5)).asleep(false);
    rng.allow_refusal_if_extreme();
    let copy = game.add_body(def.clone())?;
    assert_eq!(game.world.body(copy)?.def().position(def.position), def);
    Ok(())
}
