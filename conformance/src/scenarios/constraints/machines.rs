//! What gears, racks, pulleys and paths have in common with other joints.

use physics_api::{DrawOptions, LineKind};

use super::gears::{Shaft, rack_along};
use super::paths::{cart, circle};
use super::pulleys::weights;
use crate::scenarios::helpers::*;

scenarios! { "machines" in "machines.rs":
    Contract breaking "Each machine breaks under more than its strength, and not under less.",
    Contract sleep "A machine sleeps at rest, and a push on one side wakes the other.",
    Contract anywhere "Machines run alike far from the origin, and with steps of any length.",
    Contract rollback "Machines go on bit for bit from a snapshot and from a save, and alike from its neutral part.",
    Contract teleport "Gears mesh as they stand after a teleport.",
    Contract jammed "A gear that a kinematic body forces round against a stop throws nothing.",
    Contract on_a_soft_floor "A weight sinks into a soft floor by what its counterweight leaves of it.",
    Contract light_deck "A light deck on a path catches a crate of 400 times its mass.",
    Contract pushing "A driven cart pushes a crate of 100 or 2000 times its mass, and stalls at a wall.",
    Contract too_weak "A light cart whose motor has less force than a crate's friction does not move it.",
    Contract crowded_lift "A rack lifts a deck with 36 crates at its pinion's speed.",
    Contract locked_axes "A path does not move a cart along an axis that is locked.",
    Fidelity tumbling "A free mechanism with gears keeps its energy as it tumbles fast.",
    Contract on_a_conveyor "A conveyor carries a crate, which hauls a weight up over a pulley.",
    Contract under_debris "A body of lower dominance does not move a balanced machine.",
    Contract drawing "A pulley's rope and a path's curve are drawn.",
    Contract refusals "Bad machines and splines are refused.",
}

/// One machine of each kind, all in motion. Returns their joints.
pub(super) fn workshop(scene: &mut Scene) -> Fallible<[JointId; 4]> {
    let (small, large) = (Shaft::at(scene, 0.1, 10.0)?, Shaft::at(scene, 0.2, 10.3)?);
    small.drive(scene, 40.0, 1.0)?;
    let gear = scene.add_joint(small.geared_to(large, -0.5))?;
    let (pinion, _, rack) = rack_along(scene, Vec3::Y)?;
    pinion.drive(scene, 5.0, 21.0)?;
    let (_, pulley) = weights(scene, [11.0, 20.0], 2.0)?;
    let body = scene.add_body(cart(Vec3::X * 5.0))?;
    let path = JointDef::path(Attachment::World, body, &circle(5.0)?, Vec3::X * 5.0);
    let path = scene.add_joint(path.motor(Motor::velocity(25.0, 200.0)))?;
    Ok([gear, rack, scene.add_joint(pulley)?, path])
}

/// How far any body is from where it is in `other`.
pub(super) fn difference(scene: &Scene, other: &Scene) -> f32 {
    greatest(scene.bodies().zip(other.bodies()).map(|(one, other)| {
        let turn = degrees_between(one.rotation(), other.rotation()).to_radians();
        one.position().distance(other.position()) + 0.1 * turn
    }))
}

fn breaking(trial: &Trial) -> Fallible {
    // The gear's torque is 1 N·m. The others bear a weight, and the path its motor's force too.
    for (name, factor, broken) in [("strong", 1.3, 0), ("weak", 0.7, 4)] {
        let mut scene = earth(trial)?;
        let [gear, rack, pulley, path] = workshop(&mut scene)?;
        scene.joint_mut(gear)?.set_break_torque(Some(factor))?;
        for (joint, force) in [(rack, 105.0), (pulley, 200.0), (path, 225.0)] {
            scene.joint_mut(joint)?.set_break_force(Some(factor * force))?;
        }
        scene.run(0.1)?;
        trial.count(format!("{name} ones that broke"), scene.log().joints.len(), broken);
    }
    Ok(())
}

fn sleep(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let (first, second) = (Shaft::at(&mut scene, 0.2, 0.0)?, Shaft::at(&mut scene, 0.2, 0.4)?);
    scene.add_joint(first.geared_to(second, -1.0))?;
    let body = scene.add_body(cart(Vec3::X * 5.0))?;
    let path =
        scene.add_joint(JointDef::path(Attachment::World, body, &circle(5.0)?, Vec3::X * 5.0))?;
    trial.near("time to sleep", scene.settle()?, 0.5, 0.1, "s");
    trial.vector("force while asleep", scene.reaction(path)?.force, up(10.0 * G), 1.0, "N");
    scene.body_mut(first.body)?.apply_angular_impulse(Vec3::Z * 0.4)?;
    scene.run(0.1)?;
    trial.within("speed of the other gear", second.speed(&scene)?, -5.0, 0.01, "rad/s");
    trial.count("sleepers", scene.sleepers(), 1);
    scene.add_body(dynamic(sphere(0.1), Vec3::new(5.0, 1.0, 0.0)))?;
    let heights = scene.trace(1.0, |scene| Ok(scene.position(body)?.y.abs()))?;
    trial.small("sag of a cart that is hit asleep", greatest(heights), 0.005, "m");
    Ok(())
}

fn anywhere(trial: &Trial) -> Fallible {
    let mut home = earth(trial)?;
    workshop(&mut home)?;
    home.run(1.0)?;
    let mut far = earth(trial)?;
    far.set_origin(DVec3::new(40_000.123, 0.0, -30_000.456))?;
    workshop(&mut far)?;
    far.run(1.0)?;
    trial.small("difference far out", difference(&far, &home), EXACT, "m");
    let mut uneven = earth(trial)?;
    workshop(&mut uneven)?;
    [0.004, 0.033, 0.011, 0.002].repeat(20).into_iter().try_for_each(|dt| uneven.step(dt))?;
    trial.small("difference with uneven steps", difference(&uneven, &home), 0.05, "m");
    Ok(())
}

fn rollback(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let [gear, .., path] = workshop(&mut scene)?;
    scene.run(2.0)?;
    let (snapshot, save) = (scene.snapshot()?, scene.save());
    scene.run(0.5)?;
    let bits = scene.state_bits();
    scene.restore(&snapshot)?;
    scene.run(0.5)?;
    trial.holds("the same after a restore", scene.state_bits() == bits);
    let mut loaded = earth(trial)?;
    loaded.load(&save)?;
    loaded.run(0.5)?;
    let is_exact = save.exact_backend().is_some();
    trial.holds("the same after an exact load", !is_exact || loaded.state_bits() == bits);
    loaded.load(&save.neutral())?;
    loaded.run(0.5)?;
    trial.small("difference after a neutral load", difference(&loaded, &scene), REST, "m");
    trial.near("turns after it", loaded.angle(gear)?, scene.angle(gear)?, 0.05, "rad");
    trial.near("laps after it", loaded.travel(path)?, scene.travel(path)?, REST, "m");
    Ok(())
}

fn teleport(trial: &Trial) -> Fallible {
    let mut scene = sleepless(trial)?;
    let (first, second) = (Shaft::at(&mut scene, 0.1, 0.0)?, Shaft::at(&mut scene, 0.2, 0.3)?);
    scene.add_joint(first.geared_to(second, -0.5))?;
    scene.run(0.1)?;
    let turned = Quat::from_rotation_z(2.0) * scene.rotation(first.body)?;
    scene.body_mut(first.body)?.set_pose(Pose::new(Vec3::ZERO, turned))?;
    scene.run(0.5)?;
    trial.near("first angle", scene.angle(first.hinge)?, 2.0, 0.01, "rad");
    trial.small("second angle", scene.angle(second.hinge)?, 0.01, "rad");
    Ok(())
}

fn jammed(trial: &Trial) -> Fallible {
    let mut scene = sleepless(trial)?;
    let driver = scene.add_body(BodyDef::kinematic().angular_velocity(Vec3::Z * 2.0))?;
    let gear = Shaft::at(&mut scene, 0.2, 0.4)?;
    let centers = [Vec3::ZERO, Vec3::X * 0.4];
    scene.add_joint(JointDef::gear(driver, gear.body, centers, [Vec3::Z; 2], -1.0))?;
    scene.joint_mut(gear.hinge)?.set_limits(Some(Limits::new(-1.0, 1.0)))?;
    scene.run(0.25)?;
    trial.within("speed before the stop", gear.speed(&scene)?, -2.0, 0.01, "rad/s");
    let offsets = scene.trace(3.0, |scene| Ok(scene.position(gear.body)?.distance(centers[1])))?;
    trial.small("greatest offset", greatest(offsets), 0.2, "m");
    Ok(())
}

fn on_a_soft_floor(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let soft = Material::default().softness(Spring::new(2000.0, 400.0));
    scene.add_body(fixed(cube(2.0).material(soft), Vec3::new(-2.0, -1.0, 0.0)))?;
    let ([heavy, _], rope) = weights(&mut scene, [30.0, 10.0], 1.0)?;
    scene.add_joint(rope)?;
    scene.run(2.0)?;
    trial.within("depth", 0.5 - scene.position(heavy)?.y, 20.0 * G / 2000.0, 0.03, "m");
    Ok(())
}

fn light_deck(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let rail = Spline::open([Vec3::X * -10.0, Vec3::X * 10.0])?;
    let deck = scene.add_body(dynamic(cuboid(2.0, 0.2, 2.0), Vec3::ZERO).mass(5.0))?;
    scene.add_joint(JointDef::path(Attachment::World, deck, &rail, Vec3::ZERO))?;
    let load = scene.add_body(block(up(0.5)).mass(2000.0))?;
    scene.run(2.0)?;
    trial.near("height of the crate", scene.position(load)?.y, 0.6, 0.02, "m");
    Ok(())
}

fn pushing(trial: &Trial) -> Fallible {
    for mass in [10.0, 0.5] {
        let mut scene = earth(trial)?;
        scene.add_body(floor())?;
        scene.add_body(fixed(cube(1.0), Vec3::new(3.0, 0.5, 0.0)))?;
        let rail = Spline::open([up(0.5), Vec3::new(20.0, 0.5, 0.0)])?;
        let pusher = scene.add_body(dynamic(cube(0.5), up(0.5)).mass(mass))?;
        let path = JointDef::path(Attachment::World, pusher, &rail, up(0.5));
        let path = scene.add_joint(path.motor(Motor::velocity(1.0, 3e4)))?;
        let load = scene.add_body(block(Vec3::X).mass(1000.0))?;
        let speeds = scene.trace(1.0, |scene| Ok(scene.velocity(pusher)?.length()))?;
        trial.small(format!("greatest speed of {mass} kg"), greatest(speeds), 1.2, "m/s");
        let way = scene.position(load)?.x - 1.0;
        trial.near(format!("way of the crate before {mass} kg"), way, 0.75, 0.1, "m");
        trial.within(
            format!("its speed before {mass} kg"),
            scene.velocity(load)?.x,
            1.0,
            0.05,
            "m/s",
        );
        let travels = scene.trace(1.0, |scene| scene.travel(path))?;
        let setback = greatest(travels.windows(2).map(|pair| pair[0] - pair[1]));
        trial.small(format!("greatest setback of {mass} kg"), setback.max(0.0), 0.01, "m");
        trial.small(
            format!("swerve of the crate before {mass} kg"),
            scene.position(load)?.z,
            0.01,
            "m",
        );
        trial.near(
            format!("travel of {mass} kg at the wall"),
            scene.travel(path)?,
            1.25,
            0.05,
            "m",
        );
        trial.small(format!("speed of {mass} kg there"), scene.velocity(pusher)?.x, 0.02, "m/s");
    }
    Ok(())
}

fn too_weak(trial: &Trial) -> Fallible {
    let (mut scene, force) = (earth(trial)?, 0.7 * 0.5 * 1000.0 * G);
    scene.add_body(floor())?;
    let rail = Spline::open([Vec3::new(0.25, 0.5, 0.0), Vec3::new(20.0, 0.5, 0.0)])?;
    let pusher = scene.add_body(dynamic(cube(0.5), rail.points()[0]).mass(2.0))?;
    let path = JointDef::path(Attachment::World, pusher, &rail, rail.points()[0]);
    let path = scene.add_joint(path.motor(Motor::velocity(1.0, force)))?;
    let load = scene.add_body(block(Vec3::X).mass(1000.0))?;
    (0..20).try_for_each(|_| scene.step(0.05))?;
    trial.near("place of the crate", scene.position(load)?.x, 1.0, 0.02, "m");
    trial.within("force of the motor", scene.reaction(path)?.force.x, force, 0.02, "N");
    Ok(())
}

fn crowded_lift(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let (pinion, rack, _) = rack_along(&mut scene, Vec3::Y)?;
    scene.add_collider(rack, cuboid(3.0, 0.1, 3.0).position(up(0.45)).density(20.0))?;
    for place in 0..36_u8 {
        let [x, z] = [place % 6, place / 6].map(|it| 0.5 * f32::from(it) - 1.25);
        scene.add_body(dynamic(cube(0.4), Vec3::new(x + 0.2, 0.7, z)).mass(10.0))?;
    }
    pinion.drive(&mut scene, 1.0, 1e4)?;
    scene.run(0.5)?;
    trial.within("speed", scene.velocity(rack)?.y, 0.2, 0.02, "m/s");
    Ok(())
}

fn locked_axes(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let rail = Spline::open([Vec3::ZERO, Vec3::new(5.0, 0.0, 5.0)])?;
    let body = scene.add_body(cart(Vec3::ZERO).locked_axes(LockedAxes::TRANSLATION_Z))?;
    let path = JointDef::path(Attachment::World, body, &rail, Vec3::ZERO);
    scene.add_joint(path.motor(Motor::velocity(1.0, 100.0)))?;
    scene.run(0.5)?;
    trial.equal("speed along the locked axis", scene.velocity(body)?.z, 0.0);
    trial.small("way", scene.position(body)?.length(), REST, "m");
    Ok(())
}

/// Nothing does work on it.
fn tumbling(trial: &Trial) -> Fallible {
    let (mut scene, spin) = (space(trial)?, Vec3::new(6.0, 12.0, 18.0));
    let carrier = dynamic(cuboid(1.0, 0.6, 0.4), Vec3::ZERO).mass(5.0);
    let carrier = scene.add_body(carrier.angular_velocity(spin))?;
    let small = Shaft::new(&mut scene, carrier, 0.1, [Vec3::X * -0.2, Vec3::Z])?;
    let large = Shaft::new(&mut scene, carrier, 0.3, [Vec3::X * 0.2, Vec3::Z])?;
    scene.add_joint(small.geared_to(large, -1.0 / 3.0))?;
    for gear in [small.body, large.body] {
        let velocity = spin.cross(scene.position(gear)?);
        scene.body_mut(gear)?.set_linear_velocity(velocity)?;
        scene.body_mut(gear)?.set_angular_velocity(spin)?;
    }
    let start = scene.kinetic_energy();
    scene.run(3.0)?;
    trial.near("energy kept", scene.kinetic_energy() / start, 1.0, 0.05, "");
    Ok(())
}

fn on_a_conveyor(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let belt = cuboid(10.0, 1.0, 2.0).surface_velocity(Vec3::NEG_X);
    scene.add_body(fixed(belt, up(-0.5)))?;
    let anchors = [up(0.5), Vec3::new(8.0, 0.5, 0.0)];
    let load = scene.add_body(block(Vec3::ZERO).mass(30.0))?;
    let weight = scene.add_body(block(Vec3::X * 8.0).mass(5.0))?;
    let pulleys = [Vec3::new(3.0, 0.5, 0.0), Vec3::new(8.0, 9.0, 0.0)];
    let rope = scene.add_joint(JointDef::pulley(load, weight, anchors, pulleys, 1.0))?;
    scene.run(1.5)?;
    trial.vector("velocity of the crate", scene.velocity(load)?, Vec3::NEG_X, 0.01, "m/s");
    trial.vector("velocity of the weight", scene.velocity(weight)?, Vec3::Y, 0.01, "m/s");
    trial.within("tension", scene.reaction(rope)?.force.y, 5.0 * G, 0.02, "N");
    Ok(())
}

fn under_debris(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let ([left, _], rope) = weights(&mut scene, [10.0, 10.0], 1.0)?;
    scene.add_joint(rope)?;
    let debris = scene.add_body(block(Vec3::new(-2.0, 1.2, 0.0)).mass(50.0).dominance(-1))?;
    scene.run(2.0)?;
    trial.near("height of the weight", scene.position(left)?.y, 0.5, REST, "m");
    trial.near("height of the debris", scene.position(debris)?.y, 1.5, REST, "m");
    Ok(())
}

fn drawing(trial: &Trial) -> Fallible {
    let drawn = |scene: &Scene| -> Fallible<f32> {
        let mut length = 0.0;
        scene.draw(DrawOptions::default(), &mut |line| {
            length += f32::from(line.kind == LineKind::Joint) * line.from.distance(line.to);
        })?;
        Ok(length)
    };
    let mut scene = earth(trial)?;
    let (_, def) = weights(&mut scene, [1.0; 2], 1.0)?;
    scene.add_joint(def)?;
    trial.near("the rope and its arms", drawn(&scene)?, 15.0, EXACT, "m");
    let body = scene.add_body(cart(Vec3::X * 5.0))?;
    scene.add_joint(JointDef::path(Attachment::World, body, &circle(5.0)?, Vec3::X * 5.0))?;
    trial.near("a circle more", drawn(&scene)?, 15.0 + 5.0 * TAU, REST, "m");
    Ok(())
}

fn refusals(trial: &Trial) -> Fallible {
    let mut it = Refusals::new(trial)?;
    let (world, cube, apart) = (Attachment::World, it.cube, [Vec3::ZERO, Vec3::X]);
    let gear = |axes, ratio| JointDef::gear(world, cube, apart, axes, ratio);
    let rack =
        |axis, radius| JointDef::rack_and_pinion(world, cube, Vec3::ZERO, axis, Vec3::X, radius);
    let pulley = |at, ratio| JointDef::pulley(world, cube, apart, [at; 2], ratio);
    let cases = [
        ("ratio's magnitude is 0", gear([Vec3::Z; 2], 0.0)),
        ("ratio's magnitude is NaN", gear([Vec3::Z; 2], f32::NAN)),
        ("axes is [NaN, NaN, NaN, NaN]", gear([Vec3::Z, Vec3::ZERO], 1.0)),
        ("axes is on one line", gear([Vec3::X; 2], 2.0)),
        ("kind is Gear", gear([Vec3::Z; 2], 1.0).axis(JointAxis::Y, Freedom::LOCKED)),
        ("kind is Path", JointDef::new(JointKind::Path, world, cube, [Pose::IDENTITY; 2])),
        ("radius's magnitude is 0", rack(Vec3::Z, 0.0)),
        ("axes is [NaN, NaN, NaN, NaN]", rack(Vec3::INFINITY, 1.0)),
        ("ratio is -1", pulley(Vec3::Y, -1.0)),
        ("pulley is [NaN, NaN, NaN]", pulley(Vec3::NAN, 1.0)),
        ("anchor is [NaN, NaN, NaN]", JointDef::path(world, cube, &circle(1.0)?, Vec3::NAN)),
    ];
    for (message, def) in cases {
        it.refuses(message, |scene| scene.add_joint(def));
    }
    it.refuses("points is a list of 1", |_| Spline::open([Vec3::X]));
    it.refuses("points is a list of 2", |_| Spline::closed(apart));
    it.refuses("point is [NaN, NaN, NaN]", |_| Spline::open([Vec3::X, Vec3::NAN]));
    it.refuses("point is [1, 0, 0]", |_| Spline::open([Vec3::X; 2]));
    it.refuses("points is abrupt", |_| Spline::open([Vec3::ZERO, Vec3::X, Vec3::ZERO]));
    it.refuses("ups is abrupt", |_| Spline::open(apart)?.with_ups([Vec3::X]));
    it.refuses("ups is a list of 3", |_| Spline::open(apart)?.with_ups([Vec3::Y; 3]));
    it.finish()
}
