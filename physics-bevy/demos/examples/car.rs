//! A car, a ramp and a wall of boxes. The arrows drive, Space is the handbrake, R changes between
//! forward and reverse, and Backspace starts again.

use std::f32::consts::FRAC_PI_2;

use bevy::prelude::*;
use bevy_physics_api::physics_api::Pose;
use bevy_physics_api::prelude::*;

const WHEEL_RADIUS: f32 = 0.35;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, PhysicsPlugin::default()))
        .add_systems(Startup, setup)
        .add_systems(Update, (drive, follow))
        .run();
}

fn setup(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let cube = (Mesh3d(meshes.add(Cuboid::default())), Collider::cuboid(1.0, 1.0, 1.0));
    let [grey, red, sand, black] = [[90, 100, 95], [200, 40, 30], [215, 175, 110], [25, 25, 25]]
        .map(|color| {
            MeshMaterial3d(
                materials.add(Color::srgb_from_array(color.map(|it: u8| f32::from(it) / 255.0))),
            )
        });
    let block = |place: Transform, size: [f32; 3], color: &MeshMaterial3d<StandardMaterial>| {
        (cube.clone(), color.clone(), place.with_scale(size.into()))
    };

    let tarmac = block(Transform::from_xyz(0.0, -0.5, 0.0), [400.0, 1.0, 400.0], &grey);
    commands.spawn((tarmac, Friction(1.0)));
    let ramp = Transform::from_xyz(0.0, 0.2, -25.0).with_rotation(Quat::from_rotation_x(0.15));
    commands.spawn((block(ramp, [6.0, 1.0, 10.0], &sand), Friction(1.0)));
    for cell in 0..32_u8 {
        let place =
            Transform::from_xyz(f32::from(cell % 8) - 3.5, f32::from(cell / 8) + 0.5, -50.0);
        commands.spawn((block(place, [0.98, 1.0, 1.0], &sand), RigidBody::Dynamic, Mass(10.0)));
    }

    let def = VehicleDef::car(2.6, 1.7, WHEEL_RADIUS).drive(Drive::All);
    let car = commands.spawn((Vehicle(def), Mass(1200.0), Visibility::default())).id();
    commands
        .spawn((ChildOf(car), block(Transform::from_xyz(0.0, 0.6, 0.0), [1.6, 0.5, 4.0], &red)));
    commands
        .spawn((ChildOf(car), block(Transform::from_xyz(0.0, 1.05, 0.3), [1.4, 0.4, 1.8], &red)));
    let tyre = Mesh::from(Cylinder::new(WHEEL_RADIUS, 0.3));
    let tyre = Mesh3d(meshes.add(tyre.rotated_by(Quat::from_rotation_z(FRAC_PI_2))));
    for wheel in 0..4 {
        commands.spawn((ChildOf(car), Wheel(wheel), tyre.clone(), black.clone()));
    }

    let sun = DirectionalLight { shadow_maps_enabled: true, ..default() };
    commands.spawn((sun, Transform::from_xyz(3.0, 8.0, 5.0).looking_at(Vec3::ZERO, Vec3::Y)));
    commands.spawn((Camera3d::default(), Transform::from_xyz(5.0, 3.0, 7.0)));
}

fn drive(
    keys: Res<ButtonInput<KeyCode>>,
    car: Single<(Entity, &mut VehicleControls)>,
    mut physics: ResMut<PhysicsWorld>,
) -> Result {
    let (car, mut controls) = car.into_inner();
    let pedal = |key| f32::from(keys.pressed(key));
    controls.throttle = pedal(KeyCode::ArrowUp);
    controls.brake = pedal(KeyCode::ArrowDown);
    controls.handbrake = pedal(KeyCode::Space);
    controls.steering = 0.6 * (pedal(KeyCode::ArrowRight) - pedal(KeyCode::ArrowLeft));
    // It is in the world from the first step.
    let Ok(mut vehicle) = physics.vehicle_mut(car) else { return Ok(()) };
    if keys.just_pressed(KeyCode::KeyR) {
        let is_reversing = vehicle.gear() == Gear::Reverse;
        vehicle.set_gear(if is_reversing { Gear::Forward(1) } else { Gear::Reverse })?;
    }
    if keys.just_pressed(KeyCode::Backspace) {
        vehicle.reset(Pose::IDENTITY)?;
    }
    Ok(())
}

/// The camera trails the car as if on a leash.
fn follow(
    car: Single<&Transform, With<Vehicle>>,
    mut camera: Single<&mut Transform, (With<Camera>, Without<Vehicle>)>,
) {
    let behind = (camera.translation - car.translation).with_y(0.0).normalize_or(Vec3::Z);
    camera.translation = car.translation + 8.0 * behind + 3.0 * Vec3::Y;
    camera.look_at(car.translation + Vec3::Y, Vec3::Y);
}
