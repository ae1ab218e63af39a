//! Fixed and ball joints, and what all joints share.

use crate::scenarios::helpers::*;

scenarios! { "joints" in "joints.rs":
    Contract weld "A fixed joint holds a body out from the world or from another body, as it stood.",
    Contract distant_weld "A fixed joint holds as well far from the origin of what it holds on to.",
    Contract ball "A ball joint holds its point and leaves every turn free.",
    Contract frames "A joint between two frames pulls them together.",
    Contract collide_only_if_asked "Jointed bodies pass through each other unless asked to collide.",
    Contract added_while_touching "A new joint ends the contact that it forbids, and its removal brings it back.",
    Contract removed_with_body "Removing a body removes its joints, and frees what hung from it.",
    Contract idle_while_disabled "A joint is idle while a side is disabled or neither is dynamic, and then acts again.",
    Fidelity welded_pair "Two welded bodies answer a blow as one rigid body.",
    Fidelity chain "A chain of ten links swings without parting, and hangs at its length.",
}

fn weld(trial: &Trial) -> Fallible {
    for (name, holder) in [
        ("the world", None),
        ("a fixed body", Some(BodyDef::fixed())),
        ("a kinematic body", Some(BodyDef::kinematic())),
    ] {
        let mut scene = sleepless(trial)?;
        let holder = holder.map(|def| scene.add_body(def.rotation(askew()))).transpose()?;
        let beam = dynamic(cuboid(1.0, 0.4, 0.4).position(Vec3::X * 0.5), up(1.0));
        let beam = scene.add_body(beam.rotation(askew()))?;
        scene
            .add_joint(JointDef::fixed(holder.map_or(Attachment::World, Attachment::Body), beam))?;
        scene.run(2.0)?;
        trial.vector(format!("position on {name}"), scene.position(beam)?, up(1.0), REST, "m");
        trial.small(
            format!("sag on {name}"),
            degrees_between(scene.rotation(beam)?, askew()),
            1.0,
            "°",
        );
    }
    Ok(())
}

fn distant_weld(trial: &Trial) -> Fallible {
    let place = Vec3::new(0.0, 1.0, -40.0);
    for (name, holder) in [("the world", None), ("a fixed body", Some(BodyDef::fixed()))] {
        let mut scene = sleepless(trial)?;
        let holder = holder.map(|def| scene.add_body(def)).transpose()?;
        let pole = scene.add_body(dynamic(cuboid(8.0, 0.15, 0.15), place))?;
        scene
            .add_joint(JointDef::fixed(holder.map_or(Attachment::World, Attachment::Body), pole))?;
        scene.run(2.0)?;
        trial.vector(format!("position on {name}"), scene.position(pole)?, place, REST, "m");
    }

    // With the body named first, the anchor is at the floor's origin, so the joint bears the moment
    // of its weight.
    let mut scene = sleepless(trial)?;
    let floor = scene.add_body(BodyDef::fixed())?;
    let bead = scene.add_body(dynamic(sphere(0.03), place).mass(0.5))?;
    let weld = scene.add_joint(JointDef::fixed(bead, floor))?;
    scene.run(2.0)?;
    trial.vector("position of a bead", scene.position(bead)?, place, REST, "m");
    let moment = place.cross(up(-0.5 * G));
    trial.vector(
        "its moment",
        scene.joint(weld)?.reaction()?.torque,
        moment,
        0.02 * moment.length(),
        "N·m",
    );
    Ok(())
}

fn ball(trial: &Trial) -> Fallible {
    let spin = Vec3::new(1.0, -2.0, 3.0);
    let mut scene = sleepless(trial)?;
    let globe = scene.add_body(dynamic(sphere(0.5), up(2.0)).angular_velocity(spin))?;
    scene.add_joint(JointDef::ball(globe, Attachment::World, up(2.0)))?;
    let bob = dynamic(sphere(0.2), Vec3::new(5.0, 0.0, 0.0)).linear_velocity(Vec3::Z * 2.0);
    let bob = scene.add_body(bob)?;
    let pivot = Vec3::X * 4.0;
    scene.add_joint(JointDef::ball(Attachment::World, bob, pivot))?;
    let path = scene.trace(2.0, |scene| scene.position(bob))?;

    trial.vector("position of a globe", scene.position(globe)?, up(2.0), REST, "m");
    trial.vector("its spin", scene.spin(globe)?, spin, 0.01, "rad/s");
    let strays = path.iter().map(|point| (point.distance(pivot) - 1.0).abs());
    trial.small("straying of a bob from its sphere", greatest(strays), REST, "m");
    trial.holds("the bob swings down", least(path.iter().map(|point| point.y)) < -0.5);
    Ok(())
}

fn frames(trial: &Trial) -> Fallible {
    let frames =
        [Pose::new(up(1.0), askew()), Pose::new(Vec3::X * 0.5, Quat::from_rotation_y(1.0))];
    let rotation = frames[0].rotation * frames[1].rotation.inverse();
    let position = frames[0].position - rotation * frames[1].position;
    let mut scene = space(trial)?;
    let body = dynamic(cube(1.0), position + 0.1).rotation(Quat::from_rotation_x(0.2) * rotation);
    let body = scene.add_body(body)?;
    let joint =
        scene.add_joint(JointDef::new(JointKind::Fixed, Attachment::World, body, frames))?;
    trial.holds("they start apart", scene.stretch(joint)? > 0.05);
    scene.run(1.0)?;
    trial.vector("position", scene.position(body)?, position, REST, "m");
    trial.small("error in rotation", degrees_between(scene.rotation(body)?, rotation), 1.0, "°");
    Ok(())
}

/// A ball on an arm of 1 m swings down at a wall that holds its pivot.
fn collide_only_if_asked(trial: &Trial) -> Fallible {
    for (name, collide, reach) in [("by default", false, -1.0), ("when asked", true, 0.3)] {
        let mut scene = sleepless(trial)?;
        let wall = scene.add_body(fixed(cuboid(0.2, 4.0, 4.0), Vec3::ZERO))?;
        let bob = scene.add_body(dynamic(sphere(0.2), Vec3::X))?;
        scene.add_joint(JointDef::ball(wall, bob, Vec3::ZERO).collide(collide))?;
        let path = scene.trace(1.5, |scene| Ok(scene.position(bob)?.x))?;
        trial.near(format!("reach of the swing {name}"), least(path), reach, 0.1, "m");
        trial.equal(format!("contacts {name}"), !scene.log().contacts.is_empty(), collide);
    }
    Ok(())
}

fn added_while_touching(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let floor = scene.add_body(floor())?;
    let cube = scene.add_body(block(Vec3::ZERO))?;
    scene.settle()?;
    let joint = scene.add_joint(JointDef::fixed(floor, cube))?;
    scene.step(DT)?;
    trial.equal("the joint ends the contact", &*scene.log().contact_sequence(), "BE");
    scene.settle()?;
    scene.remove_joint(joint)?;
    scene.run(0.5)?;
    trial.equal("its removal brings it back", &*scene.log().contact_sequence(), "BEB");
    trial.near("height", scene.position(cube)?.y, 0.5, REST, "m");
    Ok(())
}

/// Links of half a metre, in a line from the world's origin, with the joint above each.
fn links(scene: &mut Scene, count: usize, direction: Vec3) -> Fallible<Vec<(BodyId, JointId)>> {
    let mut links: Vec<(BodyId, JointId)> = Vec::new();
    for index in 0..count {
        let top = direction * 0.5 * index as f32;
        let link = dynamic(capsule(0.08, 0.3), top + direction * 0.25);
        let link =
            scene.add_body(link.rotation(Quat::from_rotation_arc(Vec3::NEG_Y, direction)))?;
        let above = links.last().map_or(Attachment::World, |&(body, _)| body.into());
        links.push((link, scene.add_joint(JointDef::ball(above, link, top))?));
    }
    Ok(links)
}

fn removed_with_body(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let links = links(&mut scene, 3, Vec3::NEG_Y)?;
    scene.run(0.25)?;
    scene.remove_body(links[1].0)?;
    trial.count("joints left", scene.joints().count(), 1);
    trial.equal("joints of the top link", scene.body(links[0].0)?.joints(), &[links[0].1]);
    trial.holds("the others are stale", links[1..].iter().all(|link| scene.joint(link.1).is_err()));
    scene.run(0.5)?;
    trial.near("height of the top link", scene.position(links[0].0)?.y, -0.25, REST, "m");
    trial.within("speed of the freed link", -scene.velocity(links[2].0)?.y, 0.5 * G, 0.01, "m/s");
    Ok(())
}

fn idle_while_disabled(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let hook = scene.add_body(BodyDef::fixed())?;
    let lamp = scene.add_body(kinematic(sphere(0.2), up(-1.0)))?;
    scene.add_joint(JointDef::ball(hook, lamp, Vec3::ZERO))?;
    scene.run(0.25)?;
    scene.body_mut(lamp)?.set_kind(BodyKind::Dynamic)?;
    scene.run(1.0)?;
    trial.near("height once dynamic", scene.position(lamp)?.y, -1.0, REST, "m");

    scene.body_mut(hook)?.set_enabled(false);
    scene.run(0.1)?;
    trial.within("speed without its hook", -scene.velocity(lamp)?.y, 0.1 * G, 0.02, "m/s");
    scene.body_mut(hook)?.set_enabled(true);
    scene.run(1.0)?;
    trial.near("height with its hook again", scene.position(lamp)?.y, -1.0, REST, "m");
    Ok(())
}

/// Unit cubes of 6 kg, 2 m apart: M = 12 kg and I = 2 (1 + 6 · 1²) = 14 kg·m².
fn welded_pair(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    let left = scene.add_body(dynamic(cube(1.0), Vec3::NEG_X).mass(6.0))?;
    let right = scene.add_body(dynamic(cube(1.0), Vec3::X).mass(6.0))?;
    scene.add_joint(JointDef::fixed(left, right))?;
    scene.body_mut(right)?.apply_impulse(up(7.0))?;
    scene.run(1.0)?;
    trial.vector("momentum", scene.momentum(), up(7.0), 0.01, "kg·m/s");
    for (name, body) in [("left", left), ("right", right)] {
        trial.vector(
            format!("spin of the {name} cube"),
            scene.spin(body)?,
            Vec3::Z * 0.5,
            0.015,
            "rad/s",
        );
    }
    Ok(())
}

fn chain(trial: &Trial) -> Fallible {
    let mut scene = sleepless(trial)?;
    let hanging = links(&mut scene, 10, Vec3::NEG_Y)?;
    scene.run(2.0)?;
    trial.within("length hanging", 0.25 - scene.position(hanging[9].0)?.y, 5.0, 0.005, "m");

    let mut scene = sleepless(trial)?;
    let swinging = links(&mut scene, 10, Vec3::new(0.8, -0.6, 0.0))?;
    let gaps = scene.trace(4.0, |scene| {
        swinging.iter().map(|link| scene.stretch(link.1)).collect::<Fallible<Vec<_>>>()
    })?;
    trial.small("widest gap swinging", greatest(gaps.concat()), 0.02, "m");
    Ok(())
}
