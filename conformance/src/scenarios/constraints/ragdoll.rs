//! Ragdolls.

use crate::scenarios::helpers::*;

scenarios! { "ragdoll" in "ragdoll.rs":
    Contract built "A humanoid has its mass, its height and its rest pose, and is removed whole.",
    Contract neighbours "Jointed bones, and bones that overlap at rest, do not collide. Others do.",
    Contract driven "A driven ragdoll takes up a pose and sleeps in it, and sags when it is relaxed.",
    Contract thrown "A ragdoll takes a velocity as one rigid body, and a filter for all its bones.",
    Contract wounded "Each bone is as strong as it is told, and tears off above its breaking load.",
    Contract refused "A bad skeleton or pose is refused by field and value.",
    Fidelity down_the_stairs "A ragdoll falls down stairs, keeps its limits, and goes to sleep.",
}

fn person() -> Skeleton {
    Skeleton::humanoid(1.8, 75.0)
}

fn bone(name: &str) -> Fallible<usize> {
    Ok(person().find(name).ok_or("the humanoid lacks a bone")?)
}

fn built(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    let placement = Pose::new(Vec3::ONE, askew());
    let ragdoll = Ragdoll::new(&mut *scene, &person(), placement)?;
    scene.run(0.5)?;
    trial.within("mass", scene.bodies().map(|body| body.mass()).sum(), 75.0, 1e-4, "kg");
    let ray = Ray::new(placement.transform_point(up(3.0)), askew() * Vec3::NEG_Y);
    let crown = scene.cast_ray(ray, QueryFilter::default())?.ok_or("the ray missed")?;
    trial.near("height", 3.0 - crown.distance, 1.8, REST, "m");
    let (poses, rest) = (ragdoll.poses(&*scene)?, person().rest_poses());
    let strays = poses
        .iter()
        .zip(&rest)
        .map(|(now, &rest)| now.position.distance((placement * rest).position));
    trial.small("straying from the rest pose", greatest(strays), 0.001, "m");
    let [thigh, shin] = [bone("left thigh")?, bone("left shin")?];
    let local = ragdoll.local_poses(&*scene)?[shin].position;
    trial.vector(
        "knee from the hip",
        local,
        rest[shin].position - rest[thigh].position,
        0.001,
        "m",
    );
    trial.count("contacts", scene.log().contacts.len(), 0);
    trial.equal(
        "it is found from its bodies",
        &Ragdoll::from_bodies(&*scene, ragdoll.bodies())?,
        &ragdoll,
    );

    ragdoll.set_poses(&mut *scene, &rest)?;
    trial.equal("poses that were set", ragdoll.poses(&*scene)?, rest);
    scene.remove_body(ragdoll.bodies()[shin])?;
    ragdoll.remove(&mut *scene)?;
    trial.count("what is left", scene.body_count() + scene.joints().count(), 0);
    Ok(())
}

/// Two legs overlap at the hip, and a third closes on one of them.
fn neighbours(trial: &Trial) -> Fallible {
    let mut skeleton = Skeleton::default();
    let hips = skeleton.add(Bone::new("hips", fixed(cuboid(3.0, 0.4, 0.4), Vec3::ZERO)));
    for (top, tip) in [(0.0, 0.0), (0.1, 0.1), (-0.5, -1.5)] {
        let leg = Bone::limb("leg", [Vec3::X * top, Vec3::new(tip, -1.0, 0.0)], 0.1, 5.0);
        skeleton.add(leg.joint(BoneJoint::hinge(hips, Vec3::Z)));
    }
    let mut scene = sleepless(trial)?;
    let ragdoll = Ragdoll::new(&mut *scene, &skeleton, Pose::IDENTITY)?;
    scene.run(0.25)?;
    trial.count("contacts at first", scene.log().contacts.len(), 0);
    scene.await_impact()?;
    let ContactEvent { first, second, .. } = scene.contact_events()[0];
    trial.equal(
        "the legs that meet",
        [first.body, second.body],
        [1, 3].map(|bone| ragdoll.bodies()[bone]),
    );
    Ok(())
}

/// Hung by its pelvis, it raises a thigh with the knee bent, and bends an elbow.
fn driven(trial: &Trial) -> Fallible {
    let mut poses = person().rest_poses();
    let bends = [
        ("left thigh", Vec3::NEG_X),
        ("left shin", Vec3::X * 0.3),
        ("left foot", Vec3::X * 0.3),
        ("right forearm", up(1.2)),
    ];
    for (name, turn) in bends {
        poses[bone(name)?].rotation = Quat::from_scaled_axis(turn);
    }
    let mut scene = earth(trial)?;
    let ragdoll = Ragdoll::new(&mut *scene, &person(), Pose::IDENTITY)?;
    scene.body_mut(ragdoll.bodies()[0])?.set_kind(BodyKind::Kinematic)?;
    scene.run_until("it sleeps in the pose", 5.0, |scene| {
        ragdoll.drive(&mut **scene, &poses, Spring::frequency(5.0, 1.0), 300.0)?;
        Ok(scene.sleepers() == poses.len() - 1)
    })?;
    let errors = ragdoll.poses(&*scene)?.into_iter().zip(&poses);
    let errors = errors.map(|(now, wanted)| degrees_between(now.rotation, wanted.rotation));
    trial.small("worst error in a bone's rotation", greatest(errors), 5.0, "°");

    ragdoll.relax(&mut *scene)?;
    let thigh = ragdoll.bodies()[bone("left thigh")?];
    let angles =
        scene.trace(1.0, |scene| Ok(degrees_between(scene.rotation(thigh)?, Quat::IDENTITY)))?;
    trial.holds("the thigh drops", least(angles) < 25.0);
    Ok(())
}

/// Its momentum is M v, and each point of it has the velocity of one rigid motion.
fn thrown(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    scene.add_body(fixed(cuboid(9.0, 9.0, 0.2).filter(Filter::new(2, !0)), Vec3::Z))?;
    let ragdoll = Ragdoll::new(&mut *scene, &person(), Pose::IDENTITY)?;
    ragdoll.set_velocity(&mut *scene, Vec3::Z * 5.0, Vec3::X)?;
    ragdoll.set_filter(&mut *scene, Filter::new(1, !2))?;
    trial.vector("momentum", scene.momentum(), Vec3::Z * 375.0, 0.01, "kg·m/s");
    let bones = || scene.bodies().skip(1);
    let first = scene.body(ragdoll.bodies()[0])?.velocity_at(Vec3::ONE);
    let slips = bones().map(|it| it.velocity_at(Vec3::ONE).distance(first));
    trial.small("slip between bones", greatest(slips), 1e-4, "m/s");
    trial.holds("each spins", bones().all(|it| it.angular_velocity() == Vec3::X));
    scene.run(0.4)?;
    trial.vector("momentum past a wall", scene.momentum(), Vec3::Z * 375.0, 4.0, "kg·m/s");
    Ok(())
}

/// Three arms of 2 kg and 0.5 m are held out level, which takes m g l / 2 = 4.9 N·m and m g = 19.6 N.
fn wounded(trial: &Trial) -> Fallible {
    let mut skeleton = Skeleton::default();
    let post = skeleton.add(Bone::new("post", BodyDef::fixed()));
    let shoulder = BoneJoint::hinge(post, Vec3::Z);
    let joints = [shoulder.clone(), shoulder.clone(), shoulder.break_force(10.0)];
    for (z, joint) in [0.0, 1.0, 2.0].into_iter().zip(joints) {
        let ends = [Vec3::Z * z, Vec3::new(0.5, 0.0, z)];
        skeleton.add(Bone::limb("arm", ends, 0.05, 2.0).joint(joint));
    }
    let mut scene = earth(trial)?;
    let ragdoll = Ragdoll::new(&mut *scene, &skeleton, Pose::IDENTITY)?;
    let spring = Spring::frequency(8.0, 1.0);
    ragdoll.drive_bones(&mut *scene, &skeleton.rest_poses(), spring, &[0.0, 8.0, 2.0, 8.0])?;
    scene.run(0.5)?;
    let [strong, weak] = [1, 2].map(|bone| scene.rotation(ragdoll.bodies()[bone]));
    trial.small("sag of the strong arm", degrees_between(strong?, Quat::IDENTITY), 2.0, "°");
    trial.holds("the weak arm drops", degrees_between(weak?, Quat::IDENTITY) > 45.0);
    let broken = Vec::from_iter(scene.log().joints.iter().map(|event| Some(event.joint)));
    trial.equal("what tears off", broken, vec![ragdoll.joint(3)]);
    Ok(())
}

fn refused(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let with = |joint| {
        let mut skeleton = person();
        skeleton.add(Bone::limb("tail", [up(1.0), Vec3::ONE], 0.05, 1.0).joint(joint));
        skeleton
    };
    let skeletons = [
        ("bone count is 0", Skeleton::default()),
        ("parent is 14", with(BoneJoint::hinge(14, Vec3::X))),
        ("axis is [0, 0, 0]", with(BoneJoint::hinge(0, Vec3::ZERO))),
        ("limits is [1, 0]", with(BoneJoint::hinge(0, Vec3::X).limits(1.0, 0.0))),
        ("mass is -0.142", Skeleton::humanoid(1.8, -1.0)),
        ("position is [NaN, NaN, NaN]", Skeleton::humanoid(f32::NAN, 75.0)),
    ];
    let mut answers = skeletons
        .map(|(message, it)| (message, Ragdoll::new(&mut *scene, &it, Pose::IDENTITY).err()))
        .to_vec();
    let ragdoll = Ragdoll::new(&mut *scene, &person(), Pose::IDENTITY)?;
    let (mut poses, spring) = (person().rest_poses(), Spring::frequency(1.0, 1.0));
    answers.push(("pose count is 3", ragdoll.set_poses(&mut *scene, &poses[..3]).err()));
    answers.push(("max_torque is -1", ragdoll.drive(&mut *scene, &poses, spring, -1.0).err()));
    let error = ragdoll.drive_bones(&mut *scene, &poses, spring, &[1.0]).err();
    answers.push(("max_torque count is 1", error));
    let error = ragdoll.set_velocity(&mut *scene, Vec3::ZERO, Vec3::NAN).err();
    answers.push(("angular_velocity is [NaN, NaN, NaN]", error));
    poses[13].position = Vec3::INFINITY;
    let error = ragdoll.drive(&mut *scene, &poses, spring, 1.0).err();
    answers.push(("pose.position is [inf, inf, inf]", error));
    for (message, error) in answers {
        trial.holds(message, error.is_some_and(|error| error.to_string().starts_with(message)));
    }
    trial.equal("the first body's handle", ragdoll.bodies()[0].to_string(), "body 0v0".into());
    trial.holds("no motor is set", scene.joints().all(|joint| joint.motor().is_none()));
    Ok(())
}

fn down_the_stairs(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    scene.add_body(floor())?;
    for step in (0..8).map(|step| step as f32) {
        scene.add_body(fixed(
            cuboid(6.0, 0.25, 2.0),
            Vec3::new(0.0, 1.875 - 0.25 * step, 0.25 * step - 0.8),
        ))?;
    }
    let ragdoll =
        Ragdoll::new(&mut *scene, &person(), Pose::new(up(2.05), Quat::from_rotation_y(0.3)))?;
    ragdoll.set_velocity(&mut *scene, Vec3::Z * 2.0, Vec3::ZERO)?;
    let (mut gaps, mut excesses) = (Vec::new(), Vec::new());
    scene.run_until("it sleeps", 10.0, |scene| {
        let stretches = scene.joints().map(|joint| scene.stretch(joint.id()));
        gaps.push(greatest(stretches.collect::<Fallible<Vec<_>>>()?));
        excesses.push(greatest(scene.joints().map(|joint| excess(&joint).to_degrees())));
        Ok(scene.sleepers() == ragdoll.bodies().len())
    })?;
    let heights = ragdoll.poses(&*scene)?.into_iter().map(|pose| pose.position.y);
    trial.holds("it lies at the bottom", (0.0..0.3).contains(&least(heights)));
    trial.small("gap at rest", gaps[gaps.len() - 1], 0.005, "m");
    trial.small("angle past a limit at rest", excesses[excesses.len() - 1], 1.0, "°");
    trial.small("widest gap", greatest(gaps), 0.03, "m");
    trial.small("greatest angle past a limit", greatest(excesses), 10.0, "°");
    Ok(())
}

/// How far a joint has turned past its limits.
fn excess(joint: &impl Joint) -> f32 {
    greatest([JointAxis::AboutX, JointAxis::Swing].map(|axis| {
        let (angle, limits) = (joint.position(axis), joint.freedom(axis).limits);
        limits.map_or(0.0, |limits| (angle - angle.clamp(limits.lower, limits.upper)).abs())
    }))
}
