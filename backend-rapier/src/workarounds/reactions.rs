//! Joint reactions.
//!
//! - **Rapier** keeps only the last substep's impulses, so it misses an impact in an earlier one.
//! - **The contract** wants the mean force over the whole step.
//! - **The adapter** balances momentum where a joint alone holds a branch of bodies: whatever they
//!   gained, and not from gravity, the game or contacts, came through it. Elsewhere it uses the impulses.

use physics_core::glam::Vec3;
use physics_core::{
    EffectiveMass, Freedoms, JointAxis, JointCoordinates, JointIndex, Pose, Wrench, math,
};
use rapier3d::prelude::{ImpulseJoint, RigidBodyHandle};
use smallvec::{SmallVec, smallvec};

use crate::contacts::{impulse_on_second, solved_points, witness_points};
use crate::convert::from_pose;
use crate::joints::{Joint, bit};
use crate::scene::Scene;
use crate::tuning::MAX_BRANCH;

type Branch = SmallVec<[RigidBodyHandle; MAX_BRANCH]>;

pub fn of_joint(scene: &Scene, index: JointIndex) -> Wrench {
    let joint = &scene.joints[index];
    if joint.dynamic_sides().any(|body| scene.bodies[body].last_step <= joint.added) {
        return Wrench::ZERO;
    }
    by_momentum(scene, index)
        .unwrap_or_else(|| last_impulse(scene, joint) * joint.substep(scene).recip())
}

fn by_momentum(scene: &Scene, index: JointIndex) -> Option<Wrench> {
    let on_side = |(side, sign)| Some((sign, branch(scene, index, side)?));
    let (sign, branch) = [(1, 1.0), (0, -1.0)].into_iter().find_map(on_side)?;
    let Joint { spec, sides: [_, second], .. } = &scene.joints[index];
    let dt = scene.bodies[branch[0]].last_dt;
    let anchor = scene.pose(*second).transform_point(spec.frames[1].position);
    let arm = anchor - scene.world.bodies[*second].center_of_mass();
    let anchor_translation = scene.velocity(*second).at(arm) * dt;

    let mut total = Wrench::ZERO;
    for handle in branch {
        let (record, body) = (&scene.bodies[handle], &scene.world.bodies[handle]);
        let (momentum, center) = (record.momentum?, body.center_of_mass());
        let load = momentum.constraint_load(
            &record.spec,
            *body.rotation(),
            scene.world.gravity,
            record.last_dt,
        );
        // The arm is taken in the middle of the step.
        let translation = momentum.velocities[1].linear * dt - anchor_translation;
        let arm = center - anchor - 0.5 * translation;
        total = total + (load - contact_load(scene, handle, center)).at(arm);
    }
    Some(total * sign)
}

/// The bodies on one `side` of a joint, if they are few and nothing else holds them.
fn branch(scene: &Scene, index: JointIndex, side: usize) -> Option<Branch> {
    let sides = scene.joints[index].sides;
    let (mut branch, mut next): (Branch, _) = (smallvec![sides[side]], 0);
    while let Some(&body) = branch.get(next) {
        let is_held = !scene.is_dynamic(body) || !scene.bodies[body].spec.locked_axes.is_empty();
        if is_held || scene.bodies[body].momentum.is_none() || body == sides[1 - side] {
            return None;
        }
        let others = scene.bodies[body].joints.iter().filter(|&&other| other != index);
        let others = others.map(|&other| &scene.joints[other]);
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

/// The mean load of all contacts on a body in its last step, about `center`.
fn contact_load(scene: &Scene, body: RigidBodyHandle, center: Vec3) -> Wrench {
    let mut total = Wrench::ZERO;
    for &collider in scene.world.bodies[body].colliders() {
        let pairs = scene.world.narrow_phase.contact_pairs_with(collider);
        for pair in pairs.filter(|pair| pair.has_any_active_contact() && scene.is_live(pair)) {
            let (side, sign) = if pair.collider2 == collider { (1, 1.0) } else { (0, -1.0) };
            let joints = scene.contact_joints.get([pair.collider1, pair.collider2]);
            let by_joints = joints.map_or(Vec3::ZERO, |it| {
                it.felt_by(collider) * scene.bodies[body].last_dt
                    / solved_points(pair).count() as f32
            });
            for (manifold, point) in solved_points(pair) {
                let arm = witness_points(scene, pair, manifold, point)[side] - center;
                let impulse = impulse_on_second(manifold, point) * sign + by_joints;
                total = total + Wrench::new(impulse, Vec3::ZERO).at(arm);
            }
        }
    }
    total * (1.0 / scene.bodies[body].last_dt)
}

/// The impulse of a joint on its second body, in the last substep.
pub fn last_impulse(scene: &Scene, joint: &Joint) -> Wrench {
    let parts = joint.parts.iter().filter_map(|&part| scene.world.impulse_joints.get(part));
    parts
        .map(|part| impulse_on_first(part, joint.poses(scene), joint.effective_mass(scene)))
        .fold(Wrench::ZERO, |sum, impulse| sum - impulse)
}

/// Rapier makes the row of each lock and limit orthogonal to the locks before it, and stores the
/// impulses of those changed rows. So this goes through the same rows in the same order.
fn impulse_on_first(part: &ImpulseJoint, poses: [Pose; 2], mut mass: EffectiveMass) -> Wrench {
    let data = &part.data;
    let frames =
        [poses[0] * from_pose(&data.local_frame1), poses[1] * from_pose(&data.local_frame2)];
    let coordinates = JointCoordinates::new(frames, 0.0);
    let row = |number: usize, local: Vec3| {
        Wrench::along(JointAxis::ALL[number], math::rotate(frames[0].rotation, local))
    };
    let plain = |number: usize| row(number, Vec3::AXES[number % 3]);

    let mut total = Wrench::ZERO;
    let turn = frames[1].relative_to(&frames[0]).rotation;
    for number in (3..6).chain(0..3).filter(|&number| data.locked_axes.contains(bit(number))) {
        // An angular lock holds a component of the quaternion between the frames.
        let axis = Vec3::AXES[number % 3];
        let jacobian = (axis * turn.w + turn.xyz().cross(axis)) * 0.5_f32.copysign(turn.w);
        let lock = if number < 3 { plain(number) } else { row(number, jacobian) };
        total = total + mass.lock(lock) * part.impulses[number];
    }
    for number in (0..6).filter(|&number| !data.locked_axes.contains(bit(number))) {
        let radial = if number < 3 { JointAxis::Distance } else { JointAxis::Swing };
        let is_coupled = data.coupled_axes.contains(bit(number));
        let row = if is_coupled { coordinates.row(radial) } else { plain(number) };
        if data.motor_axes.contains(bit(number)) {
            total = total + row * data.motors[number].impulse;
        }
        if data.limit_axes.contains(bit(number)) {
            total = total + mass.project(row) * data.limits[number].impulse;
        }
    }
    total
}
