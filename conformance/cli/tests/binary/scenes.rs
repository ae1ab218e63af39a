//! Scenes to run, and reading their motion back.

use physics_api::glam::{Quat, Vec3};
use serde_json::{Value, json};

pub const BALL: usize = 0;
pub const CUBE: usize = 1;

/// A document with these nodes. Its shapes are 1 m across.
pub fn scene(nodes: impl IntoIterator<Item = Value>) -> Value {
    let shapes = json!([{"type": "sphere"}, {"type": "box"}]);
    json!({
        "asset": {"version": "2.0"},
        "nodes": Vec::from_iter(nodes),
        "extensions": {"KHR_implicit_shapes": {"shapes": shapes}},
    })
}

/// A node with these `properties`, which is fixed if `motion` is null.
pub fn body(mut properties: Value, shape: usize, motion: Value) -> Value {
    let physics = &mut properties["extensions"]["KHR_physics_rigid_bodies"];
    physics["collider"] = json!({"geometry": {"shape": shape}});
    if !motion.is_null() {
        physics["motion"] = motion;
    }
    properties
}

/// A floor whose top is at a height of 0.
pub fn floor() -> Value {
    body(json!({"translation": [0, -0.5, 0], "scale": [40, 1, 40]}), CUBE, Value::Null)
}

/// A row of `simulate`, for a body whose name needs no quotes.
#[derive(Debug)]
pub struct Row {
    pub step: u64,
    pub body: u64,
    pub name: String,
    pub position: Vec3,
    pub rotation: Quat,
    pub linear: Vec3,
    pub angular: Vec3,
}

pub fn rows(csv: &str) -> Vec<Row> {
    let row = |line: &str| {
        let cells: Vec<_> = line.split(',').collect();
        let numbers: Vec<f32> = cells[3..].iter().map(|cell| cell.parse().unwrap()).collect();
        assert_eq!(numbers.len(), 13);
        Row {
            step: cells[0].parse().unwrap(),
            body: cells[1].parse().unwrap(),
            name: cells[2].to_owned(),
            position: Vec3::from_slice(&numbers),
            rotation: Quat::from_slice(&numbers[3..]),
            linear: Vec3::from_slice(&numbers[7..]),
            angular: Vec3::from_slice(&numbers[10..]),
        }
    };
    csv.lines().skip(1).map(row).collect()
}
