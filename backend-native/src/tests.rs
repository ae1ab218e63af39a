//! What cannot be seen from outside the crate.

use fearless_simd::Level;

use crate::simd::Real;

/// Every instruction set that this processor has.
pub fn levels() -> Vec<Level> {
    let mut levels = vec![Level::fallback(), Level::baseline(), Level::new()];
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    levels.extend(Level::new().as_avx2().map(Level::Avx2));
    levels
}

#[test]
fn the_arctangent_in_lanes_is_right_all_round() {
    let Level::Fallback(simd) = Level::fallback() else { unreachable!() };
    for angle in (-314..=314).map(|step| step as f32 * 0.01) {
        let [y, x] = [angle.sin(), angle.cos()].map(|part| Real::splat(simd, 3.0 * part));
        assert!((y.atan2(x).lane(0) - angle).abs() < 5e-7, "{angle}");
    }
}

#[cfg(feature = "serde")]
#[test]
fn a_state_in_which_threads_would_share_something_is_refused() {
    use glam::Vec3;
    use physics_core::{
        Backend, BodyIndex, BodyKind, BodySpec, BodyState, ColliderIndex, ColliderSpec, LinkId,
        MassDistribution, Pose, Report, Settings, Shape, Step, Velocity,
    };

    use crate::NativeBackend;
    use crate::world::{ManifoldId, World};

    let blank = || NativeBackend::new(&Settings::default()).unwrap();
    let mut engine = blank();
    for index in 0..4 {
        let (cube, mut spec) = (Shape::cuboid(Vec3::ONE), BodySpec::default());
        spec.kind = if index == 0 { BodyKind::Fixed } else { BodyKind::Dynamic };
        spec.mass = MassDistribution::of(&cube, &Pose::IDENTITY, 1000.0).properties(None);
        spec.bounding_radius = cube.geometry().reach_from(Vec3::ZERO);
        let velocity = Velocity { linear: Vec3::ZERO, angular: Vec3::ZERO };
        let state = BodyState { pose: (Vec3::Y * index as f32).into(), velocity };
        engine.insert_body(BodyIndex(index), &spec, &state);
        engine.insert_collider(ColliderIndex(index), &ColliderSpec::new(BodyIndex(index), cube));
    }
    engine.step(&Step::new(0.01, Vec3::NEG_Y, &[]), &mut Report::default()).unwrap();
    let import = |forge: fn(&mut World)| {
        let mut forged = engine.clone();
        forge(&mut forged.world);
        blank().import(&forged.export().unwrap())
    };
    assert_eq!(import(|_| {}), Ok(()));
    let forgeries: [fn(&mut World); 6] = [
        |world| world.bodies.all[BodyIndex(1)].colliders.push(ColliderIndex(2)),
        |world| world.pairs.active.push(world.pairs.active[0]),
        |world| world.manifolds.all[ManifoldId(0)].next = Some(ManifoldId(1)),
        |world| world.manifolds.all[ManifoldId(0)].next = Some(ManifoldId(0)),
        |world| world.graph.islands.payload_mut(LinkId(2)).colour = 0,
        |world| _ = world.proxies.trees.fixed.insert(&Default::default(), ColliderIndex(1)),
    ];
    for (number, forge) in forgeries.into_iter().enumerate() {
        assert!(import(forge).is_err(), "{number}");
    }
}
