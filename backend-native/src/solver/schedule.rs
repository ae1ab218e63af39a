//! The order in which a batch's contacts or joints are solved: colour by colour, in bundles of as
//! many as there are lanes.

use std::ops::Range;

use crate::colouring::{Edge, EdgeKind, OVERFLOW};
use crate::lanes::MAX_LANES;

/// The slot of everything that does not move. It is never written.
pub const GROUND: u32 = 0;

/// A contact or joint, with the slots of its bodies.
#[derive(Clone, Copy, Default)]
pub struct Entry {
    pub index: u32,
    pub slots: [u32; 2],
    /// Two entries can share a bundle if they agree in this.
    layout: u32,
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
    /// For each colour that has been seen, its plain entries and its others.
    classes: Vec<[Vec<Entry>; 2]>,
    /// For each colour, one more than its place among the classes.
    places: Vec<u8>,
    /// A bit for each colour that has entries.
    used: u128,
    entries: Vec<Entry>,
    /// Entries that can share bundles, and whether they begin a colour.
    runs: Vec<(Range<usize>, bool)>,
    /// Runs of entries.
    bundles: Vec<Range<usize>>,
    /// Runs of bundles that share no moving body.
    pub colours: Vec<Range<usize>>,
}

impl Schedule {
    #[inline]
    pub fn add(&mut self, edge: &Edge, slots: [u32; 2]) {
        if self.used >> edge.colour & 1 == 0 {
            self.open(edge.colour);
        }
        let is_plain = matches!(edge.kind, EdgeKind::PointContact | EdgeKind::BallJoint);
        let layout = if edge.kind == EdgeKind::ArticulatedJoint { edge.layout + 1 } else { 0 };
        let class = &mut self.classes[usize::from(self.places[usize::from(edge.colour)] - 1)];
        class[usize::from(!is_plain)].push(Entry { index: edge.index, slots, layout });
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

    /// Replaces the schedule with one for what has been added since the last. Each colour is
    /// divided into `parts` by its share of the `slots`, so that a thread keeps to its own bodies.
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
                divide(classes, parts, slots, &mut self.entries);
            }
            classes.iter_mut().for_each(Vec::clear);

            let is_alone = colour == usize::from(OVERFLOW);
            debug_assert!(is_alone || share_no_body(&self.entries[start..]));
            let mut first = start;
            for run in
                self.entries[start..].chunk_by(|one, next| !is_alone && one.layout == next.layout)
            {
                self.runs.push((first..first + run.len(), is_alone || first == start));
                first += run.len();
            }
        }
    }

    /// How many bundles of this `width` it would take.
    pub fn count_at(&self, width: usize) -> usize {
        self.runs.iter().map(|(run, _)| run.len().div_ceil(width)).sum()
    }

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

    /// None, past the last bundle.
    #[inline]
    pub fn entries(&self, bundle: usize) -> &[Entry] {
        self.bundles.get(bundle).map_or(&[], |bundle| &self.entries[bundle.clone()])
    }

    #[inline]
    pub fn seats(&self, bundle: usize) -> Seats {
        let entries = self.entries(bundle);
        let mut seats = Seats {
            slots: [[GROUND; MAX_LANES]; 2],
            indices: [entries[0].index; MAX_LANES],
            taken: entries.len(),
        };
        for (lane, entry) in entries.iter().enumerate().take(MAX_LANES) {
            seats.indices[lane] = entry.index;
            [seats.slots[0][lane], seats.slots[1][lane]] = entry.slots;
        }
        seats
    }
}

/// The most parts of a colour.
pub const MAX_PARTS: usize = 16;

/// A counting sort by part, and then by class.
fn divide(classes: &[Vec<Entry>; 2], parts: usize, slots: usize, entries: &mut Vec<Entry>) {
    let scale = ((parts as u64) << 32) / slots as u64;
    let each = || {
        classes.iter().zip(0..).flat_map(move |(entries, class)| {
            entries.iter().map(move |entry| {
                let slot = entry.slots[0].max(entry.slots[1]);
                (2 * ((u64::from(slot) * scale) >> 32) as usize + class, entry)
            })
        })
    };
    let mut starts = [0; 2 * MAX_PARTS];
    each().for_each(|(bucket, _)| starts[bucket] += 1);
    let mut end = entries.len();
    starts.iter_mut().for_each(|start| end += std::mem::replace(start, end));
    entries.resize(end, Entry::default());
    each().for_each(|(bucket, entry)| {
        entries[starts[bucket]] = *entry;
        starts[bucket] += 1;
    });
}

/// It takes the slots a page at a time, so that debug builds allocate no more than others.
fn share_no_body(entries: &[Entry]) -> bool {
    const PAGE: u32 = 1024;
    let slots = || entries.iter().flat_map(|entry| entry.slots).filter(|&slot| slot != GROUND);
    (0..=slots().max().unwrap_or(0) / PAGE).all(|page| {
        let mut seen = [false; PAGE as usize];
        let mut on_page = slots().filter(|slot| slot / PAGE == page);
        on_page.all(|slot| !std::mem::replace(&mut seen[(slot % PAGE) as usize], true))
    })
}
