//! Getting the engine's body to where the character has gone, without crushing anything on the way.
//!
//! The engine moves it in a straight line and with unlimited force. That would cut the corner of a
//! crate that it has stepped off, and squeeze a box that was expected to give way and did not. So the
//! engine takes it only up to each dynamic body, and it skips the rest of the way after the step.

use glam::Vec3;
use physics_core::Pose;
use physics_core::limits::MAX_SPEED;

use super::CharacterRecord;
use super::move_and_slide::Mover;
use super::nearby::{NearbyColliders, Obstacle, bounds_of};
use crate::types::Handle;
use crate::world::{FrontEnd, motion};

/// A body of this many times the character's mass is trusted to keep its velocity.
const TRUSTED_MASS: f32 = 10.0;

/// The part of the way from `start` that the character must skip. It goes by `base` in any case,
/// except down into a floor, which may land on something within the step.
pub fn skip(mover: &Mover<'_>, start: Pose, base: Vec3) -> Vec3 {
    let chord = mover.pose.position - start.position;
    let mut motion = chord;
    let matters = |it: &&Obstacle<'_>| chord != base || it.travel != Vec3::ZERO;
    for obstacle in mover.nearby.obstacles.iter().filter(|it| it.body.is_dynamic()).filter(matters)
    {
        let is_trusted = obstacle.body.spec.mass.mass > TRUSTED_MASS * mover.def.mass;
        let travel = if is_trusted { obstacle.travel } else { base };
        let start = Pose { position: start.position + obstacle.travel, ..start };
        let reach = motion.distance(travel).max(motion.length());
        for (normal, gap) in mover.nearby.gaps(&start, obstacle, reach) {
            let room = (gap - 0.5 * mover.def.skin).max(0.0);
            let least = (travel.dot(normal) - room).min(base.dot(normal));
            let least = if mover.is_floor(normal) { least.max(-room) } else { least };
            motion += normal * (least - motion.dot(normal)).max(0.0);
        }
    }
    chord - motion
}

/// Takes back as much of the skip as has put the character into a dynamic body.
pub fn settle(character: &mut CharacterRecord, front: &mut FrontEnd) {
    let skip = std::mem::take(&mut character.skip);
    if skip == Vec3::ZERO {
        return;
    }
    let (store, index) = (&front.store, character.body.dense());
    let (body, skin) = (&store.bodies[index], character.def.skin);
    let bounds =
        bounds_of(store, body, &body.state.pose.centered()).grown(skip.length() + 2.0 * skin);
    let nearby = NearbyColliders::gather(store, body, &bounds, 0.0);
    let mut mover = Mover::new(nearby, &character.def, body.state.pose.centered());
    let mut back = Vec3::ZERO;
    for obstacle in mover.nearby.obstacles.iter().filter(|it| it.body.is_dynamic()) {
        for (normal, gap) in mover.nearby.gaps(&mover.pose, obstacle, 0.0).filter(|it| it.1 < 0.0) {
            let wanted = (0.5 * skin - gap).min(-skip.dot(normal));
            back += normal * (wanted - back.dot(normal)).max(0.0);
        }
    }
    mover.slide(back, 0.0, false);
    let (pose, change) = (body.state.pose.moved(mover.pose.position), mover.pose.position);
    drop(mover);
    if change != Vec3::ZERO && motion::set_pose(front, index, pose).is_ok() {
        character.last_position = pose.position;
        let velocity = &mut front.store.bodies[index].state.velocity.linear;
        *velocity = (*velocity + change / front.store.dt).clamp_length_max(MAX_SPEED);
    }
}
