//! Joints, and their reactions.

mod parts;

use physics_core::fallback::substeps::{JointRequest, JointReview};
use physics_core::glam::DVec3;
use physics_core::{BodyIndex, Freedom, JointIndex, JointSpec, LinkId, Mobility, Pose, Wrench};

use self::parts::Rows;
use crate::OdeBackend;
use crate::convert::{Frame, Twist};
use crate::engine::Gauges;
use crate::mending::Tear;
use crate::solve::{Goal, Span};

#[derive(Clone)]
pub struct Joint {
    pub spec: JointSpec,
    link: LinkId,
    /// Its mean load on the second body, in the step whose first substep is `booked`.
    pub reaction: Wrench,
    booked: u64,
    pub tear: Tear,
    /// What its island last requested.
    pub request: JointRequest,
}

/// A joint in ODE, during a solve.
pub struct Entry {
    index: JointIndex,
    gauges: Gauges,
    /// From its second frame to its second body's centre of mass.
    arm: DVec3,
}

impl OdeBackend {
    pub(crate) fn add_joint(&mut self, index: JointIndex, spec: &JointSpec) {
        spec.bodies.into_iter().flatten().for_each(|body| self.bodies[body].joints.push(index));
        let link = self.islands.link(spec.bodies, ());
        self.joints.insert(
            index,
            Joint {
                spec: *spec,
                link,
                reaction: Wrench::ZERO,
                booked: 0,
                tear: Tear::Suspected,
                request: JointRequest::default(),
            },
        );
    }

    pub(crate) fn drop_joint(&mut self, index: JointIndex) {
        let Joint { spec, link, .. } = self.joints.remove(index);
        self.islands.unlink(link);
        for body in spec.bodies.into_iter().flatten() {
            self.bodies[body].joints.retain(|other| *other != index);
        }
    }

    /// Whether a joint between two bodies keeps them from colliding.
    pub(crate) fn joint_forbids(&self, bodies: [BodyIndex; 2]) -> bool {
        let [one, other] = bodies.map(|body| &self.bodies[body].joints);
        let fewer = if one.len() <= other.len() { one } else { other };
        fewer.iter().map(|&joint| &self.joints[joint].spec).any(|spec| {
            !spec.collide && bodies.iter().all(|&body| spec.bodies.contains(&Some(body)))
        })
    }

    /// The greatest [leverage](Mobility::leverage) on any axis that a joint holds or drives.
    pub(crate) fn leverage(&self, index: JointIndex) -> f32 {
        let spec = &self.joints[index].spec;
        let sides = spec.bodies.map(|body| body.map(|body| &self.bodies[body]));
        let sides = sides.map(|body| body.map(|body| (&body.spec, body.state().pose)));
        let stance = spec.stance(sides.map(|side| side.map_or(Pose::IDENTITY, |(_, pose)| pose)));
        let mobility = Mobility::new(sides, stance.frames[1].position);
        let axes = spec.freedoms.iter().filter(|(_, freedom)| **freedom != Freedom::FREE);
        axes.map(|(axis, _)| mobility.leverage(&spec.freedoms, &stance, axis)).fold(1.0, f32::max)
    }

    /// How it stands, under its load of the last step.
    pub(crate) fn review(&self, index: JointIndex) -> JointReview {
        let Joint { spec, reaction, .. } = &self.joints[index];
        let sides = spec.bodies.map(|body| body.map(|body| &self.bodies[body]));
        let sides = sides.map(|body| body.map(|body| (&body.spec, body.state())));
        JointReview::new(spec, sides, reaction.force.length())
    }

    /// Puts a joint into ODE.
    pub(crate) fn enter_joint(
        &mut self,
        index: JointIndex,
        span: Span,
        goal: Goal,
    ) -> Option<Entry> {
        let sides = self.joints[index].spec.bodies;
        if sides.into_iter().flatten().any(|body| self.bodies[body].has_run_away()) {
            return None;
        }
        // ODE reverses a joint's signs when a side is the world, so the world gets a body too.
        let seats = sides.map(|body| match body {
            Some(body) => self.seat_of(body, span, goal),
            None => self.engine.add_kinematic(Frame::default(), Twist::default()),
        });
        let spec = &self.joints[index].spec;
        let bodies = sides.map(|body| body.map(|body| &self.bodies[body]));
        let centers =
            bodies.map(|body| body.map_or(Frame::default(), |body| body.frame_at(span.start)));
        let frames = [0, 1].map(|side| {
            bodies[side].map_or(Frame::default(), |body| body.offset) * spec.frames[side].into()
        });
        let placed = [0, 1].map(|side| centers[side] * frames[side]);
        let is_mended_apart = goal == Goal::Motion && self.joints[index].tear != Tear::Closed;
        let rows = Rows { spec, seats, frames, placed, span, goal, is_mended_apart };
        let gauges = self.engine.gauged(|engine| rows.enter(engine));
        Some(Entry { index, gauges, arm: centers[1].position - placed[1].position })
    }

    /// Books the load of a joint, which acted for `length`.
    pub(crate) fn read_joint(&mut self, entry: &Entry, length: f64) {
        let joint = &mut self.joints[entry.index];
        if std::mem::replace(&mut joint.booked, self.clock.first_substep) != joint.booked {
            joint.reaction = Wrench::ZERO;
        }
        let (load, share) = (self.engine.load(&entry.gauges), length / self.clock.dt);
        joint.reaction.force += (load.force * share).as_vec3();
        joint.reaction.torque += ((load.torque + entry.arm.cross(load.force)) * share).as_vec3();
    }
}
