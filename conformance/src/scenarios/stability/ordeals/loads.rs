//! Bodies that bear many times their own weight.

use super::Variant;
use crate::scenarios::helpers::*;

pub fn tower(trial: &Trial, variant: Variant, count: usize) -> Fallible {
    let mut scene = sleepless(trial)?;
    scene.add_body(floor())?;
    let cubes = (0..count).map(|level| variant.body(cube(variant.size), up(level as f32 + 0.5)));
    let top = cubes.map(|def| scene.add_body(def)).last().ok_or("there is no cube")??;
    let start = scene.position(top)?;
    scene.plot("height of the top", "m", position_along(top, Vec3::Y), move |_| start.y);
    let moves = variant.trace(&mut scene, 20.0, |scene| Ok(scene.position(top)? - start))?;
    let sway = greatest(moves.iter().map(|shift| shift.with_y(0.0).length()));
    trial.small("sway of the top, in cubes", sway / variant.size, 0.1, "");
    trial.small("sinking of the top", -moves[moves.len() - 1].y, 0.02, "m");
    Ok(())
}

/// A cube under one that is `ratio` times heavier.
pub fn pair(trial: &Trial, variant: Variant, ratio: f32, allowed: f32) -> Fallible {
    let mut scene = earth(trial)?;
    scene.add_body(floor())?;
    let light = scene.add_body(variant.body(cube(variant.size), up(0.5)))?;
    let heavy =
        scene.add_body(variant.body(cube(variant.size).density(1000.0 * ratio), up(1.5)))?;
    scene.plot("height of the load", "m", position_along(heavy, Vec3::Y), move |_| {
        1.5 * variant.size
    });
    let sinking = variant
        .trace(&mut scene, 5.0, |scene| Ok(1.5 * variant.size - scene.position(heavy)?.y))?;
    trial.small("greatest sinking", greatest(sinking), allowed, "m");
    let slip = scene.position(light)?.with_y(0.0).length();
    trial.small("slip of the light cube", slip, REST, "m");
    trial.count("sleepers", scene.sleepers(), 2);
    Ok(())
}

/// A crate at this `place` on a deck that is welded to the world, and `ratio` times lighter.
pub fn deck(trial: &Trial, variant: Variant, ratio: f32, [x, z]: [f32; 2]) -> Fallible {
    let (mut scene, size) = (earth(trial)?, variant.size);
    let deck = variant.body(cuboid(4.0 * size, 0.2 * size, 4.0 * size), Vec3::ZERO);
    let deck = scene.add_body(deck.mass(50.0))?;
    scene.add_joint(JointDef::fixed(Attachment::World, deck))?;
    let load = variant.body(cube(0.4 * size), Vec3::new(x, 0.3, z)).mass(50.0 * ratio);
    let (start, load) = (load.position, scene.add_body(load)?);
    let ways = variant.trace(&mut scene, 5.0, |scene| Ok(scene.position(load)? - start))?;
    let slip = greatest(ways.iter().map(|way| way.with_y(0.0).length()));
    trial.small("slip of the crate, in its sides", slip / (0.4 * size), 0.025, "");
    trial.count("sleepers", scene.sleepers(), 2);
    Ok(())
}

/// The last link is `ratio` times heavier than the others.
pub fn chain(trial: &Trial, variant: Variant, count: usize, ratio: f32) -> Fallible {
    for (name, angle, allowed) in [("hanging", 0.0, 0.002), ("swinging", FRAC_PI_2, 0.01)] {
        let (mut scene, lean) = (sleepless(trial)?, Quat::from_rotation_z(angle));
        let mut holder = Attachment::World;
        for link in 0..count {
            let density = if link + 1 == count { 1000.0 * ratio } else { 1000.0 };
            let shape = capsule(0.1 * variant.size, 0.8 * variant.size).density(density);
            let def = variant.body(shape, lean * up(-0.5 - link as f32));
            let body = scene.add_body(def.rotation(variant.turn() * lean))?;
            scene.add_joint(JointDef::ball(
                holder,
                body,
                variant.place(lean * up(-(link as f32))),
            ))?;
            holder = body.into();
        }
        let gaps = |world: &dyn World| {
            let frames = world.joints().map(|joint| joint.frames());
            Ok(frames.map(|[one, other]| one.position.distance(other.position)).sum())
        };
        scene.plot(format!("stretch, {name}"), "m", gaps, |_| 0.0);
        let stretches = variant.trace(&mut scene, 6.0, |scene| {
            let gaps = scene.joints().map(|joint| scene.stretch(joint.id()));
            Ok(gaps.sum::<Fallible<f32>>()? / (count as f32 * variant.size))
        })?;
        trial.small(format!("greatest stretch, {name}"), greatest(stretches), allowed, "");
    }
    Ok(())
}
