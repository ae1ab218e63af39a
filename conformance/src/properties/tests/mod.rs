//! The scenes are fair and varied, and the measurements are right. That each property can fail is
//! shown with sabotaged backends, in the tests of the command line's crate.

mod coverage;
mod judging;
mod soundness;

use super::SceneDef;
use crate::Engine;

fn native() -> Engine {
    Engine::built_in("native").unwrap()
}

fn scenes(count: u64) -> impl Iterator<Item = SceneDef> {
    (0..count).map(SceneDef::generate)
}
