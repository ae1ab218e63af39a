//! Borrowed views of one thing in a world.

mod body;
mod body_mut;
mod character;
mod collider;
mod joint;
mod vehicle;

pub use body::{Body, BodyMut, BodyRef};
pub use character::{Character, CharacterMut, CharacterRef};
pub use collider::{Collider, ColliderMut, ColliderRef};
pub use joint::{Joint, JointMut, JointRef};
pub use vehicle::{Vehicle, VehicleMut, VehicleRef};

/// Declares the reading and the writing view of one kind of record.
macro_rules! views {
    ($trait:ident, $read:ident, $write:ident, $record:ty, $index:ty, $arena:ident, $noun:literal) => {
        mod sealed {
            pub trait Sealed {
                fn view(&self) -> super::$read<'_>;
            }
        }

        #[doc = concat!("A ", $noun, ", to read through [`", stringify!($trait), "`].")]
        #[derive(Clone, Copy)]
        pub struct $read<'a> {
            front: &'a FrontEnd,
            record: &'a $record,
        }

        #[doc = concat!("A ", $noun, ", to change, and to read through [`", stringify!($trait), "`].")]
        ///
        /// # Errors
        ///
        /// A change is refused, and changes nothing, if its value is past the
        /// [`limits`](crate::limits) or needs an [`Ability`](crate::Ability) that the engine lacks.
        pub struct $write<'a> {
            pub(super) front: &'a mut FrontEnd,
            pub(super) index: $index,
        }

        impl<'a> $read<'a> {
            #[inline]
            pub(crate) fn new(front: &'a FrontEnd, index: $index) -> Self {
                Self::of(front, &front.$arena[index])
            }

            #[inline]
            pub(crate) fn of(front: &'a FrontEnd, record: &'a $record) -> Self {
                Self { front, record }
            }
        }

        impl<'a> $write<'a> {
            pub(crate) fn new(front: &'a mut FrontEnd, index: $index) -> Self {
                Self { front, index }
            }
        }

        super::views!(@both $trait, $read, $read, |view| *view);
        super::views!(@both $trait, $read, $write, |view| $read::new(view.front, view.index));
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
