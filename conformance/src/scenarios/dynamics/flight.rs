//! Bodies that touch nothing, and the settings that change how they move.

use crate::scenarios::helpers::*;

scenarios! { "flight" in "flight.rs":
    Fidelity free_fall "Light and heavy bodies fall g t² / 2.",
    Fidelity projectile "A thrown ball follows its parabola.",
    Contract damping "Damping c scales velocity by exp(−c t), whatever the step.",
    Contract gravity_scale "Each body feels its own share of gravity, which can change.",
    Contract locked_translation "A body does not move along a locked axis, whatever pushes it.",
    Contract locked_rotation "A body turns only about its free axes, with its moment about them.",
    Contract no_speed_cap "Nothing slows a fast flight, a fast spin or a fast roll.",
}

/// y = −g t² / 2
fn free_fall(trial: &Trial) -> Fallible {
    for mass in [0.01, 1000.0] {
        let mut scene = earth(trial)?;
        let ball = scene.add_body(dynamic(sphere(0.5), Vec3::ZERO).mass(mass))?;
        scene.plot(format!("height of {mass} kg"), "m", position_along(ball, Vec3::Y), |t| {
            -0.5 * G * t * t
        });
        scene.run(1.0)?;
        trial.within(format!("drop of {mass} kg"), -scene.position(ball)?.y, G / 2.0, 0.01, "m");
    }
    Ok(())
}

/// x = v t + g t² / 2, which peaks at v_y² / 2g and lands after 2 v_y / g.
fn projectile(trial: &Trial) -> Fallible {
    let (launch, time) = (Vec3::new(8.0, G, -6.0), 2.0);
    let mut scene = earth(trial)?;
    let ball = scene.add_body(dynamic(sphere(0.1), Vec3::ZERO).linear_velocity(launch))?;
    scene.plot("height", "m", position_along(ball, Vec3::Y), move |t| (launch.y - 0.5 * G * t) * t);
    let heights = scene.trace(time, |scene| Ok(scene.position(ball)?.y))?;

    trial.within("peak", greatest(heights), launch.y.powi(2) / (2.0 * G), 0.01, "m");
    trial.vector("landing point", scene.position(ball)?, launch.with_y(0.0) * time, 0.1, "m");
    trial.vector("landing velocity", scene.velocity(ball)?, launch.with_y(-G), 0.01, "m/s");
    Ok(())
}

/// Strong damping tells exp(−c dt) from 1 / (1 + c dt), and a slow body shows any cut-off.
fn damping(trial: &Trial) -> Fallible {
    for (rate, damping, speed) in [(60, 0.5, 10.0), (20, 5.0, 10.0), (240, 2.0, 0.005)] {
        let mut scene = space(trial)?;
        let ball = dynamic(sphere(0.5), Vec3::ZERO).linear_velocity(Vec3::X * speed);
        let ball = scene.add_body(ball.angular_velocity(up(speed)).linear_damping(damping))?;
        scene.body_mut(ball)?.set_angular_damping(0.5 * damping)?;
        let decay = move |t: f32| speed * (-damping * t).exp();
        scene.plot(format!("speed at {rate} Hz"), "m/s", speed_along(ball, Vec3::X), decay);
        (0..rate).try_for_each(|_| scene.step(1.0 / rate as f32))?;

        let case = format!("after 1 s at {rate} Hz");
        let [linear, angular] = [damping, 0.5 * damping].map(|c| speed * (-c).exp());
        trial.within(format!("speed {case}"), scene.velocity(ball)?.x, linear, 0.002, "m/s");
        trial.within(format!("spin {case}"), scene.spin(ball)?.y, angular, 0.002, "rad/s");
    }
    Ok(())
}

fn gravity_scale(trial: &Trial) -> Fallible {
    let gravity = Vec3::new(3.0, 0.0, -4.0);
    for scale in [0.0, 0.5, -2.0] {
        let mut scene = trial.scene(WorldDef::default().gravity(gravity))?;
        let ball = scene.add_body(dynamic(sphere(0.5), Vec3::ZERO).gravity_scale(scale))?;
        scene.run(1.0)?;
        trial.vector(
            format!("velocity at {scale}"),
            scene.velocity(ball)?,
            gravity * scale,
            1e-3,
            "m/s",
        );

        scene.body_mut(ball)?.set_gravity_scale(1.0)?;
        scene.run(1.0)?;
        let expected = gravity * (scale + 1.0);
        trial.vector(
            format!("velocity at {scale}, then 1"),
            scene.velocity(ball)?,
            expected,
            1e-3,
            "m/s",
        );
    }
    Ok(())
}

fn locked_translation(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let locks = LockedAxes::TRANSLATION_Y | LockedAxes::TRANSLATION_Z;
    let bead = dynamic(cube(1.0), Vec3::ZERO).mass(2.0).locked_axes(locks);
    let bead = scene.add_body(bead.linear_velocity(Vec3::ONE))?;
    scene.body_mut(bead)?.apply_impulse(Vec3::splat(2.0))?;
    for _ in 0..60 {
        scene.body_mut(bead)?.apply_force(Vec3::Z * 50.0)?;
        scene.step(DT)?;
    }
    trial.vector("position on its wire", scene.position(bead)?, Vec3::X * 2.0, 1e-3, "m");

    scene.body_mut(bead)?.set_locked_axes(LockedAxes::TRANSLATION_X)?;
    scene.run(1.0)?;
    trial.vector("velocity under a new lock", scene.velocity(bead)?, up(-G), 1e-3, "m/s");

    let mut scene = earth(trial)?;
    let shelf = scene.add_body(block(Vec3::ZERO).locked_axes(LockedAxes::all()))?;
    let load = scene.add_body(block(up(1.5)).mass(100.0))?;
    scene.run(1.5)?;
    trial.vector("position under a load", scene.position(shelf)?, up(0.5), 1e-3, "m");
    trial.near("height of that load", scene.position(load)?.y, 1.5, REST, "m");
    Ok(())
}

/// Tilted by 45°, a body with moments 1 and 9 has the moment (1 + 9) / 2 about the vertical.
fn locked_rotation(trial: &Trial) -> Fallible {
    let tilt = Quat::from_rotation_z(PI / 4.0);
    let mut scene = space(trial)?;
    let rod = dynamic(cube(1.0), Vec3::ZERO).inertia(Vec3::new(1.0, 9.0, 9.0)).rotation(tilt);
    let rod = scene.add_body(rod.locked_axes(LockedAxes::ROTATION_X | LockedAxes::ROTATION_Z))?;
    for _ in 0..60 {
        scene.body_mut(rod)?.apply_torque(Vec3::new(3.0, 5.0, -4.0))?;
        scene.step(DT)?;
    }
    trial.vector("spin about the free axis", scene.spin(rod)?, Vec3::Y, 0.02, "rad/s");
    let turned = Quat::from_rotation_y(0.5) * tilt;
    trial.small("error in rotation", degrees_between(scene.rotation(rod)?, turned), 1.0, "°");

    let mut scene = earth(trial)?;
    scene.add_body(floor())?;
    let leaning = dynamic(capsule(0.25, 1.0), up(1.0)).rotation(tilt);
    let leaning = scene.add_body(leaning.locked_axes(LockedAxes::ROTATION))?;
    scene.run(1.5)?;
    trial.small(
        "turn of a leaning capsule",
        degrees_between(scene.rotation(leaning)?, tilt),
        0.1,
        "°",
    );
    Ok(())
}

fn no_speed_cap(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    let shell = dynamic(sphere(0.1), Vec3::ZERO).linear_velocity(Vec3::X * 1500.0);
    let shell = scene.add_body(shell.angular_velocity(Vec3::X * 1000.0))?;
    scene.run(1.0)?;
    trial.within("flight in 1 s", scene.position(shell)?.x, 1500.0, 1e-3, "m");
    trial.within("spin", scene.spin(shell)?.x, 1000.0, 1e-3, "rad/s");

    for radius in [0.055, 0.11] {
        let mut scene = earth(trial)?;
        scene.add_body(floor())?;
        let ball = dynamic(sphere(radius), Vec3::new(-20.0, radius, 0.0));
        let ball = ball.linear_velocity(Vec3::X * 20.0).angular_velocity(Vec3::Z * -20.0 / radius);
        let ball = scene.add_body(ball)?;
        scene.run(2.0)?;
        trial.within(
            format!("roll at radius {radius} m"),
            scene.velocity(ball)?.x,
            20.0,
            0.02,
            "m/s",
        );
    }
    Ok(())
}
