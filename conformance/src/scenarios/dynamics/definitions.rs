//! What a body gives back: its definition, and its handle as an integer.

use physics_api::Error;

use crate::scenarios::helpers::*;

scenarios! { "bodies" in "definitions.rs":
    Contract definition "A body gives back its definition, from which a copy moves as it does.",
    Contract handle_bits "A handle goes to an integer and back, and stays stale once it is.",
}

fn definition(trial: &Trial) -> Fallible {
    let head = cone(0.2, 0.3).position(up(0.5)).rotation(askew()).density(7800.0).user_data(3);
    let def = dynamic(capsule(0.05, 1.0).restitution(0.3), up(2.0)).collider(head.clone());
    let def = def.mass(4.0).linear_damping(0.1).gravity_scale(0.5).bullet(true).user_data(7);
    let def = def.linear_velocity(Vec3::X).angular_velocity(Vec3::new(1.0, 2.0, 3.0));
    let (mut scene, mut other) = (earth(trial)?, earth(trial)?);
    let body = scene.add_body(def.clone())?;
    trial.equal("a new body's", scene.body(body)?.def(), def);
    trial.equal("a collider's", scene.collider(scene.body(body)?.colliders()[1])?.def(), head);

    scene.run(0.5)?;
    scene.body_mut(body)?.set_angular_damping(0.3)?;
    scene.surface(body)?.set_density(200.0)?;
    let copy = other.add_body(scene.body(body)?.def())?;
    trial.equal("a copy's", other.body(copy)?.def(), scene.body(body)?.def());
    scene.run(0.5)?;
    other.run(0.5)?;
    trial.vector("place of the copy", other.position(copy)?, scene.position(body)?, EXACT, "m");
    trial.vector("spin of the copy", other.spin(copy)?, scene.spin(body)?, 0.01, "rad/s");

    scene.set_origin(DVec3::X * 1e4)?;
    scene.body_mut(body)?.sleep();
    let def = scene.body(body)?.def();
    trial.equal("position from a far origin", def.position, scene.position(body)?);
    let copy = other.add_body(def)?;
    trial.equal(
        "exact place",
        other.body(copy)?.exact_position(),
        scene.body(body)?.exact_position(),
    );
    trial.holds("the copy of a sleeper sleeps", other.body(copy)?.is_sleeping());
    Ok(())
}

fn handle_bits(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let old = scene.add_body(block(Vec3::ZERO))?;
    scene.remove_body(old)?;
    let body = scene.add_body(block(Vec3::ZERO).user_data(5))?;
    let collider = scene.collider_of(body)?;
    trial.equal("a body's handle", BodyId::from_bits(body.to_bits()), body);
    trial.equal("what it finds", scene.body(BodyId::from_bits(body.to_bits()))?.user_data(), 5);
    trial.equal(
        "a collider's body",
        scene.collider(ColliderId::from_bits(collider.to_bits()))?.body(),
        body,
    );
    for (name, bits) in [("a removed body's", old.to_bits()), ("made-up", u64::MAX)] {
        let is_stale =
            matches!(scene.body(BodyId::from_bits(bits)), Err(Error::StaleHandle { .. }));
        trial.holds(format!("{name} bits are stale"), is_stale);
    }
    Ok(())
}
