//! The order in which a batch's contacts or joints are solved: colour by colour, in bundles of as
//! many as there are lanes.

use std::ops::Range;

use crate::colouring::OVERFLOW;
use crate::lanes::MAX_LANES;

/// The slot of everything that does not move. It is never written.
pub const GROUND: u32 = 0;

/// Each colour has two classes.
const BUCKETS: usize = 2 * (OVERFLOW as usize + 1);

/// A contact or joint, with the slots of its bodies.
#[derive(Clone, Copy, Default)]
pub struct Entry {
    pub index: u32,
    pub slots: [u32; 2],
}

/// The entries of one bundle. Spare lanes repeat the first entry between the ground and itself,
/// where it can do nothing.
#[derive(Clone, Copy)]
pub struct Seats {
    pub slots: [[u32; MAX_LANES]; 2],
    pub indices: [u32; MAX_LANES],
    pub taken: usize,
}

#[derive(Default)]
pub struct Schedule {
    unsorted: Vec<(u8, Entry)>,
    entries: Vec<Entry>,
    /// Runs of entries.
    bundles: Vec<Range<usize>>,
    /// Runs of bundles that share no moving body.
    pub colours: Vec<Range<usize>>,
}

impl Schedule {
    #[inline]
    pub fn add(&mut self, colour: u8, second_class: bool, entry: Entry) {
        self.unsorted.push((2 * colour + u8::from(second_class), entry));
    }

    /// Replaces the schedule with one for what has been added since the last. With a `layout`
    /// for each index of the second class, a bundle holds only one class and one layout.
    pub fn arrange(&mut self, width: usize, layout: Option<&dyn Fn(u32) -> u64>) {
        self.bundles.clear();
        self.colours.clear();
        if self.unsorted.is_empty() {
            return;
        }
        let starts = self.sort();
        for colour in 0..usize::from(OVERFLOW) {
            let [start, middle, end] = [0, 1, 2].map(|offset| starts[2 * colour + offset]);
            if start < end {
                let first_bundle = self.bundles.len();
                let mut next = start;
                let mut add_run = |length: usize| {
                    let (first, end) = (next, next + length);
                    self.bundles
                        .extend((first..end).step_by(width).map(|at| at..end.min(at + width)));
                    next = end;
                };
                if let Some(layout) = layout {
                    add_run(middle - start);
                    let entries = &mut self.entries[middle..end];
                    entries.sort_by_cached_key(|entry| layout(entry.index));
                    let runs =
                        entries.chunk_by(|one, other| layout(one.index) == layout(other.index));
                    runs.for_each(|run| add_run(run.len()));
                } else {
                    add_run(end - start);
                }
                self.colours.push(first_bundle..self.bundles.len());
                debug_assert!(share_no_body(&self.entries[start..end]));
            }
        }
        for entry in starts[BUCKETS - 2]..starts[BUCKETS] {
            self.colours.push(self.bundles.len()..self.bundles.len() + 1);
            self.bundles.push(entry..entry + 1);
        }
    }

    pub fn bundle_count(&self) -> usize {
        self.bundles.len()
    }

    #[inline]
    pub fn seats(&self, bundle: usize) -> Seats {
        let entries = &self.entries[self.bundles[bundle].clone()];
        let mut seats = Seats {
            slots: [[GROUND; MAX_LANES]; 2],
            indices: [entries[0].index; MAX_LANES],
            taken: entries.len(),
        };
        for (lane, entry) in entries.iter().enumerate() {
            seats.indices[lane] = entry.index;
            [seats.slots[0][lane], seats.slots[1][lane]] = entry.slots;
        }
        seats
    }

    /// A stable counting sort. Returns where each bucket starts.
    fn sort(&mut self) -> [usize; BUCKETS + 1] {
        let mut starts = [0; BUCKETS + 1];
        self.unsorted.iter().for_each(|&(bucket, _)| starts[usize::from(bucket) + 1] += 1);
        (0..BUCKETS).for_each(|bucket| starts[bucket + 1] += starts[bucket]);
        self.entries.resize(self.unsorted.len(), Entry::default());
        let mut next = starts;
        for (bucket, entry) in self.unsorted.drain(..) {
            self.entries[next[usize::from(bucket)]] = entry;
            next[usize::from(bucket)] += 1;
        }
        starts
    }
}

fn share_no_body(entries: &[Entry]) -> bool {
    let mut slots: Vec<_> =
        entries.iter().flat_map(|entry| entry.slots).filter(|&slot| slot != GROUND).collect();
    slots.sort_unstable();
    slots.windows(2).all(|pair| pair[0] != pair[1])
}
