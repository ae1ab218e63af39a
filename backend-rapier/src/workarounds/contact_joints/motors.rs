//! The joints of one contact point. They lock nothing, and have a motor along the normal and along each
//! tangent. A motor can pull as well as push, so a point gets one only where it is likely to push.

use physics_core::collide::{Region, Regions};
use physics_core::contact::RELEASE_DISTANCE;
use physics_core::fallback::one_way::is_solid;
use physics_core::fallback::soft_contact::{self, SoftContact};
use physics_core::glam::{Mat3, Quat, Vec3};
use physics_core::{Face, MixedSurface, Pose, SLEEP_SPEED, Step, math};
use rapier3d::prelude::{
    ColliderHandle, GenericJoint, JointMotor, MotorModel, RigidBody, RigidBodyHandle,
};
use smallvec::SmallVec;

use super::clearance;
use crate::colliders::Collider;
use crate::convert::to_pose;
use crate::joints::bit;
use crate::scene::Scene;
use crate::tuning::{
    ALLOWED_PENETRATION, CRUSH_FACTOR, DEPENETRATION_SPEED, DOMINANT_RECOVERY, MAX_DEPTH_PER_LOAD,
    MAX_UNLOADED_SPEED,
};
use crate::workarounds::materials::hidden_slip;
use crate::workarounds::speculative::free_acceleration;

/// A pair's manifolds, and how far its second collider moves relative to the first in the step.
pub struct Prediction {
    pub regions: Regions,
    /// For each region, its part of a spring that several pieces share.
    pub fractions: SmallVec<[f32; 2]>,
    pub translation: Vec3,
}

/// What a pair needs in one step.
#[derive(Default)]
pub struct Plan {
    /// Each with its normal and its two tangents.
    pub joints: SmallVec<[(GenericJoint, [Vec3; 3]); 8]>,
    /// The mean force over the step that impacts will take.
    pub impact_force: Vec3,
    /// How far the second body is to be moved after the step. A motor would leave it that speed.
    pub correction: Vec3,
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
    /// That of the whole pair.
    spring: Option<SoftContact>,
}

impl Point {
    fn greatest_depth(&self) -> f32 {
        (-self.separations[0].min(self.separations[1])).max(0.0)
    }

    /// Its claim to a share of the pair's load. A rigid contact hardly has a depth to go by. The
    /// shares hold for a whole step, and would rock a body on a spring that swings faster than that.
    fn weight(&self, dt: f32) -> f32 {
        let power = self.spring.map_or(0.0, |it| (it.mass / (it.stiffness * dt * dt)).min(1.0));
        if self.greatest_depth() > 0.0 { libm::powf(self.greatest_depth(), power) } else { 0.0 }
    }
}

impl Contact<'_> {
    pub fn plan(&self, prediction: &Prediction) -> Plan {
        let regions = prediction.regions.iter().zip(prediction.fractions.iter().copied());
        let points = Vec::from_iter(regions.flat_map(|it| self.points(it, prediction.translation)));
        let weights = points.iter().map(|point| point.weight(self.step.dt));
        let (total, mut plan) = (weights.clone().sum::<f32>(), Plan::default());
        for (point, weight) in points.iter().zip(weights).filter(|it| it.1 > 0.0) {
            self.add_point(point, weight / total, &mut plan);
        }
        plan
    }

    fn records(&self) -> [&Collider; 2] {
        self.colliders.map(|side| &self.scene.colliders[side])
    }

    /// The points of a `region`, unless Rapier's own contact does all that it needs.
    fn points(
        &self,
        (region, fraction): (&Region, f32),
        translation: Vec3,
    ) -> SmallVec<[Point; 4]> {
        let (Self { scene, step, .. }, records, manifold) =
            (self, self.records(), &region.manifold);
        let rotations = self.colliders.map(|side| scene.placed(side).pose.rotation);
        let faces =
            [0, 1].map(|at| Face::new(&records[at].spec, rotations[at], region.material_index));
        let one_way = [0, 1].map(|at| (records[at].spec.one_way, rotations[at]));
        let (surface, normal) = (scene.rules.mix(faces), manifold.normal);
        if clearance(records, &surface).is_none()
            || Collider::is_crushed(records, || manifold.separation)
            || !is_solid(one_way, normal, manifold.separation, true)
        {
            return SmallVec::new();
        }
        let [first, second] = records.map(|it| &scene.world.bodies[it.body]);
        // The first body is taken to be held up.
        let fall =
            (0.5 * acceleration(second, step.gravity).dot(normal) * step.dt * step.dt).min(0.0);
        let advance = translation * region.fraction;
        // A spring that bears only a part of the weight lets the body fall by the rest.
        let spring = SoftContact::new(&surface, records.map(|it| &scene.bodies[it.body].spec));
        let depth = (advance.dot(normal) - manifold.separation).max(0.0);
        let rise = spring.map_or(0.0, |it| 0.5 * it.stiffness * depth / second.mass());
        let sag = (fall + rise * step.dt * step.dt).min(0.0);
        let spring = spring.map(|it| it.part(fraction));
        let points = manifold.points.iter().map(|point| {
            let position = point.position - advance;
            let carrying = first.velocity_at_point(point.position);
            let velocity = second.velocity_at_point(position) - carrying;
            let separation = point.separation - advance.dot(normal);
            // A loaded point is held up, and one that is rigid goes on being held.
            let is_held = self.last_load > 0.0 && separation < RELEASE_DISTANCE;
            let lead = match (is_held, surface.is_soft()) {
                (true, true) => sag,
                (true, false) => fall.min(-ALLOWED_PENETRATION),
                (false, _) => fall,
            };
            let separations = [separation, separation + velocity.dot(normal) * step.dt + lead];
            let hidden_velocity =
                if self.bodies[0] == scene.ground { carrying } else { Vec3::ZERO };
            Point { position, normal, separations, velocity, hidden_velocity, surface, spring }
        });
        points.collect()
    }

    /// Adds the joints of a `point` that has this `share` of the pair's load.
    fn add_point(&self, point: &Point, share: f32, plan: &mut Plan) {
        let (records, normal, spring) = (self.records(), point.normal, point.spring);
        let stop = match spring {
            Some(_) => {
                soft_contact::max_depth(records.map(|it| (it.spec.shape.geometry(), it.dynamic)))
            }
            None => ALLOWED_PENETRATION,
        };
        let is_stopped = self.bodies[0] == self.scene.ground
            && (spring.is_none() || point.greatest_depth() > stop);
        let earlier = plan.impact_force;
        let push = match spring {
            _ if is_stopped => self.push(point, stop, share, plan),
            Some(spring) => self.spring(point, spring.part(share), stop),
            None => None,
        };
        let borne = if self.last_load > 0.0 {
            self.last_load
        } else {
            self.first_load(point, spring, stop)
        };
        let load = borne * share + (plan.impact_force - earlier).dot(normal);
        let ([tangent, bitangent], [along, across]) = self.friction(point, load);

        // A round body turns under its point. So it is pushed at its core, and rubbed at the spot that
        // will be in contact at mid-step.
        let (spin, radius) =
            (self.scene.world.bodies[self.bodies[1]].angvel(), records[1].radii().1);
        let lead = spin.cross(normal) * radius * (0.5 * (self.step.dt - self.substep));
        let axes = [normal, tangent, bitangent];
        let pushing =
            push.map(|motor| self.joint(point.position + normal * radius, axes, &[(0, motor)]));
        let rubbing = self.joint(point.position + lead, axes, &[(1, along), (2, across)]);
        plan.joints.extend(pushing.into_iter().chain([rubbing]).map(|joint| (joint, axes)));
    }

    /// What a pair that bore nothing in the last step is likely to bear in this, if `point` were all of it.
    fn first_load(&self, point: &Point, spring: Option<SoftContact>, stop: f32) -> f32 {
        let body = &self.scene.world.bodies[self.bodies[1]];
        let weight = body.mass() * -acceleration(body, self.step.gravity).dot(point.normal);
        let mean_depth = (-0.5 * (point.separations[0] + point.separations[1])).min(stop);
        spring.map_or(weight, |spring| spring.stiffness * mean_depth).max(0.0)
    }

    /// A joint at `position` with `motors` on some of these `axes`.
    fn joint(
        &self,
        position: Vec3,
        [x, y, z]: [Vec3; 3],
        motors: &[(usize, JointMotor)],
    ) -> GenericJoint {
        let frame =
            Pose::new(position, math::normalize(Quat::from_mat3(&Mat3::from_cols(x, y, z))));
        let mut joint = GenericJoint::default();
        [joint.local_frame1, joint.local_frame2] =
            self.bodies.map(|body| to_pose(&frame.relative_to(&self.scene.pose(body))));
        for &(axis, motor) in motors {
            joint.motor_axes |= bit(axis);
            joint.motors[axis] = JointMotor { model: MotorModel::ForceBased, ..motor };
        }
        joint
    }

    /// A point that is apart for some of the step gets a longer and weaker spring. That does not
    /// pull, and holds the same energy at the greatest depth. It never pushes harder than at the
    /// `stop`, as the depth that it sees is false once a fast body has glanced off.
    fn spring(&self, point: &Point, spring: SoftContact, stop: f32) -> Option<JointMotor> {
        let [start, end] = point.separations.map(|it| it + self.unloaded_depth(point));
        let depth = (-start.min(end)).clamp(0.0, stop);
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
        (pushes && resistance > 0.0).then(|| JointMotor {
            target_pos: rest - start + 0.5 * carrying * self.step.dt,
            target_vel: carrying,
            stiffness: spring.stiffness,
            damping: resistance - implicit,
            max_force: spring.stiffness * (rest + stop) + spring.damping * speed.abs(),
            ..JointMotor::default()
        })
    }

    /// The depth of a soft `point` that no load has pressed into its spring, as when a corner has swung
    /// in unforeseen. A stiff spring would make far more energy of it than the hit had.
    fn unloaded_depth(&self, point: &Point) -> f32 {
        let Some(SoftContact { stiffness, mass, .. }) = point.spring else { return 0.0 };
        let pressed = MAX_DEPTH_PER_LOAD * self.last_load.max(0.0) / stiffness;
        let harmless = MAX_UNLOADED_SPEED * (mass / stiffness).sqrt();
        (-point.separations[0] - pressed - harmless).max(0.0)
    }

    /// The motor with which a dominant body holds a point at a `depth`.
    fn push(&self, point: &Point, depth: f32, share: f32, plan: &mut Plan) -> Option<JointMotor> {
        let (Step { dt, gravity, .. }, normal) = (*self.step, point.normal);
        let (room, speed) = (point.separations[0] + depth, point.velocity.dot(normal));
        let restitution = point.surface.restitution;
        let (parting, correction) =
            if restitution > 0.0 && -speed >= self.scene.settings.bounce_threshold {
                // It leaves at once, and is put back by the way that it would have gone there and back.
                (-speed * restitution, -(1.0 + restitution) * point.separations[0].max(0.0))
            } else {
                let overlap = (-room - ALLOWED_PENETRATION).max(0.0);
                (-room.max(0.0) / dt, (overlap * DOMINANT_RECOVERY).min(DEPENETRATION_SPEED * dt))
            };
        if correction.abs() > plan.correction.length() {
            plan.correction = normal * correction;
        }
        let (body, spec) =
            (&self.scene.world.bodies[self.bodies[1]], &self.scene.bodies[self.bodies[1]].spec);
        let free_speed = speed + acceleration(body, gravity).dot(normal).min(0.0) * dt;
        // One that bore a load may be pressed on by others.
        if free_speed > parting && (self.last_load <= 0.0 || speed > SLEEP_SPEED) {
            return None;
        }
        let arm = (point.position - body.center_of_mass()).cross(normal);
        let turning = arm.dot(spec.inverse_inertia(*body.rotation()) * arm);
        // Several points keep each other from turning the body.
        let inverse_mass = 1.0 / (share * spec.mass.mass) + if share < 1.0 { 0.0 } else { turning };
        plan.impact_force += normal * ((parting - speed).max(0.0) / (inverse_mass * dt));
        let most_speed = point.hidden_velocity.length() + speed.abs();
        Some(JointMotor {
            target_vel: point.hidden_velocity.dot(normal) + parting,
            max_force: CRUSH_FACTOR * spec.mass.mass * (gravity.length() + 60.0 * most_speed),
            ..JointMotor::default()
        })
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

/// What gravity and the game's force would do to a body alone.
fn acceleration(body: &RigidBody, gravity: Vec3) -> Vec3 {
    free_acceleration(body, gravity) + body.user_force() * body.mass_properties().effective_inv_mass
}
