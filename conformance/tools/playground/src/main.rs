//! A window in which to watch and play with scenes on each backend.
//!
//! A [`session`] runs one subject of the [`catalogue`] on a thread of its own, where the [`tools`]
//! act on its world. The [`interface`] turns keys and the mouse into commands for it, and its
//! frames into panels. Only [`window`] needs a display.

mod arguments;
mod camera;
mod catalogue;
mod demos;
mod interface;
mod session;
mod tools;
mod window;

use std::io::{Write, stdout};
use std::process::ExitCode;

use clap::Parser;

use crate::arguments::Arguments;
use crate::catalogue::Catalogue;
use crate::interface::Interface;

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(problem) => {
            eprintln!("error: {problem}");
            ExitCode::from(2)
        }
    }
}

fn run(arguments: Arguments) -> Result<(), String> {
    let catalogue = Catalogue::new();
    if arguments.list {
        let query = arguments.subject.unwrap_or_default();
        let query = query.to_string_lossy();
        let found = catalogue.search(&query);
        let width = found.iter().map(|subject| subject.name().len()).max();
        let width = width.ok_or_else(|| format!("nothing matches {query:?}"))?;
        for subject in found {
            print(&format!("{:width$}  {}", subject.name(), subject.description()));
        }
        return Ok(());
    }
    let setup = arguments.setup()?;
    let subject = match &arguments.subject {
        Some(name) => catalogue.resolve(name)?,
        None => catalogue.first(),
    };
    window::show(|| Interface::new(catalogue, subject, setup))
}

/// Writes a line to standard output. A reader that has gone is no reason to stop.
fn print(line: &str) {
    let _ = writeln!(stdout(), "{line}");
}
