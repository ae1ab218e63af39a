//! Joints of both drafts, and as the add-on for Godot writes them.

use super::*;
use crate::import::gltf::tests::joints::{hanging, lock};
use crate::{Freedom, JointAxis, JointKind, JointPlacement, Limits, Motor, Spring};

/// The scene of [`hanging`]: a fixed box, and one that hangs a metre below it by the node "Hook".
fn hung(link: Value, lists: Value) -> Value {
    let hook = json!({"name": "Hook", "translation": [0, -0.5, 0],
                      "extensions": {"OMI_physics_joint": link}});
    let of_type = |kind| json!({"motion": {"type": kind}, "collider": {"shape": 0}});
    let mut document = omi([
        body(json!({"children": [1]}), of_type("static")),
        hook,
        body(json!({"children": [3], "translation": [0, -1, 0]}), of_type("dynamic")),
        json!({"translation": [0, 0.5, 0]}),
    ]);
    document["extensions"]["OMI_physics_joint"] = lists;
    document
}

fn described(description: Value) -> Value {
    hung(json!({"joint": 0, "connectedNode": 3}), json!({"physicsJoints": [description]}))
}

/// In the earlier draft.
fn constrained(constraints: &[Value]) -> Value {
    let listed = Vec::from_iter(0..constraints.len());
    hung(
        json!({"constraints": listed, "nodeA": 0, "nodeB": 2}),
        json!({"constraints": constraints}),
    )
}

fn from_godot(mut document: Value) -> Value {
    document["asset"]["generator"] = json!("Godot Engine v4.4.stable.official");
    document
}

/// A hinge about Z with a motor, with Godot's default bias, softness and relaxation.
fn godot_hinge() -> Value {
    from_godot(described(json!({
        "limits": [
            {"linearAxes": [0, 1, 2], "min": 0, "max": 0, "stiffness": 0.3},
            {"angularAxes": [0, 1], "min": 0, "max": 0, "stiffness": 0.3, "damping": 1},
        ],
        "drives": [{"type": "linear", "mode": "force", "axis": 2, "maxForce": 50, "velocityTarget": 1}],
    })))
}

#[test]
fn a_joint_is_the_same_as_in_the_extension_of_khronos() {
    let description = json!({
        "limits": [lock("linearAxes", &[0, 1, 2]),
                   {"angularAxes": [0, 1], "max": 0.5, "stiffness": 9, "damping": 2}],
        "drives": [{"type": "angular", "mode": "force", "axis": 2, "velocityTarget": 1, "damping": 3}],
    });
    let scene = read(&described(description.clone()));
    assert_eq!(scene.joints, read(&hanging(description)).joints);
    assert_warns(&scene, &[]);
}

#[test]
fn negative_means_infinite_and_a_drive_without_a_target_is_no_spring() {
    let scene = read(&described(json!({
        "limits": [{"linearAxes": [0], "min": -1, "max": 2, "stiffness": -1}],
        "drives": [{"type": "linear", "mode": "force", "axis": 0, "maxForce": -1,
                    "velocityTarget": 3, "stiffness": 5, "damping": 2}],
    })));
    let motor = Motor::position(0.0, Spring::new(0.0, 2.0), crate::limits::MAX_FORCE).speed(3.0);
    assert_eq!(
        scene.joints[0].def.freedoms[JointAxis::X],
        Freedom::between(-1.0, 2.0).motor(motor)
    );
}

#[test]
fn a_joint_of_the_earlier_draft_has_both_frames_at_its_node() {
    let mut document = constrained(&[json!({"linearAxes": [0, 1, 2]})]);
    let pin = hanging(json!({"limits": [lock("linearAxes", &[0, 1, 2])]}));
    assert_eq!(read(&document).joints, read(&pin).joints);

    document["nodes"][0]["translation"] = json!([2, 0, 0]);
    document["nodes"][1]["extensions"]["OMI_physics_joint"]["nodeA"] = json!(-1);
    let joint = read(&document).joints.remove(0);
    let frames = [Vec3::new(2.0, -0.5, 0.0).into(), Vec3::new(2.0, 0.5, 0.0).into()];
    assert_eq!(
        (joint.bodies, joint.def.placement),
        ([None, Some(1)], JointPlacement::Frames(frames))
    );
}

#[test]
fn a_constraint_limits_each_axis_alone_and_replaces_earlier_ones() {
    let scene = read(&constrained(&[
        json!({"linearAxes": [0, 1, 2]}),
        json!({"linearAxes": [0, 1], "lowerLimit": -1, "upperLimit": 2, "stiffness": 40}),
    ]));
    let soft = Freedom::FREE.limits(Limits::new(-1.0, 2.0).soft(Spring::new(40.0, 1.0)));
    let found = JointAxis::LINEAR.map(|axis| scene.joints[0].def.freedoms[axis]);
    assert_eq!(found, [soft, soft, Freedom::LOCKED]);
}

#[test]
fn a_joint_that_connects_to_no_node_holds_its_body_to_the_world() {
    let scene = read(&hung(json!({"joint": 0}), json!({"physicsJoints": [{}]})));
    assert_eq!(scene.joints[0].bodies, [Some(0), None]);
}

#[test]
fn the_joints_of_godot_are_hard_and_its_motors_turn() {
    let pin = constrained(&[json!({"linearAxes": [0, 1, 2], "stiffness": 0.3})]);
    assert_eq!(read(&from_godot(pin)).joints[0].def.kind, JointKind::Ball);

    let scene = read(&godot_hinge());
    let def = &scene.joints[0].def;
    assert_eq!(def.kind, JointKind::Hinge);
    assert_eq!(def.freedoms[JointAxis::AboutX], Freedom::FREE.motor(Motor::velocity(1.0, 50.0)));
    let hook = "node 1 \"Hook\"";
    assert_warns(&scene, &[(hook, "limits are hard"), (hook, "about that axis")]);
}

#[test]
fn a_lock_as_soft_as_those_of_godot_is_told_in_a_file_from_another_tool() {
    let mut rewritten = godot_hinge();
    rewritten["asset"]["generator"] = json!("glTF-Transform v4");
    let pin = |stiffness: f32| json!({"linearAxes": [0, 1, 2], "max": 0, "stiffness": stiffness});
    for document in [rewritten, constrained(&[pin(0.3)]), described(json!({"limits": [pin(16.0)]}))]
    {
        assert_warns(&read(&document), &[("node 1 \"Hook\"", "its joint is slack")]);
    }
    assert_warns(&read(&constrained(&[pin(1000.0)])), &[]);
}

#[test]
fn a_hinge_from_godot_turns_at_its_motors_speed_on_every_engine() {
    use crate::{AnyWorld, Body, World, WorldDef};
    for backend in AnyWorld::BACKENDS {
        let mut world = AnyWorld::new(WorldDef::default().backend(*backend)).unwrap();
        let arm = read(&godot_hinge()).add_to(&mut world).unwrap().bodies[1].1;
        (0..60).for_each(|_| world.step(1.0 / 60.0).unwrap());
        // It has turned 1 rad about Z, half a metre from the hook.
        let expected = Vec3::new(0.5 * 1_f32.sin(), -0.5 - 0.5 * 1_f32.cos(), 0.0);
        let found = world.body(arm).unwrap().position();
        assert!(found.distance(expected) < 0.02, "{backend}: {found}");
    }
}

#[test]
fn a_broken_joint_is_refused_by_its_node() {
    for (link, words) in [
        (json!({}), "\"Hook\": its OMI_physics_joint has neither"),
        (json!({"joint": 0}), "\"Hook\" refers to joint 0"),
        (json!({"constraints": [2]}), "\"Hook\" refers to constraint 2"),
        (json!({"constraints": [0], "nodeA": 9}), "\"Hook\" refers to node 9"),
        (json!({"constraints": [1], "nodeA": 2}), "an axis other than"),
    ] {
        let lists = json!({"constraints": [{"linearAxes": [0]}, {"angularAxes": [3]}]});
        assert_refused(hung(link, lists).to_string(), words);
    }
}

#[test]
fn no_single_odd_value_causes_a_panic_or_a_body_that_is_not_finite() {
    assert_survives_odd_values(&godot_hinge());
    assert_survives_odd_values(&constrained(&[json!({"linearAxes": [0], "upperLimit": 1})]));
}
