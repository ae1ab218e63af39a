//! A character on fixed ground.

use super::*;

scenarios! { "character" in "walking.rs":
    Contract level_ground "Any build walks at its speed over every kind of ground, and stands still when it stops.",
    Contract slopes "It climbs 30° and stands still on it. It does not climb 60°, even by jumping, and slides down it.",
    Contract walls "At 45° to a wall it slides at 2.12 m/s of its 3, with no stall, and reports the wall.",
    Contract corners "It rests in a corner of any angle without jitter, and walks out again.",
    Contract steps "It walks up and down stairs without leaving the ground, and stops at a step above its limit.",
    Contract hills "It keeps its speed and its feet on the ground over the edges of a hilly mesh.",
    Contract jump "A jump rises v² / 2g and lands after 2v / g. There is no second one in the air, and a ceiling ends it.",
    Contract ledge "It falls off a ledge as ½ g t².",
    Contract gully "Between two steep sides it stands, walks and jumps.",
    Contract funnels "In a pit of any number of steep sides it rests, and can jump out.",
    Contract narrow_stairs "It climbs steep stairs that have room for a foot, and not a wall that is made of narrow ones.",
    Contract overlaps "It gets out of the ground and out of a wall that is put on it.",
    Contract crouching "It fits under a beam only crouching, and stands up only beyond it.",
    Contract one_way "It jumps up through a one-way platform and lands on it.",
    Contract bad_settings "Senseless settings and inputs are refused by name.",
}

fn level_ground(trial: &Trial) -> Fallible {
    for (ground_name, ground) in each_ground()? {
        for (name, build) in each_build() {
            let mut walk = Walk::of(trial, build, [fixed(ground.clone(), Vec3::ZERO)])?;
            let (name, velocity) =
                (format!("a {name} on a {ground_name}"), Vec3::new(3.0, 0.0, 1.0));
            trial.count(
                format!("steps in the air of {name}"),
                airborne(&walk.go(velocity, 3.0)?),
                0,
            );
            let end = walk.position()?;
            trial.vector(format!("place of {name}"), end, velocity * 3.0, POSITION_TOLERANCE, "m");
            walk.go(Vec3::ZERO, 1.0)?;
            trial.equal(format!("{name} stands still"), walk.position()?, end);
        }
    }
    Ok(())
}

fn slopes(trial: &Trial) -> Fallible {
    let mut walk = Walk::new(trial, [ramp(1.0, 30.0)])?;
    let path = [walk.go(east(3.0), 2.0)?, walk.go(Vec3::ZERO, 2.0)?].concat();
    let (sine, cosine) = 30_f32.to_radians().sin_cos();
    let height = 5.0 * sine / cosine + WIDTH / cosine - 0.3;
    trial.vector(
        "place on 30°",
        walk.position()?,
        Vec3::new(6.0, height, 0.0),
        POSITION_TOLERANCE,
        "m",
    );
    trial.count("steps in the air", airborne(&path) + airborne(&walk.go(east(-6.0), 1.5)?), 0);

    for (name, build) in each_build() {
        let mut walk = Walk::of(trial, build, [floor(), ramp(1.0, 60.0)])?;
        let path = walk.go(east(3.0), 2.0)?;
        trial.small(
            format!("climb of a {name} on 60°"),
            greatest(path.iter().map(|it| it.0.y)),
            POSITION_TOLERANCE,
            "m",
        );
        trial.count(format!("steps in the air of a {name} at its foot"), airborne(&path), 0);
        walk.control()?.jump(4.0)?;
        walk.go(east(3.0), 4.0)?;
        trial.small(
            format!("height of a {name} after a jump at it"),
            walk.position()?.y,
            POSITION_TOLERANCE,
            "m",
        );
    }
    Ok(())
}

fn walls(trial: &Trial) -> Fallible {
    let sheet =
        fixed(Terrain::flat().mesh()?, east(1.0)).rotation(Quat::from_rotation_z(FRAC_PI_2));
    let tiles = (0..12_u8).map(|z| slab([1.0, 0.0, f32::from(z) - 1.0], [2.0, 3.0, z.into()]));
    let walls = [
        ("box", vec![slab([1.0, 0.0, -9.0], [2.0, 3.0, 20.0])]),
        ("mesh", vec![sheet]),
        ("row of boxes", tiles.collect()),
    ];
    for (name, wall) in walls {
        let mut walk = Walk::new(trial, wall)?;
        let path = walk.go(Vec3::new(1.0, 0.0, 1.0).normalize() * 3.0, 3.0)?;
        let slowest = least(path.windows(2).map(|pair| (pair[1].0.z - pair[0].0.z) / DT));
        trial.within(format!("least speed along a {name}"), slowest, 2.121, 0.02, "m/s");
        trial.near(format!("distance from a {name}"), 1.0 - walk.position()?.x, WIDTH, 0.011, "m");
        let hit = walk.read()?.hits().first().map_or(Vec3::ZERO, |hit| hit.normal);
        trial.vector(format!("normal of a {name}"), hit, Vec3::NEG_X, 0.02, "");
    }
    Ok(())
}

fn corners(trial: &Trial) -> Fallible {
    for degrees in [30.0, 90.0, 150_f32] {
        let half = 0.5 * degrees.to_radians();
        let side = |sign: f32| {
            let wall = cuboid(30.0, 6.0, 1.0).position(Vec3::Z * 0.5 * sign);
            fixed(wall, east(4.0)).rotation(Quat::from_rotation_y(half * sign))
        };
        let mut walk = Walk::new(trial, [side(1.0), side(-1.0)])?;
        let path = walk.go(Vec3::new(3.0, 0.0, 0.3), 5.0)?;
        let end = walk.position()?;
        trial.vector(
            format!("place in {degrees}°"),
            end,
            east(4.0 - WIDTH / half.sin()),
            2.0 * POSITION_TOLERANCE,
            "m",
        );
        let jitter = greatest(path[270..].iter().map(|it| it.0.distance(end)));
        trial.small(format!("jitter in {degrees}°"), jitter, 0.001, "m");
        walk.go(east(-3.0), 1.0)?;
        trial.near(
            format!("way out of {degrees}°"),
            end.x - walk.position()?.x,
            3.0,
            POSITION_TOLERANCE,
            "m",
        );
    }
    Ok(())
}

fn steps(trial: &Trial) -> Fallible {
    for (name, build) in each_build() {
        for (rise, speed) in [(0.18, 3.0), (0.33, 0.5), (0.33, 5.0)] {
            let stair = |step: u8| {
                slab(
                    [1.0 + 0.4 * f32::from(step), 0.0, -5.0],
                    [9.0, rise * f32::from(step + 1), 5.0],
                )
            };
            let mut walk = Walk::of(trial, build.clone(), (0..5).map(stair).chain([floor()]))?;
            let name = format!("a {name} on steps of {rise} m at {speed} m/s");
            let mut path = walk.go(east(speed), 5.0 / speed)?;
            trial.vector(
                format!("top for {name}"),
                walk.position()?,
                Vec3::new(5.0, 5.0 * rise, 0.0),
                0.1,
                "m",
            );
            path.extend(walk.go(east(-speed), 5.0 / speed)?);
            trial.small(format!("bottom for {name}"), walk.position()?.y, POSITION_TOLERANCE, "m");
            trial.count(format!("steps in the air of {name}"), airborne(&path), 0);
        }
        let mut walk = Walk::of(trial, build, [floor(), slab([1.0, 0.0, -5.0], [9.0, 0.38, 5.0])])?;
        walk.go(east(3.0), 2.0)?;
        trial.vector(
            format!("a {name} at a high step"),
            walk.position()?,
            east(1.0 - WIDTH),
            POSITION_TOLERANCE,
            "m",
        );
    }
    Ok(())
}

fn hills(trial: &Trial) -> Fallible {
    let hills = Terrain::new(48, 0.5, |x, z| 0.6 * (0.8 * x).sin() * (0.7 * z).cos());
    for (name, ground) in hills.each_form()? {
        for heading in [0.0, 0.25 * PI, 2.0, 4.0] {
            let mut walk =
                Walk::of(trial, CharacterDef::default(), [fixed(ground.clone(), Vec3::ZERO)])?;
            walk.go(Vec3::ZERO, 0.5)?;
            let (start, velocity) = (walk.position()?, Quat::from_rotation_y(heading) * east(5.0));
            let name = format!("on a {name} at {heading:.1} rad");
            trial.count(format!("steps in the air {name}"), airborne(&walk.go(velocity, 2.0)?), 0);
            trial.vector(
                format!("way {name}"),
                (walk.position()? - start).with_y(0.0),
                velocity * 2.0,
                POSITION_TOLERANCE,
                "m",
            );
        }
    }
    Ok(())
}

fn jump(trial: &Trial) -> Fallible {
    let mut walk = Walk::new(trial, [slab([5.0, 2.2, -2.0], [19.0, 3.0, 2.0])])?;
    trial.holds("it jumps", walk.control()?.jump(5.0)?);
    let mut path = walk.go(east(2.0), 0.3)?;
    trial.holds("it does not jump in the air", !walk.control()?.jump(5.0)?);
    path.extend(walk.go(east(2.0), 3.0)?);
    trial.near(
        "height",
        greatest(path.iter().map(|it| it.0.y)),
        25.0 / (2.0 * G),
        POSITION_TOLERANCE,
        "m",
    );
    trial.near("time", airborne(&path) as f32 * DT, 10.0 / G, 1.5 * DT, "s");
    trial.near("way", walk.position()?.x, 6.6, POSITION_TOLERANCE, "m");
    walk.control()?.jump(5.0)?;
    let path = walk.go(Vec3::ZERO, 1.0)?;
    trial.near(
        "height under a ceiling",
        greatest(path.iter().map(|it| it.0.y)),
        0.4,
        POSITION_TOLERANCE,
        "m",
    );
    trial.near(
        "time under it",
        airborne(&path) as f32 * DT,
        0.088 + (0.8 / G).sqrt(),
        2.0 * DT,
        "s",
    );
    Ok(())
}

fn ledge(trial: &Trial) -> Fallible {
    let mut walk =
        Walk::of(trial, CharacterDef::default(), [slab([-5.0, -1.0, -5.0], [1.0, 0.0, 5.0])])?;
    let path = walk.go(east(3.0), 1.5)?;
    let (last, time) = (
        path.iter().rfind(|it| it.1).ok_or("it never stood")?.0,
        (airborne(&path) - 1) as f32 * DT,
    );
    trial.near("last foothold", last.x, 1.0 + 0.5 * WIDTH, 0.5 * WIDTH, "m");
    trial.within("fall", last.y - walk.position()?.y, 0.5 * G * time * time, 0.01, "m");
    Ok(())
}

fn gully(trial: &Trial) -> Fallible {
    let mut walk = Walk::of(
        trial,
        CharacterDef::default().position(Vec3::new(0.3, 2.0, 0.0)),
        [ramp(0.0, 60.0), ramp(0.0, -60.0)],
    )?;
    walk.go(Vec3::ZERO, 2.0)?;
    trial.vector("place", walk.position()?, up(2.0 * WIDTH - 0.3), POSITION_TOLERANCE, "m");
    trial.count("steps in the air along it", airborne(&walk.go(Vec3::Z * 2.0, 1.0)?), 0);
    trial.near("way along it", walk.position()?.z, 2.0, POSITION_TOLERANCE, "m");
    trial.holds("it can jump", walk.control()?.jump(3.0)?);
    Ok(())
}

fn funnels(trial: &Trial) -> Fallible {
    for (name, build) in each_build() {
        for sides in 3..=6_u8 {
            let side = |side: u8| {
                let turn = Quat::from_rotation_y(TAU * f32::from(side) / f32::from(sides));
                ramp(0.0, 55.0).rotation(turn * Quat::from_rotation_z(1.0))
            };
            let def = build.clone().position(Vec3::new(0.3, 2.0, 0.1));
            let mut walk = Walk::of(trial, def, (0..sides).map(side))?;
            walk.go(Vec3::ZERO, 2.0)?;
            let (name, rest) = (format!("a {name} among {sides} sides"), walk.position()?);
            let path = walk.go(Vec3::ZERO, 0.5)?;
            trial.small(
                format!("jitter of {name}"),
                greatest(path.iter().map(|it| it.0.distance(rest))),
                0.002,
                "m",
            );
            walk.control()?.jump(5.0)?;
            let path = walk.go(Vec3::ZERO, 1.0)?;
            trial.near(
                format!("jump of {name}"),
                greatest(path.iter().map(|it| it.0.y)) - rest.y,
                12.5 / G,
                POSITION_TOLERANCE,
                "m",
            );
        }
    }
    Ok(())
}

fn narrow_stairs(trial: &Trial) -> Fallible {
    for (name, build) in each_build() {
        for (rise, tread, climbs) in [
            (0.3, 0.02, false),
            (0.3, 0.1, false),
            (0.05, 0.01, false),
            (0.3, 0.2, true),
            (0.03, 0.05, true),
        ] {
            let count = (1.5_f32 / rise).round() as u8;
            let stair = |step: u8| {
                slab(
                    [1.0 + tread * f32::from(step), 0.0, -5.0],
                    [30.0, rise * f32::from(step + 1), 5.0],
                )
            };
            for speed in [1.0, 5.0] {
                let mut walk =
                    Walk::of(trial, build.clone(), (0..count).map(stair).chain([floor()]))?;
                walk.go(east(speed), 6.0 / speed)?;
                let name =
                    format!("height of a {name} on steps of {rise} by {tread} m at {speed} m/s");
                trial.near(
                    name,
                    walk.position()?.y,
                    if climbs { 1.5 } else { 0.0 },
                    POSITION_TOLERANCE,
                    "m",
                );
            }
        }
    }
    Ok(())
}

fn overlaps(trial: &Trial) -> Fallible {
    for (name, ground) in each_ground()? {
        let mut walk = Walk::of(
            trial,
            CharacterDef::default().position(up(-0.25)),
            [fixed(ground, Vec3::ZERO)],
        )?;
        walk.go(Vec3::ZERO, 0.2)?;
        trial.vector(
            format!("place on a {name}"),
            walk.position()?,
            Vec3::ZERO,
            POSITION_TOLERANCE,
            "m",
        );
        walk.scene.add_body(slab([0.1, 0.0, -5.0], [3.0, 3.0, 5.0]))?;
        walk.go(Vec3::ZERO, DT)?;
        trial.vector(
            format!("place by a wall on a {name}"),
            walk.position()?,
            east(0.1 - WIDTH),
            POSITION_TOLERANCE,
            "m",
        );
    }
    Ok(())
}

fn crouching(trial: &Trial) -> Fallible {
    let mut walk = Walk::new(trial, [slab([1.0, 1.2, -5.0], [3.0, 3.0, 5.0])])?;
    walk.go(east(2.0), 1.0)?;
    trial.near("stop before the beam", walk.position()?.x, 1.0 - WIDTH, POSITION_TOLERANCE, "m");
    walk.control()?.set_crouch(true);
    walk.go(east(2.0), 0.6)?;
    walk.control()?.set_crouch(false);
    walk.go(east(2.0), 0.2)?;
    trial.holds("it stays down under the beam", walk.read()?.is_crouching());
    walk.go(east(2.0), 1.2)?;
    trial.holds("it stands beyond it", !walk.read()?.is_crouching());
    trial.vector("place", walk.position()?, east(5.0 - WIDTH), POSITION_TOLERANCE, "m");
    Ok(())
}

fn one_way(trial: &Trial) -> Fallible {
    let mut walk = Walk::new(trial, [fixed(cuboid(4.0, 0.2, 4.0).one_way(Vec3::Y), up(1.9))])?;
    for (speed, height) in [(5.0, 0.0), (7.0, 2.0)] {
        walk.control()?.jump(speed)?;
        walk.go(Vec3::ZERO, 2.0)?;
        trial.near(
            format!("height after a jump at {speed} m/s"),
            walk.position()?.y,
            height,
            POSITION_TOLERANCE,
            "m",
        );
    }
    Ok(())
}

fn bad_settings(trial: &Trial) -> Fallible {
    let mut walk = Walk::new(trial, [])?;
    let cases = [
        ("colliders", CharacterDef::new([sphere(1.0).sensor(true)])),
        ("shape", CharacterDef::new([Shape::plane()])),
        ("straight_length", CharacterDef::capsule(0.5, 0.4)),
        ("crouched", CharacterDef::default().crouched([sphere(0.1), sphere(0.1)])),
        ("max_slope", CharacterDef::default().max_slope(45.0)),
        ("position", CharacterDef::default().position(Vec3::NAN)),
    ];
    for (field, def) in cases {
        trial.equal(format!("bad {field}"), refused_field(walk.scene.add_character(def)), field);
    }
    trial.equal("NaN to walk", refused_field(walk.control()?.set_walk(Vec3::NAN)), "velocity");
    trial.equal("a jump down", refused_field(walk.control()?.jump(-1.0)), "speed");
    walk.scene.remove_character(walk.id)?;
    trial.count("bodies left", walk.scene.body_count() + walk.scene.characters().count(), 1);
    Ok(())
}
