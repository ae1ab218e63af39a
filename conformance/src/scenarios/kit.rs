//! The props and the measurements that scenarios share.

pub use std::f32::consts::{FRAC_PI_2, PI, TAU};

use physics_api::Error;
pub use physics_api::prelude::*;

use super::probe::kinetic_energy;
use super::props::{lying_cylinder, nut};
pub use crate::{DT, Fallible, Scene, Trial};

/// The contract's gravity, in m/s².
pub const G: f32 = 9.81;

/// How far a body at rest may be from where geometry puts it, in m: the contract's gap between
/// touching and not.
pub const REST: f32 = 0.01;

/// An empty world with the defaults.
pub fn earth(trial: &Trial) -> Fallible<Scene> {
    Ok(trial.scene(WorldDef::default())?)
}

/// An empty world in which nothing sleeps, so that sleep hides no creep or jitter.
pub fn restless(trial: &Trial) -> Fallible<Scene> {
    Ok(trial.scene(WorldDef::default().sleeping(false))?)
}

/// An empty world without gravity or sleep.
pub fn space(trial: &Trial) -> Fallible<Scene> {
    Ok(trial.scene(WorldDef::default().gravity(Vec3::ZERO).sleeping(false))?)
}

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

/// A surface that bounces and does not grip.
pub fn springy(restitution: f32) -> Material {
    friction(0.0).restitution(restitution)
}

pub fn up(height: f32) -> Vec3 {
    Vec3::Y * height
}

/// A rotation that lines up with no axis.
pub fn askew() -> Quat {
    Quat::from_axis_angle(Vec3::new(1.0, 2.0, 3.0).normalize(), 0.9)
}

/// The angle between two rotations, in degrees. It stays accurate where that is small.
pub fn degrees_between(one: Quat, other: Quat) -> f32 {
    let turn = one * other.inverse();
    2.0 * turn.xyz().length().atan2(turn.w.abs()).to_degrees()
}

/// For a plot: how far `body` is along `axis`.
pub fn place_along(body: BodyId, axis: Vec3) -> impl Fn(&dyn World) -> Result<f32, Error> {
    move |world| Ok(world.body(body)?.position().dot(axis))
}

/// For a plot: how fast `body` moves along `axis`.
pub fn speed_along(body: BodyId, axis: Vec3) -> impl Fn(&dyn World) -> Result<f32, Error> {
    move |world| Ok(world.body(body)?.linear_velocity().dot(axis))
}

/// For a plot: how fast `body` spins about `axis`.
pub fn spin_about(body: BodyId, axis: Vec3) -> impl Fn(&dyn World) -> Result<f32, Error> {
    move |world| Ok(world.body(body)?.angular_velocity().dot(axis))
}

/// For a plot: the kinetic energy of `body`, and its potential energy above y = 0.
pub fn energy_of(body: BodyId) -> impl Fn(&dyn World) -> Result<f32, Error> {
    move |world| {
        let body = world.body(body)?;
        Ok(kinetic_energy(&body) - body.mass() * world.gravity().dot(body.center_of_mass()))
    }
}

/// How high a ball is at `time`, if it was dropped from `height`. Each hop starts at `restitution`
/// times the speed of the last, until a landing is too slow to bounce.
pub fn hopping(height: f32, restitution: f32, time: f32) -> f32 {
    let mut speed = (2.0 * G * height).sqrt();
    let mut time = time + speed / G;
    while time > 2.0 * speed / G {
        if speed < 1.0 {
            return 0.0;
        }
        time -= 2.0 * speed / G;
        speed *= restitution;
    }
    speed * time - 0.5 * G * time * time
}

/// The greatest of `values`, or NaN if there is none or one is NaN.
pub fn greatest(values: impl IntoIterator<Item = f32>) -> f32 {
    let greater = |most: f32, value: f32| if value > most || value.is_nan() { value } else { most };
    values.into_iter().reduce(greater).unwrap_or(f32::NAN)
}

pub fn least(values: impl IntoIterator<Item = f32>) -> f32 {
    -greatest(values.into_iter().map(|value| -value))
}

/// How two coefficients give the pair's.
type Mix = fn(f32, f32) -> f32;

/// Every two mixing rules that surfaces can name, by name, with the mix that the contract asks for.
pub fn rule_pairs() -> Vec<(String, [Option<MixRule>; 2], Mix)> {
    let average: Mix = |one, other| 0.5 * (one + other);
    let by_priority: [(&str, Option<MixRule>, Mix); 5] = [
        ("average", Some(MixRule::Average), average),
        ("minimum", Some(MixRule::Minimum), f32::min),
        ("maximum", Some(MixRule::Maximum), f32::max),
        ("multiply", Some(MixRule::Multiply), |one, other| one * other),
        ("no rule", None, average),
    ];
    let mut pairs = Vec::new();
    for (rank, &(winner, rule, mix)) in by_priority.iter().enumerate() {
        for &(loser, other, _) in &by_priority[rank..] {
            // The winner is on either side in turn.
            let rules = if pairs.len() % 2 == 0 { [rule, other] } else { [other, rule] };
            pairs.push((format!("{winner} with {loser}"), rules, mix));
        }
    }
    pairs
}

/// The ways to hold a body by a joint: whether by a fixed body and not the world, and the sign of
/// the held body's motion in the joint's.
pub const HOLDERS: [(&str, bool, f32); 4] = [
    ("with the world first", false, 1.0),
    ("with a body first", true, 1.0),
    ("with the world second", false, -1.0),
    ("with a body second", true, -1.0),
];

/// The field that a call was refused for.
pub fn refused_field<T>(outcome: Result<T, Error>) -> &'static str {
    match outcome {
        Err(Error::Invalid { field, .. }) => field,
        _ => "none",
    }
}

/// Something that a game does to a body.
pub type Change = fn(&mut Scene, BodyId) -> Result<(), Error>;

/// The ways to part a body from whatever it touches, at once.
pub const PARTINGS: [(&str, Change); 7] = [
    ("removing", |scene, body| scene.remove_body(body)),
    ("disabling", |scene, body| scene.body_mut(body).map(|mut body| body.set_enabled(false))),
    ("teleporting", |scene, body| scene.body_mut(body)?.set_position(Vec3::X * 500.0)),
    ("filtering out", |scene, body| scene.surface(body)?.set_filter(Filter::new(1, 0))),
    ("stripping", |scene, body| {
        let collider = scene.collider_of(body)?;
        scene.remove_collider(collider)
    }),
    ("shifting the collider of", |scene, body| {
        scene.surface(body)?.set_local_pose((Vec3::X * 500.0).into())
    }),
    ("replacing", |scene, body| {
        scene.remove_body(body)?;
        scene.add_body(block(Vec3::X * 500.0)).map(drop)
    }),
];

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
