//! Dominance and speed caps.

use crate::scenarios::helpers::*;

scenarios! { "dominance" in "dominance.rs":
    Contract unmoved "A body a hundred times as heavy bounces off a dominant one, which does not stir.",
    Contract ploughs "A dominant body sweeps a row of heavier ones along, and loses no speed.",
    Contract carries "A dominant body carries a load, and does not feel its weight.",
    Contract equals "Bodies of one dominance push each other as usual, and a change counts at once.",
    Contract crushes "A dominant body that lands on debris reaches the floor, and shoots nothing away.",
    Contract character "Debris neither knocks a character back nor stops it.",
    Contract caps "A capped body is no faster than its caps, whatever speeds it up.",
    Contract caps_when_lost "A body that is knocked out of the world's bounds still keeps to its caps.",
}

fn unmoved(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    let hero = scene.add_body(dynamic(cube(1.0).material(bouncy(0.5)), Vec3::ZERO).mass(1.0))?;
    let boulder = dynamic(sphere(0.3).material(bouncy(0.5)), Vec3::new(-2.0, 0.2, 0.0)).mass(100.0);
    let boulder = scene.add_body(boulder.dominance(-1).linear_velocity(Vec3::X * 8.0))?;
    trial.within("impulse", scene.await_impact()?.impulse, 1200.0, 0.05, "N·s");
    scene.run(0.3)?;
    trial.small(
        "speed of the dominant body",
        scene.velocity(hero)?.length() + scene.spin(hero)?.length(),
        1e-6,
        "m/s",
    );
    trial.vector("velocity of the other", scene.velocity(boulder)?, Vec3::X * -4.0, 0.1, "m/s");
    Ok(())
}

fn ploughs(trial: &Trial) -> Fallible {
    for speed in [1.0, 20.0] {
        let mut scene = space(trial)?;
        let plough = block(Vec3::X * -2.0).dominance(1).linear_velocity(Vec3::X * speed);
        let plough = scene.add_body(plough)?;
        let row =
            [0.0, 0.9, 1.8].map(|x| scene.add_body(dynamic(cube(0.8), Vec3::new(x, 0.5, 0.0))));
        scene.run(2.0)?;
        trial.vector(
            format!("velocity at {speed} m/s"),
            scene.velocity(plough)?,
            Vec3::X * speed,
            1e-4,
            "m/s",
        );
        for (at, load) in row.into_iter().enumerate() {
            let lead = scene.position(load?)?.x - scene.position(plough)?.x;
            trial.holds(
                format!("crate {at} is ahead at {speed} m/s"),
                lead > 0.85 + 0.78 * at as f32,
            );
        }
    }
    Ok(())
}

fn carries(trial: &Trial) -> Fallible {
    for velocity in [Vec3::new(2.0, 0.5, 0.0), Vec3::new(0.0, -1.0, 1.0), Vec3::ZERO] {
        let mut scene = earth(trial)?;
        let raft = dynamic(cuboid(6.0, 0.4, 6.0), up(-0.2)).mass(1.0).gravity_scale(0.0);
        let raft = scene.add_body(raft.dominance(3).linear_velocity(velocity))?;
        let load = scene.add_body(block(Vec3::X))?;
        scene.run(2.0)?;
        trial.vector(
            format!("velocity of the raft at {velocity}"),
            scene.velocity(raft)?,
            velocity,
            1e-4,
            "m/s",
        );
        trial.vector(
            format!("velocity of the load at {velocity}"),
            scene.velocity(load)?,
            velocity,
            0.02,
            "m/s",
        );
        trial.near(
            format!("its height at {velocity}"),
            scene.position(load)?.y - scene.position(raft)?.y,
            0.7,
            REST,
            "m",
        );
        trial.within(
            format!("force on it at {velocity}"),
            scene.contact_force(load)?.y,
            10.0 * G,
            0.05,
            "N",
        );
        trial.count(
            format!("sleepers at {velocity}"),
            scene.sleepers(),
            if velocity == Vec3::ZERO { 2 } else { 0 },
        );
    }
    Ok(())
}

fn equals(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    let pusher =
        scene.add_body(block(Vec3::X * -2.0).dominance(5).linear_velocity(Vec3::X * 2.0))?;
    let pushed = scene.add_body(block(Vec3::ZERO).dominance(5))?;
    scene.run(1.0)?;
    trial.near("speed among equals", scene.velocity(pusher)?.x, 1.0, 0.02, "m/s");
    scene.body_mut(pusher)?.apply_force(Vec3::X * (10.0 / DT))?;
    scene.body_mut(pusher)?.set_dominance(6)?;
    scene.run(0.5)?;
    trial.near("speed after a push", scene.velocity(pusher)?.x, 2.0, 0.02, "m/s");
    trial.near("speed of the other", scene.velocity(pushed)?.x, 2.0, 0.1, "m/s");
    Ok(())
}

fn crushes(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    scene.add_body(floor())?;
    let shapes = each_shape(0.1).into_iter().zip(0..);
    let debris =
        shapes.map(|((_, shape), at)| dynamic(shape, Vec3::new(0.6 * at as f32 - 1.2, 0.1, 0.0)));
    // Undamped, a round piece may roll for ever, and keep what it touches awake.
    let debris = debris.map(|def| def.dominance(-1).angular_damping(5.0));
    let debris = debris.map(|def| scene.add_body(def)).collect::<Result<Vec<_>, _>>()?;
    let slab = scene.add_body(dynamic(cuboid(4.0, 1.0, 4.0), up(1.0)))?;
    let speeds = scene.trace(3.0, |scene| {
        Ok(greatest(debris.iter().map(|&it| scene.velocity(it).map_or(f32::NAN, Vec3::length))))
    })?;
    trial.near("height of the slab", scene.position(slab)?.y, 0.5, REST, "m");
    trial.small("greatest speed of the debris", greatest(speeds), 10.0, "m/s");
    let lowest = least(debris.iter().map(|&it| scene.position(it).map_or(f32::NAN, |it| it.y)));
    trial.near("least height of the debris", lowest, 0.1, REST, "m");
    trial.holds("the slab sleeps", scene.body(slab)?.is_sleeping());
    Ok(())
}

fn character(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    scene.add_body(floor())?;
    let walker = scene.add_character(CharacterDef::capsule(0.3, 1.8))?;
    let hero = scene.character(walker)?.body();
    let boulder = dynamic(sphere(0.5), Vec3::new(-2.0, 1.0, 0.0)).dominance(-1);
    let boulder = scene.add_body(boulder.linear_velocity(Vec3::X * 10.0))?;
    scene.run(1.0)?;
    trial.small("way of the character", scene.position(hero)?.x, 0.02, "m");
    trial.holds("the boulder has not passed", scene.position(boulder)?.x < 0.0);
    scene.character_mut(walker)?.set_walk(Vec3::X * -2.0)?;
    scene.run(1.0)?;
    trial.near("way that it walks into the boulder", scene.position(hero)?.x, -2.0, 0.1, "m");
    Ok(())
}

fn caps(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let capped = block(Vec3::ZERO).max_linear_speed(5.0).max_angular_speed(2.0);
    let body = scene.add_body(capped.angular_velocity(up(9.0)))?;
    trial.vector("spin at the start", scene.spin(body)?, up(2.0), 1e-5, "rad/s");
    scene.run(2.0)?;
    let height = scene.position(body)?.y;
    scene.run(1.0)?;
    trial.vector("velocity in a fall", scene.velocity(body)?, up(-5.0), 1e-4, "m/s");
    trial.near("fall in a second", height - scene.position(body)?.y, 5.0, 0.01, "m");
    let rotation = scene.rotation(body)?;
    for _ in 0..30 {
        scene.body_mut(body)?.apply_torque(up(1000.0))?;
        scene.step(DT)?;
    }
    let turn = degrees_between(rotation, scene.rotation(body)?).to_radians();
    trial.near("turn in half a second under a torque", turn, 1.0, 0.01, "rad");
    scene.body_mut(body)?.apply_impulse(Vec3::X * 1e4)?;
    trial.near("speed after an impulse", scene.velocity(body)?.length(), 5.0, 1e-4, "m/s");
    scene.body_mut(body)?.set_max_linear_speed(None)?;
    scene.run(1.0)?;
    trial.near("speed of fall with no cap", scene.velocity(body)?.y, -G, 0.05, "m/s");
    Ok(())
}

/// A blow off its centre would spin it at about 20 rad/s, in the step in which it leaves.
fn caps_when_lost(trial: &Trial) -> Fallible {
    let bounds = Aabb::new(Vec3::splat(-10.0), Vec3::new(0.001, 10.0, 10.0));
    let mut scene = trial.scene(WorldDef::default().gravity(Vec3::ZERO).bounds(bounds))?;
    let body = scene.add_body(dynamic(cube(1.0), Vec3::ZERO).max_angular_speed(2.0))?;
    let ram = BodyDef::kinematic().collider(sphere(0.1)).position(Vec3::new(-0.6, 0.4, 0.0));
    scene.add_body(ram.linear_velocity(Vec3::X * 15.0))?;
    scene.run_until("it is lost", 1.0, |scene| Ok(!scene.body(body)?.is_enabled()))?;
    trial.near("its spin", scene.spin(body)?.length(), 2.0, 1e-4, "rad/s");
    Ok(())
}
