//! The forms in which a document is saved.

use super::*;

fn sample() -> Value {
    let mut document = document([moving(json!({"name": "Fût"}), json!({}))]);
    document["images"] = json!([{"uri": "no such texture.png"}]);
    document["extensionsRequired"] = json!(["KHR_physics_rigid_bodies", "KHR_lights_punctual"]);
    document
}

fn glb(padding: u8) -> Vec<u8> {
    let mut json = sample().to_string().into_bytes();
    json.resize((json.len() + 1).next_multiple_of(4), padding);
    let word = |number: usize| (number as u32).to_le_bytes();
    let header = [*b"glTF", word(2), word(20 + json.len() + 12), word(json.len()), *b"JSON"];
    [header.as_flattened(), &json, &word(4), b"BIN\0", &[1, 2, 3, 4]].concat()
}

#[test]
fn every_way_of_saving_gives_the_same_scene() {
    let text = format!("\u{FEFF}{:#}\n", sample()).replace('\n', "\r\n");
    let utf16 = |bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    let forms =
        [text.clone().into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), glb(b' '), glb(0)];
    for bytes in forms {
        assert_eq!(Scene::from_bytes("test.gltf", &bytes).unwrap(), read(&sample()));
    }
}

#[test]
fn a_file_that_is_cut_anywhere_is_refused() {
    let whole = glb(b' ');
    (4..whole.len()).for_each(|length| assert_refused(&whole[..length], "cut short"));
    let whole = sample().to_string().replace('û', "u");
    (1..whole.len()).for_each(|length| assert_refused(&whole[..length], "cut short"));
}

#[test]
fn other_files_are_told_apart() {
    let patched = |place: usize, byte| {
        let mut bytes = glb(b' ');
        bytes[place] = byte;
        bytes
    };
    assert_refused(patched(4, 1), "GLB version 1");
    assert_refused(patched(15, 0xFF), "cut short");
    assert_refused(patched(16, b'B'), "first chunk");
    assert_refused(" \n", "it is empty");
    assert_refused(b"\x89PNG\r\n", "neither glTF");
    assert_refused("version https://git-lfs.github.com/spec/v1\n", "Git LFS");
    assert_refused(b"{\n\"name\": \"F\xFBt\"}", "line 2 is not UTF-8");
    for json in ["{}", r#"{"version": 2, "world": {}}"#, r#"{"format": 1, "nodes": 1}"#] {
        assert_refused(json, r#"has "asset", nor a save file, which has "format""#);
    }
    assert_refused(r#"{"format": "physics-api save"}"#, "it is a save file, not a scene");
    assert_refused(r#"{"asset": {"version": "1.0"}}"#, "version \"1.0\"");
    assert_refused(sample().to_string() + "}", "trailing characters");
}
