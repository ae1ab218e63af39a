//! Inserting and removing many leaves at once, as a level is streamed.

use std::ops::Range;

use super::{NONE, Node, Proxy, Tree, Volume};
use crate::prefetch::AHEAD;
use crate::{Aabb, ColliderIndex};

/// The height of a branch that has just been removed.
const REMOVED: u32 = u32::MAX;

impl Tree {
    /// Orders `items` for [`insert_all`](Self::insert_all): each half, and each half of that, is
    /// compact. This is the costly part of building a tree, and needs no tree.
    pub fn order<T>(items: &mut [T], bounds: &impl Fn(&T) -> Aabb) {
        if items.len() > 2 {
            let spread = Aabb::of(items.iter().map(|item| bounds(item).center()));
            let axis = spread.half_size().max_position();
            // A stable sort gives the same order with every version of Rust.
            items.sort_by(|a, b| bounds(a).center()[axis].total_cmp(&bounds(b).center()[axis]));
            let (left, right) = items.split_at_mut(items.len() / 2);
            Self::order(left, bounds);
            Self::order(right, bounds);
        }
    }

    /// Adds `count` leaves as one subtree, and returns its bounds. `next` is given the number and
    /// the proxy of each in turn. Searches are only fast if they come in [`order`](Self::order).
    pub fn insert_all(
        &mut self,
        count: usize,
        mut next: impl FnMut(usize, Proxy) -> (Aabb, ColliderIndex),
    ) -> Option<Aabb> {
        let (top, volume, _) = (count > 0).then(|| self.build(0..count, NONE, &mut next))?;
        self.attach(top);
        Some(Aabb::new(volume.min.into(), volume.max.into()))
    }

    /// Removes leaves, and refits only the branches that are left.
    pub fn remove_all(&mut self, proxies: &[Proxy]) {
        let mut shrunk = Vec::with_capacity(proxies.len());
        for (at, &Proxy(leaf)) in proxies.iter().enumerate() {
            self.prefetch_for_removal(&proxies[at..]);
            let branch = self.node(leaf).parent;
            shrunk.push(self.unlink(leaf));
            self.vacant.push(leaf);
            if branch != NONE {
                self.node_mut(branch).height = REMOVED;
            }
        }
        for index in shrunk {
            if index != NONE && self.node(index).height != REMOVED {
                self.refit(index);
            }
        }
    }

    /// Prefetches a leaf, then its branch, and then what is linked to that, as its turn comes nearer.
    #[inline]
    fn prefetch_for_removal(&self, upcoming: &[Proxy]) {
        let fetch = |index: u32| self.nodes.prefetch(index as usize);
        let branch_of = |ahead: usize| Some(self.node(upcoming.get(ahead)?.0).parent);
        upcoming.get(3 * AHEAD).inspect(|leaf| fetch(leaf.0));
        branch_of(2 * AHEAD).inspect(|&branch| fetch(branch));
        if let Some(branch) = branch_of(AHEAD).and_then(|it| self.nodes.get(it as usize)) {
            branch.children.into_iter().chain([branch.parent]).for_each(fetch);
        }
    }

    /// Returns the subtree's root, with its volume and height.
    fn build(
        &mut self,
        leaves: Range<usize>,
        parent: u32,
        next: &mut impl FnMut(usize, Proxy) -> (Aabb, ColliderIndex),
    ) -> (u32, Volume, u32) {
        let index = self.reserve();
        let node = if leaves.len() == 1 {
            let (bounds, collider) = next(leaves.start, Proxy(index));
            Node { parent, ..Node::leaf(Volume::of(&bounds), collider) }
        } else {
            let middle = leaves.start + leaves.len() / 2;
            let left = self.build(leaves.start..middle, index, next);
            let right = self.build(middle..leaves.end, index, next);
            let (volume, height) = (left.1.union(right.1), 1 + left.2.max(right.2));
            Node { volume, parent, children: [left.0, right.0], height }
        };
        *self.node_mut(index) = node;
        (index, node.volume, node.height)
    }

    /// A node that is yet to be written.
    fn reserve(&mut self) -> u32 {
        let Some(index) = self.vacant.pop() else {
            return self.allocate(Node::leaf(Volume::of(&Aabb::default()), ColliderIndex(0)));
        };
        let later = self.vacant.len().checked_sub(AHEAD).map(|at| self.vacant[at]);
        later.inspect(|&later| self.nodes.prefetch(later as usize));
        index
    }
}
