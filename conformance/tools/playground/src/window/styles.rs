//! How each item looks.

use physics_api::Geometry;
use physics_api::glam::Vec3;

use super::batch::{Float4, unit_color};
use super::meshes::MeshKind;
use crate::camera::Camera;
use crate::session::{Item, Role};

/// For dynamic bodies, by their index. Seven, so that rows of a round number do not form stripes.
const PALETTE: [[u8; 3]; 7] = [
    [238, 140, 60],
    [226, 88, 78],
    [242, 196, 78],
    [84, 150, 226],
    [112, 186, 108],
    [168, 122, 214],
    [232, 132, 168],
];
/// What a sleeping body fades towards.
const ASLEEP: Vec3 = Vec3::new(0.50, 0.53, 0.60);

/// What is painted on a surface, by the number that the shader knows it by.
enum Pattern {
    Plain = 0,
    /// Lines in the world, which give scale and show motion.
    Grid = 1,
    /// Light and dark quarters, which show spin.
    Quarters = 2,
    Edges = 3,
}

/// The pass that an item is drawn in. They run in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Layer {
    Solid,
    /// Seen from both sides.
    Sheet,
    Glass,
}

pub struct Style {
    pub form: MeshKind,
    pub layer: Layer,
    /// The instance attributes: position and capsule half length; rotation; scale and pattern;
    /// colour.
    pub instance: [Float4; 4],
}

impl Style {
    /// The style of `item`, with its position relative to the camera's eye.
    pub fn of(item: &Item, camera: &Camera, eye: Vec3, sides: u32) -> Option<Self> {
        let (form, mut scale, stretch) = MeshKind::of(&item.shape, sides)?;
        let mut position = item.pose.position - eye;
        if form == MeshKind::Square {
            // A plane has no edge, so its square stays under the camera and ends in the haze.
            let normal = item.pose.transform_vector(Vec3::Y);
            position = normal * position.dot(normal);
            scale *= 80.0 * camera.distance;
        }
        let pattern = match (item.role, form) {
            (Role::Sensor, MeshKind::Cube) => Pattern::Edges,
            (Role::Sensor, _) => Pattern::Plain,
            (Role::Fixed, _) | (_, MeshKind::Square) => Pattern::Grid,
            (_, MeshKind::Cube) => Pattern::Edges,
            (_, MeshKind::Ball(_) | MeshKind::Cylinder(_) | MeshKind::Taper { .. }) => {
                Pattern::Quarters
            }
            _ => Pattern::Plain,
        };
        let is_wall = item.role == Role::Fixed && form == MeshKind::Cube;
        let layer = match item.shape.geometry() {
            _ if item.role == Role::Sensor => Layer::Glass,
            _ if is_wall && hides_the_view(item, scale, camera, eye) => Layer::Glass,
            Geometry::Mesh(_) | Geometry::Heightfield(_) => Layer::Sheet,
            _ => Layer::Solid,
        };
        let opacity = if layer == Layer::Glass { 0.25 } else { 1.0 };
        let instance = [
            position.extend(stretch).into(),
            item.pose.rotation.into(),
            scale.extend(pattern as u8 as f32).into(),
            color(item).extend(opacity).into(),
        ];
        Some(Self { form, layer, instance })
    }
}

fn color(item: &Item) -> Vec3 {
    let [red, green, blue] = match item.role {
        Role::Fixed if is_ground(item) => [176, 182, 180],
        Role::Fixed => [122, 138, 164],
        Role::Kinematic => [40, 184, 170],
        Role::Dynamic => PALETTE[item.body % PALETTE.len()],
        Role::Held => [255, 255, 255],
        Role::Shot | Role::Wheel => [66, 68, 76],
        Role::Sensor => [255, 222, 60],
    };
    let color = Vec3::from_slice(&unit_color([red, green, blue, 255]));
    if item.asleep && item.role == Role::Dynamic { color.lerp(ASLEEP, 0.4) } else { color }
}

/// Whether it is a surface or a wide slab, from which other fixed things should stand out.
pub fn is_ground(item: &Item) -> bool {
    match *item.shape.geometry() {
        Geometry::Cuboid { half_size: Vec3 { x, y, z }, .. } => x.min(z) >= (4.0 * y).max(4.0),
        ref geometry => !geometry.has_volume(),
    }
}

/// Whether a large box is between the eye and the middle of the view, as a bin's near walls are.
fn hides_the_view(item: &Item, half_size: Vec3, camera: &Camera, eye: Vec3) -> bool {
    if half_size.max_element() < 0.1 * camera.distance {
        return false;
    }
    let aside = camera.rotation() * Vec3::X * 0.15 * camera.distance;
    let start = item.pose.inverse_transform_point(eye);
    [camera.target - aside, camera.target, camera.target + aside].into_iter().any(|end| {
        // Slab test: the fractions of the way at which the line crosses each pair of faces. It must
        // come out again.
        let way = item.pose.inverse_transform_point(end) - start;
        let [one, other] = [-half_size, half_size].map(|face| (face - start) / way);
        let (entry, exit) = (one.min(other).max_element(), one.max(other).min_element());
        entry < exit && (0.0..0.95).contains(&exit)
    })
}

#[cfg(test)]
mod tests {
    use physics_api::Shape;
    use physics_api::glam::Vec2;

    use super::*;

    #[test]
    fn only_sensors_and_walls_in_the_way_are_glass() {
        let camera = Camera { yaw: 0.0, ..Camera::new(Vec2::ONE) };
        let layer = |z: f32, role| {
            let (shape, pose) = (Shape::cuboid(Vec3::new(8.0, 8.0, 0.2)), (Vec3::Z * z).into());
            let item = Item { shape, pose, role, body: 0, asleep: false };
            Style::of(&item, &camera, camera.eye(), 8).unwrap().layer
        };
        assert_eq!([layer(4.0, Role::Fixed), layer(-4.0, Role::Sensor)], [Layer::Glass; 2]);
        assert_eq!([layer(-4.0, Role::Fixed), layer(4.0, Role::Dynamic)], [Layer::Solid; 2]);
    }
}
