//! Each of Rapier's listed deviations, shown on Rapier alone at its defaults. When a new version
//! fixes one, its test fails.

use rapier3d::prelude::*;

const DT: f32 = 1.0 / 60.0;

fn world(gravity: f32) -> PhysicsWorld {
    PhysicsWorld { gravity: Vector::NEG_Y * gravity, ..Default::default() }
}

fn floored(gravity: f32) -> PhysicsWorld {
    let mut world = world(gravity);
    let floor = RigidBodyBuilder::fixed().translation(Vector::NEG_Y * 0.5);
    world.insert(floor, ColliderBuilder::cuboid(50.0, 0.5, 50.0));
    world
}

fn body(x: f32, y: f32) -> RigidBodyBuilder {
    RigidBodyBuilder::dynamic().translation(Vector::new(x, y, 0.0)).can_sleep(false)
}

fn cube() -> ColliderBuilder {
    ColliderBuilder::cuboid(0.5, 0.5, 0.5)
}

fn springy(collider: ColliderBuilder, restitution: f32) -> ColliderBuilder {
    collider.friction(0.0).restitution(restitution)
}

/// Joins `body` to the world at the origin.
fn pin(
    world: &mut PhysicsWorld,
    body: RigidBodyHandle,
    joint: impl Into<GenericJoint>,
) -> ImpulseJointHandle {
    let (ground, mut joint) = (world.insert_body(RigidBodyBuilder::fixed()), joint.into());
    joint.set_local_anchor2(-world.bodies[body].translation());
    world.insert_impulse_joint(ground, body, joint)
}

/// The greatest `measure` after any step of this many `seconds`.
fn peak(world: &mut PhysicsWorld, seconds: f32, measure: impl Fn(&PhysicsWorld) -> f32) -> f32 {
    let samples = (0..(seconds / DT).round() as usize).map(|_| {
        world.step();
        measure(world)
    });
    samples.fold(f32::MIN, f32::max)
}

fn run(world: &mut PhysicsWorld, seconds: f32) {
    peak(world, seconds, |_| 0.0);
}

#[track_caller]
fn assert_within(measured: f32, least: f32, most: f32) {
    assert!((least..=most).contains(&measured), "{measured} is not from {least} to {most}");
}

#[test]
fn a_ball_hardly_bounces_off_a_light_plate_on_the_floor() {
    let mut world = floored(9.81);
    world.insert(body(0.0, 0.1), springy(ColliderBuilder::cuboid(0.5, 0.1, 0.5), 0.6).mass(0.5));
    let ball = body(0.0, 0.71).linvel(Vector::NEG_Y * 6.0).gravity_scale(0.0);
    let (ball, _) = world.insert(ball, springy(ColliderBuilder::ball(0.2), 0.6).mass(5.0));
    run(&mut world, 0.25);
    assert_within(world.bodies[ball].linvel().y / 6.0, 0.0, 0.5);
}

/// With soft CCD, two cubes that fly a hair apart have no contact, and the rebound can be greater.
#[test]
fn a_heavy_cube_rebounds_from_a_light_one_on_the_floor() {
    let rebound = |mass: f32, soft_ccd: f32, gap: f32| {
        let mut world = floored(0.0);
        let [_, heavy] = [(0.1, 0.1, 1.0), (0.3, 0.50001, mass)].map(|(half, height, mass)| {
            let body =
                body(0.0, gap + height).linvel(Vector::NEG_Y * 2.0).soft_ccd_prediction(soft_ccd);
            world.insert(body, ColliderBuilder::cuboid(half, half, half).mass(mass)).0
        });
        run(&mut world, 0.5);
        world.bodies[heavy].linvel().length() / 2.0
    };
    let greatest = |mass, soft_ccd| {
        let gaps = (0..64_u8).map(|at| 0.5 + 0.001 * f32::from(at));
        gaps.map(|gap| rebound(mass, soft_ccd, gap)).fold(0.0, f32::max)
    };
    [3.0, 10.0, 50.0].into_iter().for_each(|mass| assert_within(greatest(mass, 0.0), 0.4, 0.7));
    assert_within(greatest(10.0, 1.0), 0.7, 1.0);
}

#[test]
fn a_ball_jumps_under_a_heavy_slab() {
    for (mass, restitution) in [(100.0, 0.0), (10.0, 0.5), (100.0, 0.5)] {
        let rough = |collider: ColliderBuilder| collider.friction(0.6).restitution(restitution);
        let mut world = floored(9.81);
        let (ball, _) = world.insert(body(0.0, 0.25), rough(ColliderBuilder::ball(0.25)).mass(1.0));
        let slab = body(0.0, 1.5).rotation(Vector::Z * 0.2).linvel(Vector::NEG_Y * 8.0);
        let slab = slab.locked_axes(LockedAxes::ROTATION_LOCKED | LockedAxes::TRANSLATION_LOCKED_X);
        world.insert(slab, rough(ColliderBuilder::cuboid(0.4, 0.2, 0.4)).mass(mass));
        let speed = peak(&mut world, 0.25, |world| world.bodies[ball].linvel().length());
        assert_within(speed, 0.5 + 4.0 * restitution, 20.0);
    }
}

#[test]
fn a_hinged_rod_bounces_too_little() {
    let mut world = world(0.0);
    let rod = body(0.5, 0.0).linvel(Vector::Y * 2.5).angvel(Vector::Z * 5.0);
    let (rod, _) = world.insert(rod, springy(ColliderBuilder::cuboid(0.5, 0.05, 0.05), 0.6));
    pin(&mut world, rod, RevoluteJointBuilder::new(Vector::Z));
    let post = Rotation::from_rotation_z(0.6) * Vector::new(0.5, 0.15, 0.0);
    let post = RigidBodyBuilder::fixed().translation(post);
    world.insert(post, springy(ColliderBuilder::ball(0.1), 0.6));
    run(&mut world, 0.3);
    assert_within(-world.bodies[rod].angvel().z / 5.0, 0.0, 0.55);
}

#[test]
fn a_joint_forgets_an_impact() {
    let mut world = world(0.0);
    let (lamp, _) = world.insert(body(0.0, -1.0).linvel(Vector::NEG_Y), cube());
    let joint = pin(&mut world, lamp, SphericalJointBuilder::new());
    world.step();
    assert_within(world.impulse_joints.get(joint).unwrap().impulses[1].abs(), 0.0, 0.01);
}

#[test]
fn a_tower_sinks() {
    let mut world = floored(9.81);
    let cubes = (0..20).map(|level| world.insert(body(0.0, level as f32 + 0.5), cube()).0);
    let top = Vec::from_iter(cubes)[19];
    run(&mut world, 5.0);
    assert_within(19.5 - world.bodies[top].translation().y, 0.09, 0.12);
}

#[test]
fn a_deck_of_cards_sinks_into_itself() {
    let (mut world, thickness) = (floored(9.81), 0.002);
    let cards = Vec::from_iter((0..52_u8).map(|layer| {
        let card = ColliderBuilder::cuboid(0.045, 0.5 * thickness, 0.03);
        world.insert(body(0.0, (f32::from(layer) + 0.5) * thickness), card).0
    }));
    run(&mut world, 1.0);
    let top = cards.iter().map(|&card| world.bodies[card].translation().y).fold(0.0, f32::max);
    assert_within(1.0 - top / (52.0 * thickness), 0.5, 1.0);
}

/// This is behind the rate of `same_carried`. The floor hardly moves, so rounding plays no part.
#[test]
fn a_hit_on_a_resting_cube_ends_otherwise_on_a_kinematic_floor() {
    let carrier = RigidBodyBuilder::kinematic_velocity_based().linvel(Vector::X * 1e-6);
    let spins = [RigidBodyBuilder::fixed(), carrier].map(|floor| {
        let mut world = world(9.81);
        world.insert(
            floor.translation(Vector::NEG_Y * 0.5),
            ColliderBuilder::cuboid(50.0, 0.5, 50.0),
        );
        let target = world.insert(body(0.0, 0.5), cube()).0;
        run(&mut world, 0.5);
        let striker = body(0.2, 1.5).linvel(Vector::new(2.0, -10.0, 0.0));
        world.insert(striker, ColliderBuilder::ball(0.5).density(20.0));
        run(&mut world, 2.0 * DT);
        world.bodies[target].angvel()
    });
    assert_within(spins[0].distance(spins[1]), 0.5, 20.0);
}

#[test]
fn a_light_cube_gives_way_under_a_heavy_one() {
    for (ratio, least) in [(100.0, 0.03), (1000.0, 0.2)] {
        let mut world = floored(9.81);
        world.insert(body(0.0, 0.5), cube());
        let (load, _) = world.insert(body(0.0, 1.5), cube().density(ratio));
        let sinking = peak(&mut world, 5.0, |world| 1.5 - world.bodies[load].translation().y);
        assert_within(sinking, least, 1.1);
    }
}

#[test]
fn a_row_of_balls_does_not_pass_a_hit_on() {
    let mut world = world(0.0);
    let balls = [-0.01, 1.0, 2.0, 3.0, 4.0].map(|x| {
        let ball = body(x, 0.0).linvel(if x < 0.0 { Vector::X * 2.0 } else { Vector::ZERO });
        world.insert(ball, springy(ColliderBuilder::ball(0.5), 1.0)).0
    });
    run(&mut world, 0.08);
    assert_within(world.bodies[balls[4]].linvel().x / 2.0, 0.0, 0.6);
}

#[test]
fn a_pendulum_loses_energy() {
    let mut world = world(9.81);
    let (bob, _) = world.insert(body(1.0, 0.0), ColliderBuilder::ball(0.1).mass(1.0));
    pin(&mut world, bob, SphericalJointBuilder::new());
    run(&mut world, 20.0);
    let bob = &world.bodies[bob];
    assert_within(-bob.kinetic_energy() / 9.81 - bob.translation().y, 0.33, 0.39);
}

#[test]
fn a_body_falls_too_far() {
    let mut world = world(9.81);
    let (cube, _) = world.insert(body(0.0, 0.0), cube());
    run(&mut world, 1.0);
    assert_within(-world.bodies[cube].translation().y, 4.92, 4.93);
}

#[test]
fn an_orbit_sinks() {
    let (mut world, speed) = (world(0.0), 40.0_f32.sqrt());
    let (moon, _) = world.insert(body(20.0, 0.0).linvel(Vector::Z * speed), cube());
    let radii = (0..(std::f32::consts::TAU * 20.0 / speed / DT) as usize).map(|_| {
        let body = &mut world.bodies[moon];
        let midway = body.translation() + body.linvel() * (0.5 * DT);
        body.reset_forces(false);
        body.add_force(midway * (-800.0 / midway.length().powi(3)), false);
        world.step();
        (world.bodies[moon].translation().length() - 20.0).abs()
    });
    assert_within(radii.fold(0.0, f32::max), 0.15, 0.18);
}

#[test]
fn a_slow_body_stands_still_40_km_out() {
    let mut world = world(0.0);
    let (cube, _) = world.insert(body(4e4, 0.0).linvel(Vector::X * 0.45), cube());
    run(&mut world, 1.0);
    assert_eq!(world.bodies[cube].translation().x, 4e4);
}
