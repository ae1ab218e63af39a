//! What a game calls: the [`World`] trait and its views. Each call is checked, done and recorded here.

mod custom_actions;
mod fixed_step;
mod query_filter;
mod ray_batch;
#[cfg(feature = "save")]
mod replay;
mod select;
mod shape_pairs;
mod simulation;
mod state;
#[cfg(test)]
pub(crate) mod tests;
mod view;
mod world;

pub use fixed_step::FixedStep;
pub use query_filter::QueryFilter;
#[cfg(feature = "save")]
pub use replay::{Refusal, Replay};
pub use shape_pairs::{shape_contacts, shape_distance};
pub use simulation::Simulation;
pub use view::{
    Body, BodyMut, BodyRef, Character, CharacterMut, CharacterRef, Collider, ColliderMut,
    ColliderRef, Joint, JointMut, JointRef, Vehicle, VehicleMut, VehicleRef,
};
pub use world::{AnyWorld, World};

use state::{Sealed, WorldState};
