//! A scene as each contender's users would build it.

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use physics_bench_scenes::{Body, DT, FRICTION, Scene, Solid, Staged};

type Stage = fn(&Scene) -> Box<dyn Game>;

pub const CONTENDERS: [(&str, Stage); 5] = [
    ("bare API", bare),
    ("Bevy alone", bevy_alone),
    ("this plugin", ours),
    ("avian3d", avian),
    ("bevy_rapier3d", rapier),
];

pub trait Game {
    /// One frame, with one step.
    fn frame(&mut self);

    /// Those of all the bodies.
    fn heights(&mut self) -> Vec<f32>;
}

impl Game for Staged {
    fn frame(&mut self) {
        use bevy_physics_api::prelude::*;
        self.world.step(DT).expect("the engine works");
    }

    fn heights(&mut self) -> Vec<f32> {
        use bevy_physics_api::prelude::*;
        self.world.bodies().map(|body| body.position().y).collect()
    }
}

impl Game for App {
    fn frame(&mut self) {
        self.update();
    }

    fn heights(&mut self) -> Vec<f32> {
        let mut transforms = self.world_mut().query::<&GlobalTransform>();
        transforms.iter(self.world()).map(|transform| transform.translation().y).collect()
    }
}

fn bare(scene: &Scene) -> Box<dyn Game> {
    Box::new(Staged::new("native", scene, 1).expect("the scene is sound"))
}

fn app<Marker>(physics: impl bevy::app::Plugins<Marker>) -> Box<App> {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin)).add_plugins(physics);
    let mut clock = Time::<Fixed>::from_seconds(DT.into());
    // Frames fall midway between steps, so that interpolation has work to do.
    clock.accumulate_overstep(clock.timestep() / 2);
    app.insert_resource(clock).insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    app.finish();
    app.cleanup();
    // No time passes in the first frame.
    app.update();
    Box::new(app)
}

fn transform(body: &Body) -> Transform {
    Transform::from_translation(body.position).with_rotation(body.rotation)
}

/// The scenes here have one solid on each body.
fn with_colliders<T: Clone>(
    scene: &Scene,
    make: impl FnMut(&Solid) -> T,
) -> impl Iterator<Item = (&Body, T)> {
    scene.with_shapes(make).into_iter().map(|(body, mut colliders)| (body, colliders.remove(0)))
}

fn bevy_alone(scene: &Scene) -> Box<dyn Game> {
    let mut app = app(());
    app.world_mut().spawn_batch(scene.bodies.iter().map(transform));
    app
}

fn ours(scene: &Scene) -> Box<dyn Game> {
    use bevy_physics_api::prelude::*;
    let mut app = app(PhysicsPlugin::new(WorldDef::default().sleeping(scene.sleeps())));
    for (body, collider) in with_colliders(scene, |solid| Collider::from(solid.shape())) {
        let kind = if body.fixed { RigidBody::Static } else { RigidBody::Dynamic };
        let surface = (ColliderDensity(body.density), Friction(FRICTION));
        let mut entity = app.world_mut().spawn((kind, collider, surface, transform(body)));
        if !body.can_sleep {
            entity.insert(SleepingDisabled);
        }
    }
    app
}

fn avian(scene: &Scene) -> Box<dyn Game> {
    use avian3d::prelude::*;
    let collider = |solid: &Solid| match *solid {
        Solid::Sphere { radius } => Collider::sphere(radius),
        Solid::Cuboid { size } => Collider::cuboid(size.x, size.y, size.z),
        Solid::Capsule { radius, straight_length } => Collider::capsule(radius, straight_length),
        Solid::Hull(ref points) => Collider::convex_hull(points).expect("the hull is sound"),
        Solid::Mesh { ref vertices, ref triangles } => {
            Collider::trimesh(vertices.to_vec(), triangles.to_vec())
        }
    };
    let mut app = app(PhysicsPlugins::default());
    for (body, collider) in with_colliders(scene, collider) {
        let kind = if body.fixed { RigidBody::Static } else { RigidBody::Dynamic };
        let surface = (ColliderDensity(body.density), Friction::new(FRICTION));
        let mut entity = app.world_mut().spawn((kind, collider, surface, transform(body)));
        if !body.can_sleep {
            entity.insert(SleepingDisabled);
        }
    }
    app
}

fn rapier(scene: &Scene) -> Box<dyn Game> {
    use bevy_rapier3d::prelude::*;
    let collider = |solid: &Solid| match *solid {
        Solid::Sphere { radius } => Collider::ball(radius),
        Solid::Cuboid { size } => Collider::cuboid(0.5 * size.x, 0.5 * size.y, 0.5 * size.z),
        Solid::Capsule { radius, straight_length } => {
            Collider::capsule_y(0.5 * straight_length, radius)
        }
        Solid::Hull(ref points) => Collider::convex_hull(points).expect("the hull is sound"),
        Solid::Mesh { ref vertices, ref triangles } => {
            Collider::trimesh(vertices.to_vec(), triangles.to_vec()).expect("the mesh is sound")
        }
    };
    let mut app = app(RapierPhysicsPlugin::<NoUserData>::default());
    app.insert_resource(TimestepMode::Fixed { dt: DT, substeps: 1 });
    for (body, collider) in with_colliders(scene, collider) {
        let kind = if body.fixed { RigidBody::Fixed } else { RigidBody::Dynamic };
        let surface = (ColliderMassProperties::Density(body.density), Friction::new(FRICTION));
        let mut entity = app.world_mut().spawn((kind, collider, surface, transform(body)));
        if !body.can_sleep {
            entity.insert(Sleeping::disabled());
        }
    }
    app
}
