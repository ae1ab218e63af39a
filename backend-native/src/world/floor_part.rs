//! What each piece of a [floor](crate::narrow_phase) reports of the one manifold that they share.

use glam::{DVec3, Vec3};
use physics_core::ContactPoint;
use physics_core::collide::{MAX_POINTS, collide};
use physics_core::contact::{RELEASE_DISTANCE, touches};
use physics_core::fallback::pressure;
use smallvec::SmallVec;

use super::World;
use super::ids::PairId;
use super::manifold::ContactManifold;
use super::manifolds::Manifolds;
use super::pairs::{ContactPair, ContactPairs};
use crate::tuning::BEARING_DISTANCE;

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
    fn bears(&self, point: usize) -> bool {
        self.points >> point & 1 == 1
    }

    /// Whether the piece touches, given whether it `touched` before the `manifold` was solved.
    pub fn touches(&self, touched: bool, manifold: &ContactManifold) -> bool {
        touches(touched, manifold.least_separation() + self.clearance, self.is_pushed(manifold))
    }

    fn is_pushed(&self, manifold: &ContactManifold) -> bool {
        let mut forces = manifold.mean_normal_forces.0.iter().enumerate();
        forces.any(|(point, &force)| self.bears(point) && force > 0.0)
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

impl World {
    /// The points that the pair `id` reports of a shared `manifold`, as seen from `origin`. While the
    /// collider lies on the floor, they have their part of its [pressure]. Once it has bounced off a piece,
    /// they are those of the manifold that were on this piece.
    pub(super) fn floor_points(
        &self,
        id: PairId,
        (part, manifold): (FloorPart, &ContactManifold),
        origin: DVec3,
    ) -> SmallVec<[ContactPoint; MAX_POINTS]> {
        let solved = SmallVec::<[_; MAX_POINTS]>::from_iter(manifold.points(manifold.center));
        let (normal, force) = (solved[0].normal, solved.iter().map(|it| it.force).sum::<Vec3>());
        let load = force.dot(normal);
        let moment: Vec3 = solved.iter().map(|it| it.position * it.force.dot(normal)).sum();
        let center = manifold.center + (manifold.center_lag.xyz() + moment / load).as_dvec3();

        let (mut corners, mut own) = (SmallVec::<[_; 16]>::new(), 0..0);
        let convex = &self.colliders[self.pairs.all[id].colliders[1]];
        let mut lies_on_all = load > 0.0;
        for &(other, _) in convex.pairs.iter().filter(|_| load > 0.0) {
            let pair = &self.pairs.all[other];
            if let Some(its) = pair.floor_part.filter(|it| pair.touching && it.owner == part.owner)
            {
                let patch = self.patch(pair, center, normal);
                lies_on_all &= !(patch.is_empty() && its.is_pushed(manifold));
                if other == id {
                    own = corners.len()..corners.len() + patch.len();
                }
                let area = pressure::area_per_corner(&patch, normal);
                corners.extend(patch.iter().map(|&corner| (corner, area)));
            }
        }
        if !lies_on_all {
            let all = manifold.points(origin).enumerate();
            return all.filter(|it| part.bears(it.0)).map(|it| it.1).collect();
        }
        pressure::spread(&mut corners);
        let (offset, separation) = ((center - origin).as_vec3(), manifold.least_separation());
        let approach_speed = solved.iter().map(|it| it.approach_speed).fold(0.0, f32::max);
        let point = |&(corner, fraction): &(Vec3, f32)| {
            let mut point = ContactPoint::new(offset + corner, normal, separation);
            (point.force, point.approach_speed) = (force * fraction, approach_speed);
            point
        };
        corners[own].iter().map(point).collect()
    }

    /// The corners of the patch on which a pair's colliders lie now, in the plane across `normal`
    /// that has `origin`.
    fn patch(
        &self,
        pair: &ContactPair,
        origin: DVec3,
        normal: Vec3,
    ) -> SmallVec<[Vec3; MAX_POINTS]> {
        let [piece, convex] = pair.colliders.map(|it| self.colliders[it].seen_from(origin));
        let manifold = collide(&piece, &convex, RELEASE_DISTANCE);
        let near = manifold.points.iter().filter(|point| point.separation < BEARING_DISTANCE);
        near.map(|point| point.position.reject_from_normalized(normal)).collect()
    }
}
