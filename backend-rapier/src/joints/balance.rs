//! A joint's reaction, from the momentum that it must have supplied.
//!
//! If a joint alone holds some bodies, then whatever they gained in a step, and did not get from
//! gravity, the game or contacts, came through it. Unlike Rapier's impulses, this covers the whole
//! step, and so any blow.

use physics_core::glam::Vec3;
use physics_core::{BodySpec, Freedoms, JointIndex, Velocity, Wrench, math};
use rapier3d::prelude::RigidBodyHandle;
use smallvec::{SmallVec, smallvec};

use crate::RapierBackend;
use crate::tuning::{MAX_BRANCH, MAX_DAMPING_EXPONENT};

/// What happened to a jointed body in the last step in which it was awake.
#[derive(Clone, Copy, Default)]
pub(crate) struct Ledger {
    /// At its start and at its end.
    pub velocities: [Velocity; 2],
    /// The game's forces.
    pub load: Wrench,
    /// Whether its joints and colliders are still those of that step.
    pub is_current: bool,
}

type Branch = SmallVec<[RigidBodyHandle; MAX_BRANCH]>;

impl RapierBackend {
    pub(super) fn reaction_by_balance(&self, index: JointIndex) -> Option<Wrench> {
        let (sign, branch) = [(1, 1.0), (0, -1.0)]
            .into_iter()
            .find_map(|(side, sign)| Some((sign, self.branch(index, side)?)))?;
        let record = &self.joints[index];
        let dt = self.bodies[branch[0]].last_step.1;
        let anchor = self.poses(index)[1].transform_point(record.spec.frames[1].position);
        let arm = anchor - self.world.bodies[record.sides[1]].center_of_mass();
        let anchor_travel = self.velocity_of(record.sides[1]).at(arm) * dt;

        let supplied = branch.iter().fold(Wrench::ZERO, |sum, &body| {
            let center = self.world.bodies[body].center_of_mass();
            // The arm is taken in the middle of the step.
            let travel = self.bodies[body].ledger.velocities[1].linear * dt - anchor_travel;
            let gained = self.unexplained_load(body) - self.contact_load(body, center);
            sum + gained.at(center - anchor - 0.5 * travel)
        });
        Some(supplied * sign)
    }

    /// The bodies on one `side` of a joint, if they are few and nothing else holds them.
    fn branch(&self, index: JointIndex, side: usize) -> Option<Branch> {
        let sides = self.joints[index].sides;
        let (mut branch, mut next): (Branch, _) = (smallvec![sides[side]], 0);
        while let Some(&body) = branch.get(next) {
            let is_held = !self.is_dynamic(body) || !self.bodies[body].spec.locked_axes.is_empty();
            if is_held || !self.bodies[body].ledger.is_current || body == sides[1 - side] {
                return None;
            }
            let others = self.bodies[body].joints.iter().filter(|&&other| other != index);
            let others = others.map(|&other| &self.joints[other]);
            for joint in others.filter(|joint| joint.spec.freedoms != Freedoms::default()) {
                let far = joint.sides[usize::from(joint.sides[0] == body)];
                if !branch.contains(&far) {
                    (branch.len() < MAX_BRANCH).then(|| branch.push(far))?;
                }
            }
            next += 1;
        }
        Some(branch)
    }

    /// The mean load that joints and contacts put on a body, about its centre of mass.
    fn unexplained_load(&self, body: RigidBodyHandle) -> Wrench {
        let record = &self.bodies[body];
        let BodySpec { mass, linear_damping, angular_damping, gravity_scale, .. } = record.spec;
        let (Ledger { velocities: [start, end], load, .. }, dt) =
            (record.ledger, record.last_step.1);
        let undamped = |rate: f32| libm::expf((rate * dt).min(MAX_DAMPING_EXPONENT));
        let linear = (end.linear * undamped(linear_damping) - start.linear) / dt;

        let momentum = |rotation, spin: Vec3| {
            let axes = math::multiply(rotation, mass.principal_axes);
            math::rotate(axes, mass.principal_inertia * math::rotate(axes.conjugate(), spin))
        };
        let rotation = *self.world.bodies[body].rotation();
        let back = math::rotation(start.angular.midpoint(end.angular) * -dt);
        let gained = momentum(rotation, end.angular * undamped(angular_damping))
            - momentum(math::multiply(back, rotation), start.angular);
        let force = (linear - self.world.gravity * gravity_scale) * mass.mass;
        Wrench { force, torque: gained / dt } - load
    }
}
