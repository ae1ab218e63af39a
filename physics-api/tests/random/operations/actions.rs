//! Actions and explosions.

use physics_api::limits::*;
use physics_api::prelude::*;
use physics_api::{Buoyancy, Drag, Error, Explosion, PointGravity, Thruster, Wing};

use super::{Outcome, shapes};
use crate::game::Game;
use crate::rng::{CallRng, SIZE};

/// A custom action that lifts its body. It also checks that the calls which an action may not make
/// are refused.
fn lift(world: &mut dyn World, body: BodyId, dt: f32) -> Outcome {
    assert!(world.step(dt).is_err() && world.snapshot().is_err());
    assert!(world.load(&world.save()).is_err());
    world.body_mut(body)?.apply_force(Vec3::Y * 5.0)
}

/// A random action, for `body` if that is known.
fn action(game: &mut Game, rng: &mut CallRng, body: Option<BodyId>) -> Action {
    let area = |rng: &mut CallRng| rng.number(0.0..=2.0, 0.0..=1e6);
    match rng.below(13) {
        0 | 1 => Drag::new(area(rng)).wind(rng.velocity()).position(rng.offset(0.5)).into(),
        2 | 3 => Wing::new(area(rng), rng.offset(0.5)).wind(rng.velocity()).into(),
        4..7 => {
            let density = rng.number(500.0..=1500.0, 0.0..=MAX_DENSITY);
            let mut water = Buoyancy::new(rng.signed(2.0, MAX_WORLD_DISTANCE)).density(density);
            water.bounds = rng.one_in(3).then(|| Aabb::around(rng.plain_vector(2.0), Vec3::ONE));
            water.slope.x = rng.signed(0.3, 10.0);
            water.drag_by_axis.z = rng.number(0.0..=10.0, 0.0..=1e4);
            water.into()
        }
        7 => {
            let center = rng.plain_vector(3.0);
            PointGravity::new(center, rng.plain(0.5..=5.0), rng.signed(10.0, MAX_GRAVITY)).into()
        }
        8 | 9 => Thruster::new(rng.vector(50.0, MAX_FORCE)).position(rng.offset(0.5)).into(),
        10 => {
            game.model.self_removing.extend(body.filter(|_| rng.faults.is_empty()));
            Action::custom(|world, body, _| world.remove_body(body))
        }
        _ => Action::custom(lift),
    }
}

pub fn add(game: &mut Game, rng: &mut CallRng) -> Outcome {
    let body = game.model.bodies.pick(rng);
    let action = action(game, rng, Some(body));
    game.world.add_action(body, action).map(|action| game.model.actions.add(action, [body]))
}

pub fn remove(game: &mut Game, rng: &mut CallRng) -> Outcome {
    let action = game.model.actions.pick(rng);
    game.world.remove_action(action).map(|()| _ = game.model.actions.remove(action))
}

pub fn replace(game: &mut Game, rng: &mut CallRng) -> Outcome {
    let id = game.model.actions.pick(rng);
    let new = action(game, rng, game.model.actions.live.get(&id).map(|bodies| bodies[0]));
    game.world.set_action(id, new.clone())?;
    assert!(matches!(new, Action::Custom(_)) || game.world.action(id) == Ok(&new));
    Ok(())
}

/// A step whose action fails returns that action's error, and moves nothing.
pub fn fail(game: &mut Game, _: &mut CallRng) -> Outcome {
    let body = game.add_body(BodyDef::dynamic().exact_position(DVec3::ZERO))?;
    let error = || Error::no_backend("the action's own");
    let failing = move |world: &mut dyn World, body, dt| lift(world, body, dt).and(Err(error()));
    game.world.add_action(body, Action::custom(failing))?;
    assert_eq!(game.world.step(0.01), Err(error()));
    assert_eq!(game.world.body(body)?.exact_position(), DVec3::ZERO);
    game.world.remove_body(body)?;
    game.model.remove_body(body);
    game.forget_self_removed_bodies();
    Ok(())
}

pub fn explode(game: &mut Game, rng: &mut CallRng) -> Outcome {
    let blast = Explosion::new(rng.point(2.0), rng.number(1.0..=6.0, SIZE), rng.signed(2e3, 1e9));
    let filter = rng.maybe(4, shapes::filter).unwrap_or(Filter::ALL);
    game.world.explode(blast.filter(filter).sheltering(rng.one_in(2)))
}
