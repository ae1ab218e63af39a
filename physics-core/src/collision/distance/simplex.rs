//! The point of a segment, triangle or tetrahedron that is nearest to the origin.

use glam::DVec3;

/// Cores that are nearer than this touch, in m.
const TOUCHING: f64 = 1e-7;

/// A point of the difference of two shapes.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Corner {
    /// From the point of the first shape to that of the second.
    pub offset: DVec3,
    pub on_first: DVec3,
}

/// The fewest corners that hold the nearest point.
#[derive(Clone, Copy, Debug)]
pub(super) struct Simplex {
    corners: [Corner; 4],
    weights: [f64; 4],
    count: usize,
    pub nearest: DVec3,
}

impl Simplex {
    #[inline]
    pub fn new(corner: Corner) -> Self {
        Self::weighted([corner], [1.0], corner.offset)
    }

    #[inline]
    fn weighted<const N: usize>(corners: [Corner; N], weights: [f64; N], nearest: DVec3) -> Self {
        let mut simplex =
            Self { corners: Default::default(), weights: [0.0; 4], count: N, nearest };
        simplex.corners[..N].copy_from_slice(&corners);
        simplex.weights[..N].copy_from_slice(&weights);
        simplex
    }

    /// Whether the origin is clear of it.
    pub fn is_apart(&self) -> bool {
        self.nearest.length_squared() > TOUCHING * TOUCHING
    }

    pub fn corners(&self) -> &[Corner] {
        &self.corners[..self.count]
    }

    /// The points of the two shapes whose offset is the nearest point.
    pub fn witnesses(&self) -> [DVec3; 2] {
        let parts = self
            .corners()
            .iter()
            .zip(self.weights)
            .map(|(corner, weight)| corner.on_first * weight);
        let on_first = parts.sum::<DVec3>() / self.weights.iter().sum::<f64>();
        [on_first, on_first + self.nearest]
    }

    /// With a corner that brings it nearer, and so is part of the result.
    #[inline]
    pub fn with(&self, new: Corner) -> Self {
        let [a, b, c, _] = self.corners;
        match self.count {
            1 => Self::segment(new, a),
            2 => Self::triangle(new, a, b),
            _ => Self::tetrahedron(new, a, b, c),
        }
    }

    fn segment(new: Corner, old: Corner) -> Self {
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

    pub fn triangle(new: Corner, one: Corner, other: Corner) -> Self {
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

    fn tetrahedron(new: Corner, a: Corner, b: Corner, c: Corner) -> Self {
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
