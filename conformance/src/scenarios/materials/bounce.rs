//! Restitution.

use crate::scenarios::helpers::*;

scenarios! { "bounce" in "bounce.rs":
    Contract restitution "A hit gives back the share e of its speed, wherever in a step it falls.",
    Contract mixing "Two restitutions mix by the earlier of their rules, or else by their average.",
    Contract threshold "Nothing bounces below the world's threshold, which is 1 m/s unless set.",
    Contract changed_while_running "A new restitution holds from the next hit on.",
    Fidelity first_peak "Dropped from h, a ball comes back to e² h.",
    Fidelity every_shape "A box and a capsule that land flat bounce as a ball does.",
    Fidelity gains_no_height "A perfectly elastic ball never rises above where it was dropped.",
    Fidelity comes_to_rest "A lively ball stops bouncing, and falls asleep.",
    Fidelity glancing "A smooth ball keeps its speed along the floor, and e of its speed into it.",
    Fidelity off_a_held_body "A light body that a joint or the floor holds sends a ball back as a fixed one does.",
    Fidelity on_a_stack "A ball that lands on a stack of light, lively plates gains no energy.",
    Fidelity of_a_hinged_rod "A hinged rod that swings into a post comes back at e times its spin.",
}

/// The fraction of its `speed` that a ball keeps when it hits a floor from `gap` away, without
/// gravity.
fn rebound(
    trial: &Trial,
    world: WorldDef,
    [under, over]: [Material; 2],
    speed: f32,
    gap: f32,
) -> Fallible<f32> {
    let mut scene = trial.scene(world.gravity(Vec3::ZERO).sleeping(false))?;
    scene.add_body(floor_of(under))?;
    let ball = dynamic(sphere(0.25).material(over), up(0.25 + gap)).linear_velocity(up(-speed));
    let ball = scene.add_body(ball)?;
    scene.run(gap / speed + 0.5)?;
    Ok(scene.velocity(ball)?.y / speed)
}

/// A body that is 0.5 m high, with its underside 2 m above a floor.
fn dropped(trial: &Trial, shape: ColliderDef, restitution: f32) -> Fallible<(Scene, BodyId)> {
    let material = Material::default().restitution(restitution);
    let mut scene = earth(trial)?;
    scene.add_body(floor_of(material))?;
    let body = scene.add_body(dynamic(shape.material(material), up(2.25)))?;
    let hops = move |t| 0.25 + bounce_height(2.0, restitution, t);
    scene.plot(format!("height at e = {restitution}"), "m", position_along(body, Vec3::Y), hops);
    Ok((scene, body))
}

/// The greatest height of its underside in the `seconds` after it first lands.
fn peak(scene: &mut Scene, body: BodyId, seconds: f32) -> Fallible<f32> {
    scene.await_impact()?;
    Ok(greatest(scene.trace(seconds, |scene| Ok(scene.position(body)?.y - 0.25))?))
}

fn restitution(trial: &Trial) -> Fallible {
    for restitution in [0.0, 0.5, 1.0] {
        for phase in [0.1, 0.5, 0.9] {
            let gap = 5.0 * DT * (3.0 + phase);
            let kept = rebound(trial, WorldDef::default(), [bouncy(restitution); 2], 5.0, gap)?;
            trial.near(
                format!("e = {restitution}, at {phase} of a step"),
                kept,
                restitution,
                0.02,
                "",
            );
        }
    }
    Ok(())
}

fn mixing(trial: &Trial) -> Fallible {
    for (name, rules, mix) in rule_pairs() {
        let materials = [(0.4, rules[0]), (0.8, rules[1])].map(|(value, rule)| {
            rule.map_or(bouncy(value), |rule| bouncy(value).restitution_rule(rule))
        });
        trial.near(
            name,
            rebound(trial, WorldDef::default(), materials, 5.0, 0.3)?,
            mix(0.4, 0.8),
            0.02,
            "",
        );
    }
    Ok(())
}

fn threshold(trial: &Trial) -> Fallible {
    let set = |threshold| WorldDef::default().bounce_threshold(threshold);
    let cases = [
        ("0.9 m/s by default", WorldDef::default(), 0.9, 0.0),
        ("1.1 m/s by default", WorldDef::default(), 1.1, 0.8),
        ("3.6 m/s against 4", set(4.0), 3.6, 0.0),
        ("4.4 m/s against 4", set(4.0), 4.4, 0.8),
        ("0.3 m/s against 0", set(0.0), 0.3, 0.8),
    ];
    for (name, world, speed, expected) in cases {
        trial.near(name, rebound(trial, world, [bouncy(0.8); 2], speed, 0.1)?, expected, 0.05, "");
    }
    Ok(())
}

fn changed_while_running(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    scene.add_body(floor())?;
    let ball = scene.add_body(dynamic(sphere(0.25), up(0.3)))?;
    for restitution in [0.0, 0.9, 0.3] {
        let material = bouncy(restitution).restitution_rule(MixRule::Maximum);
        scene.surface(ball)?.set_material(material)?;
        scene.body_mut(ball)?.set_position(up(0.3))?;
        scene.body_mut(ball)?.set_linear_velocity(up(-2.0))?;
        scene.run(0.25)?;
        trial.near(
            format!("e = {restitution}"),
            scene.velocity(ball)?.y / 2.0,
            restitution,
            0.02,
            "",
        );
    }
    Ok(())
}

/// The tolerance on a peak is 5 cm, a tenth of the ball.
fn first_peak(trial: &Trial) -> Fallible {
    for restitution in [0.3, 0.5, 0.8, 0.95] {
        let (mut scene, ball) = dropped(trial, sphere(0.25), restitution)?;
        let expected = 2.0 * restitution * restitution;
        trial.near(
            format!("peak at e = {restitution}"),
            peak(&mut scene, ball, 1.0)?,
            expected,
            0.05,
            "m",
        );
    }
    Ok(())
}

/// The first peak is at e² h.
fn every_shape(trial: &Trial) -> Fallible {
    for (name, shape) in each_shape(0.25) {
        let (mut scene, body) = dropped(trial, shape, 0.7)?;
        trial.near(format!("peak of a {name}"), peak(&mut scene, body, 0.6)?, 0.98, 0.05, "m");
        trial.small(format!("spin of a {name}"), scene.spin(body)?.length(), 0.2, "rad/s");
    }
    Ok(())
}

/// With e = 1, every peak is at h.
fn gains_no_height(trial: &Trial) -> Fallible {
    let (mut scene, ball) = dropped(trial, sphere(0.25), 1.0)?;
    trial.small("height gained in 20 s", (peak(&mut scene, ball, 18.0)? - 2.0).max(0.0), 0.02, "m");
    // Fifteen bounces that each lose 1% go unnoticed.
    trial.near("last peak", peak(&mut scene, ball, 1.0)?, 2.0, 0.3, "m");
    Ok(())
}

/// It lands at v = √(2 g h) after v / g, and each hop takes 2 v / g, until v is below 1 m/s.
fn comes_to_rest(trial: &Trial) -> Fallible {
    let (mut scene, ball) = dropped(trial, sphere(0.25), 0.6)?;
    let landing = (2.0 * G * 2.0).sqrt();
    let speeds = std::iter::successors(Some(landing), |speed| Some(0.6 * speed));
    let hops: f32 =
        speeds.take_while(|&speed| speed > 1.0).map(|speed| 2.0 * 0.6 * speed / G).sum();
    let expected = landing / G + hops + physics_api::SLEEP_TIME;
    trial.near("time until it sleeps", scene.settle()?, expected, 0.25, "s");
    trial.near("height", scene.position(ball)?.y, 0.25, REST, "m");
    Ok(())
}

/// Along the floor v stays, and into it v becomes −e v.
fn glancing(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    scene.add_body(floor_of(bouncy(0.6)).rotation(askew()))?;
    let ball = dynamic(sphere(0.25).material(bouncy(0.6)), askew() * up(1.0));
    let ball = scene.add_body(ball.linear_velocity(askew() * Vec3::new(8.0, -3.0, 1.0)))?;
    scene.run(0.5)?;
    trial.vector("velocity", scene.velocity(ball)?, askew() * Vec3::new(8.0, 1.8, 1.0), 0.1, "m/s");
    trial.small("spin", scene.spin(ball)?.length(), 0.05, "rad/s");
    Ok(())
}

/// What holds the plate takes the recoil, so the ball leaves at e v whatever their masses.
fn off_a_held_body(trial: &Trial) -> Fallible {
    let (speed, material) = (6.0, bouncy(0.6));
    let cases = [0.5, 2.0, 20.0].map(|mass| [0.1, 0.5, 0.9].map(|phase| (mass, phase)));
    for holder in ["the floor", "a weld", "a hinge's stop"] {
        let mut errors = Vec::new();
        for (mass, phase) in cases.into_iter().flatten() {
            let mut scene = earth(trial)?;
            let plate = dynamic(cuboid(1.0, 0.2, 1.0).material(material), up(0.1)).mass(mass);
            let plate = scene.add_body(plate)?;
            let hinge =
                JointDef::hinge(Attachment::World, plate, Vec3::new(-0.5, 0.1, 0.0), Vec3::Z);
            match holder {
                "the floor" => _ = scene.add_body(floor())?,
                "a weld" => _ = scene.add_joint(JointDef::fixed(Attachment::World, plate))?,
                _ => _ = scene.add_joint(hinge.limits(0.0, 1.0))?,
            }
            scene.run(0.25)?;

            let ball =
                dynamic(sphere(0.2).material(material), up(0.4 + speed * DT * (3.0 + phase)));
            let ball = ball.mass(5.0).gravity_scale(0.0).linear_velocity(up(-speed));
            let ball = scene.add_body(ball)?;
            scene.run(0.25)?;
            errors.push((scene.velocity(ball)?.y / speed - 0.6).abs());
        }
        trial.small(format!("error in e, on {holder}"), greatest(errors), 0.05, "");
    }
    Ok(())
}

/// With e < 1, every hit loses some of ½ m v² + m g y.
fn on_a_stack(trial: &Trial) -> Fallible {
    for plates in [2_u8, 3] {
        let (mut scene, material) = (earth(trial)?, bouncy(0.9));
        scene.add_body(floor_of(material))?;
        for level in 0..plates {
            let plate = cuboid(2.0, 0.3, 2.0).material(material);
            scene.add_body(dynamic(plate, up(0.15 + 0.3 * f32::from(level))).mass(2.0))?;
        }
        scene.add_body(
            dynamic(sphere(0.2).material(material), Vec3::new(0.1, 4.0, 0.0)).mass(5.0),
        )?;
        let energy = |scene: &Scene| {
            let lifted = scene.bodies().filter(|body| body.kind() == BodyKind::Dynamic);
            scene.kinetic_energy() + lifted.map(|it| it.mass() * G * it.position().y).sum::<f32>()
        };
        let first = energy(&scene);
        let most = greatest(scene.trace(3.0, |scene| Ok(energy(scene)))?);
        trial.small(
            format!("energy gained on {plates} plates"),
            (most / first - 1.0).max(0.0),
            0.01,
            "",
        );
    }
    Ok(())
}

/// The hinge leaves it one degree of freedom, so ω becomes −e ω wherever the post stands.
fn of_a_hinged_rod(trial: &Trial) -> Fallible {
    let (spin, material) = (5.0, bouncy(0.6));
    for arm in [0.5, 0.95] {
        let mut scene = space(trial)?;
        let rod = dynamic(cuboid(1.0, 0.1, 0.1).material(material), Vec3::X * 0.5);
        let rod =
            scene.add_body(rod.linear_velocity(up(0.5 * spin)).angular_velocity(Vec3::Z * spin))?;
        scene.add_joint(JointDef::hinge(Attachment::World, rod, Vec3::ZERO, Vec3::Z))?;
        let post = Quat::from_rotation_z(0.6) * Vec3::new(arm, 0.15, 0.0);
        scene.add_body(fixed(sphere(0.1).material(material), post))?;
        scene.run(0.3)?;
        trial.near(
            format!("e, with the post at {arm} m"),
            -scene.spin(rod)?.z / spin,
            0.6,
            0.05,
            "",
        );
    }
    Ok(())
}
