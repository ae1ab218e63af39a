//! `--report`, as far as it shows without a browser. `scripts/test-report` has the rest.

use base64::Engine;
use serde_json::{Value, json};

use crate::scenes::*;
use crate::{BACKENDS, Folder};

impl Folder {
    /// The data of the report in `folder`.
    pub fn page(&self, folder: &str) -> Value {
        let html = self.read(&format!("{folder}/index.html")).unwrap();
        let (_, rest) = html.split_once("id=\"data\">").unwrap();
        serde_json::from_str(rest.split_once('<').unwrap().0).unwrap()
    }
}

pub fn unpack(packed: &Value) -> Value {
    let bytes = base64::engine::general_purpose::STANDARD.decode(packed.as_str().unwrap()).unwrap();
    serde_json::from_slice(&miniz_oxide::inflate::decompress_to_vec_zlib(&bytes).unwrap()).unwrap()
}

#[test]
fn it_says_where_the_page_is_and_filming_changes_no_result() {
    let folder = Folder::new();
    let run = folder.run(&["flight/projectile", "--report", "a new/folder"]);
    assert!(run.status == Some(0) && run.err.trim_end().ends_with("index.html"), "{run:?}");
    assert_eq!(run.out, folder.output(&["flight/projectile"]));

    let takes = unpack(&folder.page("a new/folder")["scenarios"][0]["reel"]);
    assert_eq!(takes.as_array().unwrap().len(), BACKENDS.len());
    for take in takes.as_array().unwrap() {
        assert_eq!(take["films"]["0"]["times"].as_array().unwrap().len(), 121);
        let [time, measured, expected]: [f32; 3] =
            serde_json::from_value(take["curves"][0]["samples"][60].clone()).unwrap();
        assert!(time == 1.0 && expected == 0.5 * 9.81 && (measured - expected).abs() < 0.05);
    }
}

#[test]
fn no_name_ends_the_data() {
    let name = "</script><!-- <script> & {data}";
    let folder = Folder::with(&scene([body(json!({"name": name}), BALL, json!({}))]));
    let backend = ["--backend", BACKENDS[0]];
    folder.run(&[&["compare", "scene.gltf", "--report", "."], &backend[..], &backend].concat());
    assert_eq!(folder.page(".")["pairs"][0]["bodies"][0]["name"], name);
}

#[test]
fn it_overwrites_no_other_file_of_the_command() {
    let folder = Folder::new();
    folder.write("index.html", "mine");
    folder.assert_refused(&["--report", "index.html"], "cannot write index.html");
    folder.assert_refused(&["--report", ".", "--json", "index.html"], "also the JSON file");
    folder.assert_refused(&["compare", "index.html", "--report", "."], "also the scene");
    assert_eq!(folder.read("index.html").unwrap(), "mine");
}
