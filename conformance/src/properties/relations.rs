//! Checks a metamorphic relation: whether a variant of a scene differs from it by more than
//! [chaos](crate::chaos) explains.

use std::panic::{AssertUnwindSafe, catch_unwind};

use physics_api::Error;
use physics_api::prelude::*;

use super::{Property, SceneDef, Verdict};
use crate::Engine;
use crate::chaos::{self, Drift, Gap, Spread, THRESHOLD};

/// How long two runs are compared, in s. Later, chaos would explain nearly any gap.
const HORIZON: f32 = 2.0;
/// How many nudged twins must all fail to explain a gap. Among thousands of scenes some have a rare
/// second outcome, such as a box that just tips over, which a few twins would miss.
const MAX_TWINS: u64 = 16;
/// A character, whose velocity is not its own to keep, is nudged by this much, in m.
const CHARACTER_NUDGE: f32 = 1e-3;
/// A twin is also moved as a whole by up to this much, in m, so that it rounds otherwise. Rounding decides
/// whether bodies that start flush overlap, which no nudge of a velocity can, and Rapier softens only those that do.
const MAX_SHIFT: f64 = 1.0;

/// After each step, the pose of each body relative to the ground.
type Poses = Vec<Vec<Pose>>;

/// The run of the unchanged scene, which its variants are compared with. It runs when it is first
/// needed.
pub struct Baseline<'a> {
    scene: SceneDef,
    engine: &'a Engine,
    poses: Option<Option<Poses>>,
    twins: u64,
    /// The greatest spread of any body in those twins.
    spread: Spread,
}

impl<'a> Baseline<'a> {
    pub fn new(scene: &SceneDef, engine: &'a Engine) -> Self {
        // Sleep is no part of mechanics: a body that sleeps on a floor stays awake on a platform.
        let scene =
            SceneDef { sleeping: false, duration: scene.duration.min(HORIZON), ..scene.clone() };
        Self { scene, engine, poses: None, twins: 0, spread: Spread::default() }
    }

    /// Returns `None` if `relation` does not apply, or if the engine cannot run one of the two
    /// scenes.
    pub fn judge(&mut self, relation: Property) -> Option<Verdict> {
        let (scene, engine) = (&self.scene, self.engine);
        let (variant, count) = (scene.variant(relation)?, scene.bodies.len() + scene.bots.len());
        let poses = self.poses.get_or_insert_with(|| run(scene, count, engine, None)).as_ref()?;

        let (mut greatest, mut parted, mut time) = (Gap::default(), None, 0.0);
        for (dt, gaps) in scene.steps().zip(gaps(poses, &run(&variant, count, engine, None)?)) {
            time += dt;
            greatest = gaps.fold(greatest, Gap::max);
            parted = parted.or(greatest.exceeds(THRESHOLD).then_some(time));
        }
        let measured =
            (greatest.distance / THRESHOLD.distance).max(greatest.angle / THRESHOLD.angle);
        let Some(parted) = parted else { return Some(Verdict::new(relation, measured, time)) };

        while !self.spread.explains(greatest, parted) {
            if self.twins == MAX_TWINS {
                return Some(Verdict::new(relation, measured, parted));
            }
            self.twins += 1;
            let twin = run(scene, count, engine, Some(self.twins))?;
            self.spread = self.spread.merge(spread(scene, poses, &twin));
        }
        Some(Verdict::new(relation, 0.0, parted))
    }
}

/// The poses of the first `count` bodies, which are nudged at the start if there is a seed for it.
fn run(scene: &SceneDef, count: usize, engine: &Engine, nudge: Option<u64>) -> Option<Poses> {
    let run = || -> Result<Poses, Error> {
        let mut random = nudge.map(fastrand::Rng::with_seed);
        let shift = random.as_mut().map_or(0.0, |random| random.f64() * MAX_SHIFT);
        let mut world = SceneDef { origin: scene.origin + shift, ..scene.clone() }.build(engine)?;
        let bodies = Vec::from_iter(world.bodies().map(|body| body.id()));
        let ground = bodies[bodies.len() - 1];
        if let Some(mut random) = random {
            for &body in &bodies[..count] {
                let mut body = world.body_mut(body)?;
                if body.kind() == BodyKind::Dynamic {
                    chaos::nudge(&mut body, &mut random);
                } else {
                    let aside =
                        Vec3::new(random.f32() - 0.5, 0.0, random.f32() - 0.5) * CHARACTER_NUDGE;
                    body.set_position(body.position() + aside)?;
                }
            }
        }
        let mut time = 0.0;
        let step = |dt| {
            scene.step(&mut world, time, dt)?;
            time += dt;
            let ground = world.body(ground)?.pose();
            Ok(world.bodies().take(count).map(|body| body.pose().relative_to(&ground)).collect())
        };
        scene.steps().map(step).collect()
    };
    catch_unwind(AssertUnwindSafe(run)).ok()?.ok()
}

/// After each step, each body's gap.
fn gaps(one: &Poses, other: &Poses) -> impl Iterator<Item = impl Iterator<Item = Gap>> {
    let steps = one.iter().zip(other);
    steps.map(|(one, other)| one.iter().zip(other).map(|(&one, &other)| Gap::between(one, other)))
}

fn spread(scene: &SceneDef, poses: &Poses, twin: &Poses) -> Spread {
    let mut drifts = vec![Drift::default(); scene.bodies.len() + scene.bots.len()];
    let (mut spread, mut time) = (Spread::default(), 0.0);
    for (dt, gaps) in scene.steps().zip(gaps(poses, twin)) {
        time += dt;
        let growths = gaps.zip(&mut drifts).map(|(gap, drift)| drift.discount(gap, dt));
        spread = spread.merge(Spread::new(growths.fold(Gap::default(), Gap::max), time));
    }
    spread
}
