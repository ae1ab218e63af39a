//! The reaction forces of joints, and their breaking.

use crate::scenarios::helpers::*;

scenarios! { "reactions" in "reactions.rs":
    Contract hanging "Every kind of joint reports the weight that it holds, on its second side, also asleep.",
    Contract cantilever "A weld, a stop, a brake and a spring report the moment m g L.",
    Contract chain "Each joint of a chain bears what hangs below it.",
    Contract blow "A blow shows as its impulse over the step.",
    Contract breaking_load "A joint holds below its breaking force or torque, and breaks above it.",
    Contract breaking_event "A break is one event that names the joint, which is gone, and what hung from it falls.",
    Fidelity whirling "A rod reports the centripetal force m v² / r.",
    Fidelity shared_load "Two ropes, and the two ends of a beam, share a load as statics says.",
    Fidelity shared_blow "Two rods share a blow.",
}

fn weight(position: Vec3) -> BodyDef {
    dynamic(cube(0.4), position).mass(10.0)
}

fn hanging(trial: &Trial) -> Fallible {
    type Hang = fn(Attachment, Attachment, [Vec3; 2]) -> JointDef;
    let joints: [(&str, Hang); 7] = [
        ("weld", |one, other, _| JointDef::fixed(one, other)),
        ("ball", |one, other, _| JointDef::ball(one, other, Vec3::ZERO)),
        ("hinge", |one, other, _| {
            JointDef::hinge(one, other, Vec3::ZERO, Vec3::new(1.0, 0.0, 2.0))
        }),
        ("slider", |one, other, _| {
            JointDef::slider(one, other, Vec3::ZERO, Vec3::Y).limits(-0.01, 0.01)
        }),
        ("rod", JointDef::rod),
        ("rope", |one, other, ends| JointDef::rope(one, other, ends, 1.0)),
        ("spring", |one, other, ends| {
            JointDef::distance(one, other, ends).spring(1.0, Spring::frequency(4.0, 1.0))
        }),
    ];
    for (name, hang) in joints {
        for (case, holder, sign) in [JOINT_SIDES[0], JOINT_SIDES[3]] {
            let mut scene = earth(trial)?;
            let lamp = scene.add_body(weight(up(-1.0)))?;
            let [first, second] = scene.sides(holder, lamp, sign)?;
            let ends = if sign > 0.0 { [Vec3::ZERO, up(-1.0)] } else { [up(-1.0), Vec3::ZERO] };
            let joint = scene.add_joint(hang(first, second, ends))?;
            trial.equal(
                format!("force of a new {name} {case}"),
                scene.reaction(joint)?.force,
                Vec3::ZERO,
            );
            scene.settle()?;
            scene.run(0.1)?;
            trial.vector(
                format!("force of a {name} {case}"),
                scene.reaction(joint)?.force,
                up(10.0 * G * sign),
                1.0,
                "N",
            );
        }
    }
    Ok(())
}

fn beam() -> BodyDef {
    dynamic(cuboid(2.0, 0.3, 0.3).position(Vec3::X), Vec3::ZERO).mass(10.0)
}

fn cantilever(trial: &Trial) -> Fallible {
    type Hold = fn(JointDef) -> JointDef;
    let holds: [(&str, Hold); 5] = [
        ("weld", |def| JointDef::fixed(def.attachments[0], def.attachments[1])),
        ("stop", |def| def.limits(0.0, 1.0)),
        ("brake", |def| def.motor(Motor::velocity(0.0, 200.0))),
        ("stalled motor", |def| def.limits(-1.0, 0.0).motor(Motor::velocity(1.0, 200.0))),
        ("spring", |def| def.spring(0.0, Spring::new(2e4, 1000.0))),
    ];
    for (name, hold) in holds {
        let mut scene = sleepless(trial)?;
        let beam = scene.add_body(beam())?;
        let joint =
            scene.add_joint(hold(JointDef::hinge(Attachment::World, beam, Vec3::ZERO, Vec3::Z)))?;
        scene.run(1.0)?;
        let Wrench { force, torque } = scene.reaction(joint)?;
        trial.vector(format!("force of a {name}"), force, up(10.0 * G), 2.0, "N");
        trial.vector(format!("torque of a {name}"), torque, Vec3::Z * 10.0 * G, 2.0, "N·m");
        trial.near(
            format!("height of the tip on a {name}"),
            (scene.rotation(beam)? * Vec3::X * 2.0).y,
            0.0,
            0.02,
            "m",
        );
    }
    Ok(())
}

fn chain(trial: &Trial) -> Fallible {
    let mut scene = sleepless(trial)?;
    let (mut above, mut joints) = (Attachment::World, Vec::new());
    for top in [0.0, -1.0, -2.0, -3.0] {
        let link = scene.add_body(weight(up(top - 0.5)))?;
        joints.push(scene.add_joint(JointDef::ball(above, link, up(top)))?);
        above = link.into();
    }
    scene.run(1.0)?;
    for (joint, links) in joints.into_iter().zip([4.0, 3.0, 2.0, 1.0]) {
        trial.within(
            format!("force above {links} links"),
            scene.reaction(joint)?.force.y,
            links * 10.0 * G,
            0.02,
            "N",
        );
    }
    Ok(())
}

fn blow(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    let beam = scene.add_body(beam())?;
    let joint = scene.add_joint(JointDef::fixed(Attachment::World, beam))?;
    scene.run(0.1)?;
    scene.body_mut(beam)?.apply_impulse_at(up(-2.0), Vec3::X * 2.0)?;
    scene.step(DT)?;
    let Wrench { force, torque } = scene.reaction(joint)?;
    trial.vector("impulse", force * DT, up(2.0), 0.1, "N·s");
    trial.vector("angular impulse", torque * DT, Vec3::Z * 4.0, 0.2, "N·m·s");
    scene.run(0.25)?;
    trial.small("force afterwards", scene.reaction(joint)?.force.length(), 1.0, "N");
    Ok(())
}

fn breaking_load(trial: &Trial) -> Fallible {
    for name in ["force", "torque"] {
        let mut scene = space(trial)?;
        let beam = scene.add_body(beam())?;
        let def = JointDef::fixed(Attachment::World, beam);
        scene.add_joint(if name == "force" {
            def.break_force(500.0)
        } else {
            def.break_torque(1000.0)
        })?;
        let mut load = 0.0;
        scene.run_until("it breaks", 3.0, |scene| {
            let broke = !scene.joint_events().is_empty();
            load += if broke { 0.0 } else { 5.0 };
            scene.body_mut(beam)?.apply_force_at(up(-load), Vec3::X * 2.0)?;
            Ok(broke)
        })?;
        trial.within(format!("load that breaks it by {name}"), load, 500.0, 0.02, "N");
    }
    Ok(())
}

fn breaking_event(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let lamp = scene.add_body(weight(up(-1.0)))?;
    let def = JointDef::rod(Attachment::World, lamp, [Vec3::ZERO, up(-1.0)]);
    let joint = scene.add_joint(def.break_force(12.0 * G).user_data(7))?;
    scene.settle()?;
    trial.count("events while it holds", scene.log().joints.len(), 0);

    scene.joint_mut(joint)?.set_break_force(Some(8.0 * G))?;
    scene.step(DT)?;
    let event = *scene.joint_events().first().ok_or("the weakened joint did not break")?;
    trial.equal("kind", event.kind, JointEventKind::Broke);
    trial.equal("joint", (event.joint, event.user_data), (joint, 7));
    trial.equal("sides", event.attachments, [Attachment::World, lamp.into()]);
    trial.vector("force that broke it", event.reaction.force, up(10.0 * G), 2.0, "N");
    trial.holds("it is gone", scene.joint(joint).is_err() && scene.body(lamp)?.joints().is_empty());
    scene.run(0.5)?;
    trial.count("events in all", scene.log().joints.len(), 1);
    trial.within("speed of the lamp", -scene.velocity(lamp)?.y, 0.5 * G, 0.01, "m/s");
    Ok(())
}

fn whirling(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    let stone = scene.add_body(weight(Vec3::X * 2.0).linear_velocity(up(4.0)))?;
    let rod =
        scene.add_joint(JointDef::rod(Attachment::World, stone, [Vec3::ZERO, Vec3::X * 2.0]))?;
    scene.run(0.5)?;
    let inwards = -scene.position(stone)?.normalize();
    trial.within("force", scene.reaction(rod)?.force.dot(inwards), 10.0 * 16.0 / 2.0, 0.03, "N");
    Ok(())
}

fn shared_load(trial: &Trial) -> Fallible {
    let mut scene = sleepless(trial)?;
    let lamp = scene.add_body(weight(up(-3.0)))?;
    let hooks = [Vec3::X * 4.0, Vec3::X * -4.0];
    let ropes = hooks.map(|hook| {
        scene.add_joint(JointDef::rope(Attachment::World, lamp, [hook, up(-3.0)], 5.0))
    });
    // The beam's centre is a quarter of the way from the hinge to the rod.
    let beam = scene.add_body(beam())?;
    let hinge = scene.add_joint(JointDef::hinge(Attachment::World, beam, Vec3::ZERO, Vec3::Z))?;
    let stay =
        scene.add_joint(JointDef::rod(Attachment::World, beam, [hooks[0] + up(1.0), hooks[0]]))?;
    scene.run(1.0)?;
    for (rope, hook) in ropes.into_iter().zip(hooks) {
        let expected = (hook + up(3.0)) * (5.0 * G / 3.0);
        trial.vector(
            format!("pull towards {}", hook.x),
            scene.reaction(rope?)?.force,
            expected,
            2.0,
            "N",
        );
    }
    trial.vector("force of the hinge", scene.reaction(hinge)?.force, up(7.5 * G), 2.0, "N");
    trial.vector("torque of the hinge", scene.reaction(hinge)?.torque, Vec3::ZERO, 2.0, "N·m");
    trial.vector("force of the rod", scene.reaction(stay)?.force, up(2.5 * G), 2.0, "N");
    Ok(())
}

fn shared_blow(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    let lamp = scene.add_body(weight(up(-1.0)))?;
    let rods = [Vec3::X, Vec3::NEG_X]
        .map(|hook| scene.add_joint(JointDef::rod(Attachment::World, lamp, [hook, up(-1.0)])));
    scene.run(0.1)?;
    scene.body_mut(lamp)?.apply_impulse(up(-10.0))?;
    scene.step(DT)?;
    let [rod, _] = rods;
    trial.within("upward impulse of one", scene.reaction(rod?)?.force.y * DT, 5.0, 0.05, "N·s");
    Ok(())
}
