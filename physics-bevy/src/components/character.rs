//! Characters.

use bevy_derive::{Deref, DerefMut};
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_reflect::prelude::*;
use bevy_transform::components::Transform;
use physics_api::CharacterDef;

use crate::LinearVelocity;
use crate::tracked::Tracked;

/// Makes an entity a character, which needs no `RigidBody` or `Collider`. Its origin is at its feet.
///
/// Steer it with [`CharacterInput`], and turn or teleport it with its `Transform`. Setting its
/// [`LinearVelocity`] launches it. [`PhysicsWorld::character`](crate::PhysicsWorld::character)
/// tells what it stands on.
#[derive(Component, Reflect, Clone, Debug, Default, Deref, DerefMut)]
#[component(summary_tick)]
#[reflect(opaque, Component, Clone, Default)]
#[require(Tracked, Transform, LinearVelocity, CharacterInput)]
pub struct CharacterController(pub CharacterDef);

impl CharacterController {
    /// A capsule of this whole `height`, which can crouch.
    pub fn capsule(radius: f32, height: f32) -> Self {
        Self(CharacterDef::capsule(radius, height))
    }
}

/// What a character tries to do in each step.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Component, Clone, Default)]
pub struct CharacterInput {
    /// Its velocity over the ground, in m/s and world axes.
    pub walk: Vec3,
    /// The speed at which to jump, if it can. The next step clears it.
    pub jump: Option<f32>,
    /// Whether it crouches.
    pub crouch: bool,
    /// Whether it takes hold of the walls that it walks into.
    pub climb: bool,
}
