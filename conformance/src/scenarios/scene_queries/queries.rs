//! Overlaps and closest points, and what all queries share.

use physics_api::{ColliderRef, Error, Party};

use crate::scenarios::helpers::*;

scenarios! { "queries" in "queries.rs":
    Contract overlaps "Shapes, boxes and points overlap what they reach into by 1 mm, and no more.",
    Contract not_bounds "An overlap goes by a collider's shape, and a mesh has no inside.",
    Contract closest_points "The closest point is found on each shape, from outside and inside.",
    Contract filters "Every kind of query sees what its filter lets it see.",
    Contract always_current "Every kind sees each insertion, move and removal with no step between.",
    Contract many_threads "Threads that query a moving pile at once get the answers of one alone.",
    Contract bad_input "A bad query is refused by field and value, and leaves its list alone.",
}

fn bodies_of(
    query: impl FnOnce(&mut Vec<Party>) -> Result<(), Error>,
) -> Result<Vec<BodyId>, Error> {
    let mut found = Vec::new();
    query(&mut found)?;
    Ok(found.iter().map(|party| party.body).collect())
}

/// For each kind of query, the first body that it finds at `place`. Casts come from 1 m above.
fn each_query(
    scene: &Scene,
    place: Vec3,
    filter: QueryFilter<'_>,
) -> Fallible<[Option<BodyId>; 8]> {
    let (ball, level) = (&Shape::sphere(0.05), Quat::IDENTITY);
    let ray = Ray::new(place + Vec3::Y, Vec3::NEG_Y).max_distance(1.0);
    let (mut by_ray, mut by_shape) = (Vec::new(), Vec::new());
    scene.cast_ray_all(ray, filter, &mut by_ray)?;
    scene.cast_shape_all(ball, level, ray, filter, &mut by_shape)?;
    if scene.cast_ray_any(ray, filter)? == by_ray.is_empty() {
        return Err("the query for any hit and that for all hits disagree".into());
    }
    let bounds = Aabb::around(place, Vec3::splat(0.05));
    let body = |hit: Option<QueryHit>| hit.map(|hit| hit.body);
    Ok([
        body(scene.cast_ray(ray, filter)?),
        body(by_ray.first().copied()),
        body(scene.cast_shape(ball, level, ray, filter)?),
        body(by_shape.first().copied()),
        body(scene.closest_point(place, 0.5, filter)?),
        bodies_of(|found| scene.overlap_shape(ball, place.into(), filter, found))?.first().copied(),
        bodies_of(|found| scene.overlap_box(bounds, filter, found))?.first().copied(),
        bodies_of(|found| scene.overlap_point(place, filter, found))?.first().copied(),
    ])
}

fn overlaps(trial: &Trial) -> Fallible {
    let all = QueryFilter::default();
    let spike = each_spike(0.25)?;
    let ceiling = ColliderDef::new(Shape::plane()).rotation(Quat::from_rotation_x(PI));
    for (target, collider, top) in each_target()? {
        let mut scene = earth(trial)?;
        let is_solid = collider.shape.geometry().surface().is_none();
        let body = scene.add_body(fixed(collider, Vec3::ZERO))?;
        let mut wrong = Vec::new();
        for (gap, expected) in [(EXACT, vec![]), (-EXACT, vec![body])] {
            let low = up(top + gap);
            let guests = each_solid(0.25).into_iter().chain(spike.clone());
            let guests = guests.map(|(name, guest)| (name, guest, low + up(0.25)));
            let mut answers = Vec::new();
            for (name, guest, position) in guests.chain([("plane", ceiling.clone(), low)]) {
                let pose = Pose::new(position, guest.rotation);
                answers.push((
                    name,
                    bodies_of(|found| scene.overlap_shape(&guest.shape, pose, all, found))?,
                ));
            }
            let bounds = Aabb::new(low - Vec3::new(0.1, 0.0, 0.1), low + 0.1);
            answers.push(("bounds", bodies_of(|found| scene.overlap_box(bounds, all, found))?));
            if is_solid {
                answers.push(("point", bodies_of(|found| scene.overlap_point(low, all, found))?));
            }
            wrong.extend(answers.into_iter().filter(|answer| answer.1 != expected));
        }
        trial.equal(format!("wrong answers on a {target}"), wrong, Vec::new());
    }
    Ok(())
}

fn not_bounds(trial: &Trial) -> Fallible {
    let (mut scene, all) = (earth(trial)?, QueryFilter::default());
    let ball = scene.add_body(dynamic(sphere(1.0), Vec3::ZERO))?;
    let ground =
        scene.add_body(fixed(Terrain::new(4, 1.0, |x, _| x.abs() - 1.5).mesh()?, up(0.0)))?;
    let pebble = scene.add_body(kinematic(sphere(0.1), Vec3::ZERO))?;
    let cases = [
        ("the corner of a ball's bounds", Aabb::new(Vec3::splat(0.6), Vec3::ONE), vec![]),
        ("below a mesh", Aabb::around(Vec3::new(1.5, -1.0, 0.0), Vec3::splat(0.2)), vec![]),
        (
            "everything, by handle",
            Aabb::around(Vec3::ZERO, Vec3::splat(9.0)),
            vec![ball, ground, pebble],
        ),
    ];
    for (name, bounds, expected) in cases {
        trial.equal(name, bodies_of(|found| scene.overlap_box(bounds, all, found))?, expected);
    }
    Ok(())
}

fn closest_points(trial: &Trial) -> Fallible {
    let (pose, all) = (Pose::new(Vec3::new(3.0, -2.0, 1.0), askew()), QueryFilter::default());
    for (target, collider, top) in each_target()? {
        let mut scene = earth(trial)?;
        let is_solid = collider.shape.geometry().surface().is_none();
        scene.add_body(BodyDef::fixed().collider(collider).pose(pose))?;
        scene.add_body(dynamic(cube(1.0), pose.transform_point(up(top + 81.0))))?;
        for height in [40.0_f32, -0.05] {
            let (point, case) =
                (pose.transform_point(up(top + height)), format!("{height} m over a {target}"));
            let hit = scene.closest_point(point, f32::MAX, all)?.ok_or("nothing is found")?;
            let distance = if is_solid { height } else { height.abs() };
            trial.near(format!("distance {case}"), hit.distance, distance, EXACT, "m");
            trial.vector(
                format!("point {case}"),
                hit.point,
                pose.transform_point(up(top)),
                EXACT,
                "m",
            );
        }
        let beyond = scene.closest_point(pose.transform_point(up(top + 3.0)), 3.0 - EXACT, all)?;
        trial.equal(format!("a {target} out of reach"), beyond, None);
    }
    Ok(())
}

fn filters(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let nested = [
        sphere(0.9).sensor(true),
        sphere(0.8).filter(Filter::new(0b01, 0b11)),
        sphere(0.7).filter(Filter::new(0b10, 0b11)),
        sphere(0.6).user_data(9),
    ];
    let bodies = nested.map(|collider| scene.add_body(fixed(collider, Vec3::ZERO)));
    let bodies = bodies.into_iter().collect::<Result<Vec<_>, _>>()?;
    let all = QueryFilter::default();
    let labelled = |collider: ColliderRef<'_>| collider.user_data() == 9;
    let cases = [
        ("a sensor if asked", all.sensors(true), 0),
        ("no sensor by default", all, 1),
        ("not what it excludes", all.exclude(bodies[1]), 2),
        ("not what its mask refuses", all.filter(Filter::new(0b11, 0b10)), 2),
        ("not what its predicate refuses", all.predicate(&labelled), 3),
    ];
    for (name, filter, place) in cases {
        trial.equal(name, each_query(&scene, Vec3::ZERO, filter)?, [Some(bodies[place]); 8]);
    }
    Ok(())
}

fn always_current(trial: &Trial) -> Fallible {
    let (home, away) = (Vec3::X * 5.0, Vec3::new(-40.0, 7.0, 3.0));
    for kind in [BodyKind::Fixed, BodyKind::Kinematic, BodyKind::Dynamic] {
        let mut scene = space(trial)?;
        scene.add_body(fixed(cube(1.0), up(-20.0)))?;
        let body = scene.add_body(BodyDef::new(kind).collider(cube(1.0)).position(home))?;
        let look = |scene: &Scene, change: &str, expected: [Option<BodyId>; 2]| -> Fallible {
            let [one, other] =
                [home, away].map(|place| each_query(scene, place, QueryFilter::default()));
            trial.equal(
                format!("after {change}, {kind:?}"),
                [one?, other?],
                expected.map(|body| [body; 8]),
            );
            Ok(())
        };
        look(&scene, "adding", [Some(body), None])?;
        scene.body_mut(body)?.set_position(away)?;
        look(&scene, "moving", [None, Some(body)])?;
        scene.step(DT)?;
        scene.body_mut(body)?.set_position(home)?;
        look(&scene, "a step and moving back", [Some(body), None])?;
        scene.remove_body(body)?;
        look(&scene, "removing", [None, None])?;
    }
    Ok(())
}

fn many_threads(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    scene.add_body(fixed(Terrain::new(12, 1.0, |x, z| 0.02 * (x * x + z * z)).mesh()?, up(0.0)))?;
    let bodies = pile(&mut scene, 12)?;
    let survey = |scene: &Scene| -> Fallible<Vec<_>> {
        let ask = |&body: &BodyId| each_query(scene, scene.position(body)?, QueryFilter::default());
        bodies.iter().map(ask).collect()
    };
    let (mut disagreements, mut unseen) = (0, 0);
    for _ in 0..6 {
        scene.run(0.2)?;
        let (alone, start) = (survey(&scene)?, std::sync::Barrier::new(8));
        let together = std::thread::scope(|scope| {
            let threads = [(); 8].map(|()| {
                scope.spawn(|| {
                    start.wait();
                    survey(&scene)
                })
            });
            threads.map(|thread| thread.join())
        });
        for answers in together {
            disagreements += usize::from(answers.map_err(|_| "a query panicked")?? != alone);
        }
        unseen += alone.iter().flatten().filter(|found| found.is_none()).count();
    }
    trial.count("surveys that differ", disagreements, 0);
    trial.count("queries that find nothing where a body is", unseen, 0);
    Ok(())
}

fn bad_input(trial: &Trial) -> Fallible {
    let (mut calls, all) = (Refusals::new(trial)?, QueryFilter::default());
    let (ball, level, ray) = (Shape::sphere(1.0), Quat::IDENTITY, Ray::new(up(9.0), Vec3::NEG_Y));
    let still = Ray::new(Vec3::ZERO, Vec3::ZERO);
    let casts = [
        ("radius is -1", Shape::sphere(-1.0), level, ray),
        ("shape is a plane, but must be convex", Shape::plane(), level, ray),
        ("shape is a mesh, but must be convex", Terrain::flat().mesh()?.shape, level, ray),
        ("rotation is [NaN, NaN, NaN, NaN]", ball.clone(), Quat::NAN, ray),
        ("ray.direction is [0, 0, 0]", ball.clone(), level, still),
    ];
    let (mut hits, mut found) = (Vec::new(), Vec::new());
    calls.scene.cast_ray_all(ray, all, &mut hits)?;
    calls.scene.overlap_point(up(0.5), all, &mut found)?;
    for (message, shape, rotation, ray) in casts {
        calls.refuses(message, |scene| scene.cast_shape(&shape, rotation, ray, all));
        calls.refuses(message, |scene| scene.cast_shape_all(&shape, rotation, ray, all, &mut hits));
    }
    calls.refuses("ray.direction is [0, 0, 0]", |scene| scene.cast_ray_any(still, all));
    calls.refuses("ray.direction is [0, 0, 0]", |scene| scene.cast_ray_all(still, all, &mut hits));
    let shapes = [
        ("length is 0", Shape::cylinder(1.0, 0.0), Pose::IDENTITY),
        ("pose.position is [NaN, NaN, NaN]", ball.clone(), Vec3::NAN.into()),
        ("pose.rotation is [NaN, NaN, NaN, NaN]", ball, Pose::new(Vec3::ZERO, Quat::NAN)),
    ];
    for (message, shape, pose) in shapes {
        calls.refuses(message, |scene| scene.overlap_shape(&shape, pose, all, &mut found));
    }
    let inverted = Aabb::new(Vec3::ONE, Vec3::ZERO);
    calls.refuses("bounds.max is [0, 0, 0]", |scene| scene.overlap_box(inverted, all, &mut found));
    calls.refuses("point is [inf, inf, inf]", |scene| {
        scene.overlap_point(Vec3::INFINITY, all, &mut found)
    });
    calls.refuses("point is [NaN, NaN, NaN]", |scene| scene.closest_point(Vec3::NAN, 1.0, all));
    calls.refuses("max_distance is -1", |scene| scene.closest_point(Vec3::ZERO, -1.0, all));
    trial.equal("the lists keep their answers", (hits.len(), found.len()), (2, 1));
    calls.finish()
}
