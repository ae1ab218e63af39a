//! Hinges (revolute joints), with their limits and motors.

use crate::scenarios::helpers::*;

scenarios! { "hinge" in "hinge.rs":
    Contract one_axis "A hinge holds its point and its axis against any push.",
    Contract angle "The angle grows by the right-hand rule, and counts whole turns.",
    Contract same_signs "Angle, motor and limits have the same signs against the world as against a body.",
    Contract motor_speed "A motor holds its speed over many turns, whatever it drives.",
    Contract motor_torque "A motor's effort is in N·m: it gains τ / I, stalls, and brakes.",
    Contract limits "A motor stops at limits anywhere on the circle, and never passes or speeds up.",
    Contract fast_stop "A fast hinge does not jump the gap between its stops, nor stop before one that is turns away.",
    Contract changed_while_running "Limits and motors can be set, changed and removed while it turns.",
    Fidelity trapdoor "A trapdoor falls to its limit, and lies there.",
    Fidelity reaction "A motor between two free wheels turns them opposite ways, in inverse ratio to I.",
}

/// A wheel with the given moment about every axis.
fn wheel(moment: f32) -> BodyDef {
    dynamic(sphere(0.5), Vec3::ZERO).mass(10.0 * moment)
}

fn axle(wheel: BodyId) -> JointDef {
    JointDef::hinge(Attachment::World, wheel, Vec3::ZERO, Vec3::Z)
}

fn one_axis(trial: &Trial) -> Fallible {
    let mut scene = sleepless(trial)?;
    let door = dynamic(cuboid(1.0, 2.0, 0.1), Vec3::X * 0.5).mass(20.0);
    let door = scene.add_body(door)?;
    let hinge = scene.add_joint(JointDef::hinge(Attachment::World, door, Vec3::ZERO, up(3.0)))?;
    let (mut tilts, mut gaps) = (Vec::new(), Vec::new());
    for _ in 0..60 {
        scene.body_mut(door)?.apply_torque(Vec3::new(40.0, 10.0, -30.0))?;
        scene.step(DT)?;
        tilts.push((scene.rotation(door)? * Vec3::Y).cross(Vec3::Y).length().asin());
        gaps.push(scene.stretch(hinge)?);
    }
    let moment = 20.0 * ((1.0 + 0.01) / 12.0 + 0.25);
    trial.small("tilt", greatest(tilts).to_degrees(), 1.0, "°");
    trial.small("gap", greatest(gaps), REST, "m");
    trial.within(
        "speed about the axis",
        scene.joint(hinge)?.angular_speed(),
        10.0 / moment,
        0.02,
        "rad/s",
    );
    Ok(())
}

fn angle(trial: &Trial) -> Fallible {
    let axis = askew() * Vec3::X;
    for speed in [1.0, -10.0, 40.0] {
        let mut scene = space(trial)?;
        let wheel = scene.add_body(wheel(1.0).rotation(askew()).angular_velocity(axis * speed))?;
        let hinge = scene.add_joint(JointDef::hinge(Attachment::World, wheel, Vec3::ZERO, axis))?;
        trial.small(format!("angle at first, at {speed} rad/s"), scene.angle(hinge)?, 1e-5, "rad");
        scene.run(2.0)?;
        trial.within(
            format!("angle after 2 s at {speed} rad/s"),
            scene.angle(hinge)?,
            2.0 * speed,
            0.01,
            "rad",
        );
    }
    Ok(())
}

fn same_signs(trial: &Trial) -> Fallible {
    for (case, holder, sign) in JOINT_SIDES {
        let mut scene = space(trial)?;
        let wheel = scene.add_body(wheel(1.0))?;
        let [first, second] = scene.sides(holder, wheel, sign)?;
        let def = JointDef::hinge(first, second, Vec3::ZERO, Vec3::Z);
        let hinge = scene.add_joint(def.limits(-0.5, 1.5).motor(Motor::velocity(2.0, 100.0)))?;

        scene.run(0.5)?;
        trial.vector(
            format!("spin {case}"),
            scene.spin(wheel)?,
            Vec3::Z * 2.0 * sign,
            0.02,
            "rad/s",
        );
        trial.near(
            format!("hinge's speed {case}"),
            scene.joint(hinge)?.angular_speed(),
            2.0,
            0.02,
            "rad/s",
        );
        scene.run(1.0)?;
        trial.near(format!("final angle {case}"), scene.angle(hinge)?, 1.5, 0.02, "rad");
    }
    Ok(())
}

fn motor_speed(trial: &Trial) -> Fallible {
    for (moment, speed) in [(0.001, 3.0), (1.0, -20.0), (1000.0, 3.0)] {
        let mut scene = earth(trial)?;
        let wheel = scene.add_body(wheel(moment))?;
        let hinge = scene.add_joint(axle(wheel).motor(Motor::velocity(speed, 1000.0 * moment)))?;
        scene.run(0.25)?;
        let start = scene.angle(hinge)?;
        scene.run(5.0)?;
        let mean = (scene.angle(hinge)? - start) / 5.0;
        trial.within(format!("mean speed with {moment} kg·m²"), mean, speed, 0.01, "rad/s");
    }
    Ok(())
}

fn motor_torque(trial: &Trial) -> Fallible {
    // Each is a speed to start from, a motor of 6 N·m, a load, and the speed of 2 kg·m² 1 s later.
    let cases = [
        ("speeding up", 0.0, 100.0, 0.0, 3.0),
        ("braking", 5.0, 0.0, 0.0, 2.0),
        ("holding a lesser load", 0.0, 0.0, -5.0, 0.0),
        ("giving way to a greater load", 0.0, 1.0, -8.0, -1.0),
    ];
    for (name, start, target, load, expected) in cases {
        let mut scene = space(trial)?;
        let wheel = scene.add_body(wheel(2.0).angular_velocity(Vec3::Z * start))?;
        scene.add_joint(axle(wheel).motor(Motor::velocity(target, 6.0)))?;
        for _ in 0..60 {
            scene.body_mut(wheel)?.apply_torque(Vec3::Z * load)?;
            scene.step(DT)?;
        }
        trial.near(format!("speed after {name}"), scene.spin(wheel)?.z, expected, 0.05, "rad/s");
    }
    Ok(())
}

fn limits(trial: &Trial) -> Fallible {
    for (lower, upper) in
        [(-179.0_f32, 179.0_f32), (0.0, 270.0), (-300.0, 20.0), (-10.0, 10.0), (-20.0, 400.0)]
    {
        let mut scene = space(trial)?;
        let wheel = scene.add_body(wheel(1.0))?;
        let hinge = scene.add_joint(axle(wheel).limits(lower.to_radians(), upper.to_radians()))?;
        let mut speeds = Vec::new();
        for (stop, sign) in [(upper, 1.0), (lower, -1.0)] {
            scene.joint_mut(hinge)?.set_motor(Some(Motor::velocity(3.0 * sign, 50.0)))?;
            let angles = scene.trace(3.0, |scene| {
                speeds.push(scene.spin(wheel)?.length());
                Ok(sign * scene.angle(hinge)?.to_degrees())
            })?;
            let case = format!("{stop}° of {lower}° to {upper}°");
            trial.near(format!("stop at {case}"), scene.angle(hinge)?.to_degrees(), stop, 0.5, "°");
            trial.near(format!("reach at {case}"), sign * greatest(angles), stop, 1.0, "°");
        }
        trial.within(
            format!("top speed from {lower}° to {upper}°"),
            greatest(speeds),
            3.0,
            0.02,
            "rad/s",
        );
    }
    Ok(())
}

fn fast_stop(trial: &Trial) -> Fallible {
    for (speed, degrees) in [(-40.0_f32, 179.0_f32), (23.0, 179.0), (40.0, 179.0), (80.0, 1000.0)] {
        let mut scene = space(trial)?;
        let wheel = scene.add_body(wheel(1.0).angular_velocity(Vec3::Z * speed))?;
        let stop = degrees.to_radians();
        let hinge = scene.add_joint(axle(wheel).limits(-stop, stop))?;
        scene.run(0.75)?;
        let angle = scene.angle(hinge)?;
        trial.near(format!("angle from {speed} rad/s"), angle, stop.copysign(speed), 0.01, "rad");
    }
    Ok(())
}

fn changed_while_running(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    let wheel = scene.add_body(wheel(1.0))?;
    let hinge = scene.add_joint(axle(wheel).motor(Motor::velocity(TAU, 1000.0)))?;
    scene.run(2.0)?;
    scene.joint_mut(hinge)?.set_limits(Some(Limits::new(-1.0, 1.0)))?;
    scene.run(1.0)?;
    trial.near("angle at a limit set after two turns", scene.angle(hinge)?, 1.0, 0.02, "rad");

    scene.joint_mut(hinge)?.set_limits(Some(Limits::new(-1.0, 0.5)))?;
    scene.run(1.0)?;
    trial.near("angle at a narrower limit", scene.angle(hinge)?, 0.5, 0.02, "rad");

    scene.joint_mut(hinge)?.set_limits(None)?;
    scene.run(1.0)?;
    trial.near("angle 1 s after it is lifted", scene.angle(hinge)?, 0.5 + TAU, 0.1, "rad");

    scene.joint_mut(hinge)?.set_motor(None)?;
    scene.body_mut(wheel)?.apply_angular_impulse(Vec3::Z)?;
    scene.run(1.0)?;
    trial.within("speed when coasting", scene.spin(wheel)?.z, TAU + 1.0, 0.01, "rad/s");
    Ok(())
}

fn trapdoor(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let door = scene.add_body(dynamic(cuboid(1.0, 0.1, 1.0), Vec3::X * 0.5))?;
    let hinge = scene.add_joint(axle(door).limits(-PI / 4.0, 0.0))?;
    let angles = scene.trace(1.0, |scene| scene.angle(hinge))?;
    scene.settle()?;
    trial.near("lowest angle", least(angles).to_degrees(), -45.0, 2.0, "°");
    trial.near("angle at rest", scene.angle(hinge)?.to_degrees(), -45.0, 0.5, "°");
    Ok(())
}

fn reaction(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    let (heavy, light) = (scene.add_body(wheel(3.0))?, scene.add_body(wheel(1.0))?);
    let def = JointDef::hinge(heavy, light, Vec3::ZERO, Vec3::Z);
    scene.add_joint(def.motor(Motor::velocity(4.0, 100.0)))?;
    scene.run(1.0)?;
    trial.vector("spin of the heavy wheel", scene.spin(heavy)?, Vec3::NEG_Z, 0.02, "rad/s");
    trial.vector("spin of the light wheel", scene.spin(light)?, Vec3::Z * 3.0, 0.02, "rad/s");
    Ok(())
}
