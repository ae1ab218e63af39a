//! Checks a tree that was read from a file.

use super::{NONE, Proxy, Tree};
use crate::ColliderIndex;

impl Tree {
    /// Whether it is a sound tree, whose leaves are these.
    #[doc(hidden)]
    pub fn has_just(
        &self,
        mut leaves: impl Iterator<Item = (Option<Proxy>, ColliderIndex)>,
    ) -> bool {
        let mut is_seen = vec![false; self.nodes.len()];
        let mut visit = |index: u32| {
            is_seen.get_mut(index as usize).is_some_and(|seen| !std::mem::replace(seen, true))
        };
        let mut colliders = vec![None; self.nodes.len()];
        let mut stack = Vec::from_iter(self.root.map(|root| (root, NONE)));
        while let Some((index, parent)) = stack.pop() {
            if !visit(index) || self.node(index).parent != parent {
                return false;
            }
            match self.node(index) {
                leaf if leaf.height == 0 => {
                    colliders[index as usize] = Some(ColliderIndex(leaf.children[0]))
                }
                branch => stack.extend(branch.children.map(|child| (child, index))),
            }
        }
        let claim = |(proxy, collider): (Option<Proxy>, _)| {
            proxy.and_then(|it| colliders.get_mut(it.0 as usize)?.take()) == Some(collider)
        };
        self.vacant.iter().all(|&index| visit(index))
            && leaves.all(claim)
            && colliders.iter().all(Option::is_none)
    }
}
