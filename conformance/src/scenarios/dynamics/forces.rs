//! Forces, torques and impulses.

use crate::scenarios::helpers::*;

scenarios! { "forces" in "forces.rs":
    Contract next_step_only "Forces and torques add up, act all through the next step, and no longer.",
    Contract at_a_point "A force at a point pushes the centre of mass and twists by r × F.",
    Contract impulses "An impulse changes the velocity at once, and the next step keeps it.",
    Contract only_dynamic "Fixed, kinematic and disabled bodies feel no push, then or later.",
    Fidelity torque_and_inertia "A steady torque turns a box by τ t² / 2I about each of its axes.",
}

/// The moments of inertia of a box of 12 kg and 1 × 2 × 3 m, in kg·m².
const MOMENTS: Vec3 = Vec3::new(13.0, 10.0, 5.0);

fn brick() -> BodyDef {
    dynamic(cuboid(1.0, 2.0, 3.0), Vec3::ZERO).mass(12.0)
}

fn next_step_only(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    let id = scene.add_body(brick())?;
    let mut body = scene.body_mut(id)?;
    body.apply_force(Vec3::X * 480.0)?;
    body.apply_passive_force(Vec3::X * 240.0)?;
    body.apply_torque(up(400.0))?;
    body.apply_passive_torque(up(200.0))?;
    trial.vector("velocity before the step", scene.velocity(id)?, Vec3::ZERO, 0.0, "m/s");

    for steps in [1, 30] {
        (0..steps).try_for_each(|_| scene.step(DT))?;
        let when = if steps == 1 { "after the step" } else { "30 steps later" };
        trial.vector(
            format!("velocity {when}"),
            scene.velocity(id)?,
            Vec3::X * 720.0 * DT / 12.0,
            1e-3,
            "m/s",
        );
        trial.vector(
            format!("spin {when}"),
            scene.spin(id)?,
            up(600.0 * DT / MOMENTS.y),
            1e-3,
            "rad/s",
        );
    }
    Ok(())
}

fn at_a_point(trial: &Trial) -> Fallible {
    let (center, arm, force) = (Vec3::new(5.0, 1.0, 0.0), up(0.5), Vec3::X * 360.0);
    for (name, passive) in [("force", false), ("passive force", true)] {
        let mut scene = space(trial)?;
        let id = scene.add_body(brick().position(Vec3::X * 5.0).center_of_mass(Vec3::Y))?;
        let mut body = scene.body_mut(id)?;
        if passive {
            body.apply_passive_force_at(force, center + arm)?;
        } else {
            body.apply_force_at(force, center + arm)?;
        }
        scene.step(DT)?;
        trial.vector(
            format!("velocity from a {name}"),
            scene.velocity(id)?,
            force * DT / 12.0,
            1e-3,
            "m/s",
        );
        let spin = arm.cross(force) * DT / MOMENTS;
        trial.vector(format!("spin from a {name}"), scene.spin(id)?, spin, 1e-3, "rad/s");
    }
    Ok(())
}

/// Struck at a from its centre, a body starts to turn about the point I / (m a) on the other side.
fn impulses(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    let id = scene.add_body(brick())?;
    let mut body = scene.body_mut(id)?;
    body.apply_impulse_at(Vec3::X * 6.0, Vec3::Z)?;
    let pivot = Vec3::NEG_Z * MOMENTS.y / 12.0;
    trial.vector("velocity at once", body.linear_velocity(), Vec3::X * 0.5, 1e-5, "m/s");
    trial.vector("velocity of the still point", body.velocity_at(pivot), Vec3::ZERO, 1e-5, "m/s");

    body.apply_angular_impulse(up(4.0))?;
    trial.vector("spin at once", body.angular_velocity(), Vec3::Y, 1e-5, "rad/s");
    scene.run(1.0)?;
    trial.vector("position after 1 s", scene.position(id)?, Vec3::X * 0.5, 1e-3, "m");
    trial.vector("spin after 1 s", scene.spin(id)?, Vec3::Y, 1e-3, "rad/s");
    Ok(())
}

fn only_dynamic(trial: &Trial) -> Fallible {
    let cases = [
        ("fixed", fixed(cube(1.0), Vec3::ZERO)),
        ("kinematic", kinematic(cube(1.0), Vec3::ZERO)),
        ("disabled", brick().enabled(false)),
    ];
    for (name, def) in cases {
        let mut scene = space(trial)?;
        let id = scene.add_body(def)?;
        let mut body = scene.body_mut(id)?;
        body.apply_force_at(Vec3::X * 1e4, Vec3::Y)?;
        body.apply_impulse_at(Vec3::X * 1e4, Vec3::Y)?;
        body.set_kind(BodyKind::Dynamic)?;
        body.set_enabled(true);
        scene.run(0.5)?;
        trial.small(format!("energy given to a {name} body"), scene.kinetic_energy(), 0.0, "J");
    }
    Ok(())
}

fn torque_and_inertia(trial: &Trial) -> Fallible {
    let torque = 10.0;
    for (index, name) in ["X", "Y", "Z"].into_iter().enumerate() {
        let mut scene = space(trial)?;
        let id = scene.add_body(brick().rotation(askew()))?;
        let axis = askew() * Vec3::AXES[index];
        for _ in 0..60 {
            scene.body_mut(id)?.apply_torque(axis * torque)?;
            scene.step(DT)?;
        }
        let acceleration = torque / MOMENTS[index];
        let turn = degrees_between(scene.rotation(id)?, askew());
        trial.vector(
            format!("spin about {name}"),
            scene.spin(id)?,
            axis * acceleration,
            0.01,
            "rad/s",
        );
        trial.within(
            format!("turn about {name}"),
            turn,
            (acceleration / 2.0).to_degrees(),
            0.01,
            "°",
        );
    }
    Ok(())
}
