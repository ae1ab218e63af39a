//! The origin, chunks and terrain.

use physics_api::Geometry;
use physics_api::limits::MAX_DISTANCE;
use physics_api::prelude::*;

use super::{Outcome, bodies};
use crate::game::Game;
use crate::rng::CallRng;

pub fn set_origin(game: &mut Game, rng: &mut CallRng) -> Outcome {
    let (origin, hash) = (rng.point(1.0).as_dvec3(), game.world.state_hash());
    game.world.set_origin(origin)?;
    assert_eq!((game.world.origin(), game.world.state_hash()), (origin, hash));
    Ok(())
}

pub fn add_chunk(game: &mut Game, rng: &mut CallRng) -> Outcome {
    let defs = (0..rng.below(4)).map(|_| bodies::def(rng)).collect::<Result<Vec<_>, _>>()?;
    let slabs = (0..rng.below(6)).map(|_| {
        BodyDef::fixed().collider(Shape::cuboid(Vec3::ONE)).position(rng.plain_vector(3.0))
    });
    let chunk = Chunk::new(slabs.chain(defs))?;
    for body in game.world.add_chunk(&chunk, rng.point(1.0).as_dvec3())? {
        game.model.add_body(&game.world, body);
    }
    Ok(())
}

pub fn remove_bodies(game: &mut Game, rng: &mut CallRng) -> Outcome {
    let bodies = Vec::from_iter((0..rng.below(4)).map(|_| game.model.bodies.pick(rng)));
    rng.expect_invalid_if((1..bodies.len()).any(|at| bodies[..at].contains(&bodies[at])));
    game.world.remove_bodies(&bodies)?;
    bodies.into_iter().for_each(|body| game.model.remove_body(body));
    Ok(())
}

pub fn edit_terrain(game: &mut Game, rng: &mut CallRng) -> Outcome {
    let grid_of = |id| match game.world.collider(id).ok()?.shape().geometry() {
        Geometry::Heightfield(field) => Some([field.rows(), field.columns()]),
        _ => None,
    };
    let field = game.model.colliders.live.keys().copied().find(|&id| grid_of(id).is_some());
    let id = field.filter(|_| !rng.one_in(8)).unwrap_or_else(|| game.model.colliders.pick(rng));
    let [rows, columns] = grid_of(id).unwrap_or_default();
    let [row, column] = [(); 2].map(|()| rng.below(3));
    let mut collider = game.world.collider_mut(id)?;
    if rng.one_in(3) {
        rng.expect_invalid_if(row + 1 >= rows || column + 1 >= columns);
        return collider.set_holes([[row, column]], !rng.one_in(3));
    }
    rng.expect_invalid_if(row >= rows || column + 2 > columns);
    collider.set_heights([row, column], 2, [(); 2].map(|()| rng.signed(1.0, MAX_DISTANCE)))
}
