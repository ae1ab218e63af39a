//! The most force with which a kinematic body pushes.
//!
//! Nothing stops a kinematic body, so what it pinches against the level would bear any force, and
//! shoot out when it slipped. But it takes no more than the island's weight to carry it, and no
//! more than its momentum to stop it within a step. A contact that bears many times those is
//! crushing something, and gives way. A jam that bears as much gets no more substeps for it, and so
//! eases.

use physics_core::fallback::substeps::Rate;

use super::Scene;
use super::bodies::Member;
use super::layout::IslandEntry;
use super::tables::SharedTables;
use crate::tuning::CRUSH_FACTOR;

/// The force of a contact is at most `force + per_speed · u`, where the kinematic body's surface
/// moves at `u`.
#[derive(Clone, Copy)]
pub struct Strength {
    pub force: f32,
    pub per_speed: f32,
}

impl Default for Strength {
    fn default() -> Self {
        Self { force: f32::MAX, per_speed: 0.0 }
    }
}

impl IslandEntry {
    /// Gives its kinematic bodies their strength.
    pub fn limit_crushing(&self, members: &[Member], scene: &Scene<'_>, tables: &SharedTables<'_>) {
        if self.anchors.are_moving {
            let strength = self.strength(members, scene);
            for slot in self.slots.clone().filter(|&it| matches!(members[it], Member::Driven(_))) {
                tables.supports.update(slot, |support| support.strength = strength);
            }
        }
    }

    /// Finds how much of its greatest load is due to its weight and motion.
    pub fn discount_jam(&mut self, members: &[Member], scene: &Scene<'_>) {
        let is_hard_pressed = self.attempt.rate > Rate::BASE && self.requests.force > 0.0;
        if is_hard_pressed && !self.requests.is_driven {
            let due = self.strength(members, scene).force;
            self.requests.due_share = (due / self.requests.force).min(1.0);
        }
    }

    /// It has no bound if a joint holds the island, since a motor, a spring or a breaking load may
    /// then take any force.
    fn strength(&self, members: &[Member], scene: &Scene<'_>) -> Strength {
        if self.anchors.have_joint {
            return Strength::default();
        }
        let (mut mass, mut weight, mut momentum) = (0.0, 0.0, 0.0);
        for (_, body) in self.slots.clone().filter_map(|slot| members[slot].dynamic(slot, scene)) {
            let own = body.spec.mass.mass;
            let drag = body.spec.linear_damping.max(body.spec.angular_damping) / 60.0;
            mass += own * (1.0 + drag);
            weight += own * body.acceleration(scene.step.gravity).length()
                + body.torque.length() / body.half_thickness;
            momentum += own * body.spec.fastest_speed(&body.state.velocity);
        }
        Strength {
            force: CRUSH_FACTOR * (weight + 60.0 * momentum),
            per_speed: CRUSH_FACTOR * 60.0 * mass,
        }
    }
}
