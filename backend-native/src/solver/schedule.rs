//! The Gauss-Seidel order of a batch's contacts or joints: colour by colour, in bundles of as many
//! as there are lanes.

use std::ops::Range;

use super::contact::class::Class;
use crate::simd::MAX_LANES;
use crate::world::graph::{Edge, EdgeKind, OVERFLOW};

/// The slot that stands for everything that does not move. No constraint changes it.
pub const GROUND: u32 = 0;

/// A contact or joint, with the slots of its bodies.
#[derive(Clone, Copy, Default)]
pub struct Entry {
    pub index: u32,
    pub slots: [u32; 2],
    /// Two entries can share a bundle if they agree in this.
    layout: u32,
}

/// What is in each lane of a bundle. Spare lanes repeat the first entry between the ground and
/// itself, where it can do nothing.
#[derive(Clone, Copy)]
pub struct BundleLanes {
    pub slots: [[u32; MAX_LANES]; 2],
    pub indices: [u32; MAX_LANES],
    pub lane_count: usize,
}

#[derive(Default)]
pub struct Schedule {
    /// For each colour that has been seen, its entries by class: contacts by their [`Class`], and
    /// ball joints before the others.
    classes: Vec<[Vec<Entry>; Class::COUNT]>,
    /// For each colour, one more than its index in `classes`.
    places: Vec<u8>,
    /// A bit for each colour that has entries.
    used: u128,
    entries: Vec<Entry>,
    /// Ranges of entries that can share bundles, and whether each begins a colour.
    runs: Vec<(Range<usize>, bool)>,
    /// Each bundle's range of entries.
    bundles: Vec<Range<usize>>,
    /// Each colour's range of bundles, which share no moving body.
    pub colours: Vec<Range<usize>>,
}

impl Schedule {
    #[inline]
    pub fn add(&mut self, edge: &Edge, slots: [u32; 2], class: usize) {
        if self.used >> edge.colour & 1 == 0 {
            self.open(edge.colour);
        }
        let layout = if edge.kind == EdgeKind::GenericJoint { edge.layout + 1 } else { 0 };
        let classes = &mut self.classes[usize::from(self.places[usize::from(edge.colour)] - 1)];
        classes[class].push(Entry { index: edge.index, slots, layout });
    }

    #[cold]
    fn open(&mut self, colour: u8) {
        self.used |= 1 << colour;
        self.places.resize(usize::from(OVERFLOW) + 1, 0);
        if self.places[usize::from(colour)] == 0 {
            self.classes.push(Default::default());
            self.places[usize::from(colour)] = self.classes.len() as u8;
        }
    }

    /// Replaces the schedule with one for the entries added since the last. Each colour is sorted
    /// into `parts` by ranges of the `slots`, so that a thread keeps to its own bodies.
    pub fn arrange(&mut self, parts: usize, slots: usize) {
        self.entries.clear();
        self.runs.clear();
        while self.used != 0 {
            let (colour, start) = (self.used.trailing_zeros() as usize, self.entries.len());
            self.used &= self.used - 1;
            let classes = &mut self.classes[usize::from(self.places[colour] - 1)];
            let is_mixed = classes[1].first().is_some_and(|entry| entry.layout > 0);
            if is_mixed {
                classes[1].sort_unstable_by_key(|entry| (entry.layout, entry.slots[1]));
            }
            if parts == 1 || is_mixed || colour == usize::from(OVERFLOW) {
                classes.iter().for_each(|class| self.entries.extend_from_slice(class));
            } else {
                partition(classes, parts, slots, &mut self.entries);
            }
            classes.iter_mut().for_each(Vec::clear);

            let is_overflow = colour == usize::from(OVERFLOW);
            debug_assert!(is_overflow || share_no_body(&self.entries[start..]));
            let mut first = start;
            for run in self.entries[start..]
                .chunk_by(|one, next| !is_overflow && one.layout == next.layout)
            {
                self.runs.push((first..first + run.len(), is_overflow || first == start));
                first += run.len();
            }
        }
    }

    /// How many bundles the schedule would take at this SIMD `width`.
    pub fn count_at(&self, width: usize) -> usize {
        self.runs.iter().map(|(run, _)| run.len().div_ceil(width)).sum()
    }

    /// Cuts the entries into bundles of this `width`.
    pub fn cut(&mut self, width: usize) {
        self.bundles.clear();
        self.colours.clear();
        for (run, begins_colour) in &self.runs {
            if *begins_colour {
                self.colours.push(self.bundles.len()..0);
            }
            self.bundles.extend(run.clone().step_by(width).map(|at| at..run.end.min(at + width)));
            self.colours.last_mut().into_iter().for_each(|colour| colour.end = self.bundles.len());
        }
    }

    pub fn bundle_count(&self) -> usize {
        self.bundles.len()
    }

    /// Empty past the last bundle.
    #[inline]
    pub fn entries(&self, bundle: usize) -> &[Entry] {
        self.bundles.get(bundle).map_or(&[], |bundle| &self.entries[bundle.clone()])
    }

    #[inline]
    pub fn lanes(&self, bundle: usize) -> BundleLanes {
        let entries = self.entries(bundle);
        let mut lanes = BundleLanes {
            slots: [[GROUND; MAX_LANES]; 2],
            indices: [entries[0].index; MAX_LANES],
            lane_count: entries.len(),
        };
        for (lane, entry) in entries.iter().enumerate().take(MAX_LANES) {
            lanes.indices[lane] = entry.index;
            [lanes.slots[0][lane], lanes.slots[1][lane]] = entry.slots;
        }
        lanes
    }
}

/// The most parts of a colour.
pub const MAX_PARTS: usize = 16;

/// A counting sort by part, and then by class.
fn partition(classes: &[Vec<Entry>], parts: usize, slots: usize, entries: &mut Vec<Entry>) {
    let scale = ((parts as u64) << 32) / slots as u64;
    let each = || {
        classes.iter().zip(0..).flat_map(move |(entries, class)| {
            entries.iter().map(move |entry| {
                let slot = entry.slots[0].max(entry.slots[1]);
                (Class::COUNT * ((u64::from(slot) * scale) >> 32) as usize + class, entry)
            })
        })
    };
    let mut starts = [0; Class::COUNT * MAX_PARTS];
    each().for_each(|(bucket, _)| starts[bucket] += 1);
    let mut end = entries.len();
    starts.iter_mut().for_each(|start| end += std::mem::replace(start, end));
    entries.resize(end, Entry::default());
    each().for_each(|(bucket, entry)| {
        entries[starts[bucket]] = *entry;
        starts[bucket] += 1;
    });
}

/// Checks the slots a page at a time, so that debug builds allocate no more than others.
fn share_no_body(entries: &[Entry]) -> bool {
    const PAGE: u32 = 1024;
    let slots = || entries.iter().flat_map(|entry| entry.slots).filter(|&slot| slot != GROUND);
    (0..=slots().max().unwrap_or(0) / PAGE).all(|page| {
        let mut seen = [false; PAGE as usize];
        let mut on_page = slots().filter(|slot| slot / PAGE == page);
        on_page.all(|slot| !std::mem::replace(&mut seen[(slot % PAGE) as usize], true))
    })
}
