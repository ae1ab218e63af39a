//! Queries and drawing. The forms of each must agree with each other.

use physics_api::limits::MAX_SIZE;
use physics_api::prelude::*;
use physics_api::{ColliderRef, DrawOptions};

use super::{Outcome, shapes};
use crate::audit::assert_sound;
use crate::dice::Dice;
use crate::game::Game;

fn is_even(collider: ColliderRef<'_>) -> bool {
    collider.id().index().is_multiple_of(2)
}

/// A filter, and the body that it excludes.
type Sight = (QueryFilter<'static>, Option<BodyId>);

fn sight(game: &Game, dice: &mut Dice) -> Sight {
    let mut filter = QueryFilter::default().sensors(dice.one_in(2));
    filter.filter = dice.maybe(4, shapes::filter).unwrap_or(Filter::ALL);
    let excluded = game.books.bodies.live.keys().nth(dice.below(30)).copied();
    let filter = excluded.into_iter().fold(filter, QueryFilter::exclude);
    (if dice.one_in(4) { filter.predicate(&is_even) } else { filter }, excluded)
}

fn distance(dice: &mut Dice) -> f32 {
    dice.maybe(2, |dice| dice.number(0.0..=8.0, 0.0..=f32::MAX)).unwrap_or(f32::MAX)
}

fn ray(dice: &mut Dice) -> Ray {
    Ray::new(dice.point(3.0), dice.direction()).max_distance(distance(dice))
}

fn assert_seen(game: &Game, (filter, excluded): Sight, body: BodyId, collider: ColliderId) {
    let collider = game.world.collider(collider).unwrap();
    let may_be_seen = collider.body() == body
        && game.world.body(body).unwrap().is_enabled()
        && filter.filter.meets(collider.filter())
        && excluded != Some(body)
        && (filter.sensors || !collider.is_sensor())
        && filter.predicate.is_none_or(|accepts| accepts(collider));
    assert!(may_be_seen, "a query sees {collider:?} through {filter:?}");
}

fn assert_hits(game: &Game, sight: Sight, first: Option<QueryHit>, all: &[QueryHit]) {
    assert!(all.is_sorted_by_key(|hit| (hit.distance, hit.collider)), "unsorted: {all:?}");
    assert_eq!(first.as_ref(), all.first(), "the first hit");
    for hit in all {
        assert_sound(hit);
        assert_seen(game, sight, hit.body, hit.collider);
    }
}

pub fn cast_ray(game: &mut Game, dice: &mut Dice) -> Outcome {
    let (ray, sight @ (filter, _), mut hits) = (ray(dice), sight(game, dice), Vec::new());
    let first = game.world.cast_ray(ray, filter);
    assert_eq!(game.world.cast_ray_any(ray, filter), first.clone().map(|hit| hit.is_some()));
    game.world.cast_ray_all(ray, filter, &mut hits)?;
    assert_hits(game, sight, first.unwrap(), &hits);
    Ok(())
}

pub fn cast_shape(game: &mut Game, dice: &mut Dice) -> Outcome {
    let (shape, rotation) = (shapes::shape(dice, BodyKind::Dynamic)?, dice.rotation());
    let (ray, sight @ (filter, _), mut hits) = (ray(dice), sight(game, dice), Vec::new());
    let first = game.world.cast_shape(&shape, rotation, ray, filter);
    let all = game.world.cast_shape_all(&shape, rotation, ray, filter, &mut hits);
    assert_eq!(first.as_ref().err(), all.as_ref().err());
    assert_hits(game, sight, first?, &hits);
    Ok(())
}

pub fn overlap(game: &mut Game, dice: &mut Dice) -> Outcome {
    let (world, sight @ (filter, _), mut found) = (&game.world, sight(game, dice), Vec::new());
    match dice.below(3) {
        0 => world.overlap_point(dice.point(2.0), filter, &mut found)?,
        1 => world.overlap_box(bounds(dice), filter, &mut found)?,
        _ => {
            let shape = shapes::shape(dice, BodyKind::Fixed)?;
            world.overlap_shape(&shape, dice.pose(2.0), filter, &mut found)?;
        }
    }
    assert!(found.is_sorted_by(|one, other| one.collider < other.collider), "unsorted: {found:?}");
    found.iter().for_each(|party| assert_seen(game, sight, party.body, party.collider));
    Ok(())
}

fn bounds(dice: &mut Dice) -> Aabb {
    let (one, other) = (dice.point(3.0), dice.point(3.0));
    let is_sorted = (one + other).is_finite() && !dice.one_in(8);
    let [min, max] = if is_sorted { [one.min(other), one.max(other)] } else { [one, other] };
    dice.forbid(min.cmpgt(max).any());
    Aabb::new(min, max)
}

pub fn closest_point(game: &mut Game, dice: &mut Dice) -> Outcome {
    let (sight @ (filter, _), reach) = (sight(game, dice), distance(dice));
    if let Some(hit) = game.world.closest_point(dice.point(3.0), reach, filter)? {
        assert!(hit.distance <= reach, "out of reach: {hit:?}");
        assert_sound(&hit);
        assert_seen(game, sight, hit.body, hit.collider);
    }
    Ok(())
}

pub fn draw(game: &mut Game, dice: &mut Dice) -> Outcome {
    let mut options = DrawOptions::default().marker_size(dice.number(0.0..=1.0, 0.0..=MAX_SIZE));
    (options.contacts, options.joints, options.centers_of_mass) = (true, true, true);
    options.region = dice.maybe(2, bounds);
    game.world.draw(options, &mut |line| {
        assert!((line.from + line.to).is_finite(), "a line is not finite: {line:?}");
    })
}
