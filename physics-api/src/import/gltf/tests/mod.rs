//! Documents that the tests write themselves, and what must come of them.

mod adding;
mod broken;
mod compressed;
mod files;
mod instancing;
mod joints;
mod meshes;
mod omi;
mod paths;
mod placement;
#[cfg(feature = "native")]
mod playing;
mod properties;
mod round;
mod unread;
mod visible;

use glam::Vec3;
use serde_json::{Value, json};

use crate::import::Scene;
use crate::{BodyDef, Geometry};

const SPHERE: usize = 0;
const BOX: usize = 1;
const CAPSULE: usize = 2;

/// A document with these nodes, no scene, and a sphere, a box and a capsule of the default sizes.
fn document(nodes: impl IntoIterator<Item = Value>) -> Value {
    let shapes = json!([{"type": "sphere"}, {"type": "box", "box": {}}, {"type": "capsule"}]);
    json!({
        "asset": {"version": "2.0"},
        "nodes": Vec::from_iter(nodes),
        "extensions": {"KHR_implicit_shapes": {"shapes": shapes}},
    })
}

fn shapes(document: &mut Value) -> &mut Value {
    &mut document["extensions"]["KHR_implicit_shapes"]["shapes"]
}

fn resources(document: &mut Value) -> &mut Value {
    &mut document["extensions"]["KHR_physics_rigid_bodies"]
}

/// `properties`, with `physics` as its extension.
fn node(mut properties: Value, physics: Value) -> Value {
    properties["extensions"]["KHR_physics_rigid_bodies"] = physics;
    properties
}

/// A node that has a collider and no motion.
fn solid(properties: Value, shape: usize) -> Value {
    node(properties, json!({"collider": {"geometry": {"shape": shape}}}))
}

/// A node that has a box and this motion.
fn moving(properties: Value, motion: Value) -> Value {
    node(properties, json!({"motion": motion, "collider": {"geometry": {"shape": BOX}}}))
}

/// The quaternion that turns about `axis` by `degrees`.
fn turn(axis: Vec3, degrees: f32) -> [f32; 4] {
    glam::Quat::from_axis_angle(axis, degrees.to_radians()).to_array()
}

fn read(document: &Value) -> Scene {
    Scene::from_bytes("test.gltf", document.to_string().as_bytes()).unwrap()
}

/// The only body of a document with these nodes, which gives no warning.
fn only_body(nodes: impl IntoIterator<Item = Value>) -> BodyDef {
    let mut scene = read(&document(nodes));
    assert_eq!((scene.bodies.len(), &scene.warnings[..]), (1, &[][..]));
    scene.bodies.remove(0).def
}

fn box_size(def: &BodyDef, collider: usize) -> Vec3 {
    match *def.colliders[collider].shape.geometry() {
        Geometry::Cuboid { half_size, .. } => 2.0 * half_size,
        ref other => panic!("{other:?} is no box"),
    }
}

#[track_caller]
fn assert_near(found: Vec3, expected: [f32; 3]) {
    assert!(found.abs_diff_eq(expected.into(), 1e-5), "{found} is not {expected:?}");
}

/// Each warning starts with its node, or has none if that is empty, and has its words.
#[track_caller]
fn assert_warns(scene: &Scene, expected: &[(&str, &str)]) {
    let warnings: Vec<_> = scene.warnings.iter().map(ToString::to_string).collect();
    assert_eq!(warnings.len(), expected.len(), "{warnings:?}");
    for (warning, (node, words)) in warnings.iter().zip(expected) {
        let is_placed = match *node {
            "" => !warning.starts_with("node "),
            node => warning.starts_with(&format!("{node}: ")),
        };
        assert!(is_placed && warning.contains(words), "{warning}");
    }
}

#[track_caller]
fn assert_refused(bytes: impl AsRef<[u8]>, words: &str) {
    let message = Scene::from_bytes("test.gltf", bytes.as_ref()).unwrap_err().to_string();
    assert!(message.starts_with("test.gltf: ") && message.contains(words), "{message}");
}

/// Every value of a `sound` document is replaced in turn by each odd one.
fn assert_survives_odd_values(sound: &Value) {
    fn pointers(value: &Value, at: String, found: &mut Vec<String>) {
        let items = value.as_array().into_iter().flatten().enumerate();
        let fields = value.as_object().into_iter().flatten();
        items.for_each(|(index, item)| pointers(item, format!("{at}/{index}"), found));
        fields.for_each(|(name, field)| pointers(field, format!("{at}/{name}"), found));
        found.push(at);
    }
    let mut places = Vec::new();
    pointers(sound, String::new(), &mut places);
    let odd = json!([0, -1, 1, 1e308, 1e-320, 1e30, null, "", [], {}, true]);
    for place in places {
        for value in odd.as_array().unwrap() {
            let mut document = sound.clone();
            *document.pointer_mut(&place).unwrap() = value.clone();
            assert_finite_or_refused(&document, format_args!("{place} = {value}"));
        }
    }
}

#[track_caller]
fn assert_finite_or_refused(document: &Value, change: std::fmt::Arguments<'_>) {
    let found = Scene::from_bytes("test.gltf", document.to_string().as_bytes());
    let bodies = format!("{:?}", found.map(|scene| scene.bodies).unwrap_or_default());
    assert!(!bodies.contains("NaN") && !bodies.contains("inf"), "{change}");
}

/// The box around a body's collider, in the world.
fn extent(def: &BodyDef, collider: usize) -> crate::Aabb {
    let (body, collider) = (crate::Pose::new(def.position, def.rotation), &def.colliders[collider]);
    collider.shape.bounds(&(body * collider.pose()))
}
