//! Giving back a joint's definition, and moving its frames.

use super::machines::{difference, workshop};
use crate::scenarios::helpers::*;

scenarios! { "joint_edits" in "joint_edits.rs":
    Contract definitions "A joint that is added again from its definition is the same, with its turns and laps, even far from the origin.",
    Contract moved_frames "A joint whose frames are moved brings its body there without throwing it, asleep or not.",
    Contract turned_axis "A hinge turns about its new axis.",
    Contract bad_frames "Bad frames are refused.",
}

fn definitions(trial: &Trial) -> Fallible {
    let build = || -> Fallible<Scene> {
        let mut scene = earth(trial)?;
        scene.set_origin(DVec3::new(20_000.123, 0.0, 0.0))?;
        workshop(&mut scene)?;
        let reel = scene.add_body(block(up(20.0)).angular_velocity(Vec3::Z * 20.0))?;
        let hinge = JointDef::hinge(Attachment::World, reel, up(20.5), Vec3::Z).limits(0.0, 45.0);
        scene.add_joint(hinge.break_force(1e6).collide(true).user_data(7))?;
        scene.run(2.0)?;
        Ok(scene)
    };
    let (mut kept, mut remade) = (build()?, build()?);
    let home = remade.origin();
    remade.set_origin(DVec3::ZERO)?;
    for (old, was) in
        Vec::from_iter(remade.joints().map(|it| it.id())).into_iter().zip(kept.joints())
    {
        let def = remade.joint(old)?.def();
        remade.remove_joint(old)?;
        let new = remade.add_joint(def.clone())?;
        let is = remade.joint(new)?;
        let name = format!("of {:?} {old}", def.kind);
        trial.near(format!("angle {name}"), is.angle(), was.angle(), 1e-4, "rad");
        trial.near(format!("travel {name}"), is.travel(), was.travel(), 1e-4, "m");
        let mut again = is.def();
        (again.angle_near, again.travel_near) = (def.angle_near, def.travel_near);
        trial.holds(format!("the same definition {name}"), again == def);
    }
    remade.set_origin(home)?;
    kept.run(0.5)?;
    remade.run(0.5)?;
    trial.small("difference later", difference(&remade, &kept), REST, "m");
    Ok(())
}

fn moved_frames(trial: &Trial) -> Fallible {
    let world = Attachment::World;
    let kinds: [(_, &dyn Fn(BodyId) -> JointDef); 3] = [
        ("ball", &|body| JointDef::ball(world, body, up(1.0))),
        ("hinge", &|body| JointDef::hinge(world, body, up(1.0), Vec3::Z)),
        ("weld", &|body| JointDef::fixed(world, body)),
    ];
    for (name, def) in kinds {
        let mut scene = earth(trial)?;
        let body = scene.add_body(block(Vec3::ZERO))?;
        let joint = scene.add_joint(def(body))?;
        scene.settle()?;
        let mut frames = scene.joint(joint)?.local_frames();
        frames[0].position.y += 0.5;
        frames[1].position.y -= 0.25;
        scene.joint_mut(joint)?.set_local_frames(frames)?;
        trial.equal(format!("frames of a {name}"), scene.joint(joint)?.local_frames(), frames);
        let heights = scene.trace(1.0, |scene| Ok(scene.position(body)?.y))?;
        trial.near(format!("greatest height on a {name}"), greatest(heights), 1.25, 0.03, "m");
        trial.vector(format!("position on a {name}"), scene.position(body)?, up(1.25), REST, "m");
    }
    Ok(())
}

fn turned_axis(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    let body = scene.add_body(dynamic(sphere(0.5), Vec3::ZERO).mass(1.0))?;
    let hinge = JointDef::hinge(Attachment::World, body, Vec3::ZERO, Vec3::X);
    let hinge = scene.add_joint(hinge.motor(Motor::velocity(2.0, 10.0)))?;
    scene.run(0.5)?;
    let frame = Pose::new(Vec3::ZERO, Quat::from_rotation_z(FRAC_PI_2));
    let frames = [frame, frame.relative_to(&scene.body(body)?.pose())];
    scene.joint_mut(hinge)?.set_local_frames(frames)?;
    trial.small("angle", scene.angle(hinge)?, 1e-3, "rad");
    scene.run(0.5)?;
    trial.vector("spin", scene.spin(body)?, up(2.0), 0.02, "rad/s");
    Ok(())
}

fn bad_frames(trial: &Trial) -> Fallible {
    let mut it = Refusals::new(trial)?;
    let (hinge, good) = (it.hinge, Pose::IDENTITY);
    let cases = [
        ("frame.position is [NaN, NaN, NaN]", [Vec3::NAN.into(), good]),
        ("frame.position is [0, 1000000, 0]", [good, up(1e6).into()]),
        ("frame.rotation is", [good, Pose::new(Vec3::ZERO, Quat::from_array([0.0; 4]))]),
    ];
    for (message, frames) in cases {
        it.refuses(message, |scene| scene.joint_mut(hinge)?.set_local_frames(frames));
    }
    it.finish()
}
