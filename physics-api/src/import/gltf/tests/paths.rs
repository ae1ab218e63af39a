//! Where a document's buffers may be.

use std::fs;

use tempfile::TempDir;

use super::meshes::{buffer, plain};
use super::*;
use crate::import::ImportOptions;

fn with_buffer_at(uri: &str) -> String {
    let mut document = plain();
    document["buffers"][0]["uri"] = json!(uri);
    document.to_string()
}

/// A folder `level` with a sound buffer in it, and another beside it.
fn folders() -> TempDir {
    let top = tempfile::tempdir().unwrap();
    fs::create_dir(top.path().join("level")).unwrap();
    fs::write(top.path().join("level/inside.bin"), buffer()).unwrap();
    fs::write(top.path().join("level-outside.bin"), buffer()).unwrap();
    top
}

fn load(top: &TempDir, uri: &str) -> Result<Scene, String> {
    let path = top.path().join("level/scene.gltf");
    fs::write(&path, with_buffer_at(uri)).unwrap();
    Scene::load(path).map_err(|error| error.to_string())
}

fn load_within(top: &TempDir, uri: &str, root: &str) -> Result<Scene, String> {
    let path = top.path().join("level/scene.gltf");
    fs::write(&path, with_buffer_at(uri)).unwrap();
    Scene::load_within(path, top.path().join(root), ImportOptions::default())
        .map_err(|error| error.to_string())
}

#[test]
fn a_wider_root_lets_a_path_climb_that_far() {
    let top = folders();
    for root in [".", "level/..", ".."] {
        for uri in ["../level-outside.bin", "a/../../level/inside.bin", "inside.bin"] {
            assert_eq!(load_within(&top, uri, root).unwrap().bodies, read(&plain()).bodies);
        }
    }
    fs::create_dir(top.path().join("other")).unwrap();
    for (uri, root, words) in [
        ("../level-outside.bin", "level", "out of the root folder"),
        ("../../a.bin", ".", "out of the root folder"),
        ("/a.bin", ".", "only relative paths"),
        ("inside.bin", "other", "not in or below the root folder"),
        ("inside.bin", "missing", "the root folder \""),
    ] {
        let message = load_within(&top, uri, root).unwrap_err();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn a_path_may_wander_within_the_folder() {
    let top = folders();
    for uri in ["inside.bin", "./inside.bin", "meshes/../inside.bin"] {
        assert_eq!(load(&top, uri).unwrap().bodies, read(&plain()).bodies);
    }
    assert!(load(&top, ".").unwrap_err().contains("not a plain file"));
}

#[test]
fn no_other_path_is_even_asked_for() {
    let climbing = ["../a.bin", "b/../../a.bin", "..\\a.bin", "%2e%2E%2fa.bin", "..%5Ca.bin"];
    let absolute = ["/a.bin", "%2Fa.bin", "C:\\a.bin", "\\\\host.invalid\\a.bin", "file:a.bin"];
    let remote = ["https://host.invalid/a.bin", "//host.invalid/a.bin"];
    let rules: [(&[_], _); 3] =
        [(&climbing, "`Scene::load_within`"), (&absolute, "relative"), (&remote, "relative")];
    for (uris, rule) in rules {
        for uri in uris {
            let (text, options) = (with_buffer_at(uri), ImportOptions::default());
            let found = Scene::from_bytes_with("a.gltf", text.as_bytes(), options, |path| {
                panic!("{path} was asked for")
            });
            assert!(found.unwrap_err().to_string().contains(rule), "{uri}");
        }
    }
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_only_within_the_folder() {
    let top = folders();
    let link = |name, target| std::os::unix::fs::symlink(target, top.path().join(name)).unwrap();
    link("level/near.bin", "inside.bin");
    link("level/far.bin", "../level-outside.bin");
    link("level/up", "..");
    link("shortcut", "level");
    assert!(load(&top, "near.bin").is_ok());
    assert!(Scene::load(top.path().join("shortcut/scene.gltf")).is_ok());
    for uri in ["far.bin", "up/level-outside.bin"] {
        assert!(load(&top, uri).unwrap_err().contains("a link leads out of the root folder"));
        assert!(load_within(&top, uri, ".").is_ok());
    }
}
