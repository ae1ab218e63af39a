//! A body that lies or lands across the pieces of a floor, and what they report of it.

use crate::scenarios::helpers::*;

scenarios! { "floors" in "floors.rs":
    Contract weight "Each of the tiles under a crate bears its part, awake and asleep.",
    Contract balance "The forces on a plank that has slid or fallen to rest balance its weight.",
    Contract touches "A body touches just the tiles that it is on, and each once as it passes.",
    Contract bounce "A box that bounces off a seam reports the whole impulse, on the floor.",
    Fidelity landing "A box that lands askew across a seam ends as it does on one piece.",
    Contract moving "A crate that is set down on a moving floor of tiles stays at rest on it.",
    Contract slot "A plate falls through a slot that is 4 mm wider than it is.",
    Contract materials "A puck meets the friction of the tile that it is on.",
    Fidelity soft "A body sinks into a soft floor by m g / k, on a seam as elsewhere.",
    Contract tile_taken_away "A plank stays up without its middle tile, and tips without two.",
}

/// Lays a row of tiles along X, each a `side` long. The seam between the first two is at `x = 0`.
fn row(scene: &mut Scene, side: f32, materials: &[Material]) -> Fallible<Vec<BodyId>> {
    let lay = |(place, &material): (u8, &Material)| {
        let center = Vec3::new(f32::from(place) - 0.5, -0.1, 0.0) * side;
        let tile = cuboid(side, 0.2 * side, 4.0 * side).material(material);
        Ok(scene.add_body(fixed(tile, center))?)
    };
    (0..).zip(materials).map(lay).collect()
}

/// The force on what touches a `tile`, if anything does.
fn load(scene: &Scene, tile: BodyId) -> Fallible<Option<f32>> {
    Ok(scene.body(tile)?.contacts().map(|contact| -contact.force().y).reduce(|sum, it| sum + it))
}

/// How two tiles divide a load is statically indeterminate. But each bears some, and
/// together they have the crate's weight, with the centre of pressure under its centre of mass.
fn weight(trial: &Trial) -> Fallible {
    for (side, nearer) in [0.1, 1.0, 10.0].into_iter().flat_map(|side| [(side, 0), (side, 1)]) {
        let mut scene = earth(trial)?;
        let tiles = row(&mut scene, side, &[friction(0.5); 3])?;
        let center = Vec3::new([-0.4, 0.4][nearer], 0.5, 0.0) * side;
        let body = scene.add_body(dynamic(cube(side), center).mass(10.0))?;
        let name = format!("a crate of {side} m over tile {nearer}");
        for (time, state) in [(0.4, "awake"), (2.0, "asleep")] {
            scene.run(time)?;
            let loads = [load(&scene, tiles[0])?, load(&scene, tiles[1])?, load(&scene, tiles[2])?];
            let touches = loads.map(|load| load.is_some());
            trial.equal(format!("touches of {name}, {state}"), touches, [true, true, false]);
            let total = loads.iter().flatten().sum();
            trial.within(format!("weight of {name}, {state}"), total, 10.0 * G, 0.01, "N");
            trial.holds(
                format!("both bear {name}, {state}"),
                least(loads.into_iter().flatten()) > 0.01 * total,
            );
            let contacts = scene.body(body)?.contacts();
            let moment: f32 = contacts.map(|it| it.point().x * it.force().y).sum();
            trial.near(
                format!("centre of {name}, {state}"),
                moment / total,
                center.x,
                0.01 * side,
                "m",
            );
        }
        trial.holds(format!("{name} sleeps"), scene.body(body)?.is_sleeping());
    }
    Ok(())
}

/// At rest, the centre of pressure is under the centre of mass.
fn balance(trial: &Trial) -> Fallible {
    let starts = [(0.0, 1.0), (0.0, 3.0), (0.0, 3.5), (0.002, 0.0), (0.05, 0.0), (0.5, 0.0)];
    for (side, (height, speed)) in [1.0, 20.0].into_iter().flat_map(|it| starts.map(|at| (it, at)))
    {
        let mut scene = earth(trial)?;
        for (x, z) in (-2..4).flat_map(|x| [(x as f32, -1.0), (x as f32, 1.0)]) {
            let center = Vec3::new(x * side, -0.1, z * side + 0.1 * (side - 1.0));
            scene.add_body(fixed(cuboid(side, 0.2, 2.0 * side), center))?;
        }
        let plank = dynamic(cuboid(2.6, 0.1, 0.5), Vec3::new(0.2, 0.05 + height, 0.12));
        let plank = scene.add_body(plank.mass(10.0).linear_velocity(Vec3::X * speed))?;
        scene.run(2.0)?;
        let plank = scene.body(plank)?;
        let arm = |point: Vec3| (point - plank.position()).with_y(0.0);
        let moment: Vec3 = plank.contacts().map(|it| arm(it.point()) * it.force().y).sum();
        let name = format!("offset from {height} m at {speed} m/s, on tiles of {side} m");
        trial.small(name, moment.length() / (10.0 * G), 0.01, "m");
    }
    Ok(())
}

fn touches(trial: &Trial) -> Fallible {
    for (name, solid) in each_solid(0.1) {
        let mut scene = sleepless(trial)?;
        let tiles = row(&mut scene, 1.0, &[friction(0.0); 5])?;
        let start = Vec3::new(-0.5, 0.1, 0.0);
        scene.add_body(dynamic(solid.friction(0.0), start).linear_velocity(Vec3::X * 1.5))?;
        scene.run(2.0)?;
        let expected = [&[true, false][..], &[true, false], &[true, false], &[true], &[]];
        for (place, (&tile, expected)) in tiles.iter().zip(expected).enumerate() {
            let own = scene.log().contacts.iter().filter(|event| event.first.body == tile);
            let began = Vec::from_iter(own.map(|it| matches!(it.kind, ContactEventKind::Began(_))));
            trial.equal(format!("a {name} begins to touch tile {place}"), &began[..], expected);
        }
    }
    Ok(())
}

/// A hit at `v` with restitution `e` has the impulse `(1 + e) m v`.
fn bounce(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    row(&mut scene, 1.0, &[bouncy(0.5); 3])?;
    let body = dynamic(cube(0.4).material(bouncy(0.5)), up(0.5)).mass(2.0);
    scene.add_body(body.linear_velocity(up(-4.0)))?;
    scene.run(0.5)?;
    let impacts = || scene.log().contacts.iter().filter_map(|event| event.impact());
    trial.within("impulse", impacts().map(|it| it.impulse).sum(), 1.5 * 2.0 * 4.0, 0.05, "N·s");
    trial.small("height of the hits", greatest(impacts().map(|it| it.point.y.abs())), REST, "m");
    Ok(())
}

/// Nothing in mechanics tells a cut floor from a whole one.
fn landing(trial: &Trial) -> Fallible {
    for (size, tilt) in [0.1, 0.4, 2.0].into_iter().flat_map(|it| [(it, 0.01), (it, 0.05)]) {
        let land = |tiles: &[(f32, f32)]| -> Fallible<Pose> {
            let mut scene = sleepless(trial)?;
            for &(center, length) in tiles {
                let tile = cuboid(length * size, size, 20.0 * size);
                scene.add_body(fixed(tile, Vec3::new(center, -0.5, 0.0) * size))?;
            }
            let body =
                dynamic(cuboid(size, 0.5 * size, 0.7 * size), Vec3::new(0.1, 0.5, 0.0) * size);
            let body = body.rotation(Quat::from_scaled_axis(Vec3::new(tilt, 0.4, tilt)));
            let body = scene.add_body(body.linear_velocity(Vec3::new(0.5, -4.0, 0.3)))?;
            scene.run(1.0)?;
            Ok(scene.body(body)?.pose())
        };
        let gap = land(&[(-5.0, 10.0), (5.0, 10.0)])?.relative_to(&land(&[(0.0, 20.0)])?);
        let name = format!("a box of {size} m at {tilt} rad");
        trial.small(format!("gap of {name}"), gap.position.length(), 0.01 * size, "m");
        trial.small(format!("turn of {name}"), 2.0 * gap.rotation.xyz().length(), 0.02, "rad");
    }
    Ok(())
}

/// In the floor's frame it falls by a hair, and gains `√(2 g h)` at most: 0.014 m/s.
fn moving(trial: &Trial) -> Fallible {
    for speed in [0.5, 5.0, 50.0] {
        let mut scene = sleepless(trial)?;
        let velocity = Vec3::X * speed;
        let tiles = [-1.0, 1.0].map(|x| cuboid(2.0, 0.2, 4.0).position(Vec3::new(x, -0.1, 0.0)));
        let deck = tiles.into_iter().fold(BodyDef::kinematic(), BodyDef::collider);
        scene.add_body(deck.linear_velocity(velocity))?;
        let body = scene.add_body(dynamic(cube(0.4), up(0.20001)).linear_velocity(velocity))?;
        let mut fastest = 0.0_f32;
        for _ in 0..30 {
            scene.run(DT)?;
            fastest = fastest.max(scene.velocity(body)?.distance(velocity));
        }
        trial.small(format!("its speed on a floor at {speed} m/s"), fastest, 0.05, "m/s");
    }
    Ok(())
}

fn slot(trial: &Trial) -> Fallible {
    for width in [0.01, 0.1] {
        let mut scene = earth(trial)?;
        for side in [-1.0, 1.0] {
            let center = Vec3::new(side * (1.0 + 0.5 * width), -0.25, 0.0);
            scene.add_body(fixed(cuboid(2.0, 0.5, 4.0), center))?;
        }
        let plate = scene.add_body(dynamic(cuboid(width - 0.004, 0.3, 0.7), up(0.3)))?;
        scene.run(1.0)?;
        trial.holds(format!("it falls through {width} m"), scene.position(plate)?.y < -1.0);
    }
    Ok(())
}

/// It keeps its speed `v` on the ice, and then slides `v² / 2μg`.
fn materials(trial: &Trial) -> Fallible {
    let mut scene = sleepless(trial)?;
    row(&mut scene, 4.0, &[friction(0.0), friction(0.8)])?;
    let puck = dynamic(cuboid(0.1, 0.02, 0.1).friction(0.0), Vec3::new(-1.0, 0.01, 0.0));
    let puck = scene.add_body(puck.linear_velocity(Vec3::X * 4.0))?;
    scene.run(2.0)?;
    trial.near("end", scene.position(puck)?.x, 16.0 / (2.0 * 0.4 * G), 0.1, "m");
    Ok(())
}

fn tile_taken_away(trial: &Trial) -> Fallible {
    for end in [0, 2] {
        let mut scene = earth(trial)?;
        let tiles = row(&mut scene, 1.0, &[friction(0.5); 3])?;
        let plank = dynamic(cuboid(2.6, 0.1, 0.5), Vec3::new(0.5, 0.05, 0.0)).mass(10.0);
        let plank = scene.add_body(plank)?;
        scene.run(2.0)?;
        trial.holds(
            format!("the middle tile bears some, beside {end}"),
            load(&scene, tiles[1])? > Some(0.1 * 10.0 * G),
        );
        scene.remove_body(tiles[1])?;
        scene.run(2.0)?;
        trial.near(
            format!("height over the hole, beside {end}"),
            scene.position(plank)?.y,
            0.05,
            REST,
            "m",
        );
        // Its supports are from 0.5 to 1.3 m from its centre, so each bears from 5 to 13 parts in 18.
        let part = load(&scene, tiles[end])?.unwrap_or(0.0) / (10.0 * G);
        trial.near(format!("part of its weight on tile {end}"), part, 0.5, 4.0 / 18.0, "");
        scene.remove_body(tiles[end])?;
        scene.run(1.0)?;
        trial.holds(format!("it tips without tile {end}"), scene.position(plank)?.y < -1.0);
    }
    Ok(())
}

fn soft(trial: &Trial) -> Fallible {
    for (side, is_mesh) in [0.1, 1.0, 10.0].into_iter().flat_map(|it| [(it, false), (it, true)]) {
        let (depth, mass) = (0.02 * side, 10.0);
        let stiffness = mass * G / depth;
        let spring = Spring::new(stiffness, (stiffness * mass).sqrt());
        for (name, prop) in [("crate", cube(side)), ("ball", sphere(0.5 * side))] {
            let mut scene = sleepless(trial)?;
            for x in [-2.0, 2.0] {
                let tile = if is_mesh {
                    Terrain::new(2, 2.0 * side, |_, _| 0.0).mesh()?
                } else {
                    cuboid(4.0 * side, side, 4.0 * side).position(up(-0.5 * side))
                };
                let tile = tile.material(friction(0.0).softness(spring));
                scene.add_body(fixed(tile, Vec3::X * x * side))?;
            }
            let prop = dynamic(prop.friction(0.0), Vec3::new(-side, 0.5 * side - depth, 0.0));
            let body = scene.add_body(prop.mass(mass).linear_velocity(Vec3::X * 0.5 * side))?;
            let sunk = scene.trace(4.0, |scene| Ok(0.5 * side - scene.position(body)?.y))?;
            let error = greatest(sunk.iter().map(|it| (it / depth - 1.0).abs()));
            let name =
                format!("a {name} of {side} m on {}", ["boxes", "meshes"][usize::from(is_mesh)]);
            trial.small(format!("change in the depth of {name}"), error, 0.05, "");
            trial.within(format!("travel of {name}"), scene.position(body)?.x, side, 0.05, "m");
        }
    }
    Ok(())
}
