//! Shape casts.

use crate::scenarios::helpers::*;

scenarios! { "casts" in "casts.rs":
    Contract every_pair "Each solid, cast down on each shape, stops on top of it.",
    Contract at_an_edge "A ball and a turned box find the point and the normal at an edge.",
    Contract through_a_gap "A shape passes a gap that is 2 mm wider, and not one that is 2 mm narrower.",
    Contract from_a_touch "What a shape starts in is hit at once if it goes deeper, and else not at all.",
    Contract all_hits "Every collider in the way is listed once, by distance and then by handle.",
}

fn cast(scene: &Scene, shape: &ColliderDef, ray: Ray) -> Fallible<Option<QueryHit>> {
    Ok(scene.cast_shape(&shape.shape, shape.rotation, ray, QueryFilter::default())?)
}

fn every_pair(trial: &Trial) -> Fallible {
    let pose = Pose::new(Vec3::new(30.0, -2.0, 10.0), askew());
    let upward = pose.rotation * Vec3::Y;
    for (target, collider, top) in each_target()? {
        let mut scene = earth(trial)?;
        scene.add_body(BodyDef::fixed().collider(collider).pose(pose))?;
        let mut errors = Vec::new();
        for (name, mut shape) in each_solid(0.25) {
            shape.rotation = pose.rotation * shape.rotation;
            let hit = cast(&scene, &shape, Ray::new(pose.transform_point(up(5.0)), -upward))?
                .ok_or_else(|| format!("a {name} misses a {target}"))?;
            let height = pose.inverse_transform_point(hit.point).y;
            errors.push([hit.distance - (4.75 - top), height - top, hit.normal.distance(upward)]);
        }
        for (column, (what, unit)) in
            [("distance", "m"), ("point", "m"), ("normal", "")].into_iter().enumerate()
        {
            let worst = greatest(errors.iter().map(|row| row[column].abs()));
            trial.small(format!("worst {what} on a {target}"), worst, EXACT, unit);
        }
    }
    Ok(())
}

fn at_an_edge(trial: &Trial) -> Fallible {
    // Each target has an edge along Z at x = 1, y = 0.
    let [mesh, heightfield] = Terrain::new(2, 1.0, |_, _| 0.0).each_form()?;
    let solids = [("box", cube(2.0)), ("hull", hull_box(Vec3::splat(2.0)))];
    let solids = solids.map(|(name, solid)| (name, solid.position(up(-1.0))));
    // The ball's centre, and the middle of the box's lower face, pass 0.3 beyond the edge.
    let slope = Vec3::new(0.6, 0.8, 0.0);
    let tilted = cube(1.0).rotation(Quat::from_rotation_arc(Vec3::Y, slope));
    for (target, collider) in solids.into_iter().chain([mesh, heightfield]) {
        let mut scene = earth(trial)?;
        scene.add_body(fixed(collider, Vec3::ZERO))?;
        for (name, shape) in [("ball", &sphere(0.5)), ("box", &tilted)] {
            let hit = cast(&scene, shape, Ray::new(Vec3::new(1.3, 3.0, 0.2), Vec3::NEG_Y))?;
            let (hit, case) = (hit.ok_or("it misses")?, format!("a {name} on a {target}"));
            trial.near(format!("distance of {case}"), hit.distance, 2.6, EXACT, "m");
            trial.vector(format!("point of {case}"), hit.point.with_z(0.0), Vec3::X, EXACT, "m");
            trial.vector(format!("normal of {case}"), hit.normal, slope, EXACT, "");
        }
    }
    Ok(())
}

fn through_a_gap(trial: &Trial) -> Fallible {
    for (gap, expected) in [(1.002, 0), (0.998, 6)] {
        let mut scene = earth(trial)?;
        scene.add_body(fixed(cube(4.0), up(2.0 + 0.5 * gap)))?;
        scene.add_body(fixed(Terrain::new(4, 1.0, |_, _| 0.0).mesh()?, up(-0.5 * gap)))?;
        let mut stopped = 0;
        for (_, shape) in each_solid(0.5) {
            let ray = Ray::new(Vec3::new(-8.0, 0.0, -2.0), Vec3::new(4.0, 0.0, 1.0));
            stopped += usize::from(cast(&scene, &shape, ray)?.is_some());
        }
        trial.count(format!("solids of 1 m that a gap of {gap} m stops"), stopped, expected);
    }
    Ok(())
}

fn from_a_touch(trial: &Trial) -> Fallible {
    for (ground, collider) in each_ground()? {
        let mut scene = earth(trial)?;
        scene.add_body(fixed(collider, Vec3::ZERO))?;
        let mut wrong = Vec::new();
        for (name, shape) in each_solid(0.5) {
            for depth in [0.0, 0.002, 0.1] {
                let start = Vec3::new(0.3, 0.5 - depth, 0.1);
                let stops = cast(&scene, &shape, Ray::new(start, Vec3::new(0.1, -1.0, 0.0)))?
                    .is_some_and(|hit| hit.distance < EXACT && hit.normal.y > 0.9);
                let leaves = cast(&scene, &shape, Ray::new(start, Vec3::Y))?.is_none();
                let slides =
                    cast(&scene, &shape, Ray::new(start, Vec3::new(1.0, 0.0, 2.0)))?.is_none();
                wrong
                    .extend((!(stops && leaves && slides)).then_some((name, depth, stops, leaves)));
            }
        }
        trial.equal(format!("wrong answers on a {ground}"), wrong, Vec::new());
    }
    Ok(())
}

fn all_hits(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let far = scene.add_body(dynamic(cube(1.0), Vec3::X * 9.0))?;
    let left = scene.add_body(kinematic(cube(1.0), Vec3::new(4.0, 0.0, 0.7)))?;
    let right = scene.add_body(fixed(cube(1.0), Vec3::new(4.0, 0.0, -0.7)))?;
    scene.add_body(fixed(cube(1.0), Vec3::new(6.0, 1.01, 0.0)))?;
    scene.add_body(fixed(cube(1.0), Vec3::X * 11.01))?;
    let (shape, ray) = (cube(1.0), Ray::new(Vec3::ZERO, Vec3::X).max_distance(10.0));
    let mut hits = Vec::new();
    scene.cast_shape_all(&shape.shape, Quat::IDENTITY, ray, QueryFilter::default(), &mut hits)?;
    trial.equal("the bodies", hits.iter().map(|hit| hit.body).collect(), vec![left, right, far]);
    trial.near("the last distance", hits.last().ok_or("no hits")?.distance, 8.0, EXACT, "m");
    trial.equal("the first is the nearest hit", cast(&scene, &shape, ray)?, hits.first().copied());
    Ok(())
}
