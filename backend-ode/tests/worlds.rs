//! What ODE gets wrong by itself: many worlds in a process, extreme bodies, chains of hits and seams.

use std::thread;

use physics_backend_ode::OdeBackend;
use physics_core::glam::Vec3;
use physics_core::{
    Backend, BodyIndex, BodyKind, BodySpec, BodyState, ColliderIndex, ColliderSpec, Load, Material,
    Motion, Pose, Report, Settings, Shape, Step, Velocity, math,
};

const DT: f32 = 1.0 / 60.0;
const GRAVITY: Vec3 = Vec3::new(0.0, -9.81, 0.0);

struct Scene {
    backend: OdeBackend,
    count: u32,
}

impl Scene {
    /// A floor whose top is at zero.
    fn new() -> Self {
        let mut settings = Settings::default();
        settings.sleeping = false;
        let mut scene = Self { backend: OdeBackend::new(&settings).unwrap(), count: 0 };
        let floor = Shape::cuboid(Vec3::new(40.0, 1.0, 40.0));
        scene.add(BodyKind::Fixed, floor, 1.0, Pose::from(Vec3::Y * -0.5));
        scene
    }

    /// Adds a body with the inertia of a 1 m cube.
    fn add(&mut self, kind: BodyKind, shape: Shape, mass: f32, pose: Pose) -> BodyIndex {
        let mut spec = BodySpec::default();
        (spec.kind, spec.mass.mass) = (kind, mass);
        spec.mass.principal_inertia = Vec3::splat(mass / 6.0);
        let body = BodyIndex(self.count);
        self.backend.insert_body(body, &spec, &BodyState { pose, ..BodyState::default() });
        self.backend.insert_collider(ColliderIndex(self.count), &ColliderSpec::new(body, shape));
        self.count += 1;
        body
    }

    fn add_cube(&mut self, mass: f32, position: Vec3) -> BodyIndex {
        self.add(BodyKind::Dynamic, Shape::cuboid(Vec3::ONE), mass, position.into())
    }

    /// Takes the friction from every collider, and gives it `restitution`.
    fn polish(&mut self, restitution: f32) {
        let material = Material::default().friction(0.0).restitution(restitution);
        (0..self.count).for_each(|index| self.backend.set_material(ColliderIndex(index), material));
    }

    fn launch(&mut self, body: BodyIndex, linear: Vec3) {
        self.backend.set_velocity(body, Velocity { linear, angular: Vec3::ZERO });
    }

    /// The motions of the last of `steps`, in the order of the bodies.
    fn run(&mut self, steps: u32, loads: &[Load]) -> Vec<Motion> {
        let mut report = Report::default();
        for _ in 0..steps {
            report.clear();
            self.backend.step(&Step::new(DT, GRAVITY, loads), &mut report).unwrap();
        }
        report.motions.sort_by_key(|motion| motion.body);
        report.motions
    }
}

/// A heap that falls chaotically, so that a difference of one bit would show.
fn heap() -> Scene {
    let shapes = [Shape::cuboid(Vec3::ONE), Shape::sphere(0.5), Shape::capsule(0.3, 0.6)];
    let mut scene = Scene::new();
    for (level, shape) in shapes.into_iter().cycle().take(9).enumerate() {
        let level = level as f32;
        let position = Vec3::new(0.1 * (level % 2.0), 1.0 + 1.5 * level, 0.07 * (level % 3.0));
        let pose = Pose::new(position, math::rotation(Vec3::new(0.3, 0.2, 0.1) * level));
        scene.add(BodyKind::Dynamic, shape, 10.0, pose);
    }
    scene
}

#[test]
fn many_worlds_on_many_threads_give_the_same_bits() {
    let alone = heap().run(120, &[]);
    assert!(alone.iter().all(|motion| (0.2..5.0).contains(&motion.state.pose.position.y)));
    thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| (0..3).for_each(|_| assert_eq!(heap().run(120, &[]), alone)));
        }
    });
}

#[test]
fn a_world_may_move_from_thread_to_thread() {
    let mut scene = thread::spawn(heap).join().unwrap();
    thread::scope(|scope| scope.spawn(|| scene.run(60, &[])).join().unwrap());
    assert_eq!(scene.run(60, &[]), heap().run(120, &[]));
}

#[test]
fn stacks_stand_at_every_scale_of_mass() {
    for mass in [1e-7, 1.0, 1e12] {
        let mut scene = Scene::new();
        let heights = [0.5, 1.5, 2.5];
        for height in heights {
            scene.add_cube(mass, Vec3::Y * height);
        }
        for (motion, height) in scene.run(120, &[]).iter().zip(heights) {
            let position = motion.state.pose.position;
            assert!(position.abs_diff_eq(Vec3::Y * height, 0.005), "{mass} kg at {position}");
        }
    }
}

#[test]
fn a_body_that_runs_away_is_reported_and_the_rest_carry_on() {
    let mut scene = Scene::new();
    let wild = scene.add_cube(1e-7, Vec3::new(5.0, 0.5, 0.0));
    scene.add_cube(1.0, Vec3::Y * 0.5);
    let load = Load::new(wild, Vec3::Y * 1e18, Vec3::splat(1e18));
    let motions = scene.run(2, &[load]);
    assert!(!motions[0].state.is_finite() || motions[0].state.velocity.linear.y > 1e5);
    assert!(motions[1].state.pose.position.abs_diff_eq(Vec3::Y * 0.5, 0.001));
}

#[test]
fn a_hit_passes_through_a_row_of_elastic_balls() {
    let mut scene = Scene::new();
    let balls = [-1.0, 1.0, 2.0, 3.0, 4.0].map(|x| {
        scene.add(BodyKind::Dynamic, Shape::sphere(0.5), 1.0, Vec3::new(x, 0.5, 0.0).into())
    });
    scene.polish(1.0);
    scene.launch(balls[0], Vec3::X * 2.0);
    for (motion, expected) in scene.run(60, &[]).iter().zip([0.0, 0.0, 0.0, 0.0, 2.0]) {
        let speed = motion.state.velocity.linear.x;
        assert!((speed - expected).abs() < 0.01, "{speed} m/s, not {expected}");
    }
}

#[test]
fn the_seams_of_a_tiled_floor_slow_nothing() {
    for shape in [Shape::cuboid(Vec3::ONE), Shape::sphere(0.5)] {
        for speed in [1.0, 8.0] {
            let mut scene = Scene::new();
            for x in 0..10 {
                let tile = Vec3::new(x as f32, 0.5, 0.0);
                scene.add(BodyKind::Fixed, Shape::cuboid(Vec3::ONE), 1.0, tile.into());
            }
            let puck = scene.add(BodyKind::Dynamic, shape.clone(), 1.0, (Vec3::Y * 1.5).into());
            scene.polish(0.0);
            scene.launch(puck, Vec3::X * speed);
            let velocity = scene.run(60, &[])[0].state.velocity.linear;
            assert!(velocity.abs_diff_eq(Vec3::X * speed, 0.01), "{shape:?}: {velocity}");
        }
    }
}
