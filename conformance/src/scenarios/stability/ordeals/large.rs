//! Runs native on the same kinds of scene, at sizes that the other engines are not tested at.

use super::families::misses;
use crate::scenarios::helpers::*;

/// A test for each of these scenarios.
macro_rules! on_native {
    ($($name:ident),*) => {
        mod tests {
            $(#[test]
            fn $name() {
                let misses = super::misses(super::$name);
                assert!(misses.is_empty(), "{}", misses.join("\n"));
            })*
        }
    };
}

on_native!(
    tower_among_crates,
    load_among_crates,
    long_chain,
    wrecking_ball,
    rope_bridge,
    undamped_bridge,
    sudden_lift,
    hitches,
    long_cradle,
    pool_break,
    small_stacks,
    lopsided_board,
    bounded_substeps,
    pyramid
);

/// From one plank of a bridge to the next, in m.
const PLANK_PITCH: f32 = 0.4;

/// So many crates side by side, the first of which touches a cube at the origin.
fn crates(scene: &mut Scene, count: usize) -> Fallible {
    for number in 0..count {
        let (column, row) = ((1 + number % 50) as f32, (number / 50) as f32);
        scene.add_body(block(Vec3::new(column, 0.0, row) * 1.002))?;
    }
    Ok(())
}

/// The greatest distance that any of `bodies` gets from where it is, in so many `seconds`.
fn greatest_displacement(scene: &mut Scene, bodies: &[BodyId], seconds: f32) -> Fallible<f32> {
    let starts = bodies.iter().map(|&body| scene.position(body)).collect::<Fallible<Vec<_>>>()?;
    let distances = scene.trace(seconds, |scene| {
        let each =
            bodies.iter().zip(&starts).map(|(&it, start)| Ok(scene.position(it)?.distance(*start)));
        Ok(greatest(each.collect::<Fallible<Vec<_>>>()?))
    })?;
    Ok(greatest(distances))
}

fn gaps(scene: &Scene) -> Fallible<Vec<f32>> {
    scene.joints().map(|joint| scene.stretch(joint.id())).collect()
}

fn energy(scene: &Scene) -> f32 {
    let lifted = scene.bodies().filter(|body| body.kind() == BodyKind::Dynamic);
    scene.kinetic_energy() + lifted.map(|it| it.mass() * G * it.position().y).sum::<f32>()
}

/// Links of one `length` that hang from `top` at an `angle`. Returns the last.
fn hang(
    scene: &mut Scene,
    top: Vec3,
    angle: f32,
    length: f32,
    masses: &[f32],
) -> Fallible<Attachment> {
    let (lean, mut holder) = (Quat::from_rotation_z(angle), Attachment::World);
    for (index, &mass) in masses.iter().enumerate() {
        let along = |links: f32| top + lean * up(-(index as f32 + links) * length);
        let link = dynamic(capsule(0.1 * length, 0.8 * length), along(0.5));
        let link = scene.add_body(link.rotation(lean).mass(mass))?;
        scene.add_joint(JointDef::ball(holder, link, along(0.0)))?;
        holder = link.into();
    }
    Ok(holder)
}

/// Rigid cubes do not compress, whatever stands beside them.
fn tower_among_crates(trial: &Trial) -> Fallible {
    for count in [0, 63, 64, 2000] {
        let mut scene = earth(trial)?;
        scene.add_body(fixed(Shape::plane().into(), Vec3::ZERO))?;
        let cubes = (0..20_u8).map(|level| scene.add_body(block(up(level.into()))));
        let cubes = cubes.collect::<Result<Vec<_>, _>>()?;
        crates(&mut scene, count)?;
        trial.small(
            format!("straying beside {count}"),
            greatest_displacement(&mut scene, &cubes, 3.0)?,
            0.02,
            "m",
        );
        trial.near(
            format!("its top beside {count}"),
            scene.position(cubes[19])?.y,
            19.5,
            0.01,
            "m",
        );
    }
    Ok(())
}

/// Rigid cubes do not compress under 1000 times their weight, whatever stands beside them.
fn load_among_crates(trial: &Trial) -> Fallible {
    for count in [0, 33, 2000] {
        let mut scene = earth(trial)?;
        scene.add_body(fixed(Shape::plane().into(), Vec3::ZERO))?;
        scene.add_body(block(Vec3::ZERO))?;
        let load = scene.add_body(dynamic(cube(1.0), up(1.5)).mass(10_000.0))?;
        crates(&mut scene, count)?;
        trial.small(
            format!("sinking beside {count}"),
            greatest_displacement(&mut scene, &[load], 2.0)?,
            0.005,
            "m",
        );
    }
    Ok(())
}

/// The gaps in its joints add up to 0, on both sides of where the direct solve takes over.
fn long_chain(trial: &Trial) -> Fallible {
    let cases = [(20, 3.0), (20, 10.0), (20, 30.0), (65, 100.0), (200, 1000.0)];
    for ((count, ratio), (angle, allowed)) in
        cases.into_iter().flat_map(|case| [(case, (0.0, 0.001)), (case, (FRAC_PI_2, 0.005))])
    {
        let mut scene = sleepless(trial)?;
        hang(&mut scene, Vec3::ZERO, angle, 0.2, &[vec![1.0; count - 1], vec![ratio]].concat())?;
        let stretches = scene
            .trace(5.0, |scene| Ok(gaps(scene)?.iter().sum::<f32>() / (0.2 * count as f32)))?;
        let name = format!("stretch of {count} links with {ratio} kg from {angle} rad");
        trial.small(name, greatest(stretches), allowed, "");
    }
    Ok(())
}

/// A 500 kg ball on links of 2 kg swings into 800 blocks. Nothing does work on them.
fn wrecking_ball(trial: &Trial) -> Fallible {
    let (mut scene, top, angle) = (earth(trial)?, up(7.6), -0.6);
    scene.add_body(fixed(Shape::plane().into(), Vec3::ZERO))?;
    let holder = hang(&mut scene, top, angle, 0.3, &[2.0; 20])?;
    let at = |distance: f32| top + Quat::from_rotation_z(angle) * up(-distance);
    let ball = scene.add_body(dynamic(sphere(0.4), at(6.4)).mass(500.0))?;
    scene.add_joint(JointDef::ball(holder, ball, at(6.0)))?;
    for number in 0..800 {
        let [x, y, z] = [number / 200, number / 20 % 10, number % 20].map(|it| it as f32);
        let place =
            Vec3::new(0.6 + 0.26 * x, 0.125 + 0.25 * y, 0.51 * (z + 0.5 * (y % 2.0) - 10.0));
        scene.add_body(dynamic(cuboid(0.25, 0.25, 0.5), place))?;
    }
    let start = energy(&scene);
    let states = scene.trace(3.0, |scene| Ok((energy(scene) - start, greatest(gaps(scene)?))))?;
    let swing = 500.0 * G * 6.4 * (1.0 - angle.cos());
    trial.small(
        "energy gained, in swings",
        greatest(states.iter().map(|it| it.0)).max(0.0) / swing,
        0.05,
        "",
    );
    trial.small("widest gap", greatest(states.iter().map(|it| it.1)), 0.02, "m");
    Ok(())
}

/// A 2 t car on so many planks of 10 kg, each tied to the next at both ends. They hang as a shallow V.
fn loaded_bridge(scene: &mut Scene, count: usize, damping: f32) -> Fallible<BodyId> {
    let slope = 0.15_f32;
    let knot = |index: usize| {
        let along = (index as f32 - 0.5 * count as f32) * PLANK_PITCH;
        Vec3::new(along * slope.cos(), along.abs() * slope.sin(), 0.0)
    };
    let mut holder = Attachment::World;
    for index in 0..=count {
        let mut next = Attachment::World;
        if index < count {
            let tilt = Quat::from_rotation_z(if 2 * index < count { -slope } else { slope });
            let plank = dynamic(cuboid(0.36, 0.06, 3.0), knot(index).midpoint(knot(index + 1)));
            next = scene.add_body(plank.rotation(tilt).mass(10.0).linear_damping(damping))?.into();
        }
        for side in [-1.4, 1.4] {
            scene.add_joint(JointDef::ball(holder, next, knot(index) + Vec3::Z * side))?;
        }
        holder = next;
    }
    let car = dynamic(cuboid(4.0, 1.0, 1.8), up(0.85));
    Ok(scene.add_body(car.mass(2000.0).linear_damping(damping))?)
}

/// The planks may swing on, but the car's knocks on them are inelastic.
fn undamped_bridge(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let car = loaded_bridge(&mut scene, 24, 0.0)?;
    scene.run(15.0)?;
    let speeds = scene.trace(2.0, |scene| Ok(scene.velocity(car)?.length()))?;
    trial.small("the car's speed", greatest(speeds), 0.1, "m/s");
    Ok(())
}

/// With no restitution, a load takes the speed of a lift that starts at once, and no more.
fn sudden_lift(trial: &Trial) -> Fallible {
    let mut scene = sleepless(trial)?;
    let lift = scene.add_body(BodyDef::kinematic().collider(cube(2.0)).position(up(-1.0)))?;
    scene.add_body(dynamic(cube(0.5), up(0.25)).mass(10.0))?;
    let load = scene.add_body(dynamic(cube(0.5), up(0.75)).mass(100.0))?;
    scene.run(0.5)?;
    scene.body_mut(lift)?.set_linear_velocity(up(3.0))?;
    let speeds = scene.trace(1.0, |scene| Ok(scene.velocity(load)?.y))?;
    trial.within("greatest speed", greatest(speeds), 3.0, 0.03, "m/s");
    Ok(())
}

/// A load of 1000 times a cube's weight stays at rest on it through steps of 0.1 s.
fn hitches(trial: &Trial) -> Fallible {
    let mut scene = sleepless(trial)?;
    scene.add_body(floor())?;
    scene.add_body(dynamic(cube(0.5), up(0.25)).mass(10.0))?;
    let load = scene.add_body(dynamic(cube(0.5), up(0.75)).mass(10_000.0))?;
    scene.run(2.0)?;
    let start = scene.position(load)?;
    for hitch in 1..=10 {
        World::step(&mut *scene, 0.1)?;
        trial.small(
            format!("move by long step {hitch}"),
            scene.position(load)?.distance(start),
            0.001,
            "m",
        );
        scene.run(0.2)?;
    }
    Ok(())
}

/// With damping the car comes to rest on the bridge, which does not stretch.
fn rope_bridge(trial: &Trial) -> Fallible {
    for count in [40, 60, 200] {
        let (mut scene, pitch) = (earth(trial)?, PLANK_PITCH);
        let car = loaded_bridge(&mut scene, count, 2.0)?;
        let stretches = scene.trace(8.0, |scene| {
            Ok(gaps(scene)?.iter().sum::<f32>() / (2.0 * pitch * count as f32))
        })?;
        trial.small(format!("stretch of {count} planks"), greatest(stretches), 0.02, "");
        trial.small(
            format!("the car's speed on {count}"),
            scene.velocity(car)?.length(),
            0.05,
            "m/s",
        );
        trial.holds(
            format!("the car is on the {count}"),
            scene.position(car)?.y > -0.05 * count as f32 * pitch,
        );
    }
    Ok(())
}

/// Equal balls with e = 1 swap velocities at each hit.
fn long_cradle(trial: &Trial) -> Fallible {
    super::elastic::cradle(trial, super::Variant::PLAIN, 200, 2.0)
}

/// The same rack as a sequence of two-ball hits, each with the impulse m (1 + e) v / 2.
fn pool_break(trial: &Trial) -> Fallible {
    let (radius, restitution, speed) = (0.028_575, 0.95, 8.0);
    let rack =
        (0..5_u8).flat_map(|row| (0..=row).map(move |place| (f32::from(row), f32::from(place))));
    let rack = rack.map(|(row, place)| {
        Vec3::new(0.866_025_4 * row, 0.0, place - 0.5 * row) * (2.0 * radius + 0.0005)
    });
    let mut places = Vec::from_iter([Vec3::new(-0.1, 0.0, 0.002)].into_iter().chain(rack));
    let mut velocities = vec![Vec3::ZERO; places.len()];
    velocities[0].x = speed;

    let mut scene = space(trial)?;
    for (&place, &velocity) in places.iter().zip(&velocities) {
        let ball = dynamic(sphere(radius).material(bouncy(restitution)), place);
        scene.add_body(ball.mass(1.0).linear_velocity(velocity))?;
    }
    scene.run(0.1)?;
    for _ in 0..10_000 {
        places.iter_mut().zip(&velocities).for_each(|(place, velocity)| *place += *velocity * 3e-6);
        for (one, other) in
            (0..places.len()).flat_map(|one| (0..one).map(move |other| (one, other)))
        {
            if places[one].distance_squared(places[other]) < 4.0 * radius * radius {
                let normal = (places[other] - places[one]).normalize();
                let approach = (velocities[one] - velocities[other]).dot(normal).max(0.0);
                velocities[one] -= normal * 0.5 * (1.0 + restitution) * approach;
                velocities[other] += normal * 0.5 * (1.0 + restitution) * approach;
            }
        }
    }
    let expected: f32 = velocities.iter().map(|velocity| 0.5 * velocity.length_squared()).sum();
    trial.within("energy", scene.kinetic_energy(), expected, 0.1, "J");
    Ok(())
}

/// A Jenga tower, a deck of cards and a stack of chips stand and sleep, within 5% of their height.
fn small_stacks(trial: &Trial) -> Fallible {
    let chip = Shape::cylinder(0.0195, 0.0033).into();
    let stacks = [
        ("Jenga", cuboid(0.075, 0.015, 0.025), 0.015, 18, 3),
        ("cards", cuboid(0.063, 0.002, 0.088), 0.002, 52, 1),
        ("chips", chip, 0.0033, 20, 1),
    ];
    for (name, piece, thickness, layers, abreast) in stacks {
        let (mut scene, mut pieces) = (earth(trial)?, Vec::new());
        scene.add_body(floor())?;
        for number in 0..layers * abreast {
            let (layer, place) =
                ((number / abreast) as f32, (number % abreast - abreast / 2) as f32);
            let turn = Quat::from_rotation_y(if abreast > 1 { FRAC_PI_2 * layer } else { 0.0 });
            let position = turn * Vec3::new(0.0, (layer + 0.5) * thickness, 0.026 * place);
            pieces.push(scene.add_body(dynamic(piece.clone(), position).rotation(turn))?);
        }
        let strayed =
            greatest_displacement(&mut scene, &pieces, 4.0)? / (layers as f32 * thickness);
        trial.small(format!("straying of the {name}, in heights"), strayed, 0.05, "");
        trial.count(format!("sleepers of the {name}"), scene.sleepers(), pieces.len());
    }
    Ok(())
}

/// Friction acts where the weight is, so a slope of 0.8 μ holds a board however it is weighted.
fn lopsided_board(trial: &Trial) -> Fallible {
    let mut scene = sleepless(trial)?;
    scene.add_body(floor())?;
    let board = dynamic(cuboid(4.0, 0.1, 1.0), up(0.05)).mass(100.0);
    let board = scene.add_body(board.center_of_mass(Vec3::X * 1.8))?;
    scene.set_gravity(Vec3::new(0.0, -1.0, 0.4).normalize() * G)?;
    trial.small("slide", greatest_displacement(&mut scene, &[board], 3.0)?, REST, "m");
    Ok(())
}

/// With few substeps allowed a heavy load sinks farther, but nothing gains energy. A save keeps the bound.
fn bounded_substeps(trial: &Trial) -> Fallible {
    let mut sinkings = Vec::new();
    for most in [4, 8, 256] {
        let mut scene = trial.scene(WorldDef::default().max_substeps(most))?;
        scene.add_body(floor())?;
        scene.add_body(block(Vec3::ZERO))?;
        let load = scene.add_body(dynamic(cube(1.0), up(1.5)).mass(1000.0))?;
        hang(
            &mut scene,
            Vec3::new(0.0, 5.0, 5.0),
            FRAC_PI_2,
            0.2,
            &[vec![1.0; 19], vec![100.0]].concat(),
        )?;
        let save = scene.save();
        scene.load(&save)?;
        let start = energy(&scene);
        let gain = greatest(scene.trace(3.0, |scene| Ok(energy(scene) - start))?).max(0.0);
        trial.small(format!("energy gained with {most}"), gain, 0.05 * 100.0 * G * 4.0, "J");
        sinkings.push(1.5 - scene.position(load)?.y);
    }
    trial.holds("it sinks farther with 8", sinkings[1] > 2.0 * sinkings[2]);
    trial.small("sinking with 8", sinkings[1], 0.02, "m");
    Ok(())
}

/// The benchmark's 5,050 cubes, one cube thick, stand within 0.5% of their height, and sleep.
/// The floor is a box, since on a plane nothing would start them leaning.
fn pyramid(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    scene.add_body(fixed(cuboid(400.0, 2.0, 400.0), up(-1.0)))?;
    let rows =
        (0..100_u8).flat_map(|row| (row..100).map(move |place| (f32::from(row), f32::from(place))));
    let cubes = rows
        .map(|(row, place)| scene.add_body(block(Vec3::new(place - 0.5 * row - 49.5, row, 0.0))));
    let top = cubes.last().ok_or("there is no cube")??;
    trial.small("straying of the top", greatest_displacement(&mut scene, &[top], 10.0)?, 0.5, "m");
    trial.count("sleepers", scene.sleepers(), 5050);
    Ok(())
}
