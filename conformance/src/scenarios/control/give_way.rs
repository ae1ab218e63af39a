//! Colliders that give way above an impulse.

use crate::scenarios::helpers::*;

scenarios! { "give_way" in "give_way.rs":
    Contract pane "A ball goes on with what a pane could not take, and keeps its sideways speed and its spin.",
    Contract threshold "A pane stops what has just less momentum than it bears, also if they bounce.",
    Contract shapes "A crate at any tilt, and a body of two parts, pass by their momentum and get no spin.",
    Contract layers "A bullet pays for each pane within one step, and a wall before a pane shields it.",
    Contract loose "A loose plate that gives way is sent off with the impulse that it bore.",
    Contract moving "A pane that moves at a ball does the same as a ball that moves at a pane.",
    Contract train "A light tip breaks through by the momentum of all that is jointed to it.",
    Contract shoved "A light ball that a heavy one shoves through a pane ends on its true path.",
    Contract ricochet "A ball that glances off a plate and into a pane goes on through the pane.",
    Contract twig "A twig that gives way inside a collision of others leaves their angular momentum as it was.",
    Contract load "A shelf bears a light load, and drops a heavy one.",
}

/// The impulse that a pane bears, in N·s.
const STRENGTH: f32 = 10.0;

fn glass() -> ColliderDef {
    cuboid(0.02, 20.0, 20.0).gives_way_above(STRENGTH)
}

/// A ball of 2 kg.
fn ball(velocity: Vec3) -> BodyDef {
    dynamic(sphere(0.1), Vec3::X * -1.0).mass(2.0).linear_velocity(velocity)
}

/// The colliders that have given way, each with the impulse that it bore.
fn breaches(scene: &Scene) -> Vec<(ColliderId, f32)> {
    let breaches = scene.log().contacts.iter().filter_map(|event| match event.kind {
        ContactEventKind::GaveWay(impact, collider) => Some((collider, impact.impulse)),
        _ => None,
    });
    breaches.collect()
}

fn pane(trial: &Trial) -> Fallible {
    let sheet = Terrain::flat().mesh()?.rotation(Quat::from_rotation_z(FRAC_PI_2));
    for (form, pane) in [("box", glass()), ("mesh", sheet.gives_way_above(STRENGTH))] {
        for speed in [6.0, 300.0] {
            let (mut scene, name) = (space(trial)?, format!("at {speed} m/s through a {form}"));
            let pane = scene.add_body(fixed(pane.clone(), Vec3::ZERO))?;
            let (velocity, spin) = (Vec3::new(speed, 2.0, -1.0), Vec3::new(3.0, 10.0, 20.0));
            let ball = scene.add_body(ball(velocity).angular_velocity(spin))?;
            scene.run(1.0)?;
            trial.vector(
                format!("velocity {name}"),
                scene.velocity(ball)?,
                velocity - Vec3::X * 5.0,
                0.02,
                "m/s",
            );
            trial.vector(format!("spin {name}"), scene.spin(ball)?, spin, 0.1, "rad/s");
            trial.holds(format!("it is past {name}"), scene.position(ball)?.x > 0.5);
            let (colliders, impulses): (Vec<_>, Vec<_>) = breaches(&scene).into_iter().unzip();
            trial.equal(format!("what gave way {name}"), colliders, vec![scene.collider_of(pane)?]);
            trial.within(format!("impulse {name}"), impulses.iter().sum(), STRENGTH, 0.01, "N·s");
        }
    }
    Ok(())
}

fn threshold(trial: &Trial) -> Fallible {
    for restitution in [0.0, 0.8] {
        for (speed, expected) in [(4.8, -4.8 * restitution), (5.2, 0.2)] {
            let mut scene = space(trial)?;
            let surface = bouncy(restitution).restitution_rule(MixRule::Maximum);
            scene.add_body(fixed(glass().material(surface), Vec3::ZERO))?;
            let ball = scene.add_body(ball(Vec3::X * speed))?;
            scene.run(2.0)?;
            let name = format!("after {speed} m/s with a restitution of {restitution}");
            trial.near(format!("speed {name}"), scene.velocity(ball)?.x, expected, 0.05, "m/s");
            trial.count(
                format!("breaches {name}"),
                breaches(&scene).len(),
                usize::from(speed > 5.0),
            );
        }
    }
    Ok(())
}

fn shapes(trial: &Trial) -> Fallible {
    let sheet = Terrain::flat().mesh()?.rotation(Quat::from_rotation_z(FRAC_PI_2));
    let tilted = |angle| vec![cube(0.3).rotation(Quat::from_rotation_z(angle))];
    let dumbbell = [-0.3, 0.3].map(|y| sphere(0.1).position(up(y))).to_vec();
    for (name, parts) in
        [("square crate", tilted(0.0)), ("tilted crate", tilted(0.1)), ("dumbbell", dumbbell)]
    {
        let mut scene = space(trial)?;
        scene.add_body(fixed(sheet.clone().gives_way_above(STRENGTH), Vec3::ZERO))?;
        let def = BodyDef::dynamic().colliders(parts).position(Vec3::new(-1.0, 0.4, 0.1));
        let body = scene.add_body(def.mass(2.0).linear_velocity(Vec3::X * 6.0))?;
        scene.run(1.0)?;
        trial.vector(format!("velocity of a {name}"), scene.velocity(body)?, Vec3::X, 0.02, "m/s");
        trial.small(format!("spin of a {name}"), scene.spin(body)?.length(), 0.01, "rad/s");
    }
    Ok(())
}

fn layers(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    for x in [0.0, 0.5, 1.0, 3.0] {
        scene.add_body(fixed(glass(), Vec3::X * x))?;
    }
    scene.add_body(fixed(cuboid(0.1, 9.0, 9.0), Vec3::X * 2.0))?;
    let ball = scene.add_body(ball(Vec3::X * 400.0))?;
    scene.run(0.1)?;
    let impulses =
        scene.log().contacts.iter().filter_map(ContactEvent::impact).map(|it| it.impulse);
    trial.within("impulse on the wall", greatest(impulses), 800.0 - 3.0 * STRENGTH, 0.005, "N·s");
    trial.count("breaches", breaches(&scene).len(), 3);
    trial.near("where it stops", scene.position(ball)?.x, 1.85, 0.02, "m");
    Ok(())
}

fn loose(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    let plate = dynamic(cuboid(0.05, 1.0, 1.0).gives_way_above(STRENGTH), Vec3::ZERO).mass(5.0);
    let (plate, ball) = (scene.add_body(plate)?, scene.add_body(ball(Vec3::X * 20.0))?);
    scene.run(0.5)?;
    trial.near("speed of the plate", scene.velocity(plate)?.x, 2.0, 0.02, "m/s");
    trial.near("speed of the ball", scene.velocity(ball)?.x, 15.0, 0.02, "m/s");
    Ok(())
}

fn moving(trial: &Trial) -> Fallible {
    for carrier in [Vec3::new(-20.0, 0.0, 0.0), Vec3::new(50.0, 30.0, 0.0)] {
        let mut scene = space(trial)?;
        scene.add_body(kinematic(glass(), Vec3::ZERO).linear_velocity(carrier))?;
        let ball = scene.add_body(ball(carrier + Vec3::new(20.0, 0.0, 3.0)))?;
        scene.run(0.5)?;
        trial.vector(
            format!("velocity at {carrier}"),
            scene.velocity(ball)? - carrier,
            Vec3::new(15.0, 0.0, 3.0),
            0.02,
            "m/s",
        );
        // It meets the pane after 0.89 m.
        let way = scene.position(ball)?.x - carrier.x * 0.5;
        trial.near(format!("way at {carrier}"), way, -0.11 + 15.0 * (0.5 - 0.89 / 20.0), REST, "m");
    }
    Ok(())
}

fn train(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    scene.add_body(fixed(glass(), Vec3::ZERO))?;
    let velocity = Vec3::X * 4.0;
    let (tip, ram) =
        (scene.add_body(ball(velocity))?, ball(velocity).position(Vec3::X * -1.3).mass(8.0));
    let ram = scene.add_body(ram)?;
    scene.add_joint(JointDef::fixed(ram, tip))?;
    scene.run(0.3)?;
    trial.within(
        "momentum once the tip is through",
        scene.momentum().x,
        40.0 - STRENGTH,
        0.05,
        "N·s",
    );
    scene.run(1.0)?;
    trial.within("momentum once both are", scene.momentum().x, 40.0 - 2.0 * STRENGTH, 0.05, "N·s");
    Ok(())
}

/// Alone, the tip is too light to break through, so its hit is not foreseen.
fn shoved(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    scene.add_body(fixed(glass(), Vec3::ZERO))?;
    let at = |x: f32| ball(Vec3::X * 4.0).position(Vec3::X * x);
    scene.add_body(at(-0.13))?;
    let ram = scene.add_body(at(-0.33).mass(8.0))?;
    scene.run(2.0 * DT)?;
    // The tip meets the pane after 2 cm, and the two go on at 3 m/s.
    let expected = -0.31 + 3.0 * (2.0 * DT - 0.005);
    trial.near("place of the ram", scene.position(ram)?.x, expected, 0.01, "m");
    Ok(())
}

fn ricochet(trial: &Trial) -> Fallible {
    for speed in [10.0, 40.0, 100.0] {
        let (mut scene, lively) = (space(trial)?, bouncy(1.0).friction(0.0));
        scene.add_body(fixed(cuboid(0.04, 4.0, 4.0).gives_way_above(3.0), Vec3::ZERO))?;
        let plate = fixed(cuboid(0.4, 0.04, 2.0).material(lively), Vec3::X * -0.4);
        scene.add_body(plate.rotation(Quat::from_rotation_z(-0.5 * FRAC_PI_2)))?;
        let ball = dynamic(sphere(0.05).material(lively), Vec3::new(-0.35, 1.5, 0.0));
        let ball = scene.add_body(ball.mass(1.0).linear_velocity(up(-speed)))?;
        let places = scene.trace(0.3, |scene| scene.position(ball))?;
        let is_under = |place: &Vec3| place.x < -0.25 && place.y < -0.2;
        trial.holds(format!("it stays out at {speed} m/s"), !places.iter().any(is_under));
        let (velocity, expected) = (scene.velocity(ball)?, Vec3::X * (speed - 3.0));
        trial.vector(
            format!("velocity after {speed} m/s"),
            velocity,
            expected,
            0.02 * speed,
            "m/s",
        );
        trial.count(format!("breaches at {speed} m/s"), breaches(&scene).len(), 1);
    }
    Ok(())
}

/// Two balls meet off centre, and one is turned into the twig that flies beside it.
fn twig(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    let slick = |radius| sphere(radius).material(friction(0.0));
    for side in [-1.0, 1.0] {
        let def = dynamic(slick(0.3), Vec3::new(0.26, 0.15, 0.0) * side).mass(50.0);
        scene.add_body(def.linear_velocity(Vec3::X * -12.0 * side))?;
    }
    let twig = dynamic(slick(0.2).gives_way_above(0.1), Vec3::new(0.26, 0.655, 0.0));
    scene.add_body(twig.mass(20.0).linear_velocity(Vec3::X * -12.0))?;
    let before = scene.angular_momentum();
    scene.run(2.0 * DT)?;
    trial.holds("the twig gives way", !breaches(&scene).is_empty());
    let (after, tolerance) = (scene.angular_momentum(), 0.01 * before.length());
    trial.vector("angular momentum", after, before, tolerance, "N·m·s");
    Ok(())
}

/// A steady load counts with its impulse in a step, so the shelf bears 600 N.
fn load(trial: &Trial) -> Fallible {
    for (mass, falls) in [(30.0, false), (120.0, true)] {
        let mut scene = earth(trial)?;
        scene.add_body(fixed(cuboid(4.0, 0.02, 4.0).gives_way_above(STRENGTH), up(-0.01)))?;
        let load = scene.add_body(block(Vec3::ZERO).mass(mass))?;
        scene.run(1.0)?;
        trial.equal(format!("{mass} kg falls"), scene.position(load)?.y < -3.0, falls);
        trial.count(format!("breaches under {mass} kg"), breaches(&scene).len(), falls.into());
    }
    Ok(())
}
