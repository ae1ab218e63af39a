//! The stages of a step.

use physics_api::backend::collide::predict;
use physics_api::backend::contact::touches;
use physics_api::backend::{
    BodyIndex, BodyKind, ColliderSpec, Motion, Pair, Report, SLEEP_SPEED, Step, Velocity, math,
};
use physics_api::glam::Vec3;

use crate::contact::Contact;
use crate::{Body, ExampleBackend};

/// A pair is solved from when it is this close, in m.
const MARGIN: f32 = 0.02;
/// Over all contacts, in each step.
const PASSES: usize = 30;

impl Body {
    pub fn is_dynamic(&self) -> bool {
        self.spec.kind == BodyKind::Dynamic
    }

    pub fn center(&self) -> Vec3 {
        self.state.pose.transform_point(self.spec.mass.center)
    }

    pub fn push(&mut self, linear: Vec3, angular: Vec3) {
        self.state.velocity.linear += self.spec.inverse_mass() * linear;
        self.state.velocity.angular +=
            self.spec.inverse_inertia(self.state.pose.rotation) * angular;
    }
}

impl ExampleBackend {
    /// Tries every pair of which something is awake, where the two will meet in this step.
    pub(crate) fn find_contacts(&mut self, step: &Step<'_>, report: &mut Report) {
        for (one, first) in self.colliders.iter() {
            for (other, second) in self.colliders.iter().filter(|&(other, _)| other > one) {
                let (pair, bodies) = (Pair::new(one, other), [first.body, second.body]);
                if !self.may_meet(first, second) {
                    continue;
                }
                let [from, to] =
                    bodies.map(|body| self.bodies[body].state.velocity.linear * step.dt);
                let (manifold, share) =
                    predict(&self.placed(first), &self.placed(second), to - from, MARGIN);
                let old = self.contacts.remove(&pair);
                old.inspect(|old| self.islands.unlink(old.link));
                let touched = old.is_some_and(|old| old.touches);
                if manifold.points.is_empty() {
                    report.note(pair, touched, false);
                } else {
                    let link = self.islands.link(bodies.map(Some), ());
                    let sides = [first, second].map(|side| (side, &self.bodies[side.body]));
                    let contact =
                        Contact::new(sides, &manifold, (to - from) * share, link, touched);
                    self.contacts.insert(pair, contact);
                }
            }
        }
        while self.islands.pop_woken().is_some() {}
    }

    fn may_meet(&self, first: &ColliderSpec, second: &ColliderSpec) -> bool {
        first.body != second.body
            && first.filter.meets(second.filter)
            && (self.islands.is_awake(first.body) || self.islands.is_awake(second.body))
    }

    fn awake(&self) -> Vec<BodyIndex> {
        self.islands.awake().flat_map(|island| island.bodies()).copied().collect()
    }

    pub(crate) fn accelerate(&mut self, &Step { dt, gravity, loads, .. }: &Step<'_>) {
        for index in self.awake() {
            self.bodies[index].launch = Some(self.bodies[index].state.velocity.linear);
        }
        for load in loads.iter().filter(|load| self.islands.is_awake(load.body)) {
            self.bodies[load.body].push(load.force * dt, load.torque * dt);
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
        for _ in 0..PASSES {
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

    pub(crate) fn advance(&mut self, step: &Step<'_>, report: &mut Report) {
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
            // In free flight, the mean velocity is exact.
            let linear = body.launch.map_or(linear, |launch| launch.midpoint(linear));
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
