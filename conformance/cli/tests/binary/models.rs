//! Models without physics data, and the options that say how to read them.

use physics_api::glam::Vec3;

use crate::scenes::rows;
use crate::{BACKENDS, Folder};

/// A box from the origin to (100, 200, 400), in quads.
const BRICK: &str = "v 0 0 0\nv 100 0 0\nv 100 200 0\nv 0 200 0\n\
                     v 0 0 400\nv 100 0 400\nv 100 200 400\nv 0 200 400\n\
                     f 4 3 2 1\nf 5 6 7 8\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\n";

fn with_brick(name: &str, text: &str) -> Folder {
    let folder = Folder::new();
    folder.write(name, text);
    folder
}

#[test]
fn a_model_is_a_level_unless_told_and_else_it_falls() {
    let folder = with_brick("brick.obj", BRICK);
    assert!(rows(&folder.output(&["simulate", "brick.obj"])).is_empty());
    let backend = ["--backend", BACKENDS[0]];
    let text = folder.output(&[&["compare", "brick.obj"][..], &backend, &backend].concat());
    assert!(text.contains("no moving bodies") && text.contains("--model"), "{text}");
    for (backend, model) in BACKENDS.iter().flat_map(|it| [(it, "hull"), (it, "decomposed")]) {
        let options = ["--model", model, "--scale", "0.01", "--steps", "60", "--backend", backend];
        let rows = rows(&folder.output(&[&["simulate", "brick.obj"], &options[..]].concat()));
        assert!(rows[60].linear.distance(Vec3::NEG_Y * 9.81) < 0.01, "{:?}", rows[60]);
    }
}

#[test]
fn the_unit_and_the_up_axis_shape_it() {
    let backend = ["--backend", BACKENDS[0]];
    let folder = with_brick("brick.obj", BRICK);
    for (options, size) in [
        (&["--scale", "0.01"][..], Vec3::new(1.0, 2.0, 4.0)),
        (&["--scale", "0.001", "--z-up"], Vec3::new(0.1, 0.4, -0.2)),
    ] {
        let command = ["compare", "brick.obj", "--steps", "0", "--report", "page"];
        assert_eq!(folder.run(&[&command, options, &backend, &backend].concat()).status, Some(0));
        let films = crate::report::unpack(&folder.page("page")["films"]);
        let vertices: Vec<[f32; 3]> =
            serde_json::from_value(films[0]["shapes"][0]["vertices"].clone()).unwrap();
        assert!(vertices.iter().any(|&vertex| size.distance(vertex.into()) < 1e-4), "{vertices:?}");
    }
}

#[test]
fn a_file_as_windows_saves_it_gives_the_same_motion() {
    let run = |name: &str, text: &str| {
        let command = ["simulate", name, "--model", "hull", "--scale", "0.01", "--steps", "5"];
        Vec::from_iter(
            rows(&with_brick(name, text).output(&command)).iter().map(|row| row.position),
        )
    };
    let saved = format!("\u{feff}{}", BRICK.replace('\n', "\r\n"));
    assert_eq!(run("Mon château 1.OBJ", &saved), run("brick.obj", BRICK));
}

#[test]
fn a_senseless_unit_is_refused() {
    let folder = with_brick("brick.obj", BRICK);
    for scale in ["0", "-1", "NaN"] {
        folder.assert_refused(&["simulate", "brick.obj", "--scale", scale], "scale");
    }
}

#[test]
fn a_buffer_above_the_file_needs_a_wider_root() {
    let scene = serde_json::json!({
        "asset": {"version": "2.0"},
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5121, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 9}],
        "buffers": [{"uri": "../floor.bin", "byteLength": 9}],
    });
    let folder = with_brick("floor.bin", "000100001");
    std::fs::create_dir(folder.0.path().join("level")).unwrap();
    folder.write("level/floor.gltf", &scene.to_string());
    folder.assert_refused(&["simulate", "level/floor.gltf"], "`--root`");
    assert_eq!(folder.run(&["simulate", "level/floor.gltf", "--root", "."]).status, Some(0));
}
