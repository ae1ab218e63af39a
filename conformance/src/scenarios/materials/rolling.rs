//! Rolling resistance: a torque of up to c N r. It slows a body with I = k m r² by c g / (1 + k).

use crate::scenarios::helpers::*;

scenarios! { "rolling" in "rolling.rs":
    Contract comes_to_rest "A ball rolls v² (1 + k) / 2 c g on any ground and at any heading, and falls asleep.",
    Contract mixing "A pair takes the greater coefficient, and a change holds at once.",
    Contract boxes "Shapes that cannot roll feel no resistance.",
    Fidelity cylinder_slows "A cylinder slows by c g / 1.5.",
    Fidelity slope "A ball stays on a slope while tan θ < c, and else gains g (sin θ − c cos θ) / 1.4.",
    Fidelity on_the_spot "A ball that spins on the spot slows by c g / k r, relative to its ground.",
}

const RADIUS: f32 = 0.2;

fn ball(resistance: f32) -> BodyDef {
    dynamic(sphere(RADIUS).rolling_resistance(resistance), up(RADIUS))
}

/// v = v₀ − c g t / (1 + k), with I = k m r².
fn comes_to_rest(trial: &Trial) -> Fallible {
    for ((name, ground), heading) in each_ground()?.into_iter().zip([0.0, 0.5, PI / 4.0, 2.0]) {
        let (mut scene, along) = (earth(trial)?, Quat::from_rotation_y(heading) * Vec3::X);
        scene.add_body(fixed(ground, Vec3::ZERO))?;
        let ball = scene.add_body(rolling(ball(0.1), RADIUS, along * 2.0))?;
        let slowing = |t: f32| (2.0 - 0.1 * G / 1.4 * t).max(0.0);
        scene.plot(format!("speed on a {name}"), "m/s", speed_along(ball, along), slowing);
        scene.settle()?;
        let distance = 4.0 * 1.4 / (2.0 * 0.1 * G);
        let (position, stop) = (scene.position(ball)?, along * distance + up(RADIUS));
        trial.vector(format!("stop on a {name}"), position, stop, 0.05 * distance, "m");
    }
    Ok(())
}

fn deceleration(scene: &mut Scene, body: BodyId) -> Fallible<f32> {
    scene.run(0.25)?;
    let before = scene.velocity(body)?.length();
    scene.run(0.5)?;
    Ok((before - scene.velocity(body)?.length()) / 0.5)
}

fn mixing(trial: &Trial) -> Fallible {
    let mut scene = sleepless(trial)?;
    let floor = scene.add_body(floor())?;
    let ball = scene.add_body(rolling(ball(0.0), RADIUS, Vec3::X * 4.0))?;
    for (of_ball, of_floor) in [(0.0_f32, 0.1), (0.05, 0.1), (0.15, 0.1), (0.0, 0.0)] {
        scene.surface(ball)?.set_material(Material::default().rolling_resistance(of_ball))?;
        scene.surface(floor)?.set_material(Material::default().rolling_resistance(of_floor))?;
        let (name, expected) =
            (format!("{of_ball} on {of_floor}"), of_ball.max(of_floor) * G / 1.4);
        let measured = deceleration(&mut scene, ball)?;
        trial.near(format!("deceleration at {name}"), measured, expected, 0.03, "m/s²");
    }
    Ok(())
}

fn boxes(trial: &Trial) -> Fallible {
    let mut scene = sleepless(trial)?;
    scene.add_body(floor_of(friction(0.0).rolling_resistance(0.5)))?;
    let top =
        scene.add_body(dynamic(cube(1.0).friction(0.0), up(0.5)).angular_velocity(up(2.0)))?;
    scene.run(1.0)?;
    trial.vector("spin on ice", scene.spin(top)?, up(2.0), 0.02, "rad/s");
    Ok(())
}

/// a = −c g / (1 + k), with I = k m r² and k = 1/2.
fn cylinder_slows(trial: &Trial) -> Fallible {
    for (name, ground) in each_ground()? {
        let mut scene = sleepless(trial)?;
        scene.add_body(fixed(ground.rolling_resistance(0.1), Vec3::ZERO))?;
        let roller = dynamic(lying_cylinder(RADIUS, 0.6), up(RADIUS));
        let roller = scene.add_body(rolling(roller, RADIUS, Vec3::Z * 2.0))?;
        let slowing = |t| 2.0 - 0.1 * G / 1.5 * t;
        scene.plot(format!("speed on a {name}"), "m/s", speed_along(roller, Vec3::Z), slowing);
        let measured = deceleration(&mut scene, roller)?;
        trial.within(format!("deceleration on a {name}"), measured, 0.1 * G / 1.5, 0.05, "m/s²");
    }
    Ok(())
}

/// a = max(0, g (sin θ − c cos θ)) / (1 + k), with k = 2/5.
fn slope(trial: &Trial) -> Fallible {
    for angle in [0.15_f32, 0.3] {
        let (mut scene, tilt) = (sleepless(trial)?, Quat::from_rotation_z(angle));
        scene.add_body(floor().rotation(tilt))?;
        let ball = scene.add_body(ball(0.2).position(tilt * up(RADIUS)))?;
        scene.run(2.0)?;
        let expected = (G * (angle.sin() - 0.2 * angle.cos()) / 1.4).max(0.0) * 2.0;
        let travel = scene.position(ball)?.distance(tilt * up(RADIUS));
        trial.near(format!("travel at {angle} rad"), travel, expected, REST + 0.05 * expected, "m");
    }
    Ok(())
}

/// I α = c m g r, with I = k m r².
fn on_the_spot(trial: &Trial) -> Fallible {
    let rate = 0.05 * G / (0.4 * RADIUS);
    for (name, of_ball, of_table, after) in
        [("a floor", 5.0, 0.0, 5.0 - 0.5 * rate), ("a turntable", 0.0, 5.0, 0.5 * rate)]
    {
        let mut scene = sleepless(trial)?;
        let table = kinematic(cuboid(2.0, 1.0, 2.0), up(-0.5));
        scene.add_body(table.angular_velocity(up(of_table)))?;
        let ball = scene.add_body(ball(0.05).angular_velocity(up(of_ball)))?;
        let matching = move |t: f32| of_ball + f32::clamp(of_table - of_ball, -rate * t, rate * t);
        scene.plot(format!("spin on {name}"), "rad/s", spin_about(ball, Vec3::Y), matching);
        scene.run(0.5)?;
        trial.near(format!("spin on {name}"), scene.spin(ball)?.y, after, 0.25, "rad/s");
        scene.run(0.75)?;
        trial.near(format!("last spin on {name}"), scene.spin(ball)?.y, of_table, 0.02, "rad/s");
    }
    Ok(())
}
