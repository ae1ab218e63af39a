//! The part of a shape that is under a flat surface.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::Vec3;
use physics_core::{Geometry, Pose};
use smallvec::SmallVec;

/// Round shapes are measured as solids with this many sides, widened to the same cross-section.
const SIDES: usize = 24;
/// A capsule's cap is measured in this many rings.
const RINGS: usize = 6;

/// A volume, and its first moment: the volume times its centroid.
#[derive(Default)]
pub struct Volume {
    pub volume: f32,
    pub moment: Vec3,
}

/// The part of a shape that is under water, in its own axes.
#[warn(clippy::wildcard_enum_match_arm)]
pub fn submerged(geometry: &Geometry, pose: &Pose, up: Vec3, level: f32) -> Volume {
    let reach = geometry.reach_from(Vec3::ZERO);
    let (up, depth) =
        (pose.inverse_transform_vector(up), (level - pose.position.dot(up)).min(reach));
    let mut part = Volume::default();
    let mut face = |corners: [Vec3; 3]| part.add_below(corners, up, depth);
    match *geometry {
        _ if depth <= -reach => {}
        Geometry::Sphere { radius, .. } => {
            let (height, rim) = (depth + radius, radius * radius - depth * depth);
            let volume = PI * height * height * (radius - height / 3.0);
            return Volume { volume, moment: up * (-0.25 * PI * rim * rim) };
        }
        Geometry::Cuboid { half_size, .. } => {
            let ring = |y| [(0.0, y), (2_f32.sqrt(), y)];
            let [bottom, [axis, rim]] = [ring(-1.0), ring(1.0)];
            lathe(&[bottom[0], bottom[1], rim, axis], 4, |it| face(it.map(|at| at * half_size)));
        }
        Geometry::Cylinder { radius, half_length: y, .. } => {
            let radius = widened(radius);
            lathe(&[(0.0, -y), (radius, -y), (radius, y), (0.0, y)], SIDES, face);
        }
        Geometry::Capsule { radius, half_length, .. } => {
            let ring = |ring: usize| {
                let (steps, end) = if ring > RINGS { (ring - 1, 1.0) } else { (ring, -1.0) };
                let (sine, cosine) = libm::sincosf(steps as f32 * FRAC_PI_2 / RINGS as f32);
                (widened(radius) * sine, half_length * end - radius * cosine)
            };
            lathe(&std::array::from_fn::<_, { 2 * RINGS + 2 }, _>(ring), SIDES, face);
        }
        Geometry::Cone { .. } | Geometry::TaperedCapsule { .. } => {
            // The wide end of a capsule is more than half a ball.
            let outline = geometry.taper().into_iter().flat_map(|it| it.outline(2 * RINGS as u32));
            let profile = outline.map(|[point, _]| (widened(point.x as f32), point.y as f32));
            lathe(&SmallVec::<[_; 32]>::from_iter(profile), SIDES, face);
        }
        Geometry::Hull(ref hull) => {
            hull.triangles().for_each(|it| face(it.map(|corner| hull.vertices()[corner as usize])));
        }
        Geometry::Mesh(_) | Geometry::Heightfield(_) | Geometry::Plane => {}
        _ => {}
    }
    part
}

fn widened(radius: f32) -> f32 {
    let angle = TAU / SIDES as f32;
    radius * (angle / libm::sinf(angle)).sqrt()
}

/// The triangles of a solid about Y, from a `profile` of radii and heights that runs upwards.
fn lathe(profile: &[(f32, f32)], sides: usize, mut face: impl FnMut([Vec3; 3])) {
    let heading = |side: usize| libm::sincosf((side as f32 + 0.5) * TAU / sides as f32);
    for side in 0..sides {
        let edges = [heading(side), heading(side + 1)];
        for band in profile.windows(2) {
            let [[a, b], [d, c]] = [band[0], band[1]]
                .map(|(radius, y)| edges.map(|(x, z)| Vec3::new(x * radius, y, z * radius)));
            face([a, b, c]);
            face([a, c, d]);
        }
    }
}

impl Volume {
    /// Adds the cone from a point of the surface to what is under water of a triangle. The cones
    /// over the cut itself are flat, so the cut need not be found.
    fn add_below(&mut self, corners: [Vec3; 3], up: Vec3, depth: f32) {
        let apex = up * depth;
        let corners = corners.map(|corner| corner - apex);
        let mut clipped = SmallVec::<[Vec3; 4]>::new();
        for (from, to) in [0, 1, 2].map(|edge| (corners[edge], corners[(edge + 1) % 3])) {
            let (start, end) = (from.dot(up), to.dot(up));
            if start < 0.0 {
                clipped.push(from);
            }
            if (start < 0.0) != (end < 0.0) {
                clipped.push(from + (to - from) * (start / (start - end)));
            }
        }
        for edge in clipped.get(1..).unwrap_or_default().windows(2) {
            let volume = clipped[0].dot(edge[0].cross(edge[1])) / 6.0;
            self.volume += volume;
            self.moment += (apex + (clipped[0] + edge[0] + edge[1]) / 4.0) * volume;
        }
    }
}
