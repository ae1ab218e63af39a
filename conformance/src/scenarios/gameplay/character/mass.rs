//! A character has its mass.

use physics_api::Explosion;

use super::*;

scenarios! { "character" in "mass.rs":
    Contract struck "A body of any mass that hits it keeps their momentum, and the event has the impulse of that hit.",
    Contract struck_through_others "A heavy body that hits it through a light crate or a jointed bumper is hardly slowed.",
    Contract pushed_along "A heavy body pushes it along, loses no more than its feet brake, and touches it all the way.",
    Contract boulder "A rolling boulder that pushes it along loses no more than its feet brake.",
    Contract squeezed "It passes a hit on to what is behind it, and is not pressed into a wall.",
    Contract sheltered "A heavy body that a thin wall stops does not knock it back.",
    Contract loaded "It stands still under a load on its head, and under a gentle push.",
    Contract immovable "An immovable character stops a car, and no blast moves it.",
    Contract knocked_back "After an impulse it slides v² / 2a, and a blast throws it.",
    Contract shoving "Of two characters, the stronger pushes the other back, and equals hold each other.",
    Contract strength "However it runs at a body, that gains no more momentum than its push force gives in the time.",
    Contract beads "Light things in its way cost it no speed, and leave no faster than twice its own.",
    Contract wedged_box "It stops at a row of light boxes that ends at a wall, and crushes none.",
    Contract stepping_off "A loose box that it lands on and walks off stays where it is.",
    Contract landing_with_ground "A crate that it falls with lands without a bounce, and it stays on top.",
    Contract load_on_a_lift "A load on its head rides down steadily with it, on a lift that a motor drives.",
    Contract lift_at_its_stop "A lift that it rides down to the limit of its joint does not bounce back.",
    Contract falling_with_ground "On a body that falls it weighs nothing, and landing on a raft shares its momentum.",
}

const MASS: f32 = 75.0;

/// A box at chest height that cannot tip or fall, with its near side `gap` to the west.
fn ram(mass: f32, gap: f32, speed: f32) -> BodyDef {
    let guided = LockedAxes::all() - LockedAxes::TRANSLATION_X;
    let body = dynamic(cube(1.0), Vec3::new(-0.8 - gap, 1.0, 0.0)).locked_axes(guided);
    body.mass(mass).linear_velocity(east(speed))
}

/// On ice, so that it keeps what it is given.
fn skater() -> CharacterDef {
    CharacterDef::default().braking(0.0)
}

/// J = (1 + e) v m M / (m + M)
fn struck(trial: &Trial) -> Fallible {
    for mass in [0.5, 20.0, 74.0, 76.0, 1500.0, 1e5] {
        for (speed, restitution) in [(2.0, 0.0), (10.0, 0.0), (40.0, 0.0), (10.0, 0.6)] {
            let mut body = ram(mass, 1.5, speed).bullet(true);
            body.colliders[0].material = bouncy(restitution).restitution_rule(MixRule::Maximum);
            let mut walk = Walk::of(trial, skater(), [body, floor()])?;
            walk.go(Vec3::ZERO, 0.2 + 1.5 / speed)?;
            let name = format!("{mass} kg at {speed} m/s, bouncing by {restitution}");
            let impulse = (1.0 + restitution) * speed * mass * MASS / (mass + MASS);
            let lost = mass * (speed - walk.scene.velocity(walk.props[0])?.x);
            trial.within(
                format!("its momentum from {name}"),
                MASS * walk.read()?.velocity().x,
                impulse,
                0.03,
                "N·s",
            );
            trial.within(format!("loss of {name}"), lost, impulse, 0.03, "N·s");
            let hit = walk.scene.log().contacts.iter().find_map(ContactEvent::impact);
            let hit = hit.ok_or("the hit had no event")?;
            trial.within(format!("approach of {name}"), hit.approach_speed, speed, 0.03, "m/s");
            trial.holds(
                format!("impulse of {name} in its event"),
                (0.0..1.03 * impulse).contains(&hit.impulse)
                    && (mass < MASS || hit.impulse > 0.97 * impulse),
            );
        }
    }
    Ok(())
}

/// All go on at v M / (M + m).
fn struck_through_others(trial: &Trial) -> Fallible {
    for is_jointed in [false, true] {
        let props = [ram(3000.0, 2.0, 5.0), ram(30.0, 1.0, 5.0), floor()];
        let mut walk = Walk::of(trial, skater(), props)?;
        if is_jointed {
            let between = walk.scene.position(walk.props[0])? + east(0.5);
            walk.scene.add_joint(JointDef::ball(walk.props[0], walk.props[1], between))?;
        }
        walk.go(Vec3::ZERO, 1.0)?;
        let (name, speed) =
            (if is_jointed { "a bumper" } else { "a crate" }, 5.0 * 3030.0 / 3105.0);
        trial.within(
            format!("truck behind {name}"),
            walk.scene.velocity(walk.props[0])?.x,
            speed,
            0.03,
            "m/s",
        );
        trial.within(
            format!("character before {name}"),
            walk.read()?.velocity().x,
            speed,
            0.1,
            "m/s",
        );
    }
    Ok(())
}

/// (M + m) v = M v₀ − m a t
fn pushed_along(trial: &Trial) -> Fallible {
    let mut walk = Walk::new(trial, [ram(2000.0, 0.02, 4.0)])?;
    walk.go(Vec3::ZERO, 3.0)?;
    let speed = (2000.0 * 4.0 - MASS * 6.0 * 3.0) / (2000.0 + MASS);
    trial.within("speed of the body", walk.scene.velocity(walk.props[0])?.x, speed, 0.02, "m/s");
    trial.within("its own speed", walk.read()?.velocity().x, speed, 0.02, "m/s");
    let gap = walk.position()?.x - walk.scene.position(walk.props[0])?.x - 0.8;
    trial.near("gap", gap, 0.01, 0.011, "m");
    trial.count("contact events", walk.scene.log().contacts.len(), 1);
    Ok(())
}

/// (1.4 M + m) v = 1.4 M v₀ − m a t
fn boulder(trial: &Trial) -> Fallible {
    for (radius, mass) in [(1.0, 8e3), (2.0, 60e3)] {
        let ball = dynamic(sphere(radius), Vec3::new(-radius - 0.5, radius, 0.0)).mass(mass);
        let mut walk = Walk::new(trial, [rolling(ball, radius, east(6.0))])?;
        walk.go(Vec3::ZERO, 2.0)?;
        let speed = (1.4 * mass * 6.0 - MASS * 6.0 * 2.0) / (1.4 * mass + MASS);
        trial.within(
            format!("speed of {mass} kg"),
            walk.scene.velocity(walk.props[0])?.x,
            speed,
            0.005,
            "m/s",
        );
    }
    Ok(())
}

fn squeezed(trial: &Trial) -> Fallible {
    let mut walk =
        Walk::of(trial, skater(), [ram(3000.0, 1.0, 4.0), ram(1000.0, -1.65, 0.0), floor()])?;
    walk.go(Vec3::ZERO, 0.6)?;
    for (name, &body) in ["truck", "crate"].into_iter().zip(&walk.props) {
        trial.within(
            format!("speed of the {name}"),
            walk.scene.velocity(body)?.x,
            12e3 / 4075.0,
            0.05,
            "m/s",
        );
    }
    let mut walk =
        Walk::new(trial, [ram(3000.0, 1.0, 8.0), slab([1.0, 0.0, -5.0], [1.1, 3.0, 5.0])])?;
    let path = walk.go(Vec3::ZERO, 2.0)?;
    trial.near(
        "farthest place",
        greatest(path.iter().map(|it| it.0.x)),
        1.0 - WIDTH,
        POSITION_TOLERANCE,
        "m",
    );
    trial.small("height", greatest(path.iter().map(|it| it.0.y)), POSITION_TOLERANCE, "m");
    trial.small(
        "speed of the truck at the wall",
        walk.scene.velocity(walk.props[0])?.x,
        0.1,
        "m/s",
    );
    Ok(())
}

fn sheltered(trial: &Trial) -> Fallible {
    let mut walk =
        Walk::new(trial, [ram(3000.0, 2.1, 30.0), slab([-0.37, 0.0, -5.0], [-0.32, 3.0, 5.0])])?;
    walk.go(Vec3::ZERO, 0.5)?;
    trial.vector("place", walk.position()?, Vec3::ZERO, POSITION_TOLERANCE, "m");
    Ok(())
}

/// Its feet hold m a = 450 N.
fn loaded(trial: &Trial) -> Fallible {
    for mass in [20.0, 500.0] {
        let mut walk = Walk::new(trial, [guided(block(up(2.5)).mass(mass))])?;
        walk.go(Vec3::ZERO, 2.0)?;
        trial.vector(
            format!("place under {mass} kg"),
            walk.position()?,
            Vec3::ZERO,
            POSITION_TOLERANCE,
            "m",
        );
        trial.near(
            format!("height of {mass} kg"),
            walk.scene.position(walk.props[0])?.y,
            2.3,
            POSITION_TOLERANCE,
            "m",
        );
        for (force, moves) in [(200.0, false), (1500.0, true)] {
            let mut walk = Walk::new(trial, [ram(mass, 0.0, 0.0)])?;
            walk.scene.add_action(walk.props[0], physics_api::Thruster::new(east(force)).into())?;
            walk.go(Vec3::ZERO, 2.0)?;
            let way = if moves { 0.5 * (force - 450.0) / (mass + MASS) * 4.0 } else { 0.0 };
            trial.near(
                format!("way under {force} N on {mass} kg"),
                walk.position()?.x,
                way,
                0.03 + 0.15 * way,
                "m",
            );
        }
    }
    Ok(())
}

fn immovable(trial: &Trial) -> Fallible {
    let def = CharacterDef::default().immovable(true);
    let mut walk = Walk::of(trial, def, [ram(1500.0, 1.0, 10.0), floor()])?;
    walk.go(Vec3::ZERO, 0.5)?;
    trial.small("speed of the car", walk.scene.velocity(walk.props[0])?.x, 0.1, "m/s");
    walk.scene.explode(Explosion::new(Vec3::new(0.0, 1.0, 2.0), 9.0, 500.0))?;
    walk.go(Vec3::ZERO, 0.5)?;
    trial.vector("place", walk.position()?, Vec3::ZERO, POSITION_TOLERANCE, "m");
    Ok(())
}

/// A capsule shows π r² + 2 r l from the side.
fn knocked_back(trial: &Trial) -> Fallible {
    let mut walk = Walk::new(trial, [])?;
    let body = walk.read()?.body();
    walk.scene.body_mut(body)?.apply_impulse(east(6.0 * MASS))?;
    trial.count("steps in the air", airborne(&walk.go(Vec3::ZERO, 2.0)?), 0);
    trial.within("slide", walk.position()?.x, 36.0 / 12.0, 0.03, "m");

    walk.control()?.knock_back(Vec3::new(0.0, 4.0, 3.0))?;
    let time = airborne(&walk.go(Vec3::ZERO, 2.0)?) as f32 * DT;
    trial.near("time in the air", time, 8.0 / G, 2.0 * DT, "s");
    trial.within("flight and slide", walk.position()?.z, 3.0 * 8.0 / G + 9.0 / 12.0, 0.03, "m");

    let center = walk.position()? + Vec3::new(-2.3, 1.0, 0.0);
    walk.scene.explode(Explosion::new(center, 10.0, 500.0))?;
    let speed = 500.0 * 0.8 * (PI * 0.09 + 0.6 * 1.2) / MASS;
    trial.vector("velocity from a blast", walk.read()?.knockback(), east(speed), 0.05, "m/s");
    Ok(())
}

fn shoving(trial: &Trial) -> Fallible {
    // Either may take its step first.
    for forces in [[500.0, 500.0], [900.0, 500.0], [500.0, 900.0_f32]] {
        let mut walk = Walk::of(trial, CharacterDef::default().push_force(forces[0]), [floor()])?;
        let other = CharacterDef::default().position(east(2.0)).push_force(forces[1]);
        let other = walk.scene.add_character(other)?;
        walk.scene.character_mut(other)?.set_walk(east(-2.0))?;
        walk.go(east(2.0), 2.0)?;
        let start = walk.position()?.x;
        walk.go(east(2.0), 2.0)?;
        let expected =
            if forces[0] == forces[1] { 0.0 } else { 2_f32.copysign(forces[0] - forces[1]) };
        trial.near(
            format!("speed with {forces:?} N"),
            0.5 * (walk.position()?.x - start),
            expected,
            0.25,
            "m/s",
        );
        let distance = walk.scene.character(other)?.position().distance(walk.position()?);
        trial.near(format!("distance with {forces:?} N"), distance, 0.3 + WIDTH, 0.06, "m");
    }
    let mut walk = Walk::of(trial, skater(), [floor()])?;
    let other = walk.scene.add_character(skater().position(east(2.0)).mass(150.0))?;
    walk.control()?.knock_back(east(6.0))?;
    walk.go(Vec3::ZERO, 1.0)?;
    for (name, id) in [("first", walk.id), ("second", other)] {
        trial.vector(
            format!("{name} after a collision"),
            walk.scene.character(id)?.velocity(),
            east(2.0),
            0.05,
            "m/s",
        );
    }
    Ok(())
}

/// p ≤ F t
fn strength(trial: &Trial) -> Fallible {
    for (name, period) in [("steadily", 2.0), ("in jerks", 4.0 * DT)] {
        let mut walk = Walk::new(trial, [ram(2000.0, 0.3, 0.0)])?;
        for _ in 0..(2.0 / period).round() as usize {
            walk.go(east(-9.0), 0.75 * period)?;
            walk.go(east(if period < 1.0 { 9.0 } else { -9.0 }), 0.25 * period)?;
        }
        let momentum = -2000.0 * walk.scene.velocity(walk.props[0])?.x;
        trial.near(format!("momentum when run at {name}"), momentum, 760.0, 260.0, "N·s");
    }
    Ok(())
}

fn beads(trial: &Trial) -> Fallible {
    for (name, height, gravity_scale) in [("in the air", 1.0, 0.0), ("on the floor", 0.03, 1.0)] {
        let bead = |index: u8| {
            let place = Vec3::new(
                1.0 + 0.25 * f32::from(index / 2),
                height,
                0.2 * f32::from(index % 2) - 0.1,
            );
            dynamic(sphere(0.03), place).mass(0.01).gravity_scale(gravity_scale)
        };
        let mut walk = Walk::new(trial, (0..80).map(bead))?;
        walk.control()?.set_walk(east(5.0))?;
        let speeds = walk.scene.trace(2.0, |scene| {
            Ok(greatest(scene.bodies().map(|body| body.linear_velocity().with_y(0.0).length())))
        })?;
        trial.vector(
            format!("way through beads {name}"),
            walk.position()?.with_y(0.0),
            east(10.0),
            0.2,
            "m",
        );
        trial.small(format!("speed of beads {name}"), greatest(speeds), 10.0, "m/s");
    }
    Ok(())
}

fn wedged_box(trial: &Trial) -> Fallible {
    for count in [1, 3_u8] {
        let carton = |place: u8| {
            dynamic(cube(0.6), Vec3::new(2.7 - 0.6 * f32::from(place), 0.3, 0.0)).mass(1.0)
        };
        let mut walk = Walk::new(
            trial,
            (0..count).map(carton).chain([slab([3.0, 0.0, -5.0], [3.1, 3.0, 5.0])]),
        )?;
        walk.go(east(5.0), 2.0)?;
        let end = 3.0 - 0.6 * f32::from(count) - WIDTH;
        trial.near(
            format!("place at {count} boxes"),
            walk.position()?.x,
            end,
            REST * f32::from(count + 2),
            "m",
        );
        trial.vector(
            format!("last of {count} boxes"),
            walk.scene.position(walk.props[0])?,
            Vec3::new(2.7, 0.3, 0.0),
            0.03,
            "m",
        );
    }
    Ok(())
}

fn stepping_off(trial: &Trial) -> Fallible {
    for (name, build) in each_build() {
        for (side, mass, speed) in
            [(0.3, 2000.0, 2.0), (0.5, 2000.0, 2.0), (0.5, 100.0, 0.7), (1.0, 100.0, 5.0)]
        {
            let place = up(0.5 * side);
            let props = [dynamic(cube(side), place).mass(mass), floor()];
            let mut walk = Walk::of(trial, build.clone().position(up(2.0)), props)?;
            walk.go(Vec3::ZERO, 1.5)?;
            walk.go(east(speed), 2.0)?;
            let name = format!("a box of {side} m and {mass} kg under a {name}");
            trial.vector(
                format!("place of {name}"),
                walk.scene.position(walk.props[0])?,
                place,
                REST,
                "m",
            );
        }
    }
    Ok(())
}

fn landing_with_ground(trial: &Trial) -> Fallible {
    let cases = [(1000.0, 0.05), (1000.0, 0.2), (1000.0, 2.0), (50.0, 0.2), (50.0, 0.5)];
    for (&(mass, drop), is_loaded) in cases.iter().flat_map(|it| [(it, false), (it, true)]) {
        let mut scene = earth(trial)?;
        scene.add_body(floor_of(friction(0.5)))?;
        let step = scene.add_body(block(up(drop)).mass(mass))?;
        let id = scene.add_character(CharacterDef::default().position(up(drop + 1.01)))?;
        if is_loaded {
            scene.add_body(head_load(drop + 1.01))?;
        }
        let mut rebound = 0.0_f32;
        for _ in 0..60 {
            scene.run(DT)?;
            rebound = rebound.max(scene.velocity(step)?.y);
        }
        let case = format!("{mass} kg from {drop} m{}", if is_loaded { ", loaded" } else { "" });
        trial.near(format!("the rebound of {case}"), rebound, 0.0, 0.3, "m/s");
        let feet = scene.character(id)?.position().y;
        trial.near(format!("the feet on {case}"), feet, 1.0, 3.0 * REST, "m");
    }
    Ok(())
}

/// A tray on the head of a default character whose feet are at this height.
fn head_load(feet: f32) -> BodyDef {
    dynamic(cuboid(0.3, 0.1, 0.3), up(feet + 1.85)).mass(2.0)
}

fn load_on_a_lift(trial: &Trial) -> Fallible {
    for speed in [0.5, 2.0, 6.0] {
        let mut scene = earth(trial)?;
        let lift = scene.add_body(dynamic(cuboid(2.0, 0.2, 2.0), up(-0.1)))?;
        let rail = JointDef::slider(Attachment::World, lift, Vec3::ZERO, Vec3::Y);
        scene.add_joint(rail.motor(Motor::velocity(-speed, 1e6)))?;
        scene.add_character(CharacterDef::default().position(up(0.01)))?;
        let load = scene.add_body(head_load(0.01))?;
        scene.run(2.5)?;
        let mut error = 0.0_f32;
        for _ in 0..30 {
            scene.run(DT)?;
            error = error.max((scene.velocity(load)?.y - scene.velocity(lift)?.y).abs());
        }
        trial.small(
            format!("the load's speed against the lift at {speed} m/s"),
            error,
            0.01,
            "m/s",
        );
    }
    Ok(())
}

fn lift_at_its_stop(trial: &Trial) -> Fallible {
    for mass in [50.0, 2000.0] {
        let mut scene = earth(trial)?;
        let lift = scene.add_body(dynamic(cuboid(2.0, 0.2, 2.0), up(-0.1)).mass(mass))?;
        let rail = JointDef::slider(Attachment::World, lift, Vec3::ZERO, Vec3::Y).limits(-3.0, 0.0);
        scene.add_joint(rail.motor(Motor::velocity(-3.0, 30.0 * mass)))?;
        scene.add_character(CharacterDef::default().position(up(0.01)))?;
        let mut rebound = 0.0_f32;
        for _ in 0..90 {
            scene.run(DT)?;
            rebound = rebound.max(scene.velocity(lift)?.y);
        }
        trial.near(format!("the lift of {mass} kg"), scene.position(lift)?.y, -3.1, REST, "m");
        trial.small(format!("the rebound of {mass} kg"), rebound, 0.3, "m/s");
    }
    Ok(())
}

fn falling_with_ground(trial: &Trial) -> Fallible {
    for mass in [5.0, 500.0] {
        let def = CharacterDef::default().position(up(1.005));
        let mut walk = Walk::of(trial, def, [guided(block(Vec3::ZERO).mass(mass))])?;
        walk.go(Vec3::ZERO, 1.0 - DT)?;
        trial.within(
            format!("fall of {mass} kg"),
            -walk.scene.velocity(walk.props[0])?.y,
            G,
            0.03,
            "m/s",
        );
    }
    let mut scene = space(trial)?;
    let raft = scene.add_body(guided(block(Vec3::ZERO).mass(150.0)))?;
    let id = scene.add_character(CharacterDef::default().position(up(2.0)))?;
    scene.character_mut(id)?.launch(up(-3.0))?;
    scene.run(1.0)?;
    trial.within("speed of the raft", -scene.velocity(raft)?.y, 1.0, 0.03, "m/s");
    Ok(())
}
