//! Mass, centre of mass and inertia.

use physics_api::MassDef;

use crate::scenarios::helpers::*;

scenarios! { "mass" in "mass.rs":
    Contract shapes "Each shape has the textbook mass and inertia.",
    Contract compound "Several colliders add up by the parallel-axis theorem; sensors add nothing.",
    Contract set_by_hand "Mass, centre and inertia can each be set, and given back to the colliders.",
    Contract at_once "A new or changed mass answers an impulse and a force with no step between.",
    Contract follows_colliders "Mass follows each change to a live body's colliders.",
    Contract moving_center "A body keeps its place and its motion when its centre of mass moves.",
    Fidelity balance "A plank stays on a ledge only while its centre of mass is over it.",
    Fidelity made_light "A body that rests or hangs stays put when it is made a thousand times lighter.",
}

/// The moments of inertia about a body's own axes.
fn moments(body: &impl Body) -> Vec3 {
    let inertia = body.mass_properties().inertia();
    Vec3::new(inertia.x_axis.x, inertia.y_axis.y, inertia.z_axis.z)
}

fn shapes(trial: &Trial) -> Fallible {
    // A capsule is a tube of length l and two half balls, whose centres lie 3r/8 beyond its ends.
    let (r, l) = (0.5_f32, 2.0_f32);
    let (tube, ball) = (1000.0 * PI * r * r * l, 1000.0 * 4.0 / 3.0 * PI * r.powi(3));
    let along = tube * r * r / 2.0 + ball * 0.4 * r * r;
    let across = tube * (r * r / 4.0 + l * l / 12.0)
        + ball * (0.4 * r * r + l * l / 4.0 + 3.0 * l * r / 8.0);
    let cases = [
        ("sphere", sphere(r), ball, Vec3::splat(0.4 * ball * r * r)),
        ("box", cuboid(1.0, 2.0, 3.0), 6000.0, Vec3::new(13.0, 10.0, 5.0) * 6000.0 / 12.0),
        ("capsule", capsule(r, l), tube + ball, Vec3::new(across, along, across)),
    ];
    for (name, shape, mass, inertia) in cases {
        let mut scene = space(trial)?;
        let id = scene.add_body(dynamic(shape, Vec3::ZERO))?;
        let body = scene.body(id)?;
        trial.within(format!("mass of a {name}"), body.mass(), mass, 1e-5, "kg");
        trial.vector(format!("inertia of a {name}"), moments(&body), inertia, 0.01, "kg·m²");
    }
    Ok(())
}

/// Unit cubes of 1 kg at x = 0 and 3 kg at x = 4 balance at x = 3.
fn compound(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    let dumbbell = dynamic(cube(1.0).density(1.0), up(5.0))
        .collider(cube(1.0).density(3.0).position(Vec3::X * 4.0))
        .collider(sphere(10.0).sensor(true));
    let id = scene.add_body(dumbbell.rotation(Quat::from_rotation_z(FRAC_PI_2)))?;

    let body = scene.body(id)?;
    let (own, offset) = (4.0 / 6.0, 1.0 * 3.0_f32.powi(2) + 3.0 * 1.0_f32.powi(2));
    trial.within("mass", body.mass(), 4.0, 1e-5, "kg");
    trial.vector("centre of mass", body.center_of_mass(), up(8.0), 1e-4, "m");
    trial.vector("inertia", moments(&body), Vec3::new(0.0, offset, offset) + own, 1e-3, "kg·m²");

    scene.body_mut(id)?.apply_torque(Vec3::Z * (own + offset) / DT)?;
    scene.step(DT)?;
    trial.vector("spin from a torque", scene.spin(id)?, Vec3::Z, 1e-3, "rad/s");
    Ok(())
}

fn set_by_hand(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    let id = scene.add_body(dynamic(cube(1.0), Vec3::ZERO).mass(6.0))?;
    let mut body = scene.body_mut(id)?;
    trial.vector("inertia scaled to the mass", moments(&body), Vec3::ONE, 1e-4, "kg·m²");

    let def = MassDef::default().center(up(-0.3)).inertia(Vec3::new(2.0, 3.0, 4.0));
    body.set_mass_def(def.inertia_axes(Quat::from_rotation_z(FRAC_PI_2)))?;
    trial.vector("set centre", body.center_of_mass(), up(-0.3), 1e-6, "m");
    trial.vector("set inertia", moments(&body), Vec3::new(3.0, 2.0, 4.0), 1e-4, "kg·m²");
    body.apply_torque(Vec3::X * 3.0 / DT)?;
    scene.step(DT)?;
    trial.vector("spin from a torque", scene.spin(id)?, Vec3::X, 1e-3, "rad/s");

    scene.body_mut(id)?.set_mass_def(MassDef::default())?;
    trial.within("mass from the collider again", scene.body(id)?.mass(), 1000.0, 1e-5, "kg");

    let bare = scene.add_body(BodyDef::dynamic())?;
    trial.within("mass without colliders", scene.body(bare)?.mass(), 1.0, 1e-6, "kg");
    trial.vector(
        "inertia without colliders",
        moments(&scene.body(bare)?),
        Vec3::splat(0.1),
        1e-6,
        "kg·m²",
    );
    Ok(())
}

fn at_once(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    let id = scene.add_body(dynamic(sphere(0.5), Vec3::ZERO).mass(20.0))?;
    let mut ball = scene.body_mut(id)?;
    ball.apply_impulse(Vec3::X * 100.0)?;
    trial.within("100 N·s on 20 kg", ball.linear_velocity().x, 5.0, 1e-5, "m/s");

    ball.set_linear_velocity(Vec3::ZERO)?;
    ball.set_mass(5.0)?;
    ball.apply_impulse(Vec3::X * 100.0)?;
    trial.within("100 N·s on 5 kg", ball.linear_velocity().x, 20.0, 1e-5, "m/s");

    ball.apply_force(Vec3::X * 5.0 / DT)?;
    scene.step(DT)?;
    trial.within("and 5 N·s more from a force", scene.velocity(id)?.x, 21.0, 1e-4, "m/s");
    Ok(())
}

fn follows_colliders(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    let id = scene.add_body(dynamic(cube(1.0).density(2.0), Vec3::ZERO))?;
    let weigh = |scene: &mut Scene, change: &str, mass: f32| -> Fallible {
        trial.within(format!("mass after {change}"), scene.body(id)?.mass(), mass, 1e-5, "kg");
        scene.body_mut(id)?.set_linear_velocity(Vec3::ZERO)?;
        scene.body_mut(id)?.apply_force(Vec3::X / DT)?;
        scene.step(DT)?;
        trial.within(
            format!("inert mass after {change}"),
            1.0 / scene.velocity(id)?.x,
            mass,
            1e-3,
            "kg",
        );
        Ok(())
    };
    weigh(&mut scene, "creation", 2.0)?;
    let extra = scene.add_collider(id, cube(1.0).density(3.0).position(up(2.0)))?;
    weigh(&mut scene, "a new collider", 5.0)?;
    scene.collider_mut(extra)?.set_density(1.0)?;
    weigh(&mut scene, "a new density", 3.0)?;
    scene.collider_mut(extra)?.set_shape(Shape::cuboid(Vec3::splat(2.0)))?;
    weigh(&mut scene, "a new shape", 10.0)?;
    scene.surface(id)?.set_sensor(true)?;
    weigh(&mut scene, "a change to a sensor", 8.0)?;
    scene.surface(id)?.set_sensor(false)?;
    scene.remove_collider(extra)?;
    weigh(&mut scene, "a removal", 2.0)
}

/// The new centre keeps the velocity that this point of the body had: v + ω × r.
fn moving_center(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    let id = scene.add_body(dynamic(sphere(0.5), Vec3::ZERO).angular_velocity(Vec3::Z * PI))?;
    scene.surface(id)?.set_local_pose(Vec3::X.into())?;
    trial.vector("origin at once", scene.position(id)?, Vec3::ZERO, 0.0, "m");
    trial.vector("velocity of the new centre", scene.velocity(id)?, up(PI), 1e-5, "m/s");

    scene.run(1.0)?;
    trial.vector(
        "origin after half a turn",
        scene.position(id)?,
        Vec3::new(2.0, PI, 0.0),
        REST,
        "m",
    );
    Ok(())
}

fn balance(trial: &Trial) -> Fallible {
    for (name, center, stays) in [("inside", -0.1, true), ("beyond", 0.1, false)] {
        let mut scene = sleepless(trial)?;
        scene.add_body(fixed(cuboid(4.0, 1.0, 4.0), Vec3::new(-2.0, -0.5, 0.0)))?;
        // The plank's middle is on the other side of the edge from its centre of mass.
        let plank = dynamic(cuboid(2.0, 0.1, 0.5), Vec3::new(-3.0 * center, 0.05, 0.0));
        let plank = scene.add_body(plank.center_of_mass(Vec3::X * 4.0 * center))?;
        scene.run(3.0)?;
        let on_ledge = scene.position(plank)?.y > 0.05 - REST
            && degrees_between(scene.rotation(plank)?, Quat::IDENTITY) < 1.0;
        trial.equal(
            format!("it {} with its centre {name} the edge", if stays { "stays" } else { "tips" }),
            on_ledge,
            stays,
        );
    }
    Ok(())
}

fn made_light(trial: &Trial) -> Fallible {
    let mut scene = sleepless(trial)?;
    let slope = Quat::from_rotation_z(0.3);
    scene.add_body(floor().rotation(slope))?;
    let resting = scene.add_body(dynamic(cube(1.0), slope * up(0.5)).rotation(slope))?;
    let hanging = scene.add_body(dynamic(cube(1.0), up(5.0)))?;
    scene.add_joint(JointDef::ball(Attachment::World, hanging, up(6.0)))?;
    scene.run(1.0)?;
    for (name, body) in [("resting", resting), ("hanging", hanging)] {
        let start = scene.position(body)?;
        scene.body_mut(body)?.set_mass(1.0)?;
        let moves = scene.trace(0.5, |scene| Ok(scene.position(body)?.distance(start)))?;
        trial.small(format!("move of the {name} one"), greatest(moves), REST, "m");
    }
    Ok(())
}
