//! Bodies at rest on each other. Sleep is off, so that it hides nothing.

use physics_api::SLEEP_SPEED;

use crate::scenarios::helpers::*;

scenarios! { "resting" in "resting.rs":
    Contract on_fixed_shapes "Every shape rests on every fixed shape, which bears its weight.",
    Contract on_dynamic_shapes "Every shape rests on every dynamic shape, which bears its weight.",
    Contract compound "A table stands on its four legs, and a ball rests on its top.",
    Contract varying_step "A stack stays at rest, and a fall keeps time, when dt changes every step.",
    Fidelity lands_flat "A box and a capsule that are dropped askew come to lie flat.",
    Fidelity groove "A ball in a groove presses on each side with m g / 2 cos θ.",
    Fidelity tower "A tower of ten cubes stands straight.",
    Fidelity pyramid "A pyramid of 21 cubes stays as it was built.",
    Contract half_bricks "A small half brick stays on a whole one that it is flush with, at any place and heading.",
    Fidelity heavy_on_light "A cube bears one that is many times heavier.",
    Fidelity sizes "Dice and boulders rest as crates do.",
}

fn every_pair(trial: &Trial, lower_kind: BodyKind) -> Fallible {
    for (lower_name, lower) in each_shape(0.5) {
        for (upper_name, upper) in each_shape(0.25) {
            let hold = |body| if lower_name == "box" { body } else { guided(body) };
            let mut scene = sleepless(trial)?;
            scene.add_body(floor())?;
            let lower = BodyDef::new(lower_kind).collider(lower.clone()).position(up(0.5));
            scene.add_body(hold(lower.mass(10.0)))?;
            let upper = scene.add_body(hold(dynamic(upper, up(1.27)).mass(10.0)))?;
            scene.run(1.0)?;
            let speeds = scene.trace(1.0, |scene| Ok(scene.velocity(upper)?.length()))?;

            let pair = format!("{upper_name} on a {lower_name}");
            trial.vector(
                format!("position of a {pair}"),
                scene.position(upper)?,
                up(1.25),
                REST,
                "m",
            );
            trial.small(format!("jitter of a {pair}"), greatest(speeds), 0.2 * SLEEP_SPEED, "m/s");
            trial.within(
                format!("force of a {pair}"),
                scene.contact_force(upper)?.y,
                10.0 * G,
                0.02,
                "N",
            );
        }
    }
    Ok(())
}

fn on_fixed_shapes(trial: &Trial) -> Fallible {
    every_pair(trial, BodyKind::Fixed)
}

fn on_dynamic_shapes(trial: &Trial) -> Fallible {
    every_pair(trial, BodyKind::Dynamic)
}

fn compound(trial: &Trial) -> Fallible {
    let mut scene = sleepless(trial)?;
    let floor = scene.add_body(floor())?;
    let mut table = dynamic(cuboid(2.0, 0.1, 1.0).position(up(0.75)), up(0.02)).mass(30.0);
    for (x, z) in [(-0.9, -0.4), (-0.9, 0.4), (0.9, -0.4), (0.9, 0.4)] {
        table = table.collider(capsule(0.05, 0.6).position(Vec3::new(x, 0.35, z)));
    }
    let table = scene.add_body(table.rotation(Quat::from_rotation_y(0.5)))?;
    let ball = scene.add_body(dynamic(sphere(0.2), up(1.05)).mass(5.0))?;
    scene.run(2.0)?;

    trial.vector("table's position", scene.position(table)?, Vec3::ZERO, REST, "m");
    trial.near("ball's height", scene.position(ball)?.y, 1.0, REST, "m");
    trial.count("legs on the floor", scene.body(floor)?.contacts().count(), 4);
    trial.within("load on the floor", -scene.contact_force(floor)?.y, 35.0 * G, 0.02, "N");
    Ok(())
}

fn stack(scene: &mut Scene, height: usize) -> Fallible<Vec<BodyId>> {
    scene.add_body(floor())?;
    (0..height).map(|level| Ok(scene.add_body(block(up(level as f32)))?)).collect()
}

fn varying_step(trial: &Trial) -> Fallible {
    let mut scene = sleepless(trial)?;
    let top = stack(&mut scene, 3)?[2];
    scene.run(1.0)?;
    scene.take_log();
    let stone = scene.add_body(dynamic(sphere(0.5), Vec3::X * 100.0))?;
    let (mut time, mut heights) = (0.0, Vec::new());
    for rate in [60.0, 144.0, 30.0, 240.0, 45.0, 90.0, 50.0].into_iter().cycle().take(140) {
        scene.step(1.0 / rate)?;
        time += 1.0 / rate;
        heights.push(scene.position(top)?.y);
    }
    trial.small("bobbing of the top cube", greatest(heights.clone()) - least(heights), REST, "m");
    trial.vector("its position", scene.position(top)?, up(2.5), 2.0 * REST, "m");
    trial.count("contact events", scene.log().contacts.len(), 0);
    trial.within("speed of a falling stone", -scene.velocity(stone)?.y, G * time, 1e-3, "m/s");
    Ok(())
}

fn lands_flat(trial: &Trial) -> Fallible {
    for (name, shape) in [("box", cube(0.5)), ("capsule", capsule(0.25, 1.0))] {
        let mut scene = sleepless(trial)?;
        scene.add_body(floor())?;
        let body = scene.add_body(dynamic(shape, up(1.5)).rotation(askew()))?;
        scene.run(4.0)?;
        trial.near(format!("height of a {name}"), scene.position(body)?.y, 0.25, REST, "m");
        trial.small(format!("vertical speed of a {name}"), scene.velocity(body)?.y, 0.01, "m/s");
    }
    Ok(())
}

fn groove(trial: &Trial) -> Fallible {
    let (angle, radius) = (PI / 6.0, 0.5);
    let mut scene = sleepless(trial)?;
    for side in [-angle, angle] {
        scene.add_body(floor_of(friction(0.0)).rotation(Quat::from_rotation_z(side)))?;
    }
    let seat = up(radius / angle.cos());
    let ball = scene.add_body(dynamic(sphere(radius).friction(0.0), seat + up(0.02)).mass(10.0))?;
    scene.run(2.0)?;

    trial.vector("position", scene.position(ball)?, seat, REST, "m");
    trial.count("contacts", scene.contacts().count(), 2);
    for (side, contact) in scene.contacts().enumerate() {
        let expected = 10.0 * G / (2.0 * angle.cos());
        trial.within(
            format!("force from side {side}"),
            contact.force().length(),
            expected,
            0.02,
            "N",
        );
    }
    Ok(())
}

/// Each of the ten contacts may penetrate by half a centimetre.
fn tower(trial: &Trial) -> Fallible {
    let mut scene = sleepless(trial)?;
    let cubes = stack(&mut scene, 10)?;
    scene.run(8.0)?;
    let top = scene.position(cubes[9])?;
    trial.small("sinking of the top", 9.5 - top.y, 0.05, "m");
    trial.small("lean of the top", top.with_y(0.0).length(), 0.05, "m");
    trial.small("speed of the top", scene.velocity(cubes[9])?.length(), SLEEP_SPEED, "m/s");
    Ok(())
}

fn pyramid(trial: &Trial) -> Fallible {
    let mut scene = sleepless(trial)?;
    let floor = scene.add_body(floor())?;
    let mut cubes = Vec::new();
    for row in 0..6 {
        for column in 0..6 - row {
            let base = Vec3::new(1.05 * (column as f32 + 0.5 * row as f32), row as f32, 0.0);
            cubes.push((scene.add_body(block(base))?, base + up(0.5)));
        }
    }
    scene.run(3.0)?;
    let shifts = cubes.iter().map(|&(cube, start)| Ok(scene.position(cube)?.distance(start)));
    trial.small("greatest shift", greatest(shifts.collect::<Fallible<Vec<_>>>()?), 0.03, "m");
    trial.within("load on the floor", -scene.contact_force(floor)?.y, 210.0 * G, 0.02, "N");
    Ok(())
}

fn heavy_on_light(trial: &Trial) -> Fallible {
    for (ratio, tolerance) in [(10.0, REST), (100.0, 0.05)] {
        let mut scene = sleepless(trial)?;
        let cubes = stack(&mut scene, 2)?;
        scene.body_mut(cubes[1])?.set_mass(10.0 * ratio)?;
        scene.run(4.0)?;
        trial.vector(
            format!("position at {ratio} to 1"),
            scene.position(cubes[1])?,
            up(1.5),
            tolerance,
            "m",
        );
    }
    Ok(())
}

fn sizes(trial: &Trial) -> Fallible {
    for side in [0.02, 0.2, 20.0] {
        let mut scene = sleepless(trial)?;
        scene.add_body(floor())?;
        let body = scene.add_body(dynamic(cube(side), up(0.5 * side + 0.1)))?;
        scene.run(2.0)?;
        let tolerance = REST.min(0.1 * side);
        trial.near(
            format!("height of a {side} m cube"),
            scene.position(body)?.y,
            0.5 * side,
            tolerance,
            "m",
        );
        trial.small(
            format!("speed of a {side} m cube"),
            scene.velocity(body)?.length(),
            0.01,
            "m/s",
        );
    }
    Ok(())
}

/// Three of its sides are flush, so rounding decides how its face is clipped.
fn half_bricks(trial: &Trial) -> Fallible {
    let (mut scene, side, mut halves) = (sleepless(trial)?, 0.02, Vec::new());
    scene.add_body(floor())?;
    for number in 0..200_u8 {
        let place = Vec3::new(f32::from(number % 20), 0.0, f32::from(number / 20)) * 0.37;
        let heading = Quat::from_rotation_y(f32::from(number));
        let mut lay = |length: f32, center: Vec3| {
            let brick = cuboid(length, side, 0.75 * side);
            scene.add_body(dynamic(brick, place + heading * center).rotation(heading))
        };
        lay(side, up(0.5 * side))?;
        halves.push(lay(0.5 * side, Vec3::new(0.25, 1.5, 0.0) * side)?);
    }
    scene.run(1.0)?;
    let heights = halves.iter().map(|&half| scene.position(half)).collect::<Result<Vec<_>, _>>()?;
    trial.count("fallen", heights.iter().filter(|it| it.y < 1.4 * side).count(), 0);
    Ok(())
}
