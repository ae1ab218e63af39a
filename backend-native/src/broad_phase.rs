//! Finds the pairs of colliders that may touch in the coming step.
//!
//! Each collider has a fat box in a tree. Only one that has outgrown its box gets another and
//! looks for new pairs; a pair lasts until the narrow phase sees that its boxes have parted.

use physics_core::prefetch::{AHEAD, prefetch};
use physics_core::{Aabb, BodyKind, ColliderIndex, DenseIndex, Pair, Tree};

use crate::NativeBackend;
use crate::bodies::Move;
use crate::colliders::Collider;
use crate::tuning::{FAT_MARGINS, FAT_STEPS, GRAIN, MAX_SPIN_MARGIN};
use crate::workers::{Findings, Workers};

#[derive(Clone, Default)]
pub struct BroadPhase {
    fixed: Tree,
    movable: Tree,
    /// The colliders that have yet to look for pairs. Some may have been removed.
    searching: Vec<ColliderIndex>,
    pub outgrown: Findings<(ColliderIndex, Aabb)>,
    new_pairs: Findings<Pair>,
}

impl BroadPhase {
    pub fn trees(&self) -> [&Tree; 2] {
        [&self.fixed, &self.movable]
    }

    pub fn remove(&mut self, collider: &Collider) {
        if let Some(proxy) = collider.proxy {
            self.tree_of(collider).remove(proxy);
        }
    }

    pub fn search_again(&mut self, index: ColliderIndex, collider: &mut Collider) {
        if !std::mem::replace(&mut collider.searching, true) {
            self.searching.push(index);
        }
    }

    fn place(&mut self, index: ColliderIndex, collider: &mut Collider, fat_bounds: Aabb) {
        collider.fat_bounds = fat_bounds;
        let tree = self.tree_of(collider);
        match collider.proxy {
            Some(proxy) => tree.update(proxy, &fat_bounds),
            None => collider.proxy = Some(tree.insert(&fat_bounds, index)),
        }
        self.search_again(index, collider);
    }

    fn tree_of(&mut self, collider: &Collider) -> &mut Tree {
        if collider.kind == BodyKind::Fixed { &mut self.fixed } else { &mut self.movable }
    }
}

/// A new fat box for `collider`, if its own does not hold it through the `next` move or is far
/// too large for that.
#[inline]
pub fn new_fat_bounds(collider: &Collider, next: &Move) -> Option<Aabb> {
    let bounds =
        collider.placed().bounds().grown(0.5 * collider.margin + next.swing.min(MAX_SPIN_MARGIN));
    let room = FAT_MARGINS * collider.margin;
    let largest = bounds.grown(4.0 * room + 2.0 * FAT_STEPS * next.shift.abs().max_element());
    let fits = collider.fat_bounds.contains(&bounds.swept(next.shift))
        && largest.contains(&collider.fat_bounds);
    (collider.proxy.is_none() || !fits).then(|| bounds.swept(next.shift * FAT_STEPS).grown(room))
}

impl NativeBackend {
    pub(crate) fn fit_proxy(&mut self, index: ColliderIndex) {
        let collider = &mut self.colliders[index];
        if let Some(fat_bounds) =
            new_fat_bounds(collider, &self.bodies.travel[collider.spec.body.slot()].next)
        {
            self.broad_phase.place(index, collider, fat_bounds);
        }
    }

    pub(crate) fn place_outgrown_proxies(&mut self) {
        let mut outgrown = std::mem::take(&mut self.broad_phase.outgrown);
        let mut boxes = outgrown.drain_sorted(|&(index, _)| index);
        self.broad_phase.movable.warm(boxes.len());
        while let Some((index, fat_bounds)) = boxes.next() {
            boxes.as_slice().get(AHEAD).inspect(|(later, _)| self.colliders.prefetch(*later));
            self.broad_phase.place(index, &mut self.colliders[index], fat_bounds);
        }
        drop(boxes);
        self.broad_phase.outgrown = outgrown;
    }

    pub(crate) fn find_pairs(&mut self, workers: Workers) {
        let searching = &mut self.broad_phase.searching;
        searching
            .retain(|&index| self.colliders.get(index).is_some_and(|collider| collider.searching));
        searching.sort_unstable();
        searching.dedup();
        let searching = &self.broad_phase.searching;
        workers.split(searching.len(), GRAIN / 8, |range| {
            for at in range {
                searching.get(at + 4).inspect(|&&later| self.colliders.prefetch(later));
                searching
                    .get(at + 1)
                    .inspect(|&&next| prefetch(&self.colliders[next].contacts[..]));
                self.search_around(searching[at]);
            }
        });
        for index in self.broad_phase.searching.drain(..) {
            self.colliders[index].searching = false;
        }

        let mut new_pairs = std::mem::take(&mut self.broad_phase.new_pairs);
        new_pairs.drain_sorted(|&pair| pair).for_each(|pair| self.add_contact(pair));
        self.broad_phase.new_pairs = new_pairs;
    }

    #[inline]
    pub(crate) fn may_meet(&self, one: &Collider, other: &Collider) -> bool {
        one.spec.body != other.spec.body
            && one.spec.filter.meets(other.spec.filter)
            && !self.joints.keep_apart(one.spec.body, other.spec.body)
    }

    fn search_around(&self, index: ColliderIndex) {
        let collider = &self.colliders[index];
        let dynamic = collider.kind == BodyKind::Dynamic;
        let consider = |other_index: ColliderIndex| {
            if other_index == index || self.contact_between(index, other_index).is_some() {
                return;
            }
            let other = &self.colliders[other_index];
            // Of two that both search, the lesser takes the pair.
            let ours = !other.searching || index < other_index;
            if ours
                && (dynamic || other.kind == BodyKind::Dynamic)
                && self.may_meet(collider, other)
            {
                self.broad_phase.new_pairs.push(Pair::new(index, other_index));
            }
        };
        self.broad_phase.movable.overlapping(&collider.fat_bounds, consider);
        if dynamic {
            self.broad_phase.fixed.overlapping(&collider.fat_bounds, consider);
        }
    }
}
