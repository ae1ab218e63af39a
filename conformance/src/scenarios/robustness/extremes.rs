//! The edges of the world and of the limits.

use physics_api::limits::*;

use crate::scenarios::helpers::*;

scenarios! { "extremes" in "extremes.rs":
    Contract endless_fall "A cube that falls for ever is disabled and reported, and the rest carry on.",
    Contract own_bounds "A body that leaves a world's own bounds is lost with its contacts, and can be put back.",
    Contract overload "A body driven past the speed limit is disabled and reported where it last made sense.",
    Contract at_the_limits "Values at the documented limits are accepted, and harm no bystander.",
    Contract step_lengths "The shortest and the longest step keep time, and a resting body on the floor.",
    Contract degenerate_scenes "Coincident bodies and impossible joints stay finite, and harm no bystander.",
    Fidelity far_from_the_origin "A kilometre from the origin, a slab slides and rests as it does there.",
    Fidelity locked_in_a_slope "A body that cannot rise does not shoot out of a gentle slope that it is sunk in.",
}

/// A world in which a cube rests on a floor, well away from the origin.
fn with_bystander(trial: &Trial) -> Fallible<(Scene, BodyId)> {
    let mut scene = earth(trial)?;
    scene.add_body(floor().position(Vec3::Z * 200.0))?;
    let bystander = scene.add_body(block(Vec3::Z * 200.0).can_sleep(false))?;
    scene.run(0.1)?;
    Ok((scene, bystander))
}

/// Whether the bystander is where it was, and all that can be read is finite.
fn is_unharmed(scene: &Scene, bystander: BodyId) -> Fallible<bool> {
    let finite = scene.state_bits().into_iter().all(|bits| f32::from_bits(bits).is_finite())
        && scene.contacts().all(|contact| contact.force().is_finite());
    let in_place = scene.position(bystander)?.distance(Vec3::new(0.0, 0.5, 200.0)) < REST;
    Ok(finite && in_place && scene.body(bystander)?.is_enabled())
}

/// It falls the 50 km to the default bounds in √(2 h / g).
fn endless_fall(trial: &Trial) -> Fallible {
    let (mut scene, bystander) = with_bystander(trial)?;
    let cube = scene.add_body(block(Vec3::ZERO))?;
    let time = scene.run_until("it is lost", 200.0, |scene| Ok(!scene.body(cube)?.is_enabled()))?;
    scene.run(5.0)?;
    trial.within("time until it is lost", time, (2.0 * 5e4 / G).sqrt(), 0.01, "s");
    trial.equal(
        "it is reported once",
        scene.log().events_of(cube),
        vec![BodyEventKind::LeftBounds],
    );
    trial.holds("a bystander is unharmed", is_unharmed(&scene, bystander)?);
    Ok(())
}

fn own_bounds(trial: &Trial) -> Fallible {
    for kind in [BodyKind::Dynamic, BodyKind::Kinematic] {
        let mut scene =
            trial.scene(WorldDef::default().bounds(Aabb::around(Vec3::ZERO, Vec3::splat(3.0))))?;
        scene.add_body(floor_of(friction(0.0)))?;
        let puck = BodyDef::new(kind).collider(cube(1.0).friction(0.0)).position(up(0.499));
        let puck = scene.add_body(puck.linear_velocity(Vec3::X * 4.0))?;
        scene.run(1.0)?;
        trial.equal(
            format!("a {kind:?} body is reported"),
            scene.log().events_of(puck),
            vec![BodyEventKind::LeftBounds],
        );
        trial.equal(
            format!("a {kind:?} body's contact ends"),
            &*scene.log().contact_sequence(),
            "BE",
        );
        trial.near(
            format!("where a {kind:?} body stops"),
            scene.position(puck)?.x,
            3.0,
            4.5 * DT,
            "m",
        );

        scene.body_mut(puck)?.set_position(up(0.499))?;
        scene.body_mut(puck)?.set_enabled(true);
        scene.run(0.5)?;
        trial.near(
            format!("where a {kind:?} body gets to when put back"),
            scene.position(puck)?.x,
            2.0,
            REST,
            "m",
        );
    }
    Ok(())
}

fn overload(trial: &Trial) -> Fallible {
    let (mut scene, bystander) = with_bystander(trial)?;
    scene.allow_divergence();
    let rider = scene.add_body(block(Vec3::new(0.0, 1.0, 200.0)))?;
    scene.run(0.5)?;
    let before = scene.position(rider)?;
    scene.body_mut(rider)?.apply_force(up(-MAX_FORCE))?;
    scene.run(0.5)?;
    trial.equal("it is reported", scene.log().events_of(rider), vec![BodyEventKind::Diverged]);
    trial.holds("it is disabled", !scene.body(rider)?.is_enabled());
    trial.vector("position", scene.position(rider)?, before, 0.0, "m");
    trial.small("speed", scene.velocity(rider)?.length(), 0.0, "m/s");
    trial.holds("what it stood on is unharmed", is_unharmed(&scene, bystander)?);
    Ok(())
}

/// Checks that a world survives half a second of what `build` puts on a floor at its origin.
fn survives(trial: &Trial, name: &str, build: impl FnOnce(&mut Scene) -> Fallible) -> Fallible {
    let (mut scene, bystander) = with_bystander(trial)?;
    scene.allow_divergence();
    scene.add_body(floor())?;
    build(&mut scene)?;
    scene.run(0.5).map_err(|error| format!("with {name}: {error}"))?;
    trial.holds(format!("it survives {name}"), is_unharmed(&scene, bystander)?);
    Ok(())
}

fn at_the_limits(trial: &Trial) -> Fallible {
    let def = || block(up(0.01)).rotation(Quat::from_rotation_z(0.01));
    let defs = [
        ("the least size", dynamic(cube(MIN_SIZE), up(0.01))),
        ("the greatest size", fixed(cube(MAX_SIZE), up(-0.5 * MAX_SIZE - 2.0))),
        ("a needle", dynamic(lying_capsule(MIN_SIZE, 80.0), up(0.01))),
        ("the least mass", def().mass(MIN_MASS)),
        ("the greatest mass", def().mass(MAX_MASS)),
        ("the least inertia", def().inertia(Vec3::splat(MIN_INERTIA))),
        (
            "lopsided inertia",
            def().inertia(Vec3::new(MIN_INERTIA, 1.0, MAX_INERTIA)).angular_velocity(Vec3::ONE),
        ),
        ("the greatest distance", def().position(Vec3::splat(MAX_DISTANCE))),
        ("the greatest speed", def().linear_velocity(up(-MAX_SPEED))),
        ("the greatest spin", def().angular_velocity(Vec3::Z * MAX_SPEED)),
        (
            "the greatest damping",
            def().linear_damping(MAX_COEFFICIENT).angular_damping(MAX_COEFFICIENT),
        ),
        ("the greatest gravity scale", def().gravity_scale(MAX_COEFFICIENT)),
        (
            "the greatest friction",
            dynamic(cube(1.0).friction(MAX_COEFFICIENT), up(0.5)).linear_velocity(Vec3::X),
        ),
    ];
    for (name, def) in defs {
        survives(trial, name, |scene| Ok(scene.add_body(def).map(drop)?))?;
    }
    survives(trial, "the greatest mass on the least", |scene| {
        scene.add_body(block(Vec3::ZERO).mass(MIN_MASS))?;
        Ok(scene.add_body(block(up(1.0)).mass(MAX_MASS)).map(drop)?)
    })?;
    for (name, number) in [("stiffest", MAX_FORCE), ("weakest", 1e-11)] {
        survives(trial, &format!("the {name} springs and friction"), |scene| {
            let body = scene.add_body(block(up(5.0)))?;
            let spring = Spring::new(number, number);
            let freedom =
                Freedom::FREE.limits(Limits::new(0.1, 0.2).soft(spring)).spring(1.0, spring);
            let mut def = JointDef::six_axis(Attachment::World, body, up(5.0).into());
            for axis in JointAxis::ALL.iter().copied().filter(|&axis| axis != JointAxis::Swing) {
                def = def.axis(axis, freedom.friction(number));
            }
            Ok(scene.add_joint(def).map(drop)?)
        })?;
    }
    survives(trial, "the strongest motor", |scene| {
        let wheel = scene.add_body(block(up(5.0)))?;
        let hinge = JointDef::hinge(Attachment::World, wheel, up(5.0), Vec3::Z);
        Ok(scene.add_joint(hinge.motor(Motor::velocity(MAX_SPEED, MAX_FORCE))).map(drop)?)
    })
}

fn step_lengths(trial: &Trial) -> Fallible {
    for dt in [MIN_DT, MAX_DT] {
        let mut scene = sleepless(trial)?;
        scene.add_body(floor())?;
        let cube = scene.add_body(block(Vec3::ZERO))?;
        scene.run(0.5)?;
        let stone = scene.add_body(block(Vec3::X * 200.0))?;
        (0..5).try_for_each(|_| scene.step(dt))?;
        trial.within(
            format!("speed after 5 steps of {dt} s"),
            -scene.velocity(stone)?.y,
            5.0 * dt * G,
            1e-3,
            "m/s",
        );
        scene.run(2.0)?;
        trial.near(
            format!("height once steps of {dt} s are over"),
            scene.position(cube)?.y,
            0.5,
            REST,
            "m",
        );
    }
    Ok(())
}

fn degenerate_scenes(trial: &Trial) -> Fallible {
    survives(trial, "bodies in one place", |scene| {
        for (_, shape) in each_shape(0.5).into_iter().cycle().take(6) {
            scene.add_body(dynamic(shape, up(-0.5)))?;
        }
        Ok(())
    })?;
    survives(trial, "a press", |scene| {
        scene.add_body(block(Vec3::ZERO))?;
        Ok(scene.add_body(kinematic(cube(2.0), up(2.0)).linear_velocity(up(-3.0))).map(drop)?)
    })?;
    survives(trial, "joints that disagree", |scene| {
        let body = scene.add_body(block(up(5.0)))?;
        for pose in [Pose::new(up(4.0), askew()), up(7.0).into()] {
            scene.add_joint(JointDef::new(
                JointKind::Fixed,
                Attachment::World,
                body,
                [pose, Pose::IDENTITY],
            ))?;
        }
        Ok(())
    })?;
    survives(trial, "locked bodies that overlap and are jointed", |scene| {
        let locked = || block(up(-0.2)).locked_axes(LockedAxes::all());
        let (one, other) = (scene.add_body(locked())?, scene.add_body(locked())?);
        let hinge = JointDef::hinge(one, other, Vec3::ZERO, Vec3::Y).limits(1.0, 1.0).collide(true);
        Ok(scene.add_joint(hinge.motor(Motor::velocity(1.0, 10.0))).map(drop)?)
    })
}

fn far_from_the_origin(trial: &Trial) -> Fallible {
    let far = Vec3::new(1000.0, 200.0, -1000.0);
    let mut scene = earth(trial)?;
    scene.add_body(floor().position(far))?;
    let slab = scene.add_body(dynamic(cuboid(1.0, 0.2, 1.0), far + up(0.1)))?;
    scene.settle()?;
    scene.body_mut(slab)?.set_linear_velocity(Vec3::X * 5.0)?;
    scene.settle()?;
    let slide = scene.position(slab)? - far;
    trial.within("slide", slide.x, 25.0 / (2.0 * 0.5 * G), 0.02, "m");
    trial.near("height", slide.y, 0.1, REST, "m");
    Ok(())
}

fn locked_in_a_slope(trial: &Trial) -> Fallible {
    let mut scene = sleepless(trial)?;
    scene.add_body(floor_of(friction(0.0)).rotation(Quat::from_rotation_z(0.01)))?;
    let locks = LockedAxes::TRANSLATION_Y | LockedAxes::ROTATION;
    let puck = scene.add_body(dynamic(sphere(0.5).friction(0.0), up(0.4)).locked_axes(locks))?;
    let speeds = scene.trace(0.5, |scene| Ok(scene.velocity(puck)?.length()))?;
    trial.small("greatest speed", greatest(speeds), 3.0, "m/s");
    Ok(())
}
