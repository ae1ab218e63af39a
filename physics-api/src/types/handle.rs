//! Handles: a slot, and a generation that tells a stale handle from the slot's present one.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher, RandomState};
use std::sync::atomic::{self, AtomicU32};
use std::sync::{LazyLock, PoisonError, RwLock};

use physics_core::{BodyIndex, ColliderIndex, DenseIndex, JointIndex};

/// Tells one world's handles from another's. All tags compare equal, so that no order or hash
/// depends on how many worlds the process has made.
#[derive(Clone, Copy)]
#[cfg_attr(feature = "save", derive(serde::Deserialize))]
pub(crate) struct WorldTag(u32);

/// The tags of the worlds that have been written to files. A file holds no tag, so that equal worlds
/// give equal bytes, and a world that is read from one admits all of these.
static WRITTEN: RwLock<BTreeSet<u32>> = RwLock::new(BTreeSet::new());

impl WorldTag {
    /// The tag of a handle or a world that was read from a file or from bits. Every world admits it.
    const ANY: Self = Self(u32::MAX);

    /// Tags count on from a random number, so that a tag in a file from another process matches none.
    pub fn fresh() -> Self {
        static NEXT: LazyLock<AtomicU32> =
            LazyLock::new(|| AtomicU32::new(RandomState::new().hash_one(()) as u32 >> 1));
        Self(NEXT.fetch_add(1, atomic::Ordering::Relaxed))
    }

    #[inline]
    pub fn admits(self, other: Self) -> bool {
        other.0 == self.0 || other.0 == Self::ANY.0 || self.0 == Self::ANY.0 && other.was_written()
    }

    fn was_written(self) -> bool {
        WRITTEN.read().unwrap_or_else(PoisonError::into_inner).contains(&self.0)
    }
}

#[cfg(feature = "save")]
impl serde::Serialize for WorldTag {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        WRITTEN.write().unwrap_or_else(PoisonError::into_inner).insert(self.0);
        serializer.serialize_u32(Self::ANY.0)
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
#[cfg_attr(
    feature = "save",
    derive(serde::Serialize, serde::Deserialize),
    serde(from = "[u32; 2]", into = "[u32; 2]")
)]
pub(crate) struct RawHandle {
    pub slot: u32,
    pub generation: u32,
    pub world: WorldTag,
}

impl From<[u32; 2]> for RawHandle {
    fn from([slot, generation]: [u32; 2]) -> Self {
        Self { slot, generation, world: WorldTag::ANY }
    }
}

impl From<RawHandle> for [u32; 2] {
    fn from(handle: RawHandle) -> Self {
        [handle.slot, handle.generation]
    }
}

pub(crate) trait Handle: Copy + fmt::Display {
    type Index: DenseIndex;
    /// Names the field in the error for too many.
    const COUNT: &'static str;

    fn from_raw(raw: RawHandle) -> Self;
    fn raw(self) -> RawHandle;

    /// Its dense index, by which the backend knows it.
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
        #[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
        pub struct $name(RawHandle);

        impl $name {
            #[doc = concat!("A small number that no other ", $noun, " in the world has now.")]
            /// It suits indexing a game's own tables, and is used again after removal.
            pub fn index(self) -> usize {
                self.0.slot as usize
            }

            /// The handle as a plain integer, for a script, a message or a game's own file.
            #[doc(alias("to_u64", "into_raw"))]
            pub fn to_bits(self) -> u64 {
                u64::from(self.0.generation) << 32 | u64::from(self.0.slot)
            }

            /// The handle that gave these [bits](Self::to_bits). It does not know its world, so
            /// every world takes it for its own. Bits that name nothing make a stale handle.
            #[doc(alias("from_u64", "from_raw"))]
            pub fn from_bits(bits: u64) -> Self {
                Self([bits as u32, (bits >> 32) as u32].into())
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
