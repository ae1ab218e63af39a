//! Mapping named collision systems to the bits of collision groups.
//!
//! The first group is kept for colliders that are in no system, as the game's own are by default.

use super::document::{self, Document};
use super::{ImportErrorKind, Result};
use crate::Filter;
use crate::import::scene::group_of;

const MAX_SYSTEMS: usize = u32::BITS as usize - 1;

/// The systems that some filter is a member of. The others need no group.
pub fn systems(document: &Document) -> Result<Vec<String>> {
    let filters = &document.extensions.physics.collision_filters;
    let mut systems = Vec::new();
    for name in filters.iter().flat_map(|filter| &filter.collision_systems) {
        if systems.contains(name) {
            continue;
        }
        if systems.len() == MAX_SYSTEMS {
            return Err(ImportErrorKind::invalid(format_args!(
                "it has more than the {MAX_SYSTEMS} collision systems that fit: \
                 the first too many is {name:?}"
            )));
        }
        systems.push(name.clone());
    }
    Ok(systems)
}

pub fn filter(source: &document::Filter, systems: &[String]) -> Filter {
    let bits = |names: &[String]| {
        names.iter().filter_map(|name| group_of(systems, name)).fold(0, |all, group| all | group)
    };
    let Filter { groups: no_system, mask: everything, .. } = Filter::default();
    let groups = match source.collision_systems.as_slice() {
        [] => no_system,
        names => bits(names),
    };
    // The extension asks whether a collider's systems are among those listed, which holds for one
    // that has none.
    let accepted = match source.collide_with_systems.as_deref() {
        None => everything,
        Some([]) => 0,
        Some(names) => bits(names) | no_system,
    };
    Filter::new(groups, accepted & !bits(&source.not_collide_with_systems))
}
