//! All that the window needs of a world at one moment.

use std::f32::consts::FRAC_PI_2;

use physics_api::prelude::*;
use physics_api::{BodyRef, DrawOptions, Error, Line, LineKind};

use super::StepTimes;
use super::player::Player;
use crate::tools::AvatarStatus;

/// With more lines than this, a frame would take too long to make and to draw.
const MAX_LINES: usize = 500_000;

/// One shape to draw.
pub struct Item {
    pub shape: Shape,
    pub pose: Pose,
    pub role: Role,
    /// Its body's index, which picks its colour.
    pub body: usize,
    pub asleep: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Fixed,
    Kinematic,
    Dynamic,
    Held,
    Shot,
    Sensor,
    Wheel,
}

#[derive(Default)]
pub struct Frame {
    pub items: Vec<Item>,
    pub lines: Vec<Line>,
    pub trails: Vec<[Vec3; 2]>,
    /// The point that is held, and its target.
    pub grip: Option<[Vec3; 2]>,
    /// How many attempts to grab a body the session has handled.
    pub grabs: usize,
    pub avatar_status: Option<AvatarStatus>,
    pub backend: &'static str,
    /// Which of a scenario's worlds this is, from 0.
    pub scene: usize,
    pub steps: usize,
    /// In s.
    pub time: f64,
    pub times: StepTimes,
    pub bodies: usize,
    pub awake: usize,
    pub joints: usize,
}

impl Frame {
    /// Fills in what the world and the player know.
    pub(super) fn of(world: &AnyWorld, player: &Player, debug_lines: bool) -> Result<Self, Error> {
        let mut frame = Self {
            grip: player.grip.as_ref().and_then(|grip| grip.ends(world).ok()),
            avatar_status: player.avatar.and_then(|avatar| avatar.avatar_status(world).ok()),
            backend: world.backend_name(),
            bodies: world.body_count(),
            joints: world.joints().count(),
            ..Self::default()
        };
        for body in world.bodies().filter(Body::is_enabled) {
            frame.awake += usize::from(body.kind() != BodyKind::Fixed && !body.is_sleeping());
            let role = role(body, player);
            for &collider in body.colliders() {
                let collider = world.collider(collider)?;
                let role = if collider.is_sensor() { Role::Sensor } else { role };
                frame.add(body, collider.shape().clone(), collider.pose(), role);
            }
        }
        frame.add_wheels(world)?;
        frame.add_lines(world, debug_lines)?;
        Ok(frame)
    }

    fn add(&mut self, body: BodyRef<'_>, shape: Shape, pose: Pose, role: Role) {
        self.items.push(Item {
            shape,
            pose,
            role,
            body: body.id().index(),
            asleep: body.is_sleeping(),
        });
    }

    fn add_wheels(&mut self, world: &AnyWorld) -> Result<(), Error> {
        // A cylinder lies along Y, and an axle along X.
        let onto_axle = Quat::from_rotation_z(FRAC_PI_2);
        for vehicle in world.vehicles() {
            let chassis = world.body(vehicle.chassis())?;
            let wheels = vehicle.def().wheels.iter().zip(vehicle.wheel_poses());
            for (wheel, pose) in wheels.filter(|_| chassis.is_enabled()) {
                let pose = Pose::new(pose.position, pose.rotation * onto_axle);
                self.add(chassis, Shape::cylinder(wheel.radius, wheel.width), pose, Role::Wheel);
            }
        }
        Ok(())
    }

    /// Rods and ropes have no shape, so the lines of joints are always drawn.
    fn add_lines(&mut self, world: &AnyWorld, all: bool) -> Result<(), Error> {
        let options = DrawOptions::default().shapes(all).sensors(all).contacts(all);
        world.draw(options.centers_of_mass(all), &mut |line| {
            if (all || line.kind == LineKind::Joint) && self.lines.len() < MAX_LINES {
                self.lines.push(line);
            }
        })
    }
}

fn role(body: BodyRef<'_>, player: &Player) -> Role {
    match body.kind() {
        BodyKind::Fixed => Role::Fixed,
        BodyKind::Kinematic => Role::Kinematic,
        _ if player.grip.as_ref().is_some_and(|grip| grip.body() == body.id()) => Role::Held,
        _ if body.is_bullet() && player.gun.has_shot(body.id()) => Role::Shot,
        _ => Role::Dynamic,
    }
}
