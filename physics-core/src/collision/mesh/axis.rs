//! The separating axis from a triangle to each kind of convex shape, in that shape's local space.

use glam::{Vec3, Vec4};

use super::Query;
use super::triangle::LocalTriangle;
use crate::collision::convex::cuboids::AXIS_BIAS;
use crate::collision::convex::hulls::PARALLEL;
use crate::collision::convex::polytope::{FaceQuery, Polytope};
use crate::collision::convex::shape::{Axis, ConvexShape};
use crate::geometry::support::Core;
use crate::math::lanes::{Vec3x4, argmax, argmax_lane};
use crate::{Hull, Pose, Taper};

/// The axis along the triangle's own normal.
#[inline]
pub(super) fn face_axis(query: &Query<'_>, triangle: &LocalTriangle<'_>) -> Axis {
    let lowest = query.shape.local_support(-triangle.normal);
    Axis { normal: triangle.normal, separation: triangle.height(lowest), witness: Some(lowest) }
}

/// The axis of greatest separation, given the `face` axis. Beyond the cutoff, any axis will do.
#[inline]
pub(super) fn separating_axis(query: &Query<'_>, triangle: &LocalTriangle<'_>, face: Axis) -> Axis {
    let is_over = face.witness.is_some_and(|lowest| triangle.covers(lowest));
    let radius = query.shape.convex.radius;
    // Only the sharp tip of a hull or a cone can be under a triangle without being through it.
    let shallow = match query.shape.convex.core {
        Core::Hull(_) => 0.0,
        Core::Taper(_) if !goes_through(query, triangle, &face) => radius,
        Core::Cuboid(_) | Core::Cylinder { .. } | Core::Taper(_) | Core::Triangle(_) => {
            radius + query.graze
        }
    };
    if is_over && face.separation >= -shallow {
        return face;
    }
    let other = match query.shape.convex.core {
        Core::Cuboid(half_axis) if radius > 0.0 => {
            let is_clear = !is_over && !is_pierced(triangle, half_axis);
            let axis = is_clear.then(|| capsule_axis(triangle, half_axis.y, radius)).flatten();
            return axis.or_else(|| gjk_axis(query, triangle)).unwrap_or(face);
        }
        Core::Cuboid(half_size) => cuboid_axis(triangle, half_size),
        Core::Hull(hull) => hull_axis(query, triangle, hull),
        Core::Cylinder { radius, half_length } => {
            return cylinder_axis(query, triangle, face, radius, half_length);
        }
        Core::Taper(core) => return taper_axis(query, triangle, face, &core),
        Core::Triangle(_) => face,
    };
    if other.separation > face.separation + AXIS_BIAS * query.shape.half_thickness {
        other
    } else {
        Axis::new(face.normal, face.separation.max(other.separation))
    }
}

#[cold]
pub(super) fn gjk_axis(query: &Query<'_>, triangle: &LocalTriangle<'_>) -> Option<Axis> {
    Axis::search(&ConvexShape::triangle(triangle.vertices()), &query.shape, &Pose::IDENTITY)
}

/// The box and the capsule that bound a cylinder settle most triangles without GJK.
#[inline(never)]
fn cylinder_axis(
    query: &Query<'_>,
    triangle: &LocalTriangle<'_>,
    face: Axis,
    radius: f32,
    half_length: f32,
) -> Axis {
    let half_size = Vec3::new(radius, half_length, radius);
    let boxed = measured(query, triangle, cuboid_axis(triangle, half_size));
    if boxed.separation > query.cutoff {
        return boxed;
    }
    if let Some(round) = capsule_axis(triangle, half_length, radius) {
        let side = measured(query, triangle, round);
        let touches = side.normal.y.abs() < 1e-5 && side.separation > round.separation - 1e-5;
        let is_best =
            side.separation > (-query.graze).max(boxed.separation.max(face.separation) - 1e-5);
        if side.separation > query.cutoff || touches && is_best {
            return side;
        }
    }
    gjk_axis(query, triangle).unwrap_or(face)
}

/// The box that bounds a taper's `core` settles the triangles that are well clear of it.
#[inline(never)]
fn taper_axis(query: &Query<'_>, triangle: &LocalTriangle<'_>, face: Axis, core: &Taper) -> Axis {
    let half_size = Vec3::splat(core.max_radius()).with_y(core.half_length);
    let boxed = measured(query, triangle, cuboid_axis(triangle, half_size));
    if boxed.separation > query.cutoff { boxed } else { gjk_axis(query, triangle).unwrap_or(face) }
}

/// `axis` with the separation that the shape really has along it.
#[inline]
fn measured(query: &Query<'_>, triangle: &LocalTriangle<'_>, axis: Axis) -> Axis {
    let top = triangle.corners.dot(Vec3x4::splat(axis.normal)).max_element();
    Axis { separation: query.shape.local_support(-axis.normal).dot(axis.normal) - top, ..axis }
}

/// Whether the line from the shape's centre to its lowest point meets the triangle.
fn goes_through(query: &Query<'_>, triangle: &LocalTriangle<'_>, face: &Axis) -> bool {
    let center = query.shape.center();
    let fraction = face.separation / (face.separation - triangle.height(center));
    face.witness.is_some_and(|lowest| triangle.covers(lowest + (center - lowest) * fraction))
}

/// SAT over the hull's face normals, the edge cross products and the triangle's back face.
#[inline(never)]
fn hull_axis(query: &Query<'_>, triangle: &LocalTriangle<'_>, hull: &Hull) -> Axis {
    let [a, b, c] = triangle.vertices().map(Vec3x4::splat);
    let lowest = |&(normals, offsets): &(Vec3x4, Vec4)| {
        normals.dot(a).min(normals.dot(b)).min(normals.dot(c)) - offsets
    };
    let (index, separation) = argmax(hull.wide_faces.iter().map(lowest));
    let mut best = Axis::new(-hull.faces()[index].normal, separation);
    if separation > query.cutoff {
        return best;
    }
    let normal = hull.faces()[index].normal;
    let (corner, _) = argmax_lane(-triangle.corners.dot(Vec3x4::splat(normal)));
    let nearest = FaceQuery {
        face: index as u16,
        normal,
        separation,
        deepest: triangle.corners.lane(corner),
    };
    if Polytope::of_hull(hull).is_conclusive(&nearest) {
        return best;
    }
    if -triangle.height(hull.center) > separation {
        let behind = -triangle.height(hull.support(triangle.normal));
        if behind > separation {
            best = Axis::new(-triangle.normal, behind);
        }
    }
    for (lane, corner) in [a, b, c].into_iter().enumerate() {
        let [edge, outward] = [triangle.edges, triangle.outward].map(|it| it.lane(lane));
        across_edge(hull, [corner, Vec3x4::splat(edge), Vec3x4::splat(outward)], &mut best);
        if best.separation > query.cutoff {
            break;
        }
    }
    best
}

/// Replaces the `best` axis by any better one across an edge of the hull and this `edge` of a triangle.
#[inline]
fn across_edge(hull: &Hull, [corner, edge, outward]: [Vec3x4; 3], best: &mut Axis) {
    for &[start, left, right] in &hull.wide_edges {
        // Only the hull's silhouette, seen along the edge, can touch it. There one blend of the two
        // faces' normals is across both edges.
        let slopes = [left.dot(edge), right.dot(edge)];
        let normals = left * slopes[1].abs() + right * slopes[0].abs();
        let faces_it =
            (slopes[0] * slopes[1]).cmplt(Vec4::ZERO) & normals.dot(outward).cmple(Vec4::ZERO);
        if !faces_it.any() {
            continue;
        }
        let squares = normals.dot(normals);
        let is_valid = faces_it & squares.cmpgt(edge.dot(edge) * (PARALLEL * PARALLEL));
        let lengths = squares.sqrt();
        let separations = Vec4::select(is_valid, normals.dot(corner - start) / lengths, Vec4::MIN);
        if separations.cmpgt(Vec4::splat(best.separation)).any() {
            let (lane, separation) = argmax_lane(separations);
            *best = Axis::new(normals.lane(lane) / -lengths[lane], separation);
        }
    }
}

/// Whether the segment from `−half_axis` to `half_axis` passes through the triangle.
#[inline]
fn is_pierced(triangle: &LocalTriangle<'_>, half_axis: Vec3) -> bool {
    let rise = triangle.normal.y * half_axis.y;
    triangle.offset.abs() < rise.abs() && triangle.covers(half_axis * (triangle.offset / rise))
}

/// The axis from the closest edge to a sphere or a capsule along Y, unless its segment touches that
/// edge. It starts from the lines' closest points, and clamps to each segment in turn.
#[inline]
fn capsule_axis(triangle: &LocalTriangle<'_>, half_length: f32, radius: f32) -> Option<Axis> {
    let (from, edges, end) = (triangle.corners, triangle.edges, Vec4::splat(half_length));
    let (ahead, across) =
        (from.x * edges.x + from.z * edges.z, edges.x * edges.x + edges.z * edges.z);
    let on_edge = |along: Vec4| along.clamp(Vec4::ZERO, Vec4::ONE);
    let on_segment = |along: Vec4| (from.y + edges.y * along).max(-end).min(end);
    let y = on_segment(on_edge(-ahead / across.max(Vec4::splat(f32::MIN_POSITIVE))));
    let along = on_edge(((y - from.y) * edges.y - ahead) / (across + edges.y * edges.y));
    let (mut offsets, y) = (from + edges * along, on_segment(along));
    offsets.y -= y;

    let (lane, nearness) = argmax_lane(-offsets.dot(offsets));
    let distance = (-nearness).sqrt();
    let normal = offsets.lane(lane) / -distance;
    let witness = Some(Vec3::new(0.0, y[lane], 0.0) - normal * radius);
    (distance > 1e-3 * radius).then_some(Axis { normal, separation: distance - radius, witness })
}

/// SAT over the box's face normals and the edge cross products.
#[inline]
fn cuboid_axis(triangle: &LocalTriangle<'_>, half_size: Vec3) -> Axis {
    let (corners, edges) = (&triangle.corners, &triangle.edges);
    let before =
        Vec3::new(corners.x.min_element(), corners.y.min_element(), corners.z.min_element());
    let behind =
        -Vec3::new(corners.x.max_element(), corners.y.max_element(), corners.z.max_element());
    let (face, face_separation) = argmax_lane((before.max(behind) - half_size).extend(f32::MIN));

    // Along the normal `axis × edge`, a point `p` is at `(edge × p) · axis`.
    let (moments, sizes, half) = (edges.cross(*corners), edges.abs(), Vec3x4::splat(half_size));
    let least = edges.dot(*edges) * PARALLEL;
    let across = |axis: usize, one: usize, two: usize| {
        let extent = half[one] * sizes[two] + half[two] * sizes[one];
        let squared = edges[one] * edges[one] + edges[two] * edges[two];
        let separations =
            (moments[axis] * 1.0_f32.copysign(triangle.front[axis]) - extent) / squared.sqrt();
        Vec4::select(squared.cmpgt(least), separations, Vec4::MIN)
    };
    let [x, y, z] = [across(0, 1, 2), across(1, 2, 0), across(2, 0, 1)];
    let (lane, separation) = argmax_lane(x.max(y).max(z));
    if separation <= face_separation {
        return Axis::new(Vec3::AXES[face] * (behind - before)[face].signum(), face_separation);
    }
    let axis = usize::from(x[lane] < separation) + usize::from(x[lane].max(y[lane]) < separation);
    let normal = edges.lane(lane).cross(Vec3::AXES[axis]).normalize();
    Axis::new(normal * 1.0_f32.copysign(triangle.front[axis]), separation)
}
