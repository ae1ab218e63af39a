//! Calls on ragdolls.

use std::collections::BTreeSet;

use physics_api::prelude::*;

use super::{Outcome, joints};
use crate::dice::{Dice, EFFORT, Fault};
use crate::game::Game;

pub fn add(game: &mut Game, dice: &mut Dice) -> Outcome {
    let mut skeleton = Skeleton::humanoid(dice.plain(1.0..=2.0), dice.plain(40.0..=120.0));
    // A whole one would take most of the test's time.
    let bones = dice.choose(&[0, 2, 3, 4, 5, 6, usize::MAX]);
    skeleton.bones.truncate(bones);
    dice.forbid(bones == 0);
    dice.doubt_if_wild();
    let ragdoll = Ragdoll::new(&mut game.world, &skeleton, dice.pose(2.0))?;
    let mut joints = BTreeSet::new();
    for &body in ragdoll.bodies() {
        game.books.add_body(&game.world, body);
        joints.extend(game.world.body(body)?.joints());
    }
    for joint in joints {
        let sides = game.world.joint(joint)?.attachments();
        game.books.joints.add(joint, sides.into_iter().filter_map(Attachment::body));
    }
    assert_eq!(Ragdoll::from_bodies(&game.world, ragdoll.bodies())?, ragdoll);
    game.books.ragdoll = Some(ragdoll);
    Ok(())
}

pub fn control(game: &mut Game, dice: &mut Dice) -> Outcome {
    let Some(ragdoll) = game.books.ragdoll.clone() else { return Ok(()) };
    let (world, form) = (&mut game.world, dice.below(8));
    let (left, gone): (Vec<_>, Vec<_>) =
        ragdoll.bodies().iter().partition(|&&body| game.books.has(body));
    dice.faults.extend((form > 1 && !gone.is_empty()).then_some(Fault::Stale));
    let poses = |dice: &mut Dice| Vec::from_iter(ragdoll.bodies().iter().map(|_| dice.pose(1.0)));
    match form {
        0 => {
            ragdoll.clone().remove(world)?;
            left.into_iter().for_each(|body| game.books.remove_body(body));
            Ok(())
        }
        1 => ragdoll.relax(world),
        2 => ragdoll.local_poses(world).map(|poses| assert_eq!(poses.len(), left.len())),
        3 => ragdoll.set_poses(world, &poses(dice)),
        _ => {
            let (poses, spring) = (poses(dice), joints::spring(dice));
            dice.doubt_if_wild();
            ragdoll.drive(world, &poses, spring, dice.number(0.0..=200.0, EFFORT))
        }
    }
}
