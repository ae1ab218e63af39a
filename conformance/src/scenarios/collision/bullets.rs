//! Bullets against bodies that move.

use crate::scenarios::helpers::*;

scenarios! { "bullets" in "bullets.rs":
    Contract head_on "Two bullets that meet at 100 m/s each hit, report it, and keep their momentum.",
    Contract crossing "Bullets whose paths cross hit only if they get there together.",
    Contract kinematic_plate "A bullet at 300 m/s stays before a moving plate or mesh, and reports the point.",
    Contract dynamic_plate "A bullet gives its momentum to a plate of 2 cm that flies or sleeps.",
    Contract tumbling "A bullet of any shape that hits a moving plate or mesh at a slant, corner first, stays before it.",
    Contract overtaken "A bullet at rest is not passed by a fast plate.",
    Contract into_a_heap "A bullet that starts among other bodies does not pass a moving plate.",
    Contract launched "A bullet that gets its speed within the step, from a force or a blow, does not pass a moving plate.",
    Contract swung_bat "A kinematic bat that turns up to a radian in a step strikes a bullet wherever that lies.",
    Contract rotor "A rotor that turns a radian in a step meets a bullet that flies through its plane.",
    Contract skimming "A bullet that skims the ground covers the distance that its velocity says.",
    Contract ricochet "A bullet between two walls leaves each where it hits it.",
    Contract skimming_card "A spinning card on a mesh covers the distance that its velocity says.",
    Fidelity tossed_pencil "So does a pencil that is tossed on a floor, and spins about its length.",
    Contract rattle "A fast ball stays in a small box with thin walls, and gains no spin.",
    Contract made_a_bullet "A live body can be made a bullet.",
}

fn bullet(radius: f32, position: Vec3, velocity: Vec3) -> BodyDef {
    dynamic(sphere(radius), position).linear_velocity(velocity).mass(1.0).bullet(true)
}

fn plate() -> ColliderDef {
    cuboid(4.0, 0.02, 4.0)
}

/// Whether `upper` is above `lower` after each step of a tenth of a second, having hit something.
fn stays_above(scene: &mut Scene, upper: BodyId, lower: BodyId) -> Fallible<bool> {
    let leads =
        scene.trace(0.1, |scene| Ok(scene.position(upper)?.y - scene.position(lower)?.y))?;
    Ok(least(leads) > 0.0 && scene.log().contact_sequence().starts_with('B'))
}

fn head_on(trial: &Trial) -> Fallible {
    for distance in [2.0, 2.6, 3.2] {
        let mut scene = space(trial)?;
        let upper = scene.add_body(bullet(0.1, up(distance), up(-100.0)))?;
        let lower = scene.add_body(bullet(0.1, up(-distance), up(100.0)))?;
        let impact = scene.await_impact()?;
        let from = format!("from {distance} m");
        trial.vector(format!("point {from}"), impact.point, Vec3::ZERO, 0.05, "m");
        trial.within(format!("approach {from}"), impact.approach_speed, 200.0, 0.02, "m/s");
        trial.holds(format!("they do not pass {from}"), stays_above(&mut scene, upper, lower)?);
        trial.small(format!("momentum {from}"), scene.momentum().length(), 0.01, "N·s");
        trial.small(format!("speed left {from}"), scene.velocity(upper)?.length(), 2.0, "m/s");
    }
    Ok(())
}

fn crossing(trial: &Trial) -> Fallible {
    for (timing, lag, hits) in [("together", 0.0, true), ("0.5 m apart", 0.5, false)] {
        let mut scene = space(trial)?;
        let first = scene.add_body(bullet(0.1, Vec3::X * -2.4, Vec3::X * 100.0))?;
        scene.add_body(bullet(0.1, Vec3::Z * (-2.4 - lag), Vec3::Z * 100.0))?;
        scene.run(0.1)?;
        trial.equal(format!("a hit {timing}"), !scene.log().contacts.is_empty(), hits);
        let expected = if hits { Vec3::new(50.0, 0.0, 50.0) } else { Vec3::X * 100.0 };
        trial.vector(format!("velocity {timing}"), scene.velocity(first)?, expected, 3.0, "m/s");
    }
    Ok(())
}

fn kinematic_plate(trial: &Trial) -> Fallible {
    let mesh = Terrain::new(4, 1.0, |_, _| 0.01).mesh()?;
    let motions = [("rising", up(10.0)), ("sinking", up(-10.0)), ("passing", Vec3::X * 10.0)];
    for (name, shape) in [("plate", plate()), ("mesh", mesh)] {
        for (motion, velocity) in motions {
            let mut scene = space(trial)?;
            let plate = kinematic(shape.clone(), Vec3::ZERO).linear_velocity(velocity);
            let plate = scene.add_body(plate)?;
            let shot = scene.add_body(bullet(0.05, Vec3::new(0.1, 7.0, 0.3), up(-300.0)))?;
            let point = scene.await_impact()?.point;
            let target = Vec3::new(0.1, 0.01 + velocity.y * 6.94 / (300.0 + velocity.y), 0.3);
            // The plate carries the point along for the rest of the step.
            trial.vector(format!("point on a {motion} {name}"), point, target, 10.0 * DT, "m");
            trial.holds(
                format!("a {motion} {name} stops it"),
                stays_above(&mut scene, shot, plate)?,
            );
        }
    }
    Ok(())
}

/// They go on together, at (m₁ v₁ + m₂ v₂) / (m₁ + m₂).
fn dynamic_plate(trial: &Trial) -> Fallible {
    for (name, shape) in each_solid(0.05) {
        for (state, speed, wait) in [("flying", 10.0, 0.0), ("sleeping", 0.0, 1.0)] {
            let mut scene = trial.scene(WorldDef::default().gravity(Vec3::ZERO))?;
            let plate = dynamic(plate(), Vec3::ZERO).mass(19.0).linear_velocity(up(speed));
            let plate = scene.add_body(plate)?;
            scene.run(wait)?;
            let shot = dynamic(shape.clone(), up(7.0)).mass(1.0).linear_velocity(up(-300.0));
            let shot = scene.add_body(shot.bullet(true))?;
            let pair = format!("{state} plate hit by a {name}");
            trial.holds(format!("a {pair} stops it"), stays_above(&mut scene, shot, plate)?);
            let (measured, shared) = (scene.velocity(plate)?.y, (19.0 * speed - 300.0) / 20.0);
            trial.near(format!("speed of a {pair}"), measured, shared, 0.75, "m/s");
        }
    }
    Ok(())
}

fn tumbling(trial: &Trial) -> Fallible {
    let wide = cuboid(40.0, 0.02, 40.0);
    let targets = [
        ("dynamic plate", dynamic(wide.clone(), Vec3::ZERO)),
        ("kinematic plate", kinematic(wide, Vec3::ZERO)),
        ("mesh", kinematic(Terrain::new(40, 1.0, |_, _| 0.0).mesh()?, Vec3::ZERO)),
    ];
    for (target_name, target) in targets {
        for (name, shape) in each_solid(0.05) {
            let mut stopped = 0;
            for (phase, turn) in [(0.02, askew()), (0.3, askew().inverse()), (0.8, askew())] {
                let mut scene = space(trial)?;
                let plate = scene.add_body(target.clone().linear_velocity(up(5.0)))?;
                let shot = dynamic(shape.clone(), up(305.0 * DT * (1.0 + phase))).rotation(turn);
                let shot = shot.linear_velocity(Vec3::new(30.0, -300.0, 0.0)).bullet(true);
                let shot = scene.add_body(shot)?;
                stopped += usize::from(stays_above(&mut scene, shot, plate)?);
            }
            trial.count(format!("shots of a {name} stopped by a {target_name}"), stopped, 3);
        }
    }
    Ok(())
}

fn overtaken(trial: &Trial) -> Fallible {
    for (name, kind) in [("kinematic", BodyKind::Kinematic), ("dynamic", BodyKind::Dynamic)] {
        let mut scene = space(trial)?;
        let ball = scene.add_body(bullet(0.05, Vec3::ZERO, Vec3::ZERO))?;
        let bat = BodyDef::new(kind).collider(plate()).position(up(-2.5));
        let bat = scene.add_body(bat.linear_velocity(up(100.0)))?;
        trial.holds(format!("a {name} plate takes it along"), stays_above(&mut scene, ball, bat)?);
    }
    Ok(())
}

fn into_a_heap(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    let shot = scene.add_body(bullet(0.05, up(2.0), Vec3::ZERO))?;
    for side in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z] {
        scene.add_body(dynamic(sphere(0.05).friction(0.0), up(2.0) + side * 0.0995))?;
    }
    let plate = scene.add_body(dynamic(plate(), Vec3::ZERO).linear_velocity(Vec3::X))?;
    scene.run(0.05)?;
    scene.body_mut(shot)?.set_linear_velocity(up(-300.0))?;
    trial.holds("the plate stops it", stays_above(&mut scene, shot, plate)?);
    Ok(())
}

fn launched(trial: &Trial) -> Fallible {
    for cause in ["force", "blow"] {
        let mut scene = space(trial)?;
        let plate = scene.add_body(dynamic(plate(), Vec3::ZERO).linear_velocity(Vec3::X))?;
        let shot = scene.add_body(bullet(0.05, up(0.3), Vec3::ZERO))?;
        scene.step(DT)?;
        if cause == "force" {
            scene.body_mut(shot)?.apply_force(up(-100.0 / DT))?;
        } else {
            scene.add_body(bullet(0.05, up(0.6), up(-100.0)))?;
        }
        trial
            .holds(format!("it is stopped after a {cause}"), stays_above(&mut scene, shot, plate)?);
    }
    Ok(())
}

fn made_a_bullet(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    let plate = scene.add_body(dynamic(plate(), Vec3::ZERO).linear_velocity(Vec3::Y))?;
    let shot = scene.add_body(bullet(0.05, up(12.0), up(-300.0)).bullet(false))?;
    scene.step(DT)?;
    scene.body_mut(shot)?.set_bullet(true)?;
    trial.holds("the plate stops it", stays_above(&mut scene, shot, plate)?);
    Ok(())
}

/// A ball that is 0.9 m out leaves about as fast as the bat moves there, or faster.
fn swung_bat(trial: &Trial) -> Fallible {
    for spin in [10.0, 30.0, 60.0] {
        let mut struck = 0;
        for bearing in (0..10_u8).map(|it| 0.1 + 0.11 * f32::from(it)) {
            let mut scene = trial.scene(WorldDef::default().gravity(Vec3::ZERO))?;
            let bat = kinematic(cuboid(1.0, 0.06, 0.3).position(Vec3::X * 0.5), Vec3::ZERO);
            let bat = scene.add_body(bat.center_of_mass(Vec3::ZERO))?;
            let place = Quat::from_rotation_z(bearing) * Vec3::new(0.9, 0.067, 0.0);
            let ball = scene.add_body(bullet(0.037, place, Vec3::ZERO))?;
            // Some balls have fallen asleep.
            scene.run(bearing)?;
            scene.body_mut(bat)?.set_angular_velocity(Vec3::Z * spin)?;
            scene.run(2.0 / spin + DT)?;
            struck += usize::from(scene.body(ball)?.linear_velocity().length() > 0.7 * 0.9 * spin);
        }
        trial.count(format!("balls struck at {spin} rad/s"), struck, 10);
    }
    Ok(())
}

fn rotor(trial: &Trial) -> Fallible {
    const SPIN: f32 = 60.0;
    for speed in [50.0, 200.0] {
        let mut struck = 0;
        for part in (0..10_u8).map(|it| 0.05 + 0.1 * f32::from(it)) {
            let mut scene = space(trial)?;
            scene.add_body(
                kinematic(capsule(0.03, 2.0), Vec3::ZERO).angular_velocity(Vec3::Z * SPIN),
            )?;
            let time = (2.0 + part) * DT;
            let turn = Quat::from_rotation_z(SPIN * time);
            let velocity = turn * Vec3::new(1.5, 0.0, 1.0).normalize() * speed;
            let ball = scene.add_body(bullet(0.015, turn * up(0.6) - velocity * time, velocity))?;
            scene.run(5.0 * DT)?;
            struck += usize::from(scene.body(ball)?.linear_velocity().distance(velocity) > 1.0);
        }
        trial.count(format!("bullets met at {speed} m/s"), struck, 10);
    }
    Ok(())
}

fn tossed_pencil(trial: &Trial) -> Fallible {
    let (mut random, mut fractions) = (fastrand::Rng::with_seed(1), Vec::new());
    let mut vector = || Vec3::from([(); 3].map(|()| random.f32() - 0.5));
    for _ in 0..16 {
        let mut scene = sleepless(trial)?;
        scene.add_body(floor())?;
        let pencil = dynamic(cylinder(0.004, 0.18), up(0.7))
            .rotation(Quat::from_scaled_axis(6.0 * vector()));
        let pencil =
            scene.add_body(pencil.linear_velocity((vector() - up(0.3)).normalize() * 5.0))?;
        let (mut covered, mut due) = (0.0, 0.0);
        for _ in 0..90 {
            let start = scene.position(pencil)?;
            scene.run(DT)?;
            covered += (scene.position(pencil)? - start).with_y(0.0).length();
            due += scene.body(pencil)?.linear_velocity().with_y(0.0).length() * DT;
        }
        fractions.push(covered / due);
    }
    // The step of a hit may still be cut short.
    trial.small("greatest shortfall", (1.0 - least(fractions)).max(0.0), 0.1, "");
    Ok(())
}

/// Without friction, the ground takes only the downward part of the velocity.
fn skimming(trial: &Trial) -> Fallible {
    for (name, ground) in each_ground()? {
        for (shape, solid) in [("cube", cube(0.2)), ("drum", cylinder(0.1, 0.2))] {
            let mut scene = space(trial)?;
            scene.add_body(fixed(ground.clone().friction(0.0), Vec3::ZERO))?;
            let body = dynamic(solid.friction(0.0), Vec3::new(-9.0, 0.12, 0.3)).bullet(true);
            let body = scene.add_body(body.linear_velocity(Vec3::new(360.0, -1.8, 0.0)))?;
            scene.run(3.0 * DT)?;
            trial.near(
                format!("end of a {shape} on a {name}"),
                scene.position(body)?.x,
                9.0,
                0.05,
                "m",
            );
        }
    }
    Ok(())
}

/// At 45° between walls that leave it 2 m, it hits them at `x = 1, 3, 5, …`.
fn ricochet(trial: &Trial) -> Fallible {
    for speed in [30.0, 100.0, 240.0] {
        let mut scene = space(trial)?;
        for z in [-1.2, 1.2] {
            scene.add_body(fixed(cuboid(100.0, 2.0, 0.2).material(bouncy(1.0)), Vec3::Z * z))?;
        }
        let ball = dynamic(sphere(0.1).material(bouncy(1.0)), Vec3::ZERO).bullet(true);
        let ball = scene.add_body(ball.linear_velocity(Vec3::new(speed, 0.0, speed)))?;
        let errors = scene.trace(8.0 / speed + DT, |scene| {
            let Vec3 { x, z, .. } = scene.position(ball)?;
            Ok((z - (((x + 3.0) % 4.0 - 2.0).abs() - 1.0)).abs())
        })?;
        trial.small(format!("distance off its zigzag at {speed} m/s"), greatest(errors), 0.5, "m");
    }
    Ok(())
}

/// Without friction, every push on a ball goes through its centre.
fn rattle(trial: &Trial) -> Fallible {
    for velocity in [Vec3::new(-13.6, -12.1, 6.0), Vec3::new(25.0, 3.0, -1.0)] {
        let mut scene = sleepless(trial)?;
        let material = bouncy(1.0).friction(0.0);
        for outward in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
            let wall = ColliderDef::new(Shape::cuboid(0.25 - 0.247 * outward.abs()));
            scene.add_body(fixed(wall.material(material), outward * 0.11))?;
        }
        let ball = dynamic(sphere(0.022).material(material), Vec3::ZERO);
        let ball = scene.add_body(ball.linear_velocity(velocity))?;
        let offsets = scene.trace(3.0, |scene| Ok(scene.position(ball)?.abs().max_element()))?;
        let (speed, spin) = (velocity.length(), scene.body(ball)?.angular_velocity().length());
        let escape = (greatest(offsets) - 0.11).max(0.0);
        trial.small(format!("distance outside at {speed:.0} m/s"), escape, 0.001, "m");
        trial.small(format!("speed of its surface at {speed:.0} m/s"), 0.022 * spin, 0.1, "m/s");
    }
    Ok(())
}

fn skimming_card(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    scene.add_body(fixed(Terrain::flat().mesh()?.friction(0.0), Vec3::ZERO))?;
    let card = dynamic(cuboid(0.3, 0.004, 0.2).friction(0.0), Vec3::new(-9.0, 0.002, 0.3));
    let card = scene.add_body(card.linear_velocity(Vec3::X * 60.0).angular_velocity(up(8.0)))?;
    scene.run(0.3)?;
    trial.near("end", scene.position(card)?.x, 9.0, 0.05, "m");
    Ok(())
}
