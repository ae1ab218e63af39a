//! Distance joints: rods and ropes.

use crate::scenarios::helpers::*;

scenarios! { "distance" in "distance.rs":
    Contract rod "A rod keeps its length whether it pulls or pushes, and leaves its ends free to turn.",
    Contract rope "A slack rope does nothing, and a taut one holds its length without a rebound.",
    Contract range "A distance stays between two limits.",
    Contract winch "A motor reels a load in at its speed, as far as the lower limit.",
    Fidelity snatch "Two bodies that snatch a rope taut go on with their shared momentum.",
    Fidelity string_of_beads "Eight beads on ropes swing without stretching them.",
}

fn bob(position: Vec3) -> BodyDef {
    dynamic(sphere(0.1), position).mass(2.0)
}

fn rod(trial: &Trial) -> Fallible {
    for (name, start) in
        [("hanging", Vec3::new(1.2, -1.6, 0.0)), ("toppling", Vec3::new(0.0, 1.92, 0.56))]
    {
        let mut scene = sleepless(trial)?;
        let bob = scene.add_body(bob(start).angular_velocity(Vec3::ONE))?;
        let rod = scene.add_joint(JointDef::rod(Attachment::World, bob, [Vec3::ZERO, start]))?;
        let path = scene.trace(2.0, |scene| scene.position(bob))?;
        let strays = path.iter().map(|point| (point.length() - 2.0).abs());
        trial.small(format!("stretch {name}"), greatest(strays), REST, "m");
        trial.near(
            format!("lowest point {name}"),
            least(path.iter().map(|it| it.y)),
            -2.0,
            REST,
            "m",
        );
        trial.near(format!("travel {name}"), scene.travel(rod)?, 2.0, REST, "m");
        trial.vector(format!("spin {name}"), scene.spin(bob)?, Vec3::ONE, 0.02, "rad/s");
    }
    Ok(())
}

fn rope(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let bob = scene.add_body(bob(up(1.0)))?;
    let rope =
        scene.add_joint(JointDef::rope(Attachment::World, bob, [Vec3::ZERO, up(1.0)], 2.0))?;
    scene.run(0.7)?;
    trial.within("speed while slack", -scene.velocity(bob)?.y, 0.7 * G, 0.005, "m/s");
    trial.small("tension while slack", scene.reaction(rope)?.force.length(), 0.01, "N");
    let lengths = scene.trace(1.0, |scene| scene.travel(rope))?;
    trial.near("greatest length", greatest(lengths.iter().copied()), 2.0, REST, "m");
    trial.near("least length once taut", least(lengths[6..].iter().copied()), 2.0, REST, "m");
    trial.vector("pull when taut", scene.reaction(rope)?.force, up(2.0 * G), 0.2, "N");

    scene.joint_mut(rope)?.set_limits(Some(Limits::new(0.0, 3.0)))?;
    scene.run(1.0)?;
    trial.near("height with a metre paid out", scene.position(bob)?.y, -3.0, REST, "m");
    Ok(())
}

fn range(trial: &Trial) -> Fallible {
    for (name, speed, stop) in [("outwards", 2.0, 3.0), ("inwards", -2.0, 1.0)] {
        let mut scene = space(trial)?;
        let bob = scene.add_body(bob(Vec3::Z * 2.0).linear_velocity(Vec3::Z * speed))?;
        let def = JointDef::distance(bob, Attachment::World, [Vec3::Z * 2.0, Vec3::ZERO]);
        let joint = scene.add_joint(def.limits(1.0, 3.0))?;
        scene.run(0.25)?;
        trial.near(format!("speed {name}"), scene.joint(joint)?.linear_speed(), speed, 0.01, "m/s");
        scene.run(0.5)?;
        trial.near(format!("stop {name}"), scene.position(bob)?.z, stop, REST, "m");
    }
    Ok(())
}

fn winch(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let bob = scene.add_body(bob(up(-3.0)))?;
    let def = JointDef::distance(Attachment::World, bob, [Vec3::ZERO, up(-3.0)]).limits(1.0, 5.0);
    scene.add_joint(def.motor(Motor::velocity(-1.0, 500.0)))?;
    scene.run(1.0)?;
    trial.vector("velocity", scene.velocity(bob)?, up(1.0), 0.01, "m/s");
    scene.run(1.5)?;
    trial.near("final height", scene.position(bob)?.y, -1.0, REST, "m");
    Ok(())
}

fn snatch(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    let towed = scene.add_body(bob(Vec3::ZERO).mass(6.0))?;
    let tug = scene.add_body(bob(Vec3::X).linear_velocity(Vec3::X * 8.0))?;
    scene.add_joint(JointDef::rope(towed, tug, [Vec3::ZERO, Vec3::X], 2.0))?;
    scene.run(0.5)?;
    for (name, body) in [("towed", towed), ("towing", tug)] {
        trial.vector(
            format!("velocity of the {name} body"),
            scene.velocity(body)?,
            Vec3::X * 2.0,
            0.05,
            "m/s",
        );
    }
    Ok(())
}

fn string_of_beads(trial: &Trial) -> Fallible {
    let mut scene = sleepless(trial)?;
    let (mut above, mut ropes) = (Attachment::World, Vec::new());
    for index in 0..8 {
        let ends = [index, index + 1].map(|at| Vec3::new(0.3, -0.4, 0.0) * at as f32);
        let bead = scene.add_body(bob(ends[1]))?;
        ropes.push(scene.add_joint(JointDef::rope(above, bead, ends, 0.5))?);
        above = bead.into();
    }
    let lengths = scene.trace(4.0, |scene| {
        ropes.iter().map(|&rope| scene.travel(rope)).collect::<Fallible<Vec<_>>>()
    })?;
    trial.near("longest rope", greatest(lengths.concat()), 0.5, REST, "m");
    Ok(())
}
