//! Faults of Rapier's that the adapter works around, and that no conformance scenario meets.

use physics_backend_rapier::RapierBackend;
use physics_core::glam::Vec3;
use physics_core::{
    Backend, BodyIndex, BodyKind, BodySpec, BodyState, ColliderIndex, ColliderSpec, Motion, Report,
    Settings, Shape, Step, Velocity,
};

const DT: f32 = 1.0 / 60.0;
const GRAVITY: Vec3 = Vec3::new(0.0, -9.81, 0.0);

struct Rig {
    backend: RapierBackend,
    count: u32,
}

impl Rig {
    fn new() -> Self {
        Self { backend: RapierBackend::new(&Settings::default()).unwrap(), count: 0 }
    }

    /// A floor of this `kind`, and cubes that have fallen asleep on it at these places along X.
    fn asleep_on<const N: usize>(kind: BodyKind, places: [f32; N]) -> (Self, [BodyIndex; N]) {
        let mut rig = Self::new();
        rig.add(kind, Vec3::new(20.0, 1.0, 20.0), -0.5 * Vec3::Y);
        let cubes = places.map(|x| rig.add(BodyKind::Dynamic, Vec3::ONE, Vec3::new(x, 0.5, 0.0)));
        (0..60).for_each(|_| drop(rig.step(DT, GRAVITY)));
        assert_eq!(rig.step(DT, GRAVITY), []);
        (rig, cubes)
    }

    fn add(&mut self, kind: BodyKind, size: Vec3, position: Vec3) -> BodyIndex {
        let (body, mut spec) = (BodyIndex(self.count), BodySpec::default());
        (spec.kind, spec.bounding_radius) = (kind, 0.5 * size.length());
        let state = BodyState { pose: position.into(), ..BodyState::default() };
        self.backend.insert_body(body, &spec, &state);
        let collider = ColliderSpec::new(body, Shape::cuboid(size));
        self.backend.insert_collider(ColliderIndex(self.count), &collider);
        self.count += 1;
        body
    }

    fn step(&mut self, dt: f32, gravity: Vec3) -> Vec<Motion> {
        let mut report = Report::default();
        self.backend.step(&Step::new(dt, gravity, &[]), &mut report).unwrap();
        report.motions
    }
}

#[test]
fn a_sleeper_takes_a_hit_with_the_ground_under_it() {
    let (mut rig, [cube]) = Rig::asleep_on(BodyKind::Fixed, [0.0]);
    let weight = rig.add(BodyKind::Dynamic, Vec3::ONE, Vec3::Y * 3.0);
    rig.backend.set_velocity(weight, Velocity { linear: Vec3::Y * -10.0, ..Velocity::ZERO });
    let motions = (0..20).flat_map(|_| rig.step(DT, GRAVITY));
    let heights =
        motions.filter(|motion| motion.body == cube).map(|cube| cube.state.pose.position.y);
    let lowest = heights.reduce(f32::min).unwrap();
    assert!(lowest > 0.48, "{lowest}");
}

#[test]
fn a_still_kinematic_floor_joins_no_islands() {
    let (mut rig, [cube, _]) = Rig::asleep_on(BodyKind::Kinematic, [-3.0, 3.0]);
    rig.backend.wake(cube);
    let awake: Vec<_> = rig.step(DT, GRAVITY).iter().map(|motion| motion.body).collect();
    assert_eq!(awake, [cube]);
}

#[test]
fn a_thrown_body_stays_awake_in_a_long_step() {
    let mut rig = Rig::new();
    let cube = rig.add(BodyKind::Dynamic, Vec3::ONE, Vec3::ZERO);
    rig.backend.set_velocity(cube, Velocity { linear: Vec3::X, ..Velocity::ZERO });
    let motion = rig.step(1.0, Vec3::ZERO)[0];
    assert!(!motion.asleep && motion.state.pose.position.abs_diff_eq(Vec3::X, 1e-5), "{motion:?}");
}
