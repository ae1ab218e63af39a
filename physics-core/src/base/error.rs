//! What can go wrong.

use std::fmt::Display;

use crate::Ability;

/// Why a call was refused. Unless the engine itself failed, the world is unchanged.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A value makes no sense, or is past the [`limits`](crate::limits).
    #[error("{field} is {value}, but must be {expected}")]
    #[non_exhaustive]
    Invalid {
        /// The field or argument.
        field: &'static str,
        /// What it held.
        value: String,
        /// What it may hold.
        expected: String,
    },
    /// A handle names something that has been removed.
    #[error("{handle} has been removed")]
    #[non_exhaustive]
    StaleHandle {
        /// The handle, as it prints.
        handle: String,
    },
    /// A handle was made by another world.
    #[error("{handle} belongs to another world")]
    #[non_exhaustive]
    ForeignHandle {
        /// The handle, as it prints.
        handle: String,
    },
    /// The backend cannot do what was asked.
    #[error("the {backend} backend does not support {ability}")]
    #[non_exhaustive]
    Unsupported {
        /// The backend's name.
        backend: &'static str,
        /// What it lacks.
        ability: Ability,
    },
    /// The backend that was asked for is not built in, or none is.
    #[error("{message}")]
    #[non_exhaustive]
    NoBackend {
        /// What was asked for, and what to enable.
        message: String,
    },
    /// The engine failed. The world's bodies can still be read, but it takes no more changes until
    /// it is restored, loaded or switched to another engine.
    #[error("the {backend} engine failed: {message}")]
    #[non_exhaustive]
    Engine {
        /// The backend's name.
        backend: &'static str,
        /// What the engine said.
        message: String,
    },
}

impl Error {
    /// An [`Error::Invalid`].
    #[cold]
    pub fn invalid(field: &'static str, value: impl Display, expected: impl Display) -> Self {
        Self::Invalid { field, value: value.to_string(), expected: expected.to_string() }
    }

    /// An [`Error::StaleHandle`].
    #[cold]
    #[doc(hidden)]
    pub fn stale_handle(handle: impl Display) -> Self {
        Self::StaleHandle { handle: handle.to_string() }
    }

    /// An [`Error::ForeignHandle`].
    #[cold]
    #[doc(hidden)]
    pub fn foreign_handle(handle: impl Display) -> Self {
        Self::ForeignHandle { handle: handle.to_string() }
    }

    /// An [`Error::Unsupported`].
    #[cold]
    pub fn unsupported(backend: &'static str, ability: Ability) -> Self {
        Self::Unsupported { backend, ability }
    }

    /// An [`Error::NoBackend`].
    #[cold]
    #[doc(hidden)]
    pub fn no_backend(message: impl Display) -> Self {
        Self::NoBackend { message: message.to_string() }
    }

    /// An [`Error::Engine`].
    #[cold]
    pub fn engine(backend: &'static str, message: impl Display) -> Self {
        Self::Engine { backend, message: message.to_string() }
    }
}
