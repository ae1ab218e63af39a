//! The parallel part of the narrow phase: finds the stale pairs, and collides them again.
//!
//! The active list names each pair once, and a manifold or triangle cache belongs to one pair. So a
//! thread has those of its own pairs to itself. In the loop over [floors](super::floors), it has all
//! the pairs of a dynamic collider with convex pieces.

use std::cell::LazyCell;
use std::ops::Range;

use arrayvec::ArrayVec;
use glam::Vec4;
use physics_core::collide::{
    MAX_REGIONS, Neighbour, Region, Regions, TriangleCache, neighbourhood, predict_surface_among,
};
use physics_core::fallback::prediction::PredictedMotion;
use physics_core::fallback::{broad_phase::Trees, joint_filter::JointFilter};
use physics_core::prefetch::AHEAD;
use physics_core::{BodyKind, ColliderIndex, ContactRules, DenseIndex};
use smallvec::SmallVec;

use super::floors::FloorUpdater;
use super::speculative::SpeculativePair;
use crate::parallel::{DisjointSlice, DisjointSlots, Queue, Workers};
use crate::tuning::GRAIN;
use crate::world::bodies::{Activity, Bodies};
use crate::world::colliders::Colliders;
use crate::world::manifold::ContactManifold;
use crate::world::manifolds::ManifoldNode;
use crate::world::pairs::{ActivePair, ContactPair};
use crate::world::{ManifoldId, PairId, TriangleCacheId, World};

/// Pairs are checked this many at a time, so that the stale ones among them can be prefetched.
const CHUNK: usize = 512;
/// The colliders and the manifold of a stale pair are prefetched this many pairs ahead.
const PARTS_AHEAD: usize = 2;

/// What must happen to pairs once the threads are done.
#[derive(Default)]
pub struct Output {
    pub changes: Queue<(PairId, Change)>,
    /// Each manifold comes with its position in its pair's list.
    pub new_manifolds: Queue<(PairId, usize, ContactManifold)>,
    /// The stale pairs that may be on floors, each after its second collider.
    pub on_floors: Queue<(ColliderIndex, PairId)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    /// The pair needs only this many of its manifolds.
    KeepManifolds(usize),
    /// Something is moving against its sleeping body.
    Wake,
    /// Its fat AABBs have parted.
    Remove,
    /// Neither of its bodies moves.
    Deactivate,
}

/// Updates a `range` of the active pairs, except for those that it leaves to [`run_on_floors`].
pub fn run(world: &mut World, range: Range<usize>, output: &Output, workers: Workers) {
    let (updater, active) = Updater::new(world, output);
    workers.split_mut(&mut active[range], GRAIN / 8, |_, active| {
        active.chunks_mut(CHUNK).for_each(|chunk| updater.update(chunk));
    });
}

/// Updates the pairs that may be on floors. The `stale` ones are sorted by their second colliders.
pub fn run_on_floors(
    world: &mut World,
    stale: &[(ColliderIndex, PairId)],
    output: &Output,
    workers: Workers,
) {
    let (updater, active) = Updater::new(world, output);
    let (updater, active) = (&updater, &DisjointSlice::new(active));
    workers.for_each(stale.len(), GRAIN / 8, |at| {
        let convex = stale[at].0;
        if at == 0 || stale[at - 1].0 != convex {
            let count = stale[at..].iter().take_while(|it| it.0 == convex).count();
            FloorUpdater::run(updater, active, &stale[at..at + count]);
        }
    });
}

pub struct Updater<'a> {
    pub bodies: &'a Bodies,
    pub colliders: &'a Colliders,
    trees: &'a Trees,
    filter: &'a JointFilter,
    pub rules: &'a ContactRules,
    pub pairs: DisjointSlots<'a, PairId, ContactPair>,
    triangle_caches: DisjointSlots<'a, TriangleCacheId, TriangleCache>,
    pub manifolds: DisjointSlots<'a, ManifoldId, ManifoldNode>,
    pub output: &'a Output,
}

impl<'a> Updater<'a> {
    /// Also returns the active pairs.
    fn new(world: &'a mut World, output: &'a Output) -> (Self, &'a mut [ActivePair]) {
        let updater = Self {
            bodies: &world.bodies,
            colliders: &world.colliders,
            trees: &world.proxies.trees,
            filter: &world.joints.filter,
            rules: &world.rules,
            pairs: DisjointSlots::new(&mut world.pairs.all),
            triangle_caches: DisjointSlots::new(&mut world.pairs.triangle_caches),
            manifolds: DisjointSlots::new(&mut world.manifolds.all),
            output,
        };
        (updater, &mut world.pairs.active)
    }

    fn update(&self, chunk: &mut [ActivePair]) {
        let (mut stale, mut count) = ([0_u16; CHUNK], 0);
        for (word, first) in chunk.chunks_mut(64).zip((0..).step_by(64)) {
            // As bits, since the processor could not predict a branch for each pair.
            let mut bits = 0_u64;
            for (four, shift) in word.chunks_mut(4).zip((0..).step_by(4)) {
                bits |= u64::from(self.find_stale(four)) << shift;
            }
            while bits != 0 {
                stale[count] = first + bits.trailing_zeros() as u16;
                (count, bits) = (count + 1, bits & (bits - 1));
            }
        }
        let stale = &stale[..count];
        let id_at = |chunk: &[ActivePair], at| stale.get(at).map(|&it| chunk[usize::from(it)].pair);
        (0..AHEAD).filter_map(|at| id_at(chunk, at)).for_each(|id| self.pairs.prefetch(id));
        (0..PARTS_AHEAD).filter_map(|at| id_at(chunk, at)).for_each(|id| self.prefetch_parts(id));
        for (at, &position) in stale.iter().enumerate() {
            id_at(chunk, at + AHEAD).inspect(|&later| self.pairs.prefetch(later));
            id_at(chunk, at + PARTS_AHEAD).inspect(|&soon| self.prefetch_parts(soon));
            let active = &mut chunk[usize::from(position)];
            // SAFETY: only this chunk names the pair, and `prefetch_parts` keeps no reference.
            let mut pair = unsafe { self.pairs.get_mut(active.pair) };
            active.reuse_distance = self.collide(active.pair, &mut pair);
        }
    }

    /// Takes the last step's motion off the reuse distances of up to `four` pairs, and checks those against
    /// the next. Returns a bit for each that is stale.
    #[inline(always)]
    fn find_stale(&self, four: &mut [ActivePair]) -> u32 {
        let (mut last, mut next, mut distances) = ([Vec4::ZERO; 4], [Vec4::ZERO; 4], Vec4::MAX);
        let (mut waking, mut idle) = (0, 0);
        for (lane, active) in four.iter().enumerate().take(4) {
            let [one, other] = active.bodies;
            let (first, second) =
                (&self.bodies.motions[one.slot()], &self.bodies.motions[other.slot()]);
            (last[lane], next[lane]) =
                (first.last.against(&second.last), first.next.against(&second.next));
            distances[lane] = active.reuse_distance;
            if self.bodies.activity[other.slot()] != Activity::Awake {
                match self.bodies.activity[one.slot()] {
                    Activity::Awake => {}
                    // However slowly a kinematic body moves, it wakes what rests on it.
                    Activity::Kinematic => waking |= 1 << lane,
                    Activity::Stationary | Activity::Asleep => {
                        self.output.changes.push((active.pair, Change::Deactivate));
                        idle |= 1 << lane;
                    }
                }
            }
        }
        distances -= PredictedMotion::relative_bounds(last);
        four.iter_mut().zip(distances.to_array()).for_each(|(it, left)| it.reuse_distance = left);
        let fresh = distances.cmpge(PredictedMotion::relative_bounds(next)).bitmask();
        !(fresh | idle) & 0b1111 | waking
    }

    #[inline]
    fn prefetch_parts(&self, id: PairId) {
        let pair = self.pairs.get(id);
        pair.colliders.into_iter().for_each(|collider| self.colliders.prefetch(collider));
        pair.first_manifold.inspect(|&manifold| self.manifolds.prefetch(manifold));
        pair.triangle_cache.inspect(|&cache| self.triangle_caches.prefetch(cache));
    }

    /// Makes the pair's manifolds anew, at its time of impact. Returns the new reuse distance.
    fn collide(&self, id: PairId, pair: &mut ContactPair) -> f32 {
        let colliders = pair.colliders.map(|collider| &self.colliders[collider]);
        if (colliders[1].obstacle_count > 1 || pair.floor_part.is_some())
            && colliders[0].is_convex_piece()
        {
            self.output.on_floors.push((pair.colliders[1], id));
            return f32::MIN;
        }
        if !colliders[0].fat_bounds.overlaps(&colliders[1].fat_bounds) {
            self.output.changes.push((id, Change::Remove));
            return f32::MIN;
        }
        let moving = SpeculativePair::new(colliders, self.bodies, self.rules);
        if let Some(cache) = pair.triangle_cache {
            // SAFETY: the cache belongs to `pair`, which this thread has to itself.
            let mut cache = unsafe { self.triangle_caches.get_mut(cache) };
            return self.collide_surface(id, pair, &mut cache, &moving);
        }
        let old = pair.first_manifold;
        self.collide_convex(id, pair, &moving, |new| {
            old.inspect(|&old| new.warm_start_from(&self.manifolds.get(old).manifold));
        })
    }

    /// Two convex shapes have one manifold at most.
    #[inline]
    pub fn collide_convex(
        &self,
        id: PairId,
        pair: &mut ContactPair,
        moving: &SpeculativePair,
        warm_start: impl FnOnce(&mut ContactManifold),
    ) -> f32 {
        let [first, second] = moving.placed();
        let neighbours = LazyCell::new(|| self.neighbours(moving));
        let (found, fraction) = moving.predict([&first, &second], || &neighbours, &mut pair.cache);
        if found.points.is_empty() || !moving.is_solid(&found, pair.first_manifold.is_some()) {
            self.replace_manifolds(id, pair, &[]);
            return moving.reuse_distance(&[], found.separation);
        }
        let mut new = [moving.manifold(&found, fraction, 0)];
        moving.divide_spring(&mut new[0], || &neighbours);
        warm_start(&mut new[0]);
        self.replace_manifolds(id, pair, &new);
        moving.reuse_distance(&new, found.separation)
    }

    /// A mesh or heightfield gives a manifold for each direction of contact.
    #[inline(never)]
    fn collide_surface(
        &self,
        id: PairId,
        pair: &ContactPair,
        cache: &mut TriangleCache,
        moving: &SpeculativePair,
    ) -> f32 {
        let [surface, convex] = moving.placed();
        let (mut regions, neighbours) = (Regions::new(), self.neighbours(moving));
        let predict = |distance, cache, regions: &mut Regions| {
            let motion = (moving.translation, distance);
            predict_surface_among([&surface, &convex], &neighbours, motion, cache, regions)
        };
        let separation = predict(moving.distance, Some(cache), &mut regions);
        let wider =
            regions.first().and_then(|it| moving.distance_for_hit(&it.manifold, it.fraction));
        if let Some(wider) = wider {
            predict(wider, None, &mut regions);
        }

        let mut new = ArrayVec::<ContactManifold, MAX_REGIONS>::new();
        for Region { manifold, fraction, material_index, .. } in &regions {
            if moving.is_solid(manifold, pair.first_manifold.is_some()) {
                new.push(moving.manifold(manifold, *fraction, *material_index));
            }
        }
        new.iter_mut().for_each(|manifold| moving.divide_spring(manifold, || &neighbours));
        let mut next = pair.first_manifold;
        while let Some(old) = next.map(|old| self.manifolds.get(old)) {
            old.manifold.warm_start_best_match(&mut new);
            next = old.next;
        }
        self.replace_manifolds(id, pair, &new);
        moving.reuse_distance(&new, separation)
    }

    /// The fixed and kinematic colliders that may meet the pair's first at a seam.
    #[inline]
    pub fn neighbours(&self, moving: &SpeculativePair) -> SmallVec<[Neighbour<'_>; 8]> {
        let ([piece, convex], mut found) = (moving.colliders, SmallVec::new());
        if piece.kind == BodyKind::Dynamic || convex.obstacle_count < 2 {
            return found;
        }
        let [first, second] = moving.placed();
        let near = neighbourhood(&first, &second, moving.translation, moving.distance);
        let mut consider = |index| {
            let other = &self.colliders[index];
            let is_other_piece = other.kind != BodyKind::Dynamic && !std::ptr::eq(other, piece);
            if is_other_piece && self.filter.may_collide(self.rules, &other.spec, &convex.spec) {
                found.push(Neighbour {
                    placed: other.seen_from(moving.origin),
                    is_one_way: other.spec.one_way.is_some(),
                });
            }
        };
        self.trees.fixed.overlapping(&near.at(moving.origin), &mut consider);
        // The other tree is crowded with dynamic colliders.
        if convex.kinematic_count > 0 {
            self.trees.movable.overlapping(&near.at(moving.origin), consider);
        }
        found
    }

    /// Also wakes the dynamic body of a pair that gets any.
    #[inline]
    pub fn replace_manifolds(&self, id: PairId, pair: &ContactPair, new: &[ContactManifold]) {
        if !new.is_empty() && self.bodies.activity[pair.bodies[1].slot()] == Activity::Asleep {
            self.output.changes.push((id, Change::Wake));
        }
        let mut next = pair.first_manifold;
        for (position, manifold) in new.iter().enumerate() {
            let Some(old) = next else {
                self.output.new_manifolds.push((id, position, *manifold));
                continue;
            };
            // SAFETY: the manifold belongs to `pair`, and the callers are done with the old ones.
            let mut node = unsafe { self.manifolds.get_mut(old) };
            // Manifolds change places in the list, so each starts as touching if the pair was.
            (node.manifold, node.touching) = (*manifold, pair.touching);
            next = node.next;
        }
        if next.is_some() || new.is_empty() && pair.touching && pair.floor_part.is_none() {
            self.output.changes.push((id, Change::KeepManifolds(new.len())));
        }
    }
}
