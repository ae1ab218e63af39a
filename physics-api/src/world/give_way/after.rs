//! The hits that the engine has resolved as if nothing gave way.

use std::collections::{BTreeMap, BTreeSet};

use physics_core::{ColliderIndex, Pair};

use super::refund::Refund;
use super::{let_through, report, restitution};
use crate::types::Handle;
use crate::world::{FrontEnd, sleep};

/// A collider that the engine has had bear too much from one body.
struct Overload {
    /// It, and the other collider that pressed hardest.
    sides: [ColliderIndex; 2],
    pairs: Vec<Pair>,
    /// What it bears, and what the engine gave it.
    impulses: [f32; 2],
}

/// Reports the foreseen hits, and corrects the engine's. Call it once the contacts are up to date.
pub fn correct_engine(front: &mut FrontEnd) {
    while let Some(sides) = front.yielding.foreseen.pop() {
        report(front, sides);
    }
    if front.yielding.colliders.is_empty() {
        return;
    }
    let mut overloads = find_overloads(front);
    if !overloads.is_empty() {
        front.yielding.starts.sort_unstable_by_key(|start| start.body);
    }
    while let Some(first) = overloads.first() {
        let striker = |overload: &Overload| front.store.colliders[overload.sides[1]].body.dense();
        let island = sleep::island_of(front, striker(first));
        let (ours, rest): (Vec<_>, Vec<_>) =
            overloads.into_iter().partition(|it| island.contains(&striker(it)));
        let [borne, given] = [0, 1].map(|at| ours.iter().map(|it| it.impulses[at]).sum::<f32>());
        let refund =
            Refund::new(front, &island, &Vec::from_iter(ours.iter().map(|it| it.sides[0])));
        for Overload { sides, pairs, impulses } in &ours {
            pairs.iter().for_each(|&it| {
                front.contacts.scale_force(&mut front.store, it, impulses[0] / impulses[1])
            });
            report(front, *sides);
        }
        ours.iter().for_each(|overload| let_through(front, overload.sides));
        refund.apply(front, borne / given);
        overloads = rest;
    }
}

fn find_overloads(front: &mut FrontEnd) -> Vec<Overload> {
    let FrontEnd { store, contacts, yielding, .. } = front;
    // Either list has every pair that matters, so the shorter is searched.
    let starts = if yielding.colliders.len() < store.moved.len() {
        Vec::from_iter(yielding.colliders.iter().map(|&(_, collider)| collider))
    } else {
        let ids = store.moved.iter().flat_map(|body| &store.bodies[body.dense()].colliders);
        Vec::from_iter(ids.map(|id| id.dense()))
    };
    let pairs = starts
        .into_iter()
        .flat_map(|own| contacts.touching.partners(own).flat_map(move |it| [[own, it], [it, own]]));
    let pairs = BTreeSet::from_iter(pairs.filter(|&[weak, own]| {
        let striker = store.body_of(own);
        store.colliders[weak].def.gives_way_above.is_some()
            && striker.is_simulated()
            && store.has_moved(striker.id)
            && store.may_meet(Pair::new(weak, own))
    }));
    let mut loads = BTreeMap::<_, Vec<_>>::new();
    for [weak, own] in pairs {
        let impact = contacts.impact(store, Pair::new(weak, own));
        loads.entry((weak, store.colliders[own].body)).or_default().push((own, impact));
    }
    let overloads = loads.into_iter().filter_map(|((weak, _), hits)| {
        let most = store.colliders[weak].def.gives_way_above?;
        let to_stop: f32 = hits
            .iter()
            .map(|(own, it)| {
                let bounce = restitution(store, [weak, *own], it.approach_speed, it.material_index);
                it.impulse / (1.0 + bounce)
            })
            .sum();
        let &(hardest, _) =
            hits.iter().max_by(|one, other| one.1.impulse.total_cmp(&other.1.impulse))?;
        (to_stop > most).then(|| Overload {
            sides: [weak, hardest],
            pairs: hits.iter().map(|&(own, _)| Pair::new(weak, own)).collect(),
            impulses: [most, hits.iter().map(|(_, impact)| impact.impulse).sum()],
        })
    });
    overloads.collect()
}
