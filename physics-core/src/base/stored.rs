//! Helpers for what goes through serde: an engine's own state, and the definitions that games write.

use std::collections::HashMap;

pub use serde;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Error;

/// The bytes of an engine's state, as MessagePack.
pub fn encode(state: &impl Serialize) -> Vec<u8> {
    rmp_serde::to_vec(state).expect("it is plain data")
}

/// The reverse of [`encode`].
///
/// # Errors
///
/// If `bytes` do not hold a `T`.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Error> {
    rmp_serde::from_slice(bytes).map_err(invalid_state)
}

/// The error for an engine's state that cannot be used.
pub fn invalid_state(cause: impl std::fmt::Display) -> Error {
    Error::invalid("saved state", format_args!("unreadable ({cause})"), "as this version writes it")
}

/// Writes a hash map in the order of its encoded keys, so that equal maps give equal bytes.
///
/// # Errors
///
/// Those of the `serializer`.
pub fn sorted<K: Serialize, V: Serialize, H, S: Serializer>(
    map: &HashMap<K, V, H>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let mut entries = Vec::from_iter(map);
    entries.sort_by_cached_key(|(key, _)| encode(key));
    serializer.collect_map(entries)
}

/// A field that may be left out. Unlike an `Option`, it is written as the bare value.
#[derive(Debug)]
pub struct Given<T>(pub Option<T>);

impl<T> Given<T> {
    /// A field that was left out.
    pub fn absent() -> Self {
        Self(None)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Given<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        T::deserialize(deserializer).map(|value| Self(Some(value)))
    }
}

/// Implements `Deserialize` for structs whose defaults depend on fields that must be given.
///
/// `Name { fields, in, order } needs (some: Type) for default;` The fields that are left out are
/// those of `default`, and one that is not listed is refused by name.
#[doc(hidden)]
#[macro_export]
macro_rules! deserialize_with_defaults {
    ($($name:ident { $($field:ident),* } needs ($($needed:ident: $kind:ty),*) for $default:expr;)*) => {$(
        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                // Each field's type is inferred. The struct has the same name, which RON reads.
                #[allow(non_camel_case_types)]
                mod fields {
                    use $crate::stored::Given;

                    #[derive(serde::Deserialize)]
                    #[serde(deny_unknown_fields)]
                    pub struct $name<$($field),*> {
                        $(#[serde(default = "Given::absent")] pub $field: Given<$field>,)*
                    }
                }
                let fields::$name { $($field),* } = fields::$name::deserialize(deserializer)?;
                let default = {
                    $(let missing = || serde::de::Error::missing_field(stringify!($needed));
                    let $needed: $kind = $needed.0.clone().ok_or_else(missing)?;)*
                    $default
                };
                Ok(Self { $($field: $field.0.unwrap_or(default.$field)),* })
            }
        }
    )*};
}
