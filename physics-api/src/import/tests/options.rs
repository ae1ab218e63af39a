//! Units, axes and kinds of body.

use super::*;
use crate::import::{ImportError, ImportOptions, ModelKind, UpAxis};
use crate::{BodyKind, Pose};

fn load(text: &str, options: ImportOptions) -> Result<Scene, ImportError> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("Pièce à vivre.OBJ");
    std::fs::write(&path, text).unwrap();
    Scene::load_with(path, options)
}

/// Of all the hulls of a dynamic body.
fn volume(scene: &Scene) -> f32 {
    let def = &scene.bodies[0].def;
    assert_eq!(def.kind, BodyKind::Dynamic);
    let volumes = def.colliders.iter().map(|collider| {
        let Geometry::Hull(hull) = collider.shape.geometry() else { panic!("it is no hull") };
        let faces = hull.triangles().map(|face| face.map(|at| hull.vertices()[at as usize]));
        faces.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum::<f32>()
    });
    volumes.sum()
}

#[test]
fn a_model_is_scaled_and_turned_upright() {
    let scene = load(TETRAHEDRON, ImportOptions::default().scale(0.5).up(UpAxis::Z)).unwrap();
    let bounds = scene.bodies[0].def.colliders[0].shape.bounds(&Pose::IDENTITY);
    assert_eq!((bounds.min, bounds.max), (Vec3::NEG_Z, Vec3::new(0.5, 1.5, 0.0)));
}

#[test]
fn a_hull_holds_the_vertices_that_faces_use() {
    let options = ImportOptions::default().kind(ModelKind::Hull).scale(2.0);
    let scene = load(&format!("{TETRAHEDRON}v 9 9 9"), options).unwrap();
    assert!((volume(&scene) - 8.0).abs() < 1e-4);
}

#[cfg(feature = "decompose")]
#[test]
fn a_decomposition_leaves_the_gap_between_two_solids_open() {
    let second = "v 4 0 0\nv 5 0 0\nv 4 2 0\nv 4 0 3\nf 5 7 6\nf 5 6 8\nf 5 8 7\nf 6 7 8";
    let kind = ModelKind::Decomposed(crate::Decomposition::default());
    let scene = load(&format!("{TETRAHEDRON}{second}"), ImportOptions::default().kind(kind));
    let found = volume(&scene.unwrap());
    assert!((found - 2.0).abs() < 0.3, "{found}");
}

#[test]
fn a_wrong_scale_is_named() {
    let refusal = |scale| load(TETRAHEDRON, ImportOptions::default().scale(scale)).unwrap_err();
    for scale in [0.0, -1.0, f32::NAN, f32::INFINITY] {
        assert!(refusal(scale).to_string().contains("Pièce à vivre.OBJ: scale is"));
    }
    assert!(refusal(1e5).to_string().contains("give a scale"));
}
