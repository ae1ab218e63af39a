//! The lines of a frame.

use physics_api::LineKind;
use physics_api::glam::Vec3;

use super::batch::{Float4, unit_color};
use super::styles::is_ground;
use crate::camera::Camera;
use crate::interface::Color;
use crate::session::{Frame, Role};

/// The library's own colour for joints would not show against the sky.
const JOINT: [u8; 3] = [25, 30, 40];
const GRIP: Color = [255, 255, 255, 255];
const TRAIL: Color = [200, 70, 40, 220];
/// How many cells the grid reaches from its middle.
const GRID_REACH: i32 = 24;

/// The lines to draw: the two ends of each, relative to the eye, and its colour.
pub fn of(frame: &Frame, camera: &Camera) -> impl Iterator<Item = [Float4; 3]> {
    let drawn = frame.lines.iter().map(|line| {
        let [red, green, blue] =
            if line.kind == LineKind::Joint { JOINT } else { line.kind.color() };
        ([line.from, line.to], [red, green, blue, 255])
    });
    let trails = frame.trails.iter().map(|&ends| (ends, TRAIL));
    let has_ground = frame.items.iter().any(|item| item.role == Role::Fixed && is_ground(item));
    let grid = (!has_ground).then(|| grid(camera)).into_iter().flatten();
    let eye = camera.eye();
    drawn.chain(trails).chain(frame.grip.map(|ends| (ends, GRIP))).chain(grid).map(move |line| {
        let [start, end] = line.0.map(|end| (end - eye).extend(1.0).into());
        [start, end, unit_color(line.1)]
    })
}

/// At y = 0, to give a world without ground its scale. Its cells are a power of ten metres wide,
/// and it fades out away from the camera's target.
fn grid(camera: &Camera) -> impl Iterator<Item = ([Vec3; 2], Color)> {
    let spacing = 10.0_f32.powf((0.4 * camera.distance).log10().floor());
    let middle = (camera.target.with_y(0.0) / spacing).round();
    let places = || (-GRID_REACH..GRID_REACH).map(|place| place as f32);
    places().flat_map(move |x| places().map(move |z| Vec3::new(x, 0.0, z))).flat_map(move |cell| {
        let opacity = 70.0 * (1.0 - cell.length() / GRID_REACH as f32);
        let (corner, color) = (middle + cell, [40, 60, 90, opacity as u8]);
        let sides = [Vec3::X, Vec3::Z].map(|side| [corner * spacing, (corner + side) * spacing]);
        sides.into_iter().filter(move |_| opacity >= 1.0).map(move |ends| (ends, color))
    })
}
