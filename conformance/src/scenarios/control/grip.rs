//! Static friction, and friction along an axis.

use crate::scenarios::helpers::*;

scenarios! { "grip" in "grip.rs":
    Contract sticks "A crate holds up to its static friction, and once it slides it has only the sliding one.",
    Contract sticks_again "A crate that has slid to a stop has its static friction again.",
    Contract placed "What is put on a slope holds by its static friction, also on runners, and a ball rolls by it.",
    Contract sledge "A sledge slides along its axis and across it, each with its own friction.",
    Contract glides "A sledge that glides across a slope keeps its line, and can be towed.",
}

/// A world with a floor, which a tilted gravity makes a slope.
fn yard(trial: &Trial, floor: Material) -> Fallible<Scene> {
    let mut scene = sleepless(trial)?;
    scene.add_body(floor_of(floor))?;
    Ok(scene)
}

fn sticky() -> Material {
    friction(0.3).static_friction(0.7)
}

fn crate_of(material: Material, scale: f32) -> BodyDef {
    dynamic(cuboid(scale, 0.2 * scale, scale).material(material), up(0.1 * scale))
}

fn sticks(trial: &Trial) -> Fallible {
    for scale in [0.1, 1.0] {
        for (gradient, acceleration) in [(0.65, 0.0), (0.75, 0.45 * G)] {
            let mut scene = yard(trial, sticky())?;
            let load = scene.add_body(crate_of(sticky(), scale))?;
            scene.run(0.2)?;
            scene.set_gravity(Vec3::new(gradient, -1.0, 0.0) * G)?;
            scene.run(0.5)?;
            let before = scene.velocity(load)?.x;
            scene.run(1.0)?;
            let name = format!("acceleration of {scale} m on a gradient of {gradient}");
            trial.near(name, scene.velocity(load)?.x - before, acceleration, 0.1, "m/s²");
        }
    }
    Ok(())
}

fn sticks_again(trial: &Trial) -> Fallible {
    let mut scene = yard(trial, sticky())?;
    let load = scene.add_body(crate_of(sticky(), 1.0).linear_velocity(Vec3::X * -4.0))?;
    scene.run(2.0)?;
    trial.within("way to stop", -scene.position(load)?.x, 16.0 / (0.6 * G), 0.03, "m");
    let stop = scene.position(load)?;
    scene.set_gravity(Vec3::new(0.5, -1.0, 0.0) * G)?;
    scene.run(2.0)?;
    trial.vector("position on a slope", scene.position(load)?, stop, REST, "m");
    Ok(())
}

/// Rolling needs a friction of 2/7 of the gradient.
fn placed(trial: &Trial) -> Fallible {
    for (name, material) in [("crate", sticky()), ("sledge", sticky().axial_friction(Vec3::Z, 0.1))]
    {
        let mut scene = yard(trial, sticky())?;
        scene.set_gravity(Vec3::new(0.6, -1.0, 0.0).normalize() * G)?;
        let load = scene.add_body(crate_of(material, 1.0))?;
        scene.run(1.0)?;
        trial.small(format!("way of a {name}"), scene.position(load)?.x, REST, "m");
    }
    let mut scene = yard(trial, sticky())?;
    scene.set_gravity(Vec3::new(1.4, -1.0, 0.0).normalize() * G)?;
    let ball = scene.add_body(dynamic(sphere(0.3).material(sticky()), up(0.3)))?;
    scene.run(1.0)?;
    trial.small("slip of a ball", scene.velocity(ball)?.x + 0.3 * scene.spin(ball)?.z, 0.1, "m/s");
    Ok(())
}

/// It slides along its Z, and decides the friction alone.
fn runners() -> Material {
    friction(0.8).axial_friction(Vec3::Z, 0.1).friction_rule(MixRule::Multiply)
}

fn sledge(trial: &Trial) -> Fallible {
    for heading in [0.0, 0.6] {
        let (mut scene, turn) = (yard(trial, friction(1.0))?, Quat::from_rotation_y(heading));
        let velocity = turn * Vec3::new(5.0, 0.0, 3.0);
        let sledge =
            scene.add_body(crate_of(runners(), 1.0).rotation(turn).linear_velocity(velocity))?;
        let local = |scene: &Scene| scene.velocity(sledge).map(|it| turn.inverse() * it);
        scene.run(0.1)?;
        let before = local(&scene)?;
        scene.run(0.25)?;
        let frictions = (before - local(&scene)?) / (0.25 * G);
        trial.near(format!("friction across at {heading} rad"), frictions.x, 0.8, 0.03, "");
        trial.near(format!("friction along at {heading} rad"), frictions.z, 0.1, 0.01, "");
    }
    Ok(())
}

fn glides(trial: &Trial) -> Fallible {
    let mut scene = yard(trial, friction(1.0))?;
    let sledge = scene.add_body(crate_of(runners(), 1.0).mass(20.0))?;
    scene.run(0.2)?;
    scene.set_gravity(Vec3::new(0.6, -1.0, 0.0) * G)?;
    for _ in 0..120 {
        scene.body_mut(sledge)?.apply_force(Vec3::Z * (20.0 * 0.3 * G))?;
        scene.step(DT)?;
    }
    trial.within("speed along", scene.velocity(sledge)?.z, 0.2 * G * 2.0, 0.03, "m/s");
    trial.small("way across", scene.position(sledge)?.x, 0.02, "m");
    Ok(())
}
