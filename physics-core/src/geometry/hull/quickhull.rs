//! Quickhull (Barber, Dobkin and Huhdanpaa), on points that are rounded to a grid.
//!
//! On the grid, the orientation test is exact. So no point cloud, however degenerate, can give a
//! surface that is open or concave.

use std::collections::BTreeSet;

use glam::{DVec3, Vec3};

use super::merge::sides;
use crate::Aabb;
use crate::limits::MAX_HULL_VERTICES;

/// Grid steps from the middle of the cloud to each side. Volumes then fit an `i128` with ease,
/// and areas an `i64`.
const STEPS: f64 = (1 << 28) as f64;

/// A triangle of the hull, anticlockwise from outside.
pub(super) struct Facet {
    pub corners: [usize; 3],
    /// The unit normal.
    pub normal: DVec3,
    pub area: f64,
    grid_normal: [i64; 3],
    /// The conflict list: the points above this facet, and the farthest of them with its height.
    outside: Vec<usize>,
    farthest: (usize, f64),
}

struct Builder {
    grid: Vec<[i64; 3]>,
    /// The side of a grid cell, in m.
    step: f64,
    facets: Vec<Facet>,
}

/// The triangles around `points`, leaving out those within `tolerance` of the rest. There are
/// none if the points lie in a plane.
pub(super) fn facets(points: &[Vec3], tolerance: f64) -> Option<Vec<Facet>> {
    let [a, b, c, d] = widest_tetrahedron(points);
    let bounds = Aabb::of(points.iter().copied());
    let step = f64::from(bounds.half_size().max_element().max(f32::MIN_POSITIVE)) / STEPS;
    let on_grid = |point: &Vec3| {
        ((point.as_dvec3() - bounds.min.as_dvec3()) / step).to_array().map(|steps| steps as i64)
    };
    let mut hull = Builder { grid: points.iter().map(on_grid).collect(), step, facets: Vec::new() };

    let base = hull.facet([a, b, c]);
    let height = hull.height(&base, d);
    if height.is_nan() || height.abs() <= tolerance {
        return None;
    }
    let [b, c] = if height > 0.0 { [c, b] } else { [b, c] };
    hull.facets =
        [[a, b, c], [b, a, d], [c, b, d], [a, c, d]].map(|three| hull.facet(three)).into();
    hull.assign_points(0..points.len(), 0);

    // A closed surface of triangles has `2 · vertices − 4` of them.
    while hull.facets.len() < 2 * MAX_HULL_VERTICES - 4 {
        if hull.farthest().1 <= tolerance {
            // A point that is barely above its own facet may be well above an older one.
            let left =
                Vec::from_iter(hull.facets.iter_mut().flat_map(|facet| facet.outside.drain(..)));
            hull.assign_points(left, 0);
        }
        match hull.farthest() {
            (point, height) if height > tolerance => hull.add_vertex(point),
            _ => break,
        }
    }
    Some(hull.facets)
}

fn widest_tetrahedron(points: &[Vec3]) -> [usize; 4] {
    let at = |index: usize| points[index].as_dvec3();
    let best = |score: &dyn Fn(DVec3) -> f64| {
        let scores = (0..points.len()).map(|index| (index, score(at(index))));
        scores.fold((0, f64::MIN), |best, next| if next.1 > best.1 { next } else { best }).0
    };
    let a = best(&|point| point.distance_squared(at(0)));
    let b = best(&|point| point.distance_squared(at(a)));
    let c = best(&|point| (point - at(a)).cross(at(b) - at(a)).length_squared());
    let normal = (at(b) - at(a)).cross(at(c) - at(a));
    [a, b, c, best(&|point| (point - at(a)).dot(normal).abs())]
}

impl Builder {
    fn offset(&self, from: usize, to: usize) -> [i64; 3] {
        [0, 1, 2].map(|axis| self.grid[to][axis] - self.grid[from][axis])
    }

    fn facet(&self, corners: [usize; 3]) -> Facet {
        let [u, v] = [1, 2].map(|corner| self.offset(corners[0], corners[corner]));
        let grid_normal = [(1, 2), (2, 0), (0, 1)].map(|(i, j)| u[i] * v[j] - u[j] * v[i]);
        let normal = DVec3::from(grid_normal.map(|component| component as f64));
        let area = normal.length();
        let (outside, farthest) = Default::default();
        Facet { corners, normal: normal / area, area, grid_normal, outside, farthest }
    }

    /// How far `point` is above `facet`, in m. Its sign is exact.
    fn height(&self, facet: &Facet, point: usize) -> f64 {
        let offset = self.offset(facet.corners[0], point);
        let products =
            (0..3).map(|axis| i128::from(offset[axis]) * i128::from(facet.grid_normal[axis]));
        products.sum::<i128>() as f64 * (self.step / facet.area)
    }

    fn farthest(&self) -> (usize, f64) {
        let candidates = self.facets.iter().map(|facet| facet.farthest);
        candidates.fold((0, 0.0), |best, next| if next.1 > best.1 { next } else { best })
    }

    /// Assigns each point to the facet, from `first` on, that it is highest above.
    fn assign_points(&mut self, points: impl IntoIterator<Item = usize>, first: usize) {
        for point in points {
            let heights =
                (first..self.facets.len()).map(|at| (at, self.height(&self.facets[at], point)));
            let (at, height) =
                heights.fold((0, 0.0), |best, next| if next.1 > best.1 { next } else { best });
            if height > 0.0 {
                let facet = &mut self.facets[at];
                facet.outside.push(point);
                if height > facet.farthest.1 {
                    facet.farthest = (point, height);
                }
            }
        }
    }

    /// Replaces the facets that `point` sees by a cone from it to their horizon.
    fn add_vertex(&mut self, point: usize) {
        let facets = std::mem::take(&mut self.facets).into_iter();
        let (seen, hidden): (Vec<_>, _) = facets.partition(|facet| self.height(facet, point) > 0.0);
        self.facets = hidden;
        let first = self.facets.len();
        let edges = BTreeSet::from_iter(seen.iter().flat_map(|facet| sides(&facet.corners)));
        for &(from, to) in edges.iter().filter(|&&(from, to)| !edges.contains(&(to, from))) {
            self.facets.push(self.facet([from, to, point]));
        }
        self.assign_points(seen.into_iter().flat_map(|facet| facet.outside), first);
    }
}
