//! Why a command ends with a status other than 0.

use std::io;

use physics_api::import::ImportError;
use physics_api::{Error, FileError};
use physics_conformance::SuiteError;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("{failed} of {runs} runs of scenarios failed")]
    Scenarios { failed: usize, runs: usize },
    #[error("{failed} of {rates} checks of properties failed")]
    Properties { failed: usize, rates: usize },
    #[error("the saves differ in {differences} {}", if *differences == 1 { "place" } else { "places" })]
    Saves { differences: usize },
    #[error("the engines differ beyond chaos: {}", .pairs.join("; "))]
    Differences { pairs: Vec<String> },
    #[error("{0}")]
    Usage(String),
    #[error("cannot write {target}: {error}")]
    Output { target: String, error: io::Error },
    #[error(transparent)]
    Import(#[from] ImportError),
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    World(#[from] Error),
    #[error(transparent)]
    Suite(SuiteError),
}

impl From<SuiteError> for Failure {
    fn from(error: SuiteError) -> Self {
        match error {
            SuiteError::Engine(error) => Self::World(error),
            SuiteError::NoMatch { .. } => {
                Self::Usage(format!("{error}: `conformance list` shows their names"))
            }
            _ => Self::Suite(error),
        }
    }
}

impl Failure {
    /// 1 if an engine is at fault, and 2 for bad usage or input.
    pub fn status(&self) -> u8 {
        match self {
            Self::Scenarios { .. }
            | Self::Saves { .. }
            | Self::Properties { .. }
            | Self::Differences { .. }
            | Self::World(Error::Engine { .. }) => 1,
            _ => 2,
        }
    }
}
