//! Penetration depth, by van den Bergen's expanding polytope algorithm (EPA).

use arrayvec::ArrayVec;
use glam::DVec3;

use super::Closest;
use super::gjk::MinkowskiDifference;
use super::simplex::{Separation, Simplex, Vertex};
use crate::Pose;
use crate::geometry::support::Convex;

/// The most vertices of the polytope. Shapes with flat faces need far fewer, but round shapes in
/// deep penetration would take any number.
const MAX_VERTICES: usize = 64;
const MAX_FACES: usize = 2 * MAX_VERTICES;
/// The search ends when the depth is known to this, in m.
const PRECISION: f64 = 2e-7;
/// Points this near a plane count as in it, in m.
const FLAT: f64 = 1e-10;

/// The closest points of two shapes by GJK, or else their deepest by EPA. `pose` is the second's,
/// and it and the result are in the first's local space. `None` for flat, coplanar cores.
pub(crate) fn closest_or_deepest(
    first: &Convex<'_>,
    second: &Convex<'_>,
    pose: &Pose,
) -> Option<Closest> {
    let difference = MinkowskiDifference::new(first.core, second.core, pose);
    let cores = match difference.search() {
        apart if apart.is_apart() => apart.separation(),
        simplex => Polytope::new(&difference, &simplex).ok()?.expand(&difference),
    };
    Some(Closest::between(first, second, cores))
}

/// The same for any two. Flat cores that overlap are parted by the least move out of their plane.
pub(crate) fn signed_distance(first: &Convex<'_>, second: &Convex<'_>, pose: &Pose) -> Closest {
    let difference = MinkowskiDifference::new(first.core, second.core, pose);
    let cores = match difference.search() {
        apart if apart.is_apart() => apart.separation(),
        simplex => match Polytope::new(&difference, &simplex) {
            Ok(polytope) => polytope.expand(&difference),
            Err(Flat(normal)) => (simplex.witnesses(), normal.normalize_or(DVec3::Y), 0.0),
        },
    };
    Closest::between(first, second, cores)
}

/// A direction in which a Minkowski difference has no thickness.
struct Flat(DVec3);

/// A polytope inside the Minkowski difference, which expands where it is nearest to the origin.
struct Polytope {
    vertices: ArrayVec<Vertex, MAX_VERTICES>,
    faces: ArrayVec<Face, MAX_FACES>,
}

#[derive(Clone, Copy)]
struct Face {
    /// Anticlockwise from outside.
    vertices: [u8; 3],
    normal: DVec3,
    /// The distance of the origin below the face.
    depth: f64,
}

impl Polytope {
    /// Completes GJK's last `simplex` to a tetrahedron.
    fn new(difference: &MinkowskiDifference<'_>, simplex: &Simplex) -> Result<Self, Flat> {
        let mut vertices = ArrayVec::from_iter(simplex.vertices().iter().copied());
        while vertices.len() < 4 {
            let side = |to: usize| vertices[to].offset - vertices[0].offset;
            let across: [DVec3; 3] = match vertices.len() {
                1 => DVec3::AXES,
                2 => DVec3::AXES.map(|axis| axis.cross(side(1).normalize())),
                _ => [side(1).cross(side(2)).try_normalize().ok_or(Flat(DVec3::Y))?; 3],
            };
            let mut directions = across.into_iter().flat_map(|direction| [direction, -direction]);
            let vertex = directions.find_map(|direction| {
                let vertex = difference.support(direction);
                ((vertex.offset - vertices[0].offset).dot(direction) > PRECISION).then_some(vertex)
            });
            let longest = if across[0].length_squared() > 0.4 { across[0] } else { across[1] };
            vertices.push(vertex.ok_or(Flat(longest))?);
        }
        let [a, b, c] = [1, 2, 3].map(|to| vertices[to].offset - vertices[0].offset);
        if a.cross(b).dot(c) > 0.0 {
            vertices.swap(1, 2);
        }
        let mut polytope = Self { vertices, faces: ArrayVec::new() };
        for vertices in [[0, 1, 2], [0, 3, 1], [1, 3, 2], [2, 3, 0]] {
            polytope.faces.push(polytope.face(vertices).ok_or(Flat(a.cross(b)))?);
        }
        Ok(polytope)
    }

    fn face(&self, vertices: [u8; 3]) -> Option<Face> {
        let [a, b, c] = vertices.map(|vertex| self.vertices[usize::from(vertex)].offset);
        let normal = (b - a).cross(c - a).try_normalize()?;
        Some(Face { vertices, normal, depth: normal.dot(a) })
    }

    /// Expands until the depth is known. The separation is negative.
    fn expand(mut self, difference: &MinkowskiDifference<'_>) -> Separation {
        let (mut outward, mut depth) = (DVec3::Y, f64::MAX);
        loop {
            let shallower =
                |best: Face, next: &Face| if next.depth < best.depth { *next } else { best };
            let nearest = self.faces.iter().fold(self.faces[0], shallower);
            let vertex = difference.support(nearest.normal);
            let extent = vertex.offset.dot(nearest.normal);
            if extent < depth {
                (outward, depth) = (nearest.normal, extent);
            }
            if depth - nearest.depth <= PRECISION || self.add_vertex(vertex).is_none() {
                let on_first = self.witness(outward);
                return ([on_first, on_first + outward * depth], -outward, -depth);
            }
        }
    }

    /// Replaces the faces that see `vertex` by a fan around it, or fails and keeps them all.
    fn add_vertex(&mut self, vertex: Vertex) -> Option<()> {
        let tip = self.vertices.len() as u8;
        self.vertices.try_push(vertex).ok()?;
        let sees = |face: &Face| vertex.offset.dot(face.normal) - face.depth > FLAT;
        let mut horizon = ArrayVec::<[u8; 2], { 3 * MAX_FACES }>::new();
        for &Face { vertices: [a, b, c], .. } in self.faces.iter().filter(|face| sees(face)) {
            for [from, to] in [[a, b], [b, c], [c, a]] {
                match horizon.iter().position(|&side| side == [to, from]) {
                    Some(twin) => _ = horizon.swap_remove(twin),
                    None => horizon.push([from, to]),
                }
            }
        }
        let mut fan = ArrayVec::<Face, MAX_VERTICES>::new();
        for &[from, to] in &horizon {
            fan.try_push(self.face([from, to, tip])?).ok()?;
        }
        let kept = self.faces.iter().filter(|face| !sees(face)).count();
        (!fan.is_empty() && kept + fan.len() <= MAX_FACES).then(|| {
            self.faces.retain(|face| !sees(face));
            self.faces.extend(fan);
        })
    }

    /// The witness point on the first shape: where the ray from the origin along `outward` exits.
    fn witness(&self, outward: DVec3) -> DVec3 {
        let (mut best, mut on_first) = (f64::MIN, self.vertices[0].on_first);
        for face in self.faces.iter().filter(|face| face.normal.dot(outward) > 1e-3) {
            let [a, b, c] = face.vertices.map(|vertex| self.vertices[usize::from(vertex)]);
            let weight = |from: Vertex, to: Vertex| from.offset.cross(to.offset).dot(outward);
            let weights = DVec3::new(weight(b, c), weight(c, a), weight(a, b));
            let inside = weights.min_element() / weights.element_sum();
            if inside > best {
                let weights = weights.max(DVec3::ZERO);
                let sum = a.on_first * weights.x + b.on_first * weights.y + c.on_first * weights.z;
                (best, on_first) = (inside, sum / weights.element_sum());
            }
        }
        on_first
    }
}
