//! Continuous collision detection (CCD): bodies that move farther in a step than they are wide.

use crate::scenarios::helpers::*;

scenarios! { "fast" in "fast.rs":
    Contract wall "No shape passes through a fixed wall of 10 cm, at up to 300 m/s, and the hit is reported.",
    Contract struck "A body that gets its speed from a force within the step is stopped too.",
    Fidelity ricochet "A fast ball comes off a wall with e of its speed.",
}

/// A wall whose near face is at x = 0.
fn barrier(material: Material) -> BodyDef {
    fixed(cuboid(0.1, 40.0, 40.0).material(material), Vec3::X * 0.05)
}

fn wall_stops(trial: &Trial, shape: &ColliderDef, speed: f32, phase: f32) -> Fallible<bool> {
    let mut scene = space(trial)?;
    scene.add_body(barrier(Material::default()))?;
    let start = Vec3::NEG_X * (0.3 + speed * DT * (2.0 + phase));
    let body = scene.add_body(dynamic(shape.clone(), start).linear_velocity(Vec3::X * speed))?;
    let path = scene.trace(0.25, |scene| Ok(scene.position(body)?.x))?;
    Ok(greatest(path) < 0.0 && scene.log().contact_sequence().starts_with('B'))
}

fn wall(trial: &Trial) -> Fallible {
    for (name, shape) in each_shape(0.1) {
        for speed in [20.0, 100.0, 300.0] {
            let mut stopped = 0;
            for phase in [0.0, 0.25, 0.5, 0.75] {
                stopped += usize::from(wall_stops(trial, &shape, speed, phase)?);
            }
            trial.count(format!("shots of a {name} stopped at {speed} m/s"), stopped, 4);
        }
    }
    Ok(())
}

fn struck(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    scene.add_body(barrier(Material::default()))?;
    let ball = scene.add_body(dynamic(sphere(0.1), Vec3::X * -0.4).mass(1.0))?;
    scene.step(DT)?;
    scene.body_mut(ball)?.apply_force(Vec3::X * 100.0 / DT)?;
    scene.run(0.25)?;
    trial.holds("it is still before the wall", scene.position(ball)?.x < 0.0);
    Ok(())
}

fn ricochet(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    scene.add_body(barrier(bouncy(0.5)))?;
    let ball = dynamic(sphere(0.1).material(bouncy(0.5)), Vec3::X * -4.0);
    let ball = scene.add_body(ball.linear_velocity(Vec3::new(100.0, 20.0, 0.0)))?;
    scene.run(0.25)?;
    trial.vector("velocity", scene.velocity(ball)?, Vec3::new(-50.0, 20.0, 0.0), 2.5, "m/s");
    Ok(())
}
