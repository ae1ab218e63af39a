//! What all control over contacts shares: it is plain data, and is checked.

use crate::scenarios::helpers::*;

scenarios! { "control" in "upkeep.rs":
    Contract rolls_back "Rules, springs, dominance and panes go on bit for bit after a restore or an exact load.",
    Contract loads "A neutral save keeps them all.",
    Contract refusals "Bad values and bad pairs are refused, and change nothing.",
}

/// A scene that uses everything, and its pairs that have rules.
fn busy(trial: &Trial) -> Fallible<(Scene, [ContactPair; 3])> {
    let mut scene = earth(trial)?;
    let floor = scene.add_body(floor())?;
    let surfaces = [
        Material::default().softness(Spring::frequency(4.0, 0.3)),
        friction(0.3).static_friction(0.6).id(7),
        friction(0.9).axial_friction(Vec3::ONE, 0.1),
    ];
    let mut crates = Vec::new();
    for (surface, at) in surfaces.into_iter().cycle().zip(0..6_i8) {
        let def = dynamic(
            cube(0.6).material(surface),
            Vec3::new(0.1, 0.8, 0.0) * f32::from(at) + up(0.4),
        );
        crates.push(scene.add_body(def.dominance(-at / 3).max_angular_speed(9.0))?);
    }
    scene.add_body(fixed(cuboid(0.02, 4.0, 4.0).gives_way_above(20.0), Vec3::X * -4.0))?;
    scene.add_body(block(Vec3::new(-9.0, 0.5, 0.0)).linear_velocity(Vec3::X * 12.0))?;
    let pairs = [
        ContactPair::new(crates[0], crates[1]),
        ContactPair::new(floor, crates[1]),
        ContactPair::materials(7, 0),
    ];
    scene.set_contact_override(
        pairs[1],
        Some(ContactOverride::default().surface_velocity(Vec3::Z)),
    )?;
    scene.set_contact_override(pairs[2], Some(ContactOverride::default().restitution(0.4)))?;
    scene.run(0.25)?;
    scene.set_ignore(pairs[0], Ignore::UntilParted)?;
    Ok((scene, pairs))
}

fn rolls_back(trial: &Trial) -> Fallible {
    let (mut scene, pairs) = busy(trial)?;
    let (snapshot, save) = (scene.snapshot()?, scene.save());
    let play = |scene: &mut Scene| scene.run(1.0).map(|()| scene.state_bits());
    let first = play(&mut scene)?;
    scene.set_ignore(pairs[0], Ignore::Always)?;
    scene.set_contact_override(pairs[1], None)?;
    scene.restore(&snapshot)?;
    trial.holds("a restore gives the same bits", play(&mut scene)? == first);
    if save.exact_backend().is_some() {
        let mut guest = earth(trial)?;
        guest.load(&save)?;
        trial.holds("a load gives the same bits", play(&mut guest)? == first);
    }
    Ok(())
}

fn loads(trial: &Trial) -> Fallible {
    let ((scene, pairs), mut guest) = (busy(trial)?, earth(trial)?);
    guest.load(&scene.save().neutral())?;
    let read = |scene: &Scene| -> Fallible<_> {
        let rules = pairs.map(|pair| (scene.ignore(pair), scene.contact_override(pair)));
        let bodies = scene.bodies().map(|body| {
            let collider = scene.collider(body.colliders()[0])?;
            Ok((
                body.dominance(),
                body.max_angular_speed(),
                collider.material(),
                collider.gives_way_above(),
            ))
        });
        Ok((rules, bodies.collect::<Fallible<Vec<_>>>()?))
    };
    trial.equal("the rule for parting", guest.ignore(pairs[0])?, Ignore::UntilParted);
    trial.holds("all is as it was", read(&guest)? == read(&scene)?);
    Ok(())
}

fn refusals(trial: &Trial) -> Fallible {
    let mut world = Refusals::new(trial)?;
    let (floor, cube, plain) = (world.floor, world.cube, Material::default());
    for (message, material) in [
        ("static_friction is 0.2, but must be from 0.5", plain.static_friction(0.2)),
        ("axial_friction.axis is [0, 0, 0]", plain.axial_friction(Vec3::ZERO, 0.1)),
        ("axial_friction.friction is -1", plain.axial_friction(Vec3::X, -1.0)),
        ("spring.stiffness is NaN", plain.softness(Spring::new(f32::NAN, 0.0))),
    ] {
        world.refuses(message, |scene| scene.surface(cube)?.set_material(material));
    }
    let (pair, rule) = (ContactPair::new(floor, cube), ContactOverride::default());
    for (message, pair, rule) in [
        ("friction is -1", pair, rule.friction(-1.0)),
        ("restitution is 2", pair, rule.restitution(2.0)),
        ("surface_velocity is [NaN, NaN, NaN]", pair, rule.surface_velocity(Vec3::NAN)),
        ("pair is the materials [0, 0]", ContactPair::materials(0, 0), rule),
        ("pair is body 1v0 twice", ContactPair::new(cube, world.scene.collider_of(cube)?), rule),
    ] {
        world.refuses(message, |scene| scene.set_contact_override(pair, Some(rule)));
    }
    world.refuses("pair is the materials [1, 2]", |it| {
        it.set_ignore(ContactPair::materials(1, 2), Ignore::Always)
    });
    world.refuses("gives_way_above is -1", |scene| {
        scene.surface(cube)?.set_gives_way_above(Some(-1.0))
    });
    world.refuses("max_linear_speed is inf", |it| {
        it.body_mut(cube)?.set_max_linear_speed(Some(f32::INFINITY))
    });
    world.refuses("max_angular_speed is -1", |it| {
        it.add_body(block(up(9.0)).max_angular_speed(-1.0))
    });
    world.finish()
}
