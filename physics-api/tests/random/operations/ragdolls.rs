//! Calls on ragdolls.

use std::collections::BTreeSet;

use physics_api::prelude::*;

use super::{Outcome, joints, shapes};
use crate::game::Game;
use crate::rng::{CallRng, FORCE, Fault};

pub fn add(game: &mut Game, rng: &mut CallRng) -> Outcome {
    let mut skeleton = Skeleton::humanoid(rng.plain(1.0..=2.0), rng.plain(40.0..=120.0));
    // A whole skeleton every time would take most of the test's time.
    let bones = rng.choose(&[0, 2, 3, 4, 5, 6, usize::MAX]);
    skeleton.bones.truncate(bones);
    rng.expect_invalid_if(bones == 0);
    rng.allow_refusal_if_extreme();
    let ragdoll = Ragdoll::new(&mut game.world, &skeleton, rng.pose(2.0))?;
    let mut joints = BTreeSet::new();
    for &body in ragdoll.bodies() {
        game.model.add_body(&game.world, body);
        joints.extend(game.world.body(body)?.joints());
    }
    for joint in joints {
        let sides = game.world.joint(joint)?.attachments();
        game.model.joints.add(joint, sides.into_iter().filter_map(Attachment::body));
    }
    assert_eq!(Ragdoll::from_bodies(&game.world, ragdoll.bodies())?, ragdoll);
    game.model.ragdoll = Some(ragdoll);
    Ok(())
}

pub fn control(game: &mut Game, rng: &mut CallRng) -> Outcome {
    let Some(ragdoll) = game.model.ragdoll.clone() else { return Ok(()) };
    let (world, form) = (&mut game.world, rng.below(10));
    let (left, gone): (Vec<_>, Vec<_>) =
        ragdoll.bodies().iter().partition(|&&body| game.model.has(body));
    rng.faults.extend((form > 1 && !gone.is_empty()).then_some(Fault::Stale));
    let poses = |rng: &mut CallRng| Vec::from_iter(ragdoll.bodies().iter().map(|_| rng.pose(1.0)));
    match form {
        0 => {
            ragdoll.clone().remove(world)?;
            left.into_iter().for_each(|body| game.model.remove_body(body));
            Ok(())
        }
        1 => ragdoll.relax(world),
        2 => ragdoll.local_poses(world).map(|poses| assert_eq!(poses.len(), left.len())),
        3 => ragdoll.set_poses(world, &poses(rng)),
        4 => ragdoll.set_filter(world, shapes::filter(rng)),
        5 => {
            rng.allow_refusal_if_extreme();
            ragdoll.set_velocity(world, rng.velocity(), rng.velocity())
        }
        6 => {
            let (poses, spring) = (poses(rng), joints::spring(rng));
            let torques = Vec::from_iter(poses.iter().map(|_| rng.number(0.0..=200.0, FORCE)));
            rng.allow_refusal_if_extreme();
            ragdoll.drive_bones(world, &poses, spring, &torques)
        }
        _ => {
            let (poses, spring) = (poses(rng), joints::spring(rng));
            rng.allow_refusal_if_extreme();
            ragdoll.drive(world, &poses, spring, rng.number(0.0..=200.0, FORCE))
        }
    }
}
