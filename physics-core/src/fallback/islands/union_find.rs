//! Union-find with path halving.

/// A partition of `0..n`, in which the least element of each set is its root.
#[derive(Debug, Default)]
pub(super) struct DisjointSets {
    parents: Vec<usize>,
    pub count: usize,
}

/// It holds nothing between uses.
impl Clone for DisjointSets {
    fn clone(&self) -> Self {
        Self::default()
    }

    fn clone_from(&mut self, _: &Self) {}
}

impl DisjointSets {
    pub fn reset(&mut self, count: usize) {
        self.parents.clear();
        self.parents.extend(0..count);
        self.count = count;
    }

    pub fn find(&mut self, mut element: usize) -> usize {
        while self.parents[element] != element {
            self.parents[element] = self.parents[self.parents[element]];
            element = self.parents[element];
        }
        element
    }

    pub fn union(&mut self, elements: [usize; 2]) {
        let [one, other] = elements.map(|element| self.find(element));
        self.parents[one.max(other)] = one.min(other);
        self.count -= usize::from(one != other);
    }
}
