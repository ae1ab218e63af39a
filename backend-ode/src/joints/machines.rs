//! Gears, racks, pulleys and paths, which [core's fallback](physics_core::fallback::machines)
//! solves around each run of QuickStep. To ODE, such a joint has no rows.

use std::mem::take;

use physics_core::fallback::machines::{Host, Interval, Touch};
use physics_core::{BodyIndex, BodySpec, DBodyState, JointIndex, JointSpec, SLEEP_SPEED, Wrench};

use crate::colliders;
use crate::convert::{self, Twist};
use crate::island::Island;
use crate::scene::Scene;
use crate::solve::Span;

/// A scene at the end of a span, whose contacts were measured at the start of it.
struct Moment<'a>(&'a Scene, Span);

impl<'a> Moment<'a> {
    fn at(scene: &'a Scene, time: f64) -> Self {
        Self(scene, Span { start: time, duration: 0.0 })
    }
}

impl Host for Moment<'_> {
    fn body(&self, body: BodyIndex) -> (&BodySpec, DBodyState) {
        let body = &self.0.bodies[body];
        let pose = (body.frame_at(self.1.start + self.1.duration) * body.offset).pose();
        (&body.spec, DBodyState { pose, velocity: body.twist.velocity() })
    }

    fn load(&self, body: BodyIndex) -> Wrench {
        let load = self.0.bodies[body].load;
        Wrench::new(load.force.as_vec3(), load.torque.as_vec3())
    }

    fn joints_of(&self, body: BodyIndex) -> &[JointIndex] {
        &self.0.bodies[body].joints
    }

    fn joint(&self, joint: JointIndex) -> &JointSpec {
        &self.0.joints[joint].spec
    }

    fn touches(&self, body: BodyIndex, visit: &mut dyn FnMut(Touch)) {
        let Span { start, duration } = self.1;
        let takes_part =
            |&body: &_| self.0.bodies[body].in_island || !self.0.bodies[body].is_dynamic();
        let contacts = colliders::contacts_of(self.0, body).map(|it| &self.0.contacts[it]);
        for contact in contacts.filter(|contact| contact.bodies.iter().all(takes_part)) {
            for point in &contact.points {
                let [first, second] = contact.bodies.map(|body| {
                    let body = &self.0.bodies[body];
                    let end = body.frame_at(start + duration).position;
                    body.twist.at(point.position - (end - body.twist.linear * duration))
                });
                let opening = (second - first).dot(point.normal) * duration;
                visit(Touch {
                    bodies: contact.bodies,
                    position: point.position,
                    normal: point.normal,
                    separation: point.to_rest + opening,
                    belt_velocity: point.mixed.belt_velocity,
                    friction: point.mixed.friction,
                    load: contact.last_force.dot(point.normal) as f32,
                });
            }
        }
    }
}

/// The forces of an island's machines in the coming solve.
pub fn predict(
    scene: &mut Scene,
    island: &Island,
    span: Span,
) -> Vec<(BodyIndex, convert::Wrench)> {
    let joints = of_island(scene, island);
    for &joint in &joints {
        // No solve has yet read its reaction in this step.
        if scene.joints[joint].first_substep != scene.clock.first_substep {
            scene.machines.clear_reaction(joint);
        }
    }
    if joints.is_empty() || span.is_instant() {
        return Vec::new();
    }
    let mut machines = take(&mut scene.machines);
    let forces =
        machines.predict(&Moment::at(scene, span.start), &joints, |_| interval(scene, span));
    scene.machines = machines;
    let exact = |load: Wrench| convert::Wrench {
        force: load.force.as_dvec3(),
        torque: load.torque.as_dvec3(),
    };
    forces.into_iter().map(|(body, load)| (body, exact(load))).collect()
}

/// Closes an island's machines after a solve.
pub fn project(scene: &mut Scene, island: &Island, span: Span) {
    let joints = of_island(scene, island);
    if joints.is_empty() || span.is_instant() {
        return;
    }
    let mut machines = take(&mut scene.machines);
    for correction in machines.project(&Moment(scene, span), &joints, |_| interval(scene, span)) {
        let body = &mut scene.bodies[correction.body];
        [body.twist.linear, body.twist.angular] = correction.velocity;
        let [linear, angular] = correction.displacement;
        let displacement = Twist { linear, angular };
        body.frame = body.frame.advanced(displacement, 1.0);
        body.is_being_corrected |=
            body.spec.fastest_speed(&displacement.velocity()) > SLEEP_SPEED * scene.clock.dt as f32;
    }
    machines.finish(&Moment(scene, span), &joints);
    scene.machines = machines;
}

/// The substeps in 1/60 s that a joint needs, if it is a machine.
pub fn motion_rate(scene: &Scene, joint: JointIndex) -> f32 {
    let moment = Moment::at(scene, 0.0);
    scene.machines.get(joint).map_or(0.0, |machine| machine.motion_rate(|body| moment.body(body)))
}

fn of_island(scene: &Scene, island: &Island) -> Vec<JointIndex> {
    island.joints.iter().copied().filter(|&joint| scene.machines.get(joint).is_some()).collect()
}

fn interval(scene: &Scene, Span { duration, .. }: Span) -> Interval {
    let gravity = scene.clock.gravity.as_vec3();
    Interval { duration, substep: duration, step: scene.clock.dt, gravity }
}
