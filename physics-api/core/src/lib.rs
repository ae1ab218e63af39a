//! What a backend of `physics-api` needs. Games use `physics-api` and never name this crate.
//!
//! An engine is plugged in by implementing [`Backend`]. It receives validated specifications
//! under dense indices. What engines often lack is offered here, written once: a bounding-volume
//! [`Tree`], [`Islands`] with the contract's sleep rule, contact manifolds that look ahead in time
//! ([`collide`]), casts and overlaps ([`query`]), and the contract's rules for touching and
//! bouncing ([`contact`]).
//!
//! What is hidden from this documentation serves the built-in engines and the front end, and may
//! change in any release. They ask for one exact version of this crate.

#![forbid(unsafe_code)]
#![warn(missing_debug_implementations, unnameable_types)]

mod ability;
mod backend;
mod body;
mod bounds;
pub mod collide;
mod collider;
pub mod contact;
mod convex;
mod error;
mod hull;
mod index;
mod islands;
mod joint;
mod lanes;
pub mod limits;
mod mass;
mod material;
pub mod math;
mod mixing;
#[doc(hidden)]
pub mod prefetch;
pub mod query;
mod ray;
mod shape;
mod step;
mod stopwatch;
#[doc(hidden)]
pub mod substeps;
mod surface;
#[cfg(test)]
mod testing;
mod tree;

pub use ability::{Ability, Support};
pub use backend::{Backend, Settings};
pub use body::{BodyKind, BodySpec, BodyState, LockedAxes, Velocity};
pub use bounds::Aabb;
pub use collider::{ColliderSpec, Filter};
pub use contact::{ContactPoint, Pair};
pub use error::Error;
pub use glam;
pub use hull::{Hull, HullEdge, HullFace};
pub use index::{BodyIndex, ColliderIndex, DenseIndex, JointIndex, Slots};
pub use islands::{Island, Islands, Link, LinkId, SLEEP_SPEED, SLEEP_TIME};
pub use joint::{
    Freedom, Freedoms, JointAxis, JointSpec, Limits, Mobility, Motor, Spring, Stance, Wrench,
};
pub use mass::{MassDistribution, MassProperties};
pub use material::{Material, MixRule};
pub use math::Pose;
pub use mixing::{Face, MixedSurface};
pub use ray::{Ray, Sweep};
#[cfg(feature = "serde")]
#[doc(hidden)]
pub use shape::stored::ShapeTable;
pub use shape::{Geometry, Shape, ShapeId};
pub use step::{Load, Motion, Report, Step};
pub use stopwatch::{Stage, Stopwatch};
#[doc(hidden)]
pub use surface::Bend;
pub use surface::{Heightfield, Mesh, Surface, Triangle};
pub use tree::{Proxy, Tree};
