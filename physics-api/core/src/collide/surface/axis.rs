//! The axis from a triangle to each kind of convex shape, in the axes of that shape.

use glam::{Vec3, Vec3A, Vec3Swizzles, Vec4};

use super::Visitor;
use super::facet::Facet;
use crate::collide::cuboids::PREFERENCE;
use crate::collide::hulls::{PARALLEL, normal_to};
use crate::collide::polytope::Polytope;
use crate::collide::round::Round;
use crate::collide::solid::{Axis, Solid};
use crate::convex::Core;
use crate::lanes::{Vectors, greatest};
use crate::{Hull, Pose};

impl Visitor<'_> {
    /// The axis along the triangle's own normal.
    #[inline]
    pub fn face_axis(&self, facet: &Facet<'_>) -> Axis {
        let lowest = self.solid.support(-facet.normal());
        Axis { normal: facet.normal(), gap: facet.height(lowest), witness: Some(lowest) }
    }

    /// The true axis, given the one along the triangle's normal.
    #[inline]
    pub fn axis(&self, facet: &Facet<'_>, face: Axis) -> Axis {
        let is_over = face.witness.is_some_and(|lowest| facet.covers(lowest));
        if is_over && face.gap > -self.graze {
            return face;
        }
        let search = || Axis::search(&Solid::triangle(facet.corners), &self.solid, &Pose::IDENTITY);
        let other = match self.solid.convex.core {
            Core::Cuboid(Vec3::ZERO) if is_over => return face,
            Core::Cuboid(half_axis) if self.solid.is_round() => {
                let round =
                    Round { center: Vec3::ZERO, half_axis, radius: self.solid.convex.radius };
                let core_is_clear = face.gap > -round.radius;
                if is_over && core_is_clear {
                    return face;
                }
                return round_axis(facet, &round).or_else(search).unwrap_or(face);
            }
            Core::Cuboid(half_size) => cuboid_axis(facet, half_size),
            Core::Hull(hull) => self.hull_axis(facet, hull, &face),
            Core::Cylinder { .. } | Core::Triangle(_) => return search().unwrap_or(face),
        };
        if other.gap > face.gap + PREFERENCE * self.solid.half_thickness {
            other
        } else {
            Axis::new(face.normal, face.gap.max(other.gap))
        }
    }

    /// The best of the axes along the hull's faces and across its edges.
    fn hull_axis(&self, facet: &Facet<'_>, hull: &Hull, face: &Axis) -> Axis {
        let [a, b, c] = facet.corners.map(Vectors::splat);
        let lowest = |&(normals, offsets): &(Vectors, Vec4)| {
            normals.dot(a).min(normals.dot(b)).min(normals.dot(c)) - offsets
        };
        let (index, gap) = greatest(hull.wide_faces.iter().map(lowest));
        let mut best = Axis::new(-hull.faces()[index].normal, gap);
        let Some(polytope) = Polytope::new(&self.solid).filter(|_| gap <= self.reach) else {
            return best;
        };
        // The hull may be past the plane while its centre is not.
        let behind = -facet.height(self.solid.support(face.normal));
        if behind > best.gap {
            best = Axis::new(-face.normal, behind);
        }
        for (from, along) in facet.edges() {
            let (inward, wide) = (facet.front.cross(along), Vectors::splat(along));
            let slopes = hull.wide_faces.iter().map(|(normals, _)| normals.dot(wide));
            let slopes = crate::collide::polytope::PerFace::from_iter(slopes);
            let slope = |face: u16| slopes[usize::from(face / 4)][usize::from(face % 4)];
            // Only an edge of the hull's silhouette, seen along this one, can touch it.
            for edge in
                hull.edges().iter().filter(|at| slope(at.faces[0]) * slope(at.faces[1]) < 0.0)
            {
                let [start, end] = polytope.ends(edge);
                let Some(outward) = normal_to(end - start, along, polytope.normals(edge)) else {
                    continue;
                };
                let gap = outward.dot(from - start);
                if gap > best.gap && outward.dot(inward) >= 0.0 {
                    best = Axis::new(-outward, gap);
                }
            }
        }
        best
    }
}

/// The axis to a ball or capsule whose lowest point is not over the triangle, and which is thus
/// nearest to an edge. There is none if its segment meets the triangle.
#[inline]
fn round_axis(facet: &Facet<'_>, round: &Round) -> Option<Axis> {
    let mut beyond = facet.beyond(round.half_axis);
    if round.half_axis != Vec3::ZERO {
        let [one, other] = [round.half_axis, -round.half_axis].map(|end| facet.height(end));
        if one * other <= 0.0
            && one != other
            && facet.covers(round.at((one + other) / (other - one)))
        {
            return None;
        }
        let more = facet.beyond(-round.half_axis);
        beyond = [0, 1, 2].map(|edge| beyond[edge] || more[edge]);
    }
    let (mut least, mut closest) = (f32::MAX, None);
    for ((from, along), _) in facet.edges().into_iter().zip(beyond).filter(|edge| edge.1) {
        let points = if round.half_axis == Vec3::ZERO {
            [from + along * (-from.dot(along) / along.length_squared()).clamp(0.0, 1.0), Vec3::ZERO]
        } else {
            Round::edge(from, from + along).closest_points(round)
        };
        let squared = points[0].distance_squared(points[1]);
        if squared < least {
            (least, closest) = (squared, Some(points));
        }
    }
    let distance = least.sqrt();
    let [on_edge, on_round] = closest.filter(|_| distance > 1e-3 * round.radius)?;
    let normal = (on_round - on_edge) / distance;
    let witness = Some(on_round - normal * round.radius);
    Some(Axis { normal, gap: distance - round.radius, witness })
}

/// The best of the axes along the box's faces and across its edges. Each pass takes one edge of
/// the triangle with all three of the box.
#[inline]
fn cuboid_axis(facet: &Facet<'_>, half_size: Vec3) -> Axis {
    let ([a, b, c], half_size) = (facet.corners.map(Vec3A::from), Vec3A::from(half_size));
    let (before, behind) = (a.min(b).min(c), -a.max(b).max(c));
    let gaps = before.max(behind) - half_size;
    let axis = gaps.max_position();
    let mut best = Axis::new(Vec3::AXES[axis] * (behind - before)[axis].signum(), gaps[axis]);

    for (from, to, tip) in [(a, b, c), (b, c, a), (c, a, b)] {
        // Along the normal `axis × edge`, a point `p` is at `(edge × p) · axis`.
        let edge = to - from;
        let (size, squares) = (edge.abs(), edge * edge);
        let signs = Vec3A::ONE.copysign(edge.cross(from - tip));
        let reach = half_size.yzx() * size.zxy() + half_size.zxy() * size.yzx();
        let squared = squares.yzx() + squares.zxy();
        let gaps = (-signs * edge.cross(from) - reach) / squared.sqrt();
        let gaps = Vec3A::select(squared.cmpgt((squared + squares) * PARALLEL), gaps, Vec3A::MIN);
        if gaps.max_element() > best.gap {
            let axis = gaps.max_position();
            let normal = Vec3::AXES[axis].cross(edge.into()) * signs[axis];
            best = Axis::new(normal / squared[axis].sqrt(), gaps[axis]);
        }
    }
    best
}
