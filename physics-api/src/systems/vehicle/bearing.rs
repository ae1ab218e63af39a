//! How much of a wheel's force a loose body can bear.

use glam::{DVec3, Vec3};
use physics_core::collide::collide;
use physics_core::contact::RELEASE_DISTANCE;
use smallvec::SmallVec;

use crate::types::Handle;
use crate::types::Hit;
use crate::world::{BodyRecord, FrontEnd, Store, joints};

/// A load drives a body that may give way at up to this speed, in m/s.
const YIELDING_SPEED: f32 = 1.0;
/// A body that lies firmly bears this many times its weight on Earth, in m/s². Under more, a soft
/// contact would sink and then throw it.
const MAX_BEARING: f32 = 1000.0;
/// A body lies firmly under a load that would be over its supports at this many times its distance
/// from their middle...
const TIPPING_MARGIN: f32 = 1.2;
/// ...if it moves on them at less than this, in m/s...
const RESTING_SPEED: f32 = 0.1;
/// ...and if the load leans by at most this much more than friction holds, in rad.
const SLIDING_ANGLE: f32 = 0.02;

/// As much of a wheel's `force` as `body` can take for a step without being fired away. The wheel
/// belongs to this `mass`, and its tread moves at `velocity`. So the force would end as soon as the
/// body outran that.
pub fn bearable(
    front: &FrontEnd,
    body: &BodyRecord,
    (force, ground): (Vec3, &Hit),
    (mass, velocity): (f32, Vec3),
) -> Vec3 {
    let (store, point) = (&front.store, ground.point);
    let limited = |part: Vec3| {
        let (direction, size) = part.normalize_and_length();
        let lag = (velocity - body.velocity_at(point)).dot(direction) + YIELDING_SPEED;
        let free = lag.max(0.0) / (body.inverse_effective_mass(point, direction) * store.dt);
        // A load on joints builds up over a few steps, as they show that they hold it.
        let held = || (-joint_force(store, body).dot(direction)).max(0.0);
        if size > free { direction * size.min(free + held()) } else { part }
    };
    let load = force.project_onto_normalized(ground.normal);
    let [own_load, grip] = [load, force - load].map(limited);
    let firm = force.clamp_length_max(MAX_BEARING * body.spec.mass.mass);
    let bears_more = own_load != load && firm.length() > (own_load + grip).length();
    if bears_more && lies_firmly(front, body, (force.normalize(), point), mass) {
        firm
    } else {
        own_load + grip
    }
}

/// Whether a line of force passes between the points where `body` rests on what is fixed, kinematic
/// or at least as heavy as `mass`, and is steep enough there for friction to hold.
fn lies_firmly(
    FrontEnd { store, contacts, .. }: &FrontEnd,
    body: &BodyRecord,
    (direction, point): (Vec3, DVec3),
    mass: f32,
) -> bool {
    let mut feet = SmallVec::<[Vec3; 8]>::new();
    for own in body.colliders.iter().map(|id| id.dense()) {
        for other in contacts.touching.partners(own) {
            let support = store.body_of(other);
            let [one, two] = [own, other].map(|it| store.placed(&store.colliders[it], point));
            let manifold = collide(&one, &two, RELEASE_DISTANCE);
            let is_firm = !support.is_dynamic() || support.spec.mass.mass >= mass;
            let rests = |at: &Vec3| {
                let at = point + at.as_dvec3();
                body.velocity_at(at).distance(support.velocity_at(at)) < RESTING_SPEED
            };
            let [near, far] = [own, other].map(|it| &store.colliders[it].def.material);
            let grip = near.friction_with(far) * manifold.normal.dot(direction) + SLIDING_ANGLE;
            if is_firm && manifold.normal.cross(direction).length() < grip {
                let points = manifold.points.iter().map(|it| it.position).filter(rests);
                feet.extend(points.map(|it| it.reject_from_normalized(direction)));
            }
        }
    }
    let shift = feet.iter().sum::<Vec3>() * ((TIPPING_MARGIN - 1.0) / feet.len() as f32);
    feet.iter_mut().for_each(|foot| *foot += shift);
    // The line is inside their hull if each foot has another less than half a turn on.
    let has_next = |foot: &Vec3| feet.iter().any(|next| foot.cross(*next).dot(direction) > 1e-6);
    feet.len() >= 3 && feet.iter().all(has_next)
}

/// The force of its joints on `body` in the last step.
fn joint_force(store: &Store, body: &BodyRecord) -> Vec3 {
    let forces = body.joints.iter().map(|id| {
        let joint = &store.joints[id.dense()];
        let force = joints::breaking::reaction(store, joint).map_or(Vec3::ZERO, |it| it.force);
        if joint.bodies[1] == Some(body.id.dense()) {
            force
        } else {
            joints::machines::force_on_first(store, joint, force)
        }
    });
    forces.sum()
}
