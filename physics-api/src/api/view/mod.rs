//! Borrowed views of one thing in a world.

mod body;
mod character;
mod collider;
mod joint;
mod vehicle;

pub use body::{Body, BodyMut, BodyRef};
pub use character::{Character, CharacterMut, CharacterRef};
pub use collider::{Collider, ColliderMut, ColliderRef};
pub use joint::{Joint, JointMut, JointRef};
pub use vehicle::{Vehicle, VehicleMut, VehicleRef};

/// Declares the reading and the writing view of one kind of record, such as `BodyRef` and
/// `BodyMut`. Both implement `$trait`, which has the getters.
macro_rules! views {
    (
        $noun:literal, $trait:ident, $read:ident, $write:ident, $id:ty,
        $record:ty, in $($arena:ident).+, recorded as $call:ty
    ) => {
        mod sealed {
            pub trait Sealed {
                fn view(&self) -> super::$read<'_>;
            }
        }

        #[doc = concat!("A ", $noun, ", to read through [`", stringify!($trait), "`].")]
        #[derive(Clone, Copy)]
        pub struct $read<'a> {
            world: &'a WorldState,
            record: &'a $record,
        }

        #[doc = concat!("A ", $noun, ", to change, and to read through [`", stringify!($trait), "`].")]
        ///
        /// # Errors
        ///
        /// A change is refused, and changes nothing, if its value is past the
        /// [`limits`](crate::limits) or needs an [`Ability`](crate::Ability) that the engine lacks.
        pub struct $write<'a> {
            world: &'a mut WorldState,
            id: $id,
        }

        impl<'a> $read<'a> {
            #[inline]
            pub(in crate::api) fn new(world: &'a WorldState, record: &'a $record) -> Self {
                Self { world, record }
            }

            #[inline]
            pub(in crate::api) fn find(world: &'a WorldState, id: $id) -> Result<Self, Error> {
                Ok(Self::new(world, world.$($arena).+.lookup(id)?))
            }

            #[allow(dead_code, reason = "no call lists every collider")]
            pub(in crate::api) fn all(world: &'a WorldState) -> crate::Iter<'a, Self> {
                crate::Iter::new(world.$($arena).+.iter().map(|record| Self::new(world, record)))
            }

            #[inline]
            fn store(self) -> &'a crate::world::Store {
                &self.world.front.store
            }
        }

        impl<'a> $write<'a> {
            #[inline]
            pub(in crate::api) fn find(world: &'a mut WorldState, id: $id) -> Result<Self, Error> {
                world.$($arena).+.resolve(id)?;
                world.check_working().map(|()| Self { world, id })
            }

            /// Does `work`, and unless that is refused, records `call`. The view holds the only
            /// borrow of a working world, so the engine cannot have failed since.
            #[inline]
            fn change(
                &mut self,
                call: $call,
                work: impl FnOnce(&mut WorldState, <$id as Handle>::Index) -> Result<(), Error>,
            ) -> Result<(), Error> {
                let _floats = crate::world::StandardFloats::enter();
                work(self.world, self.id.dense()).map(|()| self.record(call))
            }

            #[inline]
            fn record(&mut self, call: $call) {
                self.world.journal.note(|| crate::persist::format::Call::$trait(self.id, call));
            }
        }

        super::views!(@both $trait, $read, $read, |view| *view);
        super::views!(@both $trait, $read, $write, |view| {
            $read::new(view.world, &view.world.$($arena).+[view.id.dense()])
        });
    };
    (@both $trait:ident, $read:ident, $view:ident, |$this:ident| $as_read:expr) => {
        impl sealed::Sealed for $view<'_> {
            #[inline]
            fn view(&self) -> $read<'_> {
                let $this = self;
                $as_read
            }
        }

        impl $trait for $view<'_> {}

        impl std::fmt::Debug for $view<'_> {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.debug_tuple(stringify!($view)).field(&self.id()).finish()
            }
        }
    };
}
use views;
