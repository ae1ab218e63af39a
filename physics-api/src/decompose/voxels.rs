//! Cutting a mesh into nearly convex parts, with parry's version of Khaled Mamou's V-HACD.

use std::panic::catch_unwind;

use glam::Vec3;
use parry3d::transformation::vhacd::{VHACD, VHACDParameters};
use parry3d::transformation::voxelization::VoxelSet;
use physics_core::{Aabb, Error};

use super::Decomposition;

/// The points of each part. There may be up to four times the parts that were asked for.
pub fn split(triangles: &[[Vec3; 3]], settings: &Decomposition) -> Result<Vec<Vec<Vec3>>, Error> {
    // parry's tolerances suit a model of about 1 m near the origin.
    let bounds = Aabb::of(triangles.as_flattened().iter().copied());
    let (center, size) = (bounds.center(), bounds.half_size().max_element());
    let points = Vec::from_iter(triangles.as_flattened().iter().map(|at| (at - center) / size));
    let indices =
        Vec::from_iter((0..triangles.len() as u32).map(|n| [3 * n, 3 * n + 1, 3 * n + 2]));
    let parameters = VHACDParameters {
        resolution: settings.resolution as u32,
        concavity: settings.concavity,
        max_convex_hulls: settings.max_parts as u32,
        ..Default::default()
    };

    let parts = catch_unwind(|| {
        let cut = VHACD::decompose(&parameters, &points, &indices, true);
        Vec::from_iter(cut.voxel_parts().iter().map(|part| {
            let surface = part.compute_primitive_intersections(&points, &indices);
            Vec::from_iter(
                surface.into_iter().chain(inner_corners(part)).map(|at| center + at * size),
            )
        }))
    });
    let mut parts = parts.unwrap_or_default();
    parts.retain(|points| !points.is_empty());
    if parts.is_empty() {
        let value = format_args!("one that cannot be cut at resolution {}", settings.resolution);
        return Err(Error::invalid("mesh", value, "simplified, or given another resolution"));
    }
    Ok(parts)
}

/// The corners at both ends of each row of interior voxels. The hull of a part's triangles alone
/// would leave the middle of a thick model hollow.
fn inner_corners(part: &VoxelSet) -> Vec<Vec3> {
    let inner = Vec::from_iter(part.voxels().iter().filter(|voxel| !voxel.is_on_surface));
    let rows = inner.chunk_by(|one, next| one.coords + glam::IVec3::Z == next.coords);
    let ends = rows.flat_map(|row| [(row[0], -0.5), (row[row.len() - 1], 0.5)]);
    let corners = ends.flat_map(|(voxel, z)| {
        [(-0.5, -0.5), (-0.5, 0.5), (0.5, -0.5), (0.5, 0.5)]
            .map(|(x, y)| part.get_voxel_point(voxel) + Vec3::new(x, y, z) * part.scale)
    });
    corners.collect()
}
