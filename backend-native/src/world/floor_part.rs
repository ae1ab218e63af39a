//! What each piece of a [floor](crate::narrow_phase) reports of the one manifold that they share.

use arrayvec::ArrayVec;
use glam::{DVec3, Vec2, Vec3};
use physics_core::ContactPoint;
use physics_core::collide::MAX_POINTS;
use physics_core::contact::touches;
use physics_core::fallback::pressure::take_even_load;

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
    /// The fraction of the patch of contact that is on this piece.
    pub area: f32,
    /// The centres of that part and of the whole patch, as levers of the manifold.
    pub center: Vec2,
    pub whole_center: Vec2,
}

impl FloorPart {
    fn has(&self, point: usize) -> bool {
        self.points >> point & 1 == 1
    }

    /// Whether the piece touches, given whether it `touched` before the `manifold` was solved.
    pub fn touches(&self, touched: bool, manifold: &ContactManifold) -> bool {
        let mut forces = manifold.mean_normal_forces.0.iter().enumerate();
        let pushed =
            forces.any(|(point, &force)| force > 0.0 && (self.area > 0.0 || self.has(point)));
        touches(touched, manifold.least_separation() + self.clearance, pushed)
    }

    /// The points of the `manifold` that are on this piece, and one for its part of the
    /// [even pressure](physics_core::fallback::pressure). They are seen from `origin`.
    pub fn points(
        &self,
        manifold: &ContactManifold,
        origin: DVec3,
    ) -> impl Iterator<Item = ContactPoint> {
        let mut points = ArrayVec::<_, MAX_POINTS>::from_iter(manifold.points(origin));
        let corners =
            ArrayVec::<_, MAX_POINTS>::from_iter((0..points.len()).map(|it| manifold.lever(it)));
        let mut loads = manifold.mean_normal_forces.0;
        let force: Vec3 = points.iter().map(|point| point.force).sum();
        let per_load = force / loads.iter().sum::<f32>().max(f32::MIN_POSITIVE);
        let even = take_even_load(&corners, &mut loads, self.whole_center);
        points.iter_mut().zip(loads).for_each(|(point, load)| point.force = per_load * load);

        let position = (manifold.center - origin).as_vec3() + manifold.offset_at(self.center);
        let mut spread = ContactPoint::new(position, points[0].normal, manifold.least_separation());
        spread.force = per_load * (even * self.area);
        spread.approach_speed = points.iter().map(|it| it.approach_speed).fold(0.0, f32::max);
        let own = points.into_iter().enumerate().filter(|it| self.has(it.0)).map(|it| it.1);
        own.chain((self.area > 0.0).then_some(spread))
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
