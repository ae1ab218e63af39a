//! The scripted player, who goes by what can be seen and has no memory.

use physics_api::prelude::*;
use physics_api::{ColliderRef, Error};

use crate::game::{Deed, Game, Input, REACH};
use crate::level::{CAR, CRATE, CRATES, EXIT, GATE, GUARD, SWITCH};

pub fn decide(game: &Game) -> Result<Input, Error> {
    if game.has(Deed::Boarded) {
        return drive(game);
    }
    let (world, level, eye) = (&game.world, game.state.level, game.eye()?);
    let others = QueryFilter::default().exclude(world.character(level.hero)?.body());
    let walk_to = |goal: Vec3| Input::Walk((goal - eye).with_y(0.0).normalize_or_zero());

    Ok(if !game.has(Deed::PressedSwitch) {
        walk_to(SWITCH)
    } else if world.joint(level.gate)?.angle() < 1.5 {
        Input::Wait
    } else if eye.z > GATE.z - 4.0 {
        walk_to(GATE + Vec3::NEG_Z * 5.0)
    } else if !game.has(Deed::Fired) {
        let aim = (GUARD + Vec3::Y * 1.2 - eye).normalize();
        let guard = world.character(level.guard)?.body();
        match world.cast_ray(Ray::new(eye, aim).max_distance(30.0), others)? {
            Some(hit) if hit.body == guard => Input::Fire(aim),
            _ => walk_to(GUARD),
        }
    } else if !game.has(Deed::FelledGuard) {
        Input::Wait
    } else if is_road_blocked(world)? {
        Input::Blast(CRATES + Vec3::Y * 0.3)
    } else if game.is_by_car(REACH / 2.0)? {
        Input::Board
    } else {
        walk_to(CAR)
    })
}

fn is_road_blocked(world: &impl World) -> Result<bool, Error> {
    let is_crate =
        |it: ColliderRef<'_>| world.body(it.body()).is_ok_and(|body| body.user_data() == CRATE);
    let (road, mut found) = (Aabb::around(CRATES, Vec3::new(1.5, 2.0, 5.0)), Vec::new());
    world.overlap_box(road, QueryFilter::default().predicate(&is_crate), &mut found)?;
    Ok(!found.is_empty())
}

/// Steers for a point beyond the exit, at up to 12 m/s.
fn drive(game: &Game) -> Result<Input, Error> {
    let car = game.world.vehicle(game.state.level.car)?;
    let pose = game.world.body(car.chassis())?.pose();
    let goal = pose.inverse_transform_point(EXIT + Vec3::NEG_Z * 10.0);
    let steering = (2.0 * goal.x.atan2(-goal.z)).clamp(-1.0, 1.0);
    let throttle = (12.0 - car.speed()).clamp(0.0, 1.0);
    Ok(Input::Drive(Controls::default().throttle(throttle).steering(steering)))
}
