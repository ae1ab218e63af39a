//! Spheres and capsules against each other.

use glam::Vec3;

use crate::collision::manifold::Manifold;
use crate::math;

/// Two contact points share a manifold if the cosine between their own normals is above this.
pub(crate) const SAME_NORMAL: f32 = 0.995;

/// A line segment with a radius: a capsule, a sphere (no length) or an edge (no radius).
#[derive(Clone, Copy, Debug)]
pub(crate) struct Segment {
    pub center: Vec3,
    pub half_axis: Vec3,
    pub radius: f32,
}

impl Segment {
    /// The edge between two points.
    #[inline]
    pub fn edge(from: Vec3, to: Vec3) -> Self {
        Self { center: from.midpoint(to), half_axis: 0.5 * (to - from), radius: 0.0 }
    }

    /// The point of the segment at `along`, from −1 to 1.
    #[inline]
    pub fn at(&self, along: f32) -> Vec3 {
        self.center + self.half_axis * along
    }

    /// The parameter of the segment's closest point to `point`.
    #[inline]
    fn nearest_to(&self, point: Vec3) -> f32 {
        let length_squared = self.half_axis.length_squared();
        if length_squared == 0.0 {
            return 0.0;
        }
        ((point - self.center).dot(self.half_axis) / length_squared).clamp(-1.0, 1.0)
    }

    /// The closest points of two segments. It starts from the closest point of the two lines, and
    /// clamps to each segment in turn.
    #[inline]
    pub fn closest_points(&self, other: &Self) -> [Vec3; 2] {
        let normal = self.half_axis.cross(other.half_axis);
        let scale = self.half_axis.length_squared() * other.half_axis.length_squared();
        let on_line = if normal.length_squared() > 1e-10 * scale {
            (other.center - self.center).cross(other.half_axis).dot(normal)
                / normal.length_squared()
        } else {
            0.0
        };
        let on_other = other.at(other.nearest_to(self.at(on_line.clamp(-1.0, 1.0))));
        [self.at(self.nearest_to(on_other)), on_other]
    }
}

#[inline]
pub(crate) fn collide(first: &Segment, second: &Segment, margin: f32) -> Manifold {
    let radii = first.radius + second.radius;
    let [on_first, on_second] = first.closest_points(second);
    let distance = on_first.distance(on_second);
    let normal = if distance > 1e-4 * radii {
        (on_second - on_first) / distance
    } else {
        across(first.half_axis, second.half_axis)
    };
    let mut manifold = Manifold::new(normal, distance - radii);
    if manifold.separation > margin {
        return manifold;
    }

    let closest = (on_second, manifold.separation);
    if first.half_axis == Vec3::ZERO || second.half_axis == Vec3::ZERO {
        add_line(&mut manifold, closest, [None; 2], second.radius, margin);
        return manifold;
    }
    // Parallel capsules rest on both ends of their overlap.
    let ends = [-1.0, 1.0].map(|end| {
        let point = second.at(second.nearest_to(first.at(end)));
        let offset = point - first.at(first.nearest_to(point));
        (offset.dot(normal) >= SAME_NORMAL * offset.length())
            .then(|| (point, offset.length() - radii))
    });
    add_line(&mut manifold, closest, ends, second.radius, margin);
    manifold
}

/// Adds the contacts of a capsule: its segment's `closest` point, and those `ends` that are
/// distinct from it. Each comes with its separation. If the ends are as deep, they suffice.
#[inline]
pub(crate) fn add_line(
    manifold: &mut Manifold,
    closest: (Vec3, f32),
    ends: [Option<(Vec3, f32)>; 2],
    radius: f32,
    margin: f32,
) {
    let apart = |one: Vec3, other: Vec3| one.distance_squared(other) > 0.01 * radius * radius;
    let to_surface = manifold.normal * -radius;
    let points = match ends {
        [Some(one), Some(other)]
            if apart(one.0, other.0) && one.1.min(other.1) <= closest.1 + 1e-4 * radius =>
        {
            [None, Some(one), Some(other)]
        }
        _ => {
            let [one, other] = ends.map(|end| end.filter(|end| apart(end.0, closest.0)));
            [Some(closest), one, other]
        }
    };
    for (point, separation) in points.into_iter().flatten() {
        manifold.add(point + to_surface, separation, margin);
    }
}

/// The normal of least penetration for two segments that intersect.
fn across(one: Vec3, other: Vec3) -> Vec3 {
    let along = one.try_normalize().or(other.try_normalize());
    one.cross(other).try_normalize().unwrap_or(along.map_or(Vec3::Y, math::perpendicular))
}
