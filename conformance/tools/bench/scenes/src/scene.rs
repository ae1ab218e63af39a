//! What a scene is, in terms that belong to no engine.

use std::sync::Arc;

use physics_core::glam::{Quat, Vec3};
use physics_core::{BodyKind, Pose, Ray, Shape, Velocity};

/// The length of a step, in s.
pub const DT: f32 = 1.0 / 60.0;
/// In m/s².
pub const GRAVITY: Vec3 = Vec3::new(0.0, -9.81, 0.0);
/// The friction of every surface.
pub const FRICTION: f32 = 0.5;

/// A shape. Each engine matches on this, so the compiler shows where a new one must be added.
#[derive(Clone, Debug, PartialEq)]
pub enum Solid {
    Sphere {
        radius: f32,
    },
    Cuboid {
        size: Vec3,
    },
    Capsule {
        radius: f32,
        straight_length: f32,
    },
    Hull(Arc<[Vec3]>),
    /// Wound anticlockwise, seen from above.
    Mesh {
        vertices: Arc<[Vec3]>,
        triangles: Arc<[[u32; 3]]>,
    },
}

impl Solid {
    pub fn shape(&self) -> Shape {
        match *self {
            Self::Sphere { radius } => Shape::sphere(radius),
            Self::Cuboid { size } => Shape::cuboid(size),
            Self::Capsule { radius, straight_length } => Shape::capsule(radius, straight_length),
            Self::Hull(ref points) => Shape::convex_hull(points).expect("the hull is sound"),
            Self::Mesh { ref vertices, ref triangles } => {
                Shape::mesh(&**vertices, &**triangles).expect("the mesh is sound")
            }
        }
    }
}

#[derive(Clone, Debug)]
pub struct Body {
    /// Each is a collider at the body's origin.
    pub solids: Vec<Solid>,
    pub position: Vec3,
    pub rotation: Quat,
    /// In kg/m³.
    pub density: f32,
    /// That of its centre of mass. A `fixed` body that has one is kinematic.
    pub velocity: Velocity,
    pub fixed: bool,
    pub can_sleep: bool,
}

impl Body {
    pub fn new(solid: Solid, position: Vec3, fixed: bool) -> Self {
        Self::compound(vec![solid], position, fixed)
    }

    pub fn compound(solids: Vec<Solid>, position: Vec3, fixed: bool) -> Self {
        let (rotation, velocity) = (Quat::IDENTITY, Velocity::ZERO);
        Self { solids, position, rotation, density: 1000.0, velocity, fixed, can_sleep: false }
    }

    pub fn kind(&self) -> BodyKind {
        match (self.fixed, self.velocity == Velocity::ZERO) {
            (false, _) => BodyKind::Dynamic,
            (true, false) => BodyKind::Kinematic,
            (true, true) => BodyKind::Fixed,
        }
    }

    pub fn pose(&self) -> Pose {
        Pose::new(self.position, self.rotation)
    }
}

/// A ray, or a ball that moves along one.
#[derive(Clone, Copy, Debug)]
pub struct Cast {
    pub ray: Ray,
    pub radius: Option<f32>,
}

/// What is timed.
#[derive(Clone, Debug, Default)]
pub enum Work {
    #[default]
    Stepping,
    /// One batch of casts instead of each step. Every cast should hit.
    Casting(Vec<Vec<Cast>>),
    /// Making the shapes and the world, with the steps.
    Building,
    /// Taking a snapshot and restoring it, in the place of each step. Only the backends do this.
    RollingBack,
    /// Going back eight frames and playing them again, each with a snapshot and a hash, as a rollback
    /// game does at worst. Only the backends do this.
    Replaying,
    /// Steps in which each body that is not fixed is a character, or a car's chassis.
    Playing(Player),
}

/// What an engine's own controller moves. Box3D has neither kind.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Player {
    Character,
    Car,
}

impl Player {
    /// The centres of a car's wheels, relative to its chassis.
    pub const WHEELS: [Vec3; 4] = [
        Vec3::new(-0.75, -0.4, -1.3),
        Vec3::new(0.75, -0.4, -1.3),
        Vec3::new(-0.75, -0.4, 1.3),
        Vec3::new(0.75, -0.4, 1.3),
    ];
    pub const WHEEL_RADIUS: f32 = 0.3;
    /// In radians.
    pub const STEERING: f32 = 0.55;

    /// Each character walks round a circle of its own, at 3 m/s.
    pub fn walk(number: usize, step: usize) -> Vec3 {
        Quat::from_rotation_y(number as f32 + 3.0 * DT * step as f32) * Vec3::X * 3.0
    }
}

/// A ball joint, which angular limits turn into a cone joint or a hinge. Its bodies do not collide.
#[derive(Clone, Debug)]
pub struct Joint {
    pub bodies: [usize; 2],
    pub anchor: Vec3,
    pub angular_limits: Option<AngularLimits>,
}

impl Joint {
    pub fn ball(bodies: [usize; 2], anchor: Vec3) -> Self {
        Self { bodies, anchor, angular_limits: None }
    }
}

/// The limits and the friction of a joint.
#[derive(Clone, Debug)]
pub struct AngularLimits {
    /// The joint's axes on each body, in the world. It twists about X.
    pub axes: [Quat; 2],
    /// The greatest angle between the two X axes. A hinge has none.
    pub cone: Option<f32>,
    pub twist: [f32; 2],
    /// In N·m.
    pub friction: f32,
}

/// Nothing in a scene bounces or is damped.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    pub bodies: Vec<Body>,
    pub joints: Vec<Joint>,
    /// Whether it starts in equilibrium, so that a perfect engine would move nothing.
    pub balanced: bool,
    /// The least and the greatest corner of a box. A body that leaves it counts as lost.
    pub world_bounds: [Vec3; 2],
    /// The steps that one engine takes beforehand. Every engine then starts from its poses.
    pub settling: usize,
    /// The warm-up steps, which are not timed.
    pub lead_in: usize,
    pub work: Work,
    /// The substeps and the frequency of contacts and joints in Hz, for peers whose defaults fail the scene.
    pub peer_tuning: Option<(usize, f32)>,
}

impl Scene {
    pub fn add_dynamic(&mut self, solid: Solid, position: Vec3) {
        self.bodies.push(Body::new(solid, position, false));
    }

    pub fn add_fixed(&mut self, solid: Solid, position: Vec3) {
        self.bodies.push(Body::new(solid, position, true));
    }

    pub fn player(&self, body: &Body) -> Option<Player> {
        if let (Work::Playing(player), false) = (&self.work, body.fixed) {
            Some(*player)
        } else {
            None
        }
    }

    pub fn sleeps(&self) -> bool {
        self.bodies.iter().any(|body| body.can_sleep)
    }

    /// Each body with what `make` gives for its solids. A run of equal bodies shares those.
    pub fn with_shapes<T: Clone>(&self, mut make: impl FnMut(&Solid) -> T) -> Vec<(&Body, Vec<T>)> {
        let runs = self.bodies.chunk_by(|one, other| one.solids == other.solids);
        let mut shapes = |body: &Body| Vec::from_iter(body.solids.iter().map(&mut make));
        runs.flat_map(|run| run.iter().zip(std::iter::repeat(shapes(&run[0])))).collect()
    }

    /// A joint's frame on each of its bodies.
    pub fn frames(&self, joint: &Joint) -> [Pose; 2] {
        [0, 1].map(|side| {
            let axes = joint
                .angular_limits
                .as_ref()
                .map_or(Quat::IDENTITY, |angular_limits| angular_limits.axes[side]);
            Pose::new(joint.anchor, axes).relative_to(&self.bodies[joint.bodies[side]].pose())
        })
    }

    /// The distance between a joint's two anchors.
    pub fn joint_error(&self, joint: &Joint, poses: &[Pose]) -> f32 {
        let anchors = self.frames(joint).map(|frame| frame.position);
        let [one, other] =
            [0, 1].map(|side| poses[joint.bodies[side]].transform_point(anchors[side]));
        one.distance(other)
    }
}
