//! STL files.

use super::*;

fn text() -> String {
    let facet = |corners: [Vec3; 3]| {
        let vertices = corners.map(|Vec3 { x, y, z }| format!("vertex {x:e} {y:e} {z:e}\n"));
        format!("facet normal 0 0 0\nouter loop\n{}endloop\nendfacet\n", vertices.concat())
    };
    let facets = String::from_iter(triangles(&read(TETRAHEDRON)).into_iter().map(facet));
    format!("solid le fût\n{facets}endsolid le fût\n")
}

fn binary(header: &str, count: u32) -> Vec<u8> {
    let mut bytes = format!("{header:80}").into_bytes();
    bytes.extend(count.to_le_bytes());
    for [a, b, c] in triangles(&read(TETRAHEDRON)) {
        let numbers = [Vec3::NAN, a, b, c].map(|vector| vector.to_array());
        bytes.extend(numbers.as_flattened().iter().flat_map(|number| number.to_le_bytes()));
        bytes.extend([0xFF; 2]);
    }
    bytes
}

#[test]
fn every_way_of_saving_gives_the_same_triangles() {
    let mut forms = ways_of_saving(&text());
    forms.extend([
        text().to_uppercase().into(),
        text().replacen("endfacet\n", "endfacet\nendsolid\nsolid second\n", 1).into(),
        binary("", 4),
        binary("solid part", 4),
        binary("{glTF}", 4),
        binary("streamed", 0),
        [binary("padded", 4), vec![0; 228]].concat(),
    ]);
    for bytes in forms {
        let scene = Scene::from_bytes("PART.STL", &bytes).unwrap();
        assert_eq!(triangles(&scene), triangles(&read(TETRAHEDRON)));
    }
}

#[test]
fn a_file_that_is_cut_anywhere_is_refused() {
    let whole = binary("solid part", 4);
    (5..whole.len()).for_each(|length| assert_refused("a.stl", &whole[..length], "cut short"));
    let whole = text().into_bytes();
    let end = text().find("endsolid").unwrap();
    (0..end).for_each(|length| assert_refused("a.stl", &whole[..length], ""));
}

#[test]
fn a_broken_file_is_named_with_the_cause() {
    assert_refused("a.stl", binary("", 1 << 24), "it has 4 of 16777216 triangles");
    assert_refused("a.stl", binary("", u32::MAX), "it has 4 of 4294967295 triangles");
    assert_refused("a.stl", binary("", 2), "it states 2 triangles, but is as long as 4");
    let mut bytes = binary("", 4);
    bytes[146..150].copy_from_slice(&f32::INFINITY.to_le_bytes());
    assert_refused("a.stl", bytes, "triangle 2 has a corner that is not finite");
    assert_refused("a.stl", text().replacen("endloop\n", "", 1), "line 7: \"endfacet\" does not");
    assert_refused("a.stl", text().replacen("vertex 0e0", "vertex x", 1), "line 4: \"x\" is not");
    assert_refused("a.stl", "solid\nendsolid", "no triangles");
}
