//! Meshes with GPU instances.

use super::meshes::{buffer, embed, model, triangle_count};
use super::*;

/// A document whose accessors 2, 3 and 4 place three instances. The second is stretched along X,
/// turned by 90° about Y and moved. The third is scaled to zero.
fn instanced(nodes: impl IntoIterator<Item = Value>) -> Value {
    let translations = [0.0, 0.0, 0.0, 5.0, 0.0, 0.0, 99.0, 99.0, 99.0];
    let scales = [1.0, 1.0, 1.0, 4.0, 1.0, 1.0, 0.0, 0.0, 0.0];
    let rotations = [0, 0, 0, 127, 0, 90, 0, 90, 0, 0, 0, 127];
    let floats = translations.into_iter().chain(scales).flat_map(f32::to_le_bytes);
    let mut document = model(nodes);
    embed(&mut document, &Vec::from_iter(buffer().into_iter().chain(floats).chain(rotations)));
    let view = json!({"buffer": 0, "byteOffset": 72, "byteLength": 84});
    document["bufferViews"].as_array_mut().unwrap().push(view);
    for (offset, component, kind) in [(0, 5126, "VEC3"), (72, 5120, "VEC4"), (36, 5126, "VEC3")] {
        document["accessors"].as_array_mut().unwrap().push(json!({
            "bufferView": 2, "byteOffset": offset, "componentType": component,
            "normalized": component == 5120, "count": 3, "type": kind,
        }));
    }
    document
}

fn shown(attributes: Value) -> Value {
    json!({"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": attributes}}})
}

fn all() -> Value {
    shown(json!({"TRANSLATION": 2, "ROTATION": 3, "SCALE": 4, "_ID": 1}))
}

#[test]
fn an_instance_is_scaled_turned_and_moved_and_then_placed_by_its_node() {
    let mut document = instanced([all()]);
    document["nodes"][0]["scale"] = json!([2, 1, 1]);
    let scene = read(&document);
    assert_eq!((triangle_count(&scene), &scene.warnings[..]), (8, &[][..]));
    assert_near(extent(&scene.bodies[0].def, 0).min, [0.0, 0.0, -4.0]);
    assert_near(extent(&scene.bodies[0].def, 0).max, [2.0 * (5.0 + 3.0), 2.0, 3.0]);
    assert_survives_odd_values(&document);
}

#[cfg(feature = "meshopt")]
#[test]
fn rotations_are_read_through_the_filter_that_gltfpack_gives_them() {
    use base64::Engine;
    let rotations = [0.0, -70.0, 0.0].map(|degrees| turn(Vec3::new(0.6, 0.8, 0.0), degrees));
    let filtered = meshopt::encode_filter_quat(&rotations, 16);
    let bytes = meshopt::encode_vertex_buffer(&filtered).unwrap();
    let text = base64::engine::general_purpose::STANDARD.encode(&bytes);
    let compressed = json!({"buffer": 1, "byteLength": bytes.len(), "byteStride": 8, "count": 3,
                            "mode": "ATTRIBUTES", "filter": "QUATERNION"});
    let mut document = instanced([shown(json!({"ROTATION": 3}))]);
    let buffer = json!({"uri": format!("data:;base64,{text}"), "byteLength": bytes.len()});
    let view = json!({"buffer": 1, "byteLength": 24,
                      "extensions": {"EXT_meshopt_compression": compressed}});
    document["buffers"].as_array_mut().unwrap().push(buffer);
    document["bufferViews"].as_array_mut().unwrap().push(view);
    document["accessors"][3] = json!({"bufferView": 3, "componentType": 5122, "normalized": true,
                                      "count": 3, "type": "VEC4"});
    let scene = read(&document);
    let Geometry::Mesh(mesh) = scene.bodies[0].def.colliders[0].shape.geometry() else { panic!() };
    let tip = glam::Quat::from_array(rotations[1]) * Vec3::new(0.0, 0.0, 3.0);
    assert!(mesh.vertices().iter().any(|vertex| vertex.abs_diff_eq(tip, 1e-3)));
}

#[test]
fn colliders_of_one_mesh_each_have_their_own_instances() {
    let nodes = [all(), shown(json!({"TRANSLATION": 2})), shown(json!({}))].into_iter().zip(0..);
    let scene = read(&instanced(
        nodes.map(|(it, index)| node(it, json!({"collider": {"geometry": {"node": index}}}))),
    ));
    let widths = scene.bodies.iter().map(|body| extent(&body.def, 0).max.x.round());
    assert_eq!(Vec::from_iter(widths), [8.0, 100.0, 1.0]);
}

#[test]
fn broken_or_countless_instances_are_refused() {
    let cases = [
        (
            "/accessors/4/count",
            json!(2),
            "node 0: the SCALE of its instances has 2 elements, not 3",
        ),
        ("/accessors/3/type", json!("VEC3"), "the ROTATION of its instances needs VEC4"),
        ("/accessors/3/byteOffset", json!(0), "instance 0 has a ROTATION that is no rotation"),
        ("/accessors/2/count", json!(10_000_000), "too large"),
    ];
    for (place, value, words) in cases {
        let mut document = instanced([all()]);
        *document.pointer_mut(place).unwrap() = value;
        assert_refused(document.to_string(), words);
    }
}
