//! Physics extensions that are not read.

use super::*;

#[test]
fn a_file_that_is_refused_names_them() {
    let mut unknown = document([json!({"extensions": {"MSFT_rigid_bodies": {}}})]);
    unknown["extensionsUsed"] = json!(["MSFT_collision_primitives", "KHR_lights_punctual"]);
    let names = "cannot read: \"MSFT_collision_primitives\", \"MSFT_rigid_bodies\"";
    assert_refused(unknown.to_string(), names);

    // An earlier draft of the extension that is read, whose colliders have other fields.
    let mut earlier = document([node(json!({}), json!({"collider": {"shape": 0}}))]);
    earlier["extensions"]["KHR_collision_shapes"] = json!({});
    assert_refused(earlier.to_string(), "cannot read: \"KHR_collision_shapes\"");
}

#[test]
fn a_file_that_loads_warns_of_them_and_of_no_other_extension() {
    let extensions = json!({"OMI_vehicle_wheel": {}, "KHR_lights_punctual": {}});
    let mut document = document([solid(json!({}), BOX), json!({"extensions": extensions})]);
    document["extensionsUsed"] =
        json!(["ACME_Physics", "OMI_vehicle_wheel", "KHR_implicit_shapes"]);
    assert_warns(&read(&document), &[("", "ACME_Physics"), ("node 1", "OMI_vehicle_wheel")]);
}

#[test]
fn of_two_descriptions_that_of_khronos_is_read() {
    let omi = json!({"extensions": {"OMI_physics_body": {"motion": {"type": "dynamic"}}}});
    let scene = read(&document([solid(omi, BOX)]));
    assert_eq!(scene.bodies[0].def.kind, crate::BodyKind::Fixed);
    assert_warns(&scene, &[("node 0", "\"OMI_physics_body\" is ignored")]);
}
