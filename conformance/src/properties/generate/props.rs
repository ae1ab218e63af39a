//! Props of every shape, size and weight.

use physics_api::backend::query::overlaps;
use physics_api::prelude::*;

use crate::properties::random::Random;
use crate::properties::scene::shapes_of;

/// The range of a prop's longest side, in m.
pub const MIN_SIZE: f32 = 0.01;
pub const MAX_SIZE: f32 = 10.0;
/// The least length of its other sides, in m.
pub const MIN_THICKNESS: f32 = 0.002;

/// What the props of one scene have in common.
pub struct Style {
    /// The typical longest side, in m.
    pub size: f32,
    /// The greatest ratio of two props' sizes.
    size_ratio: f32,
    /// The greatest ratio of their densities.
    density_ratio: f32,
    /// The greatest restitution.
    restitution: f32,
    /// Whether some are cones or tapered capsules.
    tapers: bool,
}

impl Style {
    pub fn generate(random: &mut Random, tapers: bool) -> Self {
        let (least, most) = if random.chance(0.6) { (0.1, 2.0) } else { (MIN_SIZE, MAX_SIZE) };
        let any_restitution = random.uniform(0.0, 1.0);
        Self {
            size: random.log_uniform(least, most),
            size_ratio: random.log_uniform(1.0, 5.0),
            // At most that of steel to cork.
            density_ratio: random.log_uniform(1.0, 50.0),
            restitution: random.pick(&[0.0, 0.0, any_restitution, any_restitution, 1.0]),
            tapers,
        }
    }

    pub fn material(&self, random: &mut Random) -> Material {
        let friction = if random.chance(0.05) { 0.0 } else { random.uniform(0.1, 1.2) };
        let restitution = self.restitution * random.uniform(0.5, 1.5).min(1.0);
        Material::default().friction(friction).restitution(restitution)
    }

    pub fn collider(&self, random: &mut Random, shape: Shape) -> ColliderDef {
        let density = 1000.0 * factor(random, self.density_ratio);
        ColliderDef::new(shape).density(density).material(self.material(random))
    }

    pub fn prop(&self, random: &mut Random) -> Prop {
        let length = (self.size * factor(random, self.size_ratio)).clamp(MIN_SIZE, MAX_SIZE);
        let size = (length * proportions(random)).max(Vec3::splat(MIN_THICKNESS));
        let mut body = BodyDef::dynamic().collider(convex(random, size, self));
        if random.chance(0.15) {
            // A second part near one end, as on a hammer or a sign.
            let size = (0.4 * length * proportions(random)).max(Vec3::splat(MIN_THICKNESS));
            let head = convex(random, size, self).rotation(random.rotation());
            body = body.collider(head.position(Vec3::Y * 0.3 * length));
        } else if random.chance(0.2) {
            let half_size = body.colliders[0].shape.bounds(&Pose::IDENTITY).half_size();
            body = body.center_of_mass(random.in_box(0.3 * half_size));
        }
        Prop::new(body)
    }
}

/// A body that has yet to be placed. It is longest along its own Y.
#[derive(Clone)]
pub struct Prop {
    pub body: BodyDef,
    /// The half size of its bounding box, which is centred on its origin and along its own axes.
    pub half_size: Vec3,
}

impl Prop {
    fn new(body: BodyDef) -> Self {
        let boxes = shapes_of(&body).map(|shape| shape.bounds());
        let half_size = boxes.fold(Vec3::ZERO, |half, it| half.max(it.max).max(-it.min));
        Self { body, half_size }
    }

    pub fn length(&self) -> f32 {
        2.0 * self.half_size.max_element()
    }

    /// Where a ray from its origin along `direction` leaves its box.
    pub fn rim(&self, direction: Vec3) -> Vec3 {
        let local = self.body.rotation.inverse() * direction;
        self.body.position + direction * (self.half_size / local.abs()).min_element()
    }

    /// Moves it along `direction` until there is a gap between it and each of `others`.
    pub fn move_clear(&mut self, direction: Vec3, others: &[Self]) {
        while others.iter().rev().any(|other| self.is_near(other)) {
            self.body.position += direction * 0.1 * self.length();
        }
    }

    fn is_near(&self, other: &Self) -> bool {
        let gap = 0.01 * self.length();
        let radii = self.half_size.length() + other.half_size.length();
        self.body.position.distance(other.body.position) < radii + gap
            && shapes_of(&self.body)
                .any(|own| shapes_of(&other.body).any(|theirs| overlaps(&own, &theirs, gap)))
    }
}

/// A random factor around one. Any two differ by at most `ratio`.
fn factor(random: &mut Random, ratio: f32) -> f32 {
    ratio.powf(random.uniform(-0.5, 0.5))
}

/// The sides of something chunky, slender or flat, whose length along Y is one.
fn proportions(random: &mut Random) -> Vec3 {
    let [wide, deep] = [(); 2].map(|()| random.uniform(0.4, 1.0));
    let thin = random.log_uniform(0.03, 0.25);
    match random.integer(0, 3) {
        0 => Vec3::new(thin, 1.0, thin * deep),
        1 => Vec3::new(wide, 1.0, thin),
        _ => Vec3::new(wide, 1.0, deep),
    }
}

/// A convex part that is about `size` across.
fn convex(random: &mut Random, size: Vec3, style: &Style) -> ColliderDef {
    let is_flat = size.z < 0.3 * size.x;
    let (shape, rotation) = match random.integer(0, 6) {
        0 => (Shape::sphere(0.5 * size.y), Quat::IDENTITY),
        1 => {
            let width = size.x.min(0.8 * size.y).max(MIN_THICKNESS);
            (Shape::capsule(0.5 * width, (size.y - width).max(MIN_THICKNESS)), Quat::IDENTITY)
        }
        2 if is_flat => {
            (Shape::cylinder(0.5 * size.y, size.z), Quat::from_rotation_arc(Vec3::Y, Vec3::Z))
        }
        2 => (Shape::cylinder(0.5 * size.x, size.y), Quat::IDENTITY),
        3 => (hull(random, 0.5 * size), Quat::IDENTITY),
        4 if style.tapers => (taper(random, size), Quat::IDENTITY),
        _ => (Shape::cuboid(size), Quat::IDENTITY),
    };
    style.collider(random, shape).rotation(rotation)
}

/// A cone, one that is cut off, or a tapered capsule.
fn taper(random: &mut Random, size: Vec3) -> Shape {
    let wide = 0.5 * size.x.min(0.8 * size.y).max(MIN_THICKNESS);
    let narrow = (wide * random.uniform(0.2, 0.9)).max(0.5 * MIN_THICKNESS);
    match random.integer(0, 2) {
        0 => Shape::cone(wide, size.y),
        1 => Shape::tapered_cylinder(narrow, wide, size.y),
        _ => Shape::tapered_capsule(wide, narrow, (size.y - 2.0 * wide).max(MIN_THICKNESS)),
    }
}

/// A rock: the hull of an ellipsoid's poles and of some other points on it. One in five is a rough
/// box instead, whose corners are a little out of place.
fn hull(random: &mut Random, half_size: Vec3) -> Shape {
    let others = Vec::from_iter((0..random.integer(0, 20)).map(|_| random.direction()));
    let points = if others.len() > 16 {
        let corner = |index: usize| {
            Vec3::from([1, 2, 4].map(|bit| if index & bit == 0 { -0.99 } else { 0.99 }))
        };
        Vec::from_iter((0..8).map(|index| corner(index) + others[index] * 1e-3))
    } else {
        Vec::from_iter(Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).chain(others))
    };
    let points = Vec::from_iter(points.into_iter().map(|point| point * half_size));
    Shape::convex_hull(points).expect("the points span a solid")
}
