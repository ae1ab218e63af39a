//! Meshes, heightfields and the other kinds of ground.

use super::*;

/// Heights over a square grid that is centred on the origin.
pub struct Terrain {
    cells: usize,
    side: f32,
    pub vertices: Vec<Vec3>,
    /// In the order of a heightfield's.
    pub triangles: Vec<[u32; 3]>,
}

impl Terrain {
    /// `cells` by `cells` squares of `cell` metres, at the `height` for each x and z.
    pub fn new(cells: usize, cell: f32, height: impl Fn(f32, f32) -> f32) -> Self {
        let (points, side) = (cells + 1, cells as f32 * cell);
        let vertex = |index: usize| {
            let [x, z] = [index % points, index / points].map(|at| at as f32 * cell - 0.5 * side);
            Vec3::new(x, height(x, z), z)
        };
        let halves = |index: usize| {
            let (first, row) = ((index + index / cells) as u32, points as u32);
            [[first, first + row, first + 1], [first + row + 1, first + 1, first + row]]
        };
        let vertices = (0..points * points).map(vertex).collect();
        Self { cells, side, vertices, triangles: (0..cells * cells).flat_map(halves).collect() }
    }

    /// Level cells of 1 m at y = 0, with a vertex at the origin.
    pub fn flat() -> Self {
        Self::new(24, 1.0, |_, _| 0.0)
    }

    /// As a mesh and as a heightfield.
    pub fn each_form(&self) -> Fallible<[(&'static str, ColliderDef); 2]> {
        let heights = Vec::from_iter(self.vertices.iter().map(|vertex| vertex.y));
        let (points, size) = (self.cells + 1, Vec3::new(self.side, 1.0, self.side));
        Ok([
            ("mesh", self.mesh()?),
            ("heightfield", Shape::heightfield(points, points, heights, size)?.into()),
        ])
    }

    pub fn mesh(&self) -> Fallible<ColliderDef> {
        Ok(Shape::mesh(self.vertices.clone(), self.triangles.clone())?.into())
    }

    /// For each triangle, the material index that `paint` gives its middle.
    pub fn painted(&self, paint: impl Fn(Vec3) -> u8) -> Vec<u8> {
        let middle = |corners: &[u32; 3]| {
            corners.iter().map(|&corner| self.vertices[corner as usize]).sum::<Vec3>() / 3.0
        };
        self.triangles.iter().map(middle).map(paint).collect()
    }
}

/// Level ground of each kind, at least 24 m square, whose top is y = 0.
pub fn each_ground() -> Fallible<[(&'static str, ColliderDef); 4]> {
    let [mesh, heightfield] = Terrain::flat().each_form()?;
    let slab = cuboid(24.0, 1.0, 24.0).position(up(-0.5));
    Ok([("box", slab), mesh, heightfield, ("plane", Shape::plane().into())])
}

/// Every solid, 1 m high, and every kind of ground, with the height of its top.
pub fn each_target() -> Fallible<impl Iterator<Item = (&'static str, ColliderDef, f32)>> {
    let solids = each_solid(0.5).map(|(name, solid)| (name, solid, 0.5));
    let grounds = each_ground()?
        .map(|(name, ground)| (if name == "box" { "slab" } else { name }, ground, 0.0));
    Ok(solids.into_iter().chain(grounds))
}

/// A small mesh and heightfield whose lowest point is `depth` below their origin.
pub fn each_spike(depth: f32) -> Fallible<[(&'static str, ColliderDef); 2]> {
    Terrain::new(2, 0.2, |x, z| x.abs() + z.abs() - depth).each_form()
}
