//! Seeded generators of the kinds of scene that games contain.

mod ground;
mod heaps;
mod joints;
mod levels;
mod machines;
mod mechanisms;
mod props;
mod structures;
mod surfaces;

use std::fmt;

use physics_api::prelude::*;
use serde::Serialize;

use self::ground::Relief;
use self::mechanisms::Mounting;
use self::props::Style;
use super::SceneDef;
use super::random::Random;
use super::scene::{Ground, bounds_of};
use super::timing::Timing;

/// In m/s², m/s and rad/s.
const GRAVITY: f32 = 9.81;
const MAX_SPEED: f32 = 50.0;
const MAX_SPIN: f32 = 30.0;
const MAX_BODIES: usize = 1000;
/// One mechanism in so many is a machine.
const MACHINE_INTERVAL: u64 = 8;

/// A kind of generated scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Family {
    /// Loose props, spilled or thrown onto the ground.
    Heap,
    /// Loose props that collide in empty space.
    Cloud,
    /// A tower, wall, pyramid, crib or table at rest.
    Structure,
    /// Such a structure, and a prop that is thrown at it.
    Demolition,
    /// A chain, tree or loop of jointed props, or a machine, that tumbles in empty space.
    Tumbling,
    /// Such a mechanism, dropped or thrown onto the ground.
    Dropped,
    /// Such a mechanism, hung from one fixed point or two.
    Hung,
    /// A yard with scenery and loose props, in which characters and vehicles roam.
    Level,
}

impl Family {
    /// Every family of passive scenes. They are equally frequent, and each seed has a level too.
    pub const ALL: &[Self] = &[
        Self::Heap,
        Self::Cloud,
        Self::Structure,
        Self::Demolition,
        Self::Tumbling,
        Self::Dropped,
        Self::Hung,
    ];

    /// The family of the scene that `seed` gives.
    pub fn of(seed: u64) -> Self {
        Self::ALL[(seed % Self::ALL.len() as u64) as usize]
    }

    /// What it is called in files and on the command line, such as `heap`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Heap => "heap",
            Self::Cloud => "cloud",
            Self::Structure => "structure",
            Self::Demolition => "demolition",
            Self::Tumbling => "tumbling",
            Self::Dropped => "dropped",
            Self::Hung => "hung",
            Self::Level => "level",
        }
    }
}

impl fmt::Display for Family {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl SceneDef {
    /// The scene of this `seed`.
    pub fn generate(seed: u64) -> Self {
        Self::generate_with(seed, true)
    }

    /// The same, or without `extras` a scene with no tapered shapes, machines or special surfaces.
    /// The tests name some of those by their seeds.
    #[doc(hidden)]
    pub fn generate_with(seed: u64, extras: bool) -> Self {
        let (family, random) = (Family::of(seed), &mut Random::new(seed));
        let (style, count) = (&Style::generate(random, extras), body_count(random));
        let round = seed / Family::ALL.len() as u64;
        let is_machine = extras && round % MACHINE_INTERVAL == MACHINE_INTERVAL - 1;
        let mechanism = if is_machine { machines::machine } else { mechanisms::mechanism };
        let (mut bodies, joints) = match family {
            Family::Heap => (heaps::heap(random, style, count), Vec::new()),
            Family::Cloud => (heaps::cloud(random, style, count), Vec::new()),
            Family::Structure => (structures::structure(random, style, count), Vec::new()),
            Family::Demolition => (structures::demolition(random, style, count), Vec::new()),
            Family::Tumbling | Family::Dropped => mechanism(random, style, count, Mounting::Free),
            Family::Hung => mechanism(random, style, count, Mounting::Anchored),
            Family::Level => return Self::level(seed),
        };
        limit_speeds(&mut bodies);
        let ground = match family {
            Family::Heap | Family::Dropped => {
                lift(&mut bodies, style.size * random.log_uniform(0.05, 5.0));
                ground::generate(random, style, &bodies, Relief::Any)
            }
            Family::Structure | Family::Demolition => {
                ground::generate(random, style, &bodies, Relief::Level)
            }
            Family::Cloud | Family::Tumbling | Family::Hung | Family::Level => Ground::default(),
        };
        let is_weightless = matches!(family, Family::Cloud | Family::Tumbling);
        let mut scene = Self {
            seed,
            family,
            gravity: if is_weightless { 0.0 } else { GRAVITY },
            // Falling asleep would remove the energy and momentum of a slow free system.
            sleeping: !is_weightless && random.chance(0.6),
            ground,
            bodies,
            joints,
            bots: Vec::new(),
            stable: family == Family::Structure,
            timing: Timing::generate(random),
            origin: DVec3::ZERO,
            duration: if family == Family::Tumbling { 10.0 } else { 5.0 },
        };
        let is_loose = matches!(family, Family::Heap | Family::Cloud | Family::Dropped);
        if extras && is_loose && random.chance(0.25) {
            surfaces::vary(random, &mut scene.bodies);
        }
        scene
    }
}

/// Most scenes are small, so that many can be run. One in 500 has over 200 bodies.
fn body_count(random: &mut Random) -> usize {
    let (least, most) = match random.integer(0, 499) {
        0 => (200, MAX_BODIES),
        1..=10 => (50, 200),
        11..=70 => (12, 50),
        _ => (1, 12),
    };
    random.log_uniform(least as f32, most as f32 + 1.0) as usize
}

/// A speed in m/s: up to 5 half of the time, and otherwise up to [`MAX_SPEED`].
fn speed(random: &mut Random) -> f32 {
    let most = random.pick(&[5.0, MAX_SPEED]);
    random.log_uniform(0.5, most)
}

/// An angular speed in rad/s, at which the rim of a body of this `size` stays within [`MAX_SPEED`].
fn spin(random: &mut Random, size: f32) -> f32 {
    random.log_uniform(0.5, MAX_SPIN).min(2.0 * MAX_SPEED / size)
}

/// Slows all the bodies by one factor, so that their velocities still satisfy the joints.
fn limit_speeds(bodies: &mut [BodyDef]) {
    let excesses = bodies.iter().flat_map(|body| {
        [body.linear_velocity.length() / MAX_SPEED, body.angular_velocity.length() / MAX_SPIN]
    });
    let excess = excesses.fold(1.0, f32::max);
    for body in bodies {
        body.linear_velocity /= excess;
        body.angular_velocity /= excess;
    }
}

/// Centres the bodies over the origin, with their lowest point at `height`.
fn lift(bodies: &mut [BodyDef], height: f32) {
    let bounds = bounds_of(&*bodies);
    let offset = -bounds.center().with_y(bounds.min.y - height);
    bodies.iter_mut().for_each(|body| body.position += offset);
}
