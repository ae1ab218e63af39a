//! Joints that work together.

use crate::scenarios::helpers::*;

scenarios! { "linkages" in "linkages.rs":
    Contract removal_in_any_order "The links and joints of a moving chain can be removed in any order.",
    Contract planar "Hinges work between bodies that are locked into a plane.",
    Contract out_of_reach "A limit that a body's locked axes keep it from reaching does not move it.",
    Fidelity four_bar "A crank drives a closed loop of four hinges as its geometry says.",
    Fidelity bridge "A bridge of planks keeps its length under a load, and its ends bear what statics says.",
    Fidelity crane "A motor holds and lifts a small weight on a long arm, and stalls at m g L.",
}

/// A bar between two points of the XY plane.
fn bar(from: Vec3, to: Vec3, depth: f32) -> BodyDef {
    let shape = cuboid(from.distance(to), 0.1, depth);
    dynamic(shape, from.midpoint(to))
        .rotation(Quat::from_rotation_z((to - from).truncate().to_angle()))
}

/// Bars through `points`, hinged about Z to each other and at both ends to the world.
fn span(
    scene: &mut Scene,
    points: &[Vec3],
    bar: impl Fn(Vec3, Vec3) -> BodyDef,
) -> Fallible<(Vec<BodyId>, Vec<JointId>)> {
    let bars = points.windows(2).map(|ends| scene.add_body(bar(ends[0], ends[1])));
    let bars = bars.collect::<Result<Vec<_>, _>>()?;
    let side = |bar: Option<&BodyId>| bar.map_or(Attachment::World, |&bar| bar.into());
    let hinges = points.iter().enumerate().map(|(at, &point)| {
        scene.add_joint(JointDef::hinge(
            side(bars[..at].last()),
            side(bars.get(at)),
            point,
            Vec3::Z,
        ))
    });
    let hinges = hinges.collect::<Result<_, _>>()?;
    Ok((bars, hinges))
}

/// `count` planks of 10 kg across 8 m, on a parabola that sags by a metre.
fn planks(scene: &mut Scene, count: usize) -> Fallible<(Vec<BodyId>, Vec<JointId>)> {
    let point = |at| 2.0 * at as f32 / count as f32 - 1.0;
    let points: Vec<_> =
        (0..=count).map(point).map(|x| Vec3::new(4.0 * x, x * x - 1.0, 0.0)).collect();
    span(scene, &points, |from, to| bar(from, to, 1.0).mass(10.0))
}

fn removal_in_any_order(trial: &Trial) -> Fallible {
    for stride in [1, 4, 7, 12] {
        let mut scene = earth(trial)?;
        let (bars, hinges) = planks(&mut scene, 6)?;
        scene.joint_mut(hinges[2])?.set_friction(5.0)?;
        scene.joint_mut(hinges[3])?.set_break_force(Some(1e6))?;
        scene.joint_mut(hinges[4])?.set_motor(Some(Motor::velocity(1.0, 50.0)))?;
        let mut sound = true;
        for turn in 0..13 {
            scene.run(2.0 * DT)?;
            match (turn * stride + 3) % 13 {
                at @ 0..6 => scene.remove_body(bars[at])?,
                at if scene.joint(hinges[at - 6]).is_ok() => scene.remove_joint(hinges[at - 6])?,
                _ => {}
            }
            let lives = |side: &Attachment| side.body().is_none_or(|body| scene.body(body).is_ok());
            sound &= scene.joints().all(|joint| joint.attachments().iter().all(lives));
        }
        scene.step(DT)?;
        trial.holds(format!("no joint outlives a side, by strides of {stride}"), sound);
        trial.count(
            format!("what is left, by strides of {stride}"),
            scene.joints().count() + scene.body_count(),
            0,
        );
    }
    Ok(())
}

/// The centre of a bar falls by 1.6 m: ½ I ω² = m g h.
fn planar(trial: &Trial) -> Fallible {
    let plane = LockedAxes::TRANSLATION_Z | LockedAxes::ROTATION_X | LockedAxes::ROTATION_Y;
    let mut scene = sleepless(trial)?;
    let tip = Vec3::new(1.6, 1.2, 0.0);
    let bar = scene.add_body(bar(Vec3::ZERO, tip, 0.3).locked_axes(plane))?;
    let hinge = scene.add_joint(JointDef::hinge(Attachment::World, bar, Vec3::ZERO, Vec3::Z))?;
    let path = scene.trace(1.5, |scene| Ok([scene.spin(bar)?.length(), scene.stretch(hinge)?]))?;
    let expected = (2.0 * G * 1.6 / (4.01 / 12.0 + 1.0)).sqrt();
    trial.within("top speed", greatest(path.iter().map(|it| it[0])), expected, 0.02, "rad/s");
    trial.small("widest gap", greatest(path.iter().map(|it| it[1])), REST, "m");
    Ok(())
}

/// The hinge is about Y, and the body may turn about X alone.
fn out_of_reach(trial: &Trial) -> Fallible {
    let upright = LockedAxes::ROTATION_Y | LockedAxes::ROTATION_Z;
    for locked in [upright, upright | LockedAxes::TRANSLATION_X | LockedAxes::TRANSLATION_Y] {
        let mut scene = space(trial)?;
        let mut bodies = Vec::new();
        for at in 0..8 {
            let (position, turn) = (up(10.0 * at as f32), Vec3::new(0.7, 0.3, -0.5) * at as f32);
            let body = dynamic(cuboid(1.0, 0.5, 2.0), position).locked_axes(locked);
            let body = scene.add_body(body.rotation(Quat::from_scaled_axis(turn)))?;
            let hinge = JointDef::hinge(body, Attachment::World, position + Vec3::ONE, Vec3::Y);
            let hinge = hinge.limits(0.5, 0.7);
            let spring = Motor::spring(0.4, Spring::new(6000.0, 300.0));
            scene.add_joint(if at % 2 == 0 { hinge } else { hinge.motor(spring) })?;
            bodies.push((body, position));
        }
        scene.run(1.0)?;
        let ways = bodies.iter().map(|&(body, start)| Ok(scene.position(body)?.distance(start)));
        let ways = ways.collect::<Fallible<Vec<_>>>()?;
        trial.small(format!("farthest move, with {locked:?}"), greatest(ways), REST, "m");
    }
    Ok(())
}

/// A crank of 1 m at the origin, a coupler of 3 m, and a rocker of 2 m at x = 3 m.
fn four_bar(trial: &Trial) -> Fallible {
    let foot = Vec3::X * 3.0;
    let knee = |angle: f32| {
        let pin = Quat::from_rotation_z(angle) * Vec3::X;
        let (along, reach) = (foot - pin).normalize_and_length();
        let ahead = (9.0 - 4.0 + reach * reach) / (2.0 * reach);
        pin + along * ahead + Vec3::Z.cross(along) * (9.0 - ahead * ahead).sqrt()
    };
    let mut scene = sleepless(trial)?;
    let ghost = |from, to| {
        let mut bar = bar(from, to, 0.2);
        bar.colliders[0].filter = Filter::new(1, 0);
        bar
    };
    let (_, hinges) = span(&mut scene, &[Vec3::ZERO, Vec3::X, knee(0.0), foot], ghost)?;
    scene.joint_mut(hinges[0])?.set_motor(Some(Motor::velocity(2.0, 1e4)))?;
    let errors = scene.trace(4.0, |scene| {
        Ok(scene.joint(hinges[2])?.frames()[1].position.distance(knee(scene.angle(hinges[0])?)))
    })?;
    trial.small("straying of the rocker's tip", greatest(errors), 0.02, "m");
    trial.within("angle of the crank", scene.angle(hinges[0])?, 8.0, 0.02, "rad");
    Ok(())
}

fn bridge(trial: &Trial) -> Fallible {
    let mut scene = sleepless(trial)?;
    let (bars, hinges) = planks(&mut scene, 9)?;
    scene.add_body(dynamic(cube(0.5), up(-0.68)).mass(40.0))?;
    for &bar in &bars {
        scene.body_mut(bar)?.set_linear_damping(3.0)?;
    }
    scene.run(5.0)?;
    let gaps = hinges.iter().map(|&hinge| scene.stretch(hinge)).collect::<Fallible<Vec<_>>>()?;
    trial.small("sum of the gaps", gaps.iter().sum(), 0.02, "m");

    // The moments on the first four planks about their last hinge cancel.
    let (lift, pivot) = (65.0 * G, scene.joint(hinges[4])?.frames()[0].position);
    let arms = bars[..4].iter().map(|&bar| Ok(pivot.x - scene.position(bar)?.x));
    let moment = lift * (pivot.x + 4.0) - 10.0 * G * arms.sum::<Fallible<f32>>()?;
    let force = scene.reaction(hinges[0])?.force;
    trial.within("lift of one end", force.y, lift, 0.03, "N");
    trial.within("pull of one end", force.x, moment / pivot.y, 0.03, "N");
    Ok(())
}

/// The weight's own moment of inertia is a 250th of that about the hinge.
fn crane(trial: &Trial) -> Fallible {
    let stall = 5.0 * G * 2.0;
    let cases = [
        ("holding", 0.0, 1.1, 0.0),
        ("lifting", 0.2, 2.0, 0.2),
        ("stalled", 0.2, 0.9, -0.1 * G / 2.0 * 0.5),
    ];
    for (name, speed, share, expected) in cases {
        let mut scene = sleepless(trial)?;
        let weight = scene.add_body(dynamic(sphere(0.2), Vec3::X * 2.0).mass(5.0))?;
        let def = JointDef::hinge(Attachment::World, weight, Vec3::ZERO, Vec3::Z);
        let hinge = scene.add_joint(def.motor(Motor::velocity(speed, share * stall)))?;
        scene.run(0.5)?;
        trial.near(
            format!("speed {name}"),
            scene.joint(hinge)?.angular_speed(),
            expected,
            0.02,
            "rad/s",
        );
        trial.small(format!("gap {name}"), scene.stretch(hinge)?, REST, "m");
    }
    Ok(())
}
