//! Vehicles.

use bevy_derive::{Deref, DerefMut};
use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;
use bevy_transform::components::Transform;
use physics_api::{Controls, VehicleDef};

use crate::RigidBody;
use crate::tracked::Tracked;

/// Puts wheels on the dynamic body of its entity. −Z is forwards, and its sizes are not scaled.
#[derive(Component, Reflect, Clone, Debug, Deref, DerefMut)]
#[component(summary_tick)]
#[reflect(opaque, Component, Clone)]
#[require(RigidBody, VehicleControls)]
pub struct Vehicle(pub VehicleDef);

/// A vehicle's pedals and steering in each step. For its gears, see
/// [`PhysicsWorld::vehicle_mut`](crate::PhysicsWorld::vehicle_mut).
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Component, Clone, Default)]
pub struct VehicleControls {
    /// From 0 to 1.
    pub throttle: f32,
    /// From 0 to 1.
    pub brake: f32,
    /// From 0 to 1.
    pub handbrake: f32,
    /// From −1, full left, to 1, full right.
    pub steering: f32,
    /// From 0 to 1. It can be left at 0.
    pub clutch: f32,
}

impl From<VehicleControls> for Controls {
    fn from(controls: VehicleControls) -> Self {
        let VehicleControls { throttle, brake, handbrake, steering, clutch } = controls;
        let pedals = Self::default().throttle(throttle).brake(brake).clutch(clutch);
        pedals.handbrake(handbrake).steering(steering)
    }
}

/// Makes an entity below a [`Vehicle`] follow the wheel with this index, whose axle is its X axis.
/// It is only for show, so colliders on it and below it are left out.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Component, Clone, Default)]
#[require(Tracked, Transform)]
pub struct Wheel(pub usize);
