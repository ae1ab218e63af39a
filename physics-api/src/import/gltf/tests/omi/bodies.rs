//! Motion, compounds, materials and filters.

use super::*;
use crate::{BodyKind, MixRule};

fn with_motion(properties: Value, motion: Value) -> Scene {
    read(&omi([body(properties, json!({"motion": motion, "collider": {"shape": 0}}))]))
}

/// The name, kind and number of colliders of each body.
fn outline(scene: &Scene) -> Vec<(&str, BodyKind, usize)> {
    scene.bodies.iter().map(|it| (&*it.node.name, it.def.kind, it.def.colliders.len())).collect()
}

#[test]
fn each_type_of_either_draft_is_one_body_with_the_colliders_below_it() {
    for (name, kind) in [
        ("static", BodyKind::Fixed),
        ("kinematic", BodyKind::Kinematic),
        ("character", BodyKind::Kinematic),
        ("dynamic", BodyKind::Dynamic),
        ("rigid", BodyKind::Dynamic),
        ("vehicle", BodyKind::Dynamic),
    ] {
        for extension in [json!({"motion": {"type": name}}), json!({"type": name})] {
            let scene = read(&omi([
                body(
                    json!({"name": "Body", "children": [1, 2], "translation": [5, 0, 0]}),
                    extension,
                ),
                block(json!({"translation": [0, 2, 0]})),
                json!({"extensions": {"OMI_physics_shape": {"shape": 0}}}),
            ]));
            assert_eq!(outline(&scene), [("Body", kind, 2)]);
            assert_near(extent(&scene.bodies[0].def, 0).max, [5.5, 2.5, 0.5]);
            assert_warns(&scene, &[]);
        }
    }
}

#[test]
fn by_default_a_body_has_one_kilogram_at_its_origin_and_the_inertia_of_its_colliders() {
    for motion in
        [json!({"type": "dynamic"}), json!({"type": "dynamic", "inertiaDiagonal": [0, 0, 0]})]
    {
        let def = with_motion(json!({}), motion).bodies.remove(0).def;
        assert_eq!((def.mass.mass, def.mass.center), (Some(1.0), Some(Vec3::ZERO)));
        assert!(def.mass.inertia.is_none() && def.locked_axes.is_empty());
    }
    let partly = with_motion(json!({}), json!({"type": "dynamic", "inertiaDiagonal": [1, 0, 1]}));
    assert!(partly.bodies[0].def.mass.inertia.is_none());
    assert_warns(&partly, &[("node 0", "partly zero")]);
}

#[test]
fn a_motion_keeps_its_numbers_and_its_velocities_are_the_worlds() {
    let tensor = [1, 0, 0, 0, 2, 0, 0, 0, 3];
    for (name, inertia) in [("inertiaDiagonal", &[1, 2, 3][..]), ("inertiaTensor", &tensor)] {
        let motion = json!({
            "type": "dynamic", "mass": 7, "centerOfMass": [0, 1, 0], name: inertia,
            "linearVelocity": [1, 0, 0], "angularVelocity": [0, 0, 2], "gravityFactor": 0.5,
        });
        let scene = with_motion(json!({"rotation": turn(Vec3::Y, 90.0)}), motion);
        let def = &scene.bodies[0].def;
        assert_eq!((def.mass.mass, def.gravity_scale), (Some(7.0), 0.5));
        assert_near(def.mass.center.unwrap(), [0.0, 1.0, 0.0]);
        assert_near(def.mass.inertia.unwrap(), [1.0, 2.0, 3.0]);
        assert_near(def.linear_velocity, [1.0, 0.0, 0.0]);
        assert_near(def.angular_velocity, [0.0, 0.0, 2.0]);
        assert_warns(&scene, &[]);
    }
}

#[test]
fn an_area_is_a_fixed_body_of_sensors_unless_it_rides_a_moving_one() {
    let areas =
        [json!({"trigger": {}}), json!({"trigger": {"nodes": [2]}}), json!({"type": "trigger"})];
    for area in areas {
        let under = |kind: &str| {
            read(&omi([
                body(json!({"name": "Top", "children": [1]}), json!({"motion": {"type": kind}})),
                body(json!({"name": "Goal", "children": [2]}), area.clone()),
                body(json!({}), json!({"trigger": {"shape": 0}})),
            ]))
        };
        let (fixed, moving) = (under("static"), under("dynamic"));
        assert_eq!(outline(&fixed), [("Top", BodyKind::Fixed, 0), ("Goal", BodyKind::Fixed, 1)]);
        assert_eq!(outline(&moving), [("Top", BodyKind::Dynamic, 1)]);
        assert!(
            fixed.bodies[1].def.colliders[0].sensor && moving.bodies[0].def.colliders[0].sensor
        );
        assert_warns(&fixed, &[]);
    }
}

#[test]
fn a_collider_without_a_shape_gathers_those_below_it() {
    let scene = read(&omi([
        body(json!({"name": "Wall", "children": [1, 2]}), json!({"collider": {"shape": -1}})),
        block(json!({})),
        block(json!({})),
        block(json!({"name": "Rock"})),
    ]));
    assert_eq!(outline(&scene), [("Wall", BodyKind::Fixed, 2), ("Rock", BodyKind::Fixed, 1)]);
}

#[test]
fn materials_average_by_default_and_an_empty_list_of_systems_accepts_all() {
    let collider = json!({"shape": 0, "physicsMaterial": 0, "collisionFilter": 0});
    let mut document = omi([body(json!({}), json!({"collider": collider})), block(json!({}))]);
    document["extensions"]["OMI_physics_body"] = json!({
        "physicsMaterials": [{"restitution": 0.8, "restitutionCombine": "maximum"}],
        "collisionFilters": [{"collisionSystems": ["debris"], "collideWithSystems": []}],
    });
    let scene = read(&document);
    let [named, plain] = [0, 1].map(|body| &scene.bodies[body].def.colliders[0]);
    assert_eq!((named.material.friction, named.material.restitution), (0.6, 0.8));
    assert_eq!(named.material.restitution_rule, Some(MixRule::Maximum));
    assert_eq!(named.material.friction_rule, Some(MixRule::Average));
    assert_eq!(plain.material.restitution_rule, Some(MixRule::Average));
    assert_eq!(Some(named.filter.groups), scene.collision_group("debris"));
    assert_eq!(named.filter.mask, u32::MAX);
}

#[test]
fn a_broken_body_is_named_with_the_cause() {
    for (extension, words) in [
        (json!({"motion": {}}), "node 0: its motion has no type"),
        (json!({"motion": {"type": "soft"}}), "unknown variant `soft`"),
        (json!({"motion": {"type": "dynamic", "mass": 0}}), "node 0: mass is 0"),
        (json!({"collider": {"shape": 1}}), "node 0 refers to shape 1, but the file has 1"),
        (json!({"collider": {"shape": -2}}), "-2.0 is not an index"),
        (json!({"collider": {"shape": 0, "physicsMaterial": 0}}), "physics material 0"),
        (json!({"trigger": {"nodes": [4]}}), "node 0 refers to node 4"),
    ] {
        assert_refused(omi([body(json!({}), extension)]).to_string(), words);
    }
}
