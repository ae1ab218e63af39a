//! How many substeps the links of a small island need, and how many it is granted.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use physics_core::{BodyIndex, BodyKind, DenseIndex};

use super::Scene;
use crate::lanes::{Real, Simd};
use crate::tuning::{
    BRACED_GIVE, BRACED_RATIO, DEMAND_DECAY, DEMAND_PATIENCE, DEMAND_SLACK, GIVE_PER_WEIGHT,
    HARMLESS_BURDEN, MAX_GIVE, MAX_GIVE_SHARE, MAX_SWING, MOST_SWING_SUBSTEPS, SUBSTEP_LEVELS,
    SUBSTEPS,
};

/// A number that is not negative, which threads can raise in any order.
#[derive(Default)]
struct Gauge(AtomicU32);

impl Gauge {
    fn get(&self) -> f32 {
        f32::from_bits(self.0.load(Relaxed))
    }

    /// Returns what it held. Only the thread that has the body's island does this.
    fn set(&self, value: f32) -> f32 {
        let old = self.get();
        self.0.store(value.to_bits(), Relaxed);
        old
    }

    /// The bits of such numbers are in the order of the numbers.
    fn raise(&self, value: f32) {
        self.0.fetch_max(value.to_bits(), Relaxed);
    }
}

impl Clone for Gauge {
    fn clone(&self) -> Self {
        Self(self.0.load(Relaxed).into())
    }
}

/// How a body runs into something.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Blow {
    None,
    Light,
    Hard,
}

/// One body's part in it.
#[derive(Clone, Default)]
pub struct Demand {
    /// The substeps that its links asked for in the last step.
    asked: Gauge,
    asked_before: Gauge,
    /// What its island was given.
    granted: Gauge,
    /// For how long that has been far too much, in s.
    ample_time: Gauge,
    /// Of the masses at its new links.
    ratio: Gauge,
    /// Their bits are the number of the last step in which it ran into something, and in which
    /// that was hard.
    struck: [Gauge; 2],
}

impl Demand {
    pub fn strike(&self, blow: Blow, step: u32) {
        self.struck[..blow as usize].iter().for_each(|stamp| stamp.0.store(step, Relaxed));
    }

    pub fn has_had(&self, blow: Blow, step: u32) -> bool {
        self.struck[..blow as usize].last().is_none_or(|stamp| stamp.0.load(Relaxed) == step)
    }

    /// A new link between masses of this `ratio` may be about to bear the heavier one. Waiting for
    /// it to ask would be too late for a hit.
    pub fn brace(&self, ratio: f32) {
        self.ratio.raise(ratio);
    }
}

/// Grants an island's `bodies` what they have asked for in two steps running, since one alone may
/// be a hit.
///
/// Each change moves where the links rest, and costs a little energy. So substeps are taken away
/// only when there have been far too many for a while: with joints, for longer than a swing.
pub fn review(bodies: &[BodyIndex], scene: &Scene<'_>, is_jointed: bool) -> f32 {
    let demands = bodies.iter().map(|body| &scene.demands[body.slot()]);
    let (mut asked, mut granted, mut ratio, mut ample_time) = (0.0_f32, 0.0_f32, 0.0_f32, f32::MAX);
    for demand in demands.clone() {
        let last = demand.asked.set(0.0);
        asked = asked.max(last.min(demand.asked_before.set(last)));
        granted = granted.max(demand.granted.get());
        ratio = ratio.max(demand.ratio.set(0.0));
        ample_time = ample_time.min(demand.ample_time.get());
    }
    let foreseen_give = ratio * GIVE_PER_WEIGHT * slowness(scene);
    if foreseen_give > BRACED_GIVE || ratio > BRACED_RATIO {
        let reaches = bodies.iter().map(|&body| scene.bodies.get(body).spec.reach);
        let allowed = allowed_give(reaches.fold(f32::MAX, f32::min));
        asked = asked.max(SUBSTEPS as f32 * (foreseen_give / allowed).sqrt());
    }

    ample_time = if granted > DEMAND_SLACK * asked { ample_time + scene.step.dt } else { 0.0 };
    granted *=
        if ample_time > DEMAND_PATIENCE[usize::from(is_jointed)] { DEMAND_DECAY } else { 1.0 };
    granted = granted.max(asked).min(SUBSTEP_LEVELS[SUBSTEP_LEVELS.len() - 1] as f32);
    for demand in demands {
        demand.granted.set(if granted > SUBSTEPS as f32 { granted } else { 0.0 });
        demand.ample_time.set(ample_time);
    }
    granted
}

fn allowed_give(reach: f32) -> f32 {
    MAX_GIVE.min(MAX_GIVE_SHARE * reach)
}

/// How many times as far links give as at 60 Hz.
#[inline]
fn slowness(scene: &Scene<'_>) -> f32 {
    (60.0 * scene.step.dt) * (60.0 * scene.step.dt)
}

/// The links of a bundle, after a step.
pub struct Plea<S: Simd> {
    /// How far each gives under its load, in m.
    pub give: Real<S>,
    /// The acceleration that its load alone would give its lighter body.
    pub burden: Real<S>,
    /// The angle by which each one's lever has swung in the step.
    pub swing: Real<S>,
    pub lanes: usize,
}

impl<S: Simd> Plea<S> {
    /// Has each link ask for what it needs, after a step of this many `substeps`.
    #[inline(always)]
    pub fn make(
        &self,
        scene: &Scene<'_>,
        substeps: usize,
        bodies: impl Fn(usize) -> [Option<BodyIndex>; 2],
    ) {
        let (count, usual) = (substeps as f32, SUBSTEPS as f32);
        let harmless = self.give.constant(HARMLESS_BURDEN / slowness(scene).max(1.0));
        let give = self.burden.above(harmless).keep(self.give);
        let for_swing = (self.swing * (1.0 / MAX_SWING)).min(give.constant(MOST_SWING_SUBSTEPS));
        if !(give.positive() | for_swing.above(give.constant(usual))).any() {
            return;
        }
        for lane in (0..self.lanes).filter(|&it| give.lane(it) > 0.0 || for_swing.lane(it) > usual)
        {
            let sides =
                bodies(lane).into_iter().flatten().map(|it| (it, scene.bodies.get(it).spec));
            let lighter = sides
                .filter(|(_, spec)| spec.kind == BodyKind::Dynamic)
                .min_by(|(_, one), (_, other)| one.mass.mass.total_cmp(&other.mass.mass));
            if let Some((body, spec)) = lighter {
                let for_load = count * (give.lane(lane) / allowed_give(spec.reach)).sqrt();
                scene.demands[body.slot()].asked.raise(for_load.max(for_swing.lane(lane)));
            }
        }
    }
}
