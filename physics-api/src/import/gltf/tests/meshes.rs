//! Colliders that are made from meshes, and the buffers that hold those.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::*;

/// A tetrahedron with a right angle at the origin, and a vertex that no triangle uses.
pub const POINTS: [[f32; 3]; 5] =
    [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 2.0, 0.0], [0.0, 0.0, 3.0], [9.0; 3]];
pub const INDICES: [u8; 12] = [0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3];

pub fn buffer() -> Vec<u8> {
    POINTS.as_flattened().iter().flat_map(|number| number.to_le_bytes()).chain(INDICES).collect()
}

pub fn embed(document: &mut Value, bytes: &[u8]) {
    let uri = format!("data:application/octet-stream;base64,{}", STANDARD.encode(bytes));
    document["buffers"] = json!([{"uri": uri, "byteLength": bytes.len()}]);
}

/// A document with these nodes, whose mesh 0 is the tetrahedron.
pub fn model(nodes: impl IntoIterator<Item = Value>) -> Value {
    let mut document = document(nodes);
    document["meshes"] = json!([{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}]);
    document["accessors"] = json!([
        {"bufferView": 0, "componentType": 5126, "count": 5, "type": "VEC3"},
        {"bufferView": 1, "componentType": 5121, "count": 12, "type": "SCALAR"},
    ]);
    document["bufferViews"] =
        json!([{"buffer": 0, "byteLength": 60}, {"buffer": 0, "byteOffset": 60, "byteLength": 12}]);
    embed(&mut document, &buffer());
    document
}

fn made_of(properties: Value, geometry: Value) -> Value {
    node(properties, json!({"collider": {"geometry": geometry}}))
}

pub fn plain() -> Value {
    model([made_of(json!({}), json!({"mesh": 0}))])
}

pub fn triangle_count(scene: &Scene) -> usize {
    match scene.bodies[0].def.colliders[0].shape.geometry() {
        Geometry::Mesh(mesh) => mesh.solid_triangles().count(),
        other => panic!("{other:?} is no mesh"),
    }
}

#[test]
fn a_mesh_and_its_hull_are_scaled_mirrored_and_placed_by_their_node() {
    for convex in [false, true] {
        let place = json!({"mesh": 0, "scale": [2, -1, 1], "translation": [10, 0, 0]});
        let scene = read(&model([made_of(place, json!({"node": 0, "convexHull": convex}))]));
        let def = &scene.bodies[0].def;
        assert_eq!(def.colliders[0].shape.geometry().has_volume(), convex);
        assert_near(extent(def, 0).min, [10.0, -2.0, 0.0]);
        assert_near(extent(def, 0).max, [12.0, 0.0, 3.0]);
        assert_warns(&scene, &[]);
    }
}

#[test]
fn a_named_node_brings_its_children_but_not_its_own_transform() {
    let scene = read(&model([
        made_of(json!({"scale": [2, 2, 2]}), json!({"node": 1})),
        json!({"mesh": 0, "children": [2, 3], "translation": [50, 0, 0]}),
        json!({"mesh": 0, "translation": [0, 5, 0]}),
        json!({"mesh": 0, "scale": [0, 0, 0]}),
    ]));
    assert_eq!(triangle_count(&scene), 8);
    assert_near(extent(&scene.bodies[0].def, 0).max, [2.0, 14.0, 6.0]);
    assert_warns(&scene, &[("node 0", "not that node's transform")]);
}

#[test]
fn copies_of_one_size_share_their_shape() {
    let places = [json!({}), json!({"rotation": turn(Vec3::Y, 31.0)}), json!({"scale": [1, 2, 1]})];
    let scene = read(&model(places.map(|place| made_of(place, json!({"mesh": 0})))));
    let id = |body: usize| scene.bodies[body].def.colliders[0].shape.id();
    assert!(id(0) == id(1) && id(0) != id(2));
}

#[test]
fn only_dynamic_bodies_and_triggers_need_decomposition() {
    let part = json!({"geometry": {"mesh": 0}});
    let driven = json!({"motion": {"isKinematic": true}, "collider": part});
    assert_eq!(triangle_count(&read(&model([node(json!({}), driven)]))), 4);
    for physics in [json!({"motion": {}, "collider": part}), json!({"trigger": part})] {
        let document = model([node(json!({}), physics)]);
        if cfg!(feature = "decompose") {
            let scene = read(&document);
            assert_warns(&scene, &[("node 0", "decomposed into its convex hull")]);
            assert_near(extent(&scene.bodies[0].def, 0).max, [1.0, 2.0, 3.0]);
        } else {
            assert_refused(document.to_string(), "the feature `decompose` (node 0)");
        }
    }
}

#[test]
fn a_flat_hull_is_thickened() {
    let flat = made_of(json!({"scale": [1, 0, 1]}), json!({"mesh": 0, "convexHull": true}));
    let scene = read(&model([flat]));
    assert_near(extent(&scene.bodies[0].def, 0).max, [1.0, 0.001, 3.0]);
    assert_warns(&scene, &[("node 0", "thickened")]);
}

#[test]
fn strips_fans_and_bare_vertices_make_triangles() {
    for (mode, count, triangles) in [(4, 3, 1), (5, 5, 3), (6, 4, 2)] {
        let mut document = plain();
        document["accessors"][0]["count"] = json!(count);
        document["meshes"][0]["primitives"] = json!([
            {"attributes": {"POSITION": 0}, "mode": mode},
            {"attributes": {"POSITION": 0}, "mode": 1},
        ]);
        let scene = read(&document);
        assert_eq!(triangle_count(&scene), triangles);
        assert_warns(&scene, &[("node 0", "lines of its mesh are ignored")]);
    }
}

/// Quantized, interleaved positions, with a sparse morph target that moves vertex 1 along X.
fn intricate() -> Value {
    let mut document = plain();
    let points = [[0, 0, 0, 7], [32767, 0, 0, 7], [0, -32767, 0, 7], [0, 0, 32767, 7_i16]];
    let mut bytes = buffer();
    bytes.extend(points.as_flattened().iter().flat_map(|number| number.to_le_bytes()));
    embed(&mut document, &bytes);
    let view = json!({"buffer": 0, "byteOffset": 72, "byteLength": 30, "byteStride": 8});
    document["bufferViews"].as_array_mut().unwrap().push(view);
    document["accessors"][0] = json!({"bufferView": 2, "componentType": 5122, "normalized": true, "count": 4, "type": "VEC3"});
    let sparse = json!({
        "count": 1,
        "indices": {"bufferView": 1, "byteOffset": 2, "componentType": 5121},
        "values": {"bufferView": 0, "byteOffset": 12},
    });
    let shifts = json!({"componentType": 5126, "count": 4, "type": "VEC3", "sparse": sparse});
    document["accessors"].as_array_mut().unwrap().push(shifts);
    document["meshes"][0]["primitives"][0]["targets"] = json!([{"POSITION": 2}]);
    document["meshes"][0]["weights"] = json!([0.5]);
    document
}

#[test]
fn quantized_and_morphed_meshes_are_read() {
    let found = extent(&read(&intricate()).bodies[0].def, 0);
    assert_near(found.min, [0.0, -1.0, 0.0]);
    assert_near(found.max, [1.5, 0.0, 1.0]);
    assert_survives_odd_values(&intricate());
}

#[test]
fn a_buffer_is_embedded_in_a_chunk_or_beside_the_file() {
    let (mut document, expected) = (plain(), read(&plain()).bodies);
    document["buffers"] = json!([{"byteLength": 72}, {"uri": "unused.bin", "byteLength": 9}]);
    let (json, word) = (document.to_string(), |number: usize| (number as u32).to_le_bytes());
    let header = [*b"glTF", word(2), word(100 + json.len()), word(json.len()), *b"JSON"];
    let glb = [header.as_flattened(), json.as_bytes(), &word(72), b"BIN\0", &buffer()].concat();
    assert_eq!(Scene::from_bytes("test.glb", &glb).unwrap().bodies, expected);

    let folder = tempfile::tempdir().unwrap();
    document["buffers"][0]["uri"] = json!("the%20data\\f%C3%BBt.bin");
    std::fs::create_dir(folder.path().join("the data")).unwrap();
    std::fs::write(folder.path().join("level.gltf"), document.to_string()).unwrap();
    let load = || Scene::load(folder.path().join("level.gltf"));
    assert!(load().unwrap_err().to_string().contains("\"the data/fût.bin\", which cannot be read"));
    std::fs::write(folder.path().join("the data/fût.bin"), buffer()).unwrap();
    assert_eq!(load().unwrap().bodies, expected);
    assert_refused(document.to_string(), "use `Scene::load`");
}

#[test]
fn broken_mesh_data_is_named_with_the_cause() {
    let cases = [
        ("/buffers/0/uri", json!("/level.bin"), "only relative paths"),
        ("/buffers/0/uri", json!("file:level.bin"), "only relative paths"),
        ("/buffers/0/uri", json!("data:;base64,!!"), "node 0: buffer 0 has broken base64"),
        ("/buffers/0/uri", json!(null), "buffer 0 has no uri"),
        ("/buffers/0/byteLength", json!(99), "it has 72 of 99 bytes"),
        ("/bufferViews/1/byteLength", json!(13), "buffer view 1 runs past the end"),
        ("/accessors/0/count", json!(6), "accessor 0 runs past the end of buffer view 0"),
        ("/accessors/0/count", json!(4e9), "it is too large"),
        ("/accessors/0/count", json!(3), "mesh 0 has the index 3, but 3 vertices"),
        ("/accessors/1/count", json!(11), "no whole triangle"),
        ("/accessors/0/type", json!("VEC2"), "but mesh 0 needs VEC3"),
        ("/accessors/0/componentType", json!(1), "unknown componentType 1"),
        ("/meshes/0/primitives", json!([]), "node 0: its geometry has no triangles"),
    ];
    for (place, value, words) in cases {
        let mut document = plain();
        *document.pointer_mut(place).unwrap() = value;
        assert_refused(document.to_string(), words);
    }
    let (mut document, mut bytes) = (plain(), buffer());
    bytes[..4].copy_from_slice(&f32::NAN.to_le_bytes());
    embed(&mut document, &bytes);
    assert_refused(document.to_string(), "node 0: vertices is [NaN");
}
