//! Flat shapes of every size, and whether they hold what falls on them.

use std::f32::consts::TAU;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use glam::Quat;
use serde_json::json;

use super::*;
use crate::import::{ImportOptions, ModelKind};
use crate::{AnyWorld, Body, BodyDef, Shape, World, WorldDef};

/// For dynamic bodies. One of 100 km would be past the limit of mass.
const WIDTHS: [f32; 5] = [0.01, 2.0, 150.0, 500.0, 2e4];

/// The corners of a level regular polygon.
fn polygon(corners: u16, width: f32) -> Vec<Vec3> {
    let angles = (0..corners).map(|corner| TAU * f32::from(corner) / f32::from(corners));
    angles.map(|angle| 0.5 * width * Vec3::new(angle.cos(), 0.0, angle.sin())).collect()
}

fn obj(outline: &[Vec3]) -> String {
    let vertices = outline.iter().map(|at| format!("v {} {} {}\n", at.x, at.y, at.z));
    let corners = (1..=outline.len()).map(|corner| format!(" {corner}"));
    vertices.chain(["f".to_owned()]).chain(corners).collect()
}

fn stl(outline: &[Vec3]) -> String {
    let facets = outline[1..].windows(2).map(|edge| {
        let corners = [outline[0], edge[0], edge[1]];
        let corners = corners.map(|at| format!("vertex {} {} {}\n", at.x, at.y, at.z)).concat();
        format!("facet normal 0 1 0\nouter loop\n{corners}endloop\nendfacet\n")
    });
    format!("solid floor\n{}endsolid floor\n", String::from_iter(facets))
}

fn model(text: &str, kind: ModelKind) -> Scene {
    let options = ImportOptions::default().kind(kind);
    Scene::from_bytes_with("test", text.as_bytes(), options, |_| unreachable!()).unwrap()
}

/// A plane with a box collider, as Blender's add-on exports it.
fn flat_box(width: f32) -> Scene {
    let physics = json!({"KHR_physics_rigid_bodies": {"collider": {"geometry": {"shape": 0}}}});
    let shapes = json!([{"type": "box", "box": {"size": [2, 0, 2]}}]);
    let document = json!({
        "asset": {"version": "2.0"},
        "nodes": [{"scale": vec![0.5 * width; 3], "extensions": physics}],
        "extensions": {"KHR_implicit_shapes": {"shapes": shapes}},
    });
    read(document.to_string())
}

/// A fixed collider with the convex hull of a fan of triangles.
fn flat_hull(outline: &[Vec3]) -> Scene {
    let bytes = Vec::from_iter(outline.iter().flat_map(Vec3::to_array).flat_map(f32::to_le_bytes));
    let uri = format!("data:;base64,{}", STANDARD.encode(&bytes));
    let collider = json!({"geometry": {"mesh": 0, "convexHull": true}});
    let document = json!({
        "asset": {"version": "2.0"},
        "nodes": [{"extensions": {"KHR_physics_rigid_bodies": {"collider": collider}}}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 6}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": outline.len(), "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": bytes.len()}],
        "buffers": [{"uri": uri, "byteLength": bytes.len()}],
    });
    read(document.to_string())
}

fn is_thickened(scene: &Scene) -> bool {
    matches!(&scene.warnings[..], [warning] if warning.message.contains("thickened"))
}

#[test]
fn a_flat_hull_keeps_its_outline_at_any_size_and_slope() {
    let turns = [Quat::IDENTITY, Quat::from_rotation_x(0.3), Quat::from_rotation_z(0.25 * TAU)];
    for (width, turn) in WIDTHS.into_iter().flat_map(|width| turns.map(|turn| (width, turn))) {
        // The last is a little uneven, by less than an artist can see.
        for (corners, bump) in [(3, 0.0), (4, 0.0), (32, 0.0), (500, 0.0), (32, 3e-6 * width)] {
            let mut outline = polygon(corners, width);
            outline[1].y += bump;
            outline.iter_mut().for_each(|corner| *corner = turn * *corner);
            let scene = model(&obj(&outline), ModelKind::Hull);
            let case = format!("{corners} corners, {width} m, {turn}");
            assert!(is_thickened(&scene), "{case}");
            let Geometry::Hull(hull) = scene.bodies[0].def.colliders[0].shape.geometry() else {
                panic!("it is no hull");
            };
            for outward in outline.iter().map(|corner| corner.normalize()) {
                let radius = hull.support(outward).dot(outward);
                // A hull has too few vertices for every corner of the roundest.
                let tolerance = if corners > 128 { 0.02 } else { 1e-4 };
                let error = (radius - 0.5 * width).abs();
                assert!(error <= tolerance * width, "{case}: {radius}");
            }
            let normal = turn * Vec3::Y;
            let thickness = (hull.support(normal) - hull.support(-normal)).dot(normal);
            assert!((0.001..0.0021 + 2e-5 * width).contains(&thickness), "{case}: {thickness}");
        }
    }
}

#[test]
fn a_wide_flat_hull_that_is_fixed_is_a_mesh_of_its_outline() {
    for turn in [Quat::IDENTITY, Quat::from_rotation_x(0.3), Quat::from_rotation_z(0.25 * TAU)] {
        // A square with a diagonal of 1 km, and a notch that its hull fills.
        let mut outline = polygon(4, 1e3);
        outline.insert(1, Vec3::ZERO);
        let scene = flat_hull(&Vec::from_iter(outline.iter().map(|&corner| turn * corner)));
        assert!(scene.warnings[0].message.contains("replaced by a mesh"));
        assert!((area(&scene) - 5e5).abs() < 50.0, "{turn}: {}", area(&scene));
        let heights =
            triangles(&scene).into_flattened().into_iter().map(|at| at.dot(turn * Vec3::Y));
        assert!(heights.map(f32::abs).all(|height| height < 2e-4), "{turn}");
    }
}

#[test]
fn a_hull_along_a_line_becomes_a_rod() {
    for length in WIDTHS {
        let end = 0.5 * length * Vec3::new(0.6, 0.0, 0.8);
        let scene = model(&obj(&[-end, Vec3::ZERO, end]), ModelKind::Hull);
        let bounds = scene.bodies[0].def.colliders[0].shape.bounds(&crate::Pose::IDENTITY);
        assert!(is_thickened(&scene) && bounds.max.distance(end) < 0.003 + 2e-5 * length);
    }
}

#[cfg(feature = "decompose")]
#[test]
fn a_flat_mesh_of_any_size_decomposes_into_its_hull() {
    for width in WIDTHS {
        let text = obj(&polygon(4, width));
        let parts = model(&text, ModelKind::Decomposed(crate::Decomposition::default()));
        let [part] = &parts.bodies[0].def.colliders[..] else { panic!("{width} m") };
        let corner = part.shape.bounds(&crate::Pose::IDENTITY).max;
        assert!(corner.abs_diff_eq(Vec3::new(0.5 * width, 0.001, 0.5 * width), 1e-5 * width));
    }
}

#[test]
fn a_flat_floor_holds_what_falls_on_it_on_every_engine() {
    for width in [4.0, 199.0, 500.0, 1e4, 1e5] {
        let (square, disc) = (polygon(4, width), polygon(32, width));
        let floors = [
            ("box", flat_box(width), 1),
            ("square hull", flat_hull(&square), 1),
            ("round hull", flat_hull(&disc), 1),
            ("OBJ level", read(obj(&square)), 0),
            ("STL level", read(stl(&disc)), 0),
        ];
        for (name, floor, warnings) in floors {
            assert_eq!(floor.warnings.len(), warnings, "{name}, {width} m");
            for backend in AnyWorld::BACKENDS {
                let heights = resting_heights(&floor, backend);
                let rests = heights.iter().all(|height| (height - 0.25).abs() < 0.005);
                assert!(rests, "{name}, {width} m, on {backend}: {heights:?}");
            }
        }
    }
}

/// Where the centres of bodies that are 0.5 m high end, two seconds after a drop from 3 m.
fn resting_heights(floor: &Scene, backend: &str) -> [f32; 3] {
    let mut world = AnyWorld::new(WorldDef::default().backend(backend)).unwrap();
    floor.add_to(&mut world).unwrap();
    let drops = [
        (Shape::sphere(0.25), Vec3::new(-1.0, 3.0, 0.2)),
        (Shape::cuboid(Vec3::splat(0.5)), Vec3::new(0.0, 3.0, 0.0)),
        (Shape::cylinder(0.3, 0.5), Vec3::new(1.0, 3.0, -0.2)),
    ];
    let bodies = drops.map(|(shape, start)| {
        world.add_body(BodyDef::dynamic().collider(shape).position(start)).unwrap()
    });
    (0..120).for_each(|_| world.step(1.0 / 60.0).unwrap());
    bodies.map(|body| world.body(body).unwrap().position().y)
}
