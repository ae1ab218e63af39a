//! Passive scenes, in which a solver can add energy that nothing supplied.

use crate::scenarios::helpers::*;

scenarios! { "energy" in "energy.rs":
    Fidelity tumbling_hinge "Two hinged boxes that tumble in space gain no energy or angular momentum.",
    Fidelity spinning_stick "A spinning stick that is thrown at the top of a wall gains no energy.",
    Fidelity slammed_rod "A thin rod that hits the floor at 100 m/s gains no energy, and stays above it.",
    Fidelity carried_chain "A light chain that was carried about gains no energy once it is held still.",
    Fidelity loaded_chain "A light chain with a heavy end swings without gaining energy or coming apart.",
    Fidelity hinged_bounce "Two hinged boxes that bounce on the floor gain no energy.",
    Fidelity slab_on_a_ball "A heavy slab that bounces on a light ball rises no higher than it fell from.",
    Fidelity short_step "A stack stays at rest through a very short step.",
    Fidelity uneven_steps "A pyramid stays at rest when steps jitter, or frames are cut into a step and a sliver.",
    Fidelity planar_pyramid "A pyramid of cubes that are locked to a plane drops into place and stands.",
    Fidelity one_point "Balls that are added in one place part at no more than 3 m/s.",
    Fidelity pinched_balls "Small balls that a slow kinematic ram jams against the level do not shoot out.",
    Fidelity torn_joint "A joint that is torn apart closes, and leaves its bodies at rest.",
    Fidelity stretched_chain "A hanging chain whose joints start open closes them without a jerk.",
    Fidelity half_a_turn_out "A weld or a hinge that is turned up to half a turn out comes back.",
}

/// The fraction of its energy that a passive scene may gain.
const GAIN: f32 = 0.05;

/// The kinetic energy of the dynamic bodies, and their potential energy above y = 0.
fn energy(scene: &Scene) -> Fallible<f32> {
    let moving = scene.bodies().filter(|body| body.kind() == BodyKind::Dynamic);
    Ok(moving.map(|body| energy_of(body.id())(&**scene)).sum::<Result<f32, _>>()?)
}

/// The greatest fraction of its energy that a scene gains within this many `seconds`.
fn gain(scene: &mut Scene, seconds: f32) -> Fallible<f32> {
    let start = energy(scene)?;
    Ok((greatest(scene.trace(seconds, |scene| energy(scene))?) / start - 1.0).max(0.0))
}

fn top_speed(scene: &Scene) -> f32 {
    greatest(scene.bodies().map(|body| body.linear_velocity().length()))
}

fn widest_gap(scene: &Scene) -> Fallible<f32> {
    let gaps = scene.joints().map(|joint| scene.stretch(joint.id()));
    Ok(greatest(gaps.collect::<Fallible<Vec<_>>>()?))
}

/// The `index`th of a sequence of points that fill the cube from −1 to 1 evenly.
fn scattered(index: u8) -> Vec3 {
    (Vec3::new(0.819_173, 0.671_044, 0.549_7) * f32::from(index) + 0.3).fract() * 2.0 - 1.0
}

/// Two boxes on a hinge about Z at the origin of `pose`.
fn hinged_boxes(scene: &mut Scene, pose: Pose, material: Material) -> Fallible<[BodyId; 2]> {
    let [one, other] = [-0.25, 0.25].map(|x| {
        let shape = cuboid(0.45, 0.2, 0.2).material(material);
        scene.add_body(dynamic(shape, pose.transform_point(Vec3::X * x)).rotation(pose.rotation))
    });
    let (one, other) = (one?, other?);
    scene.add_joint(JointDef::hinge(one, other, pose.position, pose.rotation * Vec3::Z))?;
    Ok([one, other])
}

/// Hangs links of this `length` and these `masses` from `top` at the origin, along `lean · −Y`.
fn chain(scene: &mut Scene, top: BodyId, lean: Quat, length: f32, masses: &[f32]) -> Fallible {
    let mut holder = top;
    for (index, &mass) in masses.iter().enumerate() {
        let along = |links: f32| lean * up(-(index as f32 + links) * length);
        let link = dynamic(capsule(0.1 * length, 0.7 * length), along(0.5));
        let link = scene.add_body(link.rotation(lean).mass(mass))?;
        scene.add_joint(JointDef::ball(holder, link, along(0.0)))?;
        holder = link;
    }
    Ok(())
}

/// Checks that in 5 s a chain gains less energy than `allowed`, and that its joints stay closed.
fn left_alone(trial: &Trial, scene: &mut Scene, name: &str, allowed: f32) -> Fallible {
    let start = energy(scene)?;
    let states = scene.trace(5.0, |scene| Ok((energy(scene)? - start, widest_gap(scene)?)))?;
    let gained = greatest(states.iter().map(|state| state.0)).max(0.0);
    trial.small(format!("energy gained, {name}"), gained, allowed, "J");
    let gap = greatest(states.iter().map(|state| state.1));
    trial.small(format!("widest gap, {name}"), gap, 0.02, "m");
    Ok(())
}

/// The centres of a flat pyramid of unit cubes.
fn pyramid(base: u8) -> impl Iterator<Item = Vec3> {
    let place = |row: f32, column: f32| Vec3::new(column - 0.5 * row, row + 0.5, 0.0);
    (0..base).flat_map(move |row| (row..base).map(move |column| place(row.into(), column.into())))
}

/// With no force from outside, E and L are constant.
fn tumbling_hinge(trial: &Trial) -> Fallible {
    for rate in [5.0, 10.0, 20.0] {
        let mut scene = space(trial)?;
        let boxes = hinged_boxes(&mut scene, Pose::IDENTITY, Material::default())?;
        for (body, side) in boxes.into_iter().zip([-1.0, 1.0]) {
            let spin = Vec3::new(0.8, 0.6, 0.5 * side) * rate;
            let velocity = spin.cross(scene.position(body)?) - up(0.125 * rate);
            scene.body_mut(body)?.set_angular_velocity(spin)?;
            scene.body_mut(body)?.set_linear_velocity(velocity)?;
        }
        let momentum = scene.angular_momentum().length();
        trial.small(format!("energy gained at {rate} rad/s"), gain(&mut scene, 10.0)?, GAIN, "");
        let gained = (scene.angular_momentum().length() / momentum - 1.0).max(0.0);
        trial.small(format!("angular momentum gained at {rate} rad/s"), gained, GAIN, "");
    }
    Ok(())
}

/// A hit with e ≤ 1 adds nothing to m v² / 2 + ω · I ω / 2 + m g y.
fn spinning_stick(trial: &Trial) -> Fallible {
    let throw = |index| {
        let mut scene = earth(trial)?;
        scene.add_body(fixed(Shape::plane().into(), Vec3::ZERO))?;
        scene.add_body(fixed(cuboid(0.25, 1.0, 20.0), up(0.5)))?;
        let stick = dynamic(cuboid(4.0, 0.2, 0.2), Vec3::new(0.0, 20.0, 0.5));
        let spin = scattered(index) * 50.0;
        scene.add_body(stick.linear_velocity(up(-100.0)).angular_velocity(spin))?;
        gain(&mut scene, 2.0)
    };
    let gains = (0..20).map(throw).collect::<Fallible<Vec<_>>>()?;
    trial.small("energy gained", greatest(gains), GAIN, "");
    Ok(())
}

/// A hit with e ≤ 1 adds nothing to m v² / 2 + ω · I ω / 2 + m g y.
fn slammed_rod(trial: &Trial) -> Fallible {
    for (tilt, restitution) in [(90.0_f32, 0.0), (45.0, 0.0), (90.0, 1.0), (45.0, 1.0)] {
        let (mut scene, material) = (earth(trial)?, friction(0.45).restitution(restitution));
        scene.add_body(fixed(ColliderDef::new(Shape::plane()).material(material), Vec3::ZERO))?;
        let rod = dynamic(cuboid(0.1, 1.6, 0.06).material(material), up(1.0)).bullet(true);
        let rod = rod.rotation(Quat::from_rotation_x(tilt.to_radians()));
        let rod = scene.add_body(rod.linear_velocity(up(-100.0)))?;
        let name = format!("at {tilt}° with e = {restitution}");
        let start = energy(&scene)?;
        let states = scene.trace(2.0, |scene| Ok((energy(scene)?, scene.position(rod)?.y)))?;
        let gained = (greatest(states.iter().map(|state| state.0)) / start - 1.0).max(0.0);
        trial.small(format!("energy gained {name}"), gained, GAIN, "");
        let is_above = states.iter().all(|state| state.1 > 0.0);
        trial.holds(format!("its centre stays above the floor {name}"), is_above);
    }
    Ok(())
}

/// A hand that is still does no work. The allowance would lift the chain by 5% of its length.
fn carried_chain(trial: &Trial) -> Fallible {
    let (length, mass) = (0.1, 0.05);
    for count in [10_u8, 40] {
        let mut scene = earth(trial)?;
        let hand = scene.add_body(BodyDef::kinematic())?;
        chain(&mut scene, hand, Quat::IDENTITY, length, &vec![mass; count.into()])?;
        for velocity in [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::ZERO] {
            scene.body_mut(hand)?.set_linear_velocity(velocity)?;
            scene.run(0.5)?;
        }
        let allowed = GAIN * mass * G * length * f32::from(count).powi(2);
        left_alone(trial, &mut scene, &format!("{count} links"), allowed)?;
    }
    Ok(())
}

/// A fixed hook does no work. The allowance would lift the load by 5% of the chain's length.
fn loaded_chain(trial: &Trial) -> Fallible {
    for (name, count, length, link, load, angle) in [
        ("a lamp", 10, 0.1, 0.05, 5.0, 0.05),
        ("a wrecking ball", 20, 0.2, 1.0, 100.0, FRAC_PI_2),
        ("a crane", 20, 0.5, 1.0, 1000.0, 0.05),
    ] {
        let mut scene = earth(trial)?;
        let hook = scene.add_body(BodyDef::fixed())?;
        let masses = [vec![link; count - 1], vec![load]].concat();
        chain(&mut scene, hook, Quat::from_rotation_z(angle), length, &masses)?;
        left_alone(trial, &mut scene, name, GAIN * load * G * length * count as f32)?;
    }
    Ok(())
}

/// Neither a hit with e ≤ 1, nor friction, nor a hinge adds energy.
fn hinged_bounce(trial: &Trial) -> Fallible {
    for restitution in [0.8, 1.0] {
        let material = Material::default().restitution(restitution);
        let fall = |index| {
            let mut scene = earth(trial)?;
            scene.add_body(floor_of(material))?;
            let pose = Pose::new(up(3.0), Quat::from_scaled_axis(scattered(index) * 2.0));
            hinged_boxes(&mut scene, pose, material)?;
            gain(&mut scene, 4.0)
        };
        let gains = (0..10).map(fall).collect::<Fallible<Vec<_>>>()?;
        trial.small(format!("energy gained with e = {restitution}"), greatest(gains), GAIN, "");
    }
    Ok(())
}

/// However often the ball rattles between the two, no hit with e ≤ 1 adds energy.
fn slab_on_a_ball(trial: &Trial) -> Fallible {
    let material = Material::default().restitution(0.8);
    let fall = |index| {
        let (mut scene, heights) = (earth(trial)?, scattered(index));
        scene.add_body(floor_of(material))?;
        let ball = dynamic(sphere(0.2).material(material), up(0.35 + 0.15 * heights.x));
        scene.add_body(ball.mass(1.0))?;
        let slab = dynamic(cuboid(1.0, 0.4, 1.0).material(material), up(2.0 + heights.y));
        scene.add_body(slab.mass(50.0))?;
        gain(&mut scene, 4.0)
    };
    let gains = (0..20).map(fall).collect::<Fallible<Vec<_>>>()?;
    trial.small("energy gained", greatest(gains), GAIN, "");
    Ok(())
}

/// What is in balance stays so, however time is divided.
fn short_step(trial: &Trial) -> Fallible {
    for short in [1e-6, 1e-4, 1e-3, 4e-3] {
        let mut scene = sleepless(trial)?;
        scene.add_body(floor())?;
        for level in 0..5_u8 {
            scene.add_body(block(up(level.into())))?;
        }
        scene.run(0.5)?;
        scene.step(short)?;
        let speeds = scene.trace(1.0, |scene| Ok(top_speed(scene)))?;
        trial.small(format!("top speed after a step of {short} s"), greatest(speeds), 0.1, "m/s");
    }
    Ok(())
}

/// What is in balance stays so, however time is divided.
fn uneven_steps(trial: &Trial) -> Fallible {
    let jittering: Vec<_> = (0..240).map(|index| DT * (1.0 + 0.3 * scattered(index).x)).collect();
    let cut = [DT, 0.0168 - DT].repeat(240);
    for (name, steps) in [("jittering steps", jittering), ("cut frames", cut)] {
        let mut scene = sleepless(trial)?;
        scene.add_body(floor())?;
        let cubes = pyramid(8).map(|place| Ok((scene.add_body(dynamic(cube(1.0), place))?, place)));
        let cubes = cubes.collect::<Fallible<Vec<_>>>()?;
        steps.into_iter().try_for_each(|dt| scene.step(dt))?;
        let moves = cubes.iter().map(|&(cube, place)| Ok(scene.position(cube)?.distance(place)));
        let farthest = greatest(moves.collect::<Fallible<Vec<_>>>()?);
        trial.small(format!("farthest move, with {name}"), farthest, 0.03, "m");
        trial.small(format!("top speed, with {name}"), top_speed(&scene), 0.05, "m/s");
    }
    Ok(())
}

/// Each row falls straight onto the one below, and with e = 0 stays there.
fn planar_pyramid(trial: &Trial) -> Fallible {
    let planar = LockedAxes::TRANSLATION_Z | LockedAxes::ROTATION_X | LockedAxes::ROTATION_Y;
    let mut scene = earth(trial)?;
    scene.add_body(floor())?;
    let mut cubes = Vec::new();
    for place in pyramid(12) {
        let cube = dynamic(cube(2.0).friction(0.6), place * Vec3::new(2.0, 2.5, 0.0));
        cubes.push((scene.add_body(cube.locked_axes(planar))?, place * 2.0));
    }
    trial.small("energy gained", gain(&mut scene, 6.0)?, GAIN, "");
    let errors = cubes.iter().map(|&(cube, place)| Ok(scene.position(cube)?.distance(place)));
    let farthest = greatest(errors.collect::<Fallible<Vec<_>>>()?);
    trial.small("farthest cube from its place", farthest, 0.3, "m");
    Ok(())
}

/// The manual: bodies that are added inside each other part at no more than 3 m/s.
fn one_point(trial: &Trial) -> Fallible {
    for count in [2, 10, 50] {
        let mut scene = space(trial)?;
        for _ in 0..count {
            scene.add_body(dynamic(sphere(0.25), Vec3::ZERO))?;
        }
        let speeds = scene.trace(1.5, |scene| Ok(top_speed(scene)))?;
        trial.small(format!("top speed of {count} balls"), greatest(speeds), 3.0, "m/s");
    }
    Ok(())
}

/// Position correction must add no energy, so bodies that were at rest end at rest.
fn torn_joint(trial: &Trial) -> Fallible {
    for (name, distance) in [("1 cm", 0.01), ("1 m", 1.0)] {
        let mut scene = space(trial)?;
        let [_, torn] = hinged_boxes(&mut scene, Pose::IDENTITY, Material::default())?;
        let place = scene.position(torn)? + askew() * Vec3::X * distance;
        scene.body_mut(torn)?.set_position(place)?;
        scene.run(2.0)?;
        trial.small(format!("gap left of {name}"), widest_gap(&scene)?, 0.001, "m");
        trial.small(format!("speed after closing {name}"), top_speed(&scene), 0.1, "m/s");
    }
    Ok(())
}

/// The top joint bears the chain's weight. Closing a gap of 1 mm needs next to no more.
fn stretched_chain(trial: &Trial) -> Fallible {
    let mut scene = sleepless(trial)?;
    let hook = scene.add_body(BodyDef::fixed())?;
    let masses = [vec![1.0; 19], vec![10.0]].concat();
    chain(&mut scene, hook, Quat::IDENTITY, 0.2, &masses)?;
    let links: Vec<_> = scene.bodies().map(|body| (body.id(), body.position())).collect();
    for (link, place) in links {
        scene.body_mut(link)?.set_position(place * 1.005)?;
    }
    let top = scene.joints().next().ok_or("there is no joint")?.id();
    let states =
        scene.trace(1.0, |scene| Ok((scene.reaction(top)?.force.length(), top_speed(scene))))?;
    let pull = greatest(states.iter().map(|state| state.0)) / (G * masses.iter().sum::<f32>());
    trial.near("greatest pull, in weights", pull, 1.0, 4.0, "");
    trial.small("top speed", greatest(states.iter().map(|state| state.1)), 0.5, "m/s");
    Ok(())
}

/// The joint allows one pose only, wherever the body starts.
fn half_a_turn_out(trial: &Trial) -> Fallible {
    let (home, quarter) = (Vec3::X * 4.0, Quat::from_rotation_y(FRAC_PI_2));
    let poses = [
        (Vec3::Z, Quat::from_rotation_y(PI)),
        (Vec3::Z, quarter.inverse() * Quat::from_rotation_x(PI)),
        (Vec3::X, quarter * Quat::from_rotation_z(FRAC_PI_2)),
        (Vec3::NEG_X, quarter * Quat::from_rotation_z(FRAC_PI_2)),
    ];
    for name in ["weld", "hinge"] {
        let (mut distances, mut angles) = (Vec::new(), Vec::new());
        for (side, rotation) in poses {
            let mut scene = earth(trial)?;
            let post = scene.add_body(fixed(cube(4.0), Vec3::ZERO))?;
            let body = scene.add_body(dynamic(cube(4.0), home))?;
            let hinge = JointDef::hinge(post, body, Vec3::new(2.0, 0.0, 2.0), Vec3::Y);
            match name {
                "weld" => scene.add_joint(JointDef::fixed(post, body))?,
                _ => scene.add_joint(hinge.limits(-0.001, 0.001))?,
            };
            scene.body_mut(body)?.set_pose(Pose::new(side * 4.0, rotation))?;
            scene.run(5.0)?;
            distances.push(scene.position(body)?.distance(home));
            angles.push(degrees_between(scene.rotation(body)?, Quat::IDENTITY));
        }
        trial.small(format!("distance left by a {name}"), greatest(distances), 0.03, "m");
        trial.small(format!("angle left by a {name}"), greatest(angles), 1.0, "°");
    }
    Ok(())
}

/// A ram that moves at 0.1 m/s closes a groove with a row of balls in it. They have nowhere to go
/// but up, and may part at the 3 m/s of any overlap.
fn pinched_balls(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    scene.add_body(floor())?;
    for wall in [Vec3::X * -0.51, Vec3::Z * -0.5095, Vec3::Z * 0.5095] {
        scene.add_body(fixed(cube(1.0), wall))?;
    }
    for (index, aside) in (0..6_u8).zip([0.0004, -0.0003].into_iter().cycle()) {
        let place = Vec3::new(0.019 * f32::from(index), 0.009, aside);
        scene.add_body(dynamic(sphere(0.009), place).mass(0.1))?;
    }
    let ram = BodyDef::kinematic().collider(cuboid(0.2, 0.1, 0.1)).position(Vec3::X * 0.21);
    scene.add_body(ram.linear_velocity(Vec3::X * -0.1))?;
    let speeds = scene.trace(0.85, |scene| Ok(top_speed(scene)))?;
    trial.small("greatest speed", greatest(speeds), 3.0, "m/s");
    Ok(())
}
