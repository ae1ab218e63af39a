//! Sleep.
//!
//! - **Rapier** has thresholds of its own.
//! - **The contract** sleeps by the speed of a body's fastest point, and loads sleeping bodies asleep.
//! - **The adapter** converts the thresholds, and can force a body to sleep.

use std::collections::BTreeSet;

use physics_core::{BodyIndex, BodySpec, SLEEP_SPEED, SLEEP_TIME};
use rapier3d::prelude::{RigidBody, RigidBodyVelocity};

use crate::scene::Scene;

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
