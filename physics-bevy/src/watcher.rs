//! Finding the entities whose components have changed, without visiting each entity.

use bevy_ecs::change_detection::Tick;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::query::ArchetypeFilter;

use crate::tracked::Tracked;

/// Ticks are tested in runs of this many, which the compiler turns into SIMD.
const RUN: usize = 64;

type Search = Box<dyn FnMut(&World, &mut Vec<Entity>) + Send + Sync>;

/// Watches some components of [`Tracked`] entities.
///
/// Bevy's `Changed` filter tests entity after entity. This skips a table by its summary tick, and
/// where a component has none, as `Transform` has not, reads only its ticks.
pub(crate) struct Watcher {
    searches: Vec<Search>,
    last_run: Tick,
}

impl Default for Watcher {
    fn default() -> Self {
        Self { searches: Vec::new(), last_run: Tick::new(0) }
    }
}

impl Watcher {
    /// Watches for any write to `C`.
    pub fn watch<C: Component>(&mut self, ecs: &mut World) {
        self.watch_if::<C, ()>(ecs, |_, _| true);
    }

    /// Watches the entities that match `F`, for writes to `C` that `counts`.
    pub fn watch_if<C: Component, F: ArchetypeFilter + 'static>(
        &mut self,
        ecs: &mut World,
        counts: impl Fn(&C, &Tracked) -> bool + Send + Sync + 'static,
    ) {
        // Naming `Disabled` includes such entities. `Allow` does not work with whole tables.
        let mut query = ecs.query_filtered::<(Entity, Ref<C>, &Tracked, Has<Disabled>), F>();
        self.searches.push(Box::new(move |ecs, found| {
            let query = query.query(ecs);
            let Ok(tables) = query.contiguous_iter() else {
                // The game has a disabling component that is not stored in tables.
                let changed = query.iter().filter(|it| it.1.is_changed());
                return found.extend(changed.filter(|it| counts(&it.1, it.2)).map(|it| it.0));
            };
            for (entities, values, tracked, _) in tables {
                let (values, ticks) = ContiguousRef::split(values);
                if ticks.summary_tick_is_changed() == Some(false) {
                    continue;
                }
                for_each_newer(ticks.changed(), ticks.last_run(), ticks.this_run(), |row| {
                    if counts(&values[row], &tracked[row]) {
                        found.push(entities[row]);
                    }
                });
            }
        }));
    }

    /// The entities that have changed since the last call, in no set order and maybe repeated.
    pub fn changed(&mut self, ecs: &mut World) -> Vec<Entity> {
        let mut found = Vec::new();
        ecs.last_change_tick_scope(self.last_run, |ecs| {
            self.searches.iter_mut().for_each(|search| search(ecs, &mut found));
        });
        self.last_run = ecs.increment_change_tick();
        found
    }
}

#[inline]
fn for_each_newer(ticks: &[Tick], last_run: Tick, now: Tick, mut visit: impl FnMut(usize)) {
    let age = |tick: &Tick| now.get().wrapping_sub(tick.get());
    let is_newer = |tick| age(tick) < age(&last_run);
    for (first, run) in (0..).step_by(RUN).zip(ticks.chunks(RUN)) {
        if run.iter().fold(false, |any, tick| any | is_newer(tick)) {
            (first..).zip(run).filter(|(_, tick)| is_newer(tick)).for_each(|(row, _)| visit(row));
        }
    }
}
