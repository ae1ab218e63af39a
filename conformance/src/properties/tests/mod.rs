//! The generated scenes are valid and varied, and the measurements are right. The sabotage tests of
//! the command line's crate show that each property can fail.

mod coverage;
mod validity;
mod verdicts;

use super::SceneDef;
use crate::Engine;

fn native() -> Engine {
    Engine::built_in("native").unwrap()
}

fn scenes(count: u64) -> impl Iterator<Item = SceneDef> {
    (0..count).map(SceneDef::generate)
}
