//! The end of `docs/backends.md` is made from what the engines and the suite say. To write it
//! anew, run this test with `UPDATE_MANUAL=1`.

use std::fmt::Write;

use physics_api::{Ability, AnyWorld, World, WorldDef};
use physics_conformance::{Engine, Fallible, Suite};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/backends.md");
const MARK: &str = "<!-- The rest is generated: see conformance/manual/src/tables.rs. -->\n";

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

#[test]
fn the_page_on_backends_is_up_to_date() -> Fallible {
    let engines = AnyWorld::BACKENDS.iter().map(|name| Engine::built_in(name));
    let engines = engines.collect::<Result<Vec<_>, _>>()?;
    let count = Suite::standard().scenarios().count();
    let mut tables = format!("\n## Abilities\n\n{}\n## Deviations\n\n", abilities(&engines)?);
    writeln!(tables, "Every other check of the suite's {count} scenarios passes.")?;
    for engine in &engines {
        write!(tables, "\n### {}\n\n{}", engine.name(), deviations(engine)?)?;
    }

    let page = std::fs::read_to_string(PAGE)?.replace("\r\n", "\n");
    let (prose, old) = page.split_once(MARK).ok_or("the page has lost its mark")?;
    if std::env::var_os("UPDATE_MANUAL").is_some() {
        std::fs::write(PAGE, [prose, MARK, &tables].concat())?;
    } else {
        assert!(old == tables, "run this test with UPDATE_MANUAL=1");
    }
    Ok(())
}
