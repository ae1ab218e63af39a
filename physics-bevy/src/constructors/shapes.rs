//! Making a collider as a constructor says.

use bevy_math::Vec3;
use bevy_mesh::{Mesh, PrimitiveTopology};
#[cfg(feature = "decompose")]
use physics_api::{Decomposition, decompose};
use physics_api::{Error, Shape};

use crate::{Collider, ColliderConstructor};

impl ColliderConstructor {
    /// Makes the collider now.
    ///
    /// # Errors
    ///
    /// If it needs a mesh, and `mesh` is absent, has no triangles in the main world, or is flat
    /// where a hull is wanted.
    pub fn build(self, mesh: Option<&Mesh>) -> Result<Collider, Error> {
        let mesh = || mesh.ok_or_else(|| Error::invalid("mesh", "absent", "a `Mesh3d`'s"));
        let surface = || Shape::mesh(vertices(mesh()?)?, triangles(mesh()?)?);
        match self {
            Self::TrimeshFromMesh => surface().map(Collider::from),
            Self::ConvexHullFromMesh => Collider::convex_hull(vertices(mesh()?)?),
            #[cfg(feature = "decompose")]
            Self::ConvexDecompositionFromMesh => {
                decompose(&surface()?, Decomposition::default()).map(Collider::from_iter)
            }
            #[cfg(feature = "decompose")]
            Self::ConvexDecompositionFromMeshWithConfig { max_parts, resolution, concavity } => {
                let settings = Decomposition::default().max_parts(max_parts).resolution(resolution);
                decompose(&surface()?, settings.concavity(concavity)).map(Collider::from_iter)
            }
            Self::Sphere { radius } => Ok(Collider::sphere(radius)),
            Self::Cuboid { x_length: x, y_length: y, z_length: z } => Ok(Collider::cuboid(x, y, z)),
            Self::Capsule { radius, length } => Ok(Collider::capsule(radius, length)),
            Self::Cylinder { radius, height } => Ok(Collider::cylinder(radius, height)),
        }
    }

    pub(super) fn needs_mesh(self) -> bool {
        use ColliderConstructor::*;
        !matches!(self, Sphere { .. } | Cuboid { .. } | Capsule { .. } | Cylinder { .. })
    }
}

fn vertices(mesh: &Mesh) -> Result<Vec<Vec3>, Error> {
    let positions = mesh.try_attribute(Mesh::ATTRIBUTE_POSITION).ok().and_then(|it| it.as_float3());
    let expected = "`Float32x3`, in a mesh with `RenderAssetUsages::MAIN_WORLD`";
    let positions = positions.ok_or_else(|| Error::invalid("positions", "unreadable", expected))?;
    Ok(positions.iter().copied().map(Vec3::from).collect())
}

/// A surface is solid from either side, so a strip's winding does not matter.
fn triangles(mesh: &Mesh) -> Result<Vec<[u32; 3]>, Error> {
    let corners = match mesh.try_indices() {
        Ok(indices) => Vec::from_iter(indices.iter().map(|index| index as u32)),
        Err(_) => Vec::from_iter(0..vertices(mesh)?.len() as u32),
    };
    match mesh.primitive_topology() {
        PrimitiveTopology::TriangleList => Ok(corners.as_chunks().0.to_vec()),
        PrimitiveTopology::TriangleStrip => Ok(corners.array_windows().copied().collect()),
        other => Err(Error::invalid("topology", format_args!("{other:?}"), "of triangles")),
    }
}
