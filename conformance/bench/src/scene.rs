//! What a scene is, in terms that belong to no engine.

use physics_core::glam::Vec3;
use physics_core::{Pose, Shape};

/// The length of a step, in s.
pub const DT: f32 = 1.0 / 60.0;
/// In m/s².
pub const GRAVITY: Vec3 = Vec3::new(0.0, -9.81, 0.0);
/// Of every body, in kg/m³.
pub const DENSITY: f32 = 1000.0;
/// Of every surface.
pub const FRICTION: f32 = 0.5;

/// A shape. Each engine matches on this, so the compiler shows where a new one must be added.
#[derive(Clone, Debug)]
pub enum Solid {
    Sphere { radius: f32 },
    Cuboid { size: Vec3 },
    Capsule { radius: f32, straight_length: f32 },
}

impl Solid {
    pub fn shape(&self) -> Shape {
        match *self {
            Self::Sphere { radius } => Shape::sphere(radius),
            Self::Cuboid { size } => Shape::cuboid(size),
            Self::Capsule { radius, straight_length } => Shape::capsule(radius, straight_length),
        }
    }
}

/// A body of one shape. It starts at rest, and not turned.
#[derive(Clone, Debug)]
pub struct Body {
    pub solid: Solid,
    pub position: Vec3,
    pub fixed: bool,
}

/// A ball joint. Its bodies do not collide.
#[derive(Clone, Debug)]
pub struct Joint {
    pub bodies: [usize; 2],
    pub pivot: Vec3,
}

/// Nothing in a scene bounces, is damped or sleeps.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    pub bodies: Vec<Body>,
    pub joints: Vec<Joint>,
    /// Whether it starts in balance, so that a perfect engine would move nothing.
    pub balanced: bool,
    /// The box that holds its bodies if none is lost, as the least and the greatest corner.
    pub confines: [Vec3; 2],
}

impl Scene {
    pub fn add_dynamic(&mut self, solid: Solid, position: Vec3) {
        self.bodies.push(Body { solid, position, fixed: false });
    }

    pub fn add_fixed(&mut self, solid: Solid, position: Vec3) {
        self.bodies.push(Body { solid, position, fixed: true });
    }

    /// Where a joint's pivot is on each of its bodies.
    pub fn anchors(&self, joint: &Joint) -> [Vec3; 2] {
        joint.bodies.map(|body| joint.pivot - self.bodies[body].position)
    }

    /// How far apart the two halves of a joint are.
    pub fn joint_error(&self, joint: &Joint, poses: &[Pose]) -> f32 {
        let anchors = self.anchors(joint);
        let [one, other] =
            [0, 1].map(|side| poses[joint.bodies[side]].transform_point(anchors[side]));
        one.distance(other)
    }
}
