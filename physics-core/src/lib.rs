//! What a backend of `physics-api` needs. Games use `physics-api` and never name this crate.
//!
//! An engine is plugged in by implementing [`Backend`]. It receives validated specifications under
//! dense indices. What engines often lack is offered here, written once: an AABB [`Tree`],
//! [`Islands`] with the contract's sleep rule, manifolds and speculative contacts ([`collide`]),
//! casts and overlaps ([`query`]), and the contract's rules for touching and bouncing
//! ([`contact`]).
//!
//! What is hidden from this documentation serves the built-in engines and the front end, and may
//! change in any release. They ask for one exact version of this crate.

#![cfg_attr(not(test), deny(clippy::disallowed_methods))]
#![warn(missing_debug_implementations, unnameable_types)]

mod backend;
mod base;
mod collision;
#[doc(hidden)]
pub mod fallback;
mod geometry;
pub mod math;
#[cfg(test)]
mod testing;

pub use backend::body::{BodyKind, BodySpec, BodyState, DBodyState, LockedAxes, Velocity};
pub use backend::collider::{ColliderSpec, Filter};
pub use backend::contact::{self, ContactPoint, Pair};
pub use backend::executor::Executor;
pub use backend::joint::{
    EffectiveMass, Freedom, Freedoms, JointAxis, JointCoordinates, JointSpec, Limits, Machine,
    MachineSpec, Motor, Spline, Spring, Wrench,
};
pub use backend::material::{AxialFriction, Material, MixRule};
pub use backend::mixing::{Face, MixedSurface};
pub use backend::rules::{ContactOverride, ContactRules, Rule, RuleSide};
pub use backend::step::{Load, Motion, Report, Step};
pub use backend::stopwatch::{Stage, Stopwatch};
pub use backend::{Backend, Settings};
pub use base::ability::{Ability, Support};
#[doc(hidden)]
pub use base::cow_vec::{CowVec, WriteLog};
pub use base::error::Error;
pub use base::index::{BodyIndex, ColliderIndex, DenseIndex, JointIndex, Slots};
pub use base::limits;
#[doc(hidden)]
pub use base::prefetch;
#[doc(hidden)]
pub use base::reused::Reused;
#[cfg(feature = "serde")]
#[doc(hidden)]
pub use base::stored;
pub use collision::query;
pub use collision::tree::{Proxy, Tree};
#[doc(inline)]
pub use fallback::islands::{Island, Islands, Link, LinkId, SLEEP_SPEED, SLEEP_TIME};
pub use geometry::ShapeId;
pub use geometry::hull::{Hull, HullEdge, HullFace};
pub use geometry::mass::{MassDistribution, MassProperties};
pub use geometry::primitives::Geometry;
pub use geometry::shape::Shape;
#[cfg(feature = "serde")]
#[doc(hidden)]
pub use geometry::stored::ShapeTable;
#[doc(hidden)]
pub use geometry::surface::EdgeAngle;
#[doc(hidden)]
pub use geometry::surface::TerrainEdit;
pub use geometry::surface::{Heightfield, Mesh, Surface, Triangle};
#[doc(hidden)]
pub use geometry::taper::{Side, Taper};
pub use glam;
pub use math::Pose;
pub use math::aabb::Aabb;
pub use math::double::DPose;
pub use math::ray::{Ray, Sweep};

/// The narrow phase: contact manifolds, for the present poses or at the time of impact.
pub mod collide {
    pub use crate::collision::Placed;
    pub use crate::collision::convex::flat_spot::has_flat_spot;
    pub use crate::collision::convex::hulls::SatCache;
    pub use crate::collision::dispatch::collide;
    pub use crate::collision::manifold::{MAX_POINTS, Manifold, ManifoldPoint};
    pub use crate::collision::mesh::triangle_cache::TriangleCache;
    pub use crate::collision::mesh::{
        MAX_REGIONS, Region, Regions, predict_surface, predict_surface_among,
    };
    pub use crate::collision::seams::{
        Neighbour, floor::Floor, floor_part::FloorPart, is_ghost, neighbourhood,
        patch::patch_fraction,
    };
    pub use crate::collision::short_list::ShortList;
    pub use crate::collision::time_of_impact::{predict, predict_among, predict_regions};
}
