//! Swimming, climbing and retuning.

use physics_api::Buoyancy;

use super::*;

scenarios! { "character" in "abilities.rs":
    Contract swimming "In a pool it floats 70% under, drifts with the current, dives, and wades out up a ramp. Beside the pool it walks.",
    Contract climbing "It climbs a wall, hangs there, rides with it, gets over the top, and falls when it lets go.",
    Contract retuning "New settings and colliders hold at once, and senseless ones change nothing.",
    Contract resumed "A knocked, a swimming and a climbing character go on alike after a rollback and after a load.",
}

fn swimming(trial: &Trial) -> Fallible {
    let water = Buoyancy::new(4.0)
        .bounds(Aabb::new(Vec3::new(-20.0, 0.0, -5.0), Vec3::new(20.0, 4.0, 5.0)));
    let mut walk =
        Walk::of(trial, CharacterDef::default().position(up(7.0)), [floor(), ramp(2.0, 30.0)])?;
    walk.control()?.set_water(Some(water))?;
    walk.go(Vec3::ZERO, 10.0)?;
    let afloat = up(4.0 - 0.7 * 1.8);
    trial.vector("place afloat", walk.position()?, afloat, POSITION_TOLERANCE, "m");
    trial.holds("it swims", walk.read()?.is_swimming());
    walk.go(up(2.0), 1.0)?;
    trial.vector("place after swimming up", walk.position()?, afloat, POSITION_TOLERANCE, "m");
    walk.go(up(-2.0), 3.0)?;
    trial.small("height after a dive", walk.position()?.y, POSITION_TOLERANCE, "m");
    walk.control()?.set_water(Some(water.current(east(-1.0))))?;
    walk.go(up(2.0), 4.0)?;
    trial.vector("velocity in a current", walk.read()?.velocity(), east(-1.0), 0.02, "m/s");
    walk.go(east(3.0), 7.0)?;
    trial.holds("it has waded out", walk.position()?.y > 4.0 && walk.read()?.ground().is_some());

    let mut walk = Walk::of(trial, CharacterDef::default().position(Vec3::Z * 6.0), [floor()])?;
    walk.control()?.set_water(Some(water))?;
    trial.count("steps in the air beside the pool", airborne(&walk.go(east(1.0), 1.0)?), 0);
    Ok(())
}

fn climbing(trial: &Trial) -> Fallible {
    for (name, build) in each_build() {
        let tower = kinematic(cuboid(4.0, 4.0, 4.0), Vec3::new(3.0, 2.0, 0.0));
        let mut walk = Walk::of(trial, build, [tower, floor()])?;
        walk.go(Vec3::new(1.0, 1.0, 0.0), 1.0)?;
        trial.small(
            format!("height of a {name} that does not want to"),
            walk.position()?.y,
            POSITION_TOLERANCE,
            "m",
        );
        walk.control()?.set_climb(true);
        walk.go(Vec3::new(1.0, 1.0, 0.0), 2.0)?;
        walk.scene.body_mut(walk.props[0])?.set_linear_velocity(Vec3::Z)?;
        walk.go(Vec3::ZERO, 1.0)?;
        trial.vector(
            format!("place of a {name} that hangs on"),
            walk.position()?,
            Vec3::new(1.0 - WIDTH, 2.0, 1.0),
            0.04,
            "m",
        );
        walk.control()?.set_climb(false);
        walk.go(Vec3::ZERO, 1.0)?;
        trial.small(
            format!("height of a {name} that has let go"),
            walk.position()?.y,
            POSITION_TOLERANCE,
            "m",
        );
        walk.control()?.set_climb(true);
        walk.go(Vec3::new(1.0, 4.0, 0.0), 0.5)?;
        walk.go(up(2.0), 2.0)?;
        trial.holds(format!("a {name} holds on at the top"), walk.read()?.hold().is_some());
        walk.go(Vec3::new(1.0, 1.0, 0.0), 1.5)?;
        trial.near(
            format!("height of a {name} on top"),
            walk.position()?.y,
            4.0,
            POSITION_TOLERANCE,
            "m",
        );
        trial.holds(format!("a {name} stands there"), walk.read()?.ground().is_some());
    }
    Ok(())
}

fn retuning(trial: &Trial) -> Fallible {
    let mut walk = Walk::new(trial, [slab([1.0, 0.0, -5.0], [9.0, 0.5, 5.0])])?;
    walk.go(east(2.0), 1.0)?;
    let (body, before) = (walk.read()?.body(), walk.read()?.def().clone());
    let collider = walk.scene.collider_of(body)?;
    trial.equal(
        "a bad braking",
        refused_field(walk.control()?.set_def(before.clone().mass(9.0).braking(-1.0))),
        "braking",
    );
    trial.holds(
        "it changes nothing",
        *walk.read()?.def() == before && walk.scene.body(body)?.mass() == 75.0,
    );

    let [.., (_, snowman)] = each_build();
    walk.control()?.set_def(snowman.step_height(0.6).mass(30.0))?;
    walk.go(east(2.0), 1.0)?;
    trial.near("height with longer legs", walk.position()?.y, 0.5, POSITION_TOLERANCE, "m");
    trial.count("colliders", walk.scene.body(body)?.colliders().len(), 2);
    walk.scene.body_mut(body)?.apply_impulse(east(60.0))?;
    trial.vector("knock on 30 kg", walk.read()?.knockback(), east(2.0), 1e-4, "m/s");
    walk.control()?.set_def(before)?;
    trial.equal("its collider", walk.scene.body(body)?.colliders(), &[collider]);
    Ok(())
}

fn resumed(trial: &Trial) -> Fallible {
    let mut walk = Walk::new(trial, [slab([-2.0, 0.0, -1.0], [-0.35, 9.0, 1.0])])?;
    let [knocked, swimmer] = [3.0, 6.0].map(|z| CharacterDef::default().position(Vec3::Z * z));
    let ids = [walk.id, walk.scene.add_character(knocked)?, walk.scene.add_character(swimmer)?];
    walk.control()?.set_climb(true);
    walk.scene.character_mut(ids[1])?.knock_back(east(9.0))?;
    walk.scene.character_mut(ids[2])?.set_water(Some(Buoyancy::new(2.0).current(Vec3::X)))?;
    walk.go(Vec3::new(-1.0, 1.0, 0.0), 0.5)?;
    walk.control()?.set_walk(Vec3::Y)?;
    let (snapshot, save) = (walk.scene.snapshot()?, walk.scene.save());
    let play = |scene: &mut Scene| -> Fallible<Vec<Vec3>> {
        scene.run(1.0)?;
        ids.iter().map(|&id| Ok(scene.character(id)?.position())).collect()
    };
    let first = play(&mut walk.scene)?;
    trial.holds("all three have moved", first[0].y > 1.0 && first[1].x > 6.0 && first[2].x > 1.0);
    walk.scene.restore(&snapshot)?;
    trial.equal("after a rollback", play(&mut walk.scene)?, first.clone());
    walk.scene.load(&save)?;
    trial.equal("after a load", play(&mut walk.scene)?, first);
    Ok(())
}
