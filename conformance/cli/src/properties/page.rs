//! What the report shows of the rates.

use physics_conformance::Outcome;
use physics_conformance::properties::Rate;
use serde::Serialize;

use super::text;

/// One property on every engine.
#[derive(Serialize)]
pub struct Row {
    name: &'static str,
    statement: &'static str,
    rates: Vec<Cell>,
}

#[derive(Serialize)]
struct Cell {
    outcome: Outcome,
    /// The text that the terminal shows.
    shown: String,
    /// Why it did not pass.
    message: Option<String>,
}

pub fn rows(rates: &[Rate]) -> Vec<Row> {
    let cell = |rate: &Rate| Cell {
        outcome: rate.outcome,
        shown: text::cell(rate),
        message: (rate.outcome != Outcome::Pass).then(|| text::explanation(rate).join(" ")),
    };
    let row = |rates: &[Rate]| Row {
        name: rates[0].property.name(),
        statement: rates[0].property.statement(),
        rates: rates.iter().map(cell).collect(),
    };
    rates.chunk_by(|one, other| one.property == other.property).map(row).collect()
}
