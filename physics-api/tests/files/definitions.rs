//! Definitions that a person writes, in JSON and RON.

use std::fmt::Debug;

use physics_api::{Buoyancy, Differential, Drag, Explosion, Thruster, Wing};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::*;

#[test]
fn a_crate_is_three_lines() {
    let collider = Shape::cuboid(Vec3::ONE);
    let expected = BodyDef::dynamic().collider(collider).position(Vec3::Y * 2.0).mass(50.0);
    let json = r#"{"colliders": [{"shape": {"Cuboid": {"size": [1, 1, 1]}}}],
                   "position": [0, 2, 0],
                   "mass": {"mass": 50}}"#;
    let ron = "BodyDef(colliders: [ColliderDef(shape: Cuboid(size: (1, 1, 1)))],
                       position: (0, 2, 0),
                       mass: (mass: Some(50)))";
    assert_eq!(serde_json::from_str::<BodyDef>(json).unwrap(), expected);
    assert_eq!(ron::from_str::<BodyDef>(ron).unwrap(), expected);
    assert_eq!(
        ron::from_str::<BodyDef>(&ron.replace("BodyDef", "").replace("ColliderDef", "")).unwrap(),
        expected
    );
    let refusal = ron::from_str::<BodyDef>(&ron.replace("(mass:", "(mas:")).unwrap_err();
    assert!(refusal.to_string().contains("`mas`"), "{refusal}");
}

#[test]
fn a_skeleton_goes_to_a_file_and_back() {
    let mut skeleton = Skeleton::humanoid(1.8, 75.0);
    let tail = BodyDef::dynamic().collider(Shape::tapered_capsule(0.05, 0.02, 0.4));
    let joint = BoneJoint::cone(0, Vec3::Y, 0.5).break_force(900.0);
    skeleton.add(Bone::new("tail", tail.collider(Shape::cone(0.03, 0.1))).joint(joint));
    let (json, ron) =
        (serde_json::to_string(&skeleton).unwrap(), ron::to_string(&skeleton).unwrap());
    assert_eq!(serde_json::from_str::<Skeleton>(&json).unwrap(), skeleton);
    assert_eq!(ron::from_str::<Skeleton>(&ron).unwrap(), skeleton);
}

/// The paths to all the objects in `value`.
fn objects(value: &Value, path: &str, found: &mut Vec<String>) {
    match value {
        Value::Array(items) => {
            (0..).zip(items).for_each(|(at, it)| objects(it, &format!("{path}/{at}"), found))
        }
        Value::Object(fields) => {
            // An enum is an object whose one key is a variant's name.
            found.extend(
                fields.keys().all(|key| key.starts_with(char::is_lowercase)).then(|| path.into()),
            );
            fields.iter().for_each(|(key, it)| objects(it, &format!("{path}/{key}"), found));
        }
        _ => {}
    }
}

/// `def` reads back from just its `needed` fields. Without one of those, or with a misspelt field at
/// any depth, it is refused by name.
fn check<T: Serialize + DeserializeOwned + PartialEq + Debug>(def: T, needed: &[&str]) {
    let (whole, read) = (json!(def), serde_json::from_value::<T>);
    let short = |left_out: &str| {
        Value::from_iter(
            needed.iter().filter(|&&key| key != left_out).map(|&key| (key, whole[key].clone())),
        )
    };
    assert_eq!(read(short("")).unwrap(), def);
    assert_eq!(rmp_serde::from_slice::<T>(&rmp_serde::to_vec(&def).unwrap()).unwrap(), def);
    for key in needed {
        assert_eq!(read(short(key)).unwrap_err().to_string(), format!("missing field `{key}`"));
    }
    check_misspelling(def);
}

fn check_misspelling<T: Serialize + DeserializeOwned + PartialEq + Debug>(def: T) {
    let (whole, mut paths) = (json!(def), Vec::new());
    assert_eq!(serde_json::from_value::<T>(whole.clone()).unwrap(), def);
    objects(&whole, "", &mut paths);
    for path in paths {
        let mut misspelt = whole.clone();
        misspelt.pointer_mut(&path).unwrap()["mas"] = json!(50);
        let refusal = serde_json::from_value::<T>(misspelt).expect_err(&path).to_string();
        assert!(refusal.starts_with("unknown field `mas`"), "{path}: {refusal}");
    }
}

#[test]
fn omitted_fields_take_their_defaults_and_misspelt_ones_are_refused() {
    let (body, ball) =
        (world(BACKENDS[0]).add_body(BodyDef::dynamic()).unwrap(), Shape::sphere(0.5));
    check(WorldDef::default(), &[]);
    check(BodyDef::dynamic(), &[]);
    check(ColliderDef::new(ball.clone()), &["shape"]);
    check(JointDef::fixed(Attachment::World, body), &["kind", "attachments"]);
    check(CharacterDef::new([ball]), &["colliders"]);
    check(VehicleDef::default(), &[]);
    check(WheelDef::new(Vec3::X, 0.3), &["position", "radius"]);
    check(Differential::new(2, 3), &["wheels"]);
    check(Controls::default(), &[]);
    check(Pose::IDENTITY, &[]);
    check(Spring::new(3.0, 1.0), &["stiffness", "damping"]);
    check(Limits::new(-1.0, 2.0), &["lower", "upper"]);
    check(Motor::velocity(0.0, 5.0), &["max_effort"]);
    check(Thruster::new(Vec3::Y), &["force"]);
    check(Drag::new(2.0), &["area"]);
    check(Wing::new(2.0, Vec3::X), &["area", "position"]);
    check(Buoyancy::new(1.0), &["level"]);
    check(Explosion::new(Vec3::X, 2.0, 3.0), &["center", "radius", "impulse"]);
    check_misspelling(VehicleDef::car(2.6, 1.5, 0.32));
    let motor = Motor::spring(0.5, Spring::new(3.0, 1.0));
    check_misspelling(
        JointDef::hinge(Attachment::World, body, Vec3::X, Vec3::Y).limits(0.0, 1.0).motor(motor),
    );
}
