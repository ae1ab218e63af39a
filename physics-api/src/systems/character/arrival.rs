//! Getting the engine's body to where the character has gone, without crushing anything on the way.
//!
//! The engine moves it in a straight line and with unlimited force. That would cut the corner of a
//! crate that it has stepped off, and squeeze a box that was expected to give way and did not. So the
//! engine takes it only up to each dynamic body, and it skips the rest of the way after the step.

use glam::Vec3;
use physics_core::Pose;
use physics_core::limits::MAX_SPEED;
use smallvec::SmallVec;

use super::CharacterRecord;
use super::move_and_slide::Mover;
use super::nearby::{NearbyColliders, Obstacle, bounds_of};
use crate::types::Handle;
use crate::world::{BodyRecord, FrontEnd, motion, sweep};

/// A body of this many times the character's mass is trusted to keep its velocity.
const TRUSTED_MASS: f32 = 10.0;

/// The part of the way from `start` that the character must skip. It goes by `base` in any case,
/// except down into a floor, which may land on something within the step.
pub fn skip(mover: &Mover<'_>, own: &BodyRecord, start: Pose, base: Vec3) -> Vec3 {
    let chord = mover.pose.position - start.position;
    if chord == Vec3::ZERO && base == Vec3::ZERO {
        return Vec3::ZERO;
    }
    let (mut motion, mut floors) = (chord, SmallVec::<[_; 2]>::new());
    // What it carries would bump into a body that skips, so then a landing must be seen coming.
    let store = mover.nearby.store;
    let may_land = |floor: &Obstacle<'_>| {
        !carries(mover, own, start)
            || sweep::may_be_stopped(store, floor.body, base / store.dt, own.id)
    };
    for obstacle in mover.nearby.obstacles.iter().filter(|it| it.body.is_dynamic()) {
        let is_trusted = obstacle.body.spec.mass.mass > TRUSTED_MASS * mover.def.mass;
        let travel = if is_trusted { obstacle.travel } else { base };
        let start = Pose { position: start.position + obstacle.travel, ..start };
        let reach = motion.distance(travel).max(motion.length());
        for (normal, gap) in mover.nearby.gaps(&start, obstacle, reach) {
            let room = (gap - 0.5 * mover.def.skin).max(0.0);
            let least = (travel.dot(normal) - room).min(base.dot(normal));
            if least < -room && mover.is_floor(normal) && may_land(obstacle) {
                floors.push((normal, -room));
            }
            motion += normal * (least - motion.dot(normal)).max(0.0);
        }
    }
    for (normal, least) in floors {
        motion += normal * (least - motion.dot(normal)).max(0.0);
    }
    chord - motion
}

/// Whether a body is jointed to the character, or would come down on it if it stayed at `start`.
fn carries(mover: &Mover<'_>, own: &BodyRecord, start: Pose) -> bool {
    let is_on_top = |obstacle: &Obstacle<'_>| {
        let start = Pose { position: start.position + obstacle.travel, ..start };
        let range = obstacle.travel.length() + mover.def.skin;
        let mut gaps = mover.nearby.gaps(&start, obstacle, range);
        gaps.any(|(normal, gap)| gap < range && mover.is_floor(-normal))
    };
    let mut loose = mover.nearby.obstacles.iter().filter(|it| it.body.is_dynamic());
    !own.joints.is_empty() || loose.any(is_on_top)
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
