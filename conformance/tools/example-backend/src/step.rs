//! The stages of a step.

use physics_api::backend::collide::predict;
use physics_api::backend::contact::touches;
use physics_api::backend::{
    BodyIndex, BodyKind, ColliderSpec, Motion, Pair, Report, SLEEP_SPEED, Step, Velocity, math,
};
use physics_api::glam::Vec3;

use crate::contact::Contact;
use crate::{Body, ExampleBackend};

/// A pair gets a contact when it is this close, in m.
const SPECULATIVE_DISTANCE: f32 = 0.02;
/// How many times a step solves each contact.
const ITERATIONS: usize = 30;

impl Body {
    pub fn is_dynamic(&self) -> bool {
        self.spec.kind == BodyKind::Dynamic
    }

    pub fn center(&self) -> Vec3 {
        self.state.pose.transform_point(self.spec.mass.center)
    }

    pub fn apply_impulse(&mut self, linear: Vec3, angular: Vec3) {
        self.state.velocity.linear += self.spec.inverse_mass() * linear;
        self.state.velocity.angular +=
            self.spec.inverse_inertia(self.state.pose.rotation) * angular;
    }
}

impl ExampleBackend {
    /// Tests every pair that has an awake body, at its time of impact in this step. There is no
    /// broad phase.
    pub(crate) fn find_contacts(&mut self, step: &Step<'_>, report: &mut Report) {
        for (one, first) in self.colliders.iter() {
            for (other, second) in self.colliders.iter().filter(|&(other, _)| other > one) {
                let (pair, bodies) = (Pair::new(one, other), [first.body, second.body]);
                if !self.may_collide(first, second) {
                    continue;
                }
                let [from, to] =
                    bodies.map(|body| self.bodies[body].state.velocity.linear * step.dt);
                let (manifold, fraction) = predict(
                    &self.placed(first),
                    &self.placed(second),
                    to - from,
                    SPECULATIVE_DISTANCE,
                );
                let old = self.contacts.remove(&pair);
                old.inspect(|old| self.islands.unlink(old.link));
                let touched = old.is_some_and(|old| old.touches);
                if manifold.points.is_empty() {
                    report.note(pair, touched, false);
                } else {
                    let link = self.islands.link(bodies.map(Some), ());
                    let sides = [first, second].map(|side| (side, &self.bodies[side.body]));
                    let contact =
                        Contact::new(sides, &manifold, (to - from) * fraction, link, touched);
                    self.contacts.insert(pair, contact);
                }
            }
        }
        while self.islands.pop_woken().is_some() {}
    }

    fn may_collide(&self, first: &ColliderSpec, second: &ColliderSpec) -> bool {
        first.body != second.body
            && first.filter.meets(second.filter)
            && (self.islands.is_awake(first.body) || self.islands.is_awake(second.body))
    }

    fn awake(&self) -> Vec<BodyIndex> {
        self.islands.awake().flat_map(|island| island.bodies()).copied().collect()
    }

    pub(crate) fn integrate_velocities(&mut self, &Step { dt, gravity, loads, .. }: &Step<'_>) {
        for index in self.awake() {
            self.bodies[index].initial_velocity = Some(self.bodies[index].state.velocity.linear);
        }
        for load in loads.iter().filter(|load| self.islands.is_awake(load.body)) {
            self.bodies[load.body].apply_impulse(load.force * dt, load.torque * dt);
        }
        for index in self.awake() {
            let Body { spec, state, .. } = &mut self.bodies[index];
            state.velocity.linear += gravity * (spec.gravity_scale * dt);
            state.velocity.linear *= (-spec.linear_damping * dt).exp();
            state.velocity.angular *= (-spec.angular_damping * dt).exp();
        }
    }

    pub(crate) fn solve(&mut self, step: &Step<'_>, report: &mut Report) {
        let is_awake =
            |contact: &Contact| contact.bodies.iter().any(|&it| self.islands.is_awake(it));
        let mut contacts = Vec::from_iter(self.contacts.iter_mut().filter(|(_, it)| is_awake(it)));
        for _ in 0..ITERATIONS {
            for (_, contact) in &mut contacts {
                contact.solve(&mut self.bodies, step.dt, self.settings.bounce_threshold);
            }
        }
        for (pair, contact) in contacts {
            let pushed = contact.point.force != Vec3::ZERO;
            let now = touches(contact.touches, contact.point.separation, pushed);
            report.note(*pair, std::mem::replace(&mut contact.touches, now), now);
        }
    }

    pub(crate) fn integrate_positions(&mut self, step: &Step<'_>, report: &mut Report) {
        let (awake, mut fell_asleep) = (self.awake(), Vec::new());
        let is_at_rest = |index| {
            let Body { spec, state, .. } = &self.bodies[index];
            self.settings.sleeping
                && spec.can_sleep
                && spec.fastest_speed(&state.velocity) < SLEEP_SPEED
        };
        self.islands.settle(step.dt, is_at_rest, &mut fell_asleep);
        for index in awake {
            let body = &mut self.bodies[index];
            let Velocity { linear, angular } = body.state.velocity;
            // In free flight, moving at the mean of the two velocities follows the parabola
            // exactly.
            let linear = body.initial_velocity.map_or(linear, |initial| initial.midpoint(linear));
            let (center, pose) = (body.center() + linear * step.dt, &mut body.state.pose);
            pose.rotation =
                math::normalize(math::multiply(math::rotation(angular * step.dt), pose.rotation));
            pose.position = center - pose.transform_vector(body.spec.mass.center);
            let asleep = fell_asleep.contains(&index);
            if asleep {
                body.state.velocity = Velocity::ZERO;
            }
            report.motions.push(Motion::new(index, body.state, asleep));
        }
    }
}
