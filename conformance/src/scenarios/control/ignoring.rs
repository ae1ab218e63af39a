//! Pairs that ignore each other.

use crate::scenarios::helpers::*;

scenarios! { "ignoring" in "ignoring.rs":
    Contract one_pair "A body falls through what it ignores, and no other body does.",
    Contract colliders "A rule for one collider leaves the others of its body solid.",
    Contract switched "Ignoring ends a contact and wakes what rested on it, and ending it brings the contact back.",
    Contract sleep "Bodies that ignore each other sleep and wake apart.",
    Contract shooter "A projectile leaves its shooter untouched, and hits it when it comes back.",
    Contract sensors "A sensor and a character do not notice what they ignore.",
    Contract drops_through "A character drops through the platform that it stood on, and can stand on it again.",
    Contract pieces "The pieces of a body that is split ignore what it did.",
    Contract removal "A rule goes with its body, and does not pass to the next in that slot.",
}

fn one_pair(trial: &Trial) -> Fallible {
    for (name, ground) in each_ground()? {
        let mut scene = earth(trial)?;
        let ground = scene.add_body(fixed(ground, Vec3::ZERO))?;
        let [ghost, solid] = [-2.0, 2.0].map(|x| scene.add_body(block(Vec3::new(x, 0.5, 0.0))));
        let (ghost, solid) = (ghost?, solid?);
        scene.set_ignore(ContactPair::new(ground, ghost), Ignore::Always)?;
        scene.run(1.0)?;
        trial.near(
            format!("height of the ghost on a {name}"),
            scene.position(ghost)?.y,
            1.0 - 0.5 * G,
            0.05,
            "m",
        );
        trial.near(
            format!("height of the other on a {name}"),
            scene.position(solid)?.y,
            0.5,
            REST,
            "m",
        );
        trial.equal(format!("events on a {name}"), &*scene.log().contact_sequence(), "B");
    }
    Ok(())
}

fn colliders(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let shelves = [2.0, 0.0].map(|top| cuboid(4.0, 0.2, 4.0).position(up(top - 0.1)));
    let shelves = scene.add_body(BodyDef::fixed().colliders(shelves))?;
    let (upper, load) = (scene.collider_of(shelves)?, scene.add_body(block(up(2.0)))?);
    scene.set_ignore(ContactPair::new(load, upper), Ignore::Always)?;
    scene.settle()?;
    trial.near("height", scene.position(load)?.y, 0.5, REST, "m");
    trial.equal("the rule", scene.ignore(ContactPair::new(upper, load))?, Ignore::Always);
    trial.equal(
        "the rule for the bodies",
        scene.ignore(ContactPair::new(shelves, load))?,
        Ignore::Never,
    );
    Ok(())
}

fn switched(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    scene.add_body(floor())?;
    let (lower, upper) = (scene.add_body(block(Vec3::ZERO))?, scene.add_body(block(up(1.0)))?);
    scene.settle()?;
    scene.take_log();
    let pair = ContactPair::new(lower, upper);
    scene.set_ignore(pair, Ignore::Always)?;
    scene.settle()?;
    trial.near("height while it ignores", scene.position(upper)?.y, 0.5, REST, "m");
    trial.equal("events", &*scene.log().contact_sequence(), "EB");
    scene.body_mut(upper)?.set_position(up(1.6))?;
    scene.set_ignore(pair, Ignore::Never)?;
    scene.settle()?;
    trial.near("height afterwards", scene.position(upper)?.y, 1.5, REST, "m");
    Ok(())
}

fn sleep(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    scene.add_body(floor_of(friction(0.0)))?;
    let sleeper = scene.add_body(block(Vec3::ZERO))?;
    let ghost = dynamic(cube(0.8).friction(0.0), Vec3::new(-3.0, 0.4, 0.0));
    let ghost = scene.add_body(ghost.linear_velocity(Vec3::X * 2.0))?;
    scene.set_ignore(ContactPair::new(sleeper, ghost), Ignore::Always)?;
    scene.run(3.0)?;
    trial.near("position of the ghost", scene.position(ghost)?.x, 3.0, 0.02, "m");
    trial.equal(
        "events of the sleeper",
        scene.log().events_of(sleeper),
        vec![BodyEventKind::FellAsleep],
    );
    Ok(())
}

fn shooter(trial: &Trial) -> Fallible {
    for speed in [2.0, 200.0] {
        let mut scene = space(trial)?;
        // The shell leaves the hull, and crosses a gap before the muzzle.
        let parts = [cube(1.0), cube(0.3).position(Vec3::X * 1.2)];
        let tank = scene.add_body(BodyDef::dynamic().colliders(parts))?;
        scene.add_body(fixed(cuboid(1.0, 9.0, 9.0).material(bouncy(1.0)), Vec3::X * 5.5))?;
        let shell = dynamic(sphere(0.05).material(bouncy(1.0)), Vec3::ZERO).bullet(true);
        let shell = scene.add_body(shell.linear_velocity(Vec3::X * speed))?;
        let pair = ContactPair::new(shell, tank);
        scene.set_ignore(pair, Ignore::UntilParted)?;
        scene.await_impact()?;
        trial.small(format!("recoil at {speed} m/s"), scene.velocity(tank)?.length(), 1e-6, "m/s");
        trial.equal(format!("the rule at {speed} m/s"), scene.ignore(pair)?, Ignore::Never);
        scene.run(5.0 / speed + 0.1)?;
        trial.holds(format!("the ricochet at {speed} m/s hits"), scene.velocity(tank)?.x < 0.0);
    }
    Ok(())
}

fn sensors(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    scene.add_body(floor())?;
    let gate = scene.add_body(fixed(cuboid(0.2, 4.0, 9.0), Vec3::X))?;
    let eye = scene.add_body(fixed(cube(1.0).sensor(true), Vec3::new(2.0, 1.0, 0.0)))?;
    let walker = scene.add_character(CharacterDef::capsule(0.3, 1.8))?;
    let body = scene.character(walker)?.body();
    for other in [gate, eye] {
        scene.set_ignore(ContactPair::new(body, other), Ignore::Always)?;
    }
    scene.character_mut(walker)?.set_walk(Vec3::X * 2.0)?;
    scene.run(2.0)?;
    trial.near("the way that it walked", scene.position(body)?.x, 4.0, 0.1, "m");
    trial.equal("sensor events", &*scene.log().sensor_sequence(), "");
    Ok(())
}

fn drops_through(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    scene.add_body(floor().position(up(-3.0)))?;
    let platform = scene.add_body(fixed(cuboid(4.0, 0.2, 4.0), up(-0.1)))?;
    let hero = scene.add_character(CharacterDef::capsule(0.3, 1.8))?;
    let (body, pair) =
        scene.character(hero).map(|it| (it.body(), ContactPair::new(it.body(), platform)))?;
    scene.run(0.2)?;
    scene.set_ignore(pair, Ignore::UntilParted)?;
    scene.run(1.5)?;
    trial.near("height after the drop", scene.position(body)?.y, -3.0, 2.0 * REST, "m");
    scene.body_mut(body)?.set_position(up(0.5))?;
    scene.run(1.0)?;
    trial.near("height when it is put back", scene.position(body)?.y, 0.0, 2.0 * REST, "m");
    Ok(())
}

fn pieces(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let halves = [-1.0, 1.0].map(|x| cube(1.0).position(Vec3::new(x, 0.5, 0.0)));
    let (floor, whole) =
        (scene.add_body(floor())?, scene.add_body(BodyDef::dynamic().colliders(halves))?);
    scene.set_ignore(ContactPair::new(whole, floor), Ignore::Always)?;
    let half = scene.collider_of(whole)?;
    let piece = scene.split_body(whole, &[vec![half]])?[0];
    scene.run(1.0)?;
    trial.near("height of the piece", scene.position(piece)?.y, -0.5 * G, 0.05, "m");
    Ok(())
}

fn removal(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let (floor, ghost) = (scene.add_body(floor())?, scene.add_body(block(Vec3::ZERO))?);
    let collider = scene.collider_of(ghost)?;
    scene.set_ignore(ContactPair::new(floor, ghost), Ignore::Always)?;
    scene.set_ignore(ContactPair::new(floor, collider), Ignore::UntilParted)?;
    scene.remove_body(ghost)?;
    let heir = scene.add_body(block(Vec3::ZERO))?;
    scene.run(0.5)?;
    trial.count("its slot", heir.index(), ghost.index());
    trial.near("height", scene.position(heir)?.y, 0.5, REST, "m");
    Ok(())
}
