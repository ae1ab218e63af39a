//! Cones and tapered capsules.

use physics_api::{Buoyancy, WheelCast};

use crate::scenarios::helpers::*;

scenarios! { "tapers" in "tapers.rs":
    Contract mass "Cones and tapered capsules have the textbook mass, centre and inertia.",
    Contract stand "Each stands on every shape and bears every shape, with one contact.",
    Contract fast "None passes through a thin wall at 300 m/s, tip first or tumbling.",
    Contract slapped "A long, thin one that is thrown down at a slant does not swing through a mesh.",
    Contract underfoot "A character walks up a gentle cone and not a steep one, and wheels stand on its surface.",
    Contract afloat "A cone that floats tip down displaces its own mass of water.",
    Fidelity lie_down "Each topples on any ground and comes to lie on its side, at any size.",
    Fidelity rolls_round "A cone on its side rolls smoothly in a circle about its tip.",
    Contract gains_no_energy "One that rolls round and round on its side never speeds up.",
    Fidelity top "A cone that spins on its tip stays up, and precesses as a top does.",
    Fidelity cradled "Each lies still along the groove between two logs.",
}

fn slapped(trial: &Trial) -> Fallible {
    for tilt in [1.2, 1.8, 2.0] {
        let mut scene = earth(trial)?;
        scene.add_body(fixed(Terrain::flat().mesh()?, Vec3::ZERO))?;
        let def = dynamic(cone(0.03, 1.5), Vec3::new(3.0, 1.5, 0.4)).linear_velocity(up(-10.0));
        let body = scene.add_body(def.rotation(Quat::from_rotation_z(tilt)))?;
        let depths = scene.trace(1.0, |scene| {
            Ok(0.75 * (scene.rotation(body)? * Vec3::Y).y.abs() - scene.position(body)?.y)
        })?;
        trial.small(
            format!("depth of an end at a tilt of {tilt}"),
            greatest(depths).max(0.0),
            0.03,
            "m",
        );
    }
    Ok(())
}

/// A cone has V = π r² h / 3, its centre h / 4 above its base, and k² = 3 r² / 10 about its axis and
/// 3 r² / 20 + 3 h² / 80 across it. Two balls of radii 1 and ½ that are 1 apart meet their common
/// tangent ½ and 1¼ above the first one's centre.
fn mass(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    let mut properties = |shape: Shape| -> Fallible<_> {
        let body = scene.add_body(dynamic(ColliderDef::new(shape).density(1.0), Vec3::ZERO))?;
        Ok(scene.body(body)?.mass_properties())
    };
    let (r, h) = (0.5, 2.0);
    let (whole, across) = (properties(Shape::cone(r, h))?, 0.15 * r * r + 0.0375 * h * h);
    trial.within("mass of a cone", whole.mass, PI * r * r * h / 3.0, 1e-5, "kg");
    trial.vector("centre of a cone", whole.center, up(-0.25 * h), 1e-5, "m");
    let gyration = Vec3::new(across, 0.3 * r * r, across);
    trial.vector(
        "gyration of a cone",
        whole.inertia() * Vec3::ONE / whole.mass,
        gyration,
        1e-5,
        "m²",
    );

    let lower_half = properties(Shape::tapered_cylinder(r, 0.5 * r, 0.5 * h))?;
    trial.within("mass of its lower half", lower_half.mass, whole.mass * 7.0 / 8.0, 1e-5, "kg");
    let club = properties(Shape::tapered_capsule(1.0, 0.5, 1.0))?;
    let volume = PI * (1.125 + 0.25 * (0.75 + 0.375 + 0.1875) + 0.0625 * 1.25 / 3.0);
    trial.within("mass of a tapered capsule", club.mass, volume, 1e-5, "kg");
    let ball = properties(Shape::tapered_capsule(0.2, 1.0, 0.5))?;
    trial.within("mass of one that is all ball", ball.mass, 4.0 / 3.0 * PI, 1e-5, "kg");
    trial.vector("centre of that ball", ball.center, up(0.25), 1e-5, "m");
    Ok(())
}

fn stand(trial: &Trial) -> Fallible {
    let mut pairs = Vec::new();
    for (name, taper) in each_taper(0.5) {
        let tops = each_taper(0.5).map(|(name, top)| (name, top, 0.5));
        for (other_name, other, top) in each_target()?.chain(tops) {
            pairs.push((format!("{name} on a {other_name}"), other, top, taper.clone()));
        }
        for (other_name, other) in each_solid(0.5) {
            pairs.push((format!("{other_name} on a {name}"), taper.clone(), 0.5, other));
        }
    }
    for (pair, lower, top, upper) in pairs {
        let mut scene = sleepless(trial)?;
        scene.add_body(fixed(lower, up(-top)))?;
        let body = scene.add_body(guided(dynamic(upper, up(0.52)).mass(10.0)))?;
        scene.run(0.5)?;
        trial.near(format!("height of a {pair}"), scene.position(body)?.y, 0.5, REST, "m");
        let force = scene.contact_force(body)?.y;
        trial.within(format!("force on a {pair}"), force, 10.0 * G, 0.02, "N");
        trial.equal(format!("events of a {pair}"), &*scene.log().contact_sequence(), "B");
    }
    Ok(())
}

fn fast(trial: &Trial) -> Fallible {
    let sheet = cuboid(24.0, 0.02, 24.0).position(up(-0.01));
    let walls = [
        ("box", fixed(sheet.clone(), Vec3::ZERO)),
        ("mesh", fixed(Terrain::flat().mesh()?, Vec3::ZERO)),
        ("free plate", dynamic(sheet, Vec3::ZERO)),
    ];
    let throws = [(Quat::from_rotation_x(PI), 0.0), (askew(), 0.0), (askew().inverse(), 40.0)];
    for (wall_name, wall) in walls {
        let dart = ("dart", cone(0.01, 0.3));
        for (name, shape) in each_taper(0.05).into_iter().chain([dart]) {
            let mut stopped = 0;
            for (turn, spin) in throws {
                let mut scene = space(trial)?;
                let wall_id = scene.add_body(wall.clone())?;
                let shot = dynamic(shape.clone(), Vec3::new(0.3, 7.0, 0.1)).rotation(turn);
                let shot = shot.linear_velocity(up(-300.0)).angular_velocity(Vec3::X * spin);
                let shot = scene.add_body(shot.bullet(wall.kind == BodyKind::Dynamic))?;
                let path = scene.trace(0.1, |scene| {
                    Ok(scene.body(shot)?.center_of_mass().y - scene.position(wall_id)?.y)
                })?;
                stopped += usize::from(least(path) > 0.0);
            }
            trial.count(format!("shots of a {name} stopped by a {wall_name}"), stopped, 3);
        }
    }
    Ok(())
}

/// A hill of radius 10 m and height h is h (1 − x / 10) high at x from its axis. Slopes of a across a
/// round wheel and b along it lift its lowest point by a w / 2 + r (√(1 + b²) − 1).
fn underfoot(trial: &Trial) -> Fallible {
    for (name, height, reached) in [("gentle", 2.0, 6.0), ("steep", 40.0, 10.25)] {
        let mut scene = earth(trial)?;
        scene.add_body(floor())?;
        scene.add_body(fixed(cone(10.0, height), up(0.5 * height)))?;
        let hero = scene.add_character(CharacterDef::default().position(Vec3::X * 12.0))?;
        scene.character_mut(hero)?.set_walk(Vec3::NEG_X * 3.0)?;
        scene.run(2.0)?;
        let feet = scene.character(hero)?.position();
        trial.near(format!("way up a {name} cone"), feet.x, reached, 0.2, "m");
        let ground = (height * (1.0 - feet.x / 10.0)).max(0.0);
        trial.near(format!("height on a {name} cone"), feet.y, ground, 0.03, "m");
    }
    let def = VehicleDef::car(2.6, 1.5, 0.3);
    let (across, along) = (0.05, 0.1 * 1.3 / 1.5_f32);
    let lift = 0.5 * def.wheels[0].width * across + 0.3 * (along.hypot(1.0) - 1.0);
    for (cast, lift) in [(WheelCast::Ray, 0.0), (WheelCast::Cylinder, lift)] {
        let mut scene = earth(trial)?;
        scene.add_body(fixed(cone(10.0, 1.0), up(0.5)))?;
        let chassis = dynamic(cuboid(1.6, 0.4, 3.6).position(up(0.5)), up(1.3)).mass(1000.0);
        let chassis = scene.add_body(chassis)?;
        let car = scene.add_vehicle(chassis, def.clone().cast(cast))?;
        scene.run(0.75)?;
        let points = Vec::from_iter(scene.vehicle(car)?.wheels().flat_map(|it| it.ground));
        trial.count(format!("wheels on a cone, by {cast:?}"), points.len(), 4);
        let height = |it: &QueryHit| it.point.y - 1.0 + it.point.with_y(0.0).length() / 10.0;
        let errors = points.iter().map(|it| (height(it) - lift).abs());
        trial.small(format!("error in their height, by {cast:?}"), greatest(errors), EXACT, "m");
    }
    Ok(())
}

/// The part under water is a similar cone, so at a density of ρ the tip is h ∛(ρ / 1000) deep. A
/// capsule whose wide ball is just half under water displaces ⅔ π r³.
fn afloat(trial: &Trial) -> Fallible {
    let tip_down =
        dynamic(cone(1.0, 1.0).density(216.0).rotation(Quat::from_rotation_x(PI)), Vec3::ZERO);
    let club =
        dynamic(Shape::tapered_capsule(0.5, 0.2, 1.0).into(), up(0.4)).mass(250.0 * PI / 3.0);
    for (name, body, height) in [("cone", tip_down, -0.1), ("tapered capsule", club, 0.5)] {
        let mut scene = sleepless(trial)?;
        let body = scene.add_body(guided(body))?;
        scene.add_action(body, Buoyancy::new(0.0).drag(6.0).into())?;
        scene.run(3.0)?;
        trial.near(format!("height of a {name}"), scene.position(body)?.y, height, 0.003, "m");
    }
    Ok(())
}

/// For each of [`each_taper`] at a half height of 1: the sine of its side's slope, and how far that
/// side is from its body's origin.
fn sides() -> [(f32, f32); 3] {
    let of_cone = |bottom: f32, top: f32| {
        let slant = (bottom - top).hypot(2.0);
        ((bottom - top) / slant, (bottom + top) / slant)
    };
    [of_cone(0.8, 0.0), of_cone(0.8, 0.5), (0.2, 0.375 + 0.2 * 0.125)]
}

/// On its side, its axis dips by the side's slope.
fn lie_down(trial: &Trial) -> Fallible {
    for (ground_name, ground) in each_ground()? {
        let sizes = if ground_name == "mesh" { &[0.025, 0.25, 2.5_f32][..] } else { &[0.25] };
        for &size in sizes {
            for ((name, taper), (sine, height)) in each_taper(size).into_iter().zip(sides()) {
                let mut scene = sleepless(trial)?;
                scene.add_body(fixed(ground.clone(), Vec3::ZERO))?;
                let body = dynamic(taper, Vec3::new(0.1, 1.2 * size, 0.03));
                let body = scene.add_body(body.rotation(Quat::from_rotation_z(2.2)))?;
                scene.run(3.0 * size.sqrt())?;
                let case = format!("a {name} of {size} m on a {ground_name}");
                let (found, tolerance) = (scene.position(body)?.y, REST.min(0.1 * size));
                trial.near(format!("height of {case}"), found, height * size, tolerance, "m");
                let dip = -(scene.rotation(body)? * Vec3::Y).y;
                trial.near(format!("dip of {case}"), dip, sine, 0.02, "");
            }
        }
    }
    Ok(())
}

/// It turns about the line on which it lies. With a half angle α, it goes round at Ω = ω tan α.
fn rolls_round(trial: &Trial) -> Fallible {
    let (radius, height, rate) = (0.2_f32, 0.8, 1.5);
    let half_angle = (radius / height).atan();
    let lying = Quat::from_rotation_z(FRAC_PI_2 + half_angle);
    let (tip, spin) = (Vec3::new(0.13, 0.0, 0.21), Vec3::NEG_X * rate / half_angle.tan());
    for (name, ground) in each_ground()? {
        let mut scene = sleepless(trial)?;
        scene.add_body(fixed(ground, Vec3::ZERO))?;
        let body = dynamic(cone(radius, height), tip - lying * up(0.5 * height)).rotation(lying);
        let velocity = spin.cross(lying * up(-0.75 * height));
        let body = scene.add_body(body.linear_velocity(velocity).angular_velocity(spin))?;
        let poses = scene.trace(2.0, |scene| Ok(scene.body(body)?.pose()))?;

        let strays = poses.iter().map(|it| it.transform_point(up(0.5 * height)).distance(tip));
        trial.small(format!("straying of the tip on a {name}"), greatest(strays), 0.02, "m");
        let bumps = poses.iter().map(|it| (it.position.y - 0.5 * height * half_angle.sin()).abs());
        trial.small(format!("bumps on a {name}"), greatest(bumps), 0.003, "m");
        let axis = scene.rotation(body)? * Vec3::NEG_Y;
        trial.within(
            format!("turn on a {name}"),
            (-axis.z).atan2(axis.x).rem_euclid(TAU),
            2.0 * rate,
            0.05,
            "rad",
        );
    }
    Ok(())
}

fn gains_no_energy(trial: &Trial) -> Fallible {
    for (size, rate) in [(1.0_f32, 4.0), (0.1, 12.0)] {
        let mut scene = sleepless(trial)?;
        scene.add_body(floor())?;
        let (lying, spin) = (Quat::from_rotation_z(FRAC_PI_2 + 0.3_f32.atan()), Vec3::X * rate);
        let body = dynamic(cone(0.3 * size, size), lying * up(-0.5 * size)).rotation(lying);
        let velocity = spin.cross(lying * up(-0.75 * size));
        scene.add_body(body.linear_velocity(velocity).angular_velocity(spin))?;
        let start = scene.kinetic_energy();
        let gains =
            scene.trace(10.0, |scene| Ok((scene.kinetic_energy() / start - 1.0).max(0.0)))?;
        trial.small(format!("greatest gain at {size} m"), greatest(gains), 0.03, "");
    }
    Ok(())
}

/// A fast top precesses at about Ω = m g l / I ω, where l = ¾ h and I = 3 m r² / 10.
fn top(trial: &Trial) -> Fallible {
    let (radius, height, spin, lean) = (0.2, 0.1, 60.0, Quat::from_rotation_z(0.2));
    for (name, ground) in each_ground()? {
        let mut scene = sleepless(trial)?;
        scene.add_body(fixed(ground, Vec3::ZERO))?;
        let tip_down = cone(radius, height).rotation(Quat::from_rotation_x(PI));
        let body = dynamic(tip_down.position(up(0.5 * height)), Vec3::ZERO).rotation(lean);
        let body = scene.add_body(body.angular_velocity(lean * up(spin)))?;
        scene.run(1.5)?;
        let axis = scene.rotation(body)? * Vec3::Y;
        let rate = G * 0.75 * height / (0.3 * radius * radius * spin);
        trial.within(
            format!("precession on a {name}"),
            axis.z.atan2(-axis.x),
            1.5 * rate,
            0.1,
            "rad",
        );
        trial.near(format!("lean on a {name}"), axis.y.acos(), 0.2, 0.03, "rad");
        trial.small(format!("height of the tip on a {name}"), scene.position(body)?.y, REST, "m");
    }
    Ok(())
}

/// Each log touches it all along a line that is 40° from its lowest.
fn cradled(trial: &Trial) -> Fallible {
    let logs = [("cylinders", cylinder(0.2, 3.0)), ("capsules", capsule(0.2, 3.0))];
    for (log_name, log) in logs {
        for ((name, taper), (sine, height)) in each_taper(0.5).into_iter().zip(sides()) {
            let (mut scene, level) = (sleepless(trial)?, Quat::from_rotation_z(FRAC_PI_2));
            for side in [-0.7, 0.7] {
                let turn =
                    level * Quat::from_rotation_y(side) * Quat::from_rotation_z(-sine.asin());
                let place = turn * Vec3::NEG_X * (0.5 * height + 0.2);
                scene.add_body(fixed(log.clone().friction(1.0), place).rotation(turn))?;
            }
            let body = scene.add_body(dynamic(taper.friction(1.0), Vec3::ZERO).rotation(level))?;
            scene.run(1.0)?;
            let case = format!("a {name} between {log_name}");
            trial.small(format!("shift of {case}"), scene.position(body)?.length(), REST, "m");
            trial.small(format!("jitter of {case}"), scene.spin(body)?.length(), 0.05, "rad/s");
        }
    }
    Ok(())
}
