//! Falling boxes. Space blows them up, P pauses, N takes one step, and E switches the engine.

use bevy::prelude::*;
use bevy_physics_api::physics_api::{AnyWorld, Explosion};
use bevy_physics_api::prelude::*;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, PhysicsPlugin::default()))
        .add_systems(Startup, setup)
        .add_systems(Update, control)
        .run();
}

fn setup(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    // Scale stretches the collider as it does the mesh.
    let cube = (Mesh3d(meshes.add(Cuboid::default())), Collider::cuboid(1.0, 1.0, 1.0));
    commands.spawn((
        cube.clone(),
        MeshMaterial3d(materials.add(Color::srgb(0.4, 0.45, 0.4))),
        Transform::from_xyz(0.0, -0.5, 0.0).with_scale(Vec3::new(40.0, 1.0, 40.0)),
    ));
    for level in (0..8_u8).map(f32::from) {
        let color = MeshMaterial3d(materials.add(Color::hsl(40.0 * level, 0.7, 0.55)));
        for cell in 0..16_u8 {
            let [x, z] = [cell % 4, cell / 4].map(|place| 1.5 * (f32::from(place) - 1.5));
            let mut transform = Transform::from_xyz(x, 2.0 + 1.6 * level, z);
            transform.rotate_around(Vec3::ZERO, Quat::from_rotation_y(0.3 * level));
            commands.spawn((RigidBody::Dynamic, cube.clone(), color.clone(), transform));
        }
    }
    let sun = DirectionalLight { shadow_maps_enabled: true, ..default() };
    commands.spawn((sun, Transform::from_xyz(3.0, 8.0, 5.0).looking_at(Vec3::ZERO, Vec3::Y)));
    let eye = Transform::from_xyz(-9.0, 9.0, 18.0).looking_at(Vec3::Y * 3.0, Vec3::Y);
    commands.spawn((Camera3d::default(), eye));
}

fn control(
    keys: Res<ButtonInput<KeyCode>>,
    mut clock: ResMut<Time<Physics>>,
    mut physics: ResMut<PhysicsWorld>,
) -> Result {
    let world = physics.world_mut();
    for key in keys.get_just_pressed() {
        match key {
            KeyCode::Space => world.explode(Explosion::new(Vec3::Y * 0.2, 8.0, 8000.0))?,
            KeyCode::KeyP if clock.is_paused() => clock.unpause(),
            KeyCode::KeyP => clock.pause(),
            KeyCode::KeyN => clock.step_once(),
            KeyCode::KeyE => {
                let engines = AnyWorld::BACKENDS.iter().cycle();
                let next = engines.skip_while(|&&name| name != world.backend_name()).nth(1);
                world.switch_backend(next.ok_or("no engine is built in")?)?;
                info!("now on {}", world.backend_name());
            }
            _ => {}
        }
    }
    Ok(())
}
