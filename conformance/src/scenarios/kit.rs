//! The props and the measurements that scenarios share.

pub use physics_api::prelude::*;

pub use crate::{Fallible, Trial};

/// The contract's gravity, in m/s².
pub const G: f32 = 9.81;

/// A dynamic body with one collider.
pub fn dynamic(collider: impl Into<ColliderDef>, position: Vec3) -> BodyDef {
    BodyDef::dynamic().collider(collider).position(position)
}
