//! Contact pairs: colliders whose fat AABBs overlap. A pair persists from step to step.

use educe::Educe;
use physics_core::collide::{FloorPart, SatCache, TriangleCache};
use physics_core::{BodyIndex, BodyKind, ColliderIndex, Pair, Slots};

use super::bodies::Bodies;
use super::colliders::{Collider, Colliders};
use super::ids::{ManifoldId, PairId, TriangleCacheId};
use super::manifold::ContactManifold;
use super::manifolds::Manifolds;

/// A collider with more pairs than this may be a floor, whose list is slow to search.
const SHORT_LIST: usize = 48;

#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ContactPair {
    /// The second body is dynamic. If both are, it is the one with less dominance, or else the smaller.
    pub bodies: [BodyIndex; 2],
    pub colliders: [ColliderIndex; 2],
    /// The head of a linked list. Most pairs have no manifold, and only a mesh gives several.
    pub first_manifold: Option<ManifoldId>,
    /// Whether the beginning of a touch has been reported, and its end has not.
    pub touching: bool,
    /// The pair that has the manifold on its floor, and its own part in that. The owner may have been removed.
    pub floor_part: Option<(PairId, FloorPart)>,
    pub cache: SatCache,
    /// The nearby triangles, if the first collider is a mesh or a heightfield.
    pub triangle_cache: Option<TriangleCacheId>,
    /// The pair's position in each collider's list, and in the active list.
    pub(super) positions: [u32; 2],
    pub active_position: Option<u32>,
}

impl ContactPair {
    /// The pair as the front end names it.
    pub fn key(&self) -> Pair {
        Pair::new(self.colliders[0], self.colliders[1])
    }

    /// Its part in a shared manifold, and that manifold.
    pub fn shared_manifold<'a>(
        &self,
        pairs: &ContactPairs,
        manifolds: &'a Manifolds,
    ) -> Option<(FloorPart, &'a ContactManifold)> {
        let (owner, part) = self.floor_part?;
        let owner = pairs.all.get(owner).filter(|it| it.colliders[1] == self.colliders[1])?;
        let manifold = &manifolds.all[owner.first_manifold?].manifold;
        manifold.is_shared.then_some((part, manifold))
    }
}

/// All that the narrow phase reads of a pair whose manifolds can be reused.
#[derive(Clone, Copy)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ActivePair {
    pub pair: PairId,
    pub bodies: [BodyIndex; 2],
    /// How much farther the bodies may move relative to each other before the pair is stale.
    pub reuse_distance: f32,
}

#[derive(Default, Educe)]
#[educe(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ContactPairs {
    pub all: Slots<PairId, ContactPair>,
    pub triangle_caches: Slots<TriangleCacheId, TriangleCache>,
    /// The pairs that the narrow phase checks, each once. It drops those in which no body moves.
    pub active: Vec<ActivePair>,
    /// The touches that have ended, for the next report.
    pub ended: Vec<Pair>,
}

impl ContactPairs {
    pub fn add(&mut self, key: Pair, colliders: &mut Colliders, bodies: &Bodies) {
        let mut ends = [key.first(), key.second()];
        let [one, other] = ends.map(|end| {
            let collider = &colliders[end];
            (
                collider.kind != BodyKind::Dynamic,
                collider.dominance,
                bodies.all[collider.spec.body].spec.bounding_radius,
            )
        });
        if one < other {
            ends.reverse();
        }
        let has_triangles = colliders[ends[0]].is_surface();
        let id = self.all.add(ContactPair {
            bodies: ends.map(|end| colliders[end].spec.body),
            colliders: ends,
            first_manifold: None,
            touching: false,
            floor_part: None,
            cache: SatCache::default(),
            triangle_cache: has_triangles
                .then(|| self.triangle_caches.add(TriangleCache::default())),
            positions: ends.map(|end| colliders[end].pairs.len() as u32),
            active_position: None,
        });
        colliders[ends[0]].pairs.push((id, ends[1]));
        colliders[ends[1]].pairs.push((id, ends[0]));
        let kind = colliders[ends[0]].kind;
        if kind != BodyKind::Dynamic {
            let collider = &mut colliders[ends[1]];
            let (first_dynamic, last) = (collider.obstacle_count, collider.pairs.len() as u32 - 1);
            collider.obstacle_count += 1;
            self.swap_entries(collider, [first_dynamic, last]);
        }
        colliders[ends[1]].kinematic_count += u32::from(kind == BodyKind::Kinematic);
        self.activate(id);
    }

    /// Removes a pair that has no manifolds left.
    pub fn remove(&mut self, id: PairId, colliders: &mut Colliders) {
        self.deactivate(id);
        let [first, second] = self.all[id].colliders;
        let kind = colliders[first].kind;
        if kind != BodyKind::Dynamic {
            let collider = &mut colliders[second];
            collider.obstacle_count -= 1;
            self.swap_entries(collider, [self.all[id].positions[1], collider.obstacle_count]);
        }
        let pair = self.all.release(id);
        pair.triangle_cache.map(|cache| self.triangle_caches.release(cache));
        colliders[second].kinematic_count -= u32::from(kind == BodyKind::Kinematic);
        for (collider, position) in pair.colliders.into_iter().zip(pair.positions) {
            let list = &mut colliders[collider].pairs;
            list.swap_remove(position as usize);
            if let Some(&(moved, _)) = list.get(position as usize) {
                let moved = &mut self.all[moved];
                moved.positions[usize::from(moved.colliders[1] == collider)] = position;
            }
        }
    }

    fn swap_entries(&mut self, collider: &mut Collider, positions: [u32; 2]) {
        collider.pairs.swap(positions[0] as usize, positions[1] as usize);
        for position in positions {
            let (id, other) = collider.pairs[position as usize];
            let pair = &mut self.all[id];
            pair.positions[usize::from(pair.colliders[0] == other)] = position;
        }
    }

    /// A pair enters the active list stale.
    pub fn activate(&mut self, id: PairId) {
        let ContactPair { bodies, active_position, .. } = &mut self.all[id];
        active_position.get_or_insert_with(|| {
            self.active.push(ActivePair { pair: id, bodies: *bodies, reuse_distance: f32::MIN });
            self.active.len() as u32 - 1
        });
    }

    pub fn deactivate(&mut self, id: PairId) {
        if let Some(position) = self.all[id].active_position.take() {
            self.active.swap_remove(position as usize);
            if let Some(moved) = self.active.get(position as usize) {
                self.all[moved.pair].active_position = Some(position);
            }
        }
    }

    /// Keeps the narrow phase from reusing the manifolds of `collider`.
    pub fn invalidate(&mut self, collider: &Collider) {
        for position in collider.pairs.iter().filter_map(|&(id, _)| self.all[id].active_position) {
            self.active[position as usize].reuse_distance = f32::MIN;
        }
    }

    /// Forgets the triangles of a `surface` that has changed.
    pub fn clear_triangle_caches(&mut self, surface: &Collider) {
        for cache in surface.pairs.iter().filter_map(|&(id, _)| self.all[id].triangle_cache) {
            self.triangle_caches[cache] = TriangleCache::default();
        }
    }

    /// Has the end of a pair's touch reported, if it touches.
    pub fn end_touch(&mut self, id: PairId) {
        let pair = &mut self.all[id];
        if std::mem::take(&mut pair.touching) {
            self.ended.push(pair.key());
        }
    }
}

/// The pair of two colliders, if they have one.
#[inline]
pub fn find(colliders: &Colliders, one: ColliderIndex, other: ColliderIndex) -> Option<PairId> {
    let length = |collider: ColliderIndex| colliders[collider].pairs.len();
    let swap = length(one) > SHORT_LIST && length(other) < length(one);
    let (one, other) = if swap { (other, one) } else { (one, other) };
    colliders[one].pairs.iter().find(|entry| entry.1 == other).map(|entry| entry.0)
}
