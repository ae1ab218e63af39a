//! The lines that show a shape, in its own axes.

use std::collections::HashSet;
use std::f32::consts::TAU;

use glam::Vec3;
use physics_core::collide::Placed;
use physics_core::{Aabb, Geometry, Pose, Shape, Surface, Taper, math};

/// The number of segments in a circle.
const CIRCLE: u8 = 24;
/// A plane is a grid of squares of 1 m, this many to each side of its middle.
const GRID: i8 = 10;

type Pen<'a> = &'a mut dyn FnMut(Vec3, Vec3);

/// Of a mesh, a heightfield or a plane, it traces only the part near `region`.
#[warn(clippy::wildcard_enum_match_arm)]
pub fn trace(placed: &Placed<'_>, region: Option<Aabb>, pen: Pen<'_>) {
    let region = region.map(|region| {
        let pose = Pose::from(region.center()).relative_to(&placed.pose);
        Shape::cuboid(region.max - region.min).bounds(&pose)
    });
    match *placed.shape.geometry() {
        Geometry::Sphere { radius, .. } => {
            for (axis, start) in [(Vec3::X, Vec3::Y), (Vec3::Y, Vec3::Z), (Vec3::Z, Vec3::X)] {
                arc(Vec3::ZERO, axis, start * radius, CIRCLE, pen);
            }
        }
        Geometry::Cuboid { half_size, .. } => cuboid(half_size, pen),
        Geometry::Capsule { radius, half_length, .. } => {
            tube(radius, half_length, pen);
            for (end, axis) in
                [1.0, -1.0].into_iter().flat_map(|end| [(end, Vec3::X), (end, Vec3::Z)])
            {
                let start = Vec3::Y.cross(axis) * end * radius;
                arc(Vec3::Y * end * half_length, axis, start, CIRCLE / 2, pen);
            }
        }
        Geometry::Cylinder { radius, half_length, .. } => tube(radius, half_length, pen),
        Geometry::Cone { .. } | Geometry::TaperedCapsule { .. } => {
            placed.shape.geometry().taper().into_iter().for_each(|it| taper(&it, pen));
        }
        Geometry::Hull(ref hull) => {
            for edge in hull.edges() {
                let [from, to] = edge.vertices.map(|vertex| hull.vertices()[usize::from(vertex)]);
                pen(from, to);
            }
        }
        Geometry::Plane => grid(region.map_or(Vec3::ZERO, |region| region.center()), pen),
        Geometry::Mesh(_) | Geometry::Heightfield(_) => {
            if let Some(surface) = placed.shape.geometry().surface() {
                edges(surface, &region.unwrap_or(surface.bounds()), pen);
            }
        }
        _ => {}
    }
}

/// Traces an arc anticlockwise about `axis`, from `center + start`.
fn arc(center: Vec3, axis: Vec3, start: Vec3, pieces: u8, pen: Pen<'_>) {
    let turn = math::rotation(axis * (TAU / f32::from(CIRCLE)));
    let mut arm = start;
    for _ in 0..pieces {
        let next = math::rotate(turn, arm);
        pen(center + arm, center + next);
        arm = next;
    }
}

fn tube(radius: f32, half_length: f32, pen: Pen<'_>) {
    let top = Vec3::Y * half_length;
    for end in [top, -top] {
        arc(end, Vec3::Y, Vec3::X * radius, CIRCLE, pen);
    }
    for side in [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z] {
        pen(side * radius - top, side * radius + top);
    }
}

/// A circle at each end of its side, and its profile four times around.
fn taper(taper: &Taper, pen: Pen<'_>) {
    for end in taper.side().ends.map(|end| end.as_vec2()).into_iter().filter(|end| end.x > 0.0) {
        arc(Vec3::Y * end.y, Vec3::Y, Vec3::X * end.x, CIRCLE, pen);
    }
    for side in [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z] {
        let outline = taper.outline(u32::from(CIRCLE / 3));
        outline.map(|[point, _]| (side * point.x as f32).with_y(point.y as f32)).reduce(
            |from, to| {
                if from != to {
                    pen(from, to);
                }
                to
            },
        );
    }
}

/// Three edges start at each of four corners that share no edge.
fn cuboid(half_size: Vec3, pen: Pen<'_>) {
    let flips = Vec3::AXES.map(|axis| Vec3::ONE - 2.0 * axis);
    for corner in [Vec3::NEG_ONE].iter().chain(&flips).map(|signs| signs * half_size) {
        flips.iter().for_each(|flip| pen(corner, corner * flip));
    }
}

fn grid(middle: Vec3, pen: Pen<'_>) {
    let (middle, reach) = (middle.round().with_y(0.0), f32::from(GRID));
    for (along, across) in [(Vec3::X, Vec3::Z), (Vec3::Z, Vec3::X)] {
        for line in (-GRID..=GRID).map(|line| middle + across * f32::from(line)) {
            pen(line - along * reach, line + along * reach);
        }
    }
    pen(middle, middle + Vec3::Y);
}

/// Traces each edge once, however its triangles are wound.
fn edges(surface: Surface<'_>, region: &Aabb, pen: Pen<'_>) {
    let mut drawn = HashSet::new();
    surface.in_box(region, |triangle| {
        let [a, b, c] = triangle.corners;
        for ends in [[a, b], [b, c], [c, a]] {
            let [one, other] = ends.map(|end| end.to_array().map(f32::to_bits));
            if drawn.insert([one.min(other), one.max(other)]) {
                pen(ends[0], ends[1]);
            }
        }
    });
}
