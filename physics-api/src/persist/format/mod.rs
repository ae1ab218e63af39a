//! The stored format, versions 1 and 2: all that a save file or a recording holds.
//!
//! JSON goes by the names of fields and variants. The binary form goes by the names of variants and
//! the order of fields. So never rename or reorder anything here, and add a field only at the end,
//! with a default. The same holds for the public definitions and events that these types embed.

mod calls;
#[cfg(feature = "save")]
mod definitions;
mod world;

pub(crate) use calls::*;
pub(crate) use world::*;

/// Gives each type the traits that storing it needs.
macro_rules! stored {
    ($($item:item)*) => {$(
        #[derive(Clone)]
        #[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
        $item
    )*};
}
use stored;
