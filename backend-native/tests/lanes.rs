//! What the conformance suite cannot see from outside: the same bits at every lane width.

use fearless_simd::Level;
use glam::{Quat, Vec3};
use physics_backend_native::NativeBackend;
use physics_core::JointAxis::{AboutX, AboutY, AboutZ, Distance, Swing, X, Y, Z};
use physics_core::{
    Backend, BodyIndex, BodyKind, BodySpec, BodyState, ColliderIndex, ColliderSpec, Freedom,
    Freedoms, JointIndex, JointSpec, Limits, LockedAxes, MassDistribution, Motor, Pair, Pose,
    Report, Settings, Shape, Spring, Step, Velocity,
};

/// Every instruction set that this processor has.
fn levels() -> Vec<Level> {
    let mut levels = vec![Level::baseline(), Level::new()];
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    levels.extend(Level::new().as_avx2().map(Level::Avx2));
    levels
}

fn add(engine: &mut NativeBackend, index: u32, kind: BodyKind, shape: Shape, position: Vec3) {
    let mut spec = BodySpec::default();
    spec.kind = kind;
    spec.mass = MassDistribution::of(&shape, &Pose::IDENTITY, 1000.0).properties(None);
    spec.bounding_radius = shape.geometry().reach_from(Vec3::ZERO);
    if index % 29 == 28 {
        spec.locked_axes = LockedAxes::TRANSLATION_Z;
    }
    spec.dominance = -i8::from(index % 31 == 30);
    let spin = if kind == BodyKind::Fixed { Vec3::ZERO } else { Vec3::Y * 0.3 };
    let state = BodyState {
        pose: Pose::new(position, Quat::IDENTITY),
        velocity: Velocity { linear: Vec3::ZERO, angular: spin },
    };
    engine.insert_body(BodyIndex(index), &spec, &state);
    let mut collider = ColliderSpec::new(BodyIndex(index), shape);
    collider.material.restitution = if index.is_multiple_of(7) { 0.8 } else { 0.0 };
    collider.material.rolling_resistance = if index.is_multiple_of(11) { 0.1 } else { 0.0 };
    collider.material.surface_velocity = Vec3::X * f32::from(index.is_multiple_of(17));
    collider.material.static_friction = index.is_multiple_of(13).then_some(0.9);
    collider.material.softness = (index % 19 == 18).then_some(Spring::frequency(8.0, 0.5));
    if index % 23 == 22 {
        collider.material = collider.material.axial_friction(Vec3::X, 0.1);
    }
    engine.insert_collider(ColliderIndex(index), &collider);
}

/// Joints with every part, in numbers that differ from one to the next.
fn freedoms(n: u32) -> Freedoms {
    let (range, spring) = (0.1 + 0.0003 * n as f32, Spring::new(5e3 + n as f32, 100.0));
    let limited = Freedom::between(-range, range);
    let driven = limited.motor(Motor::velocity(2.0, 500.0));
    let cone = Freedom::between(0.0, range);
    let soft = Freedom::FREE.limits(Limits::new(0.0, 0.01).soft(spring));
    let (locks, others): (&[_], &[_]) = match n / 4 % 7 {
        0 => (&[X, Y, Z], &[]),
        1 => (&[X, Y, Z, AboutY, AboutZ], &[(AboutX, driven)]),
        2 => (&[X, Y, Z, AboutX, AboutY, AboutZ], &[]),
        3 => (&[X, Y, Z], &[(Swing, cone), (AboutX, limited.friction(5.0))]),
        4 => (&[Y, Z, AboutX, AboutY, AboutZ], &[(X, driven.friction(50.0))]),
        5 => (&[X, Z, AboutZ], &[(Y, limited.spring(0.0, spring)), (AboutY, driven)]),
        _ => (&[], &[(Distance, soft)]),
    };
    let mut freedoms = Freedoms::locking(locks);
    others.iter().for_each(|&(axis, freedom)| freedoms[axis] = freedom);
    freedoms
}

/// The bits of every motion and event of a heap of all shapes and joints, which falls onto a tray
/// that runs out of colours, on a turning platform.
fn history(level: Level, threads: usize) -> Vec<u32> {
    let mut settings = Settings::default();
    // What is crushed in the heap would ask for hundreds of substeps.
    (settings.threads, settings.max_substeps) = (threads, 12);
    let mut engine = NativeBackend::at_level(&settings, level).unwrap();
    add(&mut engine, 0, BodyKind::Fixed, Shape::cuboid(Vec3::new(90.0, 1.0, 90.0)), Vec3::Y * -1.5);
    add(
        &mut engine,
        1,
        BodyKind::Kinematic,
        Shape::cuboid(Vec3::new(14.0, 0.5, 14.0)),
        Vec3::Y * -0.75,
    );
    add(
        &mut engine,
        2,
        BodyKind::Dynamic,
        Shape::cuboid(Vec3::new(12.0, 0.5, 12.0)),
        Vec3::Y * -0.25,
    );
    let ridges = Vec::from_iter((0..81).map(|n| (n % 2) as f32));
    let ground = Shape::heightfield(9, 9, ridges, Vec3::new(4.0, 0.2, 4.0)).unwrap();
    add(&mut engine, 903, BodyKind::Fixed, ground, Vec3::Y * 0.01);
    let tips = [Vec3::X, Vec3::Y, Vec3::Z, Vec3::splat(-0.6), Vec3::NEG_Y];
    let rock = Shape::convex_hull(tips.map(|tip| tip * 0.45)).unwrap();
    for n in 0..900 {
        let shapes = [
            Shape::sphere(0.45),
            Shape::cuboid(Vec3::new(0.9, 0.7, 0.8)),
            Shape::capsule(0.3, 0.4),
            Shape::cylinder(0.4, 0.7),
            rock.clone(),
        ];
        let cell =
            Vec3::new((n % 13) as f32 - 6.0, (n / 169) as f32 + 0.55, (n / 13 % 13) as f32 - 6.0);
        add(
            &mut engine,
            n + 3,
            BodyKind::Dynamic,
            shapes[n as usize % 5].clone(),
            cell * 1.01 + 0.004 * (n % 11) as f32,
        );
        if n % 13 % 4 == 1 {
            let mut joint = JointSpec::default();
            joint.freedoms = freedoms(n);
            joint.bodies = [Some(BodyIndex(n + 2)), Some(BodyIndex(n + 3))];
            joint.frames = [(Vec3::X * 0.5).into(), (Vec3::X * -0.5).into()];
            engine.insert_joint(JointIndex(n), &joint);
        }
    }

    let (mut bits, mut report, mut on_tray) = (Vec::new(), Report::default(), 0);
    for _ in 0..30 {
        report.clear();
        engine.step(&Step::new(1.0 / 60.0, Vec3::Y * -9.81, &[]), &mut report).unwrap();
        for motion in &report.motions {
            let BodyState { pose, velocity } = motion.state;
            assert!(motion.state.is_finite());
            bits.extend(
                [pose.position, pose.rotation.xyz(), velocity.linear, velocity.angular]
                    .iter()
                    .flat_map(|part| part.to_array().map(f32::to_bits)),
            );
        }
        let count = |pairs: &[Pair]| {
            pairs.iter().filter(|it| [it.first(), it.second()].contains(&ColliderIndex(2))).count()
        };
        on_tray = on_tray + count(&report.began) - count(&report.ended);
        let mut points = Vec::new();
        report.began.iter().for_each(|&pair| engine.contact_points(pair, &mut points));
        bits.extend(points.iter().flat_map(|point| point.force.to_array().map(f32::to_bits)));
        bits.extend(
            report
                .began
                .iter()
                .chain(&report.ended)
                .flat_map(|pair| [pair.first().0, pair.second().0]),
        );
    }
    assert!(on_tray > 64);
    bits
}

#[test]
fn results_depend_on_neither_the_lane_width_nor_the_thread_count() {
    let expected = history(Level::baseline(), 1);
    for (level, threads) in levels().into_iter().zip([3, 2, 4]) {
        assert!(history(level, threads) == expected, "{level:?} on {threads} threads");
    }
}
