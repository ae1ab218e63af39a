//! Ray casts.

use physics_api::ColliderRef;

use crate::scenarios::helpers::*;

scenarios! { "rays" in "rays.rs":
    Contract shapes "A ray finds the distance, the point and the normal on each shape.",
    Contract nearest "It finds the nearest collider within reach that it does not start inside.",
    Contract any_and_all "It lists each collider that it enters once, in order, or says if there is one.",
    Contract triangles "On a mesh or a heightfield it finds the triangle and its material, from either side.",
    Contract watertight "No ray slips through terrain at a vertex or an edge.",
    Contract filters "It sees what its filter, its exclusion and its predicate let it see.",
    Contract always_current "It sees each insertion, move, change and removal with no step between.",
    Contract batch "Many rays in one call find what each finds alone, on any number of threads.",
    Contract in_a_crowd "It finds every body of a moving or sleeping crowd where that body is.",
    Contract change_nothing "Rays from several threads agree, and leave the simulation as it was.",
}

/// The answers are pure geometry, so the tolerance is a tenth of a millimetre.
const EXACT: f32 = 1e-4;

fn first_hit(scene: &Scene, ray: Ray) -> Fallible<Option<QueryHit>> {
    Ok(scene.cast_ray(ray, QueryFilter::default())?)
}

fn shapes(trial: &Trial) -> Fallible {
    // Rays run along −X in the shape's own axes. Each case has the point and the normal there.
    let cases = [
        ("sphere", sphere(1.0), Vec3::new(0.8, 0.6, 0.0), Vec3::new(0.8, 0.6, 0.0)),
        ("box", cuboid(1.0, 2.0, 3.0), Vec3::new(0.5, 0.9, -1.4), Vec3::X),
        ("capsule's side", capsule(0.5, 2.0), Vec3::new(0.4, -0.9, 0.3), Vec3::new(0.8, 0.0, 0.6)),
        ("capsule's cap", capsule(0.5, 2.0), Vec3::new(0.3, 1.4, 0.0), Vec3::new(0.6, 0.8, 0.0)),
        ("cylinder's side", cylinder(0.5, 2.0), Vec3::new(0.4, 0.9, 0.3), Vec3::new(0.8, 0.0, 0.6)),
        (
            "hull",
            hull(&[Vec3::ZERO, Vec3::X * 4.0, up(3.0), Vec3::Z, Vec3::Z + up(3.0)]),
            Vec3::new(2.0, 1.5, 0.2),
            Vec3::new(0.6, 0.8, 0.0),
        ),
    ];
    let (outer, inner) =
        (Pose::new(Vec3::new(3.0, -2.0, 1.0), askew()), Pose::new(up(2.0), askew()));
    let pose = outer * inner;
    for (name, shape, point, normal) in cases {
        let mut scene = earth(trial)?;
        let shape = shape.position(inner.position).rotation(inner.rotation);
        let body = scene.add_body(BodyDef::dynamic().collider(shape).pose(outer))?;
        let ray =
            Ray::new(pose.transform_point(point + Vec3::X * 5.0), pose.rotation * Vec3::X * -7.0);
        let hit = first_hit(&scene, ray)?.ok_or_else(|| format!("the ray misses a {name}"))?;
        trial.equal(
            format!("handles of a {name}"),
            (hit.body, hit.collider),
            (body, scene.collider_of(body)?),
        );
        trial.near(format!("distance to a {name}"), hit.distance, 5.0, EXACT, "m");
        trial.vector(
            format!("point on a {name}"),
            hit.point,
            pose.transform_point(point),
            EXACT,
            "m",
        );
        trial.vector(format!("normal on a {name}"), hit.normal, pose.rotation * normal, EXACT, "");
    }
    Ok(())
}

fn nearest(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let far = scene.add_body(dynamic(cube(1.0), Vec3::X * 9000.0))?;
    let near = scene.add_body(kinematic(cube(1.0), Vec3::X * 3.0))?;
    scene.add_body(fixed(cube(1.0), Vec3::X * 3.0))?;
    let along = Ray::new(Vec3::ZERO, Vec3::X);
    let cases = [
        ("the lesser handle of two equally near", along, Some(near)),
        ("just within reach", along.max_distance(2.51), Some(near)),
        ("just out of reach", along.max_distance(2.49), None),
        ("from inside, what lies beyond", Ray::new(Vec3::X * 3.0, Vec3::X), Some(far)),
        ("nothing behind it", Ray::new(Vec3::ZERO, Vec3::NEG_X), None),
        ("nothing beside it", Ray::new(up(0.501), Vec3::X), None),
    ];
    for (name, ray, expected) in cases {
        trial.equal(name, first_hit(&scene, ray)?.map(|hit| hit.body), expected);
    }
    Ok(())
}

fn any_and_all(trial: &Trial) -> Fallible {
    let (mut scene, all) = (earth(trial)?, QueryFilter::default());
    let ground = scene.add_body(fixed(Shape::plane().into(), up(-9.0)))?;
    let left = scene.add_body(dynamic(cylinder(1.0, 1.0), Vec3::new(0.5, -3.5, 0.0)))?;
    let right = scene.add_body(fixed(cube(1.0), Vec3::new(-0.2, -3.5, 0.0)))?;
    let sheet = scene.add_body(kinematic(Terrain::flat().mesh()?, up(-1.0)))?;
    scene.add_body(fixed(sphere(0.5), Vec3::ZERO))?;
    let (down, mut hits) = (Ray::new(Vec3::ZERO, Vec3::NEG_Y), Vec::new());
    let listed = [(sheet, 1000.0), (left, 3000.0), (right, 3000.0), (ground, 9000.0)];
    for (reach, count) in [(f32::MAX, 4), (3.001, 3), (2.999, 1), (0.999, 0)] {
        let ray = down.max_distance(reach);
        scene.cast_ray_all(ray, all, &mut hits)?;
        let found = hits.iter().map(|hit| (hit.body, (1000.0 * hit.distance).round()));
        trial.equal(
            format!("hits in mm within {reach:e} m"),
            found.collect(),
            listed[..count].to_vec(),
        );
        trial.equal(format!("any within {reach:e} m"), scene.cast_ray_any(ray, all)?, count > 0);
    }
    Ok(())
}

fn triangles(trial: &Trial) -> Fallible {
    let terrain = Terrain::new(4, 1.0, |x, _| 0.75 * x);
    let (paint, palette) = (terrain.painted(|at| u8::from(at.z > 0.0)), [0.1, 0.9].map(friction));
    for (name, mut ground) in terrain.each_form()? {
        ground.shape = ground.shape.with_material_indices(paint.clone())?;
        let mut scene = earth(trial)?;
        scene.add_body(fixed(ground.palette(palette), Vec3::ZERO))?;
        let (mut errors, mut mistaken) = (Vec::new(), 0);
        for (index, corners) in terrain.triangles.iter().enumerate() {
            let middle =
                corners.iter().map(|&at| terrain.vertices[at as usize]).sum::<Vec3>() / 3.0;
            for side in [1.0, -1.0] {
                let ray = Ray::new(middle + up(4.0 * side), up(-side));
                let hit = first_hit(&scene, ray)?.ok_or("a ray misses")?;
                let normal = Vec3::new(-0.6, 0.8, 0.0) * side;
                errors.push(hit.point.distance(middle).max(hit.normal.distance(normal)));
                let (place, triangle) = (paint[index], Some(index as u32));
                let expected = (triangle, Some(place), palette[usize::from(place)]);
                mistaken +=
                    usize::from((hit.triangle, hit.material_index, hit.material) != expected);
            }
        }
        trial.small(format!("worst point or normal on a {name}"), greatest(errors), EXACT, "m");
        trial.count(format!("wrong triangles or materials on a {name}"), mistaken, 0);
    }
    Ok(())
}

fn watertight(trial: &Trial) -> Fallible {
    let terrain = Terrain::new(10, 0.7, |x, z| 0.2 * x.sin() * z.cos());
    let pose = Pose::new(Vec3::new(900.0, -20.0, 300.0), askew());
    for (name, ground) in terrain.each_form()? {
        let mut scene = earth(trial)?;
        scene.add_body(BodyDef::fixed().collider(ground).pose(pose))?;
        let (eye, mut misses) = (pose.transform_point(Vec3::new(1.0, 9.0, 2.0)), 0);
        for corners in &terrain.triangles {
            let [a, b, c] = corners.map(|at| terrain.vertices[at as usize]);
            let aims = [a, a.midpoint(b), b.midpoint(c), c.lerp(a, 0.3)];
            for aim in aims.into_iter().filter(|aim| aim.abs().max_element() < 3.4) {
                let ray = Ray::new(eye, pose.transform_point(aim) - eye);
                misses += usize::from(first_hit(&scene, ray)?.is_none());
            }
        }
        trial.count(format!("rays that slip through a {name}"), misses, 0);
    }
    Ok(())
}

fn filters(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let row = [
        sphere(0.4).sensor(true),
        sphere(0.4).filter(Filter::new(0b01, 0b01)),
        sphere(0.4).filter(Filter::new(0b01, 0b11)),
        sphere(0.4).filter(Filter::new(0b10, 0b11)),
        sphere(0.4).user_data(9),
    ];
    let mut bodies = Vec::new();
    for (place, collider) in row.into_iter().enumerate() {
        bodies.push(scene.add_body(fixed(collider, Vec3::X * place as f32))?);
    }
    let (all, labelled) =
        (QueryFilter::default(), |collider: ColliderRef<'_>| collider.user_data() == 9);
    let cases = [
        ("a sensor if asked", all.sensors(true), 0),
        ("no sensor by default", all, 1),
        ("not what it excludes", all.exclude(bodies[1]), 2),
        ("not any that it excludes", all.exclude(bodies[2]).exclude(bodies[1]), 3),
        ("not what refuses its groups", all.filter(Filter::new(0b10, 0b11)), 2),
        ("not what its mask refuses", all.filter(Filter::new(0b11, 0b10)), 3),
        ("not what its predicate refuses", all.predicate(&labelled), 4),
    ];
    for (name, filter, place) in cases {
        let hit = scene.cast_ray(Ray::new(Vec3::NEG_X, Vec3::X), filter)?;
        trial.equal(name, hit.map(|hit| hit.body), Some(bodies[place]));
    }
    let too_many = bodies.into_iter().fold(all, QueryFilter::exclude);
    let refusal = scene.cast_ray(Ray::new(Vec3::NEG_X, Vec3::X), too_many);
    trial.equal("excluding five", refused_field(refusal), "excluded count");
    Ok(())
}

fn always_current(trial: &Trial) -> Fallible {
    // Each is a change to a cube at x = 5, and where the ray then stops. A wall stands at 100.
    let changes: [(&str, Change, f32); 11] = [
        ("adding", |_, _| Ok(()), 4.5),
        ("moving away", |scene, body| scene.body_mut(body)?.set_position(up(50.0)), 100.0),
        ("moving back", |scene, body| scene.body_mut(body)?.set_position(Vec3::X * 20.0), 19.5),
        ("a step", |scene, _| scene.step(DT), 19.5),
        ("reshaping", |scene, body| scene.surface(body)?.set_shape(Shape::sphere(2.0)), 18.0),
        ("shifting", |scene, body| scene.surface(body)?.set_local_pose(up(10.0).into()), 100.0),
        (
            "turning",
            |scene, body| scene.body_mut(body)?.set_rotation(Quat::from_rotation_z(FRAC_PI_2)),
            8.0,
        ),
        (
            "disabling",
            |scene, body| scene.body_mut(body).map(|mut body| body.set_enabled(false)),
            100.0,
        ),
        (
            "enabling",
            |scene, body| scene.body_mut(body).map(|mut body| body.set_enabled(true)),
            8.0,
        ),
        (
            "extending",
            |scene, body| scene.add_collider(body, sphere(1.0).position(up(15.0))).map(drop),
            4.0,
        ),
        ("removing", |scene, body| scene.remove_body(body), 100.0),
    ];
    for kind in [BodyKind::Fixed, BodyKind::Kinematic, BodyKind::Dynamic] {
        let mut scene = space(trial)?;
        scene.add_body(fixed(cube(2.0), Vec3::X * 101.0))?;
        let body =
            scene.add_body(BodyDef::new(kind).collider(cube(1.0)).position(Vec3::X * 5.0))?;
        for (name, change, expected) in changes {
            change(&mut scene, body)?;
            let hit = first_hit(&scene, Ray::new(Vec3::ZERO, Vec3::X))?
                .ok_or("the ray misses the wall")?;
            trial.near(
                format!("distance after {name}, {kind:?}"),
                hit.distance,
                expected,
                EXACT,
                "m",
            );
        }
    }
    Ok(())
}

/// How many bodies are not found by a ray that aims at their origin and sees nothing else.
fn unseen(scene: &Scene) -> Fallible<usize> {
    let mut unseen = 0;
    for body in scene.bodies().filter(|body| body.kind() != BodyKind::Fixed) {
        let (id, from) = (body.id(), askew() * Vec3::X * 3.0);
        let only = |collider: ColliderRef<'_>| collider.body() == id;
        let hit = scene.cast_ray(
            Ray::new(body.position() + from, -from),
            QueryFilter::default().predicate(&only),
        )?;
        unseen += usize::from(hit.is_none());
    }
    Ok(unseen)
}

fn in_a_crowd(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    scene.add_body(floor())?;
    scene.add_body(block(Vec3::X * 20.0))?;
    pile(&mut scene, 18)?;
    let streak = Vec3::new(60.0, 0.0, 20.0);
    scene.add_body(kinematic(sphere(0.1), up(20.0)).linear_velocity(streak))?;
    scene.add_body(dynamic(sphere(0.1), up(30.0)).linear_velocity(streak))?;
    let misses = scene.trace(2.0, |scene| unseen(scene))?;
    trial.count("rays that miss", misses.into_iter().sum(), 0);
    Ok(())
}

fn batch(trial: &Trial) -> Fallible {
    for (threads, count) in [(1, 600), (3, 0), (3, 511), (3, 512), (3, 1001)] {
        let mut scene = trial.scene(WorldDef::default().threads(threads))?;
        scene.add_body(floor())?;
        let block = scene.add_body(block(Vec3::ZERO))?;
        let place = |at: usize| Vec3::new(0.01 * (at % 90) as f32 + 0.005, 3.0, 0.0);
        let mut rays = Vec::from_iter((0..count).map(|at| Ray::new(place(at), Vec3::NEG_Y)));
        let all = QueryFilter::default;
        let filter = |at: usize| if at.is_multiple_of(7) { all().exclude(block) } else { all() };
        let hits = scene.cast_rays(&rays, &filter)?;
        let is_right = |at: usize| {
            let expected = if !at.is_multiple_of(7) && place(at).x < 0.5 { 2.0 } else { 3.0 };
            hits[at].is_some_and(|hit| (hit.distance - expected).abs() < 1e-3)
        };
        let name = format!("of {count} rays on {threads} threads");
        trial.count(
            format!("right hits {name}"),
            (0..hits.len()).filter(|&at| is_right(at)).count(),
            count,
        );
        rays.push(Ray::new(Vec3::NAN, Vec3::X));
        trial.holds(
            format!("a bad one is refused, {name}"),
            scene.cast_rays(&rays, &filter).is_err(),
        );
    }
    Ok(())
}

fn change_nothing(trial: &Trial) -> Fallible {
    let survey = |scene: &Scene| -> Fallible<Vec<_>> {
        let rays = (-8..=8).map(|x| Ray::new(Vec3::new(0.1 * x as f32, 20.0, 0.2), Vec3::NEG_Y));
        rays.map(|ray| first_hit(scene, ray)).collect()
    };
    let (mut watched, mut unwatched) = (earth(trial)?, earth(trial)?);
    for scene in [&mut watched, &mut unwatched] {
        scene.add_body(floor())?;
        pile(scene, 12)?;
    }
    let mut disagreements = 0;
    for _ in 0..10 {
        let (own, other) = std::thread::scope(|scope| {
            let other = scope.spawn(|| survey(&watched));
            (survey(&watched), other.join())
        });
        disagreements += usize::from(own? != other.map_err(|_| "a ray panicked")??);
        watched.run(0.15)?;
        unwatched.run(0.15)?;
    }
    trial.count("surveys that differ between threads", disagreements, 0);
    trial.holds(
        "the world is bit for bit as one without rays",
        watched.state_bits() == unwatched.state_bits(),
    );
    Ok(())
}
