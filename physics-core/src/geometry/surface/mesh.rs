//! Triangle meshes: welding, degenerate triangles and active edges.

use std::fmt;

use glam::Vec3;

use super::bvh::{Bvh, LeafTriangle};
use super::{EdgeAngle, Triangle, padding};
use crate::geometry::{check_count, check_points};
use crate::limits::MAX_ELEMENTS;
use crate::{Aabb, Error, ShapeId, Sweep};

/// Adding this to an `f64` rounds it to 2⁻¹⁶ m, or 15 µm. Vertices that then agree are welded.
const WELD_ROUNDING: f64 = (3_u64 << 35) as f64;
/// A triangle that is narrower than this fraction of its length is degenerate: its normal is noise.
const SLIVER: f32 = 1e-6;
/// Of the triangles that share an edge, this many are compared with each. It bounds the work.
const MAX_FAN: usize = 16;

/// A surface of triangles, solid from either side.
#[derive(Clone)]
pub struct Mesh {
    pub(crate) id: ShapeId,
    pub(crate) bounds: Aabb,
    pub(crate) materials: Vec<u8>,
    vertices: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    pub(super) edge_angles: Vec<[[EdgeAngle; 2]; 3]>,
    bvh: Bvh,
}

impl Mesh {
    pub(crate) fn new(vertices: Vec<Vec3>, mut triangles: Vec<[u32; 3]>) -> Result<Self, Error> {
        check_count("vertices", vertices.len(), 3..=3 * MAX_ELEMENTS)?;
        check_count("triangles", triangles.len(), 1..=MAX_ELEMENTS)?;
        check_points("vertices", &vertices)?;
        let welded = weld(&vertices);
        for (index, triangle) in triangles.iter_mut().enumerate() {
            if triangle.iter().any(|&vertex| vertex as usize >= vertices.len()) {
                return Err(Error::invalid(
                    "triangles",
                    format_args!("{triangle:?} at index {index}"),
                    format_args!("indices below {}, the number of vertices", vertices.len()),
                ));
            }
            *triangle = triangle.map(|vertex| welded[vertex as usize]);
        }
        let (bounds, materials, edge_angles, bvh) = Default::default();
        let mut mesh =
            Self { id: ShapeId::new(), bounds, materials, vertices, triangles, edge_angles, bvh };
        let solid = Vec::from_iter(mesh.solid_triangles().map(|(index, _)| index));
        if solid.is_empty() {
            let value = format!("a list of {} without area", mesh.triangles.len());
            return Err(Error::invalid(
                "triangles",
                value,
                "a list with at least one that has area",
            ));
        }
        mesh.edge_angles = mesh.find_edge_angles(&solid);
        (mesh.bvh, mesh.bounds) = Bvh::new(
            solid.iter().map(|&index| (index, mesh.triangle(index).bounds())),
            &mesh.triangles,
        );
        Ok(mesh)
    }

    /// The vertices, as they were given.
    pub fn vertices(&self) -> &[Vec3] {
        &self.vertices
    }

    /// All triangles in the order given, each naming the first of any duplicate vertices.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// The triangles that are not degenerate, each with its index. Only these collide.
    pub fn solid_triangles(&self) -> impl Iterator<Item = (u32, [u32; 3])> {
        (0..).zip(self.triangles.iter().copied()).filter(|&(index, _)| {
            let [a, b, c] = self.triangle(index).corners;
            let longest =
                a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a));
            (b - a).cross(c - a).length() > (SLIVER * longest).max(1e-15)
        })
    }

    #[inline]
    pub(super) fn triangle(&self, index: u32) -> Triangle {
        self.with_corners((index, self.triangles[index as usize]))
    }

    #[inline]
    fn with_corners(&self, (index, [a, b, c]): LeafTriangle) -> Triangle {
        let at = |vertex| self.vertices[vertex as usize];
        Triangle { corners: [at(a), at(b), at(c)], index }
    }

    #[inline]
    pub(super) fn in_box(&self, bounds: &Aabb, mut visit: impl FnMut(Triangle)) {
        self.bvh.in_box(bounds, |found| visit(self.with_corners(found)));
    }

    #[inline]
    pub(super) fn along(&self, sweep: &Sweep, mut visit: impl FnMut(&Triangle) -> f32) {
        let half_size = sweep.half_size + padding(sweep, &self.bounds);
        self.bvh.along(&sweep.ray, half_size, |found| visit(&self.with_corners(found)));
    }

    /// Finds the active edges. A counting sort by vertex groups the triangles that share an edge.
    fn find_edge_angles(&self, solid: &[u32]) -> Vec<[[EdgeAngle; 2]; 3]> {
        let edges = || {
            solid.iter().flat_map(|&index| {
                let [a, b, c] = self.triangles[index as usize];
                [(a, b, 0), (b, c, 1), (c, a, 2)].map(|(from, to, edge)| {
                    (from.min(to) as usize, (from.max(to), 3 * index + edge))
                })
            })
        };
        let mut ends = vec![0_u32; self.vertices.len()];
        edges().for_each(|(low, _)| ends[low] += 1);
        let mut total = 0;
        ends.iter_mut().for_each(|end| total += std::mem::replace(end, total));
        let mut sorted = vec![(0, 0); total as usize];
        for (low, edge) in edges() {
            sorted[ends[low] as usize] = edge;
            ends[low] += 1;
        }

        let (mut edge_angles, mut start) =
            (vec![[[EdgeAngle::OPEN; 2]; 3]; self.triangles.len()], 0);
        for end in ends {
            let edges = &mut sorted[std::mem::replace(&mut start, end as usize)..end as usize];
            edges.sort_unstable();
            for fan in edges.chunk_by(|one, other| one.0 == other.0) {
                for &(_, own) in fan {
                    let (triangle, edge) = (self.triangle(own / 3), own as usize % 3);
                    let ends = [triangle.corners[edge], triangle.corners[(edge + 1) % 3]];
                    let least = &mut edge_angles[own as usize / 3][edge];
                    for &(_, other) in fan.iter().take(MAX_FAN).filter(|other| other.1 != own) {
                        let tip = self.triangles[other as usize / 3][(other as usize + 2) % 3];
                        let [front, back] = EdgeAngle::towards(
                            triangle.normal(),
                            ends,
                            self.vertices[tip as usize],
                        );
                        *least = [least[0].min(front), least[1].min(back)];
                    }
                }
            }
        }
        edge_angles
    }
}

/// For each vertex, the index of the first at the same position, found by hashing.
fn weld(vertices: &[Vec3]) -> Vec<u32> {
    const VACANT: u32 = u32::MAX;
    let place = |index: u32| {
        vertices[index as usize]
            .to_array()
            .map(|value| (f64::from(value) + WELD_ROUNDING).to_bits())
    };
    let mut table = vec![VACANT; (2 * vertices.len()).next_power_of_two()];
    let first_of = |index: u32| {
        let key = place(index);
        let mix = |hash: u64, bits: u64| {
            (hash.rotate_left(29) ^ bits).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        let mut slot = (key.into_iter().fold(0, mix) >> (64 - table.len().ilog2())) as usize;
        while table[slot] != VACANT && place(table[slot]) != key {
            slot = (slot + 1) & (table.len() - 1);
        }
        table[slot] = table[slot].min(index);
        table[slot]
    };
    (0..vertices.len() as u32).map(first_of).collect()
}

impl PartialEq for Mesh {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
            || (&self.vertices, &self.triangles, &self.materials)
                == (&other.vertices, &other.triangles, &other.materials)
    }
}

impl fmt::Debug for Mesh {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} vertices, {} triangles", self.vertices.len(), self.triangles.len())
    }
}
