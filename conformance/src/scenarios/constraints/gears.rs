//! Gears, and racks with their pinions.

use crate::scenarios::helpers::*;

scenarios! { "gears" in "gears.rs":
    Contract train "A loaded train of gears is under 1° out after 100 turns, and its teeth bear τ / r.",
    Contract both_ways "A torque on either gear turns both against I₁ + n² I₂, whichever way the axes lie.",
    Contract great_ratio "Six stages of 3 to 1 lift 729 times what their motor could, and stall on a little more.",
    Contract planetary "A planet between a sun and a fixed ring turns its carrier by Willis's ratio.",
    Contract on_a_carrier "Gears on a tumbling carrier keep their ratio, and the whole keeps its angular momentum.",
    Contract drives_a_cart "A geared motor drives a cart up a slope, and holds it there.",
    Contract own_axis "A gear joint's motor, limits and spring act on the second gear's angle.",
    Contract rack "A pinion lifts a rack by r θ, and a heavy rack turns it back.",
    Contract stall "A rack that meets a wall stalls its pinion, and presses with τ / r.",
    Contract lead_screw "A screw moves its nut by its pitch in each turn.",
}

/// A disc whose axis is Y.
fn disc(radius: f32, mass: f32, position: Vec3) -> BodyDef {
    dynamic(cylinder(radius, 0.05).filter(Filter::new(2, 0)), position).mass(mass)
}

/// A wheel on a hinge.
#[derive(Clone, Copy)]
pub(super) struct Shaft {
    pub body: BodyId,
    pub hinge: JointId,
    center: Vec3,
    axis: Vec3,
}

impl Shaft {
    /// A disc of 2 kg, whose moment of inertia is its radius squared.
    pub fn new(
        scene: &mut Scene,
        carrier: impl Into<Attachment>,
        radius: f32,
        [center, axis]: [Vec3; 2],
    ) -> Fallible<Self> {
        let rotation = Quat::from_rotation_arc(Vec3::Y, axis);
        let body = scene.add_body(disc(radius, 2.0, center).rotation(rotation))?;
        let hinge = scene.add_joint(JointDef::hinge(carrier, body, center, axis))?;
        Ok(Self { body, hinge, center, axis })
    }

    /// One that turns about Z in the world, at `x`.
    pub fn at(scene: &mut Scene, radius: f32, x: f32) -> Fallible<Self> {
        Self::new(scene, Attachment::World, radius, [Vec3::X * x, Vec3::Z])
    }

    pub fn geared_to(self, other: Self, ratio: f32) -> JointDef {
        let (centers, axes) = ([self.center, other.center], [self.axis, other.axis]);
        JointDef::gear(self.body, other.body, centers, axes, ratio)
    }

    pub fn drive(self, scene: &mut Scene, speed: f32, torque: f32) -> Fallible {
        Ok(scene.joint_mut(self.hinge)?.set_motor(Some(Motor::velocity(speed, torque)))?)
    }

    pub fn speed(self, scene: &Scene) -> Fallible<f32> {
        Ok(scene.joint(self.hinge)?.angular_speed())
    }

    fn run_under(self, scene: &mut Scene, torque: f32, seconds: f32) -> Fallible {
        for _ in 0..(seconds / DT).round() as usize {
            scene.body_mut(self.body)?.apply_torque(self.axis * torque)?;
            scene.step(DT)?;
        }
        Ok(())
    }
}

fn train(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let input = Shaft::at(&mut scene, 0.1, 0.0)?;
    let (idler, output) = (Shaft::at(&mut scene, 0.2, 0.3)?, Shaft::at(&mut scene, 0.3, 0.8)?);
    scene.add_joint(input.geared_to(idler, -0.5))?;
    let mesh = scene.add_joint(idler.geared_to(output, -2.0 / 3.0))?;
    input.drive(&mut scene, 100.0, 50.0)?;
    scene.joint_mut(output.hinge)?.set_friction(30.0)?;
    let slips =
        scene.trace(6.5, |it| Ok(it.angle(input.hinge)? - 3.0 * it.angle(output.hinge)?))?;
    trial.holds("100 turns", scene.angle(input.hinge)? > 100.0 * TAU);
    trial.small("drift", greatest(slips.into_iter().map(f32::abs)).to_degrees(), 1.0, "°");
    trial.within("output speed", output.speed(&scene)?, 100.0 / 3.0, 0.01, "rad/s");
    let Wrench { force, torque } = scene.reaction(mesh)?;
    trial.vector("tooth force", force, up(-100.0), 2.0, "N");
    trial.vector("torque", torque, Vec3::Z * 30.0, 0.6, "N·m");
    let bearing = scene.reaction(output.hinge)?.force;
    trial.vector("force of the bearing", bearing, up(100.0 + 2.0 * G), 3.0, "N");
    Ok(())
}

fn both_ways(trial: &Trial) -> Fallible {
    let cases = [
        ("spur", [Vec3::X * 0.6, Vec3::Z], -0.5),
        ("chain", [Vec3::X * 2.0, Vec3::Z], 1.0),
        ("bevel", [Vec3::new(0.2, 0.0, 0.4), Vec3::X], 0.5),
        ("end-on", [Vec3::Z, Vec3::X], -2.0),
        ("worm", [Vec3::X * 0.5, Vec3::Y], 0.05),
    ];
    for ((name, place, ratio), side) in cases.into_iter().flat_map(|it| [(it, 0), (it, 1)]) {
        let mut scene = sleepless(trial)?;
        let first = Shaft::at(&mut scene, 0.2, 0.0)?;
        let second = Shaft::new(&mut scene, Attachment::World, 0.4, place)?;
        scene.add_joint(first.geared_to(second, ratio))?;
        [first, second][side].run_under(&mut scene, 1.0, 0.5)?;
        let expected = 0.5 * [1.0, ratio][side] / (0.04 + 0.16 * ratio * ratio);
        let name = format!("of a {name} pair, driven at gear {side}");
        trial.within(format!("first speed {name}"), first.speed(&scene)?, expected, 0.01, "rad/s");
        let speed = second.speed(&scene)?;
        trial.within(format!("second speed {name}"), speed, expected * ratio, 0.01, "rad/s");
    }
    Ok(())
}

fn great_ratio(trial: &Trial) -> Fallible {
    let mut scene = sleepless(trial)?;
    let shafts = (0..7_u8).map(|at| Shaft::at(&mut scene, 0.05, 0.4 * f32::from(at)));
    let shafts = shafts.collect::<Fallible<Vec<_>>>()?;
    for pair in shafts.windows(2) {
        scene.add_joint(pair[0].geared_to(pair[1], -1.0 / 3.0))?;
    }
    let (input, output) = (shafts[0], shafts[6]);
    input.drive(&mut scene, 30.0, 1.0)?;
    output.run_under(&mut scene, -600.0, 2.0)?;
    trial.within("input speed", input.speed(&scene)?, 30.0, 0.01, "rad/s");
    trial.within("output speed", output.speed(&scene)?, 30.0 / 729.0, 0.02, "rad/s");
    let slip = scene.angle(output.hinge)? - scene.angle(input.hinge)? / 729.0;
    trial.small("error of the output", slip.to_degrees(), 0.1, "°");
    scene.joint_mut(output.hinge)?.set_friction(800.0)?;
    scene.run(2.0)?;
    trial.small("stalled speed", input.speed(&scene)?, 0.3, "rad/s");
    Ok(())
}

/// ω_carrier / ω_sun = r_sun / (r_sun + r_ring)
fn planetary(trial: &Trial) -> Fallible {
    for count in [1_u8, 3] {
        let mut scene = earth(trial)?;
        let (sun, carrier) = (Shaft::at(&mut scene, 0.1, 0.0)?, Shaft::at(&mut scene, 0.3, 0.0)?);
        for at in 0..count {
            let center = Quat::from_rotation_z(TAU * f32::from(at) / 3.0) * Vec3::X * 0.3;
            let planet = Shaft::new(&mut scene, carrier.body, 0.2, [center, Vec3::Z])?;
            scene.add_joint(sun.geared_to(planet, -0.5))?;
            let centers = [Vec3::ZERO, center];
            scene.add_joint(JointDef::gear(
                Attachment::World,
                planet.body,
                centers,
                [Vec3::Z; 2],
                2.5,
            ))?;
        }
        sun.drive(&mut scene, 18.0, 50.0)?;
        scene.run(2.5)?;
        trial.within(format!("speed with {count}"), carrier.speed(&scene)?, 3.0, 0.01, "rad/s");
        let slip = scene.angle(sun.hinge)? - 6.0 * scene.angle(carrier.hinge)?;
        trial.small(format!("drift with {count}"), slip.to_degrees(), 1.0, "°");
    }
    Ok(())
}

fn on_a_carrier(trial: &Trial) -> Fallible {
    let mut scene = space(trial)?;
    let carrier = dynamic(cuboid(1.0, 0.6, 0.4), Vec3::ZERO).mass(20.0);
    let carrier = scene.add_body(carrier.angular_velocity(Vec3::new(1.0, 2.0, 3.0)))?;
    let small = Shaft::new(&mut scene, carrier, 0.1, [Vec3::X * -0.2, Vec3::Z])?;
    let large = Shaft::new(&mut scene, carrier, 0.3, [Vec3::X * 0.2, Vec3::Z])?;
    scene.add_joint(small.geared_to(large, -1.0 / 3.0))?;
    small.drive(&mut scene, 20.0, 5.0)?;
    let start = scene.angular_momentum();
    scene.run(3.0)?;
    trial.within("speed", large.speed(&scene)?, -20.0 / 3.0, 0.01, "rad/s");
    let slip = scene.angle(small.hinge)? + 3.0 * scene.angle(large.hinge)?;
    trial.small("drift", slip.to_degrees(), 1.0, "°");
    let tolerance = 0.03 * start.length();
    trial.vector("angular momentum", scene.angular_momentum(), start, tolerance, "kg·m²/s");
    Ok(())
}

fn drives_a_cart(trial: &Trial) -> Fallible {
    let slope = Quat::from_rotation_z(-0.2);
    let mut scene = trial.scene(WorldDef::default().gravity(slope * up(-G)).sleeping(false))?;
    scene.add_body(floor_of(friction(1.0)))?;
    let cart = scene.add_body(dynamic(cuboid(2.0, 0.2, 1.0), up(0.4)).mass(100.0))?;
    let motor = Shaft::new(&mut scene, cart, 0.1, [up(0.4), Vec3::Z])?;
    let mut axles = Vec::new();
    for [x, z] in [[-0.8, -0.6], [-0.8, 0.6], [0.8, -0.6], [0.8, 0.6]] {
        let center = Vec3::new(x, 0.3, z);
        let wheel = scene.add_body(dynamic(sphere(0.3).friction(1.0), center).mass(5.0))?;
        axles.push(scene.add_joint(JointDef::hinge(cart, wheel, center, Vec3::Z))?);
        scene.add_joint(JointDef::gear(
            motor.body,
            wheel,
            [up(0.4), center],
            [Vec3::Z; 2],
            -0.2,
        ))?;
    }
    motor.drive(&mut scene, 25.0, 30.0)?;
    scene.run(2.0)?;
    trial.within("speed of a wheel", scene.joint(axles[0])?.angular_speed(), -5.0, 0.01, "rad/s");
    trial.within("speed", scene.velocity(cart)?.x, 25.0 * 0.2 * 0.3, 0.02, "m/s");
    motor.drive(&mut scene, 0.0, 30.0)?;
    scene.run(1.0)?;
    let parked = scene.position(cart)?;
    scene.run(2.0)?;
    trial.vector("position when parked", scene.position(cart)?, parked, REST, "m");
    Ok(())
}

fn own_axis(trial: &Trial) -> Fallible {
    let mut scene = sleepless(trial)?;
    let (first, second) = (Shaft::at(&mut scene, 0.1, 0.0)?, Shaft::at(&mut scene, 0.2, 0.3)?);
    let def = first.geared_to(second, -0.5).limits(-1.0, 10.0);
    let gear = scene.add_joint(def.motor(Motor::velocity(8.0, 20.0)))?;
    scene.run(0.5)?;
    trial.within("driven speed", scene.joint(gear)?.angular_speed(), 8.0, 0.01, "rad/s");
    trial.within("speed of the first", first.speed(&scene)?, -16.0, 0.01, "rad/s");
    scene.run(1.0)?;
    trial.near("angle at the limit", scene.angle(gear)?, 10.0, 0.01, "rad");
    trial.near("angle of its hinge", scene.angle(second.hinge)?, 10.0, 0.01, "rad");
    // A critically damped spring has x = x₀ (1 + ω t) exp(−ω t).
    scene.joint_mut(gear)?.set_motor(Some(Motor::spring(2.0, Spring::frequency(0.5, 1.0))))?;
    scene.run(1.0)?;
    let expected = 2.0 + 8.0 * (1.0 + PI) * (-PI).exp();
    trial.near("angle on a spring", scene.angle(gear)?, expected, 0.1, "rad");
    Ok(())
}

/// A pinion of 0.2 m at the origin, and a rack of 10 kg that it moves along `direction`.
pub(super) fn rack_along(scene: &mut Scene, direction: Vec3) -> Fallible<(Shaft, BodyId, JointId)> {
    let (pinion, position) = (Shaft::at(scene, 0.2, 0.0)?, direction.cross(Vec3::Z) * 0.2);
    let rack = scene.add_body(dynamic(cube(0.4), position).mass(10.0))?;
    scene.add_joint(JointDef::slider(Attachment::World, rack, position, direction))?;
    let def = JointDef::rack_and_pinion(pinion.body, rack, Vec3::ZERO, Vec3::Z, direction, 0.2);
    Ok((pinion, rack, scene.add_joint(def)?))
}

/// It falls at g m / (m + I / r²).
fn rack(trial: &Trial) -> Fallible {
    let mut scene = sleepless(trial)?;
    let (pinion, rack, mesh) = rack_along(&mut scene, Vec3::Y)?;
    scene.run(0.5)?;
    trial.within("falling speed", scene.velocity(rack)?.y, -0.5 * G * 10.0 / 11.0, 0.01, "m/s");
    pinion.drive(&mut scene, 5.0, 100.0)?;
    scene.run(2.0)?;
    trial.within("lifting speed", scene.joint(mesh)?.linear_speed(), 1.0, 0.01, "m/s");
    let height = 0.2 * scene.angle(pinion.hinge)?;
    trial.near("height", scene.position(rack)?.y, height, EXACT, "m");
    trial.near("travel", scene.travel(mesh)?, height, EXACT, "m");
    trial.near("angle", scene.angle(mesh)?, height / 0.2, 0.01, "rad");
    trial.vector("force", scene.reaction(mesh)?.force, up(10.0 * G), 1.0, "N");
    Ok(())
}

fn stall(trial: &Trial) -> Fallible {
    for (name, torque) in [("weak", 4.0), ("strong", 400.0)] {
        let mut scene = sleepless(trial)?;
        let (pinion, rack, mesh) = rack_along(&mut scene, Vec3::X)?;
        scene.add_body(fixed(cube(1.0), Vec3::X * 1.2))?;
        pinion.drive(&mut scene, 5.0, torque)?;
        scene.run(1.5)?;
        let angles = scene.trace(2.0, |scene| scene.angle(pinion.hinge))?;
        trial.near(format!("{name} pinion's least angle"), least(angles.clone()), 2.5, 0.03, "rad");
        trial.near(format!("{name} pinion's greatest angle"), greatest(angles), 2.5, 0.03, "rad");
        let (force, wall) = (scene.reaction(mesh)?.force.x, scene.contact_force(rack)?.x);
        trial.within(format!("{name} tooth force"), force, torque / 0.2, 0.02, "N");
        trial.within(format!("{name} force of the wall"), -wall, torque / 0.2, 0.02, "N");
    }
    Ok(())
}

fn lead_screw(trial: &Trial) -> Fallible {
    let mut scene = earth(trial)?;
    let screw = Shaft::new(&mut scene, Attachment::World, 0.02, [Vec3::ZERO, Vec3::Y])?;
    let nut = scene.add_body(block(Vec3::ZERO).mass(200.0))?;
    let guide = scene.add_joint(JointDef::slider(Attachment::World, nut, up(0.5), Vec3::Y))?;
    let (axis, radius) = (Vec3::Y, 0.01 / TAU);
    scene.add_joint(JointDef::rack_and_pinion(screw.body, nut, Vec3::ZERO, axis, axis, radius))?;
    screw.drive(&mut scene, 10.0 * TAU, 5.0)?;
    scene.run(2.0)?;
    trial.within("speed", scene.velocity(nut)?.y, 0.1, 0.01, "m/s");
    trial.near("travel", scene.travel(guide)?, radius * scene.angle(screw.hinge)?, EXACT, "m");
    Ok(())
}
