//! Splitting a body.

use physics_api::MassDef;

use crate::scenarios::helpers::*;

scenarios! { "splitting" in "splitting.rs":
    Contract momentum "A split keeps each point's velocity, the mass, the momentum and the angular momentum.",
    Contract handles "Colliders keep their handles, joints stay, and contacts end and begin again on the new body.",
    Contract ridden "A character stays on the piece that it stands on, when the rest is removed.",
    Contract refused "A bad split is refused by field and value, and changes nothing.",
}

/// Three unlike parts along X, clear of each other.
fn row() -> BodyDef {
    BodyDef::dynamic().colliders([
        cube(1.0),
        sphere(0.3).position(Vec3::X * 1.2).density(3000.0),
        cone(0.3, 0.6).position(Vec3::new(-1.5, 0.2, 0.1)).rotation(askew()),
    ])
}

/// A piece whose centre is r from the whole's has v + ω × r. Then Σ m v and Σ (I ω + m r × v) are
/// the whole's.
fn momentum(trial: &Trial) -> Fallible {
    let own = MassDef::default();
    let masses = [
        ("its colliders' mass", own),
        ("a set mass", own.mass(50.0)),
        ("a set centre", own.mass(50.0).center(Vec3::new(0.2, -0.1, 0.0))),
        ("a set inertia", own.mass(50.0).inertia(Vec3::new(10.0, 40.0, 35.0))),
    ];
    for (name, mass) in masses {
        let (mut scene, mut def) = (space(trial)?, row().position(Vec3::ONE).rotation(askew()));
        def.mass = mass;
        let body = scene.add_body(
            def.linear_velocity(Vec3::X * 2.0).angular_velocity(Vec3::new(1.0, -2.0, 1.5)),
        )?;
        scene.run(0.25)?;
        let (total, spot) = (scene.body(body)?.mass(), Vec3::new(1.0, 2.0, 3.0));
        let (linear, angular) = (scene.momentum() / total, scene.angular_momentum() / total);
        let (velocity, colliders) =
            (scene.body(body)?.velocity_at(spot), scene.body(body)?.colliders().to_vec());
        scene.split_body(body, &[vec![colliders[1]], vec![colliders[2]]])?;

        let slips = scene.bodies().map(|part| part.velocity_at(spot).distance(velocity));
        trial.small(format!("change of velocity with {name}"), greatest(slips), 1e-4, "m/s");
        trial.within(
            format!("sum of {name}"),
            scene.bodies().map(|it| it.mass()).sum(),
            total,
            1e-5,
            "kg",
        );
        for (when, tolerance) in [("at once", 1e-4), ("later", 0.02)] {
            let (now, turning) = (scene.momentum() / total, scene.angular_momentum() / total);
            trial.vector(format!("momentum {when} with {name}"), now, linear, tolerance, "m/s");
            trial.vector(
                format!("angular momentum {when} with {name}"),
                turning,
                angular,
                tolerance,
                "m²/s",
            );
            scene.run(0.25)?;
        }
    }
    Ok(())
}

fn handles(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    // The new body must not take this one's place, or its events would sort before the old body's.
    let gone = scene.add_body(BodyDef::fixed())?;
    scene.add_body(floor())?;
    scene.add_body(fixed(cube(1.0).sensor(true), Vec3::new(2.0, 1.0, 0.0)))?;
    let bench = dynamic(cube(1.0), up(0.5)).collider(cube(1.0).position(Vec3::X * 2.0));
    let body = scene.add_body(bench.mass(20.0).linear_damping(0.5).user_data(9))?;
    let rope = scene.add_joint(JointDef::ball(Attachment::World, body, up(0.5)))?;
    scene.remove_body(gone)?;
    scene.settle()?;
    scene.take_log();

    let [kept, moved] = [0, 1].map(|at| scene.body(body).map(|it| it.colliders()[at]));
    let (kept, moved) = (kept?, moved?);
    let piece = scene.split_body(body, &[vec![moved]])?[0];
    let (old, new) = (scene.body(body)?, scene.body(piece)?);
    trial.equal("colliders", [old.colliders(), new.colliders()], [&[kept], &[moved]]);
    trial.equal("joints", [old.joints(), new.joints()], [&[rope], &[][..]]);
    trial.equal("settings", (new.mass(), new.linear_damping(), new.user_data()), (10.0, 0.5, 9));
    trial.holds("both are awake", !old.is_sleeping() && !new.is_sleeping());
    let ray = Ray::new(Vec3::new(2.0, 5.0, 0.0), Vec3::NEG_Y);
    let hit = scene.cast_ray(ray, QueryFilter::default())?.map(|hit| (hit.body, hit.collider));
    trial.equal("what a ray finds", hit, Some((piece, moved)));

    scene.settle()?;
    trial.equal("contact events", &*scene.log().contact_sequence(), "EB");
    let named = Vec::from_iter(scene.log().contacts.iter().map(|event| event.second.body));
    trial.equal("the bodies that they name", named, vec![body, piece]);
    trial.equal("sensor events", &*scene.log().sensor_sequence(), "LE");
    trial.vector("rest of the piece", scene.position(piece)?, up(0.5), REST, "m");
    trial.within("force on the piece", scene.contact_force(piece)?.y, 10.0 * G, 0.02, "N");
    Ok(())
}

fn ridden(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let deck = |x: f32| cuboid(2.0, 0.2, 2.0).position(Vec3::new(x, -0.1, 0.0));
    let ferry = BodyDef::kinematic().colliders([deck(0.0), deck(3.0)]).linear_velocity(Vec3::Z);
    let ferry = scene.add_body(ferry)?;
    let hero = scene.add_character(CharacterDef::default())?;
    scene.run(0.25)?;
    let (start, underfoot) = (scene.character(hero)?.position(), scene.collider_of(ferry)?);
    let raft = scene.split_body(ferry, &[vec![underfoot]])?[0];
    scene.remove_body(ferry)?;
    trial.equal("its ground", scene.character(hero)?.ground().map(|it| it.body), Some(raft));
    scene.run(0.5)?;
    trial.vector("its ride", scene.character(hero)?.position() - start, Vec3::Z * 0.5, REST, "m");
    Ok(())
}

fn refused(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let (floor, body) =
        (scene.add_body(floor())?, scene.add_body(row().collider(cube(1.0).sensor(true)))?);
    let hero = scene.add_character(CharacterDef::default().position(Vec3::X * 9.0))?;
    let (hero, ground) = (scene.character(hero)?.body(), scene.collider_of(floor)?);
    let (own, before) = (scene.body(body)?.colliders().to_vec(), scene.body(body)?.def());
    let splits = [
        ("piece is empty", body, vec![vec![own[0]], vec![]]),
        ("piece is all sensors", body, vec![vec![own[3]]]),
        ("pieces is every solid collider", body, vec![own[..2].to_vec(), vec![own[2]]]),
        ("collider is collider 1v0, but must be listed once", body, vec![vec![own[0]]; 2]),
        (
            "collider is collider 0v0, but must be on body 1v0",
            body,
            vec![vec![own[0]], vec![ground]],
        ),
        ("body is body 2v0", hero, vec![vec![scene.collider_of(hero)?]]),
    ];
    for (message, body, pieces) in splits {
        let error = scene.split_body(body, &pieces).err();
        trial.holds(message, error.is_some_and(|error| error.to_string().starts_with(message)));
    }
    trial.equal("the body", scene.body(body)?.def(), before);
    trial.count("bodies", scene.body_count(), 3);
    Ok(())
}
