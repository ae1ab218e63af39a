//! A headless app, and what all the tests import.

use std::time::Duration;

pub use bevy_app::prelude::*;
use bevy_asset::{AssetApp, AssetPlugin};
pub use bevy_ecs::prelude::*;
pub use bevy_math::{Dir3, Quat, Vec3};
pub use bevy_physics_api::prelude::*;
use bevy_time::{Fixed, Time, TimePlugin, TimeUpdateStrategy};
pub use bevy_transform::prelude::*;
use physics_api::{AnyWorld, BodyRef};

/// Bevy's default tick, which is exact in binary.
pub const DT: f32 = 1.0 / 64.0;
pub const GRAVITY: f32 = 9.81;

pub struct Game(pub App);

/// Runs `test` on each backend, with one step in each frame and no interpolation.
pub fn on_each_backend(test: impl Fn(Game)) {
    for backend in AnyWorld::BACKENDS {
        println!("on {backend}");
        test(Game::new(plugin(backend).without_interpolation()));
    }
}

pub fn plugin(backend: &str) -> PhysicsPlugin {
    PhysicsPlugin::new(WorldDef::default().backend(backend))
}

impl Game {
    pub fn new(plugin: PhysicsPlugin) -> Self {
        let (mut app, pools) = (App::new(), TaskPoolOptions::with_num_threads(4));
        app.add_plugins((TaskPoolPlugin { task_pool_options: pools }, TimePlugin, TransformPlugin))
            .add_plugins((AssetPlugin::default(), plugin))
            .init_asset::<bevy_mesh::Mesh>();
        let mut game = Self(app);
        game.record::<PhysicsError>();
        game.set_ticks_per_frame(1.0);
        // No time passes in the first frame.
        game.run(1);
        game
    }

    pub fn set_ticks_per_frame(&mut self, ticks: f32) {
        let frame = Duration::from_secs_f32(ticks * DT);
        assert_eq!(self.0.world().resource::<Time<Fixed>>().timestep().as_secs_f32(), DT);
        self.0.insert_resource(TimeUpdateStrategy::ManualDuration(frame));
    }

    pub fn run(&mut self, frames: usize) {
        (0..frames).for_each(|_| self.0.update());
    }

    pub fn ecs(&mut self) -> &mut World {
        self.0.world_mut()
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.ecs().spawn(bundle).id()
    }

    /// A floor whose top is at y = 0.
    pub fn floor(&mut self) -> Entity {
        self.spawn((Collider::cuboid(100.0, 1.0, 100.0), at(0.0, -0.5, 0.0)))
    }

    /// Moves the `Transform` of `entity` in each tick.
    pub fn drive(&mut self, entity: Entity, velocity: Vec3) {
        self.0.add_systems(FixedUpdate, move |mut all: Query<&mut Transform>| {
            all.get_mut(entity).unwrap().translation += velocity * DT;
        });
    }

    pub fn weightless(mut self) -> Self {
        self.0.insert_resource(Gravity(Vec3::ZERO));
        self
    }

    pub fn entity(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.ecs().entity_mut(entity)
    }

    pub fn get<C: Component>(&self, entity: Entity) -> &C {
        self.0.world().get(entity).unwrap()
    }

    pub fn transform(&mut self, entity: Entity) -> Mut<'_, Transform> {
        self.ecs().get_mut(entity).unwrap()
    }

    /// Where Bevy would draw it.
    pub fn position(&self, entity: Entity) -> Vec3 {
        self.get::<GlobalTransform>(entity).translation()
    }

    pub fn physics(&self) -> &PhysicsWorld {
        self.0.world().resource()
    }

    pub fn physics_mut(&mut self) -> Mut<'_, PhysicsWorld> {
        self.ecs().resource_mut()
    }

    pub fn clock(&mut self) -> Mut<'_, Time<Physics>> {
        self.ecs().resource_mut()
    }

    pub fn body(&self, entity: Entity) -> BodyRef<'_> {
        self.physics().body(entity).unwrap()
    }

    pub fn hash(&self) -> u64 {
        self.physics().world().state_hash()
    }

    /// Keeps the messages of this type from now on, for [`take`](Self::take).
    pub fn record<M: Message + Clone>(&mut self) {
        let keep = |mut messages: MessageReader<M>, mut kept: ResMut<Recorded<M>>| {
            kept.0.extend(messages.read().cloned());
        };
        self.0.insert_resource(Recorded::<M>(Vec::new())).add_systems(Last, keep);
    }

    pub fn take<M: Message>(&mut self) -> Vec<M> {
        std::mem::take(&mut self.ecs().resource_mut::<Recorded<M>>().0)
    }
}

/// No test may leave a refusal unread.
impl Drop for Game {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            assert_eq!(self.take::<PhysicsError>(), []);
        }
    }
}

#[derive(Resource)]
struct Recorded<M: Message>(Vec<M>);

pub fn at(x: f32, y: f32, z: f32) -> Transform {
    Transform::from_xyz(x, y, z)
}

/// It has a side of 1 m, and so weighs 1000 kg.
pub fn cube() -> Collider {
    Collider::cuboid(1.0, 1.0, 1.0)
}

pub fn dynamic_cube(transform: Transform) -> impl Bundle {
    (RigidBody::Dynamic, cube(), transform)
}

#[track_caller]
pub fn assert_near(found: Vec3, expected: Vec3, tolerance: f32) {
    assert!(found.abs_diff_eq(expected, tolerance), "{found} is not {expected} ± {tolerance}");
}

#[track_caller]
pub fn assert_close(found: f32, expected: f32, tolerance: f32) {
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected} ± {tolerance}");
}
