//! Colliders on live bodies.

use crate::scenarios::helpers::*;

scenarios! { "colliders" in "colliders.rs":
    Contract local_pose "A collider meets others at its own pose on its body.",
    Contract added_and_removed "A body rests on whichever colliders it has now.",
    Contract reshaped "A new shape or pose holds at once, and contacts that still hold go on.",
    Contract same_body "Colliders of one body never meet each other.",
}

/// A capsule laid along X, on a body that is turned on its side, stands upright.
fn local_pose(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let shelf = cuboid(1.0, 4.0, 4.0).position(up(1.0)).rotation(Quat::from_rotation_z(FRAC_PI_2));
    scene.add_body(fixed(shelf, up(-1.5)))?;
    let leg = lying_capsule(0.25, 1.0).position(Vec3::new(-1.0, 0.5, 0.0));
    let body = dynamic(leg, up(2.0)).rotation(Quat::from_rotation_z(FRAC_PI_2));
    let body = scene.add_body(body.locked_axes(LockedAxes::ROTATION))?;
    let impact = scene.await_impact()?;
    scene.settle()?;
    trial.vector("origin at rest", scene.position(body)?, up(1.75), REST, "m");
    trial.vector("point of landing", impact.point, Vec3::X * -0.5, 0.05, "m");
    trial.vector(
        "top of the collider",
        scene.surface(body)?.bounds().max,
        Vec3::new(-0.25, 1.5, 0.25),
        REST,
        "m",
    );
    Ok(())
}

fn added_and_removed(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    scene.add_body(floor())?;
    let body = scene.add_body(block(up(1.2)))?;
    scene.step(DT)?;
    let foot = scene.add_collider(body, cube(1.0).position(up(-1.0)))?;
    scene.settle()?;
    trial.near("height on a new foot", scene.position(body)?.y, 1.5, REST, "m");

    scene.remove_collider(foot)?;
    scene.settle()?;
    trial.near("height without it", scene.position(body)?.y, 0.5, REST, "m");

    let last = scene.collider_of(body)?;
    scene.remove_collider(last)?;
    scene.run(1.0)?;
    trial.within("speed with no collider", -scene.velocity(body)?.y, G, 1e-3, "m/s");
    Ok(())
}

fn reshaped(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let floor = scene.add_body(floor())?;
    let body = scene.add_body(block(Vec3::ZERO))?;
    scene.settle()?;
    scene.surface(body)?.set_shape(Shape::cuboid(Vec3::new(2.0, 1.0, 2.0)))?;
    scene.settle()?;
    scene.surface(floor)?.set_local_pose(Vec3::new(3.0, -0.5, 0.0).into())?;
    scene.settle()?;
    trial.equal("the contact goes on", &*scene.log().contact_sequence(), "B");

    scene.surface(body)?.set_shape(Shape::sphere(0.2))?;
    scene.settle()?;
    trial.near("height as a small ball", scene.position(body)?.y, 0.2, REST, "m");
    scene.surface(body)?.set_local_pose(up(0.5).into())?;
    scene.settle()?;
    trial.near("height with the ball moved up", scene.position(body)?.y, -0.3, REST, "m");
    Ok(())
}

fn same_body(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    let parts = [sphere(0.6).position(up(0.3)), capsule(0.3, 1.0), sphere(2.0).sensor(true)];
    scene.add_body(parts.into_iter().fold(block(Vec3::ZERO), BodyDef::collider))?;
    scene.run(0.25)?;
    trial.count("events", scene.log().contacts.len() + scene.log().sensors.len(), 0);
    trial.small("energy", scene.kinetic_energy(), 0.0, "J");
    Ok(())
}
