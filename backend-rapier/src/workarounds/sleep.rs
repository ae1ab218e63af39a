//! Sleeping and waking.
//!
//! - **Rapier** has thresholds of its own. It wakes a body that is hit only after it has skipped
//!   the body's other contacts, so the body takes the hit with no ground under it.
//! - **The contract** sleeps by the speed of a body's fastest point, and loads sleeping bodies asleep.
//! - **The adapter** converts the thresholds, and wakes a body before it is hit.

use std::collections::BTreeSet;

use physics_core::collide::predict_regions;
use physics_core::fallback::one_way::OneWayState;
use physics_core::fallback::prediction::{angular_bound, path_in_frame};
use physics_core::glam::Vec3;
use physics_core::{BodyIndex, BodySpec, SLEEP_SPEED, SLEEP_TIME};
use rapier3d::prelude::{RigidBody, RigidBodyHandle, RigidBodyVelocity};
use smallvec::SmallVec;

use super::speculative::ContactMode;
use crate::queries;
use crate::scene::Scene;
use crate::tuning::PREDICTION_DISTANCE;

/// Rapier compares half the speed of a body's fastest point with one threshold, and the spin of a
/// body without colliders with the other. Below a negative threshold nothing sleeps.
pub fn set_thresholds(body: &mut RigidBody, spec: &BodySpec, sleeping: bool) {
    let speed = if sleeping && spec.can_sleep { SLEEP_SPEED } else { -1.0 };
    let activation = body.activation_mut();
    activation.normalized_linear_threshold = 0.5 * speed;
    activation.angular_threshold = speed / spec.bounding_radius;
}

/// Rapier counts a step as time at rest before it takes it, so in a long step a body that has just
/// been thrown would fall asleep.
pub fn time_to_sleep(dt: f32) -> f32 {
    SLEEP_TIME.max(1.5 * dt)
}

/// Wakes the bodies that a moving body is about to hit, and returns them.
pub fn wake_ahead(
    scene: &mut Scene,
    handle: RigidBodyHandle,
    dt: f32,
) -> SmallVec<[RigidBodyHandle; 4]> {
    let mut sleepers = SmallVec::new();
    if scene.bodies[handle].contact_mode == ContactMode::Reused || !scene.settings.sleeping {
        return sleepers;
    }
    let (velocity, center) =
        (scene.bodies[handle].velocity, scene.world.bodies[handle].center_of_mass());
    let turn = if scene.is_dynamic(handle) { Vec3::ZERO } else { velocity.angular * dt };
    let translation = velocity.linear * dt;
    for &own in scene.world.bodies[handle].colliders() {
        let (placed, spec) = (scene.placed(own), &scene.colliders[own].spec);
        let arc =
            if turn == Vec3::ZERO { 0.0 } else { angular_bound(&placed, center, turn.length()) };
        let bounds = placed.bounds().swept(translation).grown(PREDICTION_DISTANCE + arc);
        queries::overlapping(scene, &bounds, &mut |other| {
            let handle = scene.collider_handles[other];
            let other = &scene.colliders[handle];
            let is_asleep = other.dynamic && scene.world.bodies[other.body].is_sleeping();
            if is_asleep
                && spec.filter.meets(other.spec.filter)
                && !scene.rules.ignores(spec, &other.spec)
            {
                let target = scene.placed(handle);
                let sides = [
                    (other.spec.one_way, target.pose.rotation),
                    (spec.one_way, placed.pose.rotation),
                ];
                let path = -path_in_frame(target.pose.position - center, -translation, turn);
                let regions =
                    predict_regions([&target, &placed], [&[]; 2], path, PREDICTION_DISTANCE);
                if OneWayState::Apart.next(sides, &regions) == OneWayState::Blocked {
                    sleepers.push(other.body);
                }
            }
        });
    }
    sleepers.iter().for_each(|&body| scene.world.wake_up(body, true));
    sleepers
}

/// Makes bodies fall asleep as the next step begins, unless their island is woken first. Rapier's own
/// `sleep` would leave them in it with joints and contacts unsolved.
#[derive(Clone, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ForcedSleep {
    bodies: BTreeSet<BodyIndex>,
    /// Whether Rapier will wake sleeping bodies for a change that is none to them.
    keeps_sleepers: bool,
}

impl ForcedSleep {
    pub fn begin(&mut self, scene: &mut Scene, index: BodyIndex) {
        scene.world.bodies[scene.body_handles[index]].set_vels(RigidBodyVelocity::zero(), false);
        self.bodies.insert(index);
    }

    pub fn cancel(&mut self, index: BodyIndex) {
        self.bodies.remove(&index);
    }

    /// Includes all the bodies that are asleep when the next step begins.
    pub fn keep_sleepers(&mut self) {
        self.keeps_sleepers = true;
    }

    /// Lists those, before anything in the step wakes them.
    pub fn note_sleepers(&mut self, scene: &Scene) {
        if std::mem::take(&mut self.keeps_sleepers) {
            let all = scene.body_handles.iter();
            let asleep = all
                .filter(|(_, it)| scene.is_dynamic(**it) && scene.world.bodies[**it].is_sleeping());
            self.bodies.extend(asleep.map(|(index, _)| index));
        }
    }

    /// Just before Rapier's step, lets the bodies sleep at any speed and after no time.
    pub fn arm(&self, scene: &mut Scene) {
        for &index in &self.bodies {
            let activation = scene.world.bodies[scene.body_handles[index]].activation_mut();
            (activation.time_until_sleep, activation.normalized_linear_threshold) = (0.0, f32::MAX);
        }
    }

    pub fn end(&mut self, scene: &mut Scene, dt: f32) {
        for index in std::mem::take(&mut self.bodies) {
            let handle = scene.body_handles[index];
            let body = &mut scene.world.bodies[handle];
            set_thresholds(body, &scene.bodies[handle].spec, scene.settings.sleeping);
            body.activation_mut().time_until_sleep = time_to_sleep(dt);
        }
    }
}
