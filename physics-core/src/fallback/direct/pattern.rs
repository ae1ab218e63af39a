//! The order in which a mechanism's bodies are eliminated, and the blocks that this fills in.
//!
//! The body with the fewest neighbours goes first (minimum degree). That fills in nothing for a
//! tree, and little for a chain of loops such as a rope bridge.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

/// Which blocks of a symmetric matrix's factor are not zero, with its nodes in the order of
/// elimination.
#[derive(Debug, Default)]
pub struct Pattern {
    /// For each node as it was given, its place in that order.
    pub places: Vec<u32>,
    /// For each place, the later ones that it is coupled to, in order. These number the blocks.
    pub couplings: Vec<u32>,
    ends: Vec<usize>,
    neighbours: Vec<Vec<u32>>,
    queue: BinaryHeap<Reverse<(usize, u32)>>,
}

const REMAINING: u32 = u32::MAX;

impl Pattern {
    /// Orders so many `nodes`, which `edges` join. Gives up and returns false if factoring would
    /// take more than `budget` products of blocks.
    pub fn analyse(
        &mut self,
        nodes: usize,
        edges: impl Iterator<Item = [u32; 2]>,
        budget: f32,
    ) -> bool {
        self.neighbours.resize_with(nodes.max(self.neighbours.len()), Vec::new);
        let neighbours = &mut self.neighbours[..nodes];
        neighbours.iter_mut().for_each(Vec::clear);
        for [one, other] in edges {
            join(neighbours, one, other);
        }
        self.queue.clear();
        self.queue
            .extend(neighbours.iter().zip(0..).map(|(list, node)| Reverse((list.len(), node))));
        self.places.clear();
        self.places.resize(nodes, REMAINING);
        self.couplings.clear();
        self.ends.clear();

        let mut cost = 0.0;
        while let Some(Reverse((degree, node))) = self.queue.pop() {
            if self.places[node as usize] != REMAINING || degree != neighbours[node as usize].len()
            {
                continue;
            }
            // What remains will cost at least as much for each node, but for the last few.
            let products = ((degree + 1) * (degree + 2) / 2) as f32;
            cost += products;
            if cost + 0.5 * products * (nodes - self.ends.len() - degree - 1) as f32 > budget {
                return false;
            }
            self.places[node as usize] = self.ends.len() as u32;
            let start = self.couplings.len();
            self.couplings.append(&mut neighbours[node as usize]);
            self.ends.push(self.couplings.len());
            let column = &self.couplings[start..];
            for (at, &one) in column.iter().enumerate() {
                neighbours[one as usize].retain(|&other| other != node);
                column[at + 1..].iter().for_each(|&other| join(neighbours, one, other));
                self.queue.push(Reverse((neighbours[one as usize].len(), one)));
            }
        }
        self.couplings.iter_mut().for_each(|node| *node = self.places[*node as usize]);
        for place in 0..nodes {
            let column = self.column(place);
            self.couplings[column].sort_unstable();
        }
        true
    }

    pub fn size(&self) -> usize {
        self.ends.len()
    }

    /// The blocks that couple a `place` to later ones.
    pub fn column(&self, place: usize) -> Range<usize> {
        place.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[place]
    }

    /// The block that couples two places.
    pub fn block(&self, earlier: u32, later: u32) -> usize {
        let column = self.column(earlier as usize);
        column.start + self.couplings[column].partition_point(|&place| place < later)
    }
}

fn join(neighbours: &mut [Vec<u32>], one: u32, other: u32) {
    let [first, second] = [one, other].map(|node| node as usize);
    let (shorter, wanted) = if neighbours[first].len() < neighbours[second].len() {
        (first, other)
    } else {
        (second, one)
    };
    if !neighbours[shorter].contains(&wanted) {
        neighbours[first].push(other);
        neighbours[second].push(one);
    }
}
