//! Heightfields with holes, and edits in place.

use super::*;

scenarios! { "terrain" in "terrain.rs":
    Contract holes "A ball and a ray go through a hole, and its rim holds what is too wide.",
    Contract digging "Digging drops what lay there. What lies elsewhere sleeps on, with its contact.",
    Contract raising "A patch that is raised lifts a stack and a character, and stops a rolling ball.",
    Contract raising_a_rider "A crate is lifted with the character that stands on it.",
    Contract raising_a_cart "A cart is lifted with its wheels, and a gate that is hinged to the level stays on its hinge.",
    Contract raising_a_car "A vehicle is lifted by its wheels, on the ground or on a slab, and its springs do not throw it.",
    Contract raising_sleepers "A stack that was added asleep is lifted as it stands, and so is what hangs above it.",
    Contract raising_past_a_lock "Ground that rises moves no body along a locked axis.",
    Contract crushing "A character that rising ground presses against a ceiling is crushed, and stays above ground.",
    Contract under_a_ceiling "Ground that rises under a low ceiling does not lift a crate through it.",
    Contract rolled_back "An edit is rolled back, and leaves other users of the shape as they were.",
    Contract refused "A patch that is outside the field or has a bad height changes nothing.",
}

/// Level cells of 1 m. The point in row `r` and column `c` is at `x = c − 10`, `z = r − 10`.
fn field() -> Fallible<Shape> {
    Ok(Shape::heightfield(21, 21, [0.0; 441], Vec3::new(20.0, 1.0, 20.0))?)
}

fn add_ground(scene: &mut Scene, shape: Shape) -> Fallible<ColliderId> {
    let body = scene.add_body(BodyDef::fixed().collider(shape))?;
    Ok(scene.collider_of(body)?)
}

fn height_at(scene: &Scene, x: f32, z: f32) -> Fallible<Option<f32>> {
    let down = Ray::new(Vec3::new(x, 9.0, z), Vec3::NEG_Y);
    Ok(scene.cast_ray(down, QueryFilter::default())?.map(|hit| hit.point.y))
}

/// A ball of radius `r` in a square hole of side `a` rests `√(r² − a²/4)` above the rim.
fn holes(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let ground = add_ground(&mut scene, field()?.with_holes([[10, 10], [10, 14]])?)?;
    trial.equal("a ray in the hole", height_at(&scene, 0.5, 0.5)?, None);
    trial.equal("a ray beside it", height_at(&scene, 0.5, 1.01)?, Some(0.0));
    let small = scene.add_body(dynamic(sphere(0.3), Vec3::new(0.5, 0.4, 0.5)))?;
    let large = scene.add_body(dynamic(sphere(0.7), Vec3::new(4.5, 0.7, 0.5)))?;
    let later = scene.add_body(dynamic(cube(0.4), Vec3::new(-4.5, 0.2, 0.5)))?;
    scene.run(1.5)?;
    trial.holds("the small ball falls through", scene.body(small)?.position().y < -5.0);
    trial.near("the large ball", scene.body(large)?.position().y, 0.24_f32.sqrt(), REST, "m");

    scene.collider_mut(ground)?.set_holes([[10, 5]], true)?;
    scene.collider_mut(ground)?.set_holes([[10, 10]], false)?;
    scene.run(0.5)?;
    trial.within(
        "the fall through a new hole",
        0.2 - scene.body(later)?.position().y,
        0.125 * G,
        0.05,
        "m",
    );
    trial.equal("a ray on the filled hole", height_at(&scene, 0.5, 0.5)?, Some(0.0));
    Ok(())
}

fn digging(trial: &Trial) -> Fallible {
    for (name, place) in PLACES {
        let mut scene = trial.scene(widest())?;
        scene.set_origin(place)?;
        let ground = add_ground(&mut scene, field()?)?;
        let [near, far] =
            [scene.add_body(block(Vec3::ZERO))?, scene.add_body(block(Vec3::X * 6.0))?];
        scene.run_until("both sleep", 2.0, |scene| {
            Ok(scene.body(near)?.is_sleeping() && scene.body(far)?.is_sleeping())
        })?;
        scene.take_log();
        scene.collider_mut(ground)?.set_heights([9, 9], 3, [-0.8; 9])?;
        scene.collider_mut(ground)?.set_holes([[0, 12], [19, 19]], true)?;
        scene.run(1.0)?;
        trial.near(
            format!("the crate in the pit {name}"),
            scene.body(near)?.position().y,
            -0.3,
            REST,
            "m",
        );
        trial.equal(
            format!("what woke {name}"),
            bodies_that(&scene, BodyEventKind::Woke),
            vec![near],
        );
        let of_far = scene.log().contacts.iter().filter(|event| event.second.body == far).count();
        trial.count(format!("the other's events {name}"), of_far, 0);
        let weight = scene.body(far)?.contacts().map(|contact| contact.force().y).sum();
        trial.within(format!("the other's weight {name}"), weight, 10.0 * G, 0.05, "N");
    }
    Ok(())
}

fn raising(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let ground = add_ground(&mut scene, field()?)?;
    scene.add_body(block(Vec3::ZERO))?;
    let top = scene.add_body(block(up(1.0)))?;
    let hero = CharacterDef::capsule(0.3, 1.8).position(Vec3::new(1.3, 0.02, 0.0));
    let hero = scene.add_character(hero)?;
    let ball = dynamic(sphere(0.2), Vec3::new(-5.3, 0.2, 1.5));
    let ball = scene.add_body(rolling(ball, 0.2, Vec3::X * 2.0))?;
    scene.run(1.0)?;
    scene.collider_mut(ground)?.set_heights([8, 8], 5, [3.0; 25])?;
    scene.run(1.0)?;
    trial.near("the stack's top", scene.body(top)?.position().y, 4.5, REST, "m");
    trial.near("the character", scene.character(hero)?.position().y, 3.0, 3.0 * REST, "m");
    trial.holds("the ball stays outside", scene.body(ball)?.position().x < -2.9);
    Ok(())
}

fn raising_a_rider(trial: &Trial) -> Fallible {
    for (size, rise) in [(0.3, 0.35), (1.0, 0.5), (1.0, 11.0)] {
        let mut scene = earth(trial)?;
        let ground = add_ground(&mut scene, field()?)?;
        let step = scene.add_body(dynamic(cube(size), up(0.5 * size)))?;
        let hero =
            scene.add_character(CharacterDef::capsule(0.3, 1.8).position(up(size + 0.01)))?;
        scene.run(1.0)?;
        scene.collider_mut(ground)?.set_heights([8, 8], 5, [rise; 25])?;
        scene.run(1.0)?;
        let heights = [scene.position(step)?.y + 0.5 * size, scene.character(hero)?.position().y];
        trial.near(format!("the crate's top, {rise} m up"), heights[0], rise + size, REST, "m");
        trial.near(format!("the feet, {rise} m up"), heights[1], rise + size, 3.0 * REST, "m");
    }
    Ok(())
}

fn raising_a_cart(trial: &Trial) -> Fallible {
    for rise in [0.05, 0.3, 3.0] {
        let mut scene = earth(trial)?;
        let ground = add_ground(&mut scene, field()?)?;
        let bed = scene.add_body(dynamic(cuboid(1.0, 0.2, 2.0), up(0.6)))?;
        for [x, z] in [[0.9, 0.8], [0.9, -0.8], [-0.9, 0.8], [-0.9, -0.8]] {
            let hub = Vec3::new(x, 0.3, z);
            let wheel = scene.add_body(dynamic(sphere(0.3), hub))?;
            scene.add_joint(JointDef::hinge(bed, wheel, hub, Vec3::X))?;
        }
        // The gate is beside the patch, and its wheel is on it.
        let [hub, post] = [Vec3::new(-2.5, 0.3, 0.0), Vec3::new(-9.0, 1.0, 0.0)];
        let gate = scene.add_body(dynamic(cuboid(2.0, 0.2, 0.2), post + Vec3::X))?;
        let caster = scene.add_body(dynamic(sphere(0.3), hub))?;
        scene.add_joint(JointDef::hinge(Attachment::World, gate, post, Vec3::Y))?;
        scene.add_joint(JointDef::slider(gate, caster, hub, Vec3::Y))?;
        scene.run(0.5)?;
        let before = scene.position(gate)?;
        scene.collider_mut(ground)?.set_heights([7, 7], 7, [rise; 49])?;
        trial.equal(format!("the gate, {rise} m up"), scene.position(gate)?, before);
        scene.run(0.05)?;
        trial.near(format!("the bed, {rise} m up"), scene.position(bed)?.y, rise + 0.6, REST, "m");
    }
    Ok(())
}

fn raising_a_car(trial: &Trial) -> Fallible {
    for (rise, slab) in [(0.1, 0.0), (0.5, 0.0), (3.0, 0.0), (0.2, 0.2)] {
        let mut scene = earth(trial)?;
        let ground = add_ground(&mut scene, field()?)?;
        if slab > 0.0 {
            scene.add_body(dynamic(cuboid(3.0, slab, 5.0), up(0.5 * slab)))?;
        }
        let (chassis, _) = add_car(&mut scene, up(slab))?;
        scene.run(1.5)?;
        let before = scene.position(chassis)?;
        scene.collider_mut(ground)?.set_heights([6, 6], 9, [rise; 81])?;
        for tenth in 1..=3 {
            scene.run(0.1)?;
            let lifted = scene.position(chassis)? - before;
            trial.vector(
                format!("the car, {rise} m up, after 0.{tenth} s"),
                lifted,
                up(rise),
                REST,
                "m",
            );
        }
    }
    Ok(())
}

fn raising_sleepers(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let ground = add_ground(&mut scene, field()?)?;
    let mut add =
        |height| scene.add_body(dynamic(cube(0.5), up(height)).gravity_scale(0.0).asleep(true));
    let cubes = [add(0.25)?, add(0.75)?, add(1.25)?, add(2.15)?, add(3.5)?];
    scene.run(0.1)?;
    scene.collider_mut(ground)?.set_heights([8, 8], 5, [1.0; 25])?;
    scene.run(0.5)?;
    for (cube, height) in cubes.into_iter().zip([1.25, 1.75, 2.25, 2.75, 3.5]) {
        trial.vector(
            format!("the cube at {height} m"),
            scene.position(cube)?,
            up(height),
            REST,
            "m",
        );
    }
    Ok(())
}

fn raising_past_a_lock(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let ground = add_ground(&mut scene, field()?)?;
    let held = scene.add_body(block(Vec3::ZERO).locked_axes(LockedAxes::TRANSLATION_Y))?;
    let flat = scene.add_body(block(Vec3::X * 3.0).locked_axes(LockedAxes::TRANSLATION_Z))?;
    scene.run(0.1)?;
    scene.collider_mut(ground)?.set_heights([5, 5], 11, [2.0; 121])?;
    scene.run(0.5)?;
    trial.near("a body that is locked in Y", scene.position(held)?.y, 0.5, 1e-5, "m");
    trial.near("one that is locked in Z", scene.position(flat)?.y, 2.5, REST, "m");
    Ok(())
}

fn crushing(trial: &Trial) -> Fallible {
    for stages in [1_u8, 16] {
        let mut scene = earth(trial)?;
        let ground = add_ground(&mut scene, field()?)?;
        scene.add_body(fixed(cuboid(8.0, 0.1, 8.0), up(2.05)))?;
        let hero = scene.add_character(CharacterDef::capsule(0.3, 1.8).position(up(0.01)))?;
        for stage in 1..=stages {
            scene.run(0.15)?;
            let height = 1.6 * f32::from(stage) / f32::from(stages);
            scene.collider_mut(ground)?.set_heights([4, 4], 13, [height; 169])?;
        }
        scene.run(2.0)?;
        let hero = scene.character(hero)?;
        trial.holds(format!("it is crushed, in {stages} stages"), hero.is_crushed());
        trial.near(
            format!("its middle, in {stages} stages"),
            hero.position().y + 0.9,
            1.8,
            0.2,
            "m",
        );
    }
    Ok(())
}

fn under_a_ceiling(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let ground = add_ground(&mut scene, field()?)?;
    scene.add_body(fixed(cuboid(9.0, 0.05, 9.0), up(1.025)))?;
    let body = scene.add_body(dynamic(cube(0.5), up(0.25)))?;
    scene.run(0.1)?;
    scene.collider_mut(ground)?.set_heights([4, 4], 13, [0.8; 169])?;
    scene.run(0.3)?;
    trial.near("the height of its middle", scene.body(body)?.position().y, 0.9, 0.1, "m");
    Ok(())
}

fn rolled_back(trial: &Trial) -> Fallible {
    let (mut scene, shape) = (earth(trial)?, field()?);
    let ground = add_ground(&mut scene, shape.clone())?;
    scene.add_body(BodyDef::fixed().collider(shape).position(Vec3::X * 20.0))?;
    scene.add_body(dynamic(sphere(0.3), Vec3::new(0.6, 0.3, 0.2)))?;
    scene.run(0.2)?;
    let snapshot = scene.snapshot()?;
    let dig = |scene: &mut Scene| -> Fallible<_> {
        scene.collider_mut(ground)?.set_heights([10, 10], 1, [-1.0])?;
        scene.collider_mut(ground)?.set_holes([[0, 0]], true)?;
        scene.run(0.5)?;
        Ok(scene.state_hash())
    };
    let first = dig(&mut scene)?;
    trial.equal("the other collider", height_at(&scene, 20.0, 0.0)?, Some(0.0));
    scene.restore(&snapshot)?;
    trial.equal("the hole after a restore", height_at(&scene, -9.5, -9.5)?, Some(0.0));
    trial.equal("the hash", dig(&mut scene)?, first);
    Ok(())
}

fn refused(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let ground = add_ground(&mut scene, field()?)?;
    let mut collider = scene.collider_mut(ground)?;
    for (name, outcome, field) in [
        ("past the edge", collider.set_heights([20, 20], 2, [1.0; 2]), "patch"),
        ("far past it", collider.set_heights([usize::MAX, 0], 1, [1.0]), "patch"),
        ("half a row", collider.set_heights([0, 0], 2, [1.0; 3]), "heights"),
        ("no columns", collider.set_heights([0, 0], 0, [1.0]), "heights"),
        ("NaN", collider.set_heights([0, 0], 2, [1.0, f32::NAN]), "heights"),
        ("no such cell", collider.set_holes([[0, 0], [0, 20]], true), "cell"),
    ] {
        trial.equal(name, refused_field(outcome), field);
    }
    trial.holds("the shape is as it was", *collider.shape() == field()?);
    trial.equal("a box", refused_field(Shape::cuboid(Vec3::ONE).with_holes([[0, 0]])), "shape");
    Ok(())
}
