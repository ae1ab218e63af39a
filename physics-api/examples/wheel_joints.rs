//! A car of five bodies and four wheel joints drives straight, and then turns.

use physics_api::Error;
use physics_api::prelude::*;

const RADIUS: f32 = 0.4;
const WHEELBASE: f32 = 2.4;

/// Returns its speed and the curvature of its path, with the wheels at 10 rad/s.
fn drive(def: WorldDef, steering: f32) -> Result<(f32, f32), Error> {
    let mut world = AnyWorld::new(def)?;
    world.add_body(BodyDef::fixed().collider(ColliderDef::new(Shape::plane()).friction(1.0)))?;
    let chassis = BodyDef::dynamic().collider(Shape::cuboid(Vec3::new(1.2, 0.4, 3.0)));
    let chassis = world.add_body(chassis.mass(400.0).position(Vec3::Y * 0.6))?;

    let mut front_joints = Vec::new();
    for (side, end) in [(-1.0, -0.5), (1.0, -0.5), (-1.0, 0.5), (1.0, 0.5)] {
        let center = Vec3::new(side, RADIUS, end * WHEELBASE);
        let tyre = ColliderDef::new(Shape::sphere(RADIUS)).friction(1.0);
        let wheel =
            world.add_body(BodyDef::dynamic().collider(tyre).mass(30.0).position(center))?;
        let joint = JointDef::wheel(chassis, wheel, center, Vec3::NEG_X, Vec3::Y).suspension(
            Spring::new(20e3, 1500.0),
            -0.2,
            0.2,
        );
        if end < 0.0 {
            let servo = Motor::position(0.0, Spring::new(50e3, 500.0), 5000.0);
            front_joints.push(world.add_joint(joint.steering(0.6, servo))?);
        } else {
            // A soft motor lets the outer wheel run faster, as a differential would.
            let motor = Motor::position(0.0, Spring::new(0.0, 40.0), 200.0).speed(10.0);
            world.add_joint(joint.motor(motor))?;
        }
    }

    for step in 0..600 {
        if step == 180 {
            for &joint in &front_joints {
                world.joint_mut(joint)?.set_target(JointAxis::STEERING, steering)?;
            }
        }
        world.step(1.0 / 60.0)?;
    }
    let chassis = world.body(chassis)?;
    let speed = chassis.linear_velocity().length();
    Ok((speed, chassis.angular_velocity().y / speed))
}

fn main() -> Result<(), Error> {
    let (speed, curvature) = drive(WorldDef::default(), 0.2)?;
    println!("It circles at {speed:.1} m/s on a radius of {:.1} m", 1.0 / curvature);
    Ok(())
}

#[test]
fn it_goes_as_its_wheels_say() {
    for backend in AnyWorld::BACKENDS {
        for steering in [0.0, 0.2_f32] {
            let (speed, curvature) =
                drive(WorldDef::default().backend(*backend), steering).unwrap();
            let errors = [speed - 10.0 * RADIUS, curvature - steering.tan() / WHEELBASE];
            assert!(errors[0].abs() < 0.3 && errors[1].abs() < 0.012, "{backend}: {errors:?}");
        }
    }
}
