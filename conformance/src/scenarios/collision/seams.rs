//! Floors, walls and rails that are made of flush pieces.

use physics_api::backend::collide::{Placed, collide};

use crate::scenarios::helpers::*;

scenarios! { "seams" in "seams.rs":
    Contract tiles "Every shape glides over tiles of every kind as over one floor.",
    Contract gaps_and_overlaps "So it does where the tiles are a millimetre apart, or overlap.",
    Contract any_scale "So it does at a tenth of the size, and at ten times it.",
    Contract round_plates "So it does over round plates that are set flush into a floor.",
    Contract landing "A body that lands on the seams at a slant slides on.",
    Contract barrier "A car that scrapes along a barrier of pieces keeps its speed.",
    Contract ramp "A body slides from one piece up the next as it would on a bent sheet.",
    Contract rails "A ball rolls evenly between two rails that are made of pieces.",
    Contract real_edges "A step of 1 cm stops a puck, and a slot swallows a small ball.",
    Contract pothole "What tumbles into a hole among tiles does not sink into its corners.",
    Contract card "A card of 2 mm glides over closed meshes and heightfields.",
    Contract rough_ground "Fine, rough ground that runs under a wall still bears a small ball.",
    Contract along_a_seam "A body whose side lies just over a seam glides along it.",
    Contract character "A box-shaped character walks along a wall of closed meshes.",
    Contract wheels "A wheel does not drop into a gap of a millimetre.",
    Contract one_way_neighbour "A one-way piece covers no edge for a body that is passing through it.",
    Contract pieces_come_and_go "Removing a tile makes a real edge, and putting one back a seam.",
    Contract moving_deck "A kinematic deck of several bodies has no seams either.",
    Contract filtered_neighbour "A piece that a body does not collide with covers no edge for it.",
}

const KINDS: [&str; 5] = ["box", "hull", "sheet", "heightfield", "closed mesh"];

/// A square piece without friction, whose top is y = 0.
fn tile(kind: &str, side: f32) -> Fallible<ColliderDef> {
    let size = Vec3::new(side, 0.5 * side, side);
    let [sheet, heightfield] = Terrain::new(2, 0.5 * side, |_, _| 0.0).each_form()?;
    let solid = match kind {
        "sheet" => return Ok(sheet.1.friction(0.0)),
        "heightfield" => return Ok(heightfield.1.friction(0.0)),
        "box" => Shape::cuboid(size).into(),
        "hull" => hull_box(size),
        _ => mesh_box(size)?,
    };
    Ok(solid.position(up(-0.5 * size.y)).friction(0.0))
}

/// Lays 8 by 3 tiles that are `pitch` apart, of the `kinds` in turn. The first is around the origin.
fn lay(
    scene: &mut Scene,
    def: &BodyDef,
    kinds: &[&str],
    pitch: f32,
    gap: f32,
) -> Fallible<Vec<BodyId>> {
    let place = |(index, kind): (u8, &&str)| {
        let position = Vec3::new(f32::from(index % 8), 0.0, f32::from(index / 8)) * pitch;
        Ok(scene.add_body(def.clone().collider(tile(kind, pitch - gap)?).position(position))?)
    };
    (0..24).zip(kinds.iter().cycle()).map(place).collect()
}

/// Sends each solid of this `half_height` over `distance` with `velocity`, from a `drop` above the
/// floor that `build` makes. Without friction nothing acts along the floor, so the level velocity
/// stays, and nothing lifts a body off it.
fn glide(
    trial: &Trial,
    name: &str,
    (half_height, drop): (f32, f32),
    (velocity, distance): (Vec3, f32),
    build: impl Fn(&mut Scene) -> Fallible<Vec3>,
) -> Fallible {
    let (level, mut errors, mut hops) = (velocity.with_y(0.0), Vec::new(), Vec::new());
    for (_, solid) in each_solid(half_height) {
        let mut scene = sleepless(trial)?;
        let carried = build(&mut scene)?;
        let start = Vec3::new(0.02 * distance, half_height + drop, 0.07 * distance);
        let body = dynamic(solid.friction(0.0), start).linear_velocity(carried + velocity);
        let body = scene.add_body(body)?;
        let rises = scene
            .trace(distance / level.length(), |scene| Ok(scene.body(body)?.linear_velocity().y))?;
        hops.push(greatest(rises).max(0.0));
        errors.push((scene.body(body)?.linear_velocity() - carried).with_y(0.0).distance(level));
    }
    trial.small(
        format!("change of velocity on {name}"),
        100.0 * greatest(errors) / level.length(),
        1.0,
        "%",
    );
    trial.small(format!("hop on {name}"), greatest(hops), 0.05 + 0.01 * velocity.length(), "m/s");
    Ok(())
}

fn fixed_tiles(kinds: &[&str], pitch: f32, gap: f32) -> impl Fn(&mut Scene) -> Fallible<Vec3> {
    move |scene| lay(scene, &BodyDef::fixed(), kinds, pitch, gap).map(|_| Vec3::ZERO)
}

/// Across the seams of both directions.
fn slanting(speed: f32) -> Vec3 {
    Vec3::new(1.0, 0.0, 0.2).normalize() * speed
}

fn tiles(trial: &Trial) -> Fallible {
    for kind in KINDS {
        for (speed, distance) in [(1.0, 1.5), (5.0, 4.0), (30.0, 6.0)] {
            let name = format!("a {kind} at {speed} m/s");
            glide(
                trial,
                &name,
                (0.2, 0.0),
                (slanting(speed), distance),
                fixed_tiles(&[kind], 1.0, 0.0),
            )?;
        }
    }
    Ok(())
}

fn gaps_and_overlaps(trial: &Trial) -> Fallible {
    for (name, gap) in [("gaps", 0.001), ("overlaps", -0.05)] {
        for half_height in [0.021, 0.2] {
            let name = format!("{name}, {} m high", 2.0 * half_height);
            glide(
                trial,
                &name,
                (half_height, 0.0),
                (slanting(4.0), 5.0),
                fixed_tiles(&KINDS, 1.0, gap),
            )?;
        }
    }
    Ok(())
}

fn any_scale(trial: &Trial) -> Fallible {
    for scale in [0.1_f32, 10.0] {
        let path = (slanting(5.0 * scale.sqrt()), 5.0 * scale);
        glide(
            trial,
            &format!("tiles of {scale} m"),
            (0.2 * scale, 0.0),
            path,
            fixed_tiles(&KINDS, scale, 0.0),
        )?;
    }
    Ok(())
}

fn round_plates(trial: &Trial) -> Fallible {
    glide(trial, "round plates", (0.25, 0.0), (slanting(3.0), 5.0), |scene| {
        scene.add_body(floor_of(friction(0.0)))?;
        for (x, z) in [(1.0, 0.3), (2.0, 1.1), (3.0, 0.6), (4.0, 1.4)] {
            scene.add_body(fixed(cylinder(0.4, 0.1).friction(0.0), Vec3::new(x, -0.05, z)))?;
        }
        Ok(Vec3::ZERO)
    })
}

fn landing(trial: &Trial) -> Fallible {
    for kind in KINDS {
        let path = (slanting(12.0) - up(8.0), 5.0);
        glide(trial, &format!("a {kind}"), (0.2, 0.25), path, fixed_tiles(&[kind], 1.0, 0.0))?;
    }
    Ok(())
}

fn moving_deck(trial: &Trial) -> Fallible {
    let velocity = Vec3::new(-2.0, 0.0, 1.0);
    glide(trial, "the deck", (0.2, 0.0), (slanting(5.0), 5.0), |scene| {
        lay(scene, &BodyDef::kinematic().linear_velocity(velocity), &KINDS, 1.0, 0.0)
            .map(|_| velocity)
    })
}

/// The barrier has no friction, so it takes none of the velocity along it.
fn barrier(trial: &Trial) -> Fallible {
    for (speed, yaw) in [(5.0, 0.02), (30.0, 0.0), (30.0, 0.05), (69.0, 0.02)] {
        let mut scene = trial.scene(WorldDef::default().gravity(Vec3::X))?;
        for piece in (0..40_u8).map(f32::from) {
            scene.add_body(fixed(
                cuboid(0.5, 1.2, 4.0).friction(0.0),
                Vec3::new(1.5, 0.0, 4.0 - 4.0 * piece),
            ))?;
        }
        let heading = Quat::from_rotation_y(-yaw);
        let velocity = heading * Vec3::NEG_Z * speed;
        let car = dynamic(cuboid(1.8, 0.7, 4.4).friction(0.0), Vec3::ZERO).mass(1400.0);
        let car = scene.add_body(car.rotation(heading).linear_velocity(velocity))?;
        scene.run(2.0)?;
        let along = scene.body(car)?.linear_velocity().z;
        trial.within(format!("{speed} m/s at {yaw} rad"), along, velocity.z, 0.01, "m/s");
    }
    Ok(())
}

/// At the foot of a ramp of angle `θ`, a body that cannot turn keeps `v cos θ`. So it climbs
/// `(v cos θ)² / 2g`.
fn ramp(trial: &Trial) -> Fallible {
    let (speed, angle) = (5.0, 0.3_f32);
    for kind in KINDS {
        for (name, solid) in [("cube", cube(0.4)), ("ball", sphere(0.2))] {
            let mut scene = sleepless(trial)?;
            scene.add_body(fixed(tile(kind, 6.0)?, Vec3::X * -3.0))?;
            let slope = Quat::from_rotation_z(angle);
            scene.add_body(fixed(tile(kind, 6.0)?, slope * Vec3::X * 3.0).rotation(slope))?;
            let body = dynamic(solid.friction(0.0), Vec3::new(-1.0, 0.2, 0.3))
                .locked_axes(LockedAxes::ROTATION);
            let body = scene.add_body(body.linear_velocity(Vec3::X * speed))?;
            let top = greatest(scene.trace(2.2, |scene| Ok(scene.position(body)?.y))?) - 0.2;
            let expected = (speed * angle.cos()).powi(2) / (2.0 * G);
            trial.within(format!("climb of a {name} up a {kind}"), top, expected, 0.04, "m");
        }
    }
    Ok(())
}

/// A ball of radius `r` between rails `2 w` apart rides `√(r² − w²)` above them.
fn rails(trial: &Trial) -> Fallible {
    for speed in [0.5, 4.0] {
        let mut scene = sleepless(trial)?;
        for (piece, z) in (0..12_u8).flat_map(|piece| [(piece, -0.11), (piece, 0.11)]) {
            scene.add_body(fixed(
                cuboid(0.5, 0.1, 0.1).friction(0.0),
                Vec3::new(0.5 * f32::from(piece), -0.05, z),
            ))?;
        }
        let ball = dynamic(sphere(0.1).friction(0.0), up(0.08)).linear_velocity(Vec3::X * speed);
        let ball = scene.add_body(ball)?;
        let errors = scene.trace(1.2, |scene| Ok((scene.position(ball)?.y - 0.08).abs()))?;
        trial.small(format!("error in height at {speed} m/s"), greatest(errors), 0.001, "m");
        trial.within(
            format!("speed from {speed} m/s"),
            scene.body(ball)?.linear_velocity().x,
            speed,
            0.01,
            "m/s",
        );
    }
    Ok(())
}

/// Where a body that cannot turn is, a second after it sets off along X at 2 m/s.
fn slide(scene: &mut Scene, collider: ColliderDef, from: Vec3) -> Fallible<Vec3> {
    let body = dynamic(collider.friction(0.0), from).locked_axes(LockedAxes::ROTATION);
    let body = scene.add_body(body.linear_velocity(Vec3::X * 2.0))?;
    scene.run(1.0)?;
    let end = scene.position(body)?;
    scene.remove_body(body)?;
    Ok(end)
}

fn real_edges(trial: &Trial) -> Fallible {
    for kind in KINDS {
        let mut scene = sleepless(trial)?;
        scene.add_body(fixed(tile(kind, 2.0)?, Vec3::ZERO))?;
        scene.add_body(fixed(tile(kind, 2.0)?, Vec3::new(2.0, 0.01, 0.0)))?;
        let end = slide(&mut scene, cuboid(0.2, 0.05, 0.2), up(0.025))?;
        trial.near(format!("stop at the step of a {kind}"), end.x, 0.9, REST, "m");

        scene.add_body(fixed(tile(kind, 2.0)?, Vec3::X * -2.012))?;
        let ball =
            scene.add_body(dynamic(sphere(0.005).friction(0.0), Vec3::new(-1.006, 0.02, 0.0)))?;
        scene.run(0.5)?;
        trial.holds(
            format!("a ball of 10 mm falls into a slot of 12 beside a {kind}"),
            scene.position(ball)?.y < -0.5,
        );
    }
    Ok(())
}

/// On these paths, its side meets the inside of a wall near a corner, or a vertex on a rim.
fn card(trial: &Trial) -> Fallible {
    let paths = [
        ("closed mesh", 0.0, [0.00100, 0.25927], 2.19305, [9.44888, 0.22818]),
        ("closed mesh", 0.001, [0.00100, 0.66399], 0.39239, [2.15489, 0.21513]),
        ("closed mesh", 0.0, [0.08526, 0.47493], 1.40201, [2.40916, 0.24417]),
        ("heightfield", 0.001, [0.09309, 0.33235], 4.56997, [7.32886, -0.63513]),
        ("heightfield", 0.001, [0.00100, 0.37983], 4.39777, [4.94245, -0.54985]),
        ("heightfield", 0.001, [0.09027, 0.62722], 3.00871, [7.45070, 0.17064]),
    ];
    for (kind, gap, [y, z], yaw, [along, across]) in paths {
        let mut scene = sleepless(trial)?;
        lay(&mut scene, &BodyDef::fixed(), &[kind], 0.5, gap)?;
        let card = dynamic(cuboid(0.09, 0.002, 0.06).friction(0.0), Vec3::new(0.0, y, z));
        let velocity = Vec3::new(along, 0.0, across);
        let card =
            scene.add_body(card.rotation(Quat::from_rotation_y(yaw)).linear_velocity(velocity))?;
        scene.run(3.0 / along)?;
        trial.within(
            format!("speed on a {kind} at {yaw} rad"),
            scene.velocity(card)?.x,
            along,
            0.01,
            "m/s",
        );
    }
    Ok(())
}

/// In each corner of the hole, a real edge ends at a seam.
fn pothole(trial: &Trial) -> Fallible {
    let mut random = fastrand::Rng::with_seed(5);
    for (kind, side) in KINDS.map(|kind| (kind, 0.25)).into_iter().chain([("box", 2.5)]) {
        let piece = tile(kind, side)?;
        let places = (0..25_u8).filter(|&place| place != 12);
        let places = Vec::from_iter(
            places
                .map(|it| Vec3::new(f32::from(it % 5) - 2.0, 0.0, f32::from(it / 5) - 2.0) * side),
        );
        let mut depths = Vec::new();
        for drop in 0..12 {
            let mut scene = trial.scene(WorldDef::default().gravity(up(-4.0 * G * side)))?;
            for &place in &places {
                scene.add_body(fixed(piece.clone().friction(0.5), place))?;
            }
            let mut unit = || Vec3::new(random.f32(), random.f32(), random.f32()) - 0.5;
            let solid =
                if drop % 2 == 0 { cylinder(0.7 * side, side) } else { cone(0.8 * side, side) };
            let body = dynamic(solid.clone(), (0.8 * unit() + up(2.0)) * side);
            let body = scene.add_body(body.rotation(Quat::from_scaled_axis(4.0 * unit())))?;
            let trace = scene.trace(1.0, |scene| {
                let solid = Placed { shape: &solid.shape, pose: scene.body(body)?.pose() };
                let tiles = places
                    .iter()
                    .map(|&it| Placed { shape: &piece.shape, pose: (it + piece.position).into() });
                Ok(greatest(tiles.map(|tile| -collide(&tile, &solid, 0.0).separation)))
            })?;
            // A hit may go deep for a step or two.
            depths.extend(trace.windows(4).map(|steps| least(steps.iter().copied())));
        }
        trial.small(
            format!("depth in a {kind} of {side} m"),
            greatest(depths).max(0.0),
            0.04 * side,
            "m",
        );
    }
    Ok(())
}

/// A cube that is sunk 5 cm into a pit stops at its wall.
fn pieces_come_and_go(trial: &Trial) -> Fallible {
    let mut scene = sleepless(trial)?;
    let tiles = lay(&mut scene, &BodyDef::fixed(), &["box"], 1.0, 0.0)?;
    trial.near("end on the whole floor", slide(&mut scene, cube(0.2), up(0.1))?.x, 2.0, REST, "m");
    scene.remove_body(tiles[0])?;
    let lower = scene.add_body(fixed(tile("box", 1.0)?, up(-0.05)))?;
    trial.near("end in a pit", slide(&mut scene, cube(0.2), up(0.05))?.x, 0.4, REST, "m");
    scene.body_mut(lower)?.set_position(Vec3::ZERO)?;
    trial.near("end when it is filled", slide(&mut scene, cube(0.2), up(0.1))?.x, 2.0, REST, "m");
    Ok(())
}

fn filtered_neighbour(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    scene.add_body(fixed(tile("box", 1.0)?.filter(Filter::new(0, 0)), Vec3::ZERO))?;
    scene.add_body(fixed(tile("box", 1.0)?, Vec3::X))?;
    let end = slide(&mut scene, cube(0.2), up(0.092))?;
    trial.near("stop at the edge", end.x, 0.4, REST, "m");
    Ok(())
}

/// The wall covers some of the ground's ridges, which must not make ghosts of the contacts near them.
fn rough_ground(trial: &Trial) -> Fallible {
    let height = |x: f32, z: f32| 0.002 * (300.0 * x).sin() * (250.0 * z).cos();
    for (name, ground) in Terrain::new(20, 0.004, height).each_form()? {
        let mut scene = sleepless(trial)?;
        scene.add_body(fixed(ground, Vec3::ZERO))?;
        for outward in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z] {
            let wall = Shape::cuboid(0.1 - 0.09 * outward.abs());
            scene.add_body(fixed(wall.into(), outward * 0.02))?;
        }
        let ball = scene.add_body(dynamic(sphere(0.007), Vec3::new(0.007, 0.012, 0.007)))?;
        scene.run(2.0)?;
        trial.small(format!("speed on a {name}"), scene.velocity(ball)?.length(), 0.05, "m/s");
    }
    Ok(())
}

/// Its side comes level with the seam at `z = 0` just as it reaches a vertex of the tile beyond.
fn along_a_seam(trial: &Trial) -> Fallible {
    let mut scene = sleepless(trial)?;
    let [_, (_, heightfield)] = Terrain::new(8, 0.125, |_, _| 0.0).each_form()?;
    for (x, z) in (0..8_u8).flat_map(|x| [(f32::from(x), -0.5), (f32::from(x), 0.5)]) {
        scene.add_body(fixed(heightfield.clone().friction(0.0), Vec3::new(x - 0.5, 0.0, z)))?;
    }
    let wheel = dynamic(cylinder(0.3, 0.3).friction(0.0), Vec3::new(-0.37, 0.3, -0.3));
    let wheel = wheel.rotation(Quat::from_rotation_x(FRAC_PI_2));
    let wheel = scene.add_body(wheel.linear_velocity(Vec3::new(15.0, 0.0, 1.5)))?;
    let rises = scene.trace(0.4, |scene| Ok(scene.velocity(wheel)?.y))?;
    trial.small("hop", greatest(rises).max(0.0), 0.2, "m/s");
    Ok(())
}

fn character(trial: &Trial) -> Fallible {
    let mut scene = sleepless(trial)?;
    scene.add_body(floor())?;
    for x in (0..6_u8).map(f32::from) {
        let piece = fixed(tile("closed mesh", 1.0)?, Vec3::new(x - 0.5, 0.5, 0.6));
        scene.add_body(piece.rotation(Quat::from_rotation_x(-FRAC_PI_2)))?;
    }
    let def = CharacterDef::new([cuboid(0.6, 1.8, 0.6).position(up(0.9))]);
    let character = scene.add_character(def.position(Vec3::new(0.0, 0.01, 0.2)))?;
    scene.character_mut(character)?.set_walk(Vec3::new(1.0, 0.0, 2.0))?;
    scene.run(4.0)?;
    trial.within("distance", scene.character(character)?.position().x, 4.0, 0.01, "m");
    Ok(())
}

fn wheels(trial: &Trial) -> Fallible {
    let mut scene = sleepless(trial)?;
    for x in [0.75 - 2.0, 0.75 + 2.0] {
        scene.add_body(fixed(cuboid(3.999, 0.3, 20.0), Vec3::new(x, -0.15, 0.0)))?;
    }
    let chassis = dynamic(cuboid(1.7, 0.6, 4.0).position(up(0.6)), Vec3::ZERO).mass(1200.0);
    let chassis = scene.add_body(chassis)?;
    scene.add_vehicle(chassis, VehicleDef::car(2.6, 1.5, 0.32))?;
    let rolls =
        scene.trace(2.0, |scene| Ok((scene.body(chassis)?.rotation() * Vec3::X).y.abs()))?;
    trial.small("roll", greatest(rolls), 0.002, "rad");
    Ok(())
}

fn one_way_neighbour(trial: &Trial) -> Fallible {
    let mut scene = sleepless(trial)?;
    scene.add_body(fixed(tile("box", 4.0)?, Vec3::new(-2.0, -0.02, 0.0)))?;
    scene.add_body(fixed(tile("box", 4.0)?, Vec3::X * 2.0))?;
    let board = cuboid(1.0, 0.01, 2.0).one_way(Vec3::Y);
    scene.add_body(fixed(board, Vec3::new(-0.5, -0.005, 0.0)))?;
    let end = slide(&mut scene, cube(0.5), Vec3::new(-1.5, 0.23, 0.0))?;
    trial.small("distance past the kerb", (end.x + 0.25).abs(), 0.01, "m");
    Ok(())
}
