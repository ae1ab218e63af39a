//! Carts and beads on splines.

use crate::scenarios::helpers::*;

scenarios! { "paths" in "paths.rs":
    Contract splines "A spline goes through its points, and one round a circle has its length and its frames.",
    Fidelity roller_coaster "A cart on a looped spline stays within 5 mm, and keeps 98% of its energy over 10 s.",
    Contract circling "A cart on a circle turns with it, counts its laps, and is held by m v² / r.",
    Contract ends "A cart rolls down an open path at g sin θ, and stops at each end, even under a motor.",
    Contract crash "A cart that meets the end of its path at 300 m/s stops there.",
    Fidelity tight_circle "A cart that turns by 40 rad in a second keeps its speed.",
    Contract crossing "A driven cart keeps to its own branch where a path crosses itself.",
    Contract gondola "A gondola that is free about one axis hangs level all the way round a wheel.",
    Contract on_a_turntable "A bead on a turning path flies out as r₀ cosh ωt.",
    Contract pushes_its_track "A cart that drives along a free track moves it the other way.",
    Contract train "Carts that are coupled by rods follow their engine, with a rider on top.",
    Contract off_the_path "A cart that is added or teleported beside its path is brought to it, and not thrown.",
}

/// A level circle about the origin that starts at +X, and turns about +Y.
pub(super) fn circle(radius: f32) -> Fallible<Spline> {
    let point = |at: u8| Quat::from_rotation_y(TAU * f32::from(at) / 24.0) * Vec3::X * radius;
    Ok(Spline::closed((0..24).map(point))?)
}

pub(super) fn cart(position: Vec3) -> BodyDef {
    dynamic(cuboid(0.6, 0.2, 0.4), position).mass(10.0)
}

fn ride(scene: &mut Scene, spline: &Spline, body: BodyDef) -> Fallible<(BodyId, JointDef)> {
    let (anchor, body) = (body.position, scene.add_body(body)?);
    Ok((body, JointDef::path(Attachment::World, body, spline, anchor)))
}

fn distance_from(spline: &Spline, point: Vec3) -> f32 {
    spline.pose_at(spline.nearest(point)).position.distance(point)
}

fn splines(trial: &Trial) -> Fallible {
    let circle = circle(3.0)?;
    trial.near("length", circle.length(), 3.0 * TAU, EXACT, "m");
    let misses = circle.points().iter().map(|&point| distance_from(&circle, point));
    trial.small("distance from its points", greatest(misses), 1e-5, "m");
    let pose = circle.pose_at(3.0 * (FRAC_PI_2 + TAU));
    trial.vector("position in a later lap", pose.position, Vec3::Z * -3.0, EXACT, "m");
    trial.vector("direction", pose.rotation * Vec3::X, Vec3::NEG_X, EXACT, "");
    trial.vector("up", pose.rotation * Vec3::Y, Vec3::Y, EXACT, "");
    trial.near("nearest travel", circle.nearest(Vec3::Z * 5.0), 4.5 * PI, 0.01, "m");
    let banked = circle.with_ups(circle.points().iter().map(|&point| up(3.0) - point))?;
    let expected = Vec3::new(-1.0, 1.0, 0.0).normalize();
    trial.vector("banked up", banked.pose_at(0.0).rotation * Vec3::Y, expected, EXACT, "");
    Ok(())
}

fn roller_coaster(trial: &Trial) -> Fallible {
    let hills = (0..12_u8).map(|at| {
        let angle = TAU * f32::from(at) / 12.0;
        Vec3::new(8.0 * angle.cos(), 2.0 + 2.0 * (2.0 * angle).cos(), 5.0 * angle.sin())
    });
    let upright = |radius| -> Fallible<_> {
        let points = circle(radius)?.points().to_vec();
        Ok(Spline::closed(points.iter().map(|it| Vec3::new(it.z, radius + it.x, 0.0)))?)
    };
    let cases = [
        ("hills", Spline::closed(hills)?, 1.0),
        ("loop", upright(3.0)?, 1.0),
        ("small loop", upright(0.5)?, 0.3),
    ];
    for (name, spline, size) in cases {
        let (mut scene, start) = (sleepless(trial)?, spline.pose_at(0.0));
        let body = dynamic(cuboid(0.6 * size, 0.2 * size, 0.4 * size), Vec3::ZERO).pose(start);
        let (body, def) =
            ride(&mut scene, &spline, body.linear_velocity(start.rotation * Vec3::X * 3.0))?;
        let path = scene.add_joint(def)?;
        scene.step(DT)?;
        let energy = energy_of(body)(&*scene)?;
        let samples = scene.trace(10.0, |scene| {
            Ok([distance_from(&spline, scene.position(body)?), energy_of(body)(&**scene)? / energy])
        })?;
        let [errors, energies] = [0, 1].map(|at| samples.iter().map(move |it| it[at]));
        trial.small(format!("distance from the {name}"), greatest(errors), 0.005, "m");
        trial.near(format!("least energy on the {name}"), least(energies.clone()), 1.0, 0.02, "");
        trial.near(format!("most energy on the {name}"), greatest(energies), 1.0, 0.02, "");
        trial.holds(format!("a lap of the {name}"), scene.travel(path)? > spline.length());
        let frame = spline.pose_at(scene.travel(path)?).rotation;
        trial.small(
            format!("tilt on the {name}"),
            degrees_between(scene.rotation(body)?, frame),
            1.0,
            "°",
        );
    }
    Ok(())
}

fn circling(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let body = cart(Vec3::X * 2.0).linear_velocity(Vec3::Z * -6.0).angular_velocity(up(3.0));
    let (body, def) = ride(&mut scene, &circle(2.0)?, body)?;
    let path = scene.add_joint(def)?;
    scene.run(5.0)?;
    trial.within("travel", scene.travel(path)?, 30.0, 0.005, "m");
    trial.within("speed", scene.joint(path)?.linear_speed(), 6.0, 0.005, "m/s");
    let turned = Quat::from_rotation_y(0.5 * scene.travel(path)?);
    trial.small("error in its heading", degrees_between(scene.rotation(body)?, turned), 0.5, "°");
    let force = scene.reaction(path)?.force;
    trial.within("upward force", force.y, 10.0 * G, 0.01, "N");
    trial.within("inward force", force.dot(turned * Vec3::NEG_X), 180.0, 0.02, "N");
    Ok(())
}

fn crash(trial: &Trial) -> Fallible {
    let (mut scene, rail) = (earth(trial)?, Spline::open([Vec3::ZERO, Vec3::X * 12.0])?);
    let (body, def) = ride(&mut scene, &rail, cart(Vec3::ZERO).linear_velocity(Vec3::X * 300.0))?;
    scene.add_joint(def)?;
    let places = scene.trace(0.2, |scene| Ok(scene.position(body)?.x))?;
    trial.near("farthest place", greatest(places), 12.0, 0.02, "m");
    Ok(())
}

/// The path does no work.
fn tight_circle(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let body = cart(Vec3::X).linear_velocity(Vec3::Z * -40.0).angular_velocity(up(40.0));
    let (body, def) = ride(&mut scene, &circle(1.0)?, body)?;
    scene.add_joint(def)?;
    scene.run(2.0)?;
    trial.within("speed", scene.velocity(body)?.length(), 40.0, 0.02, "m/s");
    Ok(())
}

fn ends(trial: &Trial) -> Fallible {
    let (mut scene, bottom) = (sleepless(trial)?, Vec3::new(4.0, -3.0, 0.0));
    let (body, def) = ride(&mut scene, &Spline::open([Vec3::ZERO, bottom])?, cart(Vec3::ZERO))?;
    let path = scene.add_joint(def)?;
    scene.run(1.0)?;
    trial.within("speed", scene.joint(path)?.linear_speed(), 0.6 * G, 0.01, "m/s");
    let travels = scene.trace(1.0, |scene| scene.travel(path))?;
    trial.near("farthest travel", greatest(travels), 5.0, 0.005, "m");
    trial.vector("position at the end", scene.position(body)?, bottom, 0.005, "m");
    scene.joint_mut(path)?.set_motor(Some(Motor::velocity(-4.0, 1e4)))?;
    scene.run(2.0)?;
    trial.vector("position at the start", scene.position(body)?, Vec3::ZERO, 0.005, "m");
    let servo = Motor::position(2.0, Spring::frequency(3.0, 1.0), 1e4);
    scene.joint_mut(path)?.set_motor(Some(servo))?;
    scene.run(1.5)?;
    let sag = 0.6 * G / (3.0 * TAU).powi(2);
    trial.near("travel on a servo", scene.travel(path)?, 2.0 + sag, 0.002, "m");
    Ok(())
}

fn crossing(trial: &Trial) -> Fallible {
    let angles = (0..16_u8).map(|at| TAU * f32::from(at) / 16.0);
    let eight =
        Spline::closed(angles.map(|it| Vec3::new(4.0 * it.cos(), 0.0, 2.0 * (2.0 * it).sin())))?;
    let mut scene = earth(trial)?;
    let (body, def) = ride(&mut scene, &eight, cart(Vec3::X * 4.0))?;
    let path = scene.add_joint(def.motor(Motor::velocity(8.0, 1e4)))?;
    scene.run(4.0)?;
    trial.within("travel", scene.travel(path)?, 32.0, 0.01, "m");
    let expected = eight.pose_at(scene.travel(path)?).position;
    trial.vector("position", scene.position(body)?, expected, 0.005, "m");
    Ok(())
}

fn gondola(trial: &Trial) -> Fallible {
    let wheel = Spline::closed(circle(5.0)?.points().iter().map(|it| Vec3::new(it.z, -it.x, 0.0)))?;
    let mut scene = earth(trial)?;
    let body = scene.add_body(cart(up(-6.0)).linear_velocity(Vec3::X * -3.0))?;
    let def = JointDef::path(Attachment::World, body, &wheel, up(-5.0));
    let path = def.axis(JointAxis::AboutZ, Freedom::FREE).motor(Motor::velocity(3.0, 150.0));
    let path = scene.add_joint(path)?;
    let tilts = scene.trace(11.0, |it| Ok(degrees_between(it.rotation(body)?, Quat::IDENTITY)))?;
    // It leans out by v² / r g, which is 11°.
    trial.small("greatest tilt", greatest(tilts), 20.0, "°");
    trial.near("angle", scene.angle(path)?.abs(), scene.travel(path)? / 5.0, 0.35, "rad");
    Ok(())
}

fn on_a_turntable(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    let table = scene.add_body(BodyDef::kinematic().angular_velocity(up(1.5)))?;
    let bead = scene.add_body(cart(Vec3::X).linear_velocity(Vec3::Z * -1.5))?;
    let rail = Spline::open([Vec3::ZERO, Vec3::X * 2.0, Vec3::X * 9.0])?;
    scene.add_joint(JointDef::path(table, bead, &rail, Vec3::X).turning_freely())?;
    scene.run(1.0)?;
    let expected = Quat::from_rotation_y(1.5) * Vec3::X * 1.5_f32.cosh();
    trial.vector("position", scene.position(bead)?, expected, 0.02, "m");
    trial.small("spin", scene.spin(bead)?.length(), 0.01, "rad/s");
    Ok(())
}

fn pushes_its_track(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    let track = scene.add_body(dynamic(cylinder(2.0, 0.1), Vec3::ZERO).mass(40.0))?;
    let body = scene.add_body(cart(Vec3::X * 2.0))?;
    let def = JointDef::path(track, body, &circle(2.0)?, Vec3::X * 2.0);
    let path = scene.add_joint(def.motor(Motor::velocity(3.0, 100.0)))?;
    scene.run(4.0)?;
    trial.within("speed", scene.joint(path)?.linear_speed(), 3.0, 0.01, "m/s");
    // The cart has its own moment, and that of the reduced mass at the radius.
    let moment = 8.0 * 4.0 + 10.0 * (0.36 + 0.16) / 12.0;
    trial.within(
        "spin of the track",
        scene.spin(track)?.y,
        -1.5 * moment / (moment + 80.0),
        0.02,
        "rad/s",
    );
    trial.vector("momentum", scene.momentum(), Vec3::ZERO, 0.05, "kg·m/s");
    Ok(())
}

fn train(trial: &Trial) -> Fallible {
    let (mut scene, track) = (earth(trial)?, circle(6.0)?);
    let mut carts: Vec<(BodyId, JointId, Vec3)> = Vec::new();
    for pose in [4.0, 3.0, 2.0, 1.0].map(|travel| track.pose_at(travel)) {
        let (body, def) = ride(&mut scene, &track, cart(Vec3::ZERO).pose(pose))?;
        if let Some(&(ahead, _, position)) = carts.last() {
            scene.add_joint(JointDef::rod(ahead, body, [position, pose.position]))?;
        }
        carts.push((body, scene.add_joint(def)?, pose.position));
    }
    let rider = scene.add_body(dynamic(cuboid(0.3, 0.1, 0.3), carts[3].2 + up(0.15)).mass(80.0))?;
    scene.joint_mut(carts[0].1)?.set_motor(Some(Motor::velocity(9.0, 120.0)))?;
    scene.run(3.0)?;
    trial.within("speed of the last", scene.joint(carts[3].1)?.linear_speed(), 3.0, 0.02, "m/s");
    trial.near("length", scene.travel(carts[0].1)? - scene.travel(carts[3].1)?, 3.0, REST, "m");
    let seat = scene.position(carts[3].0)? + up(0.15);
    trial.vector("position of the rider", scene.position(rider)?, seat, 0.03, "m");
    trial.within("load on the last", scene.reaction(carts[3].1)?.force.y, 90.0 * G, 0.03, "N");
    Ok(())
}

fn off_the_path(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let (body, def) = ride(&mut scene, &circle(2.0)?, cart(Vec3::new(4.0, 1.0, 0.0)))?;
    let path = scene.add_joint(def)?;
    let speeds = scene.trace(1.0, |scene| Ok(scene.velocity(body)?.length()))?;
    trial.small("greatest speed", greatest(speeds), 0.1, "m/s");
    trial.vector("position", scene.position(body)?, Vec3::X * 2.0, 0.005, "m");
    let pose = Pose::new(Vec3::Z * -3.0, Quat::from_rotation_y(FRAC_PI_2));
    scene.body_mut(body)?.set_pose(pose)?;
    trial.near("travel after a teleport", scene.travel(path)?, PI, REST, "m");
    scene.run(1.0)?;
    trial.vector("position after it", scene.position(body)?, Vec3::Z * -2.0, REST, "m");
    Ok(())
}
