//! Bit sets over the items of a vector.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Which items have been written since a copy was last taken or restored.
#[derive(Debug, Default)]
pub struct WriteLog(Vec<AtomicU64>);

impl WriteLog {
    /// Notes a write from any thread. In a world that takes no snapshots, this only reads.
    #[inline(always)]
    pub fn note(&self, index: usize) {
        let word = &self.0[index / 64];
        if word.load(Relaxed) & bit(index) == 0 {
            word.fetch_or(bit(index), Relaxed);
        }
    }

    #[inline(always)]
    pub(super) fn note_mut(&mut self, index: usize) {
        *self.0[index / 64].get_mut() |= bit(index);
    }

    pub(super) fn note_new(&mut self, index: usize) {
        self.reserve(index + 1);
        self.note_mut(index);
    }

    pub(super) fn note_all(&mut self, len: usize) {
        self.reserve(len);
        (0..len).for_each(|index| self.note_mut(index));
    }

    pub(super) fn reserve(&mut self, len: usize) {
        self.0.resize_with(self.0.len().max(len.div_ceil(64)), AtomicU64::default);
    }

    /// Visits and forgets the writes. No write can be under way, as each borrows the vector.
    pub(super) fn drain(&self, mut visit: impl FnMut(usize)) {
        for (at, word) in self.0.iter().enumerate().filter(|(_, word)| word.load(Relaxed) != 0) {
            ones(at, word.load(Relaxed)).for_each(&mut visit);
            word.store(0, Relaxed);
        }
    }
}

#[derive(Default)]
pub(super) struct BitSet(Vec<u64>);

impl BitSet {
    /// Makes room for the indices below `len`, and drops all others.
    pub fn resize(&mut self, len: usize) {
        self.0.resize(len.div_ceil(64), 0);
        if let Some(last) = self.0.get_mut(len / 64) {
            *last &= bit(len) - 1;
        }
    }

    pub fn insert(&mut self, index: usize) {
        self.0[index / 64] |= bit(index);
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> {
        let words = self.0.iter().enumerate().filter(|(_, word)| **word != 0);
        words.flat_map(|(at, &word)| ones(at, word))
    }

    /// Visits the indices in ascending order.
    pub fn retain(&mut self, mut keep: impl FnMut(usize) -> bool) {
        for (at, word) in self.0.iter_mut().enumerate().filter(|(_, word)| **word != 0) {
            ones(at, *word).filter(|&index| !keep(index)).for_each(|index| *word ^= bit(index));
        }
    }

    pub fn clear(&mut self) {
        self.0.fill(0);
    }
}

#[inline(always)]
fn bit(index: usize) -> u64 {
    1 << (index % 64)
}

/// The indices in the word at this position.
fn ones(at: usize, mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(64 * at + lowest)
    })
}
