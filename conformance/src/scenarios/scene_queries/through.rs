//! Rays that go through things.

use physics_api::{Geometry, RayCrossing};

use crate::scenarios::helpers::*;

scenarios! { "rays" in "through.rs":
    Contract through_solids "A ray enters and leaves each solid, which gives its thickness.",
    Contract through_meshes "A ray meets every wall of one mesh from both sides, and each seam once.",
}

fn crossings(scene: &Scene, ray: Ray) -> Fallible<Vec<RayCrossing>> {
    let mut found = Vec::new();
    scene.cast_ray_through(ray, QueryFilter::default(), &mut found)?;
    Ok(found)
}

/// `I` for each way in and `O` for each way out, each with its distance to a millimetre.
fn listed(crossings: &[RayCrossing]) -> String {
    let word =
        |it: &RayCrossing| format!("{}{:.3}", if it.is_exit { 'O' } else { 'I' }, it.hit.distance);
    Vec::from_iter(crossings.iter().map(word)).join(" ")
}

fn through_solids(trial: &Trial) -> Fallible {
    let pose = Pose::new(Vec3::new(3.0, -2.0, 1.0), askew());
    let from = |height: f32| Ray::new(pose.transform_point(up(height)), askew() * Vec3::NEG_Y);
    for (name, solid) in each_solid(0.5).into_iter().chain(each_taper(0.5)) {
        let mut scene = earth(trial)?;
        let body = scene.add_body(BodyDef::dynamic().collider(solid).pose(pose))?;
        let found = crossings(&scene, from(2.0))?;
        trial.equal(format!("through a {name}"), &*listed(&found), "I1.500 O2.500");
        let exit = found.last().ok_or("the ray missed")?.hit;
        trial.equal(format!("body of a {name}"), exit.body, body);
        trial.vector(
            format!("exit of a {name}"),
            exit.point,
            pose.transform_point(up(-0.5)),
            EXACT,
            "m",
        );
        trial.vector(
            format!("normal out of a {name}"),
            exit.normal,
            askew() * Vec3::NEG_Y,
            1e-3,
            "",
        );
        trial.equal(
            format!("out of a {name}"),
            &*listed(&crossings(&scene, from(0.25))?),
            "O0.750",
        );
        let short = crossings(&scene, from(2.0).max_distance(2.0))?;
        trial.equal(format!("into a {name}"), &*listed(&short), "I1.500");
    }

    let mut scene = earth(trial)?;
    scene.add_body(fixed(cube(1.0), up(3.0)))?;
    scene.add_body(fixed(cube(1.0).sensor(true), up(1.0)))?;
    scene.add_body(fixed(Shape::plane().into(), Vec3::ZERO))?;
    let down = crossings(&scene, Ray::new(up(5.0), Vec3::NEG_Y))?;
    trial.equal("down into a plane", &*listed(&down), "I1.500 O2.500 I5.000");
    let back = crossings(&scene, Ray::new(up(-1.0), Vec3::Y))?;
    trial.equal("up out of it", &*listed(&back), "O1.000 I3.500 O4.500");
    Ok(())
}

/// One mesh has walls from x = 0 to 0.2, from there to 0.5, and from 2 to 3.
fn through_meshes(trial: &Trial) -> Fallible {
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    let block = hull_box(Vec3::ONE).shape;
    let Geometry::Hull(block) = block.geometry() else { return Err("a box is no hull".into()) };
    for [from, to] in [[0.0, 0.2], [0.2, 0.5], [2.0, 3.0]] {
        let first = vertices.len() as u32;
        triangles.extend(block.triangles().map(|corners| corners.map(|corner| first + corner)));
        vertices.extend(
            block.vertices().iter().map(|it| it.with_x(if it.x < 0.0 { from } else { to })),
        );
    }
    let mut scene = earth(trial)?;
    scene.add_body(fixed(Shape::mesh(vertices, triangles)?.into(), Vec3::ZERO))?;
    for (name, y) in [("its triangles", 0.1), ("their seams", 0.0)] {
        let found = crossings(&scene, Ray::new(Vec3::new(-1.0, y, 0.0), Vec3::X))?;
        let expected = "I1.000 O1.200 I1.200 O1.500 I3.000 O4.000";
        trial.equal(format!("through {name}"), &*listed(&found), expected);
        let is_outward = |it: &RayCrossing| it.hit.normal.x == if it.is_exit { 1.0 } else { -1.0 };
        trial.holds(format!("normals at {name} point out"), found.iter().all(is_outward));
    }

    // A ridge that is 1 m high and 2 m wide, with a vertex on the ray's path.
    for (name, ridge) in Terrain::new(4, 0.5, |x, _| 1.0 - x.abs()).each_form()? {
        let mut scene = earth(trial)?;
        scene.add_body(fixed(ridge, Vec3::ZERO))?;
        let found = crossings(&scene, Ray::new(Vec3::new(-2.0, 0.5, 0.0), Vec3::X))?;
        trial.equal(format!("through a ridge of a {name}"), &*listed(&found), "I1.500 O2.500");
        trial.holds(
            format!("a {name} names triangles"),
            found.iter().all(|it| it.hit.triangle.is_some()),
        );
    }
    Ok(())
}
