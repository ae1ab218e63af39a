//! Sliders (prismatic joints), with their limits and motors.

use crate::scenarios::helpers::*;

scenarios! { "slider" in "slider.rs":
    Contract one_axis "A slider holds its line and its rotation, and a body slides down it at g sin θ.",
    Contract same_signs "Travel, motor and limits have the same signs whichever side is the world.",
    Contract motor_force "A motor's effort is in N: it gains F / m, lifts a lesser weight and yields to a greater.",
    Contract limits "A motor stops at each limit, and leaves it at its own speed.",
    Fidelity on_a_turntable "A bead on a turning rail flies out as r₀ cosh ωt.",
}

fn carriage() -> BodyDef {
    dynamic(cube(0.5), Vec3::ZERO).mass(4.0)
}

fn rail(carriage: BodyId, axis: Vec3) -> JointDef {
    JointDef::slider(Attachment::World, carriage, Vec3::ZERO, axis)
}

fn one_axis(trial: &Trial) -> Fallible {
    let down = Vec3::new(0.8, -0.6, 0.0);
    let mut scene = sleepless(trial)?;
    let body = scene.add_body(carriage().position(Vec3::Z * 0.3).rotation(askew()))?;
    let slider = scene.add_joint(rail(body, down))?;
    scene.run(1.0)?;
    let (travel, speed) = (scene.travel(slider)?, scene.joint(slider)?.linear_speed());
    trial.within("travel", travel, 0.5 * 0.6 * G, 0.01, "m");
    trial.within("speed", speed, 0.6 * G, 0.01, "m/s");
    trial.vector("position", scene.position(body)?, Vec3::Z * 0.3 + down * travel, REST, "m");
    trial.small("turning", degrees_between(scene.rotation(body)?, askew()), 1.0, "°");
    Ok(())
}

fn same_signs(trial: &Trial) -> Fallible {
    for (case, holder, sign) in JOINT_SIDES {
        let mut scene = space(trial)?;
        let body = scene.add_body(carriage())?;
        let [first, second] = scene.sides(holder, body, sign)?;
        let def = JointDef::slider(first, second, Vec3::ZERO, Vec3::Z).limits(-0.5, 1.5);
        let slider = scene.add_joint(def.motor(Motor::velocity(2.0, 400.0)))?;
        scene.run(0.5)?;
        let speed = scene.joint(slider)?.linear_speed();
        trial.vector(
            format!("velocity {case}"),
            scene.velocity(body)?,
            Vec3::Z * 2.0 * sign,
            0.02,
            "m/s",
        );
        trial.near(format!("slider's speed {case}"), speed, 2.0, 0.02, "m/s");
        scene.run(1.0)?;
        trial.near(format!("final travel {case}"), scene.travel(slider)?, 1.5, REST, "m");
    }
    Ok(())
}

fn motor_force(trial: &Trial) -> Fallible {
    let cases = [
        ("speeding up", Vec3::X, 100.0, 12.0, 3.0),
        ("lifting", Vec3::Y, 0.5, 50.0, 0.5),
        ("holding", Vec3::Y, 0.0, 41.0, 0.0),
        ("giving way", Vec3::Y, 0.5, 30.0, 7.5 - G),
    ];
    for (name, axis, speed, force, expected) in cases {
        let mut scene = sleepless(trial)?;
        let body = scene.add_body(carriage())?;
        scene.add_joint(rail(body, axis).motor(Motor::velocity(speed, force)))?;
        scene.run(1.0)?;
        trial.vector(
            format!("velocity {name}"),
            scene.velocity(body)?,
            axis * expected,
            0.03,
            "m/s",
        );
    }
    Ok(())
}

fn limits(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let body = scene.add_body(carriage())?;
    let slider = scene.add_joint(rail(body, Vec3::Y).limits(-0.2, 0.3))?;
    let fall = scene.trace(1.0, |scene| scene.travel(slider))?;
    trial.near("reach of a fall", least(fall), -0.2, REST, "m");
    for (stop, sign) in [(0.3, 1.0), (-0.2, -1.0)] {
        scene.joint_mut(slider)?.set_motor(Some(Motor::velocity(0.5 * sign, 2000.0)))?;
        let speeds = scene.trace(1.5, |scene| Ok(scene.velocity(body)?.length()))?;
        trial.near(format!("stop at {stop} m"), scene.travel(slider)?, stop, 0.003, "m");
        trial.within(format!("top speed towards {stop} m"), greatest(speeds), 0.5, 0.02, "m/s");
    }
    Ok(())
}

fn on_a_turntable(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    let table = scene.add_body(BodyDef::kinematic().angular_velocity(up(1.5)))?;
    let bead = carriage().position(Vec3::X).linear_velocity(Vec3::Z * -1.5);
    let bead = scene.add_body(bead.angular_velocity(up(1.5)))?;
    scene.add_joint(JointDef::slider(table, bead, Vec3::X, Vec3::X))?;
    scene.run(1.0)?;
    let expected = Quat::from_rotation_y(1.5) * Vec3::X * 1.5_f32.cosh();
    trial.vector("position", scene.position(bead)?, expected, 0.04, "m");
    Ok(())
}
