//! The rates, for a person to read.

use physics_conformance::Outcome;
use physics_conformance::properties::{Family, Rate};

use crate::table::{Table, heading, marked, paragraph};

/// How many seeds are named for a rate.
const SEEDS: usize = 6;

/// Why the rates that did not pass are as they are.
pub fn causes(rates: &[Rate]) -> String {
    let failures = "Failures (!) of properties: `conformance shrink SEED` shows one";
    section("Known failures (*) of properties", rates, Outcome::Deviation)
        + &section(failures, rates, Outcome::Fail)
}

/// Such as `3/200 1.5%`.
pub fn cell(rate: &Rate) -> String {
    match (rate.failures.len(), rate.checked) {
        (_, 0) => "-".to_owned(),
        (0, checked) => format!("0/{checked}"),
        (failed, checked) => format!("{failed}/{checked} {:.2}%", 100.0 * rate.fraction()),
    }
}

/// A row for each property, and a column for each engine.
pub fn table(rates: &[Rate]) -> String {
    let mut table = Table::default();
    for (row, rates) in rates.chunk_by(|one, other| one.property == other.property).enumerate() {
        if row == 0 {
            table.gap();
            table.header(
                "Generated scenes that fail",
                rates.iter().map(|it| format!("{} ", it.backend)),
            );
        }
        let cells = rates.iter().map(|rate| marked(&cell(rate), rate.outcome));
        table.row(&format!("  {}", rates[0].property), cells);
    }
    table.render()
}

/// The rates that have this `outcome`. Nothing, if there are none.
fn section(title: &str, rates: &[Rate], outcome: Outcome) -> String {
    let mut text = String::new();
    for rate in rates.iter().filter(|rate| rate.outcome == outcome) {
        text.extend(explanation(rate).iter().zip([2, 4]).map(|(it, indent)| paragraph(it, indent)));
    }
    if text.is_empty() { text } else { heading(title) + &text }
}

/// The rate in words. If any scene failed, then also their families and the seeds of the smallest.
pub fn explanation(rate: &Rate) -> Vec<String> {
    let families = Family::ALL.iter().chain([&Family::Level]).filter_map(|&family| {
        let count = rate.failures.iter().filter(|failure| failure.family == family).count();
        (count > 0).then(|| format!("{count} {family}"))
    });
    let seeds = rate.failures.iter().take(SEEDS).map(|failure| failure.seed.to_string());
    let (families, seeds) = (Vec::from_iter(families).join(", "), Vec::from_iter(seeds).join(" "));
    let examples = format!("By family: {families}. Seeds of the smallest: {seeds}");
    [rate.to_string()].into_iter().chain((!rate.failures.is_empty()).then_some(examples)).collect()
}
