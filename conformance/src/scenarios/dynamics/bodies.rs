//! Kinds of body, disabling, teleporting and handles.

use crate::scenarios::helpers::*;

scenarios! { "bodies" in "bodies.rs":
    Contract fixed_stays "A fixed body stays exactly where it is put, whatever lands on it.",
    Contract change_kind "A body changes kind, and keeps its velocity unless it becomes fixed.",
    Contract change_kind_in_contact "Contacts that still hold go on through changes of kind.",
    Contract disabled "Nothing meets or sees a disabled body, and it comes back as it was.",
    Contract teleport "A teleported body keeps its velocity, and collides where it now is.",
    Contract moved "The moved bodies are those that the last step simulated or drove.",
    Contract handles "A handle outlives other bodies, and a new body inherits nothing from an old one.",
}

fn fixed_stays(trial: &Trial) -> Fallible {
    let pose = Pose::new(Vec3::new(0.1, 0.2, 0.3), askew());
    let mut scene = earth(trial)?;
    let rock = scene.add_body(BodyDef::fixed().collider(cube(2.0)).pose(pose))?;
    scene.add_body(dynamic(sphere(0.5), up(4.0)).mass(1e6))?;
    scene.await_impact()?;
    scene.run(0.5)?;
    trial.equal("its pose is the same", scene.body(rock)?.pose(), pose);
    trial.small("its speed", scene.velocity(rock)?.length(), 0.0, "m/s");
    Ok(())
}

fn change_kind(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let id = scene.add_body(fixed(cube(1.0), Vec3::ZERO))?;
    // Each is a kind, and the speed and the drop after half a second of it.
    let stages = [
        ("dynamic from fixed", BodyKind::Dynamic, G / 2.0, G / 8.0),
        ("kinematic from dynamic", BodyKind::Kinematic, G / 2.0, G / 4.0),
        ("dynamic from kinematic", BodyKind::Dynamic, G, 3.0 * G / 8.0),
        ("fixed from dynamic", BodyKind::Fixed, 0.0, 0.0),
        ("kinematic from fixed", BodyKind::Kinematic, 0.0, 0.0),
    ];
    for (name, kind, speed, drop) in stages {
        let start = scene.position(id)?.y;
        scene.body_mut(id)?.set_kind(kind)?;
        scene.run(0.5)?;
        trial.within(format!("speed when {name}"), -scene.velocity(id)?.y, speed, 1e-3, "m/s");
        trial.within(format!("drop when {name}"), start - scene.position(id)?.y, drop, 0.02, "m");
    }
    Ok(())
}

fn change_kind_in_contact(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    scene.add_body(floor())?;
    let lower = scene.add_body(block(Vec3::ZERO))?;
    let upper = scene.add_body(block(up(1.0)))?;
    scene.settle()?;
    scene.take_log();
    for kind in [BodyKind::Kinematic, BodyKind::Dynamic] {
        scene.body_mut(lower)?.set_kind(kind)?;
        scene.run(0.25)?;
        trial.equal(format!("no events when {kind:?}"), &*scene.take_log().contact_sequence(), "");
        trial.near(
            format!("height of its load when {kind:?}"),
            scene.position(upper)?.y,
            1.5,
            REST,
            "m",
        );
    }
    scene.body_mut(lower)?.set_kind(BodyKind::Fixed)?;
    scene.run(0.25)?;
    trial.equal("two fixed bodies cease to touch", &*scene.log().contact_sequence(), "E");
    trial.count("contacts of the load", scene.body(upper)?.contacts().count(), 1);
    Ok(())
}

fn disabled(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let ghost = block(Vec3::ZERO).linear_velocity(Vec3::X).gravity_scale(0.0).enabled(false);
    let ghost = scene.add_body(ghost)?;
    let stone = scene.add_body(dynamic(sphere(0.2), up(2.0)))?;
    scene.run(1.0)?;
    let look = Ray::new(Vec3::new(-5.0, 0.5, 0.0), Vec3::X);
    trial.within("speed of a stone that fell through", -scene.velocity(stone)?.y, G, 1e-3, "m/s");
    trial.count("contact events", scene.log().contacts.len(), 0);
    trial.holds("no ray sees it", scene.cast_ray(look, QueryFilter::default())?.is_none());
    trial.vector("position while disabled", scene.position(ghost)?, up(0.5), 0.0, "m");

    scene.body_mut(ghost)?.set_enabled(true);
    trial.holds("a ray sees it again", scene.cast_ray(look, QueryFilter::default())?.is_some());
    scene.run(1.0)?;
    trial.vector("position 1 s after", scene.position(ghost)?, up(0.5) + Vec3::X, 1e-3, "m");
    Ok(())
}

fn teleport(trial: &Trial) -> Fallible {
    let far = Vec3::new(500.0, 20.0, -300.0);
    let mut scene = earth(trial)?;
    let floor = scene.add_body(floor())?;
    let cube = scene.add_body(block(up(5.0)))?;
    scene.run(0.25)?;
    let velocity = scene.velocity(cube)?;
    let pose = Pose::new(far + up(1.0), Quat::from_rotation_y(1.0));
    scene.body_mut(cube)?.set_pose(pose)?;
    scene.body_mut(floor)?.set_position(far)?;
    trial.equal("the pose is as set", scene.body(cube)?.pose(), pose);

    scene.step(DT)?;
    trial.vector(
        "velocity a step later",
        scene.velocity(cube)?,
        velocity - up(G * DT),
        1e-3,
        "m/s",
    );
    scene.settle()?;
    trial.near("height on the moved floor", scene.position(cube)?.y - far.y, 0.5, REST, "m");
    trial.small(
        "error in rotation",
        degrees_between(scene.rotation(cube)?, pose.rotation),
        1.0,
        "°",
    );
    Ok(())
}

fn moved(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    scene.add_body(floor())?;
    scene.add_body(block(Vec3::ZERO))?;
    scene.settle()?;
    scene.add_body(kinematic(cube(1.0), up(5.0)))?;
    scene.add_body(block(up(8.0)).enabled(false))?;
    let lift = scene.add_body(kinematic(cube(1.0), up(12.0)).linear_velocity(Vec3::Y))?;
    let stone = scene.add_body(block(up(20.0)))?;
    scene.step(DT)?;
    let moved: Vec<_> = scene.moved_bodies().map(|body| body.id()).collect();
    trial.equal("a lift and a stone moved", moved, vec![lift, stone]);
    trial.count("bodies", scene.body_count(), 6);
    Ok(())
}

fn handles(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    scene.add_body(floor())?;
    let keeper = scene.add_body(block(Vec3::X * 3.0).user_data(u64::MAX))?;
    let old =
        scene.add_body(block(Vec3::ZERO).linear_damping(5.0).locked_axes(LockedAxes::ROTATION))?;
    scene.add_joint(JointDef::fixed(Attachment::World, old))?;
    scene.settle()?;
    scene.body_mut(old)?.apply_force(Vec3::X * 1e4)?;
    scene.remove_body(old)?;
    let new = scene.add_body(dynamic(sphere(0.5), up(10.0)).angular_velocity(Vec3::X))?;
    scene.run(0.5)?;

    trial.holds("the old handle names nothing", new != old && scene.body(old).is_err());
    trial.vector("new body's velocity", scene.velocity(new)?, up(-G / 2.0), 1e-3, "m/s");
    trial.vector("new body's spin", scene.spin(new)?, Vec3::X, 1e-3, "rad/s");
    trial.equal("another body keeps its data", scene.body(keeper)?.user_data(), u64::MAX);
    trial.vector(
        "another body's position",
        scene.position(keeper)?,
        Vec3::new(3.0, 0.5, 0.0),
        REST,
        "m",
    );
    Ok(())
}
