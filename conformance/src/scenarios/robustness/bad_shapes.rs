//! Geometry and surfaces that are refused.

use crate::scenarios::helpers::*;

scenarios! { "errors" in "bad_shapes.rs":
    Contract geometry "A bad hull, mesh, heightfield or scale is refused by field and value.",
    Contract hollow_and_dynamic "A mesh, heightfield or plane on a dynamic body is refused, however it would get there.",
    Contract surfaces "A bad rolling resistance, belt, palette or solid side is refused by field and value.",
}

const CORNERS: [Vec3; 3] = [Vec3::X, Vec3::Y, Vec3::Z];

fn geometry(trial: &Trial) -> Fallible {
    let mut calls = Refusals::new(trial)?;
    let with = |fourth: Vec3| [Vec3::X, Vec3::Y, Vec3::Z, fourth];
    let field = |rows, heights: &[f32], size| Shape::heightfield(rows, 2, heights, size);
    let shapes = [
        ("radius is 0", Ok(Shape::cylinder(0.0, 1.0))),
        ("length is NaN", Ok(Shape::cylinder(1.0, f32::NAN))),
        ("radius is -1", Ok(Shape::cone(-1.0, 1.0))),
        ("height is 0", Ok(Shape::cone(1.0, 0.0))),
        ("top_radius is -1", Ok(Shape::tapered_cylinder(1.0, -1.0, 1.0))),
        ("bottom_radius is NaN", Ok(Shape::tapered_cylinder(f32::NAN, 1.0, 1.0))),
        ("bottom_radius is 0", Ok(Shape::tapered_capsule(0.0, 1.0, 1.0))),
        ("points is a list of 3", Shape::convex_hull(CORNERS)),
        ("points is a flat cloud", Shape::convex_hull(with(Vec3::new(1.0, 1.0, -1.0)))),
        ("points is [NaN, NaN, NaN] at index 3", Shape::convex_hull(with(Vec3::NAN))),
        ("vertices is [inf, inf, inf] at index 3", Shape::mesh(with(Vec3::INFINITY), [[0, 1, 2]])),
        ("triangles is a list of 0", Shape::mesh(CORNERS, [])),
        ("triangles is [0, 1, 3] at index 0", Shape::mesh(CORNERS, [[0, 1, 3]])),
        ("triangles is a list of 1 without area", Shape::mesh(CORNERS, [[0, 1, 1]])),
        ("rows is 1", field(1, &[0.0; 2], Vec3::ONE)),
        ("heights is a list of 3", field(2, &[0.0; 3], Vec3::ONE)),
        ("heights is NaN at index 0", field(2, &[f32::NAN; 4], Vec3::ONE)),
        ("size is [0, 1, 0]", field(2, &[0.0; 4], Vec3::Y)),
        ("scale is [1, 0, 0]", nut(1.0).shape.scaled(Vec3::X)),
        ("scale is [1, 2, 1]", Shape::sphere(1.0).scaled(Vec3::ONE + Vec3::Y)),
        (
            "material_indices is a list of 2",
            Shape::mesh(CORNERS, [[0, 1, 2]])?.with_material_indices([0, 0]),
        ),
    ];
    for (message, shape) in shapes {
        calls.refuses(message, |scene| scene.add_body(BodyDef::fixed().collider(shape?)));
    }
    calls.finish()
}

fn hollow_and_dynamic(trial: &Trial) -> Fallible {
    let mut calls = Refusals::new(trial)?;
    let (cube, [_, (_, mesh), (_, field), (_, plane)]) = (calls.cube, each_ground()?);
    calls.refuses("shape is a mesh", |scene| scene.add_body(dynamic(mesh.clone(), Vec3::ZERO)));
    calls.refuses("shape is a heightfield", |scene| scene.add_collider(cube, field));
    calls.refuses("shape is a plane", |scene| scene.surface(cube)?.set_shape(plane.shape));

    let mut scene = earth(trial)?;
    let level = scene.add_body(fixed(mesh, Vec3::ZERO))?;
    let said =
        scene.body_mut(level)?.set_kind(BodyKind::Dynamic).err().map(|error| error.to_string());
    trial.holds(
        "the error points to decomposition",
        said.is_some_and(|said| said.contains("decompos")),
    );
    trial.equal("the body's kind", scene.body(level)?.kind(), BodyKind::Fixed);
    calls.finish()
}

fn surfaces(trial: &Trial) -> Fallible {
    let mut calls = Refusals::new(trial)?;
    let painted = ColliderDef::new(Shape::mesh(CORNERS, [[0, 1, 2]])?.with_material_indices([1])?);
    let defs = [
        ("rolling_resistance is -1", cube(1.0).rolling_resistance(-1.0)),
        ("surface_velocity is [NaN, NaN, NaN]", cube(1.0).surface_velocity(Vec3::NAN)),
        ("one_way is [0, 0, 0]", cube(1.0).one_way(Vec3::ZERO)),
        ("palette is a list of 1", painted.clone().palette([friction(0.5)])),
        ("friction is -1", painted.palette([friction(0.5), friction(-1.0)])),
    ];
    for (message, def) in defs {
        calls.refuses(message, |scene| scene.add_body(fixed(def, Vec3::ZERO)));
    }
    calls.finish()
}
