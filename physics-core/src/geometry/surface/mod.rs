//! Meshes and heightfields, behind one way to find their triangles.

mod active_edge;
mod bvh;
mod heightfield;
mod mesh;

use glam::Vec3;

pub use active_edge::EdgeAngle;
pub use heightfield::{Heightfield, TerrainEdit};
pub use mesh::Mesh;

use crate::{Aabb, Sweep};

/// A mesh or a heightfield. Everything here is in the shape's local space.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Surface<'a> {
    /// Any triangles.
    Mesh(&'a Mesh),
    /// Triangles over a grid.
    Heightfield(&'a Heightfield),
}

/// A triangle of a [`Surface`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Triangle {
    /// Anticlockwise, seen from the front. Neighbours share the very same bits.
    pub corners: [Vec3; 3],
    /// The triangle's index in the list that the shape was made from.
    pub index: u32,
}

impl Triangle {
    /// The unit normal of its front.
    #[inline]
    pub fn normal(&self) -> Vec3 {
        let [a, b, c] = self.corners;
        (b - a).cross(c - a).normalize()
    }

    /// The tight AABB.
    #[inline]
    pub fn bounds(&self) -> Aabb {
        let [a, b, c] = self.corners;
        Aabb::new(a.min(b).min(c), a.max(b).max(c))
    }
}

impl<'a> Surface<'a> {
    /// The tight AABB.
    #[inline]
    pub fn bounds(self) -> Aabb {
        match self {
            Self::Mesh(mesh) => mesh.bounds,
            Self::Heightfield(field) => field.bounds,
        }
    }

    /// The triangle of this index.
    ///
    /// # Panics
    ///
    /// If it has no such triangle.
    #[inline(always)]
    pub fn triangle(self, index: u32) -> Triangle {
        match self {
            Self::Mesh(mesh) => mesh.triangle(index),
            Self::Heightfield(field) => field.triangle(index),
        }
    }

    /// Visits each triangle with area whose box overlaps `bounds`, once.
    #[inline]
    pub fn in_box(self, bounds: &Aabb, mut visit: impl FnMut(&Triangle)) {
        let visit = |triangle: Triangle| {
            if triangle.bounds().overlaps(bounds) {
                visit(&triangle);
            }
        };
        match self {
            Self::Mesh(mesh) => mesh.in_box(bounds, visit),
            Self::Heightfield(field) => field.in_box(bounds, visit),
        }
    }

    /// Visits each triangle with area that `sweep` may hit, once, and roughly the nearest first.
    /// `visit` returns the distance still to search; a negative one ends the search.
    #[inline]
    pub fn along(self, sweep: &Sweep, visit: impl FnMut(&Triangle) -> f32) {
        match self {
            Self::Mesh(mesh) => mesh.along(sweep, visit),
            Self::Heightfield(field) => field.along(sweep, visit),
        }
    }

    /// The angles at the edge from corner `edge` of a triangle to the next, seen from the
    /// triangle's front and from its back.
    #[inline]
    #[doc(hidden)]
    pub fn edge_angles(self, triangle: u32, edge: usize) -> [EdgeAngle; 2] {
        self.all_edge_angles(triangle)[edge]
    }

    /// The [`edge_angles`](Self::edge_angles) at all three edges of a triangle.
    #[inline]
    pub(crate) fn all_edge_angles(self, triangle: u32) -> [[EdgeAngle; 2]; 3] {
        match self {
            Self::Mesh(mesh) => mesh.edge_angles[triangle as usize],
            Self::Heightfield(field) => field.edge_angles(triangle),
        }
    }

    /// The material index of each triangle, or nothing if it was given none.
    #[inline]
    pub fn material_indices(self) -> &'a [u8] {
        match self {
            Self::Mesh(mesh) => &mesh.materials,
            Self::Heightfield(field) => &field.materials,
        }
    }

    /// The material index of a triangle, which is 0 unless set.
    #[inline]
    pub fn material_index(self, triangle: u32) -> u8 {
        self.material_indices().get(triangle as usize).copied().unwrap_or(0)
    }
}

/// The padding on a sweep's box, in m, so that rounding loses no triangle.
#[inline]
fn padding(sweep: &Sweep, bounds: &Aabb) -> f32 {
    1e-6 * (sweep.ray.origin.abs() + bounds.max.max(-bounds.min)).max_element()
}

/// `1 / direction`, kept finite so that no product with it is NaN.
#[inline]
fn inverse(direction: Vec3) -> Vec3 {
    direction.recip().clamp(Vec3::splat(-1e30), Vec3::splat(1e30))
}

#[cfg(test)]
mod tests;
