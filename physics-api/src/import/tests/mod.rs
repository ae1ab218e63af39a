//! Models that the tests write themselves, and what must come of them.

mod flat;
mod obj;
mod options;
mod stl;

use glam::Vec3;

use super::Scene;
use crate::Geometry;

/// A tetrahedron with edges of 1, 2 and 3 along the axes, so with a volume of 1.
const TETRAHEDRON: &str =
    "v 0 0 0\nv 1 0 0\nv 0 2 0\nv 0 0 3\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";

fn read(bytes: impl AsRef<[u8]>) -> Scene {
    Scene::from_bytes("test", bytes.as_ref()).unwrap()
}

/// The triangles of a level.
fn triangles(scene: &Scene) -> Vec<[Vec3; 3]> {
    let Geometry::Mesh(mesh) = scene.bodies[0].def.colliders[0].shape.geometry() else {
        panic!("the level is no mesh");
    };
    mesh.triangles().iter().map(|corners| corners.map(|at| mesh.vertices()[at as usize])).collect()
}

fn area(scene: &Scene) -> f32 {
    triangles(scene).into_iter().map(|[a, b, c]| 0.5 * (b - a).cross(c - a).length()).sum()
}

/// The same text in other encodings, and with other line endings and spacing.
fn ways_of_saving(text: &str) -> Vec<Vec<u8>> {
    let windows = format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
    let utf16 = |bytes: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(bytes).collect();
    vec![
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        windows.into(),
        text.replace('\n', "\r").into(),
        text.replace(' ', "\t ").replace('\n', " \n\n  ").into(),
        text.trim_end().into(),
    ]
}

#[track_caller]
fn assert_refused(file: &str, bytes: impl AsRef<[u8]>, words: &str) {
    let message = Scene::from_bytes(file, bytes.as_ref()).unwrap_err().to_string();
    assert!(message.starts_with(&format!("{file}: ")) && message.contains(words), "{message}");
}
