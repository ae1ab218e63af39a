//! What the game's changes wake.

use glam::Vec3;
use physics_core::collide::collide;
use physics_core::limits::MAX_GRAVITY;
use physics_core::{BodyIndex, ColliderIndex, Error, JointIndex};
use smallvec::SmallVec;

use super::FrontEnd;
use crate::handle::Handle;
use crate::{BodyEventKind, check};

/// A body this close to a collider may be resting on it, in m.
const WAKE_DISTANCE: f32 = 0.02;

pub(super) type Bodies = SmallVec<[BodyIndex; 16]>;

impl FrontEnd {
    pub fn set_gravity(&mut self, gravity: Vec3) -> Result<(), Error> {
        if check::vector("gravity", gravity, MAX_GRAVITY)? != self.gravity {
            self.gravity = gravity;
            self.wake_all(self.bodies.iter().map(|body| body.id.dense()).collect());
        }
        Ok(())
    }

    /// Wakes a body, if it is one that can sleep.
    pub fn wake(&mut self, index: BodyIndex) {
        let body = &mut self.bodies[index];
        if body.is_simulated() {
            self.sleeping_count -= usize::from(std::mem::take(&mut body.asleep));
            self.backend.wake(index);
        }
    }

    /// Tells of the sleepers that a broken joint or a lost body has woken at the end of a step. One
    /// that had only just fallen asleep never did.
    pub(super) fn report_late_wakes(&mut self) {
        let events = &mut self.pending.bodies;
        for body in self.bodies.iter_mut().filter(|body| body.reported_asleep && !body.asleep) {
            body.reported_asleep = false;
            match events.iter().rposition(|&it| it == body.event(BodyEventKind::FellAsleep)) {
                Some(place) => _ = events.remove(place),
                None => events.push(body.event(BodyEventKind::Woke)),
            }
        }
    }

    /// Wakes the body of a solid collider, and all that it meets nearby. This goes by geometry and
    /// not by contacts, so that it also finds what a collider has just been put into.
    pub(super) fn wake_around(&mut self, index: ColliderIndex) {
        let collider = &self.colliders[index];
        let placed = self.placed(collider);
        let mut found = Bodies::from_slice(&[collider.body.dense()]);
        self.backend.colliders_in(&placed.bounds().grown(WAKE_DISTANCE), &mut |other| {
            let other = &self.colliders[other];
            if other.body != collider.body
                && self.bodies[other.body.dense()].is_dynamic()
                && collider.def.filter.meets(other.def.filter)
                && collide(&placed, &self.placed(other), 0.0).gap < WAKE_DISTANCE
            {
                found.push(other.body.dense());
            }
        });
        self.wake_all(found);
    }

    /// Wakes what is near an enabled body, or jointed to it.
    pub(super) fn wake_neighbours(&mut self, index: BodyIndex) {
        for collider in self.bodies[index].colliders.clone() {
            if !self.colliders[collider.dense()].def.sensor {
                self.wake_around(collider.dense());
            }
        }
        self.wake_all(self.jointed_to(index).collect());
    }

    /// Wakes what touches a body, or is jointed to it.
    pub(super) fn wake_riders(&mut self, index: BodyIndex) {
        let mut bodies = std::mem::take(&mut self.scratch.bodies);
        let touched = self.bodies[index]
            .colliders
            .iter()
            .flat_map(|collider| self.touching.partners(collider.dense()));
        let riders = touched.map(|collider| self.colliders[collider].body.dense());
        bodies.extend(riders.chain(self.jointed_to(index)));
        self.wake_listed(bodies);
    }

    pub(super) fn wake_sides(&mut self, joint: JointIndex) {
        self.wake_all(self.joints[joint].bodies.into_iter().flatten().collect());
    }

    pub(super) fn keep_motors_awake(&mut self) {
        let motors = std::mem::take(&mut self.motors);
        motors.iter().for_each(|&joint| self.wake_sides(joint));
        self.motors = motors;
    }

    fn jointed_to(&self, index: BodyIndex) -> impl Iterator<Item = BodyIndex> {
        self.bodies[index]
            .joints
            .iter()
            .flat_map(|joint| self.joints[joint.dense()].bodies)
            .flatten()
    }

    pub(super) fn wake_all(&mut self, mut bodies: Bodies) {
        self.wake_in_order(&mut bodies);
    }

    /// Likewise for the scratch list of bodies, which it puts back.
    pub(super) fn wake_listed(&mut self, mut bodies: Vec<BodyIndex>) {
        self.wake_in_order(&mut bodies);
        bodies.clear();
        self.scratch.bodies = bodies;
    }

    /// That of the handles, which no engine's search can sway.
    fn wake_in_order(&mut self, bodies: &mut [BodyIndex]) {
        bodies.sort_unstable();
        bodies.chunk_by(PartialEq::eq).for_each(|same| self.wake(same[0]));
    }
}
