//! Coulomb friction.

use crate::scenarios::helpers::*;

scenarios! { "friction" in "friction.rs":
    Contract every_heading "A slab slides v² / 2μg, along its line, at every heading.",
    Contract mixing "Two frictions mix by the earlier of their rules, or else by their average.",
    Contract changed_while_touching "A new friction acts at once on a pair that already touches.",
    Fidelity breaking_away "A pushed block stays below μ m g, and gains (F − μ m g) / m above it.",
    Fidelity sticking_on_a_slope "A slab stays put on a slope with tan θ < μ, whichever way it faces.",
    Fidelity sliding_on_a_slope "On a steeper slope it gains g (sin θ − μ cos θ).",
    Fidelity rolling_on_a_slope "A ball or a capsule rolls down at g sin θ / (1 + I / m r²).",
    Fidelity sliding_to_rolling "A ball that slides without spin ends up rolling at 5/7 of its speed.",
    Fidelity spinning_down "Friction stops a block that spins on the spot, and a ball on ice spins on.",
}

/// A slab that has come to rest on a floor. It is too flat to tip.
fn slab_on(scene: &mut Scene, floor: BodyDef, material: Material) -> Fallible<BodyId> {
    let pose = Pose::new(floor.rotation * up(0.1), floor.rotation);
    scene.add_body(floor)?;
    let slab = BodyDef::dynamic().collider(cuboid(1.0, 0.2, 1.0).material(material)).pose(pose);
    let slab = scene.add_body(slab.mass(10.0))?;
    scene.run(0.25)?;
    Ok(slab)
}

/// The friction coefficient that slows a slab which is sent off at 10 m/s.
fn measured_friction(scene: &mut Scene, slab: BodyId) -> Fallible<f32> {
    scene.body_mut(slab)?.set_linear_velocity(Vec3::X * 10.0)?;
    scene.run(0.5)?;
    Ok((10.0 - scene.velocity(slab)?.x) / (0.5 * G))
}

/// A floor that falls by `degrees` towards `heading`, and the direction down it.
fn slope(degrees: f32, heading: f32, material: Material) -> (BodyDef, Vec3) {
    let level = Quat::from_rotation_y(heading.to_radians()) * Vec3::X;
    let tilt = Quat::from_axis_angle(Vec3::Y.cross(level), degrees.to_radians());
    (floor_of(material).rotation(tilt), tilt * level)
}

/// v = v₀ − μ g t, until it stops.
fn every_heading(trial: &Trial) -> Fallible {
    let (speed, distance) = (5.0, 25.0 / (2.0 * 0.5 * G));
    for heading in [0.0_f32, 10.0, 30.0, 45.0, 200.0] {
        let mut scene = earth(trial)?;
        let slab = slab_on(&mut scene, floor(), Material::default())?;
        let line = Quat::from_rotation_y(heading.to_radians()) * Vec3::X;
        scene.body_mut(slab)?.set_linear_velocity(line * speed)?;
        let slowing = move |t: f32| (speed - 0.5 * G * t).max(0.0);
        scene.plot(format!("speed at {heading}°"), "m/s", speed_along(slab, line), slowing);
        scene.run(1.5)?;
        let end = scene.position(slab)?;
        trial.within(format!("slide at {heading}°"), end.dot(line), distance, 0.02, "m");
        trial.small(format!("swerve at {heading}°"), end.dot(line.cross(Vec3::Y)), 0.02, "m");
    }
    Ok(())
}

fn mixing(trial: &Trial) -> Fallible {
    for (name, rules, mix) in rule_pairs() {
        let [under, over] = [(0.4, rules[0]), (0.8, rules[1])].map(|(value, rule)| {
            rule.map_or(friction(value), |rule| friction(value).friction_rule(rule))
        });
        let mut scene = earth(trial)?;
        let slab = slab_on(&mut scene, floor_of(under), over)?;
        trial.near(name, measured_friction(&mut scene, slab)?, mix(0.4, 0.8), 0.02, "");
    }
    Ok(())
}

fn changed_while_touching(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let slab = slab_on(&mut scene, floor_of(friction(0.2)), friction(0.2))?;
    trial.near("at first", measured_friction(&mut scene, slab)?, 0.2, 0.02, "");
    scene.surface(slab)?.set_material(friction(1.0))?;
    trial.near("with a new value", measured_friction(&mut scene, slab)?, 0.6, 0.02, "");
    scene.surface(slab)?.set_material(friction(0.0).friction_rule(MixRule::Minimum))?;
    trial.near("with a new rule", measured_friction(&mut scene, slab)?, 0.0, 0.002, "");
    trial.equal("the contact lasts", &*scene.log().contact_sequence(), "B");
    Ok(())
}

/// a = max(0, F − μ m g) / m
fn breaking_away(trial: &Trial) -> Fallible {
    let grip = 0.5 * 10.0 * G;
    for (name, push, tolerance) in [("0.9", 0.9 * grip, 0.005), ("1.2", 1.2 * grip, 0.05)] {
        let mut scene = sleepless(trial)?;
        let slab = slab_on(&mut scene, floor(), Material::default())?;
        let line = Vec3::new(0.6, 0.0, 0.8);
        let gaining = move |t| (push - grip).max(0.0) / 10.0 * t;
        scene.plot(format!("speed at {name} μ m g"), "m/s", speed_along(slab, line), gaining);
        for _ in 0..60 {
            scene.body_mut(slab)?.apply_force(line * push)?;
            scene.step(DT)?;
        }
        let (speed, expected) = (scene.velocity(slab)?.dot(line), (push - grip).max(0.0) / 10.0);
        trial.near(format!("speed after 1 s at {name} μ m g"), speed, expected, tolerance, "m/s");
    }
    Ok(())
}

/// tan 24° is 0.45.
fn sticking_on_a_slope(trial: &Trial) -> Fallible {
    for heading in [0.0, 45.0] {
        let mut scene = sleepless(trial)?;
        let slab = slab_on(&mut scene, slope(24.0, heading, friction(0.5)).0, friction(0.5))?;
        let start = scene.position(slab)?;
        scene.run(5.0)?;
        trial.small(
            format!("creep in 5 s at {heading}°"),
            scene.position(slab)?.distance(start),
            REST,
            "m",
        );
    }
    Ok(())
}

/// a = g (sin θ − μ cos θ)
fn sliding_on_a_slope(trial: &Trial) -> Fallible {
    for (degrees, heading, grip) in [(35.0_f32, 0.0, 0.5), (30.0, 45.0, 0.5), (10.0, 20.0, 0.0)] {
        let mut scene = sleepless(trial)?;
        let (floor, downhill) = slope(degrees, heading, friction(grip));
        let slab = slab_on(&mut scene, floor, friction(grip))?;
        let start = scene.velocity(slab)?;
        let (sine, cosine) = degrees.to_radians().sin_cos();
        let gaining = move |t| start.dot(downhill) + G * (sine - grip * cosine) * t;
        scene.plot(format!("speed on {degrees}°"), "m/s", speed_along(slab, downhill), gaining);
        scene.run(1.0)?;
        let gain = (scene.velocity(slab)? - start).dot(downhill);
        trial.within(
            format!("acceleration on {degrees}°"),
            gain,
            G * (sine - grip * cosine),
            0.03,
            "m/s²",
        );
    }
    Ok(())
}

/// a = g sin θ / (1 + I / m r²)
fn rolling_on_a_slope(trial: &Trial) -> Fallible {
    // This capsule is 3/5 tube, with I = m r² / 2, and 2/5 ball.
    let radius = 0.25;
    let rollers =
        [("ball", sphere(radius), 0.4), ("capsule", lying_capsule(radius, 2.0 * radius), 0.46)];
    for (name, shape, inertia_share) in rollers {
        let mut scene = sleepless(trial)?;
        let (floor, downhill) = slope(20.0, 90.0, friction(0.5));
        let roller = scene.add_body(dynamic(shape, floor.rotation * up(radius)))?;
        scene.add_body(floor)?;
        let gain = G * 20_f32.to_radians().sin() / (1.0 + inertia_share);
        scene.plot(format!("speed of a {name}"), "m/s", speed_along(roller, downhill), move |t| {
            gain * t
        });
        scene.run(2.0)?;

        let speed = 2.0 * gain;
        trial.within(
            format!("speed of a {name}"),
            scene.velocity(roller)?.dot(downhill),
            speed,
            0.02,
            "m/s",
        );
        trial.within(
            format!("spin of a {name}"),
            scene.spin(roller)?.length(),
            speed / radius,
            0.02,
            "rad/s",
        );
    }
    Ok(())
}

/// Friction keeps the angular momentum about the contact: m v₀ r = (1 + 2/5) m v r.
fn sliding_to_rolling(trial: &Trial) -> Fallible {
    let (launch, radius) = (Vec3::new(5.6, 0.0, 4.2), 0.2);
    let mut scene = earth(trial)?;
    scene.add_body(floor())?;
    let ball = scene.add_body(dynamic(sphere(radius), up(radius)).linear_velocity(launch))?;
    let slowing = move |t: f32| (launch.length() - 0.5 * G * t).max(launch.length() * 5.0 / 7.0);
    scene.plot("speed", "m/s", speed_along(ball, launch.normalize()), slowing);
    scene.run(1.5)?;
    trial.vector("velocity", scene.velocity(ball)?, launch * 5.0 / 7.0, 0.1, "m/s");
    let slip = scene.body(ball)?.velocity_at(scene.position(ball)? - up(radius));
    trial.small("slip", slip.length(), 0.1, "m/s");
    Ok(())
}

/// It stops after I ω / (μ m g a). The arm a depends on where the engine puts the pressure: 0.38 of
/// the side if evenly, 0.71 if on the corners.
fn spinning_down(trial: &Trial) -> Fallible {
    let mut scene = sleepless(trial)?;
    let slab = slab_on(&mut scene, floor(), Material::default())?;
    scene.body_mut(slab)?.set_angular_velocity(up(15.0))?;
    let time = scene.run_until("it stops", 5.0, |scene| Ok(scene.spin(slab)?.y < 0.05))?;
    trial.near("arm of the friction", 15.0 / 6.0 / (0.5 * G * time), 0.545, 0.2, "m");
    trial.vector("position", scene.position(slab)?, up(0.1), 0.05, "m");

    let mut scene = sleepless(trial)?;
    scene.add_body(floor_of(friction(0.0)))?;
    let spin = Vec3::new(3.0, 4.0, 0.0);
    let ball =
        scene.add_body(dynamic(sphere(0.5).friction(0.0), up(0.5)).angular_velocity(spin))?;
    scene.run(2.0)?;
    trial.vector("spin on ice", scene.spin(ball)?, spin, 0.05, "rad/s");
    Ok(())
}
