//! Snapshots, the state hash, and loading a saved world.

use physics_api::Error;

use crate::random_level;
use crate::sample_scene::{Frame, SampleScene};
use crate::scenarios::helpers::*;

scenarios! { "rollback" in "rollback.rs":
    Contract exact "From a snapshot at any moment of a busy game, the same calls give the same bits and events, again and again.",
    Contract handles "A restore brings back what was removed, takes away what was added, and queries see that at once.",
    Contract level "Changes to a large level are rolled back too, from snapshots that are cloned or taken into old ones.",
    Contract own_actions "The state of the game's own actions is rolled back too.",
    Contract hash "The hash tells worlds apart by a single bit.",
    Contract refusals "Another world's snapshot is refused, and so is a restore within an action.",
    Contract join "A world that loads a save from the same engine goes on bit for bit with the one that made it.",
    Contract load_at_rest "A loaded stack stays at rest, awake or asleep, with no events and with its contact forces.",
    Contract load_asleep_aloft "A body that was put to sleep in the air is loaded there, and falls from there when it wakes.",
    Contract load_in_play "A busy game that is loaded keeps its handles and state, plays on, and keeps its events paired.",
}

fn exact(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let (mut sample, mut snapshots, mut frames) =
        (SampleScene::new(&mut *scene)?, Vec::new(), Vec::new());
    for start in (0..200).step_by(40) {
        snapshots.push((start, scene.snapshot()?, sample.clone()));
        frames.extend(sample.play_frames(&mut *scene, start..start + 40)?);
    }
    trial.holds("the stack sleeps", scene.body(sample.stack[0])?.is_sleeping());
    trial.count("joints left", scene.joints().count(), 1);
    for (turn, place) in [2, 4, 0, 3, 2].into_iter().enumerate() {
        let (start, snapshot, sample) = &snapshots[place];
        scene.restore(snapshot)?;
        let again = sample.clone().play_frames(&mut *scene, *start..200)?;
        let differing =
            again.iter().zip(&frames[usize::from(*start)..]).filter(|(new, old)| new != old);
        trial.count(format!("differing steps after restore {turn}"), differing.count(), 0);
    }
    Ok(())
}

fn handles(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let old = scene.add_body(block(Vec3::ZERO))?;
    let snapshot = scene.snapshot()?;
    let seen = |scene: &Scene| -> Fallible<_> {
        Ok(scene
            .cast_ray(Ray::new(up(9.0), Vec3::NEG_Y), QueryFilter::default())?
            .map(|hit| hit.body))
    };
    scene.remove_body(old)?;
    let new = scene.add_body(block(up(3.0)))?;
    trial.equal("seen before", seen(&scene)?, Some(new));
    scene.restore(&snapshot)?;
    trial.equal("seen after", seen(&scene)?, Some(old));
    trial.holds(
        "the new handle is stale",
        matches!(scene.body(new), Err(Error::StaleHandle { .. })),
    );
    scene.remove_body(old)?;
    trial.equal("it is issued again", scene.add_body(block(up(3.0)))?, new);
    Ok(())
}

/// A ball rolls over tiles, while the game takes some away and moves others.
fn level(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let tile = |at: u16| {
        let position = Vec3::new(f32::from(at % 40), -0.5, f32::from(at / 40));
        scene.add_body(BodyDef::fixed().collider(cube(1.0)).position(position))
    };
    let tiles = (0..1600).map(tile).collect::<Result<Vec<_>, _>>()?;
    let ball = scene
        .add_body(dynamic(Shape::sphere(0.4).into(), up(0.4)).linear_velocity(Vec3::X * 9.0))?;
    let play = |scene: &mut Scene, frame: usize| -> Fallible<_> {
        scene.remove_body(tiles[100 + frame])?;
        // In one frame it moves most of the level, after which snapshots share another copy.
        for &tile in &tiles[if frame == 5 { 400..1600 } else { 400 + frame..401 + frame }] {
            let pose = Pose::from(scene.position(tile)? - up(0.1));
            scene.body_mut(tile)?.set_pose(pose)?;
        }
        scene.add_body(BodyDef::fixed().collider(cube(1.0)).position(up(9.0 + frame as f32)))?;
        scene.step(DT)?;
        let hit = scene
            .cast_ray(Ray::new(Vec3::new(1.0, 5.0, 20.0), Vec3::NEG_Y), QueryFilter::default())?;
        Ok((Frame::of(&**scene), scene.body_count(), hit))
    };
    let (mut snapshots, mut frames) = (Vec::new(), Vec::new());
    for frame in 0..20 {
        snapshots.push(scene.snapshot()?);
        frames.push(play(&mut scene, frame)?);
    }
    trial.holds("the ball has rolled", scene.position(ball)?.x > 2.0);
    let (first, mut differing) = (snapshots[0].clone(), 0);
    for start in [15, 2, 19, 6, 0] {
        scene.restore(&snapshots[start])?;
        for frame in start..20 {
            scene.snapshot_into(&mut snapshots[frame])?;
            differing += usize::from(play(&mut scene, frame)? != frames[frame]);
        }
    }
    trial.count("differing steps", differing, 0);
    scene.snapshot_into(&mut snapshots[0])?;
    scene.restore(&first)?;
    trial.holds("a clone stays as it was", play(&mut scene, 0)? == frames[0]);
    Ok(())
}

/// Without exact saves, an engine owes only the same state at the moment of loading.
fn join(trial: &Trial) -> Fallible {
    let (mut host, mut guest, mut differing) = (earth(trial)?, earth(trial)?, 0);
    random_level::build(&mut *host, 0)?;
    for start in [0, 20, 40] {
        let save = host.save();
        guest.load(&save)?;
        differing += usize::from(host.state_hash() != guest.state_hash());
        for frame in start..start + 20 {
            random_level::play(&mut *host, frame)?;
            random_level::play(&mut *guest, frame)?;
            let is_exact = save.exact_backend().is_some();
            differing += usize::from(is_exact && Frame::of(&*host) != Frame::of(&*guest));
        }
    }
    trial.count("differing steps", differing, 0);
    Ok(())
}

fn own_actions(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    let (body, mut push) = (scene.add_body(block(Vec3::ZERO))?, 0.0);
    let growing = Action::custom(move |world, body, _| {
        push += 1.0;
        world.body_mut(body)?.apply_impulse(up(push))
    });
    scene.add_action(body, growing)?;
    scene.run(5.0 * DT)?;
    let snapshot = scene.snapshot()?;
    scene.run(1.0)?;
    scene.restore(&snapshot)?;
    scene.run(5.0 * DT)?;
    trial.near("speed after ten pushes", scene.velocity(body)?.y, 5.5, 1e-4, "m/s");
    Ok(())
}

fn hash(trial: &Trial) -> Fallible {
    let mut hashes = Vec::new();
    for speed in [1.0, 1.0, 1_f32.next_up()] {
        let mut scene = earth(trial)?;
        scene.add_body(block(Vec3::ZERO).linear_velocity(up(speed)))?;
        hashes.push(scene.state_hash());
    }
    trial.holds("equal worlds have equal hashes", hashes[0] == hashes[1]);
    trial.holds("a bit changes it", hashes[0] != hashes[2]);
    Ok(())
}

fn refusals(trial: &Trial) -> Fallible {
    let (mut scene, other) = (earth(trial)?, earth(trial)?);
    let body = scene.add_body(block(Vec3::ZERO))?;
    trial.holds(
        "a foreign snapshot",
        matches!(scene.restore(&other.snapshot()?), Err(Error::ForeignHandle { .. })),
    );
    let snapshot = std::sync::Arc::new(scene.snapshot()?);
    scene.add_action(body, Action::custom(move |world, _, _| world.restore(&snapshot)))?;
    trial.equal("a restore in an action", refused_field(scene.step(DT)), "call");
    Ok(())
}

fn load_at_rest(trial: &Trial) -> Fallible {
    for (name, mut scene, sleepers) in
        [("awake", sleepless(trial)?, 0), ("asleep", earth(trial)?, 5)]
    {
        scene.add_body(floor())?;
        let cubes = [0.0, 1.0, 2.0, 3.0, 4.0].map(|y| scene.add_body(block(up(y))));
        let (bottom, top) = (cubes[0].clone()?, cubes[4].clone()?);
        scene.run(3.0)?;
        let (place, mut loaded) = (scene.position(top)?, earth(trial)?);
        loaded.load(&scene.save().neutral())?;
        trial.count(format!("sleepers {name}"), loaded.sleepers(), sleepers);
        trial.within(format!("force {name}"), loaded.contact_force(bottom)?.y, 10.0 * G, 0.25, "N");
        let speeds = loaded.trace(2.0, |scene| Ok(scene.velocity(top)?.length()))?;
        trial.small(format!("speed {name}"), greatest(speeds), 0.02, "m/s");
        trial.vector(format!("place {name}"), loaded.position(top)?, place, 0.002, "m");
        trial.equal(format!("events {name}"), loaded.take_log(), Default::default());
        loaded.remove_body(bottom)?;
        loaded.run(2.0)?;
        trial.near(format!("fall {name}"), loaded.position(top)?.y, 3.5, 2.0 * REST, "m");
    }
    Ok(())
}

fn load_asleep_aloft(trial: &Trial) -> Fallible {
    let (mut scene, mut loaded) = (earth(trial)?, earth(trial)?);
    let body = scene.add_body(block(up(3.0)))?;
    // A pendulum, which is held level.
    let bob = scene.add_body(dynamic(sphere(0.2), Vec3::new(5.0, 3.5, 0.0)))?;
    scene.add_joint(JointDef::ball(Attachment::World, bob, Vec3::new(4.0, 3.5, 0.0)))?;
    for body in [body, bob] {
        scene.body_mut(body)?.sleep();
    }
    // A loaded world warms up with steps as long as the last.
    scene.step(0.25)?;
    loaded.load(&scene.save().neutral())?;
    loaded.run(0.5)?;
    trial.count("sleepers", loaded.sleepers(), 2);
    for (name, body) in [("block", body), ("pendulum", bob)] {
        loaded.body_mut(body)?.wake();
        loaded.step(DT)?;
        let (height, expected) = (loaded.position(body)?.y, 3.5 - 0.5 * G * DT * DT);
        trial.near(format!("height of the {name}"), height, expected, 0.001, "m");
    }
    Ok(())
}

fn load_in_play(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let (mut sample, mut open) = (SampleScene::new(&mut *scene)?, std::collections::HashSet::new());
    let (mut unpaired, mut changed) = (0, 0);
    for frame in 0..200 {
        if frame % 30 == 25 {
            let (save, hash) = (scene.save().neutral(), scene.state_hash());
            scene.load(&save)?;
            changed += usize::from(scene.state_hash() != hash);
        }
        sample.command(&mut *scene, frame)?;
        scene.step(DT)?;
        for event in scene.contact_events() {
            let pair = (event.first.collider, event.second.collider);
            unpaired += usize::from(!match event.kind {
                ContactEventKind::Began(_) => open.insert(pair),
                ContactEventKind::Ended => open.remove(&pair),
                _ => open.contains(&pair),
            });
        }
    }
    trial.count("loads that changed the state", changed, 0);
    trial.count("unpaired events", unpaired, 0);
    trial.count("contacts", scene.contacts().count(), open.len());
    let gaps = scene.contacts().map(|it| least(it.points().iter().map(|point| point.separation)));
    trial.holds("no stale contact", greatest(gaps) < 0.1);
    trial.within("turns of the hinge", scene.angle(sample.hinge)?, 8.0 * 200.0 * DT, 0.02, "rad");
    trial.holds("the stack sleeps", scene.body(sample.stack[0])?.is_sleeping());
    Ok(())
}
