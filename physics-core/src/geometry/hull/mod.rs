//! Convex hulls.

mod flats;
mod merge;
mod quickhull;

use std::collections::BTreeMap;
use std::fmt;

use glam::{DVec3, Mat3, Vec3, Vec4};
use smallvec::SmallVec;

use crate::geometry::{check_count, check_points};
use crate::limits::{MAX_ELEMENTS, MIN_SIZE};
use crate::math::lanes::{Vec3x4, argmax};
use crate::{Aabb, Error, ShapeId};
use flats::Flat;

/// The most input points that a hull keeps. The hull of more is rebuilt from its own vertices.
const MAX_SOURCE: usize = 1024;

/// A convex polyhedron. Coplanar faces are merged into one polygon.
pub struct Hull {
    pub(crate) id: ShapeId,
    pub(crate) half_thickness: f32,
    /// The centroid of its volume, which is at least a quarter of its least width from each face.
    pub(crate) center: Vec3,
    /// The distance from that to the nearest face.
    pub(crate) inner_radius: f32,
    /// The input points, from which a loaded file rebuilds this hull bit for bit.
    #[cfg_attr(not(feature = "serde"), allow(dead_code))]
    pub(crate) source: Vec<Vec3>,
    vertices: Vec<Vec3>,
    faces: Vec<HullFace>,
    edges: Vec<HullEdge>,
    flats: Vec<Flat>,
    /// For each face, the index of its flat.
    flat_indices: Vec<u16>,
    corners: Vec<u8>,
    /// For each of `corners`, the edge that leaves it along its face.
    sides: Vec<u16>,
    /// The vertices in SIMD lanes, padded with the last.
    pub(crate) wide_vertices: Vec<Vec3x4>,
    /// The faces' normals and offsets, in the same layout.
    pub(crate) wide_faces: Vec<(Vec3x4, Vec4)>,
    /// For each edge in the same layout, one of its ends and the normals of its two faces.
    pub(crate) wide_edges: Vec<[Vec3x4; 3]>,
    /// The edges that leave each vertex: their unit directions and their indices.
    vertex_edges: Vec<SmallVec<[(Vec3, u16); 6]>>,
}

/// A face of a [`Hull`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HullFace {
    /// The unit normal, out of the hull.
    pub normal: Vec3,
    /// The hull is where `normal · point ≤ offset`.
    pub offset: f32,
    corners: [u16; 2],
}

/// An edge of a [`Hull`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct HullEdge {
    /// The indices of its ends.
    pub vertices: [u8; 2],
    /// The indices of the faces to its left and right, seen from outside.
    pub faces: [u16; 2],
}

impl Hull {
    pub(crate) fn new(points: &[Vec3]) -> Result<Self, Error> {
        check_count("points", points.len(), 4..=MAX_ELEMENTS)?;
        check_points("points", points)?;
        let too_flat = |thickness: f32| {
            let value = format_args!("a flat cloud, {thickness} m thick");
            Error::invalid("points", value, format_args!("at least {MIN_SIZE} m thick"))
        };
        let (vertices, polygons) = merge::polyhedron(points).ok_or_else(|| too_flat(0.0))?;
        if points.len() > MAX_SOURCE {
            return Self::new(&vertices);
        }
        let mut hull = Self {
            source: points.to_vec(),
            id: ShapeId::new(),
            half_thickness: f32::MAX,
            center: Vec3::ZERO,
            inner_radius: 0.0,
            wide_vertices: Vec3x4::pack(&vertices),
            wide_faces: Vec::new(),
            wide_edges: Vec::new(),
            vertex_edges: vec![SmallVec::new(); vertices.len()],
            vertices,
            faces: Vec::new(),
            edges: Vec::new(),
            flats: Vec::new(),
            flat_indices: Vec::new(),
            corners: Vec::new(),
            sides: Vec::new(),
        };
        let mut left_faces = BTreeMap::new();
        for (face, polygon) in (0..).zip(&polygons) {
            let [least, offset] = hull.span(polygon.normal);
            hull.half_thickness = hull.half_thickness.min(0.5 * (offset - least));
            let start = hull.corners.len();
            hull.corners.extend(polygon.corners.iter().map(|&corner| corner as u8));
            let corners = [start as u16, hull.corners.len() as u16];
            hull.faces.push(HullFace { normal: polygon.normal, offset, corners });
            hull.sides.resize(hull.corners.len(), 0);
            for (side, (from, to)) in (start..).zip(merge::sides(&hull.corners[start..])) {
                if let Some((left, twin)) = left_faces.remove(&(to, from)) {
                    let edge = hull.edges.len() as u16;
                    (hull.sides[side], hull.sides[twin]) = (edge, edge);
                    hull.edges.push(HullEdge { vertices: [to, from], faces: [left, face] });
                } else {
                    left_faces.insert((from, to), (face, side));
                }
            }
        }
        // A plate of just the least size must not fail by rounding.
        if 2.0 * hull.half_thickness < 0.99 * MIN_SIZE {
            return Err(too_flat(2.0 * hull.half_thickness));
        }
        hull.center = hull.centroid();
        let depths = hull.faces.iter().map(|face| face.offset - face.normal.dot(hull.center));
        hull.inner_radius = depths.fold(f32::MAX, f32::min);
        (hull.flats, hull.flat_indices) = flats::find(&hull);
        hull.prepare_searches();
        Ok(hull)
    }

    /// The mean of the tetrahedra from the first vertex to each triangle, weighted by volume.
    fn centroid(&self) -> Vec3 {
        let (apex, mut volume, mut moment) = (self.vertices[0], 0.0, DVec3::ZERO);
        for corners in self.triangles() {
            let [a, b, c] = corners.map(|it| (self.vertices[it as usize] - apex).as_dvec3());
            let own = a.dot(b.cross(c));
            (volume, moment) = (volume + own, moment + (a + b + c) * (0.25 * own));
        }
        apex + (moment / volume).as_vec3()
    }

    fn prepare_searches(&mut self) {
        self.wide_faces = Vec::from_iter(self.faces.chunks(4).map(|four| {
            let four = [0, 1, 2, 3].map(|lane| four[lane.min(four.len() - 1)]);
            (Vec3x4::new(four.map(|face| face.normal)), Vec4::from(four.map(|face| face.offset)))
        }));
        self.wide_edges = Vec::from_iter(self.edges.chunks(4).map(|four| {
            let four = [0, 1, 2, 3].map(|lane| four[lane.min(four.len() - 1)]);
            let normals =
                |side: usize| four.map(|it| self.faces[usize::from(it.faces[side])].normal);
            let ends = four.map(|edge| self.vertices[usize::from(edge.vertices[0])]);
            [ends, normals(0), normals(1)].map(Vec3x4::new)
        }));
        for (index, edge) in (0..).zip(&self.edges) {
            let [from, to] = edge.vertices.map(usize::from);
            let direction = (self.vertices[to] - self.vertices[from]).normalize();
            self.vertex_edges[from].push((direction, index));
            self.vertex_edges[to].push((-direction, index));
        }
    }

    /// Its corners, which are some of the points that it was made from.
    #[inline]
    pub fn vertices(&self) -> &[Vec3] {
        &self.vertices
    }

    /// Its faces.
    #[inline]
    pub fn faces(&self) -> &[HullFace] {
        &self.faces
    }

    /// Its edges, each once.
    #[inline]
    pub fn edges(&self) -> &[HullEdge] {
        &self.edges
    }

    /// The indices of the vertices around one of its faces, anticlockwise from outside.
    #[inline]
    pub fn corners(&self, face: &HullFace) -> &[u8] {
        &self.corners[face.corners[0].into()..face.corners[1].into()]
    }

    /// The indices of the edges around one of its faces.
    #[inline]
    pub(crate) fn sides(&self, face: &HullFace) -> &[u16] {
        &self.sides[face.corners[0].into()..face.corners[1].into()]
    }

    /// Its faces cut into triangles, anticlockwise from outside.
    pub fn triangles(&self) -> impl Iterator<Item = [u32; 3]> {
        self.faces.iter().map(|face| self.corners(face)).flat_map(|corners| {
            corners[1..].windows(2).map(|pair| [corners[0], pair[0], pair[1]].map(u32::from))
        })
    }

    /// The support point: the vertex that is farthest in `direction`.
    #[inline]
    pub fn support(&self, direction: Vec3) -> Vec3 {
        self.vertices[Vec3x4::farthest(&self.wide_vertices, direction)]
    }

    /// The support edge: of those at the support vertex, the one that falls away least.
    #[inline]
    pub(crate) fn edge_towards(&self, direction: Vec3) -> &HullEdge {
        let vertex_edges =
            self.vertex_edges[Vec3x4::farthest(&self.wide_vertices, direction)].iter();
        let slopes = vertex_edges.map(|&(along, edge)| (along.dot(direction), edge));
        let flattest = slopes.reduce(|best, next| if next.0 > best.0 { next } else { best });
        &self.edges[flattest.map_or(0, |(_, edge)| edge.into())]
    }

    /// The index of the face whose normal is nearest to `direction`.
    #[inline]
    pub(crate) fn face_towards(&self, direction: Vec3) -> usize {
        let direction = Vec3x4::splat(direction);
        argmax(self.wide_faces.iter().map(|(normals, _)| normals.dot(direction))).0
    }

    /// The flat side that has this face.
    #[inline]
    pub(crate) fn flat(&self, face: usize) -> &Flat {
        &self.flats[usize::from(self.flat_indices[face])]
    }

    /// The AABB of its vertices, once they have been turned to these `axes`.
    #[inline]
    pub(crate) fn bounds(&self, axes: &Mat3) -> Aabb {
        let rows =
            [Vec3x4::splat(axes.row(0)), Vec3x4::splat(axes.row(1)), Vec3x4::splat(axes.row(2))];
        let (mut least, mut most) = ([Vec4::MAX; 3], [Vec4::MIN; 3]);
        for four in &self.wide_vertices {
            for (axis, &row) in rows.iter().enumerate() {
                let heights = four.dot(row);
                (least[axis], most[axis]) = (least[axis].min(heights), most[axis].max(heights));
            }
        }
        Aabb::new(least.map(Vec4::min_element).into(), most.map(Vec4::max_element).into())
    }

    /// The least and greatest of `direction · vertex`.
    #[inline]
    pub(crate) fn span(&self, direction: Vec3) -> [f32; 2] {
        let (direction, mut least, mut most) = (Vec3x4::splat(direction), Vec4::MAX, Vec4::MIN);
        for heights in self.wide_vertices.iter().map(|four| four.dot(direction)) {
            (least, most) = (least.min(heights), most.max(heights));
        }
        [least.min_element(), most.max_element()]
    }
}

impl PartialEq for Hull {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id || self.vertices == other.vertices
    }
}

impl fmt::Debug for Hull {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} vertices, {} faces", self.vertices.len(), self.faces.len())
    }
}

#[cfg(test)]
mod tests;
