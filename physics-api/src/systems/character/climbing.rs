//! Holding on to a wall or a ladder, and moving along it.

use glam::Vec3;

use super::CharacterRecord;
use super::move_and_slide::Mover;
use crate::types::Handle;
use crate::types::Hit;

/// A character holds on to what is within this many skins of it.
const REACH: f32 = 10.0;

/// Moves by `motion` in any direction. Over the top, or down on the floor, it finds its ground.
pub fn climb(character: &mut CharacterRecord, mover: &mut Mover<'_>, motion: Vec3, drop: f32) {
    let start = mover.pose.position;
    mover.slide(motion, 0.0, false);
    let Some(hold) = character.hold else { return };
    let inward = mover.inward(hold.normal);
    character.hold = find_hold(character, mover, inward);
    character.ground = match character.hold {
        None => mover.snap_to_ground(drop),
        Some(_) if motion.dot(mover.up) <= 0.0 => mover.snap_to_ground(0.0),
        Some(_) => None,
    };
    // It does not climb off the top into the air, unless it goes over the edge or lets go.
    let leaves = motion.reject_from_normalized(mover.up).length() > 0.1 * motion.length();
    if character.support().is_none() && motion.dot(mover.up) > 0.0 && !leaves {
        (mover.pose.position, character.hold) = (start, Some(hold));
    }
}

/// Takes hold of what it walks into if it wants to climb, and lets go if not.
pub fn grip(character: &mut CharacterRecord, mover: &Mover<'_>) {
    let is_rising = character.air_velocity.dot(mover.up) > 0.0 && !character.swimming;
    if !character.input.climb {
        character.hold = None;
    } else if character.hold.is_none() && !is_rising {
        let way = mover.inward(-character.input.walk);
        character.hold = find_hold(character, mover, way).filter(|it| !mover.is_floor(it.normal));
    }
}

/// Neither another character nor a body that is lighter than this one gives a hold.
fn find_hold(character: &CharacterRecord, mover: &Mover<'_>, direction: Vec3) -> Option<Hit> {
    let bodies = &mover.nearby.store.bodies;
    mover.nearby.cast(mover.pose, direction, REACH * mover.def.skin).filter(|hit| {
        let [own, other] = [character.body, hit.body].map(|it| &bodies[it.dense()]);
        let is_loose = other.joints.is_empty() && other.spec.mass.mass < own.spec.mass.mass;
        !(other.is_pushable() || other.is_dynamic() && is_loose)
    })
}
