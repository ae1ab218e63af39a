//! A first-person walk through a glTF scene. W, A, S and D walk, dragging the mouse or the arrows
//! look around, Space jumps, C crouches, F shoves, and G shows the colliders.

use bevy::input::mouse::AccumulatedMouseMotion;
use bevy::prelude::*;
use bevy_physics_api::prelude::*;

/// In m/s.
const SPEED: f32 = 4.0;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, PhysicsPlugin::default(), PhysicsDebugPlugin))
        .add_systems(Startup, setup)
        .add_systems(Update, (look, walk, shove, toggle_gizmos))
        .run();
}

fn setup(mut commands: Commands, assets: Res<AssetServer>, mut gizmos: ResMut<GizmoConfigStore>) {
    let colliders = ColliderConstructorHierarchy::new(ColliderConstructor::TrimeshFromMesh)
        .with_constructor_for_name("crates", ColliderConstructor::ConvexHullFromMesh);
    let scene = WorldAssetRoot(assets.load("level.gltf#Scene0"));
    commands.spawn((scene, colliders)).observe(start);

    let sun = DirectionalLight { shadow_maps_enabled: true, ..default() };
    commands.spawn((sun, Transform::from_xyz(3.0, 8.0, 5.0).looking_at(Vec3::ZERO, Vec3::Y)));
    gizmos.config_mut::<PhysicsGizmos>().0.enabled = false;
}

/// The player comes once there is a floor to stand on.
fn start(_: On<CollidersReady>, names: Query<(Entity, &Name)>, mut commands: Commands) {
    for (entity, _) in names.iter().filter(|(_, name)| name.as_str() == "crate") {
        commands.entity(entity).insert((RigidBody::Dynamic, Mass(20.0)));
    }
    commands.spawn((
        CharacterController::capsule(0.3, 1.8),
        Transform::from_xyz(0.0, 0.1, 8.0),
        Visibility::default(),
        children![(Camera3d::default(), Transform::from_xyz(0.0, 1.65, 0.0))],
    ));
}

fn axis(keys: &ButtonInput<KeyCode>, less: KeyCode, more: KeyCode) -> f32 {
    f32::from(keys.pressed(more)) - f32::from(keys.pressed(less))
}

fn look(
    (keys, buttons): (Res<ButtonInput<KeyCode>>, Res<ButtonInput<MouseButton>>),
    (mouse, time): (Res<AccumulatedMouseMotion>, Res<Time>),
    mut player: Single<&mut Transform, With<CharacterController>>,
    mut camera: Single<&mut Transform, (With<Camera>, Without<CharacterController>)>,
) {
    let arrows = Vec2::new(
        axis(&keys, KeyCode::ArrowLeft, KeyCode::ArrowRight),
        axis(&keys, KeyCode::ArrowUp, KeyCode::ArrowDown),
    );
    let dragged = mouse.delta * f32::from(buttons.pressed(MouseButton::Left));
    let turn = 0.004 * dragged + 1.5 * time.delta_secs() * arrows;
    player.rotate_y(-turn.x);
    let pitch = camera.rotation.to_scaled_axis().x - turn.y;
    camera.rotation = Quat::from_rotation_x(pitch.clamp(-1.5, 1.5));
    camera.translation.y = if keys.pressed(KeyCode::KeyC) { 0.95 } else { 1.65 };
}

fn walk(keys: Res<ButtonInput<KeyCode>>, player: Single<(&Transform, &mut CharacterInput)>) {
    let (transform, mut input) = player.into_inner();
    let right = axis(&keys, KeyCode::KeyA, KeyCode::KeyD);
    let back = axis(&keys, KeyCode::KeyW, KeyCode::KeyS);
    input.walk = transform.rotation * Vec3::new(right, 0.0, back).normalize_or_zero() * SPEED;
    input.crouch = keys.pressed(KeyCode::KeyC);
    if keys.just_pressed(KeyCode::Space) {
        input.jump = Some(5.0);
    }
}

fn shove(
    keys: Res<ButtonInput<KeyCode>>,
    camera: Single<(&GlobalTransform, &ChildOf), With<Camera>>,
    mut physics: ResMut<PhysicsWorld>,
) -> Result {
    let (eye, player) = *camera;
    let filter = SpatialQueryFilter::from_excluded_entities([player.parent()]);
    if keys.just_pressed(KeyCode::KeyF)
        && let Some(hit) = physics.cast_ray(eye.translation(), eye.forward(), 20.0, &filter)
    {
        physics.body_mut(hit.body)?.apply_impulse_at(eye.forward() * 150.0, hit.point)?;
    }
    Ok(())
}

fn toggle_gizmos(keys: Res<ButtonInput<KeyCode>>, mut gizmos: ResMut<GizmoConfigStore>) {
    gizmos.config_mut::<PhysicsGizmos>().0.enabled ^= keys.just_pressed(KeyCode::KeyG);
}
