//! The joint of one contact point. It locks nothing, and has a motor along the normal and along each
//! tangent. A motor can pull as well as push, so a point gets one only where it is likely to push.

use physics_core::collide::{Region, Regions};
use physics_core::contact::RELEASE_DISTANCE;
use physics_core::fallback::one_way::is_solid;
use physics_core::fallback::soft_contact::{self, SoftContact};
use physics_core::glam::{Mat3, Quat, Vec3};
use physics_core::{Face, MixedSurface, Pose, Step, math};
use rapier3d::prelude::{ColliderHandle, GenericJoint, JointMotor, MotorModel, RigidBodyHandle};
use smallvec::SmallVec;

use super::clearance;
use crate::colliders::Collider;
use crate::convert::to_pose;
use crate::joints::bit;
use crate::scene::Scene;
use crate::tuning::{ALLOWED_PENETRATION, CRUSH_FACTOR, DOMINANT_RECOVERY, MAX_DOMINANT_RECOVERY};
use crate::workarounds::materials::hidden_slip;
use crate::workarounds::speculative::free_acceleration;

/// A pair's manifolds, and how far its second collider moves relative to the first in the step.
pub struct Prediction {
    pub regions: Regions,
    pub translation: Vec3,
}

pub struct PointJoint {
    pub data: GenericJoint,
    /// The normal and the two tangents.
    pub axes: [Vec3; 3],
    /// The mean force over the step that an impact will take.
    pub impact_force: f32,
}

/// A pair at the start of a step.
pub struct Contact<'a> {
    pub scene: &'a Scene,
    pub colliders: [ColliderHandle; 2],
    /// What the joints attach to.
    pub bodies: [RigidBodyHandle; 2],
    pub step: &'a Step<'a>,
    /// The length of a substep.
    pub substep: f32,
    /// The normal force in the last step, which bounds the friction in this one.
    pub last_load: f32,
}

struct Point {
    /// On the second collider.
    position: Vec3,
    normal: Vec3,
    /// Now, and at the end of the step if the contact does nothing.
    separations: [f32; 2],
    /// Of the second collider relative to the first.
    velocity: Vec3,
    /// The velocity of a dominant first body, which the ground does not have.
    hidden_velocity: Vec3,
    surface: MixedSurface,
}

impl Point {
    fn greatest_depth(&self) -> f32 {
        (-self.separations[0].min(self.separations[1])).max(0.0)
    }

    /// Its claim to a share of the pair's load. A rigid contact hardly has a depth to go by.
    fn weight(&self) -> f32 {
        if self.surface.is_soft() {
            self.greatest_depth()
        } else {
            f32::from(self.greatest_depth() > 0.0)
        }
    }
}

impl Contact<'_> {
    pub fn joints(&self, prediction: &Prediction) -> SmallVec<[PointJoint; 4]> {
        let regions = prediction.regions.iter();
        let points = Vec::from_iter(regions.flat_map(|it| self.points(it, prediction.translation)));
        let total: f32 = points.iter().map(Point::weight).sum();
        let bearing = points.iter().filter(|point| point.weight() > 0.0);
        bearing.map(|point| self.joint(point, point.weight() / total)).collect()
    }

    fn records(&self) -> [&Collider; 2] {
        self.colliders.map(|side| &self.scene.colliders[side])
    }

    /// The points of a `region`, unless Rapier's own contact does all that it needs.
    fn points(&self, region: &Region, translation: Vec3) -> SmallVec<[Point; 4]> {
        let (Self { scene, step, .. }, records, manifold) =
            (self, self.records(), &region.manifold);
        let rotations = self.colliders.map(|side| scene.placed(side).pose.rotation);
        let faces =
            [0, 1].map(|at| Face::new(&records[at].spec, rotations[at], region.material_index));
        let one_way = [0, 1].map(|at| (records[at].spec.one_way, rotations[at]));
        let (surface, normal) = (scene.rules.mix(faces), manifold.normal);
        if clearance(records, &surface).is_none()
            || !is_solid(one_way, normal, manifold.separation, true)
        {
            return SmallVec::new();
        }
        let [first, second] = records.map(|it| &scene.world.bodies[it.body]);
        // The first body is taken to be held up.
        let fall = (0.5 * free_acceleration(second, step.gravity).dot(normal) * step.dt * step.dt)
            .min(0.0);
        let advance = translation * region.fraction;
        let points = manifold.points.iter().map(|point| {
            let position = point.position - advance;
            let carrying = first.velocity_at_point(point.position);
            let velocity = second.velocity_at_point(position) - carrying;
            let separation = point.separation - advance.dot(normal);
            // A loaded point is held up, and one that is rigid goes on being held.
            let is_held = self.last_load > 0.0 && separation < RELEASE_DISTANCE;
            let lead = match (is_held, surface.is_soft()) {
                (true, true) => 0.0,
                (true, false) => fall.min(-ALLOWED_PENETRATION),
                (false, _) => fall,
            };
            let separations = [separation, separation + velocity.dot(normal) * step.dt + lead];
            let hidden_velocity =
                if self.bodies[0] == scene.ground { carrying } else { Vec3::ZERO };
            Point { position, normal, separations, velocity, hidden_velocity, surface }
        });
        points.collect()
    }

    /// The joint of a `point` that has this `share` of the pair's load.
    fn joint(&self, point: &Point, share: f32) -> PointJoint {
        let (records, normal) = (self.records(), point.normal);
        let spring =
            SoftContact::new(&point.surface, records.map(|it| &self.scene.bodies[it.body].spec));
        let is_dominated = self.bodies[0] == self.scene.ground;
        let max_depth =
            soft_contact::max_depth(records.map(|it| (it.spec.shape.geometry(), it.dynamic)));
        let (push, impact_force) = match spring {
            Some(_) if is_dominated && point.greatest_depth() > max_depth => {
                self.push(point, max_depth, share)
            }
            Some(spring) => (self.spring(point, spring.part(share)), 0.0),
            None if is_dominated => self.push(point, ALLOWED_PENETRATION, share),
            None => (None, 0.0),
        };
        let (tangents, friction) =
            self.friction(point, self.last_load.max(0.0) * share + impact_force);

        // A round body turns under its point, which is so put in the right place at mid-step.
        let spin = self.scene.world.bodies[self.bodies[1]].angvel();
        let lead =
            spin.cross(normal) * records[1].radii().1 * (0.5 * (self.step.dt - self.substep));
        let rotation = Quat::from_mat3(&Mat3::from_cols(normal, tangents[0], tangents[1]));
        let frame = Pose::new(point.position + lead, math::normalize(rotation));
        let mut data = GenericJoint::default();
        [data.local_frame1, data.local_frame2] =
            self.bodies.map(|body| to_pose(&frame.relative_to(&self.scene.pose(body))));
        for (axis, motor) in [push, Some(friction[0]), Some(friction[1])].into_iter().enumerate() {
            if let Some(motor) = motor {
                data.motor_axes |= bit(axis);
                data.motors[axis] = JointMotor { model: MotorModel::ForceBased, ..motor };
            }
        }
        PointJoint { data, axes: [normal, tangents[0], tangents[1]], impact_force }
    }

    /// A point that is apart for some of the step gets a longer and weaker spring. That does not
    /// pull, and holds the same energy at the greatest depth.
    fn spring(&self, point: &Point, spring: SoftContact) -> Option<JointMotor> {
        let ([start, end], depth) = (point.separations, point.greatest_depth());
        let rest = start.max(end).max(0.0);
        let (inside, speed) = (depth / (depth + rest), point.velocity.dot(point.normal));
        let spring = SoftContact {
            stiffness: spring.stiffness * inside * inside,
            damping: spring.damping * inside,
            ..spring
        };
        let resistance = spring.resistance(self.substep);
        let pushes = spring.stiffness * (rest - 0.5 * (start + end)) >= spring.damping * speed;
        let carrying = point.hidden_velocity.dot(point.normal);
        // Rapier adds `k h` to the damping, and takes a motor with no resistance to be rigid.
        let implicit = spring.stiffness * self.substep;
        let resistance = resistance.max(0.01 * implicit);
        (pushes && resistance > 0.0).then(|| JointMotor {
            target_pos: rest - start + 0.5 * carrying * self.step.dt,
            target_vel: carrying,
            stiffness: spring.stiffness,
            damping: resistance - implicit,
            ..JointMotor::default()
        })
    }

    /// The motor with which a dominant body holds a point at a `depth`, and the force of its impact.
    fn push(&self, point: &Point, depth: f32, share: f32) -> (Option<JointMotor>, f32) {
        let (Step { dt, gravity, .. }, normal) = (*self.step, point.normal);
        let (excess, speed) = (-point.separations[0] - depth, point.velocity.dot(normal));
        let restitution = point.surface.restitution;
        let parting = if restitution > 0.0 && -speed >= self.scene.settings.bounce_threshold {
            -speed * restitution
        } else if excess > 0.0 {
            (excess * DOMINANT_RECOVERY / dt).min(MAX_DOMINANT_RECOVERY)
        } else {
            excess / dt
        };
        let (body, spec) =
            (&self.scene.world.bodies[self.bodies[1]], &self.scene.bodies[self.bodies[1]].spec);
        let free_speed = speed + free_acceleration(body, gravity).dot(normal).min(0.0) * dt;
        if free_speed > parting {
            return (None, 0.0);
        }
        let arm = (point.position - body.center_of_mass()).cross(normal);
        let turning = arm.dot(spec.inverse_inertia(*body.rotation()) * arm);
        // Several points keep each other from turning the body.
        let mass = if share < 1.0 {
            share * spec.mass.mass
        } else {
            1.0 / (1.0 / spec.mass.mass + turning)
        };
        let target_vel = point.hidden_velocity.dot(normal) + parting;
        let most_speed = point.hidden_velocity.length() + speed.abs();
        let max_force = CRUSH_FACTOR * spec.mass.mass * (gravity.length() + 60.0 * most_speed);
        (
            Some(JointMotor { target_vel, max_force, ..JointMotor::default() }),
            mass * (parting - speed).max(0.0) / dt,
        )
    }

    /// The two tangents and their motors, under this normal `load`. Without an axis the first is
    /// that of the slip, so that a diagonal slide meets no more friction than a straight one.
    fn friction(&self, point: &Point, load: f32) -> ([Vec3; 2], [JointMotor; 2]) {
        let (surface, normal) = (&point.surface, point.normal);
        let hidden = hidden_slip(self.records(), normal);
        let across = surface.friction_at(point.velocity - hidden, normal);
        let (tangent, along) = surface.axial_friction_on(normal).map_or_else(
            || {
                let slip = point.velocity - hidden - surface.belt_velocity
                    + self.step.gravity * self.step.dt;
                let slip = slip.reject_from_normalized(normal).normalize_or_zero();
                let is_sound = slip != Vec3::ZERO && slip.dot(normal).abs() < 1e-3;
                (if is_sound { slip } else { math::perpendicular(normal) }, across)
            },
            |axial| (axial.axis, axial.friction),
        );
        let (tangents, target) = (
            [tangent, normal.cross(tangent)],
            point.hidden_velocity + hidden + surface.belt_velocity,
        );
        let motor = |tangent: Vec3, friction: f32| JointMotor {
            target_vel: target.dot(tangent),
            max_force: friction * load,
            ..JointMotor::default()
        };
        (tangents, [motor(tangents[0], along), motor(tangents[1], across)])
    }
}
