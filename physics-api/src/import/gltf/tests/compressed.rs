//! Meshes that are compressed with meshopt or Draco.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::meshes::{INDICES, POINTS, embed, plain};
use super::*;

/// The tests' tetrahedron, as `gltfpack -cc` 1.3 writes it.
const GLTFPACK: &str = "oAEPAAAAqqkBDwAAACopATwAAACrrAE8AAAAVFMBAQAAAAEDAAAAfgAAAAAAAAAAAAAAAAAAAAAAAAAA\
                        AAAAAAAAAAAAAAAAAAAAAOHwIBECAHaHVmd4qYZliWiYAWkAAAAAAA==";
/// The same from Google's Draco 1.5.7, by its Edgebreaker method and its sequential one.
const DRACO: [&str; 2] = [
    "RFJBQ08CAgEBAAAABAQAAwAAAS8BARAB/wAAAQAJAwAAAgEBAQAPAwEQLwEwAwBQggQAVlUBAABgVQEAVZVVBQAAAAAA\
     AP8/AAAAAAAAAAAAAAAAAAAAAEBADg==",
    "RFJBQ08CAgEAAAAEBAEAAgEAAQMAAwIBAgMBAQAJAwAAAgABAQAPAwEQLwEwAwBQglBVAQAAIFVdVQEAAIBVDQAAAAAA\
     AP8/AAAAAAAAAAAAAAAAAAAAAEBADg==",
];

fn bytes(base64: &str) -> Vec<u8> {
    STANDARD.decode(base64).unwrap()
}

/// A collider whose two buffer views are in `bytes`, compressed as they say.
fn with_meshopt(bytes: &[u8], extension: &str, views: [Value; 2]) -> Value {
    let mut document = plain();
    embed(&mut document, bytes);
    document["buffers"].as_array_mut().unwrap().push(json!({"byteLength": 4096}));
    document["bufferViews"] = Value::from_iter(views.map(|view| {
        let stride = view["byteStride"].as_u64().unwrap();
        let length = stride * view["count"].as_u64().unwrap();
        json!({"buffer": 1, "byteLength": length, "byteStride": stride, "extensions": {extension: view}})
    }));
    document["accessors"][1]["componentType"] = json!(5123);
    document
}

fn from_gltfpack(bytes: &[u8]) -> Value {
    let views = [
        json!({"buffer": 0, "byteLength": 74, "byteStride": 8, "mode": "ATTRIBUTES", "count": 4}),
        json!({"buffer": 0, "byteOffset": 76, "byteLength": 21, "byteStride": 2,
               "mode": "TRIANGLES", "count": 12}),
    ];
    let mut document = with_meshopt(bytes, "EXT_meshopt_compression", views);
    document["accessors"][0] =
        json!({"bufferView": 0, "componentType": 5123, "count": 4, "type": "VEC3"});
    document["nodes"][0]["scale"] = json!(vec![3.0 / 16383.0; 3]);
    document
}

fn from_draco(bytes: &[u8]) -> Value {
    let mut document = plain();
    embed(&mut document, bytes);
    document["bufferViews"] = json!([{"buffer": 0, "byteLength": bytes.len()}]);
    document["accessors"] = json!([
        {"componentType": 5126, "count": 4, "type": "VEC3"},
        {"componentType": 5125, "count": 12, "type": "SCALAR"},
    ]);
    document["meshes"][0]["primitives"][0]["extensions"] =
        json!({"KHR_draco_mesh_compression": {"bufferView": 0, "attributes": {"POSITION": 0}}});
    document
}

/// The mesh has each face of the tetrahedron, to within the step of 14-bit positions.
#[track_caller]
fn assert_tetrahedron(document: &Value) {
    let scene = read(document);
    let Geometry::Mesh(mesh) = scene.bodies[0].def.colliders[0].shape.geometry() else { panic!() };
    let original = |at: u32| {
        let vertex = mesh.vertices()[at as usize];
        POINTS.iter().position(|&point| vertex.abs_diff_eq(point.into(), 2e-4)).unwrap() as u8
    };
    let sorted = |mut faces: Vec<[u8; 3]>| {
        faces.iter_mut().for_each(|face| face.sort_unstable());
        faces.sort_unstable();
        faces
    };
    let found = mesh.triangles().iter().map(|face| face.map(original)).collect();
    assert_eq!(sorted(found), sorted(INDICES.as_chunks().0.to_vec()));
}

#[test]
fn a_compressed_mesh_loads_or_names_the_feature_that_it_needs() {
    let cases = [
        (from_gltfpack(&bytes(GLTFPACK)), cfg!(feature = "meshopt"), "`meshopt` (node 0)"),
        (from_draco(&bytes(DRACO[0])), cfg!(feature = "draco"), "`draco` (node 0)"),
        (from_draco(&bytes(DRACO[1])), cfg!(feature = "draco"), "`draco` (node 0)"),
    ];
    for (scene, is_built_in, words) in cases {
        let mut model = scene.clone();
        model["nodes"][0]["extensions"] = json!({});
        model["nodes"][0]["mesh"] = json!(0);
        for document in [scene, model] {
            if is_built_in {
                assert_tetrahedron(&document);
            } else {
                assert_refused(document.to_string(), words);
            }
        }
    }
}

#[cfg(feature = "meshopt")]
#[test]
fn meshopt_is_read_in_each_mode_and_version_and_with_its_filter_for_positions() {
    fn interleaved<const WORDS: usize>(word: fn(f32) -> u32, version: i32) -> (Vec<u8>, usize) {
        let vertices = POINTS.map(|at| std::array::from_fn::<_, WORDS, _>(|n| word(at[n % 3])));
        (meshopt::encode_vertex_buffer_level(&vertices, 2, Some(version)).unwrap(), 4 * WORDS)
    }
    // An exponent of −4 in the top byte, and a mantissa below it.
    let exponential = |number: f32| 0xFC00_0000 | (16.0 * number) as u32;
    let vertices = [
        (interleaved::<3>(f32::to_bits, 0), "NONE"),
        (interleaved::<64>(f32::to_bits, 1), "NONE"),
        (interleaved::<3>(exponential, 1), "EXPONENTIAL"),
    ];
    let corners = INDICES.map(u32::from);
    let indices = [
        (meshopt::encode_index_buffer(&corners, 5).unwrap(), "TRIANGLES"),
        (meshopt::encode_index_sequence(&corners, 5).unwrap(), "INDICES"),
    ];
    for ((vertices, stride), filter) in &vertices {
        for (indices, mode) in &indices {
            for (size, component) in [(2, 5123), (4, 5125)] {
                let views = [
                    json!({"buffer": 0, "byteLength": vertices.len(), "byteStride": stride,
                           "mode": "ATTRIBUTES", "filter": filter, "count": 5}),
                    json!({"buffer": 0, "byteOffset": vertices.len(), "byteLength": indices.len(),
                           "byteStride": size, "mode": mode, "count": 12}),
                ];
                let bytes = [&vertices[..], indices].concat();
                let mut document = with_meshopt(&bytes, "KHR_meshopt_compression", views);
                document["accessors"][1]["componentType"] = json!(component);
                assert_tetrahedron(&document);
            }
        }
    }
}

#[cfg(feature = "meshopt")]
#[test]
fn broken_meshopt_data_is_named_with_the_cause() {
    for (view, field, value, words) in [
        (0, "count", json!(1e8), "buffer view 0 has too little meshopt data"),
        (0, "byteStride", json!(6), "4 ATTRIBUTES of 6 bytes"),
        (0, "byteStride", json!(260), "of 260 bytes"),
        (0, "filter", json!("OCTAHEDRAL"), "the filter OCTAHEDRAL"),
        (0, "byteLength", json!(70), "buffer view 0 has broken meshopt data"),
        (1, "count", json!(11), "11 TRIANGLES"),
        (1, "byteOffset", json!(99), "buffer view 1 runs past the end"),
    ] {
        let mut document = from_gltfpack(&bytes(GLTFPACK));
        document["bufferViews"][view]["extensions"]["EXT_meshopt_compression"][field] = value;
        assert_refused(document.to_string(), words);
    }
}

#[cfg(feature = "draco")]
#[test]
fn broken_draco_data_is_named_with_the_cause() {
    let id = "/meshes/0/primitives/0/extensions/KHR_draco_mesh_compression/attributes/POSITION";
    for (place, value, words) in [
        ("/bufferViews/0/byteLength", 40, "mesh 0 has Draco data that cannot be decoded"),
        ("/accessors/1/count", 9, "4 faces"),
        (id, 7, "mesh 0 has no positions"),
    ] {
        let mut document = from_draco(&bytes(DRACO[0]));
        *document.pointer_mut(place).unwrap() = json!(value);
        assert_refused(document.to_string(), words);
    }
}

#[test]
fn no_damage_to_a_compressed_mesh_causes_a_panic_or_a_body_that_is_not_finite() {
    let gltfpack: fn(&[u8]) -> Value = from_gltfpack;
    for (stream, wrap) in [(GLTFPACK, gltfpack), (DRACO[0], from_draco), (DRACO[1], from_draco)] {
        let sound = bytes(stream);
        assert_survives_odd_values(&wrap(&sound));
        for (place, flip) in (0..sound.len()).flat_map(|at| [1, 0x80, 0xFF].map(|it| (at, it))) {
            let mut damaged = sound.clone();
            damaged[place] ^= flip;
            assert_finite_or_refused(&wrap(&damaged), format_args!("byte {place} ^ {flip}"));
        }
    }
}
