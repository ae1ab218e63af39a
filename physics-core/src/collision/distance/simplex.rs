//! GJK's simplex: the point of a segment, triangle or tetrahedron that is nearest to the origin.

use glam::DVec3;

/// Cores that are nearer than this touch, in m.
const TOUCHING: f64 = 1e-7;

/// A point on each of two cores, the unit normal from the first to the second, and their distance.
pub(super) type Separation = ([DVec3; 2], DVec3, f64);

/// A support point of the Minkowski difference.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Vertex {
    /// From the point of the first shape to that of the second.
    pub offset: DVec3,
    pub on_first: DVec3,
}

/// The fewest vertices that span the nearest point, with their unnormalized barycentric weights.
#[derive(Clone, Copy, Debug)]
pub(super) struct Simplex {
    vertices: [Vertex; 4],
    weights: [f64; 4],
    count: usize,
    pub nearest: DVec3,
}

impl Simplex {
    #[inline]
    pub fn new(vertex: Vertex) -> Self {
        Self::weighted([vertex], [1.0], vertex.offset)
    }

    #[inline]
    fn weighted<const N: usize>(vertices: [Vertex; N], weights: [f64; N], nearest: DVec3) -> Self {
        let mut simplex =
            Self { vertices: Default::default(), weights: [0.0; 4], count: N, nearest };
        simplex.vertices[..N].copy_from_slice(&vertices);
        simplex.weights[..N].copy_from_slice(&weights);
        simplex
    }

    /// Whether the origin is outside the simplex, so that the cores are apart.
    pub fn is_apart(&self) -> bool {
        self.nearest.length_squared() > TOUCHING * TOUCHING
    }

    pub fn vertices(&self) -> &[Vertex] {
        &self.vertices[..self.count]
    }

    /// Only for cores that are [apart](Self::is_apart).
    pub fn separation(&self) -> Separation {
        (self.witnesses(), self.nearest.normalize(), self.nearest.length())
    }

    /// The witness points: those of the two shapes whose difference is the nearest point.
    pub fn witnesses(&self) -> [DVec3; 2] {
        let weighted = self.vertices().iter().zip(self.weights);
        let parts = weighted.map(|(vertex, weight)| vertex.on_first * weight);
        let on_first = parts.sum::<DVec3>() / self.weights.iter().sum::<f64>();
        [on_first, on_first + self.nearest]
    }

    /// The simplex with a `new` vertex, which is known to bring it nearer and so is always kept.
    #[inline]
    pub fn with(&self, new: Vertex) -> Self {
        let [a, b, c, _] = self.vertices;
        match self.count {
            1 => Self::segment(new, a),
            2 => Self::triangle(new, a, b),
            _ => Self::tetrahedron(new, a, b, c),
        }
    }

    fn segment(new: Vertex, old: Vertex) -> Self {
        let edge = old.offset - new.offset;
        let (along, whole) = (-new.offset.dot(edge), edge.length_squared());
        if along <= 0.0 {
            Self::new(new)
        } else if along >= whole {
            Self::new(old)
        } else {
            Self::weighted([new, old], [whole - along, along], new.offset + edge * (along / whole))
        }
    }

    pub fn triangle(new: Vertex, one: Vertex, other: Vertex) -> Self {
        let [a, b, c] = [new.offset, one.offset, other.offset];
        let normal = (b - a).cross(c - a);
        let weight = |from: DVec3, to: DVec3| from.cross(to - from).dot(normal);
        let weights = [weight(b, c), weight(c, a), weight(a, b)];
        if weights.iter().all(|&weight| weight > 0.0) {
            let nearest = normal * (a.dot(normal) / normal.length_squared());
            return Self::weighted([new, one, other], weights, nearest);
        }
        Self::segment(new, one).or_nearer(Self::segment(new, other))
    }

    fn tetrahedron(new: Vertex, a: Vertex, b: Vertex, c: Vertex) -> Self {
        let faces = [(a, b, c), (b, c, a), (c, a, b)].into_iter();
        let facing_origin = faces.filter(|(one, other, behind)| {
            let normal = (one.offset - new.offset).cross(other.offset - new.offset);
            new.offset.dot(normal) * (behind.offset - new.offset).dot(normal) >= 0.0
        });
        facing_origin
            .map(|(one, other, _)| Self::triangle(new, one, other))
            .reduce(Self::or_nearer)
            .unwrap_or_else(|| Self::weighted([new, a, b, c], [1.0; 4], DVec3::ZERO))
    }

    #[inline]
    fn or_nearer(self, other: Self) -> Self {
        if other.nearest.length_squared() < self.nearest.length_squared() { other } else { self }
    }
}
