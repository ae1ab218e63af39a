//! The fixed-step driver.

use crate::scenarios::helpers::*;

scenarios! { "loop" in "game_loop.rs":
    Contract smooth "Whatever the frames, a body is drawn on its path, exactly one step behind, and a teleport is not smeared.",
    Contract same_steps "Long and short frames give the bits and the events of plain steps.",
    Contract redrawn "A game that redraws the moved bodies of each frame shows every body where it is.",
    Contract stall "After a stall it takes no more than its limit of steps, and owes nothing.",
}

const FRAMES: [f32; 7] = [0.004, 0.021, 0.0, 0.05, 0.0167, 0.009, 0.07];

fn smooth(trial: &Trial) -> Fallible {
    let (mut scene, mut clock, mut time) = (space(trial)?, FixedStep::new(DT)?, 0.0);
    let body =
        scene.add_body(block(up(-0.5)).linear_velocity(Vec3::X * 6.0).angular_velocity(up(2.0)))?;
    let (mut off, mut turned) = (Vec::new(), Vec::new());
    for frame in FRAMES.into_iter().cycle().take(40) {
        clock.advance(&mut *scene, frame)?;
        time += frame;
        let (pose, shown) = (clock.pose(&*scene, body)?, (time - DT).max(0.0));
        off.push(pose.position.distance(Vec3::X * 6.0 * shown));
        turned.push(degrees_between(pose.rotation, Quat::from_rotation_y(2.0 * shown)));
    }
    trial.small("distance from the path", greatest(off), 0.001, "m");
    trial.small("error of rotation", greatest(turned), 0.1, "°");
    scene.body_mut(body)?.set_position(up(50.0))?;
    trial.equal("place after a teleport", clock.pose(&*scene, body)?.position, up(50.0));
    Ok(())
}

fn same_steps(trial: &Trial) -> Fallible {
    let (mut framed, mut plain) = (earth(trial)?, earth(trial)?);
    for scene in [&mut framed, &mut plain] {
        scene.add_body(floor())?;
        pile(scene, 10)?;
    }
    let (mut clock, mut events, mut calls) = (FixedStep::new(DT)?, Vec::new(), 0);
    for frame in FRAMES.into_iter().cycle().take(70) {
        clock.advance_with(&mut *framed, frame, |_| {
            calls += 1;
            plain.step(DT)
        })?;
        events.extend_from_slice(clock.contact_events());
    }
    trial.count("steps", calls, (10.0 * FRAMES.iter().sum::<f32>() / DT) as usize);
    trial.holds("equal states", framed.state_bits() == plain.state_bits());
    trial.holds("equal events", events.len() > 10 && events == plain.log().contacts);
    Ok(())
}

fn redrawn(trial: &Trial) -> Fallible {
    let (mut scene, mut clock, mut stale) = (earth(trial)?, FixedStep::new(DT)?, 0);
    scene.add_body(floor())?;
    let body = scene.add_body(block(up(0.5)))?;
    let mut shown = clock.pose(&*scene, body)?;
    for frame in FRAMES.into_iter().cycle().take(100) {
        clock.advance(&mut *scene, frame)?;
        if clock.moved_bodies() == [body] {
            shown = clock.pose(&*scene, body)?;
        }
        stale += usize::from(shown != clock.pose(&*scene, body)?);
    }
    trial.count("frames with a stale pose", stale, 0);
    trial.count("moved bodies once it sleeps", clock.moved_bodies().len(), 0);
    Ok(())
}

fn stall(trial: &Trial) -> Fallible {
    let (mut scene, mut clock) = (space(trial)?, FixedStep::new(DT)?.max_steps(4)?);
    trial.equal("steps after 10 s", clock.advance(&mut *scene, 10.0)?, 4);
    trial.near("time dropped", clock.dropped_time(), 10.0 - 4.0 * DT, DT, "s");
    trial.equal("steps in the next frame", clock.advance(&mut *scene, DT)?, 1);
    trial.equal(
        "a frame of NaN",
        refused_field(clock.advance(&mut *scene, f32::NAN)),
        "frame_time",
    );
    Ok(())
}
