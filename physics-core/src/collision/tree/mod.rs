//! A dynamic AABB tree, which stays balanced while its leaves are inserted, moved and removed.
//!
//! A leaf is inserted by the surface area heuristic. On the way back up, a tree rotation swaps a
//! child for a grandchild wherever that shrinks a node (Kopta et al., "Fast, Effective BVH Updates
//! for Animated Scenes", 2012).

mod bulk;

use std::hint::select_unpredictable;
use std::mem::take;

use educe::Educe;
use glam::Vec3A;
use smallvec::SmallVec;

use crate::{Aabb, ColliderIndex, CowVec, Sweep};

/// Deep enough that searching an ordinary tree allocates nothing.
type Stack<T> = SmallVec<[T; 64]>;

/// How many nodes may wait to be searched. A power of two.
const QUEUE: usize = 64;

/// Names a leaf of a [`Tree`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Proxy(u32);

/// A dynamic AABB tree of colliders, for the broad phase and for queries.
#[doc(alias("BVH", "broad_phase", "DynamicTree"))]
#[derive(Debug, Default, Educe)]
#[educe(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Tree {
    nodes: CowVec<Node>,
    vacant: Vec<u32>,
    root: Option<u32>,
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Node {
    volume: Volume,
    parent: u32,
    /// A leaf has no children, and keeps its collider's index in `children[0]`.
    children: [u32; 2],
    /// Zero for a leaf.
    height: u32,
}

impl Node {
    fn leaf(volume: Volume, collider: ColliderIndex) -> Self {
        Self { volume, parent: NONE, children: [collider.0, NONE], height: 0 }
    }
}

/// The parent of the root.
const NONE: u32 = u32::MAX;

/// An [`Aabb`] in SIMD registers.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Volume {
    min: Vec3A,
    max: Vec3A,
}

impl Volume {
    #[inline]
    fn of(bounds: &Aabb) -> Self {
        Self { min: bounds.min.into(), max: bounds.max.into() }
    }

    #[inline]
    fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline]
    fn overlaps(self, other: Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    /// Half the surface area, to which the chance of a search entering it is proportional.
    #[inline]
    fn area(self) -> f32 {
        let [x, y, z] = (self.max - self.min).to_array();
        x * y + y * z + z * x
    }
}

impl Tree {
    /// Whether it has no leaves.
    pub fn is_empty(&self) -> bool {
        self.root.is_none()
    }

    /// Prefetches the whole tree, if that is faster than so many `searches` with a cold cache.
    #[doc(hidden)]
    pub fn preload(&self, searches: usize) {
        self.nodes.preload(8 * searches);
    }

    /// Adds a leaf.
    pub fn insert(&mut self, bounds: &Aabb, collider: ColliderIndex) -> Proxy {
        let leaf = self.allocate(Node::leaf(Volume::of(bounds), collider));
        self.attach(leaf);
        Proxy(leaf)
    }

    /// Removes a leaf.
    pub fn remove(&mut self, proxy: Proxy) {
        self.detach(proxy.0);
        self.vacant.push(proxy.0);
    }

    /// Gives a leaf new bounds.
    pub fn update(&mut self, proxy: Proxy, bounds: &Aabb) {
        let volume = Volume::of(bounds);
        let old = std::mem::replace(&mut self.node_mut(proxy.0).volume, volume);
        if old.overlaps(volume) {
            self.refit(self.node(proxy.0).parent);
        } else {
            self.detach(proxy.0);
            self.attach(proxy.0);
        }
    }

    /// Visits the leaves that overlap `bounds`.
    #[inline]
    pub fn overlapping(&self, bounds: &Aabb, mut visit: impl FnMut(ColliderIndex)) {
        if let Some(root) = self.root {
            self.overlapping_under(root, Volume::of(bounds), &mut visit);
        }
    }

    /// Breadth first and branchless, so that the processor works on many nodes at once.
    fn overlapping_under(&self, top: u32, volume: Volume, visit: &mut impl FnMut(ColliderIndex)) {
        let (mut queue, mut next, mut end) = ([top; QUEUE], 0, 1);
        let (mut leaves, mut count) = ([0; QUEUE], 0);
        while next < end {
            while next < end && end - next < QUEUE - 2 && count < QUEUE {
                let node = self.node(queue[next % QUEUE]);
                let (overlaps, is_leaf) = (node.volume.overlaps(volume), node.height == 0);
                [queue[end % QUEUE], queue[(end + 1) % QUEUE]] = node.children;
                leaves[count] = node.children[0];
                (next, end) = (next + 1, end + 2 * usize::from(overlaps & !is_leaf));
                count += usize::from(overlaps & is_leaf);
            }
            leaves[..take(&mut count)].iter().for_each(|&leaf| visit(ColliderIndex(leaf)));
            while end - next >= QUEUE - 2 {
                end -= 1;
                self.overlapping_under(queue[end % QUEUE], volume, visit);
            }
        }
    }

    /// Visits the leaves in the way of `sweep`, roughly from near to far. Each visit returns the
    /// distance beyond which leaves are of no more interest.
    #[inline]
    pub fn along(&self, sweep: &Sweep, mut visit: impl FnMut(ColliderIndex) -> f32) {
        let (origin, half_size) = (Vec3A::from(sweep.ray.origin), Vec3A::from(sweep.half_size));
        // Finite, so that a ray in the plane of a face gives zero and not NaN.
        let inverse_direction =
            Vec3A::from(sweep.ray.direction).recip().clamp(Vec3A::MIN, Vec3A::MAX);
        let entry = |index: u32| {
            let volume = self.node(index).volume;
            let low = (volume.min - half_size - origin) * inverse_direction;
            let high = (volume.max + half_size - origin) * inverse_direction;
            let entry = low.min(high).max_element().max(0.0);
            (if entry <= low.max(high).min_element() { entry } else { f32::INFINITY }, index)
        };

        let mut range = sweep.ray.max_distance.min(f32::MAX);
        let mut stack = Stack::new();
        stack.extend(self.root.map(entry));
        while let Some((mut distance, mut index)) = stack.pop() {
            while distance <= range {
                let node = self.node(index);
                if node.height == 0 {
                    range = range.min(visit(ColliderIndex(node.children[0])));
                    break;
                }
                let (left, right) = (entry(node.children[0]), entry(node.children[1]));
                let is_left_nearer = left.0 < right.0;
                let far = select_unpredictable(is_left_nearer, right, left);
                (distance, index) = select_unpredictable(is_left_nearer, left, right);
                if far.0 <= range {
                    stack.push(far);
                }
            }
        }
    }

    #[inline]
    fn node(&self, index: u32) -> &Node {
        &self.nodes[index as usize]
    }

    #[inline]
    fn node_mut(&mut self, index: u32) -> &mut Node {
        &mut self.nodes[index as usize]
    }

    fn allocate(&mut self, node: Node) -> u32 {
        if let Some(index) = self.vacant.pop() {
            *self.node_mut(index) = node;
            return index;
        }
        self.nodes.push(node);
        self.nodes.len() as u32 - 1
    }

    fn attach(&mut self, leaf: u32) {
        let Some(root) = self.root else {
            self.node_mut(leaf).parent = NONE;
            self.root = Some(leaf);
            return;
        };
        let sibling = self.best_sibling(root, self.node(leaf).volume);
        // The branch starts as the sibling was, so that the refit sees what the leaf changes.
        let branch = self.allocate(Node { children: [sibling, leaf], ..*self.node(sibling) });
        self.replace_child(self.node(sibling).parent, sibling, branch);
        self.node_mut(sibling).parent = branch;
        self.node_mut(leaf).parent = branch;
        self.refit(branch);
    }

    fn detach(&mut self, leaf: u32) {
        let shrunk = self.unlink(leaf);
        self.refit(shrunk);
    }

    /// Puts a leaf's sibling in the place of their branch. Returns the branch above, which needs a refit.
    fn unlink(&mut self, leaf: u32) -> u32 {
        let branch = self.node(leaf).parent;
        if branch == NONE {
            self.root = None;
            return NONE;
        }
        let Node { parent, children: [left, right], .. } = *self.node(branch);
        self.replace_child(parent, branch, if left == leaf { right } else { left });
        self.vacant.push(branch);
        parent
    }

    fn replace_child(&mut self, parent: u32, old: u32, new: u32) {
        self.node_mut(new).parent = parent;
        if parent == NONE {
            self.root = Some(new);
        } else {
            let children = &mut self.node_mut(parent).children;
            children[usize::from(children[1] == old)] = new;
        }
    }

    /// Walks down through the children that grow least, and picks the node on that path beside
    /// which `volume` adds the least area to the tree.
    fn best_sibling(&self, root: u32, volume: Volume) -> u32 {
        let (mut best, mut least_cost) = (root, f32::INFINITY);
        let (mut index, mut growth_above) = (root, 0.0);
        loop {
            let node = self.node(index);
            let joined = node.volume.union(volume).area();
            if growth_above + joined <= least_cost {
                (best, least_cost) = (index, growth_above + joined);
            }
            growth_above += joined - node.volume.area();
            if node.height == 0 || growth_above + volume.area() > least_cost {
                return best;
            }
            // Height breaks ties, or coincident leaves would make a linked list.
            let [left, right] = node.children.map(|child| {
                let child = self.node(child);
                let joined = child.volume.union(volume).area();
                (joined - child.volume.area(), joined, child.height)
            });
            index = node.children[usize::from(right < left)];
        }
    }

    /// Rotates and refits the nodes from `index` up, as far as they change.
    fn refit(&mut self, mut index: u32) {
        while index != NONE {
            let before = *self.node(index);
            self.rotate(index);
            self.fit(index);
            let after = self.node(index);
            if (after.volume, after.height) == (before.volume, before.height) {
                return;
            }
            index = after.parent;
        }
    }

    #[inline]
    fn fit(&mut self, index: u32) {
        let [left, right] = self.node(index).children.map(|child| *self.node(child));
        let node = self.node_mut(index);
        node.volume = left.volume.union(right.volume);
        node.height = 1 + left.height.max(right.height);
    }

    /// Swaps one child with a child of the other, if that makes the other smaller.
    fn rotate(&mut self, index: u32) {
        let [left, right] = self.node(index).children;
        let (mut best, mut most_gain) = (None, 0.0);
        for (uncle, branch) in [(left, right), (right, left)] {
            let Node { volume, children: [first, second], height: 1.., .. } = *self.node(branch)
            else {
                continue;
            };
            for (raised, kept) in [(first, second), (second, first)] {
                let gain =
                    volume.area() - self.node(uncle).volume.union(self.node(kept).volume).area();
                if gain > most_gain {
                    (best, most_gain) = (Some((uncle, branch, raised)), gain);
                }
            }
        }
        if let Some((uncle, branch, raised)) = best {
            self.replace_child(index, uncle, raised);
            self.replace_child(branch, raised, uncle);
            self.fit(branch);
        }
    }
}

#[cfg(test)]
mod tests;
mod validate;
