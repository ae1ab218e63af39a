//! What a flat vector knows of its copies: the version of each item, and which differ from the base.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::bits::{BitSet, WriteLog};
use super::packed::{Base, Packed, Version};

/// An overlay may hold this many items at rest, and this many more for each item that changes,
/// before a new base is considered. A steady world so never needs one.
const FREE_ITEMS: [usize; 2] = [256, 8];

pub struct History<T> {
    versions: Vec<Version>,
    base: Option<Arc<Base<T>>>,
    /// The items whose versions are not those in the base.
    changed: BitSet,
    /// The items that have changed since [`take_unseen`](Self::take_unseen).
    unseen: BitSet,
    /// How many writes there have been since the last copy.
    writes: usize,
    /// How many copies of items at rest a new base would have saved.
    waste: usize,
}

impl<T> Default for History<T> {
    fn default() -> Self {
        let (versions, base, changed, unseen, writes, waste) = Default::default();
        Self { versions, base, changed, unseen, writes, waste }
    }
}

impl<T> History<T> {
    /// Gives a new version to each item that has been `written`.
    pub fn accept(&mut self, written: &WriteLog, len: usize) {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        let version = NEXT.fetch_add(1, Relaxed);
        self.resize(len);
        written.drain(|index| {
            self.versions[index] = version;
            self.changed.insert(index);
            self.unseen.insert(index);
            self.writes += 1;
        });
    }

    pub fn take_unseen(&mut self, visit: impl FnMut(usize)) {
        self.unseen.iter().for_each(visit);
        self.unseen.clear();
    }

    /// A new item has the version zero, which no copy has.
    fn resize(&mut self, len: usize) {
        self.versions.resize(len, 0);
        self.changed.resize(len);
        self.unseen.resize(len);
    }
}

impl<T: Clone> History<T> {
    /// Copies `items` into `packed`. A new base is made once the lack of one has cost half as much.
    pub fn pack(&mut self, items: &[T], packed: &mut Packed<T>) {
        let mut count = self.changed.iter().count();
        let free = FREE_ITEMS[0] + (1 + FREE_ITEMS[1]) * std::mem::take(&mut self.writes);
        self.waste += count.saturating_sub(free);
        if self.base.is_none() || 2 * self.waste > items.len() {
            let base = Base { versions: self.versions.clone(), items: items.to_vec() };
            (self.base, self.waste, count) = (Some(Arc::new(base)), 0, 0);
            self.changed.clear();
        }
        (packed.len, packed.base) = (items.len(), self.base.clone());
        let entry = |index| (index, self.versions[index], &items[index]);
        packed.set_overlay(count, self.changed.iter().map(entry));
    }

    /// Makes `items` equal to `packed`, by copying those whose versions differ.
    pub fn restore(&mut self, items: &mut Vec<T>, packed: &Packed<T>) {
        let theirs = packed.base.as_ref().expect("it has been copied into");
        items.truncate(packed.len);
        self.resize(packed.len);
        let own = self.base.get_or_insert_with(|| Arc::clone(theirs));
        let first_suspect = if Arc::ptr_eq(own, theirs) { items.len() } else { 0 };
        let suspects = packed.overlay().map(|(index, ..)| index).chain(first_suspect..packed.len);
        suspects.for_each(|index| self.changed.insert(index));

        let mut overlay = packed.overlay().peekable();
        self.changed.retain(|index| {
            let (_, version, item) = (overlay.next_if(|entry| entry.0 == index))
                .unwrap_or_else(|| (index, theirs.versions[index], &theirs.items[index]));
            if std::mem::replace(&mut self.versions[index], version) != version {
                self.unseen.insert(index);
                match items.get_mut(index) {
                    Some(old) => old.clone_from(item),
                    None => items.push(item.clone()),
                }
            }
            own.versions.get(index) != Some(&version)
        });
    }
}
