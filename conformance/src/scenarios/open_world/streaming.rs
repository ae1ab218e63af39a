//! Chunks of a level that come and go, bodies that start asleep, and bodies of many colliders.

use super::*;

scenarios! { "streaming" in "streaming.rs":
    Contract chunk "A chunk that is added under a falling ball catches it, and the ball falls again when it goes.",
    Contract all_or_nothing "A chunk or a removal that is refused changes nothing.",
    Contract neighbours "A chunk wakes only what it touches, and sensors, belts and kinematic bodies notice it.",
    Contract added_asleep "A stack that is added asleep stays still, and stands when a ball wakes it.",
    Contract put_to_sleep "A body that is put to sleep stops with its island, even in mid-air, until it is woken.",
    Contract parked_asleep "A new vehicle that is put to sleep stays so, and falls when its road goes.",
    Contract crowd "Three hundred balls that are added at one point in a corner spread out at rest, on their own side of the walls.",
    Contract crowd_in_a_plane "A crowd that is locked to a plane or a line spreads out within that.",
    Contract crowd_in_a_hold "Jointed pairs that an emitter adds at one point, frame after frame, spread out within a loose container.",
    Contract no_crowd "Shards that share an origin and do not overlap stay where they are.",
    Contract many_colliders "A body has the right mass as hundreds of colliders come and go one by one.",
}

/// A floor of `side` by `side` tiles of 1 m, on a body for each row.
fn tiles(side: u8) -> impl Iterator<Item = BodyDef> {
    let centered = move |place: u8| f32::from(place) - 0.5 * f32::from(side - 1);
    (0..side).map(move |row| {
        let tiles = (0..side).map(|column| cube(1.0).position(Vec3::X * centered(column)));
        BodyDef::fixed().colliders(tiles).position(Vec3::new(0.0, -0.5, centered(row)))
    })
}

fn chunk(trial: &Trial) -> Fallible {
    let chunk = std::thread::spawn(|| Chunk::new(tiles(21))).join().expect("it does not panic")?;
    for (name, place) in PLACES {
        let mut scene = trial.scene(widest())?;
        scene.set_origin(place)?;
        let ball = scene.add_body(dynamic(sphere(0.25), up(0.5)))?;
        scene.run(0.1)?;
        let kept = scene.add_chunk(&chunk, place + DVec3::X * 21.0)?;
        let bodies = scene.add_chunk(&chunk, place)?;
        let seen = |scene: &Scene, x: f32| -> Fallible<_> {
            let down = Ray::new(Vec3::new(x, 5.0, -10.0), Vec3::NEG_Y);
            Ok(scene.cast_ray(down, QueryFilter::default())?.map(|hit| hit.body))
        };
        trial.equal(format!("the first row {name}"), seen(&scene, 3.0)?, Some(bodies[0]));
        scene.run_until("it sleeps", 2.0, |scene| Ok(scene.body(ball)?.is_sleeping()))?;
        trial.near(format!("the ball {name}"), scene.body(ball)?.position().y, 0.25, REST, "m");

        scene.remove_bodies(&bodies)?;
        trial.equal(format!("what is gone {name}"), seen(&scene, 3.0)?, None);
        trial.equal(format!("what stays {name}"), seen(&scene, 24.0)?, Some(kept[0]));
        scene.run(0.5)?;
        let fall = 0.25 - scene.body(ball)?.position().y;
        trial.within(format!("its fall {name}"), fall, 0.125 * G, 0.05, "m");
        trial.count(format!("contact events {name}"), scene.log().contacts.len(), 2);
    }
    Ok(())
}

fn all_or_nothing(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let invalid = Chunk::new(tiles(3).chain([dynamic(sphere(-1.0), Vec3::ZERO)]));
    trial.equal("an invalid body", refused_field(invalid), "radius");
    let chunk = Chunk::new(tiles(3))?;
    let bodies = scene.add_chunk(&chunk, DVec3::ZERO)?;
    scene.remove_body(bodies[2])?;
    let before = scene.state_hash();
    let partly_out = scene.add_chunk(&chunk, DVec3::Z * (1e5 - 0.5));
    trial.equal("a chunk partly past the limit", refused_field(partly_out), "position");
    trial.holds("a stale body is refused", scene.remove_bodies(&bodies).is_err());
    trial.equal(
        "a body listed twice",
        refused_field(scene.remove_bodies(&[bodies[0]; 2])),
        "bodies",
    );
    trial.equal("the hash", scene.state_hash(), before);
    let none = scene.add_chunk(&Chunk::new([])?, DVec3::ZERO)?;
    trial.count("bodies of an empty chunk", none.len(), 0);
    Ok(())
}

fn neighbours(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let mut hang = |x: f32, y: f32| scene.add_body(block(Vec3::new(x, y, 0.0)).asleep(true));
    let [touched, _above] = [hang(0.0, 0.0)?, hang(2.0, 3.0)?];
    scene.add_body(kinematic(cube(0.5).sensor(true), Vec3::new(-2.0, 0.0, 2.0)))?;
    scene.add_body(kinematic(cube(0.5), Vec3::new(2.0, 0.0, 2.0)))?;
    scene.run(0.1)?;
    scene.take_log();

    let belt = cuboid(4.0, 1.0, 1.0).material(friction(1.0).surface_velocity(Vec3::X * 0.02));
    let extras = [
        fixed(belt, up(9.5)),
        block(up(10.0)).asleep(true),
        fixed(cube(1.0).sensor(true), Vec3::new(2.0, 3.5, 0.0)),
    ];
    let bodies = scene.add_chunk(&Chunk::new(tiles(7).chain(extras))?, DVec3::ZERO)?;
    scene.run(1.5)?;
    trial.equal("what woke", bodies_that(&scene, BodyEventKind::Woke), vec![touched]);
    trial.count("sensor events", scene.log().sensors.len(), 2);
    let is_passive = |it: &Contact| it.force() == Vec3::ZERO && it.point().z > 1.0;
    trial.count("the kinematic body's contacts", scene.contacts().filter(is_passive).count(), 1);
    trial.near("the belt's load", scene.body(bodies[8])?.position().x, 0.03, 0.003, "m");
    scene.remove_bodies(&bodies)?;
    scene.step(DT)?;
    trial.count("sensor events in the end", scene.log().sensors.len(), 4);
    trial.count("contacts in the end", scene.contacts().count(), 0);
    Ok(())
}

fn added_asleep(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    scene.add_body(floor())?;
    let stack = [0.0, 1.0, 2.0].map(|height| scene.add_body(block(up(height)).asleep(true)));
    let stack = stack.into_iter().collect::<Result<Vec<_>, _>>()?;
    trial.holds("it is asleep at once", scene.body(stack[0])?.is_sleeping());
    scene.step(DT)?;
    trial.count("moved bodies", scene.moved_bodies().count(), 0);
    scene.run(0.3)?;
    trial.equal("what fell asleep", bodies_that(&scene, BodyEventKind::FellAsleep), stack.clone());
    trial.equal("the top", scene.body(stack[2])?.position(), up(2.5));

    scene.add_body(dynamic(sphere(0.2), up(3.6)).mass(5.0).linear_velocity(up(-5.0)))?;
    let heights = scene.trace(1.0, |scene| Ok(scene.body(stack[2])?.position().y))?;
    trial.count("what woke", bodies_that(&scene, BodyEventKind::Woke).len(), 3);
    trial.near("the top at its lowest", least(heights), 2.5, 2.0 * REST, "m");
    Ok(())
}

fn parked_asleep(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let road = scene.add_body(floor_of(friction(1.0)))?;
    let (chassis, _) = add_car(&mut scene, Vec3::ZERO)?;
    scene.body_mut(chassis)?.sleep();
    scene.run(0.2)?;
    trial.equal("what woke", bodies_that(&scene, BodyEventKind::Woke), vec![]);
    trial.holds("it sleeps", scene.body(chassis)?.is_sleeping());
    scene.remove_body(road)?;
    scene.run(0.5)?;
    trial.within("its fall", -scene.position(chassis)?.y, 0.125 * G, 0.05, "m");
    Ok(())
}

fn put_to_sleep(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let [one, other] = [scene.add_body(block(up(9.0)))?, scene.add_body(block(up(7.0)))?];
    scene.add_joint(JointDef::ball(one, other, up(8.5)))?;
    let restless = scene.add_body(block(Vec3::X * 5.0).can_sleep(false))?;
    scene.run(0.2)?;
    for body in [one, restless] {
        scene.body_mut(body)?.sleep();
    }
    trial.holds("its island sleeps at once", scene.body(other)?.is_sleeping());
    trial.holds("one that may not is awake", !scene.body(restless)?.is_sleeping());
    let (start, save) = (scene.body(other)?.position(), scene.save().neutral());
    for name in ["as it is", "loaded"] {
        scene.run(0.2)?;
        trial.equal(format!("it stays, {name}"), scene.body(other)?.position(), start);
        let events = scene.take_log().bodies.len();
        trial.count(format!("events, {name}"), events, 2);
        scene.body_mut(one)?.wake();
        scene.run(0.5)?;
        let fall = start.y - scene.body(other)?.position().y;
        trial.within(format!("its fall from rest, {name}"), fall, 0.125 * G, 0.05, "m");
        scene.load(&save)?;
        scene.take_log();
    }
    Ok(())
}

fn crowd(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    scene.add_body(fixed(Terrain::flat().mesh()?, up(-0.3)))?;
    scene.add_body(fixed(cuboid(0.02, 30.0, 30.0), Vec3::X * 0.4))?;
    let balls = (0..300).map(|_| scene.add_body(dynamic(sphere(0.25), Vec3::ZERO)));
    let balls = balls.collect::<Result<Vec<_>, _>>()?;
    scene.run(0.1)?;
    let read = |&ball| scene.body(ball).map(|it| (it.position(), it.linear_velocity().length()));
    let balls = balls.iter().map(read).collect::<Result<Vec<_>, _>>()?;
    trial.small("the greatest speed", greatest(balls.iter().map(|it| it.1)), 0.01, "m/s");
    trial.small("the greatest distance", greatest(balls.iter().map(|it| it.0.length())), 4.0, "m");
    let beyond = balls.iter().filter(|(it, _)| it.x > 0.15 || it.y < -0.06);
    trial.count("balls in or beyond a wall", beyond.count(), 0);
    trial.count("contacts", scene.contacts().count(), 0);
    Ok(())
}

fn crowd_in_a_plane(trial: &Trial) -> Fallible {
    let flat = LockedAxes::TRANSLATION_Z;
    for (name, locked) in [("plane", flat), ("line", flat | LockedAxes::TRANSLATION_Y)] {
        let mut scene = space(trial)?;
        for _ in 0..200 {
            scene.add_body(dynamic(sphere(0.25), Vec3::ZERO).locked_axes(locked))?;
        }
        scene.run(0.1)?;
        let off = |it: Vec3| Vec3::select(locked.translation(), it, Vec3::ZERO).length();
        let farthest = greatest(scene.bodies().map(|it| off(it.position())));
        trial.small(format!("the way off the {name}"), farthest, 1e-6, "m");
        trial.count(format!("contacts in a {name}"), scene.contacts().count(), 0);
    }
    Ok(())
}

fn crowd_in_a_hold(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    let walls = Vec3::AXES.into_iter().flat_map(|axis| {
        let wall = ColliderDef::new(Shape::cuboid(4.0 - 3.9 * axis));
        [-2.0, 2.0].map(|side| wall.clone().position(axis * side))
    });
    scene.add_body(BodyDef::dynamic().colliders(walls))?;
    let (start, mut pairs) = (Vec3::new(1.5, 1.5, 1.0), Vec::new());
    for _ in 0..2 {
        for _ in 0..30 {
            let [one, other] =
                [0.0, 0.3].map(|z| scene.add_body(dynamic(sphere(0.125), start + Vec3::Z * z)));
            pairs.push([one?, other?]);
            let [one, other] = pairs[pairs.len() - 1];
            scene.add_joint(JointDef::fixed(one, other))?;
        }
        scene.step(0.001)?;
    }
    let (mut farthest, mut strain) = (0.0_f32, 0.0_f32);
    for [one, other] in pairs {
        let [one, other] = [scene.body(one)?.position(), scene.body(other)?.position()];
        farthest = farthest.max(one.abs().max(other.abs()).max_element());
        strain = strain.max((one.distance(other) - 0.3).abs());
    }
    trial.holds("all are inside", farthest < 1.9);
    trial.small("the joints' error", strain, REST, "m");
    trial.count("contacts", scene.contacts().count(), 0);
    Ok(())
}

fn no_crowd(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    for shard in 0..64_u8 {
        let rim = |share: f32, radius: f32| {
            Quat::from_rotation_y(TAU * (f32::from(shard) + share) / 64.0) * Vec3::X * radius
        };
        let face = [rim(0.5, 0.2), rim(0.1, 1.0), rim(0.9, 1.0)];
        let corners = [face, face.map(|it| it + up(0.01))].concat();
        scene.add_body(dynamic(hull(&corners), Vec3::ZERO))?;
    }
    scene.step(DT)?;
    trial.small(
        "the greatest way",
        greatest(scene.bodies().map(|it| it.position().length())),
        EXACT,
        "m",
    );
    Ok(())
}

/// A row of `n` cubes of mass `m` and side 1 has `I = n m (n² + 1) / 12` across it.
fn many_colliders(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    scene.add_body(floor())?;
    let body = scene.add_body(BodyDef::dynamic().position(up(0.5)))?;
    let anvil = scene.add_collider(body, cube(1.0).density(1e11).position(up(900.0)))?;
    let add = |place: u16| {
        scene.add_collider(body, cube(1.0).density(1e-3).position(Vec3::X * f32::from(place)))
    };
    let row = (0..300).map(add).collect::<Result<Vec<_>, _>>()?;
    scene.remove_collider(anvil)?;
    trial.within("the whole row's mass", scene.body(body)?.mass(), 0.3, 1e-5, "kg");
    let gone = row[..10]
        .iter()
        .chain(row[15..].iter().rev().step_by(2))
        .chain(row[16..].iter().step_by(2));
    for &collider in gone {
        scene.remove_collider(collider)?;
    }
    trial.equal("the colliders", scene.body(body)?.colliders(), &row[10..15]);
    let mass = scene.body(body)?.mass_properties();
    trial.vector("the centre", mass.center, Vec3::X * 12.0, 1e-5, "m");
    trial.within(
        "the inertia",
        mass.principal_inertia.max_element(),
        5e-3 * 26.0 / 12.0,
        1e-4,
        "kg·m²",
    );
    scene.run_until("it sleeps", 2.0, |scene| Ok(scene.body(body)?.is_sleeping()))?;
    trial.vector("where it rests", scene.body(body)?.position(), up(0.5), REST, "m");
    Ok(())
}
