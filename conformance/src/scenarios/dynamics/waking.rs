//! What wakes a sleeping island, and what does not.

use crate::scenarios::helpers::*;

scenarios! { "waking" in "waking.rs":
    Contract by_the_game "A push, a set pose or velocity, or a changed setting wakes the whole island.",
    Contract by_its_support "An island wakes when what it rests on moves, changes or goes.",
    Contract not_by_trifles "Reading, labels, passive forces and changes elsewhere wake nothing.",
    Contract by_a_touch "A moving body wakes the island that it runs into, and shares its momentum.",
    Contract by_a_newcomer "A body wakes when a fixed one is put into it.",
    Contract lost_support "A cube whose plinth is removed or made lower comes to rest on what is below.",
    Contract by_its_joint "A hanging body follows its anchor, and falls when its joint goes.",
    Contract by_a_hinge "A changed motor or limit wakes a hinge's bodies.",
    Contract by_a_spring "A new target or less friction wakes a joint's bodies, and what it already has does not.",
}

/// Two blocks that sleep on a plinth, which is 1 m high and stands on a floor.
struct Sleepers {
    scene: Scene,
    plinth: BodyId,
    lower: BodyId,
    upper: BodyId,
}

fn sleepers(trial: &Trial, plinth_kind: BodyKind) -> Fallible<Sleepers> {
    let mut scene = earth(trial)?;
    scene.add_body(floor())?;
    let plinth = BodyDef::new(plinth_kind).collider(cuboid(2.0, 1.0, 2.0)).position(up(0.5));
    let plinth = scene.add_body(plinth)?;
    let (lower, upper) = (scene.add_body(block(up(1.0)))?, scene.add_body(block(up(2.0)))?);
    scene.settle()?;
    Ok(Sleepers { scene, plinth, lower, upper })
}

/// How many bodies the next step reports as woken.
fn woken(scene: &mut Scene) -> Fallible<usize> {
    scene.step(DT)?;
    Ok(scene.body_events().iter().filter(|event| event.kind == BodyEventKind::Woke).count())
}

fn by_the_game(trial: &Trial) -> Fallible {
    const NUDGE: Vec3 = Vec3::new(0.01, 0.0, 0.0);
    let changes: [(&str, Change); 17] = [
        ("a force", |scene, body| scene.body_mut(body)?.apply_force(NUDGE)),
        ("a force at a point", |scene, body| {
            scene.body_mut(body)?.apply_force_at(NUDGE, Vec3::ZERO)
        }),
        ("a torque", |scene, body| scene.body_mut(body)?.apply_torque(NUDGE)),
        ("an impulse", |scene, body| scene.body_mut(body)?.apply_impulse(NUDGE)),
        ("an angular impulse", |scene, body| scene.body_mut(body)?.apply_angular_impulse(NUDGE)),
        ("a position", |scene, body| scene.body_mut(body)?.set_position(up(9.0))),
        ("a rotation", |scene, body| {
            scene.body_mut(body)?.set_rotation(Quat::from_rotation_y(0.1))
        }),
        ("a velocity", |scene, body| scene.body_mut(body)?.set_linear_velocity(NUDGE)),
        ("a spin", |scene, body| scene.body_mut(body)?.set_angular_velocity(NUDGE)),
        ("a mass", |scene, body| scene.body_mut(body)?.set_mass(11.0)),
        ("a damping", |scene, body| scene.body_mut(body)?.set_linear_damping(1.0)),
        ("a gravity scale", |scene, body| scene.body_mut(body)?.set_gravity_scale(2.0)),
        ("a lock", |scene, body| scene.body_mut(body)?.set_locked_axes(LockedAxes::ROTATION)),
        ("a material", |scene, body| scene.surface(body)?.set_material(friction(0.1))),
        ("a collider", |scene, body| scene.add_collider(body, sphere(0.1)).map(drop)),
        ("a joint", |scene, body| {
            scene.add_joint(JointDef::fixed(Attachment::World, body)).map(drop)
        }),
        ("gravity", |scene, _| scene.set_gravity(up(-9.0))),
    ];
    for (name, change) in changes {
        let Sleepers { mut scene, upper, .. } = sleepers(trial, BodyKind::Fixed)?;
        change(&mut scene, upper)?;
        let at_once = !scene.body(upper)?.is_sleeping();
        trial.equal(
            format!("{name} wakes it at once, then both"),
            (at_once, woken(&mut scene)?),
            (true, 2),
        );
    }
    Ok(())
}

fn by_its_support(trial: &Trial) -> Fallible {
    let changes: [(&str, Change); 6] = [
        ("nudging", |scene, body| scene.body_mut(body)?.set_position(Vec3::new(0.01, 0.5, 0.0))),
        ("polishing", |scene, body| scene.surface(body)?.set_material(friction(0.0))),
        ("reshaping", |scene, body| scene.surface(body)?.set_shape(Shape::cuboid(Vec3::ONE))),
        ("freeing", |scene, body| scene.body_mut(body)?.set_kind(BodyKind::Dynamic)),
        ("driving", |scene, body| {
            scene.body_mut(body)?.set_kind(BodyKind::Kinematic)?;
            scene.body_mut(body)?.set_linear_velocity(up(-0.01))
        }),
        ("making a sensor of", |scene, body| scene.surface(body)?.set_sensor(true)),
    ];
    for (name, change) in SEPARATIONS.into_iter().chain(changes) {
        for kind in [BodyKind::Fixed, BodyKind::Kinematic] {
            let Sleepers { mut scene, plinth, .. } = sleepers(trial, kind)?;
            change(&mut scene, plinth)?;
            trial.count(format!("woken by {name} a {kind:?} plinth"), woken(&mut scene)?, 2);
        }
    }
    for (name, change) in SEPARATIONS {
        let Sleepers { mut scene, lower, upper, .. } = sleepers(trial, BodyKind::Fixed)?;
        change(&mut scene, lower)?;
        scene.step(DT)?;
        trial.within(
            format!("fall after {name} the lower block"),
            -scene.velocity(upper)?.y,
            G * DT,
            0.01,
            "m/s",
        );
    }
    Ok(())
}

fn not_by_trifles(trial: &Trial) -> Fallible {
    let trifles: [(&str, Change); 10] = [
        ("a ray", |scene, _| {
            scene.cast_ray(Ray::new(up(9.0), Vec3::NEG_Y), QueryFilter::default()).map(drop)
        }),
        ("user data", |scene, body| scene.body_mut(body).map(|mut body| body.set_user_data(1))),
        ("a hit threshold", |scene, body| scene.surface(body)?.set_hit_threshold(Some(1.0))),
        ("a passive force", |scene, body| {
            scene.body_mut(body)?.apply_passive_force_at(Vec3::X, Vec3::ZERO)
        }),
        ("a passive torque", |scene, body| scene.body_mut(body)?.apply_passive_torque(Vec3::X)),
        ("a force of zero", |scene, body| scene.body_mut(body)?.apply_force(Vec3::ZERO)),
        ("the same gravity", |scene, _| scene.set_gravity(up(-G))),
        ("a sensor around it", |scene, _| {
            scene.add_body(fixed(cube(9.0).sensor(true), Vec3::ZERO)).map(drop)
        }),
        ("a body on the same floor", |scene, _| scene.add_body(block(Vec3::X * 5.0)).map(drop)),
        ("a body that flies past", |scene, _| {
            let bird = dynamic(sphere(0.2), Vec3::new(0.8, 2.5, -1.0)).gravity_scale(0.0);
            scene.add_body(bird.linear_velocity(Vec3::Z * 5.0)).map(drop)
        }),
    ];
    for (name, trifle) in trifles {
        let Sleepers { mut scene, upper, .. } = sleepers(trial, BodyKind::Kinematic)?;
        scene.take_log();
        trifle(&mut scene, upper)?;
        scene.run(0.4)?;
        trial.count(format!("events after {name}"), scene.log().events_of(upper).len(), 0);
    }
    Ok(())
}

fn by_a_touch(trial: &Trial) -> Fallible {
    for (kind, expected) in [(BodyKind::Dynamic, 1.0), (BodyKind::Kinematic, 3.0)] {
        let mut scene = trial.scene(WorldDef::default().gravity(Vec3::ZERO))?;
        let near = scene.add_body(block(Vec3::ZERO))?;
        let far = scene.add_body(block(Vec3::X * 2.0))?;
        scene.add_joint(JointDef::fixed(near, far))?;
        scene.settle()?;
        let ram = BodyDef::new(kind).collider(sphere(0.5)).position(Vec3::new(-1.52, 0.5, 0.0));
        scene.add_body(ram.mass(10.0).linear_velocity(Vec3::X * 3.0))?;
        scene.await_impact()?;
        trial.count(format!("sleepers when a {kind:?} body touches"), scene.sleepers(), 0);
        scene.run(0.5)?;
        trial.within(
            format!("speed from a {kind:?} body"),
            scene.velocity(far)?.x,
            expected,
            0.05,
            "m/s",
        );
    }
    Ok(())
}

fn by_a_newcomer(trial: &Trial) -> Fallible {
    let place = Vec3::new(0.95, 2.5, 0.0);
    for (name, start) in [("added", place), ("teleported", up(50.0))] {
        let Sleepers { mut scene, upper, .. } = sleepers(trial, BodyKind::Fixed)?;
        let newcomer = scene.add_body(fixed(cube(1.0), start))?;
        if start != place {
            scene.body_mut(newcomer)?.set_position(place)?;
        }
        trial.count(format!("woken when it is {name}"), woken(&mut scene)?, 2);
        scene.run(1.0)?;
        trial.holds(
            format!("pushed aside when it is {name}"),
            scene.position(upper)?.x < REST - 0.05,
        );
    }
    Ok(())
}

fn lost_support(trial: &Trial) -> Fallible {
    let changes: [(&str, Change, f32); 3] = [
        ("removed", |scene, body| scene.remove_body(body), 0.5),
        ("moved down", |scene, body| scene.body_mut(body)?.set_position(Vec3::ZERO), 1.0),
        (
            "made thinner",
            |scene, body| scene.surface(body)?.set_shape(Shape::cuboid(Vec3::new(2.0, 0.4, 2.0))),
            1.2,
        ),
    ];
    for (name, change, height) in changes {
        let Sleepers { mut scene, plinth, lower, .. } = sleepers(trial, BodyKind::Fixed)?;
        change(&mut scene, plinth)?;
        trial.count(format!("woken when it is {name}"), woken(&mut scene)?, 2);
        scene.settle()?;
        trial.near(
            format!("height when it is {name}"),
            scene.position(lower)?.y,
            height,
            REST,
            "m",
        );
    }
    Ok(())
}

fn by_its_joint(trial: &Trial) -> Fallible {
    let hung = || -> Fallible<_> {
        let mut scene = earth(trial)?;
        let anchor = scene.add_body(BodyDef::kinematic())?;
        let lamp = scene.add_body(dynamic(sphere(0.25), up(-1.0)))?;
        let joint = scene.add_joint(JointDef::ball(anchor, lamp, Vec3::ZERO))?;
        scene.settle()?;
        Ok((scene, anchor, lamp, joint))
    };
    let moves: [(&str, Change, f32); 4] = [
        ("velocity", |scene, body| scene.body_mut(body)?.set_linear_velocity(up(0.5)), 1.0),
        ("crawl", |scene, body| scene.body_mut(body)?.set_linear_velocity(up(0.03)), 0.06),
        ("target", |scene, body| scene.body_mut(body)?.move_to(up(0.1).into()), 0.1),
        ("teleport", |scene, body| scene.body_mut(body)?.set_position(up(0.2)), 0.2),
    ];
    for (name, change, rise) in moves {
        let (mut scene, anchor, lamp, _) = hung()?;
        change(&mut scene, anchor)?;
        scene.run(2.0)?;
        trial.near(
            format!("rise after its anchor's {name}"),
            scene.position(lamp)?.y + 1.0,
            rise,
            REST,
            "m",
        );
    }
    for lost in ["joint", "anchor"] {
        let (mut scene, anchor, lamp, joint) = hung()?;
        if lost == "joint" {
            scene.remove_joint(joint)?
        } else {
            scene.remove_body(anchor)?
        }
        scene.run(0.5)?;
        trial.within(
            format!("fall in 0.5 s without its {lost}"),
            -1.0 - scene.position(lamp)?.y,
            G / 8.0,
            0.02,
            "m",
        );
    }
    Ok(())
}

fn by_a_hinge(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let flap = scene.add_body(dynamic(cuboid(1.0, 0.1, 1.0), Vec3::X * 0.5).mass(1.0))?;
    let hinge = JointDef::hinge(Attachment::World, flap, Vec3::ZERO, Vec3::Z).limits(-1.0, 1.0);
    let hinge = scene.add_joint(hinge.motor(Motor::velocity(0.0, 50.0)))?;
    scene.settle()?;
    scene.joint_mut(hinge)?.set_motor(None)?;
    scene.settle()?;
    trial.near("angle when its brake is removed", scene.angle(hinge)?, -1.0, 0.02, "rad");
    scene.joint_mut(hinge)?.set_limits(Some(Limits::new(-1.2, 1.0)))?;
    scene.settle()?;
    trial.near("angle when its limit is lowered", scene.angle(hinge)?, -1.2, 0.02, "rad");
    scene.joint_mut(hinge)?.set_motor(Some(Motor::velocity(1.0, 50.0)))?;
    scene.run(1.0)?;
    trial.near("angle 1 s after a motor starts", scene.angle(hinge)?, -0.2, 0.03, "rad");
    Ok(())
}

fn by_a_spring(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let lift = scene.add_body(block(Vec3::ZERO))?;
    let def = JointDef::slider(Attachment::World, lift, up(0.5), Vec3::Y).friction(200.0);
    let slider = scene.add_joint(def.spring(0.0, Spring::new(1000.0, 100.0)))?;
    scene.settle()?;
    scene.joint_mut(slider)?.set_target(JointAxis::X, 0.0)?;
    scene.joint_mut(slider)?.set_user_data(1);
    trial.count("sleepers when nothing changes", scene.sleepers(), 1);
    scene.joint_mut(slider)?.set_friction(0.0)?;
    scene.settle()?;
    trial.near("travel without friction", scene.travel(slider)?, -0.01 * G, REST, "m");
    scene.joint_mut(slider)?.set_target(JointAxis::X, 1.0)?;
    scene.settle()?;
    trial.near("travel to a new target", scene.travel(slider)?, 1.0 - 0.01 * G, REST, "m");
    Ok(())
}
