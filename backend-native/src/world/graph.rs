//! The constraint graph, whose edges are contact manifolds and joints: its islands and its colours.
//!
//! Two edges of one colour share no dynamic body, so they can be solved at once, in SIMD lanes and
//! on threads. An edge keeps its colour for life, so the order of solving depends on nothing else.

use educe::Educe;
use physics_core::{BodyIndex, BodyKind, CowVec, DenseIndex, Islands, LinkId};

use super::bodies::Bodies;

/// The colour of the edges that found all 64 others taken. They are solved one by one.
pub const OVERFLOW: u8 = 64;

/// Edges of a kind are bundled together, so that cheap lanes do not wait for expensive ones.
#[derive(Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum EdgeKind {
    Contact,
    BallJoint,
    /// Any other joint.
    GenericJoint,
}

impl EdgeKind {
    pub fn is_contact(self) -> bool {
        self == Self::Contact
    }
}

#[derive(Clone, Copy)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Edge {
    pub kind: EdgeKind,
    pub colour: u8,
    /// Joints with the same layout of rows can share a bundle.
    pub layout: u32,
    /// The index of the manifold or joint.
    pub index: u32,
    /// `None` for a fixed body, or the world.
    pub bodies: [Option<BodyIndex>; 2],
}

#[derive(Default, Educe)]
#[educe(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ConstraintGraph {
    pub islands: Islands<Edge>,
    /// For joints and for contacts, a bit for each colour that is in use at each dynamic body.
    pub(super) colours: [CowVec<u64>; 2],
}

impl ConstraintGraph {
    /// Adds an edge between two `ends`, in a colour that is free at both.
    ///
    /// An edge to something that is not dynamic takes the highest colour. It is then solved last,
    /// so that other constraints cannot push a body through the ground.
    pub fn link(
        &mut self,
        kind: EdgeKind,
        index: u32,
        ends: [Option<BodyIndex>; 2],
        bodies: &Bodies,
    ) -> LinkId {
        let dynamic = ends.map(|end| end.filter(|&body| bodies.all[body].is_dynamic()));
        let slots = dynamic.iter().flatten().map(|body| body.slot());
        let used = &mut self.colours[usize::from(kind.is_contact())];
        used.grow(slots.clone().max().map_or(0, |slot| slot + 1), || 0);
        let free = slots.clone().fold(u64::MAX, |free, slot| free & !used[slot]);
        let mut colour = OVERFLOW;
        if free != 0 {
            colour =
                if dynamic.contains(&None) { free.ilog2() } else { free.trailing_zeros() } as u8;
            slots.for_each(|slot| used[slot] |= 1 << colour);
        }
        let movable = ends.map(|end| end.filter(|&it| bodies.all[it].spec.kind != BodyKind::Fixed));
        self.islands.link(ends, Edge { kind, colour, layout: 0, index, bodies: movable })
    }

    pub fn unlink(&mut self, link: LinkId, bodies: &Bodies) {
        let Edge { kind, colour, bodies: ends, .. } = self.islands.unlink(link);
        for body in ends.into_iter().flatten() {
            if colour != OVERFLOW && bodies.all[body].is_dynamic() {
                self.colours[usize::from(kind.is_contact())][body.slot()] &= !(1 << colour);
            }
        }
    }
}
