//! Which abilities are an engine's own, and which its adapter supplies.

use physics_api::{Ability, Error, World, WorldDef};
use physics_conformance::Engine;
use serde::Serialize;

use crate::table::{Table, heading, paragraph};

const FRONT_END: &str = "On every backend, sensors, event pairing, wake rules and the exact \
                         geometry of queries are the shared front end's.";

/// By ability, and then by backend.
#[derive(Serialize)]
pub struct Abilities(Vec<Entry>);

#[derive(Serialize)]
struct Entry {
    ability: String,
    backend: &'static str,
    /// `engine`, `adapter` or `missing`.
    support: String,
}

impl Abilities {
    pub fn of(engines: &[Engine]) -> Result<Self, Error> {
        let worlds = engines.iter().map(|engine| engine.world(WorldDef::default()));
        let worlds = worlds.collect::<Result<Vec<_>, _>>()?;
        let entries = Ability::ALL.iter().flat_map(|&ability| {
            worlds.iter().map(move |world| Entry {
                ability: ability.to_string(),
                backend: world.backend_name(),
                support: world.support(ability).to_string(),
            })
        });
        Ok(Self(entries.collect()))
    }

    pub fn render(&self, backends: &[&str]) -> String {
        let mut table = Table::default();
        table.header("", backends);
        for row in self.0.chunks(backends.len()) {
            table.row(&format!("  {}", row[0].ability), row.iter().map(|entry| &entry.support));
        }
        heading("Who supplies what: the engine itself, or its adapter")
            + &table.render()
            + &paragraph(FRONT_END, 2)
    }
}
