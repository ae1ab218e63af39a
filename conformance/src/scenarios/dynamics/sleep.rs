//! Falling asleep.

use physics_api::{SLEEP_SPEED, SLEEP_TIME};

use crate::scenarios::helpers::*;

scenarios! { "sleep" in "sleep.rs":
    Contract threshold "A body sleeps after 0.5 s in which no point of it moved at 5 cm/s.",
    Contract stillness "A sleeping body is exactly still, and its sleep and waking are events.",
    Contract rolling "A rolling body whose spin is damped comes to rest, and sleeps.",
    Fidelity heap "Small bars that fall into a heap come to lie still.",
    Contract islands "Bodies that touch or are jointed sleep as one, and a shared floor links nothing.",
    Contract parted_islands "Bodies that have parted sleep apart.",
    Contract forbidden "A world or a body can forbid sleep, and such a body keeps its island awake.",
    Contract passive_forces "Passive forces let a body sleep, and ordinary ones keep it awake.",
    Contract motors "A running motor keeps its island awake, however slow; a brake does not.",
}

fn threshold(trial: &Trial) -> Fallible {
    // Spin counts by the speed that it gives the surface.
    let motions = [("drifting", Vec3::X, Vec3::ZERO), ("spinning", Vec3::ZERO, Vec3::Y / 2.0)];
    for (name, linear, angular) in motions {
        let mut scene = trial.scene(WorldDef::default().gravity(Vec3::ZERO))?;
        let [slow, quick] = [0.9, 1.1].map(|share| {
            let ball = dynamic(sphere(2.0), up(100.0 * share))
                .linear_velocity(linear * share * SLEEP_SPEED);
            scene.add_body(ball.angular_velocity(angular * share * SLEEP_SPEED))
        });
        let (slow, quick) = (slow?, quick?);
        let time = scene
            .run_until("the slow ball sleeps", 2.0, |scene| Ok(scene.body(slow)?.is_sleeping()))?;
        trial.near(
            format!("time until it sleeps, {name} just below"),
            time,
            SLEEP_TIME,
            2.5 * DT,
            "s",
        );
        scene.run(2.0)?;
        trial
            .holds(format!("it stays awake, {name} just above"), !scene.body(quick)?.is_sleeping());
    }
    Ok(())
}

fn stillness(trial: &Trial) -> Fallible {
    use BodyEventKind::{FellAsleep, Woke};
    let mut scene = earth(trial)?;
    scene.add_body(floor())?;
    let cube = scene.add_body(block(up(0.1)).user_data(7))?;
    scene.settle()?;
    let event = scene.body_events().first().map(|event| (event.kind, event.body, event.user_data));
    trial.equal("the step that it sleeps in says so", event, Some((FellAsleep, cube, 7)));
    let state = scene.state_bits();
    scene.run(1.0)?;
    trial.holds("it keeps every bit", scene.state_bits() == state);
    trial.small("energy", scene.kinetic_energy(), 0.0, "J");

    scene.body_mut(cube)?.wake();
    trial.near("time until it sleeps again", scene.settle()?, SLEEP_TIME, 2.5 * DT, "s");
    trial.equal("its events", scene.log().events_of(cube), vec![FellAsleep, Woke, FellAsleep]);
    Ok(())
}

fn rolling(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    scene.add_body(floor())?;
    let mut bodies = Vec::new();
    for ((name, shape), at) in each_shape(0.1).into_iter().zip(0_u8..) {
        let def = dynamic(shape, Vec3::new(at.into(), 0.1, 0.0)).angular_damping(5.0);
        bodies.push((name, scene.add_body(def.linear_velocity(Vec3::Z * 0.3))?));
    }
    scene.run(4.0)?;
    for (name, body) in bodies {
        trial.holds(format!("a {name} sleeps"), scene.body(body)?.is_sleeping());
    }
    Ok(())
}

fn heap(trial: &Trial) -> Fallible {
    let (random, mut creeps) = (&mut fastrand::Rng::with_seed(1), Vec::new());
    for _ in 0..3 {
        let mut scene = earth(trial)?;
        scene.add_body(floor())?;
        let bars = (1..=20_u8).map(|level| {
            let rotation = Quat::from_array([(); 4].map(|()| random.f32() - 0.5)).normalize();
            let bar = dynamic(cuboid(0.12, 0.01, 0.04), up(0.13 * f32::from(level)));
            scene.add_body(bar.rotation(rotation))
        });
        let bars = bars.collect::<Result<Vec<_>, _>>()?;
        let mut positions_after = |seconds| -> Fallible<Vec<Vec3>> {
            scene.run(seconds)?;
            bars.iter().map(|&bar| scene.position(bar)).collect()
        };
        let (before, after) = (positions_after(5.0)?, positions_after(2.0)?);
        creeps.extend(before.iter().zip(after).map(|(before, after)| before.distance(after)));
    }
    trial.small("creep in 2 s", greatest(creeps), 0.002, "m");
    Ok(())
}

fn islands(trial: &Trial) -> Fallible {
    for link in ["touching", "jointed"] {
        let mut scene = earth(trial)?;
        scene.add_body(floor())?;
        let loner = scene.add_body(block(Vec3::X * 5.0))?;
        let base = scene.add_body(block(Vec3::ZERO))?;
        // It spins without friction, and so disturbs nothing.
        let slick = friction(0.0).friction_rule(MixRule::Minimum);
        let seat = up(if link == "touching" { 1.25 } else { 2.0 });
        let top = dynamic(sphere(0.25).material(slick), seat).mass(1.0).angular_velocity(up(5.0));
        let top = scene.add_body(top)?;
        if link == "jointed" {
            scene.add_joint(JointDef::ball(base, top, seat))?;
        }
        scene.run(1.5)?;
        trial.holds(
            format!("a loner sleeps beside {link} bodies"),
            scene.body(loner)?.is_sleeping(),
        );
        trial.count(format!("sleepers while one {link} body spins"), scene.sleepers(), 1);

        scene.body_mut(top)?.set_angular_velocity(Vec3::ZERO)?;
        scene.settle()?;
        trial.count(format!("{link} bodies that sleep in one step"), scene.body_events().len(), 2);
        scene.body_mut(base)?.wake();
        scene.step(DT)?;
        trial.count(format!("sleepers when one {link} body is woken"), scene.sleepers(), 1);
    }
    Ok(())
}

fn parted_islands(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    scene.add_body(floor())?;
    let base = scene.add_body(block(Vec3::ZERO))?;
    let rider = scene.add_body(block(up(1.0)).can_sleep(false))?;
    let partner = scene.add_body(block(Vec3::X * 2.0))?;
    let joint = scene.add_joint(JointDef::ball(rider, partner, Vec3::X))?;
    scene.run(1.0)?;
    scene.remove_joint(joint)?;
    scene.run(1.5)?;
    trial.holds("one sleeps when its joint is gone", scene.body(partner)?.is_sleeping());
    scene.body_mut(rider)?.set_position(Vec3::new(-5.0, 0.5, 0.0))?;
    scene.run(1.5)?;
    trial.holds("one sleeps when its rider is gone", scene.body(base)?.is_sleeping());
    Ok(())
}

fn forbidden(trial: &Trial) -> Fallible {
    let mut scene = sleepless(trial)?;
    scene.add_body(floor())?;
    scene.add_body(block(Vec3::ZERO))?;
    scene.run(2.0)?;
    trial.count("sleep events in a world that forbids it", scene.log().bodies.len(), 0);

    let mut scene = earth(trial)?;
    scene.add_body(floor())?;
    scene.add_body(block(Vec3::ZERO))?;
    let top = scene.add_body(block(up(1.0)).can_sleep(false))?;
    scene.run(2.0)?;
    trial.count("sleep events with a body that forbids it", scene.log().bodies.len(), 0);
    scene.body_mut(top)?.set_can_sleep(true)?;
    scene.run(1.0)?;
    trial.count("sleepers once it allows it", scene.sleepers(), 2);
    scene.body_mut(top)?.set_can_sleep(false)?;
    scene.run(1.0)?;
    trial.count("sleepers once it forbids it again", scene.sleepers(), 0);
    Ok(())
}

/// Two crates float on forces that bear their weight.
fn passive_forces(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let [passive, ordinary] = [0.0, 5.0].map(|x| scene.add_body(block(Vec3::X * x)));
    let (passive, ordinary) = (passive?, ordinary?);
    for _ in 0..120 {
        scene.body_mut(passive)?.apply_passive_force(up(10.0 * G))?;
        scene.body_mut(ordinary)?.apply_force(up(10.0 * G))?;
        scene.step(DT)?;
    }
    trial.equal(
        "the passive one sleeps for good",
        scene.log().events_of(passive),
        vec![BodyEventKind::FellAsleep],
    );
    trial.equal("the other never does", scene.log().events_of(ordinary), vec![]);
    trial.vector("position of the sleeper", scene.position(passive)?, up(0.5), 1e-3, "m");

    scene.body_mut(passive)?.wake();
    scene.step(DT)?;
    trial.vector(
        "velocity when woken without it",
        scene.velocity(passive)?,
        up(-G * DT),
        1e-3,
        "m/s",
    );
    Ok(())
}

fn motors(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let hand = scene.add_body(dynamic(sphere(0.5), Vec3::ZERO).mass(1.0))?;
    let hinge = JointDef::hinge(Attachment::World, hand, Vec3::ZERO, Vec3::Z);
    let hinge = scene.add_joint(hinge.motor(Motor::velocity(0.02, 10.0)))?;
    scene.run(3.0)?;
    trial.count("sleep events while it runs", scene.log().bodies.len(), 0);
    trial.within("angle", scene.angle(hinge)?, 0.06, 0.02, "rad");
    scene.joint_mut(hinge)?.set_motor(Some(Motor::velocity(0.0, 10.0)))?;
    scene.run(1.0)?;
    trial.count("sleepers while it brakes", scene.sleepers(), 1);
    Ok(())
}
