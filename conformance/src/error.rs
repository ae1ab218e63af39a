//! What can go wrong in a scenario, and with the suite's set-up.

/// What a scenario returns. Any error is that scenario's failure.
pub type Fallible<T = ()> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Why a suite cannot run. A scenario that fails is no such error, but an
/// [`Outcome`](crate::Outcome).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SuiteError {
    /// The engine cannot make a world, such as one that is not built in.
    #[error(transparent)]
    Engine(#[from] physics_api::Error),
    /// A scenario's name is malformed or taken.
    #[error("the scenario name {name:?} {problem}")]
    #[non_exhaustive]
    Name {
        /// The name.
        name: String,
        /// What is wrong with it.
        problem: &'static str,
    },
    /// A filter selects nothing.
    #[error("no scenario's name contains {filter:?}")]
    #[non_exhaustive]
    NoMatch {
        /// The filter.
        filter: String,
    },
    /// An engine's list of deviations is faulty.
    #[error("the deviations of {backend} are faulty: {problem}")]
    #[non_exhaustive]
    Deviations {
        /// The engine's name.
        backend: String,
        /// What is wrong with the list.
        problem: String,
    },
    /// An engine's list of known failures is faulty.
    #[error("the known failures of {backend} are faulty: {problem}")]
    #[non_exhaustive]
    KnownFailures {
        /// The engine's name.
        backend: String,
        /// What is wrong with the list.
        problem: String,
    },
}
