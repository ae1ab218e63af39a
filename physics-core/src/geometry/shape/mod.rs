//! The shapes of colliders.

mod extent;
mod scale;
#[cfg(feature = "serde")]
pub(crate) mod stored;

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::Vec3;

use crate::limits::MAX_DISTANCE;
use crate::{Ability, Error, Heightfield, Hull, Mesh, Surface};

/// The shape of a collider. Cheap to clone: clones share their vertices and triangles.
///
/// Sizes are checked when the shape is given to a world.
#[derive(Clone, Debug, PartialEq)]
pub struct Shape(Geometry);

/// What a [`Shape`] is, for backends and renderers.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Geometry {
    /// A ball.
    #[non_exhaustive]
    Sphere {
        /// In m.
        radius: f32,
    },
    /// A box.
    #[non_exhaustive]
    Cuboid {
        /// From the centre to each face, in m.
        half_size: Vec3,
    },
    /// The points near a piece of the Y axis.
    #[non_exhaustive]
    Capsule {
        /// In m.
        radius: f32,
        /// Half of the straight part, in m.
        half_length: f32,
    },
    /// A round bar along Y, with flat ends.
    #[non_exhaustive]
    Cylinder {
        /// In m.
        radius: f32,
        /// From the centre to each end, in m.
        half_length: f32,
    },
    /// A convex solid with flat faces.
    Hull(Arc<Hull>),
    /// A surface of triangles.
    Mesh(Arc<Mesh>),
    /// A surface over a grid.
    Heightfield(Arc<Heightfield>),
    /// All that is below `y = 0`.
    Plane,
}

impl Shape {
    /// A ball.
    pub fn sphere(radius: f32) -> Self {
        Self(Geometry::Sphere { radius })
    }

    /// A box with these full side lengths.
    pub fn cuboid(size: Vec3) -> Self {
        Self(Geometry::Cuboid { half_size: 0.5 * size })
    }

    /// A capsule along Y, whose whole height is `straight_length + 2 · radius`.
    pub fn capsule(radius: f32, straight_length: f32) -> Self {
        Self(Geometry::Capsule { radius, half_length: 0.5 * straight_length })
    }

    /// A cylinder along Y.
    pub fn cylinder(radius: f32, length: f32) -> Self {
        Self(Geometry::Cylinder { radius, half_length: 0.5 * length })
    }

    /// The solid half space below `y = 0` of its pose. It is for fixed and kinematic bodies.
    pub fn plane() -> Self {
        Self(Geometry::Plane)
    }

    /// The least convex solid that holds `points`. If that has more than
    /// [`MAX_HULL_VERTICES`](crate::limits::MAX_HULL_VERTICES), those that stick out most are kept.
    ///
    /// # Errors
    /// If there are fewer than four points, one is not finite, or they lie in a plane.
    pub fn convex_hull(points: impl AsRef<[Vec3]>) -> Result<Self, Error> {
        Ok(Self(Geometry::Hull(Arc::new(Hull::new(points.as_ref())?))))
    }

    /// A surface of `triangles`, each three indices into `vertices`. It is for fixed and kinematic
    /// bodies, and is solid from either side however it is wound. Duplicate vertices are welded,
    /// and triangles without area are ignored.
    ///
    /// # Errors
    /// If a vertex is not finite, an index is out of range, or no triangle has any area.
    pub fn mesh(
        vertices: impl Into<Vec<Vec3>>,
        triangles: impl Into<Vec<[u32; 3]>>,
    ) -> Result<Self, Error> {
        Ok(Self(Geometry::Mesh(Arc::new(Mesh::new(vertices.into(), triangles.into())?))))
    }

    /// A surface over a grid that is `size.x` by `size.z` and centred on the origin. It is for
    /// fixed and kinematic bodies. Rows follow each other along Z, columns along X, and a point's
    /// height is `heights[row · columns + column] · size.y`. [`Heightfield`] shows its triangles.
    ///
    /// # Errors
    /// If the grid is less than 2 by 2, `heights` does not fill it, a height is not finite, or a
    /// size is not positive.
    pub fn heightfield(
        rows: usize,
        columns: usize,
        heights: impl Into<Vec<f32>>,
        size: Vec3,
    ) -> Result<Self, Error> {
        let field = Heightfield::new(rows, columns, heights.into(), size)?;
        Ok(Self(Geometry::Heightfield(Arc::new(field))))
    }

    /// This mesh or heightfield with a material index for each of its triangles, in their order.
    ///
    /// # Errors
    /// If it is another kind of shape, or the number of triangles differs.
    pub fn with_material_indices(mut self, indices: impl Into<Vec<u8>>) -> Result<Self, Error> {
        let indices = indices.into();
        let (id, materials, count) = match &mut self.0 {
            Geometry::Mesh(mesh) => {
                let (count, mesh) = (mesh.triangles().len(), Arc::make_mut(mesh));
                (&mut mesh.id, &mut mesh.materials, count)
            }
            Geometry::Heightfield(field) => {
                let (count, field) = (field.triangle_count(), Arc::make_mut(field));
                (&mut field.id, &mut field.materials, count)
            }
            other => {
                let expected = "a mesh or a heightfield to take material indices";
                return Err(Error::invalid("shape", format_args!("{other:?}"), expected));
            }
        };
        check_count("material_indices", indices.len(), count..=count)?;
        (*id, *materials) = (ShapeId::new(), indices);
        Ok(self)
    }

    /// What it is.
    #[inline]
    pub fn geometry(&self) -> &Geometry {
        &self.0
    }

    /// What tells it and its clones from every other hull, mesh and heightfield, so that a copy
    /// made for an engine or a renderer can be shared. Shapes that are only sizes have none.
    pub fn id(&self) -> Option<ShapeId> {
        match &self.0 {
            Geometry::Hull(hull) => Some(hull.id),
            Geometry::Mesh(mesh) => Some(mesh.id),
            Geometry::Heightfield(field) => Some(field.id),
            _ => None,
        }
    }
}

impl Geometry {
    /// What a backend needs to take it.
    pub fn ability(&self) -> Ability {
        match self {
            Self::Sphere { .. } => Ability::Spheres,
            Self::Cuboid { .. } => Ability::Cuboids,
            Self::Capsule { .. } => Ability::Capsules,
            Self::Cylinder { .. } => Ability::Cylinders,
            Self::Hull(_) => Ability::ConvexHulls,
            Self::Mesh(_) => Ability::Meshes,
            Self::Heightfield(_) => Ability::Heightfields,
            Self::Plane => Ability::Planes,
        }
    }

    /// Whether it holds a finite volume, and so can have mass. Meshes, heightfields and planes
    /// do not.
    #[inline]
    pub fn has_volume(&self) -> bool {
        !matches!(self, Self::Mesh(_) | Self::Heightfield(_) | Self::Plane)
    }

    /// Its triangles, if it is a mesh or a heightfield.
    #[inline]
    pub fn surface(&self) -> Option<Surface<'_>> {
        match self {
            Self::Mesh(mesh) => Some(Surface::Mesh(mesh)),
            Self::Heightfield(field) => Some(Surface::Heightfield(field)),
            _ => None,
        }
    }
}

/// The identity of a shape's shared data. It is never used twice in a process, and differs from
/// run to run: look things up by it, but never order results by it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ShapeId(u64);

impl ShapeId {
    pub(crate) fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// Refuses points that are not finite, or too far out.
pub(crate) fn check_points(field: &'static str, points: &[Vec3]) -> Result<(), Error> {
    match points.iter().position(|point| !point.abs().cmple(Vec3::splat(MAX_DISTANCE)).all()) {
        None => Ok(()),
        Some(index) => Err(Error::invalid(
            field,
            format_args!("{} at index {index}", points[index]),
            format_args!("from -{MAX_DISTANCE} to {MAX_DISTANCE} in each component"),
        )),
    }
}

/// Refuses a list of `count` items unless that is `allowed`.
pub(crate) fn check_count(
    field: &'static str,
    count: usize,
    allowed: RangeInclusive<usize>,
) -> Result<(), Error> {
    if allowed.contains(&count) {
        return Ok(());
    }
    let (least, most) = allowed.into_inner();
    let expected = if least == most { format!("{least}") } else { format!("{least} to {most}") };
    Err(Error::invalid(
        field,
        format_args!("a list of {count}"),
        format_args!("a list of {expected}"),
    ))
}

#[cfg(test)]
mod tests;
