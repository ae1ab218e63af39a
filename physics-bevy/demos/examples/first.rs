//! A cube falls on a floor.

use bevy::prelude::*;
use bevy_physics_api::prelude::*;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, PhysicsPlugin::default(), PhysicsDebugPlugin))
        .add_systems(Startup, setup)
        .run();
}

fn setup(mut commands: Commands) {
    commands.spawn((RigidBody::Static, Collider::cuboid(8.0, 0.2, 8.0)));
    commands.spawn((
        RigidBody::Dynamic,
        Collider::cuboid(1.0, 1.0, 1.0),
        AngularVelocity(Vec3::new(2.5, 3.5, 1.5)),
        Transform::from_xyz(0.0, 4.0, 0.0),
    ));
    let eye = Transform::from_xyz(-3.0, 4.0, 9.0).looking_at(Vec3::Y, Vec3::Y);
    commands.spawn((Camera3d::default(), eye));
}
