//! OBJ files.

use super::*;
use crate::BodyKind;

#[test]
fn a_model_is_one_fixed_mesh() {
    let scene = read(TETRAHEDRON);
    let [body] = &scene.bodies[..] else { panic!("it is not one body") };
    assert_eq!((&*body.node.name, body.def.kind), ("model", BodyKind::Fixed));
    // The square of the slanted face is the sum of those of the other three.
    assert!((area(&scene) - (1.0 + 1.5 + 3.0 + 3.5)).abs() < 1e-5);
}

#[test]
fn every_way_of_writing_gives_the_same_scene() {
    let elaborate = b"# F\xFBt\nmtllib no such.mtl\no F\xFBt\nv 0 0 0 1\nv +1.0 0 0 0.5 0.5 0.5\n\
        v 0 2e0 0\nvt 0 0\nvn 0 1 0\nusemtl oak\ns off\nf -3/1 -1/1 -2/1 # base\ng sides\n\
        f 1//1 2//1 4//1\nv 0 0 3\nf 1/1/1 \\\n -1/1/1 3/1/1\nf -3 -2 -1\n";
    for bytes in ways_of_saving(TETRAHEDRON).into_iter().chain([elaborate.into()]) {
        assert_eq!(read(bytes), read(TETRAHEDRON));
    }
}

#[test]
fn a_face_covers_its_outline_and_no_more_from_whichever_corner_it_starts() {
    let square: &[_] = &[(0, 0), (2, 0), (2, 2), (0, 2)];
    let dart = &[(0, 0), (2, 1), (4, 0), (2, 3)];
    let horseshoe = &[(0, 0), (1, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)];
    for (outline, flat_area) in [(square, 4.0), (dart, 4.0), (horseshoe, 7.0)] {
        // On a slope of 3 in 4, areas are 5/4 of those on the map.
        let vertex = |&(x, z): &(u8, u8)| format!("v {x} {} {z}\n", 0.75 * f32::from(x));
        let (vertices, count) = (String::from_iter(outline.iter().map(vertex)), outline.len());
        for start in 0..count {
            let face = Vec::from_iter((0..count).map(|at| ((start + at) % count + 1).to_string()));
            let found = area(&read(format!("{vertices}f {}", face.join(" "))));
            assert!((found - 1.25 * flat_area).abs() < 1e-4, "{found} for {outline:?}");
        }
    }
}

#[test]
fn other_statements_are_told_once_and_never_followed() {
    let scene = read(format!("{TETRAHEDRON}l 1 2\nl 2 3\ncall ../other.obj"));
    let messages = Vec::from_iter(scene.warnings.iter().map(|warning| &warning.message));
    let expected = [
        "its \"l\" statements, from line 9, are ignored",
        "its \"call\" statements, from line 11, are ignored",
    ];
    assert_eq!(messages, expected);
    assert_eq!(scene.bodies, read(TETRAHEDRON).bodies);
}

#[test]
fn a_broken_line_is_named_with_the_cause() {
    let cases = [
        ("v 1 2", "a vertex needs 3 numbers"),
        ("v 1,5 2 3", "\"1,5\" is not a finite number: write decimals with a point"),
        ("v nan 2 3", "\"nan\" is not a finite number"),
        ("f 1 2", "a face needs 3 to"),
        ("f 1 2 x", "\"x\" is not the number of a vertex"),
        ("f 0 1 2", "a face refers to vertex 0, but there are 4"),
        ("f 1 2 5", "a face refers to vertex 5"),
        ("f 1 2 -5", "a face refers to vertex -5"),
    ];
    for (line, cause) in cases {
        let text = format!("{TETRAHEDRON}{line}").replace('\n', "\r\n");
        assert_refused("cart.obj", text, &format!("line 9: {cause}"));
    }
    assert_refused("cart.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0", "no triangles");
}
