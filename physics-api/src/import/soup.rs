//! A triangle soup, which every format is read into.

use glam::Vec3;

use super::{ImportErrorKind, Result};
use crate::limits::MAX_ELEMENTS;

#[derive(Default)]
pub struct Soup {
    pub vertices: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
}

impl Soup {
    /// Checks, before they take up memory, that a shape could hold so many more.
    pub fn check_room(&self, vertices: usize, triangles: usize) -> Result<()> {
        if self.vertices.len() + vertices > 3 * MAX_ELEMENTS
            || self.triangles.len() + triangles > MAX_ELEMENTS
        {
            return Err(ImportErrorKind::invalid(format_args!(
                "it is too large: a collider has at most {MAX_ELEMENTS} triangles, \
                 and three times as many vertices"
            )));
        }
        Ok(())
    }

    /// Adds a vertex, and returns its index.
    pub fn add_vertex(&mut self, vertex: Vec3) -> Result<u32> {
        self.check_room(1, 0)?;
        self.vertices.push(vertex);
        Ok(self.vertices.len() as u32 - 1)
    }

    pub fn append(&mut self, other: Self) -> Result<()> {
        self.check_room(other.vertices.len(), other.triangles.len())?;
        let first = self.vertices.len() as u32;
        self.triangles.extend(other.triangles.iter().map(|corners| corners.map(|at| first + at)));
        self.vertices.extend(other.vertices);
        Ok(())
    }

    /// A vertex that no triangle uses is no part of the model, and must not widen its hull.
    pub fn used_vertices(&self) -> Vec<Vec3> {
        let mut used = self.triangles.as_flattened().to_vec();
        used.sort_unstable();
        used.dedup();
        used.into_iter().map(|at| self.vertices[at as usize]).collect()
    }
}
