//! Ropes over pulleys.

use crate::scenarios::helpers::*;

scenarios! { "pulleys" in "pulleys.rs":
    Contract atwood "Atwood's machine accelerates at g (m₁ − m₂) / (m₁ + m₂), and its rope pulls with 2 g m₁ m₂ / (m₁ + m₂).",
    Contract tackle "A block and tackle balances four times the weight, which moves a quarter as far.",
    Contract slack "A slack rope pulls nothing, and shares the momentum when it comes taut.",
    Contract resting "A weight that rests on the floor is lightened by its counterweight, and sleeps.",
    Contract winch "A motor shortens the rope at its speed, and friction holds it.",
    Contract to_the_top "A weight that is pulled up to its pulley stops there.",
    Contract light_hook "A light hook carries a load of up to 500 times its mass.",
    Fidelity swinging "A weight swings on its rope with the period of a pendulum, and keeps its energy.",
}

/// Two weights that hang by their tops, 5 m under pulleys that are 4 m apart.
pub(super) fn weights(
    scene: &mut Scene,
    masses: [f32; 2],
    ratio: f32,
) -> Fallible<([BodyId; 2], JointDef)> {
    let places = [-2.0, 2.0].map(|x| Vec3::X * x);
    let [one, other] = [0, 1].map(|it| scene.add_body(block(places[it]).mass(masses[it])));
    let (anchors, pulleys) = (places.map(|it| it + up(1.0)), places.map(|it| it + up(6.0)));
    let (one, other) = (one?, other?);
    Ok(([one, other], JointDef::pulley(one, other, anchors, pulleys, ratio)))
}

fn atwood(trial: &Trial) -> Fallible {
    for [heavy, light] in [[3.0, 2.0], [10.1, 10.0], [500.0, 1.0]] {
        let mut scene = sleepless(trial)?;
        let (bodies, def) = weights(&mut scene, [heavy, light], 1.0)?;
        let rope = scene.add_joint(def)?;
        scene.run(0.9)?;
        let (speed, name) = (0.9 * G * (heavy - light) / (heavy + light), format!("{heavy} kg"));
        trial.within(format!("speed of {name}"), -scene.velocity(bodies[0])?.y, speed, 0.01, "m/s");
        let rise = scene.position(bodies[1])?.y - 0.5;
        trial.within(format!("rise against {name}"), rise, 0.45 * speed, 0.01, "m");
        let tension = 2.0 * G * heavy * light / (heavy + light);
        trial.within(
            format!("tension of {name}"),
            scene.reaction(rope)?.force.y,
            tension,
            0.01,
            "N",
        );
        trial.near(format!("length under {name}"), scene.travel(rope)?, 10.0, EXACT, "m");
    }
    Ok(())
}

fn tackle(trial: &Trial) -> Fallible {
    let mut scene = sleepless(trial)?;
    let ([hand, load], def) = weights(&mut scene, [10.0, 40.0], 4.0)?;
    let rope = scene.add_joint(def)?;
    scene.body_mut(hand)?.set_linear_velocity(up(-1.0))?;
    scene.body_mut(load)?.set_linear_velocity(up(0.25))?;
    scene.run(2.0)?;
    trial.near("fall of the hand", 0.5 - scene.position(hand)?.y, 2.0, REST, "m");
    trial.near("rise of the load", scene.position(load)?.y - 0.5, 0.5, REST, "m");
    trial.vector("force on the load", scene.reaction(rope)?.force, up(40.0 * G), 2.0, "N");
    Ok(())
}

fn slack(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    let ([first, second], def) = weights(&mut scene, [1.0, 3.0], 1.0)?;
    let rope = scene.add_joint(def.limits(0.0, 11.0))?;
    scene.body_mut(first)?.set_linear_velocity(up(-2.0))?;
    scene.run(0.4)?;
    trial.vector("velocity while slack", scene.velocity(second)?, Vec3::ZERO, 1e-4, "m/s");
    trial.small("force while slack", scene.reaction(rope)?.force.length(), 1e-3, "N");
    let lengths = scene.trace(0.6, |scene| scene.travel(rope))?;
    trial.near("greatest length", greatest(lengths), 11.0, 0.005, "m");
    trial.vector("first velocity", scene.velocity(first)?, up(-0.5), 0.02, "m/s");
    trial.vector("second velocity", scene.velocity(second)?, up(0.5), 0.02, "m/s");
    Ok(())
}

fn resting(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    scene.add_body(fixed(cube(2.0), Vec3::new(-2.0, -1.5, 0.0)))?;
    let ([heavy, light], def) = weights(&mut scene, [30.0, 10.0], 1.0)?;
    let rope = scene.add_joint(def)?;
    scene.settle()?;
    trial.near("height of the counterweight", scene.position(light)?.y, 1.0, REST, "m");
    trial.within("force of the floor", scene.contact_force(heavy)?.y, 20.0 * G, 0.02, "N");
    trial.within("tension", scene.reaction(rope)?.force.y, 10.0 * G, 0.02, "N");
    scene.body_mut(light)?.apply_impulse(up(-200.0))?;
    scene.run(0.2)?;
    trial.within("speed when woken", scene.velocity(heavy)?.y, 5.0 - 0.1 * G, 0.03, "m/s");
    Ok(())
}

/// A rope from the world to the top of a `load` at the origin, which is `length` long.
fn hoist(load: BodyId, top: f32, length: f32) -> JointDef {
    let pulley = up(top + length);
    JointDef::pulley(Attachment::World, load, [pulley, up(top)], [pulley; 2], 1.0)
}

fn winch(trial: &Trial) -> Fallible {
    let mut scene = sleepless(trial)?;
    let load = scene.add_body(block(Vec3::ZERO))?;
    let rope = scene.add_joint(hoist(load, 1.0, 5.0).motor(Motor::velocity(-0.5, 500.0)))?;
    scene.run(2.0)?;
    trial.near("length", scene.travel(rope)?, 4.0, REST, "m");
    trial.within("speed", scene.velocity(load)?.y, 0.5, 0.01, "m/s");
    scene.joint_mut(rope)?.set_freedom(JointAxis::Distance, Freedom::FREE.friction(110.0))?;
    scene.run(0.5)?;
    let held = scene.position(load)?;
    scene.run(2.0)?;
    trial.vector("position on the brake", scene.position(load)?, held, EXACT, "m");
    Ok(())
}

fn to_the_top(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let ([heavy, light], def) = weights(&mut scene, [20.0, 10.0], 1.0)?;
    scene.add_joint(def)?;
    let heights = scene.trace(3.0, |scene| Ok(scene.position(light)?.y))?;
    trial.near("greatest height", greatest(heights), 5.3, REST, "m");
    trial.near("height of the other", scene.position(heavy)?.y, -4.3, REST, "m");
    Ok(())
}

fn light_hook(trial: &Trial) -> Fallible {
    for mass in [2.0, 0.2] {
        let mut scene = sleepless(trial)?;
        let hook = scene.add_body(dynamic(cube(0.2), Vec3::ZERO).mass(mass))?;
        let load = scene.add_body(block(up(-1.2)).mass(100.0).linear_velocity(Vec3::X * 0.5))?;
        scene.add_joint(JointDef::ball(hook, load, up(-0.1)))?;
        let rope = scene.add_joint(hoist(hook, 0.1, 3.0))?;
        let samples = scene.trace(2.0, |scene| {
            let tilt = degrees_between(scene.rotation(hook)?, Quat::IDENTITY);
            Ok((tilt, scene.reaction(rope)?.force.y))
        })?;
        trial.small(
            format!("tilt of {mass} kg"),
            greatest(samples.iter().map(|it| it.0)),
            10.0,
            "°",
        );
        trial.near(format!("length with {mass} kg"), scene.travel(rope)?, 3.0, REST, "m");
        let tension = samples.iter().map(|it| it.1).sum::<f32>() / samples.len() as f32;
        trial.within(format!("mean tension on {mass} kg"), tension, (100.0 + mass) * G, 0.02, "N");
    }
    Ok(())
}

/// T = 2π √(l / g) (1 + θ² / 16)
fn swinging(trial: &Trial) -> Fallible {
    let mut scene = sleepless(trial)?;
    let bob = scene.add_body(dynamic(sphere(0.1), Vec3::ZERO).linear_velocity(Vec3::X * 2.0))?;
    scene.add_joint(hoist(bob, 0.0, 2.0))?;
    let (start, angle) = (energy_of(bob)(&*scene)?, (1.0 - 1.0 / G).acos());
    let period = TAU * (2.0 / G).sqrt() * (1.0 + angle * angle / 16.0);
    scene.run(3.0 * period)?;
    trial.small("offset after three periods", scene.position(bob)?.x, 0.04, "m");
    trial.within("energy", energy_of(bob)(&*scene)?, start, 0.02, "J");
    Ok(())
}
