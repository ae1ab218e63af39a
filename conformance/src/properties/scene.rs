//! A scene as plain data, which can be changed, printed and built on any engine.

use physics_api::backend::collide::Placed;
use physics_api::prelude::*;
use physics_api::{Error, Freedoms, Machine};

use super::Family;
use super::bots::{self, Bot};
use super::timing::Timing;
use crate::Engine;

/// A passive scene: bodies, joints and ground, with no motor, spring or force but gravity. A
/// [level](Self::level) has bots as well.
///
/// It starts in a valid state. Nothing overlaps, each joint is closed and within its limits, and
/// the velocities satisfy the joints. Its `Display` lists all that is in it.
#[derive(Clone, Debug, PartialEq)]
pub struct SceneDef {
    pub(super) seed: u64,
    pub(super) family: Family,
    /// Downwards, in m/s².
    pub(super) gravity: f32,
    pub(super) sleeping: bool,
    pub(super) ground: Ground,
    /// The dynamic bodies.
    pub(super) bodies: Vec<BodyDef>,
    pub(super) joints: Vec<SceneJoint>,
    pub(super) bots: Vec<Bot>,
    /// Whether it is statically stable. If so, it stays stable when bodies are removed from the end
    /// of the list.
    pub(super) stable: bool,
    pub(super) timing: Timing,
    /// In s.
    pub(super) duration: f32,
    /// Where in the world all of it is.
    pub(super) origin: DVec3,
}

/// All that is not dynamic. It is one body, which may have no colliders.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Ground {
    pub pose: Pose,
    /// Unless this and its spin about Y are zero, the ground is a kinematic platform.
    pub velocity: Vec3,
    pub spin: f32,
    /// One collider, unless it has been cut into pieces.
    pub floor: Vec<ColliderDef>,
    pub room: Option<Room>,
    pub scenery: Vec<ColliderDef>,
}

/// Four walls and a ceiling, which close the space over the floor.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Room {
    pub inside: Aabb,
    pub walls: Vec<ColliderDef>,
}

/// A joint between bodies that are named by their indices in the scene.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct SceneJoint {
    pub kind: JointKind,
    /// `None` is the ground.
    pub first: Option<usize>,
    pub second: usize,
    /// Relative to each side's origin.
    pub frames: [Pose; 2],
    pub freedoms: Freedoms,
    pub machine: Option<Machine>,
}

impl SceneDef {
    /// The seed that it was generated from, or shrunk from.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// What kind of scene that seed gives.
    pub fn family(&self) -> Family {
        self.family
    }

    /// How many dynamic bodies it has.
    pub fn body_count(&self) -> usize {
        self.bodies.len()
    }

    /// The length of each of its steps, in s.
    pub fn steps(&self) -> impl Iterator<Item = f32> + use<> {
        let mut left = self.duration;
        self.timing.steps().take_while(move |dt| {
            left -= dt;
            left > -0.5 * dt
        })
    }

    /// A world on `engine` that holds it. The dynamic bodies come first, then the bots, and the
    /// ground last.
    ///
    /// # Errors
    ///
    /// If the engine fails, or lacks a shape or a kind of joint.
    pub fn build(&self, engine: &Engine) -> Result<AnyWorld, Error> {
        let def = WorldDef::default().gravity(Vec3::NEG_Y * self.gravity).sleeping(self.sleeping);
        let bounds = def.bounds.at(self.origin);
        let mut world = engine.world(def.bounds(bounds))?;
        world.set_origin(self.origin)?;
        let bodies = self.bodies.iter().map(|body| world.add_body(body.clone()));
        let bodies = bodies.collect::<Result<Vec<_>, _>>()?;
        for bot in &self.bots {
            bot.add(&mut world, |place| self.ground.velocity_at(place))?;
        }
        let ground = world.add_body(self.ground.body())?;
        for joint in &self.joints {
            let first = joint.first.map_or(ground, |first| bodies[first]);
            let mut def = JointDef::new(joint.kind, first, bodies[joint.second], joint.frames);
            (def.freedoms, def.machine) = (joint.freedoms, joint.machine.clone());
            // A body that is jointed to the ground still collides with the floor.
            world.add_joint(def.collide(joint.first.is_none()))?;
        }
        Ok(world)
    }

    /// Takes the step of `dt` that starts at `time`, in a world that it has built.
    ///
    /// # Errors
    ///
    /// If the engine fails.
    pub fn step(&self, world: &mut AnyWorld, time: f32, dt: f32) -> Result<(), Error> {
        bots::command(&self.bots, world, time, dt)?;
        world.step(dt)
    }

    /// Whether no external force acts on it, so that it keeps its momentum.
    pub(super) fn is_free(&self) -> bool {
        self.gravity == 0.0
            && self.ground.floor.is_empty()
            && self
                .joints
                .iter()
                .all(|joint| joint.first.is_some() && joint.kind != JointKind::Pulley)
    }

    /// Whether it is free and has no contact or limit to lose energy in.
    pub(super) fn is_conservative(&self) -> bool {
        let mut colliders = self.bodies.iter().flat_map(|body| &body.colliders);
        let never_touches = self.bodies.len() == 1
            || colliders.all(|collider| collider.filter != Filter::default());
        self.is_free() && never_touches && !self.joints.iter().any(SceneJoint::has_limits)
    }
}

impl Ground {
    pub fn body(&self) -> BodyDef {
        let body = if self.velocity == Vec3::ZERO && self.spin == 0.0 {
            BodyDef::fixed()
        } else {
            let body = BodyDef::kinematic().center_of_mass(Vec3::ZERO);
            body.linear_velocity(self.velocity).angular_velocity(Vec3::Y * self.spin)
        };
        body.pose(self.pose).colliders(self.colliders().cloned())
    }

    pub fn colliders(&self) -> impl Iterator<Item = &ColliderDef> {
        let walls = self.room.iter().flat_map(|room| &room.walls);
        self.floor.iter().chain(walls).chain(&self.scenery)
    }

    pub fn velocity_at(&self, point: Vec3) -> Vec3 {
        self.velocity + Vec3::Y.cross(point - self.pose.position) * self.spin
    }

    /// The floor, if it is there and in one piece.
    pub fn whole_floor(&self) -> Option<Placed<'_>> {
        let [floor] = &self.floor[..] else { return None };
        Some(placed(self.pose, floor))
    }
}

impl SceneJoint {
    /// Whether an axis can move, and run into a limit.
    pub fn has_limits(&self) -> bool {
        let mut limits = self.freedoms.iter().filter_map(|(_, freedom)| freedom.limits);
        limits.any(|limits| limits.lower < limits.upper)
    }
}

pub(super) fn pose_of(body: &BodyDef) -> Pose {
    Pose::new(body.position, body.rotation)
}

/// The shapes of `body`, where they are in the world.
pub(super) fn shapes_of(body: &BodyDef) -> impl Iterator<Item = Placed<'_>> {
    body.colliders.iter().map(|collider| placed(pose_of(body), collider))
}

/// The world-space AABB of `bodies`.
pub(super) fn bounds_of<'a>(bodies: impl IntoIterator<Item = &'a BodyDef>) -> Aabb {
    let boxes = bodies.into_iter().flat_map(shapes_of).map(|shape| shape.bounds());
    Aabb::of(boxes.flat_map(|bounds| [bounds.min, bounds.max]))
}

/// The distance from the origin of `body` to its farthest point.
pub(super) fn bounding_radius(body: &BodyDef) -> f32 {
    let radii = body.colliders.iter().map(|collider| {
        let pose = Pose::new(collider.position, collider.rotation);
        collider.shape.geometry().reach_from(pose.inverse_transform_point(Vec3::ZERO))
    });
    radii.fold(0.0, f32::max)
}

pub(super) fn placed(body: Pose, collider: &ColliderDef) -> Placed<'_> {
    Placed { shape: &collider.shape, pose: body * Pose::new(collider.position, collider.rotation) }
}
