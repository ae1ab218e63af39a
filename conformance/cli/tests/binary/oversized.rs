//! A file that claims more than the limits is refused before it takes up memory or time.

use std::fs::{self, File};
use std::process::Command;

use serde_json::{Value, json};

use crate::{FIXTURES, Folder, Run};

/// The run gets 256 MB of address space and 10 s of processor time, and is killed if it needs more.
#[track_caller]
fn assert_refused(folder: &Folder, words: &str) {
    let script = r#"ulimit -v 262144 && ulimit -t 10 && exec "$0" simulate file"#;
    let mut command = Command::new("sh");
    command.args(["-c", script, env!("CARGO_BIN_EXE_conformance")]).current_dir(&folder.0);
    let run = Run::of(command.env_remove("PHYSICS_BACKEND"));
    assert!(run.status == Some(2) && run.err.contains(words), "{run:?}");
}

fn holding(bytes: impl AsRef<[u8]>) -> Folder {
    let folder = Folder::new();
    fs::write(folder.0.path().join("file"), bytes).unwrap();
    folder
}

/// A binary file of one frame, whose checksums are right.
fn framed(signature: &str, payload: &[u8]) -> Folder {
    let length = (payload.len() as u32).to_le_bytes();
    let sums = [&length[..], payload].map(|bytes| crc32fast::hash(bytes).to_le_bytes());
    holding([signature.as_bytes(), &[1, 0, 0, 0], &length, &sums[0], &sums[1], payload].concat())
}

/// A model whose `nodes` each show one mesh, which has `primitives` of `vertices` each.
fn model(nodes: usize, primitives: usize, vertices: usize) -> Value {
    let zeros = format!("data:application/octet-stream;base64,{}", "A".repeat(16 * 3000));
    json!({
        "asset": {"version": "2.0"},
        "nodes": vec![json!({"mesh": 0}); nodes],
        "meshes": [{"primitives": vec![json!({"attributes": {"POSITION": 0}}); primitives]}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": vertices},
            {"componentType": 5126, "type": "VEC3", "count": 30_000_000},
            {"componentType": 5125, "type": "SCALAR", "count": 90_000_000},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": 12 * 3000}],
        "buffers": [{"byteLength": 12 * 3000, "uri": zeros}],
    })
}

#[test]
fn files_over_a_gibibyte() {
    for start in ["PHYSSAVE", r#"{"format": "physics-api save""#, "glTF", "v 0 0 0"] {
        let folder = holding(start);
        let file = File::options().write(true).open(folder.0.path().join("file")).unwrap();
        file.set_len((1 << 30) + 1).unwrap();
        assert_refused(&folder, "1 GiB");
    }
}

#[test]
fn lists_and_texts_that_claim_four_billion_items() {
    let (list, text) = (b"\xdd\xff\xff\xff\xff", b"\xdb\xff\xff\xff\xff");
    // A world up to its bodies: a tag, gravity, bounds, sleeping, a threshold and a step.
    let world = b"\xdc\x00\x10\x00\x93\0\0\0\x92\x93\0\0\0\x93\0\0\0\xc3\x00\x00";
    assert_refused(&framed("PHYSSAVE", &[&world[..], list].concat()), "corrupt");
    let load = [b"\x81\xa4Call\x81\xa4Load", &world[..], list].concat();
    assert_refused(&framed("PHYSRECD", &load), "corrupt");
    assert_refused(&framed("PHYSRECD", &[&b"\x81\xa7Backend"[..], text].concat()), "corrupt");
}

#[test]
fn nesting_without_end() {
    let lists = "[".repeat(1_000_000);
    let save = format!(r#"{{"format": "physics-api save", "version": 1, "world": {lists}"#);
    assert_refused(&holding(save), "cut short");
    let scene = format!(r#"{{"asset": {{"version": "2.0"}}, "extras": {lists}"#);
    assert_refused(&holding(scene), "cut short");
    // A field that the world does not have is skipped, level by level.
    let unknown = [&b"\x81\xa1?"[..], &[0x91; 1_000_000]].concat();
    assert_refused(&framed("PHYSSAVE", &unknown), "corrupt");
}

#[test]
fn a_heightfield_of_four_billion_heights() {
    let fixture = format!("{FIXTURES}/1.json");
    let save: Value = serde_json::from_slice(&fs::read(fixture).unwrap()).unwrap();
    let mut world = save["world"].clone();
    world["bodies"][0]["def"]["colliders"][0]["shape"] = json!({"Heightfield": {
        "number": 0, "grid": [65536, 65536], "heights": [0], "size": [1e3, 1e3], "materials": [],
    }});
    let save = format!(r#"{{"format": "physics-api save", "version": 1, "world": {world}}}"#);
    assert_refused(&holding(save), "columns");
}

#[test]
fn meshes_that_are_too_large_by_repetition() {
    for model in [model(1, 1, 4_000_000_000), model(200, 200, 3000), model(1, 40_000, 3000)] {
        assert_refused(&holding(model.to_string()), "too large");
    }
}

#[test]
fn accessors_of_countless_zeros() {
    let primitives = [
        json!({"attributes": {"POSITION": 1}}),
        json!({"attributes": {"POSITION": 0}, "indices": 2}),
        json!({"attributes": {"POSITION": 0}, "targets": [{"POSITION": 1}]}),
    ];
    for primitive in primitives {
        let mut model = model(1, 1, 3000);
        model["meshes"][0] = json!({"primitives": [primitive], "weights": [1]});
        assert_refused(&holding(model.to_string()), "does not store");
    }
}
