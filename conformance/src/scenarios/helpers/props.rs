//! Short ways to define colliders, bodies and materials.

use super::*;

pub fn sphere(radius: f32) -> ColliderDef {
    Shape::sphere(radius).into()
}

pub fn cuboid(x: f32, y: f32, z: f32) -> ColliderDef {
    Shape::cuboid(Vec3::new(x, y, z)).into()
}

pub fn cube(side: f32) -> ColliderDef {
    cuboid(side, side, side)
}

pub fn capsule(radius: f32, straight_length: f32) -> ColliderDef {
    Shape::capsule(radius, straight_length).into()
}

/// A capsule along X.
pub fn lying_capsule(radius: f32, straight_length: f32) -> ColliderDef {
    capsule(radius, straight_length).rotation(Quat::from_rotation_z(FRAC_PI_2))
}

pub fn cylinder(radius: f32, length: f32) -> ColliderDef {
    Shape::cylinder(radius, length).into()
}

/// A cylinder along X.
pub fn lying_cylinder(radius: f32, length: f32) -> ColliderDef {
    cylinder(radius, length).rotation(Quat::from_rotation_z(FRAC_PI_2))
}

pub fn cone(radius: f32, height: f32) -> ColliderDef {
    Shape::cone(radius, height).into()
}

/// A cone, a bucket and a tapered capsule, by name. Each reaches `half_height` above and below its
/// origin, and is narrow at the top.
pub fn each_taper(half_height: f32) -> [(&'static str, ColliderDef); 3] {
    let club = ColliderDef::new(Shape::tapered_capsule(0.5, 0.25, 1.25)).position(up(0.125));
    let bucket = Shape::tapered_cylinder(0.8, 0.5, 2.0).into();
    [("cone", cone(0.8, 2.0)), ("bucket", bucket), ("tapered capsule", club)].map(
        |(name, mut def)| {
            def.shape = def.shape.scaled(Vec3::splat(half_height)).expect("a prop has a size");
            def.position *= half_height;
            (name, def)
        },
    )
}

/// A hull between two level hexagons, the upper one turned by 30°. Its centre is its origin.
pub fn nut(half_height: f32) -> ColliderDef {
    let corner = |index: u8| {
        let side = if index.is_multiple_of(2) { -1.0 } else { 1.0 };
        Quat::from_rotation_y(f32::from(index) * PI / 6.0) * Vec3::new(1.4, side, 0.0) * half_height
    };
    hull(&Vec::from_iter((0..12).map(corner)))
}

/// A box that is given as a hull.
pub fn hull_box(size: Vec3) -> ColliderDef {
    let side = |corner: u8, axis: u8| f32::from(corner >> axis & 1) - 0.5;
    let corner = |index| Vec3::new(side(index, 0), side(index, 1), side(index, 2)) * size;
    hull(&Vec::from_iter((0..8).map(corner)))
}

/// A box that is given as a closed mesh.
pub fn mesh_box(size: Vec3) -> Fallible<ColliderDef> {
    let solid = hull_box(size).shape;
    let physics_api::Geometry::Hull(hull) = solid.geometry() else { unreachable!("it is a hull") };
    Ok(Shape::mesh(hull.vertices().to_vec(), Vec::from_iter(hull.triangles()))?.into())
}

pub fn hull(points: &[Vec3]) -> ColliderDef {
    Shape::convex_hull(points).expect("a prop's points span a volume").into()
}

/// A box that is given as a hull, whose corners are up to `noise` out of place along each axis.
pub fn rough_box(size: Vec3, noise: f32, random: &mut fastrand::Rng) -> ColliderDef {
    let mut side = |corner: u8, axis: usize| {
        (f32::from(corner >> axis & 1) - 0.5) * size[axis] + noise * (2.0 * random.f32() - 1.0)
    };
    hull(&Vec::from_iter((0..8).map(|corner| Vec3::from([0, 1, 2].map(|axis| side(corner, axis))))))
}

/// One of each shape, by name, each of them twice `half_height` high.
pub fn each_shape(half_height: f32) -> [(&'static str, ColliderDef); 5] {
    [
        ("sphere", sphere(half_height)),
        ("box", cube(2.0 * half_height)),
        ("capsule", lying_capsule(half_height, 2.0 * half_height)),
        ("cylinder", lying_cylinder(half_height, 3.0 * half_height)),
        ("hull", nut(half_height)),
    ]
}

/// [`each_shape`], and a drum: a cylinder on its end.
pub fn each_solid(half_height: f32) -> [(&'static str, ColliderDef); 6] {
    let [sphere, cube, capsule, lying, hull] = each_shape(half_height);
    [sphere, cube, capsule, lying, ("drum", cylinder(half_height, 2.0 * half_height)), hull]
}

pub fn dynamic(collider: ColliderDef, position: Vec3) -> BodyDef {
    BodyDef::dynamic().collider(collider).position(position)
}

pub fn kinematic(collider: ColliderDef, position: Vec3) -> BodyDef {
    BodyDef::kinematic().collider(collider).position(position)
}

pub fn fixed(collider: ColliderDef, position: Vec3) -> BodyDef {
    BodyDef::fixed().collider(collider).position(position)
}

/// A fixed floor, 100 m square, whose top is the plane y = 0 of its body.
pub fn floor() -> BodyDef {
    floor_of(Material::default())
}

pub fn floor_of(material: Material) -> BodyDef {
    fixed(cuboid(100.0, 1.0, 100.0).position(up(-0.5)).material(material), Vec3::ZERO)
}

/// A cube of 1 m and 10 kg, whose underside is at `base`.
pub fn block(base: Vec3) -> BodyDef {
    dynamic(cube(1.0), base + up(0.5)).mass(10.0)
}

pub fn friction(friction: f32) -> Material {
    Material::default().friction(friction)
}

/// A surface that bounces and has no friction.
pub fn bouncy(restitution: f32) -> Material {
    friction(0.0).restitution(restitution)
}

pub fn up(height: f32) -> Vec3 {
    Vec3::Y * height
}

/// A rotation that lines up with no axis.
pub fn askew() -> Quat {
    Quat::from_axis_angle(Vec3::new(1.0, 2.0, 3.0).normalize(), 0.9)
}

/// Lets a body move only vertically, so that it can rest on top of a round one.
pub fn guided(body: BodyDef) -> BodyDef {
    body.locked_axes(LockedAxes::all() - LockedAxes::TRANSLATION_Y)
}

/// A body that rolls without slipping over level ground, `radius` below its centre.
pub fn rolling(body: BodyDef, radius: f32, velocity: Vec3) -> BodyDef {
    body.linear_velocity(velocity).angular_velocity(Vec3::Y.cross(velocity) / radius)
}

/// Bodies of every shape, in a spiral that falls into a pile on the floor.
pub fn pile(scene: &mut Scene, count: usize) -> Fallible<Vec<BodyId>> {
    let shapes = each_shape(0.25).into_iter().cycle().take(count);
    let bodies = shapes.enumerate().map(|(index, (_, shape))| {
        let round = Quat::from_rotation_y(1.7 * index as f32);
        let position = round * Vec3::X * 0.6 + up(0.6 + 0.25 * index as f32);
        Ok(scene.add_body(dynamic(shape.restitution(0.3), position).rotation(round * askew()))?)
    });
    bodies.collect()
}
