//! Spinning bodies.

use crate::scenarios::helpers::*;

scenarios! { "spin" in "spin.rs":
    Contract about_center_of_mass "A body turns about its centre of mass, and its position is its origin.",
    Fidelity wobble "The axis of a free disc circles its angular momentum at L / I.",
    Fidelity tumbling "A box spun about its middle axis flips, and keeps its energy and momentum.",
    Fidelity gyroscope "A spinning wheel held at one end of its axle precesses at m g r / I ω.",
}

fn about_center_of_mass(trial: &Trial) -> Fallible {
    for (name, kind) in [("dynamic", BodyKind::Dynamic), ("kinematic", BodyKind::Kinematic)] {
        let mut scene = space(trial)?;
        let def = BodyDef::new(kind).collider(sphere(0.5).position(Vec3::X));
        let id = scene.add_body(def.angular_velocity(Vec3::Z * FRAC_PI_2))?;
        scene.run(1.0)?;
        let body = scene.body(id)?;
        trial.vector(format!("centre of a {name} body"), body.center_of_mass(), Vec3::X, 1e-3, "m");
        trial.vector(
            format!("origin of a {name} body"),
            body.position(),
            Vec3::X - Vec3::Y,
            2e-3,
            "m",
        );
    }
    Ok(())
}

/// The axis turns about L at |L| / I, where I is the moment about a diameter.
fn wobble(trial: &Trial) -> Fallible {
    let (moments, spin) = (Vec3::new(1.0, 2.0, 1.0), Vec3::new(1.5, 3.0, 0.0));
    let mut scene = space(trial)?;
    let disc = dynamic(sphere(0.5), Vec3::ZERO).inertia(moments).angular_velocity(spin);
    let disc = scene.add_body(disc)?;
    scene.run(1.5)?;

    let axis = Quat::from_scaled_axis(moments * spin / moments.x * 1.5) * Vec3::Y;
    let error = (scene.rotation(disc)? * Vec3::Y).angle_between(axis).to_degrees();
    trial.small("error in its axis after 1.5 s", error, 2.0, "°");
    Ok(())
}

/// Spin about the axis of the middle moment is unstable; about the other two it is stable.
fn tumbling(trial: &Trial) -> Fallible {
    for (name, axis, lean) in
        [("greatest", Vec3::X, 0.0), ("middle", Vec3::Y, 180.0), ("least", Vec3::Z, 0.0)]
    {
        let mut scene = space(trial)?;
        let brick = dynamic(cuboid(0.2, 0.4, 0.6), Vec3::ZERO).angular_velocity(axis * 4.0 + 0.05);
        let brick = scene.add_body(brick)?;
        let (energy, momentum) = (scene.kinetic_energy(), scene.angular_momentum());
        scene.plot(format!("energy about the {name} axis"), "J", energy_of(brick), move |_| energy);
        let leans =
            scene.trace(10.0, |scene| Ok((scene.rotation(brick)? * axis).angle_between(axis)))?;

        // The nudge that starts it off makes any axis lean by a few degrees.
        trial.near(
            format!("lean of the {name} axis"),
            greatest(leans).to_degrees(),
            lean,
            10.0,
            "°",
        );
        let drift = scene.angular_momentum().angle_between(momentum).to_degrees();
        trial.small(format!("drift of momentum about the {name} axis"), drift, 5.0, "°");
        trial.near(
            format!("energy kept about the {name} axis"),
            scene.kinetic_energy() / energy,
            1.0,
            0.05,
            "",
        );
    }
    Ok(())
}

/// Ω = m g r / I ω
fn gyroscope(trial: &Trial) -> Fallible {
    let (mass, arm, moment, spin) = (1.0, 0.25, 0.1, 30.0);
    let precession = mass * G * arm / (moment * spin);
    let mut scene = sleepless(trial)?;
    let wheel = dynamic(sphere(0.1), Vec3::X * arm)
        .mass(mass)
        .inertia(Vec3::new(1.0, 0.5, 0.5) * moment)
        .angular_velocity(Vec3::new(spin, precession, 0.0))
        .linear_velocity(up(precession).cross(Vec3::X * arm));
    let wheel = scene.add_body(wheel)?;
    scene.add_joint(JointDef::ball(Attachment::World, wheel, Vec3::ZERO))?;
    let circling = move |t: f32| arm * (precession * t).cos();
    scene.plot("x of the wheel", "m", position_along(wheel, Vec3::X), circling);
    scene.run(2.0)?;

    let axle = scene.position(wheel)?.normalize();
    trial.within("rate of precession", (-axle.z).atan2(axle.x) / 2.0, precession, 0.05, "rad/s");
    trial.small("droop of the axle", -axle.y.asin().to_degrees(), 5.0, "°");
    Ok(())
}
