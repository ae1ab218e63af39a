//! The manifolds of all contact pairs, in a linked list for each pair. A manifold is an edge of the
//! constraint graph, and is solved, for as long as it lasts.

use educe::Educe;
use physics_core::{LinkId, Slots};

use super::ids::{ManifoldId, PairId};
use super::manifold::ContactManifold;
use super::pairs::ContactPair;

#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ManifoldNode {
    pub manifold: ContactManifold,
    pub touching: bool,
    /// The next manifold of the same pair.
    pub next: Option<ManifoldId>,
    pub pair: PairId,
    pub(super) link: Option<LinkId>,
}

#[derive(Default, Educe)]
#[educe(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Manifolds {
    pub all: Slots<ManifoldId, ManifoldNode>,
}

impl Manifolds {
    pub fn of(&self, pair: &ContactPair) -> impl Iterator<Item = (ManifoldId, &ManifoldNode)> {
        let find = |id: ManifoldId| (id, &self.all[id]);
        std::iter::successors(pair.first_manifold.map(find), move |(_, node)| node.next.map(find))
    }

    /// Appends a manifold to the list of `pair`. `link` puts it into the constraint graph.
    pub fn push(
        &mut self,
        pair_id: PairId,
        pair: &mut ContactPair,
        manifold: ContactManifold,
        link: impl FnOnce(ManifoldId) -> LinkId,
    ) {
        let (last, touching) = (self.of(pair).last().map(|(id, _)| id), pair.touching);
        let node = ManifoldNode { manifold, touching, next: None, pair: pair_id, link: None };
        let id = self.all.add(node);
        *last.map_or(&mut pair.first_manifold, |last| &mut self.all[last].next) = Some(id);
        self.all[id].link = Some(link(id));
    }

    /// Removes all but the first `count` manifolds of `pair`. `unlink` takes each out of the graph.
    pub fn truncate(
        &mut self,
        pair: &mut ContactPair,
        count: usize,
        mut unlink: impl FnMut(LinkId),
    ) {
        let last = self.of(pair).take(count).last().map(|(id, _)| id);
        let mut next = last.map_or(&mut pair.first_manifold, |id| &mut self.all[id].next).take();
        while let Some(removed) = next.map(|id| self.all.release(id)) {
            removed.link.into_iter().for_each(&mut unlink);
            next = removed.next;
        }
    }
}
