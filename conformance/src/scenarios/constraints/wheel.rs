//! Wheel joints.

use crate::scenarios::helpers::*;

scenarios! { "wheel" in "wheel.rs":
    Contract steering "A wheel steers about its suspension and spins about its steered axle, without tilting.",
    Contract suspension "A cart sinks by m g / 4 k on its springs, and no farther than their stops.",
    Fidelity driving "A driven cart goes at ω r, and turns on a circle of wheelbase / tan δ.",
}

const RADIUS: f32 = 0.3;

fn tyre(position: Vec3) -> BodyDef {
    dynamic(sphere(RADIUS).friction(1.5), position).mass(15.0)
}

fn servo(angle: f32) -> Motor {
    Motor::position(angle, Spring::new(2e4, 300.0), 2000.0)
}

fn steering(trial: &Trial) -> Fallible {
    let mut scene = sleepless(trial)?;
    let wheel = scene.add_body(tyre(Vec3::ZERO))?;
    let def = JointDef::wheel(Attachment::World, wheel, Vec3::ZERO, Vec3::X, Vec3::Y);
    let joint =
        scene.add_joint(def.steering(0.6, servo(0.0)).motor(Motor::velocity(10.0, 100.0)))?;
    for (target, angle) in [(0.4, 0.4), (-1.0, -0.6)] {
        scene.joint_mut(joint)?.set_target(JointAxis::STEERING, target)?;
        scene.run(1.0)?;
        let axle = Quat::from_rotation_y(angle) * Vec3::X;
        let read = scene.joint(joint)?.position(JointAxis::STEERING);
        trial.near(format!("steering towards {target}"), read, angle, 0.01, "rad");
        trial.vector(format!("axle at {angle}"), scene.rotation(wheel)? * Vec3::X, axle, 0.01, "");
        trial.vector(format!("spin at {angle}"), scene.spin(wheel)?, axle * 10.0, 0.2, "rad/s");
    }
    trial.within("angle turned", scene.angle(joint)?, 20.0, 0.03, "rad");
    trial.vector("position", scene.position(wheel)?, Vec3::ZERO, REST, "m");
    Ok(())
}

/// A chassis of 200 kg that faces +Z, with a wheelbase of 2 m. The front wheels come first.
fn cart(scene: &mut Scene) -> Fallible<(BodyId, Vec<JointId>)> {
    scene.add_body(floor())?;
    let chassis = scene.add_body(dynamic(cuboid(1.2, 0.2, 2.4), up(0.5)).mass(200.0))?;
    let mut joints = Vec::new();
    for (x, z) in [(0.7, 1.0), (-0.7, 1.0), (0.7, -1.0), (-0.7, -1.0)] {
        let center = Vec3::new(x, RADIUS, z);
        let wheel = scene.add_body(tyre(center))?;
        let def = JointDef::wheel(chassis, wheel, center, Vec3::X, Vec3::Y);
        let def = def.suspension(Spring::new(1e4, 1000.0), -0.1, 0.1);
        joints.push(scene.add_joint(if z > 0.0 { def.steering(0.6, servo(0.0)) } else { def })?);
    }
    Ok((chassis, joints))
}

fn suspension(trial: &Trial) -> Fallible {
    let mut scene = sleepless(trial)?;
    let (chassis, joints) = cart(&mut scene)?;
    for (mass, rise) in [(200.0, 50.0 * G / 1e4), (600.0, 0.1)] {
        scene.body_mut(chassis)?.set_mass(mass)?;
        scene.run(1.5)?;
        let load = (scene.reaction(joints[2])?.force + scene.reaction(joints[3])?.force).y;
        trial.near(
            format!("rise of a wheel under {mass} kg"),
            scene.travel(joints[0])?,
            rise,
            0.002,
            "m",
        );
        trial.near(
            format!("height of {mass} kg"),
            scene.position(chassis)?.y,
            0.5 - rise,
            REST,
            "m",
        );
        trial.within(
            format!("load on the rear wheels under {mass} kg"),
            -load,
            0.5 * mass * G,
            0.03,
            "N",
        );
    }
    Ok(())
}

fn driving(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let (chassis, joints) = cart(&mut scene)?;
    // One driven wheel needs no differential.
    scene.joint_mut(joints[2])?.set_motor(Some(Motor::velocity(6.0, 100.0)))?;
    scene.run(3.0)?;
    trial.vector("velocity", scene.velocity(chassis)?, Vec3::Z * 6.0 * RADIUS, 0.05, "m/s");

    // About a point 6 m to the side of the rear axle's middle.
    for (joint, radius) in [(joints[0], 5.3_f32), (joints[1], 6.7)] {
        scene.joint_mut(joint)?.set_target(JointAxis::STEERING, (2.0 / radius).atan())?;
    }
    scene.run(2.0)?;
    trial.within("rate of turning", scene.spin(chassis)?.y, 6.0 * RADIUS / 5.3, 0.05, "rad/s");
    Ok(())
}
