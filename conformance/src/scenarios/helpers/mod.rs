//! What scenarios share. Each topic's file imports all of it.

mod cases;
mod measure;
mod probe;
mod props;
mod refusals;
mod terrain;

pub use std::f32::consts::{FRAC_PI_2, PI, TAU};

pub use physics_api::prelude::*;

pub use self::cases::*;
pub use self::measure::*;
pub use self::props::*;
pub use self::refusals::Refusals;
pub use self::terrain::*;
pub use crate::{DT, Fallible, Scene, Trial};

/// The contract's gravity, in m/s².
pub const G: f32 = 9.81;

/// How far a body at rest may be from its exact position, in m. It is the separation at which the
/// contract says that two colliders do not touch.
pub const REST: f32 = 0.01;

/// How closely the contract has every engine agree on a query, in m.
pub const EXACT: f32 = 1e-3;

/// An empty world with the defaults.
pub fn earth(trial: &Trial) -> Fallible<Scene> {
    Ok(trial.scene(WorldDef::default())?)
}

/// An empty world in which nothing sleeps, so that sleep hides no creep or jitter.
pub fn sleepless(trial: &Trial) -> Fallible<Scene> {
    Ok(trial.scene(WorldDef::default().sleeping(false))?)
}

/// An empty world without gravity or sleep.
pub fn space(trial: &Trial) -> Fallible<Scene> {
    Ok(trial.scene(WorldDef::default().gravity(Vec3::ZERO).sleeping(false))?)
}
