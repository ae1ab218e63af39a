//! `conformance diff`: names what differs between two save files.

use std::path::PathBuf;

use clap::Args;
use physics_api::Save;

use crate::failure::Failure;
use crate::output;

#[derive(Args)]
pub struct DiffOptions {
    /// A save file, binary or JSON
    first: PathBuf,
    /// The save file to compare it with
    second: PathBuf,
    /// Print only this many differences
    #[arg(long, value_name = "N", default_value_t = 20)]
    most: usize,
}

pub fn run(DiffOptions { first, second, most }: &DiffOptions) -> Result<(), Failure> {
    let differences = Save::read(first)?.diff(&Save::read(second)?);
    if differences.is_empty() {
        return output::print("The saves are equal.\n");
    }
    output::print(&String::from_iter(differences.iter().take(*most).map(|it| format!("{it}\n"))))?;
    Err(Failure::Saves { differences: differences.len() })
}
