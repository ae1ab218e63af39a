//! Convex shapes on meshes and heightfields, against a search through every triangle.

use glam::{Vec2, Vec3};
use proptest::prelude::*;

use super::convex::{convex, least_separation, moved, outside, support};
use crate::collide::{Placed, Region, Regions, collide, predict, predict_surface};
use crate::collision::distance::closest_or_deepest;
use crate::testing::{config, corners, direction, pose, solid, surface, triangles, vector};
use crate::{Pose, Shape, math};

const MARGIN: f32 = 0.02;

fn regions(surface: &Shape, placed: &Placed<'_>, travel: Vec3) -> Vec<Region> {
    let (surface, mut regions) = (Placed { shape: surface, pose: Pose::IDENTITY }, Regions::new());
    predict_surface(&surface, placed, travel, MARGIN, &mut regions);
    regions.to_vec()
}

/// The signed distance to the nearest triangle and the way from it, if one is within `reach`.
fn nearest(surface: &Shape, placed: &Placed<'_>, reach: f32) -> (f32, Vec3) {
    let bounds = placed.bounds().grown(reach);
    let all = triangles(surface.geometry().surface().unwrap());
    all.filter(|triangle| triangle.bounds().overlaps(&bounds))
        .filter_map(|it| closest_or_deepest(&(&it).into(), &convex(placed), &placed.pose))
        .map(|found| (found.distance, found.normal))
        .fold((reach, Vec3::Y), |best, next| if next.0 < best.0 { next } else { best })
}

/// Ground over these lines in X and Z as an artist might leave it: no vertex is shared, the winding
/// is mixed, and some triangles have no area.
fn untidy(xs: &[f32], zs: &[f32], height: impl Fn(Vec2) -> f32) -> Shape {
    let mut vertices = Vec::new();
    for (x, z) in xs.windows(2).flat_map(|x| zs.windows(2).map(move |z| (x, z))) {
        let at = |x: f32, z: f32| Vec3::new(x, height(Vec2::new(x, z)), z);
        let [a, b, c, d] = [at(x[0], z[0]), at(x[1], z[0]), at(x[1], z[1]), at(x[0], z[1])];
        match vertices.len() % 4 {
            0 => vertices.extend([a, b, c, a, d, c, a, a, b]),
            1 => vertices.extend([b, a, d, b, d, c]),
            _ => vertices.extend([a, c, b, c, d, a]),
        }
    }
    let count = vertices.len() as u32 / 3;
    Shape::mesh(vertices, Vec::from_iter((0..count).map(|n| [3 * n, 3 * n + 1, 3 * n + 2])))
        .unwrap()
}

/// Lines from −6 to 6 and through 0, with slivers and small cells between some.
const LINES: [f32; 14] =
    [-6.0, -2.0, -1.0, -0.999, -0.4, -0.2, -0.1, 0.0, 0.15, 0.5, 1.0, 1.01, 2.0, 6.0];

/// `shape` with its lowest point along `up` at `point`.
fn standing<'a>(shape: &'a Shape, pose: Pose, up: Vec3, point: Vec3) -> Placed<'a> {
    let placed = Placed { shape, pose };
    moved(&placed, point - support(&placed, -up))
}

/// A place on the ground, which is often just on an edge or a vertex.
fn place() -> impl Strategy<Value = Vec3> {
    let line = || prop_oneof![-1.5..1.5_f32, prop::sample::select(&LINES[2..12])];
    (line(), line()).prop_map(|(x, z)| Vec3::new(x, 0.0, z))
}

proptest! {
    #![proptest_config(config(1500))]

    #[test]
    fn the_nearest_triangle_is_felt_and_nothing_nearer(
        (ground, shape, pose) in (surface(), solid(), pose(1.5)),
        (from, wanted) in (direction(), -0.006..0.015_f32),
    ) {
        let mut placed = moved(&Placed { shape: &shape, pose }, from * 9.0);
        let (distance, normal) = nearest(&ground, &placed, 20.0);
        placed = moved(&placed, normal * (wanted - distance));
        let (distance, _) = nearest(&ground, &placed, 0.1);
        let deepest = collide(&placed, &Placed { shape: &ground, pose: Pose::IDENTITY }, MARGIN);

        prop_assert!(deepest.separation < distance + 2e-5, "{deepest:?} {distance}");
        prop_assert!(distance.abs() < 2e-5 || (deepest.separation < 0.0) == (distance < 0.0));
        prop_assert!(distance > 0.0 || least_separation(&deepest) < 1e-3, "{deepest:?} {distance}");
        prop_assert!(distance > -0.003 || least_separation(&deepest) < 0.5 * distance, "{deepest:?} {distance}");
        let dot = Shape::sphere(1e-3);
        for region in regions(&ground, &placed, Vec3::ZERO) {
            let least = deepest.separation.min(2.0 * deepest.separation) - 1e-3;
            prop_assert!(region.fraction == 0.0 && (distance < 0.0 || region.manifold.separation > least), "{region:?} {distance}");
            for point in &region.manifold.points {
                let half = region.manifold.normal * (0.5 * point.separation);
                prop_assert!(outside(&placed, point.position + half) < 1e-3 + point.separation.abs());
                // Along another normal than the shortest way out, a point may be deeper, if it truly is.
                let foot = Placed { shape: &dot, pose: (point.position - half).into() };
                prop_assert!(point.separation > least || nearest(&ground, &foot, 0.1).0 < 0.0, "{region:?} {distance}");
            }
        }
    }

    #[test]
    fn an_overlap_at_a_vertex_has_a_contact(
        (ground, shape, pose) in (surface(), solid(), pose(0.1)),
        (from, depth) in (direction(), 0.0..0.005_f32),
    ) {
        for vertex in triangles(ground.geometry().surface().unwrap()).take(4).flat_map(|it| it.corners) {
            let placed = standing(&shape, pose, from, vertex - from * depth);
            let found = collide(&Placed { shape: &ground, pose: Pose::IDENTITY }, &placed, MARGIN);
            prop_assert!(found.separation >= 0.0 || !found.points.is_empty(), "{found:?}");
        }
    }

    #[test]
    fn flat_ground_acts_as_a_plane(
        (shape, pose, place) in (solid(), pose(0.1), place()),
        (height, side) in (-0.008..0.015_f32, prop::sample::select(&[1.0_f32, -1.0][..])),
        travel in prop_oneof![Just(Vec3::ZERO), vector(0.33).prop_map(|it| it.with_y(0.03 * it.y))],
    ) {
        let up = Vec3::Y * side;
        let placed = standing(&shape, pose, up, place + up * height);
        let found = regions(&untidy(&LINES, &LINES, |_| 0.0), &placed, travel);

        prop_assert!(found.len() == 1 || found.is_empty() && height > 0.0, "{found:?}");
        for region in &found {
            let present = region.manifold.separation - travel.dot(up) * region.fraction;
            prop_assert!(region.manifold.normal.abs_diff_eq(up, 1e-5), "{found:?}");
            prop_assert!((present - height).abs() < 4e-4, "{found:?}");
        }
        prop_assert!(!found.is_empty() || travel != Vec3::ZERO);
    }

    #[test]
    fn flat_ground_lifts_a_plank_whose_end_has_gone_under(
        (place, heading) in (place(), 0.0..6.3_f32),
        (tilt, roll, height) in (0.06..0.7_f32, -0.3..0.3_f32, 0.005..0.015_f32),
    ) {
        let shape = Shape::cuboid(Vec3::new(0.6, 0.028, 0.06));
        let turns = [Vec3::Y * heading, Vec3::Z * tilt, Vec3::X * roll].map(math::rotation);
        let pose = Pose::new(place.with_y(height), turns[0] * turns[1] * turns[2]);
        let found = regions(&untidy(&LINES, &LINES, |_| 0.0), &Placed { shape: &shape, pose }, Vec3::ZERO);

        let lifts = |it: &Region| it.manifold.normal.y > 0.999 && it.manifold.separation < 0.0;
        prop_assert!(found.iter().any(lifts), "{found:?}");
    }

    #[test]
    fn a_valley_pushes_only_along_its_faces(
        (shape, pose, place) in (solid(), pose(0.1), place()),
        (slope, sunk, travel) in (0.05..1.0_f32, 0.0..0.005_f32, vector(0.33)),
    ) {
        let normals = [1.0, -1.0].map(|side| Vec3::new(side * slope, 1.0, 0.0).normalize());
        let placed = moved(&Placed { shape: &shape, pose }, place * Vec3::new(0.3, 0.0, 1.0));
        let separation = |placed: &Placed<'_>, normal: Vec3| support(placed, -normal).dot(normal);
        let lift = normals.map(|normal| -separation(&placed, normal) / normal.y);
        let placed = moved(&placed, Vec3::Y * (lift[0].max(lift[1]) - sunk));
        let found = regions(&untidy(&LINES, &LINES, |at| slope * at.x.abs()), &placed, travel);

        prop_assert!(!found.is_empty());
        for region in &found {
            let normal = region.manifold.normal;
            let present = region.manifold.separation - travel.dot(normal) * region.fraction;
            prop_assert!(normals.iter().any(|face| face.abs_diff_eq(normal, 1e-4)), "{found:?}");
            prop_assert!(present > separation(&placed, normal) - 1e-3, "{found:?}");
        }
    }

    #[test]
    fn nothing_falls_through_at_any_speed(
        (shape, pose, place) in (solid(), pose(0.1), place()),
        (scale, slant, slope) in (0.02..1.0_f32, vector(1.0), prop_oneof![Just(0.0), -0.5..0.5_f32]),
        (travel, start) in (prop_oneof![0.1..0.5_f32, Just(5.0)], 0.0..0.9_f32),
    ) {
        let height = |at: Vec2| slope * (at.x.abs() + at.y.abs());
        let (ground, shape) = (untidy(&LINES, &LINES, height), shape.scaled(Vec3::splat(scale)).unwrap());
        let travel = (slant * 0.6).with_y(-1.0).normalize() * travel;
        let target = place.with_y(height(Vec2::new(place.x, place.z)));
        let placed = standing(&shape, pose, Vec3::Y, target - travel * start);
        if nearest(&ground, &placed, 0.01).0 <= 0.0 {
            return Ok(());
        }
        let (manifold, fraction) =
            predict(&placed, &Placed { shape: &ground, pose: Pose::IDENTITY }, -travel, MARGIN);

        prop_assert!(!manifold.points.is_empty() && (fraction - start) * travel.length() < 1e-3, "{manifold:?} {fraction}");
        let backed_off = moved(&placed, travel * fraction + Vec3::Y * 0.004);
        prop_assert!(nearest(&ground, &backed_off, 0.01).0 > 0.0, "{manifold:?} {fraction}");
        let found = regions(&ground, &placed, travel);
        let holds = |normal: Vec3, separation: f32, fraction: f32| separation + travel.dot(normal) * (1.0 - fraction) < 0.0;
        prop_assert!(found.iter().any(|it| holds(it.manifold.normal, it.manifold.separation, it.fraction)), "{found:?} {travel} {start}");
    }

    #[test]
    fn a_thin_body_that_has_sunk_is_pushed_back_up(place in place(), turn in vector(0.02), kind in 0..4) {
        let plate = Vec3::new(1.0, 0.02, 1.0);
        let (shape, sunk) = match kind {
            0 => (Shape::cuboid(plate), 0.008),
            1 => (Shape::convex_hull(corners(plate)).unwrap(), 0.008),
            2 => (Shape::cuboid(Vec3::new(0.02, 1.0, 0.02)), 0.1),
            _ => (Shape::cylinder(0.01, 1.0), 0.1),
        };
        let pose = Pose::new(Vec3::ZERO, math::rotation(turn));
        let placed = standing(&shape, pose, Vec3::Y, place - Vec3::Y * sunk);
        let found = regions(&untidy(&LINES, &LINES, |_| 0.0), &placed, Vec3::ZERO);

        prop_assert!(found.len() == 1 && found[0].manifold.normal.y > 0.9999, "{found:?}");
        prop_assert!((found[0].manifold.separation + sunk).abs() < 1e-4, "{found:?}");
    }
}

fn sliders() -> [Shape; 5] {
    let block = Shape::convex_hull(corners(Vec3::ONE)).unwrap();
    let (capsule, cylinder) = (Shape::capsule(0.3, 0.4), Shape::cylinder(0.5, 1.0));
    [Shape::cuboid(Vec3::ONE), Shape::sphere(0.5), capsule, cylinder, block]
}

/// The normals that meet a slider, 1 m high and sunk by 1 mm, on its way over `x = 0` at 20 m/s.
fn normals_on_the_way(ground: &Shape, shape: &Shape, end: f32) -> Vec<Vec3> {
    let places = (0..150).map(|step| Vec3::new(end - 0.0101 * step as f32, 0.499, 0.3));
    let travel = Vec3::new(0.33, -0.0027, 0.0);
    let found = places.flat_map(|at| regions(ground, &Placed { shape, pose: at.into() }, travel));
    found.map(|region| region.manifold.normal).collect()
}

/// A strip 4 m wide in Z along each of these lines in X and Y.
fn strips(lines: &[[[f32; 2]; 2]]) -> Shape {
    let ends = lines.iter().flatten();
    let vertices = Vec::from_iter(ends.flat_map(|&[x, y]| [-2.0, 2.0].map(|z| Vec3::new(x, y, z))));
    let quads = (0..lines.len() as u32).map(|n| 4 * n);
    Shape::mesh(
        vertices,
        Vec::from_iter(quads.flat_map(|n| [[n, n + 1, n + 2], [n + 1, n + 3, n + 2]])),
    )
    .unwrap()
}

#[test]
fn neither_a_crack_nor_the_far_edge_of_a_table_is_in_the_way() {
    let top = [[-3.0, 0.0], [0.0, 0.0]];
    let (crack, wall, ramp) =
        ([[0.001, 0.0], [3.0, 0.0]], [top[1], [0.0, -1.0]], [top[1], [1.0, -0.3]]);
    for (beyond, end) in [(crack, 0.7), (wall, -0.01), (ramp, -0.01)] {
        for shape in &sliders() {
            let normals = normals_on_the_way(&strips(&[top, beyond]), shape, end);
            assert!(normals.len() >= 150);
            let worst = normals.iter().fold(0.0_f32, |worst, normal| worst.min(normal.x));
            assert!(worst > -1e-3, "{beyond:?} {shape:?} {worst}");
        }
    }
}

#[test]
fn a_ramp_is_met_before_it_is_entered() {
    let ground = strips(&[[[-3.0, 0.0], [0.0, 0.0]], [[0.0, 0.0], [3.0, 1.0]]]);
    let slope = Vec3::new(-1.0, 3.0, 0.0).normalize();
    for shape in &sliders() {
        let placed = Placed { shape, pose: Vec3::new(0.0, 0.499, 0.3).into() };
        let touching = support(&placed, -slope).dot(slope) / -slope.x;
        for step in 0..30 {
            let placed = moved(&placed, Vec3::X * (touching - 0.01 * step as f32));
            let found = regions(&ground, &placed, Vec3::new(0.33, -0.0027, 0.0));
            assert!(
                found.iter().any(|it| it.manifold.normal.abs_diff_eq(slope, 1e-4)),
                "{shape:?} {step}"
            );
        }
    }
}

/// The shortest way out of the slope is down, and each sheet here is doubled in the second case.
#[test]
fn a_plank_whose_end_is_in_a_slope_is_only_pushed_up() {
    let sheets = [[[-3.0, 0.0], [0.4, 0.0]], [[0.4, 0.0], [3.0, 0.3]]];
    let plank = Shape::cuboid(Vec3::new(1.6, 0.03, 0.15));
    for ground in [strips(&sheets), strips(&[sheets, sheets].concat())] {
        let placed = Placed { shape: &plank, pose: Vec3::new(0.0, 0.008, 1.0).into() };
        let found = regions(&ground, &placed, Vec3::ZERO);
        let is_up = |region: &Region| region.manifold.normal.y > 0.9;
        assert!(!found.is_empty() && found.iter().all(is_up), "{found:?}");
    }
}

#[test]
fn ridges_and_peaks_push_along_their_own_normals() {
    let ridge = untidy(&LINES, &LINES, |at| -at.x.abs());
    let peak = untidy(&LINES, &LINES, |at| -at.x.abs() - at.y.abs());
    for (ground, lean) in [(&ridge, Vec3::Z * 0.3), (&peak, Vec3::new(0.2, 0.0, -0.3))] {
        for shape in &sliders() {
            let rotation = math::rotation(lean);
            let up = math::rotate(rotation, Vec3::Y);
            let placed = Placed { shape, pose: Pose::new(up * 0.499, rotation) };
            let found = regions(ground, &placed, Vec3::ZERO);

            assert_eq!(found.len(), 1, "{shape:?} {found:?}");
            assert!(found[0].manifold.normal.abs_diff_eq(up, 1e-3), "{shape:?} {found:?}");
            assert!((found[0].manifold.separation + 0.001).abs() < 1e-4);
        }
    }
}

#[test]
fn a_box_has_one_patch_for_each_material_under_it() {
    let field = Shape::heightfield(41, 41, [0.0; 41 * 41], Vec3::new(4.0, 1.0, 4.0)).unwrap();
    let halves = Vec::from_iter((0..3200).map(|triangle| u8::from(triangle >= 1600)));
    let placed =
        Placed { shape: &Shape::cuboid(Vec3::ONE), pose: Vec3::new(0.03, 0.499, 0.0).into() };

    let whole = regions(&field, &placed, Vec3::ZERO);
    assert_eq!((whole.len(), whole[0].manifold.points.len()), (1, 4));
    for point in &whole[0].manifold.points {
        let offset = (point.position - placed.pose.position).abs();
        assert!(offset.abs_diff_eq(Vec3::splat(0.5), 2e-3), "{whole:?}");
    }
    let split = regions(&field.with_material_indices(halves).unwrap(), &placed, Vec3::ZERO);
    assert_eq!(split.len(), 2);
    for region in &split {
        let side = if region.material_index == 0 { -1.0 } else { 1.0 };
        assert!(region.manifold.points.iter().all(|point| point.position.z * side > -1e-3));
    }
}

/// Had it gone through, the top of this hull would brush the bottom of the pit from below.
#[test]
fn a_hit_beyond_the_ground_does_not_hide_the_ground() {
    let corners = [
        [-1, 1, 0],
        [0, -1, -1],
        [1, 1, -1],
        [1, 0, -1],
        [-1, -1, -1],
        [-1, -1, 0],
        [1, 1, 1],
        [0, 0, 1],
        [0, -1, 0],
    ];
    let shape = Shape::convex_hull(
        corners.map(|it| Vec3::from(it.map(|at: i8| f32::from(at))) * 0.442_308),
    )
    .unwrap();
    let height = |at: Vec2| 0.131_665_05 * (at.x.abs() + at.y.abs());
    let (place, start) = (Vec2::new(0.990_708_65, 0.012_222_206), 0.712_731_8);
    let travel = Vec3::new(-2.216_279_5, -4.084_560_4, -1.845_121_1);
    let rotation =
        glam::Quat::from_xyzw(-0.005_708_416, -0.007_404_704_6, -0.008_108_366, 0.999_923_4);
    let target = Vec3::new(place.x, height(place), place.y);
    let placed =
        standing(&shape, Pose::new(Vec3::ZERO, rotation), Vec3::Y, target - travel * start);

    let found = regions(&untidy(&LINES, &LINES, height), &placed, travel);
    assert!(found[0].fraction <= start && found[0].manifold.normal.y > 0.9, "{found:?}");
}
