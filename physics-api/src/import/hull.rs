//! Convex hulls of artists' meshes, which are often flat.

use glam::Vec3;

use crate::limits::MIN_SIZE;
use crate::thicken::{self, LEAST_ADDED};
use crate::{Error, Geometry, Shape};

/// The convex hull of `points`, thickened with a warning if they are flat. One that is also wide is
/// a mesh, unless it must have a `volume`: on a hull of kilometres, Rapier lets a ball sink.
pub fn hull(points: &[Vec3], volume: bool, warn: impl FnOnce(String)) -> Result<Shape, Error> {
    let (shape, added) = thicken::hull(points)?;
    let Some(added) = added else { return Ok(shape) };
    if !volume
        && added > LEAST_ADDED
        && let Some(mesh) = top_side(&shape)
    {
        warn("its hull is flat and wide, and is replaced by a mesh".into());
        return Ok(mesh);
    }
    warn(format!("its hull is flat, and is thickened by {:.0} mm", 1e3 * added));
    Ok(shape)
}

/// The upper faces of a thickened hull, lowered to where its points were.
fn top_side(prism: &Shape) -> Option<Shape> {
    let Geometry::Hull(hull) = prism.geometry() else { return None };
    // The first face is the largest.
    let up = thicken::upward(hull.faces()[0].normal);
    let faces_up = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|at| hull.vertices()[at as usize].as_dvec3());
        (b - a).cross(c - a).normalize_or_zero().dot(up.as_dvec3()) > 0.9
    };
    let vertices = Vec::from_iter(hull.vertices().iter().map(|vertex| vertex - up * MIN_SIZE));
    Shape::mesh(vertices, Vec::from_iter(hull.triangles().filter(faces_up))).ok()
}
