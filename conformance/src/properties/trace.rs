//! Runs a scene, and measures after each step what the invariants check.

use std::panic::{AssertUnwindSafe, catch_unwind};

use physics_api::Machine;
use physics_api::backend::query::cast_ray;
use physics_api::prelude::*;
use physics_api::{Error, SLEEP_SPEED};

use super::SceneDef;
use super::mechanics::{Motion, Totals};
use super::scene::{bounding_radius, bounds_of};
use crate::Engine;
use crate::scenario::panic_message;

/// Each engine lets contacts rest at a penetration of its own, so a scene counts as having at least
/// the potential energy of this height, in m. The 5% that it may gain are then a lift of 1 mm.
const LEAST_HEIGHT: f64 = 0.02;
/// Likewise, it counts as moving at least this fast, in m/s.
const LEAST_SPEED: f64 = SLEEP_SPEED as f64;
/// Joint errors and displacements are taken relative to a size of at least this, in m.
const LEAST_SIZE: f32 = 0.1;
/// The fraction of the kinetic energy that `f32` rounding can add in a long fall.
const ROUNDING: f64 = 1e-4;
/// A run ends when its energy has grown by this factor, since some engines are very slow after an
/// explosion.
const EXPLODED: f32 = 1000.0;

/// The state of a scene after a step. Most values are changes since the start, as fractions.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Sample {
    /// In s.
    pub time: f32,
    /// The change of kinetic plus potential energy, divided by the energy at the start. Height
    /// counts from the lowest point that a body can fall to. A free system is measured in the frame
    /// of its centre of mass.
    pub energy: f32,
    /// The change in the velocity of the centre of mass, divided by the mean speed relative to that
    /// centre.
    pub momentum: f32,
    /// The change of the angular momentum about that centre, divided by the sum of the magnitudes
    /// of its terms.
    pub angular_momentum: f32,
    /// The greatest violation of a joint's lock or limit: in radians, or divided by the size of its
    /// larger body.
    pub joint_error: f32,
    /// How many bodies are under the floor or outside the walls.
    pub lost: usize,
    /// The greatest distance of a body from its start, divided by the height of the scene's bodies.
    pub displacement: f32,
    /// The speed of the fastest body, in m/s.
    pub speed: f32,
    /// The spin of the fastest spinning body, in rad/s.
    pub spin: f32,
}

/// One run of a scene.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Trace {
    /// One for the start, and one for each step.
    pub samples: Vec<Sample>,
    /// Why it ended early, if a body diverged or left the world, or the engine failed or panicked.
    pub breakdown: Option<String>,
}

impl Trace {
    /// Runs `scene` on `engine`. It is `None` if the engine lacks an ability that the scene needs.
    pub fn record(scene: &SceneDef, engine: &Engine) -> Option<Self> {
        let mut trace = Self::default();
        // Unwind safety: only the samples so far outlive a panic.
        match catch_unwind(AssertUnwindSafe(|| trace.run(scene, engine))) {
            Ok(Ok(())) => {}
            Ok(Err(Error::Unsupported { .. })) => return None,
            Ok(Err(error)) => trace.breakdown = Some(error.to_string()),
            Err(panic) => trace.breakdown = Some(format!("panic: {}", panic_message(&*panic))),
        }
        Some(trace)
    }

    fn run(&mut self, scene: &SceneDef, engine: &Engine) -> Result<(), Error> {
        let mut world = scene.build(engine)?;
        let mut meter = Meter::new(scene, &world);
        let mut sample = meter.read(&world, 0.0);
        self.samples.push(sample);
        for dt in scene.steps() {
            world.step(dt)?;
            let is_fatal = |event: &&BodyEvent| {
                matches!(event.kind, BodyEventKind::Diverged | BodyEventKind::LeftBounds)
            };
            if let Some(BodyEvent { body, kind, .. }) = world.body_events().iter().find(is_fatal) {
                self.breakdown = Some(format!("{body}: {kind:?}"));
                break;
            }
            sample = meter.read(&world, sample.time + dt);
            self.samples.push(sample);
            if sample.energy > EXPLODED {
                break;
            }
        }
        Ok(())
    }
}

/// Measures a world against the initial state of its scene.
struct Meter<'a> {
    scene: &'a SceneDef,
    start: Totals,
    /// The bounding radius of each body.
    radii: Vec<f32>,
    /// Which bodies have been past the edge of an open floor, and so may get under it.
    overboard: Vec<bool>,
    /// The height of the AABB of all the bodies.
    height: f32,
    /// The height at which potential energy is zero.
    datum: f64,
}

impl<'a> Meter<'a> {
    fn new(scene: &'a SceneDef, world: &AnyWorld) -> Self {
        Self {
            scene,
            start: totals(scene, world, Vec3::ZERO),
            radii: scene.bodies.iter().map(bounding_radius).collect(),
            overboard: vec![false; scene.bodies.len()],
            height: 2.0 * bounds_of(&scene.bodies).half_size().y,
            datum: datum(scene).into(),
        }
    }

    fn read(&mut self, world: &AnyWorld, time: f32) -> Sample {
        let ground = world.bodies().last().map(|ground| ground.position());
        let carried = ground.unwrap_or_default() - self.scene.ground.pose.position;
        let (start, now) = (self.start, totals(self.scene, world, carried));
        let gain = self.energy(&now) - self.energy(&start);
        let rounding = if self.scene.is_free() { 0.0 } else { ROUNDING * now.kinetic_energy() };
        let least_energy = start.mass
            * (f64::from(self.scene.gravity) * LEAST_HEIGHT + 0.5 * LEAST_SPEED * LEAST_SPEED);
        let mean_speed = (2.0 * start.internal_energy / start.mass).sqrt();
        // An `f32` velocity is rounded in each substep, in proportion to the velocity of the whole
        // system.
        let velocity_error = (now.velocity.distance(start.velocity)
            - 0.5 * ROUNDING * start.velocity.length())
        .max(0.0);
        let least_angular_momentum = start.mass * LEAST_SPEED * f64::from(self.height) / 2.0;

        let mut sample = Sample {
            time,
            energy: ((gain - rounding) / self.energy(&start).max(least_energy)) as f32,
            momentum: (velocity_error / mean_speed.max(LEAST_SPEED)) as f32,
            angular_momentum: (now.angular_momentum.distance(start.angular_momentum)
                / start.gross_angular_momentum.max(least_angular_momentum))
                as f32,
            joint_error: self.joint_error(world),
            lost: self.count_lost(world, carried),
            ..Sample::default()
        };
        for (def, body) in self.scene.bodies.iter().zip(world.bodies()) {
            let displacement =
                body.position().distance(def.position + carried) / self.height.max(LEAST_SIZE);
            sample.displacement = sample.displacement.max(displacement);
            sample.speed = sample.speed.max(body.linear_velocity().length());
            sample.spin = sample.spin.max(body.angular_velocity().length());
        }
        sample
    }

    fn energy(&self, totals: &Totals) -> f64 {
        if self.scene.is_free() {
            // The kinetic energy of the centre of mass would hide changes within the system.
            return totals.internal_energy;
        }
        let weight = totals.mass * f64::from(self.scene.gravity);
        totals.kinetic_energy() + weight * (totals.center.y - self.datum)
    }

    fn joint_error(&self, world: &AnyWorld) -> f32 {
        let mut worst = 0.0_f32;
        for (def, joint) in self.scene.joints.iter().zip(world.joints()) {
            let radius = def.first.map_or(0.0, |first| self.radii[first]);
            let size = LEAST_SIZE.max(2.0 * radius.max(self.radii[def.second]));
            for (axis, freedom) in def.freedoms.iter() {
                let Some(Limits { lower, upper, .. }) = freedom.limits else { continue };
                let position = joint.position(axis);
                let error = (position - position.clamp(lower, upper)).abs();
                worst = worst.max(if axis.is_angular() { error } else { error / size });
            }
        }
        worst
    }

    fn count_lost(&mut self, world: &AnyWorld, carried: Vec3) -> usize {
        let ground = &self.scene.ground;
        let Some(floor) = ground.whole_floor() else { return 0 };
        let bounds = floor.bounds();
        let mut lost = 0;
        for ((body, &radius), overboard) in world.bodies().zip(&self.radii).zip(&mut self.overboard)
        {
            let position = body.position() - carried;
            let is_outside = match &ground.room {
                Some(room) => !room.inside.grown(radius).contains_point(position),
                None => {
                    *overboard |= !bounds.contains_point(position.with_y(bounds.center().y));
                    false
                }
            };
            let is_under = || {
                let down = Ray::new(position.with_y(bounds.max.y + 1.0), Vec3::NEG_Y);
                cast_ray(&down, &floor).is_some_and(|hit| hit.point.y > position.y + radius)
            };
            lost += usize::from(
                is_outside || (!*overboard && position.y + radius < bounds.max.y && is_under()),
            );
        }
        lost
    }
}

/// Relative to the ground, which has been `carried` this far.
fn totals(scene: &SceneDef, world: &AnyWorld, carried: Vec3) -> Totals {
    let bodies = world.bodies().take(scene.bodies.len());
    let mut totals = Totals::of(&Vec::from_iter(bodies.map(|body| Motion::of(&body))));
    totals.center -= carried.as_dvec3();
    totals.velocity -= scene.ground.velocity.as_dvec3();
    totals
}

/// The lowest place to fall to: the bottom of the terrain, or about as far under its anchor as a
/// mechanism is long.
fn datum(scene: &SceneDef) -> f32 {
    if let Some(floor) = scene.ground.whole_floor() {
        let Aabb { min, max } = floor.bounds();
        return if floor.shape.geometry().has_volume() { max.y } else { min.y };
    }
    let anchors = scene.joints.iter().filter(|joint| joint.first.is_none());
    let depths = anchors.map(|joint| joint.frames[0].position).flat_map(|anchor| {
        scene.bodies.iter().map(move |body| anchor.y - anchor.distance(body.position))
    });
    let reaches = scene.joints.iter().filter_map(|joint| match joint.machine.as_ref()? {
        Machine::Path { spline } => spline.points().iter().map(|point| point.y).reduce(f32::min),
        _ => joint.freedoms[JointAxis::Distance].limits.map(|rope| -rope.upper),
    });
    let depths = depths.chain(reaches);
    depths.fold(bounds_of(&scene.bodies).min.y, f32::min)
}
