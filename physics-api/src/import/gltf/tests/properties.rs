//! Motion, materials, filters and triggers.

use super::*;
use crate::{BodyKind, Filter, LockedAxes, Material, MixRule};

#[test]
fn velocities_turn_with_the_node_and_keep_their_size() {
    let body = only_body([moving(
        json!({"rotation": turn(Vec3::Y, 90.0), "scale": [3, 3, 3]}),
        json!({"linearVelocity": [0, 0, 2], "angularVelocity": [1, 0, 0], "gravityFactor": -0.5}),
    )]);
    assert_near(body.linear_velocity, [2.0, 0.0, 0.0]);
    assert_near(body.angular_velocity, [0.0, 0.0, -1.0]);
    assert_eq!((body.kind, body.gravity_scale), (BodyKind::Dynamic, -0.5));
}

#[test]
fn a_mirrored_body_moves_and_weighs_as_the_mirror_image() {
    let motion = json!({
        "linearVelocity": [1, 2, 3], "angularVelocity": [1, 2, 3], "mass": 7,
        "centerOfMass": [1, 1, 0], "inertiaDiagonal": [1, 2, 3],
        "inertiaOrientation": turn(Vec3::Z, 45.0),
    });
    let body = only_body([moving(json!({"scale": [-2, 1, 1]}), motion)]);
    assert_near(body.linear_velocity, [-1.0, 2.0, 3.0]);
    assert_near(body.angular_velocity, [1.0, -2.0, -3.0]);

    let mass = body.mass.properties(body.colliders.iter());
    assert_eq!(mass.mass, 7.0);
    assert_near(mass.center, [-2.0, 1.0, 0.0]);
    // The axis of the least moment, 1, was (1, 1, 0).
    assert_near(mass.inertia() * Vec3::new(-1.0, 1.0, 0.0), [-1.0, 1.0, 0.0]);
}

#[test]
fn a_body_that_nothing_can_push_is_kinematic() {
    let all_infinite = json!({"mass": 0, "inertiaDiagonal": [0, 0, 0]});
    for mut motion in [json!({"isKinematic": true}), json!({"mass": 0}), all_infinite] {
        motion["linearVelocity"] = json!([1, 0, 0]);
        let body = only_body([moving(json!({}), motion)]);
        assert_eq!((body.kind, body.linear_velocity), (BodyKind::Kinematic, Vec3::X));
    }
}

#[test]
fn zero_means_infinite_and_locks() {
    let locks =
        |rotation, motion| only_body([moving(json!({"rotation": rotation}), motion)]).locked_axes;
    let askew = turn(Vec3::X, 30.0);
    assert_eq!(locks(askew, json!({"inertiaDiagonal": [0, 0, 0]})), LockedAxes::ROTATION);
    assert_eq!(
        locks(askew, json!({"mass": 0, "inertiaDiagonal": [1, 1, 1]})),
        LockedAxes::TRANSLATION
    );
    let about_x = LockedAxes::ROTATION_Y | LockedAxes::ROTATION_Z;
    assert_eq!(locks(askew, json!({"inertiaDiagonal": [2, 0, 0]})), about_x);
    assert_eq!(locks(turn(Vec3::Z, 90.0), json!({"inertiaDiagonal": [0, 2, 0]})), about_x);
}

#[test]
fn infinities_that_locks_cannot_express_are_said() {
    let scene = read(&document([
        moving(json!({"rotation": turn(Vec3::X, 30.0)}), json!({"inertiaDiagonal": [0, 2, 0]})),
        moving(json!({}), json!({"inertiaDiagonal": [1, 0, 1]})),
        moving(json!({}), json!({"inertiaDiagonal": [0, 0, 0], "angularVelocity": [0, 1, 0]})),
        moving(
            json!({}),
            json!({"mass": 0, "inertiaDiagonal": [1, 1, 1], "linearVelocity": [1, 0, 0]}),
        ),
        moving(json!({}), json!({"inertiaOrientation": turn(Vec3::X, 30.0)})),
    ]));
    assert_warns(
        &scene,
        &[
            ("node 0", "about no world axis"),
            ("node 1", "does not turn with it"),
            ("node 2", "angular velocity"),
            ("node 3", "linear velocity"),
            ("node 4", "inertiaOrientation"),
        ],
    );
    assert_eq!(scene.bodies[0].def.mass.inertia, Some(Vec3::new(2000.0, 2.0, 2000.0)));
    assert_eq!(scene.bodies[0].def.locked_axes, LockedAxes::empty());
    assert_eq!(scene.bodies[1].def.locked_axes, LockedAxes::ROTATION_Y);
}

/// A box for each of `items`, which go in the document's `list`, and one that names none.
fn boxes_with(property: &str, list: &str, items: &[Value]) -> Scene {
    let user =
        |index| node(json!({}), json!({"collider": {"geometry": {"shape": BOX}, property: index}}));
    let mut document = document((0..items.len()).map(user).chain([solid(json!({}), BOX)]));
    resources(&mut document)[list] = json!(items);
    read(&document)
}

#[test]
fn materials_have_the_extensions_defaults_and_rules() {
    let items = [
        json!({}),
        json!({"restitution": 0.5, "frictionCombine": "minimum", "restitutionCombine": "multiply"}),
        json!({"staticFriction": 0.9, "dynamicFriction": 0.2, "restitution": 1.5, "frictionCombine": "maximum"}),
    ];
    let scene = boxes_with("physicsMaterial", "physicsMaterials", &items);
    let plain = Material::default().friction(0.6);
    let expected = [
        plain,
        plain.restitution(0.5).friction_rule(MixRule::Minimum).restitution_rule(MixRule::Multiply),
        plain.friction(0.2).static_friction(0.9).restitution(1.0).friction_rule(MixRule::Maximum),
        plain,
    ];
    let found: Vec<_> = scene.bodies.iter().map(|body| body.def.colliders[0].material).collect();
    assert_eq!(found, expected);
    assert_warns(&scene, &[("node 2", "restitution, 1.5")]);
}

#[test]
fn colliders_meet_when_each_accepts_the_other() {
    let items = [
        json!({"collisionSystems": ["land"]}),
        json!({"collisionSystems": ["debris"], "collideWithSystems": ["land", "unused"]}),
        json!({"collisionSystems": ["ghost"], "notCollideWithSystems": ["land"]}),
        json!({"collisionSystems": ["ghost"], "collideWithSystems": []}),
    ];
    let scene = boxes_with("collisionFilter", "collisionFilters", &items);
    let filters: Vec<_> = scene.bodies.iter().map(|body| body.def.colliders[0].filter).collect();
    let row = |one: &Filter| -> String {
        filters.iter().map(|&other| if one.meets(other) { 'x' } else { '.' }).collect()
    };
    assert_eq!(
        Vec::from_iter(filters.iter().map(row)),
        ["xx..x", "x...x", "..x.x", ".....", "xxx.x"]
    );
    assert_eq!(filters[4], Filter::default());
    assert_eq!(scene.collision_group("debris"), Some(filters[1].groups));
    assert_eq!(scene.collision_group("unused"), None);
}

#[test]
fn thirty_one_collision_systems_fit() {
    let items: Vec<_> =
        (0..32).map(|index| json!({"collisionSystems": [format!("s{index}")]})).collect();
    let scene = boxes_with("collisionFilter", "collisionFilters", &items[..31]);
    assert_eq!(scene.collision_group("s30"), Some(1 << 31));

    let mut document = document([solid(json!({}), BOX)]);
    resources(&mut document)["collisionFilters"] = json!(items);
    assert_refused(
        document.to_string(),
        "31 collision systems that fit: the first too many is \"s31\"",
    );
}

#[test]
fn triggers_are_sensors_on_their_bodies() {
    let trigger = || json!({"trigger": {"geometry": {"shape": SPHERE}}});
    let scene = read(&document([
        moving(json!({"children": [1]}), json!({})),
        node(json!({"children": [2, 3]}), json!({"trigger": {"nodes": [2, 3]}})),
        node(json!({}), trigger()),
        node(json!({}), trigger()),
        node(json!({}), trigger()),
    ]));
    let sensors = |body: usize| {
        Vec::from_iter(scene.bodies[body].def.colliders.iter().map(|part| part.sensor))
    };
    assert_eq!((sensors(0), sensors(1)), (vec![false, true, true], vec![true]));
    assert_warns(&scene, &[("node 1", "compound trigger")]);
}
