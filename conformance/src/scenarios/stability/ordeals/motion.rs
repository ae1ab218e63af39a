//! Motion that only the errors of integration disturb.

use super::Variant;
use crate::scenarios::helpers::*;

pub fn pendulum(trial: &Trial, variant: Variant) -> Fallible {
    let (mut scene, length) = (sleepless(trial)?, variant.size);
    let bob = scene.add_body(variant.body(sphere(0.1 * length), Vec3::X).mass(1.0))?;
    scene.add_joint(JointDef::ball(Attachment::World, bob, Vec3::ZERO))?;
    scene.plot("energy", "J", energy_of(bob), |_| 0.0);
    let states = variant.trace(&mut scene, 20.0, |scene| {
        let height = scene.position(bob)?.y / length;
        Ok((height, scene.kinetic_energy() / (G * length) + height))
    })?;
    trial.small("energy lost", -least(states.iter().map(|state| state.1)), 0.05, "");
    let rise = greatest(states.iter().map(|state| state.0));
    trial.small("rise above its start, in lengths", rise.max(0.0), 0.001, "");
    Ok(())
}

/// The box is 1 by 2 by 3, so a `spin` near Y is about its middle axis.
pub fn tumbling(trial: &Trial, variant: Variant, spin: Vec3) -> Fallible {
    let (mut scene, sides) = (space(trial)?, Vec3::new(1.0, 2.0, 3.0) * variant.size);
    let def = variant.body(cuboid(sides.x, sides.y, sides.z), Vec3::ZERO);
    let body = scene.add_body(def.angular_velocity(variant.turn() * spin))?;
    let (energy, axis) = (scene.kinetic_energy(), scene.angular_momentum().normalize());
    scene.plot("energy", "J", energy_of(body), move |_| energy);
    let errors = variant.trace(&mut scene, 20.0, |scene| {
        let tilt = scene.angular_momentum().normalize().cross(axis).length().asin();
        Ok(((scene.kinetic_energy() / energy - 1.0).abs(), tilt.to_degrees()))
    })?;
    trial.small("change in energy", greatest(errors.iter().map(|error| error.0)), 0.005, "");
    trial.small("tilt of the momentum", greatest(errors.iter().map(|error| error.1)), 0.5, "°");
    Ok(())
}

/// Friction at each point of the base opposes that point's own slip, so spinning reduces the
/// friction against sliding.
pub fn slide_and_spin(trial: &Trial, variant: Variant, speed: f32, spin: f32) -> Fallible {
    let (mut scene, size) = (sleepless(trial)?, variant.size);
    scene.add_body(floor())?;
    let def = variant.body(cuboid(size, 0.25 * size, size), up(0.125));
    let def = def.linear_velocity(Vec3::X * speed).angular_velocity(up(spin / size));
    let slab = scene.add_body(def)?;
    let speeds = variant.trace(&mut scene, 3.0, |scene| {
        Ok([scene.velocity(slab)?.length(), scene.spin(slab)?.length() * size])
    })?;
    let [slides, spins] = [0, 1].map(|kind| speeds.iter().rposition(|speeds| speeds[kind] > 1e-3));
    let [slides, spins] = [slides.ok_or("it never slid")?, spins.ok_or("it never spun")?];
    trial.holds("it stops", slides.max(spins) + 1 < speeds.len());
    let apart = slides.abs_diff(spins) as f32 / variant.rate;
    trial.small("time between the two stops", apart, 0.04, "s");
    Ok(())
}

pub fn free_fall(trial: &Trial, variant: Variant) -> Fallible {
    let mut scene = earth(trial)?;
    let body = scene.add_body(variant.body(cube(variant.size), Vec3::ZERO))?;
    scene.plot("height", "m", position_along(body, Vec3::Y), |t| -0.5 * G * t * t);
    let time = variant.trace(&mut scene, 1.0, |_| Ok(()))?.len() as f32 / variant.rate;
    trial.within("drop", -scene.position(body)?.y, 0.5 * G * time * time, 0.0005, "m");
    Ok(())
}
