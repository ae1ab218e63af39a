//! Surface velocity, as on a conveyor belt.

use crate::scenarios::helpers::*;

scenarios! { "belts" in "belts.rs":
    Contract carry "A belt of any shape brings a crate to its speed at μ g, whichever was added first.",
    Contract own_axes "A belt runs in its collider's axes, and only along the contact.",
    Contract switched "Starting a belt wakes its load, a slow one keeps it awake, and a stopped one lets it sleep.",
    Contract tracks "A belt on a dynamic body drives it, and two belts add up.",
    Contract painted "Only the triangles whose material runs carry anything.",
    Fidelity ball "A ball that is put on a belt rolls at 2/7 of its speed.",
}

fn belt(velocity: Vec3) -> Material {
    Material::default().surface_velocity(velocity)
}

fn carry(trial: &Trial) -> Fallible {
    let velocity = Vec3::new(1.6, 0.0, -1.2);
    for (name, ground) in each_ground()? {
        let mut scene = earth(trial)?;
        let earlier = scene.add_body(block(Vec3::X * -2.0))?;
        scene.add_body(fixed(ground.surface_velocity(velocity), Vec3::ZERO))?;
        let later = scene.add_body(block(Vec3::X * 2.0))?;
        scene.run(0.25)?;
        let speed = scene.velocity(later)?.length();
        trial.near(format!("speed after 0.25 s on a {name}"), speed, 0.125 * G, 0.1, "m/s");
        scene.run(0.75)?;
        for (which, load) in [("earlier", earlier), ("later", later)] {
            let name = format!("velocity of the {which} crate on a {name}");
            trial.vector(name, scene.velocity(load)?, velocity, 0.02, "m/s");
        }
    }
    Ok(())
}

fn own_axes(trial: &Trial) -> Fallible {
    let (mut scene, turn) = (earth(trial)?, Quat::from_rotation_y(0.5));
    let slab = cuboid(20.0, 1.0, 20.0).rotation(turn).surface_velocity(Vec3::new(1.0, 3.0, 0.0));
    scene.add_body(fixed(slab, up(-0.5)).rotation(turn))?;
    let load = scene.add_body(block(Vec3::ZERO))?;
    scene.run(1.0)?;
    trial.vector("velocity", scene.velocity(load)?, turn * turn * Vec3::X, 0.02, "m/s");
    trial.near("height", scene.position(load)?.y, 0.5, REST, "m");
    Ok(())
}

fn switched(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let (floor, load) = (scene.add_body(floor())?, scene.add_body(block(Vec3::ZERO))?);
    scene.settle()?;
    scene.surface(floor)?.set_material(belt(Vec3::X * 0.02))?;
    scene.run(3.0)?;
    trial.within("travel at 2 cm/s", scene.position(load)?.x, 0.06, 0.05, "m");
    scene.surface(floor)?.set_material(Material::default())?;
    scene.run(1.0)?;
    trial.count("sleepers once it stops", scene.sleepers(), 1);
    trial.equal("events", &*scene.log().contact_sequence(), "B");
    Ok(())
}

fn tracks(trial: &Trial) -> Fallible {
    for (name, ground) in [("a floor", Vec3::ZERO), ("a belt", Vec3::Z)] {
        let mut scene = earth(trial)?;
        scene.add_body(floor_of(belt(ground)))?;
        let tank = cuboid(2.0, 0.5, 1.5).surface_velocity(Vec3::NEG_X);
        let tank = scene.add_body(dynamic(tank, up(0.25)))?;
        scene.run(1.0)?;
        trial.vector(
            format!("velocity on {name}"),
            scene.velocity(tank)?,
            Vec3::X + ground,
            0.03,
            "m/s",
        );
    }
    Ok(())
}

fn painted(trial: &Trial) -> Fallible {
    let terrain = Terrain::flat();
    for (form, ground) in terrain.each_form()? {
        let mut scene = earth(trial)?;
        let shape =
            ground.shape.with_material_indices(terrain.painted(|at| u8::from(at.x > 0.0)))?;
        let ground = ColliderDef::new(shape).palette([Material::default(), belt(Vec3::Z)]);
        scene.add_body(fixed(ground, Vec3::ZERO))?;
        let on = scene.add_body(block(Vec3::X * 2.0))?;
        let off = scene.add_body(block(Vec3::X * -2.0))?;
        scene.run(1.5)?;
        trial.vector(
            format!("velocity on a {form}'s belt"),
            scene.velocity(on)?,
            Vec3::Z,
            0.02,
            "m/s",
        );
        trial.holds(
            format!("a crate beside a {form}'s belt sleeps"),
            scene.body(off)?.is_sleeping(),
        );
    }
    Ok(())
}

/// Friction keeps its angular momentum about the contact, so m v r = ⅖ m r² (V − v) / r.
fn ball(trial: &Trial) -> Fallible {
    for speed in [1.0, 14.0] {
        let mut scene = sleepless(trial)?;
        scene.add_body(floor_of(belt(Vec3::X * speed)))?;
        let ball = scene.add_body(dynamic(sphere(0.2), up(0.2)))?;
        scene.run(1.5)?;
        let name = format!("speed on a belt of {speed} m/s");
        trial.within(name, scene.velocity(ball)?.x, speed * 2.0 / 7.0, 0.03, "m/s");
    }
    Ok(())
}
