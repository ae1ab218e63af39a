//! Drawing the world through gizmos.

use bevy_app::prelude::*;
use bevy_color::Color;
use bevy_ecs::prelude::*;
use bevy_gizmos::prelude::*;
use bevy_reflect::prelude::*;
use physics_api::{DrawOptions, World as _};

use crate::PhysicsWorld;

/// Draws colliders, contacts and joints as they are in the world. It needs Bevy's `GizmoPlugin`.
#[derive(Clone, Copy, Debug, Default)]
pub struct PhysicsDebugPlugin;

/// The gizmo group of [`PhysicsDebugPlugin`]. Change it or turn it off in Bevy's `GizmoConfigStore`.
#[derive(GizmoConfigGroup, Reflect, Clone, Copy, Debug, Default)]
#[reflect(opaque, Clone, Default)]
pub struct PhysicsGizmos {
    /// What is drawn.
    pub options: DrawOptions,
}

impl Plugin for PhysicsDebugPlugin {
    fn build(&self, app: &mut App) {
        app.init_gizmo_group::<PhysicsGizmos>().add_systems(PostUpdate, draw);
    }
}

fn draw(physics: Res<PhysicsWorld>, mut gizmos: Gizmos<PhysicsGizmos>) {
    if gizmos.config.enabled {
        let outcome = physics.world.draw(gizmos.config_ext.options, &mut |line| {
            let [red, green, blue] = line.kind.color();
            gizmos.line(line.from, line.to, Color::srgb_u8(red, green, blue));
        });
        outcome.unwrap_or_else(|error| physics.refuse_read("debug drawing", error));
    }
}
