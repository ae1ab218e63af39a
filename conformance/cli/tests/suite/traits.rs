//! The traits that users of the suite rely on, which a private field can take away unnoticed. The
//! compiler checks these, so there is nothing to run.

use std::fmt::Debug;

use physics_conformance::{Engine, Report, Scenario, Scene, Suite, SuiteError, Trial};

const _: fn() = || {
    fn shared<T: Debug + Send + Sync + 'static>() {}
    fn cloned<T: Debug + Send + Sync + Clone + 'static>() {}
    fn compared<T: Debug + Send + Sync + Clone + PartialEq + 'static>() {}
    fn error<T: std::error::Error + Send + Sync + 'static>() {}

    shared::<Trial>();
    shared::<Scene>();
    cloned::<Engine>();
    cloned::<Scenario>();
    cloned::<Suite>();
    compared::<Report>();
    error::<SuiteError>();
};
