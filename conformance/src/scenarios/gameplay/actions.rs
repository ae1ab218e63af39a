//! Actions and explosions.

use physics_api::{Buoyancy, Drag, Error, Explosion, PointGravity, Thruster, Wing};

use crate::scenarios::helpers::*;

scenarios! { "actions" in "actions.rs":
    Contract thruster "A thruster pushes along the body's axes and turns it when off centre, until it is changed or removed.",
    Fidelity orbit "A circular orbit keeps its radius, and takes 2π √(r³ / g R²).",
    Fidelity drag "A falling body reaches √(2 m g / ρ A) and the wind's speed, and a feather stays calm.",
    Fidelity wing "A wing's lift and drag follow its coefficients, and it stalls.",
    Fidelity floating "Every shape of half the water's density floats half under, and falls asleep.",
    Fidelity draught "A raft floats level at its share of the water's density, drifts with the current, and a stone sinks.",
    Fidelity foam "A thin sheet of foam comes to rest on the water.",
    Contract explosion "A blast throws bodies outwards, less with distance, and not through a sheltering wall.",
    Contract blast_area "A blast strikes a body by the area that it shows, however that is cut into colliders.",
    Contract own_code "The game's own action runs before each step, keeps its state, and may remove its body.",
    Contract own_errors "An action's error stops the step and takes back its forces, and an action cannot step.",
    Contract bad_settings "Senseless actions are refused by name.",
}

fn thruster(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    let body = scene.add_body(dynamic(sphere(1.0), Vec3::ZERO).mass(5.0).rotation(askew()))?;
    let thruster = scene.add_action(body, Thruster::new(up(10.0)).into())?;
    scene.run(1.0)?;
    trial.vector("velocity", scene.velocity(body)?, askew() * up(2.0), 0.001, "m/s");
    scene.set_action(thruster, Thruster::new(up(1.0)).position(Vec3::X).into())?;
    scene.run(1.0)?;
    scene.remove_action(thruster)?;
    scene.run(1.0)?;
    trial.vector("spin", scene.spin(body)?, askew() * Vec3::Z * 0.5, 0.005, "rad/s");
    Ok(())
}

/// v² / r = g R² / r²
fn orbit(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    let speed = (8.0 * 10.0 * 10.0 / 20.0_f32).sqrt();
    let moon =
        scene.add_body(dynamic(sphere(0.5), Vec3::X * 20.0).linear_velocity(Vec3::Z * speed))?;
    scene.add_action(moon, PointGravity::new(Vec3::ZERO, 10.0, 8.0).into())?;
    let radius = move |world: &dyn World| Ok(world.body(moon)?.position().length());
    scene.plot("radius", "m", radius, |_| 20.0);
    let radii = scene.trace(TAU * 20.0 / speed, |scene| Ok(scene.position(moon)?.length()))?;
    trial.small("change of radius", greatest(radii.iter().map(|it| (it - 20.0).abs())), 0.1, "m");
    trial.vector("place after one period", scene.position(moon)?, Vec3::X * 20.0, 0.63, "m");
    Ok(())
}

/// At the terminal speed, m g = ρ A v² / 2.
fn drag(trial: &Trial) -> Fallible {
    let mut scene = sleepless(trial)?;
    let stone = scene.add_body(dynamic(sphere(0.5), Vec3::ZERO).mass(10.0))?;
    let feather = scene.add_body(dynamic(sphere(0.1), Vec3::Z * 9.0).mass(1e-4))?;
    for body in [stone, feather] {
        scene.add_action(body, Drag::new(2.0).wind(Vec3::X * 4.0).into())?;
    }
    scene.run(10.0)?;
    let terminal = (2.0 * 10.0 * G / (1.225 * 2.0)).sqrt();
    trial.vector(
        "stone's velocity",
        scene.velocity(stone)?,
        Vec3::new(4.0, -terminal, 0.0),
        0.05,
        "m/s",
    );
    trial.vector("feather's velocity", scene.velocity(feather)?, Vec3::X * 4.0, 0.2, "m/s");
    Ok(())
}

/// F = C ρ A v² / 2, for lift and for drag.
fn wing(trial: &Trial) -> Fallible {
    for (attack, lift, drag) in [(0.1, 0.5, 0.025), (-0.2, -1.0, 0.055), (0.25 * PI, 1.0, 1.015)] {
        let mut scene = space(trial)?;
        let body = scene.add_body(dynamic(sphere(1.0), Vec3::ZERO).mass(100.0))?;
        scene.add_action(
            body,
            Wing::new(2.0, Vec3::ZERO).pitched(attack).wind(Vec3::Z * 20.0).into(),
        )?;
        scene.step(DT)?;
        let coefficients = scene.velocity(body)? * 100.0 / DT / (0.5 * 1.225 * 2.0 * 400.0);
        trial.vector(
            format!("coefficients at {attack:.2} rad"),
            coefficients,
            Vec3::new(0.0, lift, drag),
            0.002,
            "",
        );
    }
    Ok(())
}

fn floating(trial: &Trial) -> Fallible {
    // Each is symmetric about its centre, or about a level axis through it.
    for (name, solid) in each_solid(0.4) {
        let mut scene = earth(trial)?;
        let body = scene.add_body(dynamic(solid.density(500.0), up(3.5)))?;
        scene.add_action(body, Buoyancy::new(3.0).drag(6.0).into())?;
        scene.settle()?;
        trial.near(format!("height of a {name}"), scene.position(body)?.y, 3.0, REST, "m");
    }
    Ok(())
}

/// It displaces its own mass of water.
fn draught(trial: &Trial) -> Fallible {
    let mut scene = sleepless(trial)?;
    let raft = dynamic(cuboid(3.0, 0.5, 4.0).density(200.0), Vec3::ZERO)
        .rotation(Quat::from_rotation_x(0.4));
    let cork = dynamic(sphere(0.2).density(10.0), Vec3::new(0.0, -3.0, 9.0));
    let stone = dynamic(cube(0.5).density(3000.0), Vec3::new(0.0, -3.0, 20.0));
    let [raft, cork, stone] =
        [scene.add_body(raft)?, scene.add_body(cork)?, scene.add_body(stone)?];
    for body in [raft, cork, stone] {
        scene.add_action(body, Buoyancy::new(0.0).current(Vec3::X).into())?;
    }
    scene.run(15.0)?;
    trial.near("raft's height", scene.position(raft)?.y, 0.25 - 0.1, 0.003, "m");
    trial.vector("raft's up", scene.rotation(raft)? * Vec3::Y, Vec3::Y, 0.01, "");
    trial.vector("raft's velocity", scene.velocity(raft)?, Vec3::X, 0.02, "m/s");
    // A cap of 1% of a ball is 0.118 radii high.
    trial.near("cork's height", scene.position(cork)?.y, 0.2 * (1.0 - 0.118), 0.003, "m");
    trial.within("stone's speed", -scene.velocity(stone)?.y, (3.0 - 1.0) * G / 2.0, 0.01, "m/s");
    Ok(())
}

fn foam(trial: &Trial) -> Fallible {
    for density in [3.0, 10.0, 30.0] {
        let mut scene = sleepless(trial)?;
        let sheet = dynamic(cuboid(1.0, 0.05, 2.0).density(density), up(0.1));
        let sheet = scene.add_body(sheet.rotation(Quat::from_rotation_x(0.1)))?;
        scene.add_action(sheet, Buoyancy::new(0.0).into())?;
        scene.run(6.0)?;
        let heights = scene.trace(1.0, |scene| Ok((scene.position(sheet)?.y - 0.025).abs()))?;
        trial.small(format!("bobbing at {density} kg/m³"), greatest(heights), REST, "m");
    }
    Ok(())
}

fn explosion(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    scene.add_body(fixed(cuboid(0.2, 4.0, 4.0), Vec3::X * -1.0))?;
    let cases =
        [(Vec3::X * 2.5, 0.8), (up(5.5), 0.5), (Vec3::Z * 11.0, 0.0), (Vec3::X * -2.5, 0.0)];
    let mut balls = Vec::new();
    for (place, _) in cases {
        balls.push(scene.add_body(dynamic(sphere(0.5), place).mass(10.0))?);
    }
    scene.explode(Explosion::new(Vec3::ZERO, 10.0, 200.0).sheltering(true))?;
    for (ball, (place, share)) in balls.into_iter().zip(cases) {
        let expected = place.normalize() * (200.0 * 0.25 * PI * share / 10.0);
        trial.vector(format!("velocity at {place}"), scene.velocity(ball)?, expected, 0.01, "m/s");
    }
    Ok(())
}

/// J = impulse · area · (1 − distance / radius)
fn blast_area(trial: &Trial) -> Fallible {
    let diced = |count: u8| {
        let place = move |index: u8| {
            Vec3::from([1, count, count * count].map(|run| f32::from(index / run % count)))
        };
        let side = f32::from(count).recip();
        Vec::from_iter(
            (0..count.pow(3)).map(|index| cube(side).position((place(index) + 0.5) * side - 0.5)),
        )
    };
    let cases = [
        ("a cube", diced(1), 1.0),
        ("8 cubes", diced(2), 1.0),
        ("125 cubes", diced(5), 1.0),
        ("a cube that is there twice", vec![cube(1.0), hull_box(Vec3::ONE)], 1.0),
        ("a plate from its edge", vec![cuboid(1.0, 0.02, 3.0)], 0.06),
        ("a drum from its side", vec![cylinder(0.5, 2.0)], 2.0),
        ("a wall that is wider than the blast", vec![cuboid(1.0, 90.0, 90.0)], PI * 400.0),
    ];
    for (name, parts, area) in cases {
        let mut scene = space(trial)?;
        let body = scene
            .add_body(BodyDef::dynamic().colliders(parts).mass(1e4).position(Vec3::X * 5.5))?;
        scene.explode(Explosion::new(Vec3::ZERO, 20.0, 1000.0))?;
        trial.within(
            format!("impulse on {name}"),
            1e4 * scene.velocity(body)?.x,
            750.0 * area,
            0.02,
            "N·s",
        );
    }
    Ok(())
}

fn own_code(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    let (rocket, mut fuse) = (scene.add_body(block(Vec3::ZERO))?, 1.0);
    let firework = Action::custom(move |world, body, dt| {
        fuse -= dt;
        if fuse < -0.5 * dt {
            world.remove_body(body)
        } else {
            world.body_mut(body)?.apply_force(up(30.0))
        }
    });
    scene.add_action(rocket, firework)?;
    scene.run(0.5)?;
    scene.body_mut(rocket)?.set_enabled(false);
    scene.run(2.0)?;
    scene.body_mut(rocket)?.set_enabled(true);
    scene.run(0.5)?;
    trial.vector("velocity", scene.velocity(rocket)?, up(3.0), 0.001, "m/s");
    scene.step(DT)?;
    trial.count("bodies and actions left", scene.body_count() + scene.actions().count(), 0);
    Ok(())
}

fn own_errors(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    let body = scene.add_body(block(Vec3::ZERO))?;
    let stepper = Action::custom(|world, body, dt| {
        world.body_mut(body)?.apply_force(up(600.0))?;
        world.step(dt)
    });
    let stepper = scene.add_action(body, stepper)?;
    scene.body_mut(body)?.apply_force(Vec3::X * 600.0)?;
    trial.equal("a step within a step", refused_field(scene.step(DT)), "call");
    scene.remove_action(stepper)?;
    trial.holds("a stale action", matches!(scene.action(stepper), Err(Error::StaleHandle { .. })));
    scene.step(DT)?;
    trial.vector("velocity", scene.velocity(body)?, Vec3::X, 0.001, "m/s");
    Ok(())
}

fn bad_settings(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    let body = scene.add_body(block(Vec3::ZERO))?;
    let cases: [(&str, Action); 5] = [
        ("force", Thruster::new(Vec3::NAN).into()),
        ("radius", PointGravity::new(Vec3::ZERO, 0.0, 1.0).into()),
        ("area", Drag::new(-1.0).into()),
        ("up", Wing::new(1.0, Vec3::ZERO).up(Vec3::Z).into()),
        ("density", Buoyancy::new(0.0).density(f32::INFINITY).into()),
    ];
    for (field, action) in cases {
        trial.equal(format!("bad {field}"), refused_field(scene.add_action(body, action)), field);
    }
    trial.equal(
        "a bad blast",
        refused_field(scene.explode(Explosion::new(Vec3::ZERO, -1.0, 1.0))),
        "radius",
    );
    Ok(())
}
