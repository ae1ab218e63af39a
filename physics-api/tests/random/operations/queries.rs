//! Queries and drawing. The first-hit, any-hit and all-hits forms of a query must agree.

use physics_api::limits::{MAX_SIZE, MAX_WORLD_DISTANCE};
use physics_api::prelude::*;
use physics_api::{ColliderRef, DrawOptions, shape_contacts, shape_distance};

use super::{Outcome, shapes};
use crate::game::Game;
use crate::invariants::assert_valid_hit;
use crate::rng::CallRng;

fn is_even(collider: ColliderRef<'_>) -> bool {
    collider.id().index().is_multiple_of(2)
}

/// A filter, and the body that it excludes.
type FilterCase = (QueryFilter<'static>, Option<BodyId>);

fn filter_case(game: &Game, rng: &mut CallRng) -> FilterCase {
    let mut filter = QueryFilter::default().sensors(rng.one_in(2));
    filter.filter = rng.maybe(4, shapes::filter).unwrap_or(Filter::ALL);
    let excluded = game.model.bodies.live.keys().nth(rng.below(30)).copied();
    let filter = excluded.into_iter().fold(filter, QueryFilter::exclude);
    (if rng.one_in(4) { filter.predicate(&is_even) } else { filter }, excluded)
}

fn distance(rng: &mut CallRng) -> f32 {
    rng.maybe(2, |rng| rng.number(0.0..=8.0, 0.0..=f32::MAX)).unwrap_or(f32::MAX)
}

fn ray(rng: &mut CallRng) -> Ray {
    Ray::new(rng.point(3.0), rng.direction()).max_distance(distance(rng))
}

fn assert_seen(game: &Game, (filter, excluded): FilterCase, body: BodyId, collider: ColliderId) {
    let collider = game.world.collider(collider).unwrap();
    let may_be_seen = collider.body() == body
        && game.world.body(body).unwrap().is_enabled()
        && filter.filter.meets(collider.filter())
        && excluded != Some(body)
        && (filter.sensors || !collider.is_sensor())
        && filter.predicate.is_none_or(|accepts| accepts(collider));
    assert!(may_be_seen, "a query sees {collider:?} through {filter:?}");
}

fn assert_hits(game: &Game, case: FilterCase, first: Option<QueryHit>, all: &[QueryHit]) {
    assert!(all.is_sorted_by_key(|hit| (hit.distance, hit.collider)), "unsorted: {all:?}");
    assert_eq!(first.as_ref(), all.first(), "the first hit");
    for hit in all {
        assert_valid_hit(hit);
        assert_seen(game, case, hit.body, hit.collider);
    }
}

pub fn cast_ray(game: &mut Game, rng: &mut CallRng) -> Outcome {
    let (ray, case @ (filter, _), mut hits) = (ray(rng), filter_case(game, rng), Vec::new());
    let first = game.world.cast_ray(ray, filter);
    assert_eq!(game.world.cast_ray_any(ray, filter), first.clone().map(|hit| hit.is_some()));
    game.world.cast_ray_all(ray, filter, &mut hits)?;
    assert_hits(game, case, first.unwrap(), &hits);

    let mut crossings = Vec::new();
    game.world.cast_ray_through(ray, filter, &mut crossings)?;
    let all = Vec::from_iter(crossings.iter().map(|crossing| crossing.hit));
    assert_hits(game, case, all.first().copied(), &all);
    let is_crossed = |hit: &QueryHit| all.iter().any(|it| it.collider == hit.collider);
    assert!(hits.iter().all(is_crossed), "{hits:?} is not in {all:?}");
    Ok(())
}

pub fn cast_shape(game: &mut Game, rng: &mut CallRng) -> Outcome {
    let (shape, rotation) = (shapes::shape(rng, BodyKind::Dynamic)?, rng.rotation());
    let (ray, case @ (filter, _), mut hits) = (ray(rng), filter_case(game, rng), Vec::new());
    let first = game.world.cast_shape(&shape, rotation, ray, filter);
    let all = game.world.cast_shape_all(&shape, rotation, ray, filter, &mut hits);
    assert_eq!(first.as_ref().err(), all.as_ref().err());
    assert_hits(game, case, first?, &hits);
    Ok(())
}

pub fn overlap(game: &mut Game, rng: &mut CallRng) -> Outcome {
    let (world, case @ (filter, _), mut found) = (&game.world, filter_case(game, rng), Vec::new());
    match rng.below(3) {
        0 => world.overlap_point(rng.point(2.0), filter, &mut found)?,
        1 => world.overlap_box(bounds(rng), filter, &mut found)?,
        _ => {
            let shape = shapes::shape(rng, BodyKind::Fixed)?;
            world.overlap_shape(&shape, rng.pose(2.0), filter, &mut found)?;
        }
    }
    assert!(found.is_sorted_by(|one, other| one.collider < other.collider), "unsorted: {found:?}");
    found.iter().for_each(|party| assert_seen(game, case, party.body, party.collider));
    Ok(())
}

fn bounds(rng: &mut CallRng) -> Aabb {
    let (one, other) = (rng.point(3.0), rng.point(3.0));
    let is_sorted = (one + other).is_finite() && !rng.one_in(8);
    let [min, max] = if is_sorted { [one.min(other), one.max(other)] } else { [one, other] };
    rng.expect_invalid_if(min.cmpgt(max).any());
    Aabb::new(min, max)
}

pub fn closest_point(game: &mut Game, rng: &mut CallRng) -> Outcome {
    let (case @ (filter, _), max_distance) = (filter_case(game, rng), distance(rng));
    if let Some(hit) = game.world.closest_point(rng.point(3.0), max_distance, filter)? {
        assert!(hit.distance <= max_distance, "out of reach: {hit:?}");
        assert_valid_hit(&hit);
        assert_seen(game, case, hit.body, hit.collider);
    }
    Ok(())
}

pub fn shape_pair(_: &mut Game, rng: &mut CallRng) -> Outcome {
    let (one, other) = (shapes::shape(rng, BodyKind::Fixed)?, shapes::shape(rng, BodyKind::Fixed)?);
    let pose = |rng: &mut CallRng| Pose::new(rng.vector(1.0, MAX_WORLD_DISTANCE), rng.rotation());
    let (here, there) = (pose(rng), pose(rng));
    let (margin, mut contacts) = (rng.number(0.0..=1.0, 0.0..=MAX_SIZE), Vec::new());
    shape_contacts(&one, here, &other, there, margin, &mut contacts)?;
    let nearest = shape_distance(&one, here, &other, there)?;
    assert_eq!(contacts.is_empty(), nearest.distance > margin, "{nearest:?}");
    for it in contacts.iter().chain([&nearest]) {
        let is_finite = (it.points[0] + it.points[1] + it.distance).is_finite();
        assert!(is_finite && it.normal.is_normalized(), "a contact is invalid: {it:?}");
    }
    Ok(())
}

pub fn draw(game: &mut Game, rng: &mut CallRng) -> Outcome {
    let mut options = DrawOptions::default().marker_size(rng.number(0.0..=1.0, 0.0..=MAX_SIZE));
    (options.contacts, options.joints, options.centers_of_mass) = (true, true, true);
    options.region = rng.maybe(2, bounds);
    game.world.draw(options, &mut |line| {
        assert!((line.from + line.to).is_finite(), "a line is not finite: {line:?}");
    })
}
