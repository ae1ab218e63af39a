//! Splitting an island into the parts that still hang together.

use super::{IslandId, Islands};

impl<T: Copy> Islands<T> {
    /// Keeps the part with the first body under `id`, and makes awake islands of the others.
    pub(super) fn split(&mut self, id: IslandId) {
        self.islands[id].frayed = None;
        let island = &self.islands[id];
        let sets = &mut self.sets;
        sets.reset(island.bodies.len());
        for link in &island.links {
            sets.join(link.bodies.map(|body| self.members[body].place.position as usize));
        }
        if sets.count == 1 {
            return;
        }

        // The kept part closes ranks in the memory that it has.
        let mut bodies = std::mem::take(&mut self.islands[id].bodies);
        for (position, &body) in bodies.iter().enumerate() {
            let part = match self.sets.first_of(position) {
                0 => continue,
                first if first == position => self.create(),
                first => self.members[bodies[first]].place.island,
            };
            self.place_body(part, body);
        }
        bodies.retain(|body| self.members[*body].place.island == id);
        (0..)
            .zip(&bodies)
            .for_each(|(position, &body)| self.members[body].place.position = position);

        let mut links = std::mem::take(&mut self.islands[id].links);
        links.retain(|link| {
            let part = self.members[link.bodies[0]].place.island;
            if part != id {
                self.place_link(part, *link);
            }
            part == id
        });
        (0..).zip(&links).for_each(|(position, link)| self.links[link.id].position = position);
        (self.islands[id].bodies, self.islands[id].links) = (bodies, links);
    }
}

/// Union-find, in which the least element stands for its set.
#[derive(Clone, Debug, Default)]
pub(super) struct DisjointSets {
    parents: Vec<usize>,
    count: usize,
}

impl DisjointSets {
    fn reset(&mut self, count: usize) {
        self.parents.clear();
        self.parents.extend(0..count);
        self.count = count;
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
