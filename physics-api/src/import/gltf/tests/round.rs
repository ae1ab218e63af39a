//! Cylinders, cones, planes, and the round shapes that hulls stand in for.

use std::f32::consts::PI;

use super::*;
use crate::{ColliderDef, MassDef, Shape};

fn with_shape(node: Value, shape: Value) -> Value {
    let mut document = document([node]);
    shapes(&mut document)[BOX] = shape;
    document
}

fn scaled(shape: Value, scale: [f32; 3]) -> Scene {
    read(&with_shape(solid(json!({"scale": scale}), BOX), shape))
}

fn round(kind: &str, height: f32, bottom: f32, top: f32) -> Value {
    json!({"type": kind, kind: {"height": height, "radiusBottom": bottom, "radiusTop": top}})
}

fn collider(scene: &Scene) -> &ColliderDef {
    &scene.bodies[0].def.colliders[0]
}

#[test]
fn a_cylinder_stays_one_when_it_is_stretched_along_its_axis() {
    let scene = scaled(round("cylinder", 2.0, 0.5, 0.5), [2.0, 3.0, -2.0]);
    assert_eq!(collider(&scene).shape, Shape::cylinder(1.0, 6.0));
    assert_warns(&scene, &[]);
}

#[test]
fn cones_and_tapered_capsules_are_true_shapes() {
    for (shape, scale, expected) in [
        (round("cylinder", 3.0, 1.0, 0.0), [2.0, 3.0, 2.0], Shape::cone(2.0, 9.0)),
        (
            round("cylinder", 3.0, 1.0, 2.0),
            [-1.0, 1.0, 1.0],
            Shape::tapered_cylinder(1.0, 2.0, 3.0),
        ),
        (round("capsule", 1.0, 1.0, 0.5), [2.0; 3], Shape::tapered_capsule(2.0, 1.0, 2.0)),
        (round("capsule", 1.0, 1.0, 0.5), [1.0, -1.0, 1.0], Shape::tapered_capsule(0.5, 1.0, 1.0)),
        (round("capsule", 0.0, 0.5, 1.0), [1.0; 3], Shape::sphere(1.0)),
    ] {
        let scene = scaled(shape, scale);
        assert_eq!(collider(&scene).shape, expected);
        assert_warns(&scene, &[]);
    }
}

#[test]
fn hulls_come_close_to_the_shapes_that_they_stand_in_for() {
    let (wide, ball) = ([2.0, 1.0, 1.0], 4.0 / 3.0 * PI);
    // Two balls of radii 1 and ½, 1 apart, meet their cone at the heights ½ and 1¼ from the first.
    let tapered = PI * (1.125 + 0.25 * (0.75 + 0.375 + 0.1875) + 0.0625 * 1.25 / 3.0);
    let cases = [
        ("unevenly scaled cylinder", round("cylinder", 3.0, 1.0, 0.0), wide, 2.0 * PI, [-1.5, 1.5]),
        ("unevenly scaled cylinder", round("cylinder", 1.0, 1.0, 1.0), wide, 2.0 * PI, [-0.5, 0.5]),
        ("unevenly scaled sphere", json!({"type": "sphere"}), wide, ball / 4.0, [-0.5, 0.5]),
        (
            "unevenly scaled capsule",
            round("capsule", 2.0, 1.0, 1.0),
            wide,
            2.0 * ball + 4.0 * PI,
            [-2.0, 2.0],
        ),
        (
            "unevenly scaled capsule",
            round("capsule", 1.0, 1.0, 0.5),
            wide,
            2.0 * tapered,
            [-1.5, 1.0],
        ),
    ];
    for (name, shape, scale, volume, [bottom, top]) in cases {
        let scene = scaled(shape, scale);
        assert_warns(
            &scene,
            &[("node 0", &format!("its {name} is approximated by a convex hull"))],
        );
        let mass = MassDef::default().properties([collider(&scene)].into_iter()).mass;
        assert!((0.96..1.0).contains(&(mass / 1000.0 / volume)), "{name}: {mass} kg");
        let found = extent(&scene.bodies[0].def, 0);
        assert!((found.min.y - bottom).abs().max((found.max.y - top).abs()) < 1e-5, "{name}");
    }
}

#[test]
fn a_cone_has_its_weight_at_its_wide_end_also_in_a_mirror() {
    for mirror in [1.0, -1.0] {
        let scene = scaled(round("cylinder", 4.0, 1.0, 0.0), [1.0, mirror, 1.0]);
        let center = MassDef::default().properties([collider(&scene)].into_iter()).center;
        assert_near(scene.bodies[0].def.rotation * center, [0.0, -mirror, 0.0]);
    }
}

#[test]
fn a_plane_is_a_half_space_a_sheet_or_a_plate() {
    let plane = |properties| json!({"type": "plane", "plane": properties});
    assert_eq!(collider(&scaled(plane(json!({})), [2.0; 3])).shape, Shape::plane());

    let tile = plane(json!({"sizeX": 4, "sizeZ": 2}));
    let sheet = scaled(tile.clone(), [2.0, 1.0, 1.0]);
    assert_near(extent(&sheet.bodies[0].def, 0).max, [4.0, 0.0, 1.0]);
    assert_eq!((collider(&sheet).one_way, sheet.warnings.len()), (Some(Vec3::Y), 0));

    let strip = scaled(plane(json!({"sizeX": 4, "doubleSided": true})), [2.0; 3]);
    assert_near(extent(&strip.bodies[0].def, 0).max, [4.0, 0.0, 5000.0]);
    assert_eq!(collider(&strip).one_way, None);
    assert_warns(&strip, &[("node 0", "is cut to 10000 m")]);

    let falling = |shape| with_shape(moving(json!({}), json!({})), shape);
    assert_near(box_size(&read(&falling(tile)).bodies[0].def, 0), [4.0, 0.001, 2.0]);
    assert_refused(falling(plane(json!({}))).to_string(), "cannot be dynamic");
}
