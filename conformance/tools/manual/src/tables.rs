//! The ends of `docs/backends.md` and `docs/properties.md` are generated from the engines and the
//! suite. To regenerate them, run these tests with `UPDATE_MANUAL=1`.

use std::fmt::Write;

use physics_api::{Ability, AnyWorld, World, WorldDef};
use physics_conformance::properties::Property;
use physics_conformance::{Engine, Fallible, Suite};

const DOCS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../docs");
const MARK: &str = "<!-- The rest is generated: see conformance/tools/manual/src/tables.rs. -->\n";

fn abilities(engines: &[Engine]) -> Fallible<String> {
    let worlds = engines.iter().map(|engine| engine.world(WorldDef::default()));
    let worlds = worlds.collect::<Result<Vec<_>, _>>()?;
    let names = Vec::from_iter(engines.iter().map(Engine::name)).join(" | ");
    let mut text = format!("| Ability | {names} |\n|---|{}\n", "---|".repeat(engines.len()));
    for &ability in Ability::ALL {
        let supports = worlds.iter().map(|world| world.support(ability).to_string());
        writeln!(text, "| {ability} | {} |", Vec::from_iter(supports).join(" | "))?;
    }
    Ok(text)
}

fn deviations(engine: &Engine) -> Fallible<String> {
    if engine.deviations().is_empty() {
        return Ok("None.\n".to_owned());
    }
    let mut text = "| Scenario | Check | Measures | Cause |\n|---|---|---|---|\n".to_owned();
    for deviation in engine.deviations() {
        let range =
            deviation.range.map_or("varies".into(), |[least, most]| format!("{least} to {most}"));
        writeln!(
            text,
            "| `{}` | {} | {range} | {} |",
            deviation.scenario, deviation.check, deviation.cause
        )?;
    }
    Ok(text)
}

fn rates(engines: &[Engine]) -> Fallible<String> {
    let names = Vec::from_iter(engines.iter().map(Engine::name)).join(" | ");
    let mut text = format!("| Property | {names} |\n|---|{}\n", "--:|".repeat(engines.len()));
    for &property in Property::ALL {
        let rates = engines.iter().map(|engine| {
            let known = engine.known_failures().iter().find(|known| known.property == property);
            known.map_or("0".to_owned(), |known| format!("{}%", (1e5 * known.rate).round() / 1e3))
        });
        writeln!(text, "| `{property}` | {} |", Vec::from_iter(rates).join(" | "))?;
    }
    Ok(text)
}

fn engines() -> Fallible<Vec<Engine>> {
    AnyWorld::BACKENDS.iter().map(|name| Ok(Engine::built_in(name)?)).collect()
}

/// Compares the generated end of `page` with `tables`, or regenerates it.
fn check_end(page: &str, tables: &str) -> Fallible {
    let path = format!("{DOCS}/{page}");
    let page = std::fs::read_to_string(&path)?.replace("\r\n", "\n");
    let (prose, old) = page.split_once(MARK).ok_or("the page has lost its mark")?;
    if std::env::var_os("UPDATE_MANUAL").is_some() {
        std::fs::write(&path, [prose, MARK, tables].concat())?;
    } else {
        assert!(old == tables, "run this test with UPDATE_MANUAL=1");
    }
    Ok(())
}

#[test]
fn the_page_on_backends_is_up_to_date() -> Fallible {
    let engines = engines()?;
    let count = Suite::standard().scenarios().count();
    let mut tables = format!("\n## Abilities\n\n{}\n## Deviations\n\n", abilities(&engines)?);
    writeln!(tables, "Every other check of the suite's {count} scenarios passes.")?;
    for engine in &engines {
        write!(tables, "\n### {}\n\n{}", engine.name(), deviations(engine)?)?;
    }
    check_end("backends.md", &tables)
}

#[test]
fn the_page_on_properties_is_up_to_date() -> Fallible {
    let engines = engines()?;
    let mut tables = format!("\n{}", rates(&engines)?);
    for engine in engines.iter().filter(|engine| !engine.known_failures().is_empty()) {
        writeln!(tables, "\n| Broken on {} | Likely cause |\n|---|---|", engine.name())?;
        for known in engine.known_failures() {
            writeln!(tables, "| `{}` | {} |", known.property, known.cause)?;
        }
    }
    check_end("properties.md", &tables)
}
