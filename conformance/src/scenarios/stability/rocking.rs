//! Swings that a contact alone keeps going. Nothing slips and nothing drives them, so none grows.

use physics_api::PointGravity;

use crate::scenarios::helpers::*;

scenarios! { "rocking" in "rocking.rs":
    Fidelity roly_poly "A round toy whose centre of mass is low rocks on, and no wider.",
    Fidelity plank_on_a_log "So does a plank that is balanced on a log or a ball.",
    Fidelity loaded_seesaw "So does one with a crate on each end.",
    Fidelity hook_on_a_peg "So does a load that hangs by a hook from a round or a sharp peg.",
    Fidelity half_pipe "A ball or a drum rolls to and fro in a half-pipe, and no higher.",
    Fidelity on_a_board "A roly-poly toy rocks on a loose, thin board as it does on the floor.",
    Fidelity leaning_disc "So does a disc that leans on the rim of another.",
    Contract on_a_planet "A flat body that is dropped on a far larger ball or drum comes to rest on it, and sleeps.",
    Contract askew_on_a_drum "A long plank that lies askew on a large drum stays in its place and sleeps.",
}

/// The radius of what rolls, in m.
const SIZES: [f32; 2] = [0.1, 1.0];
/// The angle from which it is let go, in radians.
const TILT: f32 = 0.3;

fn grippy(collider: ColliderDef) -> ColliderDef {
    collider.friction(1.0)
}

fn tilted() -> Quat {
    Quat::from_rotation_z(TILT)
}

/// Checks the widest swing after 6 s, of which `angle` gives each moment's.
fn check_swing(
    trial: &Trial,
    name: String,
    mut scene: Scene,
    angle: impl Fn(&Scene) -> Fallible<f32>,
) -> Fallible {
    scene.run(6.0)?;
    let widest = greatest(scene.trace(3.0, |scene| angle(scene))?) / TILT;
    trial.small(format!("growth of {name}"), (widest - 1.0).max(0.0), 0.03, "");
    trial.small(format!("loss of {name}"), (1.0 - widest).max(0.0), 0.25, "");
    Ok(())
}

fn check_lean(trial: &Trial, name: String, scene: Scene, body: BodyId) -> Fallible {
    let lean = |scene: &Scene| Ok((scene.body(body)?.rotation() * Vec3::Y).angle_between(Vec3::Y));
    check_swing(trial, name, scene, lean)
}

/// Its round part has this `radius` about its origin.
fn toy(collider: ColliderDef, radius: f32) -> BodyDef {
    dynamic(grippy(collider), up(radius)).center_of_mass(up(-0.3 * radius)).rotation(tilted())
}

fn roly_poly(trial: &Trial) -> Fallible {
    for radius in SIZES {
        for (name, collider, ground) in [
            ("ball", sphere(radius), cuboid(24.0, 1.0, 24.0).position(up(-0.5))),
            ("drum", lying_drum(radius, radius), Shape::plane().into()),
            ("egg", capsule(radius, radius).position(up(0.5 * radius)), Terrain::flat().mesh()?),
        ] {
            let mut scene = sleepless(trial)?;
            scene.add_body(fixed(grippy(ground), Vec3::ZERO))?;
            let body = scene.add_body(toy(collider, radius))?;
            check_lean(trial, format!("the {name} of {radius} m"), scene, body)?;
        }
    }
    Ok(())
}

fn plank_on_a_log(trial: &Trial) -> Fallible {
    for radius in SIZES {
        for (name, base) in [("log", lying_drum(radius, 3.0 * radius)), ("ball", sphere(radius))] {
            let mut scene = sleepless(trial)?;
            scene.add_body(fixed(grippy(base), Vec3::ZERO))?;
            // It has rolled there from level.
            let place = tilted() * Vec3::new(TILT, 1.2, 0.0) * radius;
            let plank = grippy(cuboid(4.0 * radius, 0.4 * radius, radius));
            let plank = scene.add_body(dynamic(plank, place).rotation(tilted()))?;
            check_lean(trial, format!("a plank on the {name} of {radius} m"), scene, plank)?;
        }
    }
    Ok(())
}

fn loaded_seesaw(trial: &Trial) -> Fallible {
    let (mut scene, radius) = (sleepless(trial)?, 0.3);
    scene.add_body(fixed(grippy(lying_drum(radius, 1.0)), Vec3::ZERO))?;
    let mut add = |collider: ColliderDef, along: f32, height: f32| {
        let place = tilted() * Vec3::new(TILT + along, height, 0.0) * radius;
        scene.add_body(dynamic(grippy(collider), place).rotation(tilted()))
    };
    let plank = add(cuboid(6.0 * radius, 0.2 * radius, radius), 0.0, 1.1)?;
    for along in [-2.0, 2.0] {
        add(cube(0.4 * radius), along, 1.4)?;
    }
    check_lean(trial, "the seesaw".into(), scene, plank)
}

fn hook_on_a_peg(trial: &Trial) -> Fallible {
    for size in SIZES {
        let on_edge = Quat::from_rotation_z(std::f32::consts::FRAC_PI_4);
        let sharp = cuboid(0.3 * size, 0.3 * size, 3.0 * size).rotation(on_edge);
        let round = lying_drum(0.15 * size, 3.0 * size);
        for (name, peg, top) in [("round", round, 0.15), ("sharp", sharp, 0.15 * 2.0_f32.sqrt())] {
            let mut scene = sleepless(trial)?;
            scene.add_body(fixed(grippy(peg), up(-top * size)))?;
            let bar = grippy(cuboid(2.0 * size, 0.3 * size, size)).position(up(0.15 * size));
            let hook = dynamic(bar, Vec3::ZERO).collider(cube(size).position(up(-2.0 * size)));
            let hook = scene.add_body(hook.rotation(tilted()))?;
            check_lean(trial, format!("a load of {size} m on the {name} peg"), scene, hook)?;
        }
    }
    Ok(())
}

fn half_pipe(trial: &Trial) -> Fallible {
    for radius in SIZES {
        let bend = 4.0 * radius;
        let pipe = Terrain::new(60, bend / 60.0, |x, _| -(bend * bend - x * x).sqrt());
        let rollers = [("ball", sphere(radius)), ("drum", lying_drum(radius, radius))];
        for ((form, ground), (name, roller)) in pipe.each_form()?.into_iter().zip(rollers) {
            let mut scene = sleepless(trial)?;
            scene.add_body(fixed(grippy(ground), Vec3::ZERO))?;
            let body = scene.add_body(dynamic(grippy(roller), tilted() * up(radius - bend)))?;
            let angle = |scene: &Scene| Ok(scene.position(body)?.angle_between(Vec3::NEG_Y));
            check_swing(trial, format!("a {name} of {radius} m on a {form}"), scene, angle)?;
        }
    }
    Ok(())
}

fn on_a_board(trial: &Trial) -> Fallible {
    let (mut scene, radius) = (sleepless(trial)?, 0.2);
    scene.add_body(floor().position(up(-0.05)))?;
    scene.add_body(dynamic(grippy(cuboid(2.0, 0.05, 1.0)), up(-0.025)))?;
    let body = scene.add_body(toy(sphere(radius), radius))?;
    check_lean(trial, "the toy".into(), scene, body)
}

fn leaning_disc(trial: &Trial) -> Fallible {
    const LEAN: f32 = 0.25;
    for radius in [0.1_f32, 0.3, 3.0] {
        let (mut scene, height) = (sleepless(trial)?, radius / 3.0);
        scene.add_body(floor_of(friction(1.0)))?;
        let disc = grippy(cylinder(radius, height));
        scene.add_body(dynamic(disc.clone(), up(0.5 * height)))?;
        // Its own rim is on the floor, and its face is on the other's.
        let lean = Quat::from_rotation_z(LEAN);
        let foot = Vec3::NEG_X * (radius + height / LEAN.tan());
        let leaning = dynamic(disc, foot + lean * Vec3::new(radius, 0.5 * height, 0.0));
        let spin = 0.05 * (G / radius).sqrt();
        let leaning =
            scene.add_body(leaning.rotation(lean).angular_velocity(lean * Vec3::X * spin))?;
        scene.run(4.0 * radius.sqrt())?;
        let spins = scene.trace(2.0 * radius.sqrt(), |scene| {
            Ok(scene.body(leaning)?.angular_velocity().length())
        })?;
        let growth = (greatest(spins) / spin - 1.0).max(0.0);
        trial.small(format!("growth for a disc of {radius} m"), growth, 0.03, "");
    }
    Ok(())
}

fn on_a_planet(trial: &Trial) -> Fallible {
    for (radius, size) in [(0.5, 0.1), (5.0, 1.0), (50.0, 0.1), (50.0, 1.0), (1000.0, 1.0)] {
        let plank = cuboid(size, 0.2 * size, 0.5 * size);
        for (name, ground, prop, height) in [
            ("crate on a ball", sphere(radius), cube(size), 0.5 * size),
            ("barrel on a ball", sphere(radius), cylinder(0.4 * size, size), 0.5 * size),
            ("plank on a drum", lying_drum(radius, 10.0), plank, 0.1 * size),
        ] {
            let mut scene = trial.scene(WorldDef::default().gravity(Vec3::ZERO))?;
            scene.add_body(fixed(ground, Vec3::ZERO))?;
            let site = Quat::from_rotation_z(0.9);
            let prop = dynamic(prop, site * up(radius + height + 0.1 * size));
            let prop = scene.add_body(prop.rotation(site * Quat::from_rotation_x(0.05)))?;
            scene.add_action(prop, PointGravity::new(Vec3::ZERO, radius, G).into())?;
            scene.run(4.0)?;
            let name = format!("a {name}, of {size} m and {radius} m");
            trial.count(format!("sleepers with {name}"), scene.sleepers(), 1);
            let measured = scene.position(prop)?.length() - radius;
            trial.near(format!("height of {name}"), measured, height, 0.002, "m");
        }
    }
    Ok(())
}

fn askew_on_a_drum(trial: &Trial) -> Fallible {
    for (radius, yaw) in [(50.0, 1.15), (200.0, 0.6), (200.0, 1.15), (200.0, 1.3)] {
        let mut scene = trial.scene(WorldDef::default().gravity(Vec3::ZERO))?;
        scene.add_body(fixed(lying_drum(radius, 20.0), Vec3::ZERO))?;
        let site = Quat::from_rotation_z(0.9);
        let place = site * up(radius + 0.05);
        let plank = dynamic(cuboid(4.0, 0.1, 0.4), place + site * up(0.05));
        let plank = scene.add_body(plank.rotation(site * Quat::from_rotation_y(yaw)))?;
        scene.add_action(plank, PointGravity::new(Vec3::ZERO, radius, G).into())?;
        scene.run(3.0)?;
        let name = format!("at {yaw} rad on {radius} m");
        trial.count(format!("sleepers {name}"), scene.sleepers(), 1);
        trial.vector(format!("the plank {name}"), scene.position(plank)?, place, REST, "m");
    }
    Ok(())
}

/// A cylinder along Z.
fn lying_drum(radius: f32, length: f32) -> ColliderDef {
    cylinder(radius, length).rotation(Quat::from_rotation_x(std::f32::consts::FRAC_PI_2))
}
