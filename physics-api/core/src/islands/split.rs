//! Splitting an island into the parts that still hang together.

use super::{IslandId, Islands};

impl<T: Copy> Islands<T> {
    /// Keeps the part with the first body under `id`, and makes awake islands of the others.
    pub(super) fn split(&mut self, id: IslandId) {
        self.islands[id].frayed = None;
        let island = &self.islands[id];
        let mut sets = DisjointSets::new(island.bodies.len());
        for link in &island.links {
            sets.join(link.bodies.map(|body| self.members[body].place.position as usize));
        }
        if sets.count == 1 {
            return;
        }

        let bodies = std::mem::take(&mut self.islands[id].bodies);
        for (position, &body) in bodies.iter().enumerate() {
            let part = match sets.first_of(position) {
                0 => id,
                first if first == position => self.create(),
                first => self.members[bodies[first]].place.island,
            };
            self.place_body(part, body);
        }
        for link in std::mem::take(&mut self.islands[id].links) {
            self.place_link(self.members[link.bodies[0]].place.island, link);
        }
    }
}

/// Union-find, in which the least element stands for its set.
struct DisjointSets {
    parents: Vec<usize>,
    count: usize,
}

impl DisjointSets {
    fn new(count: usize) -> Self {
        Self { parents: (0..count).collect(), count }
    }

    fn first_of(&mut self, mut element: usize) -> usize {
        while self.parents[element] != element {
            self.parents[element] = self.parents[self.parents[element]];
            element = self.parents[element];
        }
        element
    }

    fn join(&mut self, elements: [usize; 2]) {
        let [one, other] = elements.map(|element| self.first_of(element));
        self.parents[one.max(other)] = one.min(other);
        self.count -= usize::from(one != other);
    }
}
