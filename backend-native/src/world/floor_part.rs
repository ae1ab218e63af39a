//! What each piece of a [floor](crate::narrow_phase) reports of the one manifold that they share.

use physics_core::contact::touches;

use super::ids::PairId;
use super::manifold::ContactManifold;
use super::manifolds::Manifolds;
use super::pairs::{ContactPair, ContactPairs};

/// A pair's part in a shared manifold.
#[derive(Clone, Copy)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct FloorPart {
    /// The pair that has the manifold. It may have been removed since.
    pub owner: PairId,
    /// A bit for each point that lies on this pair's piece.
    pub points: u8,
    /// How much farther the collider is from this piece than from the floor, in m.
    pub clearance: f32,
}

impl FloorPart {
    pub fn bears(&self, point: usize) -> bool {
        self.points >> point & 1 == 1
    }

    /// Whether the piece touches, given whether it `touched` before the `manifold` was solved.
    pub fn touches(&self, touched: bool, manifold: &ContactManifold) -> bool {
        let mut forces = manifold.mean_normal_forces.0.iter().enumerate();
        let pushed = forces.any(|(point, &force)| self.bears(point) && force > 0.0);
        touches(touched, manifold.least_separation() + self.clearance, pushed)
    }
}

impl ContactPair {
    /// Its part in a shared manifold, and that manifold.
    pub fn shared_manifold<'a>(
        &self,
        pairs: &ContactPairs,
        manifolds: &'a Manifolds,
    ) -> Option<(FloorPart, &'a ContactManifold)> {
        let part = self.floor_part?;
        let owner = pairs.all.get(part.owner).filter(|it| it.colliders[1] == self.colliders[1])?;
        let manifold = &manifolds.all[owner.first_manifold?].manifold;
        manifold.is_shared.then_some((part, manifold))
    }
}
