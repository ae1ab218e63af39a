//! Moving the origin that the game measures from.

use physics_api::Buoyancy;

use super::*;
use crate::sample_scene::SampleScene;

scenarios! { "origin" in "origin.rs":
    Contract same_bits "A busy game whose origin keeps moving goes bit for bit as one whose origin stays.",
    Contract readings "All that the game reads is from the new origin, and what it writes back moves nothing.",
    Contract sleepers "Sleeping bodies sleep on and keep their contacts, while the action goes far away and comes back.",
    Contract saved "The origin and exact positions are rolled back, and loaded from a save's neutral part.",
}

fn same_bits(trial: &Trial) -> Fallible {
    let play = |stride: f64| -> Fallible<_> {
        let mut scene = earth(trial)?;
        let mut sample = SampleScene::new(&mut *scene)?;
        let raft = scene.add_body(dynamic(cube(0.5).density(400.0), Vec3::new(30.0, 9.0, 0.0)))?;
        scene.add_action(raft, Buoyancy::new(8.7).into())?;
        sample.play_frames(&mut *scene, 0..30)?;
        for frame in 0..90 {
            scene.set_origin(DVec3::new(1.0, -0.3, 0.7) * stride * f64::from(frame))?;
            scene.step(DT)?;
        }
        Ok((scene.state_hash(), scene.log().contacts.len(), scene.log().bodies.clone()))
    };
    trial.equal("the hash and the events", play(1234.567)?, play(0.0)?);
    Ok(())
}

fn readings(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    scene.add_body(floor())?;
    let ball = scene.add_body(dynamic(sphere(0.5), up(0.6)))?;
    let bob = scene.add_body(block(up(3.0)))?;
    let joint = scene.add_joint(JointDef::ball(Attachment::World, bob, up(5.0)))?;
    let pool = Buoyancy::new(-9.0).bounds(Aabb::around(up(-10.0), Vec3::ONE));
    let water = scene.add_action(bob, pool.into())?;
    scene.run_until("it lands", 1.0, |scene| Ok(!scene.contact_events().is_empty()))?;

    let (shift, exact) = (Vec3::new(100.0, 20.0, -3.0), scene.body(ball)?.exact_position());
    scene.set_origin(shift.as_dvec3())?;
    trial.equal("the origin", scene.origin(), shift.as_dvec3());
    let ContactEventKind::Began(impact) = scene.contact_events()[0].kind else {
        return Err("the event is no beginning".into());
    };
    let contact = scene.contacts().next().ok_or("the contact has ended")?.point();
    let down = Ray::new(Vec3::new(5.0, 5.0, 0.0) - shift, Vec3::NEG_Y);
    let hit = scene.cast_ray(down, QueryFilter::default())?.ok_or("the ray missed")?.point;
    let Action::Buoyancy(water) = *scene.action(water)? else {
        return Err("it is no water".into());
    };
    for (name, read, before) in [
        ("position", scene.body(ball)?.position(), up(0.5)),
        ("centre of mass", scene.body(ball)?.center_of_mass(), up(0.5)),
        ("impact", impact.point, Vec3::ZERO),
        ("contact", contact, Vec3::ZERO),
        ("hit", hit, Vec3::X * 5.0),
        ("joint's frame", scene.joint(joint)?.local_frames()[0].position, up(5.0)),
        ("pool", water.bounds.unwrap_or_default().center(), up(-10.0)),
    ] {
        trial.vector(format!("the {name}"), read, before - shift, REST, "m");
    }
    trial.near("the water's level", water.level, -29.0, EXACT, "m");

    scene.set_origin(DVec3::X * 3e4)?;
    let pose = scene.body(ball)?.pose();
    scene.body_mut(ball)?.set_pose(pose)?;
    trial.equal("the exact position", scene.body(ball)?.exact_position(), exact);
    scene.run(0.5)?;
    let hung = scene.body(bob)?.exact_position().as_vec3();
    trial.vector("what hangs from the world", hung, up(3.5), REST, "m");
    Ok(())
}

fn sleepers(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    scene.add_body(floor())?;
    scene.add_body(block(Vec3::ZERO))?;
    let top = scene.add_body(block(up(1.0)))?;
    let bob = scene.add_body(block(Vec3::new(5.0, 3.0, 0.0)))?;
    scene.add_joint(JointDef::ball(Attachment::World, bob, Vec3::new(5.0, 5.0, 0.0)))?;
    scene.run_until("all sleep", 3.0, |scene| {
        Ok(scene.body(top)?.is_sleeping() && scene.body(bob)?.is_sleeping())
    })?;
    let start = scene.body(top)?.exact_position();
    scene.take_log();

    scene.set_origin(PLACES[0].1)?;
    let ball = dynamic(sphere(0.5), Vec3::ZERO).gravity_scale(0.0).linear_velocity(Vec3::X * 0.1);
    let ball = scene.add_body(ball)?;
    scene.run(0.5)?;
    trial.near("the ball's way", scene.body(ball)?.position().x, 0.05, EXACT, "m");
    trial.count("events", scene.log().bodies.len() + scene.log().contacts.len(), 0);
    trial.equal("the stack's top", scene.body(top)?.exact_position(), start);

    scene.remove_body(ball)?;
    scene.set_origin(DVec3::ZERO)?;
    scene.body_mut(top)?.wake();
    scene.body_mut(bob)?.wake();
    scene.run(0.3)?;
    trial.count("contact events on waking", scene.log().contacts.len(), 0);
    trial.vector("the top, awake", scene.body(top)?.position(), start.as_vec3(), 0.002, "m");
    trial.vector(
        "the bob, awake",
        scene.body(bob)?.position(),
        Vec3::new(5.0, 3.5, 0.0),
        0.002,
        "m",
    );
    Ok(())
}

fn saved(trial: &Trial) -> Fallible {
    let place = PLACES[1].1;
    let mut scene = out_at(trial, place)?;
    let bob = scene.add_body(block(Vec3::ZERO))?;
    let joint = scene.add_joint(JointDef::ball(bob, Attachment::World, up(2.0)))?;
    scene.run(0.1)?;
    let (snapshot, exact) = (scene.snapshot()?, scene.body(bob)?.exact_position());
    scene.set_origin(DVec3::ZERO)?;
    scene.restore(&snapshot)?;
    trial.equal("the origin after a restore", scene.origin(), place);

    let mut other = earth(trial)?;
    other.load(&scene.save().neutral())?;
    trial.equal("the origin after a load", other.origin(), place);
    trial.equal("the position", other.body(bob)?.exact_position(), exact);
    other.run(0.5)?;
    trial.vector("the joint", other.joint(joint)?.frames()[1].position, up(2.0), 1e-6, "m");
    trial.vector("the bob", other.body(bob)?.position(), up(0.5), 0.002, "m");
    Ok(())
}
