//! Bodies that the game moves.

use crate::scenarios::helpers::*;

scenarios! { "kinematic" in "kinematic.rs":
    Contract by_velocity "A kinematic body keeps its velocity, whatever gravity or a hit does.",
    Contract to_a_target "It reaches a target exactly, in one step, and stays there.",
    Contract carries "A platform carries its load along, whether driven by velocity or to targets.",
    Contract lift "A lift takes its load up and down, which feels m (g + a).",
    Contract turntable "A turntable takes its load round, and turns it.",
    Contract no_creep "A load stays in its place on a deck that turns for a long time, driven or on a hinge.",
    Contract mixed_cargo "A small box rests on a fast deck, whatever else tumbles or hangs there.",
    Contract pushes "A kinematic blade pushes a heavy crate ahead of it.",
}

/// A platform whose top is at y = 0, with a block that has fallen asleep on it.
fn loaded_platform(trial: &Trial, base: Vec3) -> Fallible<(Scene, BodyId, BodyId)> {
    let mut scene = earth(trial)?;
    let platform =
        scene.add_body(kinematic(cuboid(8.0, 1.0, 8.0).position(up(-0.5)), Vec3::ZERO))?;
    let load = scene.add_body(block(base))?;
    scene.settle()?;
    Ok((scene, platform, load))
}

fn mixed_cargo(trial: &Trial) -> Fallible {
    for velocity in [up(10.0), Vec3::new(20.0, -5.0, 0.0)] {
        let mut scene = earth(trial)?;
        let wall = cuboid(0.2, 2.0, 8.0).position(Vec3::new(-3.0, 1.0, 0.0));
        let deck = kinematic(cuboid(8.0, 1.0, 8.0).position(up(-0.5)), Vec3::ZERO).collider(wall);
        let deck = scene.add_body(deck.linear_velocity(velocity))?;
        let place = Vec3::new(3.0, 0.025, 3.0);
        let cargo = scene.add_body(dynamic(cube(0.05), place).linear_velocity(velocity))?;
        scene.add_body(block(Vec3::X * -2.0).linear_velocity(velocity - Vec3::X * 4.0))?;
        let mut holder = deck;
        for (height, mass) in [(3.5, 0.5), (2.5, 100.0)] {
            let link = scene.add_body(
                dynamic(sphere(0.2), up(height)).mass(mass).linear_velocity(velocity + Vec3::Z),
            )?;
            scene.add_joint(JointDef::ball(holder, link, up(height + 0.5)))?;
            holder = link;
        }
        let errors = scene
            .trace(2.0, |it| Ok((it.position(cargo)? - it.position(deck)?).distance(place)))?;
        trial.small(format!("shift at {velocity}"), greatest(errors), 0.002, "m");
    }
    Ok(())
}

fn by_velocity(trial: &Trial) -> Fallible {
    let velocity = Vec3::new(1.0, 0.5, 0.0);
    let mut scene = earth(trial)?;
    let body = kinematic(cube(2.0), Vec3::ZERO).linear_velocity(velocity).angular_velocity(up(0.5));
    let body = scene.add_body(body)?;
    scene.add_body(dynamic(sphere(0.5), up(2.5)).mass(1e5))?;
    scene.run(2.0)?;
    trial.holds("a boulder hits it", !scene.log().contacts.is_empty());
    trial.vector("position", scene.position(body)?, 2.0 * velocity, 1e-4, "m");
    let turned = Quat::from_rotation_y(1.0);
    trial.small("error in rotation", degrees_between(scene.rotation(body)?, turned), 0.01, "°");
    Ok(())
}

fn to_a_target(trial: &Trial) -> Fallible {
    let target = Pose::new(Vec3::new(0.1, 0.2, -0.3), Quat::from_rotation_x(0.1));
    let mut scene = earth(trial)?;
    let body = scene.add_body(kinematic(cube(1.0), Vec3::ZERO))?;
    scene.body_mut(body)?.move_to(target)?;
    trial.vector("position before the step", scene.position(body)?, Vec3::ZERO, 0.0, "m");
    scene.step(DT)?;
    trial.equal("it is at the target", scene.body(body)?.pose(), target);
    trial.vector("velocity on the way", scene.velocity(body)?, target.position / DT, 1e-3, "m/s");
    trial.vector("spin on the way", scene.spin(body)?, Vec3::X * 0.1 / DT, 1e-3, "rad/s");
    scene.run(0.5)?;
    trial.equal("it stays there", scene.body(body)?.pose(), target);
    trial.small("speed afterwards", scene.velocity(body)?.length(), 0.0, "m/s");
    Ok(())
}

/// The load slips by v² / 2μg while friction brings it up to speed. A platform that is slower than
/// the sleep speed must not leave its load behind either.
fn carries(trial: &Trial) -> Fallible {
    for (name, speed, targets) in
        [("by velocity", 1.0, false), ("to targets", 1.0, true), ("slowly", 0.03, false)]
    {
        let (mut scene, platform, load) = loaded_platform(trial, Vec3::ZERO)?;
        let line = Vec3::new(0.8, 0.0, 0.6);
        scene.body_mut(platform)?.set_linear_velocity(line * speed)?;
        for step in 1..=180 {
            if targets {
                scene.body_mut(platform)?.move_to((line * speed * DT * step as f32).into())?;
            }
            scene.step(DT)?;
        }
        let travel = 3.0 * speed - speed * speed / (2.0 * 0.5 * G);
        trial.vector(
            format!("position when carried {name}"),
            scene.position(load)?,
            line * travel + up(0.5),
            0.02,
            "m",
        );
    }
    Ok(())
}

fn lift(trial: &Trial) -> Fallible {
    for (name, acceleration) in [("up", 2.0), ("down", -2.0)] {
        let (mut scene, lift, load) = loaded_platform(trial, Vec3::ZERO)?;
        for step in 1..=90 {
            scene.body_mut(lift)?.set_linear_velocity(up(acceleration * DT * step as f32))?;
            scene.step(DT)?;
        }
        let above = scene.position(load)?.y - scene.position(lift)?.y;
        trial.near(format!("height above the lift going {name}"), above, 0.5, REST, "m");
        let weight = 10.0 * (G + acceleration);
        trial.within(
            format!("weight going {name}"),
            scene.contact_force(load)?.y,
            weight,
            0.02,
            "N",
        );
        trial.equal(format!("one contact going {name}"), &*scene.log().contact_sequence(), "B");
    }
    Ok(())
}

fn turntable(trial: &Trial) -> Fallible {
    let (mut scene, table, load) = loaded_platform(trial, Vec3::X * 2.0)?;
    scene.body_mut(table)?.set_angular_velocity(up(0.5))?;
    scene.run(1.0)?;
    let seat = |scene: &Scene| -> Fallible<Pose> {
        Ok(scene.body(load)?.pose().relative_to(&scene.body(table)?.pose()))
    };
    let start = seat(&scene)?;
    scene.run(3.0)?;
    let end = seat(&scene)?;
    trial.small("creep on the table", end.position.distance(start.position), 0.03, "m");
    trial.small("twist on the table", degrees_between(end.rotation, start.rotation), 1.0, "°");
    Ok(())
}

fn pushes(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    scene.add_body(floor())?;
    let cargo = scene.add_body(block(Vec3::ZERO).mass(1000.0))?;
    scene.settle()?;
    // A blade with friction could bear any share of the crate's weight.
    let slick = friction(0.0).friction_rule(MixRule::Minimum);
    let blade = kinematic(cuboid(0.2, 0.8, 3.0).material(slick), Vec3::new(-1.0, 0.5, 0.0));
    let blade = scene.add_body(blade.linear_velocity(Vec3::X))?;
    scene.run(2.0)?;
    trial.vector(
        "crate's place at the blade",
        scene.position(cargo)? - scene.position(blade)?,
        Vec3::X * 0.6,
        0.02,
        "m",
    );
    trial.within("force on the blade", -scene.contact_force(blade)?.x, 0.5 * 1000.0 * G, 0.05, "N");
    Ok(())
}

/// At 0.9 rad/s and 4 m out, the load needs `ω² r / g = 0.33` of friction, and has 1.
fn no_creep(trial: &Trial) -> Fallible {
    let (spin, start) = (up(0.9), Vec3::new(4.0, 0.5, 0.0));
    for (name, def) in [("kinematic", BodyDef::kinematic()), ("hinged", BodyDef::dynamic())] {
        let mut scene = sleepless(trial)?;
        let deck = def.collider(cuboid(12.0, 1.0, 12.0).position(up(-0.5)).friction(1.0)).mass(1e4);
        let deck = scene.add_body(deck.angular_velocity(spin))?;
        scene.add_joint(JointDef::hinge(Attachment::World, deck, Vec3::ZERO, Vec3::Y))?;
        let load = dynamic(cube(1.0).friction(1.0), start).mass(100.0).angular_velocity(spin);
        let load = scene.add_body(load.linear_velocity(spin.cross(start)))?;
        scene.run(15.0)?;
        let place = scene.body(deck)?.pose().inverse_transform_point(scene.position(load)?);
        trial.vector(format!("its place on a {name} deck"), place, start, 0.05, "m");
    }
    Ok(())
}
