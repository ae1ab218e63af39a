//! Cylinders, hulls and planes, and every shape with every other.

use crate::scenarios::helpers::*;

scenarios! { "shapes" in "shapes.rs":
    Contract every_pair "Every shape rests on every other, slides v² / 2 μ g on it, and reports one contact.",
    Contract mass "Cylinders and hulls have the textbook mass, centre and inertia.",
    Contract shared "A shape serves many bodies and worlds, and outlives any of them.",
    Contract scaled "A scaled or mirrored shape collides and weighs as if it were made that way.",
    Contract replaced "A live collider takes any shape in turn, and its contact goes on.",
    Contract live_ground "Ground of each kind can be added to a live body, moved on it and removed.",
    Contract plane "A plane has no rim and no underside, and can be tilted.",
    Fidelity cylinder_rolls "A cylinder rolls down a slope at ⅔ g sin θ, smoothly and straight.",
    Fidelity fast_wheels "A cylinder and a capsule keep rolling at 15 m/s, at their radius.",
    Fidelity coin "A coin that rolls fast with a slight lean stays up.",
    Fidelity lands_flat "A cylinder and a hull that are dropped askew come to lie flat on any ground.",
    Fidelity stacks "Drums and hulls stand five high.",
}

/// Every shape, with its top at y = 0 and so large that it is level for a short slide along X.
/// The flag says whether it is round.
fn each_support() -> Fallible<Vec<(&'static str, ColliderDef, bool)>> {
    let mut supports = vec![
        ("sphere", sphere(50.0).position(up(-50.0)), true),
        ("capsule", lying_capsule(2.0, 4.0).position(up(-2.0)), true),
        ("cylinder", lying_cylinder(2.0, 4.0).position(up(-2.0)), true),
        ("drum", cylinder(2.0, 1.0).position(up(-0.5)), false),
        ("hull", nut(2.0).position(up(-2.0)), false),
    ];
    supports.extend(each_ground()?.map(|(name, ground)| (name, ground, false)));
    Ok(supports)
}

fn every_pair(trial: &Trial) -> Fallible {
    for (lower_name, lower, is_round) in each_support()? {
        for (name, upper) in each_solid(0.25) {
            let would_roll =
                name == "sphere" || (is_round && matches!(name, "capsule" | "cylinder"));
            let locks = if would_roll { LockedAxes::ROTATION } else { LockedAxes::empty() };
            let mut scene = sleepless(trial)?;
            scene.add_body(fixed(lower.clone(), Vec3::ZERO))?;
            let body = scene.add_body(dynamic(upper, up(0.27)).mass(10.0).locked_axes(locks))?;
            scene.run(0.75)?;
            let (pair, start) = (format!("{name} on a {lower_name}"), scene.position(body)?);
            trial.vector(format!("rest of a {pair}"), start, up(0.25), REST, "m");
            let force = scene.contact_force(body)?;
            trial.vector(format!("force on a {pair}"), force, up(10.0 * G), 0.2 * G, "N");

            scene.body_mut(body)?.set_linear_velocity(Vec3::X * 2.0)?;
            scene.run(0.75)?;
            let slide = scene.position(body)? - start;
            trial.vector(format!("slide of a {pair}"), slide, Vec3::X * 4.0 / G, 0.025, "m");
            trial.equal(format!("events of a {pair}"), &*scene.log().contact_sequence(), "B");
        }
    }
    Ok(())
}

fn mass(trial: &Trial) -> Fallible {
    let (r, l) = (0.5, 2.0);
    let across = r * r / 4.0 + l * l / 12.0;
    let bar = (cylinder(r, l), PI * r * r * l, 0.0, Vec3::new(across, r * r / 2.0, across));
    // A pyramid of side a and height h. The last point is inside it.
    let (a, h) = (2.0, 3.0);
    let base = [(-1.0, -1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0)];
    let points = [&base.map(|(x, z)| Vec3::new(x, 0.0, z))[..], &[up(h), up(1.0)]].concat();
    let across = a * a / 20.0 + 3.0 * h * h / 80.0;
    let pyramid =
        (hull(&points), a * a * h / 3.0, h / 4.0, Vec3::new(across, a * a / 10.0, across));

    for (name, (shape, volume, height, gyration)) in [("cylinder", bar), ("pyramid", pyramid)] {
        let mut scene = space(trial)?;
        let id = scene.add_body(dynamic(shape, Vec3::ZERO))?;
        let (mut body, mass) = (scene.body_mut(id)?, 1000.0 * volume);
        trial.within(format!("mass of a {name}"), body.mass(), mass, 1e-5, "kg");
        trial.vector(format!("centre of a {name}"), body.center_of_mass(), up(height), 1e-5, "m");
        body.apply_torque(gyration * mass * 0.1 / DT)?;
        scene.step(DT)?;
        let spin = scene.spin(id)?;
        trial.vector(format!("spin of a twisted {name}"), spin, Vec3::splat(0.1), 1e-3, "rad/s");
    }
    Ok(())
}

fn shared(trial: &Trial) -> Fallible {
    let prop = nut(0.25);
    for (name, tile) in Terrain::new(2, 1.0, |_, _| 0.0).each_form()? {
        let places = [0.0, 1.0, 2.0].map(|level| Vec3::new(5.0 * level, level, 0.0));
        let (mut scene, mut other) = (earth(trial)?, earth(trial)?);
        let mut bodies = Vec::new();
        for place in places {
            other.add_body(fixed(tile.clone(), place))?;
            let tile = scene.add_body(fixed(tile.clone(), place))?;
            bodies.push([tile, scene.add_body(dynamic(prop.clone(), place + up(0.5)))?]);
        }
        other.step(DT)?;
        scene.step(DT)?;
        drop(other);
        bodies[0].into_iter().try_for_each(|body| scene.remove_body(body))?;
        scene.settle()?;
        for level in [1, 2] {
            let (position, seat) = (scene.position(bodies[level][1])?, places[level] + up(0.25));
            trial.vector(format!("rest on {name} {level}"), position, seat, REST, "m");
        }
    }
    Ok(())
}

fn scaled(trial: &Trial) -> Fallible {
    let scale = Vec3::new(3.0, -2.0, 3.0);
    for (name, small) in [("drum", cylinder(0.2, 0.2)), ("hull", nut(0.1))] {
        let mut scene = earth(trial)?;
        scene.add_body(floor())?;
        let large = scene.add_body(dynamic(small.shape.scaled(scale)?.into(), up(0.3)))?;
        let small = scene.add_body(dynamic(small, Vec3::new(3.0, 0.2, 0.0)))?;
        scene.settle()?;
        let ratio = scene.body(large)?.mass() / scene.body(small)?.mass();
        trial.within(format!("gain in mass of a {name}"), ratio, 18.0, 1e-4, "");
        trial.near(format!("height of a scaled {name}"), scene.position(large)?.y, 0.2, REST, "m");
        trial.near(format!("height of the first {name}"), scene.position(small)?.y, 0.1, REST, "m");
    }
    // A terrace that is 1 m high where x > 0.
    for (name, terrace) in Terrain::new(4, 1.0, |x, _| f32::from(x > 0.0)).each_form()? {
        for (how, stretch) in [("stretched", 4.0), ("mirrored", -4.0)] {
            let mut scene = earth(trial)?;
            let terrace = terrace.shape.scaled(Vec3::new(stretch, 0.5, 1.0))?;
            scene.add_body(fixed(terrace.into(), Vec3::ZERO))?;
            let body = scene.add_body(block(Vec3::new(1.5 * stretch, 0.6, 0.0)))?;
            scene.settle()?;
            trial.near(
                format!("height on a {how} {name}"),
                scene.position(body)?.y,
                1.0,
                REST,
                "m",
            );
        }
    }
    Ok(())
}

fn replaced(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let (floor, body) = (scene.add_body(floor())?, scene.add_body(block(Vec3::ZERO))?);
    scene.settle()?;
    for (owner, role, shapes) in
        [(floor, "on", &each_ground()?[..]), (body, "as", &each_solid(0.5)[..])]
    {
        for (name, def) in shapes {
            scene.surface(owner)?.set_shape(def.shape.clone())?;
            scene.surface(owner)?.set_local_pose(Pose::new(def.position, def.rotation))?;
            scene.settle()?;
            trial.vector(
                format!("rest {role} a {name}"),
                scene.position(body)?,
                up(0.5),
                REST,
                "m",
            );
        }
    }
    trial.equal("the contact goes on", &*scene.log().contact_sequence(), "B");
    Ok(())
}

fn live_ground(trial: &Trial) -> Fallible {
    for (name, ground) in each_ground()? {
        let mut scene = earth(trial)?;
        let level = scene.add_body(floor().position(up(-1.0)))?;
        let body = scene.add_body(dynamic(nut(0.25), up(0.5)))?;
        scene.step(DT)?;
        let lowered = ground.position + up(-0.5);
        let collider = scene.add_collider(level, ground.clone().position(lowered + up(1.5)))?;
        let rests_at = |scene: &mut Scene, when: &str, height: f32| -> Fallible {
            scene.settle()?;
            let name = format!("height when a {name} is {when}");
            trial.near(name, scene.position(body)?.y, height + 0.25, REST, "m");
            Ok(())
        };
        rests_at(&mut scene, "added", 0.0)?;
        scene.collider_mut(collider)?.set_local_pose((lowered + up(1.0)).into())?;
        rests_at(&mut scene, "lowered", -0.5)?;
        scene.remove_collider(collider)?;
        rests_at(&mut scene, "removed", -1.0)?;
    }
    Ok(())
}

fn plane(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    scene.add_body(fixed(Shape::plane().into(), up(2.0)))?;
    let far = scene.add_body(block(Vec3::new(2000.0, 2.2, -2000.0)))?;
    let buried = scene.add_body(block(up(0.5)))?;
    scene.settle()?;
    trial.near("height 3 km out", scene.position(far)?.y, 2.5, REST, "m");
    trial.near("height of a buried cube", scene.position(buried)?.y, 2.5, REST, "m");

    let (mut scene, tilt) = (earth(trial)?, Quat::from_rotation_z(0.4));
    scene
        .add_body(fixed(ColliderDef::new(Shape::plane()).rotation(tilt).friction(0.0), up(1.0)))?;
    let puck = dynamic(cube(1.0).friction(0.0), up(1.0) + tilt * up(0.5)).rotation(tilt);
    let puck = scene.add_body(puck)?;
    scene.run(1.0)?;
    let downhill = tilt * Vec3::NEG_X * G * 0.4_f32.sin();
    trial.vector("velocity down a tilted one", scene.velocity(puck)?, downhill, 0.05, "m/s");
    Ok(())
}

/// m g sin θ = (m + I / r²) a, with I = ½ m r².
fn cylinder_rolls(trial: &Trial) -> Fallible {
    let (angle, radius) = (0.25_f32, 0.3);
    let tilt = Quat::from_rotation_x(angle);
    for (name, ground) in each_ground()? {
        let mut scene = sleepless(trial)?;
        scene.add_body(fixed(ground, Vec3::ZERO).rotation(tilt))?;
        let body = scene.add_body(dynamic(lying_cylinder(radius, 0.8), tilt * up(radius)))?;
        let path = scene.trace(2.0, |scene| Ok(tilt.inverse() * scene.position(body)?))?;

        let (speed, expected) = (scene.velocity(body)?.length(), 2.0 * G * angle.sin() / 1.5);
        trial.within(format!("speed on a {name}"), speed, expected, 0.02, "m/s");
        let rim = scene.spin(body)?.x * radius;
        trial.within(format!("speed of the rim on a {name}"), rim, expected, 0.02, "m/s");
        let bumps = greatest(path.iter().map(|point| (point.y - radius).abs()));
        trial.small(format!("bumps on a {name}"), bumps, 0.003, "m");
        trial.small(format!("swerve on a {name}"), scene.position(body)?.x, 0.03, "m");
    }
    Ok(())
}

fn fast_wheels(trial: &Trial) -> Fallible {
    for (ground_name, ground) in each_ground()? {
        for (name, shape) in
            [("cylinder", lying_cylinder(0.3, 0.4)), ("capsule", lying_capsule(0.3, 0.4))]
        {
            let mut scene = sleepless(trial)?;
            scene.add_body(fixed(ground.clone(), Vec3::ZERO))?;
            let wheel = dynamic(shape, Vec3::new(0.1, 0.3, -9.0));
            let wheel = scene.add_body(rolling(wheel, 0.3, Vec3::Z * 15.0))?;
            let bumps = scene.trace(1.0, |scene| Ok((scene.position(wheel)?.y - 0.3).abs()))?;
            let (pair, velocity) = (format!("{name} on a {ground_name}"), scene.velocity(wheel)?);
            trial.vector(format!("velocity of a {pair}"), velocity, Vec3::Z * 15.0, 0.3, "m/s");
            trial.small(format!("bumps of a {pair}"), greatest(bumps), REST, "m");
        }
    }
    Ok(())
}

/// A rolling disc is stable above v² = g r / 3. One that stood still would be down in half a second.
fn coin(trial: &Trial) -> Fallible {
    let (mut scene, lean) = (sleepless(trial)?, Quat::from_rotation_z(0.1));
    scene.add_body(floor_of(friction(1.0)))?;
    let coin = dynamic(lying_cylinder(0.3, 0.01).friction(1.0), up(0.3)).rotation(lean);
    let coin = coin.linear_velocity(Vec3::Z * 3.0).angular_velocity(lean * Vec3::X * 10.0);
    let coin = scene.add_body(coin)?;
    let leans = scene.trace(3.0, |scene| Ok((scene.rotation(coin)? * Vec3::X).y.abs()))?;
    trial.near("sine of the greatest lean", greatest(leans), 0.1, 0.1, "");
    Ok(())
}

fn lands_flat(trial: &Trial) -> Fallible {
    for (ground_name, ground) in each_ground()? {
        for (name, shape) in [("drum", cylinder(0.25, 0.5)), ("hull", hull_box(Vec3::splat(0.5)))] {
            let mut scene = sleepless(trial)?;
            scene.add_body(fixed(ground.clone(), Vec3::ZERO))?;
            let body = scene.add_body(dynamic(shape, up(1.0)).rotation(askew()))?;
            scene.run(4.0)?;
            let name = format!("height of a {name} on a {ground_name}");
            trial.near(name, scene.position(body)?.y, 0.25, REST, "m");
        }
    }
    Ok(())
}

/// Each of the five contacts may penetrate by half a centimetre.
fn stacks(trial: &Trial) -> Fallible {
    for (name, shape) in [("drums", cylinder(0.4, 0.5)), ("hulls", nut(0.25))] {
        let mut scene = sleepless(trial)?;
        let mut top = scene.add_body(floor())?;
        for level in [0.0, 1.0, 2.0, 3.0, 4.0] {
            let place = Vec3::new(0.02 * level, 0.25 + 0.5 * level, 0.0);
            let turn = Quat::from_rotation_y(0.2 * level);
            top = scene.add_body(dynamic(shape.clone(), place).rotation(turn))?;
        }
        scene.run(4.0)?;
        let seat = Vec3::new(0.08, 2.25, 0.0);
        trial.vector(format!("top of the {name}"), scene.position(top)?, seat, 0.025, "m");
        trial.small(format!("jitter of the {name}"), scene.velocity(top)?.length(), 0.02, "m/s");
    }
    Ok(())
}
