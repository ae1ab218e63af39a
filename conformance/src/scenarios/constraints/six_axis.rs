//! Six-axis (6-DOF) joints, which are configured axis by axis.

use crate::scenarios::helpers::*;

scenarios! { "six_axis" in "six_axis.rs":
    Contract each_axis "Each axis can be the only one that is free, driven and limited.",
    Contract each_lock "Each axis can be the only one that is locked.",
    Contract mixed "Locked, free, limited, sprung and driven axes work side by side.",
    Contract changed_while_running "Axes can be freed and locked while it moves.",
}

const AXES: [JointAxis; 6] = {
    use JointAxis::*;
    [X, Y, Z, AboutX, AboutY, AboutZ]
};

/// A globe on a joint whose axes are turned [`askew`].
fn mount(
    trial: &Trial,
    equip: impl FnOnce(JointDef) -> JointDef,
) -> Fallible<(Scene, BodyId, JointId)> {
    let mut scene = space(trial)?;
    let globe = scene.add_body(dynamic(sphere(0.5), Vec3::ZERO).mass(10.0))?;
    let def = JointDef::six_axis(Attachment::World, globe, Pose::new(Vec3::ZERO, askew()));
    let joint = scene.add_joint(equip(def))?;
    Ok((scene, globe, joint))
}

/// Applies the impulses that would give a free globe a speed of one along and about each of the
/// joint's axes.
fn strike(scene: &mut Scene, globe: BodyId) -> Fallible {
    scene.body_mut(globe)?.apply_impulse(askew() * Vec3::splat(10.0))?;
    Ok(scene.body_mut(globe)?.apply_angular_impulse(askew() * Vec3::ONE)?)
}

/// Checks that `body` has moved by `shift` and rotated by `turn`, in the joint's axes.
fn check_pose(trial: &Trial, case: &str, body: &impl Body, shift: Vec3, turn: Vec3) {
    let error = degrees_between(body.rotation(), Quat::from_scaled_axis(askew() * turn));
    trial.vector(format!("position {case}"), body.position(), askew() * shift, REST, "m");
    trial.small(format!("error in rotation {case}"), error, 1.0, "°");
}

fn each_axis(trial: &Trial) -> Fallible {
    for (number, axis) in AXES.into_iter().enumerate() {
        let freedom = Freedom::between(-1.0, 4.0).motor(Motor::velocity(4.0, 2000.0));
        let (mut scene, globe, joint) = mount(trial, |def| def.axis(axis, freedom))?;
        strike(&mut scene, globe)?;
        scene.run(0.5)?;
        trial.near(
            format!("speed on {axis:?}"),
            scene.joint(joint)?.speed(axis),
            4.0,
            0.04,
            "m/s or rad/s",
        );
        scene.run(1.0)?;
        let mut motion = [Vec3::ZERO; 2];
        motion[number / 3][number % 3] = 4.0;
        check_pose(trial, &format!("on {axis:?}"), &scene.body(globe)?, motion[0], motion[1]);
        trial.near(
            format!("reading of {axis:?}"),
            scene.joint(joint)?.position(axis),
            4.0,
            0.01,
            "m or rad",
        );
    }
    Ok(())
}

fn each_lock(trial: &Trial) -> Fallible {
    for locked in AXES {
        let (mut scene, globe, joint) = mount(trial, |def| {
            AXES.into_iter()
                .filter(|&axis| axis != locked)
                .fold(def, |def, axis| def.axis(axis, Freedom::FREE))
        })?;
        strike(&mut scene, globe)?;
        scene.step(DT)?;
        let joint_now = scene.joint(joint)?;
        let errors = AXES.map(|axis| (joint_now.speed(axis) - f32::from(axis != locked)).abs());
        trial.small(
            format!("error in the speeds with {locked:?} locked"),
            greatest(errors),
            0.04,
            "m/s or rad/s",
        );
        let path = scene.trace(0.75, |scene| Ok(scene.joint(joint)?.position(locked).abs()))?;
        trial.small(format!("straying on {locked:?}"), greatest(path), 0.01, "m or rad");
    }
    Ok(())
}

fn mixed(trial: &Trial) -> Fallible {
    let (mut scene, globe, _) = mount(trial, |def| {
        def.axis(JointAxis::X, Freedom::FREE)
            .axis(JointAxis::Y, Freedom::between(-0.1, 0.3))
            .axis(JointAxis::Z, Freedom::FREE.spring(-0.5, Spring::frequency(2.0, 1.0)))
            .axis(JointAxis::AboutY, Freedom::FREE.motor(Motor::velocity(-2.0, 1000.0)))
    })?;
    strike(&mut scene, globe)?;
    scene.run(2.0)?;
    check_pose(trial, "after 2 s", &scene.body(globe)?, Vec3::new(2.0, 0.3, -0.5), up(-4.0));
    Ok(())
}

fn changed_while_running(trial: &Trial) -> Fallible {
    let (mut scene, globe, joint) = mount(trial, |def| def)?;
    strike(&mut scene, globe)?;
    scene.run(0.25)?;
    check_pose(trial, "while locked", &scene.body(globe)?, Vec3::ZERO, Vec3::ZERO);

    for axis in [JointAxis::Y, JointAxis::AboutZ] {
        scene.joint_mut(joint)?.set_freedom(axis, Freedom::FREE)?;
    }
    strike(&mut scene, globe)?;
    scene.run(0.5)?;
    check_pose(trial, "with two axes freed", &scene.body(globe)?, up(0.5), Vec3::Z * 0.5);

    scene.joint_mut(joint)?.set_freedom(JointAxis::Y, Freedom::between(0.4, 0.4))?;
    scene.joint_mut(joint)?.set_freedom(JointAxis::AboutZ, Freedom::LOCKED)?;
    scene.run(0.5)?;
    check_pose(trial, "locked again", &scene.body(globe)?, up(0.4), Vec3::ZERO);
    Ok(())
}
