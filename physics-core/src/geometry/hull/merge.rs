//! Merging a hull's coplanar triangles into polygons.

use std::collections::BTreeMap;

use glam::Vec3;

use super::quickhull::{self, Facet};
use crate::Aabb;

/// Points this near a plane are coplanar, as a fraction of the greatest coordinate. It is some tens
/// of rounding errors.
const FLATNESS: f64 = 4e-6;

pub(super) struct Polygon {
    pub normal: Vec3,
    pub corners: Vec<usize>,
}

/// The directed edges of a polygon.
pub(super) fn sides<T: Copy>(corners: &[T]) -> impl Iterator<Item = (T, T)> {
    corners.iter().copied().zip(corners.iter().copied().cycle().skip(1))
}

/// The vertices and faces of the hull of `points`, unless it is flat.
pub(super) fn polyhedron(points: &[Vec3]) -> Option<(Vec<Vec3>, Vec<Polygon>)> {
    let bounds = Aabb::of(points.iter().copied());
    let extent = bounds.max.max(-bounds.min).max_element();
    // Far from its origin, a small hull must not be taken for rounding error.
    let tolerance = FLATNESS * f64::from(extent.min(100.0 * bounds.half_size().max_element()));
    let mut points = points.to_vec();
    loop {
        let polygons = polygons(&points, &quickhull::facets(&points, tolerance)?, tolerance);
        let mut face_counts = vec![0; points.len()];
        polygons.iter().flat_map(|face| &face.corners).for_each(|&corner| face_counts[corner] += 1);
        // A point in fewer than three faces is inside the hull, a face or an edge.
        if face_counts.iter().all(|&count| count >= 3) {
            return Some((points, polygons));
        }
        let mut counts = face_counts.into_iter();
        points.retain(|_| counts.next() >= Some(3));
        if points.len() < 4 {
            return None;
        }
    }
}

/// From the largest on, each facet absorbs its coplanar neighbours, if the result is convex.
fn polygons(points: &[Vec3], facets: &[Facet], tolerance: f64) -> Vec<Polygon> {
    let at = |corner: usize| points[corner].as_dvec3();
    let owners = facets.iter().enumerate();
    let owners = BTreeMap::from_iter(
        owners.flat_map(|(index, facet)| sides(&facet.corners).map(move |side| (side, index))),
    );
    let mut seeds = Vec::from_iter(0..facets.len());
    seeds.sort_by(|&one, &other| facets[other].area.total_cmp(&facets[one].area));

    let (mut polygons, mut taken) = (Vec::new(), vec![false; facets.len()]);
    for seed in seeds {
        if std::mem::replace(&mut taken[seed], true) {
            continue;
        }
        let Facet { normal, corners: first_corners, .. } = facets[seed];
        let in_plane =
            |&corner: &usize| (at(corner) - at(first_corners[0])).dot(normal).abs() <= tolerance;
        let (mut corners, mut members) = (first_corners.to_vec(), Vec::new());
        while let Some(member) = (0..corners.len()).find_map(|side| {
            let index = owners[&(corners[(side + 1) % corners.len()], corners[side])];
            let facet = &facets[index];
            let fits = !taken[index]
                && facet.normal.dot(normal) > 0.0
                && facet.corners.iter().all(in_plane);
            (fits && attach(&mut corners, side, facet)).then_some(index)
        }) {
            taken[member] = true;
            members.push(member);
        }

        let is_convex = sides(&corners).all(|(from, to)| {
            let outward = (at(to) - at(from)).cross(normal).normalize();
            corners.iter().all(|&corner| (at(corner) - at(from)).dot(outward) <= 4.0 * tolerance)
        });
        if !is_convex {
            members.into_iter().for_each(|member| taken[member] = false);
            corners = first_corners.to_vec();
        }
        polygons.push(Polygon { normal: normal.as_vec3(), corners });
    }
    polygons
}

/// Extends a polygon by the `facet` across one of its sides, unless that would pinch it.
fn attach(corners: &mut Vec<usize>, side: usize, facet: &Facet) -> bool {
    let (next, after) = ((side + 1) % corners.len(), (side + 2) % corners.len());
    let tip = facet.corners.iter().sum::<usize>() - corners[side] - corners[next];
    if tip == corners[after] && corners.len() > 3 {
        corners.remove(next);
    } else if corners.contains(&tip) {
        return false;
    } else {
        corners.insert(side + 1, tip);
    }
    true
}
