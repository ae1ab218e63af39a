//! Joints.

use super::*;
use crate::{Freedom, JointAxis, JointKind, JointPlacement, Limits, Motor, Spring};

/// A fixed box, and a moving one that hangs a metre below it by a joint of this `description`.
pub fn hanging(description: Value) -> Value {
    let link = json!({"joint": {"connectedNode": 3, "joint": 0}});
    let mut document = document([
        solid(json!({"children": [1]}), BOX),
        node(json!({"name": "Hook", "translation": [0, -0.5, 0]}), link),
        moving(json!({"children": [3], "translation": [0, -1, 0]}), json!({})),
        json!({"translation": [0, 0.5, 0]}),
    ]);
    resources(&mut document)["physicsJoints"] = json!([description]);
    document
}

pub fn lock(kind: &str, axes: &[usize]) -> Value {
    json!({kind: axes, "min": 0, "max": 0})
}

fn pivot() -> Value {
    lock("linearAxes", &[0, 1, 2])
}

#[test]
fn a_joint_holds_the_bodies_that_its_two_nodes_are_on() {
    let mut document = hanging(json!({"limits": [pivot()]}));
    let joint = read(&document).joints.remove(0);
    assert_eq!((&*joint.node.name, joint.bodies), ("Hook", [Some(0), Some(1)]));
    let frames = [-0.5, 0.5].map(|height| (Vec3::Y * height).into());
    assert_eq!((joint.def.placement, joint.def.collide), (JointPlacement::Frames(frames), false));

    document["nodes"][0] = json!({"children": [1], "translation": [2, 0, 0]});
    let joint = read(&document).joints.remove(0);
    let frames = [Vec3::new(2.0, -0.5, 0.0).into(), frames[1]];
    assert_eq!(
        (joint.bodies, joint.def.placement),
        ([None, Some(0)], JointPlacement::Frames(frames))
    );
}

#[test]
fn limits_become_the_plainest_kind_with_its_main_axis_as_x() {
    let upright = lock("angularAxes", &[0, 1, 2]);
    let cone = json!({"angularAxes": [0, 1], "max": 0.5});
    let rope = json!({"linearAxes": [0, 1, 2], "min": 0, "max": 2});
    let cases = [
        (json!([pivot(), upright]), JointKind::Fixed, Vec3::X),
        (json!([pivot()]), JointKind::Ball, Vec3::X),
        (json!([pivot(), cone]), JointKind::Ball, Vec3::Z),
        (json!([pivot(), lock("angularAxes", &[0, 2])]), JointKind::Hinge, Vec3::Y),
        (json!([lock("linearAxes", &[0, 1]), upright]), JointKind::Slider, Vec3::Z),
        (json!([rope]), JointKind::Distance, Vec3::X),
        (json!([lock("linearAxes", &[1])]), JointKind::SixAxis, Vec3::X),
    ];
    for (limits, kind, axis) in cases {
        let scene = read(&hanging(json!({"limits": limits})));
        let JointPlacement::Frames(frames) = scene.joints[0].def.placement else { panic!() };
        assert_eq!((scene.joints[0].def.kind, &scene.warnings[..]), (kind, &[][..]));
        assert_near(frames[1].rotation * Vec3::X, axis.into());
    }
}

#[test]
fn soft_limits_and_drives_keep_their_numbers_and_follow_a_mirror() {
    let mut document = hanging(json!({
        "limits": [{"linearAxes": [0], "min": -1, "max": 2, "stiffness": 50, "damping": 3}],
        "drives": [{"type": "linear", "mode": "acceleration", "axis": 0, "maxForce": 9,
                    "positionTarget": 1, "stiffness": 4, "velocityTarget": 0.5, "damping": 2}],
    }));
    for (sign, lower, upper) in [(1.0, -1.0, 2.0), (-1.0, -2.0, 1.0)] {
        document["nodes"][1]["scale"] = json!([sign, 1, 1]);
        let expected = Freedom::FREE
            .limits(Limits::new(lower, upper).soft(Spring::new(50.0, 3.0)))
            .motor(Motor::position(sign, Spring::per_mass(4.0, 2.0), 9.0).speed(0.5 * sign));
        assert_eq!(read(&document).joints[0].def.freedoms[JointAxis::X], expected);
    }
}

#[test]
fn frames_that_coincide_in_the_file_do_so_however_their_mirrors_are_written() {
    let mut document = hanging(json!({"limits": [pivot(), lock("angularAxes", &[0, 1, 2])]}));
    // Both are a mirror in X.
    document["nodes"][1]["scale"] = json!([-1, 1, 1]);
    document["nodes"][3]["scale"] = json!([-1, -1, -1]);
    document["nodes"][3]["rotation"] = json!(turn(Vec3::X, 180.0));
    let JointPlacement::Frames(frames) = read(&document).joints[0].def.placement else { panic!() };
    for axis in Vec3::AXES {
        assert_near(frames[1].rotation * axis, (frames[0].rotation * axis).into());
    }
}

#[test]
fn what_is_approximated_or_left_out_is_told() {
    let tube = hanging(json!({"limits": [{"linearAxes": [0, 1], "max": 1}]}));
    assert_warns(&read(&tube), &[("node 1 \"Hook\"", "a square stands in")]);
    let mut looped = hanging(json!({}));
    looped["nodes"][1]["extensions"]["KHR_physics_rigid_bodies"]["joint"]["connectedNode"] =
        json!(0);
    assert_warns(&read(&looped), &[("node 1 \"Hook\"", "on one body")]);
    assert_eq!(read(&looped).joints, []);
}

#[test]
fn a_limit_whose_min_is_above_its_max_frees_its_axes() {
    for kind in ["linearAxes", "angularAxes"] {
        for (free, locked) in [(&[1][..], &[0, 2][..]), (&[0, 2], &[1]), (&[0, 1, 2], &[])] {
            let inverted = json!({kind: free, "min": 1, "max": -1});
            let scene = read(&hanging(json!({"limits": [inverted, lock(kind, locked)]})));
            assert_eq!(
                scene.joints,
                read(&hanging(json!({"limits": [lock(kind, locked)]}))).joints
            );
            assert_warns(&scene, &[("node 1 \"Hook\"", "above its max, -1, so the axis is free")]);
        }
    }
}

#[test]
fn of_two_limits_that_do_not_overlap_the_first_holds() {
    for (kind, axes) in
        [("linearAxes", &[1][..]), ("angularAxes", &[1]), ("linearAxes", &[0, 1, 2])]
    {
        let limits =
            [[1.0, 1.5], [0.2, 0.5]].map(|[min, max]| json!({kind: axes, "min": min, "max": max}));
        let scene = read(&hanging(json!({"limits": limits})));
        assert_eq!(scene.joints, read(&hanging(json!({"limits": [limits[0]]}))).joints);
        assert_warns(&scene, &[("node 1 \"Hook\"", "do not overlap")]);
    }
}

#[test]
fn a_broken_joint_is_refused_by_its_node() {
    let limited = |limit| hanging(json!({"limits": [limit]})).to_string();
    assert_refused(limited(lock("linearAxes", &[3])), "\"Hook\": its joint names an axis other");
    for (field, words) in [("joint", "refers to joint 9"), ("connectedNode", "refers to node 9")] {
        let mut document = hanging(json!({}));
        document["nodes"][1]["extensions"]["KHR_physics_rigid_bodies"]["joint"][field] = json!(9);
        assert_refused(document.to_string(), words);
    }
}
