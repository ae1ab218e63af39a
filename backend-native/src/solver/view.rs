//! The world as the solver's threads share it.

use super::contact::class::Classes;
use physics_core::{BodyIndex, Islands, JointIndex, Settings, Step};

use crate::ccd::FastBody;
use crate::parallel::{DisjointSlice, DisjointSlots, DisjointVec, Queue};
use crate::world::ManifoldId;
use crate::world::bodies::{Activity, Body, StepMotion};
use crate::world::graph::Edge;
use crate::world::joints::Joint;
use crate::world::manifolds::ManifoldNode;
use crate::world::substep_history::SubstepHistory;

/// What the solver reads and writes of the world.
pub struct WorldView<'a> {
    pub step: &'a Step<'a>,
    pub settings: &'a Settings,
    pub islands: &'a Islands<Edge>,
    /// Whether any body has a dominance other than zero.
    pub has_dominance: bool,
    pub activity: &'a [Activity],
    pub histories: DisjointVec<'a, SubstepHistory>,
    pub bodies: DisjointSlots<'a, BodyIndex, Body>,
    pub motions: DisjointVec<'a, StepMotion>,
    pub is_resting: DisjointSlice<'a, bool>,
    pub manifolds: DisjointSlots<'a, ManifoldId, ManifoldNode>,
    /// Whether any joint is a [machine](super::machine).
    pub classes: &'a Classes,
    pub has_machines: bool,
    pub joints: DisjointSlots<'a, JointIndex, Joint>,
    /// Collects the manifolds that begin or cease to touch.
    pub touch_changes: &'a Queue<ManifoldId>,
    /// Collects the bodies that leave their predicted motion, for CCD.
    pub fast_bodies: &'a Queue<FastBody>,
}

/// What is in a slot of a batch's tables.
#[derive(Clone, Copy)]
pub enum SolverBody {
    /// Anything that does not move, or padding.
    Ground,
    /// A copy of a moving kinematic body, for one constraint.
    Kinematic(BodyIndex),
    Dynamic(BodyIndex),
}

impl SolverBody {
    #[inline]
    pub fn index(self) -> Option<BodyIndex> {
        if let Self::Kinematic(body) | Self::Dynamic(body) = self { Some(body) } else { None }
    }
}
