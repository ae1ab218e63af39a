//! Ball joints with limits on their swing and twist.

use crate::scenarios::helpers::*;

scenarios! { "cone" in "cone.rs":
    Contract round "A cone stops a swing at the same angle in every direction.",
    Contract twist "Twist limits hold whatever the swing, with the same signs whichever side is the world.",
    Contract aimed "Position motors on all three axes turn a body to a swing and a twist.",
    Fidelity stalled "A motor that stalls against a twist limit does not drive the swing.",
    Fidelity rolling_round "A limb that is flung round the rim of its cone stays within it.",
}

/// An arm of a metre along X, from the origin.
fn arm() -> BodyDef {
    dynamic(lying_capsule(0.15, 0.7).position(Vec3::X * 0.5), Vec3::ZERO).mass(3.0)
}

fn swing(scene: &Scene, arm: BodyId) -> Fallible<f32> {
    Ok((scene.rotation(arm)? * Vec3::X).angle_between(Vec3::X).to_degrees())
}

fn round(trial: &Trial) -> Fallible {
    for (heading, limit) in [(0.0_f32, 30.0_f32), (45.0, 30.0), (200.0, 30.0), (110.0, 80.0)] {
        let pull = Quat::from_rotation_x(heading.to_radians()) * up(-G);
        let mut scene = trial.scene(WorldDef::default().gravity(pull))?;
        let arm = scene.add_body(arm())?;
        let def = JointDef::cone(Attachment::World, arm, Vec3::ZERO, Vec3::X, limit.to_radians());
        let joint = scene.add_joint(def)?;
        let swings = scene.trace(1.5, |scene| swing(scene, arm))?;
        let (case, read) = (
            format!("{limit}° towards {heading}°"),
            scene.joint(joint)?.position(JointAxis::Swing),
        );
        trial.near(format!("reach in {case}"), greatest(swings), limit, 2.0, "°");
        trial.near(format!("rest in {case}"), swing(&scene, arm)?, limit, 0.5, "°");
        trial.near(format!("reading in {case}"), read.to_degrees(), limit, 0.5, "°");
    }
    Ok(())
}

fn twist(trial: &Trial) -> Fallible {
    for ((case, holder, sign), tilt) in JOINT_SIDES.into_iter().zip([0.0, 1.2, 0.7, 0.0]) {
        let mut scene = space(trial)?;
        let globe = scene.add_body(dynamic(sphere(0.5), Vec3::ZERO).mass(10.0))?;
        let [first, second] = scene.sides(holder, globe, sign)?;
        let spring = Spring::new(2000.0, 100.0);
        let def =
            JointDef::new(JointKind::Ball, first, second, scene.frames_at_origin([first, second])?)
                .axis(JointAxis::AboutY, Freedom::FREE.spring(0.0, spring))
                .axis(JointAxis::AboutZ, Freedom::FREE.spring(tilt, spring));
        let joint = scene.add_joint(def.limits(-0.4, 0.9))?;
        scene.run(0.5)?;
        for (speed, stop) in [(2.0, 0.9), (-2.0, -0.4)] {
            scene.joint_mut(joint)?.set_motor(Some(Motor::velocity(speed, 10.0)))?;
            scene.run(1.5)?;
            let turn = Quat::from_rotation_z(tilt) * Quat::from_rotation_x(stop);
            let error = degrees_between(
                scene.rotation(globe)?,
                if sign > 0.0 { turn } else { turn.inverse() },
            );
            trial.small(format!("error in rotation at {stop} {case}"), error, 1.0, "°");
            trial.near(format!("angle at {stop} {case}"), scene.angle(joint)?, stop, 0.02, "rad");
        }
    }
    Ok(())
}

fn aimed(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    let arm = scene.add_body(arm())?;
    let mut def = JointDef::new(JointKind::Ball, Attachment::World, arm, [Pose::IDENTITY; 2]);
    for (axis, target) in JointAxis::ANGULAR.into_iter().zip([2.0, -1.2, 0.9]) {
        def = def.axis(axis, Freedom::FREE.spring(target, Spring::frequency(2.0, 1.0)));
    }
    scene.add_joint(def)?;
    scene.run(2.0)?;
    let expected = Quat::from_scaled_axis(Vec3::new(0.0, -1.2, 0.9)) * Quat::from_rotation_x(2.0);
    trial.small("error in rotation", degrees_between(scene.rotation(arm)?, expected), 0.5, "°");
    Ok(())
}

fn stalled(trial: &Trial) -> Fallible {
    for (name, motor) in [
        ("motor", Motor::velocity(1.0, 20.0)),
        ("spring", Motor::spring(1.0, Spring::new(20.0, 1.0))),
    ] {
        let mut scene = space(trial)?;
        let globe =
            dynamic(sphere(0.5), Vec3::ZERO).mass(10.0).rotation(Quat::from_rotation_z(0.6));
        let globe = scene.add_body(globe)?;
        let def = JointDef::new(JointKind::Ball, Attachment::World, globe, [Pose::IDENTITY; 2]);
        scene.add_joint(def.limits(-1.0, 0.0).motor(motor))?;
        scene.run(2.0)?;
        trial.small(format!("spin under a {name}"), scene.spin(globe)?.length(), 0.1, "rad/s");
    }
    Ok(())
}

fn rolling_round(trial: &Trial) -> Fallible {
    let mut scene = sleepless(trial)?;
    let arm = scene.add_body(arm().linear_velocity(Vec3::Z * 3.0).angular_velocity(up(-6.0)))?;
    let def = JointDef::cone(Attachment::World, arm, Vec3::ZERO, Vec3::X, 0.8).limits(-0.3, 0.3);
    let joint = scene.add_joint(def)?;
    let path = scene.trace(3.0, |scene| {
        Ok([swing(scene, arm)?, scene.angle(joint)?.abs(), scene.stretch(joint)?])
    })?;
    let most = |part: usize| greatest(path.iter().map(|sample| sample[part]));
    trial.near("widest swing", most(0), 0.8_f32.to_degrees(), 2.0, "°");
    trial.small("twist past its limits", (most(1) - 0.3).max(0.0).to_degrees(), 2.0, "°");
    trial.small("widest gap", most(2), REST, "m");
    Ok(())
}
