//! Soft contacts.

use crate::scenarios::helpers::*;

scenarios! { "soft" in "soft.rs":
    Contract sinks "Any shape sinks into a soft floor by its weight over the stiffness, and the contact bears that weight.",
    Contract loaded "A light plate sinks by the weight of all that it bears.",
    Contract pressed "A light crate that a force presses into a stiff floor rests at that force over the stiffness.",
    Contract by_frequency "With a frequency, every mass sinks alike.",
    Contract bottoms_out "A spring that is far too weak or far too stiff still holds a crate up, and lets it sleep.",
    Contract grips "A soft contact has its friction, and a ball rolls on over it.",
    Contract gains_nothing "A ball that bounces on a spring with no damping never rises above its drop.",
    Contract grazed "A soft crate on a long tether gains no energy when another grazes it at 700 m/s.",
    Contract tumbler "A cone that tumbles onto a stiff spring gains no energy.",
    Fidelity rings "A crate on a soft floor has the period and the decay of a damped spring.",
    Fidelity rebounds "A ball comes back from a soft floor as from a damped spring.",
}

fn soft(stiffness: f32, damping: f32) -> Material {
    Material::default().softness(Spring::new(stiffness, damping))
}

fn sinks(trial: &Trial) -> Fallible {
    let grounds = each_ground()?;
    for (at, (name, shape)) in each_solid(0.5).into_iter().enumerate() {
        let (mut scene, (form, ground)) = (earth(trial)?, &grounds[at % grounds.len()]);
        scene.add_body(fixed(ground.clone().material(soft(2000.0, 200.0)), Vec3::ZERO))?;
        let load = scene.add_body(dynamic(shape, up(0.5)).mass(10.0))?;
        scene.run(1.5)?;
        trial.within(
            format!("depth of a {name} in a {form}"),
            0.5 - scene.position(load)?.y,
            10.0 * G / 2000.0,
            0.03,
            "m",
        );
        trial.within(
            format!("force on a {name}"),
            scene.contact_force(load)?.y,
            10.0 * G,
            0.03,
            "N",
        );
        trial.equal(format!("events of a {name}"), &*scene.log().contact_sequence(), "B");
    }
    Ok(())
}

fn loaded(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    scene.add_body(floor_of(soft(10_000.0, 1500.0)))?;
    let plate = scene.add_body(block(Vec3::ZERO))?;
    scene.add_body(block(up(1.0)).mass(90.0))?;
    scene.run(2.0)?;
    trial.within("depth", 0.5 - scene.position(plate)?.y, 100.0 * G / 10_000.0, 0.03, "m");
    Ok(())
}

fn pressed(trial: &Trial) -> Fallible {
    for (mass, force) in [(0.3, 20.0), (1.0, 20.0), (1.0, 2000.0)] {
        let (mut scene, name) = (space(trial)?, format!("of {mass} kg under {force} N"));
        scene.add_body(floor_of(soft(20_000.0, 0.0)))?;
        let load = scene.add_body(block(Vec3::ZERO).mass(mass).can_sleep(false))?;
        for step in 0..180_u8 {
            scene.body_mut(load)?.apply_force(up(-force * (f32::from(step) / 120.0).min(1.0)))?;
            scene.step(DT)?;
        }
        let depth = 0.5 - scene.position(load)?.y;
        trial.within(format!("depth {name}"), depth, force / 20_000.0, 0.05, "m");
        trial.small(format!("speed {name}"), scene.velocity(load)?.length(), 0.02, "m/s");
    }
    Ok(())
}

fn by_frequency(trial: &Trial) -> Fallible {
    for (side, hertz) in [(0.1, 5.0), (1.0, 5.0), (10.0, 0.8)] {
        let mut scene = sleepless(trial)?;
        scene.add_body(floor())?;
        let surface = Material::default().softness(Spring::frequency(hertz, 1.0));
        let load = scene.add_body(dynamic(cube(side).material(surface), up(0.5 * side)))?;
        scene.run(2.0)?;
        let depth = 0.5 * side - scene.position(load)?.y;
        trial.within(format!("depth of {side} m"), depth, G / (TAU * hertz).powi(2), 0.03, "m");
    }
    Ok(())
}

fn bottoms_out(trial: &Trial) -> Fallible {
    for (stiffness, depth) in [(1.0, 0.2), (1e12, 0.0)] {
        let mut scene = earth(trial)?;
        scene.add_body(floor_of(soft(stiffness, 0.0)))?;
        let load = scene.add_body(block(up(1.0)))?;
        let heights = scene.trace(2.0, |scene| Ok(scene.position(load)?.y))?;
        trial.holds(format!("it gains no height at {stiffness} N/m"), greatest(heights) <= 1.5);
        scene.settle()?;
        trial.near(
            format!("depth at {stiffness} N/m"),
            0.5 - scene.position(load)?.y,
            depth,
            REST,
            "m",
        );
    }
    Ok(())
}

fn grips(trial: &Trial) -> Fallible {
    let mut scene = sleepless(trial)?;
    scene.add_body(floor_of(soft(10_000.0, 500.0)))?;
    let puck = dynamic(cuboid(2.0, 0.4, 2.0), up(0.19)).mass(10.0);
    let puck = scene.add_body(puck.linear_velocity(Vec3::new(3.0, 0.0, 4.0)))?;
    let ball = dynamic(sphere(0.2), Vec3::new(0.0, 0.19, -5.0)).mass(10.0);
    let ball = scene.add_body(rolling(ball, 0.2, Vec3::X))?;
    scene.run(0.5)?;
    trial.near("speed of the crate", scene.velocity(puck)?.length(), 5.0 - 0.25 * G, 0.15, "m/s");
    scene.run(2.5)?;
    trial.within("speed of the ball", scene.velocity(ball)?.x, 1.0, 0.05, "m/s");
    Ok(())
}

fn gains_nothing(trial: &Trial) -> Fallible {
    for (hertz, drop) in [(4.0, 0.3), (2.0, 0.05)] {
        let mut scene = sleepless(trial)?;
        scene.add_body(floor_of(Material::default().softness(Spring::frequency(hertz, 0.0))))?;
        let ball = scene.add_body(dynamic(sphere(1.0), up(1.0 + drop)))?;
        let highest = greatest(scene.trace(10.0, |scene| Ok(scene.position(ball)?.y - 1.0))?);
        trial.holds(format!("it stays below its drop at {hertz} Hz"), highest <= drop);
    }
    Ok(())
}

/// From the surface, it sinks to `d (1 + exp(−π ζ / √(1 − ζ²)))` in half a period, where `d = m g / k`.
fn rings(trial: &Trial) -> Fallible {
    let (mut scene, rate, ratio) = (sleepless(trial)?, 12.0, 0.2_f32);
    scene.add_body(floor_of(soft(10.0 * rate * rate, 20.0 * ratio * rate)))?;
    let load = scene.add_body(block(Vec3::ZERO))?;
    let depths = scene.trace(0.5, |scene| Ok(0.5 - scene.position(load)?.y))?;
    let (deepest, root) = (greatest(depths.iter().copied()), (1.0 - ratio * ratio).sqrt());
    let time = depths.iter().position(|&it| it == deepest).map_or(0.0, |at| (at + 1) as f32 * DT);
    trial.within(
        "greatest depth",
        deepest,
        G / (rate * rate) * (1.0 + (-PI * ratio / root).exp()),
        0.05,
        "m",
    );
    trial.near("its time", time, PI / (rate * root), 1.5 * DT, "s");
    Ok(())
}

/// A spring that cannot pull lets go at the phase `φ = π − 2 asin ζ`, with `exp(−φ ζ / √(1 − ζ²))` of the speed.
fn rebounds(trial: &Trial) -> Fallible {
    for ratio in [0.0_f32, 0.3] {
        let mut scene = space(trial)?;
        scene.add_body(floor_of(Material::default().softness(Spring::frequency(3.0, ratio))))?;
        let ball = scene.add_body(dynamic(sphere(0.5), up(0.82)).linear_velocity(up(-3.0)))?;
        scene.run(1.0)?;
        let expected = (-(PI - 2.0 * ratio.asin()) * ratio / (1.0 - ratio * ratio).sqrt()).exp();
        trial.near(
            format!("restitution at a damping ratio of {ratio}"),
            scene.velocity(ball)?.y / 3.0,
            expected,
            0.05,
            "",
        );
    }
    Ok(())
}

fn grazed(trial: &Trial) -> Fallible {
    let shape = cube(0.5).material(soft(4e6, 4000.0));
    for (miss, tilt) in [0.3, 0.45, 0.55].into_iter().flat_map(|it| [(it, 0.3), (it, 1.1)]) {
        let mut scene = space(trial)?;
        let rotation = Quat::from_scaled_axis(Vec3::new(tilt, 0.5, -tilt));
        let target = scene.add_body(dynamic(shape.clone(), Vec3::ZERO).rotation(rotation))?;
        scene.add_joint(JointDef::ball(Attachment::World, target, Vec3::new(-38.0, 10.0, 8.0)))?;
        let shot =
            dynamic(shape.clone(), Vec3::new(-19.0, miss, 0.1)).angular_velocity(Vec3::ONE * 10.0);
        scene.add_body(shot.linear_velocity(Vec3::X * 700.0))?;
        let before = scene.kinetic_energy();
        let most = greatest(scene.trace(0.2, |scene| Ok(scene.kinetic_energy()))?);
        let name = format!("{miss} m off centre at a tilt of {tilt}");
        trial.small(format!("gain {name}"), (most / before - 1.0).max(0.0), 0.05, "");
        trial.holds(format!("both are enabled {name}"), scene.bodies().all(|it| it.is_enabled()));
    }
    Ok(())
}

/// Its tip comes down along an arc, which no engine foresees.
fn tumbler(trial: &Trial) -> Fallible {
    for height in [1.2, 1.3, 1.4, 1.5] {
        let mut scene = space(trial)?;
        scene.add_body(floor_of(Material::default().softness(Spring::frequency(170.0, 0.15))))?;
        let cone = dynamic(ColliderDef::new(Shape::cone(0.7, 2.2)), up(height))
            .rotation(Quat::from_rotation_z(1.2));
        scene
            .add_body(cone.linear_velocity(up(-8.0)).angular_velocity(Vec3::new(3.0, 0.0, 22.0)))?;
        let before = scene.kinetic_energy();
        let most = greatest(scene.trace(0.3, |scene| Ok(scene.kinetic_energy()))?);
        trial.small(format!("gain from {height} m"), (most / before - 1.0).max(0.0), 0.05, "");
    }
    Ok(())
}
