//! Convex decomposition: a concave mesh as several convex hulls.

mod merge;
#[cfg(test)]
mod tests;
mod voxels;

use glam::Vec3;
use physics_core::collide::Placed;
use physics_core::{Error, Geometry, Pose, Shape, query};

use crate::{check, thicken};

/// How finely [`decompose`] works.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct Decomposition {
    /// The most hulls to make, from 1 to 64. The default is 16.
    pub max_parts: usize,
    /// The voxels along the mesh's longest side, from 8 to 256. A gap narrower than one may be
    /// filled. The default is 64, and twice as many take about four times as long.
    pub resolution: usize,
    /// Hollows of up to this fraction of the volume of the mesh's hull are filled, to save parts.
    /// The default is 0.01.
    pub concavity: f32,
}

impl Default for Decomposition {
    fn default() -> Self {
        Self { max_parts: 16, resolution: 64, concavity: 0.01 }
    }
}

impl Decomposition {
    crate::types::builders! {
        /// Sets the most hulls to make.
        max_parts: usize,
        /// Sets the voxels along the mesh's longest side.
        resolution: usize,
        /// Sets the fraction of the volume that may be filled.
        concavity: f32,
    }

    fn check(&self) -> Result<(), Error> {
        check::whole("max_parts", self.max_parts, 1, 64)?;
        check::whole("resolution", self.resolution, 8, 256)?;
        check::range("concavity", self.concavity, 0.0, 1.0).map(drop)
    }
}

/// Convex hulls that together stand in for a [mesh](Shape::mesh) on a dynamic body, in the mesh's
/// own axes. This needs the feature `decompose`.
///
/// What a mesh encloses is solid, however it is wound. An open mesh is a thin shell, so give its
/// body a mass. A convex mesh gives just its hull. The same input gives the same hulls in the same
/// build. This is slow, so do it once for a model and share the result.
///
/// ```
/// # use physics_api::prelude::*;
/// use physics_api::{Decomposition, decompose};
///
/// fn chair(vertices: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Result<BodyDef, physics_api::Error> {
///     let parts = decompose(&Shape::mesh(vertices, triangles)?, Decomposition::default())?;
///     Ok(BodyDef::dynamic().colliders(parts).mass(6.0))
/// }
/// ```
///
/// # Errors
///
/// If `mesh` is another kind of shape, or a setting is out of range.
#[doc(alias("VHACD", "convex_decomposition"))]
pub fn decompose(mesh: &Shape, settings: Decomposition) -> Result<Vec<Shape>, Error> {
    settings.check()?;
    let Geometry::Mesh(source) = mesh.geometry() else {
        return Err(Error::invalid("mesh", format_args!("{:?}", mesh.geometry()), "a mesh"));
    };
    // A vertex that no triangle uses is no part of the model.
    let corners =
        |(_, triangle): (u32, [u32; 3])| triangle.map(|at| source.vertices()[at as usize]);
    let triangles = Vec::from_iter(source.solid_triangles().map(corners));
    let whole = hull(triangles.as_flattened())?;
    if settings.max_parts == 1 || is_own_hull(mesh, &triangles, &whole) {
        return Ok(vec![whole]);
    }
    let parts = voxels::split(&triangles, &settings)?;
    let parts = parts.iter().map(|points| hull(points)).collect::<Result<_, _>>()?;
    merge::merge(parts, settings.max_parts, settings.concavity * merge::volume(&whole))
}

fn hull(points: &[Vec3]) -> Result<Shape, Error> {
    thicken::hull(points).map(|(shape, _)| shape)
}

/// Whether the triangles of a mesh and of its hull lie on each other. Those of a cup lie on its
/// hull, but the hull has a lid.
fn is_own_hull(mesh: &Shape, triangles: &[[Vec3; 3]], whole: &Shape) -> bool {
    /// A fraction of the mesh's size. A hull has too few vertices to follow a sphere much closer.
    const TOLERANCE: f32 = 0.01;
    let Geometry::Hull(hull) = whole.geometry() else { return false };
    let tolerance = TOLERANCE * whole.bounds(&Pose::IDENTITY).half_size().length();
    let lies_on = |shape: &Shape, [a, b, c]: [Vec3; 3]| {
        let placed = Placed { shape, pose: Pose::IDENTITY };
        query::closest_point((a + b + c) / 3.0, tolerance, &placed)
            .is_some_and(|hit| hit.distance >= -tolerance)
    };
    triangles.iter().all(|&triangle| lies_on(whole, triangle))
        && hull.triangles().all(|face| lies_on(mesh, face.map(|at| hull.vertices()[at as usize])))
}
