//! Giving bodies on the move the contacts that they need, and sparing the others the cost.

use physics_core::collide::meet;
use physics_core::glam::Vec3;
use physics_core::math;
use rapier3d::prelude::RigidBodyHandle;
use smallvec::SmallVec;

use crate::RapierBackend;
use crate::course::Course;
use crate::one_way::Passage;
use crate::tuning::{MAX_LOOK_AHEAD, PACE_HYSTERESIS, PREDICTION_DISTANCE, REVIEW_SPEED};

/// How much care a body's contacts get.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Pace {
    /// It is slow, or lies in a heap and is no bullet. Rapier reuses its contacts.
    Calm,
    /// The [hook](crate::hook) reviews its contacts.
    Moving,
    /// It also gets contacts with all that it may reach in the step. Without them it would sink
    /// in by a step's travel, and be stopped a step late.
    Fast,
}

impl RapierBackend {
    pub(crate) fn set_pace(&mut self, handle: RigidBodyHandle, dt: f32) {
        let pace = self.needed_pace(handle, dt);
        let record = &mut self.bodies[handle];
        let earlier = std::mem::replace(&mut record.pace, pace);
        let redirected = std::mem::take(&mut record.redirected);
        if pace == earlier && !redirected {
            return;
        }
        let travel = (record.velocity.linear * dt).clamp_length_max(MAX_LOOK_AHEAD);

        if (pace == Pace::Calm) != (earlier == Pace::Calm) {
            self.renew_hooks(handle);
        }
        // Slow bodies must not look ahead: it takes the prediction distance from their bounds.
        if (pace == Pace::Fast) != (earlier == Pace::Fast) {
            let distance = if pace == Pace::Fast { MAX_LOOK_AHEAD } else { 0.0 };
            self.world.bodies[handle].set_soft_ccd_prediction(distance);
        }
        // Rapier swept the bounds at the end of the last step, with what it knew then.
        if pace == Pace::Fast && travel != Vec3::ZERO {
            self.refresh_bounds(handle, travel);
        }
    }

    /// Tells the [dispatcher](crate::dispatcher) where the colliders of fast bodies are going.
    pub(crate) fn set_courses(&self, gravity: Vec3, dt: f32) {
        let fast = self.awake.iter().filter(|&&body| self.bodies[body].pace == Pace::Fast);
        let colliders = fast.flat_map(|&body| {
            let body = &self.world.bodies[body];
            body.colliders().iter().map(move |&collider| (body, collider))
        });
        self.courses.replace(colliders.map(|(body, collider)| {
            let placed = self.placed(collider);
            let Course { travel, swing } = Course::of(body, &placed, gravity, dt);
            let travel = math::rotate(placed.pose.rotation.conjugate(), travel);
            (self.world.colliders[collider].shape(), Course { travel, swing })
        }));
    }

    /// Wakes what a moving body is about to reach. Rapier would wake it only after passing over
    /// its other contacts, so it would take the hit with no ground under it.
    pub(crate) fn wake_ahead(&mut self, handle: RigidBodyHandle, dt: f32) {
        let record = &self.bodies[handle];
        if record.pace == Pace::Calm || !self.settings.sleeping {
            return;
        }
        let travel = record.velocity.linear * dt;
        let mut sleepers = SmallVec::<[_; 4]>::new();
        for &own in self.world.bodies[handle].colliders() {
            let (placed, groups) = (self.placed(own), self.world.colliders[own].collision_groups());
            let bounds = placed.bounds().swept(travel).grown(PREDICTION_DISTANCE);
            self.search_bounds(&bounds, &mut |other| {
                let other = self.collider_handles[other];
                let body = self.colliders[other].body;
                let is_hit = || {
                    let sleeper = self.placed(other);
                    let sides = [
                        (&self.colliders[other], sleeper.pose),
                        (&self.colliders[own], placed.pose),
                    ];
                    let regions = meet(&sleeper, &placed, travel, PREDICTION_DISTANCE);
                    Passage::through(sides, &regions, false) == Passage::Blocked
                };
                if self.colliders[other].dynamic
                    && self.world.bodies[body].is_sleeping()
                    && groups.test(self.world.colliders[other].collision_groups())
                    && is_hit()
                {
                    sleepers.push(body);
                }
            });
        }
        sleepers.into_iter().for_each(|body| self.world.wake_up(body, true));
    }

    fn needed_pace(&self, handle: RigidBodyHandle, dt: f32) -> Pace {
        let record = &self.bodies[handle];
        let share = |pace| if record.pace >= pace { PACE_HYSTERESIS } else { 1.0 };
        if record.heaped > 0 && !record.spec.bullet {
            Pace::Calm
        } else if record.velocity.linear.length() * dt > PREDICTION_DISTANCE * share(Pace::Fast) {
            Pace::Fast
        } else if record.spec.fastest_speed(&record.velocity) > REVIEW_SPEED * share(Pace::Moving) {
            Pace::Moving
        } else {
            Pace::Calm
        }
    }
}
