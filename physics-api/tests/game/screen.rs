//! What a renderer would be given while the hero is on foot.

use std::time::Duration;

use physics_api::prelude::*;
use physics_api::{DrawOptions, Error, Line};

use crate::game::Game;

/// How far behind the hero the camera is where nothing is in its way, in m.
pub const BOOM: f32 = 4.0;

pub fn camera(game: &Game) -> Result<Vec3, Error> {
    let hero = game.world.character(game.state.level.hero)?.body();
    let eye = game.clock.pose(&game.world, hero)?.transform_point(Vec3::Y * 1.5);
    let boom = Ray::new(eye, Vec3::Z).max_distance(BOOM);
    let others = QueryFilter::default().exclude(hero);
    let hit = game.world.cast_shape(&Shape::sphere(0.2), Quat::IDENTITY, boom, others)?;
    Ok(eye + Vec3::Z * hit.map_or(BOOM, |hit| hit.distance))
}

pub fn lines(game: &Game) -> Result<Vec<Line>, Error> {
    let (nearby, mut lines) = (Aabb::around(camera(game)?, Vec3::splat(15.0)), Vec::new());
    game.world.draw(DrawOptions::default().region(nearby), &mut |line| lines.push(line))?;
    Ok(lines)
}

pub fn timings(game: &Game) -> Vec<(&'static str, Duration)> {
    game.world.profile().iter().map(|stage| (stage.name, stage.time)).collect()
}
