//! Colours for contacts and joints. Two of one colour share no dynamic body, so they can be solved
//! at once, in SIMD lanes and on threads. Each keeps its colour for as long as it lasts, so the
//! order of solving depends on nothing else.

use physics_core::{BodyIndex, DenseIndex};

/// The colour of what found no other, on a body that has all 64. These are solved one by one.
pub const OVERFLOW: u8 = 64;

/// What an edge is. Like is solved beside like, so that lanes do not wait for each other.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EdgeKind {
    /// A contact with a sphere, which has one point.
    PointContact,
    PatchContact,
    BallJoint,
    /// Any other joint.
    ArticulatedJoint,
}

impl EdgeKind {
    pub fn is_contact(self) -> bool {
        matches!(self, Self::PointContact | Self::PatchContact)
    }
}

/// A contact or joint, as its island lists it.
#[derive(Clone, Copy)]
pub struct Edge {
    pub kind: EdgeKind,
    pub colour: u8,
    /// Joints that agree in this can share a bundle.
    pub layout: u32,
    /// Of the patch or joint.
    pub index: u32,
    /// `None` for what never moves.
    pub bodies: [Option<BodyIndex>; 2],
}

/// The colours in use at each dynamic body.
#[derive(Clone, Default)]
pub struct Colouring(Vec<u64>);

impl Colouring {
    /// A colour that is free at both `bodies`, which are `None` where not dynamic.
    ///
    /// What holds on to the unmoving takes its colour from the far end, so that it is solved last
    /// and has the last word.
    pub fn take(&mut self, bodies: [Option<BodyIndex>; 2]) -> u8 {
        let slots = bodies.iter().flatten().map(|body| body.slot());
        let needed = slots.clone().max().map_or(0, |slot| slot + 1);
        self.0.resize(self.0.len().max(needed), 0);
        let free = slots.clone().fold(u64::MAX, |free, slot| free & !self.0[slot]);
        if free == 0 {
            return OVERFLOW;
        }
        let colour = if bodies.contains(&None) { free.ilog2() } else { free.trailing_zeros() };
        slots.for_each(|slot| self.0[slot] |= 1 << colour);
        colour as u8
    }

    pub fn release(&mut self, bodies: [Option<BodyIndex>; 2], colour: u8) {
        for body in bodies.into_iter().flatten().filter(|_| colour != OVERFLOW) {
            self.0[body.slot()] &= !(1 << colour);
        }
    }
}
