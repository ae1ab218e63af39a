//! Running and listing the suite.

mod abilities;
mod junit;
mod numbers;
mod page;
#[cfg(test)]
mod tests;
mod text;

use physics_conformance::properties::{Rate, Survey};
use physics_conformance::{Engine, Report, ScenarioResult, Suite};
use serde::Serialize;

use self::abilities::Abilities;
use self::page::ReplayCollector;
use crate::arguments::{self, SuiteOptions};
use crate::failure::Failure;
use crate::output::{self, Destination};
use crate::properties;
use crate::report::PageFile;

/// All that a run found.
#[derive(Serialize)]
struct Findings {
    #[serde(flatten)]
    report: Report,
    properties: Vec<Rate>,
    /// How many generated scenes the properties were checked on.
    #[serde(skip)]
    generated: u64,
    abilities: Abilities,
    #[serde(skip)]
    backends: Vec<&'static str>,
    /// Whether no scenario was filtered out.
    #[serde(skip)]
    whole: bool,
}

pub fn run(suite: Suite, options: &SuiteOptions) -> Result<(), Failure> {
    let suite = suite.filtered(&options.filters)?;
    let mut engines = arguments::engines(&options.backends)?;
    let json = options.json.as_deref().map(Destination::reserve).transpose()?;
    let junit = options.junit.as_deref().map(Destination::reserve).transpose()?;
    if let (Some(junit), Some(json)) = (&junit, &options.json) {
        junit.refuse_same_file(json, "JSON file")?;
    }
    let page = PageFile::reserve(
        options.report.as_deref(),
        [(options.json.as_deref(), "JSON file"), (options.junit.as_deref(), "JUnit file")],
    )?;

    let mut replays = page.as_ref().map(|_| ReplayCollector::new(&mut engines));
    let mut findings =
        measure(&suite, &engines, |result| replays.iter_mut().for_each(|it| it.end_run(result)))?;
    let quick = if options.filters.is_empty() { Survey::QUICK } else { 0 };
    findings.generated = options.scenes.unwrap_or(quick);
    if findings.generated > 0 {
        let survey = Survey::new(0..findings.generated);
        findings.properties = properties::measure(survey, &engines, &options.survey);
    }
    // Every output is tried, even if one fails, say on a full disk.
    let outputs = [
        output::print(&text::render(&findings)),
        json.map_or(Ok(()), |json| json.write_json(&findings)),
        junit.map_or(Ok(()), |junit| junit.write(junit::render(&findings))),
        page.zip(replays)
            .map_or(Ok(()), |(page, replays)| page.write(&replays.page(&suite, &findings))),
        properties::save_failures(&findings.properties, &engines, &options.survey),
    ];
    outputs.into_iter().collect::<Result<(), _>>()?;
    verdict(&findings.report).and(properties::verdict(&findings.properties))
}

/// Prints a line for each scenario.
pub fn list(suite: &Suite) -> Result<(), Failure> {
    let width = suite.scenarios().map(|scenario| scenario.name().len()).max().unwrap_or(0);
    let lines = suite.scenarios().map(|scenario| {
        format!("{:width$}  {}  {}\n", scenario.name(), scenario.tier(), scenario.description())
    });
    output::print(&lines.collect::<String>())
}

fn measure(
    suite: &Suite,
    engines: &[Engine],
    mut ended: impl FnMut(&ScenarioResult),
) -> Result<Findings, Failure> {
    let progress = output::progress_bar((suite.scenarios().count() * engines.len()) as u64);
    let report = suite.run(engines, |result| {
        ended(result);
        progress.inc(1);
        progress.set_message(result.scenario);
    })?;
    let backends = engines.iter().map(Engine::name).collect();
    let whole = suite.scenarios().count() >= Suite::standard().scenarios().count();
    let abilities = Abilities::of(engines)?;
    Ok(Findings { report, properties: Vec::new(), generated: 0, abilities, backends, whole })
}

fn verdict(report: &Report) -> Result<(), Failure> {
    match report.failures().count() {
        0 => Ok(()),
        failed => Err(Failure::Scenarios { failed, runs: report.results.len() }),
    }
}
