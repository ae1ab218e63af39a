//! Colliders that are solid from one side.

use crate::scenarios::helpers::*;

scenarios! { "one_way" in "one_way.rs":
    Contract jump_through "Every shape jumps up through a platform unhindered and unreported, and lands on it.",
    Contract short_jump "A jump that does not clear the platform falls back.",
    Contract from_the_side "What comes from the side passes.",
    Contract fast "A shot at 300 m/s passes from below and is stopped from above.",
    Contract level_with_a_floor "A crate slides from a floor onto a platform that is level with it.",
    Contract turned "The solid side turns with the collider and its body.",
    Contract lift "A kinematic platform picks up what it meets on the way up, and not on the way down.",
    Contract changed "A new direction holds at once.",
}

/// Platforms of each kind, whose top is y = 0.
fn each_platform() -> Fallible<[(&'static str, ColliderDef); 2]> {
    let mesh = Terrain::new(4, 1.0, |_, _| 0.0).mesh()?;
    Ok([("box", slab()), ("mesh", mesh.one_way(Vec3::Y))])
}

fn slab() -> ColliderDef {
    cuboid(4.0, 0.2, 4.0).position(up(-0.1)).one_way(Vec3::Y)
}

/// A body 1 m below the platform, on its way up to `peak`.
fn jumper(shape: ColliderDef, peak: f32) -> BodyDef {
    dynamic(shape, Vec3::new(0.2, -1.0, 0.1)).linear_velocity(up((2.0 * G * (peak + 1.0)).sqrt()))
}

fn jump_through(trial: &Trial) -> Fallible {
    for (kind, platform) in each_platform()? {
        for (name, shape) in each_solid(0.25) {
            let mut scene = earth(trial)?;
            scene.add_body(fixed(platform.clone(), Vec3::ZERO))?;
            let body = scene.add_body(jumper(shape, 0.6))?;
            let peak = greatest(scene.trace(0.7, |scene| Ok(scene.position(body)?.y))?);
            let pair = format!("{name} through a {kind}");
            trial.near(format!("peak of a {pair}"), peak, 0.6, 0.03, "m");
            trial.count(format!("events of a {pair}"), scene.log().contacts.len(), 0);
            scene.run(1.0)?;
            trial.near(format!("rest of a {pair}"), scene.position(body)?.y, 0.25, REST, "m");
        }
    }
    Ok(())
}

fn short_jump(trial: &Trial) -> Fallible {
    for (kind, platform) in each_platform()? {
        for (name, shape) in each_solid(0.25) {
            let mut scene = earth(trial)?;
            scene.add_body(fixed(platform.clone(), Vec3::ZERO))?;
            let body = scene.add_body(jumper(shape, 0.2))?;
            scene.run(1.25)?;
            let unhindered = scene.position(body)?.y < -1.0 && scene.log().contacts.is_empty();
            trial.holds(format!("a {name} falls back through a {kind}"), unhindered);
        }
    }
    Ok(())
}

fn from_the_side(trial: &Trial) -> Fallible {
    for (kind, platform) in each_platform()? {
        for (name, shape) in each_solid(0.25) {
            let (mut scene, velocity) = (space(trial)?, Vec3::X * 6.0);
            scene.add_body(fixed(platform.clone(), Vec3::ZERO))?;
            let body = dynamic(shape, Vec3::new(-3.0, 0.05, 0.3)).linear_velocity(velocity);
            let body = scene.add_body(body)?;
            scene.run(1.0)?;
            let name = format!("velocity of a {name} across a {kind}");
            trial.vector(name, scene.velocity(body)?, velocity, 1e-3, "m/s");
        }
    }
    Ok(())
}

fn fast(trial: &Trial) -> Fallible {
    for (kind, platform) in each_platform()? {
        for (side, height, speed_after) in [("below", -7.0_f32, 300.0), ("above", 7.0, 0.0)] {
            let mut scene = space(trial)?;
            scene.add_body(fixed(platform.clone(), Vec3::ZERO))?;
            let shot = dynamic(sphere(0.05), Vec3::new(0.2, height, 0.1));
            let shot = scene.add_body(shot.linear_velocity(up(-300.0 * height.signum())))?;
            scene.run(0.1)?;
            let name = format!("a shot at a {kind} from {side}");
            trial.near(
                format!("speed of {name}"),
                scene.velocity(shot)?.y,
                speed_after,
                1.0,
                "m/s",
            );
            trial.holds(format!("{name} ends above it"), scene.position(shot)?.y > 0.0);
        }
    }
    Ok(())
}

fn level_with_a_floor(trial: &Trial) -> Fallible {
    for (kind, platform) in each_platform()? {
        let mut scene = sleepless(trial)?;
        scene.add_body(fixed(cuboid(4.0, 1.0, 4.0).friction(0.0), Vec3::new(-4.0, -0.5, 0.0)))?;
        scene.add_body(fixed(platform.friction(0.0), Vec3::ZERO))?;
        let load = scene.add_body(dynamic(cube(0.5).friction(0.0), Vec3::new(-3.0, 0.25, 0.1)))?;
        scene.run(0.25)?;
        scene.body_mut(load)?.set_linear_velocity(Vec3::X * 2.0)?;
        scene.run(1.5)?;
        let position = scene.position(load)?;
        trial.near(format!("height on a {kind}"), position.y, 0.25, REST, "m");
        trial.near(format!("travel onto a {kind}"), position.x + 3.0, 3.0, 0.1, "m");
    }
    Ok(())
}

fn turned(trial: &Trial) -> Fallible {
    let (on_body, of_body) = (Quat::from_rotation_x(0.7), askew());
    let outward = of_body * on_body * Vec3::Z;
    for (side, sign, speed_after) in [("solid", 1.0, 0.0), ("open", -1.0, 3.0)] {
        let mut scene = space(trial)?;
        let ball = dynamic(sphere(0.25), outward * sign).linear_velocity(outward * sign * -3.0);
        let ball = scene.add_body(ball)?;
        let valve = cuboid(4.0, 4.0, 0.2).rotation(on_body).one_way(Vec3::Z * 2.0);
        scene.add_body(fixed(valve, Vec3::ZERO).rotation(of_body))?;
        scene.run(0.75)?;
        let speed = scene.velocity(ball)?.length();
        trial.near(format!("speed after the {side} side"), speed, speed_after, 0.05, "m/s");
    }
    Ok(())
}

fn lift(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    scene.add_body(floor())?;
    let load = scene.add_body(block(Vec3::ZERO))?;
    let lift = scene.add_body(kinematic(slab(), up(1.5)).linear_velocity(up(-2.0)))?;
    scene.run(0.65)?;
    trial.holds("the load falls asleep while it passes", scene.body(load)?.is_sleeping());
    scene.run(0.35)?;
    trial.vector("position after it went down", scene.position(load)?, up(0.5), REST, "m");
    scene.body_mut(lift)?.set_linear_velocity(Vec3::Y)?;
    scene.run(1.5)?;
    trial.vector("position on the way up", scene.position(load)?, up(1.5), REST, "m");
    Ok(())
}

fn changed(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let platform = scene.add_body(fixed(slab(), Vec3::ZERO))?;
    let load = scene.add_body(block(up(0.05)))?;
    scene.settle()?;
    for (name, direction) in [("solid", None), ("one-way again", Some(Vec3::Y))] {
        scene.surface(platform)?.set_one_way(direction)?;
        scene.settle()?;
        trial.near(format!("height when it is {name}"), scene.position(load)?.y, 0.5, REST, "m");
    }
    scene.surface(platform)?.set_one_way(Some(Vec3::NEG_Y))?;
    scene.run(1.0)?;
    trial.within("speed when it is reversed", -scene.velocity(load)?.y, G, 0.02, "m/s");
    trial.equal("events", &*scene.log().contact_sequence(), "BE");
    Ok(())
}
