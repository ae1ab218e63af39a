//! Levels for bots: a walled yard of plots, each with scenery, loose props or a bot.

use std::f32::consts::TAU;

use physics_api::WheelCast;
use physics_api::prelude::*;

use super::{Family, GRAVITY, ground};
use crate::DT;
use crate::properties::SceneDef;
use crate::properties::bots::{Bot, BotKind, Order};
use crate::properties::random::Random;
use crate::properties::scene::Ground;
use crate::properties::timing::Timing;

/// The side of a plot and the height of the yard, in m.
const PLOT: f32 = 4.0;
const HEIGHT: f32 = 8.0;
/// In s.
const DURATION: f32 = 8.0;

impl SceneDef {
    /// The level of this `seed`, in which bots roam.
    pub fn level(seed: u64) -> Self {
        let random = &mut Random::new(seed ^ 0x5bd1_e995);
        let side = random.integer(2, 4);
        let half_width = 0.5 * PLOT * side as f32 + 0.5;
        let floor = if random.chance(0.5) {
            ColliderDef::new(Shape::cuboid(Vec3::new(
                2.0 * half_width + 1.0,
                0.2,
                2.0 * half_width + 1.0,
            )))
            .position(Vec3::NEG_Y * 0.1)
        } else {
            let slope = random.uniform(0.0, 0.15);
            ground::terrain(random, half_width + 0.5, slope).into()
        };
        let bottom = floor.shape.bounds(&floor.position.into()).min.y;
        let inside = Aabb::new(
            Vec3::new(-half_width, bottom, -half_width),
            Vec3::new(half_width, HEIGHT, half_width),
        );
        let room = Some(ground::room(inside, random.log_uniform(0.05, 0.5), Material::default()));
        let mut ground = Ground { floor: vec![floor.friction(0.9)], room, ..Ground::default() };

        let mut plots = Vec::from_iter((0..side * side).map(|plot| {
            let [x, z] =
                [plot % side, plot / side].map(|line| line as f32 - 0.5 * (side - 1) as f32);
            Vec3::new(x, 0.0, z) * PLOT
        }));
        let targets = plots.clone();
        let (mut bodies, mut bots) = (Vec::new(), Vec::new());
        let bot_count = random.integer(1, side);
        while !plots.is_empty() {
            let pose =
                Pose::new(plots.swap_remove(random.integer(0, plots.len() - 1)), random.yaw());
            if bots.len() < bot_count {
                bots.push(bot(random, pose, &targets));
            } else if random.chance(0.5) {
                bodies.extend(props(random, pose));
            } else {
                let pieces = scenery(random).into_iter().map(|piece| {
                    let Pose { position, rotation } =
                        pose * Pose::new(piece.position, piece.rotation);
                    piece.position(position).rotation(rotation)
                });
                ground.scenery.extend(pieces);
            }
        }
        if random.chance(0.5) {
            ground.velocity = random.direction() * random.uniform(0.0, 20.0);
            ground.spin = if random.chance(0.5) { random.uniform(-0.3, 0.3) } else { 0.0 };
        }
        bodies
            .iter_mut()
            .for_each(|it: &mut BodyDef| it.linear_velocity = ground.velocity_at(it.position));
        Self {
            seed,
            family: Family::Level,
            gravity: GRAVITY,
            sleeping: true,
            ground,
            bodies,
            joints: Vec::new(),
            bots,
            stable: false,
            timing: Timing::Steady(random.pick(&[DT, DT, 2.0 * DT, 0.5 * DT])),
            origin: DVec3::ZERO,
            duration: DURATION,
        }
    }
}

fn block(size: Vec3, foot: Vec3) -> ColliderDef {
    ColliderDef::new(Shape::cuboid(size)).position(foot + Vec3::Y * 0.5 * size.y)
}

/// Stairs, a ramp, a funnel, a beam or posts.
fn scenery(random: &mut Random) -> Vec<ColliderDef> {
    let slab = |tilt: f32, turn: Quat, place: Vec3| {
        let slab = ColliderDef::new(Shape::cuboid(Vec3::new(2.0, 0.1, 2.0)));
        slab.position(turn * place).rotation(turn * Quat::from_rotation_z(tilt))
    };
    match random.integer(0, 4) {
        0 => {
            let (rise, tread) = (random.uniform(0.05, 0.4), random.log_uniform(0.02, 0.4));
            let stair = |step: f32| {
                block(
                    Vec3::new(2.4 - tread * step, rise, 1.5),
                    Vec3::new(0.5 * tread * step, rise * step, 0.0),
                )
            };
            (0..5_u8).map(|step| stair(step.into())).collect()
        }
        1 => {
            let tilt = random.uniform(0.2, 1.3);
            vec![slab(tilt, Quat::IDENTITY, Vec3::Y * (tilt.sin() - 0.1))]
        }
        2 => {
            let (sides, tilt) = (random.integer(2, 5), random.uniform(0.85, 1.3));
            let turn = |side: usize| Quat::from_rotation_y(TAU * side as f32 / sides as f32);
            (0..sides).map(|side| slab(tilt, turn(side), Vec3::X * 0.1)).collect()
        }
        3 => vec![block(Vec3::new(2.5, 0.2, 0.5), Vec3::Y * random.uniform(0.3, 2.2))],
        _ => {
            let post = |random: &mut Random| {
                let shape =
                    Shape::cylinder(random.uniform(0.03, 0.4), random.log_uniform(0.2, 5.0));
                ColliderDef::new(shape).position(random.in_box(Vec3::new(1.0, 0.0, 1.0)))
            };
            (0..4).map(|_| post(random)).collect()
        }
    }
}

/// Up to four props, from a pebble of a few grams to a block of some tonnes.
fn props(random: &mut Random, plot: Pose) -> Vec<BodyDef> {
    let prop = |corner: u8| {
        let size = random.log_uniform(0.04, 1.1);
        let sides = Vec3::from([(); 3].map(|()| size * random.uniform(0.2, 1.0)));
        let shape = match random.integer(0, 4) {
            0 => Shape::sphere(0.5 * size),
            1 => Shape::cylinder(0.5 * sides.x, sides.y),
            _ => Shape::cuboid(sides),
        };
        let height = shape.bounds(&Pose::IDENTITY).max.y;
        let place =
            Vec3::new(1.6 * f32::from(corner % 2) - 0.8, height, 1.6 * f32::from(corner / 2) - 0.8);
        let collider = ColliderDef::new(shape).density(random.log_uniform(50.0, 3000.0));
        BodyDef::dynamic().collider(collider).pose(plot * place.into())
    };
    (0..4).map(prop).collect()
}

/// A character sets out for each of some `targets` in turn, and a vehicle drives blindly.
fn bot(random: &mut Random, pose: Pose, targets: &[Vec3]) -> Bot {
    let kind = if random.chance(0.75) { character(random, pose) } else { vehicle(random, pose) };
    let (mut orders, mut time, mut place) = (Vec::new(), 0.1, pose.position);
    while time < DURATION {
        let way = random.pick(targets) + random.in_box(Vec3::new(1.0, 0.0, 1.0)) - place;
        let (walk, duration) =
            (way.normalize() * random.uniform(0.5, 7.0), random.uniform(0.3, 1.5));
        let controls = Controls::default().steering(random.uniform(-1.0, 1.0));
        let pedal = random.uniform(0.2, 1.0);
        orders.push(Order {
            time,
            walk,
            jump: random.chance(0.4).then(|| random.uniform(2.0, 6.0)),
            controls: if random.chance(0.8) {
                controls.throttle(pedal)
            } else {
                controls.brake(pedal)
            },
            gear: random.pick(&[Gear::Forward(1), Gear::Forward(1), Gear::Reverse]),
        });
        (time, place) = (time + duration, place + walk * duration);
    }
    Bot { kind, orders }
}

fn character(random: &mut Random, pose: Pose) -> BotKind {
    let (radius, height) = (random.uniform(0.2, 0.45), random.uniform(1.2, 2.0));
    let def = if random.chance(0.75) {
        CharacterDef::capsule(radius, height)
    } else {
        CharacterDef::new([block(Vec3::new(2.0 * radius, height, 2.0 * radius), Vec3::ZERO)])
    };
    let def = def.mass(random.uniform(40.0, 150.0)).push_force(random.uniform(200.0, 1000.0));
    BotKind::Character(def.position(pose.position + Vec3::Y * 0.01).rotation(pose.rotation))
}

fn vehicle(random: &mut Random, pose: Pose) -> BotKind {
    let (width, mass, def) = match random.integer(0, 2) {
        0 => (1.4, 800.0, VehicleDef::car(2.0, 1.3, 0.3).sized_for(800.0)),
        1 => (0.4, 250.0, VehicleDef::motorcycle(1.4, 0.3, 250.0)),
        _ => (1.6, 2500.0, VehicleDef::tracked(2.0, 1.5, 0.3, 2500.0)),
    };
    let shell = block(Vec3::new(width, 0.6, 2.4), Vec3::Y * 0.35);
    let def = def.cast(random.pick(&[WheelCast::Ray, WheelCast::Cylinder]));
    // The air stands still in the world, so its drag would tell how fast the deck moves.
    BotKind::Vehicle(Box::new((
        BodyDef::dynamic().collider(shell).mass(mass).pose(pose),
        def.drag_area(0.0),
    )))
}
