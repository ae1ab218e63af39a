//! Two colliders as they move against each other in the coming step.

use glam::Vec3;
use physics_core::collide::Manifold;
use physics_core::contact::{blocks, facing};
use physics_core::{DenseIndex, Face, MixedSurface};

use crate::bodies::Bodies;
use crate::colliders::Collider;
use crate::patch::{Meeting, Patch};
use crate::tuning::{MAX_SPIN_MARGIN, REUSE_SHARE};

pub struct Encounter<'a> {
    pub colliders: [&'a Collider; 2],
    /// Of the second against the first.
    pub travel: Vec3,
    /// The margin, widened for spin. Points within it are solved.
    pub reach: f32,
    margin: f32,
    /// How far the first moves.
    drift: Vec3,
}

impl<'a> Encounter<'a> {
    #[inline]
    pub fn new(colliders: [&'a Collider; 2], bodies: &Bodies) -> Self {
        let moves = colliders.map(|collider| bodies.travel[collider.spec.body.slot()].next);
        let margin = colliders[0].margin.min(colliders[1].margin);
        Self {
            colliders,
            travel: moves[1].shift - moves[0].shift,
            reach: margin + (moves[0].swing + moves[1].swing).min(MAX_SPIN_MARGIN),
            margin,
            drift: moves[0].shift,
        }
    }

    /// How far they may move against each other before they need another look.
    #[inline]
    pub fn slack(&self, has_patch: bool, gap: f32) -> f32 {
        if has_patch { REUSE_SHARE * self.margin } else { gap - 0.5 * self.margin }
    }

    /// Whether `manifold` is solid, which on a one-way collider it may not be.
    #[inline]
    pub fn blocks(&self, manifold: &Manifold, was_solid: bool) -> bool {
        facing(self.colliders.map(Collider::solid_side), manifold.normal)
            .is_none_or(|facing| blocks(was_solid, facing, manifold.gap))
    }

    /// The patch of a manifold that was found at `share` of the travel.
    #[inline]
    pub fn patch(&self, manifold: &Manifold, share: f32, material_index: u8) -> Patch {
        let centers = self.colliders.map(|collider| collider.center);
        let meeting = Meeting {
            centers: [centers[0], centers[1] + self.travel * share],
            travel: self.travel * share,
            drift: self.drift * share,
        };
        let faces = self
            .colliders
            .map(|collider| Face::new(&collider.spec, collider.pose.rotation, material_index));
        Patch::new(manifold, &meeting, &MixedSurface::between(faces))
    }
}
