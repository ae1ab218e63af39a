//! How much work each island gets.
//!
//! Contacts and joints are springs that are tuned to the masses beside them, so one that bears `n`
//! times their weight gives `n` times as far. With `N` substeps it gives by `1 / N²` as much. So a
//! small island takes as many as keep the most burdened of its links within a tolerance. Large
//! islands are piles, in which nobody sees a few millimetres, and which could not afford it.

use physics_core::{DenseIndex, Island};

use super::{Blow, Scene, demand};
use crate::colouring::Edge;
use crate::patches::{LinkedPatch, PatchId};
use crate::tuning::{
    CAREFUL_LINKS, HEAP_LINKS, HEAP_SUBSTEPS, HELD_RELAX_PASSES, IMPACT_SPEED, RELAY_SUBSTEPS,
    STRUCK_ISLAND_LINKS, STRUCK_JOINTED_LINKS, STRUCK_JOINTED_SUBSTEPS, STRUCK_RELAX_PASSES,
    SUBSTEP_LEVELS, SUBSTEPS, SUPPORT_BURDEN,
};

/// Islands of equal effort can share a batch.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Effort {
    pub substeps: usize,
    pub relax_passes: usize,
    /// Whether its links say how many substeps they need.
    pub careful: bool,
    /// Whether elastic hits are passed on from pair to pair.
    pub relays: bool,
    /// Whether its joints and resting contacts hold while a hit bounces.
    pub holds: bool,
}

impl Effort {
    pub const PLAIN: Self =
        Self { substeps: SUBSTEPS, relax_passes: 1, careful: false, relays: false, holds: false };

    /// Over each link, in a step.
    pub fn passes(self) -> usize {
        self.substeps * (1 + self.relax_passes)
    }

    pub fn of(island: &Island<Edge>, scene: &Scene<'_>) -> Self {
        let (links, is_crowd) = (island.links().len(), island.bodies().len() > 1);
        let edges = || island.links().iter().map(|link| &link.payload);
        let is_jointed = || edges().any(|edge| !edge.kind.is_contact());
        let has_had = |blow| {
            island
                .bodies()
                .iter()
                .any(|body| scene.demands[body.slot()].has_had(blow, scene.number))
        };
        if links > CAREFUL_LINKS {
            let is_torn_at = links <= HEAP_LINKS && has_had(Blow::Hard) && is_jointed();
            return Self {
                substeps: if is_torn_at { HEAP_SUBSTEPS } else { SUBSTEPS },
                ..Self::PLAIN
            };
        }
        let is_jointed = is_jointed();
        if !(is_crowd || is_jointed) {
            return Self::PLAIN;
        }
        let contacts = edges().filter(|edge| edge.kind.is_contact());
        let patches = contacts.map(|edge| scene.patches.get(PatchId(edge.index)));
        let most_links = if is_jointed { STRUCK_JOINTED_LINKS } else { STRUCK_ISLAND_LINKS };
        let is_hit = (2..=most_links).contains(&links) && has_had(Blow::Light);
        let is_struck = is_hit && is_crowd;
        let may_bounce = |it: &&LinkedPatch| it.patch.bounces() && !is_support(it, scene);
        let mut bouncing = patches.filter(may_bounce);
        let relays = is_struck && bouncing.clone().count() > 1;
        let holds = is_hit && !relays && bouncing.any(|it| will_bounce(it, scene));

        // A blow that has not spread before the bodies move pulls their joints apart.
        let for_blow = if is_struck && is_jointed { STRUCK_JOINTED_SUBSTEPS } else { 0.0 };
        let for_relay = if relays { RELAY_SUBSTEPS } else { 0.0 };
        let wanted =
            demand::review(island.bodies(), scene, is_jointed).max(for_blow).max(for_relay);
        let enough = SUBSTEP_LEVELS.into_iter().find(|&level| level as f32 >= wanted);
        let substeps = enough.unwrap_or(SUBSTEP_LEVELS[SUBSTEP_LEVELS.len() - 1]);
        // A blow that has not spread by the end of its substep is struck again by the warm start,
        // and the island rebounds.
        let affordable = STRUCK_JOINTED_LINKS / links.max(1);
        let most_passes = if holds { HELD_RELAX_PASSES } else { STRUCK_RELAX_PASSES };
        let relax_passes = if is_struck { affordable.clamp(2, most_passes) } else { 1 };
        Self { substeps, relax_passes, careful: true, relays, holds }
    }
}

/// Whether a body rests on it. A hit on that body then meets what is behind it too.
fn is_support(linked: &LinkedPatch, scene: &Scene<'_>) -> bool {
    let load: f32 = linked.patch.pushes.0.iter().sum();
    let bodies = linked.bodies.iter().map(|&body| scene.bodies.get(body));
    bodies.filter(|it| it.is_dynamic()).any(|it| load > SUPPORT_BURDEN * it.spec.mass.mass)
}

/// Whether a point of it closes in this step, fast enough to bounce.
fn will_bounce(linked: &LinkedPatch, scene: &Scene<'_>) -> bool {
    let velocities = linked.bodies.map(|body| scene.bodies.get(body).state.velocity);
    let mut points = linked.patch.closing_speeds(velocities).zip(linked.patch.separations.0);
    let threshold = scene.bounce_threshold.max(IMPACT_SPEED);
    points.any(|(speed, gap)| speed > threshold && speed * scene.step.dt > gap)
}
