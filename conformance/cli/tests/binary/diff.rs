//! `conformance diff`, and JSON saves that a tool has rewritten.

use serde_json::{Value, json};

use super::{FIXTURES, Folder};

fn saved() -> Value {
    serde_json::from_slice(&std::fs::read(format!("{FIXTURES}/2.json")).unwrap()).unwrap()
}

#[test]
fn it_names_what_differs_and_then_fails() {
    let (folder, binary, mut edited) = (Folder::new(), format!("{FIXTURES}/2.save"), saved());
    assert_eq!(
        folder.output(&["diff", &binary, &format!("{FIXTURES}/2.json")]),
        "The saves are equal.\n"
    );
    edited["world"]["sleeping"] = json!(false);
    edited["world"]["bodies"][4]["def"]["gravity_scale"] = json!(0.5);
    folder.write("edited.json", &edited.to_string());
    let run = folder.run(&["diff", &binary, "edited.json"]);
    assert_eq!(run.out, "world sleeping: true and false\nbody 4v0 gravity_scale: 1.0 and 0.5\n");
    assert!(run.status == Some(1) && run.err.contains("2 places"), "{run:?}");
    assert_eq!(folder.run(&["diff", &binary, "edited.json", "--most", "1"]).out.lines().count(), 1);
    folder.assert_refused(&["diff", &binary, "absent.save"], "absent.save: cannot be read");
}

#[test]
fn a_save_whose_keys_are_reordered_is_not_taken_for_a_scene() {
    let (folder, saved) = (Folder::new(), saved());
    let (world, format) = (&saved["world"], &saved["format"]);
    folder
        .write("last.json", &format!(r#"{{"world": {world}, "version": 2, "format" : {format}}}"#));
    let motion = |file: &str| folder.output(&["simulate", file, "--steps", "2"]);
    assert_eq!(motion("last.json"), motion(&format!("{FIXTURES}/2.json")));
}
