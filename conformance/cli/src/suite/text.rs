//! The results, for a person to read.

use std::collections::HashSet;
use std::hash::Hash;

use physics_conformance::{Check, Outcome, ScenarioResult};

use super::{Findings, numbers};
use crate::properties;
use crate::table::{Table, heading, marked, paragraph};

/// The whole text. It ends with the summary, which then stays on the screen.
pub fn render(findings: &Findings) -> String {
    let results = &findings.report.results;
    [
        measurements(findings),
        if findings.whole { findings.abilities.render(&findings.backends) } else { String::new() },
        section("Deviations (*): where an engine is known to fall short", results, deviations),
        section("Failures (!)", results, failures),
        properties::text::causes(&findings.properties),
        properties::text::table(&findings.properties),
        summary(findings),
    ]
    .concat()
}

fn measurements(Findings { report, backends, .. }: &Findings) -> String {
    let mut table = Table::default();
    let mut topic = None;
    for results in report.results.chunks(backends.len()) {
        let ScenarioResult { scenario, tier, .. } = results[0];
        // The columns are named again for each topic, as the table is many screens long.
        let next = scenario.split('/').next();
        if std::mem::replace(&mut topic, next) != next {
            table.gap();
            let names = backends.iter().map(|backend| format!("{backend} "));
            table.header("", ["expected".to_owned()].into_iter().chain(names));
        }
        let outcomes = results.iter().map(|result| marked(word(result.outcome), result.outcome));
        table.header(&format!("{scenario} ({tier})"), [String::new()].into_iter().chain(outcomes));
        checks(&mut table, results);
    }
    table.render()
}

/// A row for each check that any backend got as far as. An expected value may depend on the run, as
/// a force does on where a body has settled. Then each has a row, with the backends that it is for.
fn checks(table: &mut Table, results: &[ScenarioResult]) {
    for name in distinct(results.iter().flat_map(|result| &result.checks).map(|it| &it.name)) {
        let own = results.iter().map(|result| result.checks.iter().find(|own| own.name == *name));
        for expected in distinct(own.clone().flatten().map(numbers::expected)) {
            let cells = own.clone().map(|own| match own {
                None => "- ".to_owned(),
                Some(own) if numbers::expected(own) != expected => String::new(),
                Some(own) => marked(&numbers::measured(own), own.outcome()),
            });
            table.row(&format!("  {name}"), [expected.clone()].into_iter().chain(cells));
        }
    }
}

/// The first of each of `items`, in their order.
fn distinct<T: Clone + Eq + Hash>(items: impl Iterator<Item = T>) -> impl Iterator<Item = T> {
    let mut seen = HashSet::new();
    items.filter(move |item| seen.insert(item.clone()))
}

fn word(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Pass => "pass",
        Outcome::Deviation => "deviates",
        _ => "FAIL",
    }
}

/// The lines that `entries` finds in each result, under its name. Nothing, if there are none.
fn section(
    title: &str,
    results: &[ScenarioResult],
    entries: fn(&ScenarioResult) -> Vec<String>,
) -> String {
    let mut text = String::new();
    for result in results {
        let entries = entries(result);
        if !entries.is_empty() {
            text += &format!("  {} on {}\n", result.scenario, result.backend);
            text.extend(entries.iter().map(|entry| paragraph(entry, 4)));
        }
    }
    if text.is_empty() { text } else { heading(title) + &text }
}

/// A line for each known deviation, with its cause.
fn deviations(result: &ScenarioResult) -> Vec<String> {
    with_outcome(result, Outcome::Deviation).collect()
}

/// A line for each reason for failing.
pub fn failures(result: &ScenarioResult) -> Vec<String> {
    with_outcome(result, Outcome::Fail).chain(result.error.clone()).collect()
}

fn with_outcome(result: &ScenarioResult, outcome: Outcome) -> impl Iterator<Item = String> {
    result.checks.iter().filter(move |check| check.outcome() == outcome).map(Check::to_string)
}

fn summary(Findings { report, backends, .. }: &Findings) -> String {
    let mut table = Table::default();
    let outcomes = [Outcome::Pass, Outcome::Deviation, Outcome::Fail];
    table.gap();
    table.header("Summary", ["scenarios", "pass", "deviation", "fail"]);
    for backend in backends {
        let own = || report.results.iter().filter(|result| result.backend == *backend);
        let counts =
            outcomes.map(|outcome| own().filter(|result| result.outcome == outcome).count());
        table.row(&format!("  {backend}"), [own().count()].into_iter().chain(counts));
    }
    table.render()
}
