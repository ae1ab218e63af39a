//! Checking the properties on generated scenes.

mod files;
pub mod page;
pub mod shrink;
#[cfg(test)]
mod tests;
pub mod text;

use physics_conformance::properties::{Family, Property, Rate, SceneDef, Survey};
use physics_conformance::{Engine, Outcome};
use serde::Serialize;

use crate::arguments::{self, PropertyOptions, SurveyOptions};
use crate::failure::Failure;
use crate::output::{self, Destination};

#[derive(Serialize)]
struct Findings<'a> {
    properties: &'a [Rate],
}

/// `conformance properties`
pub fn run(options: &PropertyOptions) -> Result<(), Failure> {
    let properties = select(&options.filters)?;
    let engines = arguments::engines(&options.backends)?;
    let json = options.json.as_deref().map(Destination::reserve).transpose()?;

    let families = &options.families;
    let is_small =
        |seed| options.max_bodies.is_none_or(|most| SceneDef::generate(seed).body_count() <= most);
    let seeds = (options.seed..=u64::MAX)
        .filter(|&seed| families.is_empty() || families.contains(&Family::of(seed)))
        .filter(|&seed| is_small(seed));
    let rates = measure(
        Survey::new(seeds.take(options.scenes)).only(properties),
        &engines,
        &options.survey,
    );
    let outputs = [
        output::print(&(text::causes(&rates) + &text::table(&rates))),
        json.map_or(Ok(()), |json| json.write_json(&Findings { properties: &rates })),
        save_failures(&rates, &engines, &options.survey),
    ];
    outputs.into_iter().collect::<Result<(), _>>()?;
    verdict(&rates)
}

/// Runs `survey` with a progress bar.
pub fn measure(survey: Survey, engines: &[Engine], options: &SurveyOptions) -> Vec<Rate> {
    let progress = output::progress_bar(survey.scene_count() as u64);
    progress.set_message("generated scenes");
    options.jobs.into_iter().fold(survey, Survey::threads).run(engines, || progress.inc(1))
}

/// For each rate that is a failure, shrinks its smallest scene and saves it, if asked to.
pub fn save_failures(
    rates: &[Rate],
    engines: &[Engine],
    options: &SurveyOptions,
) -> Result<(), Failure> {
    let Some(folder) = &options.saves else { return Ok(()) };
    for (rate, engine) in rates.iter().zip(engines.iter().cycle()) {
        if let (Outcome::Fail, Some(failure)) = (rate.outcome, rate.failures.first()) {
            let scene = rate.property.scene(failure.seed);
            let scene = physics_conformance::properties::shrink(scene, rate.property, engine);
            files::write(&scene, rate.property, engine, folder)?;
        }
    }
    Ok(())
}

pub fn verdict(rates: &[Rate]) -> Result<(), Failure> {
    match rates.iter().filter(|rate| rate.outcome == Outcome::Fail).count() {
        0 => Ok(()),
        failed => Err(Failure::Properties { failed, rates: rates.len() }),
    }
}

/// The properties whose names contain any of `filters`, or all if there are none.
fn select(filters: &[String]) -> Result<Vec<Property>, Failure> {
    let all = || Property::ALL.iter().copied();
    if let Some(filter) = filters.iter().find(|&filter| !all().any(|it| it.name().contains(filter)))
    {
        let names = Vec::from_iter(all().map(Property::name)).join(", ");
        return Err(Failure::Usage(format!("no property's name contains {filter:?}: try {names}")));
    }
    let is_selected = |property: &Property| {
        filters.is_empty() || filters.iter().any(|filter| property.name().contains(filter))
    };
    Ok(all().filter(is_selected).collect())
}
