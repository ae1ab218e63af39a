//! Handles, and the arena that issues and checks them.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::{Index, IndexMut};
use std::sync::atomic::{self, AtomicU32};

use physics_core::limits::MAX_COUNT;
use physics_core::{BodyIndex, ColliderIndex, DenseIndex, Error, JointIndex, Slots};

/// Tells one world's handles from another's. All tags compare equal, so that no order or hash
/// depends on how many worlds the process has made.
#[derive(Clone, Copy)]
pub(crate) struct WorldTag(u32);

impl WorldTag {
    pub fn fresh() -> Self {
        static NEXT: AtomicU32 = AtomicU32::new(0);
        Self(NEXT.fetch_add(1, atomic::Ordering::Relaxed))
    }
}

impl PartialEq for WorldTag {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for WorldTag {}

impl PartialOrd for WorldTag {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for WorldTag {
    fn cmp(&self, _: &Self) -> Ordering {
        Ordering::Equal
    }
}

impl Hash for WorldTag {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct RawHandle {
    slot: u32,
    generation: u32,
    world: WorldTag,
}

pub(crate) trait Handle: Copy + fmt::Display {
    type Index: DenseIndex;
    /// Names the field in the error for too many.
    const COUNT: &'static str;

    fn from_raw(raw: RawHandle) -> Self;
    fn raw(self) -> RawHandle;

    /// What the backend knows it by.
    #[inline]
    fn dense(self) -> Self::Index {
        Self::Index::from_slot(self.raw().slot as usize)
    }
}

macro_rules! handle {
    ($name:ident, $index:ident, $noun:literal) => {
        #[doc = concat!("Names one ", $noun, " in a world.")]
        ///
        /// After removal it is stale, and using it is an error, as is using it on another world.
        /// The same calls give equal handles in every world and on every engine.
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(RawHandle);

        impl $name {
            #[doc = concat!("A small number that no other ", $noun, " in the world has now.")]
            /// It suits indexing a game's own tables, and is used again after removal.
            pub fn index(self) -> usize {
                self.0.slot as usize
            }
        }

        impl Handle for $name {
            type Index = $index;
            const COUNT: &'static str = concat!($noun, " count");

            #[inline]
            fn from_raw(raw: RawHandle) -> Self {
                Self(raw)
            }

            #[inline]
            fn raw(self) -> RawHandle {
                self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(formatter, "{} {}v{}", $noun, self.0.slot, self.0.generation)
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(formatter, "{}({}v{})", stringify!($name), self.0.slot, self.0.generation)
            }
        }
    };
}

handle!(BodyId, BodyIndex, "body");
handle!(ColliderId, ColliderIndex, "collider");
handle!(JointId, JointIndex, "joint");
handle!(VehicleId, usize, "vehicle");
handle!(CharacterId, usize, "character");
handle!(ActionId, usize, "action");

/// Records under handles of type `H`. Indexing is by dense index, and trusts it.
pub(crate) struct Arena<H: Handle, T> {
    world: WorldTag,
    records: Slots<H::Index, T>,
    /// How often each slot has been vacated.
    generations: Vec<u32>,
    vacant: Vec<u32>,
    count: usize,
}

impl<H: Handle, T> Arena<H, T> {
    pub fn new(world: WorldTag) -> Self {
        Self { world, records: Slots::default(), generations: vec![], vacant: vec![], count: 0 }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn check_room(&self, more: usize) -> Result<(), Error> {
        let count = self.count + more;
        if count > MAX_COUNT {
            return Err(Error::invalid(H::COUNT, count, format_args!("at most {MAX_COUNT}")));
        }
        Ok(())
    }

    pub fn add(&mut self, record: impl FnOnce(H) -> T) -> H {
        let slot = self.vacant.pop().unwrap_or_else(|| {
            self.generations.push(0);
            self.generations.len() as u32 - 1
        });
        let generation = self.generations[slot as usize];
        let handle = H::from_raw(RawHandle { slot, generation, world: self.world });
        self.records.insert(handle.dense(), record(handle));
        self.count += 1;
        handle
    }

    pub fn remove(&mut self, index: H::Index) -> T {
        let generation = &mut self.generations[index.slot()];
        *generation += 1;
        // A slot that has run out of generations retires, so that no stale handle comes back.
        if *generation < u32::MAX {
            self.vacant.push(index.slot() as u32);
        }
        self.count -= 1;
        self.records.remove(index)
    }

    /// The index behind a handle that came from the game.
    #[inline]
    pub fn resolve(&self, handle: H) -> Result<H::Index, Error> {
        let raw = handle.raw();
        if raw.world.0 != self.world.0 {
            return Err(Error::foreign_handle(handle));
        }
        self.get(handle).map(|_| handle.dense()).ok_or_else(|| Error::stale_handle(handle))
    }

    /// The record behind one of this world's handles, unless it has been removed.
    #[inline]
    pub fn get(&self, handle: H) -> Option<&T> {
        let current = self.generations.get(handle.dense().slot()) == Some(&handle.raw().generation);
        self.records.get(handle.dense()).filter(|_| current)
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.records.iter().map(|(_, record)| record)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.records.places_mut().iter_mut().flatten()
    }

    /// Leaves it empty, so that its records can be worked on beside the rest of the world.
    pub fn take(&mut self) -> Self {
        std::mem::replace(self, Self::new(self.world))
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
