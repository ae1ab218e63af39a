//! The generational arena, which issues and checks handles.

use std::ops::{Index, IndexMut};

use educe::Educe;
use physics_core::limits::MAX_COUNT;
use physics_core::prefetch::AHEAD;
use physics_core::{CowVec, DenseIndex, Error, Slots};

use crate::types::{Handle, RawHandle, WorldTag};

/// Records under handles of type `H`. Indexing takes a dense index, and checks no generation.
#[derive(Educe)]
#[educe(Clone)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Arena<H: Handle, T> {
    world: WorldTag,
    #[cfg_attr(
        feature = "save",
        serde(bound(
            serialize = "T: serde::Serialize",
            deserialize = "T: serde::Deserialize<'de>"
        ))
    )]
    records: Slots<H::Index, T>,
    /// How often each slot has been vacated.
    generations: CowVec<u32>,
    vacant: Vec<u32>,
    count: usize,
}

impl<H: Handle, T> Arena<H, T> {
    pub fn new(world: WorldTag) -> Self {
        Self {
            world,
            records: Slots::default(),
            generations: CowVec::default(),
            vacant: vec![],
            count: 0,
        }
    }

    /// Prepares an empty arena for loading a save. The next calls of [`add`](Self::add) return
    /// `handles`, in order. After those, the arena has the saved `generations` and `vacant` slots.
    pub fn expect(
        &mut self,
        generations: Vec<u32>,
        mut vacant: Vec<u32>,
        handles: impl Iterator<Item = H>,
    ) -> Result<(), Error> {
        let first = vacant.len();
        for handle in handles {
            let RawHandle { slot, generation, .. } = handle.raw();
            if generations.get(slot as usize) != Some(&generation) {
                return Err(Error::invalid("handle", handle, "one that its table lists"));
            }
            vacant.push(slot);
        }
        vacant[first..].reverse();
        let mut is_free = Vec::from_iter(generations.iter().map(|&it| it < u32::MAX));
        let mut claim = |&slot: &u32| is_free.get_mut(slot as usize).is_some_and(std::mem::take);
        if let Some(slot) = vacant.iter().find(|slot| **slot as usize >= MAX_COUNT || !claim(slot))
        {
            return Err(Error::invalid("handle's index", slot, "in its table, and used once"));
        }
        (self.generations, self.vacant) = (generations.into(), vacant);
        Ok(())
    }

    /// The generation of each slot, and the vacant slots.
    pub fn handle_table(&self) -> (Vec<u32>, Vec<u32>) {
        (self.generations.iter().copied().collect(), self.vacant.clone())
    }

    /// Every slot, vacant or not.
    pub fn places(&self) -> &CowVec<Option<T>> {
        self.records.places()
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// Every index that may have a record. It borrows nothing, so records can change meanwhile.
    pub fn slots(&self) -> impl Iterator<Item = H::Index> + use<H, T> {
        (0..self.generations.len()).map(H::Index::from_slot)
    }

    pub fn at(&mut self, index: H::Index) -> Option<&mut T> {
        self.records.get_mut(index)
    }

    pub fn check_room(&self, more: usize) -> Result<(), Error> {
        let count = self.count + more;
        if count > MAX_COUNT {
            return Err(Error::invalid(H::COUNT, count, format_args!("at most {MAX_COUNT}")));
        }
        Ok(())
    }

    #[inline]
    pub fn add(&mut self, record: impl FnOnce(H) -> T) -> H {
        if let Some(later) = self.vacant.len().checked_sub(AHEAD) {
            self.records.prefetch(H::Index::from_slot(self.vacant[later] as usize));
        }
        let slot = self.vacant.pop().unwrap_or_else(|| {
            self.generations.push(0);
            self.generations.len() as u32 - 1
        });
        let generation = self.generations[slot as usize];
        let handle = H::from_raw(RawHandle { slot, generation, world: self.world });
        self.records.insert_with(handle.dense(), || record(handle));
        self.count += 1;
        handle
    }

    /// Makes the next handle that is issued sort after that of `index`.
    pub fn issue_next_after(&mut self, index: H::Index) {
        let last = self.vacant.len();
        match self.vacant.iter().rposition(|&slot| slot as usize > index.slot()) {
            Some(at) => self.vacant.swap(at, last - 1),
            None if self.generations.len() < MAX_COUNT => {
                self.vacant.push(self.generations.len() as u32);
                self.generations.push(0);
            }
            None => {}
        }
    }

    pub fn remove(&mut self, index: H::Index) -> T {
        self.vacate(index);
        self.records.remove(index)
    }

    /// The same without copying the record out.
    #[inline]
    pub fn discard(&mut self, index: H::Index) {
        self.vacate(index);
        self.records.discard(index);
    }

    #[inline]
    fn vacate(&mut self, index: H::Index) {
        let generation = &mut self.generations[index.slot()];
        *generation += 1;
        // A slot that has run out of generations retires, so that no stale handle comes back.
        if *generation < u32::MAX {
            self.vacant.push(index.slot() as u32);
        }
        self.count -= 1;
    }

    /// The index behind a handle that came from the game.
    #[inline]
    pub fn resolve(&self, handle: H) -> Result<H::Index, Error> {
        let raw = handle.raw();
        if !self.world.admits(raw.world) {
            return Err(Error::foreign_handle(handle));
        }
        self.get(handle).map(|_| handle.dense()).ok_or_else(|| Error::stale_handle(handle))
    }

    /// The record behind a handle that came from the game.
    #[inline]
    pub fn lookup(&self, handle: H) -> Result<&T, Error> {
        Ok(&self[self.resolve(handle)?])
    }

    /// The record behind one of this world's handles, unless it has been removed.
    #[inline]
    pub fn get(&self, handle: H) -> Option<&T> {
        let current = self.generations.get(handle.dense().slot()) == Some(&handle.raw().generation);
        self.records.get(handle.dense()).filter(|_| current)
    }

    #[inline]
    pub fn prefetch(&self, index: H::Index) {
        self.records.prefetch(index);
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.records.iter().map(|(_, record)| record)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.records.places_mut().iter_mut().flatten()
    }
}

impl<H: Handle, T> Index<H::Index> for Arena<H, T> {
    type Output = T;

    #[inline]
    fn index(&self, index: H::Index) -> &T {
        &self.records[index]
    }
}

impl<H: Handle, T> IndexMut<H::Index> for Arena<H, T> {
    #[inline]
    fn index_mut(&mut self, index: H::Index) -> &mut T {
        &mut self.records[index]
    }
}
