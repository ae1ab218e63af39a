//! A character among bodies that move.

use super::*;

scenarios! { "character" in "interactions.rs":
    Contract lifts "It rides a platform that goes up, down or along, and a belt, and a jump keeps their speed.",
    Contract turntable "It goes round with a turning platform, and turns with it.",
    Contract pushing "It pushes a light crate at its own speed, and is stopped by one that takes more than its force.",
    Contract weight "It weighs on the dynamic body that it stands on.",
    Contract shoved "A moving wall shoves it along, and never ends a step inside it.",
    Contract crushed "It is not squeezed through a floor or a thin wall, and tells that it is crushed.",
    Contract each_other "Two characters stop at each other.",
    Contract seen "Sensors see it, and what is thrown at it bounces off with an event.",
    Contract teleport "It is teleported by its body, and falls when its floor goes.",
}

fn deck() -> ColliderDef {
    cuboid(8.0, 0.5, 8.0).position(up(-0.25))
}

fn lifts(trial: &Trial) -> Fallible {
    let moving = [up(3.0), up(-3.0), Vec3::new(2.0, 0.5, 1.0)]
        .map(|velocity| (velocity, kinematic(deck(), Vec3::ZERO).linear_velocity(velocity)));
    let belt = (east(1.0), fixed(deck().surface_velocity(east(1.0)), Vec3::ZERO));
    for (velocity, platform) in moving.into_iter().chain([belt]) {
        let mut walk = Walk::of(trial, CharacterDef::default(), [platform])?;
        walk.go(Vec3::ZERO, 0.8)?;
        let start = walk.position()?;
        trial.count(
            format!("steps in the air at {velocity}"),
            airborne(&walk.go(Vec3::ZERO, 1.0)?),
            0,
        );
        trial.vector(format!("ride at {velocity}"), walk.position()? - start, velocity, 0.005, "m");
        walk.control()?.jump(4.0)?;
        let time = airborne(&walk.go(Vec3::ZERO, 1.0)?) as f32 * DT;
        trial.near(format!("time of a jump at {velocity}"), time, 8.0 / G, 2.0 * DT, "s");
        trial.vector(
            format!("landing at {velocity}"),
            walk.position()? - start,
            2.0 * velocity,
            2.0 * POSITION_TOLERANCE,
            "m",
        );
    }
    Ok(())
}

fn turntable(trial: &Trial) -> Fallible {
    let mut walk = Walk::of(
        trial,
        CharacterDef::default().position(east(3.0)),
        [kinematic(deck(), Vec3::ZERO)],
    )?;
    walk.scene.body_mut(walk.props[0])?.set_angular_velocity(up(1.0))?;
    walk.go(Vec3::ZERO, 5.0)?;
    let turn = Quat::from_rotation_y(5.0);
    trial.vector("place", walk.position()?, turn * east(3.0), POSITION_TOLERANCE, "m");
    trial.small("heading", degrees_between(walk.read()?.pose().rotation, turn), 0.5, "°");
    Ok(())
}

fn pushing(trial: &Trial) -> Fallible {
    // Friction takes 0.5 m g, and the character has 500 N.
    for (mass, speed) in [(20.0, 1.5), (150.0, 0.0)] {
        let mut walk = Walk::new(trial, [block(east(1.5)).mass(mass)])?;
        walk.go(east(1.5), 2.0)?;
        let start = walk.scene.position(walk.props[0])?;
        walk.go(east(1.5), 2.0)?;
        let end = walk.scene.position(walk.props[0])?;
        trial.vector(
            format!("way of {mass} kg"),
            end - start,
            east(2.0 * speed),
            0.05 + 0.2 * speed,
            "m",
        );
        trial.near(format!("gap to {mass} kg"), end.x - walk.position()?.x, 0.5 + WIDTH, 0.05, "m");
    }
    Ok(())
}

fn weight(trial: &Trial) -> Fallible {
    let mut walk = Walk::of(
        trial,
        CharacterDef::default().position(up(1.2)),
        [block(Vec3::ZERO).mass(40.0), floor()],
    )?;
    walk.go(Vec3::ZERO, 3.0)?;
    trial.equal("its ground", walk.read()?.ground().map(|it| it.body), Some(walk.props[0]));
    trial.within(
        "force on the floor",
        -walk.scene.contact_force(walk.props[1])?.y,
        115.0 * G,
        0.02,
        "N",
    );
    trial.count("sleepers", walk.scene.sleepers(), 1);
    Ok(())
}

fn shoved(trial: &Trial) -> Fallible {
    let wall =
        kinematic(cuboid(1.0, 3.0, 9.0), Vec3::new(-2.0, 1.5, 0.0)).linear_velocity(east(4.0));
    let mut walk = Walk::new(trial, [wall])?;
    let (id, wall) = (walk.id, walk.props[0]);
    let gaps = walk
        .scene
        .trace(2.0, |it| Ok(it.character(id)?.position().x - it.position(wall)?.x - 0.8))?;
    trial.near("least gap", least(gaps), 0.01, 0.011, "m");
    trial.vector("velocity", walk.read()?.velocity(), east(4.0), 0.05, "m/s");
    Ok(())
}

fn crushed(trial: &Trial) -> Fallible {
    let lift = kinematic(cuboid(4.0, 1.0, 4.0), up(2.5)).linear_velocity(up(-1.0));
    let ram =
        kinematic(cuboid(1.0, 3.0, 9.0), Vec3::new(-1.0, 1.5, 0.0)).linear_velocity(east(1.0));
    for (name, press) in [("lift", lift), ("ram", ram)] {
        let ground = fixed(Terrain::flat().mesh()?, Vec3::ZERO);
        let props = [press, ground, slab([0.5, 0.0, -9.0], [0.6, 9.0, 9.0])];
        let mut walk = Walk::of(trial, CharacterDef::default(), props)?;
        trial.holds(format!("free before the {name}"), !walk.read()?.is_crushed());
        let mut path = walk.go(Vec3::ZERO, 0.6)?;
        trial.holds(format!("crushed by the {name}"), walk.read()?.is_crushed());
        path.extend(walk.go(Vec3::ZERO, 3.0)?);
        trial.small(
            format!("depth under the {name}"),
            least(path.iter().map(|it| it.0.y)),
            POSITION_TOLERANCE,
            "m",
        );
        trial
            .holds(format!("before the wall after the {name}"), path.iter().all(|it| it.0.x < 0.5));
    }
    Ok(())
}

fn each_other(trial: &Trial) -> Fallible {
    let mut walk = Walk::new(trial, [])?;
    let other = walk.scene.add_character(CharacterDef::default().position(east(4.0)))?;
    walk.scene.character_mut(other)?.set_walk(east(-3.0))?;
    walk.go(east(3.0), 1.0)?;
    let other = walk.scene.character(other)?;
    trial.near(
        "distance",
        other.position().distance(walk.position()?),
        0.3 + WIDTH,
        POSITION_TOLERANCE,
        "m",
    );
    trial.equal("hit", walk.read()?.hits().first().map(|hit| hit.body), Some(other.body()));
    Ok(())
}

fn seen(trial: &Trial) -> Fallible {
    let mut walk = Walk::new(trial, [fixed(cube(1.0).sensor(true), Vec3::new(2.0, 1.0, 0.0))])?;
    walk.go(east(4.0), 1.0)?;
    trial.equal("sensor events", walk.scene.log().sensor_sequence(), "EL".into());
    let ball = dynamic(sphere(0.2), Vec3::new(6.0, 1.0, 0.0)).gravity_scale(0.0).mass(2.0);
    walk.scene.add_body(ball.linear_velocity(east(-10.0)))?;
    walk.scene.take_log();
    walk.go(Vec3::ZERO, 0.5)?;
    let impulse = walk.scene.log().contacts.iter().find_map(ContactEvent::impact);
    trial.within(
        "speed of the hit",
        impulse.map_or(0.0, |it| it.approach_speed),
        10.0,
        0.05,
        "m/s",
    );
    trial.vector("place", walk.position()?, east(4.0), POSITION_TOLERANCE, "m");
    Ok(())
}

fn teleport(trial: &Trial) -> Fallible {
    let mut walk = Walk::new(trial, [])?;
    let body = walk.read()?.body();
    walk.scene.body_mut(body)?.set_position(Vec3::new(9.0, 3.0, 0.0))?;
    trial.holds("it has left its ground", walk.read()?.ground().is_none());
    walk.go(Vec3::ZERO, 0.5)?;
    trial.vector(
        "place",
        walk.position()?,
        Vec3::new(9.0, 3.0 - 0.125 * G, 0.0),
        POSITION_TOLERANCE,
        "m",
    );
    walk.scene.body_mut(body)?.set_position(Vec3::new(9.0, 3.0, 0.0))?;
    walk.scene.body_mut(body)?.set_linear_velocity(Vec3::ZERO)?;
    walk.go(Vec3::ZERO, 0.5)?;
    trial.near(
        "height when stopped too",
        walk.position()?.y,
        3.0 - 0.125 * G,
        POSITION_TOLERANCE,
        "m",
    );
    walk.go(Vec3::ZERO, 0.5)?;
    walk.scene.remove_body(walk.props[0])?;
    walk.go(Vec3::ZERO, 0.5)?;
    trial.near("fall", walk.position()?.y, -0.125 * G, POSITION_TOLERANCE, "m");
    Ok(())
}
