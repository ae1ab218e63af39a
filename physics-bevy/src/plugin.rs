//! The plugin, and its system sets.

use std::sync::Arc;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy_time::Time;
use physics_api::{AnyWorld, World as _, WorldDef};

use crate::components::*;
use crate::interpolation::{self, Interpolation};
use crate::{
    Gravity, Physics, PhysicsError, PhysicsWorld, TaskPoolExecutor, events, origin, step, sync,
    write_back,
};

/// Simulates the entities that have physics components. It needs Bevy's `TimePlugin`.
///
/// # Panics
///
/// When it is added, if its engine is not built in or its [`WorldDef`] is invalid.
#[derive(Clone, Debug)]
#[must_use]
pub struct PhysicsPlugin {
    def: WorldDef,
    schedule: InternedScheduleLabel,
    interpolates: bool,
}

impl Default for PhysicsPlugin {
    fn default() -> Self {
        Self::new(WorldDef::default())
    }
}

impl PhysicsPlugin {
    /// With the engine and the settings of `def`. It steps on Bevy's task pool, unless `def` asks
    /// for more than one thread of the world's own.
    pub fn new(def: WorldDef) -> Self {
        Self { def, schedule: FixedPostUpdate.intern(), interpolates: true }
    }

    /// Steps in `schedule` in place of `FixedPostUpdate`. Unless that is one of Bevy's fixed
    /// schedules, a step lasts the `Time` that has passed there.
    pub fn in_schedule(self, schedule: impl ScheduleLabel) -> Self {
        Self { schedule: schedule.intern(), ..self }
    }

    /// Leaves each `Transform` at the pose of the last step.
    pub fn without_interpolation(self) -> Self {
        Self { interpolates: false, ..self }
    }
}

/// The plugin's systems. The first three run in this order in its schedule.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PhysicsSystems {
    /// Tells the world what has changed in the components.
    Prepare,
    /// Takes a step.
    StepSimulation,
    /// Writes poses and velocities to the components, and sends the events.
    Writeback,
    /// Interpolates `Transform`s. It runs once in a frame, in `RunFixedMainLoop` after the loop.
    Interpolate,
}

impl Plugin for PhysicsPlugin {
    fn build(&self, app: &mut App) {
        let mut world = AnyWorld::new(self.def.clone())
            .unwrap_or_else(|error| panic!("the physics world cannot be made: {error}"));
        if self.def.threads == 1 {
            world.set_executor(Some(Arc::new(TaskPoolExecutor)));
        }
        let ecs = app.world_mut();
        ecs.get_resource_or_insert_with(|| Gravity(world.gravity()));
        let interpolation = Interpolation::new(ecs, self.interpolates);
        sync::start_watching(ecs);
        app.insert_resource(PhysicsWorld::new(world))
            .insert_resource(interpolation)
            .insert_resource(step::Pace::of(self.schedule))
            .init_resource::<write_back::Queries>()
            .init_resource::<Time<Physics>>()
            .add_message::<PhysicsError>();
        events::register(app);
        register_types(app);
        #[cfg(feature = "mesh")]
        crate::constructors::register(app);

        use PhysicsSystems::*;
        use RunFixedMainLoopSystems::{AfterFixedMainLoop, BeforeFixedMainLoop, FixedMainLoop};
        app.configure_sets(self.schedule, (Prepare, StepSimulation, Writeback).chain())
            .configure_sets(
                self.schedule,
                Writeback.before(bevy_transform::TransformSystems::Propagate),
            )
            .add_systems(
                PostUpdate,
                origin::follow.after(Writeback).before(bevy_transform::TransformSystems::Propagate),
            )
            .add_systems(self.schedule, sync::prepare.in_set(Prepare))
            .add_systems(self.schedule, step::step.in_set(StepSimulation))
            .add_systems(self.schedule, write_back::write_back.in_set(Writeback))
            .add_systems(
                RunFixedMainLoop,
                interpolation::before_fixed_loop.after(BeforeFixedMainLoop).before(FixedMainLoop),
            )
            .add_systems(
                RunFixedMainLoop,
                interpolation::after_fixed_loop
                    .in_set(Interpolate)
                    .after(FixedMainLoop)
                    .before(AfterFixedMainLoop),
            );
    }
}

/// For games that do without Bevy's automatic registration.
fn register_types(app: &mut App) {
    macro_rules! register {
        ($($type:ty),*) => { $(app.register_type::<$type>();)* };
    }
    register!(Gravity, Time<Physics>);
    register!(RigidBody, BodyTemplate, LinearVelocity, AngularVelocity);
    register!(LinearDamping, AngularDamping, GravityScale, LockedAxes);
    register!(Mass, CenterOfMass, AngularInertia, ConstantForce, ConstantTorque);
    register!(Bullet, SleepingDisabled, RigidBodyDisabled, NoTransformInterpolation);
    register!(Collider, ColliderDensity, CollisionLayers, ColliderDisabled, Sensor);
    register!(PhysicsMaterial, Friction, Restitution, HitThreshold);
    register!(Joint, JointBroken, JointDisabled);
    register!(CharacterController, CharacterInput, Vehicle, VehicleControls, Wheel);
}
