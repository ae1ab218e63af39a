//! The front end: all that a world does the same way on every engine.
//!
//! It holds the engine-neutral description of the world, checks every call before it changes
//! anything, and tells the backend only what the backend must solve. Its cost per step follows
//! what moved or changed, never the size of the world.

mod belts;
mod bodies;
mod calls;
mod colliders;
mod contacts;
mod crossings;
mod describe;
mod fittings;
mod forces;
mod handover;
mod joint_spec;
mod joint_watch;
mod joints;
mod motion;
mod overlaps;
mod pair_map;
mod queries;
mod rebuild;
mod snapshot;
mod step;
#[cfg(test)]
mod tests;
mod turns;
mod waking;

use std::collections::BTreeSet;

use glam::Vec3;
use physics_core::{
    Aabb, Ability, Backend, BodyIndex, ColliderIndex, ContactPoint, Error, JointIndex, Load, Pair,
    Report, Settings, Support, Tree, Wrench,
};

pub(crate) use bodies::BodyRecord;
pub(crate) use calls::{BodyCall, Call, CharacterCall, ColliderCall, JointCall, VehicleCall};
pub(crate) use colliders::ColliderRecord;
pub(crate) use describe::Description;
pub(crate) use fittings::Fitting;
pub(crate) use forces::Waking;
pub(crate) use joints::JointRecord;
use pair_map::PairMap;
pub(crate) use queries::{ShapeCast, query_hit};
pub use snapshot::Snapshot;

use crate::action::ActionRecord;
use crate::arena::Arena;
use crate::character::CharacterRecord;
use crate::event::Events;
use crate::handle::WorldTag;
use crate::vehicle::VehicleRecord;
use crate::{ActionId, BodyId, CharacterId, ColliderId, JointId, VehicleId, WorldDef};

pub(crate) struct FrontEnd {
    pub backend: Box<dyn Backend>,
    /// Once the engine has failed, nothing more is asked of it.
    failure: Option<Error>,
    tag: WorldTag,
    pub settings: Settings,
    pub journal: crate::journal::Journal,
    pub gravity: Vec3,
    bounds: Aabb,
    /// The length of the last step.
    pub dt: f32,
    /// Whether one of the game's own actions is running.
    pub acting: bool,

    pub bodies: Arena<BodyId, BodyRecord>,
    pub colliders: Arena<ColliderId, ColliderRecord>,
    pub joints: Arena<JointId, JointRecord>,
    pub vehicles: Arena<VehicleId, VehicleRecord>,
    pub characters: Arena<CharacterId, CharacterRecord>,
    pub actions: Arena<ActionId, ActionRecord>,
    pub fittings: fittings::Fittings,
    /// The enabled sensors, which the backend knows nothing of.
    sensors: Tree,
    sleeping_count: usize,

    /// The solid pairs that have begun to touch and not ended.
    touching: PairMap<()>,
    /// Those of them that the backend has forgotten. They end unless the next step finds them.
    doubted: BTreeSet<Pair>,
    handover: handover::Handover,
    /// Those of them that report hits, with their last impulse.
    watched: PairMap<f32>,
    /// The sensors with what has entered them and not left.
    sensed: PairMap<()>,
    /// Those of them that went right through in the last step. They leave in the next.
    crossed: Vec<Pair>,

    /// The forces for the next step.
    loads: Vec<Load>,
    /// The kinematic bodies that may move in the next step.
    driven: BTreeSet<BodyIndex>,
    /// The joints whose motors run.
    motors: BTreeSet<JointIndex>,
    /// The solid colliders whose surfaces run.
    belts: BTreeSet<ColliderIndex>,
    /// The bodies that the game has placed or reshaped since the last step.
    edited: BTreeSet<BodyIndex>,
    /// Those that it has made much lighter.
    lightened: BTreeSet<BodyIndex>,

    pub report: Report,
    pub scratch: Scratch,
    /// The bodies that the last step moved, in order.
    pub moved: Vec<BodyId>,
    /// The events of the last step.
    pub events: Events,
    /// The events since then.
    pending: Events,
}

/// Lists that a stage takes, uses and puts back, so that a steady step allocates nothing.
#[derive(Default)]
pub(crate) struct Scratch {
    points: Vec<ContactPoint>,
    pairs: Vec<Pair>,
    bodies: Vec<BodyIndex>,
    /// The bodies that moved and have joints to watch.
    jointed: Vec<BodyId>,
    starts: crossings::Starts,
    fast: Vec<(ColliderIndex, Aabb)>,
    places: Vec<u32>,
    pub due: Vec<(ActionId, BodyId)>,
    pub loads: Vec<(BodyId, Wrench)>,
}

impl FrontEnd {
    pub fn new(def: &WorldDef, settings: Settings, backend: Box<dyn Backend>) -> Self {
        let tag = WorldTag::fresh();
        Self {
            backend,
            failure: None,
            tag,
            settings,
            journal: Default::default(),
            handover: Default::default(),
            gravity: def.gravity,
            bounds: def.bounds,
            dt: 0.0,
            acting: false,
            bodies: Arena::new(tag),
            colliders: Arena::new(tag),
            joints: Arena::new(tag),
            vehicles: Arena::new(tag),
            characters: Arena::new(tag),
            actions: Arena::new(tag),
            fittings: Default::default(),
            sensors: Tree::default(),
            sleeping_count: 0,
            touching: PairMap::default(),
            doubted: BTreeSet::new(),
            watched: PairMap::default(),
            sensed: PairMap::default(),
            crossed: Vec::new(),
            loads: Vec::new(),
            driven: BTreeSet::new(),
            motors: BTreeSet::new(),
            belts: BTreeSet::new(),
            edited: BTreeSet::new(),
            lightened: BTreeSet::new(),
            report: Report::default(),
            scratch: Scratch::default(),
            moved: Vec::new(),
            events: Events::default(),
            pending: Events::default(),
        }
    }

    /// The way in for every change.
    #[inline]
    pub fn working(&mut self) -> Result<&mut Self, Error> {
        self.check_working()?;
        Ok(self)
    }

    #[inline]
    pub fn check_working(&self) -> Result<(), Error> {
        self.failure.as_ref().map_or(Ok(()), |failure| Err(failure.clone()))
    }

    /// Refuses what is `needed` of a backend that lacks the `ability`.
    pub fn require(&self, needed: bool, ability: Ability) -> Result<(), Error> {
        if needed && self.backend.support(ability) == Support::Missing {
            return Err(Error::unsupported(self.backend.name(), ability));
        }
        Ok(())
    }
}
