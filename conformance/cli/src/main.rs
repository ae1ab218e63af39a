//! Runs the conformance suite of physics-api, and users' scenes, on each backend.

mod arguments;
mod compare;
mod diff;
mod failure;
mod output;
mod properties;
mod report;
mod simulate;
mod source;
mod suite;
mod table;

use std::process::ExitCode;

use clap::Parser;
use physics_conformance::Suite;

use crate::arguments::{Arguments, Command};

fn main() -> ExitCode {
    let Arguments { command, suite } = Arguments::parse();
    let ending = match command {
        None => suite::run(Suite::standard(), &suite),
        Some(Command::List) => suite::list(&Suite::standard()),
        Some(Command::Properties(options)) => properties::run(&options),
        Some(Command::Shrink(options)) => properties::shrink::run(&options),
        Some(Command::Diff(options)) => diff::run(&options),
        Some(Command::Simulate(options)) => simulate::run(&options),
        Some(Command::Compare(options)) => compare::run(&options),
    };
    match ending {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            output::tell("error", &failure);
            ExitCode::from(failure.status())
        }
    }
}
