//! When a pair touches, and the force of its contact.

use crate::scenarios::helpers::*;

scenarios! { "contacts" in "contacts.rs":
    Contract touching "Pairs that overlap touch, and pairs 1 cm apart do not.",
    Contract near_miss "A fast near miss is no contact, and deflects nothing.",
    Contract brief_hit "A hit that bounces off within a step is a contact.",
    Contract no_flicker "A contact lasts while a body rests, slides or rolls.",
    Contract weight "A resting body's contact bears m g, whatever the step, and also while it sleeps.",
    Contract in_a_stack "Each contact of a stack bears all that is above it.",
    Contract friction_force "A contact's force includes friction.",
    Contract impulse_of_a_hit "A beginning tells the impulse (1 + e) m v, whatever the step.",
    Contract without_dynamic_bodies "A kinematic body touches fixed and kinematic ones, and passes through.",
}

fn touching(trial: &Trial) -> Fallible {
    for (lower_name, lower) in each_shape(0.5) {
        for (upper_name, upper) in each_shape(0.25) {
            let mut scene = space(trial)?;
            scene.add_body(fixed(lower.clone(), Vec3::ZERO))?;
            let body = scene.add_body(dynamic(upper, up(2.0)))?;
            let mut counts = Vec::new();
            for gap in [0.0101, -0.002, 0.0101] {
                scene.body_mut(body)?.set_pose(up(0.75 + gap).into())?;
                scene.body_mut(body)?.set_linear_velocity(Vec3::ZERO)?;
                scene.body_mut(body)?.set_angular_velocity(Vec3::ZERO)?;
                scene.step(DT)?;
                counts.push(scene.contacts().count());
            }
            trial.equal(
                format!("a {upper_name} touches a {lower_name} only when in it"),
                counts,
                vec![0, 1, 0],
            );
        }
    }
    Ok(())
}

/// A speculative contact must not treat the obstacle's near side as a wall.
fn near_miss(trial: &Trial) -> Fallible {
    for (name, obstacle) in each_shape(0.5) {
        for speed in [5.0, 30.0] {
            let (mut events, mut deflections) = (0, Vec::new());
            for phase in [0.0, 0.3, 0.6] {
                let mut scene = space(trial)?;
                scene.add_body(fixed(obstacle.clone(), Vec3::ZERO))?;
                let ball = dynamic(sphere(0.25), Vec3::new(0.0, 0.77, -2.0 - phase * speed * DT));
                let ball = scene.add_body(ball.linear_velocity(Vec3::Z * speed))?;
                scene.run(4.0 / speed)?;
                events += scene.log().contacts.len();
                deflections.push(scene.velocity(ball)?.distance(Vec3::Z * speed));
            }
            let case = format!("2 cm from a {name} at {speed} m/s");
            trial.count(format!("events {case}"), events, 0);
            trial.small(format!("deflection {case}"), greatest(deflections), 0.01, "m/s");
        }
    }
    Ok(())
}

fn brief_hit(trial: &Trial) -> Fallible {
    for phase in [0.05, 0.35, 0.65, 0.95] {
        let mut scene = space(trial)?;
        scene.add_body(floor_of(bouncy(1.0)))?;
        let ball =
            dynamic(sphere(0.25).material(bouncy(1.0)), up(0.25 + 10.0 * DT * (2.0 + phase)));
        scene.add_body(ball.linear_velocity(up(-10.0)))?;
        scene.run(0.25)?;
        trial.equal(
            format!("it begins and ends at {phase} of a step"),
            &*scene.log().contact_sequence(),
            "BE",
        );
    }
    Ok(())
}

fn no_flicker(trial: &Trial) -> Fallible {
    for (name, shape) in each_shape(0.25) {
        for (motion, speed) in [("at rest", 0.0), ("sent off", 6.0)] {
            let mut scene = sleepless(trial)?;
            scene.add_body(floor())?;
            let body = scene.add_body(dynamic(shape.clone(), up(0.26)))?;
            scene.run(0.5)?;
            scene.body_mut(body)?.set_linear_velocity(Vec3::Z * speed)?;
            scene.run(3.0)?;
            trial.equal(
                format!("a {name} {motion} begins once"),
                &*scene.log().contact_sequence(),
                "B",
            );
        }
    }
    Ok(())
}

fn weight(trial: &Trial) -> Fallible {
    for rate in [30, 60, 240] {
        let mut scene = earth(trial)?;
        scene.add_body(floor())?;
        let cube = scene.add_body(block(Vec3::X))?;
        (0..2 * rate).try_for_each(|_| scene.step(1.0 / rate as f32))?;
        let contact = scene.body(cube)?.contacts().next().ok_or("the cube touches nothing")?;
        trial.holds(format!("it sleeps at {rate} Hz"), scene.body(cube)?.is_sleeping());
        trial.vector(format!("force at {rate} Hz"), contact.force(), up(10.0 * G), 1.0, "N");
        trial.vector(format!("normal at {rate} Hz"), contact.normal(), Vec3::Y, 0.01, "");
        trial.vector(
            format!("centre of pressure at {rate} Hz"),
            contact.point(),
            Vec3::X,
            0.02,
            "m",
        );
    }
    Ok(())
}

fn in_a_stack(trial: &Trial) -> Fallible {
    let mut scene = sleepless(trial)?;
    // From the top down, so that the first side of each contact is the upper one.
    for level in [2.0, 1.0, 0.0] {
        scene.add_body(block(up(level)))?;
    }
    let floor = scene.add_body(floor())?;
    scene.run(1.5)?;
    trial.count("contacts", scene.contacts().count(), 3);
    for contact in scene.contacts() {
        let above = contact.first.body.index() + 1;
        let load = up(-10.0 * G * above as f32);
        trial.vector(
            format!("force under {above} cubes"),
            contact.force(),
            load,
            0.02 * load.length(),
            "N",
        );
        trial.vector(
            format!("normal under {above} cubes"),
            contact.normal(),
            Vec3::NEG_Y,
            0.01,
            "",
        );
    }
    trial.within("force on the floor", scene.contact_force(floor)?.y, -30.0 * G, 0.02, "N");
    Ok(())
}

fn friction_force(trial: &Trial) -> Fallible {
    let line = Vec3::new(0.6, 0.0, -0.8);
    for (name, speed, push, drag) in
        [("held", 0.0, 20.0, 20.0), ("sliding", 8.0, 0.0, 0.5 * 10.0 * G)]
    {
        let mut scene = sleepless(trial)?;
        scene.add_body(floor())?;
        let slab = dynamic(cuboid(1.0, 0.2, 1.0), up(0.1)).mass(10.0).linear_velocity(line * speed);
        let slab = scene.add_body(slab)?;
        scene.trace(1.0, |scene| Ok(scene.body_mut(slab)?.apply_force(line * push)?))?;
        let expected = up(10.0 * G) - line * drag;
        trial.vector(
            format!("force on a {name} slab"),
            scene.contact_force(slab)?,
            expected,
            2.0,
            "N",
        );
    }
    Ok(())
}

fn impulse_of_a_hit(trial: &Trial) -> Fallible {
    for (restitution, rate) in [(0.5, 30), (0.5, 60), (0.5, 240), (0.0, 60)] {
        for phase in [0.1, 0.5, 0.9] {
            let dt = 1.0 / rate as f32;
            let mut scene = space(trial)?;
            scene.add_body(floor_of(bouncy(restitution)))?;
            let ball = dynamic(
                sphere(0.25).material(bouncy(restitution)),
                up(0.25 + 5.0 * dt * (2.0 + phase)),
            );
            scene.add_body(ball.mass(2.0).linear_velocity(up(-5.0)))?;
            (0..8).try_for_each(|_| scene.step(dt))?;
            let impact =
                scene.log().contacts.iter().find_map(ContactEvent::impact).ok_or("no hit")?;
            let name = format!("e = {restitution} at {rate} Hz, at {phase} of a step");
            trial.within(name, impact.impulse, (1.0 + restitution) * 2.0 * 5.0, 0.05, "N·s");
        }
    }
    Ok(())
}

fn without_dynamic_bodies(trial: &Trial) -> Fallible {
    for kind in [BodyKind::Fixed, BodyKind::Kinematic] {
        let mut scene = earth(trial)?;
        scene.add_body(BodyDef::new(kind).collider(cube(1.0)))?;
        let mover = kinematic(sphere(0.25), Vec3::NEG_X).linear_velocity(Vec3::X * 2.0);
        let mover = scene.add_body(mover)?;
        let impact = scene.await_impact()?;
        scene.run(1.0)?;
        trial.equal(
            format!("it passes through a {kind:?} body"),
            &*scene.log().contact_sequence(),
            "BE",
        );
        trial.near(format!("approach to a {kind:?} body"), impact.approach_speed, 2.0, 1e-3, "m/s");
        trial.small(format!("impulse on a {kind:?} body"), impact.impulse, 0.0, "N·s");
        trial.near(
            format!("speed after a {kind:?} body"),
            scene.velocity(mover)?.x,
            2.0,
            0.0,
            "m/s",
        );
    }

    let mut scene = earth(trial)?;
    scene.add_body(floor())?;
    scene.add_body(fixed(cube(1.0), Vec3::ZERO))?;
    scene.run(0.1)?;
    trial.count("events between fixed bodies", scene.log().contacts.len(), 0);
    Ok(())
}
