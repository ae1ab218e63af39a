//! Pendulums.

use crate::scenarios::helpers::*;

scenarios! { "pendulum" in "pendulum.rs":
    Fidelity period "A ball on a ball joint and a rod on a hinge swing in 2π √(I / m g d).",
    Fidelity wide_swing "Let go from level, a bob passes the bottom at √(2 g l), and swings on.",
    Fidelity conical "A bob that circles at ω² = g / (l cos θ) keeps its height.",
}

const RADIUS: f32 = 0.1;

/// A bob of 1 kg at `position`, hung from the origin.
fn hang(scene: &mut Scene, position: Vec3) -> Fallible<BodyId> {
    let bob = scene.add_body(dynamic(sphere(RADIUS), position).mass(1.0))?;
    scene.add_joint(JointDef::ball(Attachment::World, bob, Vec3::ZERO))?;
    Ok(bob)
}

/// The mean time between the moments at which `body` crosses x = 0 leftwards.
fn measured_period(scene: &mut Scene, body: BodyId) -> Fallible<f32> {
    let path = scene.trace(8.0, |scene| Ok(scene.position(body)?.x))?;
    let crossings = path.windows(2).enumerate().filter(|(_, x)| x[0] > 0.0 && x[1] <= 0.0);
    let times: Vec<_> =
        crossings.map(|(step, x)| (step as f32 + x[0] / (x[0] - x[1])) * DT).collect();
    match times[..] {
        [first, .., last] => Ok((last - first) / (times.len() - 1) as f32),
        _ => Err("it does not swing".into()),
    }
}

/// T = 2π √(I / m g d), with I about the pivot and d from there to the centre of mass.
fn period(trial: &Trial) -> Fallible {
    let lean = Quat::from_rotation_z(0.1);
    let expected = |moment_per_kg: f32, depth: f32| TAU * (moment_per_kg / (G * depth)).sqrt();

    let mut scene = sleepless(trial)?;
    let bob = hang(&mut scene, lean * up(-1.0))?;
    let of_ball = expected(1.0 + 0.4 * RADIUS * RADIUS, 1.0);
    let swing = move |t: f32| (0.1 * (TAU * t / of_ball).cos()).sin();
    scene.plot("swing of a ball", "m", position_along(bob, Vec3::X), swing);
    trial.within("period of a ball", measured_period(&mut scene, bob)?, of_ball, 0.01, "s");

    let mut scene = sleepless(trial)?;
    let rod = scene.add_body(dynamic(cuboid(0.1, 2.0, 0.1), lean * up(-1.0)).rotation(lean))?;
    scene.add_joint(JointDef::hinge(Attachment::World, rod, Vec3::ZERO, Vec3::Z))?;
    let period = measured_period(&mut scene, rod)?;
    trial.within("period of a rod", period, expected(1.0 + 4.01 / 12.0, 1.0), 0.01, "s");
    Ok(())
}

/// m v² / 2 + m g y is constant.
fn wide_swing(trial: &Trial) -> Fallible {
    let length = 2.0;
    let mut scene = sleepless(trial)?;
    let bob = hang(&mut scene, Vec3::X * length)?;
    scene.plot("energy", "J", energy_of(bob), |_| 0.0);
    let speeds = scene.trace(1.5, |scene| Ok(scene.velocity(bob)?.length()))?;
    trial.within("speed at the bottom", greatest(speeds), (2.0 * G * length).sqrt(), 0.02, "m/s");

    let shares = scene.trace(8.5, |scene| {
        Ok((scene.kinetic_energy() + G * (length + scene.position(bob)?.y)) / (G * length))
    })?;
    // A real swing loses as much to the air and its pivot.
    trial.near("energy kept after 10 s", shares[shares.len() - 1], 1.0, 0.1, "");
    trial.small("energy gained", (greatest(shares) - 1.0).max(0.0), 0.01, "");
    Ok(())
}

/// The rod's pull bears the weight and supplies m ω² l sin θ.
fn conical(trial: &Trial) -> Fallible {
    let position = Vec3::new(1.2, -1.6, 0.0);
    let spin = up((G / -position.y).sqrt());
    let mut scene = sleepless(trial)?;
    let bob = hang(&mut scene, position)?;
    scene.body_mut(bob)?.set_linear_velocity(spin.cross(position))?;
    scene.body_mut(bob)?.set_angular_velocity(spin)?;
    scene.plot("height", "m", position_along(bob, Vec3::Y), move |_| position.y);
    let errors = scene.trace(2.5, |scene| Ok((scene.position(bob)?.y - position.y).abs()))?;

    trial.small("change in height", greatest(errors), 0.03, "m");
    let expected = Quat::from_scaled_axis(spin * 2.5) * position;
    trial.vector("position after a turn", scene.position(bob)?, expected, 0.1, "m");
    Ok(())
}
