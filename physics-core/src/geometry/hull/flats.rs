//! The flat sides of a hull, on which contacts are made.
//!
//! A modelling tool leaves the corners of a side a little off its plane, so the hull has several
//! faces there. A manifold that is clipped to one of them supports only a part of what lies on the
//! side. So contacts see each such group of faces as one *flat*: its outline, with its mean normal.

use glam::Vec3;

use super::{Hull, HullFace};
use crate::math;

/// Faces can be one flat if the cosine between their normals is above this: 2°.
const SAME_FLAT: f32 = 0.9994;
/// Their corners must also lie between two planes this far apart: in half thicknesses, and in m.
const MAX_DEVIATION: [f32; 2] = [0.25, 0.001];

/// A face, or several that are nearly coplanar.
pub(crate) struct Flat {
    pub normal: Vec3,
    /// Anticlockwise from outside.
    pub outline: Vec<Vec3>,
}

/// The flats of `hull`, and the index among them of each face.
pub(super) fn find(hull: &Hull) -> (Vec<Flat>, Vec<u16>) {
    let tolerance = (MAX_DEVIATION[0] * hull.half_thickness).min(MAX_DEVIATION[1]);
    let corners = |face: &HullFace| {
        Vec::from_iter(hull.corners(face).iter().map(|&it| hull.vertices[usize::from(it)]))
    };
    let (mut flats, mut indices) = (Vec::new(), vec![None; hull.faces.len()]);
    // Faces are sorted largest first, and the largest has the truest normal.
    for (seed, face) in hull.faces.iter().enumerate() {
        if indices[seed].is_some() {
            continue;
        }
        let (mut points, mut area, mut count) = (Vec::new(), Vec3::ZERO, 0);
        for (other, index) in hull.faces.iter().zip(&mut indices).skip(seed) {
            if index.is_some() || other.normal.dot(face.normal) < SAME_FLAT {
                continue;
            }
            let own = corners(other);
            let sides = own.windows(2).map(|it| (it[0] - own[0]).cross(it[1] - own[0]));
            let joint_area = area + sides.sum::<Vec3>();
            let normal = joint_area.normalize_or(face.normal);
            let heights = || points.iter().chain(&own).map(|it: &Vec3| it.dot(normal));
            let spread = heights().fold(f32::MIN, f32::max) - heights().fold(f32::MAX, f32::min);
            if count == 0 || spread <= tolerance {
                area = joint_area;
                points.extend(own);
                (*index, count) = (Some(flats.len() as u16), count + 1);
            }
        }
        flats.push(if count == 1 {
            Flat { normal: face.normal, outline: points }
        } else {
            let normal = area.normalize_or(face.normal);
            Flat { normal, outline: outline(points, normal) }
        });
    }
    (flats, indices.into_iter().flatten().collect())
}

/// The convex outline of nearly coplanar `points`, anticlockwise around `normal`, by Andrew's monotone chain.
fn outline(mut points: Vec<Vec3>, normal: Vec3) -> Vec<Vec3> {
    let (origin, along) = (points[0], math::perpendicular(normal));
    let flat = |point: &Vec3| {
        let offset = (*point - origin).as_dvec3();
        glam::DVec2::new(offset.dot(along.as_dvec3()), offset.dot(normal.cross(along).as_dvec3()))
    };
    points.sort_by(|one, other| {
        let (one, other) = (flat(one), flat(other));
        one.x.total_cmp(&other.x).then(one.y.total_cmp(&other.y))
    });
    let chain = |points: &mut dyn Iterator<Item = &Vec3>| {
        let mut chain = Vec::new();
        for point in points {
            while let [.., one, other] = &chain[..]
                && (flat(other) - flat(one)).perp_dot(flat(point) - flat(one)) <= 0.0
            {
                chain.pop();
            }
            chain.push(*point);
        }
        chain.pop();
        chain
    };
    [chain(&mut points.iter()), chain(&mut points.iter().rev())].concat()
}
