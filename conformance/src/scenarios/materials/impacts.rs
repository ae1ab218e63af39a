//! Collisions between free bodies.

use crate::scenarios::helpers::*;

scenarios! { "impacts" in "impacts.rs":
    Fidelity head_on "Two balls part as the impulse (1 + e) v / (1/m₁ + 1/m₂) says.",
    Fidelity face_to_face "Boxes that meet face to face without bounce go on as one, and do not turn.",
    Fidelity flat_landing "A box that lands flat without bounce stays where it lands.",
    Fidelity slanted_landing "A box that lands on one edge does not swing the other into the floor.",
    Fidelity slapped_disc "A lid without bounce that falls flat about its rim stays down.",
    Fidelity felled_mast "A mast of many parts that topples is stopped at the ground, all along its length.",
    Fidelity sandwich "A heavy crate that drives a light one into a wall stops there, without a bounce.",
    Fidelity pinched_ball "A rough ball does not shoot out from under a heavy slab that lands on it askew.",
    Fidelity rough_funnel "A bouncy ball that friction locks in a funnel hits with an impulse that its energy explains.",
    Fidelity off_center "A ball that strikes a rod off its centre gives (1 + e) v / (1/m + 1/M + r²/I).",
    Fidelity billiards "After a glancing elastic hit, equal balls leave at right angles.",
    Fidelity momentum "A crash of many shapes keeps momentum and angular momentum, and gains no energy.",
    Fidelity moving_bat "A kinematic bat sends a ball off at (1 + e) times its own speed.",
}

/// J = (1 + e) v / (1/m₁ + 1/m₂), where v is the speed of approach.
fn head_on(trial: &Trial) -> Fallible {
    for (mass, restitution) in [(1.0, 1.0), (3.0, 0.5), (1.0, 0.0), (100.0, 0.8)] {
        let mut scene = space(trial)?;
        let ball = |x, speed| {
            dynamic(sphere(0.5).material(bouncy(restitution)), Vec3::X * x)
                .linear_velocity(Vec3::X * speed)
        };
        let left = scene.add_body(ball(-1.0, 3.0).mass(1.0))?;
        let right = scene.add_body(ball(1.02, -1.0).mass(mass))?;
        let impulse = (1.0 + restitution) * 4.0 / (1.0 + 1.0 / mass);
        let case = format!("1 kg on {mass} kg at e = {restitution}");
        let speed = move |t| if t < 1.02 / 4.0 { 3.0 } else { 3.0 - impulse };
        scene.plot(format!("first ball, {case}"), "m/s", speed_along(left, Vec3::X), speed);
        scene.run(1.0)?;

        trial.near(
            format!("first ball, {case}"),
            scene.velocity(left)?.x,
            3.0 - impulse,
            0.08,
            "m/s",
        );
        trial.near(
            format!("second ball, {case}"),
            scene.velocity(right)?.x,
            impulse / mass - 1.0,
            0.08,
            "m/s",
        );
    }
    Ok(())
}

const BOXES: [(&str, Vec3); 3] =
    [("cube", Vec3::ONE), ("post", Vec3::new(0.2, 2.0, 0.2)), ("slab", Vec3::new(2.0, 0.2, 1.0))];

/// The gaps put the hit at the beginning, in the middle and at the end of a step.
fn face_to_face(trial: &Trial) -> Fallible {
    for ((name, size), mass) in BOXES.into_iter().zip([1.0, 3.0, 100.0]) {
        let (mut errors, mut spins) = (Vec::new(), Vec::new());
        for gap in [0.18, 0.21, 0.24] {
            let mut scene = space(trial)?;
            let body = |height| dynamic(Shape::cuboid(size).into(), up(height));
            let ram = scene.add_body(body(0.0).mass(mass).linear_velocity(up(5.0)))?;
            let target = scene.add_body(body(size.y + gap).mass(1.0))?;
            scene.run(0.25)?;
            for body in [ram, target] {
                errors.push(scene.velocity(body)?.distance(up(5.0 * mass / (mass + 1.0))));
                spins.push(scene.spin(body)?.length());
            }
        }
        trial.small(format!("error in a {name}'s velocity"), greatest(errors), 0.1, "m/s");
        trial.small(format!("spin of a {name}"), greatest(spins), 0.1, "rad/s");
    }
    Ok(())
}

fn flat_landing(trial: &Trial) -> Fallible {
    for (name, size) in BOXES {
        let mut strays = Vec::new();
        for drop in [3.0, 3.05, 3.1] {
            let mut scene = sleepless(trial)?;
            scene.add_body(floor())?;
            let rest = up(0.5 * size.y);
            let body = scene.add_body(dynamic(Shape::cuboid(size).into(), rest + up(drop)))?;
            scene.await_impact()?;
            strays.extend(scene.trace(1.0, |scene| Ok(scene.position(body)?.distance(rest)))?);
        }
        trial.small(format!("farthest that a {name} strays"), greatest(strays), REST, "m");
    }
    Ok(())
}

fn slanted_landing(trial: &Trial) -> Fallible {
    let (half_size, mut depths) = (Vec3::new(0.5, 0.3, 0.3), Vec::new());
    for (tilt, height) in [(0.15, 1.5), (0.15, 1.57), (0.25, 1.5), (0.25, 1.57)] {
        let mut scene = earth(trial)?;
        scene.add_body(floor())?;
        let def = dynamic(Shape::cuboid(2.0 * half_size).into(), up(height));
        let body =
            scene.add_body(def.rotation(Quat::from_rotation_z(tilt)).linear_velocity(up(-10.0)))?;
        depths.extend(scene.trace(0.5, |scene| {
            let upward = scene.rotation(body)?.inverse() * Vec3::Y;
            Ok(upward.abs().dot(half_size) - scene.position(body)?.y)
        })?);
    }
    trial.small("greatest depth of a corner", greatest(depths).max(0.0), 0.02, "m");
    Ok(())
}

/// About the far rim, a disc that turns about the near one at ω has the angular momentum
/// (¼ − 1) m r² ω. That is into the floor, so nothing is left to lift it.
fn slapped_disc(trial: &Trial) -> Fallible {
    for radius in [0.4_f32, 4.0] {
        let (half_height, mut rebounds) = (0.1 * radius, Vec::new());
        for tilt in [0.6, 0.7, 0.8, 0.9, 1.0, 1.1, 1.2] {
            let mut scene = earth(trial)?;
            scene.add_body(floor())?;
            let rotation = Quat::from_rotation_z(tilt);
            let center = rotation * Vec3::new(radius, half_height, 0.0);
            let lid = dynamic(Shape::cylinder(radius, 2.0 * half_height).into(), center);
            let lid = scene.add_body(lid.rotation(rotation))?;
            let climbs = scene.trace(2.0, |scene| Ok(scene.velocity(lid)?.y))?;
            let landing = greatest(climbs.iter().map(|climb| -climb));
            rebounds.push(greatest(climbs).max(0.0) / landing);
        }
        let name = format!("share of its speed that a lid of {radius} m rebounds with");
        trial.small(name, greatest(rebounds), 0.05, "");
    }
    Ok(())
}

/// Its tip comes down at `√(3 g L)`, which is several times its thickness in a step.
fn felled_mast(trial: &Trial) -> Fallible {
    for part in [0.2, 2.0] {
        let (mut scene, side) = (earth(trial)?, 0.2 * part);
        scene.add_body(fixed(cuboid(60.0 * part, 1.0, 4.0).friction(1.0), up(-0.5)))?;
        let places = [0.5, 1.5, 2.5, 3.5, 4.5, 5.5, 6.5, 7.5, 8.5, 9.5].map(|at| up(at * part));
        let parts = places.map(|at| cuboid(side, part, side).position(at));
        let mast = parts.into_iter().fold(BodyDef::dynamic(), BodyDef::collider);
        let mast =
            scene.add_body(mast.position(up(0.2 * side)).rotation(Quat::from_rotation_z(0.3)))?;
        let tips = scene
            .trace(4.0, |scene| Ok(scene.body(mast)?.pose().transform_point(up(10.0 * part)).y))?;
        let depth = greatest(tips.iter().map(|tip| 0.5 - tip / side));
        trial.small(format!("the depth of a tip of {side} m, in thicknesses"), depth, 0.05, "");
    }
    Ok(())
}

fn sandwich(trial: &Trial) -> Fallible {
    for mass in [3.0, 10.0, 50.0] {
        let mut rebounds = Vec::new();
        for (speed, gap) in [(2.0, 0.5), (2.0, 0.503), (5.0, 0.52), (20.0, 0.5), (20.0, 0.55)] {
            let mut scene = space(trial)?;
            scene.add_body(floor())?;
            let falling = |side, height: f32| {
                dynamic(cube(side), up(gap + height)).linear_velocity(up(-speed))
            };
            scene.add_body(falling(0.2, 0.1).mass(1.0))?;
            let heavy = scene.add_body(falling(0.6, 0.5).mass(mass))?;
            scene.run(0.5)?;
            rebounds.push(scene.velocity(heavy)?.length() / speed);
        }
        trial.small(
            format!("share of its speed that {mass} kg keeps"),
            greatest(rebounds),
            0.05,
            "",
        );
    }
    Ok(())
}

/// Friction holds a wedge whose half angle has a tangent of under μ.
fn pinched_ball(trial: &Trial) -> Fallible {
    for (mass, restitution) in [(10.0, 0.0), (100.0, 0.0), (10.0, 0.5), (100.0, 0.5)] {
        let (mut scene, rough) = (earth(trial)?, bouncy(restitution).friction(0.6));
        scene.add_body(floor_of(rough))?;
        let ball = scene.add_body(dynamic(sphere(0.25).material(rough), up(0.25)).mass(1.0))?;
        let slab = dynamic(cuboid(0.8, 0.4, 0.8).material(rough), up(1.5))
            .rotation(Quat::from_rotation_z(0.2))
            .locked_axes(LockedAxes::ROTATION | LockedAxes::TRANSLATION_X);
        scene.add_body(slab.mass(mass).linear_velocity(up(-8.0)))?;
        let speeds = scene.trace(0.25, |scene| Ok(scene.velocity(ball)?.length()))?;
        trial.small(
            format!("its speed under {mass} kg at e = {restitution}"),
            greatest(speeds),
            1.0,
            "m/s",
        );
    }
    Ok(())
}

/// A wall at the angle `α` is approached at `v sin α`. Stopping that takes the work `P v sin α / 2`, of
/// the ball's `m v² / 2`. A bounce at most doubles that impulse.
fn rough_funnel(trial: &Trial) -> Fallible {
    let speed = 5.0;
    for (degrees, friction) in [(15.0_f32, 0.5), (25.0, 0.5), (45.0, 1.1)] {
        for radius in [0.01, 0.1, 1.0] {
            let (mut scene, angle) = (earth(trial)?, degrees.to_radians());
            let rough = bouncy(0.6).friction(friction);
            for side in [-1.0, 1.0] {
                let (wall, turn) = (cuboid(0.2, 8.0, 4.0), Quat::from_rotation_z(-side * angle));
                let middle = turn * Vec3::new(0.1 * side, 3.9, 0.0);
                scene.add_body(fixed(wall.material(rough), middle).rotation(turn))?;
            }
            let ball = dynamic(sphere(radius).material(rough), up(radius / angle.sin() + 0.13));
            scene.add_body(ball.mass(1.0).linear_velocity(up(-speed)))?;
            scene.run(0.2)?;
            let impacts = scene.log().contacts.iter().filter_map(|event| event.impact());
            let impulse = greatest(impacts.map(|impact| impact.impulse));
            // It has also fallen, and an engine may take a little more than it must.
            let most = 1.2 * 2.0 * (speed * speed + 2.0 * G * 0.13).sqrt() / angle.sin();
            let case = format!("{radius} m at {degrees}°");
            trial.holds(format!("a ball of {case} hits"), impulse > 0.0);
            trial.small(format!("the impulse of a ball of {case}"), impulse, most, "N·s");
        }
    }
    Ok(())
}

fn off_center(trial: &Trial) -> Fallible {
    let (speed, arm, rod_mass, restitution) = (3.0, 0.6, 3.0, 0.5);
    let moment = rod_mass * (2.0_f32.powi(2) + 0.2_f32.powi(2)) / 12.0;
    let mut scene = space(trial)?;
    let material = bouncy(restitution);
    let rod = scene
        .add_body(dynamic(cuboid(2.0, 0.2, 0.2).material(material), Vec3::ZERO).mass(rod_mass))?;
    let ball = dynamic(sphere(0.1).material(material), Vec3::new(arm, 0.0, -0.52)).mass(1.0);
    let ball = scene.add_body(ball.linear_velocity(Vec3::Z * speed))?;
    scene.run(0.3)?;

    let impulse = (1.0 + restitution) * speed / (1.0 + 1.0 / rod_mass + arm * arm / moment);
    trial.vector("ball's velocity", scene.velocity(ball)?, Vec3::Z * (speed - impulse), 0.1, "m/s");
    trial.within("rod's speed", scene.velocity(rod)?.z, impulse / rod_mass, 0.03, "m/s");
    trial.within("rod's spin", scene.spin(rod)?.y, -impulse * arm / moment, 0.03, "rad/s");
    Ok(())
}

/// Aimed one radius off centre, the line of centres is at 30° when they meet.
fn billiards(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    let ball = |position| dynamic(sphere(0.5).material(bouncy(1.0)), position);
    let cue = scene.add_body(ball(Vec3::new(-2.0, 0.0, -0.5)).linear_velocity(Vec3::X * 2.0))?;
    let object = scene.add_body(ball(Vec3::ZERO))?;
    scene.run(1.0)?;

    let (cue, object) = (scene.velocity(cue)?, scene.velocity(object)?);
    trial.near("heading of the struck ball", object.z.atan2(object.x).to_degrees(), 30.0, 2.0, "°");
    trial.near("angle between them", cue.angle_between(object).to_degrees(), 90.0, 2.0, "°");
    trial.within("speed of the struck ball", object.length(), 3_f32.sqrt(), 0.03, "m/s");
    Ok(())
}

fn momentum(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    for (index, (_, shape)) in each_shape(0.4).into_iter().cycle().take(6).enumerate() {
        let outward = Quat::from_rotation_y(index as f32 * TAU / 6.0) * Vec3::X;
        let swirl = Vec3::Y.cross(outward) * 0.6;
        let body = dynamic(shape.restitution(0.4), outward * 2.5 + up(0.05 * index as f32));
        let body = body.mass(1.0 + index as f32).rotation(askew());
        scene.add_body(body.linear_velocity(swirl - outward * 3.0))?;
    }
    let (linear, angular, energy) =
        (scene.momentum(), scene.angular_momentum(), scene.kinetic_energy());
    let energies = scene.trace(2.0, |scene| Ok(scene.kinetic_energy()))?;

    trial.holds("they collide", scene.log().contact_sequence().matches('B').count() >= 3);
    trial.vector("momentum", scene.momentum(), linear, 1e-3 * linear.length(), "kg·m/s");
    trial.vector(
        "angular momentum",
        scene.angular_momentum(),
        angular,
        0.03 * angular.length(),
        "kg·m²/s",
    );
    trial.small("energy gained", (greatest(energies) / energy - 1.0).max(0.0), 0.01, "");
    Ok(())
}

fn moving_bat(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    let bat = kinematic(cube(1.0).material(bouncy(0.5)), Vec3::X * -1.3);
    scene.add_body(bat.linear_velocity(Vec3::X * 4.0))?;
    let ball = scene.add_body(dynamic(sphere(0.25).material(bouncy(0.5)), Vec3::ZERO))?;
    scene.run(0.5)?;
    trial.vector("ball's velocity", scene.velocity(ball)?, Vec3::X * 6.0, 0.12, "m/s");
    Ok(())
}
