//! The most force with which a kinematic or dominant body pushes.
//!
//! Nothing stops a kinematic body, so what it pinches against the level would bear any force, and
//! shoot out when it slipped. But carrying an island takes no more than its weight, and stopping it
//! within a step no more than its momentum. A contact that bears many times those is crushing
//! something, and yields. A jam that bears as much gets no more substeps for it, and so eases.

use physics_core::Velocity;
use physics_core::fallback::substeps::Rate;

use super::island::BatchIsland;
use super::tables::SharedTables;
use super::view::{SolverBody, WorldView};
use crate::tuning::CRUSH_FACTOR;
use crate::world::bodies::Body;

/// The bound on the contacts of one kinematic or dominant body.
#[derive(Clone, Copy)]
pub struct CrushLimit {
    /// The force that the island's weight and motion explain, in N.
    force: f32,
    /// The mass of the island.
    mass: f32,
}

impl Default for CrushLimit {
    fn default() -> Self {
        Self { force: f32::MAX, mass: 0.0 }
    }
}

impl CrushLimit {
    /// The most impulse in a substep of length `h`, where the body's surface moves at `surface_speed`.
    ///
    /// A contact that bore nothing in the last step crushes nothing yet. If it closes at `hit_speed`, it may
    /// also turn the island back within one substep, as a fixed floor would.
    #[inline]
    pub fn impulse(self, h: f32, surface_speed: f32, hit_speed: f32) -> f32 {
        h * (self.force + CRUSH_FACTOR * 60.0 * self.mass * surface_speed)
            + 2.0 * self.mass * hit_speed
    }
}

/// Gives the island's kinematic and dominant bodies their force limits.
pub fn set_limits(island: &BatchIsland, world: &WorldView<'_>, tables: &SharedTables<'_>) {
    if island.boundary.moves() {
        let crush_limit = limit_of(island, world, tables, |_| true);
        let is_kinematic = |&slot: &usize| matches!(tables.members[slot], SolverBody::Kinematic(_));
        for slot in island.slots.clone().filter(is_kinematic) {
            // SAFETY: the batch's own thread runs this between parallel loops.
            unsafe { tables.capacities.get_mut(slot) }.crush_limit = crush_limit;
        }
    }
    let ranks = island.bodies(world, tables).map(|(_, body)| body.spec.dominance);
    if world.has_dominance
        && let Some(top) = ranks.max()
    {
        let crush_limit = limit_of(island, world, tables, |body| body.spec.dominance < top);
        for (slot, _) in island.bodies(world, tables) {
            // SAFETY: as above.
            unsafe { tables.capacities.get_mut(slot) }.crush_limit = crush_limit;
        }
    }
}

/// Finds what fraction of the island's greatest load its weight and motion can explain.
pub fn discount_jam(island: &mut BatchIsland, world: &WorldView<'_>, tables: &SharedTables<'_>) {
    let is_loaded = island.attempt.rate > Rate::BASE && island.requests.force > 0.0;
    if is_loaded && !island.requests.is_driven {
        let due = limit_of(island, world, tables, |_| true).force;
        island.requests.due_fraction = (due / island.requests.force).min(1.0);
    }
}

/// The greatest contact force that the weight and motion of the `pushed` bodies can explain. There is
/// no limit if a joint holds the island, since a motor, a spring or a breaking load may then take any force.
fn limit_of(
    island: &BatchIsland,
    world: &WorldView<'_>,
    tables: &SharedTables<'_>,
    pushed: impl Fn(&Body) -> bool,
) -> CrushLimit {
    if island.is_anchored {
        return CrushLimit::default();
    }
    let (mut mass, mut weight, mut momentum) = (0.0, 0.0, 0.0);
    let frame = island.boundary.velocity.unwrap_or_default();
    for (_, body) in island.bodies(world, tables).filter(|(_, body)| pushed(body)) {
        let own = body.spec.mass.mass;
        let drag = body.spec.linear_damping.max(body.spec.angular_damping) / 60.0;
        mass += own * (1.0 + drag);
        weight += own * body.acceleration(world.step.gravity).length()
            + body.torque.length() / body.half_thickness;
        let Velocity { linear, angular } = body.state.velocity;
        momentum += own * body.spec.fastest_speed(&Velocity { linear: linear - frame, angular });
    }
    CrushLimit { force: CRUSH_FACTOR * (weight + 60.0 * momentum), mass }
}
